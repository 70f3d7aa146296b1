"""Keeping a solution under a name, the shortlist, and segments from a column."""

from functools import partial

import streamlit as st

from rock._analysis.shortlist import NONE_STABLE, Proposal, shortlist
from rock._data.filters import column_names
from rock._solution.fitting import describing_by, fit
from rock._solution.methods import GIVEN
from rock._study import actions
from rock._study.study import Reading
from rock._ui import messages, state
from rock._ui.clusters_page import widgets
from rock._ui.clusters_page.view import View
from rock._ui.progress import attempt
from rock._ui.sweep_page import pins
from rock._ui.text import literal


class _Shortlist:
    """Of one reading of the data."""

    is_asked = False
    found: list[Proposal] | None = None


def draw(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = f"keep-as-{view.key}"
        st.text_input("Name of this solution", key=key, placeholder="Optional", width=420)
        pins.pin_button(view.solution, key)
    st.caption("A pinned solution keeps its own rows, questions, settings and edits.")
    pins.pinned_runs()
    _shortlist(view)
    _own_segments(view)


def _shortlist(view: View) -> None:
    widgets.section(
        "Shortlist", "Up to four solutions on these rows that are stable and differ from each other."
    )
    own = state.page_state(_Shortlist)
    if not own.is_asked:
        st.button("Propose a shortlist", on_click=state.held(setattr, own, "is_asked", True))
        return
    if own.found is None:
        own.found = attempt("shortlist", state.study().reading.digest, partial(shortlist, view.solution))
    if own.found:
        widgets.sentences(f"{each.title}. {each.sentence}" for each in own.found)
        titled = [(each.solution, each.title) for each in own.found]
        pin = state.held(state.dispatch, "pinning the shortlist", actions.keep_all, titled)
        st.button("Pin these", on_click=pin, disabled=all(state.study().is_kept(each) for each, _ in titled))
    elif own.found is not None:
        st.info(literal(NONE_STABLE), icon=":material/info:")


def _own_segments(view: View) -> None:
    widgets.section(
        "Your own segments", "Take any column as the clusters, to profile, export and model them."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = column_names(view.solution.dataset)
        column = st.selectbox("Column of segments", names, None, key="own-segments", width=420)
        st.button("Take as the clusters", on_click=_take, args=(column,), disabled=column is None)


@messages.reporting
def _take(column: str) -> None:
    now = state.session()
    dataset = describing_by(now.dataset, column)
    fit(dataset, GIVEN, column=column)  # A column that cannot serve is refused before anything changes.
    reading = Reading.of(now.source, dataset)
    if reading != now.study.reading:
        messages.notify(f"{column} now only describes the clusters.")
    state.dispatch("taking segments from a column", actions.take_segments, reading, column)
