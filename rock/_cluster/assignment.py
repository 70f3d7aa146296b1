"""A clustering's assignment rules, their posterior probabilities, and how well they do on unseen rows.

The functions on a `Clustering` need its `work`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from rock._base.caching import cached_while_alive
from rock._base.errors import RockError
from rock._base.progress import part_of
from rock._cluster.clustering import Clustering
from rock._cluster.history import renumbered
from rock._cluster.latent_class import fit_latent_classes, mixture_of
from rock._cluster.learned_rules import RuleWithExceptions, fit_assignment_rule
from rock._cluster.rules import LikelihoodRule, Rule
from rock._cluster.sample import Sample, keeps_own_rule
from rock._data.counts import cross_counts
from rock._data.items import Items
from rock._data.sampling import sample_keys

_FOLDS = 5
# The standard error is then at most two and a half points.
_ENOUGH_ROWS = 400


def rule_for_rest(clustering: Clustering) -> Rule:
    """What labels the rows outside a sample, and those given to `predict`."""
    return clustering.rule if keeps_own_rule(clustering) else exact_rule(clustering)


@cached_while_alive
def exact_rule(clustering: Clustering) -> Rule:
    """One that gives every fitted row its cluster again. Made on first use, as most are never needed."""
    sample, rule, labels = clustering.work, clustering.rule, clustering.labels
    if clustering.exact_rule or not (isinstance(sample, Sample) and isinstance(sample.points, Items)):
        return clustering.exact_rule or rule
    sampled, rest = labels[sample.rows], np.delete(np.arange(len(labels)), sample.drawn)
    if clustering.sample is None:  # These labels did not come from this sample.
        return RuleWithExceptions.of(
            fit_assignment_rule(rule, sample.points, sampled).general, sample.population, labels
        )
    if not len(rest):
        return fit_assignment_rule(rule, sample.points, sampled)
    # The method's own rule has labelled the rest, and those labels must come back too.
    return RuleWithExceptions.of(rule, sample.points, sampled).drop_exceptions(sample.population.take(rest))


def held_out_agreement(
    function: Callable[[Any, Any, int], Clustering], clustering: Clustering
) -> float | None:
    """How often a rule like the exact one, made without some sampled rows, gives them their clusters."""
    rule, parameters = exact_rule(clustering), clustering.parameters
    general = rule.general if isinstance(rule, RuleWithExceptions) else rule
    points, labels = clustering.work.points, clustering.labels[clustering.work.rows]

    def label_all(seen: np.ndarray) -> np.ndarray:
        clusters, part = np.setdiff1d(labels[seen], -1), points.take(seen)
        without_gaps = np.where(labels[seen] < 0, -1, np.searchsorted(clusters, labels[seen]))
        if refitted := general.refitted(part, without_gaps):
            return renumbered(refitted.label_points(points), clusters)
        again: Rule
        if isinstance(general, LikelihoodRule):
            again = fit_latent_classes(mixture_of(part, parameters), without_gaps, max(1, len(clusters)))[1]
        else:
            again = function(part, parameters, clustering.seed).rule
        return matched(again.label_points(points), labels, seen)

    return cross_validated(labels, label_all)


def cross_validated(labels: np.ndarray, label_all: Callable[[np.ndarray], np.ndarray]) -> float | None:
    """``label_all(seen)`` labels every row by a rule made from some. None if they are too few for one."""
    folds = sample_keys(0).permutation(len(labels)) % _FOLDS
    agreeing: list[bool] = []
    for fold in range(min(_FOLDS, len(labels))):
        try:
            with part_of("Testing the rule on unseen rows", fold, _FOLDS):
                found = label_all(np.flatnonzero(folds != fold))
        except RockError:
            return None
        agreeing += (found == labels)[folds == fold].tolist()
        if len(agreeing) >= _ENOUGH_ROWS:
            break
    return float(np.mean(agreeing))


def matched(found: np.ndarray, labels: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """A second fit numbers its clusters in its own way. Each takes the label of most of its seen rows."""
    counts = cross_counts(found[seen], labels[seen], (found.max() + 1, labels.max() + 1))[:-1]
    numbers = counts.argmax(axis=1)
    return renumbered(found, np.where(numbers > labels.max(), -1, numbers))


def probabilities(rule: LikelihoodRule, points: Any) -> np.ndarray:
    """float (rows, clusters). A row's probabilities add up to 1; an outlier's are all 0."""
    from scipy.special import softmax

    table = np.zeros((len(points), rule.n_clusters))
    labels, scores = rule.labels_and_scores(points)
    if (clustered := labels >= 0).any():
        table[clustered] = softmax(scores[clustered] / rule.temperature, axis=1)
    return table
