"""Why one row is where it is."""

import numpy as np
import streamlit as st

from rock._analysis.members import find_row, rows_table, typical_rows
from rock._analysis.naming import titled
from rock._analysis.reasons import Reasons, reasons
from rock._base.errors import RockError
from rock._base.wording import rounded
from rock._solution.methods import GIVEN
from rock._ui.clusters_page import editing, widgets
from rock._ui.clusters_page.view import View
from rock._ui.state import held
from rock._ui.text import literal
from rock._ui.widgets import bound

_PROBLEM = "row problem"


def draw(view: View) -> None:
    row = view.picks.row or 0
    _pick_row(view, row)
    editing.move_rows(view, np.array([row]))
    if view.solution.method == GIVEN:
        st.caption("These segments came with the data, so no method here has a reason for any row.")
        return
    view = view.before_edits()
    solution = view.solution
    if not (found := view.compute("why", lambda: reasons(solution, row), row, dict(solution.given_names))):
        return
    with st.container(border=True, gap="xsmall", key="reasons"):
        widgets.cluster_heading(
            view, found.cluster, f"Row {solution.dataset.row_names[row]}", titled(solution, found.cluster)
        )
        widgets.sentences(found.sentences)
    left, right = widgets.halves(found.values)
    with left:
        _by_cluster(view, found)
    with right:
        if len(found.values):
            widgets.section("Its values")
            widgets.share_table(view, found.values, found.cluster, found.rival, visible=8)
            st.caption("The share of each group that has them too.")
    widgets.section("The row, and those most similar to it")
    rows = np.append(row, found.nearest)
    leading = {
        "Cluster": list(map(view.label, solution.labels[rows])),
        "Similarity": np.append(np.nan, rounded(found.similarities, 3)),
    }
    widgets.rows(view, rows_table(solution, rows, leading))


def _pick_row(view: View, row: int) -> None:
    dataset = view.solution.dataset

    def by_name(text: str) -> None:
        try:
            view.picks.row = find_row(dataset, text)
        except RockError as error:
            st.session_state[_PROBLEM] = str(error)

    def from_cluster(number: int) -> None:
        view.picks.row = int(typical_rows(view.solution, number, 1)[0][0])

    def step(by: int) -> None:
        members = np.flatnonzero(view.solution.labels == view.solution.labels[row])
        view.picks.row = int(members[(np.searchsorted(members, row) + by) % len(members)])

    with st.container(horizontal=True, vertical_alignment="bottom", key="row-picker"):
        about = "Its id, order or series name, or its number from 1."
        bound(
            st.text_input,
            "Row",
            f"row-{view.key}",
            str(dataset.row_names[row]),
            by_name,
            width=200,
            help=about,
        )
        view.pick_cluster("Or a typical row of", "row-cluster", int(view.solution.labels[row]), from_cluster)
        st.button("Previous", on_click=held(step, -1), help="In the same cluster.")
        st.button("Next", on_click=held(step, 1), help="In the same cluster.")
    with st.container():
        if problem := st.session_state.pop(_PROBLEM, None):
            st.error(literal(problem), icon=":material/error:")


def _by_cluster(view: View, found: Reasons) -> None:
    widgets.section("Its ties, by cluster")
    if found.by_cluster.empty:
        st.caption("It has no neighbour or link in any cluster.")
        return
    table = found.by_cluster.rename(index=view.label).reset_index(names="Cluster")
    table[table.columns[-1]] = rounded(table.iloc[:, -1], 2)
    columns = {name: st.column_config.NumberColumn(format="localized") for name in ("Neighbours", "Links")}
    widgets.table(
        table, visible=8, columns=columns | {table.columns[-1]: st.column_config.NumberColumn(format="%.2f")}
    )
    st.caption(found.note)
