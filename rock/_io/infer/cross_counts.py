"""What the rows say about the order of the answers that some questions share, in any language."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise, starmap

import numpy as np
import pandas as pd

from rock._io.infer.scale_words import FEWEST_STEPS

_STANDARD_ERRORS = 6
_AS_FAR, _NEARER = 0.8, 0.4
"""Neighbouring codes differ as much as distant ones (1) if they are nominal, and far less on a scale."""
_STRAIGHT = 0.88
"""The share of an association that is linear, where people's habits make neighbouring steps differ too."""
_REMAINING = 0.15
"""The share of the correlation that is found where a person's two answers differ."""
_MIDDLING = 0.8
"""The `depth` of an answer that is off the scale. People who like extremes give a true end some."""
_MOST_OFF = 0.3
_COPIES = 0.9
_ASIDE = 1.5
"""An answer this much further from both neighbours than they are from each other is not between them."""


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom > 1e-9, bottom, np.inf)


def rises_with(steps: np.ndarray, scores: np.ndarray) -> bool:
    """Whether the first axis on which the holders of a question's steps differ puts them in their order.

    `steps` is (rows,), or -1 for none, and `scores` is (rows, columns). The rows alone would order names too,
    but seldom in an order that is given beforehand.
    """
    ranks = pd.DataFrame(scores[steps >= 0]).rank()
    standard = ((ranks - ranks.mean()) / ranks.std()).fillna(0).groupby(steps[steps >= 0])
    roots = np.sqrt(standard.size().to_numpy())[:, None]
    gaps, freedom = standard.sum().to_numpy() / roots, len(roots) - 1
    gaps = gaps[:, (gaps**2).sum(axis=0) > freedom + _STANDARD_ERRORS * np.sqrt(2 * max(freedom, 0))]
    if len(roots) <= FEWEST_STEPS or not gaps.size:
        return False
    rises = np.diff(np.linalg.svd(gaps)[0][:, 0] / roots[:, 0]) > 0
    return bool(rises.all() or not rises.any())


