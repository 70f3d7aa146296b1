"""What sets a cluster apart, ranked by the size of its gap from everyone."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from rock._analysis.pooling import People
from rock._analysis.questions import Question, Tabulator
from rock._base.bidi import without_overrides
from rock._data.counts import Counts, tick_boxes, yes_or_no_items
from rock._data.schema import Attribute

# A gap is worth a sentence if it is this wide, or else if the value is several times as common.
_WIDE_GAP, _LEAST_GAP, _HIGH_LIFT = 0.05, 0.01, 2
_CANDIDATES = 200
_LEAST_AT_END = 1 / 3
# What a cluster lacks, the middle of a scale, and what only a minority says, all tell a reader less.
_ABSENCE, _MIDDLE, _MINORITY = 1 / 3, 0.6, 0.7

Form = Literal["answer", "item", "scale", "number"]
"""One answer of several, an item or ticked box, the position on a scale, or the mean of a number."""


class Trait(NamedTuple):
    """One way in which a cluster differs.

    Attributes
    ----------
    value : the answer or item; empty for scales and numbers, which have their `question`.
    higher : whether the cluster's share or mean is above everyone's; on a scale, nearer its top.
    typical : whether it holds for the cluster as a whole, and not just by comparison.
    people : how many the cluster's figure rests on.
    strength : the gap, less where few answered or where the trait tells little.
    end_grows : for a scale, whether the end that it leans to is clearly fuller, or only the other emptier.
    share, overall, base : of the value in the cluster and in everyone, and the rows that answered.
    """

    form: Form
    attribute: Attribute
    title: str
    value: str
    higher: bool
    typical: bool
    strength: float
    share: float = np.nan
    overall: float = np.nan
    base: int = 0
    question: Question | None = None
    end_grows: bool = False
    people: float = 0

    @property
    def end(self) -> tuple[str, ...]:
        """The answers at the end of a scale that the cluster leans to."""
        return self.attribute.ends[self.higher]

    @property
    def other_end(self) -> tuple[str, ...]:
        return self.attribute.ends[not self.higher]


class TraitFinder:
    """Ranks the traits of any cluster among one set of counts. No item that is `untold` is a trait."""

    def __init__(self, counts: Counts, people: People, untold: np.ndarray) -> None:
        self._people = people.sums(counts)
        self._counts, vocabulary = counts, counts.items.vocabulary
        questions = Tabulator(counts, people).questions(only_ordered=True)
        self._means = [(question, line) for question in questions if (line := question.line("mean"))]
        self._positions = {name: position for position, name in enumerate(vocabulary.attributes)}
        self._is_item = yes_or_no_items(counts.items)
        self._worth = np.ones(len(vocabulary))
        for question, _ in self._means:
            position, spoken_for = self._positions[question.attribute.name], question.attribute.summarised
            for item in range(*np.searchsorted(vocabulary.attribute_of, [position, position + 1])):
                self._worth[item] = 0 if vocabulary.values[item] in spoken_for else _MIDDLE
        self._worth[untold] = 0

    def traits(self, cluster: int, most: int) -> list[Trait]:
        """The strongest first, and one for each question that takes a single answer."""
        found = sorted([*self._of_values(cluster), *self._of_means(cluster)], key=lambda one: -one.strength)
        firsts: dict[tuple[str, str], Trait] = {}
        for trait in found:
            firsts.setdefault((trait.attribute.name, trait.value if trait.form == "item" else ""), trait)
        return list(firsts.values())[:most]

    def _of_values(self, cluster: int) -> Iterator[Trait]:
        counts, vocabulary = self._counts, self._counts.items.vocabulary
        shares, overall = counts.shares(cluster), counts.overall
        gaps, bases = shares - overall, counts.plain.bases[cluster, vocabulary.attribute_of]
        common = (gaps >= _WIDE_GAP) | ((gaps >= _LEAST_GAP) & (shares >= _HIGH_LIFT * overall))
        people = self._people.bases[cluster, vocabulary.attribute_of]
        common &= self._people.holders[[cluster]].toarray()[0] >= self._least_people(cluster)
        rare = (gaps <= -_WIDE_GAP) & (people >= self._least_people(cluster))
        worth = np.select([rare, self._is_item | (shares >= 0.5)], [_ABSENCE, 1], _MINORITY) * self._worth
        strengths = ((common | rare) * worth * np.abs(gaps) * np.sqrt(counts.answered(cluster))).round(9)
        candidates = np.flatnonzero(strengths)
        for item in candidates[np.argsort(-strengths[candidates], kind="stable")[:_CANDIDATES]]:
            position = vocabulary.attribute_of[item]
            yield Trait(
                "item" if self._is_item[item] else "answer",
                vocabulary.described[position],
                vocabulary.titles[position],
                without_overrides(vocabulary.values[item]),
                higher=bool(common[item]),
                typical=bool(common[item] == (shares[item] >= 0.5)),
                people=float(people[item]),
                strength=float(strengths[item]),
                share=float(shares[item]),
                overall=float(overall[item]),
                base=int(bases[item]),
            )

    def _of_means(self, cluster: int) -> Iterator[Trait]:
        counts, group = self._counts, cluster % len(self._counts.sizes)
        for question, mean in self._means:
            attribute = question.attribute
            gap = float(mean.contrast[group]) * (-1 if attribute.counts_down else 1)
            if not abs(gap) >= _WIDE_GAP or mean.people[group] < self._least_people(cluster):
                continue
            typical = attribute.is_number or _most_lean(question, group, higher=gap > 0)
            answered = counts.weighted.bases[group, self._positions[attribute.name]] / counts.totals[group]
            # In standard deviations a small cluster can lie any distance away; a share's gap ends at 1.
            strength = np.tanh(abs(gap)) * np.sqrt(answered) * (1 if typical else _MINORITY)
            yield Trait(
                "number" if attribute.is_number else "scale",
                attribute,
                question.title,
                "",
                higher=gap > 0,
                typical=typical,
                people=float(mean.people[group]),
                strength=round(float(strength), 9),
                question=question,
                end_grows=_end_grows(question, group, higher=gap > 0),
            )

    def _least_people(self, cluster: int) -> float:
        """One person's own value says nothing of the others."""
        return min(2, self._people.totals[cluster])


