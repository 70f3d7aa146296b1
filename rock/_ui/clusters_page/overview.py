"""The verdict, and a card for each cluster with its name to edit."""

from functools import partial

import streamlit as st

from rock._analysis.describing import describe
from rock._analysis.naming import titled
from rock._analysis.profile_table import NOT_TESTED
from rock._export.describing import candidates
from rock._export.report import card_html
from rock._export.story import MARKED, Teller
from rock._solution.contingency import cluster_label
from rock._solution.solution import Solution
from rock._study import actions
from rock._ui import controls, results, state
from rock._ui.clusters_page import editing, widgets
from rock._ui.clusters_page.view import View
from rock._ui.verdict import show_verdict
from rock._ui.widgets import bound

_CARDS, _GAPS = 12, 5


def draw(view: View) -> None:
    # The verdict takes a moment, so it is filled in after the cards are on screen.
    verdict_place = st.container(key="verdict", gap="xsmall")
    known = candidates(view.solution)
    teller = Teller(view.solution, [name for name in state.study().brief.describe_by if name in known])
    numbers = _found(view) if view.solution.n_clusters > _CARDS else view.numbers
    most = _CARDS + view.picks.more_cards
    if len(numbers) == most + 1:  # One more card takes no more room than the button.
        most += 1
    for start in range(0, min(most, len(numbers)), 2):
        for column, number in zip(st.columns(2), numbers[start : min(most, start + 2)], strict=False):
            with column, st.container(border=True, height="stretch", gap="xsmall", key=f"card-{number}"):
                _card(view, number, teller)
    if len(numbers) > most:
        more = partial(setattr, view.picks, "more_cards", most + _CARDS)
        st.button(f"Show more ({len(numbers) - most:,} left)", on_click=more)
    st.caption(
        f"Each card has the widest gaps from everyone. {NOT_TESTED} {MARKED}"
        + " Shares are weighted." * teller.profile.weighted
    )
    editing.draw(view)
    with verdict_place:
        show_verdict(view.solution, "clusters", more=results.second_opinions(view.solution) or ())
        controls.offer_other_basis(view.solution)


def _found(view: View) -> list[int]:
    words = (
        widgets.search(view, f"Search the names of {view.solution.n_clusters:,} clusters", "cluster-search")
        .lower()
        .split()
    )
    numbers = [
        number
        for number in view.numbers
        if all(word in titled(view.solution, number).lower() for word in words)
    ]
    if not numbers:
        st.caption("No cluster has that in its name.")
    return numbers


def _card(view: View, number: int, teller: Teller) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.cluster_heading(view, number, view.label(number), describe(view.solution, number).size)
        st.button(
            "Details",
            key=f"details-{number}",
            type="tertiary",
            icon=":material/arrow_forward:",
            on_click=state.held(view.show_cluster, number),
        )
    if number >= 0:
        bound(
            st.text_input,
            f"Name of {cluster_label(number)}",
            f"name-{number}-{view.key}",
            teller.profile.headings[number],
            partial(_rename, view.solution, number),
            icon=":material/edit:",
            label_visibility="collapsed",
        )
    st.html(card_html(teller.portrait(number, most=_GAPS)))


def _rename(solution: Solution, number: int, name: str) -> None:
    state.dispatch(f"naming {cluster_label(number)}", actions.name_cluster, solution, number, name)
