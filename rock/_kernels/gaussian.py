"""The steps of EM for scores that are normal within each group.

`sums`, (features, groups), holds the groups' answers to each score, then their totals of each, and then
their totals of the squares of those scores that are numbers.
"""

import numpy as np

from rock._kernels.jit import kernel_in_place
from rock._kernels.lanes import LANES, load, store

# As if a cluster also had this many rows with the overall mean, and with the pooled variance.
ROWS_AT_THE_MEAN = 0.5
_ROWS_AT_THE_VARIANCE = 10


@kernel_in_place
def fill_scores(
    starts: np.ndarray,
    items: np.ndarray,
    column_of: np.ndarray,
    scores: np.ndarray,
    reach: np.ndarray,
    midpoints: np.ndarray,
    usual_extremity: float,
    table: np.ndarray,
) -> None:
    """Put each item's score in its column of `table`, (rows, scales), unless that is -1, and NaN elsewhere.

    Scales that have `midpoints` are drawn towards them, as far as the row's `reach` is above the usual.
    """
    for row in range(len(table)):
        own, squares, answers = table[row], 0.0, 0
        for column in range(len(own)):
            own[column] = np.nan
        for entry in range(starts[row], starts[row + 1]):
            item = items[entry]
            if column_of[item] >= 0:
                own[column_of[item]] = scores[item]
            if reach[item] >= 0:
                squares, answers = squares + reach[item] ** 2, answers + 1
        # One usual answer is added, so that a row of few answers is hardly changed.
        extremity = np.sqrt((squares / usual_extremity + 1) / (answers + 1))
        # The root leaves some of it in: holding strong views is partly an opinion too.
        stretch = np.sqrt(extremity)
        for column in range(len(own)):
            drawn = midpoints[column] + (own[column] - midpoints[column]) / stretch
            own[column] = own[column] if np.isnan(drawn) else drawn


@kernel_in_place
def add_products(table: np.ndarray, coefficients: np.ndarray, scores: np.ndarray) -> None:
    """``scores += table @ coefficients``, both in lanes. BLAS is slower with so few columns."""
    last = len(table) - 1
    for first in range(0, scores.shape[1], LANES):
        for a in range(0, len(table), 4):  # Four rows keep the processor busy. The last may recur.
            b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            of_a, of_b = load(scores, a, first), load(scores, b, first)
            of_c, of_d = load(scores, c, first), load(scores, d, first)
            for column in range(table.shape[1]):
                slope = load(coefficients, column, first)
                of_a, of_b = of_a + slope * table[a, column], of_b + slope * table[b, column]
                of_c, of_d = of_c + slope * table[c, column], of_d + slope * table[d, column]
            store(scores, a, first, of_a)
            store(scores, b, first, of_b)
            store(scores, c, first, of_c)
            store(scores, d, first, of_d)


@kernel_in_place
def add_sums(table: np.ndarray, weights: np.ndarray, shares: np.ndarray, sums: np.ndarray) -> None:
    """``sums += (table.T * weights) @ shares``, both in lanes."""
    last = len(table) - 1
    for first in range(0, shares.shape[1], LANES):
        for a in range(0, len(table), 4):
            b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            of_a, of_b = load(shares, a, first) * weights[a], load(shares, b, first) * (weights[b] * (b > a))
            of_c = load(shares, c, first) * (weights[c] * (c > b))
            of_d = load(shares, d, first) * (weights[d] * (d > c))
            for column in range(table.shape[1]):
                total = load(sums, column, first) + of_a * table[a, column] + of_b * table[b, column]
                store(sums, column, first, total + of_c * table[c, column] + of_d * table[d, column])


@kernel_in_place
def explained_squares(sums: np.ndarray, out: np.ndarray) -> None:
    """Add to `out` how much of each score's sum of squares the groups' means explain."""
    for score in range(len(out)):
        for group in range(sums.shape[1]):
            answers, total = sums[score, group], sums[len(out) + score, group]
            mean = total / (answers + ROWS_AT_THE_MEAN)
            out[score] += mean * (2 * total - mean * answers)


@kernel_in_place
def estimate_scores(
    sums: np.ndarray,
    pooled: np.ndarray,
    floor: np.ndarray,
    say: np.ndarray,
    is_shared: np.ndarray,
    coefficients: np.ndarray,
) -> None:
    """Fill `coefficients`, shaped as `sums`. A score has the `pooled` variance if that `is_shared`."""
    count = len(pooled)
    square = 2 * count
    for score in range(count):
        variance, logarithm = pooled[score], np.log(pooled[score])
        for group in range(sums.shape[1]):
            answers, total = sums[score, group], sums[count + score, group]
            mean = total / (answers + ROWS_AT_THE_MEAN)
            if not is_shared[score]:
                spread = sums[square, group] - mean * (2 * total - mean * answers) + floor[score] * answers
                variance = (spread + _ROWS_AT_THE_VARIANCE * pooled[score]) / (
                    answers + _ROWS_AT_THE_VARIANCE
                )
                logarithm = np.log(variance)
                coefficients[square, group] = -0.5 * say[score] / variance
            precision = say[score] / variance
            coefficients[score, group] = -0.5 * (
                (mean**2 + floor[score]) * precision + say[score] * logarithm
            )
            coefficients[count + score, group] = mean * precision
        square += not is_shared[score]
