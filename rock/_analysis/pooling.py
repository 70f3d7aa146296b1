"""What may be told to others: no answer that only a few people gave, and no figure of only a few people."""

from dataclasses import dataclass

import numpy as np

from rock._data.counts import Counts, Sums
from rock._data.items import Items
from rock._solution.solution import Solution, derived

FEWEST_PEOPLE = 5
POOLED = "(rare values)"
"""Stands for all the rare values of one question."""

# Below this, as in the paper's worked examples, most values are rare, and the screen would say nothing.
_FEWEST_TO_POOL_ON_SCREEN = 30


def people_of_rows(items: Items) -> np.ndarray:
    """How many people gave each row's answers: one, unless the weights are counts."""
    return items.row_weights if items.weights_are_counts else np.ones(len(items))


def people_in(counts: Counts) -> Sums:
    return counts.weighted if counts.items.weights_are_counts else counts.plain


def rare_items(items: Items) -> np.ndarray:
    """bool (items,): the values that fewer than five people gave, but for the points of a scale."""
    vocabulary = items.vocabulary
    on_a_scale = np.array([attribute.kind == "scale" for attribute in vocabulary.described], bool)
    points = on_a_scale[vocabulary.attribute_of] & ~np.isnan(vocabulary.scores)
    return (people_of_rows(items) @ items.matrix < FEWEST_PEOPLE) & ~points


@dataclass(frozen=True, eq=False, repr=False)
class _ForOthers(Solution):
    """It has a cache of its own, so nothing that was derived for the analyst reaches it."""


def for_others(solution: Solution) -> Solution:
    """The same result, whose names, descriptions, profile and plots give no single person away."""
    if is_for_others(solution):
        return solution
    view = object.__new__(_ForOthers)
    vars(view).update(vars(solution), _derived=_cache_for_others(solution))
    return view


@derived
def _cache_for_others(solution: Solution) -> dict[object, object]:
    return {}


def is_for_others(solution: Solution) -> bool:
    return isinstance(solution, _ForOthers)


def enough_people(solution: Solution, people: float) -> bool:
    """Whether a figure of that many may be told. A mean of one person is that person's number."""
    return people >= FEWEST_PEOPLE or not is_for_others(solution)


def fewest_to_tell(solution: Solution) -> int:
    """How many people must hold a value for a name or a description to quote it.

    It is the same on screen as in files, so that a cluster goes by one name.
    """
    is_tiny = people_of_rows(solution.dataset.items).sum() < _FEWEST_TO_POOL_ON_SCREEN
    return 1 if is_tiny and not is_for_others(solution) else FEWEST_PEOPLE


def untold_items(solution: Solution, counts: Counts) -> np.ndarray:
    """bool (items,): the rare values of the run's own or held-back counts. Classes are always told."""
    vocabulary = counts.items.vocabulary
    if fewest_to_tell(solution) < FEWEST_PEOPLE:
        return np.zeros(len(vocabulary), bool)
    rare = rare_items(counts.items)
    if (classes := solution.dataset.classes) is not None:
        rare &= vocabulary.item_attributes != classes.name
    return rare
