"""Clusters that each have their own attributes."""

import streamlit as st

from rock._ui import address, shell
from rock._ui.projected_page import controls, experiments, result

shell.guard()

with st.container(horizontal=True, vertical_alignment="center", gap="small"):
    st.title("Find each cluster's own attributes", anchor=False)
    st.button("Try an example", on_click=controls.open_example)
st.caption(
    "For tables where each group agrees on a few attributes and the rest is noise. Numbers stay numbers."
)

sections = {
    "Result": [result.draw],
    "Add noise": [experiments.noise],
    "The review's comparison": [experiments.comparison],
    "Lessons": [experiments.medical, experiments.compactness],
}
for tab, parts in zip(address.tabs(list(sections), "projected-tab"), sections.values(), strict=True):
    if tab.open:
        with tab:
            for draw in parts:
                draw()
