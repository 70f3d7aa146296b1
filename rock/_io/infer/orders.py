"""Order lines: one item on each line, beside the id of its order."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from rock._base.errors import RockError
from rock._base.messages import Setting
from rock._base.wording import named, quoted
from rock._data.notes import Note
from rock._data.settings import HELD_BACK, ITEM, LEFT_OUT, WEIGHT, Column, Reason, Settings, keeps_case
from rock._data.spelling import usual_spellings
from rock._data.values import Values
from rock._io import exports
from rock._io.infer import order_lines, roles
from rock._io.infer.draft import Draft
from rock._io.infer.order_lines import Found, are_numbered
from rock._io.infer.repeats import (
    ITEM_CODE,
    ITEM_NAME,
    ORDER_NAME,
    PERSON_NAME,
    PLAIN_ID,
    QUANTITY_NAME,
)
from rock._io.infer.sales import parts
from rock._io.infer.sales.headings import first_named
from rock._io.infer.stated import chosen_columns, free_columns, with_resolved
from rock._io.infer.titles_footers import TOTAL
from rock._io.lines import Lines
from rock._io.names import column_named

_MOST_ORDERS, _FEWEST_DIFFERENT_ITEMS = 0.9, 0.7
"""For each line: orders take several lines, and those mostly hold different items."""


def recognised(lines: Lines, settings: Settings) -> Found | None:
    """By a shop's own names, by the usual ones if the first lines bear them out, or else by the rows."""
    free = free_columns(lines, settings)
    order, item = _of_export(lines, free)
    if order and item:
        return Found(order, item, is_plain=True)
    order, item = first_named(free, [ORDER_NAME]), first_named(free, [ITEM_NAME, ITEM_CODE])
    if order is None and len(free) == 2:
        order = first_named(free, [PERSON_NAME, PLAIN_ID])
    if order and item and _are_orders(lines.at_hand.column(order), lines.at_hand.column(item)):
        return Found(order, item, is_plain=True)
    return order_lines.find(lines, free)


def settle(draft: Draft) -> None:
    settled = parts.settle if draft.settings.reads_sales else _as_orders
    draft.settings = settled(draft.lines, draft.settings, draft.notes)


def find_returns(draft: Draft) -> None:
    """By a column of quantities that the user did not leave out."""
    if draft.settings.netting:
        unused = [str(c.name) for c in draft.settings.columns if c.reason or c.role == HELD_BACK]
        unused, item = [n for n in unused if n in draft.lines.positions], str(draft.settings.item_column)
        draft.returns_column = first_named(unused, [QUANTITY_NAME])
        if draft.returns_column is None and not draft.settings.reads_sales:
            draft.returns_column = order_lines.money_parts(draft.lines.head, unused, item).get(
                "quantity_column"
            )


def _as_orders(lines: Lines, settings: Settings, notes: list[Note]) -> Settings:
    chosen, class_name = chosen_columns(lines, settings, notes)
    order, item = _order_and_item(lines, settings)
    if settings.order_column is None or settings.item_column is None:
        notes.append(Note("order lines", order, item=item))
    if class_name in (order, item):
        raise RockError(
            f"{quoted(str(class_name))} is the order or the item. Choose another class",
            Setting("class_column"),
            ".",
        )
    free = [n for n in lines.names if n not in (order, item) and not parts.is_put_away(n, settings, chosen)]
    found = parts.with_statuses_and_names(lines, replace(settings, item_column=item), free)
    settings = replace(settings, status_columns=found.status_columns, item_name_column=found.item_name_column)
    columns = dict(chosen) if settings.complete else {}
    for name in lines.names:
        column = chosen.get(name, Column(name))
        if name == item and (column.role != ITEM or column.spellings is None):
            values = lines.column(name)
            spellings = usual_spellings(values.texts, values.counts, keeps_case(column, settings))
            column = replace(column, role=ITEM, reason="", spellings=spellings)
        elif name == order:
            column = Column(name, LEFT_OUT)
        elif column.role in (HELD_BACK, WEIGHT):
            if column.role == HELD_BACK and name != class_name:
                column = parts.with_kind(column, lines, settings)
            column = roles.completed(column, lines, settings, as_text=name == class_name)
        elif name != item:
            reason = Reason.NETTING if name in settings.status_columns else Reason.NOT_OF_ORDER
            is_put_away = name not in free and settings.netting
            column = Column(name, LEFT_OUT, "" if is_put_away else reason)
        columns[name] = column
    if unused := [name for name in lines.names if columns[name].reason == Reason.NOT_OF_ORDER]:
        notes.append(Note("set aside", names=unused, role=LEFT_OUT, reason=Reason.NOT_OF_ORDER))
    notes += _questionable_items(lines, item, [] if settings.netting else unused)
    notes += parts.possible_customers_note(lines, replace(settings, item_column=item), order)
    settings = parts.with_summaries(with_resolved(settings, list(columns.values()), class_name), lines)
    return replace(settings, order_column=order, item_column=item)


