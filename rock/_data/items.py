"""Rows as sets of items: the form in which the categorical methods see any data."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from rock._base.bidi import without_overrides
from rock._data.schema import Attribute, Schema

BASKET = ""
"""The attribute name of items that belong to no column."""


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The distinct items, sorted by attribute name and then by value.

    Attributes
    ----------
    attributes : sorted attribute names.
    exclusive : bool (attributes,). True where a row holds at most one value, as in a table's
        column; False for baskets and multi-select answers, where an absent item is informative.
    attribute_of : int32 (items,), positions in `attributes`.
    values : str objects (items,).
    schema : what is known of the attributes. Alphabetical order settles ties between rows, so the
        order for people and for scores stands here, beside it.
    """

    attributes: tuple[str, ...]
    exclusive: np.ndarray
    attribute_of: np.ndarray
    values: np.ndarray
    schema: Schema = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def item_attributes(self) -> np.ndarray:
        """The attribute name of each item."""
        return np.array(self.attributes, dtype=object)[self.attribute_of]

    @cached_property
    def labels(self) -> np.ndarray:
        """Each item's distinct name: ``odor = foul``, or just ``milk`` in a basket."""
        return self._joined(self.attributes)

    @cached_property
    def captions(self) -> np.ndarray:
        """Each item as people read it: its label, with the question's wording in place of its name."""
        return np.array([without_overrides(caption) for caption in self._joined(self.titles)], object)

    @cached_property
    def titles(self) -> tuple[str, ...]:
        """What people read for each of `attributes`. Wording that another question has too gets the name."""
        known = {attribute.name: attribute for attribute in (*self.schema.values(), *self.described)}
        titles = {name: without_overrides(attribute.title) for name, attribute in known.items()}
        uses = Counter(titles.values())
        return tuple(
            without_overrides(f"{titles[name]} ({name})")
            if uses[titles[name]] > 1 and known[name].title != name
            else titles[name]
            for name in self.attributes
        )

    def _joined(self, names: Sequence[str]) -> np.ndarray:
        pairs = zip(np.array(names, object)[self.attribute_of], self.values, strict=True)
        return np.array([value if name == BASKET else f"{name} = {value}" for name, value in pairs], object)

    @cached_property
    def described(self) -> tuple[Attribute, ...]:
        """The schema's entry for each of `attributes`, or a plain one."""
        kinds = zip(self.attributes, self.exclusive, strict=True)
        return tuple(
            self.schema.get(name) or Attribute(name, "category" if one else "set") for name, one in kinds
        )

    @cached_property
    def scores(self) -> np.ndarray:
        """float (items,): each ordered value's score, and NaN for any other."""
        by_attribute = [attribute.scores for attribute in self.described]
        items = zip(self.attribute_of.tolist(), self.values, strict=True)
        return np.array([by_attribute[j].get(value, np.nan) for j, value in items], float)

    @cached_property
    def importance(self) -> np.ndarray:
        """float (items,): the column weight of each item's attribute."""
        return np.array([attribute.importance for attribute in self.described], float)[self.attribute_of]

    @cached_property
    def display_order(self) -> np.ndarray:
        """The items' positions with attributes and labels as in the file, and ordered values lowest first."""
        in_file = {name: place for place, name in enumerate(self.schema)}
        places = np.array([in_file.get(name, len(in_file)) for name in self.attributes], int)
        listed = [{value: place for place, value in enumerate(each.listed)} for each in self.described]
        items = zip(self.attribute_of.tolist(), self.values, strict=True)
        as_listed = np.array([listed[j].get(value, len(listed[j])) for j, value in items], int)
        return np.lexsort((as_listed, self.scores, self.attribute_of, places[self.attribute_of]))

    def in_display_order(self, positions: np.ndarray) -> np.ndarray:
        return self.display_order[np.isin(self.display_order, positions)]

    @cached_property
    def _positions(self) -> dict[tuple[str, str], int]:
        return {item: i for i, item in enumerate(zip(self.item_attributes, self.values, strict=True))}

    def positions_of(self, other: "Vocabulary") -> np.ndarray:
        """Where each item of `other` stands here, or -1."""
        if other is self:
            return np.arange(len(self), dtype=np.int32)
        items = zip(other.item_attributes, other.values, strict=True)
        return np.fromiter((self._positions.get(item, -1) for item in items), np.int32, len(other))

    def take(self, positions: np.ndarray) -> "Vocabulary":
        return replace(self, attribute_of=self.attribute_of[positions], values=self.values[positions])


