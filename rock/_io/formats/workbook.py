"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any
from xml.etree import ElementTree

import numpy as np

from rock._base.errors import RockError
from rock._base.messages import Setting
from rock._base.wording import named, quoted
from rock._data import limits
from rock._data.notes import Note
from rock._data.settings import Reference, Settings
from rock._io.failures import CALAMINE, damage_refused
from rock._io.formats import parsers
from rock._io.formats.cells import LIKE_THOUSANDS, cell_text, decimal_storage
from rock._io.formats.isolation import isolated
from rock._io.formats.parsed import Parsed
from rock._io.grid import grid_of_codes
from rock._io.names import position_of
from rock._io.source import ZIP

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_KIND = "workbook"
_LEAST_MEMORY = 400_000_000
_MEMORY_PER_BYTE = 30
_MOST_INDEX_BYTES = 10_000_000
_EMPTIEST_SHEET = 100
"""A sheet whose rectangle has this many cells for each filled one is stretched by a stray cell."""
_PLAINLY_SMALL = 1_000_000
_DEEPEST_HEADER = 3

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')
_HIDDEN = re.compile(rb'<(?:\w+:)?(row|col) ([^<>]*hidden="(?:1|true)"[^<>]*)>')


def recognises(data: bytes) -> bool:
    return data.startswith((ZIP, _OLD_EXCEL))


