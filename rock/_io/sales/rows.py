"""A ledger's totals as a data set, with one row for each customer or order."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from rock._base.errors import RockError
from rock._base.messages import Setting
from rock._base.wording import quoted, rounded
from rock._data.counts import ratio
from rock._data.dataset import ColumnReport, Dataset
from rock._data.items import Items, incidence
from rock._data.notes import Note
from rock._data.purchases import NO_ITEM, Purchases, Terms
from rock._data.schema import Attribute
from rock._data.settings import CLASS, ITEM, LEFT_OUT, SALES_COLUMNS, WEIGHT, Settings, UsualShares
from rock._io.apply.row_numbers import binned_rows, summarised
from rock._io.grid import TEXT
from rock._io.infer import roles
from rock._io.lines import Lines
from rock._io.names import distinct_names
from rock._io.recoding import attribute_of, renamed
from rock._io.sales import coding, currencies, dates, statuses
from rock._io.sales.cells import Batch
from rock._io.sales.ledger import Ledger, Totals
from rock._io.sales.lookups import Categories, Lookup, categorised
from rock._io.sales.netting import UNITS
from rock._io.sales.proposal import deductions_among, part_of
from rock._io.spelling import respelled, usual_spellings
from rock._io.values import Coded, coded, text_array

_BATCH_LINES = 500_000


def whole(lines: Lines, settings: Settings, name: str, lookup: Lookup | None) -> Dataset:
    """From lines that are all in memory. Orders are exported by their lines, so those are kept."""
    ledger = Ledger(settings, lines.names)
    for first in range(0, max(1, len(lines)), _BATCH_LINES):
        part = replace(lines, grid=lines.grid.between(first, first + _BATCH_LINES))
        ledger.add(Batch.of(part, ledger.needed))
    dataset = replace(dataset_of(ledger, lines, name, lookup), missing_markers=lines.marker_counts())
    if settings.customer_column is not None:
        return dataset
    keys = ledger.keys(Batch.of(lines, [ledger.key]))
    rows = keys.spread(dataset.row_names.get_indexer(pd.Index(text_array(keys.distinct))), -1).astype(
        np.int64
    )
    return replace(dataset, original=lines.as_typed(lines.names, lines.block), row_of_line=rows)


def dataset_of(ledger: Ledger, lines: Lines, name: str, lookup: Lookup | None) -> Dataset:
    """The reports on the columns are of `lines`, which for a streamed file are its first."""
    notes = list[Note]()
    for column, known in ((ledger.key, ledger.rows), (ledger.settings.item_column, ledger.items)):
        if not len(known):
            raise RockError(f"{quoted(str(column))} is empty on every line. Choose another column.")
    ledger.settle()
    days, last_day = _days(ledger, notes)
    settings, spelled = _spelled_items(ledger, notes)
    own_names = ledger.item_names.commonest([spelled.texts[code] for code in spelled.codes.tolist()])
    found = categorised(spelled.texts, own_names, settings, lookup, notes)
    totals = _in_order(ledger, ledger.totals(spelled.codes, found.category_of, np.append(days, np.nan)))
    if not totals.standing.any():
        raise statuses.nothing_left()
    purchases = _purchases(ledger, totals, found, last_day)
    settings, items = _coded(found, totals, purchases)
    notes += _account(ledger, purchases, items, settings)
    names = pd.Index(text_array(ledger.rows.texts.take(totals.rows)))
    held, numbers, schema, weights = _held_back(ledger, totals, notes)
    figures = [(ledger.key, names.array), *_figures(purchases), *(held | numbers).items()]
    headings = distinct_names([heading for heading, _ in figures])
    held_back = pd.DataFrame(held, pd.RangeIndex(len(names)))
    return Dataset(
        name=name,
        layout="long",
        settings=settings,
        digest="",
        items=replace(items.with_schema({**items.vocabulary.schema, **schema}), weights=weights),
        table=None,
        classes=held_back[settings.class_column] if settings.class_column in held else None,
        held_back=held_back,
        row_names=names,
        original=pd.DataFrame(dict(zip(headings, (_as_text(cells) for _, cells in figures), strict=True))),
        row_of_line=np.arange(len(names)),
        notes=tuple(notes),
        columns=tuple(_reports(lines, settings)),
        held_back_numbers=numbers,
        purchases=purchases,
        item_levels=found.levels,
    )


def _spelled_items(ledger: Ledger, notes: list[Note]) -> tuple[Settings, Coded]:
    """The item of each registered text and, last, of a missing cell. Items are in alphabetical order."""
    settings, texts = ledger.settings, ledger.items.texts.to_pylist()
    column = next(column for column in settings.columns if column.name == settings.item_column)
    keep_case = roles.keeps_case(column, settings)
    if column.spellings is None:
        column = replace(column, spellings=usual_spellings(texts, ledger.items.counts, keep_case))
        columns = tuple(column if other.name == column.name else other for other in settings.columns)
        settings = replace(settings, columns=columns)
    spelled = respelled(texts, column.spellings or (), keep_case)
    if merges := [
        (column.name, old, new) for old, new in zip(texts, spelled, strict=True) if old.split() != new.split()
    ]:
        notes.append(Note("merged spellings", names=merges))
    items = renamed(coded([*spelled, NO_ITEM]), column)
    order = pc.sort_indices(items.distinct).to_numpy()
    return settings, Coded(np.argsort(order).astype(np.int32)[items.codes], items.distinct.take(order))


def _days(ledger: Ledger, notes: list[Note]) -> tuple[np.ndarray, float]:
    """Each registered date's day, and the last. Without a known order of day and month there is no last."""
    settings, texts = ledger.settings, ledger.days.texts.to_pylist()
    if (name := settings.date_column) is None:
        return np.empty(0), np.nan
    days, swapped = (dates.day_numbers(texts, day_first) for day_first in (False, True))
    is_known = True
    if not np.array_equal(days, swapped, equal_nan=True) or dates.proven_day_first(texts) is not None:
        if (day_first := dates.proven_day_first(texts)) is None:
            day_first = settings.day_first
        if day_first is None:
            day_first = dates.likely_day_first(texts, ledger.orders_of_days)
            notes.append(Note("doubtful dates", name, day_first=day_first))
        elif settings.day_first not in (None, day_first):
            notes.append(Note("other order of dates", name, day_first=day_first))
        ledger.settings = replace(settings, day_first=day_first)
        days, is_known = swapped if day_first else days, day_first is not None
    if undated := ledger.tally["lines"] - ledger.days.counts[~np.isnan(days)].sum():
        notes.append(Note("undated lines", name, count=undated))
    return days, np.fmax.reduce(days, initial=-np.inf) if is_known else np.nan


