"""The visitor's stored studies: their list in the sidebar, and the way to those that are not in it."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from rock._base.errors import RockError
from rock._base.paths import studies_folder
from rock._base.wording import shortened
from rock._study import file, keys
from rock._study.file import SUFFIX, study_bytes
from rock._study.packing import Packed
from rock._study.shelf import BROWSER_QUOTA, LONGEST_TITLE, Entry, Shelf
from rock._ui import browser, downloads, messages, progress, state
from rock._ui.text import literal
from rock._ui.widgets import bound

_RECENT = 5
_SHOWN_LETTERS = 24
_MENU, _CHOSEN, _LINK = "other-studies", "other-studies-chosen", "account-link"


def draw() -> None:
    now, shelf = state.session(), state.shelf()
    if shelf and (entries := shelf.entries()):
        with st.container(key="studies", gap="xxsmall"):
            _list(shelf, entries)
    if now.is_worth_keeping and (not shelf or now.save_problem):
        st.caption("This study is not saved." if now.save_problem else "This server saves nothing.")
        if shelf and _is_deleted(shelf, now):
            st.button("Save it again", on_click=_save_again, icon=":material/save:", width="stretch")
        _download("Download this study", now.title or now.source.name, now.packed)
    _other_studies(shelf)


def show_problem(slot: DeltaGenerator) -> None:
    if problem := state.session().save_problem:
        slot.warning(literal(problem), icon=":material/save:")
    else:
        slot.empty()


def _list(shelf: Shelf, entries: list[Entry]) -> None:
    whose = (
        "They belong to the account that runs ROCK. The link that `rock` prints opens them in any browser."
        if shelf.is_of_account
        else f"They belong to this browser, up to {BROWSER_QUOTA / 1e9:g} GB, so download them before you "
        "clear your cookies. Whoever runs ROCK can open them too."
    )
    st.caption(
        "Your studies, saved as you work",
        help=f"{whose} They are kept in {literal(shelf.root)} on the computer that runs ROCK. Download one "
        "to pass it on. To open a downloaded study, upload it above.",
    )
    visit = state.visit()
    for entry in entries if visit.lists_all_studies else entries[:_RECENT]:
        _line(shelf, entry)
    if len(entries) > _RECENT:
        label = "Show fewer" if visit.lists_all_studies else f"Show all {len(entries):,}"
        switch = partial(setattr, visit, "lists_all_studies", not visit.lists_all_studies)
        st.button(label, key="all-studies", type="tertiary", on_click=switch)


def _line(shelf: Shelf, entry: Entry) -> None:
    place, title = state.session().place, literal(shortened(entry.title, _SHOWN_LETTERS))
    is_open = place is not None and place.id == entry.id
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        st.button(
            f"**{title}**" if is_open else title,
            key=f"open-study-{entry.id}",
            type="tertiary",
            icon=":material/folder_open:" if is_open else ":material/folder:",
            on_click=None if is_open else messages.reporting(_open_stored),
            args=(shelf, entry.id),
        )
        menu = st.popover("Edit", key=f"study-menu-{entry.id}", type="tertiary", on_change="rerun")
    if menu.open:
        with menu:
            _menu(shelf, entry)


def _menu(shelf: Shelf, entry: Entry) -> None:
    rename = partial(messages.reporting(_rename), shelf, entry.id)
    bound(st.text_input, "Name", f"study-name-{entry.id}", entry.title, rename, max_chars=LONGEST_TITLE)
    _download("Download", entry.title, partial(shelf.load, entry.id))
    with st.expander("Delete", icon=":material/delete:"):
        st.caption("This removes the study's copy of the data, its names and its pins. It cannot be undone.")
        st.button(
            "Delete for good",
            key=f"delete-study-{entry.id}",
            on_click=messages.reporting(_delete),
            args=(shelf, entry.id),
        )


def _download(label: str, title: str, packed: Callable[[], Packed]) -> None:
    name = re.sub(r"\.[A-Za-z]\w{1,4}$", "", re.sub(r"[^\w .()-]", "_", title)) or "study"
    downloads.button(label, lambda: study_bytes(packed()), name + SUFFIX, width="stretch")


def bring_along() -> None:
    """What a browser saved before it opened the account's link moves to the account."""
    if problem := browser.link_problem():
        st.warning(literal(problem), icon=":material/link_off:")
    own, key = state.shelf(), browser.key()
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


