"""Latent class analysis: from any starting labels to the most likely k classes.

ROCK's refinement is this, started from a cut of the merge history. The model itself is in `mixture.py`.
"""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Annotated, Any

import numpy as np

from rock._base.entropy import xlogy
from rock._base.errors import RockError
from rock._cluster.clustering import Clustering
from rock._cluster.factors import means_of
from rock._cluster.growth import ROUGH_ROUNDS, ROWS_FOR_SMALL_GROUPS, Growth, merit
from rock._cluster.mixture import Fit, Mixture
from rock._cluster.moves import halves, joined, joins, merged_down, tails
from rock._cluster.parameters import (
    Centre,
    ClusterCount,
    Factors,
    Labels,
    LeaveOneOut,
    Parameters,
    ResponseStyle,
    SampleSize,
    Seed,
)
from rock._cluster.rules import LikelihoodRule
from rock._cluster.sample import ORDERED_IF_ANY, Sample, fit_on_sample
from rock._cluster.scored_rules import FactorRule, ScoredLikelihoodRule
from rock._cluster.short_baskets import steadied
from rock._cluster.tempering import temperature
from rock._data.items import Items

_SPLIT_ROUNDS = 4
_ROUNDS_FOR_HALVES = 10
_WORTH_A_MOVE = 10  # Times the change at which EM stops.
_MOST_GROWN = 12
_MOST_PAIR_CELLS = 2e8  # Splitting and merging prices every pair of halves on every item.

_ROWS_PER_CLUSTER = 10  # With fewer, a cluster of a single row may be what k asks for.

_ALWAYS_RELEVANT = 10
_RELEVANCE_ROUNDS = 8
_MOSTLY_NOISE = 0.25  # The median column's weight.

_BACKGROUND_START = 0.02
_BACKGROUND_ROWS = 20
_BACKGROUND_CERTAINTY = 0.9


@dataclass(frozen=True)
class LatentClassParameters(Parameters):
    similarity = ORDERED_IF_ANY

    n_clusters: ClusterCount = 2
    init: Annotated[Any, Labels(unset="Split one cluster until there are k")] = None
    sample_size: SampleSize = 10_000
    random_state: Seed = 0
    _: KW_ONLY
    response_style: ResponseStyle = False
    leave_one_out: LeaveOneOut = True
    centre: Centre = None
    factors: Factors = None


def latent_class(data: Any, parameters: LatentClassParameters, seed: int) -> Clustering:
    return fit_on_sample(_partition, data, parameters, seed, weighted=True)


def _partition(sample: Sample, parameters: LatentClassParameters) -> Clustering:
    start = (
        np.zeros(len(sample.population), np.int64) if parameters.init is None else np.asarray(parameters.init)
    )
    if len(start) != len(sample.population):
        raise RockError(
            f"init has {len(start):,} labels for {len(sample.population):,} rows. Give one for each row."
        )
    start = _by_size(start[sample.rows])
    mixture, k = mixture_of(sample.points, parameters), parameters.n_clusters
    return Clustering(
        *fit_latent_classes(mixture, start, k, keep_start=parameters.init is not None), parameters
    )


def _by_size(labels: np.ndarray) -> np.ndarray:
    """Numbered as a cut is: by falling size, then by first row. So the user's own numbers do not matter."""
    known = labels >= 0
    _, firsts, groups, sizes = np.unique(
        labels[known], return_index=True, return_inverse=True, return_counts=True
    )
    numbered = np.full(len(labels), -1)
    numbered[known] = np.argsort(np.lexsort((firsts, -sizes)))[groups]
    return numbered


def mixture_of(items: Items, parameters: Any) -> Mixture:
    options: dict[str, Any] = {
        name: bool(getattr(parameters, name)) for name in ("response_style", "centre", "leave_one_out")
    }
    return Mixture(items, **options).with_factors(parameters.factors or 0)