def _in_order(ledger: Ledger, totals: Totals) -> Totals:
    """Orders stand as in the file, less cancelled ones. Customers are sorted, so that shuffled lines give
    the same clusters."""
    order = np.argsort(totals.rows)
    order = order[totals.standing[order] > 0]
    if ledger.settings.customer_column is not None:
        names = ledger.rows.texts.take(totals.rows)
        keys = pa.table({"length": pc.utf8_length(names), "name": names})
        order = pc.sort_indices(keys, [("length", "ascending"), ("name", "ascending")]).to_numpy()
    matrices = {name: totals.matrices.pop(name)[order] for name in list(totals.matrices)}
    held = {name: figures[:, order] for name, figures in totals.held.items()}
    trips, last_day, standing = totals.trips[order], totals.last_day[order], totals.standing[order]
    return Totals(totals.rows[order], matrices, trips, last_day, held, standing)


def _by_category(by_item: sparse.csr_array, found: Categories) -> sparse.csr_array:
    if found.settings.item_groups is None:
        return by_item
    shape = (len(found.labels), len(found.names))
    return (by_item @ incidence(np.arange(shape[0]), found.category_of, shape)).sorted_indices()


def _purchases(ledger: Ledger, totals: Totals, found: Categories, last_day: float) -> Purchases:
    settings, units = found.settings, None if ledger.mixes_currencies else totals.matrices.get("spend")
    of_customers = settings.customer_column is not None
    has_trips = of_customers and (settings.order_column, settings.date_column) != (None, None)
    taken_off = {"discounts": "discounts", "refunds": "refunds", "cancelled": "cancelled orders"}
    as_written = not settings.netting and settings.discount_column is None
    if units is None:
        by_item, by_category = totals.matrices["purchases"], totals.matrices["category purchases"]
    else:
        by_item = units / UNITS
        by_category = by_item if settings.item_groups is None else _by_category(units, found) / UNITS
    return Purchases(
        Terms.for_column(settings.customer_column, has_trips=has_trips) if of_customers else Terms("order"),
        found.labels,
        found.names,
        found.category_of,
        by_item,
        by_category,
        "" if settings.item_groups is None else str(settings.item_level),
        spend=None if units is None else units.sum(axis=1) / UNITS,
        trips=totals.trips.astype(float) if has_trips else None,
        recency=last_day - totals.last_day if of_customers and np.isfinite(last_day) else None,
        unplaced=0.0 if units is None else ledger.tally["no row money"] / UNITS,
        currency=currencies.currency_of(
            settings, ledger.held_currencies[1], ledger.symbols.texts.to_pylist()
        ),
        is_new=found.is_new,
        net_of=("returns", *(what for name, what in taken_off.items() if ledger.tally[name])),
        is_gross=settings.discount_unit == "unknown"
        or (as_written and bool(deductions_among(ledger.present))),
    )


