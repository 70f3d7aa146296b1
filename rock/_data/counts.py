"""How often each cluster holds each item, with and without weights: the counts behind every table.

In every array by cluster the outliers come last, so that cluster -1 indexes them.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from rock._data.items import BASKET, Items, incidence

FEWEST_PEOPLE = 5
"""A value that fewer people hold could point to one of them, and is not told to others."""


def cluster_totals(labels: np.ndarray, n_clusters: int, amounts: np.ndarray | None = None) -> np.ndarray:
    """(clusters + 1,): the sum of the rows' `amounts` in each cluster, or the number of its rows."""
    return np.bincount(labels.astype(np.int64) % (n_clusters + 1), amounts, n_clusters + 1)


def cross_counts(
    first: np.ndarray,
    second: np.ndarray,
    shape: tuple[int, int] | None = None,
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """Rows, or their weights, by two labellings. The last row and the last column count label -1."""
    rows, columns = (int(count) + 1 for count in shape or (first.max() + 1, second.max() + 1))
    cells = first.astype(np.int64) % rows * columns + second.astype(np.int64) % columns
    return np.bincount(cells, weights, rows * columns).reshape(rows, columns)


def ratio(part: np.ndarray, whole: np.ndarray, empty: float = np.nan) -> np.ndarray:
    """`part` over `whole`, and `empty` where the whole is nothing."""
    result = np.full(np.broadcast(part, whole).shape, empty, float)
    return np.divide(part, whole, out=result, where=whole != 0)


@dataclass(frozen=True, eq=False)
class Sums:
    """Some amount that each row has, summed by cluster.

    Attributes
    ----------
    holders : CSR (clusters + 1, items), over the rows that hold an item. Both sides can run to thousands.
    bases : (clusters + 1, attributes), over the rows that answered. An item that is absent from a
        basket, or a box that is not ticked, is an answer too: there the base is every row.
    totals : (clusters + 1,), over all rows.
    """

    holders: sparse.csr_array
    bases: np.ndarray
    totals: np.ndarray

    @classmethod
    def of(cls, items: Items, groups: np.ndarray, n_groups: int, amounts: np.ndarray | None = None) -> Self:
        vocabulary = items.vocabulary
        holders, totals = items.sums_by(groups, n_groups, amounts)
        shape = (len(vocabulary), len(vocabulary.attributes))
        bases = (holders @ incidence(np.arange(shape[0]), vocabulary.attribute_of, shape)).toarray()
        of_all_rows = tick_boxes(items) | (np.array(vocabulary.attributes, object) == BASKET)
        bases[:, of_all_rows] = totals[:, None]
        for attribute in np.flatnonzero(~vocabulary.exclusive & ~of_all_rows):
            answered = items.matrix @ (vocabulary.attribute_of == attribute).astype(np.int32) > 0
            own = None if amounts is None else amounts[answered]
            bases[:, attribute] = np.bincount(groups[answered], own, n_groups)
        return cls(holders, bases, totals)


def tick_boxes(items: Items) -> np.ndarray:
    """bool (attributes,): the columns that hold one value or nothing, as survey tools write a tick box."""
    vocabulary = items.vocabulary
    n_values = np.bincount(vocabulary.attribute_of, minlength=len(vocabulary.attributes))
    unordered = np.array([not attribute.order for attribute in vocabulary.described], bool)
    return vocabulary.exclusive & unordered & (n_values == 1)


def yes_or_no_items(items: Items) -> np.ndarray:
    """bool (items,): those of baskets, multi-selects and tick boxes, which a row either holds or lacks."""
    return (tick_boxes(items) | ~items.vocabulary.exclusive)[items.vocabulary.attribute_of]


@dataclass(frozen=True, eq=False)
class Counts:
    """Shares are always weighted, and are of those who answered.

    Attributes
    ----------
    groups : (rows,), each row's cluster, with the outliers numbered after the last.
    plain, weighted : sums of rows, and of their weights. Without weights the two are the same.
    """

    items: Items
    groups: np.ndarray
    plain: Sums
    weighted: Sums

    @classmethod
    def of(cls, items: Items, labels: np.ndarray, n_clusters: int) -> Self:
        groups = labels.astype(np.int64) % (n_clusters + 1)
        plain = Sums.of(items, groups, n_clusters + 1)
        if items.weights is None:
            return cls(items, groups, plain, plain)
        return cls(items, groups, plain, Sums.of(items, groups, n_clusters + 1, items.weights))

    @property
    def sizes(self) -> np.ndarray:
        """The rows in each cluster."""
        return self.plain.totals

    @property
    def totals(self) -> np.ndarray:
        """The weight of each cluster."""
        return self.weighted.totals

    @cached_property
    def squared(self) -> Sums:
        """Sums of squared weights, from which effective bases follow."""
        if self.items.weights is None:
            return self.plain
        return Sums.of(self.items, self.groups, len(self.sizes), self.items.weights**2)

    @cached_property
    def overall(self) -> np.ndarray:
        """Each item's share of everyone, outliers included."""
        bases = self.weighted.bases.sum(axis=0)[self.items.vocabulary.attribute_of]
        return _share(self.weighted.holders.sum(axis=0), bases, 0)

    def shares(self, cluster: int) -> np.ndarray:
        """Each item's share of a cluster: 0 where none of its rows answered."""
        bases = self.weighted.bases[cluster, self.items.vocabulary.attribute_of]
        return _share(_dense_line(self.weighted.holders, cluster), bases, 0)

    def shares_of(self, items: np.ndarray) -> np.ndarray:
        """(clusters + 1, items): some items' shares of every cluster, with NaN where no row answered."""
        bases = self.weighted.bases[:, self.items.vocabulary.attribute_of[items]]
        return _share(self.weighted.holders[:, items].toarray(), bases, np.nan)

    def mean_row(self, cluster: int | None = None) -> np.ndarray:
        """Each item's share of all the rows of a cluster or of the data, whether they answered or not."""
        if cluster is None:
            return self.weighted.holders.sum(axis=0) / self.totals.sum()
        return _dense_line(self.weighted.holders, cluster) / (self.totals[cluster] or 1)

    def answered(self, cluster: int) -> np.ndarray:
        """For every item, the share of a cluster that is in its base."""
        return self.weighted.bases[cluster, self.items.vocabulary.attribute_of] / (self.totals[cluster] or 1)

    def held(self, cluster: int) -> tuple[np.ndarray, np.ndarray]:
        """The items that any row of a cluster holds, and how many rows hold each."""
        return _line(self.plain.holders, cluster)

    def rows_with(self, cluster: int) -> np.ndarray:
        """For every item, how many rows of a cluster hold it."""
        return _dense_line(self.plain.holders, cluster)


def quantile(rising: np.ndarray, weights: np.ndarray, share: float) -> float:
    """Of sorted numbers. A weight acts as that many repeats, on any scale."""
    if not weights.any():
        return np.nan
    below = np.cumsum(weights) / weights.sum()
    return float(rising[np.searchsorted(below, [share - 1e-12, share + 1e-12])].mean())


def _share(part: np.ndarray, whole: np.ndarray, empty: float) -> np.ndarray:
    # Weights summed in another order differ in the last digit, and all must come out as exactly 1.
    return ratio(part, whole, empty).round(12)


def _line(matrix: sparse.csr_array, cluster: int) -> tuple[np.ndarray, np.ndarray]:
    line = cluster % matrix.shape[0]
    part = slice(*matrix.indptr[line : line + 2])
    return matrix.indices[part], matrix.data[part]


def _dense_line(matrix: sparse.csr_array, cluster: int) -> np.ndarray:
    cells = np.zeros(matrix.shape[1], matrix.dtype)
    np.put(cells, *_line(matrix, cluster))
    return cells
