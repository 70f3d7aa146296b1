"""Adds up order lines that come in batches and in any order.

Each batch is cut down to numbers, and dealt into parts by customer. The parts wait in a list or on
disk, and are summed one at a time. So memory grows with the customers and their distinct items.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, Protocol

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from rock._base.progress import report
from rock._data.settings import HELD_BACK, SALES_COLUMNS, WEIGHT, Settings
from rock._io.apply.row_numbers import moments
from rock._io.grid import TEXT
from rock._io.recoding import as_ids
from rock._io.sales import currencies, deductions
from rock._io.sales.cells import Batch, amounts_in, marks_in, values_in
from rock._io.sales.naming import ItemNames
from rock._io.sales.netting import UNITS, Sales, netted
from rock._io.sales.proposal import checks_among, currency_among
from rock._io.values import Coded

_JUDGED_ROWS = 2_000


class Store(Protocol):
    def append(self, part: Any, /) -> None: ...

    def __getitem__(self, number: int, /) -> Any: ...


class Register:
    """Numbers the texts of a column across batches, in the order of their first lines."""

    def __init__(self) -> None:
        self.texts, self.counts = pa.array([], TEXT), np.zeros(0, np.int64)

    def __len__(self) -> int:
        return len(self.texts)

    def codes(self, values: Coded) -> np.ndarray:
        both = pa.concat_arrays([self.texts, values.distinct]).dictionary_encode()
        own, self.texts = both.indices.to_numpy()[len(self) :], both.dictionary
        self.counts = np.pad(self.counts, (0, len(self) - len(self.counts)))
        self.counts[own] += values.counts
        return values.spread(own, -1)


@dataclass
class Totals:
    """Sums for some rows. Each matrix has a line, and each array a place, for each of `rows`.

    `matrices` has ``returns`` and any ``spend`` by item. Unless spend counts, it also has ``purchases``,
    any ``quantity``, and ``category purchases``. `held` has a held-back number's `moments`, or any other
    column's commonest value and how many values it has. `standing` counts the lines that were not cancelled.
    """

    rows: np.ndarray
    matrices: dict[str, sparse.csr_array]
    trips: np.ndarray
    last_day: np.ndarray
    held: dict[str, np.ndarray]
    standing: np.ndarray


@dataclass
class Ledger:
    """Call `add` for every batch, and then `settle` and `totals` once. `tally` has money in `UNITS`."""

    settings: Settings
    present: list[str]
    n_parts: int = 1
    store: Store = field(default_factory=list[Any])
    tally: Counter[str] = field(default_factory=Counter)
    _batches: int = 0

    def __post_init__(self) -> None:
        settings = self.settings
        self.key = str(settings.customer_column or settings.order_column)
        described = [c for c in settings.columns if c.role in (HELD_BACK, WEIGHT) and c.name in self.present]
        self.numbers = [str(c.name) for c in described if c.edges is not None or c.role == WEIGHT]
        self.held = {str(c.name): Register() for c in described if c.name not in self.numbers}
        self.rows, self.items, self.days = Register(), Register(), Register()
        self.currencies, self.symbols, self.discount_marks = Register(), Register(), set[str]()
        self.statuses = {str(name): Register() for name in settings.status_columns}
        self.item_names, self.orders_of_days = ItemNames(), list[str]()
        self.has_money = settings.amount_column is not None or settings.price_column is not None
        self.currency_column = settings.currency_column
        if self.has_money and not settings.netting:
            self.currency_column = self.currency_column or currency_among(self.present)
        self._judged = {
            name: np.empty(0, np.int32)
            for name in ("discount", "refund")
            if getattr(settings, f"{name}_column") and getattr(settings, f"{name}_unit") is None
        }
        self._checks = checks_among(self.present, settings) if self._judged else {}
        self._judged |= {name: np.empty(0, np.int32) for name in self._checks if name == "other discount"}

    @property
    def needed(self) -> list[str]:
        wanted = {getattr(self.settings, part) for part in (*SALES_COLUMNS, "item_name_column")}
        wanted |= {self.currency_column, *self.statuses, *self._checks.values(), *self.numbers, *self.held}
        return [name for name in self.present if name in wanted]

    def keys(self, batch: Batch) -> Coded:
        return as_ids(batch.column(self.key))

    def add(self, batch: Batch) -> None:
        settings = self.settings
        rows = self.rows.codes(self.keys(batch))
        lines: dict[str, Any] = {"row": rows}
        lines["item"] = self.items.codes(batch.column(str(settings.item_column)))
        if settings.item_name_column is not None:
            self.item_names.add(lines["item"], batch.column(str(settings.item_name_column)))
        lines |= self._money(batch)
        for name, judged in self._judged.items():
            self._judged[name] = pd.unique(np.append(judged, rows[np.abs(lines[name]) > 0]))[:_JUDGED_ROWS]
        lines |= {f"status {name}": known.codes(batch.column(name)) for name, known in self.statuses.items()}
        if settings.order_column not in (None, self.key):
            lines["order"] = batch.texts[str(settings.order_column)]
        if settings.date_column is not None:
            lines["day"] = self._days(batch)
        for name in self.numbers:
            values = batch.column(name)
            lines[f"held {name}"] = numbers = values.spread(values.numbers, np.nan)
            self.tally[f"held {name}"] += int(np.count_nonzero(np.isnan(numbers) & (values.codes >= 0)))
        lines |= {f"held {name}": known.codes(batch.column(name)) for name, known in self.held.items()}
        self.tally["lines"] += len(batch)
        self.tally["no row"] += int(np.count_nonzero(rows < 0))
        self.tally["no item"] += int(np.count_nonzero((lines["item"] < 0) & (rows >= 0)))
        parts = rows % self.n_parts
        if self.n_parts > 1 and "order" in lines:
            # Lines without a customer are netted too, so those of one order stay together.
            ids = pc.utf8_trim_whitespace(lines["order"].filter(rows < 0)).dictionary_encode()
            hashes = pd.util.hash_array(ids.dictionary.to_numpy(zero_copy_only=False))
            parts[rows < 0] = (hashes % np.uint64(self.n_parts))[ids.indices.to_numpy()]
        parts = parts.astype(np.uint16)
        order = np.argsort(parts, kind="stable")
        table, edges = pa.table(lines), np.searchsorted(parts[order], np.arange(self.n_parts + 1))
        for start, end in pairwise(edges):
            self.store.append(table.take(order[start:end]))
        self._batches += 1

    def _days(self, batch: Batch) -> np.ndarray:
        known = len(self.days)
        days = self.days.codes(batch.days(str(self.settings.date_column)))
        if self.settings.order_column is not None and len(self.days) > known:
            new = np.flatnonzero(days >= known)
            firsts = new[np.unique(days[new], return_index=True)[1]]
            self.orders_of_days += batch.texts[str(self.settings.order_column)].take(firsts).to_pylist()
        return days

    def _money(self, batch: Batch) -> dict[str, np.ndarray]:
        settings, found = self.settings, {}

        def numbers(choice: str) -> tuple[np.ndarray, Any]:
            return batch.numbers(getattr(settings, choice), choice)

        quantity = np.ones(len(batch))
        if settings.quantity_column is not None:
            quantity = numbers("quantity_column")[0]
            found["quantity"] = np.round(np.nan_to_num(quantity, nan=1.0) * UNITS)
        is_return = quantity < 0
        if not self.has_money:
            return found | {"bought": ~is_return}
        amounts, cells = numbers("price_column" if settings.amount_column is None else "amount_column")
        amounts = amounts * quantity if settings.amount_column is None else amounts
        self.tally["no amount"] += int(np.count_nonzero(np.isnan(amounts)))
        units, named_in = np.round(np.nan_to_num(amounts) * UNITS), {"symbol": marks_in(cells)}
        self.tally["unsigned returns"] += int(np.count_nonzero(is_unsigned := is_return & (units > 0)))
        found["spend"] = np.where(is_unsigned & settings.netting, -units, units)
        if self.currency_column is not None:
            cells = batch.column(str(self.currency_column))
            named_in["currency"] = cells.renamed([text.upper() for text in cells.texts])
        for name, values in named_in.items():
            codes = (self.symbols if name == "symbol" else self.currencies).codes(values)
            found |= {} if settings.rates is None else {name: codes}
        for name in ("discount", "line_discount", "refund"):
            if getattr(settings, f"{name}_column") is not None:
                figures, cells = numbers(f"{name}_column")
                found[name] = np.round(np.abs(figures) * UNITS)  # Some tills write them with a minus.
                self.discount_marks.update(marks_in(cells).texts if name == "discount" else ())
        for name, column in self._checks.items():
            cells = batch.column(column)
            found[name] = (
                cells.spread(amounts_in(cells), np.nan) * UNITS * (quantity if name == "list" else 1)
            )
        return found | {"bought": ~(is_return | (units < 0))}

    @property
    def held_currencies(self) -> tuple[str, list[str]]:
        """Whether a ``currency`` column or the amounts' ``symbol`` tells them apart, and their names."""
        if len(self.symbols) > len(self.currencies):
            return "symbol", self.symbols.texts.to_pylist()
        return "currency", self.currencies.texts.to_pylist()

    @property
    def mixes_currencies(self) -> bool:
        figure, held = self.held_currencies
        return len(held) > 1 and self.settings.rates is None and (self.settings.netting or figure == "symbol")

    def settle(self) -> None:
        """Fills in the units of discounts and refunds, by the first rows and the first that have any."""
        settings = self.settings
        if self.mixes_currencies and settings.measure == "spend":
            raise currencies.question(self.held_currencies[1], settings)
        if not self._judged:
            return
        rows = np.concatenate([np.arange(_JUDGED_ROWS), *self._judged.values()])
        tables = [table.filter(np.isin(table["row"].to_numpy(), rows)) for table in self._tables()]
        sales = self._sales(pa.concat_tables(tables))
        if "discount" in self._judged:
            settings = replace(
                settings, discount_unit=deductions.discount_unit(sales, settings, self.discount_marks)
            )
        if "refund" in self._judged:
            settings = replace(settings, refund_unit=deductions.refund_unit(sales, settings))
        self.settings = settings

    def _tables(self) -> Iterator[pa.Table]:
        for part in range(self.n_parts):
            report("Adding up the lines", part / self.n_parts)
            yield pa.concat_tables(self.store[batch * self.n_parts + part] for batch in range(self._batches))

    def _sales(self, lines: pa.Table) -> Sales:
        return Sales(lines, self.settings.missing or (), self.settings.customer_column is None)

    def _netted(self, lines: pa.Table) -> pa.Table:
        """The lines that have a row, with their net money, and with `stands` false for cancelled ones."""
        sales, known = self._sales(lines), {name: own.texts for name, own in self.statuses.items()}
        rates = currencies.rates_of(sales, *self.held_currencies, self.settings) if self.has_money else 1.0
        money, gone, tally = netted(sales, self.settings, known, rates)
        placed = sales["row"] >= 0
        self.tally.update(tally)
        self.tally["no row money"] += int(money[~placed].sum())
        self.tally["returns"] += int(np.count_nonzero(~sales["bought"] & placed & ~gone))
        self.tally["returns money"] += int(money[placed & (money < 0)].sum())
        if self.has_money:
            lines = lines.drop_columns("spend").append_column("spend", pa.array(money))
        lines = lines.append_column("stands", pa.array(~gone))
        return lines if placed.all() else lines.filter(placed)

    def totals(self, item_of: np.ndarray, category_of: np.ndarray, day_of: np.ndarray) -> Totals:
        """`item_of` and `day_of` go by registered text, with a last place for a missing cell."""
        parts = [
            self._part(part, self._netted(lines), item_of, category_of, day_of)
            for part, lines in enumerate(self._tables())
        ]
        names = list(parts[0].matrices)
        return Totals(
            np.concatenate([part.rows for part in parts]),
            {name: sparse.vstack([part.matrices.pop(name) for part in parts], "csr") for name in names},
            np.concatenate([part.trips for part in parts]),
            np.concatenate([part.last_day for part in parts]),
            {name: np.hstack([part.held[name] for part in parts]) for name in parts[0].held},
            np.concatenate([part.standing for part in parts]),
        )

    def _part(
        self, part: int, lines: pa.Table, item_of: np.ndarray, category_of: np.ndarray, day_of: np.ndarray
    ) -> Totals:
        own = np.arange(part, len(self.rows), self.n_parts)
        rows = lines["row"].to_numpy() // self.n_parts
        held = {name: moments(rows, lines[f"held {name}"].to_numpy(), len(own)) for name in self.numbers}
        held |= {
            name: _commonest(rows, lines[f"held {name}"].to_numpy(), known, len(own))
            for name, known in self.held.items()
        }
        if not (stands := lines["stands"].to_numpy()).all():
            lines, rows = lines.filter(stands), rows[stands]
        items = item_of[lines["item"].to_numpy()]
        bought, shape = lines["bought"].to_numpy(), (len(own), len(category_of))
        matrices = {
            name: sparse.csr_array((lines[name].to_numpy(), (rows, items)), shape)
            for name in ("spend", "quantity")
            if name in lines.column_names and (name == "spend" or self.settings.measure != "spend")
        }
        matrices["returns"] = sparse.csr_array((~bought[~bought], (rows[~bought], items[~bought])), shape)
        days = day_of[lines["day"].to_numpy()] if "day" in lines.column_names else np.full(len(rows), np.nan)
        trips, owners = _numbered_pairs(rows[bought], self._trips(lines, days)[bought])
        np.fmax.at(last_day := np.full(len(own), np.nan), rows[bought], days[bought])
        if self.settings.measure != "spend":
            matrices["purchases"] = _once_a_trip(trips, owners, items[bought], shape)
            shape = (len(own), int(category_of.max()) + 1)
            matrices["category purchases"] = _once_a_trip(trips, owners, category_of[items[bought]], shape)
        trips, standing = (np.bincount(each, minlength=len(own)) for each in (owners, rows))
        return Totals(own, matrices, trips, last_day, held, standing)

    def _trips(self, lines: pa.Table, days: np.ndarray) -> np.ndarray:
        """What sets a row's trips apart: the order, or without one the day, or else each line."""
        if self.settings.customer_column is None:
            return np.zeros(len(days), np.int64)
        known = np.isfinite(days)
        trips = np.arange(len(days))
        trips[known] = len(days) + days[known] - days[known].min(initial=0)
        if "order" not in lines.column_names:
            return trips
        orders = values_in(lines["order"].combine_chunks(), self.settings.missing or (), ".")
        self.tally["no order"] += int(np.count_nonzero(orders.codes < 0))
        return np.where(orders.codes < 0, len(orders.distinct) + trips, orders.codes)


