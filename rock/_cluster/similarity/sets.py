"""Similarities between sets of items. All compare with theta exactly, in whole numbers."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse

from rock._cluster.overlap import Overlap, pack_flags
from rock._cluster.similarity.base import Comparer, Finder, Similarity, exact_threshold
from rock._data.encoding import as_items
from rock._data.items import Items
from rock._data.sampling import rank_order


class ItemSimilarity(Similarity):
    def points(self, data: Any) -> Items:
        return as_items(data)

    def order(self, points: Items) -> np.ndarray:
        return rank_order(points)


def item_overlap(rows: Items, columns: Items) -> Overlap:
    return Overlap(rows.in_vocabulary(columns.vocabulary).matrix, columns.matrix)


def jaccard_of(shared: np.ndarray, row_sizes: np.ndarray, column_sizes: np.ndarray) -> np.ndarray:
    """NaN where either row is empty, since such a row is nobody's neighbour."""
    mine, theirs = (np.where(sizes > 0, sizes, np.nan) for sizes in (row_sizes, column_sizes))
    return shared / (mine[:, None] + theirs - shared)


class Jaccard(ItemSimilarity):
    """Shared items over the items of either row."""

    name = "jaccard"

    def compare(self, rows: Items, columns: Items) -> Comparer:
        overlap = item_overlap(rows, columns)
        return lambda block: jaccard_of(overlap.counts(block), rows.sizes[block], columns.sizes)

    def neighbours(self, rows: Items, columns: Items, theta: float) -> Finder:
        top, bottom = exact_threshold(theta, _longest(rows) + _longest(columns))
        bars = (top * side.sizes.astype(np.int64) for side in (rows, columns))
        return _finder(item_overlap(rows, columns), rows, columns, top + bottom, *bars)


@dataclass(frozen=True)
class Matching(ItemSimilarity):
    """The share of attributes on which two rows agree. Each basket item is a yes-or-no attribute."""

    name: ClassVar[str] = "matching"
    columns: int = 0
    basket_items: int = 0

    def fitted(self, sample: Items) -> Self:
        vocabulary = sample.without_unused().vocabulary
        exclusive = vocabulary.exclusive[vocabulary.attribute_of]
        return type(self)(len(np.unique(vocabulary.attribute_of[exclusive])), int((~exclusive).sum()))

    def compare(self, rows: Items, columns: Items) -> Comparer:
        overlap, total = self._overlap(rows, columns), self.columns + self.basket_items
        mine, theirs = (np.where(side.sizes > 0, _basket_sizes(side), np.nan) for side in (rows, columns))
        return lambda block: (
            np.maximum(overlap.counts(block) - mine[block, None] - theirs + self.basket_items, 0) / total
        )

    def neighbours(self, rows: Items, columns: Items, theta: float) -> Finder:
        top, bottom = exact_threshold(theta, self.columns + self.basket_items)
        agreements = -(-top * (self.columns + self.basket_items) // bottom)
        # Unseen items can take a row below no agreement at all, which theta 0 must still admit.
        row_bars = (
            (_basket_sizes(rows) if theta else np.zeros(len(rows), int)) + agreements - self.basket_items
        )
        return _finder(self._overlap(rows, columns), rows, columns, 1, row_bars, _basket_sizes(columns))

    @staticmethod
    def _overlap(rows: Items, columns: Items) -> Overlap:
        # A shared basket item counts twice, as it was taken off once for each row.
        vocabulary = columns.vocabulary
        twice = np.flatnonzero(~vocabulary.exclusive[vocabulary.attribute_of])
        matrices = (rows.in_vocabulary(vocabulary).matrix, columns.matrix)
        return Overlap(*(sparse.hstack([matrix, matrix[:, twice]], format="csr") for matrix in matrices))


class PairwiseJaccard(ItemSimilarity):
    """Jaccard on the columns that both rows have, for series of different lengths."""

    name = "pairwise"

    def compare(self, rows: Items, columns: Items) -> Comparer:
        fraction = self._fraction(rows, columns)

        def compare(block: slice) -> np.ndarray:
            shared, either = fraction(block)
            return shared / np.where(either > 0, either, np.nan)

        return compare

    def neighbours(self, rows: Items, columns: Items, theta: float) -> Finder:
        fraction = self._fraction(rows, columns)
        top, bottom = exact_threshold(theta, _longest(rows) + _longest(columns))

        def find(block: slice, _first: int) -> np.ndarray:
            shared, either = fraction(block)
            return pack_flags((shared * bottom >= either * top) & (either > 0))

        return find

    @staticmethod
    def _fraction(rows: Items, columns: Items) -> Any:
        theirs = columns.vocabulary
        position = {name: j for j, name in enumerate(rows.vocabulary.attributes)}
        both = [j for j, name in enumerate(theirs.attributes) if theirs.exclusive[j] and name in position]
        mine = [position[theirs.attributes[j]] for j in both]
        answered = Overlap(rows.answered[:, mine], columns.answered[:, both])
        overlap, row_extra, column_extra = item_overlap(rows, columns), *map(_basket_sizes, (rows, columns))

        def fraction(block: slice) -> tuple[np.ndarray, np.ndarray]:
            shared = overlap.counts(block).astype(np.int64)
            either = row_extra[block, None] + column_extra - shared + 2 * answered.counts(block).astype(int)
            return shared, either * ((rows.sizes[block, None] > 0) & (columns.sizes > 0))

        return fraction


def _longest(items: Items) -> int:
    return int(items.sizes.max(initial=1))


def _basket_sizes(items: Items) -> np.ndarray:
    return items.matrix @ (~items.vocabulary.exclusive[items.vocabulary.attribute_of]).astype(np.int64)


def _finder(
    overlap: Overlap, rows: Items, columns: Items, scale: int, row_bars: np.ndarray, column_bars: np.ndarray
) -> Finder:
    """Neighbours are pairs with shared * scale >= row bar + column bar. Empty rows and padding have none."""
    never = 1 + scale * 2 * _longest(columns) + int(np.abs(row_bars).max(initial=0))
    kind = np.int32 if 2 * never + int(column_bars.max(initial=0)) < 2**31 else np.int64
    mine = np.where(rows.sizes > 0, row_bars, never).astype(kind)
    theirs = np.full(overlap.width, never, kind)
    theirs[: len(columns)] = np.where(columns.sizes > 0, column_bars, never)
    return lambda block, first: overlap.reaching(block, first, scale, mine, theirs)