def parse(data: bytes, settings: Settings, proposed: str | None = None) -> Parsed:
    most_bytes = _LEAST_MEMORY + _MEMORY_PER_BYTE * _unpacked_size(data)
    visible, copy = isolated(parsers.sheet_names, data, kind=_KIND, library=CALAMINE, most_bytes=most_bytes)
    sheets, data = list(visible), copy or data
    if (stated := settings.stated("sheet")) is not None:
        candidates = [stated_sheet(sheets, stated)]
    elif proposed or settings.sheet in sheets:
        candidates = [proposed or str(settings.sheet)]
    else:
        candidates = [name for name in sheets if visible[name]] or sheets
    try:
        name, width, (values, codes), merged, longer = isolated(
            parsers.sheet_cells, data, candidates, kind=_KIND, library=CALAMINE, most_bytes=most_bytes
        )
    except RockError:
        for candidate in candidates:
            _check_for_far_cell(data, candidate)
        raise
    limits.check_cells(len(codes))
    block = np.asarray(codes, np.int32).reshape(len(codes) // max(1, width), width)
    is_filled = np.array([value != "" for value in values], bool)[block]
    notes = []
    if stated is None and (others := [sheet for sheet in sheets if sheet != name]):
        notes.append(Note("sheet", names=others, sheet=name))
    if filled := _fill_merged(block, is_filled, merged):
        notes.append(Note("merged cells", count=filled))
    notes += _hidden_notes(_sheet_xml(data, name), is_filled)
    storage = {"sheet": name} | decimal_storage(values)
    return Parsed(
        grid_of_codes(_texts(values, settings), block),
        storage=storage,
        sheets=tuple(sheets),
        longer_sheets=tuple(partial(parse, data, settings, other) for other in longer),
        notes=tuple(notes),
    )


def stated_sheet(sheets: list[str], sheet: Reference) -> str:
    if (position := position_of(sheet, sheets)) is None:
        raise RockError(
            f"There is no sheet {quoted(str(sheet))}. Choose among {named(sheets, 20)}", Setting("sheet"), "."
        )
    return sheets[position]


def _texts(values: Sequence[Any], settings: Settings) -> list[str]:
    texts = [cell_text(value) for value in values]
    if settings.stated("decimal") == ",":  # The choice is about texts; a number must keep its value.
        for i, value in enumerate(values):
            if isinstance(value, float) and LIKE_THOUSANDS.fullmatch(texts[i]):
                texts[i] = texts[i].replace(".", ",")
    return texts


def _fill_merged(block: np.ndarray, is_filled: np.ndarray, ranges: Sequence[Any]) -> int:
    """A cell that is merged down a column stands in each of its rows. Returns how many cells it fills.

    Titles and headers stay as they are: those are merged across columns, or beside such cells, or at the top.
    """
    headings = {top for (top, left), (_, right) in ranges if left != right}
    if ranges and block.size:
        headings.add(int(is_filled.any(axis=1).argmax()))
    filled = 0
    for (top, left), (bottom, right) in ranges:
        is_heading = top in headings and bottom - top < _DEEPEST_HEADER
        if left == right < block.shape[1] and top < len(block) and is_filled[top, left] and not is_heading:
            below = block[top + 1 : bottom + 1, left]
            filled += len(below)
            below[:] = block[top, left]
    return filled


def _hidden_notes(sheet: bytes, is_filled: np.ndarray) -> Iterator[Note]:
    hidden = {b"row": np.zeros(is_filled.shape[0], bool), b"col": np.zeros(is_filled.shape[1], bool)}
    for kind, attributes in (
        _HIDDEN.findall(sheet) if b' hidden="1"' in sheet or b' hidden="t' in sheet else ()
    ):
        if places := [int(place) for place in re.findall(rb'\b(?:r|min|max)="(\d{1,9})"', attributes)]:
            hidden[kind][min(places) - 1 : max(places)] = True
    rows, columns = (
        is_filled[hidden[b"row"]].any(axis=1).sum(),
        is_filled[:, hidden[b"col"]].any(axis=0).sum(),
    )
    if rows or columns:
        yield Note("hidden cells", tally={"row": int(rows), "column": int(columns)})


def _check_for_far_cell(data: bytes, name: str) -> None:
    """A sheet is loaded as a full rectangle, so one stray far cell can ask for all memory."""
    from xlsxwriter.utility import xl_cell_to_rowcol

    lowest, rightmost, filled = (0, b"A"), (1, b"A", 0), 0
    for cell in _FILLED_CELL.finditer(_sheet_xml(data, name)):
        letters, row = cell[1], int(cell[2])
        lowest, rightmost = max(lowest, (row, letters)), max(rightmost, (len(letters), letters, row))
        filled += 1
    corners = dict.fromkeys([f"{lowest[1].decode()}{lowest[0]}", f"{rightmost[1].decode()}{rightmost[2]}"])
    height, width = lowest[0], xl_cell_to_rowcol(f"{rightmost[1].decode()}1")[1] + 1
    if height * width > max(_PLAINLY_SMALL, _EMPTIEST_SHEET * filled):
        raise RockError(
            f"The sheet {quoted(name)} has a stray cell far from its data: it reaches to "
            f"{' and '.join(corners)}, which makes {height * width:,} cells, of which {filled:,} are filled. "
            "Delete the far cell, or copy the data to a new workbook."
        )


def _unpacked_size(data: bytes) -> int:
    if not data.startswith(ZIP):
        return len(data)
    with damage_refused(_KIND), zipfile.ZipFile(io.BytesIO(data)) as archive:
        return sum(part.file_size for part in archive.infolist())


def _sheet_xml(data: bytes, name: str) -> bytes:
    """A sheet of an .xlsx file, for what its parser does not tell. Empty for any other kind of workbook."""

    def index(part: str, tag: str) -> list[dict[str, str]]:
        with archive.open(part) as file:
            found = ElementTree.fromstring(file.read(_MOST_INDEX_BYTES)).iterfind(f".//{{*}}{tag}")
        return [{key.rpartition("}")[2]: value for key, value in each.attrib.items()} for each in found]

    with suppress(RockError), damage_refused(_KIND), zipfile.ZipFile(io.BytesIO(data)) as archive:
        ids = {sheet["name"]: sheet["id"] for sheet in index("xl/workbook.xml", "sheet")}
        parts = {link["Id"]: link["Target"] for link in index("xl/_rels/workbook.xml.rels", "Relationship")}
        return archive.read("xl/" + parts[ids[name]].removeprefix("/xl/"))
    return b""
