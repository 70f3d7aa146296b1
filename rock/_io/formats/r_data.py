"""R's .rds and .RData, through rdata."""

import re
from dataclasses import replace
from datetime import datetime
from typing import Any

from rock._base.errors import RockError
from rock._data.notes import Note
from rock._data.settings import Settings
from rock._io.failures import RDATA, damage_refused
from rock._io.formats import parsers
from rock._io.formats.cells import (
    SECONDS_PER_DAY,
    cell_text,
    clock_text,
    date_text,
    list_column,
    list_text,
    nested_column,
)
from rock._io.formats.isolation import isolated
from rock._io.formats.parsed import Parsed
from rock._io.formats.variables import ORDINAL, Variable, parsed_variables
from rock._io.formats.workbook import stated_sheet

_SIGNATURE = re.compile(
    rb"(RD[XAB][23]\r?\n)?(X\n\0\0\0[\x02\x03]|B\n[\x02\x03]\0\0\0|A\r?\n[23]\r?\n\d{6}\r?\n)"
)
_KIND = "R file"
_MOST_MEMORY = 1_500_000_000
_MEMORY_PER_TEXT = 400
# How a text that is ASCII, UTF-8 or NA starts. rdata makes several objects of each, and slowly.
_TEXT_STARTS = (b"\0\4\0\x09\0", b"\0\0\x80\x09\0", b"\0\0\0\x09\xff")
_EPOCH = datetime(1970, 1, 1)
_TIMES = {
    "Date": lambda days: date_text(_EPOCH, days * SECONDS_PER_DAY),
    "POSIXct": lambda seconds: date_text(_EPOCH, seconds),
    "hms": clock_text,
}


def recognises(data: bytes) -> bool:
    return _SIGNATURE.match(data) is not None


def parse(data: bytes, settings: Settings) -> Parsed:
    if (texts := sum(map(data.count, _TEXT_STARTS))) > _MOST_MEMORY // _MEMORY_PER_TEXT:
        raise RockError(
            f"This R file holds {texts:,} texts, and at most {_MOST_MEMORY // _MEMORY_PER_TEXT:,} are read. "
            "Turn them into factors, or save the data as CSV or Parquet."
        )
    tables = isolated(parsers.r_tables, data, kind=_KIND, library=RDATA, most_bytes=_MOST_MEMORY)
    if not tables:
        raise RockError("This R file holds no data frame or matrix with columns. Save one, with saveRDS.")
    names = list(tables)
    if (stated := settings.stated("sheet")) is not None and names != [""]:
        name = stated_sheet(names, stated)
    elif settings.sheet in tables:
        name = str(settings.sheet)
    else:
        name = max(names, key=lambda name: sum(len(column["cells"][1]) for column in tables[name]))
    with damage_refused(_KIND, RDATA):
        parsed = _parsed_table(tables[name], settings)
    if len(names) == 1:
        return parsed
    others = [other for other in names if other != name]
    notes = (Note("data frame", names=others, table=name),) if stated is None else ()
    storage = parsed.storage | {"sheet": name}
    return replace(parsed, storage=storage, sheets=tuple(names), notes=(*notes, *parsed.notes))


def _parsed_table(columns: list[dict[str, Any]], settings: Settings) -> Parsed:
    lengths = [len(column["cells"][1]) for column in columns]
    rows = max(set(lengths), key=lengths.count)
    variables, declared = [], {}
    for position, column in enumerate(columns):
        name, (values, codes) = column["name"] or "", column["cells"]
        lists = [value for value in values if isinstance(value, tuple)]
        if len(codes) != rows or any(isinstance(item, tuple) for each in lists for item in each):
            variables.append(Variable(name, [None], [0] * rows))
            declared[position] = nested_column(position)
        elif lists:
            texts = [list_text(map(cell_text, each)) for each in lists]
            variables.append(Variable(name, texts, codes, is_text=True))
            declared[position] = list_column(position)
        else:
            variables.append(_variable(name, column))
    parsed = parsed_variables(variables, settings)
    has_labels = any("value labels" in column for column in columns)
    return replace(parsed, declared=parsed.declared | declared, notes=parsed.notes if has_labels else ())


def _variable(name: str, column: dict[str, Any]) -> Variable:
    """From base R's attributes, and from those that haven gives a file of SPSS or Stata."""
    (values, codes), classes = column["cells"], column.get("class", ())
    wording = cell_text(next(iter(column.get("label", ())), None))
    if "ordered" in classes:
        levels = {code: level for code, level in enumerate(column["levels"], 1) if level}
        values = [value if value in levels else None for value in values]
        return Variable(name, values, codes, wording=wording, labels=levels, measure=ORDINAL)
    if "factor" in classes:  # Its codes are only the alphabet's order, and its levels may be any text.
        texts = [None if value is None else column["levels"][value - 1] for value in values]
        return Variable(name, texts, codes, is_text=True, wording=wording)
    missing_ranges = [(value, value) for value in column.get("na_values", ())]
    if "na_range" in column:
        missing_ranges.append(column["na_range"])
    return Variable(
        name,
        values,
        codes,
        is_text=column["is text"],
        wording=wording,
        labels={code: text for code, text in column.get("value labels", {}).items() if text},
        missing_ranges=missing_ranges,
        number_text=next((_TIMES[each] for each in classes if each in _TIMES), None),
    )
