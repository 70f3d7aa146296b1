"""The steps of EM for a mixture in which a row's score in a group is a sum over its items.

Rows are CSR: `starts` and `items`. Tables with a column for each group are in lanes.
"""

from typing import Any

import numpy as np

from rock._kernels.jit import kernel_in_place, step
from rock._kernels.lanes import LANES, above, any_above, highest, load, maximum, split, spread, store, total

NEVER = -1e30
"""The offset of the lanes that hold no group."""
_NEGLIGIBLE = -12.0  # A group that is this much less likely than a row's best gets none of it.
_LEAST_FACTOR = 1e-7  # Single precision resolves no smaller difference from 1.
_SMALL = 1e-30  # Times the least factor, this is still in its range.
_LOG_2 = float(np.log(2))


@step
def _log(values: Any) -> Any:
    fraction, power = split(values)
    ratio = (fraction - 1) / (fraction + 1)
    square = ratio * ratio
    series = 2 + square * (2 / 3 + square * (2 / 5 + square * (2 / 7 + square * (2 / 9))))
    return power * _LOG_2 + ratio * series


@step
def _exp(values: Any) -> Any:
    """For numbers up to 0. It is 0 where they are negligible."""
    x = maximum(values, _NEGLIGIBLE) * (1 / 16)
    root = 1 / 24 + x * (1 / 120 + x * (1 / 720 + x * (1 / 5040)))
    root = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * root)))
    for _ in range(4):
        root = root * root
    return root * above(values, _NEGLIGIBLE)


@kernel_in_place
def estimate_items(
    counts: np.ndarray,
    prior: np.ndarray,
    overall: np.ndarray,
    say: np.ndarray,
    attribute_of: np.ndarray,
    totals: np.ndarray,
    lifts: np.ndarray,
    by_count: np.ndarray,
    by_total: np.ndarray,
) -> None:
    """Fill `lifts` with each item's `say` times the log of its frequency over its `overall` one.

    `by_count`, by item, and `by_total`, by attribute, get the reciprocals of the counts with their `prior`.
    `counts` and the zeros of `totals` are in double precision, without lanes.
    """
    for item in range(len(prior)):
        sums, own, extra = totals[attribute_of[item]], counts[item], prior[item]
        for group in range(len(own)):
            sums[group] += own[group] + extra
            lifts[item, group] = own[group] + extra
    for attribute in range(len(totals)):
        for group in range(totals.shape[1]):
            by_total[attribute, group] = 1 / totals[attribute, group]
    for item in range(len(prior)):
        for first in range(0, lifts.shape[1], LANES):
            count = maximum(load(lifts, item, first), _SMALL)
            lift = count * load(by_total, attribute_of[item], first) * (1 / overall[item])
            store(lifts, item, first, _log(maximum(lift, _SMALL)) * say[item])
            store(by_count, item, first, 1 / count)


@kernel_in_place
def add_scores(starts: np.ndarray, items: np.ndarray, table: np.ndarray, scores: np.ndarray) -> None:
    """Add to each row of `scores` the rows of `table` that its items name."""
    for first in range(0, scores.shape[1], LANES):
        for row in range(len(scores)):
            score = load(scores, row, first)
            for entry in range(starts[row], starts[row + 1]):
                score = score + load(table, items[entry], first)
            store(scores, row, first, score)


@kernel_in_place
def add_held_out_scores(
    starts: np.ndarray,
    items: np.ndarray,
    attributes: np.ndarray,
    peers: np.ndarray,
    weights: np.ndarray,
    shares: np.ndarray,
    lifts: np.ndarray,
    by_count: np.ndarray,
    by_total: np.ndarray,
    scores: np.ndarray,
) -> None:
    """As `add_scores`, with frequencies fitted without the row, which is in the counts by its `shares`.

    For each entry, `attributes` names its attribute, and `peers` says how many items of it the row has.
    """
    for first in range(0, scores.shape[1], LANES):
        for row in range(len(scores)):
            score, part = load(scores, row, first), load(shares, row, first) * weights[row]
            of_counts, of_totals = spread(1), spread(1)
            for entry in range(starts[row], starts[row + 1]):
                item, of_attribute = items[entry], load(by_total, attributes[entry], first)
                score = score + load(lifts, item, first)
                of_counts = of_counts * maximum(1 - part * load(by_count, item, first), _LEAST_FACTOR)
                of_totals = of_totals * maximum(1 - part * peers[entry] * of_attribute, _LEAST_FACTOR)
                if any_above(_SMALL, of_counts * of_totals):
                    score = score + _log(of_counts / of_totals)
                    of_counts, of_totals = spread(1), spread(1)
            store(scores, row, first, score + _log(of_counts / of_totals))


@kernel_in_place
def share_rows(weights: np.ndarray, terms: np.ndarray, shares: np.ndarray, scores: np.ndarray) -> float:
    """Turn `scores` into each row's shares of the groups, and return the weighted log-likelihood.

    The first row of `terms` is added to the scores. The second is taken off them, times the rows' weights
    and earlier `shares`. The third gets the groups' sizes.
    """
    likelihood, product, width = 0.0, 1.0, scores.shape[1]
    for row in range(len(scores)):  # Two short loops let the processor work on more rows at once.
        best = spread(NEVER)
        for first in range(0, width, LANES):
            cost = load(terms, 1, first) * weights[row] * load(shares, row, first)
            score = load(scores, row, first) + load(terms, 0, first) - cost
            store(scores, row, first, score)
            best = maximum(best, score)
        top = highest(best)
        likelihood += weights[row] * top
        for first in range(0, width, LANES):
            store(scores, row, first, load(scores, row, first) - top)
    for row in range(len(scores)):
        for first in range(0, width, LANES):
            store(scores, row, first, _exp(load(scores, row, first)))
    for row in range(len(scores)):
        odds = spread(0)
        for first in range(0, width, LANES):
            odds = odds + load(scores, row, first)
        whole = total(odds)
        for first in range(0, width, LANES):
            share = load(scores, row, first) * (np.float32(1) / whole)
            store(scores, row, first, share)
            store(terms, 2, first, load(terms, 2, first) + share * weights[row])
        if weights[row] != 1:
            likelihood += weights[row] * np.log(whole)
        elif (product := product * whole) > 1 / _SMALL:  # One logarithm serves many rows.
            likelihood, product = likelihood + np.log(product), 1.0
    return likelihood + np.log(product)


@kernel_in_place
def add_weights(starts: np.ndarray, items: np.ndarray, weights: np.ndarray, held: np.ndarray) -> None:
    """As `add_counts` for one group, without lanes."""
    for row in range(len(weights)):
        for entry in range(starts[row], starts[row + 1]):
            held[items[entry]] += weights[row]


@kernel_in_place
def add_counts(
    starts: np.ndarray, items: np.ndarray, weights: np.ndarray, shares: np.ndarray, counts: np.ndarray
) -> None:
    """Add each row to the `counts` of its items, by its weight and its `shares`."""
    for first in range(0, counts.shape[1], LANES):
        for row in range(len(shares)):
            part = load(shares, row, first) * weights[row]
            if any_above(part, 0):
                for entry in range(starts[row], starts[row + 1]):
                    store(counts, items[entry], first, load(counts, items[entry], first) + part)
