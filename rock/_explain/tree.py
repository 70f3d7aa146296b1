"""The end of a merge history as a small tree, and the scores along all of it."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from rock._analysis.run import Run
from rock._analysis.scores import cross_counts
from rock._explain.tally import remembered
from rock._methods.history import History, renumbered
from rock._reading.wording import counted

_MERGES_BEFORE_CUT, _MOST_MERGES, _MOST_LEAVES = 16, 110, 120
_CURVE_POINTS = 600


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


def has_history(run: Run) -> bool:
    return isinstance(getattr(run.model, "history_", None), History)


@remembered
def truncated_tree(run: Run) -> Tree:
    """The last merges between groups that are large enough to count. Smaller ones join unseen."""
    history, state, least = run.model.history_, run.model.state_, run.model.min_cluster_size_
    counting = np.flatnonzero(history.sizes.min(axis=1) >= least)
    after_cut = int((counting >= state).sum())
    shown = counting[-min(after_cut + _MERGES_BEFORE_CUT, _MOST_MERGES) :]
    reaches_cut = after_cut <= len(shown)
    homes = _homes(run).tolist() if reaches_cut else [None] * history.n_rows
    roots = _grow(history, shown, state, least, homes)
    leaves = np.cumsum([len(root.leaves()) for root in roots])
    fitting = max(1, int((leaves <= _MOST_LEAVES).sum()))
    notes = _tree_notes(run, len(shown), len(roots), max(0, len(roots) - fitting), reaches_cut)
    cut = len(shown) - after_cut + 0.5 if reaches_cut else None
    return Tree(roots[:fitting], cut, _score_name(run), " ".join(notes))


def merge_curve(run: Run) -> Curve:
    """Every late merge, and fewer and fewer of the early ones."""
    history, state = run.model.history_, run.model.state_
    from_end = np.geomspace(1, max(1, len(history)), _CURVE_POINTS).round().astype(np.int64)
    steps = np.unique([*(len(history) - from_end), state - 1, state])
    steps = steps[(steps >= 0) & (steps < len(history))]

    def groups_in(states: np.ndarray) -> np.ndarray:
        return history.n_rows - states - len(history.dropped) * (states >= history.dropped_at)

    scores = pd.Series(history.scores[steps], index=groups_in(steps + 1))
    return Curve(scores, int(groups_in(np.array(state))), _score_name(run))


def _score_name(run: Run) -> str:
    return "Goodness" if hasattr(run.model, "theta_") else "Distance"


def _homes(run: Run) -> np.ndarray:
    """For each merged row, the final cluster of most rows in its group of the cut; -1 outside any."""
    model = run.model
    cut = model.history_.labels(model.state_, model.min_cluster_size_)
    counts = cross_counts(cut, run.labels[model.history_rows_])[:-1]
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


def _tree_notes(run: Run, merges: int, roots: int, left_off: int, reaches_cut: bool) -> list[str]:
    model, history = run.model, run.model.history_
    if not roots:
        return [
            f"No group ever reaches {counted(model.min_cluster_size_, 'row')}, so there is no tree to draw."
        ]
    sized = f" of at least {model.min_cluster_size_:,} rows" * (model.min_cluster_size_ > 1)
    notes = [f"The last {counted(merges, 'merge')} between groups{sized}, in their order."] if merges else []
    if roots > 1:
        notes.append("Branches that never join share no link.")
    if left_off:
        notes.append(f"{counted(left_off, 'smaller branch is', 'smaller branches are')} not drawn.")
    if history.n_rows < len(run.labels):
        notes.append(f"It counts the {history.n_rows:,} sampled rows that were merged.")
    if not reaches_cut:
        notes.append("The cut comes earlier than these merges, so a leaf may hold several clusters.")
    if getattr(model, "refine", False):
        notes.append(
            "This is the cut before refinement, which then moved rows. "
            "A branch has the colour of the cluster where most of its rows ended."
        )
    return notes
