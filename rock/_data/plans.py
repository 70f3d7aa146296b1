"""From a column's settings to its kind and its use."""

from rock._data import kinds
from rock._data.kinds import KINDS, ColumnPlan, Kind, Nominal, Numeric, Use
from rock._data.settings import CATEGORY, HELD_BACK, ITEM, LEFT_OUT, MULTI_SELECT, WEIGHT, Column, Settings

_USES = {HELD_BACK: Use.DESCRIBE, LEFT_OUT: Use.IGNORE, WEIGHT: Use.WEIGHT}


def column_plan(column: Column, settings: Settings) -> ColumnPlan:
    name, use = str(column.name), _USES.get(str(column.role), Use.CLUSTER)
    if name == settings.class_column:
        use = Use.CLASS
    elif use is Use.IGNORE and name in (settings.id_column, settings.order_column):
        use = Use.ID
    kind = kinds.Product if column.role == ITEM and name == settings.item_column else kind_class(column)
    case = {"keep_case": True} if settings.keep_case and column.keep_case is None else {}
    made = kind.of(column, **(case if issubclass(kind, Nominal) else {}))
    return ColumnPlan(
        name, made, use, column.label or "", column.battery or "", column.why, column.is_personal
    )


def kind_of(column: Column) -> Kind:
    return kind_class(column).of(column)


def kind_class(column: Column) -> type[Kind]:
    if is_set(column):
        return kinds.MultiSelect
    role = column.kind if column.role == HELD_BACK else column.role
    if role in KINDS and role != CATEGORY:
        return KINDS[role]
    if column.edges is not None or column.role == WEIGHT:
        return Numeric
    if column.tick is not None:
        return kinds.TickBox
    return kinds.Ordinal if column.order else kinds.Text if column.role == LEFT_OUT else Nominal


def is_set(column: Column) -> bool:
    """Whether its cells are split into answers."""
    return column.role == MULTI_SELECT or (column.role == HELD_BACK and column.separator is not None)
