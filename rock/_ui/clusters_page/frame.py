"""The Clusters page around its sections: the result in focus, its k, and the tabs."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from rock._analysis.tables import weights_note
from rock._base.wording import counted
from rock._solution.methods import GIVEN, METHODS, RIVALS
from rock._solution.solution import Solution
from rock._solution.wording import column_weights_of, sample_note_of, subtitle_of, title_of
from rock._study.study import BESIDE, OTHER, PROJECTED, RIVAL, ROCK
from rock._ui import address, progress, results, state
from rock._ui.clusters_page import (
    details,
    differences,
    handover,
    overview,
    profile,
    solutions,
    structure,
    view,
    why,
)
from rock._ui.clusters_page.view import View
from rock._ui.controls import find_k, k_control
from rock._ui.text import literal
from rock._ui.widgets import bound


def draw() -> None:
    heading = st.container(horizontal=True, vertical_alignment="center", gap="small")
    heading.title("What each cluster is", anchor=False)
    with st.container(gap="xsmall"):
        if solution := state.focused_result():
            _introduce(solution)
    # The controls come after the run, as they show the k that a search has found.
    with heading:
        _pick_k(solution)
        _pick_result()
        page = "pages/projected.py" if state.study().focus in (PROJECTED, BESIDE) else "pages/compare.py"
        st.page_link(page, label="Settings", icon=":material/tune:")
    if solution:
        sections = {
            view.OVERVIEW: overview.draw,
            view.PROFILE: profile.draw,
            view.DETAILS: details.draw,
            view.MAP: structure.draw_map,
            view.SOLUTIONS: solutions.draw,
            view.HAND_OVER: handover.draw,
            view.MORE: _more,
        }
        _fill(address.tabs(list(sections), view.TAB_KEY), sections, view.view_of(solution))


def _more(shown: View) -> None:
    sections = {view.DIFFERENCES: differences.draw, view.WHY: why.draw, view.MERGES: structure.draw_merges}
    _fill(st.tabs(list(sections), key=view.MORE_TAB_KEY, on_change="rerun"), sections, shown)


def _fill(tabs: Sequence[Any], sections: Mapping[str, Callable[[View], None]], shown: View) -> None:
    """Only the open one is computed."""
    for tab, (name, draw_section) in zip(tabs, sections.items(), strict=True):
        if tab.open:
            with tab:
                progress.section(name, partial(draw_section, shown))


def _introduce(solution: Solution) -> None:
    settings = f" ({subtitle_of(solution)})" if subtitle_of(solution) else ""
    rows = counted(len(solution.labels), solution.dataset.row_noun)
    if solution.dataset.filters:
        rows += f" of {len(solution.dataset.whole):,}"
    found = f"{counted(solution.n_clusters, 'cluster')} in {rows}"
    told = column_weights_of(solution.dataset), weights_note(solution)
    notes = " ".join(filter(None, [*told, sample_note_of(solution)]))
    edited = ", and then edited by hand" if solution.edits else ""
    st.caption(literal(f"{found}, by {title_of(solution)}{settings}{edited}. {notes}"))
    results.cautions(solution)


def _pick_k(solution: Solution | None) -> None:
    study = state.study()
    asked = study.choices.n_clusters if study.focus in (ROCK, RIVAL) else study.projected.n_clusters
    if study.focus == OTHER:
        if study.request(OTHER).method == GIVEN:
            return
        asked = study.request(OTHER).complete().parameters.get("n_clusters")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content"):
        st.markdown("k before the edits" if solution and solution.edits else "Clusters (k)", width="content")
        k = asked or (solution.parent.n_clusters if solution else 0) or 2
        k_control(study.focus, "k", k, label_visibility="collapsed", help=None)
        if study.focus == ROCK and study.choices.automatic:
            find_k(k)


def _pick_result() -> None:
    study, known = state.study(), state.session().shown
    titles = {ROCK: "ROCK", RIVAL: RIVALS[study.choices.rival].title}
    further = {
        PROJECTED: METHODS[study.projected.method].title,
        BESIDE: METHODS[study.projected.beside].title,
        **({OTHER: METHODS[study.other.method].title} if study.other else {}),
    }
    if study.projected.beside == ROCK:
        further[BESIDE] = f"ROCK, k {study.projected.n_clusters:,}"
    titles |= {kind: title for kind, title in further.items() if kind in (*known, study.focus, OTHER)}
    bound(
        st.segmented_control,
        "Result",
        "focus",
        study.focus,
        state.focus_on,
        options=list(titles),
        format_func=titles.get,
        required=True,
        label_visibility="collapsed",
    )