def fit_latent_classes(
    mixture: Mixture, cut: np.ndarray, n_clusters: int, fit: Fit | None = None, *, keep_start: bool = False
) -> tuple[np.ndarray, LikelihoodRule]:
    """Each row's cluster, and the rule that gives it. `cut` has -1 for rows in no cluster yet.

    `fit` is what `fit_classes` gives for the same arguments, if that is at hand. Short baskets get a
    start of their own, unless `keep_start`.
    """
    fit, wider = fit or fit_classes(mixture, cut, n_clusters), None
    fit = fit if keep_start else steadied(mixture, fit)
    if not fit.hard:
        fit, relevance = weigh_attributes(mixture, fit)
        wider = find_background(mixture, fit, relevance)
        fit = wider or fit
    every_group = np.arange(len(fit.offsets))
    rule = _rule(mixture, fit, every_group, every_group)
    groups = replace(rule, places_blank_rows=True).label_points(mixture.items)
    filled = np.unique(groups[groups >= 0])
    numbers = np.arange(len(filled))
    if wider:
        numbers[filled == every_group[-1]] = -1
    alone = (np.bincount(groups + 1)[groups + 1] == 1) & (groups >= 0)
    alone &= mixture.n_rows >= _ROWS_PER_CLUSTER * n_clusters
    if mixture.leave_one_out and np.count_nonzero(numbers >= 0) - alone.sum() < n_clusters:
        # A cluster that predicts no row but its own fades away. The plain fit keeps it, as k asks.
        plain = mixture.of_rows(np.arange(mixture.n_rows), leave_one_out=False)
        cut = np.where(alone, -1, groups) if alone.any() else cut
        return fit_latent_classes(plain, cut, n_clusters, keep_start=keep_start)
    if (others := mixture.weights * ~alone).any() and mixture.weights[alone].any():
        # It would win its cluster back in every fit in which it has a say.
        options: dict[str, Any] = {"response_style": mixture.response_style, "centre": mixture.centre}
        plain = Mixture(replace(mixture.items, weights=others), **options).with_factors(mixture.factors)
        return fit_latent_classes(plain, np.where(alone, -1, groups), n_clusters, keep_start=keep_start)
    labels = np.where(groups >= 0, numbers[np.searchsorted(filled, groups)], -1)
    return labels, replace(_rule(mixture, fit, filled, numbers), temperature=temperature(mixture, fit))


def fit_classes(mixture: Mixture, cut: np.ndarray, n_clusters: int) -> Fit:
    if mixture.factors:
        return fit_factors(Growth(mixture), fit_classes(mixture.independent, cut, n_clusters), n_clusters)
    return split_and_merge(mixture, start_from(mixture, cut, n_clusters), n_clusters)


def fit_factors(growth: Growth, independent: Fit, n_clusters: int) -> Fit:
    """From the fit without factors or, as that may only slice a factor, grown from one cluster.

    Not from a rough cut, where the factors would take up what parts the clusters.
    """
    mixture, grown = growth.mixture, fit_afresh(growth, n_clusters)
    own = start_from(mixture, independent.labels, n_clusters, ROUGH_ROUNDS)
    if merit(grown) >= merit(own):
        return mixture.continued(grown)
    return split_and_merge(mixture, mixture.continued(own), n_clusters)


def fit_afresh(growth: Growth, n_clusters: int) -> Fit:
    """One that owes nothing to any labels. For many clusters, halving them all at once is faster."""
    if n_clusters <= _MOST_GROWN:
        return growth.fit(n_clusters)
    start = start_from(growth.mixture, growth.grown(_MOST_GROWN).labels, n_clusters, _ROUNDS_FOR_HALVES)
    return split_and_merge(growth.mixture, start, n_clusters)


def start_from(mixture: Mixture, cut: np.ndarray, n_clusters: int, rounds: int = 60) -> Fit:
    """A fit with k groups, also when the cut has more or fewer."""
    fit = mixture.from_labels(groups_of(mixture, cut, n_clusters), rounds)
    while fit.filled < n_clusters:
        larger = mixture.from_labels(merged_down(mixture, halves(mixture, fit.labels), n_clusters), rounds)
        if larger.filled <= fit.filled:
            break
        fit = larger
    return fit


def split_and_merge(mixture: Mixture, fit: Fit, n_clusters: int) -> Fit:
    """Halve every cluster and join the halves anew, while that helps. Moving single rows cannot do it."""
    if n_clusters == 1 or (2 * n_clusters) ** 2 * len(mixture.totals) > _MOST_PAIR_CELLS:
        return fit
    for _ in range(_SPLIT_ROUNDS):
        if not (
            moved := _joined_anew(mixture, fit, halves(mixture, fit.labels), n_clusters, _ROUNDS_FOR_HALVES)
        ):
            break
        fit = moved
    if mixture.leave_one_out and not mixture.factors and mixture.n_rows > ROWS_FOR_SMALL_GROUPS:
        return _joined_anew(mixture, fit, tails(mixture, fit.labels), n_clusters, ROUGH_ROUNDS) or fit
    return fit


