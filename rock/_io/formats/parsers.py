"""The calls into other people's parsers, which `isolation` runs in a process of their own.

This file is that process's script. It imports nothing of ROCK, so that it starts at once, and it
returns only plain values. Cells come back factorised: the distinct values, and each cell's position there.
"""

import io
import math
import os
import pickle
import sys
import zipfile
from array import array
from collections.abc import Iterable, Iterator
from typing import Any

Factorised = tuple[list[Any], array]

OUT_OF_MEMORY = 75
"""The exit status that tells so. On Windows, 3 is that of any abort."""

_COVER_SHARE = 0.2
_LATIN_1_FLAG, _UTF_8_FLAG = 1 << 2, 1 << 3


def factorised(cells: Iterable[Any]) -> Factorised:
    positions: dict[Any, int] = {}
    codes = array("i", (positions.setdefault(cell, len(positions)) for cell in cells))
    return list(positions), codes


def sheet_names(data: bytes) -> tuple[dict[str, bool], bytes | None]:
    """Whether each worksheet is visible, and a copy of the file if only that can be opened.

    Some programs write time stamps into the archive that calamine rejects, and spreadsheets ignore.
    """
    from python_calamine import CalamineError, SheetTypeEnum, SheetVisibleEnum

    try:
        book, copy = _workbook(data), None
    except CalamineError:
        if not data.startswith(b"PK"):
            raise
        with zipfile.ZipFile(io.BytesIO(data)) as archive, zipfile.ZipFile(plain := io.BytesIO(), "w") as to:
            for name in archive.namelist():
                to.writestr(name, archive.read(name))
        book = _workbook(copy := plain.getvalue())
    sheets = (sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet)
    return {sheet.name: sheet.visible == SheetVisibleEnum.Visible for sheet in sheets}, copy


def sheet_cells(data: bytes, candidates: list[str]) -> tuple[str, int, Factorised, list[Any], list[str]]:
    """The first sheet that is no mere cover: its name, width, cells, merged ranges, and longer sheets."""
    book, name, longer = _workbook(data), candidates[0], []
    if len(candidates) > 1:
        shapes = {name: ((sheet := _sheet(book, name)[0]).height, sheet.width) for name in candidates}
        least = _COVER_SHARE * max(map(math.prod, shapes.values()))
        name = next(name for name in candidates if math.prod(shapes[name]) >= least)
        longer = [other for other in candidates if shapes[other][0] > shapes[name][0]]
    sheet, merged = _sheet(book, name)
    rows = sheet.to_python(skip_empty_area=False)
    # True would count as the number 1.
    cells = factorised(str(cell).upper() if type(cell) is bool else cell for row in rows for cell in row)
    return name, len(rows[0]) if rows else 0, cells, merged, longer


def _workbook(data: bytes) -> Any:
    from python_calamine import CalamineWorkbook

    return CalamineWorkbook.from_filelike(io.BytesIO(data))


def _sheet(book: Any, name: str) -> tuple[Any, list[Any]]:
    """A sheet and its merged ranges. From 0.12 on these must be asked for, and OpenDocument refuses."""
    import python_calamine

    if (unsupported := getattr(python_calamine, "MergedCellsNotSupported", None)) is None:
        sheet = book.get_sheet_by_name(name)
        return sheet, sheet.merged_cell_ranges or []
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        return sheet, sheet.merged_cell_ranges
    except unsupported:
        return book.get_sheet_by_name(name, load_merged_cells=False), []


def stored_variables(data: bytes, reader: str, options: dict[str, Any]) -> tuple[list[Factorised], Any]:
    """An SPSS, Stata or SAS file's codes as stored, and pyreadstat's metadata as a dictionary."""
    import pyreadstat

    table, about = vars(pyreadstat)[reader](
        io.BytesIO(data), output_format="dict", disable_datetime_conversion=True, **options
    )
    return [factorised(table[name]) for name in about.column_names], vars(about)


def parquet_extent(footer: bytes) -> tuple[int, int, set[str]]:
    """How many values a Parquet file stores, in how many unpacked bytes, and the columns in delta encodings.

    Asking Arrow for these aborts the process if the footer is damaged.
    """
    import pyarrow.parquet as pq

    about = pq.read_metadata(io.BytesIO(footer))
    widths = {column.path: max(0, column.length) for column in about.schema}
    values, size, deltas = 0, 0, set()
    for group in map(about.row_group, range(about.num_row_groups)):
        for part in map(group.column, range(group.num_columns)):
            values += part.num_values
            size += max(part.total_uncompressed_size, part.num_values * widths[part.path_in_schema])
            if {"DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"}.intersection(part.encodings):
                deltas.add(part.path_in_schema)
    return values, size, deltas


