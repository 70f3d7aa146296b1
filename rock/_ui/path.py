"""The steps from an upload to the files that pass a result on, as a line above the page."""

import streamlit as st

from rock._base.wording import counted
from rock._ui import address, state
from rock._ui.clusters_page.view import HAND_OVER, OVERVIEW, TAB_KEY

# Each step's page, and its tab there.
_STEPS = {
    "Check the reading": ("data", None),
    "Choose the basis": ("basis", None),
    "See the segments": ("clusters", OVERVIEW),
    "Hand over": ("clusters", HAND_OVER),
}


def draw(page: str) -> None:
    """Bundled data needs no such path."""
    now = state.session()
    if (now.refusal and page == "data") or page not in ("compare", "data", "basis", "clusters"):
        return
    if now.source.bundled and page != "basis":
        return
    tab = address.open_tab(page, TAB_KEY)
    here = {"data": 1, "basis": 2, "clusters": 4 if tab == HAND_OVER else 3}.get(page, 0)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="path"):
        for number, (title, place) in enumerate(_STEPS.items(), start=1):
            if number == 1 and (notes := len(now.dataset.notes)):
                title += f" ({counted(notes, 'note')})"
            key = "step-here" if number == here else f"step-{number}"
            if st.button(f"{number} · {title}", key=key, type="tertiary"):
                _go(*place)
        if here < len(_STEPS):
            st.space("stretch")
            title, place = list(_STEPS.items())[here]
            if st.button(
                f"Next: {title.lower()}", key="step-next", type="primary", icon=":material/arrow_forward:"
            ):
                _go(*place)


def _go(page: str, tab: str | None) -> None:
    if tab:
        st.session_state[TAB_KEY] = tab
    st.switch_page(f"pages/{page}.py")
