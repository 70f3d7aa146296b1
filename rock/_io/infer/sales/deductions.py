"""What the figures in a column of discounts or refunds are, as far as the lines show it."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from rock._data.counts import ratio
from rock._data.settings import Settings
from rock._io.apply.sales.netting import UNITS, Sales
from rock._io.exports import fits

INCLUDED, UNKNOWN = "included", "unknown"
FURTHER_DISCOUNTS = ("second discount", "third discount")

_AMOUNTS, _RATES = ("amount", "per order", "per unit"), ("fraction", "percent")
_CENT, _MOSTLY, _FEWEST_LINES = UNITS / 100, 0.9, 3
_SAME_PRICE = 0.005
_TRIFLE = 0.03
"""As money, figures under a half that are no more of the usual line would be no discount worth giving."""


def is_open(settings: Settings, name: str) -> bool:
    """Whether there is a column of ``discount`` or ``refund`` whose unit is yet to be found."""
    return getattr(settings, f"{name}_column") is not None and getattr(settings, f"{name}_unit") is None


def refund_unit(sales: Sales, settings: Settings) -> str | None:
    """None if there are no refunds to tell by."""
    name, refunds = str(settings.refund_column), sales["refund"]
    if not (on := refunds > 0).any():
        return None
    if fits(".*refund.*", f"{settings.amount_column} {settings.quantity_column}"):
        return INCLUDED  # As in “Quantity (- Refund)”.
    if "list" in sales and _agree(sales["spend"], sales["list"] - refunds, on):
        return INCLUDED
    bought = np.abs(sales["quantity"]) if "quantity" in sales else np.full(len(sales), UNITS)
    if not fits(".*(qty|quantity|units|count).*", name):
        if (refunds[on] == UNITS).all() and fits("(is )?(refund|return)(ed)?", name):
            return "fraction"
        are_units = (refunds[on] % UNITS == 0).all() and (refunds <= bought)[on].all()
        if not are_units or fits(".*(amount|amt|value|total).*", name):
            return "per order" if _is_of_orders(sales, "refund", name) else "amount"
    is_net = "list" in sales and _agree(sales["spend"], sales["list"] * (1 - ratio(refunds, bought, 0)), on)
    return INCLUDED if is_net else "quantity"


def with_discounts(
    sales: Sales, settings: Settings, evidence: Mapping[str, str], marks: set[str]
) -> Settings:
    """With the discount's unit, and with a second discount if that is plainly an amount off each line.

    `marks` are the currencies and ``%`` in the cells of the first.
    """
    others = [name for name in FURTHER_DISCOUNTS if name in sales and not _restates(sales, name)]
    if len(others) == 1 and settings.line_discount_column is None and (sales["discount"] > 0).any():
        second, column = np.round(np.abs(sales[others[0]])), evidence[others[0]]
        of_second = replace(settings, discount_column=column)
        unit = _discount_unit(sales, settings, marks, is_partial=False)
        if (
            unit in _AMOUNTS
            and _discount_unit(sales.changed(discount=second), of_second, set(), is_partial=False) == "amount"
        ):
            unit = "on top" if unit == "per order" else unit
            return replace(settings, discount_unit=unit, line_discount_column=column)
    # Of two kinds of discount, one alone would leave the money neither gross nor net.
    return replace(settings, discount_unit=_discount_unit(sales, settings, marks, is_partial=bool(others)))


def _restates(sales: Sales, other: str) -> bool:
    """Whether another column is empty, or gives the same discount as a rate or in another unit."""
    first, second = np.nan_to_num(sales["discount"]), np.nan_to_num(np.abs(sales[other]))
    if not (on := second > 0).any():
        return True
    if not (sales.order_value(first) > 0)[on].all():
        return False
    money, both = np.abs(sales["spend"]), sales.changed(first=first, second=second)
    cents = sales.order_sum(np.ones(len(sales)))
    readings = (
        [
            sales.order_sum(both.taken_off(name, unit, base))
            for unit in (*_AMOUNTS, *_RATES)
            for base in (money, money + first)
        ]
        for name in ("first", "second")
    )
    whole = sales.order_sum(money)
    return any(_agree(one, two, on, cents) and (one < whole)[on].any() for one, two in product(*readings))


def _discount_unit(sales: Sales, settings: Settings, marks: set[str], *, is_partial: bool) -> str | None:
    """None if there are no discounts to tell by."""
    if not (sales["discount"] > 0).any() and not is_partial:
        return None
    money = np.maximum(sales["spend"], 0)
    if not (on := (sales["discount"] > 0) & (money > 0)).any():
        return UNKNOWN
    units = _possible_units(sales, str(settings.discount_column), marks, money, on)
    is_net = _is_net_by_prices(sales, units, money, on)
    if not is_net and not is_partial:
        if "per order" in units and "line_discount" in sales:
            both = on & (sales.order_sum(np.nan_to_num(sales["line_discount"])) > 0)
            if both.any() and _adds_up(sales, "on top", money, both):
                return "on top"
        if adding_up := [unit for unit in units if _adds_up(sales, unit, money, on)]:
            return adding_up[0]
    if is_net is None:
        is_net = _adds_up(sales, INCLUDED, money, on) or _is_net_by_rates(sales, settings, money, on)
    if is_net is None or (is_partial and not is_net):
        return UNKNOWN
    return INCLUDED if is_net else _likeliest(sales, units, money, on)


def _agree(one: np.ndarray, other: np.ndarray, on: np.ndarray, cents: np.ndarray | float = 1.0) -> bool:
    return bool(np.mean((np.abs(one - other) <= cents * _CENT)[on]) >= _MOSTLY)


def _is_of_orders(sales: Sales, figure: str, name: str) -> bool:
    """An order's figure stands on one of its lines with blanks on the others, or alike on all of them."""
    if fits(".*(line|item|unit).*", name):
        return False
    figures = sales[figure]
    several = (sales.order_sum(np.ones(len(sales))) > 1) & (sales.order_value(figures) > 0)
    if fits(".*(order|cart|basket|invoice).*", name) or not several.any():
        return bool(several.any()) or fits(".*(order|cart|basket|invoice).*", name)
    if sales.order_sum(~np.isnan(figures)).max() <= 1:
        return True
    is_alike = (figures == sales.order_value(figures))[several].all()
    # Lines of one price have like figures of their own.
    return bool(is_alike and (sales["spend"] != sales.order_value(sales["spend"]))[several].any())