def _questionable_items(lines: Lines, item: str, unused: list[str]) -> Iterator[Note]:
    """Tills list totals and returns among the things that were bought."""
    if totals := list(filter(TOTAL.fullmatch, lines.column(item).texts)):
        yield Note("totals as items", names=totals)
    for name in filter(QUANTITY_NAME.fullmatch, unused):
        values = lines.column(name)
        if count := values.counts[values.numbers <= 0].sum():
            yield Note("returns", name, count=count)


def _order_and_item(lines: Lines, settings: Settings) -> tuple[str, str]:
    order, item = (
        None if reference is None else column_named(reference, lines.names)
        for reference in (settings.order_column, settings.item_column)
    )
    columns = free_columns(lines, settings)
    free = [name for name in columns if name not in (order, item)]
    own_order, own_item = _of_export(lines, free)
    order, item = order or own_order, item or own_item
    if not (order and item):
        known = [name for name in (order, item) if name and name not in columns]
        found = (
            order_lines.find(lines, [*known, *columns], order, item)
            if order or item
            else recognised(lines, settings)
        )
        order, item = (found.order, found.item) if found else (order, item)
    # The user said that they are order lines, so little evidence will do.
    item = item or first_named(free, [ITEM_NAME, ITEM_CODE])
    free = [name for name in free if name != item]
    order = order or first_named(free, [ORDER_NAME, PERSON_NAME, PLAIN_ID])
    if order is None and free and (len(free) == (1 if item else 2) or are_numbered(lines.column(free[0]))):
        order = free[0]
    if item is None:
        others = [name for name in free if name != order and lines.column(name).dated_share < 1 / 2]
        others = others if len(others) == 1 else [n for n in others if lines.column(n).numeric_share < 1 / 2]
        item = others[0] if len(others) == 1 else None
    if order is None or item is None or order == item:
        raise RockError(
            "Order lines need one column for the order and another for the item, and it is not plain which. "
            f"Among {named(lines.names, 6)}, name the order",
            Setting("order_column"),
            " and the item",
            Setting("item_column"),
            ".",
        )
    return order, item


def _of_export(lines: Lines, names: list[str]) -> tuple[str | None, str | None]:
    if (export := lines.export) is None:
        return None, None
    order, item = ([name for name in names if exports.fits(own, name)] for own in (export.order, export.item))
    return next(iter(order), None), next(iter(item), None)


def _are_orders(orders: Values, items: Values) -> bool:
    both = (orders.codes >= 0) & (items.codes >= 0)
    pairs = len(pd.unique(orders.codes[both].astype(np.int64) << 32 | items.codes[both]))
    return len(orders.distinct) <= _MOST_ORDERS * orders.filled and pairs > _FEWEST_DIFFERENT_ITEMS * int(
        both.sum()
    )
