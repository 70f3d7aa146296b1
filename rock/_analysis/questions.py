"""One question by every cluster and everyone: the lines of the profile table.

Every array of figures has a place for each cluster, then one for the outliers if there are any, and
last one for everyone. So a cluster's number indexes it, and `EVERYONE` too.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from string import ascii_uppercase
from typing import Literal

import numpy as np
from scipy import sparse

from rock._analysis import significance
from rock._analysis.phrases import boxes, nets
from rock._analysis.pooling import POOLED, People
from rock._base.bidi import without_overrides
from rock._base.wording import fixed, percent
from rock._data.counts import FEWEST_PEOPLE, Counts, quantile, ratio
from rock._data.items import BASKET
from rock._data.schema import Attribute

EVERYONE = -1

Statistic = Literal["share", "top", "bottom", "net", "mean", "median", "sum", "index"]
"""`top` and `bottom` are the shares at the ends of a scale, and a `net` is that of some answers which say the
same more or less strongly. An index is 100 for everyone."""

SHARES = ("share", "top", "bottom", "net")
LETTERS = ascii_uppercase
"""Of the first groups, in tests between them."""

# A question lists its commonest values up to these limits, which bound the memory for huge catalogues.
_MOST_VALUES, _MOST_CELLS = 20_000, 2_000_000
_YEARS = (1800, 2100)
_BOXES = {1: "", 2: " two", 3: " three"}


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
    answers : the values that a share counts.
    effective, variances : for tests between groups, their effective bases and, for a mean, their variances.
    is_year : whether it is written without a mark between thousands.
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
    answers: tuple[str, ...] = ()
    effective: np.ndarray | None = None
    variances: np.ndarray | None = None
    is_year: bool = False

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

    @cached_property
    def letters(self) -> list[str]:
        """For each group, the letters of those that are significantly lower."""
        found = [""] * len(self.figures)
        if self.effective is not None:
            part = slice(min(len(LETTERS), len(found) - 1))
            variances = None if self.variances is None else self.variances[part]
            higher = significance.higher_than(self.figures[part], self.effective[part], variances)
            for group, lower in np.argwhere(higher):
                found[group] += LETTERS[lower]
        return found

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
        if self.is_share:
            return percent(figure, self.places)
        return fixed(figure, self.decimals).replace(",", "" if self.is_year else ",")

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
    lines : summaries first. A scale has its mean, top, bottom and nets; a number its mean and median.
    bases : the unweighted rows that answered.
    held_back : whether it had no part in the clustering.
    separation : from 0 to 1, how well it alone tells the clusters apart.
    unlisted : how many rare values have no line.
    effective : Kish's effective bases, if they are known to differ from `bases`.
    """

    attribute: Attribute
    title: str
    lines: tuple[Line, ...]
    bases: np.ndarray
    held_back: bool = False
    separation: float = 0.0
    unlisted: int = 0
    effective: np.ndarray | None = None

    @property
    def is_small(self) -> np.ndarray:
        """bool (groups,): where the figures rest on too few to be relied on."""
        bases = self.bases if self.effective is None else self.effective
        return (self.bases > 0) & (bases.round(9) < significance.SMALL_BASE)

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
        squared = counts.weighted if are_counts else counts.squared
        sums = (counts.plain, counts.weighted, squared)
        self._holders = [each.holders[: self._n_groups].T.tocsr() for each in sums]
        self._bases = [each.bases[: self._n_groups].T for each in sums]
        self._effective = ratio(_with_everyone(self._bases[1]) ** 2, _with_everyone(self._bases[2]), 0)

    def questions(self) -> Iterator[Question]:
        """In the order of the file."""
        order = self._vocabulary.display_order
        owners = self._vocabulary.attribute_of[order]
        for items in np.split(order, np.flatnonzero(np.diff(owners)) + 1) if len(order) else ():
            yield self._question(int(self._vocabulary.attribute_of[items[0]]), items)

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
        people = self._people_among(known)
        is_year = bool(len(numbers)) and _YEARS[0] <= numbers.min() <= numbers.max() <= _YEARS[1]
        mean = Line("Mean", "mean", means, rows, _contrast(means, spread), counted=people, is_year=is_year)
        median = replace(
            mean, label="Median", statistic="median", figures=medians, contrast=_contrast(medians, spread)
        )
        if self._held_back:
            are_counts, n = self._counts.items.weights_are_counts, self._n_groups
            tests = significance.mean_p_values(numbers, weights, groups, n, are_counts=are_counts)
            squared, deviations = (
                np.bincount(groups, amounts, n)
                for amounts in (
                    weights if are_counts else weights**2,
                    weights * (numbers - means[groups]) ** 2,
                )
            )
            mean = replace(
                mean,
                p_values=np.append(tests, np.nan),
                effective=ratio(bases[:EVERYONE] ** 2, squared, 0),
                variances=ratio(deviations, bases[:EVERYONE]),
            )
        return [mean, median]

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
            summaries = [self._scale_mean(position, listed, sums)]
        elif attribute.name in self._counts.items.numbers:
            summaries = self.number_lines(self._counts.items.numbers[attribute.name])
        values = self._vocabulary.values[listed].tolist()
        # A number's bands are what a reader wants of a column that describes.
        detail = bool(summaries) and not (attribute.is_number and self._held_back)
        lines = (
            *summaries,
            *self._summed_lines(position, values, sums, self._vocabulary.values[rare].tolist()),
            *self._share_lines(position, [(value,) for value in values], sums, detail=detail),
        )
        if len(rare):
            lines += (self._pooled_line(position, rare, detail=detail),)
        if self._pooled is not None and attribute.name != self._classes:
            few = self._people_in_base(position, items) < FEWEST_PEOPLE
            lines = tuple(one.without(few if one.is_share else one.people < FEWEST_PEOPLE) for one in lines)
        title = "Items" if attribute.name == BASKET else self._vocabulary.titles[position]
        bases, unlisted = _with_everyone(self._bases[0][position]), np.count_nonzero(shares) - len(listed)
        effective = self._effective[position]
        return Question(attribute, title, lines, bases, self._held_back, 0.0, int(unlisted), effective)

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
        self, position: int, answers: list[tuple[str, ...]], sums: list[np.ndarray], *, detail: bool = False
    ) -> list[Line]:
        """`sums` are of rows, weights and squared weights, each (lines, groups)."""
        rows = _with_everyone(sums[0])
        shares = ratio(_with_everyone(sums[1]), _with_everyone(self._bases[1][position])).round(12)
        contrast = shares - shares[:, EVERYONE, None]
        p_values: list[np.ndarray | None] = [None] * len(answers)
        if self._held_back:
            found = np.full(shares.shape, np.nan)
            often = sums[self._observed].sum(axis=1) >= significance.LEAST_HOLDERS
            found[often, :EVERYONE] = significance.share_p_values(
                sums[1][often], self._bases[1][position], sums[2][often], self._bases[2][position]
            )
            p_values = list(found)
        effective = self._effective[position] if self._held_back else None
        return [
            Line(
                without_overrides(" or ".join(own)),
                "share",
                shares[i],
                rows[i],
                contrast[i],
                detail,
                p_values[i],
                answers=own,
                effective=effective,
            )
            for i, own in enumerate(answers)
        ]

    def _summed_lines(
        self, position: int, values: list[str], sums: list[np.ndarray], rare: list[str]
    ) -> list[Line]:
        """A scale's top and bottom, and the nets. None holds a rare value, which it would give away."""
        attribute = self._vocabulary.described[position]
        found: dict[tuple[str, ...], tuple[str, Statistic]] = {}
        if attribute.is_scale:
            (bottom, top), is_undirected = boxes(attribute), attribute.undirected
            found[top] = ("Last" if is_undirected else "Top") + _BOXES[len(top)], "top"
            found[bottom] = ("First" if is_undirected else "Bottom") + _BOXES[len(bottom)], "bottom"
        for words, answers in nets(attribute, [*values, *rare]).items():
            if set(rare).isdisjoint(answers):
                found.setdefault(answers, (f"Net {without_overrides(words)}", "net"))
        if not found:
            return []
        inside = np.array([[value in answers for value in values] for answers in found], int)
        lines = self._share_lines(position, list(found), [inside @ each for each in sums])
        netted = {answer for answers, (_, kind) in found.items() if kind == "net" for answer in answers}
        return [
            replace(
                line,
                label=f"{name}: {line.label}",
                statistic=statistic,
                detail=statistic == "bottom" and netted.issuperset(line.answers),
            )
            for line, (name, statistic) in zip(lines, found.values(), strict=True)
        ]

    def _scale_mean(self, position: int, items: np.ndarray, sums: list[np.ndarray]) -> Line:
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
            tested = self.number_lines(by_row)[0]
            mean = replace(
                mean, p_values=tested.p_values, effective=tested.effective, variances=tested.variances
            )
        return mean


def _with_everyone(sums: np.ndarray) -> np.ndarray:
    return np.concatenate([sums, sums.sum(axis=-1, keepdims=True)], axis=-1)


def _contrast(figures: np.ndarray, spread: np.ndarray) -> np.ndarray:
    # A constant's spread is rounding error, and so are its gaps.
    spread = np.where(spread > 1e-9 * abs(figures[EVERYONE]), spread, np.inf)
    return (figures - figures[EVERYONE]) / (2 * spread)
