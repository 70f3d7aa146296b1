"""Order lines to one row for each order."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rock._data.dataset import Dataset
from rock._data.encoding import basket_items
from rock._data.notes import Note
from rock._data.values import Coded, Values, text_array
from rock._io.apply.row_numbers import binned_rows, moments, summarised
from rock._io.apply.rows import Builder
from rock._io.apply.sales import statuses
from rock._io.lines import Lines
from rock._io.options import ReadPlan
from rock._io.recoding import as_ids, attribute_of

ORDER = "order"


def build(plan: ReadPlan, lines: Lines) -> Dataset:
    """An order's lines may stand anywhere, so a chunk must hold whole orders."""
    settings = plan.settings
    builder, orders = Builder(lines, settings), as_ids(lines.column(str(settings.order_column)))
    notes: list[Note] = []
    without_order = len(lines) - orders.filled
    orders = _less_undone(plan, lines, orders, notes)
    numbers, schema = {}, {}
    for column in builder.columns:
        if column.name == settings.item_column:
            bought = builder.encoded(column).single[column.name]
        elif column.name == settings.order_column:
            builder.report(column, orders, ORDER)
        else:
            builder.set_aside(column)
    for column in builder.columns:
        if (name := column.name) not in builder.held:
            continue
        if name in builder.numbers:
            of_rows = moments(orders.codes, builder.numbers[name], len(orders.distinct))
            numbers[name] = summarised(name, of_rows, settings, notes)
            stated = next(each for each in settings.columns if each.name == name)
            stated, builder.held[name] = binned_rows(stated, numbers[name], settings)
            schema[name] = attribute_of(stated)
            continue
        values = builder.held[name]
        builder.held[name] = first = _first_of_each(orders, values)
        if np.any(
            (orders.spread(first.codes, -1) != values.codes) & (orders.codes >= 0) & (values.codes >= 0)
        ):
            notes.append(Note("differs within orders", name))
    placed = orders.codes >= 0
    items = basket_items(orders.codes[placed], bought.as_categories()[placed], len(orders.distinct))
    itemless = np.count_nonzero(placed & (bought.codes < 0))
    counts = {
        "lines without order": without_order,
        "lines without item": itemless,
        "lines repeating an item": orders.filled - itemless - items.matrix.nnz,
    }
    notes += [Note(kind, count=count) for kind, count in counts.items() if count]
    names = pd.Index(text_array(orders.distinct))
    rows = builder.rows(items, row_names=names, row_of_line=orders.codes.astype(np.int64), notes=tuple(notes))
    items = rows.items.with_schema({**rows.items.vocabulary.schema, **schema})
    return replace(rows, items=items, held_back_numbers=numbers)


def _less_undone(plan: ReadPlan, lines: Lines, orders: Values, notes: list[Note]) -> Values:
    """Cancelled lines and returns belong to no row."""
    settings, gone = plan.settings, np.zeros(len(lines), bool)
    if columns := {str(name): lines.column(str(name)) for name in settings.status_columns}:
        own = np.where(orders.codes < 0, -1 - np.arange(len(lines)), orders.codes)
        if (gone := statuses.marked(columns, own, settings.cancelled_values)).any():
            notes.append(Note("cancelled orders", count=gone.sum(), money=""))
    if name := plan.returns_column:
        values = lines.column(name)
        if (returned := values.spread(values.numbers <= 0, False) & ~gone).any():
            notes.append(Note("returned lines", name, count=returned.sum()))
        gone = gone | returned
    if not gone.any():
        return orders
    if gone.all():
        raise statuses.nothing_left()
    orders = replace(orders, codes=np.where(gone, -1, orders.codes))
    return orders.without(orders.counts == 0)


def _first_of_each(orders: Values, values: Coded) -> Coded:
    known = np.flatnonzero((orders.codes >= 0) & (values.codes >= 0))
    rows, firsts = np.unique(orders.codes[known], return_index=True)
    codes = np.full(len(orders.distinct), -1, np.int32)
    codes[rows] = values.codes[known[firsts]]
    return Coded(codes, values.distinct)
