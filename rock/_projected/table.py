"""Items and numbers as one array of floats: scaled numbers, and positions in place of categories."""

from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rock._base.errors import RockError
from rock._base.wording import listed
from rock._data.dataset import Dataset
from rock._data.encoding import as_items, column_names, table_items
from rock._data.items import BASKET, Items

MOST_ITEMS = 50
"""How many of the commonest items stand for baskets, or for a multi-select question."""

UNSEEN = -1.0
"""The code of a value that the fitted rows did not have. It equals no other value."""

_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal"}


_NO_YES = ("no", "yes")


@dataclass(frozen=True)
class Feature:
    """One attribute as a row of floats. A number has no `levels`. The level None is a missing cell.

    `item` is the question and the value, if this is one item of a basket or of a multi-select answer.
    """

    name: str
    levels: tuple[str | None, ...] = ()
    offset: float = 0.0
    span: float = 1.0
    item: tuple[str, ...] = ()

    @property
    def column(self) -> str:
        return self.item[0] if self.item else self.name

    def encode(self, rows: "_Rows") -> np.ndarray:
        if not self.levels:
            return (rows.items.numbers[self.name] - self.offset) / self.span
        values, cells = rows.cells(self.column)
        if self.item:
            held = cells @ (values == self.item[1]).astype(float)
            return held if self.column == BASKET else np.where(np.diff(cells.indptr), held, np.nan)
        positions = {level: float(position) for position, level in enumerate(self.levels)}
        codes = cells @ np.array([positions.get(value, UNSEEN) for value in values], float)
        return np.where(np.diff(cells.indptr) == 1, codes, positions.get(None, np.nan))

    def renamed(self, new_name: Callable[[str, str], str]) -> "Feature":
        if self.item:
            value = new_name(*self.item)
            return replace(self, name=self.name.removesuffix(self.item[1]) + value, item=(self.column, value))
        return replace(self, levels=tuple(level and new_name(self.name, level) for level in self.levels))

    def decode(self, value: float) -> float | str | None:
        if not self.levels:
            return float(value * self.span + self.offset)
        return None if np.isnan(value) else self.levels[int(value)]


@dataclass(frozen=True)
class Encoding:
    """How rows become numbers. For `baskets`, each attribute is an item, with the levels no and yes.

    Only the migration of a model of format 1 sets the two options. With `keeps_answers_whole`, a
    multi-select answer is one category, as it was typed. With `places_blank_rows`, an empty basket or a
    row of unseen values may join a cluster.
    """

    features: tuple[Feature, ...]
    baskets: bool = False
    keeps_answers_whole: bool = False
    places_blank_rows: bool = False

    def __len__(self) -> int:
        return len(self.features)

    @cached_property
    def level_counts(self) -> np.ndarray:
        """The number of levels of each attribute; 0 for a numeric one."""
        return np.array([len(attribute.levels) for attribute in self.features])

    @cached_property
    def categorical(self) -> np.ndarray:
        return self.level_counts > 0

    def encode(self, data: Any) -> np.ndarray:
        """float64 (attributes, rows), with NaN for missing cells and for attributes that `data` lacks."""
        rows = self._rows(data)
        if rows.are_baskets != self.baskets:
            fitted, given = ("baskets", "a table") if self.baskets else ("a table", "baskets")
            raise RockError(f"The clusters were found in {fitted}, so they cannot label {given}.")
        if not any(map(rows.has, self.features)):
            raise RockError(
                "The rows have none of the attributes that the clusters were found on: "
                f"{listed([attribute.name for attribute in self.features])}. Check the column names."
            )
        return self.columns_of(rows)

    def columns_of(self, rows: "_Rows") -> np.ndarray:
        columns = np.full((len(self), len(rows.items)), np.nan)
        for j, attribute in enumerate(self.features):
            if rows.has(attribute):
                columns[j] = attribute.encode(rows)
        if self.baskets and not self.places_blank_rows:
            columns[:, rows.items.sizes == 0] = np.nan
        return columns

    def renamed(self, new_name: Callable[[str, str], str]) -> "Encoding":
        """With ``new_name(column, value)`` in place of each value."""
        return replace(self, features=tuple(feature.renamed(new_name) for feature in self.features))

    def notes_on(self, data: Any, columns: np.ndarray) -> list[str]:
        """What is new or lacking in `data`, whose `columns` these are."""
        rows, notes = self._rows(data), []
        if lacking := list(dict.fromkeys(each.column for each in self.features if not rows.has(each))):
            notes.append(f"These attributes are lacking, and count as missing: {listed(lacking, 10)}.")
        unseen = zip(self.features, (columns == UNSEEN).sum(axis=1) * self.categorical, strict=True)
        if counts := [f"{attribute.name} ({count:,})" for attribute, count in unseen if count]:
            notes.append(f"Some cells hold values not seen before, which match no cluster: {listed(counts)}.")
        return notes

    def _rows(self, data: Any) -> "_Rows":
        numeric = {attribute.name for attribute in self.features if not attribute.levels}
        if isinstance(data, Dataset) and data.table is not None:
            read_otherwise = numeric & set(data.table) != data.items.numbers.keys() & {
                a.name for a in self.features
            }
            data = data.table if self.keeps_answers_whole or read_otherwise else data
        return _Rows.of(data, numeric)


