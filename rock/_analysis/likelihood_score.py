"""A score for any clustering that needs no classes."""

import numpy as np

from rock._base.caching import cached_while_alive
from rock._cluster.assignment import probabilities
from rock._cluster.mixture import Mixture
from rock._cluster.rules import LikelihoodRule, Rule
from rock._data.items import Items
from rock._data.sampling import probe

FIT_HELP = (
    "How much likelier the clusters make each row (in natural logarithms), when that row is left out of "
    "their fitting. Higher is better, and one cluster scores 0. It needs no classes."
)
_ROWS = 10_000
_MOST_CLUSTERS = 300


def fit_score(items: Items, labels: np.ndarray) -> float:
    """The weighted gain in leave-one-out log-likelihood per row. Outliers get the overall frequencies."""
    rows, mixture = _mixture(items)
    # With thousands of tiny clusters, a table of rows by clusters would not fit in memory.
    groups = np.where(labels[rows] < _MOST_CLUSTERS, labels[rows] + 1, 0)
    counts, sizes = mixture.tally(groups)
    used = np.flatnonzero(np.bincount(groups, mixture.weights))
    shares = (groups[:, None] == used).astype(float)
    if used[0] == 0:
        counts[:, 0], shares[:, 0] = mixture.totals, 1
    fit = mixture.fit_em(counts, sizes, rounds=1, shares=shares)
    return float(fit.likelihood - mixture.one_cluster_likelihood) / mixture.total_weight


def clarity(items: Items, labels: np.ndarray, rule: Rule) -> float:
    """The weighted mean probability of a clustered row's likeliest cluster, by refinement's rule if any."""
    rows, mixture = _mixture(items)
    if not (weights := mixture.weights * (labels[rows] >= 0)).any():
        return 0.0
    if isinstance(rule, LikelihoodRule):
        certainty = probabilities(rule, items.take(rows)).max(axis=1)
    else:
        certainty = mixture.from_labels(labels[rows], rounds=1).certainty
    return float(np.average(certainty, weights=weights))


@cached_while_alive
def _mixture(items: Items) -> tuple[np.ndarray, Mixture]:
    rows, people = probe(items, _ROWS)
    return rows, Mixture(people, leave_one_out=True)
