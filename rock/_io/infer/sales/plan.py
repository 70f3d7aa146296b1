"""Settles what shows only in all the lines: currencies, units, credit notes, dates and categories."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from rock._base.errors import RockError
from rock._base.wording import quoted
from rock._data.notes import Note
from rock._data.purchases import NO_ITEM
from rock._data.settings import WEIGHT, Settings, UsualShares, keeps_case
from rock._data.spelling import respelled, usual_spellings
from rock._data.values import Coded, coded
from rock._io.apply.sales.coding import MOST_CATEGORIES, shares_of
from rock._io.apply.sales.ledger import Ledger
from rock._io.apply.sales.netting import Sales
from rock._io.apply.sales.plan import SalesPlan
from rock._io.apply.sales.statuses import RETURNED, meanings
from rock._io.apply.sales.totals import Totals
from rock._io.infer.sales import dates, deductions, statuses
from rock._io.infer.sales.currencies import currencies_of
from rock._io.infer.sales.headings import deductions_among
from rock._io.infer.sales.lookups import Lookup, categorised
from rock._io.recoding import renamed

_JUDGED_ROWS = 2_000
_LEAST_COVERED = 0.5
"""With less of the mean share in the most varied categories, the data is a long tail."""


def planned(ledger: Ledger, lookup: Lookup | None, notes: list[Note]) -> SalesPlan:
    settings = ledger.settings
    for column, known in ((ledger.key, ledger.rows), (settings.item_column, ledger.items)):
        if not len(known):
            raise RockError(f"{quoted(str(column))} is empty on every line. Choose another column.")
    currencies = currencies_of(ledger, settings)
    settings = _with_netting(ledger, settings)
    settings, days, last_day = dates.days_of(ledger, settings, notes)
    settings, items = _spelled_items(ledger, settings, notes)
    own_names = ledger.item_names.commonest([items.texts[code] for code in items.codes.tolist()])
    found = categorised(items.texts, own_names, settings, lookup, notes)
    is_as_written = not settings.netting and settings.discount_column is None
    unnetted = tuple(deductions_among(ledger.present)) if is_as_written else ()
    spellings = {}
    for held in (column for column in settings.columns if column.name in ledger.held):
        known, keep_case = ledger.held[str(held.name)], keeps_case(held, settings)
        texts = known.texts.to_pylist()
        spellings[str(held.name)] = respelled(
            texts, usual_spellings(texts, known.counts, keep_case), keep_case
        )
    days = np.append(days, np.nan)
    return SalesPlan(found.settings, items, found, days, last_day, currencies, unnetted, spellings)


def with_summaries(plan: SalesPlan, totals: Totals, notes: list[Note]) -> SalesPlan:
    """Unless told, a held-back number is summed, or counts once if it only repeats, as an age does."""
    settings, averaged = plan.settings, set(map(str, plan.settings.averaged))
    unstated = totals.held.keys() - plan.spellings.keys() - {*settings.summed, *averaged}
    for name in (str(c.name) for c in settings.columns if c.name in unstated and c.role != WEIGHT):
        _, counts, least, greatest = totals.held[name][:4]
        if repeats := not (least < greatest).any() and counts.max(initial=0) > 1:
            averaged.add(name)
        notes.append(Note("repeated number" if repeats else "summed number", name))
    return replace(plan, averaged=frozenset(averaged))


def with_usual_shares(plan: SalesPlan, sizes: sparse.csr_array) -> SalesPlan:
    """With the mean share of each category that forms the clusters. A wholesaler counts as one customer."""
    if plan.settings.measure == "presence" or plan.settings.usual_shares is not None:
        return plan
    shares, names = shares_of(sizes), plan.categories.names
    buyers = max(1, int(np.count_nonzero(np.diff(shares.indptr))))
    means = shares.sum(axis=0) / buyers
    variances = (shares.power(2).sum(axis=0) / buyers - means**2).round(12)
    # What one customer alone buys makes no two customers alike.
    shared = np.bincount(shares.indices, minlength=len(means)) > 1
    ranked = np.lexsort((-variances, ~shared))[:MOST_CATEGORIES]
    if means[ranked].sum() < _LEAST_COVERED:
        ranked = np.arange(len(means))
    usual = sorted((str(names[at]), round(float(means[at]), 9)) for at in ranked if means[at])
    return replace(plan, settings=replace(plan.settings, usual_shares=UsualShares(usual)))


def _with_netting(ledger: Ledger, settings: Settings) -> Settings:
    figures = [name for name in ("discount", "refund") if deductions.is_open(settings, name)]
    figures += [name for name in deductions.FURTHER_DISCOUNTS if name in ledger.evidence]
    returns = {
        f"status {name}": codes
        for name, known in ledger.statuses.items()
        if len(codes := np.flatnonzero(meanings(name, known.texts.to_pylist()) == RETURNED))
    }
    if settings.credit_notes is not None or not ledger.has_money:
        returns = {}
    if not figures and not returns:
        return settings

    def signs(lines: pa.Table) -> Iterable[np.ndarray]:
        yield from (np.abs(lines[name].to_numpy()) > 0 for name in figures)
        yield from (np.isin(lines[name].to_numpy(), codes) for name, codes in returns.items())

    sales = _sample(ledger, signs)
    if returns:
        settings = replace(settings, credit_notes=statuses.are_credit_notes(sales, settings))
    if "discount" in figures:
        settings = deductions.with_discounts(sales, settings, ledger.evidence, ledger.discount_marks)
    if "refund" in figures:
        settings = replace(settings, refund_unit=deductions.refund_unit(sales, settings))
    return settings


def _sample(ledger: Ledger, signs: Callable[[pa.Table], Iterable[np.ndarray]]) -> Sales:
    """The lines of the first rows, and of the first rows that show each sign, however the file was cut up."""
    by_part = [[np.unique(lines["row"].to_numpy()[on]) for on in signs(lines)] for lines in ledger.parts()]
    firsts = (np.unique(np.concatenate(rows))[:_JUDGED_ROWS] for rows in zip(*by_part, strict=True))
    rows = np.concatenate([np.arange(_JUDGED_ROWS), *firsts])
    return ledger.sales(
        pa.concat_tables(t.filter(np.isin(t["row"].to_numpy(), rows)) for t in ledger.parts())
    )


def _spelled_items(ledger: Ledger, settings: Settings, notes: list[Note]) -> tuple[Settings, Coded]:
    """The item of each registered text and, last, of a missing cell. Items are in alphabetical order."""
    texts = ledger.items.texts.to_pylist()
    column = next(column for column in settings.columns if column.name == settings.item_column)
    keep_case = keeps_case(column, settings)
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
