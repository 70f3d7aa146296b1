"""Makes solutions by a method, and asks the method what a solution does not hold."""

from typing import Any

from rock._cluster.clustering import Clustering
from rock._cluster.estimator import NotRepeatableError
from rock._cluster.rules import Rule
from rock._solution.solution import Fitted, Solution, fit

__all__ = ["NotRepeatableError", "fit"]


def recut(solution: Solution, n_clusters: int | None) -> Solution:
    return solution.recut(n_clusters)


def is_repeatable(solution: Solution) -> bool:
    return solution.is_repeatable


def steps_of(solution: Solution) -> Clustering:
    solution.model.is_repeatable()
    return solution.clustering


def rule_to_save(solution: Solution) -> Rule:
    return solution.estimator.rule_to_save()


def held_out_agreement(solution: Solution) -> float | None:
    return solution.estimator.held_out_agreement(solution.dataset)


def by_hand(solution: Solution) -> Solution:
    return Solution.of(solution.dataset, Fitted("rock", solution.model.get_params(), solution.model))


def rock_parameters(solution: Solution) -> Any:
    return solution.model
