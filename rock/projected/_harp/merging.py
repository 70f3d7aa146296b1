"""Merging from single rows down to k clusters, setting small ones aside on the way."""

import numpy as np
import pandas as pd

from rock._base.memory import check_pairs_fit
from rock._base.progress import report
from rock._kernels.projected_merging import Clusters, absorb, best_pair, empty_pairs, score_pairs
from rock._projected.table import Table

_BYTES_PER_PAIR = 12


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
