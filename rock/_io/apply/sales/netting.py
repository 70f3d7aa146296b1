"""From the money on order lines to what was earned: less discounts, refunds and cancelled orders."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from rock._base.messages import Setting
from rock._base.wording import named
from rock._data.counts import ratio
from rock._data.purchases import NO_CURRENCY, MixedCurrencies
from rock._data.settings import Settings
from rock._data.values import Coded
from rock._io.apply.sales import statuses
from rock._io.apply.sales.cells import values_in
from rock._io.apply.sales.plan import Currencies
from rock._io.apply.sales.statuses import CANCELLED, RETURNED

UNITS = 1e6
"""Money is summed in whole millionths, so the order of the lines cannot change a total."""


@dataclass(frozen=True)
class Sales:
    """All the lines of some orders, as the ledger keeps them. Their money is in `UNITS`."""

    table: pa.Table
    missing: Sequence[str]
    rows_are_orders: bool
    status_texts: Mapping[str, pa.Array]

    def __len__(self) -> int:
        return len(self.table)

    def __contains__(self, name: str) -> bool:
        return name in self.table.column_names

    def __getitem__(self, name: str) -> np.ndarray:
        return self.table[name].to_numpy()

    def changed(self, **columns: np.ndarray) -> "Sales":
        kept = self.table.drop_columns([name for name in columns if name in self])
        return replace(
            self, table=pa.table(dict(zip(kept.column_names, kept.columns, strict=True)) | columns)
        )

    @cached_property
    def statuses(self) -> dict[str, Coded]:
        return {name: Coded(self[f"status {name}"], texts) for name, texts in self.status_texts.items()}

    def marked(self, settings: Settings, *kinds: int) -> np.ndarray:
        return statuses.marked(self.statuses, self.orders, settings.cancelled_values, kinds)

    @cached_property
    def orders(self) -> np.ndarray:
        """Each line's order, from 0. Two customers may use one id, and a line without any stands alone."""
        alone = -1 - np.arange(len(self))
        if self.rows_are_orders:
            return pd.factorize(np.where(self["row"] < 0, alone, self["row"]))[0]
        if "order" not in self:
            return np.arange(len(self))
        codes = values_in(self.table["order"].combine_chunks(), self.missing, ".").codes
        return pd.factorize(np.where(codes < 0, alone, self["row"].astype(np.int64) + 1 << 32 | codes))[0]

    def order_sum(self, figures: np.ndarray) -> np.ndarray:
        """For each line, the sum over its order."""
        return np.bincount(self.orders, figures)[self.orders]

    def order_value(self, figures: np.ndarray) -> np.ndarray:
        """For each line, the figure that its order has on one line or on all. NaN if on none."""
        np.fmax.at(values := np.full(len(self), np.nan), self.orders, figures)
        return values[self.orders]

    def shared_out(self, of_orders: np.ndarray, money: np.ndarray) -> np.ndarray:
        """Each order's figure in proportion to its lines' money. The dearest line takes the odd units."""
        whole = self.order_sum(money)
        of_orders = np.minimum(of_orders, whole)
        parts = np.round(of_orders * ratio(money, whole, 0))
        by_order = np.lexsort((self["item"], -money, self.orders))
        dearest = by_order[np.unique(self.orders[by_order], return_index=True)[1]]
        parts[dearest] += (of_orders - self.order_sum(parts))[dearest]
        return parts

    def taken_off(self, name: str, unit: str | None, money: np.ndarray) -> np.ndarray:
        """What a discount or refund takes off each line's `money`, which is not negative."""
        figures = np.nan_to_num(self[name])
        if unit == "per order":
            return self.shared_out(self.order_value(figures), money)
        if unit == "per unit" and "quantity" in self:
            figures = figures * np.abs(self["quantity"]) / UNITS
        elif unit == "quantity":
            figures = (
                money * ratio(figures, np.abs(self["quantity"]), 0)
                if "quantity" in self
                else money * figures / UNITS
            )
        elif unit in ("fraction", "percent"):
            figures = money * figures / UNITS / (100 if unit == "percent" else 1)
        elif unit not in ("amount", "per unit"):
            return np.zeros(len(self))
        return np.minimum(np.round(figures), money)

    def discounts(self, unit: str | None, money: np.ndarray) -> np.ndarray:
        """With the sign of `money`: a return gives back what was paid. An order's is on what it bought."""
        own = np.zeros(len(self))
        if "line_discount" in self and unit in (None, "per order", "on top", "amount", "per unit"):
            own = np.sign(money) * self.taken_off("line_discount", "amount", np.abs(money))
        if unit not in (None, "per order", "on top"):
            return own + np.sign(money) * self.taken_off("discount", unit, np.abs(money - own))
        if "discount" not in self:
            return own
        rest = np.nan_to_num(self.order_value(self["discount"]))
        rest = rest if unit == "on top" else np.maximum(rest - self.order_sum(np.maximum(own, 0)), 0)
        return own + self.shared_out(rest, np.maximum(money - own, 0))


