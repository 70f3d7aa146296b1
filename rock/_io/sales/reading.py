"""Order lines or baskets to a data set: gather the lines, infer the plan, and apply it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from rock._base.errors import RockError
from rock._data.dataset import Dataset
from rock._data.items import BASKET
from rock._data.notes import Note
from rock._data.settings import Settings
from rock._data.values import text_array
from rock._io.apply.left_out_items import are_left_out
from rock._io.apply.sales import rows
from rock._io.apply.sales.cells import Batch, values_in
from rock._io.apply.sales.ledger import ItemNames, Ledger
from rock._io.apply.sales.totals import totals_of
from rock._io.grid import TEXT
from rock._io.infer.sales.lookups import Lookup, categorised
from rock._io.infer.sales.parts import evidence_among
from rock._io.infer.sales.plan import planned, with_summaries, with_usual_shares
from rock._io.lines import Lines

BATCH_LINES = 500_000


def whole(lines: Lines, settings: Settings, name: str, lookup: Lookup | None) -> Dataset:
    """From lines that are all in memory. Orders are exported by their lines, so those are kept."""
    ledger = Ledger(settings, lines.names, evidence_among(lines, settings))
    for first in range(0, max(1, len(lines)), BATCH_LINES):
        part = replace(lines, grid=lines.grid.between(first, first + BATCH_LINES))
        ledger.add(Batch.of(part, ledger.needed))
    dataset = replace(of_ledger(ledger, lines, name, lookup), missing_markers=lines.marker_counts())
    if settings.customer_column is not None:
        return dataset
    keys = ledger.keys(Batch.of(lines, [ledger.key]))
    own = keys.spread(dataset.row_names.get_indexer(pd.Index(text_array(keys.distinct))), -1)
    return replace(
        dataset, original=lines.as_typed(lines.names, lines.block), row_of_line=own.astype(np.int64)
    )


def of_ledger(ledger: Ledger, lines: Lines, name: str, lookup: Lookup | None) -> Dataset:
    """The reports on the columns are of `lines`, which for a streamed file are its first."""
    notes = list[Note]()
    ledger.close()
    plan = planned(ledger, lookup, notes)
    totals = totals_of(ledger, plan)
    purchases = rows.purchases_of(plan, totals)
    sizes = rows.sizes_of(plan, totals, purchases)
    if plan.settings.drop_items:  # Their money still counts in the sales figures.
        sizes = sparse.csr_array(sizes * ~are_left_out(plan.categories.names, plan.settings))
    plan = with_summaries(with_usual_shares(plan, sizes), totals, notes)
    dataset = rows.dataset_of(ledger, plan, totals, purchases, sizes, lines)
    return replace(dataset, name=name, notes=(*notes, *dataset.notes))


def by_category(dataset: Dataset, lookup: Lookup | None) -> Dataset:
    """Baskets, or orders without money, by the categories of their items."""
    vocabulary, notes = dataset.items.vocabulary, list(dataset.notes)
    if vocabulary.attributes != (BASKET,):
        raise RockError("A file of items goes with baskets or order lines, and this data is neither.")
    found = categorised(vocabulary.values.tolist(), _own_names(dataset), dataset.settings, lookup, notes)
    dataset = replace(dataset, settings=found.settings, notes=tuple(notes), item_levels=found.levels)
    return dataset if found.settings.item_groups is None else rows.baskets_by_category(dataset, found)


def _own_names(dataset: Dataset) -> dict[str, str]:
    settings, known = dataset.settings, ItemNames()
    if settings.item_name_column is None:
        return {}
    items, names = (
        values_in(pa.array(dataset.original[column].tolist(), TEXT), settings.missing or (), ".")
        for column in (settings.item_column, settings.item_name_column)
    )
    known.add(items.codes, names)
    return known.commonest(items.texts)
