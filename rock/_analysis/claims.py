"""What a name can say of a row, and for which rows it holds."""

from collections import defaultdict
from functools import cache, cached_property, lru_cache
from typing import Literal, NamedTuple

import numpy as np

from rock._analysis.commercial import commercial_of
from rock._analysis.questions import EVERYONE
from rock._data.counts import ratio, tick_boxes
from rock._data.items import BASKET
from rock._solution.solution import Solution

_NEARLY_ALWAYS, _FEWEST_RATINGS, _TOPS_OF_SLIDERS = 0.9, 5, (10, 100)


class Claim(NamedTuple):
    """``any``, ``none``: a row has some, or none, of these `values` of the `column`.

    ``favours``: these categories have a larger share of its purchases than of everyone's. ``mostly``: they
    have over half. ``up to``, ``over``: it has that many items. ``skips``: over half of its cells are blank.
    ``same``: nine in ten of its ratings are its usual answer in their battery, or the answer given here.
    ``flat``: the standard deviation of its ratings is under half that of the median row.
    """

    kind: Literal["any", "none", "favours", "mostly", "up to", "over", "skips", "same", "flat"]
    column: str = BASKET
    values: tuple[str, ...] = ()


HABITS = {
    "skips": "skipped most questions",
    "same": "nearly always give the same answer",
    "flat": "rate everything much alike",
}
"""The claims on how people answer, whatever they think, with words that can follow "they"."""


class Rows:
    """Tests claims on a solution's rows."""

    def __init__(self, solution: Solution) -> None:
        self._items, self._commercial = solution.dataset.items, commercial_of(solution)
        self._by_item, self._vocabulary = self._items.matrix.tocsc(), self._items.vocabulary
        self.places = {name: place for place, name in enumerate(self._vocabulary.attributes)}
        self.asked = self._vocabulary.exclusive & ~tick_boxes(self._items)
        self.holding, self.items_of = lru_cache(256)(self._holding), cache(self._items_of)

    @cached_property
    def sizes(self) -> np.ndarray:
        return (self._commercial.bought.by_item > 0).sum(axis=1) if self._commercial else self._items.sizes

    @cached_property
    def batteries(self) -> list[dict[str, np.ndarray]]:
        """For each long battery of ratings, how often each row gave each answer."""
        scales, sliders = defaultdict(list), defaultdict(list)
        for attribute in self._vocabulary.described:
            if attribute.is_scale and len(attribute.order) > 2:
                scales[attribute.battery or attribute.order].append(self.items_of(attribute.name))
        for numbers in self._items.numbers.values():
            if (top := np.nanmax(numbers, initial=0)) in _TOPS_OF_SLIDERS and not np.nansum(numbers % 1):
                sliders[top].append(numbers)
        return [
            {
                answer: self._by_item[:, [own[answer] for own in group if answer in own]].sum(axis=1)
                for answer in dict.fromkeys(answer for own in group for answer in own)
            }
            for group in scales.values()
            if len(group) >= _FEWEST_RATINGS
        ] + [
            {str(point): np.equal(group, point).sum(axis=0) for point in range(int(top) + 1)}
            for top, group in sliders.items()
            if len(group) >= _FEWEST_RATINGS
        ]

    def _items_of(self, column: str) -> dict[str, int]:
        start, end = np.searchsorted(self._vocabulary.attribute_of, self.places[column] + np.arange(2))
        return dict(zip(self._vocabulary.values[start:end], range(start, end), strict=True))

    def _holding(self, claim: Claim) -> np.ndarray:
        """bool (rows,)."""
        kind, column, values = claim
        if kind in ("up to", "over"):
            return (self.sizes > int(values[0])) == (kind == "over")
        if kind == "skips":
            answered = self._items.matrix @ self.asked[self._vocabulary.attribute_of].astype(int)
            return np.asarray(2 * answered < self.asked.sum())
        if kind == "flat":
            is_scale = np.array([attribute.is_scale for attribute in self._vocabulary.described], bool)
            scores = np.where(is_scale[self._vocabulary.attribute_of], self._vocabulary.scores, np.nan)
            given, sums, squares = (
                self._items.matrix @ np.where(np.isnan(scores), 0, scores**power) for power in range(3)
            )
            variances = ratio(squares, given, 0) - ratio(sums, given, 0) ** 2
            return np.asarray((given >= _FEWEST_RATINGS) & (4 * variances < np.median(variances) - 1e-9))
        if kind == "same":
            given = sum(sum(own.values()) for own in self.batteries)
            same = sum(
                own.get(values[0], 0) if values else np.max([*own.values()], 0) for own in self.batteries
            )
            return np.asarray((given >= _FEWEST_RATINGS) & (same >= _NEARLY_ALWAYS * given - 1e-9))
        if self._commercial:
            bought = self._commercial.bought
            wanted = np.fromiter(map(set(values).__contains__, bought.categories), float)
            if kind == "any":
                return np.asarray((bought.by_category > 0) @ wanted > 0)
            least = 0.5 if kind == "mostly" else max(0, self._commercial.shares(EVERYONE) @ wanted)
            return (
                ratio(bought.by_category @ wanted, bought.by_category.sum(axis=1).clip(0), 0) > least + 1e-9
            )
        places, holds = self.items_of(column), np.zeros(len(self._items), bool)
        for item in (places[value] for value in values if value in places):
            holds[self._by_item.indices[self._by_item.indptr[item] : self._by_item.indptr[item + 1]]] = True
        return holds if kind == "any" else ~holds
