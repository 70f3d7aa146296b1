"""One question by every cluster and everyone: the lines of the profile table.

Every array of figures has a place for each cluster, then one for the outliers if there are any, and
last one for everyone. So a cluster's number indexes it, and `EVERYONE` too.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import sparse

from rock._analysis import significance
from rock._analysis.pooling import POOLED, People
from rock._base.bidi import without_overrides
from rock._base.wording import fixed, percent
from rock._data.counts import FEWEST_PEOPLE, Counts, quantile, ratio
from rock._data.items import BASKET
from rock._data.schema import Attribute

EVERYONE = -1

Statistic = Literal["share", "top", "bottom", "mean", "median", "sum", "index"]
"""`top` and `bottom` are the shares at the ends of a scale. An index is 100 for everyone."""

SHARES = ("share", "top", "bottom")

# A question lists its commonest values up to these limits, which bound the memory for huge catalogues.
_MOST_VALUES, _MOST_CELLS = 20_000, 2_000_000


@dataclass(frozen=True, eq=False)
class Line:
    """One figure for every group.

    Attributes
    ----------
    label : an answer, or the name of a summary such as "Mean".
    figures : weighted; NaN where nobody answered. Shares run from 0 to 1.
    rows : the unweighted rows behind each figure: those who gave the answer, or those in the mean.
    contrast : the gap from everyone, on one footing for shading and ranking. It is the difference
        for shares, and half of it in standard deviations for means, which is as much at a share of 50%.
    detail : whether summary lines speak for this one, so that a short table can leave it out.
    p_values : against all other rows, NaN where no test was made; None if the line is not tested.
        In a `Profile` they are corrected for their number.
    places : the decimals to show, where they are fixed, as for money.
    counted : the people in a mean or median, or who bought a category, where they may not be its `rows`.
    """

    label: str
    statistic: Statistic
    figures: np.ndarray
    rows: np.ndarray
    contrast: np.ndarray
    detail: bool = False
    p_values: np.ndarray | None = None
    places: int | None = None
    counted: np.ndarray | None = None

    @property
    def people(self) -> np.ndarray:
        return self.rows if self.counted is None else self.counted

    @property
    def is_share(self) -> bool:
        return self.statistic in SHARES

    @property
    def marks(self) -> np.ndarray:
        """1 where a group is significantly higher than the other rows, -1 where lower, else 0."""
        if self.p_values is None:
            return np.zeros(len(self.figures), int)
        signs = np.sign(np.nan_to_num(self.contrast))
        return np.where(self.p_values <= significance.LEVEL, signs, 0).astype(int)

    @property
    def decimals(self) -> int:
        """For a figure that is no share: enough for three digits of the line's largest."""
        if self.places is not None:
            return self.places
        largest = np.fmax.reduce(np.abs(self.figures), initial=0)
        return int(np.clip(2 - np.floor(np.log10(largest)), 0, 12)) if 0 < largest < np.inf else 0

    def text(self, group: int) -> str:
        """A figure as every table and sentence writes it."""
        if np.isnan(figure := float(self.figures[group])):
            return "–"
        return percent(figure, self.places) if self.is_share else fixed(figure, self.decimals)

    def without(self, groups: np.ndarray) -> "Line":
        """With no figure for the groups that are marked."""
        if not groups.any():
            return self
        figures, contrast = (np.where(groups, np.nan, each) for each in (self.figures, self.contrast))
        return replace(self, figures=figures, contrast=contrast)


@dataclass(frozen=True, eq=False)
class Question:
    """A column, or the items of baskets.

    Attributes
    ----------
    attribute : its name, kind, order and battery.
    title : its wording or name, which no other question shares.
    lines : summaries first. A scale has its mean, top and bottom; a number its mean and median.
    bases : the unweighted rows that answered.
    held_back : whether it had no part in the clustering.
    separation : from 0 to 1, how well it alone tells the clusters apart.
    unlisted : how many rare values have no line.
    """

    attribute: Attribute
    title: str
    lines: tuple[Line, ...]
    bases: np.ndarray
    held_back: bool = False
    separation: float = 0.0
    unlisted: int = 0

    @property
    def main_lines(self) -> list[Line]:
        return [line for line in self.lines if not line.detail]

    @property
    def told_lines(self) -> list[Line]:
        """The main lines but that of the pooled values, which says nothing of a cluster."""
        return [line for line in self.main_lines if line.label != POOLED]

    def line(self, statistic: Statistic) -> Line | None:
        """The first of that kind."""
        return next((line for line in self.lines if line.statistic == statistic), None)


