"""Bytes to a grid of text cells. A format is known by its content, never by the file's name.

To add one, write a module with ``recognises(content)`` and ``parse(content, settings)``, and list it here.
"""

import re
from dataclasses import replace
from pathlib import PurePath

from rock._base.errors import NoRowsError
from rock._data import limits
from rock._data.notes import Note
from rock._data.settings import Settings
from rock._io.formats import arff, delimited, json_records, labelled, orange, parquet, r_data, workbook
from rock._io.formats.parsed import Parsed
from rock._io.formats.refused import check_not_refused
from rock._io.formats.text import decode, encoding_notes
from rock._io.source import unpack

BINARY_FORMATS = (workbook, labelled, r_data)
TEXT_FORMATS = (json_records, arff, orange, delimited)

_COPIES_OF_TEXT = 3
_IN_MARKDOWN_FENCE = re.compile(r"(?s)```\w*(\n.*\n)```\s*")


def parse(data: bytes, settings: Settings, path: PurePath | None = None) -> Parsed:
    """`path` is never opened. The names of its folders can hold a column of a Parquet file."""
    data = unpack(data)
    if not data:
        raise NoRowsError("The file is empty. Check that it was saved, or downloaded whole.")
    check_not_refused(data)
    if parquet.recognises(data):
        return parquet.parse(data, settings, path)
    for binary in BINARY_FORMATS:
        if binary.recognises(data):
            return binary.parse(data, settings)
    limits.check_bytes(len(data), copies=_COPIES_OF_TEXT)
    text, encoding = decode(data, settings)
    limits.check_cells(text.count("\n"))
    notes = []
    if fenced := _IN_MARKDOWN_FENCE.fullmatch(text):
        text = fenced[1]
    if nulls := text.count("\0"):
        text = text.replace("\0", "")
        notes.append(Note("null characters", count=nulls))
    parsed = next(kind for kind in TEXT_FORMATS if kind.recognises(text)).parse(text, settings)
    notes += encoding_notes(encoding, settings)
    return replace(parsed, storage=parsed.storage | {"encoding": encoding}, notes=(*notes, *parsed.notes))
