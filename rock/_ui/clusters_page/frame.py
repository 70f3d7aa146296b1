"""The Clusters page around its sections: the result in focus, its k, and the tabs."""

from collections.abc import Callable, Mapping

import streamlit as st

from rock._analysis.tables import weights_note
from rock._base.wording import counted
from rock._solution.methods import METHODS, PROJECTED, RIVALS
from rock._solution.solution import Solution
from rock._ui import messages, state
from rock._ui.clusters_page import details, differences, handover, overview, profile, structure, view, why
from rock._ui.clusters_page.view import View
from rock._ui.text import literal
from rock._ui.widgets import bound


def draw() -> None:
    heading = st.container(horizontal=True, vertical_alignment="center", gap="small")
    heading.title("What each cluster is", anchor=False)
    with st.container(gap="xsmall"):
        if solution := state.focused_run():
            _introduce(solution)
    # The controls come after the run, as they show the k that a search has found.
    with heading:
        _pick_k(solution)
        _pick_result()
        projected = solution is not None and METHODS[solution.method].family == PROJECTED
        page = "pages/projected.py" if projected else "pages/compare.py"
        st.page_link(page, label="Settings", icon=":material/tune:")
    if solution:
        sections = {
            view.OVERVIEW: overview.draw,
            view.PROFILE: profile.draw,
            view.DETAILS: details.draw,
            view.MAP: structure.draw_map,
            view.HAND_OVER: handover.draw,
            view.MORE: _machinery,
        }
        _tabs(view.view_of(solution), sections, view.TAB_KEY)


def _machinery(shown: View) -> None:
    sections = {view.DIFFERENCES: differences.draw, view.WHY: why.draw, view.MERGES: structure.draw_merges}
    _tabs(shown, sections, view.MORE_TAB_KEY)


def _tabs(shown: View, sections: Mapping[str, Callable[[View], None]], key: str) -> None:
    """Only the open one is computed."""
    tabs = st.tabs(list(sections), key=key, on_change="rerun")
    for tab, draw_section in zip(tabs, sections.values(), strict=True):
        if tab.open:
            with tab:
                draw_section(shown)


def _introduce(solution: Solution) -> None:
    settings = f" ({solution.subtitle})" if solution.subtitle else ""
    rows = counted(len(solution.labels), solution.dataset.row_noun)
    found = f"{counted(solution.n_clusters, 'cluster')} in {rows}"
    st.caption(
        literal(
            f"{found}, by {solution.title}{settings}. {weights_note(solution)} {solution.sample_note or ''}"
        )
    )
    for warning in solution.warnings:
        st.warning(literal(messages.worded(warning)), icon=":material/warning:")


def _pick_k(solution: Solution | None) -> None:
    if solution and "n_clusters" not in solution.estimator.get_params():
        return
    now = state.session()
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content"):
        st.markdown("Clusters (k)", width="content")
        bound(
            st.number_input,
            "k",
            "k",
            now.n_clusters,
            lambda k: state.choose(n_clusters=k),
            min_value=1,
            max_value=len(now.dataset),
            step=1,
            width=122,
            label_visibility="collapsed",
        )


def _pick_result() -> None:
    now = state.session()
    titles = {state.ROCK: "ROCK", state.RIVAL: RIVALS[now.choices.rival].title}
    titles |= {kind: solution.title for kind, solution in now.shown.items() if kind not in titles}
    bound(
        st.segmented_control,
        "Result",
        "focus",
        now.focus,
        lambda kind: setattr(now, "focus", kind),
        options=list(titles),
        format_func=titles.get,
        required=True,
        label_visibility="collapsed",
    )
