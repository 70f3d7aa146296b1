"""The choices about the whole file: how it is stored, and how it is laid out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from rock._data.settings import CLASS, DECIMALS, ITEM, LEFT_OUT, MOST_HEADER_ROWS, SEPARATORS, Settings
from rock._io import editing
from rock._ui import messages, state
from rock._ui.widgets import bound

_OPEN = "(automatic)"
_LAYOUTS = {
    "table": "Table",
    "baskets": "Baskets",
    "long": "Order lines",
    "matrix": "Item matrix",
    "series": "Price series",
}
_HEADERS = {0: "No header", 1: "One line"} | {n: f"{n} lines" for n in range(2, MOST_HEADER_ROWS + 1)}
_SEPARATORS = {mark: name.capitalize() for name, mark in SEPARATORS.items()}
_DECIMALS = dict(zip(DECIMALS, ("Point: 1,234.5", "Comma: 1.234,5"), strict=True))
_ENCODINGS = (
    "utf-8",
    "cp1252",
    "utf-16-le",
    "cp1250",
    "cp1251",
    "mac_roman",
    "shift_jis",
    "gb18030",
    "euc_kr",
)
_PRESENCE = {True: "Only presence", False: "Absence too"}
_DIRECTIONS = {"columns": "In columns", "rows": "In rows"}
_FIRST_CELLS = {ITEM: "An item", CLASS: "The class", LEFT_OUT: "An id"}
_WIDTH = 152


@dataclass(frozen=True)
class FileOptions:
    """For the open file, or for a refused one, whose settings still have open choices."""

    source: state.Source
    settings: Settings
    sheets: Sequence[str]
    names: Sequence[str]
    read_by: Callable[[Settings], object]

    def draw(self) -> None:
        with st.container(horizontal=True):
            if len(self.sheets) > 1:
                self._choice("Sheet", "sheet", dict(zip(self.sheets, self.sheets, strict=True)))
            self._choice("Layout", "layout", _LAYOUTS)
            self._layout_choices()
        with st.container(horizontal=True):
            self._storage_choices()
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Start again", icon=":material/restart_alt:", on_click=self._start_again)
            st.caption("This forgets every choice on this page.")

    def _layout_choices(self) -> None:
        settings, names = self.settings, dict(zip(self.names, self.names, strict=True))
        if settings.layout == "long":
            both: dict[str, Any] = {
                "order_column": settings.order_column,
                "item_column": settings.item_column,
            }
            self._choice("Order column", "order_column", names, layout="long", **both)
            self._choice("Item column", "item_column", names, layout="long", **both)
        elif settings.layout == "matrix":
            self._choice("What counts", "presence_only", _PRESENCE, layout="matrix")
        elif settings.layout == "series":
            self._choice("Series", "series_in", _DIRECTIONS, layout="series")
        elif settings.layout == "baskets":
            first = next((column.role for column in settings.columns), None) or ITEM
            current = first if settings.class_column is None and first in _FIRST_CELLS else CLASS
            _select("The first cell is", "first_cell", current, _FIRST_CELLS, self._set_first_cell)

    def _storage_choices(self) -> None:
        settings = self.settings
        # A format that declares its columns has no lines to skip, and a workbook has no separator.
        has_lines = not settings.complete or settings.skip_rows is not None
        if has_lines:
            lines = None if settings.header is None else (settings.header_rows or 1) * settings.header
            _select("Header", "header", lines, _HEADERS, self._set_header)
            for label, name in (("Lines to skip at the top", "skip_rows"), ("And at the end", "footer_rows")):
                bound(
                    st.number_input,
                    label,
                    f"read-{name}",
                    getattr(settings, name),
                    partial(self._set, name),
                    value=None,
                    min_value=0,
                    max_value=10**9,
                    placeholder=_OPEN,
                    width=_WIDTH,
                )
        if has_lines and not self.sheets:
            self._choice("Separator", "separator", _SEPARATORS, typed=True)
        if settings.encoding or not (settings.complete or self.sheets):
            self._choice("Encoding", "encoding", dict(zip(_ENCODINGS, _ENCODINGS, strict=True)), typed=True)
        self._choice("Decimal mark", "decimal", _DECIMALS)

    def _choice(
        self, label: str, name: str, options: Mapping[Any, str], *, typed: bool = False, **kept: Any
    ) -> None:
        current = getattr(self.settings, name)
        _select(
            label, name, current, options, lambda value: self._reopen(**kept | {name: value}), typed=typed
        )

    def _set(self, name: str, value: Any) -> None:
        self._reopen(**{name: value})

    def _set_header(self, lines: int | None) -> None:
        self._reopen(header=None if lines is None else lines > 0, header_rows=lines or None)

    def _set_first_cell(self, role: str) -> None:
        choices = {"class_column": 1} if role == CLASS else {"class_column": None, "columns": {1: role}}
        self._reopen(layout="baskets", **choices)

    @messages.reporting
    def _reopen(self, **choices: Any) -> None:
        self.read_by(editing.reopened(self.settings, **choices))

    def _start_again(self) -> None:
        if bundled := self.source.bundled:
            state.open_data(*state.bundled_source(bundled))
        else:
            self.read_by(Settings())


def _select(
    label: str,
    name: str,
    current: Any,
    options: Mapping[Any, str],
    on_change: Callable[[Any], Any],
    *,
    typed: bool = False,
) -> None:
    """`typed` also accepts a value that is not among the options."""
    labels = dict(options)
    if current is None:
        current, labels = _OPEN, {_OPEN: _OPEN} | labels
    labels.setdefault(current, str(current))
    bound(
        st.selectbox,
        label,
        f"read-{name}",
        current,
        lambda value: on_change(None if value == _OPEN else value),
        options=list(labels),
        format_func=lambda value: labels.get(value, value),
        accept_new_options=typed,
        width=_WIDTH,
    )
