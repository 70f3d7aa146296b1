"""The page's address. It names the open study, and holds what the page shows of bundled data.

A study's id opens nothing without its browser's key, so any address may be shared.
"""

from collections.abc import Mapping

import streamlit as st

from rock._base.errors import RockError
from rock._study.address import bundled_study, from_address, is_address_of, to_address
from rock._ui import messages, progress, state, studies
from rock._ui.text import literal

LESSON = "lesson"

_FIRST, _VIEWS = "first address", "views"
_PAGE = "last page"

# Streamlit adds each new address to the browser's history, and has no way to replace one. Back would then
# need a press for each change of a setting. Only another page or another lesson gets an entry.
_ONE_ENTRY_A_PAGE = """<script>
history.pushState = (state, title, address) => {
    const [from, to] = [new URL(location), new URL(address, location)];
    const lessons = [from, to].map(each => each.searchParams.get("lesson"));
    const stays = from.pathname.endsWith("/")
        || to.pathname === from.pathname && (lessons.includes(null) || lessons[0] === lessons[1]);
    History.prototype[stays ? "replaceState" : "pushState"].call(history, state, title, address);
};
</script>"""


def restore(page: str) -> None:
    """On a visitor's first run: what the address names, or else this browser's last study."""
    address, left, st.session_state[_PAGE] = st.query_params.to_dict(), st.session_state.get(_PAGE), page
    if state.has_session():
        if page != left and "tab" in address:  # Back and Forward bring a page's address along.
            st.session_state[_FIRST] = {page: address}
        return
    st.session_state[_FIRST] = {page: address}
    try:
        if not progress.is_just_stopped() and _restore_study(address):
            return
    except RockError as error:
        _warn(f"The study was not opened. {messages.worded(error)}")
    try:
        if "data" in address:
            state.begin(bundled_study(address["data"], state.visit().cache))
            state.begin(from_address(address, state.visit().cache))
    except RockError as error:
        _warn(f"The settings in this link were not used. {messages.worded(error)}")


def opened_with() -> dict[str, str]:
    """The address that this tab was opened at, if that is of the page being drawn. It is told once."""
    return st.session_state.get(_FIRST, {}).pop(state.visit().page, {})


def show(view: Mapping[str, object]) -> None:
    """Add a page's own keys to its address, such as its open tab."""
    page = state.visit().page
    st.session_state.setdefault(_VIEWS, {})[page] = {key: str(value) for key, value in view.items()}
    record(page)


def record(page: str) -> None:
    now = state.session()
    address = st.session_state.get(_VIEWS, {}).get(page, {}) | to_address(now.study)
    # A lesson's link is passed on. Without the id, its owner gets their last study, and others no warning.
    if now.place and (page != "learn" or "data" in address):
        address["study"] = now.place.id
    if address != st.query_params.to_dict():
        st.query_params.from_dict(address)


def open_tab(page: str, key: str) -> str | None:
    """Before the page is drawn."""
    return st.session_state.get(_FIRST, {}).get(page, {}).get("tab") or st.session_state.get(key)


def tabs(labels: list[str], key: str) -> list:
    """Tabs of which the address names the open one, unless that is the first."""
    if (asked := opened_with().get("tab")) in labels:
        st.session_state[key] = asked
    drawn = st.tabs(labels, key=key, on_change="rerun")
    label = next((label for label, tab in zip(labels, drawn, strict=True) if tab.open), labels[0])
    show({} if label == labels[0] else {"tab": label})
    return list(drawn)


def keep_back_button_working() -> None:
    st.html(_ONE_ENTRY_A_PAGE, unsafe_allow_javascript=True)


def _restore_study(address: dict[str, str]) -> bool:
    shelf, study_id, has_settings = state.shelf(), address.get("study"), "data" in address
    if shelf and not study_id and not has_settings:
        study_id = next((entry.id for entry in shelf.entries()), None)
    if not study_id:
        return False
    if not shelf or not shelf.has(study_id):
        if has_settings:
            return False
        raise RockError(
            "It was deleted, or belongs to another browser. Its owner can download it from the sidebar "
            "and send you the file. If you started ROCK yourself, open the link that it printed."
        )
    opened = studies.stored(shelf, study_id)
    if has_settings and not is_address_of(address, opened.study, opened.cache):
        return False
    state.switch_to(opened)
    shelf.mark_used(study_id)
    return True


def _warn(text: str) -> None:
    st.warning(literal(text), icon=":material/link_off:")
