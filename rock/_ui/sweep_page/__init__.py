"""The Sweep page: a table by k or a map over theta and k, above the open run and the pinned ones."""

import streamlit as st

from rock._solution.solution import Solution
from rock._ui import address, results, state
from rock._ui.sweep_page import pins, views
from rock._ui.sweep_page.by_k import TableByK
from rock._ui.sweep_page.grid import SweepMap
from rock._ui.sweep_page.views import BY_K, MAP, Plan
from rock._ui.verdict import show_verdict
from rock._ui.widgets import bound


def draw(solution: Solution) -> None:
    """The slow parts are filled in last, so that the open run is on screen at once."""
    plan = state.page_state(Plan)
    plan.follow(solution)
    plan.take(address.opened_with())
    address.show(plan.to_address())
    options = {"options": (BY_K, MAP), "required": True, "label_visibility": "collapsed"}
    bound(st.segmented_control, "View", "sweep-view", plan.view, plan.setter("view"), **options)
    overview = TableByK(solution, plan) if plan.view == BY_K else SweepMap(solution, plan)
    verdict_place = st.container(key="verdict", gap="xsmall")
    left, *right = st.columns(2 if plan.view == MAP else 1, border=True)
    with left, st.container(key="result-rock"):
        results.summary(solution)
        results.run_table(solution)
        with st.container(horizontal=True, vertical_alignment="center"):
            pins.pin_button(solution)
            results.explain_button(state.ROCK, solution)
    for side in right:
        with side:
            views.similarities(solution)
    with verdict_place:
        show_verdict(solution, "sweep")
    pins.pinned_runs()
    overview.fill()
