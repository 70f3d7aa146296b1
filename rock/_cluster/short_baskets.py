"""Segments of short baskets that come back, from a start that depends on neither a seed nor a name.

A short basket fits several clusters, so the likelihood has many peaks of nearly one height, and EM climbs
whichever is nearest. The main axes along which items are bought together have no such peaks.
"""

import numpy as np
from scipy import sparse

from rock._base.progress import report
from rock._cluster.mixture import Fit, Mixture

_CLEAR = 0.85  # From this clarity on, different starts come to much the same.
_BLURRED = 2 / 3  # Below it, sharing baskets out blurs every cluster towards the average.
_NEARLY_AS_LIKELY = 0.9
_HARD_ROUNDS = 2
_MOST_ITEMS = 1000
_STARTS = 20
_ROUNDS = 50
_CONVERGED = 1e-5
_TINY = 1e-9


def steadied(mixture: Mixture, fit: Fit) -> Fit:
    """The fit itself, unless the rows are mostly baskets and it is unsure of them."""
    n_clusters, vocabulary = len(fit.sizes), mixture.items.vocabulary
    if not (mixture.mostly_baskets and len(mixture.counted)) or mixture.clarity(fit) >= _CLEAR:
        return fit
    if (vocabulary.importance != 1).any():  # Only the likelihood heeds column weights.
        return fit
    places = _places(mixture.categories.matrix, mixture.weights, n_clusters - 1)
    start = _by_direction(places, mixture.weights, n_clusters)
    if start is None:
        return fit
    soft = mixture.from_labels(start)
    if mixture.clarity(soft) < _BLURRED:
        steady = _hard_fit(mixture, start)
    else:
        steady = soft if mixture.gain(soft) >= _NEARLY_AS_LIKELY * mixture.gain(fit) else fit
    return steady if steady.filled >= fit.filled else fit


def _places(matrix: sparse.csr_array, weights: np.ndarray, n_axes: int) -> np.ndarray:
    """(rows, axes), by correspondence analysis of how often two different items share a basket.

    With an item's own count on the diagonal, each best-seller would get an axis and a cluster to itself.
    The mean count is added to each item's, as in regularised spectral clustering, or rare items would.
    """
    from scipy.linalg import eigh

    counts = weights @ matrix
    least = np.sort(counts)[-_MOST_ITEMS - 1] if len(counts) > _MOST_ITEMS else 0
    matrix, scale = matrix[:, counts > least].astype(float), (counts[counts > least] + counts.mean()) ** -0.5
    sizes = matrix.sum(axis=1)
    # A basket counts by its items, not by its pairs.
    pairs = (matrix.T @ matrix.multiply((weights / np.maximum(sizes, 1))[:, None])).toarray()
    np.fill_diagonal(pairs, 0)
    if not (margins := pairs.sum(axis=0)).any():
        return np.zeros((len(weights), 1))
    surplus = (pairs - np.outer(margins, margins) / margins.sum()) * np.outer(scale, scale)
    strengths, axes = eigh(surplus, subset_by_index=(max(0, len(scale) - n_axes), len(scale) - 1))
    of_items = scale[:, None] * axes * np.sqrt(np.where(strengths > _TINY, strengths, 0))
    return matrix @ (of_items - np.average(of_items, axis=0, weights=weights @ matrix))


def _by_direction(places: np.ndarray, weights: np.ndarray, n_clusters: int) -> np.ndarray | None:
    """Spherical k-means, so that a basket's size does not count. None if the rows do not fill k clusters."""
    lengths = np.linalg.norm(places, axis=1)
    # The rows' own order follows the items' names, and this one does not.
    rows = np.argsort(lengths)
    rows = rows[(lengths[rows] > _TINY) & (weights[rows] > 0)]
    points, weights = places[rows] / lengths[rows, None], weights[rows]
    rng, best, labels = np.random.default_rng(0), 0.0, np.full(len(places), -1)
    for start in range(_STARTS):
        report("Refining clusters", start / _STARTS)
        centres, distances = np.empty((n_clusters, points.shape[1])), np.full(len(rows), 2.0)
        for centre in centres:  # As in k-means++.
            if not (odds := weights * (distances > _TINY) * distances).any():
                return None
            centre[:] = points[rng.choice(len(rows), p=odds / odds.sum())]
            distances = np.minimum(distances, 1 - points @ centre)
        before = 0.0
        for _ in range(_ROUNDS):
            nearest = (points @ centres.T).argmax(axis=1)
            sums = np.column_stack([np.bincount(nearest, weights * axis, n_clusters) for axis in points.T])
            pulls = np.linalg.norm(sums, axis=1, keepdims=True)
            centres, cohesion = sums / np.maximum(pulls, _TINY), float(pulls.sum())
            if cohesion < before * (1 + _CONVERGED):
                break
            before = cohesion
        if cohesion > best:
            best, labels[rows] = cohesion, nearest
    return labels


def _hard_fit(mixture: Mixture, start: np.ndarray) -> Fit:
    """Move each basket wholly to its most likely cluster.

    Cluster sizes do not count, or the largest would swallow every short basket. Rare items count less,
    and rounds are few, or clusters would drift from what their baskets share to lists of oddities.
    """
    categories, (counts, _) = mixture.categories, mixture.tally(start)
    rows = mixture.totals[: len(mixture.counted)]
    commonness = np.sqrt(np.minimum(1, rows / np.average(rows, weights=rows)))[:, None]
    for _ in range(_HARD_ROUNDS):
        lifts = commonness * np.log(categories.smoothed(counts) / categories.overall)
        fit = mixture.hard_step(lifts, counts)
        counts = fit.counts
    return fit
