"""Group average, Ward and centroid linkage of rows that have weights, which SciPy does not take.

Lance and Williams's updates hold with a cluster's weight in place of its size. Each cluster keeps a lower
bound on the distance to its nearest, which is looked at again only when it is the lowest of all.
"""

from collections.abc import Callable

import numpy as np

from rock._base.memory import check_pairs_fit
from rock._base.parallel import blocks
from rock._base.progress import report
from rock._cluster.history import History
from rock._cluster.overlap import BLOCK_ROWS

Distances = Callable[[slice], np.ndarray]
"""A block of rows -> their distances to every row from the block's first."""

_BYTES_PER_PAIR = 8
_MERGES_PER_REPORT = 200


def weighted_history(
    linkage: str, distances: Distances, weights: np.ndarray, drop_at: int | None = None
) -> History:
    """`weights` are above 0. Rows that are still alone after `drop_at` merges take no further part."""
    n = len(weights)
    check_pairs_fit(n, _BYTES_PER_PAIR, f"The {linkage} linkage")
    table, weights, sizes = _table(linkage, distances, weights), weights.copy(), np.ones(n, np.int64)
    nearest = table.argmin(axis=1)
    bound = table[np.arange(n), nearest]
    gone, dropped, log = np.zeros(n), np.empty(0, np.int64), list[tuple[float, ...]]()
    for done in range(n - 1):
        if not done % _MERGES_PER_REPORT:
            report("Merging clusters", done / n)
        if done == drop_at:
            dropped = np.flatnonzero(sizes == 1)
            gone[dropped] = bound[dropped] = np.inf
        while np.isfinite(apart := bound[one := int(bound.argmin())]):
            if table[one, nearest[one]] + gone[nearest[one]] == apart:
                break
            nearest[one] = (row := table[one] + gone).argmin()
            bound[one] = row[nearest[one]]
        else:
            break
        low, high = sorted((one, int(nearest[one])))
        log.append((low, high, sizes[low], sizes[high], apart if linkage == "average" else apart**0.5, 0))
        row = _to_union(linkage, table, weights, low, high)
        gone[high] = bound[high] = np.inf
        table[low] = table[:, low] = row = row + gone
        weights[low], sizes[low], sizes[high] = weights[low] + weights[high], sizes[low] + sizes[high], 0
        closer = row < bound
        nearest[closer], bound[closer] = low, row[closer]
        nearest[low], bound[low] = row.argmin(), row.min()
    merges = History.from_log(n, np.array(log, float).reshape(-1, 6))
    return History(n, merges.pairs, merges.sizes, merges.scores, merges.links, dropped, drop_at or 0)


def _table(linkage: str, distances: Distances, weights: np.ndarray) -> np.ndarray:
    """What it costs to merge each pair of rows: for Ward and centroids, on the scale of squares."""
    n = len(weights)
    table = np.empty((n, n))
    for block in blocks(n, BLOCK_ROWS):
        report("Comparing rows", block.start / n)
        costs = distances(block) if linkage == "average" else distances(block) ** 2
        if linkage == "ward":
            costs *= 2 / (1 / weights[block, None] + 1 / weights[block.start :])
        table[block, block.start :], table[block.start :, block] = costs, costs.T
    np.fill_diagonal(table, np.inf)
    return table


def _to_union(linkage: str, table: np.ndarray, weights: np.ndarray, low: int, high: int) -> np.ndarray:
    """From every cluster to the union of two; infinite for those two."""
    a, b, apart = weights[low], weights[high], table[low, high]
    if linkage == "ward":
        row = ((a + weights) * table[low] + (b + weights) * table[high] - weights * apart) / (a + b + weights)
    else:
        row = (a * table[low] + b * table[high]) / (a + b)
        row -= a * b * apart / (a + b) ** 2 if linkage == "centroid" else 0
    return np.maximum(row, 0)