@dataclass(frozen=True, eq=False)
class Items:
    """Which row holds which item.

    Attributes
    ----------
    matrix : CSR (rows, items) of int8 ones, with sorted indices. Cast it before multiplying.
    vocabulary : what its columns stand for.
    pairwise : compare two rows only on the attributes that both have.
    weights : float (rows,), how many people each row stands for; None if each counts once.
    numbers : for each attribute that is a number, float (rows,) before binning, with NaN for none.
    weights_are_counts : each row stands for that many identical ones. Otherwise the weights are sampling
        weights, whose scale means nothing.
    """

    matrix: sparse.csr_array
    vocabulary: Vocabulary
    pairwise: bool = False
    weights: np.ndarray | None = None
    numbers: Mapping[str, np.ndarray] = field(default_factory=dict)
    weights_are_counts: bool = False

    def __len__(self) -> int:
        return self.matrix.shape[0]

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of items in each row."""
        return np.diff(self.matrix.indptr)

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of rows that hold each item."""
        return np.bincount(self.matrix.indices, minlength=len(self.vocabulary))

    @property
    def row_weights(self) -> np.ndarray:
        """`weights`, or ones."""
        return np.ones(len(self)) if self.weights is None else self.weights

    @property
    def n_people(self) -> int:
        """The number of rows, or the sum of the weights if they are counts."""
        return round(self.row_weights.sum()) if self.weights_are_counts else len(self)

    @property
    def relative_weights(self) -> np.ndarray | None:
        """With a mean of 1 among those above 0, so that their scale never matters. None if all are equal."""
        if self.weights is None or not len(self) or self.weights.min() == self.weights.max():
            return None
        weights = self.weights / self.weights.max()
        # Rounded, or the last digit would depend on the scale, and could decide a tie.
        weights = (weights / weights[weights > 0].mean()).astype(np.float32)
        return weights.astype(float)

    @cached_property
    def answered(self) -> sparse.csr_array:
        """CSR (rows, attributes) of int8 ones: where a row has any value."""
        rows = np.repeat(np.arange(len(self)), self.sizes)
        shape = (len(self), len(self.vocabulary.attributes))
        return incidence(rows, self.vocabulary.attribute_of[self.matrix.indices], shape)

    def take(self, rows: np.ndarray | slice) -> "Items":
        """Some rows, with the same vocabulary."""
        weights = None if self.weights is None else self.weights[rows]
        numbers = {name: column[rows] for name, column in self.numbers.items()}
        return replace(self, matrix=self.matrix[rows], weights=weights, numbers=numbers)

    def with_schema(self, schema: Schema) -> "Items":
        return replace(self, vocabulary=replace(self.vocabulary, schema=schema))

    def only(self, positions: np.ndarray) -> "Items":
        """The same rows with only some of the items, given by rising position."""
        if len(positions) == len(self.vocabulary):
            return self
        matrix = self.matrix[:, positions].sorted_indices()
        return replace(self, matrix=matrix, vocabulary=self.vocabulary.take(positions))

    def without_unused(self) -> "Items":
        return self.only(np.flatnonzero(self.counts))

    def in_vocabulary(self, vocabulary: Vocabulary) -> "Items":
        """The same rows in another vocabulary, matched by name. Items that it lacks are left out."""
        if vocabulary is self.vocabulary:
            return self
        positions = vocabulary.positions_of(self.vocabulary)[self.matrix.indices]
        known = positions >= 0
        starts = self.matrix.indptr
        if not known.all():
            positions, starts = positions[known], np.concatenate([[0], np.cumsum(known)])[starts]
        return replace(self, matrix=from_rows(positions, starts, len(vocabulary)), vocabulary=vocabulary)

    def unseen_by(self, vocabulary: Vocabulary) -> pd.Series:
        """How many rows hold each item that `vocabulary` lacks, by label, most frequent first."""
        unseen = (vocabulary.positions_of(self.vocabulary) < 0) & (self.counts > 0)
        counts = pd.Series(self.counts[unseen], index=self.vocabulary.labels[unseen])
        return counts.sort_values(ascending=False, kind="stable")

    def sums_by(
        self, groups: np.ndarray, n_groups: int, amounts: np.ndarray | None = None
    ) -> tuple[sparse.csr_array, np.ndarray]:
        """The rows' `amounts`, or their number, by group and item and by group. Group -1 is left out."""
        rows = np.flatnonzero(groups >= 0)
        amounts = np.ones(len(rows), np.int64) if amounts is None else amounts[rows]
        members = sparse.csr_array((amounts, (groups[rows], rows)), shape=(n_groups, len(self)))
        return (members @ self.matrix).sorted_indices(), members.sum(axis=1)

    def counts_by(self, groups: np.ndarray, n_groups: int) -> np.ndarray:
        """int64 (groups, items): how many rows of each group hold each item."""
        return self.sums_by(groups, n_groups)[0].toarray()

    def of_row(self, row: int) -> np.ndarray:
        """The positions in the vocabulary of one row's items."""
        return self.matrix.indices[self.matrix.indptr[row] : self.matrix.indptr[row + 1]]


def from_rows(positions: np.ndarray, starts: np.ndarray, n_items: int) -> sparse.csr_array:
    """An item matrix from each row's sorted, distinct positions, laid end to end."""
    ones = np.ones(len(positions), np.int8)
    parts = (ones, positions.astype(np.int32, copy=False), starts.astype(np.int32, copy=False))
    return sparse.csr_array(parts, shape=(len(starts) - 1, n_items))


def incidence(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """An item matrix from (row, column) pairs in any order. A repeated pair counts once."""
    matrix = sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape=shape)
    matrix.sum_duplicates()
    return from_rows(matrix.indices, matrix.indptr, shape[1])
