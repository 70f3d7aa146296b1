"""What each cluster is, and the files that pass the result on."""

import streamlit as st

from rock._ui import shell
from rock._ui.clusters_page import details, differences, handover, overview, structure, view, why

shell.guard()

heading = st.container(horizontal=True, vertical_alignment="center", gap="small")
heading.title("What each cluster is", anchor=False)
notices = st.container()
with notices:
    run = view.focused_run()
with heading:
    st.page_link(view.settings_page(run), label="Change k or the settings", icon=":material/tune:")
    view.pick_result()

if run:
    with notices:
        overview.introduce(run)
    sections = {
        view.OVERVIEW: overview.draw,
        view.DETAILS: details.draw,
        view.DIFFERENCES: differences.draw,
        view.MAP: structure.draw_map,
        view.MERGES: structure.draw_merges,
        view.WHY: why.draw,
        view.HAND_OVER: handover.draw,
    }
    tabs = st.tabs(list(sections), key=view.TAB_KEY, on_change="rerun")
    for tab, draw in zip(tabs, sections.values(), strict=True):
        if tab.open:
            with tab:
                draw(view.view_of(run))
