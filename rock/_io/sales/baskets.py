"""Baskets, or orders without money, by the categories of their items."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from rock._base.errors import RockError
from rock._data.dataset import Dataset
from rock._data.items import BASKET, incidence
from rock._data.purchases import Purchases, Terms
from rock._io.grid import TEXT
from rock._io.sales.cells import values_in
from rock._io.sales.coding import present
from rock._io.sales.lookups import Lookup, categorised
from rock._io.sales.naming import ItemNames


def by_category(dataset: Dataset, lookup: Lookup | None) -> Dataset:
    items, notes = dataset.items, list(dataset.notes)
    if items.vocabulary.attributes != (BASKET,):
        raise RockError("A file of items goes with baskets or order lines, and this data is neither.")
    found = categorised(
        items.vocabulary.values.tolist(), _own_names(dataset), dataset.settings, lookup, notes
    )
    dataset = replace(dataset, settings=found.settings, notes=tuple(notes), item_levels=found.levels)
    if found.settings.item_groups is None:
        return dataset
    shape = (len(found.labels), len(found.names))
    by_item = items.matrix.astype(np.int32)
    held = (by_item @ incidence(np.arange(shape[0]), found.category_of, shape) > 0).astype(np.int32)
    row, level = "order" if dataset.layout == "long" else "basket", str(found.settings.item_level)
    return replace(
        dataset,
        items=replace(present(held, found.names).with_schema(dataset.schema), weights=items.weights),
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