class Tabulator:
    """Makes questions and lines from one set of counts. Only held-back columns are tested.

    For a table that others will read, `pooled` marks the items that share one line of their question.
    Such a table has no figure that rests on only a few people, except in the column called `classes`.
    """

    def __init__(
        self,
        counts: Counts,
        people: People,
        *,
        held_back: bool = False,
        pooled: np.ndarray | None = None,
        classes: str | None = None,
    ) -> None:
        self._counts, self._people, self._held_back = counts, people, held_back
        self._pooled, self._classes = pooled, classes
        self._vocabulary = counts.items.vocabulary
        self._n_groups = len(counts.sizes) - (counts.sizes[-1] == 0)
        self._weights = counts.items.row_weights
        # A count stands for that many rows of weight 1, whose squares add up to the count itself.
        are_counts = counts.items.weights_are_counts
        self._observed = int(are_counts)  # The place in `sums` of those that count observations.
        squared = counts.squared if held_back and not are_counts else counts.weighted
        sums = (counts.plain, counts.weighted, squared)
        self._holders = [each.holders[: self._n_groups].T.tocsr() for each in sums]
        self._bases = [each.bases[: self._n_groups].T for each in sums]

    def questions(self, *, only_ordered: bool = False) -> Iterator[Question]:
        """In the order of the file."""
        order = self._vocabulary.display_order
        owners = self._vocabulary.attribute_of[order]
        for items in np.split(order, np.flatnonzero(np.diff(owners)) + 1) if len(order) else ():
            position = int(self._vocabulary.attribute_of[items[0]])
            if not only_ordered or self._vocabulary.described[position].order:
                yield self._question(position, items)

    def number_lines(self, numbers: np.ndarray) -> list[Line]:
        """The mean and median of a number that each row has, with NaN for none."""
        known = np.isfinite(numbers)
        numbers, weights, groups = numbers[known], self._weights[known], self._counts.groups[known]
        rows, bases, sums = (
            _with_everyone(np.bincount(groups, amounts, self._n_groups))
            for amounts in (None, weights, weights * numbers)
        )
        means = ratio(sums, bases)
        spread = np.sqrt(ratio(weights @ (numbers - means[EVERYONE]) ** 2, bases[EVERYONE]))
        by_value = np.argsort(numbers, kind="stable")
        by_group = by_value[np.argsort(groups[by_value], kind="stable")]
        parts = [*np.split(by_group, np.cumsum(rows[:-2])), by_value]
        medians = np.array([quantile(numbers[part], weights[part], 0.5) for part in parts])
        p_values, are_counts = None, self._counts.items.weights_are_counts
        if self._held_back:
            tests = significance.mean_p_values(
                numbers, weights, groups, self._n_groups, are_counts=are_counts
            )
            p_values = np.append(tests, np.nan)
        people = self._people_among(known)
        return [
            Line("Mean", "mean", means, rows, _contrast(means, spread), p_values=p_values, counted=people),
            Line("Median", "median", medians, rows, _contrast(medians, spread), counted=people),
        ]

    def _question(self, position: int, items: np.ndarray) -> Question:
        attribute, shares = self._vocabulary.described[position], self._counts.overall[items]
        most = min(_MOST_VALUES, _MOST_CELLS // self._n_groups)
        rare = items[:0] if self._pooled is None else items[self._pooled[items] & (shares > 0)]
        shares = np.where(np.isin(items, rare), 0, shares) if len(rare) else shares
        commonest = np.argsort(-shares, kind="stable")[: min(most, np.count_nonzero(shares))]
        listed = items[commonest if attribute.is_set else np.sort(commonest)]
        sums = [each[listed].toarray() for each in self._holders]
        summaries = []
        if attribute.is_scale:
            summaries = self._scale_lines(position, listed, sums)
        elif attribute.name in self._counts.items.numbers:
            summaries = self.number_lines(self._counts.items.numbers[attribute.name])
        labels = [without_overrides(value) for value in self._vocabulary.values[listed]]
        lines = (*summaries, *self._share_lines(position, labels, sums, detail=bool(summaries)))
        if len(rare):
            lines += (self._pooled_line(position, rare, detail=bool(summaries)),)
        if self._pooled is not None and attribute.name != self._classes:
            few = self._people_in_base(position, items) < FEWEST_PEOPLE
            lines = tuple(one.without(few if one.is_share else one.people < FEWEST_PEOPLE) for one in lines)
        title = "Items" if attribute.name == BASKET else self._vocabulary.titles[position]
        bases, unlisted = _with_everyone(self._bases[0][position]), np.count_nonzero(shares) - len(listed)
        return Question(attribute, title, lines, bases, self._held_back, unlisted=int(unlisted))

    def _people_in_base(self, position: int, items: np.ndarray) -> np.ndarray:
        if self._people.persons is None:
            return _with_everyone(self._bases[self._observed][position])
        is_of_all = self._bases[0][position].sum() == len(self._weights)
        return self._people_among(self._holds(items) | is_of_all)

    def _people_among(self, rows: np.ndarray) -> np.ndarray:
        return self._people.among(rows, self._counts.groups, self._n_groups)

    def _holds(self, items: np.ndarray) -> np.ndarray:
        """bool (rows,): those that hold any of the items."""
        holds = np.zeros(len(self._weights), bool)
        holds[self._by_item[:, items].indices] = True
        return holds

    def _by_group(self, amounts: np.ndarray) -> np.ndarray:
        return _with_everyone(np.bincount(self._counts.groups, amounts, self._n_groups))

    def _pooled_line(self, position: int, rare: np.ndarray, *, detail: bool) -> Line:
        """The share of those who hold any of these items. It is not tested, as none of them is."""
        holds, bases = self._holds(rare), _with_everyone(self._bases[1][position])
        shares = ratio(self._by_group(holds * self._weights), bases).round(12)
        return Line(POOLED, "share", shares, self._by_group(holds), shares - shares[EVERYONE], detail)

    @cached_property
    def _by_item(self) -> sparse.csc_array:
        return self._counts.items.matrix.tocsc()

    def _share_lines(
        self, position: int, labels: list[str], sums: list[np.ndarray], *, detail: bool = False
    ) -> list[Line]:
        """`sums` are of rows, weights and squared weights, each (lines, groups)."""
        rows = _with_everyone(sums[0])
        shares = ratio(_with_everyone(sums[1]), _with_everyone(self._bases[1][position])).round(12)
        contrast = shares - shares[:, EVERYONE, None]
        p_values: list[np.ndarray | None] = [None] * len(labels)
        if self._held_back:
            found = np.full(shares.shape, np.nan)
            often = sums[self._observed].sum(axis=1) >= significance.LEAST_HOLDERS
            found[often, :EVERYONE] = significance.share_p_values(
                sums[1][often], self._bases[1][position], sums[2][often], self._bases[2][position]
            )
            p_values = list(found)
        return [
            Line(label, "share", shares[i], rows[i], contrast[i], detail, p_values[i])
            for i, label in enumerate(labels)
        ]

    def _scale_lines(self, position: int, items: np.ndarray, sums: list[np.ndarray]) -> list[Line]:
        attribute = self._vocabulary.described[position]
        scores = np.array([attribute.points.get(value, np.nan) for value in self._vocabulary.values[items]])
        on_scale = ~np.isnan(scores)
        points, weights = scores[on_scale], _with_everyone(sums[1][on_scale])
        means = ratio(points @ weights, weights.sum(axis=0))
        everyone = weights[:, EVERYONE]
        spread = np.sqrt(ratio((points - means[EVERYONE]) ** 2 @ everyone, everyone.sum()))
        first, last = (attribute.points[attribute.order[end]] for end in (0, -1))
        rows = _with_everyone(sums[0][on_scale].sum(axis=0))
        mean = Line(f"Mean ({first:g} to {last:g})", "mean", means, rows, _contrast(means, spread))
        observed = _with_everyone(sums[self._observed][on_scale].sum(axis=0))
        is_by_row = self._people.persons is None
        mean = replace(
            mean, counted=observed if is_by_row else self._people_among(self._holds(items[on_scale]))
        )
        if self._held_back:
            matrix = self._counts.items.matrix[:, items[on_scale]]
            by_row = np.where(np.diff(matrix.indptr) > 0, matrix @ points, np.nan)
            mean = replace(mean, p_values=self.number_lines(by_row)[0].p_values)

        ends = attribute.ends
        inside = np.array([[value in end for value in self._vocabulary.values[items]] for end in ends], int)
        labels = [
            without_overrides(f"{side}{' two' if len(end) > 1 else ''}: {' or '.join(end)}")
            for side, end in zip(
                ("First", "Last") if attribute.undirected else ("Bottom", "Top"), ends, strict=True
            )
        ]
        bottom, top = self._share_lines(position, labels, [inside @ each for each in sums])
        return [mean, replace(top, statistic="top"), replace(bottom, statistic="bottom", detail=True)]


def _with_everyone(sums: np.ndarray) -> np.ndarray:
    return np.concatenate([sums, sums.sum(axis=-1, keepdims=True)], axis=-1)


def _contrast(figures: np.ndarray, spread: np.ndarray) -> np.ndarray:
    # A constant's spread is rounding error, and so are its gaps.
    spread = np.where(spread > 1e-9 * abs(figures[EVERYONE]), spread, np.inf)
    return (figures - figures[EVERYONE]) / (2 * spread)
