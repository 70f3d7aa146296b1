"""Orange's .tab and .csv: lines of names, types and flags, or one line of names such as ``cD#party``."""

import csv
import re
from dataclasses import dataclass, replace
from itertools import zip_longest

from rock._data import limits
from rock._data.settings import CATEGORY, HELD_BACK, LEFT_OUT, WEIGHT, Column, Reason, Settings
from rock._io.formats import delimited
from rock._io.formats.cells import saved_spellings
from rock._io.formats.parsed import Parsed

_TOP = re.compile(r"([^\n]*+)\n([^\n]*+)\n?([^\n]*+)\n?")
_LONGEST_TOP = 5_000_000
_TYPE = re.compile(r"[cdst]|continuous|discrete|string|time|text|numeric|categorical")
_FLAG_WORDS = {"class", "meta", "ignore", "weight"}
_FLAGS = re.compile(r"(class|meta|ignore|weight|[cmiw]|\S+=.*|)( +(class|meta|ignore|weight|\S+=.*))*")
_FLAGGED_NAME = re.compile(r"([cmi][CDST]?|[CDST][cmi]?)#(\S.*)")
_TYPES_OF_TEXT = ("s", "string", "text")
_MISSING = ("~", ".", "nan")
"""Orange's markers, besides those that every file has."""


@dataclass(frozen=True)
class _Header:
    separator: str
    lines: int
    names: list[str]
    types: list[str]
    flags: list[str]


def recognises(text: str) -> bool:
    return _header(text) is not None


def parse(text: str, settings: Settings) -> Parsed:
    header = _header(text)
    assert header is not None
    if _was_read_as_rows(header, settings):
        return delimited.parse(text, settings)
    declared, classes = {}, []
    for j, (kind, flag) in enumerate(zip_longest(header.types, header.flags, fillvalue="")):
        column, words = Column(j + 1), set(flag.split())
        if words & {"class", "c"}:
            classes.append(j)
            column = Column(j + 1, HELD_BACK, Reason.DECLARED_CLASS)
        elif words & {"weight", "w"}:
            column = Column(j + 1, WEIGHT, Reason.DECLARED_WEIGHT)
        elif words & {"ignore", "i"}:
            column = Column(j + 1, LEFT_OUT, Reason.DECLARED_OTHER)
        elif words & {"meta", "m"} or kind in _TYPES_OF_TEXT:
            column = Column(j + 1, HELD_BACK, Reason.DECLARED_OTHER)
        elif kind in ("d", "discrete", "categorical") or " " in kind:
            column = Column(j + 1, CATEGORY)
        declared[j] = column
    body = "".join(text.split("\n", header.lines)[header.lines :])
    grid = delimited.split(body, header.separator, first_line=header.lines + 1)
    if markers := tuple(marker for marker in _MISSING if grid.lexicon.among([marker]).any()):
        declared = {j: replace(column, missing=markers) for j, column in declared.items()}
    saved, headings = (
        {column.name for column in settings.columns if settings.orange_as_text},
        _cells(text[: text.find("\n")], header.separator),
    )
    names = [whole if whole in saved else name for whole, name in zip(headings, header.names, strict=True)]
    return Parsed(grid.where(grid.filled > 0), names, declared, classes[0] if classes else None)


def _was_read_as_rows(header: _Header, settings: Settings) -> bool:
    saved, types = saved_spellings(settings), zip(header.names, header.types, strict=False)
    is_plain = settings.orange_as_text and header.lines > 1
    return is_plain and any(kind in saved.get(name, ()) for name, kind in types)


def _header(text: str) -> _Header | None:
    top = _TOP.match(text[:_LONGEST_TOP])
    if top is None or not (separator := next((mark for mark in "\t," if mark in top[1]), None)):
        return None
    names, types, flags = (_cells(line, separator) for line in top.groups())
    if len(names) > limits.MOST_COLUMNS:
        return None
    if top[0].count("\n") == 3 and _are_types_and_flags(types, flags, separator):
        return _Header(separator, 3, names, types, flags)
    flagged = [_FLAGGED_NAME.fullmatch(name) for name in names]
    # One name such as C#9 may be just a name.
    if sum(len(match[1]) for match in flagged if match) < 2:
        return None
    letters = [match[1] if match else "" for match in flagged]
    return _Header(
        separator,
        1,
        [match[2] if match else name for match, name in zip(flagged, names, strict=True)],
        [each.strip("cmi").lower() for each in letters],
        [each.strip("CDST") for each in letters],
    )


def _are_types_and_flags(types: list[str], flags: list[str], separator: str) -> bool:
    """A type is a keyword, or a list of the values. Rows of data can look like either."""
    if not all(_TYPE.fullmatch(kind) or not kind or " " in kind for kind in types):
        return False
    if not flags or not all(map(_FLAGS.fullmatch, flags)):
        return False
    if _FLAG_WORDS.intersection(flags) and any(types):
        return True
    # One-letter codes would not leave flags empty.
    plain = "" in flags or any(len(flag) > 1 for flag in flags)
    keywords = [kind for kind in types if _TYPE.fullmatch(kind)]
    if separator == ",":
        return plain and len(flags) == len(types) and any(len(keyword) > 1 for keyword in keywords)
    return plain and bool(keywords)


def _cells(line: str, separator: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator))] or [""]
    except csv.Error:
        return []
