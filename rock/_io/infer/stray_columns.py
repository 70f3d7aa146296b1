"""Finds the stray codes of a file's columns, and makes them missing unless the user objects."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa

from rock._data.lexicon import TEXT
from rock._data.notes import Note
from rock._data.settings import CATEGORY, HELD_BACK, NUMBER, Column, Settings, amended
from rock._data.values import Values, values_in
from rock._io.infer.stray_codes import stray_codes, stray_weights
from rock._io.lines import Lines
from rock._io.recoding import recoded, span_of

Orders = Mapping[str, Collection[str]]

_FEW_ROWS, _RARE = 100, 0.1


def with_stray_codes(columns: Mapping[str, Column], lines: Lines, orders: Orders) -> dict[str, Column]:
    """With their codes, and the span of their answers. A step of one of the stated `orders` is no code."""
    judged = {
        n: (v, stray_codes(v, beside)) for n, v, beside in _with_neighbours(columns, lines) if v.numeric_share
    }
    # Where other questions have -1 for no answer, a rare one beside 0 and 1 is no step either.
    has_minus_one = sum(-1 in values.numbers[is_code] for values, is_code in judged.values()) > 1
    found = {}
    for name, (values, is_code) in judged.items():
        column, is_minus_one = columns[name], values.numbers == -1
        if has_minus_one and values.share(is_minus_one) < _RARE and {*values.numbers} == {-1, 0, 1}:
            is_code = is_minus_one
        if column.stray_codes or is_code.any():
            is_code = (is_code | values.among(column.stray_codes or ())) & ~values.among(orders.get(name, ()))
            codes = tuple(sorted(values.distinct.filter(is_code).to_pylist()))
            column = amended(column, stray_codes=codes or None)
        found[name] = amended(column, span=span_of(values.numbers[~is_code]))
    return found


def with_new_codes(columns: Mapping[str, Column], lines: Lines, orders: Orders) -> dict[str, Column]:
    """The columns of a saved plan that hold codes which its own file did not. Its answers stay answers."""
    found = {}
    for name, values, neighbours in _with_neighbours(columns, lines):
        column = columns[name]
        low, high = column.span or (math.inf, -math.inf)
        if not (is_new := (values.numbers < low) | (values.numbers > high)).any():
            continue
        known = [*orders.get(name, ()), *(column.order or ()), *(column.spellings or ())]
        judged = values if len(lines) >= _FEW_ROWS else _with_saved_answers(values, column, lines.decimal)
        is_code = is_new & stray_codes(judged, neighbours)[: len(is_new)]
        if is_code.any() and (codes := values.distinct.filter(is_code & ~values.among(known)).to_pylist()):
            found[name] = amended(column, stray_codes=tuple(sorted({*(column.stray_codes or ()), *codes})))
    return found


def with_weight_codes(column: Column, lines: Lines) -> Column:
    codes = {*(column.stray_codes or ()), *stray_weights(recoded(column, lines))}
    return amended(column, stray_codes=tuple(sorted(codes)) or None)


def without_stray_codes(column: Column, settings: Settings) -> Column:
    keeps_all = column.missing == () and column.not_missing is None
    if not (column.stray_codes and settings.stray_missing) or keeps_all:
        return column
    settled = (*(column.missing or ()), *(column.not_missing or ()))
    codes = [code for code in column.stray_codes if code not in settled]
    return amended(column, missing=(*(column.missing or ()), *codes)) if codes else column


def stray_notes(columns: Iterable[Column], lines: Lines) -> Iterator[Note]:
    """One on the codes that were made missing, and one on those that the user kept."""
    found: dict[bool, dict[str, Counter[str]]] = {True: {}, False: {}}
    for column in columns:
        name = str(column.name)
        for code in column.stray_codes or ():
            if cells := int(lines.column(name).counts[lines.column(name).among([code])].sum()):
                found[code in (column.missing or ())].setdefault(name, Counter())[code] = cells
    for are_missing, tallies in found.items():
        if tallies:
            tally = dict(sum(tallies.values(), Counter()).most_common())
            yield Note("stray codes", names=tallies, tally=tally, are_missing=are_missing)


def _with_neighbours(
    columns: Mapping[str, Column], lines: Lines
) -> Iterator[tuple[str, Values, list[Values]]]:
    names = [name for name, column in columns.items() if column.role in (CATEGORY, NUMBER, HELD_BACK)]
    cells = [recoded(columns[name], lines) for name in names]
    for at, (name, values) in enumerate(zip(names, cells, strict=True)):
        yield name, values, [other for other in cells[max(at - 1, 0) : at + 2] if other is not values]


def _with_saved_answers(values: Values, column: Column, decimal: str) -> Values:
    """A few rows do not show the range of the answers, so the plan's own follow theirs, once each."""
    numbers = (f"{n:.15g}".replace(".", decimal) for n in (*(column.span or ()), *(column.edges or ())))
    saved = [*(column.order or ()), *numbers, *(column.spellings or ())[:2]]
    pooled = values_in(pa.array(list(dict.fromkeys([*values.texts, *saved])), TEXT), (), decimal)
    return replace(
        pooled, repeats=np.append(values.counts, np.ones(len(pooled.codes) - len(values.counts), int))
    )
