"""Keeps the open study on disk as the visitor works, and opens stored ones."""

from datetime import timedelta

import streamlit as st

from rock._base.errors import RockError
from rock._base.paths import studies_folder
from rock._study import file
from rock._study.packing import Packed, revision
from rock._study.shelf import Place, Shelf
from rock._ui import browser, messages, sharing, state
from rock._ui.text import literal

_NO_COOKIE = (
    "This study is not saved. ROCK knows your studies by a cookie, which this browser or this host does not "
    "pass on, so you would never get them back. To keep the study, download it in the sidebar."
)


def shelf() -> Shelf | None:
    """This visitor's studies, or None if none can be kept."""
    root, key = studies_folder(), browser.key()
    if root is None or key is None:
        return None
    return Shelf.of_account(root) if browser.is_of_account() else Shelf.of_browser(root, key)


def bring_studies_along() -> None:
    """What a browser saved before it opened the account's link moves to the account."""
    if problem := browser.link_problem():
        st.warning(literal(problem), icon=":material/link_off:")
    own, key = shelf(), browser.key()
    if own and key and own.is_of_account:
        try:
            own.take_all(Shelf.of_browser(own.root, key))
        except RockError as error:
            messages.show_error(error)


@st.fragment(run_every=timedelta(days=1))
def resume_on_reconnecting() -> None:
    """A browser runs a page again after a lost connection only if it has a timed fragment.

    Without that run, a new session would spend the visitor's next action on opening the study.
    """


def is_worth_keeping(now: state.Session) -> bool:
    """Bundled data under other settings is not: its address holds all there is."""
    has_work = now.place or now.title or now.names or now.pins or now.choices.expert
    return bool(has_work) or not sharing.is_as_bundled(now.source, now.dataset)


def save() -> None:
    """Costs little while nothing has changed. A failure is kept in the session, and tried again."""
    now, own = state.session(), shelf()
    if not own or not is_worth_keeping(now):
        now.save_problem = _NO_COOKIE if studies_folder() and is_worth_keeping(now) else None
        return
    with now.saving:
        earlier = now.place
        try:
            packed = Packed.of(now)
            if packed.body != now.saved_body or is_deleted(own, now):
                now.place, now.saved_body = own.save(packed, earlier), packed.body
            now.save_problem = None
        except RockError as error:
            now.save_problem = messages.worded(error)
    if earlier and now.place and now.place.id != earlier.id:
        messages.notify("Another tab has changed this study, so this tab goes on in a copy. Both are kept.")


def is_deleted(own: Shelf, now: state.Session) -> bool:
    return now.place is not None and not own.has(now.place.id)


def save_again() -> None:
    """A study that was deleted elsewhere, as a new one."""
    now = state.session()
    now.place = now.saved_body = None


def is_all_saved() -> bool:
    """Whether closing this tab's session would lose nothing."""
    studies = state.visit().parked.values()
    return all(not is_worth_keeping(each) or each.is_saved for each in studies)


def stored(own: Shelf, study_id: str) -> state.Session:
    packed = own.load(study_id)
    opened = _session_of(packed)
    opened.place, opened.saved_body = Place(study_id, revision(packed.body)), packed.body
    return opened


def open_stored(own: Shelf, study_id: str) -> None:
    state.switch_to(stored(own, study_id))
    own.mark_used(study_id)


def open_file(content: bytes) -> None:
    state.switch_to(_session_of(file.from_bytes(content)))


def rename(own: Shelf, study_id: str, title: str) -> None:
    own.rename(study_id, title)
    for each in _held(study_id).values():
        each.title = title


def delete(own: Shelf, study_id: str) -> None:
    """From memory too, or the next click would save it again."""
    own.delete(study_id)
    held = _held(study_id)
    for name in held:
        del state.visit().parked[name]
    if state.session() in held.values():
        state.choose_data(state.FIRST_DATA)


def _held(study_id: str) -> dict[str, state.Session]:
    parked = state.visit().parked
    return {name: each for name, each in parked.items() if each.place and each.place.id == study_id}


def _session_of(packed: Packed) -> state.Session:
    with st.spinner("Opening the study"):
        study = packed.study()
    return state.Session(**vars(study), restored=[*study.shown.values(), *study.pins])
