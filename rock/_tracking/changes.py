"""Tests of change between the study and a wave, on effective bases, and paired where people are in both."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

from rock._analysis import significance
from rock._analysis.phrases import answer_words, boxes
from rock._analysis.pooling import People
from rock._base.progress import report
from rock._base.wording import fixed, percent
from rock._data.counts import FEWEST_PEOPLE, cluster_totals, cross_counts, ratio, yes_or_no_items
from rock._data.dataset import Dataset
from rock._data.items import BASKET, Items
from rock._data.schema import Attribute
from rock._tracking.checks import all_items

MEAN = "Mean"

_Z = NormalDist().inv_cdf(1 - significance.LEVEL / 2)
_BEYOND_CHANCE = 3
_LEAST_BASE, _LEAST_HOLDERS = 10, 5
_MOST_FIGURES, _MOST_CLUSTERS = 300, 30


@dataclass(frozen=True, eq=False)
class Side:
    """Rows with their labels and weights. Arrays by cluster have the outliers last."""

    labels: np.ndarray
    weights: np.ndarray
    n_clusters: int
    are_counts: bool = False

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, labels=self.labels[rows], weights=self.weights[rows])

    @cached_property
    def sums(self) -> np.ndarray:
        """(2, clusters + 1): of the weights, scaled so that their unit never matters, and their squares."""
        weights = self.weights if self.are_counts else self.weights / self.weights.mean()
        squares = weights if self.are_counts else weights**2
        return np.array([cluster_totals(self.labels, self.n_clusters, each) for each in (weights, squares)])

    @property
    def sizes(self) -> np.ndarray:
        return cluster_totals(self.labels, self.n_clusters)

    @property
    def shares(self) -> np.ndarray:
        return self.sums[0] / self.sums[0].sum()

    @property
    def effective_base(self) -> float:
        return float(self.sums[0].sum() ** 2 / self.sums[1].sum())

    @property
    def intervals(self) -> np.ndarray:
        """(clusters + 1, 2): Wilson's, on a smaller base where the heavy rows are those of one cluster."""
        shares, heavy = self.shares, self.sums[1] / self.sums[1].sum()
        inflation = ratio(heavy * (1 - shares) ** 2 + (1 - heavy) * shares**2, shares * (1 - shares), 1)
        z = _Z**2 * np.maximum(inflation, 1) / self.effective_base
        reach = np.sqrt(z * shares * (1 - shares) + z**2 / 4)
        return (np.column_stack([shares + z / 2 - reach, shares + z / 2 + reach]) / (1 + z[:, None])).clip(
            0, 1
        )


class Pairs(NamedTuple):
    """The positions on both sides of the same people. If `are_rows`, they are the study's very rows."""

    before: np.ndarray
    after: np.ndarray
    are_rows: bool = False

    @classmethod
    def of(cls, places: np.ndarray, before: Side, after: Side, *, are_rows: bool = False) -> Self:
        """`places` has each new row's position in the study, or -1."""
        found = np.flatnonzero(places >= 0)
        found = found[np.bincount(places[found], minlength=len(before))[places[found]] == 1]
        found = found[:0] if (before.are_counts or after.are_counts) and not are_rows else found
        return cls(places[found], found, are_rows)

    def among(self, before: np.ndarray, after: np.ndarray) -> "Pairs":
        """Within these rising positions of each side."""
        both = np.isin(self.before, before) & np.isin(self.after, after)
        return Pairs(np.searchsorted(before, self.before[both]), np.searchsorted(after, self.after[both]))

    def crossed(self, before: Side, after: Side, *, weighted: bool = False) -> np.ndarray:
        """People by their cluster in the study and in the wave, or their weights in the wave."""
        shape, weights = (before.n_clusters,) * 2, after.weights[self.after] if weighted else None
        return cross_counts(before.labels[self.before], after.labels[self.after], shape, weights)

    def agree(self, before: Side, after: Side) -> bool:
        """Whether more stay in their cluster than strangers would."""
        table, count = self.crossed(before, after), max(1, len(self.after))
        chance = table.sum(axis=0) @ table.sum(axis=1) / count**2
        return table.trace() - count * chance > _BEYOND_CHANCE * np.sqrt(count * chance * (1 - chance))


NO_PAIRS = Pairs(np.empty(0, int), np.empty(0, int))