def _possible_units(sales: Sales, name: str, marks: set[str], money: np.ndarray, on: np.ndarray) -> list[str]:
    """By the column's name, its marks and its range. No discount is more than what it is given on."""
    figures = sales["discount"][on]
    if "%" in marks:
        return ["percent"] if len(marks) == 1 else []
    if fits("(is )?discount(ed| applied| flag)?", name) and (figures == UNITS).all():
        return []
    rates = [unit for unit, most in zip(_RATES, (1, 100), strict=True) if figures.max() <= most * UNITS][:1]
    if "%" in name or fits(".*(percent(age)?|pct|rate|fraction).*", name):
        return rates
    is_of_orders = "line_discount" in sales or _is_of_orders(sales, "discount", name)
    amounts = ["per order"] if is_of_orders else ["amount", "per unit"]
    if fits(".*(unit|each).*", name):
        amounts, rates = ["per unit"], []
    amounts = [unit for unit in amounts if np.mean(figures <= _base(sales, unit, money)[on] + _CENT) > 0.98]
    return amounts if marks or fits(".*(amount|amt|value|total).*", name) else amounts + rates


def _base(sales: Sales, unit: str, money: np.ndarray) -> np.ndarray:
    """What a discount in this unit is given on."""
    if unit == "per order":
        return sales.order_sum(money)
    if unit == "per unit" and "quantity" in sales:
        return ratio(money, np.abs(sales["quantity"]) / UNITS, 0)
    return money


