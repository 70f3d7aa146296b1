"""A ledger's totals as a data set, with one row for each customer or order."""

from collections import Counter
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
from rock._data.settings import CLASS, ITEM, LEFT_OUT, SALES_COLUMNS, WEIGHT, Settings
from rock._data.values import Coded, text_array
from rock._io.apply.row_numbers import binned_rows
from rock._io.apply.sales import coding
from rock._io.apply.sales.ledger import Ledger
from rock._io.apply.sales.netting import UNITS
from rock._io.apply.sales.plan import Categories, SalesPlan
from rock._io.apply.sales.totals import Totals
from rock._io.grid import TEXT
from rock._io.lines import Lines
from rock._io.names import distinct_names
from rock._io.recoding import attribute_of, renamed

_DIGITS = 6  # Sums in another order differ in the last digit.
_STRAY = 2  # In interquartile ranges from the median.


def part_of(field: str) -> str:
    return field.removesuffix("_column").replace("_", " ")


def dataset_of(
    ledger: Ledger,
    plan: SalesPlan,
    totals: Totals,
    purchases: Purchases,
    sizes: sparse.csr_array,
    lines: Lines,
) -> Dataset:
    """`sizes` are from `sizes_of`, and `lines` serve the reports on the columns."""
    settings, found = plan.settings, plan.categories
    if settings.measure == "presence":
        items = coding.present(sizes, found.names)
    else:
        basis = "spend" if settings.measure == "spend" else f"{purchases.terms.purchase}s"
        items = coding.standing_out(
            coding.shares_of(sizes), dict(settings.usual_shares or ()), found.names, basis
        )
    notes = list(_account(ledger.key, plan, totals.tally, purchases, items))
    names = pd.Index(text_array(ledger.rows.texts.take(totals.rows)))
    held, numbers, schema, weights = _held_back(ledger, plan, totals, notes)
    figures = [(ledger.key, names.array), *_figures(purchases), *(held | numbers).items()]
    headings = distinct_names([heading for heading, _ in figures])
    held_back = pd.DataFrame(held, pd.RangeIndex(len(names)))
    return Dataset(
        name="",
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


def baskets_by_category(dataset: Dataset, found: Categories) -> Dataset:
    items = dataset.items
    shape = (len(found.labels), len(found.names))
    by_item = items.matrix.astype(np.int32)
    held = (by_item @ incidence(np.arange(shape[0]), found.category_of, shape) > 0).astype(np.int32)
    row, level = "order" if dataset.layout == "long" else "basket", str(found.settings.item_level)
    return replace(
        dataset,
        items=replace(coding.present(held, found.names).with_schema(dataset.schema), weights=items.weights),
        purchases=Purchases(
            Terms(row),
            found.labels,
            found.names,
            found.category_of,
            by_item,
            held,
            level,
            is_new=found.is_new,
        ),
    )


def _by_category(by_item: sparse.csr_array, found: Categories) -> sparse.csr_array:
    if found.settings.item_groups is None:
        return by_item
    shape = (len(found.labels), len(found.names))
    return (by_item @ incidence(np.arange(shape[0]), found.category_of, shape)).sorted_indices()


def purchases_of(plan: SalesPlan, totals: Totals) -> Purchases:
    settings, found, last_day, tally = plan.settings, plan.categories, plan.last_day, totals.tally
    units = None if plan.currencies.are_mixed else totals.matrices.get("spend")
    of_customers = settings.customer_column is not None
    has_trips = of_customers and (settings.order_column, settings.date_column) != (None, None)
    taken_off = {
        "returns": tally["returns"] + tally["unplaced returns"],
        "discounts": tally["discounts"],
        "refunds": tally["refunds"],
        "cancelled orders": tally["cancelled"],
    }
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
        period=_period(plan.days) if of_customers and np.isfinite(last_day) else np.nan,
        unplaced=0.0 if units is None else tally["no row money"] / UNITS,
        currency=plan.currencies.of_totals,
        is_new=found.is_new,
        net_of=tuple(what for what, lines in taken_off.items() if lines),
        is_gross=settings.discount_unit == "unknown" or bool(plan.unnetted),
    )


