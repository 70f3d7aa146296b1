"""ORCLUS: clusters that are thin along directions of their own."""

import math
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Annotated, Any, NamedTuple

import numpy as np
import pandas as pd

from rock._base.errors import RockError
from rock._base.memory import usable_bytes
from rock._base.parallel import thread_count
from rock._base.progress import report
from rock._base.wording import listed
from rock._cluster.clustering import Clustering
from rock._cluster.parameters import ClusterCount, Number, Switch, Whole
from rock._data.counts import ratio
from rock._projected.fitting import Assigned, Selection, prepared, refuse_baskets, run_starts
from rock._projected.parameters import ProjectedParameters, Scale, Seed, Starts, Variant
from rock._projected.rules import SubspaceRule, projected_distances
from rock._projected.table import Table

_STAGE = "Merging clusters"
_REFINEMENTS = 20


@dataclass(frozen=True)
class OrclusParameters(ProjectedParameters):
    """`rock.projected.Orclus` describes them."""

    n_clusters: ClusterCount = 2
    _: KW_ONLY
    n_dims: Annotated[
        int | None, Whole("Directions per cluster", "Those in which it is thin.", low=1, unset="Half")
    ] = None
    variant: Variant = "improved"
    k0: Annotated[
        int | None,
        Whole("Starting centres", "They are merged down to k.", low=2, step=5, unset="15 for each cluster"),
    ] = None
    alpha: Annotated[float, Number("Centres kept per round", "As a share.", low=0, high=1, strict=True)] = 0.5
    n_init: Starts = 5
    outliers: Annotated[bool, Switch("Leave outliers out", "This can discard most of the rows.")] = False
    random_state: Seed = 0
    scale: Scale = "minmax"


@dataclass(frozen=True, eq=False)
class OrclusDetails(Selection):
    components: np.ndarray
    centres: pd.DataFrame
    score: float
    sparsity: float


def orclus(data: Any, parameters: OrclusParameters, seed: int) -> Clustering:
    table = prepared(data, parameters)
    _check_numeric(table)
    fill, warnings = np.nanmean(table.columns, axis=1), []
    points = np.ascontiguousarray(table.columns.T[table.filled_rows])
    if n_missing := np.isnan(points).sum():
        warnings.append(f"ORCLUS needs every cell, so {n_missing:,} missing cells got their mean.")
        points = np.where(np.isnan(points), fill, points)
    n_dims, k0 = _sizes(parameters, table, len(points))

    # Centring keeps covariances exact where unscaled numbers are large.
    improved = parameters.variant == "improved"
    start = partial(_start, points - fill, parameters.n_clusters, n_dims, k0, parameters.alpha, improved)
    best = min(run_starts(start, parameters.n_init, seed, points.size), key=lambda found: found.score)
    centres, k = best.centres + fill, len(best.centres)
    radii = np.full(k, np.nan)
    if parameters.outliers and k > 1:
        radii = np.where(np.eye(k), np.inf, projected_distances(centres, centres, best.bases)).min(axis=1)
    rule = SubspaceRule(np.arange(k), table.encoding, centres, best.bases, fill, radii)
    found = Assigned.by(rule, table, rule.attributes_used(), np.square(best.bases).sum(axis=2).round(12))

    components = best.bases[found.order]
    overall = np.array([(points @ basis).var(axis=0).sum() for basis in components])
    details = OrclusDetails(
        **vars(found.selection),
        components=components,
        centres=table.in_original_units(centres[found.order]),
        score=best.score,
        sparsity=float(np.nan_to_num(ratio(best.energies[found.order], overall), nan=1.0).mean()),
    )
    return found.clustering(parameters, seed, details, warnings=warnings)


def _check_numeric(table: Table) -> None:
    refuse_baskets(table, "ORCLUS", "it needs numbers")
    if categorical := [attribute.name for attribute in table.encoding.features if attribute.levels]:
        raise RockError(
            f"ORCLUS needs numbers, and these attributes are categorical: {listed(categorical)}. "
            "Leave them out, or use HARP or PROCLUS."
        )


