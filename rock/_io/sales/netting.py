"""From the money on order lines to what was earned: less discounts, refunds and cancelled orders."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from rock._data.counts import ratio
from rock._data.settings import Settings
from rock._io.sales import statuses
from rock._io.sales.cells import values_in
from rock._io.values import Coded

UNITS = 1e6
"""Money is summed in whole millionths, so the order of the lines cannot change a total."""


@dataclass(frozen=True)
class Sales:
    """All the lines of some orders, as the ledger keeps them. Their money is in `UNITS`."""

    table: pa.Table
    missing: Sequence[str]
    rows_are_orders: bool

    def __len__(self) -> int:
        return len(self.table)

    def __contains__(self, name: str) -> bool:
        return name in self.table.column_names

    def __getitem__(self, name: str) -> np.ndarray:
        return self.table[name].to_numpy()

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
        elif unit in ("fraction", "percent"):
            figures = money * figures / UNITS / (100 if unit == "percent" else 1)
        elif unit not in ("amount", "per unit"):
            return np.zeros(len(self))
        return np.minimum(np.round(figures), money)

    def discounts(self, unit: str | None, money: np.ndarray) -> np.ndarray:
        """With the sign of `money`: a return gives back what was paid. An order's is on what it bought."""
        if unit not in (None, "per order", "on top"):
            return np.sign(money) * self.taken_off("discount", unit, np.abs(money))
        own = np.zeros(len(self))
        if "line_discount" in self:
            own = np.sign(money) * self.taken_off("line_discount", "amount", np.abs(money))
        if "discount" not in self:
            return own
        rest = np.nan_to_num(self.order_value(self["discount"]))
        rest = rest if unit == "on top" else np.maximum(rest - self.order_sum(np.maximum(own, 0)), 0)
        return own + self.shared_out(rest, np.maximum(money - own, 0))


def netted(
    sales: Sales, settings: Settings, known: Mapping[str, pa.Array], rates: np.ndarray | float
) -> tuple[np.ndarray, np.ndarray, Counter[str]]:
    """Each line's net money, whether it is left out, and a tally of what was taken off.

    `known` has the texts of each column of statuses, and `rates` the worth of each line's currency.
    """
    money = sales["spend"] if "spend" in sales else np.zeros(len(sales))
    gone, taken = np.zeros(len(sales), bool), dict[str, np.ndarray]()
    if known:
        buyers = np.where(sales["row"] < 0, -1 - sales.orders, sales["row"])
        columns = {name: Coded(sales[f"status {name}"], texts) for name, texts in known.items()}
        goods = (buyers << 32) + sales["item"]
        gone = statuses.cancelled(columns, sales.orders, goods, ~sales["bought"])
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
    return np.where(gone, 0, np.round((money - taken.get("refunds", 0)) * rates)), gone, tally


def _refunds(sales: Sales, unit: str | None, money: np.ndarray, left_out: np.ndarray) -> np.ndarray:
    """What an order's returns or cancelled lines have given back already is not taken off again."""
    if unit != "per order":
        return sales.taken_off("refund", unit, np.maximum(money, 0))
    given_back = sales.order_sum(np.maximum(-money, 0) + np.maximum(left_out, 0))
    rest = np.maximum(np.nan_to_num(sales.order_value(sales["refund"])) - given_back, 0)
    return sales.shared_out(rest, np.maximum(money, 0))
