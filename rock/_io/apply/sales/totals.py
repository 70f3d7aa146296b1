"""Nets a ledger's lines by a plan, and sums them for each row, one part at a time."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from rock._data.settings import Settings
from rock._io.apply.row_numbers import moments
from rock._io.apply.sales.cells import values_in
from rock._io.apply.sales.ledger import Ledger, Register
from rock._io.apply.sales.netting import netted
from rock._io.apply.sales.plan import SalesPlan
from rock._io.apply.sales.statuses import nothing_left


@dataclass
class Totals:
    """Sums for some rows. Each matrix has a line, and each array a place, for each of `rows`.

    `matrices` has ``returns`` and any ``spend`` by item. Unless spend counts, it also has ``purchases``,
    any ``quantity``, and ``category purchases``. `held` has a held-back number's `moments`, or any other
    column's commonest value and how many values it has. `standing` counts the lines that were not cancelled.
    `tally` counts lines and money, in `UNITS`, by what became of them.
    """

    rows: np.ndarray
    matrices: dict[str, sparse.csr_array]
    trips: np.ndarray
    last_day: np.ndarray
    held: dict[str, np.ndarray]
    standing: np.ndarray
    tally: Counter[str]


def totals_of(ledger: Ledger, plan: SalesPlan) -> Totals:
    tally = Counter(ledger.tally)
    parts = [
        _part(ledger, plan, part, _netted(ledger, plan, lines, tally), tally)
        for part, lines in enumerate(ledger.parts())
    ]
    rows, trips, last_day, standing = (
        np.concatenate([getattr(part, name) for part in parts])
        for name in ("rows", "trips", "last_day", "standing")
    )
    if not standing.any():
        raise nothing_left()
    order, names = _order(ledger, rows, standing), list(parts[0].matrices)
    matrices = {n: sparse.vstack([part.matrices.pop(n) for part in parts], "csr")[order] for n in names}
    held = {name: np.hstack([part.held[name] for part in parts])[:, order] for name in parts[0].held}
    return Totals(rows[order], matrices, trips[order], last_day[order], held, standing[order], tally)


def _order(ledger: Ledger, rows: np.ndarray, standing: np.ndarray) -> np.ndarray:
    """Orders stand as in the file, less cancelled ones. Customers are sorted, so that shuffled lines give
    the same clusters."""
    if ledger.settings.customer_column is None:
        order = np.argsort(rows)
        return order[standing[order] > 0]
    names = ledger.rows.texts.take(rows)
    keys = pa.table({"length": pc.utf8_length(names), "name": names})
    return pc.sort_indices(keys, [("length", "ascending"), ("name", "ascending")]).to_numpy()


def _netted(ledger: Ledger, plan: SalesPlan, lines: pa.Table, tally: Counter[str]) -> pa.Table:
    """The lines that have a row."""
    sales = ledger.sales(lines)
    if (name := ledger.evidence_of(plan.settings.line_discount_column)) is not None:
        sales = sales.changed(line_discount=np.round(np.abs(sales[name])))
    sales, taken_off = netted(sales, plan.settings, plan.currencies)
    placed, money = sales["row"] >= 0, sales["spend"] if "spend" in sales else np.zeros(len(sales))
    tally.update(taken_off)
    tally["no row"] += int(np.count_nonzero(~placed))
    tally["no row money"] += int(money[~placed].sum())
    tally["no item"] += int(np.count_nonzero(placed & (sales["item"] < 0)))
    tally["returns"] += int(np.count_nonzero(~sales["bought"] & placed & sales["stands"]))
    tally["returns money"] += int(money[placed & (money < 0)].sum())
    tally["unplaced returns"] += int(np.count_nonzero(money[~placed] < 0))
    return sales.table if placed.all() else sales.table.filter(placed)


def _part(ledger: Ledger, plan: SalesPlan, part: int, lines: pa.Table, tally: Counter[str]) -> Totals:
    settings, category_of = plan.settings, plan.categories.category_of
    own = np.arange(part, len(ledger.rows), ledger.n_parts)
    rows, stands = lines["row"].to_numpy() // ledger.n_parts, lines["stands"].to_numpy()
    held = {n: _moments(rows, lines[f"held {n}"].to_numpy(), stands, len(own)) for n in ledger.numbers}
    held |= {
        name: _commonest(rows, lines[f"held {name}"].to_numpy(), known, len(own))
        for name, known in ledger.held.items()
    }
    if not stands.all():
        lines, rows = lines.filter(stands), rows[stands]
    items = plan.items.codes[lines["item"].to_numpy()]
    bought, shape = lines["bought"].to_numpy(), (len(own), len(category_of))
    matrices = {
        name: sparse.csr_array((lines[name].to_numpy(), (rows, items)), shape)
        for name in ("spend", "quantity")
        if name in lines.column_names and (name == "spend" or settings.measure != "spend")
    }
    matrices["returns"] = sparse.csr_array((~bought[~bought], (rows[~bought], items[~bought])), shape)
    days = plan.days[lines["day"].to_numpy()] if "day" in lines.column_names else np.full(len(rows), np.nan)
    trips, owners = _numbered_pairs(rows[bought], _trips(lines, days, settings, tally)[bought])
    np.fmax.at(last_day := np.full(len(own), np.nan), rows[bought], days[bought])
    if settings.measure != "spend":
        matrices["purchases"] = _once_a_trip(trips, owners, items[bought], shape)
        shape = (len(own), int(category_of.max()) + 1)
        matrices["category purchases"] = _once_a_trip(trips, owners, category_of[items[bought]], shape)
    trips, standing = (np.bincount(each, minlength=len(own)) for each in (owners, rows))
    return Totals(own, matrices, trips, last_day, held, standing, tally)


def _moments(rows: np.ndarray, numbers: np.ndarray, stands: np.ndarray, n_rows: int) -> np.ndarray:
    """(6, rows): the `moments` of all lines, and the sum and count of those that stand."""
    of_all = moments(rows, numbers, n_rows)
    return np.vstack(
        [of_all, (of_all if stands.all() else moments(rows[stands], numbers[stands], n_rows))[:2]]
    )


def _trips(lines: pa.Table, days: np.ndarray, settings: Settings, tally: Counter[str]) -> np.ndarray:
    """What sets a row's trips apart: the order, or without one the day, or else each line."""
    if settings.customer_column is None:
        return np.zeros(len(days), np.int64)
    known = np.isfinite(days)
    trips = np.arange(len(days))
    trips[known] = len(days) + days[known] - days[known].min(initial=0)
    if "order" not in lines.column_names:
        return trips
    orders = values_in(lines["order"].combine_chunks(), settings.missing or (), ".")
    tally["no order"] += int(np.count_nonzero(orders.codes < 0))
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
