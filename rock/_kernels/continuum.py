"""The M step of a model in which the log-odds of each item are linear in one hidden trait."""

import numpy as np

from rock._kernels.jit import kernel_in_place, step

_NEWTON_STEPS = 3
_RIDGE = 0.001  # Keeps the slope of a rare item finite.


@step
def _fill(
    lines: np.ndarray, trait: np.ndarray, first: int, stop: int, frequencies: np.ndarray, sums: np.ndarray
) -> None:
    """The frequencies of one attribute's items. The trait's points are evenly spaced."""
    for point in range(len(trait)):
        sums[point] = 0
    for item in range(first, stop):
        odds = np.exp(lines[item, 0] + lines[item, 1] * trait[0])
        growth = np.exp(lines[item, 1] * (trait[1] - trait[0]))
        for point in range(len(trait)):
            frequencies[item, point] = odds
            sums[point] += odds
            odds *= growth
    for item in range(first, stop):
        for point in range(len(trait)):
            frequencies[item, point] /= sums[point]


@kernel_in_place
def maximise(
    counts: np.ndarray,
    edges: np.ndarray,
    trait: np.ndarray,
    steepest: float,
    lines: np.ndarray,
    frequencies: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Newton steps of a Poisson regression for each item, which together fit the multinomial.

    `counts` and `frequencies` are (items, points of the trait), and `scratch` has two such rows. `lines`
    holds each item's intercept and slope. `edges` say where each attribute's items begin and end.
    """
    answers, sums = scratch[0], scratch[1]
    for attribute in range(len(edges) - 1):
        first, stop = edges[attribute], edges[attribute + 1]
        limit = steepest * (stop - first - 1) / 2
        for point in range(len(trait)):
            answers[point] = 0
            for item in range(first, stop):
                answers[point] += counts[item, point]
        for _ in range(_NEWTON_STEPS):
            _fill(lines, trait, first, stop, frequencies, sums)
            for item in range(first, stop):
                total, moment, squares, surplus, pull = 1e-9, 0.0, 0.0, 0.0, 0.0
                for point in range(len(trait)):
                    expected = answers[point] * frequencies[item, point]
                    total += expected
                    moment += expected * trait[point]
                    squares += expected * trait[point] ** 2
                    surplus += counts[item, point] - expected
                    pull += (counts[item, point] - expected) * trait[point]
                centre, slope = moment / total, lines[item, 1]
                move = (pull - surplus * centre - _RIDGE * slope) / (squares - total * centre**2 + _RIDGE)
                lines[item, 1] = min(max(slope + min(max(move, -2.0), 2.0), -limit), limit)
                lines[item, 0] += min(max(surplus / total, -1.0), 1.0) - (lines[item, 1] - slope) * centre
        _fill(lines, trait, first, stop, frequencies, sums)