def _is_deleted(own: Shelf, now: state.Session) -> bool:
    return now.place is not None and not own.has(now.place.id)


def _save_again() -> None:
    """A study that was deleted elsewhere, as a new one."""
    state.session().place = None


def stored(own: Shelf, study_id: str) -> state.Session:
    return _opened(own.load(study_id), study_id)


def _open_stored(own: Shelf, study_id: str) -> None:
    state.switch_to(stored(own, study_id))
    own.mark_used(study_id)


def open_file(content: bytes) -> None:
    state.switch_to(_opened(file.from_bytes(content)))


def _rename(own: Shelf, study_id: str, title: str) -> None:
    own.rename(study_id, title)
    for each in _held(study_id).values():
        each.title = title


def _delete(own: Shelf, study_id: str) -> None:
    """From memory too, or the next click would save it again."""
    own.delete(study_id)
    held = _held(study_id)
    for name in held:
        del state.visit().parked[name]
    if state.session() in held.values():
        state.choose_data(state.FIRST_DATA)
    visit = state.visit()
    visit.steps = {place: steps for place, steps in visit.steps.items() if place.id != study_id}


def _held(study_id: str) -> dict[str, state.Session]:
    parked = state.visit().parked
    return {name: each for name, each in parked.items() if each.place and each.place.id == study_id}


def _opened(packed: Packed, study_id: str | None = None) -> state.Session:
    with progress.action("Opening the study"):
        return state.Session.opened(packed, state.visit().cache, study_id)


def _other_studies(own: Shelf | None) -> None:
    if own and own.is_of_account:
        if shelves := Shelf.of_all_browsers(own.root):
            _popover("Studies of other browsers", partial(_of_other_browsers, own, shelves))
    elif (root := studies_folder()) and keys.account_key(root):
        _popover("Missing your studies?", _way_back)


def _popover(label: str, fill: Callable[[], None]) -> None:
    menu = st.popover(label, key=_MENU, type="tertiary", on_change="rerun")
    if menu.open:
        with menu, st.container(width=380):
            fill()


def _way_back() -> None:
    def received() -> None:
        if link := st.session_state[_LINK]:
            browser.use_link(link)
        st.session_state[_MENU] = False

    st.markdown(
        "**If you started ROCK,** open the link that `rock` printed, or paste it here. It opens your studies "
        "in any browser, and those of this browser join them."
    )
    with st.form("account", border=False, clear_on_submit=True):
        st.text_input(
            "The link",
            key=_LINK,
            autocomplete="off",
            placeholder="Paste the link",
            label_visibility="collapsed",
        )
        st.form_submit_button("Open my studies", on_click=received)
    st.caption(
        "Anyone else's studies stay with the browser and the address that they were made at. "
        "If your cookies were cleared, whoever runs ROCK can send you them."
    )


def _of_other_browsers(own: Shelf, shelves: Sequence[Shelf]) -> None:
    """They are copied and never moved, since a visitor may still be at work on them."""
    places, titles = {}, {}
    for shelf in shelves:
        for entry in shelf.entries():
            used = datetime.fromtimestamp(entry.used).astimezone()
            places[entry.id] = shelf
            titles[entry.id] = f"{entry.title} (browser {shelf.name[:4]}, {used:%Y-%m-%d})"

    @messages.reporting
    def for_chosen(action: Callable[[Shelf, str], object]) -> None:
        chosen, st.session_state[_CHOSEN] = st.session_state[_CHOSEN], []
        for study_id in chosen:
            action(places[study_id], study_id)

    def copy(shelf: Shelf, study_id: str) -> None:
        own.save(shelf.load(study_id), None)

    st.caption("These are your visitors' studies, and any of yours whose cookie was lost.")
    none = not st.multiselect("Studies", list(titles), key=_CHOSEN, format_func=titles.__getitem__)
    st.button("Copy to my studies", on_click=for_chosen, args=(copy,), disabled=none)
    with st.expander("Delete", icon=":material/delete:"):
        st.caption("Their browsers lose them too. It cannot be undone.")
        st.button("Delete them for good", on_click=for_chosen, args=(Shelf.delete,), disabled=none)
