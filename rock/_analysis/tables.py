"""The tables that set results side by side: item frequencies, and two results crossed."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from rock._data.counts import cross_counts, ratio
from rock._solution.fitting import completed
from rock._solution.methods import PROJECTED, ROCK
from rock._solution.solution import Solution, derived

# Pairing takes cubic time, and smaller clusters than these are drawn nowhere.
_MOST_PAIRED = 300
_MOST_ITEMS = 40


def weights_note(solution: Solution) -> str:
    """Where the weights count. Empty without any."""
    if solution.dataset.weights is None:
        return ""
    if solution.dataset.items.weights_are_counts and solution.family != PROJECTED:
        return "The weights are counts: shares, means and clusters are those of the repeated rows."
    if solution.refined and solution.family == ROCK:
        return "Shares, means and refinement are weighted. Merging is unweighted."
    if completed(solution).weighted:
        if solution.method == "auto":
            return "Shares, means and the choice of theta and k are weighted. Merging is unweighted."
        return "Shares, means and the clustering are weighted."
    return "Shares and means are weighted. The clustering itself is unweighted."


def titles_of(solution: Solution, names: Iterable[object]) -> list[str]:
    """What people read for attributes or items that a method gives by name."""
    titles = _titles(solution)
    return [titles.get(str(name), str(name)) for name in names]


@derived
def _titles(solution: Solution) -> dict[str, str]:
    vocabulary = solution.dataset.items.vocabulary
    titles = dict(zip(vocabulary.labels, vocabulary.captions, strict=True))
    for counts in filter(None, (solution.counts, solution.held_back_counts)):
        titles.update(zip(counts.items.vocabulary.attributes, counts.items.vocabulary.titles, strict=True))
    return titles


def item_separation(solution: Solution) -> np.ndarray:
    """For each item, the variance of its share between the clusters, weighted by their sizes."""
    sums, owners = solution.counts.weighted, solution.dataset.items.vocabulary.attribute_of
    held = sums.holders[:-1].tocoo()
    squares = np.bincount(
        held.col, ratio(held.data**2, sums.bases[held.row, owners[held.col]], 0), len(owners)
    )
    between = squares - ratio(held.sum(axis=0) ** 2, sums.bases[:-1].sum(axis=0)[owners], 0)
    return (between / (sums.totals[:-1].sum() or 1)).round(12)


def separating_items(solutions: list[Solution], most: int) -> np.ndarray:
    """The items that differ most between clusters.

    Scales and bins keep their order. Other items are grouped by where the first solution has most of them.
    """
    chosen = np.argsort(-sum(map(item_separation, solutions), np.zeros(1)), kind="stable")[:most]
    vocabulary = solutions[0].dataset.items.vocabulary
    if np.isfinite(vocabulary.scores[chosen]).any():
        return vocabulary.in_display_order(chosen)
    shares = _shares(solutions[0], chosen)
    return chosen[np.argsort(np.nan_to_num(shares).argmax(axis=0), kind="stable")] if len(shares) else chosen


def item_shares(solution: Solution, items: np.ndarray) -> tuple[pd.DataFrame, pd.Series]:
    """Each item's share of those who answered: in each cluster (columns), and in all the data."""
    labels = solution.dataset.items.vocabulary.captions[items]
    overall = pd.Series(solution.counts.overall[items], index=labels)
    return pd.DataFrame(_shares(solution, items).T, index=labels), overall


def _shares(solution: Solution, items: np.ndarray) -> np.ndarray:
    return solution.counts.shares_of(items)[:-1]


def commonest_values(solution: Solution, attribute: str, most: int) -> np.ndarray:
    """An attribute's commonest items, in the order of their values."""
    data = solution.dataset.items
    own = np.flatnonzero(data.vocabulary.item_attributes == attribute)
    return data.vocabulary.in_display_order(
        own[np.argsort(-solution.counts.overall[own], kind="stable")[:most]]
    )


def cross_table(first: np.ndarray, second: np.ndarray, weights: np.ndarray | None = None) -> pd.DataFrame:
    """Rows, or their weights, by the cluster numbers of two results. Any outliers come last, as -1."""
    counts = cross_counts(first, second)
    index, columns = ([*range(count - 1), -1] for count in counts.shape)
    cells = counts if weights is None else cross_counts(first, second, weights=weights)
    return pd.DataFrame(cells, index=index, columns=columns).loc[counts.any(axis=1), counts.any(axis=0)]


def partners(first: np.ndarray, second: np.ndarray, most: int | None = _MOST_PAIRED) -> np.ndarray:
    """Each cluster's partner in `second`, or -2, with the `most` largest paired to agree on most rows."""
    from scipy.optimize import linear_sum_assignment

    counts = cross_counts(first, second)[:-1, :-1]
    mine, theirs = linear_sum_assignment(counts[:most, :most], maximize=True)
    partner = np.full(len(counts), -2)
    partner[mine] = np.where(counts[mine, theirs] > 0, theirs, -2)
    return partner


def moved_rows(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The rows that change cluster, once the two results' clusters are paired."""
    return np.flatnonzero(np.append(partners(first, second, None), -1)[first] != second)


def with_items(lines: pd.DataFrame, solution: Solution) -> pd.DataFrame:
    """Lines that are indexed by row, with each row's class and its first items."""
    dataset, rows = solution.dataset, lines.index.to_numpy()
    labels = dataset.items.vocabulary.captions
    return lines.assign(
        **({} if dataset.classes is None else {"Class": dataset.classes.to_numpy()[rows]}),
        Items=[", ".join(labels[dataset.items.of_row(row)[:_MOST_ITEMS]]) for row in rows],
    )
