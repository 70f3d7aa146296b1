"""PROCLUS: k medoids, each with its own attributes."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np
import pandas as pd

from rock._base.progress import report
from rock._cluster.clustering import Clustering
from rock._cluster.parameters import ClusterCount, Number, SampleSize, Whole
from rock._kernels.projected_medoids import centroids, mean_differences, segmental_distances
from rock._projected.fitting import Assigned, Selection, prepared, run_starts, sampled_rows
from rock._projected.parameters import Missing, ProjectedParameters, Scale, Seed, Starts, Variant
from rock._projected.rules import MedoidRule, nearest
from rock._projected.statistics import medians, total_spreads
from rock._projected.table import Table

_REFINEMENTS = 10


@dataclass(frozen=True)
class ProclusParameters(ProjectedParameters):
    """`rock.projected.Proclus` describes them."""

    n_clusters: ClusterCount = 2
    _: KW_ONLY
    n_dims: Annotated[
        float | str | None,
        Number("Attributes per cluster", "On average.", low=1, step=1, unset="Half of them", also=("all",)),
    ] = None
    variant: Variant = "improved"
    n_init: Starts = 10
    patience: Annotated[
        int, Whole("Patience", "A start ends after this many rounds without gain.", low=0, step=5)
    ] = 20
    sample_size: SampleSize = 10_000
    random_state: Seed = 0
    scale: Scale = "minmax"
    missing: Missing = "ignore"


@dataclass(frozen=True, eq=False)
class ProclusDetails(Selection):
    centres: pd.DataFrame
    score: float


def proclus(data: Any, parameters: ProclusParameters, seed: int) -> Clustering:
    table, improved = prepared(data, parameters), parameters.variant == "improved"
    scales = 1 / typical_differences(table) if improved else np.ones(len(table.encoding))
    rows, n_dims = sampled_rows(table, parameters, seed), _mean_attributes(parameters, table)
    search = Search(table.take(rows), scales, parameters.n_clusters, n_dims, parameters.patience, improved)
    starts = run_starts(search.start, parameters.n_init, seed, search.table.columns.size)
    best = min(starts, key=lambda start: start.score)
    found = Assigned.by(search.rule(best), table, best.weights > 0, -best.standardised)
    centres = table.in_original_units(best.centres[found.order])
    details = ProclusDetails(**vars(found.selection), centres=centres, score=best.score)
    return found.clustering(parameters, seed, details, rows)


def _mean_attributes(parameters: ProclusParameters, table: Table) -> float:
    d = len(table.encoding)
    if parameters.n_dims == "all":
        return d
    if parameters.n_dims is None:
        return min(d, max(2, math.ceil(d / 2)))
    if not (least := min(2, table.n_given)) <= float(parameters.n_dims) <= table.n_given:
        raise parameters._error(
            f"{{n_dims}} must be from {least} to {table.n_given:,}, the number of attributes."
        )
    return min(d, float(parameters.n_dims))


class Partition(NamedTuple):
    centres: np.ndarray
    standardised: np.ndarray
    weights: np.ndarray
    groups: np.ndarray
    score: float


@dataclass(frozen=True, eq=False)
class Search:
    """One data set with its settings. `scales` is what a difference on each attribute counts."""

    table: Table
    scales: np.ndarray
    k: int
    n_dims: float
    patience: int
    improved: bool

    def start(self, rng: np.random.Generator) -> Partition:
        best = self._climb(self._pool(rng), rng)
        for _ in range(_REFINEMENTS if self.improved else 1):
            members = best.groups == np.arange(len(best.centres))[:, None]
            centres = self._middles(best, members) if self.improved else best.centres
            previous, best = best, self._partition(centres, members)
            if np.array_equal(previous.groups, best.groups):
                break
        return best

    def rule(self, best: Partition) -> MedoidRule:
        k = len(best.centres)
        if k == 1:
            radii = np.full(1, np.nan)
        elif self.improved:
            distances = self._distances(self.table.columns, best.centres, best.weights)
            distances[np.isinf(distances)] = np.nan
            members = best.groups == np.arange(k)[:, None]
            inside, outside = np.where(members, distances, np.nan), np.where(members, np.nan, distances)
            radii = (medians(inside) + medians(outside)) / 2
        else:
            between = self._distances(best.centres.T, best.centres, best.weights)
            np.fill_diagonal(between, np.inf)
            radii = np.nan_to_num(between.min(axis=1), posinf=np.nan)
        return MedoidRule(
            np.arange(k), self.table.encoding, best.centres, best.weights, radii, not self.improved
        )

    def _pool(self, rng: np.random.Generator) -> np.ndarray:
        """(candidates, attributes): rows that lie far apart, without duplicates."""
        rows = rng.choice(len(self.table), min(len(self.table), 30 * self.k), replace=False)
        sample = self.table.columns.take(rows, axis=1)
        chosen, gaps = [0], np.full(len(rows), np.inf)
        while len(chosen) < 10 * self.k:
            gaps = np.minimum(gaps, self._full_distances(sample, sample.T[chosen[-1:]])[0])
            if gaps.max() == 0:
                break
            chosen.append(int(gaps.argmax()))
        return sample.T[chosen]

    def _climb(self, pool: np.ndarray, rng: np.random.Generator) -> Partition:
        k = min(self.k, len(pool))
        medoids = rng.choice(len(pool), k, replace=False)
        best, idle = self._around(pool[medoids]), 0
        while idle < self.patience and len(pool) > k:
            report("Trying medoids", idle / self.patience)
            sizes = np.bincount(best.groups + 1, minlength=k + 1)[1:]
            n_bad = min(len(pool) - k, max(1, int((sizes < 0.1 * len(self.table) / k).sum())))
            spare = np.delete(np.arange(len(pool)), medoids)
            tried = medoids.copy()
            tried[np.argsort(sizes, kind="stable")[:n_bad]] = rng.permutation(spare)[:n_bad]
            partition, idle = self._around(pool[tried]), idle + 1
            if partition.score < best.score:
                best, medoids, idle = partition, tried, 0
        return best

    def _around(self, medoids: np.ndarray) -> Partition:
        between = self._full_distances(medoids.T, medoids)
        np.fill_diagonal(between, np.inf)
        near = self._full_distances(self.table.columns, medoids) <= between.min(axis=1, keepdims=True)
        return self._partition(medoids, near)

    def _partition(self, centres: np.ndarray, near: np.ndarray) -> Partition:
        """Choose each centre's attributes by the rows `near` it, assign all rows, and score the result."""
        columns, encoding = self.table.columns, self.table.encoding
        standardised = standardise(
            mean_differences(columns, encoding.categorical, centres, near) * self.scales
        )
        weights = select_attributes(standardised, self.n_dims) * self.scales
        groups = nearest(self._distances(columns, centres, weights))
        means = centroids(columns, encoding.level_counts, groups, len(centres))
        own = self._distances(columns, means, weights)[groups, np.arange(len(groups))][groups >= 0]
        return Partition(centres, standardised, weights, groups, float(own.mean()) if len(own) else math.inf)

    def _middles(self, partition: Partition, members: np.ndarray) -> np.ndarray:
        """Each cluster's medians and modes; its old centre where it has no values."""
        columns, encoding = self.table.columns, self.table.encoding
        middles = centroids(columns, encoding.level_counts, partition.groups, len(members))
        numbers = columns[~encoding.categorical]
        middles[:, ~encoding.categorical] = [medians(numbers.compress(rows, axis=1)) for rows in members]
        return np.where(np.isnan(middles), partition.centres, middles)

    def _full_distances(self, columns: np.ndarray, centres: np.ndarray) -> np.ndarray:
        return self._distances(columns, centres, np.ones((len(centres), 1)) * self.scales)

    def _distances(self, columns: np.ndarray, centres: np.ndarray, weights: np.ndarray) -> np.ndarray:
        columns, centres = np.ascontiguousarray(columns), np.ascontiguousarray(centres)
        return segmental_distances(columns, self.table.encoding.categorical, centres, weights)


