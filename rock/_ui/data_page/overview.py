"""What was read: the counts, the assumptions and the first lines."""

from functools import partial

import pandas as pd
import streamlit as st

from rock._base.wording import counted
from rock._data.dataset import Dataset
from rock._data.notes import Note
from rock._data.settings import LEFT_OUT, NUMBER, UNINFORMATIVE
from rock._io import editing, summary
from rock._io.preview import Peek, peek
from rock._ui.remedies import on_page
from rock._ui.state import Refusal, edit_reading, session
from rock._ui.text import literal

_LINES, _COLUMNS, _ITEMS = 200, 50, 200
_HEIGHT = 198


def reading(dataset: Dataset) -> None:
    with st.container(border=True, key="reading", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
            st.markdown(f"**{literal(dataset.name)}** was read as **{summary.headline(dataset)}**.")
            if session().source.bundled and dataset.layout == "table":
                st.page_link("pages/basis.py", label="Choose the basis", icon=":material/view_column:")
        # Of order lines, only the item can form the clusters.
        acted_on = [] if dataset.layout == "long" else list(filter(_has_action, dataset.notes))
        plain = [note for note in dataset.notes if note not in acted_on]
        if plain:
            st.markdown("\n".join(f"- {literal(on_page(note, on_data_page=True))}" for note in plain))
        for number, note in enumerate(acted_on):
            _note_with_action(note, f"note-{number}")
        st.caption(literal(summary.storage(dataset)))


def _note_with_action(note: Note, key: str) -> None:
    text, action = st.columns([4, 1], vertical_alignment="center")
    text.markdown(f"- {literal(on_page(note, on_data_page=True))}")
    with action, st.container(horizontal_alignment="right"):
        _action(note, key)


def _has_action(note: Note) -> bool:
    if note.kind == "set aside":
        return note.facts["role"] == LEFT_OUT and note.facts["reason"] not in UNINFORMATIVE
    return note.kind in ("recodes", "codes", "found order") or _is_on_stray_switch(note)


def _is_on_stray_switch(note: Note) -> bool:
    """A second note is on the codes that the user has settled one by one."""
    return (
        note.kind == "stray codes" and note.facts["are_missing"] == session().dataset.settings.stray_missing
    )


def _action(note: Note, key: str) -> None:
    if note.kind == "stray codes":
        are_missing = note.facts["are_missing"]
        switch = partial(edit_reading, editing.with_choices, stray_missing=not are_missing)
        label = "Keep them as answers" if are_missing else "Make them missing"
        st.button(label, key="stray-codes", type="tertiary", on_click=switch)
        return
    names = note.facts.names
    them = "it" if len(names) == 1 else "them"
    if note.kind == "found order":
        label, undo = "Do without the order", partial(edit_reading, editing.with_columns, names, order=())
    elif note.kind == "codes":
        label, undo = f"Cut {them} into bins", partial(edit_reading, editing.with_columns, names, role=NUMBER)
    else:
        label = f"Use {them}"
        undo = partial(edit_reading, editing.with_uses, dict.fromkeys(names, editing.FORM))
    st.button(label, key=key, type="tertiary", on_click=undo)


def preview(dataset: Dataset) -> None:
    original = dataset.original
    shown = original.iloc[:_LINES, :_COLUMNS]
    st.subheader("Preview", anchor=False)
    lines, items = st.columns([2, 1], gap="large") if dataset.table is None else (st.container(), None)
    with lines:
        # Names such as _index mean something to the grid, so they are only its labels.
        titles = {column.name: summary.column_title(column) for column in dataset.columns if column.label}
        labels = {
            f"{j} {name}": st.column_config.TextColumn(titles.get(name, name))
            for j, name in enumerate(shown.columns)
        }
        numbered = shown.set_axis(list(labels), axis=1).set_axis(pd.RangeIndex(1, len(shown) + 1))
        st.dataframe(numbered, height=_HEIGHT, column_config=labels)
        part = f"The first {len(shown):,} of " if len(shown) < len(original) else "All "
        columns = f", and {_COLUMNS} of {original.shape[1]:,} columns" if original.shape[1] > _COLUMNS else ""
        if dataset.settings.customer_column is None:
            st.caption(f"{part}{counted(len(original), 'line')}{columns}, as typed.")
        else:
            st.caption(f"{part}{counted(len(original), 'customer')}{columns}, each with its lines added up.")
    if items is not None:
        with items:
            _commonest_items(dataset)


def refused(refusal: Refusal) -> Peek:
    """The cells of a refused file. They are kept, since every rerun would parse the file again."""
    if st.session_state.get("peeked", (None,))[0] is not refusal:
        st.session_state.peeked = (refusal, peek(refusal.source.content, refusal.settings))
    seen: Peek = st.session_state.peeked[1]
    st.subheader(f"How should {literal(refusal.source.name)} be read?", anchor=False)
    if len(seen.cells):
        st.dataframe(seen.cells, height=_HEIGHT)
        st.caption("Its first cells, by line and position. Each choice below reads it again.")
    return seen


def _commonest_items(dataset: Dataset) -> None:
    table = pd.DataFrame(summary.commonest_items(dataset, _ITEMS), columns=["Item", "Rows"])
    bars = st.column_config.ProgressColumn(format="localized", max_value=len(dataset), color="blue")
    st.dataframe(table, height=_HEIGHT, hide_index=True, column_config={"Rows": bars})
    sizes = pd.Series(summary.items_per_row(dataset))
    st.caption(f"A row holds {sizes.min():,} to {sizes.max():,} items; the median is {sizes.median():g}.")