def _numbered_pairs(rows: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A number for each distinct pair, and the row of each such number."""
    pairs = pa.array(rows.astype(np.int64) << 40 | others).dictionary_encode()
    return pairs.indices.to_numpy(), (pairs.dictionary.to_numpy() >> 40).astype(np.int32)


def _once_a_trip(
    trips: np.ndarray, owners: np.ndarray, things: np.ndarray, shape: tuple[int, int]
) -> sparse.csr_array:
    """CSR (rows, things): on how many of its trips a row bought each."""
    once = sparse.csr_array((np.ones(len(trips), bool), (trips, things)), (len(owners), shape[1])).tocoo()
    return sparse.csr_array((np.ones(once.nnz, np.int32), (owners[once.row], once.col)), shape)


def _commonest(rows: np.ndarray, codes: np.ndarray, known: Register, n_rows: int) -> np.ndarray:
    """Of values that are equally common, the first in the alphabet."""
    by_text = np.append(pc.sort_indices(known.texts).to_numpy().astype(np.int64), -1)
    rows, ranks = rows[codes >= 0], np.argsort(by_text[:-1])[codes[codes >= 0]]
    counts = sparse.csr_array((np.ones(len(rows), np.int32), (rows, ranks)), (n_rows, len(by_text))).tocoo()
    order = np.lexsort((counts.col, -counts.data, counts.row))
    holders, firsts = np.unique(counts.row[order], return_index=True)
    commonest = np.full(n_rows, -1)
    commonest[holders] = by_text[counts.col[order[firsts]]]
    return np.stack([commonest, np.bincount(counts.row, minlength=n_rows)])
