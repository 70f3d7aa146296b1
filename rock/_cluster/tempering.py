"""Probabilities that allow for questions that repeat each other.

A model that takes correlated columns for independent counts their evidence several times. As with any
composite likelihood, the remedy is to divide the log-likelihood by the design effect: the variance that
the log-odds of two clusters have within a cluster, over the variance if the columns were independent.
"""

import numpy as np
from scipy import sparse

from rock._cluster.mixture import Fit, Mixture
from rock._data.sampling import probe_sample

_ROWS = 3000
_CELLS = 3_000_000
_ROUNDS = 20


def temperature(mixture: Mixture, fit: Fit) -> float:
    """The design effect, at least 1. It needs the probabilities that it changes, so it is iterated."""
    columns, groups = len(mixture.exclusive) + len(mixture.scoring), len(fit.offsets)
    if fit.hard or groups < 2 or columns < 2:
        return 1.0
    rows = probe_sample(mixture.n_rows, max(200, min(_ROWS, _CELLS // (columns * groups))))
    terms, answered = _terms(mixture, fit, rows)
    scores = terms.sum(axis=2).T + fit.offsets
    scores -= scores.max(axis=1, keepdims=True)
    weights, found = mixture.weights[rows], 1.0
    for _ in range(_ROUNDS):
        shares = np.exp(np.maximum(scores / found, -200))
        shares /= shares.sum(axis=1, keepdims=True)
        confusion = (shares.T * weights) @ shares * (1 - np.eye(groups))
        effects = []
        for own, rival in enumerate(confusion.argmax(axis=1)):
            members, odds = weights * shares[:, own], terms[own] - terms[rival]
            odds -= answered * (members @ odds / (members @ answered + 1e-12))
            effects.append((members @ odds.sum(axis=1) ** 2 + 1e-12) / ((members @ odds**2).sum() + 1e-12))
        before, found = found, max(1.0, float(np.average(effects, weights=confusion.max(axis=1) + 1e-300)))
        if abs(found - before) < 0.01:
            break
    return round(found, 2)


def _terms(mixture: Mixture, fit: Fit, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(groups, rows, columns): what each column adds to the log-likelihood. And which were answered."""
    of_items, of_scores = np.split(fit.coefficients, [len(mixture.counted)])
    matrix, items = mixture.categories.matrix[rows], np.arange(len(mixture.counted))

    def by_column(per_item: np.ndarray) -> np.ndarray:
        shape = len(items), len(mixture.exclusive)
        return (matrix @ sparse.csr_array((per_item, (items, mixture.attribute_of)), shape)).toarray()

    terms, answered = np.stack([by_column(own) for own in of_items.T]), by_column(np.ones(len(items))) > 0
    if not len(mixture.scoring):
        return terms, answered
    scored, known = mixture.gaussians.terms(of_scores, rows)
    return np.concatenate([terms, scored], axis=2), np.hstack([answered, known])