def _joined_anew(mixture: Mixture, fit: Fit, labels: np.ndarray, n_clusters: int, rounds: int) -> Fit | None:
    """The fit from these parts, of which cluster c has 2c and 2c + 1, if it is the better one."""
    parts = mixture.from_labels(labels, rounds)
    homes = joins(mixture, parts.counts, parts.sizes, n_clusters)
    if rounds == ROUGH_ROUNDS and np.array_equal(
        homes, np.flatnonzero(np.bincount(labels, mixture.weights)) // 2
    ):
        return None  # The parts have hardly moved, and are joined as they were.
    moved = joined(mixture, parts, homes)
    worthwhile = moved.likelihood >= fit.likelihood + _WORTH_A_MOVE * mixture.negligible(fit.likelihood)
    return moved if worthwhile and moved.filled >= fit.filled else None


def weigh_attributes(mixture: Mixture, fit: Fit) -> tuple[Fit, np.ndarray | None]:
    """Give less weight to columns that tell the clusters little, or in a wide table their noise adds up.

    The strongest columns keep their full weight: among few, weights would only feed on themselves. Where
    most columns tell something, weights lose more than they gain, and the fit is returned as it came.
    """
    plain, relevance, exclusive = fit, None, mixture.categories.exclusive
    if exclusive.sum() <= _ALWAYS_RELEVANT or mixture.has_column_weights:
        return fit, relevance
    for _ in range(_RELEVANCE_ROUNDS):
        information = mixture.information(fit.counts) * exclusive
        if information.sum() < 1e-9:
            break
        proposed = np.minimum(1, information / np.average(information, weights=information))
        strongest = information >= np.sort(information)[-_ALWAYS_RELEVANT]
        proposed[strongest | ~exclusive] = 1
        weighed = mixture.fit_em(fit.counts, fit.sizes, rounds=10, relevance=proposed)
        if weighed.filled < fit.filled:
            break
        fit, relevance, before = weighed, proposed, fit.labels
        if np.array_equal(fit.labels, before):
            break
    if relevance is None or np.median(relevance[exclusive]) >= _MOSTLY_NOISE:
        return plain, None
    return fit, relevance


def find_background(mixture: Mixture, fit: Fit, relevance: np.ndarray | None = None) -> Fit | None:
    """A fit with one more group for random rows, if some are clearly apart and clearly random.

    Among scores there is none: random answers on a scale look like moderate ones.
    """
    if len(mixture.scoring):
        return None
    counts = np.column_stack([fit.counts, fit.counts[:, 0]])
    sizes = np.append(fit.sizes, _BACKGROUND_START * fit.sizes.sum())
    wider = mixture.fit_em(counts, sizes, 15, shares=fit.shares, relevance=relevance, background=True)
    members = wider.labels == len(fit.sizes)
    if mixture.weights[members].sum() < _BACKGROUND_ROWS or wider.filled <= fit.filled:
        return None
    counts = wider.counts[:, -1:]
    # Among random rows this is half a chi-squared, so its mean is half the number of free values.
    unevenness = xlogy(counts, mixture.categories.frequencies(counts) / mixture.categories.uniform).sum()
    weights = mixture.weights[members]
    random = unevenness < 0.75 * mixture.free_values * np.average(weights, weights=weights)
    certain = np.average(wider.certainty[members], weights=weights) >= _BACKGROUND_CERTAINTY
    return wider if random and certain else None


def groups_of(mixture: Mixture, cut: np.ndarray, n_clusters: int) -> np.ndarray:
    """The cut with at most k groups. Of a cut with very many clusters, the largest serve."""
    labels = np.where(cut < 2 * n_clusters + 10, cut, -1)
    return merged_down(
        mixture, labels if mixture.weights[labels >= 0].any() else np.zeros_like(cut), n_clusters
    )


def _rule(mixture: Mixture, fit: Fit, groups: np.ndarray, numbers: np.ndarray) -> LikelihoodRule:
    vocabulary, coefficients = mixture.answers.vocabulary, fit.coefficients[:, groups]
    weights = np.zeros((len(vocabulary), len(groups)))
    weights[mixture.counted] = coefficients[: len(mixture.counted)]
    # Every row starts with its boxes unticked, and a tick undoes that. So the rule needs no further items.
    blanks = np.flatnonzero(mixture.items.vocabulary.positions_of(vocabulary) < 0)
    weights[blanks + 1] -= weights[blanks]
    offsets = fit.offsets[groups] + weights[blanks].sum(axis=0)
    parts = numbers, mixture.items.vocabulary, np.delete(weights, blanks, axis=0), offsets
    if not len(mixture.scoring):
        return LikelihoodRule(*parts)
    if mixture.factors:
        sums = fit.counts[len(mixture.counted) :]
        return FactorRule(
            *parts, mixture.scoring, means_of(sums)[:, groups], *mixture.gaussians.covariance(sums)
        )
    return ScoredLikelihoodRule(*parts, mixture.scoring, coefficients[len(mixture.counted) :].copy())
