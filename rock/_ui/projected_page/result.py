"""A projected result: its attributes first, then the same tables as for any other method."""

import streamlit as st

from rock._analysis import projected_profiles as profiles
from rock._base.wording import counted
from rock._plots import projected as plots
from rock._plots.results import MOST_CLUSTERS
from rock._solution.solution import Solution
from rock._solution.wording import sample_note_of, title_of
from rock._study.study import BESIDE, PROJECTED
from rock._ui import results, state
from rock._ui.projected_page import controls
from rock._ui.text import literal
from rock._ui.verdict import show_verdict
from rock._ui.widgets import chart, with_rounded

_MOST_ATTRIBUTES = 40
_MOST_PANELS, _PANELS_ACROSS = 6, 3
_MOST_RULES = 100


def draw() -> None:
    controls.draw()
    if not (solution := state.result(PROJECTED)):
        return
    with st.container(key="verdict", gap="xsmall"):
        show_verdict(solution, PROJECTED, subject=f"{title_of(solution)}'s result: ")
    solutions = {PROJECTED: solution}
    if beside := state.result(BESIDE):
        solutions[BESIDE] = beside
    if solution.n_clusters:
        _relevance(solution)
    _side_by_side(solutions)
    if solution.n_clusters:
        _rules(solution)
        _values(solution)
    results.sizes(list(solutions.values()), PROJECTED)
    if beside:
        results.flow(solution, beside, PROJECTED)


def _relevance(solution: Solution) -> None:
    st.subheader(f"The attributes that {title_of(solution)} selected", anchor=False)
    relevance, selected = profiles.relevance_map(solution, _MOST_ATTRIBUTES)
    n_attributes = profiles.selection_of(solution).relevance.shape[1]
    st.caption(
        "A dot marks a selected attribute. The colour is relevance: 1 if the cluster's rows all agree, "
        "0 if they vary as much as all rows do."
        + _showing(_MOST_ATTRIBUTES, n_attributes)
        + (f" Showing the {MOST_CLUSTERS} largest clusters." if solution.n_clusters > MOST_CLUSTERS else "")
    )
    chart(plots.relevance_map(relevance, selected, state.legend(solution)), "projected-relevance")
    with st.expander("As a list"):
        st.table(profiles.selected_attributes(solution).map(literal), hide_index=True, border="horizontal")


def _showing(most: int, n_attributes: int) -> str:
    return f" Showing the strongest {most} of {n_attributes:,} attributes." if n_attributes > most else ""


def _side_by_side(solutions: dict[str, Solution]) -> None:
    for column, (kind, solution) in zip(
        st.columns(len(solutions), border=True), solutions.items(), strict=True
    ):
        with column, st.container(key=f"result-{kind}"):
            results.summary(solution)
            results.run_table(solution)
            results.weights(solution)
            if sample_note_of(solution):
                st.caption(f":material/casino: {sample_note_of(solution)}")
            if short := profiles.trials_short(solution):
                st.caption(
                    f"It made up to {short[0]:,} trials for each pivot. "
                    f"DOC's guarantee of success needs {short[1]:,.0f}."
                )
            results.explain_button(kind, solution)


def _rules(solution: Solution) -> None:
    if (rules := profiles.rules(solution, _MOST_RULES)) is None:
        return
    regions = counted(len(profiles.regions_of(solution) or ()), "dense region")
    st.subheader("Rules", anchor=False)
    st.caption(
        f"Showing {len(rules):,} of {regions}. "
        "Each cluster's main rule comes first. Regions overlap, so a row may match several."
    )
    st.dataframe(rules, hide_index=True, height=min(36 * len(rules) + 38, 320))


def _values(solution: Solution) -> None:
    st.subheader("One cluster against all rows", anchor=False)
    cluster = st.selectbox(
        "Cluster",
        range(solution.n_clusters),
        format_func=state.legend(solution).name,
        key="projected-cluster",
        width=240,
        label_visibility="collapsed",
    )
    n_selected = len(profiles.selection_of(solution).selected_attributes[cluster])
    st.caption(
        "The cluster's values are in colour, and those of all rows in grey."
        + _showing(_MOST_PANELS, n_selected)
    )
    # Separate figures, so that a narrow screen stacks them.
    for number, distribution in enumerate(profiles.distributions(solution, cluster, _MOST_PANELS)):
        if number % _PANELS_ACROSS == 0:
            places = st.columns(_PANELS_ACROSS)
        with places[number % _PANELS_ACROSS]:
            chart(
                plots.value_panel(distribution, cluster, state.legend(solution)), f"projected-values-{number}"
            )
    if solution.dataset.items.numbers:
        st.caption(
            "For a number, the table gives the median and the middle 80%. The shift is how far the "
            "cluster's mean lies from that of all rows, in standard deviations."
        )
    columns = {
        "Relevance": st.column_config.NumberColumn(format="%.2f"),
        "Shift": st.column_config.NumberColumn(format="%.2f"),
    }
    st.dataframe(
        with_rounded(profiles.profile(solution, cluster), dict.fromkeys(columns, 2)),
        hide_index=True,
        column_config=columns,
    )
