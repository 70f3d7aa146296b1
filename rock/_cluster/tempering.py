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

# These were measured on generated surveys, with and without themes of near synonyms.
_NEGLIGIBLE, _IN_FULL = 1.12, 1.25  # Independent columns reach the first design effect by chance.
_ALLOWANCE = 1.5  # The fit has also pushed the clusters apart, and so hides some of the correlation.
_OF_CEILINGS = 1.3  # Centred ratings seem to correlate, since a ceiling flattens a person's whole pattern.


def temperature(mixture: Mixture, fit: Fit) -> float:
    """What log-likelihoods are divided by. It is 1 for columns that are independent within clusters."""
    columns, groups = len(mixture.exclusive) + len(mixture.scoring), len(fit.offsets)
    if fit.hard or groups < 2 or columns < 2:
        return 1.0
    rows = probe_sample(mixture.n_rows, max(200, min(_ROWS, _CELLS // (columns * groups))))
    effect = _design_effect(mixture, fit, rows) / (_OF_CEILINGS if mixture.scoring.centred else 1)
    return round(1 + (_ALLOWANCE * effect - 1) * float(np.interp(effect, (_NEGLIGIBLE, _IN_FULL), (0, 1))), 2)


def _design_effect(mixture: Mixture, fit: Fit, rows: np.ndarray) -> float:
    """Each cluster is set against its closest rival, and counts by how many rows the two share."""
    terms, answered = _terms(mixture, fit, rows)
    shares, weights, effects = fit.shares[rows], mixture.weights[rows], []
    shared = (shares.T * weights) @ shares + 1e-12
    np.fill_diagonal(shared, 0)
    for own, rival in enumerate(shared.argmax(axis=1)):
        members, odds = weights * shares[:, own], terms[own] - terms[rival]
        odds -= answered * (members @ odds / (members @ answered + 1e-12))
        effects.append((members @ odds.sum(axis=1) ** 2 + 1e-12) / ((members @ odds**2).sum() + 1e-12))
    return float(np.average(effects, weights=shared.max(axis=1)))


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
