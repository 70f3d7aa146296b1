"""What happens around every page: opening and saving the study, notices, and the sidebar."""

import warnings

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from rock._base.errors import RockWarning
from rock._ui import address, downloads, memory, messages, path, progress, sidebar, state, studies


def draw(page: st.Page, notices: DeltaGenerator) -> None:
    warnings.simplefilter("ignore", RockWarning)  # Pages show these beside each result.
    name, visit = page.url_path, state.visit()
    visit.page, earlier_callbacks = "", set(visit.callbacks)
    memory.watch(visit)
    with notices:
        progress.draw_bar()
        with (held_files := st.container(key="unseen-files")):
            downloads.hold()
        studies.bring_along()
        address.restore(name)
        # After an undo or a long absence, the file may have to be read again.
        if progress.attempt("reading", None, lambda: state.session().dataset) is None:
            return
        state.save()
        # The address follows before a result is computed, which may take long. Learn first looks
        # whether Back has changed it.
        if name != "learn":
            address.record(name)
        messages.show_notices()
        sidebar.show_refusal(on_data_page=name == "data")
        messages.show_refused_action()
        save_problem = st.empty()
    studies.show_problem(save_problem)
    with st.sidebar:
        sidebar.draw(offers_undo=name != "learn")
        with st.container(key="unseen-history"):
            address.keep_back_button_working()
            messages.follow_actions()
        studies.resume_on_reconnecting()
    with st.container():
        path.draw(name)
    visit.page = name
    with progress.compiling_announced():
        progress.section("page", page.run)
    state.save()  # With the results that the page has computed.
    address.record(name)
    messages.show_notices()
    studies.show_problem(save_problem)
    downloads.make_asked(held_files)
    visit.callbacks -= earlier_callbacks
    memory.freeze_libraries()
