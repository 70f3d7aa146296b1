"""What happens around every page: opening and saving the study, notices, and the sidebar."""

import warnings

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from rock._base.errors import RockError, RockWarning
from rock._ui import (
    address,
    closed_tabs,
    downloads,
    first_step,
    messages,
    progress,
    saving,
    sidebar,
    state,
    study_list,
)

_PAGES_WITH_FIRST_STEP = ("compare", "data", "clusters")


def draw(page: st.Page, notices: DeltaGenerator) -> None:
    warnings.simplefilter("ignore", RockWarning)  # Pages show these beside each result.
    has_first_step = page.url_path in _PAGES_WITH_FIRST_STEP
    state.visit().page = ""
    with notices:
        with (held_files := st.container(key="unseen-files")):
            downloads.hold()
        saving.bring_studies_along()
        address.restore()
        _keep()  # A choice is saved before its result is computed, which may take long.
        sidebar.show_refusal(on_data_page=page.url_path == "data")
        messages.show_refused_action()
        save_problem = st.empty()
    study_list.show_problem(save_problem)
    with st.sidebar:
        sidebar.draw(offers_first_step=has_first_step)
        address.keep_back_button_working()
        saving.resume_on_reconnecting()
    with st.container():
        if has_first_step:
            first_step.draw(with_notes=page.url_path != "data")
    state.visit().page = page.url_path
    try:
        with progress.compiling_announced():
            page.run()
    except RockError as error:
        messages.show_error(error)
    _keep()
    study_list.show_problem(save_problem)
    downloads.make_asked(held_files)


def _keep() -> None:
    saving.save()
    closed_tabs.watch(is_saved=saving.is_all_saved())
    address.record()
    messages.show_notices()
