"""Which columns of order lines hold the customer, the order, the item, the money and the date."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from rock._base.errors import RockError
from rock._base.messages import Setting
from rock._base.wording import named, quoted
from rock._data.notes import Note
from rock._data.settings import (
    HELD_BACK,
    ITEM,
    LEFT_OUT,
    NETTING_COLUMNS,
    SALES_COLUMNS,
    WEIGHT,
    Column,
    Reason,
    Settings,
)
from rock._io.apply.sales.cells import amounts_in, figures_in
from rock._io.apply.sales.rows import part_of
from rock._io.exports import fits
from rock._io.infer import order_lines, roles
from rock._io.infer.repeats import ITEM_CODE, ITEM_NAME
from rock._io.infer.sales.currencies import currency_column, currency_in
from rock._io.infer.sales.deductions import FURTHER_DISCOUNTS, is_open
from rock._io.infer.sales.headings import (
    DEDUCTIONS,
    EVIDENCE,
    NET_PRICE,
    PARTS,
    PRICE,
    customer_among,
    deductions_among,
    first_named,
    patterns_of,
)
from rock._io.infer.sales.statuses import check_understood, status_columns
from rock._io.infer.stated import chosen_columns, free_columns, with_resolved
from rock._io.lines import Lines
from rock._io.names import column_named

_MOSTLY = 0.9
_LACKING_WITHOUT_HARM = ("date_column", *NETTING_COLUMNS)
_NUMBERS = ("amount_column", "quantity_column", "price_column")


def evidence_among(lines: Lines, settings: Settings) -> dict[str, str]:
    """The further columns that a ledger must gather for the plan, by what they are.

    A unit price and an order's figures show whether the money is net.
    """
    taken = {getattr(settings, field) for field in SALES_COLUMNS}
    free, found = [name for name in lines.names if name not in taken], {}
    if not settings.netting and (settings.amount_column or settings.price_column):
        found["currency"] = currency_column(lines.head, free)
    ignored = {column.name for column in settings.columns if column.role == LEFT_OUT and not column.reason}
    free = [name for name in free if name not in ignored]
    if is_open(settings, "discount") or is_open(settings, "refund"):
        found |= {part: first_named(free, patterns) for part, patterns in EVIDENCE.items()}
    if is_open(settings, "discount"):
        discounts = (name for name in free if first_named([name], DEDUCTIONS["discount_column"]))
        found |= zip(FURTHER_DISCOUNTS, discounts, strict=False)
    return {part: name for part, name in found.items() if name is not None}


def possible_customers_note(lines: Lines, settings: Settings, order: str) -> list[Note]:
    """For orders. Whether a row should be an order or a customer is for the user to say."""
    customer = (
        None if settings.complete else customer_among([n for n in lines.names if n != settings.item_column])
    )
    rows = "them" if customer == order else "orders"
    return [Note("possible customers", customer, rows=rows)] if customer else []


def customers_in_table(lines: Lines, settings: Settings) -> list[Note]:
    """Sales without an order's id are read as a table, though their customers have many lines each."""
    lines, names = lines.at_hand, free_columns(lines, settings)
    if (customer := customer_among(names)) is None or not first_named(names, PARTS["item_column"]):
        return []
    ids = lines.column(customer)
    return [Note("possible customers", customer, rows="lines")] if len(ids.distinct) < ids.filled / 2 else []


