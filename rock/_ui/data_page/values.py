"""Puts the values of a column or a whole battery in order, renames them or makes them missing."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from rock._base.wording import counted, shortened
from rock._data.dataset import ColumnReport, Dataset
from rock._io import editing
from rock._io.answers import Answers, answers
from rock._ui import state
from rock._ui.state import edit_reading
from rock._ui.text import literal

MOST_VALUES = 300

_NAME, _MISSING = "Call it", "Missing"


class _Counted(dict[tuple[str, ...], Answers]):
    """Counting a large battery again at every click would be felt."""


def form(dataset: Dataset, report: ColumnReport) -> None:
    names = _scope(dataset, report)
    known = state.page_state(_Counted)
    if names not in known:
        known[names] = answers(dataset, names)
    now, key = known[names], f"{dataset.digest}-{hash(names)}"
    table = pd.DataFrame({"Value": list(now.counts), "Cells": list(now.counts.values())})
    table[_NAME], table[_MISSING] = list(now.rename.values()), table["Value"].isin(now.missing)

    def submitted() -> None:
        edited = table.copy()
        for line, cells in st.session_state[f"values-{key}"]["edited_rows"].items():
            for heading, cell in cells.items():
                edited.loc[int(line), heading] = cell
        pairs = zip(edited["Value"], edited[_NAME].fillna(""), strict=True)
        wanted = replace(
            now,
            order=tuple(st.session_state.get(f"order-{key}", now.order)),
            rename={value: name.strip() or value for value, name in pairs},
            missing=tuple(edited["Value"][edited[_MISSING]]),
        )
        edit_reading(editing.with_answers, names, now, wanted)

    config, most = st.column_config, max(1, int(table["Cells"].sum()))
    with st.form("values", border=False):
        st.data_editor(
            table,
            key=f"values-{key}",
            hide_index=True,
            disabled=["Value", "Cells"],
            column_config={
                "Cells": config.ProgressColumn(format="localized", max_value=most, color="blue"),
                _NAME: config.TextColumn(help="Double-click to rename. Values with one name are merged."),
                _MISSING: config.CheckboxColumn(help="Read this value as no answer, here alone."),
            },
        )
        if not dataset.schema[report.name].is_set:
            with st.container(key="value-order"):
                st.multiselect(
                    "Order, lowest first",
                    list(now.counts),
                    default=list(now.order),
                    key=f"order-{key}",
                    placeholder="No order. Pick the steps of a scale in turn",
                    help="Leave out what is off the scale, such as “don't know”.",
                )
        label = f"Apply to {counted(len(names), 'column')}" if len(names) > 1 else "Apply"
        st.form_submit_button(label, on_click=state.held(submitted))


def _scope(dataset: Dataset, report: ColumnReport) -> tuple[str, ...]:
    others = [
        c.name for c in dataset.columns if report.battery and c.battery == report.battery and c != report
    ]
    title = f"The whole battery, {literal(shortened(report.battery or '', 40))}"
    if others and st.toggle(title, value=True, key="whole-battery"):
        return (report.name, *others)
    return (report.name,)
