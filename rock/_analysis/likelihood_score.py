"""Scores for any clustering that need no classes."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rock._base.caching import cached_while_alive
from rock._cluster.assignment import probabilities
from rock._cluster.clustering import Clustering
from rock._cluster.mixture import Mixture
from rock._cluster.parameters import Parameters
from rock._cluster.rules import LikelihoodRule, Rule
from rock._data.items import Items
from rock._data.sampling import probe

FIT_HELP = (
    "How much likelier the clusters make each row (in natural logarithms), when that row is left out of "
    "their fitting. Higher is better, and one cluster scores 0. It needs no classes."
)
_ROWS = 10_000
_MOST_CLUSTERS = 300


class Criteria(NamedTuple):
    """`entropy` is the relative one, from 0 to 1, and NaN for one cluster."""

    log_likelihood: float
    n_parameters: int
    bic: float
    aic: float
    entropy: float


def information_criteria(clustering: Clustering) -> Criteria:
    """Of the latent class model that EM reaches from these clusters, with no row left out.

    It is fitted to the sampled rows, outliers too, so that every k is judged on the same ones.
    """
    sample, parameters = clustering.work, clustering.parameters
    mixture = _model(sample.points, parameters, leave_one_out=False)
    labels = clustering.labels[sample.rows]
    fit = mixture.from_labels(labels if clustering.n_clusters else np.zeros_like(labels))
    k, rows = len(fit.sizes), mixture.total_weight
    scores = mixture.independent.gaussians.totals[: len(mixture.scoring)].sum()
    likelihood = float(fit.likelihood - scores * np.log(2 * np.pi) / 2)  # EM needs no such constant.
    free, entropy = mixture.n_parameters(k), 1 - mixture.entropy(fit) / np.log(k) if k > 1 else np.nan
    return Criteria(likelihood, free, free * np.log(rows) - 2 * likelihood, 2 * (free - likelihood), entropy)


def fit_score(items: Items, labels: np.ndarray, model: Parameters | None = None) -> float:
    """The weighted gain in leave-one-out log-likelihood per row. Outliers get the overall frequencies.

    `model` names the centring and the factors under which the rows are judged. By default there are none.
    """
    rows, people = _probed(items)
    mixture = _model(people, model, leave_one_out=True)
    # With thousands of tiny clusters, a table of rows by clusters would not fit in memory.
    groups = np.where(labels[rows] < _MOST_CLUSTERS, labels[rows] + 1, 0)
    counts, sizes = mixture.tally(groups)
    used = np.flatnonzero(np.bincount(groups, mixture.weights))
    shares = (groups[:, None] == used).astype(float)
    if used[0] == 0:
        counts[:, 0], shares[:, 0] = mixture.totals, 1
    fit = mixture.fit_em(counts, sizes, rounds=1, shares=shares)
    return round(float(mixture.gain(fit)), 6) + 0.0  # Further digits are rounding, and would put a sign on 0.


def clarity(items: Items, labels: np.ndarray, rule: Rule) -> float:
    """The weighted mean probability of a clustered row's likeliest cluster, by refinement's rule if any."""
    rows, people = _probed(items)
    if not (weights := people.row_weights * (labels[rows] >= 0)).any():
        return 0.0
    if isinstance(rule, LikelihoodRule):
        certainty = probabilities(rule, items.take(rows)).max(axis=1)
    else:
        certainty = _model(people, None, leave_one_out=True).from_labels(labels[rows], rounds=1).certainty
    return float(np.average(certainty, weights=weights))


@cached_while_alive
def _probed(items: Items) -> tuple[np.ndarray, Items]:
    rows, people = probe(items, _ROWS)
    return rows, replace(people)  # A copy, or the cache would keep its own key alive.


@cached_while_alive
def _mixtures(_items: Items) -> dict[tuple[bool, ...], Mixture]:
    return {}


def _model(items: Items, parameters: Parameters | None, *, leave_one_out: bool) -> Mixture:
    """Scoring the rows takes longer than judging some labels, so it is done once for every k."""
    style, centre = (bool(getattr(parameters, name, False)) for name in ("response_style", "centre"))
    if (key := (style, centre, leave_one_out)) not in (kept := _mixtures(items)):
        kept[key] = Mixture(items, response_style=style, centre=centre, leave_one_out=leave_one_out)
    return kept[key].with_factors(getattr(parameters, "factors", None) or 0)
