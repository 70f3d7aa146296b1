"""Turns tables, baskets and sparse matrices into `Items`."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from rock._base.errors import RockError
from rock._data.counts import tick_boxes
from rock._data.dataset import Dataset
from rock._data.items import BASKET, Items, Vocabulary, from_rows, incidence
from rock._data.schema import Attribute, Schema

MISSING_VALUE = "(missing)"
"""The value of a missing cell, where the user wants it to count as one."""

_UNTICKED = "\0"

_ACCEPTED = "a DataFrame or 2-D array (a table), a list of sets or lists (baskets), or a sparse matrix"


def as_items(data: Any) -> Items:
    """Whatever an estimator accepts, as items."""
    if isinstance(data, Items):
        return data
    if isinstance(data, Dataset):
        return data.items
    if isinstance(data, pd.DataFrame):
        return table_items(data).with_schema(declared_schema(data))
    if sparse.issparse(data) and data.ndim == 2:
        rows, columns = data.nonzero()
        return basket_items(rows, columns, data.shape[0])
    if isinstance(data, np.ndarray) and data.ndim == 2:
        return table_items(pd.DataFrame(data))
    if isinstance(data, list | tuple | pd.Series) or (isinstance(data, np.ndarray) and data.ndim == 1):
        return _listed_baskets(list(data))
    raise RockError(f"Expected {_ACCEPTED}, not {type(data).__name__}. To open a file, use rock.read.")


def column_names(table: pd.DataFrame) -> list[str]:
    """As distinct texts, since columns are matched by name."""
    names = [str(name) for name in table.columns]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise RockError(f"The column name {repeated[0]!r} occurs more than once. Give each its own name.")
    return names


def declared_schema(table: pd.DataFrame) -> Schema:
    """An ordered Categorical is a scale. Any other column is a category."""
    schema = {}
    for name, kind in zip(column_names(table), table.dtypes, strict=True):
        ordered = isinstance(kind, pd.CategoricalDtype) and kind.ordered
        order = tuple(dict.fromkeys(map(as_text, kind.categories))) if ordered else ()
        schema[name] = Attribute(name, "scale" if order else "category", order=order)
    return schema


def held_back_items(dataset: Dataset) -> Items:
    """The columns that only describe the clusters, in the same form as those that form them."""
    sets = dataset.held_back_sets
    single = dataset.held_back.drop(columns=list(sets))
    parts = [table_items(single)] if single.shape[1] or not sets else []
    items = join_items([*parts, *sets.values()]).with_schema(dataset.schema)
    counts = dataset.items.weights_are_counts
    return replace(
        items, weights=dataset.weights, weights_are_counts=counts, numbers=dataset.held_back_numbers
    )


def table_items(table: pd.DataFrame) -> Items:
    """One item per (column, value). Only NaN and None are missing, and they give no item."""
    columns = zip(column_names(table), (column for _, column in table.items()), strict=True)
    return coded_items({name: _sorted_codes(column) for name, column in columns}, len(table))


def coded_items(columns: Mapping[str, tuple[np.ndarray, Sequence[str | None]]], n_rows: int) -> Items:
    """From each column's codes, -1 for a missing cell, and its distinct texts, None for one without cells."""
    names = sorted(columns)
    positions = np.empty((len(names), n_rows), np.int32)
    values: list[str] = []
    value_counts = []
    for j, (codes, texts) in enumerate(map(columns.__getitem__, names)):
        held = sorted(text for text in texts if text is not None)
        position: dict[str | None, int] = {text: i for i, text in enumerate(held, len(values))}
        positions[j] = np.array([*(position.get(text, -1) for text in texts), -1], np.int32).take(codes)
        values += held
        value_counts.append(len(held))
    attribute_of = np.repeat(np.arange(len(names), dtype=np.int32), value_counts)
    vocabulary = Vocabulary(tuple(names), np.ones(len(names), bool), attribute_of, np.array(values, object))
    present = positions >= 0
    starts = np.concatenate([[0], np.cumsum(present.sum(axis=0, dtype=np.int32))])
    in_row_order = positions.T.ravel()
    return Items(from_rows(in_row_order[in_row_order >= 0], starts, len(values)), vocabulary)


