"""Merging, splitting, moving and ordering by hand. Each gives another solution, with the same parent."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rock._base.checks import check_integer, shown
from rock._base.errors import RockError
from rock._base.wording import counted, listed
from rock._cluster.history import renumbered
from rock._cluster.learned_rules import row_digests
from rock._data.dataset import positions
from rock._solution.contingency import cluster_label
from rock._solution.methods import METHODS
from rock._solution.names import distinct
from rock._solution.solution import MERGE, MOVE, ORDER, SPLIT, Cluster, Edit, Edited, Solution

_SPLITTER = "latent-class"
_NOT_PASSED_ON = ("n_clusters", "random_state", "sample_size")


def merge(solution: Solution, clusters: Iterable[int]) -> Solution:
    return applied(solution, Edit(MERGE, tuple(sorted(set(_numbers(solution, clusters))))))


def order(solution: Solution, clusters: Iterable[int]) -> Solution:
    return applied(solution, Edit(ORDER, _numbers(solution, clusters)))


def move(solution: Solution, rows: ArrayLike, to: int) -> Solution:
    at = np.sort(positions(rows, len(solution.labels)))
    target = check_integer("to", to, -1, solution.n_clusters - 1)
    return applied(solution, Edit(MOVE, (int(target),), tuple(at.tolist())))


def split(solution: Solution, cluster: int, into: int = 2) -> Solution:
    """By a latent class model of that cluster's rows alone, with the parent's options where it has them."""
    (number,), into = _numbers(solution, [cluster]), check_integer("into", into, 2)
    items = solution.dataset.items.take(np.flatnonzero(solution.labels == number))
    name, kinds = cluster_label(number, solution.given_names), len(np.unique(row_digests(items)))
    if kinds < into:
        cause = "its rows are identical" if kinds == 1 else f"it has only {kinds:,} different rows"
        cause = "it has only one row" if len(items) == 1 else cause
        raise RockError(f"{name} cannot be split into {into:,}: {cause} in what forms the clusters.")
    method, chosen = METHODS[_SPLITTER], solution.clustering.parameters._as_dict()
    options = {key: chosen[key] for key in method.parameters() if key in chosen and key not in _NOT_PASSED_ON}
    found = method.fit(items, options | {"n_clusters": into})
    if found.n_clusters < into:
        raise RockError(
            f"{name} cannot be split into {into:,}: its rows are so alike that they form only "
            f"{counted(found.n_clusters, 'part')}. Pick rows and move them instead."
        )
    # A split makes no outliers: a row that suits no part stays with the largest.
    return applied(solution, Edit(SPLIT, (number,), tuple(np.maximum(found.labels, 0).tolist())))


def replayed(parent: Solution, edits: Iterable[Edit]) -> Solution:
    """Nothing is clustered, since a split holds its outcome."""
    for edit in edits:
        parent = applied(parent, edit)
    return parent


def applied(solution: Solution, edit: Edit) -> Solution:
    """The edit may come from a file, so it is checked here."""
    labels, clusters, told = _STEPS[edit.kind](solution, edit)
    parent, filled = solution.parent, np.bincount(labels[labels >= 0], minlength=len(clusters)) > 0
    if not filled.any():
        raise RockError("That would leave no row in any cluster. Move fewer rows.")
    clusters = [cluster for cluster, has_rows in zip(clusters, filled, strict=True) if has_rows]
    names = distinct(cluster.name for cluster in clusters)
    fitted, edits, story = parent.origin, (*solution.edits, edit), (*solution.edits_in_words, told)
    return Solution(
        solution.dataset,
        renumbered(labels, np.cumsum(filled) - 1),
        tuple(replace(cluster, name=name) for cluster, name in zip(clusters, names, strict=True)),
        Edited(fitted.method, fitted.parameters, fitted.clustering, parent, edits, story),
        bands=solution.bands,
    )


Step = tuple[np.ndarray, list[Cluster], str]
"""Labels, clusters of which some may now be empty, and a sentence."""


def _merged(solution: Solution, edit: Edit) -> Step:
    if len(set(numbers := _numbers(solution, edit.clusters))) < 2:
        raise RockError("A merge needs two or more different clusters.")
    clusters, first = list(solution.clusters), numbers[0]
    name = " + ".join(filter(None, (clusters[number].name for number in numbers)))
    clusters[first] = Cluster(clusters[first].id, name, is_new=True)
    sizes = listed([f"{solution.contingency.sizes[number]:,}" for number in numbers])
    told = f"The former clusters {listed([*map(str, numbers)])} ({sizes} rows) were merged."
    return np.where(np.isin(solution.labels, numbers), first, solution.labels), clusters, told


def _split(solution: Solution, edit: Edit) -> Step:
    """The first part stays in place and the others go last, so that no other cluster's number changes."""
    (number,), parts = _numbers(solution, edit.clusters), np.array(edit.rows)
    labels, clusters = solution.labels.copy(), list(solution.clusters)
    if len(parts) != np.count_nonzero(labels == number) or not 0 <= parts.min() < parts.max() < len(parts):
        raise RockError("A split does not match the rows of its cluster.")
    labels[labels == number] = np.where(parts == 0, number, len(clusters) + parts - 1)
    old, sizes, used = clusters[number], np.bincount(parts), {cluster.id for cluster in clusters}
    ids = (id_ for id_ in count() if id_ not in used)
    clusters[number], *further = (
        Cluster(next(ids) if part else old.id, old.name and f"{old.name} {part + 1}", is_new=True)
        for part in range(len(sizes))
    )
    told = f"Cluster {number} was split into parts of {listed([f'{size:,}' for size in sizes])} rows."
    return labels, [*clusters, *further], told


def _moved(solution: Solution, edit: Edit) -> Step:
    (to,), labels = edit.clusters, solution.labels.copy()
    rows = positions(edit.rows, len(labels))
    check_integer("to", to, -1, solution.n_clusters - 1)
    if not (moving := np.count_nonzero(labels[rows] != to)):
        raise RockError(f"Those rows are already in {cluster_label(to, solution.given_names)}.")
    labels[rows] = to
    where = "the outliers" if to < 0 else f"cluster {to}"
    return labels, list(solution.clusters), f"{counted(moving, 'row was', 'rows were')} moved to {where}."


def _ordered(solution: Solution, edit: Edit) -> Step:
    if sorted(edit.clusters) != list(range(solution.n_clusters)):
        raise RockError(f"An order must list each cluster from 0 to {solution.n_clusters - 1:,} once.")
    clusters = [solution.clusters[number] for number in edit.clusters]
    told = f"The clusters were put in the order {', '.join(map(str, edit.clusters))}."
    return renumbered(solution.labels, np.argsort(edit.clusters)), clusters, told


_STEPS = {MERGE: _merged, SPLIT: _split, MOVE: _moved, ORDER: _ordered}


def _numbers(solution: Solution, clusters: Any) -> tuple[int, ...]:
    if isinstance(clusters, str) or not isinstance(clusters, Iterable):
        raise RockError(f"Give a list of cluster numbers, such as [0, 1], not {shown(clusters)}.")
    numbers: Sequence[Any] = tuple(clusters)
    for number in numbers:
        if (
            isinstance(number, bool)
            or not isinstance(number, Integral)
            or not 0 <= int(number) < solution.n_clusters
        ):
            known = counted(solution.n_clusters, "cluster")
            raise RockError(f"There is no cluster {shown(number)}. The result has {known}, numbered from 0.")
    return tuple(map(int, numbers))