def settle(lines: Lines, settings: Settings, notes: list[Note]) -> Settings:
    """Goes by the first lines, so that a streamed file gets the same settings."""
    lines = lines.head
    chosen, class_name = chosen_columns(lines, settings, notes)
    settings = _with_parts(lines, settings, chosen, notes)
    settings = with_statuses_and_names(lines, settings, _unclaimed(lines, settings, chosen))
    parts = {getattr(settings, field) for field in SALES_COLUMNS}
    # With a reason, a column may be proposed again, as when settings that took the lines as written net them.
    netted_by = {*settings.status_columns, *(getattr(settings, field) for field in NETTING_COLUMNS)}
    if settings.discount_column is not None:
        netted_by.update(deductions_among(_unclaimed(lines, settings, chosen)))
    columns = dict(chosen) if settings.complete else {}
    for name in lines.names:
        column = chosen.get(name, Column(name))
        if name == settings.item_column:
            column = replace(column, role=ITEM, reason="")
        elif column.role == HELD_BACK and name != class_name:
            column = with_kind(column, lines, settings)
        elif column.role not in (HELD_BACK, WEIGHT):
            is_chosen = name in parts or is_put_away(name, settings, chosen)
            column = Column(
                name,
                LEFT_OUT,
                Reason.NETTING if name in netted_by else "" if is_chosen else Reason.NOT_OF_SALE,
            )
        columns[name] = column
    if unused := [
        name for name in lines.names if columns[name].reason == Reason.NOT_OF_SALE and name not in chosen
    ]:
        notes.append(Note("set aside", names=unused, role=LEFT_OUT, reason=Reason.NOT_OF_SALE))
    return with_summaries(with_resolved(settings, list(columns.values()), class_name), lines)


def _unclaimed(lines: Lines, settings: Settings, chosen: dict[str, Column]) -> list[str]:
    """Neither the user nor saved settings have left these out on purpose, or given them a part."""
    taken = {getattr(settings, field) for field in SALES_COLUMNS}
    return [name for name in lines.names if name not in taken and not is_put_away(name, settings, chosen)]


def is_put_away(name: object, settings: Settings, chosen: dict[str, Column]) -> bool:
    column = chosen.get(str(name))
    if column is None or column.role != LEFT_OUT:
        return False
    return name in settings.ignore or not (settings.complete and column.reason)


def with_statuses_and_names(lines: Lines, settings: Settings, free: list[str]) -> Settings:
    """Those that the settings name, if the lines have them, and any others among `free`."""

    def present(references: tuple[str | int | None, ...]) -> list[str]:
        kept = (one for one in references if one is not None and one not in settings.ignore)
        return [column_named(one, lines.names) for one in kept if not _is_lacking(one, lines, settings)]

    statuses, names = present(settings.status_columns), present((settings.item_name_column,))
    for name in () if settings.complete else statuses:
        check_understood(name, lines.head.column(name), settings)
    if settings.netting:
        statuses += status_columns(lines.head, [name for name in free if name not in statuses], settings)
    if not settings.complete and ITEM_CODE.fullmatch(str(settings.item_column)):
        names += filter(ITEM_NAME.fullmatch, free)
    return replace(settings, status_columns=tuple(statuses), item_name_column=next(iter(names), None))


def _is_lacking(reference: str | int, lines: Lines, settings: Settings) -> bool:
    """Whether the settings' own file had this column, and these lines do not."""
    known = (column.name for column in settings.columns)
    return settings.complete and reference not in lines.positions and reference in known


def with_kind(column: Column, lines: Lines, settings: Settings) -> Column:
    """A held-back number gets empty edges: its bins are those of the rows, not of the lines."""
    name, values = str(column.name), lines.column(str(column.name))
    if column.edges is not None or column.spellings is not None:
        return column
    summarised = [column_named(each, lines.names) for each in (*settings.summed, *settings.averaged)]
    counts = first_named([name], [pattern for field in _NUMBERS for pattern in PARTS[field]])
    is_number = values.numeric_share >= _MOSTLY and (counts or (values.numbers % 1 > 0).any())
    if name in summarised or is_number or roles.completed(column, lines, settings).edges is not None:
        return replace(column, edges=())
    return column


def with_summaries(settings: Settings, lines: Lines) -> Settings:
    """With the summed and averaged columns by their names."""

    def exact(references: tuple[str | int, ...]) -> tuple[str, ...]:
        known = {column.name for column in settings.columns}
        return tuple(str(one) if one in known else column_named(one, lines.names) for one in references)

    return replace(settings, summed=exact(settings.summed), averaged=exact(settings.averaged))


