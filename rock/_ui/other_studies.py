"""The way to studies that are not in the visitor's list: the account's, and for its owner all others."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial

import streamlit as st

from rock._base.paths import studies_folder
from rock._study import keys
from rock._study.shelf import Shelf
from rock._ui import browser, messages

_MENU, _CHOSEN, _LINK = "other-studies", "other-studies-chosen", "account-link"


def draw(own: Shelf | None) -> None:
    if own and own.is_of_account:
        if shelves := Shelf.of_all_browsers(own.root):
            _menu("Studies of other browsers", partial(_of_other_browsers, own, shelves))
    elif (root := studies_folder()) and keys.account_key(root):
        _menu("Missing your studies?", _way_back)


def _menu(label: str, fill: Callable[[], None]) -> None:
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
