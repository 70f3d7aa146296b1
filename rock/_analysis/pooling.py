"""What may be told to others: no answer that only a few people gave, and no figure of only a few people."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from rock._data.counts import FEWEST_PEOPLE, Counts, Sums
from rock._data.dataset import Dataset
from rock._data.items import Items, incidence
from rock._io.people import persons_of
from rock._solution.solution import Solution, derived

POOLED = "(rare values)"
"""Stands for all the rare values of one question."""

# Below this, as in the paper's worked examples, most values are rare, and the screen would say nothing.
_FEWEST_TO_POOL_ON_SCREEN = 30


@dataclass(frozen=True, eq=False)
class People:
    """Counts the people behind rows. A row is one person, unless one of these says otherwise.

    Attributes
    ----------
    repeats : (rows,), how many people each row stands for, where the weights are counts.
    persons : (rows,), the same number for all the rows of one person.
    """

    repeats: np.ndarray | None = None
    persons: np.ndarray | None = None

    @classmethod
    def of(cls, dataset: Dataset) -> "People":
        return cls(dataset.weights if dataset.items.weights_are_counts else None, persons_of(dataset))

    def holding(self, marks: sparse.csr_array, groups: np.ndarray, n_groups: int) -> sparse.csr_array:
        """(groups, columns): the people with a mark in each column of `marks`, which is (rows, columns)."""
        rows, amounts = np.arange(len(groups)), self.repeats
        if self.persons is not None:
            pairs, places = np.unique(self.persons * n_groups + groups, return_inverse=True)
            marks = incidence(places, rows, (len(pairs), len(rows))).astype(np.int32) @ marks > 0
            rows, groups = np.arange(len(pairs)), pairs % n_groups
        amounts = np.ones(len(rows)) if amounts is None else amounts
        return sparse.csr_array((amounts, (groups, rows)), (n_groups, len(rows))) @ marks

    def in_all(self, marks: sparse.csr_array) -> np.ndarray:
        """(columns,): the same without groups. One person can be in several, so this is not their sum."""
        return self.holding(marks, np.zeros(marks.shape[0], np.int64), 1).toarray()[0]

    def among(self, rows: np.ndarray, groups: np.ndarray, n_groups: int) -> np.ndarray:
        """(groups + 1,): the people of the rows that are marked, with everyone last."""
        if self.persons is None:
            people = np.bincount(groups[rows], None if self.repeats is None else self.repeats[rows], n_groups)
            return np.append(people, people.sum())
        pairs = np.unique(self.persons[rows] * n_groups + groups[rows])
        return np.append(np.bincount(pairs % n_groups, None, n_groups), len(np.unique(pairs // n_groups)))

    def sums(self, counts: Counts) -> Sums:
        """Like the sums of `counts`, but of people."""
        if self.persons is None:
            return counts.plain if self.repeats is None else counts.weighted
        items, groups, rows = counts.items, counts.groups, counts.plain
        totals = self.among(np.ones(len(items), bool), groups, len(rows.totals))[:-1]
        answered = self.holding(items.answered, groups, len(totals)).toarray()
        bases = np.where(rows.bases == rows.totals[:, None], totals[:, None], answered)
        return Sums(self.holding(items.matrix, groups, len(totals)).sorted_indices(), bases, totals)

    def rare_items(self, items: Items) -> np.ndarray:
        """bool (items,): the values that fewer than five people gave, but for the points of a scale."""
        vocabulary = items.vocabulary
        on_a_scale = np.array([attribute.is_scale for attribute in vocabulary.described], bool)
        points = on_a_scale[vocabulary.attribute_of] & ~np.isnan(vocabulary.scores)
        is_plain = self.repeats is None and self.persons is None
        return ((items.counts if is_plain else self.in_all(items.matrix)) < FEWEST_PEOPLE) & ~points


@derived
def people_of(solution: Solution) -> People:
    return People.of(solution.dataset)


@derived
def people_by_cluster(solution: Solution) -> np.ndarray:
    """(clusters + 2,): then the outliers, and last everyone."""
    everyone = np.ones(len(solution.dataset), bool)
    return people_of(solution).among(everyone, solution.counts.groups, solution.n_clusters + 1)


def for_others(solution: Solution) -> Solution:
    """The same result, whose names, descriptions, profile and plots give no single person away."""
    if solution.pooled:
        return solution
    return _pooled(solution).with_clusters(solution.clusters).with_bands(solution.bands)


@derived
def _pooled(solution: Solution) -> Solution:
    """It has a cache of its own, so nothing that was derived for the analyst reaches it."""
    return replace(solution, pooled=True)


def enough_people(solution: Solution, people: float) -> bool:
    """Whether a figure of that many may be told. A mean of one person is that person's number."""
    return people >= FEWEST_PEOPLE or not solution.pooled


def fewest_to_tell(solution: Solution) -> int:
    """How many people must hold a value for a name or a description to quote it.

    It is the same on screen as in files, so that a cluster goes by one name.
    """
    is_tiny = people_by_cluster(solution)[-1] < _FEWEST_TO_POOL_ON_SCREEN
    return 1 if is_tiny and not solution.pooled else FEWEST_PEOPLE


def untold_items(solution: Solution, counts: Counts) -> np.ndarray:
    """bool (items,): the rare values of the solution's own or held-back counts. Classes are always told."""
    vocabulary = counts.items.vocabulary
    if fewest_to_tell(solution) < FEWEST_PEOPLE:
        return np.zeros(len(vocabulary), bool)
    rare = people_of(solution).rare_items(counts.items)
    if (classes := solution.dataset.classes) is not None:
        rare &= vocabulary.item_attributes != classes.name
    return rare


def private_items(dataset: Dataset, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """bool (items,): what a typing tool or a model of these rows must work with, but may not spell out.

    Those are the rare answers, and all of a personal column that the user chose to cluster. A number's
    bins are nobody's own words, however few they hold.
    """
    items, people = dataset.items.take(rows), People.of(dataset)
    people = People(*(None if own is None else own[rows] for own in (people.repeats, people.persons)))
    personal = np.isin(items.vocabulary.item_attributes, [c.name for c in dataset.columns if c.is_personal])
    return personal | (people.rare_items(items) & np.isnan(items.vocabulary.scores))
