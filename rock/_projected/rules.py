"""How a projected method labels a row. A rule is all that a saved model needs of the method."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from rock._base.parallel import blocks
from rock._base.progress import report
from rock._cluster.rules import Rule
from rock._kernels.projected_medoids import segmental_distances
from rock._projected.table import UNSEEN, Encoding

_BLOCK_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class TableRule(Rule):
    """The shapes of each rule's arrays are declared in `rock._store.model`. A radius of NaN is no limit.

    Its points are float64 (attributes, rows). A row without any known value is an outlier.
    """

    encoding: Encoding

    @abstractmethod
    def groups(self, columns: np.ndarray) -> np.ndarray:
        """The group of each row in a block, or -1."""

    @abstractmethod
    def attributes_used(self) -> np.ndarray:
        """bool (groups, attributes)."""

    def points(self, data: Any) -> np.ndarray:
        return self.encoding.encode(data)

    def assign(self, points: np.ndarray) -> np.ndarray:
        n_rows = points.shape[1]
        groups = np.full(n_rows, -1)
        for block in blocks(n_rows, _BLOCK_ROWS) if len(self.numbers) else ():
            report("Labelling rows", block.start / n_rows)
            groups[block] = self.groups(np.ascontiguousarray(points[:, block]))
        unknown = np.isnan(points)
        if not self.encoding.places_blank_rows:
            unknown |= (points == UNSEEN) & self.encoding.categorical[:, None]
        groups[unknown.all(axis=0)] = -1
        return groups

    def check(self) -> None:
        super().check()
        self.assign(np.zeros((len(self.encoding), 1)))


@dataclass(frozen=True, eq=False)
class MedoidRule(TableRule):
    """PROCLUS: the nearest centre, each measured on its own attributes.

    Attributes
    ----------
    weights : what a difference on each attribute counts; 0 where it is not selected.
    any_radius : a row stays if it is within any cluster's radius, not only within its own.
    """

    centres: np.ndarray
    weights: np.ndarray
    radii: np.ndarray
    any_radius: bool

    def attributes_used(self) -> np.ndarray:
        return self.weights > 0

    def groups(self, columns: np.ndarray) -> np.ndarray:
        distances = segmental_distances(columns, self.encoding.categorical, self.centres, self.weights)
        groups, beyond = nearest(distances), distances > self.radii[:, None]
        outside = beyond.all(axis=0) if self.any_radius else beyond[groups, np.arange(len(groups))]
        return np.where(outside, -1, groups)


@dataclass(frozen=True, eq=False)
class SubspaceRule(TableRule):
    """ORCLUS: the nearest centre, each measured along its own directions.

    Attributes
    ----------
    fill : what stands in for a missing cell.
    radii : the greatest squared distance of a member.
    """

    centres: np.ndarray
    bases: np.ndarray
    fill: np.ndarray
    radii: np.ndarray

    def attributes_used(self) -> np.ndarray:
        """As many as there are directions: those that weigh most in them."""
        weights = np.square(self.bases).sum(axis=2).round(12)
        return np.argsort(np.argsort(-weights, axis=1, kind="stable"), axis=1) < self.bases.shape[2]

    def groups(self, columns: np.ndarray) -> np.ndarray:
        points = np.where(np.isnan(columns.T), self.fill, columns.T)
        distances = projected_distances(points, self.centres, self.bases)
        groups = distances.argmin(axis=0)
        return np.where(distances.min(axis=0) > self.radii[groups], -1, groups)


@dataclass(frozen=True, eq=False)
class BoxRule(TableRule):
    """DOC and FastDOC: the first box that holds the row."""

    pivots: np.ndarray
    selected: np.ndarray
    half_width: float

    def attributes_used(self) -> np.ndarray:
        return self.selected

    def groups(self, columns: np.ndarray) -> np.ndarray:
        inside = np.array(
            [
                within(
                    columns[chosen], self.encoding.categorical[chosen], pivot[chosen], self.half_width
                ).all(0)
                for pivot, chosen in zip(self.pivots, self.selected, strict=True)
            ]
        )
        return np.where(inside.any(axis=0), inside.argmax(axis=0), -1)


def nearest(distances: np.ndarray) -> np.ndarray:
    """The nearest group of each row, from (groups, rows); -1 if all are infinitely far."""
    return np.where(np.isinf(distances.min(axis=0)), -1, distances.argmin(axis=0))


def projected_distances(points: np.ndarray, centres: np.ndarray, bases: np.ndarray) -> np.ndarray:
    """(centres, points): squared distances, each in its centre's basis."""
    distances = np.empty((len(centres), len(points)))
    for i, (centre, basis) in enumerate(zip(centres, bases, strict=True)):
        offsets = points @ basis
        offsets -= centre @ basis
        distances[i] = np.einsum("ij,ij->i", offsets, offsets)
    return distances


def within(columns: np.ndarray, categorical: np.ndarray, pivot: np.ndarray, half_width: float) -> np.ndarray:
    """bool (attributes, rows): the number is near the pivot's, or the category is the same."""
    # The margin keeps a value that lies exactly on the edge from falling out by rounding.
    reach = np.where(categorical, 0.0, half_width * (1 + 1e-9))
    return np.abs(columns - pivot[:, None]) <= reach[:, None]


