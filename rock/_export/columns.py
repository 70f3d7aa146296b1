"""The exported values of each column, as its kind gives them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rock._data.dataset import Dataset
from rock._data.kinds import (
    ColumnPlan,
    Exported,
    Kind,
    MultiSelect,
    Nominal,
    Numbers,
    Numeric,
    Ordinal,
    Text,
    Use,
)
from rock._data.settings import MONEY_COLUMNS
from rock._data.values import Values, values_in
from rock._export.rows import text_cells
from rock._io.apply.sales.cells import amounts_in


class _Money(Numeric):
    def numbers(self, values: Values) -> np.ndarray:
        return amounts_in(values)


def exported_columns(dataset: Dataset, *uses: Use) -> Iterator[tuple[ColumnPlan, Exported]]:
    """For each column of `Dataset.original`, or only for those of some `uses`."""
    dataset = dataset.whole
    of_customers = dataset.settings.customer_column is not None
    plans = _plans_of_customers(dataset) if of_customers else _plans_of_lines(dataset)
    # A customer's figures were never typed, and have decimal points.
    decimal = "." if of_customers else dataset.settings.decimal or "."
    for name, cells in dataset.original.items():
        column = plans.get(name) or ColumnPlan(name, Kind(), Use.IGNORE)
        if uses and column.use not in uses:
            continue
        typed = values_in(text_cells(cells), (), decimal)
        if of_customers and name in dataset.held_back_numbers:
            yield column, _already_read(typed, dataset.held_back_numbers[name])
            continue
        exported = column.exported(typed, tuple(dataset.missing_markers))
        if column.use is Use.WEIGHT and isinstance(exported, Numbers):
            exported = _with_used_weights(exported, dataset)
        yield column, exported


def _with_used_weights(weights: Numbers, dataset: Dataset) -> Numbers:
    """A blank has the weight that its row was given, or else WEIGHT BY would drop the row."""
    if dataset.weights is None:
        return weights
    used = np.append(dataset.weights, np.nan)[dataset.row_of_line]
    is_blank = (weights.is_missing | np.isnan(weights.numbers)) & ~np.isnan(used)
    numbers = np.where(is_blank, used, weights.numbers)
    return replace(weights, numbers=numbers, is_missing=weights.is_missing & ~is_blank)


def _plans_of_lines(dataset: Dataset) -> dict[str, ColumnPlan]:
    settings = dataset.settings
    plans = dict(dataset.plans)
    for name in plans.keys() & {getattr(settings, part) for part in MONEY_COLUMNS}:
        plans[name] = replace(plans[name], kind=_Money.of(plans[name].kind))
    return plans


def _plans_of_customers(dataset: Dataset) -> dict[str, ColumnPlan]:
    """A customer's line is made by the reader: a key, some figures, and what was held back or joined."""
    key, bought = dataset.original.columns[0], dataset.purchases
    plans = [ColumnPlan(key, Text(), Use.ID)]
    for figure in () if bought is None else (bought.called("spend"), bought.called(bought.terms.trip_value)):
        plans.append(ColumnPlan(figure, Numeric(), Use.DESCRIBE))
    if weight := str(dataset.settings.join_weight or ""):
        joined = f"{weight} (joined)"
        plans.append(ColumnPlan(joined if joined in dataset.original else weight, Numeric(), Use.WEIGHT))
    for name in dataset.held_back.columns.intersection(dataset.schema).difference(dataset.held_back_sets):
        own = dataset.schema[name]
        kind = Ordinal(order=own.order) if own.is_scale else Nominal()
        plans.append(ColumnPlan(name, replace(kind, missing=own.missing_codes), Use.DESCRIBE, own.wording))
    plans += [ColumnPlan(name, MultiSelect(), Use.DESCRIBE) for name in dataset.held_back_sets]
    return {column.name: column for column in plans}


def _already_read(typed: Values, numbers: np.ndarray) -> Numbers:
    """A joined file has a decimal mark and missing codes of its own."""
    is_missing = np.isnan(numbers)
    return Numbers(np.where(is_missing, typed.spread(typed.numbers, np.nan), numbers), is_missing)
