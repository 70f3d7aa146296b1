"""Small controls that several pages use."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
import streamlit as st

from rock._base.wording import rounded
from rock._data.limits import MOST_UPLOAD_MEGABYTES
from rock._plots.style import GREY, faded
from rock._ui.state import held, visit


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
    known = st.session_state.setdefault("bound", {})
    study, page = visit().studies_opened, visit().page
    edition, shown, place = known.get(key, (0, current, (study, page)))
    # A value set from here gets a new widget. A browser that had not yet heard of it would send
    # the old one back, and that would pass for the visitor's choice. So does another page, where
    # Streamlit would start a widget of the same key at its default.
    if place != (study, page) or not _same(shown, current):
        edition += 1
    known[key], own = (edition, current, (study, page)), _edition_key(key, edition)
    # A box that may be emptied must keep its empty default, so it is sent its value each time.
    if own not in st.session_state or "value" in options:
        st.session_state[own] = current

    def received() -> None:
        if visit().studies_opened == study:
            known[key] = (known[key][0], st.session_state[own], (study, page))
            on_change(st.session_state[own])

    widget(label, key=own, on_change=held(received), **_as_default(widget, current, options) | options)


def uploader(label: str, key: str, on_file: Callable[[str, bytes], Any], **options: Any) -> None:
    """Hands over a file's name and bytes, and is then empty again: the caller shows what is in use."""
    editions = st.session_state.setdefault("uploaders", {})
    own = _edition_key(key, editions.get(key, 0))

    def received() -> None:
        if file := st.session_state[own]:
            editions[key] = editions.get(key, 0) + 1
            on_file(file.name, file.getvalue())

    st.file_uploader(
        label, key=own, on_change=held(received), max_upload_size=MOST_UPLOAD_MEGABYTES, **options
    )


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


def quick_chart(figure: Any, key: str) -> None:
    """Streamlit hands plotly a new figure and then a copy, which is drawn again if it has a theme."""
    layout = figure.layout  # `update_layout` would take as long as making the figure.
    layout.template, layout.datarevision = None, 1  # With a revision, the copy's arrays are no new data.
    layout.font = {"family": "Source Sans, sans-serif", "size": 11.25, "color": GREY}
    layout.paper_bgcolor = layout.plot_bgcolor = faded(GREY, 0)
    chart(figure, key, theme=None)


def with_rounded(table: pd.DataFrame, places: Mapping[str, int]) -> pd.DataFrame:
    """For columns with a format. The browser would round some halves down, unlike every other output."""
    return table.assign(
        **{name: rounded(table[name].astype(float), n) for name, n in places.items() if name in table}
    )


def heading(title: str, lead: str) -> None:
    """A page's title, and one line on what it is for."""
    st.title(title, anchor=False)
    st.caption(lead)


def _as_default(widget: Callable[..., Any], current: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    """A browser may make a widget anew at any time: when a popover opens, or after a run was stopped.

    It then starts at its default and reports that as a choice, so the default must be what is shown.
    """
    if "options" not in options or widget == st.select_slider:
        return {"value": current}
    listed = list(options["options"])
    if widget == st.multiselect:
        return {"default": [each for each in current if each in listed]}
    if current not in listed:
        return {}
    return (
        {"default": current}
        if widget in (st.segmented_control, st.pills)
        else {"index": listed.index(current)}
    )


def _same(shown: Any, current: Any) -> bool:
    """A list is a multiple choice, whose order is only that of the clicks."""
    if isinstance(shown, list) and isinstance(current, list):
        return sorted(shown, key=repr) == sorted(current, key=repr)
    return shown == current


def _edition_key(key: str, edition: int) -> str:
    return f"{key}--{edition}" if edition else key