@dataclass(frozen=True, eq=False)
class _Rows:
    """`names` gives the columns in their order, each with its name as the caller typed it."""

    items: Items
    names: Mapping[str, Hashable]

    @classmethod
    def of(cls, data: Any, numeric: Collection[str] | None = None) -> "_Rows":
        """Unless `numeric` names them, the numbers of a table are the columns of that type."""
        if not (isinstance(data, pd.DataFrame | np.ndarray) and data.ndim == 2):
            items = as_items(data)
            names = dict.fromkeys([*items.vocabulary.schema, *items.vocabulary.attributes])
            return cls(items, {name: name for name in names if name in items.vocabulary.attributes})
        frame = pd.DataFrame(data)
        typed = dict(zip(column_names(frame), frame.columns, strict=True))
        if numeric is None:
            numeric = [
                name for name, own in typed.items() if pd.api.types.infer_dtype(frame[own]) in _NUMBERS
            ]
        numbers = {name: _numbers(frame[own]) for name, own in typed.items() if name in numeric}
        categories = frame.loc[:, [name not in numbers for name in typed]]
        return cls(replace(table_items(categories), numbers=numbers), typed)

    @property
    def are_baskets(self) -> bool:
        return list(self.names) == [BASKET] and self.is_set(BASKET)

    def has(self, attribute: Feature) -> bool:
        if not attribute.levels:
            return attribute.name in self.items.numbers
        return attribute.column in self._places and self.is_set(attribute.column) == bool(attribute.item)

    def is_set(self, column: str) -> bool:
        return column in self._places and not self.items.vocabulary.exclusive[self._places[column]]

    def cells(self, column: str) -> tuple[np.ndarray, Any]:
        """A column's values, and a CSR matrix (rows, values) of who holds them."""
        if column not in self._cells:
            vocabulary, place = self.items.vocabulary, self._places[column]
            own = slice(*np.searchsorted(vocabulary.attribute_of, [place, place + 1]))
            self._cells.clear()
            self._cells[column] = vocabulary.values[own], self._by_item[:, own].tocsr()
        return self._cells[column]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.items.vocabulary.attributes)}

    @cached_property
    def _by_item(self) -> Any:
        return self.items.matrix.tocsc()

    @cached_property
    def _cells(self) -> dict[str, tuple[np.ndarray, Any]]:
        """The last column's, since a set's items are asked for in turn."""
        return {}


