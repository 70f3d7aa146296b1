"""Small controls that several pages use."""

from collections.abc import Callable
from typing import Any

import streamlit as st


def bound(
    widget: Callable[..., Any],
    label: str,
    key: str,
    current: Any,
    on_change: Callable[[Any], Any],
    **options: Any,
) -> None:
    """Draw a widget that shows `current`, and hand a new value to `on_change` before the next run.

    The value lives with the caller, so it outlasts a visit to another page, which a widget's own does not.
    """
    # What was just received is not sent back: it would undo a newer move in the browser.
    if st.session_state.pop(f"{key} received", ...) != current:
        st.session_state[key] = current

    def received() -> None:
        st.session_state[f"{key} received"] = st.session_state[key]
        on_change(st.session_state[key])

    widget(label, key=key, on_change=received, **options)


def chart(figure: Any, key: str, **options: Any) -> Any:
    buttons = ["zoomIn2d", "zoomOut2d", "autoScale2d", "pan2d"]
    config = {"displaylogo": False, "modeBarButtonsToRemove": buttons}
    return st.plotly_chart(figure, key=key, config=config, **options)


def heading(title: str, lead: str) -> None:
    """A page's title, and one line on what it is for."""
    st.title(title, anchor=False)
    st.caption(lead)