@dataclass(frozen=True, eq=False)
class GridRule(TableRule):
    """CLIQUE, ENCLUS and MAFIA: the first dense unit that holds the row.

    Attributes
    ----------
    cuts : where each numeric attribute's intervals meet, padded with NaN.
    units : each unit's interval on each attribute, or -1 where any will do.
    """

    cuts: np.ndarray
    units: np.ndarray

    def attributes_used(self) -> np.ndarray:
        return self.units >= 0

    def groups(self, columns: np.ndarray) -> np.ndarray:
        cells = intervals_of(columns, self.encoding, self.cuts)
        groups = np.full(columns.shape[1], -1)
        for number, unit in reversed(list(enumerate(self.units))):
            fixed = unit >= 0
            groups[(cells[fixed] == unit[fixed, None]).all(axis=0)] = number
        return groups


@dataclass(frozen=True, eq=False)
class ItemRule(TableRule):
    """The hypergraph method: the group of whose items the row holds the greatest share.

    Attributes
    ----------
    cuts : as in `GridRule`.
    item_attributes, item_intervals, item_groups : what each item is, and its group.
    min_score : a row whose best share is no higher is an outlier.
    """

    cuts: np.ndarray
    item_attributes: np.ndarray
    item_intervals: np.ndarray
    item_groups: np.ndarray
    min_score: float

    def attributes_used(self) -> np.ndarray:
        used = np.zeros((len(self.numbers), len(self.encoding)), bool)
        used[self.item_groups, self.item_attributes] = True
        return used

    def groups(self, columns: np.ndarray) -> np.ndarray:
        cells = intervals_of(columns, self.encoding, self.cuts)
        held = cells[self.item_attributes] == self.item_intervals[:, None]
        parts = (held[self.item_groups == group] for group in range(len(self.numbers)))
        scores = np.array([part.sum(axis=0) / max(1, len(part)) for part in parts])
        return np.where(scores.max(axis=0) > self.min_score, scores.argmax(axis=0), -1)


def intervals_of(columns: np.ndarray, encoding: Encoding, cuts: np.ndarray) -> np.ndarray:
    """int32 (attributes, rows): each cell's interval or level. The end intervals are open-ended.

    It is -1 for a missing cell, an unseen value, and an item that a basket does not hold.
    """
    cells = np.empty(columns.shape, np.int32)
    for j, column in enumerate(columns):
        found = column if encoding.categorical[j] else np.searchsorted(cuts[j], column, side="right")
        cells[j] = np.where(np.isnan(column), -1, found)
    if encoding.baskets:
        cells[cells == 0] = -1
    return cells


HISTOGRAM_BINS = 10
_STRAY_CHANCE = 0.05


@dataclass(frozen=True, eq=False)
class LikelihoodRatioRule(TableRule):
    """Each attribute has a run of slots: its levels, or the bins of its histogram.

    Attributes
    ----------
    medians, deviations : each cluster's normal curve on each numeric attribute.
    ranges : the least and greatest value of each numeric attribute.
    shares : each cluster's share of each level.
    background : for all rows, the share of each level and the density in each bin.
    cut : a row whose best score is no higher is an outlier. None if there are none.
    """

    selected: np.ndarray
    medians: np.ndarray
    deviations: np.ndarray
    ranges: np.ndarray
    shares: np.ndarray
    background: np.ndarray
    cut: float | None

    def attributes_used(self) -> np.ndarray:
        return self.selected

    def groups(self, columns: np.ndarray) -> np.ndarray:
        return self.best(self.scores(columns))

    def best(self, scores: np.ndarray) -> np.ndarray:
        groups = scores.argmax(axis=0)
        return groups if self.cut is None else np.where(scores.max(axis=0) <= self.cut, -1, groups)

    def scores(self, columns: np.ndarray) -> np.ndarray:
        """(groups, rows): the log likelihood ratio, summed over a group's selected attributes."""
        scores = np.zeros((len(self.numbers), columns.shape[1]))
        starts = slot_starts(self.encoding)
        for j in np.flatnonzero(self.selected.any(axis=0)):
            groups, slots = np.flatnonzero(self.selected[:, j]), slice(starts[j], starts[j + 1])
            column, observed = np.nan_to_num(columns[j]), ~np.isnan(columns[j])
            if self.encoding.categorical[j]:
                # An unseen value has the code -1, and so takes the padding: a share of 0.
                # So does a level that none of the fitted rows had.
                usual = np.where(self.background[slots] > 0, self.background[slots], np.inf)
                lifts = np.pad(self.shares[groups, slots] / usual, ((0, 0), (0, 1)))
                terms = _evidence(lifts)[:, column.astype(np.intp)]
            else:
                deviations = self.deviations[groups, j, None]
                steps = (column - self.medians[groups, j, None]) / deviations
                density = np.exp(-np.square(steps) / 2) / (deviations * math.sqrt(2 * math.pi))
                terms = _evidence(density / self.background[slots][histogram_bins(column, *self.ranges[j])])
            scores[groups] += terms * observed
        return scores


def slot_starts(encoding: Encoding) -> np.ndarray:
    return np.cumsum([0, *np.where(encoding.categorical, encoding.level_counts, HISTOGRAM_BINS)])


def histogram_bins(values: np.ndarray, low: float, high: float) -> np.ndarray:
    return np.clip((values - low) / (high - low) * HISTOGRAM_BINS + 1e-9, 0, HISTOGRAM_BINS - 1).astype(
        np.intp
    )


def _evidence(lift: np.ndarray) -> np.ndarray:
    """Any cell may be a stray, so that one odd value cannot rule a cluster out."""
    return np.log((1 - _STRAY_CHANCE) * lift + _STRAY_CHANCE)
