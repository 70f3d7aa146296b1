"""ROCK beside a traditional method, on the same data."""

import streamlit as st

from rock._ui import compare_page, controls, results, shell, state

shell.guard()

with st.container(horizontal=True, vertical_alignment="center", gap="small"):
    st.title("Find the groups in categorical data", anchor=False)
    if state.session().source.bundled:
        controls.experiment_buttons()
st.caption(
    "ROCK groups survey answers, baskets and coded records by the neighbours that they share. "
    "Theta is how alike neighbours must be, and k the number of clusters."
)

# The controls are drawn after the run, as they show the settings that a search has found.
controls_place = st.container()
ours = state.result(state.ROCK)
with controls_place:
    controls.Controls(ours if ours and state.is_current(ours) else None).draw()

if ours:
    solutions = {state.ROCK: ours}
    if rival := state.result(state.RIVAL):
        solutions[state.RIVAL] = rival
    # The verdict takes longest, so it is filled in last.
    verdict_place = st.container(key="verdict", gap="xsmall")
    compare_page.side_by_side(solutions)
    compare_page.second_opinion(ours, rival)
    compare_page.published_figures()
    results.sizes(list(solutions.values()), "compare")
    results.frequencies(list(solutions.values()), "compare")
    if rival:
        results.flow(ours, rival, "compare")
    with verdict_place:
        compare_page.verdict(ours)
