"""HARP's merging.

The thresholds only ever loosen, so each pair is scored once, at the first level that allows it.
The next merge is then the pair of the lowest level and, within it, of the highest score.
"""

from typing import NamedTuple

import numpy as np

from rock._kernels.jit import kernel

_MARGIN = 1e-9
_NEVER = 2**30


class Clusters(NamedTuple):
    """Cluster i starts as row i, and a merged cluster keeps the lower number.

    Attributes
    ----------
    sizes : int64 (clusters,); 0 once a cluster is merged away or set aside.
    counts, centres, spreads : float64 (clusters, attributes). `counts` are the cells with a value.
        A categorical centre is the slot of the cluster's only level, or -1 if it has several.
    shares : float64 (clusters, slots), one slot for each level.
    starts : int64 (attributes + 1,): each attribute's first slot. A numeric one has none.
    totals : float64 (attributes,): the spread of all rows.
    """

    sizes: np.ndarray
    counts: np.ndarray
    centres: np.ndarray
    spreads: np.ndarray
    shares: np.ndarray
    starts: np.ndarray
    totals: np.ndarray


class Pairs(NamedTuple):
    """Only ``[a, b]`` with a < b is used.

    Attributes
    ----------
    levels, scores : int32 and float64 (clusters, clusters).
    partners : int64 (clusters,): the best partner of a higher number, or -1 if it must be sought.
    best_levels, best_scores : (clusters,): those of that pair; while it must be sought, a bound.
    """

    levels: np.ndarray
    scores: np.ndarray
    partners: np.ndarray
    best_levels: np.ndarray
    best_scores: np.ndarray


def empty_pairs(n: int) -> Pairs:
    best = np.full(n, -1), np.full(n, -1, np.int32), np.zeros(n)
    return Pairs(np.empty((n, n), np.int32), np.empty((n, n)), *best)


@kernel
def score_pairs(clusters: Clusters, pairs: Pairs, a: int, first: int, level: int) -> None:
    """Score cluster `a` against every other from `first` on, at `level` or the first that allows it.

    At level s of d, a pair needs d - s attributes of pair relevance 1 - s / (d - 1) or more, and
    scores their sum. Level d allows every pair, and sums over all attributes.
    """
    sizes, counts, centres, spreads, shares, starts, totals = clusters
    d = len(totals)
    joining = np.empty(d + 1, np.int64)
    gained = np.empty(d + 1)
    for b in range(first, len(sizes)):
        if b == a or sizes[b] == 0:
            continue
        for s in range(d + 1):
            joining[s], gained[s] = 0, 0.0
        for j in range(d):
            if counts[a, j] == 0 or counts[b, j] == 0:
                continue
            if starts[j] == starts[j + 1]:
                gap = (centres[a, j] - centres[b, j]) ** 2
            else:
                overlap = 0.0
                if centres[b, j] >= 0:
                    overlap = shares[a, int(centres[b, j])]
                elif centres[a, j] >= 0:
                    overlap = shares[b, int(centres[a, j])]
                else:
                    for slot in range(starts[j], starts[j + 1]):
                        overlap += shares[a, slot] * shares[b, slot]
                gap = 2 - spreads[a, j] - spreads[b, j] - 2 * overlap
            loss = ((spreads[a, j] + spreads[b, j]) / 2 + gap) / totals[j]
            s = d if loss - _MARGIN > 1 else max(0, int(np.ceil((loss - _MARGIN) * (d - 1))))
            joining[s] += 1
            gained[s] += 1 - loss
        s, qualified, score = 0, joining[0], gained[0]
        while s < level or qualified < d - s:
            s += 1
            qualified += joining[s]
            score += gained[s]
        low, high = min(a, b), max(a, b)
        # Rounded, so that equal scores tie whatever the order of their terms.
        score = np.rint(score * 1e9) / 1e9
        pairs.levels[low, high], pairs.scores[low, high] = s, score
        best_level, best_score = pairs.best_levels[low], pairs.best_scores[low]
        if s < best_level or (s == best_level and score > best_score):
            pairs.partners[low], pairs.best_levels[low], pairs.best_scores[low] = high, s, score
        elif pairs.partners[low] == high or (s == best_level and score == best_score):
            pairs.partners[low] = -1


@kernel
def best_pair(sizes: np.ndarray, pairs: Pairs) -> tuple[int, int]:
    """The pair to merge next, of two or more clusters. Ties go to the lowest numbers."""
    levels, scores, partners, best_levels, best_scores = pairs
    while True:
        a, level, score = -1, _NEVER, 0.0
        for i in range(len(sizes)):
            if sizes[i] and (best_levels[i] < level or (best_levels[i] == level and best_scores[i] > score)):
                a, level, score = i, best_levels[i], best_scores[i]
        if partners[a] >= 0 and sizes[partners[a]]:
            return a, partners[a]
        b, level, score = -1, _NEVER, -np.inf
        for i in range(a + 1, len(sizes)):
            if sizes[i] and (levels[a, i] < level or (levels[a, i] == level and scores[a, i] > score)):
                b, level, score = i, levels[a, i], scores[a, i]
        partners[a], best_levels[a], best_scores[a] = b, level, score


@kernel
def absorb(clusters: Clusters, a: int, b: int) -> None:
    """Make `a` the union of `a` and `b`."""
    sizes, counts, centres, spreads, shares, starts, totals = clusters
    sizes[a] += sizes[b]
    sizes[b] = 0
    for j in range(len(totals)):
        if counts[b, j] == 0:
            continue
        u = counts[a, j] / (counts[a, j] + counts[b, j])
        counts[a, j] += counts[b, j]
        if starts[j] == starts[j + 1]:
            gap = (centres[a, j] - centres[b, j]) ** 2
            centres[a, j] = u * centres[a, j] + (1 - u) * centres[b, j]
        else:
            gap = 0.0
            for slot in range(starts[j], starts[j + 1]):
                gap += (shares[a, slot] - shares[b, slot]) ** 2
                shares[a, slot] = u * shares[a, slot] + (1 - u) * shares[b, slot]
            centres[a, j] = centres[b, j] if u == 0 or centres[a, j] == centres[b, j] else -1.0
        spreads[a, j] = u * spreads[a, j] + (1 - u) * spreads[b, j] + u * (1 - u) * gap
