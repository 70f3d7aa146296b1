"""The sections of the Compare page."""

from collections.abc import Mapping

import streamlit as st

from rock._analysis import comparison
from rock._base.wording import rounded
from rock._solution.solution import Solution
from rock._solution.wording import sample_note_of, why_collapsed
from rock._study import actions
from rock._study.cache import in_turn, is_as_bundled
from rock._study.choices import Choices
from rock._study.study import id_of
from rock._teaching.paper import EXPERIMENTS
from rock._ui import controls, results, state
from rock._ui.count_table import count_table
from rock._ui.progress import attempt
from rock._ui.verdict import show_verdict


def side_by_side(solutions: Mapping[str, Solution]) -> None:
    for column, (kind, solution) in zip(
        st.columns(len(solutions), border=True), solutions.items(), strict=True
    ):
        with column, st.container(key=f"result-{kind}"):
            results.summary(solution)
            results.run_table(solution)
            results.weights(solution)
            if why_collapsed(solution):
                st.button("Try k-means instead", on_click=controls.choose_rival, args=("kmeans",))
            results.explain_button(kind, solution)
    rock = solutions[state.ROCK]
    notes = [note] if (note := sample_note_of(rock)) else []
    if rock.method == "auto" and rock.parameters.get("n_clusters") is None:
        notes.insert(0, "Theta and k were chosen from the data. Change either above.")
    if (rival := solutions.get(state.RIVAL)) and any(
        n != at for n, at in state.legend(rival).palette.items()
    ):
        notes.append("Each side numbers its clusters by size. Those that match share a colour and an order.")
    if notes:
        st.caption(f":material/info: {' '.join(notes)}")
    controls.offer_other_basis(rock)


def verdict(rock: Solution) -> None:
    """The rival's is on the Clusters page."""
    with in_turn(id_of(rock)):  # Visitors who share a run share its verdict too.
        show_verdict(rock, "compare", subject="ROCK's result: ")


def second_opinion(rock: Solution, rival: Solution | None) -> None:
    """Which of the two does better; and on request every rival, and each cluster's stability."""
    if not state.is_current(rock):
        return
    with st.container(border=True, key="second-opinion"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                comparison.who_does_better(rock, [rival]) if rival and state.is_current(rival) else ""
            )
            if not state.study().is_checked(rock):
                ask = state.held(state.dispatch, "the check of stability", actions.check, rock)
                st.button("Check stability and all other methods", on_click=ask, icon=":material/fact_check:")
                return
        if rivals := attempt(
            "rivals", id_of(rock), lambda: results.all_rivals(rock), title="Trying the other methods"
        ):
            st.subheader("Scoreboard", anchor=False)
            results.score_table(comparison.scoreboard([rock, *rivals]))
            st.markdown(
                f"{comparison.who_does_better(rock, rivals)} {comparison.how_far_others_agree(rock, rivals)}"
            )
        if (stability := attempt("stability", id_of(rock), lambda: comparison.stability(rock))) is not None:
            st.subheader("How stable ROCK's clusters are", anchor=False)
            st.caption(
                f"ROCK ran again on {comparison.RESAMPLES} random parts of the rows. Stability is a "
                "cluster's mean overlap (Jaccard) with its best match there."
            )
            bar = st.column_config.ProgressColumn(format="%.2f", min_value=0, max_value=1)
            rows = st.column_config.NumberColumn(format="localized")
            stability = stability.assign(Stability=rounded(stability["Stability"], 2))
            st.dataframe(stability, hide_index=True, column_config={"Rows": rows, "Stability": bar})


def published_figures() -> None:
    """Shown while the data and settings are those of one of the paper's experiments."""
    now = state.session()
    experiment = EXPERIMENTS.get(now.source.bundled or "")
    if not experiment or now.study.choices != Choices.starting_from(experiment.parameters):
        return
    if not is_as_bundled(now.study.reading):
        return
    label = "These are the paper's settings. Its figures, and where ours differ"
    with st.expander(label, expanded=now.experiment_asked):
        st.markdown(experiment.differences)
        sides = {"ROCK": experiment.rock, "Centroid baseline": experiment.baseline}
        for column, (title, published) in zip(st.columns(2, gap="medium"), sides.items(), strict=True):
            with column:
                st.markdown(f"**{title}, for reference**")
                if len(table := published.table()):
                    count_table(table)
                st.caption(published.source)
