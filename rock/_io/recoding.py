"""A column's cells as its choices say, also while those choices are still being made."""

from collections.abc import Iterable
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

import numpy as np

from rock._data.kinds import ColumnPlan, Kind, Nominal, Numeric, Use
from rock._data.plans import kind_of
from rock._data.schema import Attribute
from rock._data.settings import Column
from rock._data.spelling import narrow
from rock._data.values import Coded, Values
from rock._io.lines import Lines

_DOWN, _UP = Context(2, ROUND_FLOOR), Context(2, ROUND_CEILING)
_LARGEST = 1e300


def missing_codes(column: Column, lines: Lines) -> list[str]:
    declared = lines.declared.get(str(column.name))
    return Kind.of(column).missing_codes(declared) if column.missing or declared else []


def recoded(column: Column, lines: Lines) -> Values:
    values, declared = lines.column(str(column.name)), lines.declared.get(str(column.name))
    if not (column.codes or column.missing or declared):
        return values
    return kind_of(column).parse(values, lines.missing, declared)


def reworded(column: Column, lines: Lines) -> dict[str, str]:
    return Kind.of(column).reworded(lines.declared.get(str(column.name))) if column.codes else {}


def as_codes(values: Values, column: Column) -> Values:
    return Numeric.of(column).as_codes(values)


def renamed(values: Coded, column: Column) -> Coded:
    return Nominal.of(column).renamed(values)


def new_names(texts: Iterable[str], column: Column) -> list[str]:
    return Nominal.of(column).new_names(texts) if column.rename else list(texts)


def shown_order(column: Column) -> tuple[str, ...]:
    return kind_of(column).steps if column.order else ()


def attribute_of(column: Column) -> Attribute:
    kind = Numeric.of(column) if column.edges is not None else kind_of(column)
    return ColumnPlan(str(column.name), kind, Use.CLUSTER, column.label or "", column.battery or "").attribute


def as_ids(values: Values) -> Values:
    """An id typed in full-width digits is the same id."""
    if not values.lexicon.full_width[values.words].any():
        return values
    return values.rewritten([narrow(text) for text in values.texts])


def span_of(numbers: np.ndarray) -> tuple[float, float] | None:
    """The lowest and highest, rounded outwards to two digits, so that a model holds nobody's own figure."""
    low, high = np.fmin.reduce(numbers, initial=np.inf), np.fmax.reduce(numbers, initial=-np.inf)
    if not -_LARGEST < low <= high < _LARGEST:
        return None
    return float(_DOWN.create_decimal(str(low))), float(_UP.create_decimal(str(high)))
