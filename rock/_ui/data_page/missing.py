"""Which cells are missing, and what becomes of them."""

import pandas as pd
import streamlit as st

from rock._base.wording import listed
from rock._data.dataset import Dataset
from rock._data.settings import DEFAULT_MISSING, MISSING_CELLS, Settings
from rock._io import editing
from rock._ui.state import edit_reading
from rock._ui.text import literal
from rock._ui.widgets import bound

_TREATMENTS = dict(
    zip(MISSING_CELLS, ("Gives no item", "Is a value of its own", "Is skipped in both rows"), strict=True)
)
_EXPLANATIONS = (
    "The row has one item fewer.",
    "Rows that skipped the same questions become alike.",
    "Two rows are compared only on the attributes that both have. Suits series of different lengths.",
)


def draw(dataset: Dataset) -> None:
    markers = list(dataset.settings.missing or ())
    left, right = st.columns(2, gap="medium")
    with left:
        bound(
            st.multiselect,
            "Missing markers",
            "missing-markers",
            markers,
            lambda chosen: edit_reading(editing.with_markers, chosen, dataset),
            options=list(dict.fromkeys([*DEFAULT_MISSING, *markers])),
            accept_new_options=True,
            placeholder="Type a marker",
            help="Type a text to add it. An empty cell is always missing.",
        )
        _stray_switch(dataset.settings)
        if dataset.missing_markers:
            found = [(marker or "(empty)", count) for marker, count in dataset.missing_markers.items()]
            cells = st.column_config.NumberColumn(format="localized")
            st.dataframe(
                pd.DataFrame(found, columns=["Marker", "Cells"]),
                hide_index=True,
                column_config={"Cells": cells},
            )
        else:
            st.caption("No cell is empty or holds a marker.")
    if dataset.table is not None:
        with right:
            bound(
                st.radio,
                "A missing cell",
                "missing-cells",
                dataset.settings.missing_cells,
                lambda way: edit_reading(editing.with_choices, missing_cells=way),
                options=MISSING_CELLS,
                format_func=_TREATMENTS.get,
                captions=_EXPLANATIONS,
            )


def _stray_switch(settings: Settings) -> None:
    if codes := sorted({code for column in settings.columns for code in column.stray_codes or ()}):
        bound(
            st.toggle,
            f"Stray codes are missing: {literal(listed(codes))}",
            "stray-missing",
            settings.stray_missing,
            lambda on: edit_reading(editing.with_choices, stray_missing=on),
            help="Only in the columns where they stand apart from the answers.",
        )
