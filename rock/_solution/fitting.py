"""Makes solutions by a method, and asks the method for what a solution does not hold."""

from dataclasses import replace
from typing import Any

import numpy as np

from rock import _projected
from rock._cluster import assignment
from rock._cluster.clustering import PROJECTED, Clustering
from rock._cluster.clustering import NotRepeatableError as NotRepeatableError
from rock._cluster.rock import RockParameters
from rock._cluster.rules import Rule
from rock._cluster.sample import Sample, cut_again
from rock._data.dataset import Dataset
from rock._solution.methods import METHODS
from rock._solution.solution import Fitted, Solution, derived


def fit(dataset: Dataset, method: str, **parameters: Any) -> Solution:
    return Solution.of(dataset, Fitted(method, parameters, METHODS[method].fit(dataset, parameters)))


def recut(solution: Solution, n_clusters: int | None) -> Solution:
    """The solution for another k, from the same merge history or search where the method keeps one."""
    method, given = METHODS[solution.method], {**solution.parameters, "n_clusters": n_clusters}
    if method.family == PROJECTED or solution.clustering.sample is None:
        return fit(solution.dataset, method.name, **given)
    clustering = cut_again(method.function, completed(solution), method.configured(given))
    return Solution.of(solution.dataset, Fitted(method.name, given, clustering))


def by_hand(solution: Solution) -> Solution:
    """An automatic solution as that of ROCK with the settings that were chosen."""
    clustering = solution.clustering
    return Solution.of(solution.dataset, Fitted("rock", clustering.parameters.as_dict(), clustering))


def rock_parameters(solution: Solution) -> RockParameters:
    """Of a solution by ROCK, whether they were given or chosen."""
    parameters = solution.clustering.parameters
    assert isinstance(parameters, RockParameters)
    return parameters


@derived
def completed(solution: Solution) -> Clustering:
    """The clustering with its `work`, which no study holds, and with any steps that its study lacked.

    For those the method is run again. If that gives other labels, the stored ones stay, without steps.
    """
    stored, method, data = solution.clustering, METHODS[solution.method], solution.dataset
    if stored.sample is None:
        fresh = method.function(data, solution.origin.requested, stored.seed)
        return fresh if np.array_equal(fresh.labels, stored.labels) else replace(stored, work=fresh.work)
    if stored.work or method.family == PROJECTED:
        return stored
    return replace(stored, work=Sample.draw(data, stored.parameters, stored.seed, weighted=stored.weighted))


def is_repeatable(solution: Solution) -> bool:
    """False if it was stored without its steps, and its parameters now give other clusters."""
    return solution.clustering.sample is not None or completed(solution).sample is not None


def steps_of(solution: Solution) -> Clustering:
    """The clustering with its sample, merges and details."""
    if not is_repeatable(solution):
        raise NotRepeatableError
    return completed(solution)


def rule_to_save(solution: Solution) -> Rule:
    """One that gives every row its cluster again."""
    return assignment.exact_rule(completed(solution))


def held_out_agreement(solution: Solution) -> float | None:
    """How often a rule like the saved one, made without some rows, gives them their clusters."""
    if (method := METHODS[solution.method]).family == PROJECTED:
        return _projected.held_out_agreement(method, solution.dataset, solution.clustering)
    return assignment.held_out_agreement(method.function, completed(solution))