def _coded(found: Categories, totals: Totals, purchases: Purchases) -> tuple[Settings, Items]:
    settings, sizes = found.settings, purchases.by_category
    if settings.measure != "spend":
        sizes = totals.matrices["category purchases"]
        net = totals.matrices.get("quantity", totals.matrices.get("spend"))
        if net is not None and totals.matrices["returns"].nnz:
            cancelled = (totals.matrices["returns"] > 0) > (net > 0)
            kept = _by_category(((totals.matrices["purchases"] > 0) > cancelled).astype(np.int32), found)
            sizes = sizes * (kept > 0)
    if NO_ITEM in found.names:
        sizes = sparse.csr_array(sizes * (found.names != NO_ITEM))
    if settings.measure == "presence":
        return settings, coding.present(sizes, found.names)
    shares = coding.shares_of(sizes)
    if settings.usual_shares is None:
        settings = replace(settings, usual_shares=UsualShares(coding.usual_shares(shares, found.names)))
    basis = "spend" if settings.measure == "spend" else f"{purchases.terms.purchase}s"
    return settings, coding.standing_out(shares, dict(settings.usual_shares or ()), found.names, basis)


def _account(ledger: Ledger, purchases: Purchases, items: Items, settings: Settings) -> Iterator[Note]:
    """Where every line and all the money went."""
    tally, row = ledger.tally, purchases.row

    def money(amount: float) -> str:
        return "" if purchases.spend is None else purchases.money(amount)

    spend = np.zeros(len(items)) if purchases.spend is None else purchases.spend
    total = money(spend.sum() + purchases.unplaced)
    total += " gross" if total and purchases.is_gross else ""
    yield Note("rows of lines", ledger.key, count=tally["lines"], rows=len(items), row=row, money=total)
    if settings.rates is not None and ledger.has_money:
        yield Note("converted currencies", names=settings.rates, currency=purchases.currency)
    elif len(held := sorted(ledger.held_currencies[1])) > 1:
        yield Note("money left out" if ledger.mixes_currencies else "several currencies", names=held)
    if purchases.spend is not None:
        yield from _deductions(ledger, purchases)
    yield Note("measure", measure=settings.measure, **purchases.terms._asdict())
    if (
        settings.usual_shares
        and len(purchases.categories) - 1 > len(settings.usual_shares) == coding.MOST_CATEGORIES
    ):
        yield Note("most varied", count=len(settings.usual_shares), level=purchases.level)
    if coding.is_long_tail(settings.usual_shares or ()):
        yield Note("long tail", level=purchases.level)
    empty = items.sizes == 0
    kinds = {
        "unplaced lines": (tally["no row"], purchases.unplaced),
        "netted returns": (tally["returns"], tally["returns money"] / UNITS),
        "cancelled orders": (tally["cancelled"], tally["cancelled money"] / UNITS),
        "rows without purchases": (np.count_nonzero(empty), spend[empty].sum()),
    }
    for kind, (count, amount) in kinds.items():
        if count:
            yield Note(kind, count=count, row=row, money=money(amount))
    plain = {
        "no item": "lines without item",
        "no amount": "lines without amount",
        "no order": "lines without trip",
        "unsigned returns": "signed returns" if settings.netting else "unsigned returns",
    }
    yield from (Note(kind, count=tally[own]) for own, kind in plain.items() if tally[own])


