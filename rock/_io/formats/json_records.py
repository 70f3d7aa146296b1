"""JSON records and JSON Lines."""

import json
import re
from array import array
from collections.abc import Iterator
from typing import Any

import numpy as np

from rock._base.errors import RockError
from rock._base.progress import report
from rock._base.untrusted_json import NotJson, load_json
from rock._data import limits
from rock._data.notes import Note
from rock._data.settings import Column, Settings
from rock._io.formats.cells import cell_text, decimal_storage, encoded, list_column, list_text, nested_column
from rock._io.formats.parsed import Parsed
from rock._io.grid import grid_of_columns, grid_of_lines

_START = re.compile(r'\s*((\[\s*)?\{\s*("(?>(?:[^"\\\n]++|\\.)*)"\s*:|\}\s*[,\]{])|\[\s*\[\s*["\d\]])')
_COMMENTS = re.compile(r"(?s)(?>(\s*+((//|#)[^\n]*+\n|/\*.*?\*/))+)")
_LINES = re.compile(r"\s*\{[^\n]*\}\s*\n\s*\{")
_BLOCK_CHARACTERS = 1 << 21
_REPORTED_RECORDS = 5_000
_STAGE = "Reading the file"
_NO_RECORDS = (
    'This JSON holds no list of records. Save the rows as [{"pet": "cat"}, {"pet": "dog"}], or as CSV.'
)


def recognises(text: str) -> bool:
    comments = _COMMENTS.match(text)
    return _START.match(text, comments.end() if comments else 0) is not None


def parse(text: str, settings: Settings) -> Parsed:
    if _COMMENTS.match(text):
        raise RockError("This JSON starts with a comment, which JSON does not allow. Delete the comment.")
    if _LINES.match(text):
        return _parsed_records(_records_of_lines(text), ())
    rows, notes = load_json(text, "The JSON file"), tuple[Note, ...]()
    if isinstance(rows, dict):
        rows, notes = _rows_within(rows)
    if all(isinstance(row, list) for row in rows):
        return Parsed(grid_of_lines([[_text(cell) for cell in row] for row in rows]), notes=notes)
    return _parsed_records(((number / len(rows), row) for number, row in enumerate(rows)), notes)


def _records_of_lines(text: str) -> Iterator[tuple[float, Any]]:
    """Each record, with the share of the text before it. Loading many lines at once is quicker."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK_CHARACTERS) + 1 or len(text)
        lines = text[start:end].split("\n")
        try:
            records = load_json(f"[{','.join(filter(str.strip, lines))}]", "A line of the file")
        except NotJson:
            for number, line in enumerate(lines, text.count("\n", 0, start) + 1):
                load_json(line.strip() or "{}", f"Line {number:,}")
            raise
        yield from ((start / len(text), record) for record in records)
        start = end


def _rows_within(top: dict[str, Any]) -> tuple[list[Any], tuple[Note, ...]]:
    """Services wrap their records in an object, and pandas writes an object of columns."""
    if isinstance(top.get("columns"), list) and isinstance(top.get("data"), list):
        return [top["columns"], *top["data"]], ()
    lists = {key: rows for key, rows in top.items() if rows and isinstance(rows, list)}
    if wrapped := [key for key, rows in lists.items() if isinstance(rows[0], dict)]:
        key = max(wrapped, key=lambda key: len(lists[key]))
        return lists[key], (Note("records within", key=key),)
    if top and len(lists) == len(top) and len(set(map(len, lists.values()))) == 1:
        return [dict(zip(top, row, strict=True)) for row in zip(*top.values(), strict=True)], ()
    if top and all(isinstance(inner, dict) for inner in top.values()):
        if all(map(str.isdecimal, top)):
            return list(top.values()), ()
        if len({tuple(inner) for inner in top.values()}) == 1:
            rows = zip(*(inner.values() for inner in top.values()), strict=True)
            return [dict(zip(top, row, strict=True)) for row in rows], (Note("columns within"),)
    raise RockError(_NO_RECORDS)


class _Field:
    """The cells of one column, for the records that have it."""

    def __init__(self) -> None:
        self.rows, self.codes = array("i"), array("i")
        self.positions: dict[Any, int] = {"": 0}
        self.has_lists = self.is_nested = False

    def add(self, row: int, value: Any) -> None:
        if isinstance(value, list):
            flat = not any(isinstance(item, list | dict) for item in value)
            self.has_lists, self.is_nested = True, self.is_nested or not flat
            value = list_text(map(_text, value)) if flat else _text(value)
        elif isinstance(value, bool):  # It would count as the number 1 or 0.
            value = _text(value)
        self.rows.append(row)
        self.codes.append(self.positions.setdefault(value, len(self.positions)))

    def declared(self, position: int) -> Column:
        return nested_column(position) if self.is_nested else list_column(position)

    def column(self, rows: int) -> Any:
        codes = np.zeros(rows, np.int32)
        codes[self.rows] = self.codes
        return encoded([*map(cell_text, self.positions)], codes)


def _parsed_records(records: Iterator[tuple[float, Any]], notes: tuple[Note, ...]) -> Parsed:
    fields: dict[str, _Field] = {}
    count = 0

    def add(record: dict[str, Any], prefix: str) -> None:
        for key, value in record.items():
            name = prefix + key
            if isinstance(value, dict):
                add(value, f"{name}.")
                continue
            if name not in fields:
                if len(name) > limits.LONGEST_NAME:
                    raise limits.long_name(name)
                fields[name] = _Field()
                limits.check_shape(1, len(fields))
            fields[name].add(count, value)

    for share, record in records:
        if not isinstance(record, dict):
            raise RockError(f"Entry {count + 1:,} of this JSON is not a record like the first. Remove it.")
        if count % _REPORTED_RECORDS == 0:
            report(_STAGE, share)
            limits.check_shape(count, len(fields))
        add(record, "")
        count += 1
    limits.check_shape(count, len(fields))
    return Parsed(
        grid_of_columns(field.column(count) for field in fields.values()),
        list(fields),
        {j: field.declared(j) for j, field in enumerate(fields.values()) if field.has_lists},
        storage=decimal_storage(value for field in fields.values() for value in field.positions),
        notes=notes,
    )


def _text(value: Any) -> str:
    return (
        json.dumps(value, ensure_ascii=False) if isinstance(value, bool | list | dict) else cell_text(value)
    )
