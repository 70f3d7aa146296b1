"""The latent class model's part for categories and baskets: each item has a frequency in each cluster."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from rock._data.items import Items
from rock._kernels import mixture as kernels
from rock._kernels.lanes import lanes_for

_PRIOR_ROWS_PER_VALUE = 0.5


class Estimate(NamedTuple):
    """Tables in lanes, with a column for each group."""

    lifts: np.ndarray  # By item: its say times the log of its frequency over its overall one.
    by_count: np.ndarray  # By item: the reciprocal of its count, with the prior.
    by_total: np.ndarray  # By attribute, likewise.


def entries(matrix: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """A matrix as the kernels take it."""
    starts, items = (
        part.astype(np.int32, copy=False).view(np.uint32) for part in (matrix.indptr, matrix.indices)
    )
    return starts, items


def held_by(items: Items, weights: np.ndarray) -> np.ndarray:
    """The weight of the rows that hold each item. A sparse product would first copy the matrix as floats."""
    held = np.zeros(len(items.vocabulary))
    kernels.add_weights(*entries(items.matrix), weights.astype(float), held)
    return held


class Categories:
    """Estimates frequencies from `counts`, (items, groups). `held` is what they lean to in a small group."""

    def __init__(self, items: Items, held: np.ndarray, importance: np.ndarray) -> None:
        self.matrix = items.matrix
        used, self._firsts, self.attribute_of = np.unique(
            items.vocabulary.attribute_of, return_index=True, return_inverse=True
        )
        self.exclusive = items.vocabulary.exclusive[used]
        self.importance = importance[items.vocabulary.attribute_of]
        self.overall = self.frequencies(held[:, None])
        self.log_overall = np.log(self.overall[:, 0])
        values = np.bincount(self.attribute_of)[self.attribute_of, None]
        self.uniform = 1 / values
        # Leaning to the overall frequencies, a small cluster does not take rare items for common ones.
        self._prior = _PRIOR_ROWS_PER_VALUE * values * self.overall

    def __len__(self) -> int:
        return len(self.attribute_of)

    def by_attribute(self, per_item: np.ndarray) -> np.ndarray:
        return np.add.reduceat(per_item, self._firsts)

    def frequencies(self, counts: np.ndarray) -> np.ndarray:
        """Each category's share of its attribute, per group."""
        counts = counts[: len(self)]
        return counts / np.maximum(self.by_attribute(counts), 1e-300)[self.attribute_of]

    def smoothed(self, counts: np.ndarray) -> np.ndarray:
        return self.frequencies(counts[: len(self)] + self._prior)

    def estimate(self, counts: np.ndarray, say: np.ndarray, *, background: bool = False) -> Estimate:
        """With `background`, the last group is uniform, whatever rows it holds."""
        groups = counts.shape[1]
        found = Estimate(*(lanes_for(rows, groups) for rows in (len(self), len(self), len(self._firsts))))
        known = np.ascontiguousarray(counts[: len(self)]), self._prior[:, 0], self.overall[:, 0], say
        kernels.estimate_items(*known, self.attribute_of, np.zeros((len(self._firsts), groups)), *found)
        if background:
            found.lifts[:, groups - 1] = say * np.log(self.uniform / self.overall)[:, 0]
            found.by_count[:, groups - 1] = found.by_total[:, groups - 1] = 0
        return found

    def group_likelihoods(self, counts: np.ndarray) -> np.ndarray:
        lifts = self.estimate(counts, self.importance).lifts
        return np.einsum("ig,ig->g", counts[: len(self)], lifts[:, : counts.shape[1]])

    @cached_property
    def peers(self) -> tuple[np.ndarray, np.ndarray]:
        """For each item of each row: its attribute, and the row's number of items of that attribute."""
        attributes = self.attribute_of.astype(np.uint32)[self.matrix.indices]
        if self.exclusive.all():
            return attributes, np.ones(len(attributes), np.float32)
        rows = np.repeat(np.arange(self.matrix.shape[0]) * len(self._firsts), np.diff(self.matrix.indptr))
        runs = np.diff(np.flatnonzero(np.diff(rows + attributes, prepend=-1, append=-1)))
        return attributes, np.repeat(runs.astype(np.float32), runs)