def netted(sales: Sales, settings: Settings, currencies: Currencies) -> tuple[Sales, Counter[str]]:
    """The lines with their net `spend`, and `stands` false where it is left out; and what was taken off."""
    if settings.credit_notes and sales.statuses:
        sales = _with_credit_notes(sales, settings)
    money = sales["spend"] if "spend" in sales else np.zeros(len(sales))
    gone, taken, rates = _undone(sales, settings), dict[str, np.ndarray](), _rates(sales, currencies)
    if "discount" in sales or "line_discount" in sales:
        taken["discounts"] = sales.discounts(settings.discount_unit, money)
        money = money - taken["discounts"]
    if "refund" in sales:
        taken["refunds"] = _refunds(sales, settings.refund_unit, np.where(gone, 0, money), money * gone)
        gone = gone | ((money > 0) & (taken["refunds"] == money))
    tally = Counter[str]()
    for name, off in taken.items():
        tally[name] = int(np.count_nonzero(off[~gone]))
        tally[f"{name} money"] = int(np.round(off * rates)[~gone].sum())
    tally["cancelled"] = int(np.count_nonzero(gone))
    tally["cancelled money"] = int(np.round(money * rates)[gone].sum())
    net = np.where(gone, 0, np.round((money - taken.get("refunds", 0)) * rates))
    return sales.changed(stands=~gone, **({"spend": net} if "spend" in sales else {})), tally


def lacking_rates(lacking: Sequence[str], held: Sequence[str]) -> MixedCurrencies:
    return MixedCurrencies(
        f"There is no rate for {named(lacking)}"
        f"{', the lines that name no currency' if NO_CURRENCY in lacking else ''}. Say what one unit "
        "is worth in the currency of the totals",
        Setting("rates", dict.fromkeys(lacking, "WORTH")),
        ".",
        currencies=sorted({*held, *lacking}),
    )


def _with_credit_notes(sales: Sales, settings: Settings) -> Sales:
    """Lines that are marked as returns get the minus that they lack."""
    is_credit = sales.marked(settings, RETURNED)
    figures = (name for name in ("spend", "quantity") if name in sales)
    signed = {name: np.where(is_credit, -np.abs(sales[name]), sales[name]) for name in figures}
    return sales.changed(bought=sales["bought"] & ~is_credit, **signed)


def _undone(sales: Sales, settings: Settings) -> np.ndarray:
    """A marked credit note whose sale is not marked stays, since it is what undoes that sale."""
    if not sales.statuses:
        return np.zeros(len(sales), bool)
    is_marked = sales.marked(settings, CANCELLED, *(() if settings.credit_notes else (RETURNED,)))
    buyers = np.where(sales["row"] < 0, -1 - sales.orders, sales["row"]).astype(np.int64)
    orders, goods, sold = sales.orders, (buyers << 32) + sales["item"], is_marked & sales["bought"]
    return is_marked & (np.isin(orders, orders[sold]) | np.isin(goods, goods[sold]))


def _rates(sales: Sales, currencies: Currencies) -> np.ndarray | float:
    """A line without a currency has its order's."""
    if currencies.rates is None:
        return 1.0
    codes = sales[currencies.figure].astype(float)
    own = currencies.rates[np.where(codes < 0, sales.order_value(codes), codes).astype(int)]
    if np.isnan(own[sales["spend"] != 0]).any():
        raise lacking_rates([NO_CURRENCY], currencies.held)
    return np.nan_to_num(own)


def _refunds(sales: Sales, unit: str | None, money: np.ndarray, left_out: np.ndarray) -> np.ndarray:
    """What an order's returns or cancelled lines have given back already is not taken off again."""
    if unit != "per order":
        return sales.taken_off("refund", unit, np.maximum(money, 0))
    given_back = sales.order_sum(np.maximum(-money, 0) + np.maximum(left_out, 0))
    rest = np.maximum(np.nan_to_num(sales.order_value(sales["refund"])) - given_back, 0)
    return sales.shared_out(rest, np.maximum(money, 0))
