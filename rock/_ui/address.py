"""The page's address. It names the open study, and for bundled data holds every setting too.

A study's id opens nothing without its browser's key, so any address may be shared.
"""

import base64
import zlib

import streamlit as st

from rock._base.checks import check_choice
from rock._base.errors import RockError
from rock._data.settings import Settings
from rock._study.choices import EXPERT, Choices
from rock._ui import messages, saving, sharing, state
from rock._ui.text import literal
from rock.datasets._catalogue import BUNDLED

_LONGEST_READING = 1_000_000

# Streamlit adds each new address to the history. Back would then lead to an old one, which `record`
# corrects by adding another, so that Back never left the page.
_ONE_ENTRY_A_PAGE = """<script>
history.pushState = (state, title, address) => {
    const here = location.pathname;
    const stays = here.endsWith("/") || new URL(address, location).pathname === here;
    History.prototype[stays ? "replaceState" : "pushState"].call(history, state, title, address);
};
</script>"""


def restore() -> None:
    """On a visitor's first run: what the address names, or else this browser's last study."""
    if state.has_session():
        return
    address = st.query_params.to_dict()
    try:
        if _restore_study(address):
            return
    except RockError as error:
        _warn(f"The study was not opened. {messages.worded(error)}")
    try:
        if "data" in address:
            _restore_bundled(address)
    except RockError as error:
        _warn(f"The settings in this link were not used. {messages.worded(error)}")


def record() -> None:
    now = state.session()
    address = _settings_of(now) | ({"study": now.place.id} if now.place else {})
    if address != st.query_params.to_dict():
        st.query_params.from_dict(address)


def keep_back_button_working() -> None:
    st.html(_ONE_ENTRY_A_PAGE, unsafe_allow_javascript=True)


def _settings_of(now: state.Session) -> dict[str, str]:
    if not sharing.is_shared(now.source) or now.choices["similarity"] == EXPERT:
        return {}
    address = {"data": str(now.source.bundled), **now.choices.to_address()}
    if not sharing.is_as_bundled(now.source, now.dataset):
        packed = zlib.compress(now.dataset.settings.to_json().encode())
        address["reading"] = base64.urlsafe_b64encode(packed).decode()
    return address


def _restore_study(address: dict[str, str]) -> bool:
    shelf, study_id = saving.shelf(), address.get("study")
    settings = {key: value for key, value in address.items() if key != "study"} if "data" in address else {}
    if shelf and not study_id and not settings:
        study_id = next((entry.id for entry in shelf.entries()), None)
    if not study_id:
        return False
    if not shelf or not shelf.has(study_id):
        if settings:
            return False
        raise RockError(
            "It was deleted, or belongs to another browser. Its owner can download it from the sidebar "
            "and send you the file. If you started ROCK yourself, open the link that it printed."
        )
    opened = saving.stored(shelf, study_id)
    if settings and settings != _settings_of(opened):  # The link is older than the study, or was edited.
        return False
    state.switch_to(opened)
    shelf.mark_used(study_id)
    return True


def _restore_bundled(address: dict[str, str]) -> None:
    check_choice("data", address["data"], BUNDLED)
    source, settings = state.bundled_source(address["data"])
    state.open_data(source, settings)
    if "reading" in address:
        state.reread(source, _reading(address["reading"]))
    state.session().choices = Choices.from_address(address, state.session().choices)


def _reading(text: str) -> Settings:
    try:
        content = zlib.decompressobj().decompress(base64.urlsafe_b64decode(text), _LONGEST_READING)
        return Settings.from_json(content)
    except (ValueError, zlib.error) as error:
        raise RockError("It is cut off or damaged. Ask for the whole link.") from error


def _warn(text: str) -> None:
    st.warning(literal(text), icon=":material/link_off:")
