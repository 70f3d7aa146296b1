"""ROCK beside a traditional method, on the same data."""

import streamlit as st

from rock._ui import compare_page, controls, results, shell, state

shell.guard()

with st.container(horizontal=True, vertical_alignment="center", gap="small"):
    st.title("Find the groups in categorical data", anchor=False)
    controls.experiment_buttons()
st.caption("ROCK groups survey answers, baskets and coded records by the neighbours that they share.")

# The controls are drawn after the run, as they show the settings that a search has found.
controls_place = st.container()
rock_run = state.rock_run()
with controls_place:
    controls.Controls(rock_run if rock_run and state.is_current(rock_run) else None).draw()

if rock_run:
    solutions = {state.ROCK: rock_run}
    if rival_run := state.rival_run(rock_run):
        solutions[state.RIVAL] = rival_run
    above_results = st.container()
    compare_page.side_by_side(solutions)
    # The verdict takes longest, so it is filled in last.
    verdict_place = st.container(key="verdict", gap="xsmall")
    compare_page.second_opinion(rock_run, rival_run)
    compare_page.published_figures()
    results.sizes(list(solutions.values()), "compare")
    results.frequencies(list(solutions.values()), "compare")
    if rival_run:
        results.flow(rock_run, rival_run, "compare")
    with verdict_place:
        compare_page.verdict(rock_run, above_results)
