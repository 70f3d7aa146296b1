"""Which attributes tell the clusters apart."""

import numpy as np
import pandas as pd

from rock._analysis.value_tables import ATTRIBUTE
from rock._data.counts import Counts, ratio
from rock._data.items import incidence
from rock._solution.solution import Solution, derived

SEPARATION = "Separation"
MEANING = (
    "How much of the error in guessing a row's cluster goes once this one attribute is known "
    "(Goodman and Kruskal's tau, less what chance gives). At 100% it settles the cluster alone."
)

# Sums of weights that differ by less than this share differ only by rounding.
_ROUNDING = 1e-9


@derived
def attribute_separation(solution: Solution) -> pd.DataFrame:
    """Attributes by falling separation, under their wording. Empty with fewer than two clusters."""
    if solution.n_clusters < 2:
        return pd.DataFrame({ATTRIBUTE: pd.array([], dtype="str"), SEPARATION: np.empty(0)})
    vocabulary = solution.dataset.items.vocabulary
    items, separation = _separation(solution.counts)
    owners = vocabulary.attribute_of[items]
    titles = np.array(vocabulary.titles, object)[owners]
    names = np.where(vocabulary.exclusive[owners], titles, vocabulary.captions[items])
    table = pd.DataFrame({ATTRIBUTE: names, SEPARATION: separation})
    return table.sort_values(SEPARATION, ascending=False, kind="stable", ignore_index=True)


def question_separation(counts: Counts) -> dict[str, float]:
    """By the attribute's name. Baskets and multi-selects have that of their best item."""
    vocabulary = counts.items.vocabulary
    best = np.zeros(len(vocabulary.attributes))
    if np.count_nonzero(counts.totals[:-1]) > 1:
        items, separation = _separation(counts)
        np.maximum.at(best, vocabulary.attribute_of[items], separation)
    return dict(zip(vocabulary.attributes, best.tolist(), strict=True))


def _separation(counts: Counts) -> tuple[np.ndarray, np.ndarray]:
    """The first item of each attribute, and the attribute's separation among the clustered rows.

    A basket's item, or an answer of a multi-select, is a yes-or-no attribute of its own.
    A missing cell counts as one more value.
    """
    vocabulary, sizes = counts.items.vocabulary, counts.totals[:-1].astype(float)
    single, items = vocabulary.exclusive[vocabulary.attribute_of], np.arange(len(vocabulary))
    owners = np.where(single, vocabulary.attribute_of - len(vocabulary.attributes), items)
    _, first_item, owner = np.unique(owners, return_index=True, return_inverse=True)
    held, total = counts.weighted.holders[:-1].astype(float), sizes.sum()

    # Rows guessed rightly, if each gets the cluster of a random row that has the same value.
    holders = held.sum(axis=0)
    right = np.bincount(owner, ratio(held.power(2).sum(axis=0), holders, 0))
    present = held @ incidence(items, owner, (len(items), len(first_item)))
    absent = total - present.sum(axis=0)
    absent[absent < _ROUNDING * total] = 0
    right += ratio(sizes @ sizes - 2 * (sizes @ present) + present.power(2).sum(axis=0), absent, 0)
    blind = sizes @ sizes / total
    tau = ratio(right - blind, total - blind, 0)

    chance = (np.bincount(owner, holders > 0) + (absent > 0) - 1) / max(1, _observations(counts) - 1)
    beyond = np.divide(tau - chance, 1 - chance, out=np.zeros_like(tau), where=chance < 1)
    return first_item, beyond.clip(0, 1).round(12)


def _observations(counts: Counts) -> float:
    """The people that the clustered rows stand for if the weights are counts, else Kish's effective base."""
    weights = counts.items.row_weights[counts.groups < len(counts.sizes) - 1]
    if counts.items.weights_are_counts:
        return float(weights.sum())
    return float(ratio(weights.sum() ** 2, weights @ weights, 0))
