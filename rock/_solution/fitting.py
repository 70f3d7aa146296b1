"""Makes solutions by a method, and asks the method for what a solution does not hold."""

from dataclasses import replace
from typing import Any

import numpy as np

from rock import _projected
from rock._base.errors import RockError
from rock._cluster import assignment
from rock._cluster.clustering import PROJECTED, Clustering
from rock._cluster.clustering import NotRepeatableError as NotRepeatableError
from rock._cluster.history import renumbered
from rock._cluster.learned_rules import LogisticRule, RuleWithExceptions
from rock._cluster.rock import RockParameters
from rock._cluster.rules import Rule
from rock._cluster.sample import Sample, cut_again
from rock._data.dataset import Dataset
from rock._data.filters import filtered
from rock._data.sampling import draw_sample
from rock._io import editing, read
from rock._solution.methods import GIVEN, METHODS
from rock._solution.solution import Fitted, Solution, derived

_MOST_LEARNED_ROWS = 10_000


def fit(dataset: Dataset, method: str, **parameters: Any) -> Solution:
    return Solution.of(dataset, Fitted(method, parameters, METHODS[method].fit(dataset, parameters)))


def describing_by(dataset: Dataset, *columns: str) -> Dataset:
    """With those of these columns held back that formed the clusters. The file is then read again."""
    uses = editing.uses(dataset.settings)
    if not (
        forming := [name for name in columns if uses.get(name) == editing.FORM and name in dataset.schema]
    ):
        return dataset
    others: dict[str, Any] = {file.role: file.content for file in dataset.files[1:]}
    settings = editing.with_uses(dataset.settings, dict.fromkeys(forming, editing.DESCRIBE))
    again = dataset.files and read(dataset.files[0].content, settings, name=dataset.name, **others)
    if not again or len(again) != len(dataset.whole):
        raise RockError(f"The column {forming[0]!r} forms the clusters. Hold it back when you read the data.")
    return filtered(again, dataset.filters)


def recut(solution: Solution, n_clusters: int | None) -> Solution:
    """The solution for another k, from the same merge history or search where the method keeps one."""
    if solution.method == GIVEN:
        raise RockError("Given segments have no other k. Merge or split them instead.")
    method, given = METHODS[solution.method], {**solution.parameters, "n_clusters": n_clusters}
    if method.family == PROJECTED or solution.clustering.sample is None:
        return fit(solution.dataset, method.name, **given)
    clustering = cut_again(method.function, completed(solution), method.configured(given))
    return Solution.of(solution.dataset, Fitted(method.name, given, clustering))


def by_hand(solution: Solution) -> Solution:
    """An automatic solution as that of ROCK with the settings that were chosen."""
    clustering = solution.clustering
    return Solution.of(solution.dataset, Fitted("rock", clustering.parameters._as_dict(), clustering))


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
    if solution.edits:
        return completed(solution.parent)
    if solution.method == GIVEN:
        return solution.clustering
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


@derived
def rule_to_save(solution: Solution) -> Rule:
    """One that gives every row its cluster again. The method's own outlasts merging and ordering."""
    if _needs_learning(solution):
        items, rows = solution.dataset.items, _learned_rows(solution)
        general = LogisticRule.trained(items.take(rows), solution.labels[rows])
        return RuleWithExceptions.of(general, items, solution.labels)
    rule, numbers = assignment.exact_rule(completed(solution)), solution.regrouping
    if not solution.edits or numbers is None:
        return rule
    if isinstance(rule, RuleWithExceptions):
        return replace(rule.with_numbers(numbers), numbers=np.arange(solution.n_clusters))
    return replace(rule, numbers=renumbered(rule.numbers, numbers))


def held_out_agreement(solution: Solution) -> float | None:
    """How often a rule like the saved one, made without some rows, gives them their clusters.

    After a merge it is the parent's figure, which a merge can only raise.
    """
    if _needs_learning(solution):
        rows = _learned_rows(solution)
        items, labels = solution.dataset.items.take(rows), solution.labels[rows]
        return assignment.cross_validated(
            labels, lambda seen: LogisticRule.trained(items.take(seen), labels[seen]).label_points(items)
        )
    if (method := METHODS[solution.method]).family == PROJECTED:
        return _projected.held_out_agreement(method, solution.dataset, solution.clustering)
    return assignment.held_out_agreement(method.function, completed(solution))


def _needs_learning(solution: Solution) -> bool:
    return solution.method == GIVEN or solution.regrouping is None


def _learned_rows(solution: Solution) -> np.ndarray:
    return np.sort(draw_sample(len(solution.dataset), _MOST_LEARNED_ROWS, solution.clustering.seed))
