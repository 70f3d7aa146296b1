"""The end of a merge history as a small tree, and the scores along it."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from rock._base.wording import counted
from rock._cluster.history import History, Merges, renumbered
from rock._data.counts import cross_counts
from rock._solution.fitting import steps_of
from rock._solution.methods import PROJECTED, ROCK
from rock._solution.solution import Solution, derived

_MERGES_BEFORE_CUT, _MOST_MERGES, _MOST_LEAVES = 16, 110, 130
_FEW_ROWS = 40
_CURVE_MERGES = 500


@dataclass(frozen=True, eq=False)
class Branch:
    """A group of rows. `level` is 0 for a leaf, and else its merge's place among those shown, from 1.

    `cluster` is the one that it belongs to, or None above the cut.
    """

    rows: int
    cluster: int | None
    level: int = 0
    score: float = np.nan
    parts: tuple["Branch", ...] = field(default=(), repr=False)

    def leaves(self) -> list["Branch"]:
        return [leaf for part in self.parts for leaf in part.leaves()] if self.parts else [self]


class Tree(NamedTuple):
    """ROCK's merging stops when links run out, so there can be several `roots`.

    `cut` lies between two levels. It is None if the tree does not reach down to it.
    """

    roots: list[Branch]
    cut: float | None
    score_name: str
    note: str


class Curve(NamedTuple):
    """`scores` are by the number of groups that a merge leaves. `cut` is that number at the cut."""

    scores: pd.Series
    cut: int
    score_name: str
    note: str


def has_history(solution: Solution) -> bool:
    """Whether its method merges. A study of release 1.1 holds no history, so its parameters must tell."""
    if solution.family == PROJECTED:
        return False
    return (
        bool(solution.clustering.merges) or "min_cluster_size" in solution.clustering.parameters._declared()
    )


def merges_of(solution: Solution) -> Merges:
    merges = steps_of(solution).merges
    assert merges
    return merges


@derived
def truncated_tree(solution: Solution) -> Tree:
    """The merges of clusters after the cut, and the largest before it. Smaller groups join unseen."""
    merges = merges_of(solution)
    history, state, least = merges.history, merges.state, merges.min_size
    smaller_side, cut_labels = history.sizes.min(axis=1), merges.labels
    after = state + np.flatnonzero(smaller_side[state:] >= least)
    worth_a_leaf = smaller_side[:state] >= (1 if history.n_rows <= _FEW_ROWS else 2)
    inside = np.flatnonzero((cut_labels[history.pairs[:state, 0]] >= 0) & worth_a_leaf)[::-1]
    before = np.sort(inside[np.argsort(-smaller_side[inside], kind="stable")[:_MERGES_BEFORE_CUT]])
    reaches_cut = len(after) <= _MOST_MERGES
    shown = np.concatenate([before, after]) if reaches_cut else after[-_MOST_MERGES:]
    homes = _homes(solution, cut_labels).tolist() if reaches_cut else [None] * history.n_rows
    roots = _grow(history, shown, state, least, homes)
    leaves = np.cumsum([len(root.leaves()) for root in roots])
    fitting = max(1, int((leaves <= _MOST_LEAVES).sum()))
    notes = _tree_notes(solution, len(roots), max(0, len(roots) - fitting), reaches_cut)
    cut = len(before) + 0.5 if reaches_cut else None
    return Tree(roots[:fitting], cut, _score_name(solution), " ".join(notes))


def merge_curve(solution: Solution) -> Curve:
    """The merges from some way before the cut. The earliest would squeeze them into a flat line."""
    merges = merges_of(solution)
    history, state = merges.history, merges.state
    steps = np.arange(max(0, state - _CURVE_MERGES), min(len(history), state + _CURVE_MERGES))

    def groups_in(states: np.ndarray) -> np.ndarray:
        return history.n_rows - states - len(history.dropped) * (states >= history.dropped_at)

    scores = pd.Series(history.scores[steps], index=groups_in(steps + 1))
    turn = "drop" if _score_name(solution) == "Goodness" else "rise"
    note = f"A sharp {turn} just after the cut means that the next merge joins unlike groups."
    if state == len(history):
        note = "The cut is at the very end: no merge was left to make."
    if len(steps) < len(history):
        note += f" These are the {len(steps):,} of {len(history):,} merges that are nearest to it."
    return Curve(scores, int(groups_in(np.array(state))), _score_name(solution), note)


def _score_name(solution: Solution) -> str:
    return "Goodness" if solution.family == ROCK else "Distance"


def _homes(solution: Solution, cut: np.ndarray) -> np.ndarray:
    """For each merged row, the final cluster of most rows in its group of the cut; -1 outside any."""
    counts = cross_counts(cut, solution.labels[merges_of(solution).rows])[:-1]
    likeliest = counts.argmax(axis=1)
    return renumbered(cut, np.where(likeliest == counts.shape[1] - 1, -1, likeliest))


def _grow(
    history: History, shown: np.ndarray, state: int, least: int, homes: list[int | None]
) -> list[Branch]:
    """The trees that the `shown` merges make, and the groups that none of them touches, largest first."""
    levels = {step: level for level, step in enumerate(shown.tolist(), 1)}
    branches: dict[int, Branch] = {}
    for step, (pair, sizes) in enumerate(zip(history.pairs.tolist(), history.sizes.tolist(), strict=True)):
        kept, gone = pair
        if step in levels:
            sides = zip(pair, sizes, strict=True)
            parts = [branches.pop(root, Branch(size, homes[root])) for root, size in sides]
            parts.sort(key=lambda part: -part.rows)
            cluster = homes[kept] if step < state else None
            branches[kept] = Branch(sum(sizes), cluster, levels[step], history.scores[step], tuple(parts))
        elif gone in branches:
            branches[kept] = branches.pop(gone)
        if sizes[1] > sizes[0]:  # A group goes by its lowest row, which may be an outlier that joined late.
            homes[kept] = homes[gone]
    final = np.bincount(history.roots(len(history)), minlength=history.n_rows)
    final[history.dropped] = 0
    roots = sorted(np.flatnonzero(final >= least).tolist(), key=lambda root: -final[root])
    return [branches.get(root) or Branch(int(final[root]), homes[root]) for root in roots]


def _tree_notes(solution: Solution, roots: int, left_off: int, reaches_cut: bool) -> list[str]:
    merges = merges_of(solution)
    history = merges.history
    if not roots:
        return [f"No group ever reaches {counted(merges.min_size, 'row')}, so there is no tree to draw."]
    notes = ["The main merges, in their order. Smaller groups join the branches unseen."]
    if roots > 1:
        notes.append("Branches that never join share no link.")
    if left_off:
        notes.append(f"{counted(left_off, 'smaller branch is', 'smaller branches are')} not drawn.")
    if history.n_rows < len(solution.labels):
        notes.append(f"It counts the {history.n_rows:,} sampled rows that were merged.")
    if not reaches_cut:
        notes.append("The cut comes earlier than these merges, so a leaf may hold several clusters.")
    if solution.refined:
        notes.append(
            "This is the cut before refinement, which then moved rows. "
            "A branch has the colour of the cluster where most of its rows ended."
        )
    return notes
