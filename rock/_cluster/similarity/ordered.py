"""A similarity in which near answers and near numbers are near."""

import math
from collections.abc import Mapping
from typing import Self

import numpy as np

from rock._cluster.scores import ordered_attributes
from rock._cluster.similarity.base import Comparer, Finder
from rock._cluster.similarity.sets import ItemSimilarity, Jaccard
from rock._data.items import BASKET, Items, Vocabulary, from_rows

_MOST_STEPS = 20
_MOST_ITEMS_IN_A_ROW = 30_000  # A very wide table gets coarser steps, to stay within the kernels' counts.


class Ordered(ItemSimilarity):
    """Jaccard, where two answers on a scale count as shared to the degree that they are near.

    Every scale is cut into the same number of `steps`. For each, an answer holds one of two items:
    that it is past the step, or short of it. Any other value is repeated as often, so that all
    columns weigh the same. That is plain Jaccard on more items, and runs on the same kernels.
    `places` gives the steps that each value of each ordered attribute is past.
    """

    name = "ordered"

    def __init__(self, steps: int = 1, places: Mapping[str, Mapping[str, int]] | None = None) -> None:
        self.steps, self.places = steps, places or {}

    def order(self, points: Items) -> np.ndarray:
        """Rows in the same bins go by their numbers, which refinement reads."""
        numbers = [points.numbers[name] for name in sorted(points.numbers)]
        by_numbers = np.lexsort(numbers) if numbers else np.arange(len(points))
        return by_numbers[super().order(points.take(by_numbers))]

    def fitted(self, sample: Items) -> Self:
        attributes = ordered_attributes(sample.vocabulary)
        room = max(1, _MOST_ITEMS_IN_A_ROW // int(sample.sizes.max(initial=1)))
        steps = min(_MOST_STEPS, room, math.lcm(*(len(attribute.order) - 1 for attribute in attributes)))
        places = {
            a.name: {value: round(steps * i / (len(a.order) - 1)) for i, value in enumerate(a.order)}
            for a in attributes
        }
        return type(self)(steps, places)

    def compare(self, rows: Items, columns: Items) -> Comparer:
        return Jaccard().compare(*self._in_steps(rows, columns))

    def neighbours(self, rows: Items, columns: Items, theta: float) -> Finder:
        return Jaccard().neighbours(*self._in_steps(rows, columns), theta)

    def _in_steps(self, rows: Items, columns: Items) -> tuple[Items, Items]:
        """Both sides in one vocabulary of steps."""
        firsts: dict[tuple[str, str | None], int] = {}
        sides = (columns,) if rows is columns else (rows, columns)
        matrices = [self._steps_of(side, firsts) for side in sides]
        width = 2 * self.steps * len(firsts)
        nameless = Vocabulary((BASKET,), np.zeros(1, bool), np.zeros(width, np.int32), np.arange(width))
        coded = [Items(from_rows(*matrix, width), nameless) for matrix in matrices]
        return coded[0], coded[-1]

    def _steps_of(
        self, items: Items, firsts: dict[tuple[str, str | None], int]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The rows' positions and starts. `firsts` gathers where each scale or other value begins."""
        vocabulary, steps = items.vocabulary, np.arange(self.steps, dtype=np.int32)
        first, past = np.zeros((2, len(vocabulary), 1), np.int32)
        for item in np.flatnonzero(items.counts):
            name, value = vocabulary.item_attributes[item], vocabulary.values[item]
            place = self.places.get(name, {}).get(value)
            key = (name, value if place is None else None)
            first[item], past[item] = firsts.setdefault(key, 2 * self.steps * len(firsts)), place or 0
        positions = first + 2 * steps + (steps < past)
        return positions[items.matrix.indices].ravel(), items.matrix.indptr.astype(np.int64) * self.steps
