"""Each column's role and values, and the choices for one column."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from rock._base.wording import counted
from rock._data.dataset import ColumnReport, Dataset
from rock._data.settings import (
    BINNINGS,
    CATEGORY,
    CLASS,
    HELD_BACK,
    LEFT_OUT,
    MOST_BINS,
    MULTI_SELECT,
    WEIGHT,
    Column,
    Settings,
    clustered_roles,
    keeps_case,
)
from rock._io import editing, summary
from rock._ui.data_page import values
from rock._ui.state import edit_reading
from rock._ui.widgets import bound

_ROLES_ASIDE = (CLASS, HELD_BACK, LEFT_OUT, WEIGHT)
_EDITS = "edits of roles"
_SEARCH_FROM = 25
_SHOWN_LINES, _LINE_HEIGHT = 12, 35
_BINNINGS = dict(zip(BINNINGS, ("Equal counts", "Equal widths"), strict=True))
_ROLE_HELP = """
- **category**: each value is an item.
- **number**: cut into bins.
- **multi-select**: several answers in a cell, each an item.
- **sequence**: one attribute for each position.
- **item**: the column itself is an item, held by the rows with a 1 or a tick.
- **class**: held back, to score the clusters.
- **held back**: only describes the clusters.
- **left out**: not used.
- **weight**: how many people each row stands for.
"""


def table(dataset: Dataset) -> None:
    """One grid for all columns, as a widget for each would take seconds with a thousand."""
    st.subheader("Columns", anchor=False)
    lines = summary.column_table(dataset)
    editable = dataset.layout in ("table", "matrix")
    search = ""
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(lines) >= _SEARCH_FROM:
            search = st.text_input(
                "Find columns",
                key="column-search",
                placeholder="Find columns",
                label_visibility="collapsed",
                width=240,
            )
            texts = [f"{c.name}\n{c.label or ''}\n{c.battery or ''}".casefold() for c in dataset.columns]
            lines = lines[[search.casefold() in text for text in texts]]
        if editable and search and len(lines):
            _role_for_all(list(lines.index))
        roles = ", ".join(f"{role} {count:,}" for role, count in lines["Role"].value_counts().items())
        hint = " To change a role, double-click it or press Enter on it." if editable else ""
        st.caption(
            f"{counted(len(lines), 'column')}, by role: {roles}.{hint}"
            if len(lines)
            else "No column has that text."
        )
    if len(lines):
        edits = st.session_state.get(_EDITS, 0)
        _grid(lines, f"roles-{dataset.digest}-{hash(search)}-{edits}", editable)


def _roles() -> tuple[str, ...]:
    return (*clustered_roles(), *_ROLES_ASIDE)


def _grid(lines: pd.DataFrame, key: str, editable: bool) -> None:
    def edited() -> None:
        # A grid keeps its edits, so one that was refused would be shown, and sent again with the next.
        st.session_state[_EDITS] = st.session_state.get(_EDITS, 0) + 1
        changes = st.session_state[key]["edited_rows"].items()
        edit_reading(
            editing.with_roles,
            {lines.index[int(i)]: cells["Role"] for i, cells in changes if cells.get("Role")},
        )

    config, on_phone = st.column_config, "Mobi" in st.context.headers.get("User-Agent", "")
    is_wide = lines["Column"].str.len().max() > 24 and not on_phone  # There the roles would be out of view.
    role = config.SelectboxColumn(options=_roles(), required=True, help=_ROLE_HELP, width=110)
    with st.container(key="roles"):
        st.data_editor(
            (lines if lines["Why"].any() else lines.drop(columns="Why")).reset_index(drop=True),
            key=key,
            on_change=edited,
            hide_index=True,
            height=(min(len(lines), _SHOWN_LINES) + 1) * _LINE_HEIGHT + 3,
            row_height=_LINE_HEIGHT,
            disabled=[name for name in lines if name != "Role" or not editable],
            column_order=["Column", "Role", "Why", "Distinct", "Missing", "Spread", "Values"],
            column_config={
                "Column": config.TextColumn(width=330 if is_wide else 170),
                "Role": role if editable else config.TextColumn(width=110),
                "Why": config.TextColumn(width=200),
                "Distinct": config.NumberColumn(format="localized", width=70),
                "Missing": config.NumberColumn(format="localized", width=70),
                "Spread": config.BarChartColumn(y_min=0, width=80, color="blue"),
            },
        )


def _role_for_all(names: Sequence[str]) -> None:
    def chosen() -> None:
        role, st.session_state["role-for-all"] = st.session_state["role-for-all"], None
        if role:
            edit_reading(editing.with_roles, dict.fromkeys(names, role))

    label = f"Give {'it' if len(names) == 1 else f'all {len(names):,}'} a role"
    st.selectbox(
        "A role for the columns found",
        (*clustered_roles(), HELD_BACK, LEFT_OUT),
        index=None,
        key="role-for-all",
        on_change=chosen,
        placeholder=label,
        label_visibility="collapsed",
        width=200,
    )


def one_column(dataset: Dataset) -> None:
    reports = {report.name: report for report in dataset.columns}
    titles = _titles(dataset.columns)
    columns = {column.name: column for column in dataset.settings.columns}
    choices, counts = st.columns([2, 3], gap="medium")
    with choices:
        name = st.selectbox("Column", list(reports), key="column", format_func=titles.__getitem__)
        report, column = reports[name], columns.get(name, Column(name))
        with st.container(horizontal=True):
            _role(dataset, report)
            _details(dataset.settings, column)
        if report.role == WEIGHT:
            counts_switch(dataset.settings, "column")
        _id_button(dataset, report)
    with counts:
        has_texts = column.role in (CATEGORY, MULTI_SELECT, HELD_BACK) and column.edges is None
        if dataset.layout in ("table", "matrix") and has_texts and report.distinct <= values.MOST_VALUES:
            values.form(dataset, report)
        else:
            _distribution(dataset, report)


def counts_switch(settings: Settings, place: str) -> None:
    """Nothing is drawn without a weight."""
    if settings.weight is not None:
        bound(
            st.checkbox,
            "The weights are counts",
            f"{place}-weight-is-count",
            settings.weight_is_count,
            lambda on: edit_reading(editing.with_choices, weight_is_count=on),
            help="Tick it if each line stands for that many identical rows, as in a table of frequencies. "
            "Otherwise they are sampling weights, and only their proportions matter.",
        )


def _titles(reports: Sequence[ColumnReport]) -> dict[str, str]:
    """Not shortened, since a list's options must differ."""
    return {c.name: f"{c.name}: {c.label}" if c.label and c.label != c.name else c.name for c in reports}