def basket_items(rows: np.ndarray, values: Any, n_rows: int, attribute: str = BASKET) -> Items:
    """Row ``rows[i]`` holds ``values[i]``. Missing values are skipped and repeats count once."""
    codes, texts = _sorted_codes(pd.Series(values))
    vocabulary = Vocabulary(
        (attribute,), np.zeros(1, bool), np.zeros(len(texts), np.int32), np.array(texts, object)
    )
    present = codes >= 0
    return Items(incidence(np.asarray(rows)[present], codes[present], (n_rows, len(texts))), vocabulary)


def join_items(parts: Sequence[Items]) -> Items:
    """The items of several sets of attributes of the same rows. No attribute may be in two parts."""
    if len(parts) == 1:
        return parts[0]
    vocabularies = [part.vocabulary for part in parts]
    names = np.array([name for vocabulary in vocabularies for name in vocabulary.attributes], object)
    by_name = np.argsort(names)
    owners = np.concatenate([vocabulary.item_attributes for vocabulary in vocabularies])
    attribute_of = np.searchsorted(names[by_name], owners).astype(np.int32)
    order = np.argsort(attribute_of, kind="stable")
    vocabulary = Vocabulary(
        tuple(names[by_name]),
        np.concatenate([vocabulary.exclusive for vocabulary in vocabularies])[by_name],
        attribute_of[order],
        np.concatenate([vocabulary.values for vocabulary in vocabularies])[order],
    )
    matrix = sparse.hstack([part.matrix for part in parts], format="csr")[:, order].sorted_indices()
    return Items(from_rows(matrix.indices, matrix.indptr, len(order)), vocabulary)


def with_unticked(items: Items) -> Items:
    """Where a column holds one value or nothing, as tick boxes do, a blank is an answer too.

    Its item stands just before its tick. A row without any value stays empty.
    """
    items = items.without_unused()
    vocabulary, filled = items.vocabulary, items.sizes > 0
    ticks = np.flatnonzero(tick_boxes(items)[vocabulary.attribute_of] & (items.counts < filled.sum()))
    if not len(ticks):
        return items
    blanks = sparse.csr_array(filled[:, None] & (items.matrix[:, ticks].toarray() == 0), dtype=np.int8)
    order = np.insert(np.arange(len(vocabulary)), ticks, len(vocabulary) + np.arange(len(ticks)))
    matrix = sparse.hstack([items.matrix, blanks], format="csr")[:, order].sorted_indices()
    wider = replace(
        vocabulary,
        attribute_of=np.insert(vocabulary.attribute_of, ticks, vocabulary.attribute_of[ticks]),
        values=np.insert(vocabulary.values, ticks, np.array(_UNTICKED, object)),
    )
    return replace(items, matrix=from_rows(matrix.indices, matrix.indptr, len(wider)), vocabulary=wider)


def as_text(value: Any) -> str:
    """A value's name. 3.0 is 3, because one blank cell turns a column of whole numbers into floats."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def _sorted_codes(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each cell's position among the sorted distinct texts; -1 if missing."""
    try:
        codes, distinct = column.array.factorize()
        if column.dtype == object and _mixes_booleans(column, distinct):
            # True equals 1, so whichever came first would name both.
            codes, distinct = column.map(as_text, na_action="ignore").array.factorize()
    except (TypeError, NotImplementedError) as error:
        place = "A basket" if column.name is None else f"Column {column.name!r}"
        raise RockError(
            f"{place} holds lists or other containers. Each cell or item must be one text or number."
        ) from error
    texts = [as_text(value) for value in distinct.tolist()]
    position = {text: i for i, text in enumerate(sorted(set(texts)))}
    return np.array([*map(position.get, texts), -1], np.int32).take(codes), list(position)


def _mixes_booleans(column: pd.Series, distinct: Any) -> bool:
    return not {0, 1}.isdisjoint(distinct) and pd.api.types.infer_dtype(column).startswith("mixed")


def _listed_baskets(baskets: list[Any]) -> Items:
    for number, basket in enumerate(baskets):
        if isinstance(basket, str | bytes | dict) or not isinstance(basket, Iterable):
            raise RockError(f"Expected {_ACCEPTED}, but row {number} is a {type(basket).__name__}.")
    baskets = [basket if isinstance(basket, Sized) else list(basket) for basket in baskets]
    rows = np.repeat(np.arange(len(baskets)), [len(basket) for basket in baskets])
    return basket_items(rows, pd.Series(list(chain.from_iterable(baskets)), dtype=object), len(baskets))
