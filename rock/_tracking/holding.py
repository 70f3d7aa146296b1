"""Whether the segments still hold: how well a wave's rows fit them, and what clustering it afresh finds."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rock._base.errors import RockError
from rock._base.progress import part_of
from rock._cluster.assignment import matched
from rock._cluster.candidates import best_overlaps
from rock._data.counts import FEWEST_PEOPLE, Counts, ratio
from rock._data.items import Items
from rock._data.sampling import draw_sample, sample_keys
from rock._solution.methods import GIVEN, METHODS
from rock._solution.solution import Solution
from rock._tracking.changes import Side, change, told_items

POOR_SHARE = 0.1
"""A row fits poorly if it is less likely in its segment than all but this share of the study's members."""
COMES_BACK, DISSOLVES = 0.75, 0.5
"""Hennig's bounds for a Jaccard overlap."""

_MOST_ROWS, _FEWEST_PER_CLUSTER = 3000, 20
_NOTICEABLE, _SUSPICIOUS = 0.02, 0.05
_TRAITS = 3


class Trait(NamedTuple):
    """An item's `share` of a new cluster, and its `usual` one in the study."""

    caption: str
    share: float
    usual: float
    is_told: bool


@dataclass(frozen=True)
class Holding:
    """What does not depend on the number of waves.

    Attributes
    ----------
    poor, p_value : the share of the study's rows and of the wave's that fit poorly, and that of a rise.
    overlaps : each cluster's Jaccard overlap with what the wave gives afresh, or NaN.
    usual : where some cluster does not come back, the lower of those from two halves of the study.
    new_share, new_items : of a cluster afresh in which most rows fit poorly, and what sets it apart.
    """

    poor: tuple[float, float]
    p_value: float
    overlaps: np.ndarray
    usual: np.ndarray
    new_share: float = 0.0
    new_items: tuple[Trait, ...] = ()


def holding(
    solution: Solution, ours: Items, theirs: Items, before: Side, after: Side, is_own: np.ndarray
) -> Holding:
    """The items are in one vocabulary. `is_own` marks those of the wave's rows that are among ours."""
    was_poor, is_poor = _fit_poorly(ours, theirs, before, after, is_own)
    old, new, p_value, _ = change(was_poor, is_poor, before, after)
    k, rows = max(solution.n_clusters, solution.parent.n_clusters), draw_sample(len(theirs), _MOST_ROWS, 0)
    overlaps, usual = _overlaps(solution, theirs, after, k), np.full(solution.n_clusters, np.nan)
    if (overlaps < COMES_BACK).any():
        halves = np.array_split(sample_keys(0).permutation(len(ours)), 2)
        usual = np.fmin(
            *(_overlaps(solution, ours.take(own), before.take(own), k) for own in map(np.sort, halves))
        )
    found = Holding((old, new), p_value if new - old >= _NOTICEABLE else 1.0, overlaps, usual)
    if found.p_value > _SUSPICIOUS or (fresh := _afresh(solution, theirs.take(rows), k + 1)) is None:
        return found
    counts = Counts.of(theirs.take(rows), fresh, int(fresh.max()) + 1)
    poor = np.bincount(counts.groups, (theirs.row_weights * is_poor)[rows], len(counts.totals))[:-1]
    is_new = (2 * poor > counts.totals[:-1]) & (counts.sizes[:-1] >= 2 * FEWEST_PEOPLE)
    if not is_new.any():
        return found
    cluster, vocabulary = int(np.argmax(poor * is_new)), ours.vocabulary
    own, everyone = counts.shares(cluster), Counts.of(ours, np.zeros(len(ours), int), 1).overall
    traits = np.argsort(everyone - own, kind="stable")[:_TRAITS]
    study = solution.dataset
    is_told = told_items(study, study.items)[study.items.vocabulary.positions_of(vocabulary)]
    items = tuple(Trait(vocabulary.captions[at], own[at], everyone[at], is_told[at]) for at in traits)
    return replace(found, new_share=float(counts.totals[cluster] / counts.totals.sum()), new_items=items)


def _fit_poorly(
    ours: Items, theirs: Items, before: Side, after: Side, is_own: np.ndarray
) -> list[np.ndarray]:
    """By the mean logarithm of how usual a row's answers are among the other members of its segment."""
    counts, owner = (
        Counts.of(replace(ours, weights=None), before.labels, before.n_clusters),
        ours.vocabulary.attribute_of,
    )
    prior = (ours.counts + 1) / (len(ours) + 2)

    def scores(items: Items, labels: np.ndarray, counted: np.ndarray) -> np.ndarray:
        cells = items.matrix.tocoo()
        groups, own = labels[cells.row] % (before.n_clusters + 1), counted[cells.row]
        held = np.asarray(counts.plain.holders[groups, cells.col]).ravel() if cells.nnz else 0
        usual = (held - own + prior[cells.col]) / (counts.plain.bases[groups, owner[cells.col]] - own + 1)
        return ratio(np.bincount(cells.row, np.log(usual), len(items)), items.sizes, -1e9)

    old, new = scores(ours, before.labels, np.ones(len(ours))), scores(theirs, after.labels, is_own)
    bars = np.full(before.n_clusters + 1, np.inf)  # No outlier fits.
    for cluster in np.unique(before.labels[before.labels >= 0]):
        bars[cluster] = np.quantile(old[before.labels == cluster], POOR_SHARE) - 1e-9
    return [old < bars[before.labels], new < bars[after.labels]]


def _overlaps(solution: Solution, items: Items, side: Side, k: int) -> np.ndarray:
    rows = draw_sample(len(items), _MOST_ROWS, 0)
    items, labels = items.take(rows), side.labels[rows]
    if (fresh := _afresh(solution, items, k)) is None:
        return np.full(solution.n_clusters, np.nan)
    if solution.edits:  # The parts of a merged segment count together.
        fresh = matched(fresh, labels, np.arange(len(rows)))
    return best_overlaps(labels, fresh, solution.n_clusters, items.relative_weights)


def _afresh(solution: Solution, items: Items, k: int) -> np.ndarray | None:
    """By the solution's own method and settings, or for given segments by latent classes."""
    is_given = solution.method == GIVEN
    method, given = (
        METHODS["latent-class" if is_given else solution.method],
        {} if is_given else solution.parameters,
    )
    if items.n_people < _FEWEST_PER_CLUSTER * k:
        return None
    try:
        with part_of("Clustering the wave afresh", 0, 1):
            asked = {"n_clusters": k} if "n_clusters" in method.parameters() else {}
            labels = method.fit(items.without_unused(), {**given, **asked}).labels
    except RockError:
        return None
    return labels if labels.max() >= 0 else None
