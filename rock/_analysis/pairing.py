"""Solutions side by side, and any two on the rows that they share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rock._analysis.comparison import VARIANCE_HELP, fit_of, stability, variance_explained
from rock._analysis.likelihood_score import FIT_HELP
from rock._analysis.naming import names_of
from rock._analysis.short_labels import brief
from rock._analysis.tables import cross_table, moved_rows, partners
from rock._base.errors import RockError
from rock._base.wording import counted, fixed, named, percent
from rock._data.counts import Counts, ratio
from rock._solution.contingency import OUTLIERS, agreement
from rock._solution.methods import GIVEN
from rock._solution.solution import Solution
from rock._solution.wording import is_centred, subtitle_of, title_of

STABILITY, HELD_BACK = "Stability", "Held-back separation"
HELP = {
    HELD_BACK: "The share of their variation that the clusters account for, in the mean of the columns that "
    "all of these solutions hold back. More clusters tend to raise it.",
    "Fit": FIT_HELP,
    "Variance explained": VARIANCE_HELP,
}

_MOST_SIZES = 12


@dataclass(frozen=True, eq=False)
class Comparison:
    """Two results on the rows that both have.

    Attributes
    ----------
    table : rows by the first's clusters and the second's, by number. Partners stand on the diagonal, as far
        as every cluster has one, and any outliers come last, as -1.
    ari : their adjusted Rand index, weighted if the first is.
    moved : the rows that are not in their cluster's partner, with both clusters' names. Its index has their
        positions in the first.
    """

    table: pd.DataFrame
    ari: float
    moved: pd.DataFrame


def shared_rows(first: Solution, second: Solution) -> tuple[np.ndarray, np.ndarray]:
    """Their positions in each."""
    there = second.row_ids.get_indexer(first.row_ids)
    return np.flatnonzero(there >= 0), there[there >= 0]


def compared(first: Solution, second: Solution) -> Comparison:
    here, there = shared_rows(first, second)
    if not len(here):
        raise RockError("These two results have no row in common, so they cannot be compared.")
    mine, theirs = first.labels[here], second.labels[there]
    table, moved = cross_table(mine, theirs), moved_rows(mine, theirs)
    order = dict.fromkeys([*(n for n in partners(mine, theirs).tolist() if n >= 0), *table.columns])
    movers = {
        "Row": first.dataset.row_names[here[moved]],
        "From": np.array([*names_of(first), OUTLIERS], object)[mine[moved]],
        "To": np.array([*names_of(second), OUTLIERS], object)[theirs[moved]],
    }
    index = agreement(mine, theirs, first.dataset.items.take(here))
    return Comparison(table[list(order)], float(index), pd.DataFrame(movers, here[moved]))


def side_by_side(solutions: Sequence[Solution], *, with_stability: bool = False) -> pd.DataFrame:
    """A line for each, with whatever differs in their making. Separation is of columns that all hold back."""
    separations = [_told_by_clusters(c) if (c := each.held_back_counts) else {} for each in solutions]
    common = set(separations[0]).intersection(*separations)
    lines = []
    for solution, separation in zip(solutions, separations, strict=True):
        line: dict[str, object] = {
            "Rows": len(solution.labels),
            "Sizes": ", ".join(percent(share, 0) for share in solution.contingency.shares[:-1][:_MOST_SIZES])
            + (" …" if solution.n_clusters > _MOST_SIZES else ""),
        }
        if with_stability:
            line[STABILITY] = _stability(solution)
        if common:
            line[HELD_BACK] = float(np.mean([separation[name] for name in common]))
        if all(other.dataset.digest == solution.dataset.digest for other in solutions):
            line |= {"Fit": fit_of(solution), "Variance explained": variance_explained(solution)}
        if solution.contingency.ari is not None:
            line["Purity"] = solution.contingency.purity
            line["Adjusted Rand index"] = solution.contingency.ari
        lines.append(line)
    making = pd.DataFrame([_making(solution, solutions) for solution in solutions])
    return pd.concat([pd.DataFrame(lines), making.loc[:, making.nunique() > 1]], axis=1)


def _told_by_clusters(counts: Counts) -> dict[str, float]:
    """Goodman and Kruskal's tau of each attribute given the cluster. Unlike the reverse, it suits any k."""
    vocabulary = counts.items.vocabulary
    held, owners = counts.weighted.holders[:-1].tocoo(), vocabulary.attribute_of
    bases, holders = counts.weighted.bases[:-1], held.sum(axis=0)
    by_chance = ratio(holders**2, bases.sum(axis=0)[owners], 0)
    squares = np.bincount(held.col, ratio(held.data**2, bases[held.row, owners[held.col]], 0), len(owners))
    between, total = (np.bincount(owners, part - by_chance, bases.shape[1]) for part in (squares, holders))
    return dict(zip(vocabulary.attributes, ratio(between, total, 0).tolist(), strict=True))


def _stability(solution: Solution) -> str:
    if solution.method == GIVEN or not solution.n_clusters:
        return "–"
    mean = fixed(stability(solution.parent)["Stability"].mean(), 2)
    return f"{mean} before the edits" if solution.edits else mean


def _making(solution: Solution, among: Sequence[Solution]) -> dict[str, str]:
    vocabulary = solution.dataset.items.vocabulary
    shared = set(vocabulary.attributes).intersection(*(s.dataset.items.vocabulary.attributes for s in among))
    own = [
        brief(title, 40)
        for name, title in zip(vocabulary.attributes, vocabulary.titles, strict=True)
        if name not in shared
    ]
    columns = counted(len(vocabulary.attributes), "column")
    return {
        "Method": ", ".join(filter(None, [title_of(solution), subtitle_of(solution)]))
        + (", by pattern" if is_centred(solution) else ""),
        "Formed by": f"{columns}, with {named(own, 2)}" if own else columns,
        "Excluded": "; ".join(each.reason().partition(":")[0] for each in solution.dataset.filters)
        or "Nobody",
        "Edits": ", ".join(edit.kind for edit in solution.edits) or "None",
    }