def r_tables(data: bytes) -> dict[str, list[dict[str, Any]]]:
    """The data frames and matrices of an R file, by name. A column is its attributes, name and cells."""
    from rdata.parser import parse_data

    parsed = parse_data(data)
    values = _RValues(parsed.extra.encoding or "utf-8")
    is_workspace = parsed.object.info.type.name == "LIST"
    objects = values.pairs(parsed.object) if is_workspace else {"": parsed.object}
    return {name: columns for name, each in objects.items() if (columns := list(values.columns(each)))}


class _RValues:
    """rdata's own conversion to pandas drops the attributes that hold wordings and value labels."""

    def __init__(self, encoding: str) -> None:
        self._encoding = "cp1252" if encoding.lower() in ("cp1252", "latin1", "iso-8859-1") else "utf-8"

    def columns(self, table: Any) -> Iterator[dict[str, Any]]:
        about = {name: self.vector(value) for name, value in self.pairs(table.attributes).items()}
        if "data.frame" in about.get("class", ()):
            row_names = about.get("row.names")
            columns = map(self._column, about.get("names", ()), table.value)
        elif len(about.get("dim", ())) == 2 and table.info.type.name != "VEC":
            (height, width), cells = about["dim"], self.vector(table)
            row_names, names = about.get("dimnames", ((), ()))
            columns = (  # type: ignore[assignment]
                _r_column(name, cells[j * height : (j + 1) * height], table)
                for j, name in enumerate(names or [""] * width)
            )
        else:
            return
        if row_names and isinstance(row_names[0], str) and not all(map(str.isdecimal, row_names)):
            yield {"name": "row name", "cells": factorised(row_names), "is text": True}
        yield from columns

    def pairs(self, pair: Any) -> dict[str, Any]:
        found = {}
        while pair is not None and pair.info.type.name == "LIST":
            symbol = pair.tag.referenced_object or pair.tag
            found[self._text(symbol.value) or ""], pair = pair.value
        return found

    def vector(self, vector: Any) -> tuple[Any, ...]:
        """NA is None, and haven's tagged NA is its letter. What is no vector is empty."""
        kind = vector.info.type.name
        if kind == "STR":
            return tuple(map(self._text, vector.value))
        if kind == "VEC":
            return tuple(map(self.vector, vector.value))
        if kind == "REAL":
            tags = (vector.value.view("u8") >> 32 & 0xFF).tolist()
            return tuple(
                (chr(tag) if tag else None) if math.isnan(number) else number
                for number, tag in zip(vector.value.tolist(), tags, strict=True)
            )
        return tuple(vector.value.tolist()) if kind in ("INT", "LGL") else ()

    def _column(self, name: str, vector: Any) -> dict[str, Any]:
        attributes = self.pairs(vector.attributes)
        column: dict[str, Any] = {key: self.vector(value) for key, value in attributes.items()}
        if "labels" in attributes and (names := self.pairs(attributes["labels"].attributes).get("names")):
            column["value labels"] = dict(zip(column["labels"], self.vector(names), strict=True))
        if "integer64" in column.get("class", ()):
            cells = tuple(None if each == -(2**63) else each for each in vector.value.view("i8").tolist())
        else:
            cells = self.vector(vector)
        return column | _r_column(name, cells, vector)

    def _text(self, text: Any) -> str | None:
        encoding = "cp1252" if text.info.gp & _LATIN_1_FLAG else self._encoding
        if text.info.gp & _UTF_8_FLAG:
            encoding = "utf-8"
        return None if text.value is None else text.value.decode(encoding, errors="replace")


def _r_column(name: str, cells: Iterable[Any], vector: Any) -> dict[str, Any]:
    return {"name": name, "cells": factorised(cells), "is text": vector.info.type.name == "STR"}


def _serve() -> None:
    """Answer each (function's name, arguments) with (result, error as text), until the input ends."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Parsers print their complaints.
    while True:
        name, arguments = pickle.load(sys.stdin.buffer)
        try:
            pickle.dump((globals()[name](*arguments), None), answers)
        except MemoryError:
            os._exit(OUT_OF_MEMORY)
        except BaseException as error:  # A panic in Rust is no Exception.
            pickle.dump((None, f"{type(error).__name__}: {error}"), answers)
        answers.flush()
        del arguments


if __name__ == "__main__":
    _serve()
