"""Rows on a plane, by correspondence analysis of their items or by principal components of their shares."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rock._analysis.members import drawn_rows
from rock._base.wording import counted, percent
from rock._cluster.scores import Scoring
from rock._data.counts import ratio
from rock._data.items import Items
from rock._solution.solution import Solution, derived

MOST_ROWS = 4000
# A rare item would take an axis to itself, and squeeze all other rows into one dot.
_RARE_SHARE = 0.01
_FEWEST_ITEMS, _MOST_ITEMS = 40, 2000
_SHORT_ROW, _ITEM_DAMPING = 8, 3
_JITTER = 0.012


@dataclass(frozen=True, eq=False)
class RowMap:
    """`places` is (rows, 2). `kept` is the share of the variation (inertia) along each axis."""

    rows: np.ndarray
    places: np.ndarray
    kept: np.ndarray
    note: str

    def spread_out(self) -> np.ndarray:
        """The places moved a little, so that identical rows show as a heap and not as one dot."""
        spans = np.ptp(self.places, axis=0)
        noise = np.random.default_rng(0).normal(size=self.places.shape)
        return self.places + noise * _JITTER / 2 * np.where(spans > 1e-6, spans, 1)


class _Projection(NamedTuple):
    """`filled` marks the rows that have a place of their own. `omitted` is a sentence on unused items."""

    places: np.ndarray
    kept: np.ndarray
    filled: np.ndarray
    method: str
    omitted: str = ""


@derived
def row_map(solution: Solution) -> RowMap:
    """The axes come from the values alone: the clusters have no part in them."""
    rows = drawn_rows(solution.labels, MOST_ROWS, 5)
    items = solution.dataset.items.take(rows)
    places, kept, filled, method, omitted = (_by_shares if solution.dataset.has_shares else _by_items)(items)
    notes = [
        f"{method}: similar rows lie close.",
        f"The two axes keep {percent(kept.sum(), 0)} "
        "of the variation, so clusters that overlap here may still differ.",
    ]
    if len(rows) < len(solution.labels):
        notes.append(f"{len(rows):,} of the {len(solution.labels):,} rows were drawn at random.")
    if omitted:
        notes.append(omitted)
    if empty := np.count_nonzero(~filled):
        notes.append(f"{counted(empty, 'row lies', 'rows lie')} at the origin, for lack of items.")
    return RowMap(rows, places, kept, " ".join([*notes, "Dots are nudged so that identical rows show."]))


def _by_items(items: Items) -> _Projection:
    usual = int((items.counts >= _RARE_SHARE * len(items)).sum())
    wanted = min(max(usual, _FEWEST_ITEMS), _MOST_ITEMS, int((items.counts > 0).sum()))
    cells = items.matrix[:, np.argsort(-items.counts, kind="stable")[:wanted]].astype(np.float32).toarray()
    filled, places = cells.any(axis=1), np.zeros((len(items), 2))
    damped = cells.sum() < _SHORT_ROW * filled.sum()
    places[filled], kept = correspondence(cells[filled], damped=damped)
    everything = len(items.vocabulary)
    omitted = f"It uses the {wanted:,} commonest of {everything:,} items." if wanted < everything else ""
    method = "Correspondence analysis, damped for short rows" if damped else "Correspondence analysis"
    return _Projection(places, kept, filled, method, omitted)


def _by_shares(items: Items) -> _Projection:
    """The bins of a hundred shares would mostly show in how many categories a customer shops."""
    scores = np.nan_to_num(Scoring.of(items).values(items))
    # The padding gives even one category, or one row, two axes.
    directions, lengths, _ = np.linalg.svd(np.pad(scores, ((0, 2), (0, 2))), full_matrices=False)
    places = directions[: len(items), :2] * lengths[:2]
    kept = ratio(lengths[:2] ** 2, lengths @ lengths, 0)
    return _Projection(places, kept, items.sizes > 0, "Principal components of the shares")


def correspondence(cells: np.ndarray, *, damped: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """The rows' first two principal coordinates, and each one's share of the inertia.

    No row or column of `cells` may be all zero. Among short rows, a few that hold one item alone would
    take both axes; `damped` prevents it by adding a constant to every row's and item's mass.
    """
    from sklearn.utils.extmath import randomized_svd

    places, kept = np.zeros((len(cells), 2)), np.zeros(2)
    if min(cells.shape) < 2:
        return places, kept
    row_sums, item_sums = cells.sum(axis=1, keepdims=True), cells.sum(axis=0)
    row_roots = np.sqrt(row_sums + damped * row_sums.mean())
    item_roots = np.sqrt(item_sums + damped * _ITEM_DAMPING * item_sums.mean())
    residuals = (cells - row_sums * (item_sums / item_sums.sum())) / row_roots / item_roots
    if (inertia := np.square(residuals).sum(dtype=float)) < 1e-9:
        return places, kept
    directions, lengths, _ = randomized_svd(residuals, 2, n_oversamples=20, n_iter=8, random_state=0)
    lengths[lengths < 1e-5] = 0
    return directions * lengths / row_roots * np.sqrt(row_sums.sum()), lengths.astype(float) ** 2 / inertia
