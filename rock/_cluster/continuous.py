"""The continuous columns of a DataFrame or array, read as numbers with bins, as a file's would be."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rock._data.bins import bin_names, coarsened, edges_of_numbers
from rock._data.encoding import as_items, column_names
from rock._data.sampling import probe_sample
from rock._data.schema import Attribute, Schema
from rock._data.settings import NUMBER, WEIGHT, Settings
from rock._io.frames import Frame
from rock._io.infer import roles
from rock._io.lines import Lines

Edges = Mapping[str, Sequence[float]]

_NUMERIC = {"integer", "floating", "mixed-integer-float", "decimal"}
_MOST_FRACTIONS = 5
_JUDGED_ROWS = 5000


def with_numbers_found(data: Any, categories: Collection[Any] = ()) -> Any:
    """A table with continuous columns as `Items`, and any other data as it is. `categories` stay so."""
    if not _is_table(data):
        return data
    table, usual, kept, edges = pd.DataFrame(data), Settings(), set(map(str, categories)), {}
    for name, (_, column) in zip(column_names(table), table.items(), strict=True):
        if name not in kept and _is_continuous(name, column):
            numbers = _numbers(column)
            distinct, counts, _ = coarsened(*np.unique(numbers[~np.isnan(numbers)], return_counts=True))
            edges[name] = edges_of_numbers(distinct, counts, usual.bins, usual.binning)
    return _binned(data, edges)


def with_numbers_as_in(schema: Schema, data: Any) -> Any:
    """Likewise for further rows, with the fitted bins, whose names spell their edges exactly."""
    if not _is_table(data):
        return data
    edges = {
        name: [float(each.rpartition(" ")[2]) for each in attribute.order[:-1]]
        for name, attribute in schema.items()
        if attribute.is_number
    }
    return _binned(data, edges)


def _is_table(data: Any) -> bool:
    return isinstance(data, pd.DataFrame | np.ndarray) and data.ndim == 2


def _is_continuous(name: str, column: pd.Series) -> bool:
    if pd.api.types.infer_dtype(column) not in _NUMERIC:
        return False
    distinct = _numbers(column.drop_duplicates())
    distinct = distinct[~np.isnan(distinct)]
    if (distinct % 1).any():
        return len(distinct) > _MOST_FRACTIONS
    if len(distinct) <= roles.MOST_CODES:
        return False
    # Many whole numbers may still be ids, postcodes, or a scale with codes for no answer.
    cells = column.iloc[probe_sample(len(column), _JUDGED_ROWS)].to_frame(name).reset_index(drop=True)
    return roles.proposed(name, Lines(Frame(cells, Settings()).parsed.grid, [name])).role in (NUMBER, WEIGHT)


def _numbers(column: pd.Series) -> np.ndarray:
    """NaN for a cell that is no finite number."""
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _binned(data: Any, edges: Edges) -> Any:
    """A cell that is no number keeps its text as a value."""
    if not edges:
        return data
    table = pd.DataFrame(data)
    columns = dict(zip(column_names(table), (cells.array for _, cells in table.items()), strict=True))
    numbers, attributes = {}, {}
    for name in (name for name in columns if name in edges):
        cells = pd.Series(columns[name])
        if np.isnan(found := _numbers(cells)).all():
            continue
        names, others = bin_names(edges[name]), np.isnan(found)
        bins = np.array(names, object)[np.searchsorted(edges[name], found)]
        bins[others] = cells[others].to_numpy(object)
        columns[name], numbers[name] = pd.Series(bins, dtype=object), found
        attributes[name] = Attribute(name, "number", order=tuple(names))
    items = as_items(pd.DataFrame(columns))
    return replace(items.with_schema({**items.vocabulary.schema, **attributes}), numbers=numbers)
