"""Small controls that several pages use."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator_singletons import get_last_dg_added_to_context_stack

from rock._base.wording import rounded
from rock._io.limits import MOST_UPLOAD_MEGABYTES
from rock._ui.state import visit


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
    held = st.session_state.setdefault("bound", {})
    study, page = visit().studies_opened, visit().page
    edition, shown, place = held.get(key, (0, current, (study, page)))
    # A value set from here gets a new widget. A browser that had not yet heard of it would send
    # the old one back, and that would pass for the visitor's choice. So does another page, where
    # Streamlit would start a widget of the same key at its default.
    if place != (study, page) or not _same(shown, current):
        edition += 1
    held[key], own = (edition, current, (study, page)), _edition_key(key, edition)
    if own not in st.session_state or _is_in_popover():
        st.session_state[own] = current

    def received() -> None:
        if visit().studies_opened == study:
            held[key] = (held[key][0], st.session_state[own], (study, page))
            on_change(st.session_state[own])

    widget(label, key=own, on_change=received, **options)


def renew_all() -> None:
    """After a run that ended early. Streamlit then keeps the values of widgets that the browser has dropped.

    Drawn again, those would start at their defaults, which would pass for the visitor's choice. For the
    same reason no page calls `st.stop`.
    """
    held = st.session_state.get("bound", {})
    held.update({key: (edition + 1, *rest) for key, (edition, *rest) in held.items()})


def uploader(label: str, key: str, on_file: Callable[[str, bytes], Any], **options: Any) -> None:
    """Hands over a file's name and bytes, and is then empty again: the caller shows what is in use."""
    editions = st.session_state.setdefault("uploaders", {})
    own = _edition_key(key, editions.get(key, 0))

    def received() -> None:
        if file := st.session_state[own]:
            on_file(file.name, file.getvalue())
            editions[key] = editions.get(key, 0) + 1

    st.file_uploader(label, key=own, on_change=received, max_upload_size=MOST_UPLOAD_MEGABYTES, **options)


def chart(figure: Any, key: str, **options: Any) -> Any:
    """With a button that saves it as a picture, which the page's own style does not reach."""
    # The setting that hides a table's own download hides this button too, unless all buttons are listed.
    selecting = ["select2d", "lasso2d"] if "on_select" in options else []
    zooming = [] if any(trace.type == "sankey" for trace in figure.data) else ["zoom2d", "resetScale2d"]
    picture = {"filename": f"rock-{re.sub(r'-[0-9a-f]{12}', '', key)}", "scale": 2}
    config = {"modeBarButtons": [["toImage", *selecting, *zooming]], "toImageButtonOptions": picture}
    ink = "#FAFAFA" if st.context.theme.type == "dark" else "#31333F"
    figure.update_traces(textfont_color=ink, selector={"type": "heatmap"})
    return st.plotly_chart(figure, key=key, config=config, **options)


def with_rounded(table: pd.DataFrame, places: Mapping[str, int]) -> pd.DataFrame:
    """For columns with a format. The browser would round some halves down, unlike every other output."""
    return table.assign(
        **{name: rounded(table[name].astype(float), n) for name, n in places.items() if name in table}
    )


def heading(title: str, lead: str) -> None:
    """A page's title, and one line on what it is for."""
    st.title(title, anchor=False)
    st.caption(lead)


def _is_in_popover() -> bool:
    """A browser makes such a widget only when the popover opens.

    Unless the latest run has sent its value, it starts at its default and reports that as a choice.
    """
    container = get_last_dg_added_to_context_stack()
    return container is not None and "popover" in container._ancestor_block_types


def _same(shown: Any, current: Any) -> bool:
    """A list is a multiple choice, whose order is only that of the clicks."""
    if isinstance(shown, list) and isinstance(current, list):
        return sorted(shown, key=repr) == sorted(current, key=repr)
    return shown == current


def _edition_key(key: str, edition: int) -> str:
    return f"{key}--{edition}" if edition else key
