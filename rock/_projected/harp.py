"""HARP: merge rows from the bottom up, then let each row choose its cluster.

The loosening thresholds, the two outlier phases and the last step are the sources'. The formulas are ours,
and the original's histogram test for uninformative attributes is left out. A pair of clusters scores, on an
attribute, 1 - (their mean spread + the squared gap between their centres) / the spread of all rows. At level
s of d, a merge needs d - s attributes that score 1 - s / (d - 1) or more.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np
import pandas as pd

from rock._base.memory import check_pairs_fit
from rock._base.progress import report
from rock._cluster.clustering import Clustering
from rock._cluster.history import cluster_sizes
from rock._cluster.parameters import ClusterCount, Number, SampleSize
from rock._kernels.projected_merging import Clusters, absorb, best_pair, empty_pairs, score_pairs
from rock._projected.fitting import Assigned, Selection, prepared, sampled_rows
from rock._projected.parameters import Missing, ProjectedParameters, Scale, Seed
from rock._projected.rules import HISTOGRAM_BINS, LikelihoodRatioRule, histogram_bins, slot_starts
from rock._projected.statistics import level_shares, medians, spreads, total_spreads
from rock._projected.table import Table

_SPARE_CLUSTERS = 2
# Fewer rows fit their own description so well that their likelihood proves nothing.
_LEAST_ROWS = 5
_ROUNDS = 10
_ROUNDS_WITH_SPARES = 2
_MAD_TO_SD = 1.4826
_BYTES_PER_PAIR = 12


@dataclass(frozen=True)
class HarpParameters(ProjectedParameters):
    """`rock.projected.Harp` describes them."""

    n_clusters: ClusterCount = 2
    _: KW_ONLY
    min_relevance: Annotated[
        float, Number("Least relevance", "A cluster selects attributes this relevant.", low=0, high=1)
    ] = 0.3
    outlier_cut: Annotated[
        float | None,
        Number(
            "Outlier cut", "Higher leaves more rows out.", low=-1e6, high=1e6, step=1, unset="No outliers"
        ),
    ] = -2.0
    sample_size: SampleSize = 2000
    random_state: Seed = 0
    scale: Scale = "minmax"
    missing: Missing = "ignore"


@dataclass(frozen=True, eq=False)
class HarpDetails(Selection):
    scores: np.ndarray
    merges: pd.DataFrame


def harp(data: Any, parameters: HarpParameters, seed: int) -> Clustering:
    table, k = prepared(data, parameters), parameters.n_clusters
    rows, totals = sampled_rows(table, parameters, seed), total_spreads(table)
    sample = table.take(rows)
    groups, merges = merge(sample, totals, k)

    cut = None if parameters.outlier_cut is None else float(parameters.outlier_cut)
    assigner = Assigner(table, totals, parameters.min_relevance, cut)
    best = assigner.settle(sample, groups)
    # The last merges join impure clusters, and can fuse two real ones while a third is still in pieces.
    # So the rows also choose among a few more clusters, and the likelier outcome is kept.
    other = assigner.thin_out(sample, before_last_merges(groups, merges, _SPARE_CLUSTERS), k)
    is_likelier = assigner.likelihood(other.scores) > assigner.likelihood(best.scores)
    if is_likelier and cluster_sizes(other.groups, k).min() >= _LEAST_ROWS:
        best = other
    if len(sample) < len(table) and best.groups.max() >= 0:
        groups = np.full(len(table), -1)
        groups[rows] = best.groups
        best = assigner.settle(table, groups)

    found = Assigned.by(best.rule, table, best.rule.selected, best.relevance)
    # The relevance that did the selecting, in case the last round still moved a row.
    relevance = pd.DataFrame(best.relevance[found.order], columns=table.names)
    details = HarpDetails(
        **vars(found.selection) | {"relevance": relevance},
        scores=best.rule.scores(table.columns).max(axis=0),
        merges=merges.assign(**{side: rows[merges[side].to_numpy(int)] for side in ("first", "second")}),
    )
    return found.clustering(
        parameters, seed, details, rows, advice="Lower {outlier_cut} to leave fewer rows out."
    )


def merge(table: Table, totals: np.ndarray, k: int) -> tuple[np.ndarray, pd.DataFrame]:
    """Merge down to k clusters. Returns each row's cluster, or -1 if set aside, and the merges."""
    n = count = len(table)
    clusters = single_rows(table, totals)
    pairs, sizes = empty_pairs(n), clusters.sizes
    for row in range(n):
        report("Comparing rows", 1 - (1 - row / n) ** 2)
        score_pairs(clusters, pairs, row, row + 1, 0)

    # On first reaching a count, clusters under a size are set aside.
    culls = [(3 * k, 0.2 * n / k)]
    if n / 4 > 3 * k:
        culls.insert(0, (n // 4, 2.0))
    owners, merges = np.arange(n), []
    while count > k:
        report("Merging clusters", 1 - (count / n) ** 2)
        if culls and count <= culls[0][0]:
            others = np.argsort(-sizes, kind="stable")[k:]
            sizes[others[sizes[others] < culls.pop(0)[1]]] = 0
            count = int(np.count_nonzero(sizes))
            continue
        a, b = best_pair(sizes, pairs)
        level = int(pairs.levels[a, b])
        absorb(clusters, a, b)
        merges.append((a, b, level, pairs.scores[a, b], sizes[a]))
        score_pairs(clusters, pairs, a, 0, level)
        owners[owners == b] = a
        count -= 1
    numbers = np.where(sizes > 0, np.cumsum(sizes > 0) - 1, -1)
    return numbers[owners], pd.DataFrame(merges, columns=["first", "second", "level", "score", "size"])


def single_rows(table: Table, totals: np.ndarray) -> Clusters:
    """Each row as a cluster. Only the levels that occur in `table` get a slot."""
    n = len(table)
    observed = np.ascontiguousarray(~np.isnan(table.columns.T))
    centres = np.ascontiguousarray(np.nan_to_num(table.columns.T))
    starts = [0]
    for j, categorical in enumerate(table.encoding.categorical):
        levels = np.unique(centres[:, j]) if categorical else np.empty(0)
        if categorical:
            centres[:, j] = starts[-1] + np.searchsorted(levels, centres[:, j])
        starts.append(starts[-1] + len(levels))
    check_pairs_fit(n, _BYTES_PER_PAIR + 8 * starts[-1] / n, "HARP")
    shares = np.zeros((n, starts[-1]))
    rows, attributes = np.nonzero(observed & table.encoding.categorical)
    shares[rows, centres[rows, attributes].astype(np.intp)] = 1
    counts = observed.astype(float)
    return Clusters(
        np.ones(n, np.int64), counts, centres, np.zeros_like(counts), shares, np.array(starts), totals
    )


def before_last_merges(groups: np.ndarray, merges: pd.DataFrame, count: int) -> np.ndarray:
    """`merge`'s clusters with its last `count` merges undone, each named by its first row."""
    owners = np.arange(len(groups))
    for first, second in merges[["first", "second"]].to_numpy()[:-count][::-1]:
        owners[second] = owners[first]
    return np.where(groups >= 0, owners, -1)


class Assignment(NamedTuple):
    """`relevance` is (groups, attributes) and `scores` (groups, rows)."""

    rule: LikelihoodRatioRule
    relevance: np.ndarray
    scores: np.ndarray
    groups: np.ndarray


class Assigner:
    """Holds what all rows look like, against which any of them are scored."""

    def __init__(self, table: Table, totals: np.ndarray, min_relevance: float, cut: float | None) -> None:
        self._totals, self._min_relevance, self._cut = totals, min_relevance, cut
        self._background = _background(table)
        self._ranges = np.column_stack([np.nanmin(table.columns, axis=1), np.nanmax(table.columns, axis=1)])

    def settle(self, table: Table, groups: np.ndarray, rounds: int = _ROUNDS) -> Assignment:
        empty = np.isnan(table.columns).all(axis=0)
        for done in range(rounds):
            report("Assigning rows", done / rounds)
            rule, relevance = self._describe(table, groups)
            scores = rule.scores(table.columns)
            previous, groups = groups, np.where(empty, -1, rule.best(scores))
            if np.array_equal(previous, groups) or groups.max() < 0:
                break
        return Assignment(rule, relevance, scores, groups)

    def thin_out(self, table: Table, groups: np.ndarray, k: int) -> Assignment:
        """Settle more than k groups, and dissolve the one that is missed least until k remain."""
        found = self.settle(table, groups)
        while len(found.scores) > k:
            without = (np.delete(found.scores, group, axis=0) for group in range(len(found.scores)))
            scores = max(without, key=self.likelihood)
            groups = found.rule.best(scores)
            groups = groups if groups.max() >= 0 else scores.argmax(axis=0)
            found = self.settle(table, groups, _ROUNDS if len(scores) == k else _ROUNDS_WITH_SPARES)
        return found

    def likelihood(self, scores: np.ndarray) -> float:
        """The rows' best scores, summed. An outlier counts as the cut."""
        return round(float(np.fmax(scores.max(axis=0), np.nan if self._cut is None else self._cut).sum()), 6)

    def _describe(self, table: Table, groups: np.ndarray) -> tuple[LikelihoodRatioRule, np.ndarray]:
        """The rule that describes the groups that have members, and their relevance."""
        alive = np.unique(groups[groups >= 0])
        groups, k = np.where(groups >= 0, np.searchsorted(alive, groups), -1), len(alive)
        spread = spreads(table, groups, k)
        relevance = 1 - spread / self._totals
        selected = relevance >= self._min_relevance
        selected[np.arange(k), np.nanargmax(relevance, axis=1)] = True

        centres, deviations = np.zeros((2, *selected.shape))
        for group in range(k):
            numeric = selected[group] & ~table.encoding.categorical
            values = table.columns[np.ix_(numeric, groups == group)]
            centres[group, numeric] = medians(values)
            deviations[group, numeric] = _MAD_TO_SD * medians(np.abs(values - centres[group, numeric, None]))
        deviations = np.fmax(
            deviations, np.fmax(0.25 * np.sqrt(spread.clip(0)), 0.05 * np.sqrt(self._totals))
        )

        shares, starts = np.zeros((k, len(self._background))), slot_starts(table.encoding)
        for j in np.flatnonzero(table.encoding.categorical & selected.any(axis=0)):
            shares[:, starts[j] : starts[j + 1]] = level_shares(
                table.columns[j], starts[j + 1] - starts[j], groups, k
            )
        parts = selected, centres, deviations, self._ranges, shares, self._background, self._cut
        return LikelihoodRatioRule(np.arange(k), table.encoding, *parts), relevance


def _background(table: Table) -> np.ndarray:
    """For all rows: the share of each level, and the density in each bin of a histogram."""
    slots = []
    for column, n_levels in zip(table.columns, table.encoding.level_counts, strict=True):
        values = column[~np.isnan(column)]
        if n_levels:
            slots.append(np.bincount(values.astype(np.intp), minlength=n_levels) / len(values))
        else:
            counts = (
                np.bincount(histogram_bins(values, values.min(), values.max()), minlength=HISTOGRAM_BINS) + 1
            )
            slots.append(counts / counts.sum() * HISTOGRAM_BINS / np.ptp(values))
    return np.concatenate(slots)