def _end_grows(scale: Question, group: int, *, higher: bool) -> bool:
    top, bottom = scale.line("top"), scale.line("bottom")
    if top is None or bottom is None:
        return False
    own, other = (top, bottom) if higher else (bottom, top)
    return bool(own.contrast[group] >= min(_WIDE_GAP, -other.contrast[group]))


def _most_lean(scale: Question, group: int, *, higher: bool) -> bool:
    """Whether most answers lie on that side of the scale's middle, and not nearly all just beside it."""
    end = scale.line("top" if higher else "bottom")
    if end is not None and end.figures[group] < _LEAST_AT_END:
        return False
    order = [without_overrides(answer) for answer in scale.attribute.order]
    half = len(order) // 2
    side = order[len(order) - half :] if higher else order[:half]
    return (
        sum(line.figures[group] for line in scale.lines if line.statistic == "share" and line.label in side)
        > 0.5
    )


def skipped_shares(counts: Counts, cluster: int) -> tuple[float, float]:
    """The share of questions that a cluster left blank, and that everyone did. Items are never blank."""
    asked = counts.items.vocabulary.exclusive & ~tick_boxes(counts.items)
    if not asked.any() or not counts.totals[cluster]:
        return 0.0, 0.0
    bases = counts.weighted.bases[:, asked].mean(axis=1)
    own, usual = 1 - bases[cluster] / counts.totals[cluster], 1 - bases.sum() / counts.totals.sum()
    return max(0.0, round(float(own), 9)), max(0.0, round(float(usual), 9))
