"""The temperature that log-likelihoods are divided by, so that probabilities are not too sure.

A model that takes correlated columns for independent counts their evidence several times. As with any
composite likelihood, the remedy is to divide by the design effect: the variance that the log-odds of two
clusters have within a cluster, over the variance if the columns were independent.

Factors, centring and the items of a basket leave no columns that could be independent. There the log-odds
are judged as a whole. If they are honest and normal, their variance is the distance between their means.
"""

from collections.abc import Callable

import numpy as np

from rock._cluster.mixture import Fit, Mixture

# These were measured on generated surveys, with and without themes of near synonyms.
_ALLOWANCE = 1.55  # The fit has pushed the clusters apart, and so hides some of the correlation.
_NEGLIGIBLE, _IN_FULL = 1.12, 1.2  # Independent columns reach the first design effect by chance.
_TINY = 1e-12


def temperature(mixture: Mixture, fit: Fit) -> float:
    """It is 1 for a model that is right."""
    if len(fit.offsets) < 2:
        return 1.0
    members = (fit.shares * mixture.weights[:, None]).T + _TINY
    if mixture.factors or mixture.scoring.centred or mixture.mostly_baskets:
        scores = mixture.scores_of(fit)
        found = _by_rivals(
            members, fit, lambda a, b: _dispersion(scores[:, a] - scores[:, b], members[[a, b]])
        )
    else:
        table = fit.coefficients
        effect = _by_rivals(
            members, fit, lambda a, b: _design_effect(mixture, table[:, a] - table[:, b], members[a])
        )
        found = 1 + (_ALLOWANCE * effect - 1) * float(np.interp(effect, (_NEGLIGIBLE, _IN_FULL), (0, 1)))
    return round(max(1.0, found), 2)


def _by_rivals(members: np.ndarray, fit: Fit, measure: Callable[[int, int], float]) -> float:
    """Each cluster is set against its closest rival, and counts by how many rows the two share."""
    shared = members @ fit.shares + _TINY
    np.fill_diagonal(shared, 0)
    values = [measure(own, rival) for own, rival in enumerate(shared.argmax(axis=1))]
    return float(np.average(values, weights=shared.max(axis=1)))


def _dispersion(odds: np.ndarray, members: np.ndarray) -> float:
    """The variance of log-odds within two clusters, (2, rows), over the distance between their means."""
    means = members @ odds / members.sum(axis=1)
    variance = np.average((odds - means[:, None]) ** 2, weights=members)
    return float(variance / (means[0] - means[1])) if means[0] > means[1] + _TINY else 1.0


def _design_effect(mixture: Mixture, odds: np.ndarray, members: np.ndarray) -> float:
    """`odds` are the coefficients of the log-odds. Each answer is one term, less its column's mean."""
    categories = mixture.categories
    of_items, of_scores = np.split(odds, [len(categories)])
    rows = np.flatnonzero(members > _TINY)
    members, matrix = members[rows], categories.matrix[rows]
    counts = members @ matrix
    means = categories.by_attribute(counts * of_items) / (categories.by_attribute(counts) + _TINY)
    of_items = of_items - means[categories.attribute_of]
    sums, squares = matrix @ of_items, counts @ of_items**2
    if len(mixture.scoring):
        terms, known = mixture.gaussians.terms(of_scores, rows)
        terms -= known * (members @ terms / (members @ known + _TINY))
        sums, squares = sums + terms.sum(axis=1), squares + (members @ terms**2).sum()
    return float((members @ sums**2 + _TINY) / (squares + _TINY))