def _sizes(parameters: OrclusParameters, table: Table, n_rows: int) -> tuple[int, int]:
    d, k = len(table.encoding), parameters.n_clusters
    n_dims = math.ceil(d / 2) if parameters.n_dims is None else parameters.n_dims
    k0 = max(k + 1, min(15 * k, n_rows // 5)) if parameters.k0 is None else parameters.k0
    if n_dims > table.n_given:
        raise parameters._error(f"{{n_dims}} must be at most {table.n_given:,}, the number of attributes.")
    if k0 <= k:
        raise parameters._error(f"{{k0}} must be more than k, which is {k:,}.")
    k0 = min(k0, n_rows)
    needed = 8 * k0 * (6 * d * d + n_rows + k0) * thread_count()
    if needed > usable_bytes():
        raise parameters._error(
            f"ORCLUS with {k0:,} centres on {d:,} attributes needs about {needed / 1e9:,.1f} GB, "
            "more memory than is free. Lower {k0}, leave attributes out, or use HARP or PROCLUS."
        )
    return min(d, n_dims), k0


class Moments(NamedTuple):
    """Each cluster's size (k,), mean (k, d) and covariance (k, d, d)."""

    sizes: np.ndarray
    means: np.ndarray
    covariances: np.ndarray

    @classmethod
    def of(cls, points: np.ndarray, groups: np.ndarray) -> "Moments":
        members = [points[groups == group] for group in np.unique(groups)]
        means = np.array([rows.mean(axis=0) for rows in members])
        offsets = (rows - mean for rows, mean in zip(members, means, strict=True))
        covariances = np.array([rows.T @ rows / len(rows) for rows in offsets])
        return cls(np.array([len(rows) for rows in members]), means, covariances)

    def unions(self, a: int, others: np.ndarray) -> "Moments":
        sizes = self.sizes[a] + self.sizes[others]
        shares, gaps = (self.sizes[others] / sizes)[:, None], self.means[others] - self.means[a]
        within = self.covariances[a] + shares[:, :, None] * (self.covariances[others] - self.covariances[a])
        between = (shares * (1 - shares) * gaps)[:, :, None] * gaps[:, None, :]
        return Moments(sizes, self.means[a] + shares * gaps, within + between)

    def energies(self, n_dims: int) -> np.ndarray:
        return np.linalg.eigvalsh(self.covariances)[:, :n_dims].sum(axis=1)


class Start(NamedTuple):
    centres: np.ndarray
    bases: np.ndarray
    energies: np.ndarray
    score: float


def _start(
    points: np.ndarray, k: int, n_dims: int, k0: int, alpha: float, improved: bool, rng: np.random.Generator
) -> Start:
    d = points.shape[1]
    centres = points[rng.choice(len(points), k0, replace=False)]
    distances = projected_distances(points, centres, np.broadcast_to(np.eye(d), (k0, d, d)))
    beta = math.exp(-math.log(d / n_dims) * math.log(1 / alpha) / math.log(k0 / k)) if k0 > k else 1.0
    count, width, rounds_at_k = k0, float(d), _REFINEMENTS if improved else 1
    while rounds_at_k:
        report(_STAGE, 1 - count / k0)
        groups = distances.argmin(axis=0)
        count = max(k, math.floor(alpha * count))
        width = n_dims if count == k else max(n_dims, beta * width)
        moments = merge(Moments.of(points, groups), count, round(width), by_growth=improved)
        centres = moments.means
        bases = np.ascontiguousarray(np.linalg.eigh(moments.covariances).eigenvectors[:, :, : round(width)])
        distances = projected_distances(points, centres, bases)
        if count == k:
            rounds_at_k = 0 if np.array_equal(groups, distances.argmin(axis=0)) else rounds_at_k - 1
    groups, least = distances.argmin(axis=0), distances.min(axis=0)
    energies = ratio(np.bincount(groups, least, len(centres)), np.bincount(groups, minlength=len(centres)))
    return Start(centres, bases, energies, float(least.mean()))


def merge(moments: Moments, target: int, n_dims: int, *, by_growth: bool) -> Moments:
    """Merge the cheapest pair until `target` clusters remain. Overwrites `moments`.

    A pair costs its union's energy or, `by_growth`, what the union adds to the energy of all rows.
    """
    count = len(moments.sizes)
    if count <= target:
        return moments
    costs, alive = np.full((count, count), np.inf), np.ones(count, bool)
    totals = moments.sizes * moments.energies(n_dims)

    def score(a: int, others: np.ndarray) -> None:
        report(_STAGE, 1 - alive.mean())
        unions = moments.unions(a, others)
        energies = unions.energies(n_dims)
        cost = unions.sizes * energies - totals[a] - totals[others] if by_growth else energies
        costs[a, others] = costs[others, a] = cost

    for first in range(count - 1):
        score(first, np.arange(first + 1, count))
    for _ in range(count - target):
        a, b = divmod(int(costs.argmin()), count)
        union = moments.unions(a, np.array([b]))
        for whole, part in zip(
            (*moments, totals), (*union, union.sizes * union.energies(n_dims)), strict=True
        ):
            whole[a] = part[0]
        alive[b] = False
        costs[b, :] = costs[:, b] = np.inf
        score(a, np.flatnonzero(alive & (np.arange(count) != a)))
    return Moments(*(whole[alive] for whole in moments))