@dataclass(frozen=True, eq=False)
class CrossCounts:
    """The table of every two questions, with the answers in `order` scored 0, 1, 2 and so on.

    Attributes
    ----------
    together : (questions, questions, answers, answers), and 0 for a question with itself.
    holders : (answers,), the rows that gave an answer at least once.
    order : the answers on the scale. Any other counts as not given.
    """

    together: np.ndarray
    holders: np.ndarray
    order: tuple[int, ...]

    @classmethod
    def of(cls, answers: np.ndarray, size: int) -> "CrossCounts":
        """`answers` is (rows, questions), from 0 to below `size`, or -1 for none."""
        count = answers.shape[1]
        one_hot = np.eye(size + 1, size, dtype=np.float32)[answers]
        flat = one_hot.reshape(len(answers), -1)
        together = (flat.T @ flat).astype(float).reshape(count, size, count, size).transpose(0, 2, 1, 3)
        together[np.arange(count), np.arange(count)] = 0
        return cls(together, one_hot.any(axis=1).sum(axis=0), tuple(range(size)))

    def on(self, order: Sequence[int]) -> "CrossCounts":
        return CrossCounts(self.together, self.holders, tuple(order))

    def without(self, answer: int) -> "CrossCounts":
        return self.on([other for other in self.order if other != answer])

    def denies_order(self) -> bool:
        """On a scale, those who answer 2 are more like those who answer 3 than like those who answer 5."""
        (far, _, far_rows), (near, freedom, near_rows) = self._far_and_near
        most = 2 * self._rows.sum() - self._margins[:, :, [0, -1]].sum()
        # Unrelated questions say nothing about order, and neither do copies of one question.
        if near <= _STANDARD_ERRORS * np.sqrt(2 * freedom) or near + freedom > _COPIES * most or not far_rows:
            return False
        return bool(near / near_rows > _AS_FAR * far / far_rows)

    def shows_order(self) -> bool:
        """Whether the questions rise and fall steadily with each other, as names do not."""
        linear, whole, errors = self._associations
        (far, _, far_rows), (near, _, near_rows) = self._far_and_near
        is_graded = near * far_rows < _NEARER * far * near_rows
        is_clear = linear.sum() > 2 * _STANDARD_ERRORS * np.sqrt(errors @ errors)
        if not is_clear or not (is_graded or linear.sum() > _STRAIGHT * whole.sum()):
            return False
        # Three camps around an answer that all give are no line: two neighbours differ as the ends do.
        widest = max(
            distance - 2 * error for distance, error in starmap(self._distance, pairwise(self.order))
        )
        if widest > _AS_FAR * self._distance(self.order[0], self.order[-1])[0]:
            return False
        # Those who name one brand throughout correlate in any order, but only where they repeat an answer.
        differ = 1 - np.eye(len(self.order))
        seen, due = self._tables * differ, self._expected * differ
        due *= _ratio(seen.sum(axis=(2, 3)), due.sum(axis=(2, 3)))[:, :, None, None]
        products = self._scores[:, :, :, None] * self._scores.transpose(1, 0, 2)[:, :, None]
        products *= self._correlations[:, :, None, None]
        remains = ((seen - due) * products).sum()
        return bool(remains > max(_REMAINING * linear.sum(), 3 * np.sqrt((due * products**2).sum())))

    def steady(self) -> np.ndarray:
        """bool (questions,): those that show the order on their own."""
        linear, whole, errors = self._associations
        return (linear > 2 * _STANDARD_ERRORS * errors) & (linear > _STRAIGHT * whole)

    def best_scale(self) -> "CrossCounts":
        """In the order that makes the questions correlate most, less the answers that have no place in it."""
        best = self._best_order()
        given = self.together.sum(axis=(0, 1, 2))
        for rest in best._without_strays() if len(best.order) > FEWEST_STEPS + 1 else ():
            if given[list(rest.order)].sum() > (1 - _MOST_OFF) * given.sum():
                return rest.best_scale()
        return best

    def _is_anybodys(self, answer: int) -> bool:
        """Whether its holders answer the other questions as everybody does, unlike those of any step."""
        distance, error = self._distance(answer, None)
        least = min(self._distance(other, None)[0] for other in self.order if other != answer)
        return distance < max(3 * error, least / 5) and distance + error < least / 2

    def is_off_end(self, answer: int, end: int) -> bool:
        """Whether an answer next to that end of the order is no more like it than like the other."""
        depth, error = self.depth(answer, end)
        return depth > max(_MIDDLING, 4 * error)

    def depth(self, answer: int, end: int) -> tuple[float, float]:
        """Where those who gave an answer stand in their other answers, and the standard error of that.

        It is 0 at that end of the scale, less beyond it, and 1 where everybody stands.
        """
        places, errors = self._places
        reach = places[end] or np.nan
        return float(1 - places[answer] / reach), float(np.hypot(errors[answer], errors[end]) / abs(reach))

    @cached_property
    def _far_and_near(self) -> np.ndarray:
        """The `_contrast` of all distant steps, and of all neighbouring ones."""
        totals = np.zeros((2, 3))
        for low, high in combinations(range(len(self.order)), 2):
            totals[int(high == low + 1)] += self._contrast(self.order[low], self.order[high])
        return totals

    @cached_property
    def _tables(self) -> np.ndarray:
        return self.together[:, :, self.order][:, :, :, self.order]

    @cached_property
    def _margins(self) -> np.ndarray:
        """(questions, questions, steps): the first question's answers, of those who answered the second."""
        return self._tables.sum(axis=3)

    @cached_property
    def _rows(self) -> np.ndarray:
        return self._margins.sum(axis=2)

    @cached_property
    def _expected(self) -> np.ndarray:
        shares = _ratio(self._margins, self._rows[:, :, None])
        return self._margins[:, :, :, None] * shares.transpose(1, 0, 2)[:, :, None]

    @cached_property
    def _scores(self) -> np.ndarray:
        """As `_margins`: each step's standard score."""
        steps = np.arange(len(self.order))
        centred = steps - _ratio(self._margins @ steps, self._rows)[:, :, None]
        variances = _ratio((self._margins * centred**2).sum(axis=2), self._rows)
        return _ratio(centred, np.sqrt(variances)[:, :, None])

    @cached_property
    def _sums(self) -> np.ndarray:
        """(questions, questions, answers): the first one's scores, summed for each answer to the second."""
        return (self._scores[:, :, None] @ self.together[:, :, self.order])[:, :, 0]

    @cached_property
    def _correlations(self) -> np.ndarray:
        products = self._sums[:, :, self.order] * self._scores.transpose(1, 0, 2)
        return _ratio(products.sum(axis=2), self._rows)

    @cached_property
    def _associations(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """How far each question foretells the others' scores: by a line, at all, and the first's error.

        Both are chi-squares less their degrees of freedom.
        """
        margins, varies = self._margins.transpose(1, 0, 2), self._scores.any(axis=2)
        varies = varies & varies.T
        whole = _ratio(self._sums[:, :, self.order] ** 2, margins).sum(axis=2)
        whole -= np.count_nonzero(margins, axis=2) - 1
        linear = self._rows * self._correlations**2 - 1
        return (linear * varies).sum(axis=0), (whole * varies).sum(axis=0), np.sqrt(2 * varies.sum(axis=0))

    @cached_property
    def _places(self) -> tuple[np.ndarray, np.ndarray]:
        """For every answer, the standard score that its holders' other answers foretell, and its error."""
        correlations = self._correlations[:, :, None]
        weights = (correlations**2 * self.together[:, :, self.order].sum(axis=2)).sum(axis=(0, 1))
        strength = (self._correlations**2).max(axis=0).mean()
        places = _ratio((correlations * self._sums).sum(axis=(0, 1)), weights)
        return places, 1 / np.sqrt(np.maximum(strength * self.holders, 1e-9))

    def _best_order(self) -> "CrossCounts":
        """Climbs from the first two axes of a correspondence analysis, by moving one answer at a time."""
        size, residuals = len(self.order), self._tables - self._expected
        flat, margins = residuals.reshape(-1, size**2), self._margins.reshape(-1, size)
        rows, count = np.maximum(self._rows.reshape(-1, 1), 1), len(residuals)

        shares = margins.sum(axis=0) / max(1, margins.sum())

        def squares(scores: np.ndarray, least: float) -> np.ndarray:
            products = np.maximum(flat @ (scores[:, None] * scores).reshape(size**2, -1), least) ** 2 * rows
            spreads = (margins @ scores**2 - (margins @ scores) ** 2 / rows).reshape(count, count, -1)
            return _ratio(products, (spreads * spreads.transpose(1, 0, 2)).reshape(count**2, -1)).sum(axis=0)

        def fits(orders: np.ndarray) -> np.ndarray:
            """Some people like both ends, which would pull those together. Most scales have one peak."""
            scores, heights = np.argsort(orders, axis=1).T - (size - 1) / 2, shares[orders]
            rims = (np.maximum.accumulate(heights[:, ::way], axis=1)[:, ::way] for way in (1, -1))
            valleys = (np.minimum(*rims) - heights).sum(axis=1)
            return (squares(scores, -np.inf) + squares(abs(scores), 0) / 2) * np.exp(-valleys)

        places = np.arange(size)
        moves = np.array([np.insert(np.delete(places, old), new, old) for old in places for new in places])
        roots = np.sqrt(margins.sum(axis=0) + 1)
        profiles = np.moveaxis(residuals, 2, 0).reshape(size, -1) / roots[:, None]
        found = []
        for axis in np.linalg.eigh(profiles @ profiles.T)[1].T[-2:]:
            order = np.argsort(axis / roots)
            while (fit := fits(order[moves])).max() > fit[0] * (1 + 1e-9):
                order = order[moves[fit.argmax()]]
            found.append((fit[0], [self.order[step] for step in order]))
        return self.on(max(found)[1])

    def _without_strays(self) -> Iterator["CrossCounts"]:
        """Less an answer that is some people's habit, or that is given whatever one thinks."""
        for end in (self.order[0], self.order[-1]):
            rest = self.without(end)._best_order()
            if rest.is_off_end(end, rest.order[0]) and rest.is_off_end(end, rest.order[-1]):
                yield rest
        for before, answer, after in zip(self.order, self.order[1:], self.order[2:], strict=False):
            (first, error), (second, other) = self._distance(before, answer), self._distance(answer, after)
            if min(first - 3 * error, second - 3 * other) > _ASIDE * max(self._distance(before, after)):
                yield self.without(answer)
        # Among an odd number of answers, one that stands for everybody may be the middle.
        if len(self.order) % 2 == 0:
            yield from (self.without(a) for a in self.order[1:-1] if self._is_anybodys(a))

    def _distance(self, one: int, other: int | None) -> tuple[float, float]:
        """The squared chi-square distance between the holders of two answers, and its standard error."""
        excess, freedom, rows = self._contrast(one, other)
        return excess / max(rows, 1), np.sqrt(2 * freedom) / max(rows, 1)

    def _contrast(self, one: int, other: int | None) -> tuple[float, float, float]:
        """Chi-square less its degrees of freedom, those, and its rows. None stands for all other answers."""
        first = self.together[:, :, one][:, :, self.order]
        others = [each for each in self.order if each != one] if other is None else [other]
        second = self.together[:, :, others].sum(axis=2)[:, :, self.order]
        m, n = first.sum(axis=2, keepdims=True), second.sum(axis=2, keepdims=True)
        chi_square = _ratio((first * n - second * m) ** 2, (first + second) * m * n).sum()
        freedom = ((np.count_nonzero(first + second, axis=2) - 1) * (m * n > 0)[:, :, 0]).sum()
        return chi_square - freedom, freedom, _ratio(m * n, m + n).sum()
