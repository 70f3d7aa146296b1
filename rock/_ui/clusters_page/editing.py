"""The controls that merge, split and order clusters, and move rows."""

from collections.abc import Callable
from typing import Any

import numpy as np
import streamlit as st

from rock._analysis.naming import titled
from rock._base.wording import counted
from rock._solution import edits
from rock._solution.solution import Solution
from rock._study import actions
from rock._ui import state
from rock._ui.clusters_page import widgets
from rock._ui.clusters_page.view import View

_MOST_PARTS = 10


def draw(view: View) -> None:
    solution = view.solution
    if not solution.n_clusters or not state.is_current(solution):
        return
    fold = st.expander(
        "Merge, split or order the clusters", key="edit-fold", icon=":material/edit:", on_change="rerun"
    )
    if not fold.open:
        return
    numbers = list(range(solution.n_clusters))
    options: dict[str, Any] = {"options": numbers, "format_func": _titles(view).get}
    with fold:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            merged = st.multiselect("Clusters to merge", key=f"merged-{view.key}", **options)
            _button(view, "Merge", "the merge", edits.merge, merged, disabled=len(merged) < 2)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            number = st.selectbox("Cluster to split", index=None, key=f"split-{view.key}", **options)
            into = st.number_input("Parts", 2, _MOST_PARTS, key="split-into", width=130)
            _button(view, "Split", "the split", edits.split, number, into, disabled=number is None)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            first = st.multiselect("Clusters to put first, in this order", key=f"first-{view.key}", **options)
            order = list(dict.fromkeys([*first, *numbers]))
            _button(view, "Put in order", "the new order", edits.order, order, disabled=order == numbers)
        st.caption("To move rows, pick them on the Map, or one under “Why is this row here?”.")
        if solution.edits:
            widgets.sentences(solution.edits_in_words)
            discard = state.held(state.dispatch, "discarding the edits", actions.discard_edits, solution)
            st.button("Discard the edits", on_click=discard, type="tertiary", icon=":material/restart_alt:")


def move_rows(view: View, rows: np.ndarray) -> None:
    if not state.is_current(view.solution):
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        titles, label = _titles(view), f"Move {counted(len(rows), 'row')} to"
        to = st.selectbox(label, list(titles), None, titles.__getitem__, key=f"move-to-{view.key}", width=420)
        _button(view, "Move", "moving rows", edits.move, rows, to, disabled=to is None)


def _titles(view: View) -> dict[int, str]:
    return {number: titled(view.solution, number) for number in (*range(view.solution.n_clusters), -1)}


def _button(
    view: View, label: str, doing: str, change: Callable[..., Solution], *arguments: object, disabled: bool
) -> None:
    apply = state.held(state.dispatch, doing, actions.edit, view.solution, change, *arguments)
    st.button(label, on_click=apply, disabled=disabled, width=120)
