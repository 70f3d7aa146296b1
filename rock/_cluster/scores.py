"""Scales and numbers as scores with mean 0 and variance 1. A row's scores depend on that row alone."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from rock._base.caching import cached_while_alive
from rock._base.progress import report
from rock._cluster.categories import entries, held_by
from rock._cluster.straight_lining import StraightLining
from rock._data.items import Items, Vocabulary
from rock._data.schema import Attribute
from rock._kernels.gaussian import fill_scores

STAGE = "Scoring scales and numbers"

_FEWEST_POINTS = 3  # Any two values are in order, so a pair stays a category.
_FEWEST_IN_A_BATTERY = 4  # In fewer answers, extreme response style cannot be told from opinion.
_CACHED_SCORES = 40_000
_KEPT_LOOK_UPS = 3
_KNOTS = 65
_TAIL = 0.02
_SKEW_FOR_RANKS = 2
# A large share varies more by chance than a small one, and light shoppers would form clusters of their own.
# The square root evens that out fully, but then the many zeros sort people by how much they shop.
_SHARE_POWER = 0.85
_SHARE_KNOTS = np.linspace(0, 1, 17) ** 3


Transform = Callable[[np.ndarray, np.ndarray, bool], np.ndarray]
"""(rising points, the weight at each, whether they are a number's) -> their scores, in any unit.

The points of scales come as a table, with a row for each scale.
"""


def ordered_attributes(vocabulary: Vocabulary) -> list[Attribute]:
    """The scales and numbers whose order says more than their values alone."""
    described = zip(vocabulary.described, vocabulary.exclusive, strict=True)
    return [
        attribute
        for attribute, exclusive in described
        if exclusive and len(attribute.order) >= (2 if attribute.is_number else _FEWEST_POINTS)
    ]


def batteries(vocabulary: Vocabulary) -> dict[str, Attribute]:
    """By name, the scales that share their answers with enough others to show a way of answering."""
    scales = [attribute for attribute in ordered_attributes(vocabulary) if attribute.is_scale]
    return _in_batteries(scales)


def _in_batteries(scales: list[Attribute]) -> dict[str, Attribute]:
    sizes = Counter(attribute.battery or attribute.order for attribute in scales)
    return {a.name: a for a in scales if sizes[a.battery or a.order] >= _FEWEST_IN_A_BATTERY}


@dataclass(frozen=True)
class Scale:
    """The scores of one ordered attribute.

    Attributes
    ----------
    scores : by value. Any other value is off the scale, and has no score.
    knots : for a number, some rising numbers and their scores. A row's own number is interpolated
        between them, and its bin's score serves only where the number is not at hand.
    reach : in a battery, each value's distance from the midpoint, from 0 to 1.
    midpoint : the midpoint's score.
    is_share : whether the scores are those of a share, in a unit that all shares have in common.
    """

    name: str
    scores: dict[str, float]
    knots: tuple[list[float], list[float]] | None = None
    reach: dict[str, float] = field(default_factory=dict)
    midpoint: float = 0.0
    is_share: bool = False


@dataclass(frozen=True)
class Scoring:
    """Gives rows their scores. `usual_extremity` is the mean squared reach of all answers in batteries.

    `centred` names the scales from which a row's own mean on them, its level, is subtracted. What is left
    is divided by its own root mean square.
    `straight_lining` marks the rows that a latent class model sets aside.
    """

    scales: tuple[Scale, ...] = ()
    usual_extremity: float = 1.0
    centred: tuple[str, ...] = ()
    straight_lining: StraightLining = field(default_factory=StraightLining)

    def __len__(self) -> int:
        return len(self.scales)

    @classmethod
    def of(cls, items: Items, *, response_style: bool = False, centre: bool = False) -> "Scoring":
        """Scores on which neither skew nor a few extreme numbers have much pull.

        Unless `response_style` is wanted, ratings are corrected for extreme response style. With `centre`
        they lose their level instead, which that correction would take for a style. Where there is no
        battery, all scales and numbers do.
        """
        scoring: Scoring = cls._fitted(items, _evened, _SHARE_POWER)
        scoring = scoring.centring(items.vocabulary) if centre else scoring
        return scoring if response_style or scoring.centred else scoring._without_extremity(items)

    def centring(self, vocabulary: Vocabulary) -> "Scoring":
        """The same scores without each row's level, if it has more than one."""
        names, rated = [scale.name for scale in self.scales if not scale.is_share], batteries(vocabulary)
        centred = tuple([name for name in names if name in rated] or names)
        return replace(self.uncorrected(), centred=centred) if len(names) > 1 else self

    @classmethod
    def standardised(cls, items: Items) -> Self:
        """The scales' own scores and the numbers themselves, as k-means is usually given them."""
        return cls._fitted(items, lambda points, _weights, _is_number: points, 1)

    @classmethod
    def _fitted(cls, items: Items, transform: Transform, share_power: float) -> Self:
        attributes = ordered_attributes(items.vocabulary)
        numbers = [each for each in attributes if each.name in items.numbers]
        bins = cls(tuple(Scale(attribute.name, attribute.scores) for attribute in numbers))
        scales: dict[str, Scale | None] = dict(
            _share_scales(attributes, items, items.row_weights, share_power)
        )
        for done, (attribute, points) in enumerate(zip(numbers, bins.values(items).T, strict=True)):
            report(STAGE, done / len(numbers))
            if attribute.name not in scales:
                scales[attribute.name] = _number_scale(attribute, points, items, transform)
        scales |= _answer_scales([each for each in attributes if each.name not in scales], items, transform)
        return cls(tuple(scale for each in attributes if (scale := scales.get(each.name))))

    def _without_extremity(self, items: Items) -> Self:
        described = {attribute.name: attribute for attribute in items.vocabulary.described}
        answers = [described[scale.name] for scale in self.scales if described[scale.name].is_scale]
        if not (rated := _in_batteries(answers)):
            return self
        scales = (_with_reach(s, rated[s.name]) if s.name in rated else s for s in self.scales)
        scoring = replace(self, scales=tuple(scales))
        reach, held = scoring.looked_up(items.vocabulary)[2], held_by(items, items.row_weights)
        known = ~np.isnan(reach)
        return replace(scoring, usual_extremity=float(np.average(reach[known] ** 2, weights=held[known])))

    def uncorrected(self) -> "Scoring":
        """One in which equal answers have equal scores."""
        return Scoring(tuple(replace(scale, reach={}, midpoint=0.0) for scale in self.scales))

    def covers(self, vocabulary: Vocabulary) -> np.ndarray:
        """bool (items,): the values of the scored attributes, those off the scale too."""
        return self.looked_up(vocabulary)[0] >= 0

    def values(self, items: Items) -> np.ndarray:
        """float (rows, scales), with NaN for a skipped question or an answer off the scale."""
        return self.scorer(items)(slice(0, len(items))) if self.scales else np.empty((len(items), 0))

    def scorer(self, items: Items) -> Callable[[slice], np.ndarray]:
        """`values`, for one block of rows at a time."""
        column_of, scores, reach = self.looked_up(items.vocabulary)
        numbers = [
            (j, s.knots, items.numbers[s.name])
            for j, s in enumerate(self.scales)
            if s.knots and s.name in items.numbers
        ]
        midpoints = np.array([scale.midpoint if scale.reach else np.nan for scale in self.scales])
        starts, held = entries(items.matrix)
        centred = np.array([scale.name in self.centred for scale in self.scales], bool)

        def values(block: slice) -> np.ndarray:
            rows = starts[block.start : block.stop + 1]
            table = np.empty((len(rows) - 1, len(self)))
            fill_scores(rows, held, column_of, scores, reach, midpoints, self.usual_extremity, table)
            for j, knots, column in numbers:
                table[:, j] = np.interp(column[block], *knots)
            if centred.any():
                own = np.ascontiguousarray(table[:, centred])
                answers = np.maximum(np.isfinite(own).sum(axis=1), 1)
                own -= (np.nansum(own, axis=1) / answers)[:, None]
                # A floor or ceiling flattens a whole pattern. Again one usual answer is added.
                table[:, centred] = own / np.sqrt((np.nansum(own**2, axis=1) + 1) / (answers + 1))[:, None]
            return table

        return values

    def in_blocks(self, rows: slice) -> list[slice]:
        """So few rows at a time that their scores stay in the processor's cache."""
        size = 1 + _CACHED_SCORES // (1 + len(self))
        return [slice(start, min(start + size, rows.stop)) for start in range(rows.start, rows.stop, size)]

    def looked_up(self, vocabulary: Vocabulary) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each item's scale or -1, and its score and reach or NaN."""
        known = _last_looked_up(vocabulary)
        if (found := next((found for scales, found in known if scales is self.scales), None)) is None:
            known[:] = [(self.scales, found := self._look_up(vocabulary)), *known[: _KEPT_LOOK_UPS - 1]]
        return found

    def _look_up(self, vocabulary: Vocabulary) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        places = {scale.name: j for j, scale in enumerate(self.scales)}
        by_attribute = np.array([places.get(name, -1) for name in vocabulary.attributes], int)
        column_of = by_attribute[vocabulary.attribute_of]
        scores, reach = np.full((2, len(vocabulary)), np.nan)
        scored = column_of >= 0
        pairs = [*zip(column_of[scored].tolist(), vocabulary.values[scored], strict=True)]
        scores[scored] = [self.scales[j].scores.get(value, np.nan) for j, value in pairs]
        reach[scored] = [self.scales[j].reach.get(value, np.nan) for j, value in pairs]
        return column_of, scores, reach


@cached_while_alive
def _last_looked_up(
    _vocabulary: Vocabulary,
) -> list[tuple[tuple[Scale, ...], tuple[np.ndarray, np.ndarray, np.ndarray]]]:
    """Every fit and every rule asks again, and in a wide table that takes longer than the arithmetic."""
    return []


def _evened(points: np.ndarray, weights: np.ndarray, is_number: bool) -> np.ndarray:
    """Mid-ranks. They would close the gaps between groups, so a number turns to them only as it is skewed."""
    whole = weights.sum(axis=-1, keepdims=True)
    below = np.cumsum(weights, axis=-1) / whole
    ranks = below - weights / whole / 2
    if not is_number:
        return ranks
    low, high = points[np.searchsorted(below, [_TAIL, 1 - _TAIL])]
    if low == high:
        return ranks
    own = _standardised(points.clip(low, high), weights)
    share = min(1, abs(np.average(own**3, weights=weights)) / _SKEW_FOR_RANKS)
    return share * _standardised(ranks, weights) + (1 - share) * own


def _standardised(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Along the last axis."""
    values = values / np.abs(values).max(
        axis=-1, keepdims=True
    )  # The squares of huge numbers would overflow.
    values = values - np.average(values, -1, weights, keepdims=True)
    return values / np.sqrt(np.average(values**2, -1, weights, keepdims=True))


def _answer_scales(attributes: list[Attribute], items: Items, transform: Transform) -> dict[str, Scale]:
    """Those on which the rows differ. All that have as many answers are scored at once."""
    vocabulary, scales = items.vocabulary, dict[str, Scale]()
    held = dict(
        zip(
            zip(vocabulary.item_attributes, vocabulary.values, strict=True),
            held_by(items, items.row_weights).tolist(),
            strict=True,
        )
    )
    for length in {len(attribute.order) for attribute in attributes}:
        report(STAGE, len(scales) / len(attributes))
        alike = [attribute for attribute in attributes if len(attribute.order) == length]
        weights = np.array([[held.get((a.name, value), 0) for value in a.order] for a in alike], float)
        differ = np.flatnonzero(np.count_nonzero(weights, axis=1) > 1)
        levels = np.array([[*attribute.scores.values()] for attribute in alike])
        if len(differ):
            table = _standardised(transform(levels[differ], weights[differ], False), weights[differ])
            for j, scores in zip(differ, table.tolist(), strict=True):
                scales[alike[j].name] = Scale(alike[j].name, dict(zip(alike[j].order, scores, strict=True)))
    return scales


def _number_scale(attribute: Attribute, bins: np.ndarray, items: Items, transform: Transform) -> Scale | None:
    """None if the rows do not differ."""
    numbers, weights = items.numbers[attribute.name], items.row_weights
    known = np.isfinite(numbers) & (weights > 0)
    distinct, places = np.unique(numbers[known], return_inverse=True)
    if len(distinct) < 2:
        return None
    held = np.bincount(places, weights[known])
    scores = _standardised(transform(distinct, held, True), held)
    # The last of each step, so that a number that many rows share is a knot with its neighbours.
    steps = np.searchsorted(np.cumsum(held), np.linspace(0, held.sum(), _KNOTS))
    kept = np.unique(np.concatenate([steps, steps + 1]).clip(max=len(distinct) - 1))
    of_bins = {
        name: float(np.average(scores[places[inside]], weights=weights[known][inside]))
        for name, level in attribute.scores.items()
        if (inside := bins[known] == level).any()
    }
    return Scale(attribute.name, of_bins, (distinct[kept].tolist(), scores[kept].tolist()))


def _share_scales(
    attributes: list[Attribute], items: Items, weights: np.ndarray, power: float
) -> dict[str, Scale]:
    """Their mean variance is 1. Ranks would make a cent in a rare category count as much as a fortune."""
    shares = {a.name: a for a in attributes if a.is_share and a.name in items.numbers}
    if not shares:
        return {}
    curve = _SHARE_KNOTS**power
    table = np.column_stack([np.interp(items.numbers[name], _SHARE_KNOTS, curve) for name in shares])
    known = ~np.isnan(table[:, 0]) & (weights > 0)
    if not known.any():
        return {}
    means = np.average(table[known], axis=0, weights=weights[known])
    unit = (
        float(np.sqrt(np.average((table[known] - means) ** 2, axis=0, weights=weights[known]).mean())) or 1.0
    )
    return {
        name: Scale(
            name,
            dict(zip(attribute.order, map(float, range(len(attribute.order))), strict=True)),
            (_SHARE_KNOTS.tolist(), ((curve - mean) / unit).tolist()),
            is_share=True,
        )
        for (name, attribute), mean in zip(shares.items(), means.tolist(), strict=True)
    }


def _with_reach(scale: Scale, attribute: Attribute) -> Scale:
    levels = list(attribute.scores.values())
    middle, half = (levels[-1] + levels[0]) / 2, (levels[-1] - levels[0]) / 2
    reach = {value: abs(level - middle) / half for value, level in attribute.scores.items()}
    midpoint = float(np.interp(middle, levels, list(scale.scores.values())))
    return Scale(scale.name, scale.scores, scale.knots, reach, midpoint)