@dataclass(frozen=True, eq=False)
class Table:
    """The rows to cluster.

    Attributes
    ----------
    columns : float64 (attributes, rows), as `Encoding.encode` gives them.
    names : the attributes' names as the caller typed them, which need not be text.
    n_given : the number of attributes before any was left out.
    notes : what was left out, in sentences.
    """

    encoding: Encoding
    columns: np.ndarray
    names: list[Hashable]
    n_given: int
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return self.columns.shape[1]

    @property
    def filled_rows(self) -> np.ndarray:
        """The positions of the rows that have any value."""
        return np.flatnonzero(~np.isnan(self.columns).all(axis=0))

    def varying_in(self, rows: np.ndarray) -> "Table":
        """All rows, with only the attributes on which some of these differ."""
        own = self.columns.take(rows, axis=1)
        kept = np.flatnonzero(np.fmin.reduce(own, axis=1) < np.fmax.reduce(own, axis=1))
        if not len(kept):
            raise RockError("No attribute has two different values, so there is nothing to cluster by.")
        encoding = replace(self.encoding, features=tuple(self.encoding.features[j] for j in kept))
        return replace(
            self, encoding=encoding, columns=self.columns[kept], names=[self.names[j] for j in kept]
        )

    def take(self, rows: np.ndarray) -> "Table":
        return replace(self, columns=self.columns.take(rows, axis=1))

    def in_original_units(self, points: np.ndarray) -> pd.DataFrame:
        """Points of shape (points, attributes), as the caller would write them."""
        pairs = zip(self.names, self.encoding.features, points.T, strict=True)
        return pd.DataFrame({name: list(map(attribute.decode, values)) for name, attribute, values in pairs})


def read_table(data: Any, *, scale: str | None = "minmax", missing: str = "ignore") -> Table:
    rows = _Rows.of(data)
    if len(rows.items) < 2:
        raise RockError(f"Clustering needs at least 2 rows, and the data has {len(rows.items)}.")
    found = {name: _attributes(name, rows, scale, missing) for name in rows.names}
    encoding = Encoding(tuple(each for own in found.values() for each in own), rows.are_baskets)
    if not encoding.features:
        cause = (
            "All baskets hold the same items" if encoding.baskets else "No attribute has two different values"
        )
        raise RockError(f"{cause}, so there is nothing to cluster by.")
    notes = []
    if constant := [name for name, own in found.items() if not own]:
        notes.append(f"Left out, as they have one value or none: {listed(constant)}.")
    if encoding.baskets:
        notes.append(
            f"Baskets have no attributes, so the {len(encoding)} commonest items that differ between them "
            f"(of {len(rows.items.vocabulary):,} items) were used as yes/no attributes."
        )
    elif long := [name for name, own in found.items() if len(own) == MOST_ITEMS < len(rows.cells(name)[0])]:
        notes.append(f"Only the {MOST_ITEMS} commonest answers were used of {listed(long)}.")
    names = [each.name if each.item else rows.names[each.name] for each in encoding.features]
    return Table(encoding, encoding.columns_of(rows), names, len(encoding) + len(constant), tuple(notes))


def _attributes(name: str, rows: _Rows, scale: str | None, missing: str) -> list[Feature]:
    """What stands for one column: nothing if it cannot tell any two rows apart."""
    if (numbers := rows.items.numbers.get(name)) is not None:
        low, high = float(np.fmin.reduce(numbers)), float(np.fmax.reduce(numbers))
        return [Feature(name, offset=low, span=high - low) if scale else Feature(name)] if low < high else []
    values, cells = rows.cells(name)
    counts, answered = (
        np.bincount(cells.indices, minlength=len(values)),
        np.count_nonzero(np.diff(cells.indptr)),
    )
    if rows.is_set(name):
        varying = np.flatnonzero((counts > 0) & (counts < answered))
        commonest = values[varying[np.argsort(-counts[varying], kind="stable")[:MOST_ITEMS]]]
        prefix = "" if name == BASKET else f"{name} = "
        return [Feature(prefix + value, _NO_YES, item=(name, value)) for value in commonest]
    levels = values[counts > 0].tolist()
    if missing == "category" and answered < len(rows.items):
        levels.append(None)
    return [Feature(name, tuple(levels))] if len(levels) > 1 else []


def _numbers(column: pd.Series) -> np.ndarray:
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    unusable = ~np.isfinite(numbers) & column.notna().to_numpy()
    if unusable.any():
        raise RockError(
            f"The numeric attribute {str(column.name)!r} holds {str(column[unusable].iloc[0])!r}. "
            "Replace that with a finite number, or mark it as missing."
        )
    return numbers