class Move(NamedTuple):
    """A share or a `MEAN` of one cluster on both sides. Only what `is_told` may reach others.

    `answer` has the `answers` in words. Those are several for an end of a scale.
    """

    cluster: int
    question: str
    title: str
    answer: str
    answers: tuple[str, ...]
    is_share: bool
    is_held_back: bool
    is_told: bool
    before: float
    after: float
    p_value: float

    @property
    def size(self) -> float:
        """From 0 to 1: the change in a share, or that in a mean as a part of the larger mean."""
        gap = abs(self.after - self.before)
        return gap if self.is_share else gap / (max(abs(self.before), abs(self.after), gap) or 1)

    @property
    def texts(self) -> list[str]:
        """Both figures, and the change."""
        figures, gap = (self.before, self.after), self.after - self.before
        if self.is_share:
            return [*map(percent, figures), points(gap)]
        places = 2 if max(map(abs, figures)) < 100 else 0
        return [*(fixed(figure, places) for figure in figures), "+−"[gap < 0] + fixed(abs(gap), places)]


def points(change: float) -> str:
    """A difference of shares, as in ``+3.1``."""
    text = fixed(100 * abs(change), 1)
    return text if text == "0.0" else f"{'+' if change > 0 else '−'}{text}"


def p_text(p_value: float) -> str:
    return "–" if np.isnan(p_value) else "<0.001" if p_value < 0.001 else fixed(p_value, 3)


def share_p_values(before: Side, after: Side, pairs: Pairs) -> np.ndarray:
    """Fisher's exact test of each cluster's share on the effective counts, or with pairs `change`."""
    if len(pairs.after):
        numbers = [*range(before.n_clusters), -1]
        return np.array(
            [change(before.labels == n, after.labels == n, before, after, pairs)[2] for n in numbers]
        )
    holders, squared = np.stack([before.sums, after.sums], axis=-1)
    found = significance.share_p_values(holders, holders.sum(axis=0), squared, squared.sum(axis=0))
    return np.nan_to_num(found[:, 1], nan=1)


def change(
    old: np.ndarray, new: np.ndarray, before: Side, after: Side, pairs: Pairs = NO_PAIRS
) -> tuple[float, float, float, float]:
    """Both weighted means, the p-value of their difference, and the smaller effective base. NaN is no answer.

    The variance is the larger of the linearised one and the pooled one on Kish's bases, less the covariance
    of the people who are on both sides. If all are, and the figures are yes or no, this is McNemar's test.
    """
    from scipy.special import stdtr

    means, variances, bases, errors, parts = [], [], [], [], []
    for figures, side in ((old, before), (new, after)):
        weights = side.weights * ~np.isnan(figures)
        if not (total := weights.sum()):
            return np.nan, np.nan, np.nan, 0.0
        figures, shares = np.nan_to_num(figures).astype(float), weights / total
        squares = shares / total if side.are_counts else shares**2
        means.append(float(shares @ figures))
        gaps = figures - means[-1]
        variances.append(shares @ gaps**2)
        bases.append(1 / squares.sum())
        errors.append(squares @ gaps**2)
        parts.append(np.sqrt(squares) * gaps)
    gap, inverse = abs(means[1] - means[0]), 1 / bases[0] + 1 / bases[1]
    variance = max(sum(errors), np.average(variances, weights=bases) * inverse)
    if sum(errors):
        variance *= max(0, 1 - 2 * (parts[0][pairs.before] @ parts[1][pairs.after]) / sum(errors))
    variance += gap**2 / min(bases)  # Under the hypothesis, the gap itself is chance.
    if all(np.isin(each[~np.isnan(each)], (0, 1)).all() for each in (old, new)):
        gap = max(0, gap - inverse / 2)
    p_value = (
        2 * stdtr(max(1, sum(bases) - 2), -gap / np.sqrt(variance)) if gap > 1e-12 * abs(means[0]) else 1
    )
    return means[0], means[1], float(p_value), min(bases)


def moves(
    study: Dataset, wave: Dataset, before: Side, after: Side, pairs: Pairs, unused: Collection[str]
) -> list[Move]:
    """Each answer's share, and each scale's and number's mean, within each of the first clusters."""
    found, people = [], (People.of(study), People.of(wave))
    clusters = range(min(before.n_clusters, _MOST_CLUSTERS))
    members = [[replace(s, weights=s.weights * (s.labels == n)) for s in (before, after)] for n in clusters]
    for figure, old, new in _figures(study, wave, unused):
        report("Looking for change within the segments", 0)
        persons = [
            own.among(~np.isnan(figures), side.labels % (side.n_clusters + 1), side.n_clusters + 1)
            for own, figures, side in zip(people, (old, new), (before, after), strict=True)
        ]
        for cluster, sides in enumerate(members):
            was, now, p_value, base = change(old, new, sides[0], sides[1], pairs)
            rarer = min((was + now) / 2, 1 - (was + now) / 2) if figure.answer != MEAN else 1
            if base >= _LEAST_BASE and rarer * base >= _LEAST_HOLDERS:
                is_told = figure.is_told and min(each[cluster] for each in persons) >= FEWEST_PEOPLE
                found.append(
                    figure._replace(cluster=cluster, is_told=is_told, before=was, after=now, p_value=p_value)
                )
    return found


