"""How much say each column has in forming the clusters."""

from collections.abc import Collection, Mapping
from typing import Any

from rock._base.checks import check_number, shown
from rock._base.errors import RockError
from rock._data.settings.checks import check_reference, several
from rock._data.settings.column import Column
from rock._data.settings.terms import Reference

LEAST_COLUMN_WEIGHT, MOST_COLUMN_WEIGHT = 0.01, 100.0

ColumnWeights = tuple[tuple[Reference, float], ...]


def checked_weights(name: str, value: Any) -> ColumnWeights:
    pairs = [several(pair) for pair in several(value.items() if isinstance(value, Mapping) else value)]
    if any(len(pair) != 2 for pair in pairs):
        raise RockError(
            f"{name} must map columns or batteries to numbers, as in {{'price': 2}}, not {shown(value)}."
        )
    weights = {
        check_reference(name, key): check_number(
            f"The column weight of {shown(key)}", weight, LEAST_COLUMN_WEIGHT, MOST_COLUMN_WEIGHT
        )
        for key, weight in pairs
    }
    return tuple(weights.items())


def by_column(weights: ColumnWeights, columns: Collection[Column]) -> dict[str, float]:
    """A column's own weight wins over its battery's."""
    given = {str(key): weight for key, weight in weights}
    names = {str(column.name) for column in columns}
    return {
        str(column.name): given[key]
        for place, column in enumerate(columns if given else (), start=1)
        for key in (column.battery, None if str(place) in names else str(place), str(column.name))
        if key is not None and key in given
    }


def check_weighted_columns(weights: ColumnWeights, columns: Collection[Column], layout: str | None) -> None:
    """A weight for a mistyped name would silently change nothing."""
    if weights and layout != "table":
        raise RockError("Column weights are for the columns of a table, and this file is not read as one.")
    for pair in weights:
        if not by_column((pair,), columns):
            batteries = list(dict.fromkeys(column.battery for column in columns if column.battery))
            known = f"The batteries are {shown(batteries)}." if batteries else "Check the name."
            raise RockError(f"No column or battery is called {shown(pair[0])}, so it gets no weight. {known}")
