"""From a column's settings to its plan, and the kinds' own steps for callers that still hold settings."""

from collections.abc import Iterable

import numpy as np

from rock._data import kinds
from rock._data.kinds import KINDS, ColumnPlan, Kind, Nominal, Numeric, Use
from rock._data.schema import Attribute
from rock._data.settings import CATEGORY, HELD_BACK, ITEM, LEFT_OUT, MULTI_SELECT, WEIGHT, Column, Settings
from rock._data.spelling import narrow
from rock._data.values import Coded, Values
from rock._io.lines import Lines

_USES = {HELD_BACK: Use.DESCRIBE, LEFT_OUT: Use.IGNORE, WEIGHT: Use.WEIGHT}


def kind_class(column: Column) -> type[Kind]:
    if is_set(column):
        return kinds.MultiSelect
    if column.role in KINDS and column.role != CATEGORY:
        return KINDS[column.role]
    if column.edges is not None or column.role == WEIGHT:
        return Numeric
    if column.tick is not None:
        return kinds.TickBox
    return kinds.Ordinal if column.order else kinds.Text if column.role == LEFT_OUT else Nominal


def kind_of(column: Column) -> Kind:
    return kind_class(column).of(column)


def column_plan(column: Column, settings: Settings) -> ColumnPlan:
    name, use = str(column.name), _USES.get(str(column.role), Use.CLUSTER)
    if name == settings.class_column:
        use = Use.CLASS
    elif use is Use.IGNORE and name in (settings.id_column, settings.order_column):
        use = Use.ID
    kind = Nominal if column.role == ITEM and name == settings.item_column else kind_class(column)
    case = {"keep_case": True} if settings.keep_case and column.keep_case is None else {}
    made = kind.of(column, **(case if issubclass(kind, Nominal) else {}))
    return ColumnPlan(
        name, made, use, column.label or "", column.battery or "", column.reason, column.is_personal
    )


def is_set(column: Column) -> bool:
    """Whether its cells are split into answers."""
    return column.role == MULTI_SELECT or (column.role == HELD_BACK and column.separator is not None)


def missing_codes(column: Column, lines: Lines) -> list[str]:
    return Kind.of(column).missing_codes(lines.declared.get(str(column.name)))


def recoded(column: Column, lines: Lines) -> Values:
    values, declared = lines.column(str(column.name)), lines.declared.get(str(column.name))
    if not (column.codes or column.missing or declared):
        return values
    return kind_of(column).parse(values, lines.missing, declared)


def reworded(column: Column, lines: Lines) -> dict[str, str]:
    return Kind.of(column).reworded(lines.declared.get(str(column.name))) if column.codes else {}


def as_codes(values: Values, column: Column) -> Values:
    return Numeric.of(column).as_codes(values)


def among(values: Values, texts: Iterable[str]) -> np.ndarray:
    return values.among(texts)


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
