"""The sidebar's list of the visitor's studies."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import PurePath

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from rock._base.wording import shortened
from rock._study.file import SUFFIX, study_bytes
from rock._study.packing import Packed
from rock._study.shelf import BROWSER_QUOTA, LONGEST_TITLE, Entry, Shelf
from rock._ui import downloads, messages, other_studies, saving, state
from rock._ui.text import literal
from rock._ui.widgets import bound

_RECENT = 5
_SHOWN_LETTERS = 24


def draw() -> None:
    now, shelf = state.session(), saving.shelf()
    if shelf and (entries := shelf.entries()):
        with st.container(key="studies", gap="xxsmall"):
            _list(shelf, entries)
    if saving.is_worth_keeping(now) and (not shelf or now.save_problem):
        st.caption("This study is not saved." if now.save_problem else "This server saves nothing.")
        if shelf and saving.is_deleted(shelf, now):
            st.button("Save it again", on_click=saving.save_again, icon=":material/save:", width="stretch")
        _download("Download this study", now.title or now.source.name, partial(Packed.of, now))
    other_studies.draw(shelf)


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
            on_click=None if is_open else messages.reporting(saving.open_stored),
            args=(shelf, entry.id),
        )
        menu = st.popover("Edit", key=f"study-menu-{entry.id}", type="tertiary", on_change="rerun")
    if menu.open:
        with menu:
            _menu(shelf, entry)


def _menu(shelf: Shelf, entry: Entry) -> None:
    rename = partial(messages.reporting(saving.rename), shelf, entry.id)
    bound(st.text_input, "Name", f"study-name-{entry.id}", entry.title, rename, max_chars=LONGEST_TITLE)
    _download("Download", entry.title, partial(shelf.load, entry.id))
    with st.expander("Delete", icon=":material/delete:"):
        st.caption("This removes the study's copy of the data, its names and its pins. It cannot be undone.")
        st.button(
            "Delete for good",
            key=f"delete-study-{entry.id}",
            on_click=messages.reporting(saving.delete),
            args=(shelf, entry.id),
        )


def _download(label: str, title: str, packed: Callable[[], Packed]) -> None:
    name = PurePath(re.sub(r"[^\w .()-]", "_", title)).stem or "study"
    downloads.button(label, lambda: study_bytes(packed()), name + SUFFIX, width="stretch")