def typical_differences(table: Table) -> np.ndarray:
    """The mean difference between two rows, on each attribute."""
    differences = total_spreads(table)
    for j in np.flatnonzero(~table.encoding.categorical):
        values = np.sort(table.columns[j][~np.isnan(table.columns[j])])
        below = np.arange(1.0, len(values))
        differences[j] = 2 * (np.diff(values) * below * below[::-1]).sum() / len(values) ** 2
    return differences


def standardise(differences: np.ndarray) -> np.ndarray:
    """Each centre's mean differences in standard deviations from their mean; infinite where unknown."""
    known = ~np.isnan(differences)
    counts = known.sum(axis=1, keepdims=True)
    means = np.where(known, differences, 0).sum(axis=1, keepdims=True) / np.maximum(counts, 1)
    offsets = np.where(known, differences - means, 0)
    deviations = np.sqrt(np.square(offsets).sum(axis=1, keepdims=True) / np.maximum(counts - 1, 1))
    return np.where(known, offsets / np.where(deviations > 1e-12 * means, deviations, np.inf), np.inf)


def select_attributes(standardised: np.ndarray, n_dims: float) -> np.ndarray:
    """bool (centres, attributes): each centre's two lowest, then the lowest of all that remain."""
    k = len(standardised)
    ranks = standardised.copy()
    ranks[np.arange(k)[:, None], np.argsort(standardised, axis=1, kind="stable")[:, :2]] = -np.inf
    selected = np.zeros(ranks.size, bool)
    selected[np.argsort(ranks, axis=None, kind="stable")[: round(k * n_dims)]] = True
    return selected.reshape(ranks.shape)