def _with_parts(lines: Lines, settings: Settings, chosen: dict[str, Column], notes: list[Note]) -> Settings:
    given = {field: getattr(settings, field) for field in SALES_COLUMNS}
    for field in _LACKING_WITHOUT_HARM:
        if (one := given[field]) and (_is_lacking(one, lines, settings) or one in settings.ignore):
            given[field] = None
    parts = {field: column_named(one, lines.names) for field, one in given.items() if one is not None}
    if parts.get("order_column") == parts.get("customer_column"):
        parts.pop("order_column", None)
    if len(set(parts.values())) < len(parts):
        twice = next(name for name in parts.values() if [*parts.values()].count(name) > 1)
        raise RockError(f"{quoted(twice)} is named for two parts of an order line. Choose another for one.")
    is_unsettled = settings.measure is None or not settings.complete
    if is_unsettled:
        left_out = {name for name, column in chosen.items() if column.role == LEFT_OUT}
        is_stated = "amount_column" in parts or "price_column" in parts
        _propose(lines, parts, set() if settings.complete else left_out, notes)
        if settings.netting and not is_stated:
            _with_net_price(lines, parts, [name for name in lines.names if name not in left_out])
    has_money = "amount_column" in parts or "price_column" in parts
    if has_money and settings.netting:
        _propose_netting(lines, parts, [n for n in lines.names if not is_put_away(n, settings, chosen)])
    if not has_money and (idle := [parts[field] for field in NETTING_COLUMNS if field in parts]):
        if not settings.complete:
            raise RockError(
                f"{quoted(idle[0])} goes with amounts, and the lines have none. Name their column",
                Setting("amount_column"),
                ".",
            )
        parts = {field: name for field, name in parts.items() if field not in NETTING_COLUMNS}
    if is_unsettled:
        notes.append(Note("parts of a sale", names=[(part_of(f), name) for f, name in parts.items()]))
    for field in ("item_column",) if "customer_column" in parts else ("order_column", "item_column"):
        if field not in parts:
            raise RockError(
                f"It is not plain which of {named(lines.names, 8)} is the {field.partition('_')[0]}. Name it",
                Setting(field),
                ".",
            )
    usual = "presence" if "customer_column" not in parts else "spend" if has_money else "trips"
    if settings.measure == "spend" and not has_money:
        raise RockError(
            "Spend can count only where the lines have amounts. Name their column",
            Setting("amount_column"),
            ", or count purchases",
            Setting("measure", "trips"),
            ".",
        )
    found: dict[str, Any] = dict.fromkeys(SALES_COLUMNS) | parts
    return replace(settings, **found, measure=settings.measure or usual)


def _propose(lines: Lines, parts: dict[str, str], left_out: set[str], notes: list[Note]) -> None:
    def free() -> list[str]:
        return [name for name in lines.names if name not in left_out and name not in parts.values()]

    is_shop = lines.export is not None and lines.export.lists_orders
    if lines.export is not None and is_shop:
        for field, pattern in (("order_column", lines.export.order), ("item_column", lines.export.item)):
            if name := next((name for name in free() if fits(pattern, name)), None):
                parts.setdefault(field, name)
    for field, patterns in PARTS.items():
        # A shop's “Total” is the order's, and stands on its first line alone.
        has_other = {
            "amount_column": is_shop or "price_column" in parts,
            "price_column": "amount_column" in parts,
        }
        if field in parts or has_other.get(field):
            continue
        names = free()
        if field in _NUMBERS:
            # With some cells that are no number it is still the amount, and those cells are refused.
            names = [name for name in names if first_named([name], patterns) and _has_numbers(lines, name)]
        if field == "date_column":
            names = [name for name in names if not re.search(r"(?i)birth|dob|^time$|cancel|refund", name)]
            dated = [name for name in names if lines.column(name).dated_share > _MOSTLY]
            name = (
                first_named(dated, patterns)
                or next(iter(dated), None)
                or first_named(names, patterns_of(".*date|day|timestamp"))
            )
        else:
            name = first_named(names, patterns)
        if name and field == "amount_column" and _is_order_total(lines, name, parts):
            notes.append(Note("order total", name))
        elif name:
            parts[field] = name
    order, item = parts.get("order_column"), parts.get("item_column")
    if not (order and item):
        found = order_lines.find(lines, [*free(), *filter(None, (order, item))], order, item)
        if found and found.is_plain:
            parts["item_column"] = found.item
            if not _spans_customers(lines, found.order, parts):
                parts["order_column"] = found.order
    if "item_column" not in parts:
        texts = [name for name in free() if lines.column(name).numeric_share < _MOSTLY]
        if len(rest := texts or free()) == 1:
            parts["item_column"] = rest[0]
    if "item_column" in parts and not is_shop and not parts.keys() & _NUMBERS:
        parts |= order_lines.money_parts(lines, free(), parts["item_column"])