def _period(days: np.ndarray) -> float:
    """A stray date far from all others, such as a placeholder, does not lengthen it."""
    days = np.unique(days[~np.isnan(days)])
    low, high = np.quantile(days, [0.25, 0.75])
    return float(np.ptp(days[np.abs(days - np.median(days)) <= _STRAY * (high - low)]) + 1)


def sizes_of(plan: SalesPlan, totals: Totals, purchases: Purchases) -> sparse.csr_array:
    """CSR (rows, categories): how much each row kept of each, by the measure that counts."""
    settings, found, sizes = plan.settings, plan.categories, purchases.by_category
    if settings.measure != "spend":
        sizes = totals.matrices["category purchases"]
        net = totals.matrices.get("quantity", totals.matrices.get("spend"))
        if net is not None and totals.matrices["returns"].nnz:
            cancelled = (totals.matrices["returns"] > 0) > (net > 0)
            kept = _by_category(((totals.matrices["purchases"] > 0) > cancelled).astype(np.int32), found)
            sizes = sizes * (kept > 0)
    return sparse.csr_array(sizes * (found.names != NO_ITEM)) if NO_ITEM in found.names else sizes


def _account(
    key: str, plan: SalesPlan, tally: Counter[str], purchases: Purchases, items: Items
) -> Iterator[Note]:
    """Where every line and all the money went."""
    settings, currencies, row = plan.settings, plan.currencies, purchases.row

    def money(amount: float) -> str:
        return "" if purchases.spend is None else purchases.money(amount)

    spend = np.zeros(len(items)) if purchases.spend is None else purchases.spend
    total = money(spend.sum() + purchases.unplaced)
    total += " gross" if total and purchases.is_gross else ""
    yield Note("rows of lines", key, count=tally["lines"], rows=len(items), row=row, money=total)
    if currencies.rates is not None:
        yield Note("converted currencies", names=settings.rates or (), currency=purchases.currency)
    elif len(held := currencies.held) > 1:
        yield Note("money left out" if currencies.are_mixed else "several currencies", names=held)
    if purchases.spend is not None:
        yield from _deductions(plan, tally, purchases)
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


def _deductions(plan: SalesPlan, tally: Counter[str], purchases: Purchases) -> Iterator[Note]:
    settings = plan.settings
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
    if plan.unnetted:
        yield Note("amounts as written", names=plan.unnetted)


def _held_back(
    ledger: Ledger, plan: SalesPlan, totals: Totals, notes: list[Note]
) -> tuple[dict[str, object], dict[str, np.ndarray], dict[str, Attribute], np.ndarray | None]:
    """Each row's values or bins, the numbers behind the bins, the schema and the weights."""
    settings, weights = plan.settings, None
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
            numbers[name] = _of_standing_lines(figures, is_averaged=name in plan.averaged)
            column, values = binned_rows(column, numbers[name], settings)
            if count := ledger.tally[f"held {name}"]:
                notes.append(Note("unread numbers", name, count=count))
        else:
            values = renamed(Coded(figures[0], ledger.held[name].texts).renamed(plan.spellings[name]), column)
            if count := int(np.count_nonzero(figures[1] > 1)):
                notes.append(Note("differs within rows", name, count=count))
        held[name], schema[name] = values.as_text(), attribute_of(column)
    return held, numbers, schema, weights


def _of_standing_lines(figures: np.ndarray, *, is_averaged: bool) -> np.ndarray:
    """A row whose lines were all cancelled has a sum of 0, and keeps a mean such as its age."""
    all_sums, all_counts, _, _, sums, counts = figures
    if is_averaged:
        return np.round(np.where(counts > 0, ratio(sums, counts), ratio(all_sums, all_counts)), _DIGITS)
    return np.round(np.where(all_counts > 0, sums, np.nan), _DIGITS)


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
        yield ColumnReport(name, role, column.why, len(values.distinct), missing, values.commonest())
