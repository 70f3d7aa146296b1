"""What comes in beside the uploader: pasted text, a file of classes and saved settings."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import PurePath

import streamlit as st

from rock._data.dataset import Dataset
from rock._data.settings import Settings
from rock._io import editing
from rock._io.preview import peek
from rock._ui import downloads, messages, state
from rock._ui.state import edit_reading
from rock._ui.widgets import bound, uploader


def paste() -> None:
    def received() -> None:
        source = state.Source("pasted data", st.session_state.pasted.encode(errors="replace"))
        state.open_data(source, Settings(), afresh=True)

    with st.popover("Paste data", icon=":material/content_paste:"), st.form("paste", border=False, width=420):
        st.text_area("Cells from a spreadsheet, or one basket per line", key="pasted", height=180)
        st.form_submit_button("Read it", type="primary", on_click=received)


def classes(dataset: Dataset) -> None:
    source = state.session().source

    @messages.reporting
    def use(content: bytes | None) -> None:
        former = None if content is None else dataset.settings.class_column
        settings = editing.with_uses(dataset.settings, {str(former): editing.DESCRIBE} if former else {})
        state.reread(replace(source, classes=content), replace(settings, classes_column=None))
        if former:
            messages.notify(f"The classes now come from the second file. “{former}” is held back.")

    label = "A table with each row's name in one column and its class in another"
    uploader(label, "classes-file", lambda _name, content: use(content))
    st.text(f"The rows are named {', '.join(map(str, dataset.row_names[:3]))} and so on.")
    if source.classes is not None:
        current = dataset.settings.classes_column
        names = list(dict.fromkeys([current, *peek(source.classes, Settings(layout="table")).names]))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            bound(
                st.selectbox,
                "Its class column",
                "classes-column",
                current,
                lambda name: edit_reading(editing.with_choices, classes_column=name),
                options=names,
                width=240,
            )
            st.button("Remove these classes", on_click=use, args=(None,))


def saved_settings(settings: Settings) -> None:
    source = state.session().source
    name = f"{PurePath(source.name).stem or 'data'}-settings.json"
    downloads.button("Save the settings", settings.to_json, name)
    st.caption("Every choice on this page, for the next file of this kind, here or on the command line.")
    apply_settings(partial(state.reread, source))


def apply_settings(read_by: Callable[[Settings], object]) -> None:
    @messages.reporting
    def received(name: str, content: bytes) -> None:
        read_by(Settings.from_json(content))
        if not state.session().refusal:
            messages.notify(f"The data is now read by the settings in {name}.")

    uploader("Apply saved settings to this data", "settings-file", received)