def _distribution(dataset: Dataset, report: ColumnReport) -> None:
    counts = pd.DataFrame(report.distribution, columns=["Value", "Rows"])
    total = summary.cells_per_column(dataset)
    bars = st.column_config.ProgressColumn(format="localized", max_value=total, color="blue")
    st.dataframe(counts, hide_index=True, column_config={"Rows": bars})


def _id_button(dataset: Dataset, report: ColumnReport) -> None:
    if report.name == dataset.settings.id_column:
        st.caption("This column names the rows.")
    elif dataset.layout in ("table", "matrix") and report.distinct > len(dataset) / 2:
        st.button(
            "Name the rows by it",
            type="tertiary",
            on_click=partial(edit_reading, editing.with_choices, id_column=report.name),
        )


def _role(dataset: Dataset, report: ColumnReport) -> None:
    if dataset.layout in ("table", "matrix"):
        roles: Sequence[str] = _roles()
    elif dataset.layout == "series":
        in_rows = dataset.settings.series_in == "rows"
        roles = ("step", *_ROLES_ASIDE) if in_rows else ("series", LEFT_OUT)
    else:
        roles = _ROLES_ASIDE if report.role in _ROLES_ASIDE else ()

    def chosen(role: str) -> None:
        # A series' own roles are whatever is not set aside.
        edit_reading(editing.with_roles, {report.name: role if role in _roles() else "number"})

    options = list(dict.fromkeys([*roles, report.role]))
    bound(
        st.selectbox, "Role", "column-role", report.role, chosen, options=options, help=_ROLE_HELP, width=160
    )


def _details(settings: Settings, column: Column) -> None:
    def setter(choice: str) -> Any:
        return lambda value: edit_reading(editing.with_columns, [column.name], **{choice: value})

    if column.edges is not None:
        bins, binning = column.bins or settings.bins, column.binning or settings.binning
        _bin_controls("column", bins, binning, setter)
    if column.role == MULTI_SELECT:
        bound(
            st.text_input,
            "Split at",
            "column-split",
            column.separator,
            setter("separator"),
            max_chars=1,
            width=90,
        )
    if column.spellings is not None:
        _case_switch("column", keeps_case(column, settings), setter("keep_case"))


def all_columns(settings: Settings) -> None:
    def setter(choice: str) -> Any:
        return lambda value: edit_reading(editing.with_choices, **{choice: value})

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if any(column.edges is not None for column in settings.columns):
            _bin_controls("all", settings.bins, settings.binning, setter)
        _case_switch("all", settings.keep_case, setter("keep_case"))


def _bin_controls(scope: str, bins: int, binning: str, setter: Any) -> None:
    bound(
        st.number_input,
        "Bins",
        f"{scope}-bins",
        bins,
        setter("bins"),
        min_value=2,
        max_value=MOST_BINS,
        width=130,
    )
    bound(
        st.selectbox,
        "Cut into",
        f"{scope}-binning",
        binning,
        setter("binning"),
        options=BINNINGS,
        format_func=_BINNINGS.get,
        width=160,
    )


def _case_switch(scope: str, current: bool, on_change: Any) -> None:
    label = "Keep the case" if scope == "column" else "Keep the case everywhere"
    note = "Off, Yes and yes are one value. Switch it on where Aa and aa are different codes."
    bound(st.toggle, label, f"{scope}-keep-case", current, on_change, help=note)
