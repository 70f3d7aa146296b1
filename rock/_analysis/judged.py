"""The rows from which names and the verdict come. They are the same whether or not a file is streamed."""

from dataclasses import replace

import numpy as np

from rock._base.caching import cached_while_alive
from rock._data.dataset import Dataset
from rock._io.streaming.sampling import lowest_keys
from rock._solution.methods import PROJECTED
from rock._solution.solution import Solution, derived

_FEWEST_ROWS, _MOST_ROWS, _MOST_CELLS = 5_000, 20_000, 2_000_000


def judged_rows(count: int, like: Dataset) -> np.ndarray:
    """Rising positions among `count` rows with the columns of `like`: all, or as many as are held easily."""
    size = min(_MOST_ROWS, max(_FEWEST_ROWS, _MOST_CELLS // max(1, len(like.columns))))
    return lowest_keys(count, size, random_state=0)


def judged(solution: Solution) -> Solution:
    """Only its rows and labels are of use, as its origin and its names are still those of all rows."""
    return _drawn(solution) or solution


@derived
def _drawn(solution: Solution) -> Solution | None:
    if solution.drawn is not None:
        dataset, labels = solution.drawn
    elif solution.family != PROJECTED and (part := _part_of(solution.dataset)):
        dataset, labels = part[0], solution.labels[part[1]]
    else:
        return None
    return replace(solution, dataset=dataset, labels=labels, drawn=None)


@cached_while_alive
def _part_of(dataset: Dataset) -> tuple[Dataset, np.ndarray] | None:
    """Rows of several lines are never streamed, and a draw could miss the lines that count most people."""
    if dataset.line_numbers is None or dataset.items.weights_are_counts:
        return None
    rows = judged_rows(len(dataset), dataset)
    return (dataset.take(rows), rows) if len(rows) < len(dataset) else None
