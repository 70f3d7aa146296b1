"""Works out the questions and lines of the profile table from a solution's counts."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import sparse

from rock._analysis import significance
from rock._analysis.phrases import boxes, nets
from rock._analysis.pooling import POOLED, People
from rock._analysis.questions import EVERYONE, Line, Question, Statistic
from rock._base.bidi import without_overrides
from rock._data.counts import FEWEST_PEOPLE, Counts, quantile, ratio
from rock._data.items import BASKET

# A question lists its commonest values up to these limits, which bound the memory for huge catalogues.
_MOST_VALUES, _MOST_CELLS = 20_000, 2_000_000
_YEARS = (1800, 2100)
_BOXES = {1: "", 2: " two", 3: " three"}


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
        if len(self._vocabulary) * self._n_groups <= _MOST_CELLS:  # Sparse rows are slow to pick.
            self._holders = [each.toarray() for each in self._holders]
        self._bases = [each.bases[: self._n_groups].T for each in sums]
        self._all_bases = [*map(_with_everyone, self._bases)]
        self._effective = ratio(self._all_bases[1] ** 2, self._all_bases[2], 0)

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
        sums = [
            each[listed] if isinstance(each, np.ndarray) else each[listed].toarray() for each in self._holders
        ]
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
        bases, unlisted = self._all_bases[0][position], np.count_nonzero(shares) - len(listed)
        effective = self._effective[position]
        return Question(attribute, title, lines, bases, self._held_back, 0.0, int(unlisted), effective)

    def _people_in_base(self, position: int, items: np.ndarray) -> np.ndarray:
        if self._people.persons is None:
            return self._all_bases[self._observed][position]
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
        holds, bases = self._holds(rare), self._all_bases[1][position]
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
        shares = ratio(_with_everyone(sums[1]), self._all_bases[1][position]).round(12)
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