def told_items(rows: Dataset, items: Items) -> np.ndarray:
    """bool (items,): those that are neither rare among these rows nor of a personal column."""
    personal = [column.name for column in rows.columns if column.is_personal]
    return ~People.of(rows).rare_items(items) & ~np.isin(items.vocabulary.item_attributes, personal)


def _points(items: Items, scale: Attribute) -> np.ndarray:
    """float (rows,), with NaN for an answer that is off the scale."""
    own = np.flatnonzero(items.vocabulary.item_attributes == scale.name)
    own = own[np.isin(items.vocabulary.values[own], scale.order)]
    held = items.matrix[:, own]
    figures = np.array([scale.points[value] for value in items.vocabulary.values[own]], float)
    return np.where(np.diff(held.indptr) > 0, held @ figures, np.nan)


def _figures(
    study: Dataset, wave: Dataset, unused: Collection[str]
) -> Iterator[tuple[Move, np.ndarray, np.ndarray]]:
    """What a figure is, and each row's on both sides."""
    ours = all_items(study)
    theirs, vocabulary = all_items(wave).in_vocabulary(ours.vocabulary), ours.vocabulary
    personal = {column.name for column in study.columns if column.is_personal}

    def figure(name: str, title: str, answer: str, is_share: bool, is_told: bool = True) -> Move:
        is_held_back = name not in study.items.vocabulary.attributes
        is_told = is_told and name not in personal
        return Move(0, name, title, answer, (answer,), is_share, is_held_back, is_told, 0, 0, 1)

    for each, title in list(zip(vocabulary.described, vocabulary.titles, strict=True))[:_MOST_FIGURES]:
        if each.name in theirs.numbers and each.name in ours.numbers and each.name not in unused:
            yield (
                figure(each.name, title, MEAN, each.is_share),
                ours.numbers[each.name],
                theirs.numbers[each.name],
            )
        elif each.is_scale and len(each.order) > 2 and each.name not in unused:
            old, new = (_points(items, each) for items in (ours, theirs))
            yield figure(each.name, title, MEAN, False), old, new
            for box in (box for box in boxes(each) if box[1:]):
                ends = [each.points[answer] for answer in box]
                was, now = (np.where(np.isnan(own), np.nan, np.isin(own, ends)) for own in (old, new))
                yield figure(each.name, title, answer_words(each, box), True)._replace(answers=box), was, now
    if (bought := study.purchases) and wave.purchases:
        for name, title in (
            ("spend", f"{bought.called('spend')} per {bought.row}"),
            ("trips", bought.terms.frequency),
        ):
            old, new = getattr(bought, name), getattr(wave.purchases, name)
            if old is not None and new is not None:
                yield figure(title, title.capitalize(), MEAN, False), old, new
    skipped = [*unused, *ours.numbers]
    is_basket = vocabulary.item_attributes == BASKET
    is_open = ~np.isin(vocabulary.item_attributes, skipped) & ~(
        is_basket & np.isin(vocabulary.values, skipped)
    )
    is_told, of_all = (
        told_items(study, ours),
        yes_or_no_items(ours) & vocabulary.exclusive[vocabulary.attribute_of],
    )
    tested = np.flatnonzero(is_open)[np.argsort(-ours.counts[is_open], kind="stable")[:_MOST_FIGURES]]
    tables = [(items.matrix.tocsc(), items.answered.tocsc()) for items in (ours, theirs)]
    for item in vocabulary.in_display_order(tested):
        owner, value, is_of_all = (
            vocabulary.attribute_of[item],
            vocabulary.values[item],
            (of_all | is_basket)[item],
        )
        old, new = (
            np.where(answered[:, [owner]].toarray() | is_of_all, held[:, [item]].toarray(), np.nan)[:, 0]
            for held, answered in tables
        )
        yield (
            figure(vocabulary.attributes[owner], vocabulary.titles[owner], value, True, is_told[item]),
            old,
            new,
        )