def _is_net_by_prices(sales: Sales, units: list[str], money: np.ndarray, on: np.ndarray) -> bool | None:
    """By the line's own unit price, or by what the same item costs on lines without a discount."""
    has_list = "list" in sales and not np.isnan(sales["list"][on]).all()
    listed = np.maximum(np.nan_to_num(sales["list"]), 0) if has_list else money
    is_as_listed = _agree(money, listed, on)
    if not is_as_listed and any(
        _agree(money, listed - sales.taken_off("discount", unit, listed), on) for unit in (*_AMOUNTS, *_RATES)
    ):
        return True
    prices, items = _base(sales, "per unit", money), sales["item"]
    plain = (prices > 0) & ~(
        (sales.order_value if "per order" in units else np.asarray)(sales["discount"]) > 0
    )
    usual = pd.Series(prices[plain]).groupby(items[plain]).median().reindex(items).to_numpy()
    change = (prices / usual - 1)[on & ~np.isnan(usual)]
    if len(change) and np.mean(np.abs(change) <= _SAME_PRICE) > 1 / 2:
        return False
    if len(change) >= _FEWEST_LINES and np.mean(change < -_SAME_PRICE) >= _MOSTLY:
        return True
    return False if has_list and is_as_listed else None


def _adds_up(sales: Sales, unit: str, money: np.ndarray, on: np.ndarray) -> bool:
    """Whether the lines, read so, come to their orders' totals, with or without shipping and tax."""
    if "total" not in sales:
        return False
    net = sales.order_sum(money - sales.discounts(unit, money))
    shipping, tax = (
        np.nan_to_num(sales.order_value(sales[name])) if name in sales else 0 for name in ("shipping", "tax")
    )
    total, cents = sales.order_value(sales["total"]), sales.order_sum(np.ones(len(sales)))
    return any(_agree(net + extra, total, on, cents) for extra in (0, shipping, tax, shipping + tax))


def _is_net_by_rates(sales: Sales, settings: Settings, money: np.ndarray, on: np.ndarray) -> bool | None:
    """A unit price is a list price. An amount tells by its name, or by which reading gives round rates."""
    name, figures = settings.amount_column, sales["discount"][on]
    if name is None or fits(".*gross.*", str(name)):
        return False
    if fits(r"(.*[\W_])?(net|paid).*|.*after discount.*", str(name)):
        return True
    before, after = (_round_rates(figures, base) for base in (money[on], money[on] + figures))
    return None if bool(before) == bool(after) else bool(after)


def _round_rates(figures: np.ndarray, bases: np.ndarray) -> int:
    """How many whole percentages of their bases the figures are. 0 unless a few explain them."""
    rates = np.round(100 * ratio(figures, bases, 0))
    fitting = np.abs(figures - bases * rates / 100) <= 0.6 * _CENT
    count = len(np.unique(rates[fitting]))
    return count if fitting.mean() >= _MOSTLY and count < len(np.unique(figures[fitting])) else 0


def _likeliest(sales: Sales, units: list[str], money: np.ndarray, on: np.ndarray) -> str:
    figures = sales["discount"][on]
    amounts, rates = ([unit for unit in units if unit in kind] for kind in (_AMOUNTS, _RATES))
    counts = {unit: _round_rates(figures, _base(sales, unit, money)[on]) for unit in amounts}
    if in_step := [unit for unit in amounts if counts[unit]]:
        return min(in_step, key=counts.__getitem__)
    if not rates:
        return amounts[0] if amounts else UNKNOWN
    is_trifle = np.median(figures) < min(UNITS / 2, _TRIFLE * np.median(money[on]))
    if not amounts or (rates == ["fraction"] and is_trifle):
        # A rate on each order's first line alone may be meant for all its lines.
        is_on_one = (sales.order_sum(~np.isnan(sales["discount"])) == 1).all()
        return UNKNOWN if is_on_one and np.isnan(sales["discount"]).any() else rates[0]
    has_cents = rates == ["percent"] and np.mean(figures % (UNITS / 2) > 0) > 1 / 4
    return amounts[0] if has_cents else UNKNOWN
