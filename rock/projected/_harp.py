"""HARP: merge rows from the bottom up, then let each row choose its cluster."""

import math

import numpy as np
import pandas as pd

from rock._base.checks import check_number
from rock._base.memory import check_pairs_fit
from rock._base.progress import part_of, report
from rock._kernels.projected_merging import Clusters, absorb, best_pair, empty_pairs, score_pairs
from rock.projected._estimator import Projected
from rock.projected._rules.likelihood import HISTOGRAM_BINS, LikelihoodRule, histogram_bins, slot_starts
from rock.projected._statistics import level_shares, medians, spreads, total_spreads
from rock.projected._table import Table

_ROUNDS = 10
_MAD_TO_SD = 1.4826
_BYTES_PER_PAIR = 12


class Harp(Projected):
    """Hierarchical projected clustering that finds how many attributes each cluster has.

    Two clusters may merge only if their union is tight on enough attributes, and both demands
    loosen step by step. After Yip, Cheung and Ng (2004); the formulas are a reconstruction.
    Time grows with attributes × `sample_size`², and memory with `sample_size`².

    Parameters
    ----------
    n_clusters : int
    min_relevance : float
        A cluster selects the attributes of at least this relevance, and always its best one.
    outlier_cut : float or None
        A row whose best score is no higher is an outlier. None gives every row a cluster.
    sample_size : int or None
        With more rows, a random sample is merged and all rows are then assigned.
    random_state : int or None
        Used only for the sample.
    scale : {"minmax", None}
        Makes no difference here, as each attribute is measured against its own spread.
    missing : {"ignore", "category"}
        Whether a missing cell of a categorical attribute is left out, or is a value of its own.

    Attributes
    ----------
    labels_ : ndarray of shape (rows,)
        Clusters are numbered from 0 by falling size, and -1 marks an outlier.
    n_clusters_ : int
    selected_attributes_ : list of list
        The column names of each cluster's attributes, strongest first.
    relevance_ : DataFrame of shape (clusters, attributes)
        1 - the cluster's spread / the spread of all rows.
    scores_ : ndarray of shape (rows,)
        The log of how much likelier each row is in its best cluster than among all rows.
    merges_ : DataFrame
        Each merge in order: the two clusters, named by their first rows; the level; the score; the size.
    sample_indices_ : ndarray
        The rows that were merged.
    warnings_ : list of str

    Examples
    --------
    >>> from rock.projected import Harp, make_projected
    >>> table, planted = make_projected("mixed")
    >>> Harp(5).fit(table.drop(columns="class")).n_clusters_
    5
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        min_relevance: float = 0.3,
        outlier_cut: float | None = -2.0,
        sample_size: int | None = 2000,
        random_state: int | None = 0,
        scale: str | None = "minmax",
        missing: str = "ignore",
    ) -> None:
        self.n_clusters = n_clusters
        self.min_relevance = min_relevance
        self.outlier_cut = outlier_cut
        self.sample_size = sample_size
        self.random_state = random_state
        self.scale = scale
        self.missing = missing

    def _find(self, table: Table) -> None:
        check_number("min_relevance", self.min_relevance, 0, 1)
        cut = (
            math.nan if self.outlier_cut is None else check_number("outlier_cut", self.outlier_cut, -1e6, 1e6)
        )
        sample, totals = self._sample(table, self._generator()), total_spreads(table)
        groups = np.full(len(table), -1)
        groups[self.sample_indices_], self.merges_ = merge(sample, totals, self.n_clusters)
        for side in ("first", "second"):
            self.merges_[side] = self.sample_indices_[self.merges_[side].to_numpy(int)]

        background = _background(table)
        for round_number in range(_ROUNDS):
            with part_of("Assigning rows", round_number, _ROUNDS):
                rule, relevance = _rule(table, groups, totals, background, self.min_relevance, cut)
                previous, groups = groups, rule.label_columns(table.columns)
            if np.array_equal(previous, groups) or groups.max() < 0:
                break
        order = self._adopt(rule, table, rule.selected, relevance)
        # The relevance that did the selecting, in case the last round still moved a row.
        self.relevance_ = pd.DataFrame(relevance[order], columns=table.names)
        self.scores_ = rule.scores(table.columns).max(axis=0)


def merge(table: Table, totals: np.ndarray, k: int) -> tuple[np.ndarray, pd.DataFrame]:
    """Merge down to k clusters. Returns each row's cluster, or -1 if set aside, and the merges."""
    n = count = len(table)
    clusters = single_rows(table, totals)
    pairs, sizes = empty_pairs(n), clusters.sizes
    for row in range(n):
        report("Comparing rows", 1 - (1 - row / n) ** 2)
        score_pairs(clusters, pairs, row, row + 1, 0)

    # On first reaching a count, clusters under a size are set aside.
    culls = [(n // 4, 2.0)] * (n / 4 > 3 * k) + [(3 * k, 0.2 * n / k)]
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
    for j, categorical in enumerate(table.schema.categorical):
        levels = np.unique(centres[:, j]) if categorical else np.empty(0)
        if categorical:
            centres[:, j] = starts[-1] + np.searchsorted(levels, centres[:, j])
        starts.append(starts[-1] + len(levels))
    check_pairs_fit(n, _BYTES_PER_PAIR + 8 * starts[-1] / n, "HARP")
    shares = np.zeros((n, starts[-1]))
    rows, attributes = np.nonzero(observed & table.schema.categorical)
    shares[rows, centres[rows, attributes].astype(np.intp)] = 1
    counts = observed.astype(float)
    return Clusters(
        np.ones(n, np.int64), counts, centres, np.zeros_like(counts), shares, np.array(starts), totals
    )


def _background(table: Table) -> np.ndarray:
    """For all rows: the share of each level, and the density in each bin of a histogram."""
    slots = []
    for column, n_levels in zip(table.columns, table.schema.level_counts, strict=True):
        values = column[~np.isnan(column)]
        if n_levels:
            slots.append(np.bincount(values.astype(np.intp), minlength=n_levels) / len(values))
        else:
            counts = (
                np.bincount(histogram_bins(values, values.min(), values.max()), minlength=HISTOGRAM_BINS) + 1
            )
            slots.append(counts / counts.sum() * HISTOGRAM_BINS / np.ptp(values))
    return np.concatenate(slots)


def _rule(
    table: Table, groups: np.ndarray, totals: np.ndarray, background: np.ndarray, least: float, cut: float
) -> tuple[LikelihoodRule, np.ndarray]:
    """The rule that describes the groups that have members, and their relevance."""
    alive = np.unique(groups[groups >= 0])
    groups, k = np.where(groups >= 0, np.searchsorted(alive, groups), -1), len(alive)
    spread = spreads(table, groups, k)
    relevance = 1 - spread / totals
    selected = relevance >= least
    selected[np.arange(k), np.nanargmax(relevance, axis=1)] = True

    centres, deviations = np.zeros((2, *selected.shape))
    for group in range(k):
        numeric = selected[group] & ~table.schema.categorical
        values = table.columns[np.ix_(numeric, groups == group)]
        centres[group, numeric] = medians(values)
        deviations[group, numeric] = _MAD_TO_SD * medians(np.abs(values - centres[group, numeric, None]))
    deviations = np.fmax(deviations, np.fmax(0.25 * np.sqrt(spread.clip(0)), 0.05 * np.sqrt(totals)))

    shares, starts = np.zeros((k, len(background))), slot_starts(table.schema)
    for j in np.flatnonzero(table.schema.categorical & selected.any(axis=0)):
        shares[:, starts[j] : starts[j + 1]] = level_shares(
            table.columns[j], starts[j + 1] - starts[j], groups, k
        )
    ranges = np.column_stack([np.nanmin(table.columns, axis=1), np.nanmax(table.columns, axis=1)])
    parts = selected, centres, deviations, ranges, shares, background, cut
    return LikelihoodRule(table.schema, np.arange(k), *parts), relevance
