"""A projected result: its attributes first, then the same tables as for any other method."""

import streamlit as st

from rock._base.wording import counted
from rock._plots import projected as plots
from rock._plots.results import MOST_CLUSTERS
from rock._results import projected_profiles as profiles
from rock._results.run import Run
from rock._study.study import PROJECTED
from rock._ui import results, state
from rock._ui.projected_page import controls
from rock._ui.verdict import show_verdict
from rock._ui.widgets import chart, with_rounded
from rock.projected._boxes import BoxSearch
from rock.projected._estimator import Projected
from rock.projected._grid.estimator import GridMethod

_MOST_ATTRIBUTES = 40
_MOST_PANELS, _PANELS_ACROSS = 6, 3
_MOST_RULES = 100


def draw() -> None:
    controls.draw()
    now = state.session()
    chosen = now.projected
    if not (run := state.result(PROJECTED, lambda: now.request(PROJECTED))):
        return
    with st.container(key="verdict", gap="xsmall"):
        show_verdict(run, PROJECTED, subject=f"{run.title}'s result: ")
    runs = {PROJECTED: run}
    if beside := _beside(chosen.beside):
        runs[chosen.beside] = beside
    if run.n_clusters:
        _relevance(run)
    _side_by_side(runs)
    if run.n_clusters:
        _rules(run)
        _values(run)
    results.sizes(list(runs.values()), PROJECTED)
    if beside:
        results.flow(run, beside, PROJECTED)


def _beside(kind: str) -> Run | None:
    if kind == state.ROCK:
        return state.rock_run()
    return state.result(kind, lambda: (kind, {"n_clusters": state.session().n_clusters}))


def _relevance(run: Run) -> None:
    st.subheader(f"The attributes that {run.title} selected", anchor=False)
    relevance, selected = profiles.relevance_map(run, _MOST_ATTRIBUTES)
    n_attributes = run.model_as(Projected).relevance_.shape[1]
    st.caption(
        "A dot marks a selected attribute. The colour is relevance: 1 if the cluster's rows all agree, "
        "0 if they vary as much as all rows do."
        + _showing(_MOST_ATTRIBUTES, n_attributes)
        + (f" Showing the {MOST_CLUSTERS} largest clusters." if run.n_clusters > MOST_CLUSTERS else "")
    )
    chart(plots.relevance_map(relevance, selected, state.legend(run)), "projected-relevance")
    with st.expander("As a list"):
        st.dataframe(profiles.selected_attributes(run), hide_index=True)


def _showing(most: int, n_attributes: int) -> str:
    return f" Showing the strongest {most} of {n_attributes:,} attributes." if n_attributes > most else ""


def _side_by_side(runs: dict[str, Run]) -> None:
    for column, (kind, run) in zip(st.columns(len(runs), border=True), runs.items(), strict=True):
        with column, st.container(key=f"result-{kind}"):
            results.summary(run)
            results.run_table(run)
            results.weights(run)
            if run.sample_note:
                st.caption(f":material/casino: {run.sample_note}")
            if (
                isinstance(model := run.model, BoxSearch)
                and run.is_repeatable
                and model.trials_needed_ > model.max_iter
            ):
                st.caption(
                    f"It made up to {model.max_iter:,} trials for each pivot. "
                    f"DOC's guarantee of success needs {model.trials_needed_:,.0f}."
                )
            results.explain_button(kind, run)


def _rules(run: Run) -> None:
    if (rules := profiles.rules(run, _MOST_RULES)) is None:
        return
    regions = counted(len(run.model_as(GridMethod).subspace_clusters_), "dense region")
    st.subheader("Rules", anchor=False)
    st.caption(
        f"Showing {len(rules):,} of {regions}. "
        "Each cluster's main rule comes first. Regions overlap, so a row may match several."
    )
    st.dataframe(rules, hide_index=True, height=min(36 * len(rules) + 38, 320))


def _values(run: Run) -> None:
    st.subheader("One cluster against all rows", anchor=False)
    cluster = st.selectbox(
        "Cluster",
        range(run.n_clusters),
        format_func=state.legend(run).name,
        key="projected-cluster",
        width=240,
        label_visibility="collapsed",
    )
    n_selected = len(run.model_as(Projected).selected_attributes_[cluster])
    st.caption(
        "The cluster's values are in colour, and those of all rows in grey."
        + _showing(_MOST_PANELS, n_selected)
    )
    # Separate figures, so that a narrow screen stacks them.
    for number, distribution in enumerate(profiles.distributions(run, cluster, _MOST_PANELS)):
        if number % _PANELS_ACROSS == 0:
            places = st.columns(_PANELS_ACROSS)
        with places[number % _PANELS_ACROSS]:
            chart(plots.value_panel(distribution, cluster, state.legend(run)), f"projected-values-{number}")
    st.caption(
        "For a number, the table gives the median and the middle 80%. The shift is how far the "
        "cluster's mean lies from that of all rows, in standard deviations."
    )
    columns = {
        "Relevance": st.column_config.NumberColumn(format="%.2f"),
        "Shift": st.column_config.NumberColumn(format="%.2f"),
    }
    st.dataframe(
        with_rounded(profiles.profile(run, cluster), dict.fromkeys(columns, 2)),
        hide_index=True,
        column_config=columns,
    )
