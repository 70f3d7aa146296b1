"""The map of the rows, the link matrix and the merges."""

import numpy as np
import streamlit as st

from rock._analysis.links import link_matrix
from rock._analysis.members import rows_table
from rock._analysis.naming import titled
from rock._analysis.row_map import row_map
from rock._analysis.tree import has_history, merge_curve, truncated_tree
from rock._base.wording import counted
from rock._plots import structure as plots
from rock._solution.wording import title_of
from rock._ui.clusters_page import editing, widgets
from rock._ui.clusters_page.view import View
from rock._ui.state import held
from rock._ui.text import literal
from rock._ui.widgets import chart


def draw_map(view: View) -> None:
    solution, colouring = view.solution, "Cluster"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Drag a box, or click a dot, to see those rows.")
        if solution.contingency.classes is not None:
            colouring = st.segmented_control(
                "Colour by",
                ["Cluster", "Class"],
                default="Cluster",
                format_func=lambda choice: f"Colour by {choice.lower()}",
                required=True,
                key="map-colour",
                persist_state="session",
                label_visibility="collapsed",
            )
    found = row_map(solution)
    figure = plots.map_of_rows(
        solution, found, view.names, by_class=colouring == "Class", named=True, legend=view.legend
    )
    with st.container(key="map"):
        event = chart(figure, f"map-{view.key}-{colouring}", on_select="rerun")
    if len(rows := plots.selected_rows(event.selection.points)):
        _selection(view, rows)
    st.caption(found.note)


def _selection(view: View, rows: np.ndarray) -> None:
    labels = view.solution.labels[rows]
    numbers, counts = np.unique(labels, return_counts=True)
    largest = np.argsort(-counts, kind="stable")[:5]
    shares = ", ".join(f"{titled(view.solution, numbers[j])} ({counts[j]:,})" for j in largest)
    with st.container(key="selection"):
        widgets.section(
            f"{counted(len(rows), 'row')} selected",
            literal(shares if len(numbers) == len(largest) else f"{shares} …"),
        )
        widgets.rows(view, rows_table(view.solution, rows, {"Cluster": list(map(view.label, labels))}))
        editing.move_rows(view, rows)
        name = literal(view.solution.dataset.row_names[rows[0]])
        st.button(
            f"Why is row {name} here?", on_click=held(view.show_row, int(rows[0])), icon=":material/help:"
        )


def draw_merges(view: View) -> None:
    view = view.before_edits()
    solution = view.solution
    left, right = st.columns(2, gap="large")
    with left:
        widgets.section("Links between rows")
        if matrix := view.compute("links", lambda: link_matrix(solution)):
            chart(plots.link_map(matrix, view.legend), "link-matrix")
            st.caption(matrix.note)
    with right:
        widgets.section("Dendrogram")
        if not has_history(solution):
            st.caption(f"{title_of(solution)} keeps no history of merges, so there is no tree to draw.")
            return
        if (tree := truncated_tree(solution)).roots:
            chart(plots.dendrogram(tree, view.legend), "dendrogram")
        st.caption(tree.note)
    if len((curve := merge_curve(solution)).scores):
        widgets.section(f"{curve.score_name} along the merges", curve.note)
        chart(plots.merge_scores(curve), "merge-scores")