def _spans_customers(lines: Lines, name: str, parts: dict[str, str]) -> bool:
    """An order has one customer, unlike a shop or a clerk."""
    customer = parts.get("customer_column")
    return (
        customer is not None
        and order_lines.Groups(lines.column(name)).agreement(lines.column(customer).codes) < _MOSTLY
    )


def _propose_netting(lines: Lines, parts: dict[str, str], names: list[str]) -> None:
    names = [name for name in names if name not in parts.values()]
    is_converted = currency_in(parts.get("amount_column"), parts.get("price_column"))
    if not is_converted and (name := currency_column(lines, names)):
        parts.setdefault("currency_column", name)
    for field, patterns in DEDUCTIONS.items():
        fitting = [name for name in names if first_named([name], patterns) and _may_be_figures(lines, name)]
        if field == "discount_column" and "price_column" in parts:
            # Beside an order's discount, that of the lines has a part of its own.
            of_lines = first_named(fitting, DEDUCTIONS["line_discount_column"])
            fitting = [name for name in fitting if name != of_lines] or fitting
        elif field == "refund_column":
            fitting = [name for name in fitting if not _is_flag_of_returns(lines, name)]
        elif field == "line_discount_column" and "price_column" not in parts:
            continue
        if name := first_named([name for name in fitting if name not in parts.values()], patterns):
            parts.setdefault(field, name)


def _is_flag_of_returns(lines: Lines, name: str) -> bool:
    """Under “Returned”, blanks alone or ones and zeros are a status, and other numbers are units or money."""
    numbers = lines.column(name).numbers
    return fits("return(s|ed)?", name) and bool(np.isin(numbers, (0, 1)).all()) and list(numbers) != [0]


def _with_net_price(lines: Lines, parts: dict[str, str], names: list[str]) -> None:
    """Beside a list price, a lower one is what was paid: for each unit, or for the line."""
    listed = first_named(names, PRICE)
    net = first_named([name for name in names if name != listed], NET_PRICE)
    if listed is None or net is None:
        return

    def figures(name: str | None) -> np.ndarray:
        values = lines.column(name) if name else None
        return np.ones(len(lines)) if values is None else np.abs(values.spread(amounts_in(values), np.nan))

    price, paid, quantity = figures(listed), figures(net), figures(parts.get("quantity_column"))
    on = (price > 0) & (quantity > 0)
    if "amount_column" in parts and not np.allclose(
        figures(parts["amount_column"])[on], (price * quantity)[on], atol=0.011
    ):
        return
    for field, most in (("price_column", price), ("amount_column", price * quantity)):
        if (paid <= most + 0.005)[on].all():
            for own in ("amount_column", "price_column"):
                parts.pop(own, None)
            parts[field] = net
            return


def _may_be_figures(lines: Lines, name: str) -> bool:
    """The first discount or refund may come late in the file."""
    values = figures_in(lines.column(name))
    return not values.filled or values.share(~np.isnan(amounts_in(values, with_percentages=True))) > 1 / 2


def _has_numbers(lines: Lines, name: str) -> bool:
    return not np.isnan(amounts_in(lines.column(name))).all()


def _is_order_total(lines: Lines, name: str, parts: dict[str, str]) -> bool:
    """An order's total stands on its first line, or on each, where it would be counted many times."""
    if "order_column" not in parts:
        return False
    orders, amounts = lines.column(parts["order_column"]), lines.column(name)
    pairs = np.unique(np.stack([orders.codes, amounts.codes])[:, amounts.codes >= 0], axis=1)
    is_one_each = len(amounts.distinct) > 1 and pairs.shape[1] == len(np.unique(pairs[0]))
    # In shuffled lines no order may repeat, but most of those that have a price have no total.
    prices = first_named(lines.names, PRICE)
    has_gaps = prices is not None and amounts.filled < _MOSTLY * lines.column(prices).filled
    return is_one_each and (has_gaps or len(orders.distinct) < _MOSTLY * len(lines))
