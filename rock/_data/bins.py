"""Numbers to a few bins with readable names."""

from collections.abc import Sequence
from decimal import ROUND_CEILING, Context, Decimal
from itertools import pairwise

import numpy as np

from rock._data.values import Coded, Values, coded

MOST_NUMBERS = 50_000

_MOVED_BY_ROUNDING = 0.01
_READABLE_DIGITS = 4


def coarsened(
    numbers: np.ndarray, counts: np.ndarray, dropped: int = 0
) -> tuple[np.ndarray, np.ndarray, int]:
    """Sorted distinct numbers, their counts, and how many last bits were dropped to keep them few.

    A streamed file can be tallied like this in bounded memory, and gets the same edges.
    """
    while True:
        kept = (numbers.view(np.int64) >> dropped << dropped).view(float)
        numbers, at = np.unique(kept, return_inverse=True)
        counts = np.bincount(at, counts, len(numbers)).astype(np.int64)
        if len(numbers) <= MOST_NUMBERS:
            return numbers, counts, dropped
        dropped += 1


def find_edges(
    values: Values, bins: int, binning: str, numbers: np.ndarray | None = None
) -> tuple[float, ...]:
    """`numbers` are those of the distinct values, if they are not written as numbers."""
    numbers = values.numbers if numbers is None else numbers
    numbers, counts, _ = coarsened(numbers[~np.isnan(numbers)], values.counts[~np.isnan(numbers)])
    return edges_of_numbers(numbers, counts, bins, binning)


def edges_of_numbers(numbers: np.ndarray, counts: np.ndarray, bins: int, binning: str) -> tuple[float, ...]:
    """Edges with as few digits as will do, from `coarsened` numbers. Ties can leave fewer bins."""
    if not len(numbers) or numbers[0] == numbers[-1]:
        return ()
    share_below = np.concatenate([[0], np.cumsum(counts)]) / counts.sum()
    steps = np.arange(1, bins) / bins
    if binning == "quantile":
        edges = numbers[np.searchsorted(share_below[1:], steps - 1e-12)]
        edges = np.minimum(edges, numbers[numbers < numbers[-1]][-1])
        exact = share_below[np.searchsorted(numbers, edges, side="right")]
    else:
        edges = numbers[0] + steps * (numbers[-1] - numbers[0])
    for digits in range(2, 17):
        rounded = np.array([float(f"{edge:.{digits}g}") for edge in edges])
        if binning == "quantile":
            error = share_below[np.searchsorted(numbers, rounded, side="right")] - exact
        else:
            error = (rounded - edges) / (numbers[-1] - numbers[0]) * bins
        if (
            np.abs(error).max() <= _MOVED_BY_ROUNDING
            and numbers[0] <= rounded[0]
            and rounded[-1] < numbers[-1]
        ):
            edges = rounded
            break
    return tuple(np.unique([_shortened(edge, numbers) for edge in np.unique(edges).tolist()]).tolist())


def _shortened(edge: float, numbers: np.ndarray) -> float:
    """Many rows can tie on a long number. Anything from there to the next number makes the same bins."""
    above = int(np.searchsorted(numbers, edge, side="right"))
    if edge.is_integer() or float(f"{edge:.{_READABLE_DIGITS}g}") == edge or not 0 < above < len(numbers):
        return edge
    low = Decimal(repr(float(numbers[above - 1])))
    rounded = (float(Context(digits, ROUND_CEILING).plus(low)) for digits in range(2, 17))
    return next((number for number in rounded if number < numbers[above]), edge)


def bin_names(edges: Sequence[float]) -> list[str]:
    if not edges:
        return ["any number"]
    texts = [repr(edge + 0.0).removesuffix(".0") for edge in edges]
    return [
        f"up to {texts[0]}",
        *(f"over {low} to {high}" for low, high in pairwise(texts)),
        f"over {texts[-1]}",
    ]


def binned(values: Values, numbers: np.ndarray, edges: Sequence[float]) -> Coded:
    """The bins in their order. A cell that is no number, such as ``refused``, keeps its text as a value."""
    names = bin_names(edges)
    positions = np.searchsorted(np.array(edges, float), numbers, side="left")
    others = np.flatnonzero(np.isnan(numbers))
    positions[others] = len(names) + np.arange(len(others))
    merged = coded(names + values.distinct.take(others).to_pylist())
    return Coded(values.spread(merged.codes[positions], -1), merged.distinct)