def _deductions(ledger: Ledger, purchases: Purchases) -> Iterator[Note]:
    settings, tally = ledger.settings, ledger.tally
    for name in ("discount", "refund"):
        column, unit = getattr(settings, f"{name}_column"), getattr(settings, f"{name}_unit")
        if count := tally[f"{name}s"]:
            money = purchases.money(tally[f"{name}s money"] / UNITS)
            column = column if unit else settings.line_discount_column or column
            yield Note(f"netted {name}s", column, count=count, money=money, unit=unit or "amount")
        elif column is not None and unit == "included":
            yield Note("net already", column, choice=f"{name}_unit")
        elif column is not None and unit == "unknown":
            yield Note("gross amounts", column)
    if purchases.is_gross and not settings.netting:
        yield Note("amounts as written", names=deductions_among(ledger.present))


def _held_back(
    ledger: Ledger, totals: Totals, notes: list[Note]
) -> tuple[dict[str, object], dict[str, np.ndarray], dict[str, Attribute], np.ndarray | None]:
    """Each row's values or bins, the numbers behind the bins, the schema and the weights."""
    settings, weights = ledger.settings, None
    held, numbers, schema = dict[str, object](), {}, {}
    for column in (column for column in settings.columns if column.name in totals.held):
        name, figures = str(column.name), totals.held[str(column.name)]
        if column.role == WEIGHT:
            weights = ratio(figures[0], figures[1])
            if (figures[2] < 0).any() or ledger.tally[f"held {name}"] or not (weights > 0).any():
                raise RockError(
                    f"The weight {quoted(name)} is negative or no number on some lines. Give every "
                    "row a weight of 0 or more, or leave that column out",
                    Setting("ignore", name),
                    ".",
                )
            if gaps := np.count_nonzero(np.isnan(weights)):
                weights = np.where(np.isnan(weights), np.nanmean(weights), weights)
                notes.append(Note("rows without weight", name, count=gaps))
            continue
        if name in ledger.numbers:
            numbers[name] = summarised(name, figures, settings, notes)
            column, values = binned_rows(column, numbers[name], settings)
            if count := ledger.tally[f"held {name}"]:
                notes.append(Note("unread numbers", name, count=count))
        else:
            known = ledger.held[name]
            texts, keep_case = known.texts.to_pylist(), roles.keeps_case(column, settings)
            spelled = respelled(texts, usual_spellings(texts, known.counts, keep_case), keep_case)
            values = renamed(Coded(figures[0], known.texts).renamed(spelled), column)
            if count := int(np.count_nonzero(figures[1] > 1)):
                notes.append(Note("differs within rows", name, count=count))
        held[name], schema[name] = values.as_text(), attribute_of(column)
    return held, numbers, schema, weights


def _figures(purchases: Purchases) -> Iterator[tuple[str, np.ndarray]]:
    if purchases.spend is not None:
        yield purchases.called("spend"), purchases.spend
    if purchases.trips is not None:
        yield f"{purchases.terms.trip}s", purchases.trips
        if purchases.spend is not None:
            yield (
                purchases.called(purchases.terms.trip_value),
                rounded(ratio(purchases.spend, purchases.trips), 2),
            )
    if purchases.recency is not None:
        yield purchases.terms.recency, purchases.recency


def _as_text(cells: object) -> pd.api.extensions.ExtensionArray:
    """Arrow would write very large and very small numbers with an exponent."""
    texts = pa.array(cells, from_pandas=True).cast(TEXT).fill_null("")
    if isinstance(cells, np.ndarray) and (vast := pc.match_substring(texts, "e")).true_count:
        spelled = map(
            partial(np.format_float_positional, trim="-"), cells[vast.to_numpy(zero_copy_only=False)]
        )
        texts = pc.replace_with_mask(texts, vast, pa.array(spelled, TEXT))
    return text_array(texts)


def _reports(lines: Lines, settings: Settings) -> Iterator[ColumnReport]:
    parts = {getattr(settings, field): part_of(field) for field in SALES_COLUMNS}
    parts |= dict.fromkeys(settings.status_columns, "status")
    for column in (column for column in settings.columns if column.name in lines.positions):
        name, values = str(column.name), lines.column(str(column.name))
        role = parts[name] if name in parts and column.role in (ITEM, LEFT_OUT) else str(column.role)
        role = CLASS if name == settings.class_column else role
        missing = len(values) - values.filled
        yield ColumnReport(name, role, column.reason, len(values.distinct), missing, values.commonest())
