"""Weka's ARFF: dense and sparse rows in any mixture, each perhaps with a weight."""

import re
from array import array
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from rock._base.errors import RockError
from rock._base.progress import report
from rock._data import limits
from rock._data.settings import CATEGORY, WEIGHT, Column, Reason, Settings
from rock._io.formats.cells import saved_spellings
from rock._io.formats.parsed import Parsed
from rock._io.grid import grid_of_codes

_QUOTED = r"""'(?>(?:[^'\\]++|\\.)*)'|"(?>(?:[^"\\]++|\\.)*)\""""
# As in Weka, commas and white space alike part values. Nothing between two commas is a missing value.
_TOKEN = re.compile(rf"{_QUOTED}|[{{}}]|%.*|[^\s,{{}}%]+|(?:^|(?<=,))(?=\s*,)|(?<=,)$")
_NEEDS_TOKENS = re.compile(r"""['"{}%\s]""")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r"}
_NUMERIC = ("numeric", "real", "integer")
_REPORTED_ROWS = 5_000


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: str
    omitted: str = "0"
    """The value that a sparse row means by leaving the attribute out."""


def recognises(text: str) -> bool:
    first = re.search(r"(?m)^[ \t]*+([^%\s].{0,9})", text)
    return first is not None and first[1].lower().startswith("@relation")


def parse(text: str, settings: Settings) -> Parsed:
    lines = [line.strip() for line in text.split("\n")]
    start = next((i + 1 for i, line in enumerate(lines) if line[:5].lower() == "@data"), None)
    if start is None:
        raise RockError("This ARFF file has no @data line, so it may be cut off. Save or download it again.")
    attributes = [
        _attribute(line, number)
        for number, line in enumerate(lines[:start], 1)
        if line[:5].lower() == "@attr"
    ]
    rows = {number: line for number, line in enumerate(lines[start:], start + 1) if line and line[0] != "%"}
    limits.check_shape(len(rows), len(attributes))
    texts, block, has_weights = _cells(rows, attributes)
    names, saved = [attribute.name for attribute in attributes], saved_spellings(settings)
    for j, attribute in enumerate(attributes):
        if attribute.kind in _NUMERIC:
            _unify_numbers(block[:, j], texts, saved.get(attribute.name, ()))
    declared = {j: Column(j + 1, CATEGORY) for j, each in enumerate(attributes) if each.kind == "{"}
    class_position = next((j for j in declared if names[j].lower() == "class"), None)
    if has_weights:
        declared[len(names)] = Column(len(names) + 1, WEIGHT, Reason.DECLARED_WEIGHT)
        names.append("instance weight")
    return Parsed(grid_of_codes(texts, block[:, : len(names)]), names, declared, class_position)


def _attribute(line: str, number: int) -> _Attribute:
    _, *tokens = _tokens(line)
    if len(tokens) < 2 or tokens[1].lower() == "relational":
        raise RockError(
            f"Line {number:,} of this ARFF file is not an attribute with a name and a plain type. "
            "Correct it, or save the data as CSV."
        )
    name, kind, *values = tokens
    if kind == "{" and values:
        return _Attribute(_unquoted(name), kind, _unquoted(values[0]))
    return _Attribute(_unquoted(name), kind.lower())


def _tokens(line: str) -> list[str]:
    if not _NEEDS_TOKENS.search(line):
        return line.split(",")
    tokens = _TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1].startswith("%") else tokens


def _unquoted(token: str) -> str:
    if not re.fullmatch(_QUOTED, token):
        return token or "?"
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def _cells(rows: dict[int, str], attributes: list[_Attribute]) -> tuple[list[str], np.ndarray, bool]:
    """Distinct texts, the code of each cell and row's weight, and whether any row has a weight."""
    width, cells, has_weights = len(attributes), array("i"), False
    positions: dict[str, int] = {}

    def codes(tokens: list[str]) -> array:
        return array("i", [positions.setdefault(token, len(positions)) for token in tokens])

    # Quoted, so that they come through unquoting as they are.
    omitted = codes(["'" + re.sub(r"['\\]", r"\\\g<0>", each.omitted) + "'" for each in attributes])
    for done, (number, line) in enumerate(rows.items()):
        if done % _REPORTED_ROWS == 0:
            report("Reading the file", done / len(rows))
        tokens, weight = _tokens(line), "1"
        if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
            tokens, weight, has_weights = tokens[:-3], tokens[-2], True
        if tokens[:1] == ["{"]:
            places, values = tokens[1:-1:2], tokens[2:-1:2]
            in_range = all(place.isdecimal() and len(place) < 10 and int(place) < width for place in places)
            if tokens[-1] != "}" or len(places) != len(values) or not in_range:
                raise _bad_row(number, width)
            row = omitted[:]
            for place, code in zip(places, codes(values), strict=True):
                row[int(place)] = code
        elif len(row := codes(tokens)) != width:
            raise _bad_row(number, width)
        cells += row + codes([weight])
    distinct: dict[str, int] = {}
    unquoted = np.array(
        [distinct.setdefault(_unquoted(token), len(distinct)) for token in positions], np.int32
    )
    return list(distinct), unquoted[np.asarray(cells, np.int32)].reshape(len(rows), width + 1), has_weights


def _bad_row(number: int, width: int) -> RockError:
    return RockError(
        f"Line {number:,} of this ARFF file does not hold a value for each of the {width:,} attributes. "
        "Correct it; if it is the last, the file is cut off."
    )


def _unify_numbers(column: np.ndarray, texts: list[str], saved: Collection[str]) -> None:
    """In place, equal numbers such as 0 and 0.0 get one spelling: one that was saved, or the shortest."""
    used, places = np.unique(column, return_inverse=True)
    chosen: dict[float | str, int] = {}
    for code in sorted(used.tolist(), key=lambda code: (texts[code] not in saved, len(texts[code]))):
        chosen.setdefault(_number(texts[code]), code)
    if len(chosen) < len(used):
        unified = [code if texts[code] in saved else chosen[_number(texts[code])] for code in used.tolist()]
        column[:] = np.array(unified)[places]


def _number(text: str) -> float | str:
    try:
        number = float(text)
    except ValueError:
        return text
    return number if abs(number) < 2**53 else text
