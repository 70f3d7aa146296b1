"""Gathers order lines that come in batches and in any order.

Each batch is cut down to numbers, and dealt into parts by customer. The parts wait in a list or on
disk, and are summed one at a time. So memory grows with the customers and their distinct items.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Protocol

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rock._base.progress import report
from rock._data.settings import HELD_BACK, SALES_COLUMNS, WEIGHT, Settings
from rock._data.values import Coded
from rock._io.apply.sales.cells import Batch, amounts_in, marks_in, values_in
from rock._io.apply.sales.netting import UNITS, Sales
from rock._io.grid import TEXT
from rock._io.recoding import as_ids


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


class ItemNames:
    """Counts each item's names across batches. A till also writes remarks such as “damaged” there."""

    def __init__(self) -> None:
        self._counts = Counter[tuple[int, str]]()

    def add(self, items: np.ndarray, names: Coded) -> None:
        both = (items >= 0) & (names.codes >= 0)
        pairs = pd.Series(items[both].astype(np.int64) << 32 | names.codes[both]).value_counts(sort=False)
        counts = zip(pairs.index.tolist(), pairs.tolist(), strict=True)
        self._counts.update({(pair >> 32, names.texts[pair & 0xFFFFFFFF]): count for pair, count in counts})

    def commonest(self, texts: list[str]) -> dict[str, str]:
        """By the items' `texts`. Of names that are equally common, the first in the alphabet."""
        ranked = sorted(self._counts, key=lambda pair: (-self._counts[pair], pair[1]), reverse=True)
        return {texts[item]: name for item, name in ranked}


@dataclass
class Ledger:
    """Call `add` for every batch, and then `close`.

    `present` are the file's columns. `evidence` names further ones, by what they are to inference.
    """

    settings: Settings
    present: list[str]
    evidence: Mapping[str, str] = field(default_factory=dict)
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
        self.currencies, self.discount_marks = {"currency": Register(), "symbol": Register()}, set[str]()
        self.statuses = {str(name): Register() for name in settings.status_columns}
        self.item_names, self.orders_of_days = ItemNames(), list[str]()
        self.has_money = settings.amount_column is not None or settings.price_column is not None
        self.currency_column = settings.currency_column or self.evidence.get("currency")
        self._adopted: list[np.ndarray] = []

    @property
    def needed(self) -> list[str]:
        wanted = {getattr(self.settings, part) for part in (*SALES_COLUMNS, "item_name_column")}
        wanted |= {self.currency_column, *self.statuses, *self.evidence.values(), *self.numbers, *self.held}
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
        self.tally["no key"] += int(np.count_nonzero(rows < 0))
        self._deal(pa.table(lines))

    def _deal(self, lines: pa.Table) -> None:
        rows = lines["row"].to_numpy()
        parts = rows % self.n_parts
        if self.n_parts > 1 and "order" in lines.column_names:
            # Lines without a customer are netted too, so those of one order stay together.
            ids = pc.utf8_trim_whitespace(
                lines["order"].filter(rows < 0).combine_chunks()
            ).dictionary_encode()
            hashes = pd.util.hash_array(ids.dictionary.to_numpy(zero_copy_only=False))
            parts[rows < 0] = (hashes % np.uint64(self.n_parts))[ids.indices.to_numpy()]
        parts = parts.astype(np.uint16)
        order = np.argsort(parts, kind="stable")
        edges = np.searchsorted(parts[order], np.arange(self.n_parts + 1))
        for start, end in pairwise(edges):
            self.store.append(lines.take(order[start:end]))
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
            codes = self.currencies[name].codes(values)
            found |= {} if settings.rates is None else {name: codes}
        for name in ("discount", "line_discount", "refund"):
            if getattr(settings, f"{name}_column") is not None:
                figures, cells = numbers(f"{name}_column")
                found[name] = np.round(np.abs(figures) * UNITS)  # Some tills write them with a minus.
                self.discount_marks.update(marks_in(cells).texts if name == "discount" else ())
        for name, column in self.evidence.items():
            if name == "currency":
                continue
            cells = batch.column(column)
            found[name] = (
                cells.spread(amounts_in(cells), np.nan) * UNITS * (quantity if name == "list" else 1)
            )
        return found | {"bought": ~(is_return | (units < 0))}

    def evidence_of(self, column: object) -> str | None:
        return next((name for name, own in self.evidence.items() if own == column), None)

    def sales(self, lines: pa.Table) -> Sales:
        texts = {name: known.texts for name, known in self.statuses.items()}
        return Sales(lines, self.settings.missing or (), self.settings.customer_column is None, texts)

    def parts(self) -> Iterator[pa.Table]:
        """All the lines of a row are in one part."""
        for part in range(self.n_parts):
            report("Adding up the lines", part / self.n_parts)
            lines = self._stored(part, self._batches)
            if self._adopted:
                gone = self._adopted[part]
                lines = lines.filter(~np.pad(gone, (0, len(lines) - len(gone))))
            yield lines

    def _stored(self, part: int, batches: int) -> pa.Table:
        return pa.concat_tables(self.store[batch * self.n_parts + part] for batch in range(batches))

    def close(self) -> None:
        """Gives an order's lines the customer whom just one of them names, as some shops export them."""
        settings = self.settings
        if not (
            self.tally["no key"] and settings.netting and settings.customer_column and settings.order_column
        ):
            return
        if (owners := self._owners()).empty:
            return
        batches, adopted = self._batches, []
        for part in range(self.n_parts):
            lines = self._stored(part, batches)
            ownerless = self._keys(lines, lines["row"].to_numpy() < 0)
            own = ownerless.merge(owners, left_on="order", right_index=True, suffixes=("", "s"))
            # A till may use a number again on another day.
            own = own[(own.day == own.days) | (own.day < 0)]
            adopted.append(np.isin(np.arange(len(lines)), own.index))
            if len(own):
                rows = pa.array(own.rows.to_numpy(), lines["row"].type)
                self._deal(lines.take(own.index.to_numpy()).set_column(0, "row", rows))
        self._adopted = adopted

    def _owners(self) -> pd.DataFrame:
        """By order, the one line with a customer, for the orders that also have lines without."""
        lacking = [self._keys(t, t["row"].to_numpy() < 0).order.drop_duplicates() for t in self.parts()]
        wanted = pa.array(pd.concat(lacking), TEXT)
        named = []
        for lines in self.parts():
            is_wanted = pc.is_in(pc.utf8_trim_whitespace(lines["order"]), wanted).to_numpy()
            named.append(self._keys(lines, is_wanted & (lines["row"].to_numpy() >= 0)))
        return pd.concat(named).drop_duplicates("order", keep=False).set_index("order")

    def _keys(self, lines: pa.Table, among: np.ndarray) -> pd.DataFrame:
        """The order, row and day of some lines that have an order, by their places."""
        lines = lines.filter(among)
        orders = values_in(lines["order"].combine_chunks(), self.settings.missing or (), ".")
        days = lines["day"].to_numpy() if "day" in lines.column_names else -1
        keys = {"order": orders.as_text(), "row": lines["row"].to_numpy(), "day": days}
        return pd.DataFrame(keys, np.flatnonzero(among))[orders.codes >= 0]
