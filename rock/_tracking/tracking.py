"""A solution's waves together: the tests corrected for their number, and the tables and sentences on them."""

from collections.abc import Iterator, MutableMapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rock._analysis.naming import names_of
from rock._analysis.phrases import capital, phraser
from rock._analysis.significance import LEVEL, holm
from rock._base.errors import RockError
from rock._base.messages import Message, unnamed, worded
from rock._base.wording import counted, listed, named, percent, quoted
from rock._model.agreement import LOW_AGREEMENT
from rock._solution.contingency import OUTLIERS
from rock._solution.solution import Solution
from rock._tracking.changes import MEAN, Move
from rock._tracking.comparing import Comparison, compare
from rock._tracking.doubts import beyond
from rock._tracking.holding import COMES_BACK, DISSOLVES
from rock._tracking.matching import NEW, NO_ANSWER, REWORDED, SAME, UNMATCHED, on_unused
from rock._tracking.reading import Reader
from rock._tracking.wave import Wave

STUDY = "Study"

_CLEAR_FALL, _LONGEST_LABEL = 0.15, 60
_CLEAR, _AS_BEFORE, _WEAKER, _LOST = "clear", "blurred, as before", "less clear than before", "not found"


class WaveResult(NamedTuple):
    """One wave. `shares`, `reference_shares` and `p_values` have a figure for each cluster.

    Attributes
    ----------
    rows : those that the study's filters leave.
    shares : weighted, and of all these rows, outliers included.
    reference_shares : the study's own, by the same rule and the same questions.
    p_values : of the difference, corrected for the number of clusters and waves. NaN where a significant
        one may come from how the wave was collected, which the warnings then explain.
    agreement : how often that rule gives the study's rows their own clusters.
    unmatched : of what formed the clusters, the questions that are not used, and what matches nothing.
    labels : each row's cluster, or -1.
    """

    name: str
    rows: int
    shares: list[float]
    reference_shares: list[float]
    p_values: list[float]
    agreement: float
    unmatched: list[str]
    labels: np.ndarray


def comparisons(
    solution: Solution, waves: Sequence[Wave], known: MutableMapping[Wave, Comparison] | None = None
) -> tuple[Comparison, ...]:
    """`known` keeps those of this solution from one call to the next. An error names its wave."""
    known = {} if known is None else known
    with Reader(solution.dataset) as reader:
        for wave in (wave for wave in waves if wave not in known):
            try:
                known[wave] = compare(solution, wave, reader)
            except RockError as error:
                error.args = (Message(f"The wave {quoted(wave.name)} is refused. ", error),)
                raise
    return tuple(known[wave] for wave in waves)


@dataclass(frozen=True, eq=False, repr=False)
class Tracked:
    """Shares are weighted, and every p-value is corrected by Holm's method for the tests in its table."""

    solution: Solution
    compared: tuple[Comparison, ...]

    @property
    def names(self) -> list[str]:
        """The clusters' names."""
        return names_of(self.solution)

    @property
    def waves(self) -> list[WaveResult]:
        """For each wave its `name`, `rows`, `shares`, `reference_shares`, `p_values`, `labels` and more."""
        return [
            WaveResult(
                each.wave.name,
                len(each.after),
                each.after.shares[:-1].tolist(),
                each.before.shares[:-1].tolist(),
                self.p_values_of(each)[:-1].tolist(),
                each.agreement,
                each.unmatched,
                each.after.labels,
            )
            for each in self.compared
        ]

    @property
    def shares(self) -> pd.DataFrame:
        """Each cluster's share by wave with its 95% interval, and the study's on like terms."""
        headings = ["Rows", "Share", "Low", "High", STUDY, "Change", "p"]
        lines = []
        for each in self.compared:
            new, old = each.after.shares, each.before.shares
            figures = (each.after.sizes, new, *each.after.intervals.T, old, new - old, self.p_values_of(each))
            lines += [
                (each.wave.name, n, self.name_of(n), *(own[n] for own in figures)) for n in self.numbers
            ]
        return pd.DataFrame(lines, columns=["Wave", "Cluster", "Name", *headings])

    @property
    def changes(self) -> pd.DataFrame:
        """The answers and held-back columns that moved significantly within a cluster."""
        headings = ["Question", "Answer", "Held back", STUDY, "Now", "p"]
        lines = [
            (each.wave.name, m.cluster, self.name_of(m.cluster), m.title, m.answer, m.is_held_back, *m[-3:])
            for each in self.compared
            for m in self.moves_of(each)
        ]
        return pd.DataFrame(lines, columns=["Wave", "Cluster", "Name", *headings])

    @property
    def transitions(self) -> pd.DataFrame:
        """Where ids repeat, people by their cluster in the study and in the wave, as shares of the former."""
        lines = []
        for each in self.panels:
            people, weights = (each.pairs.crossed(each.before, each.after, weighted=w) for w in (False, True))
            lines += [
                (
                    each.wave.name,
                    self.name_of(a),
                    self.name_of(b),
                    people[a, b],
                    weights[a, b] / weights[a].sum(),
                )
                for a in self.numbers
                for b in self.numbers
                if weights[a].any()
            ]
        return pd.DataFrame(lines, columns=["Wave", "From", "To", "People", "Share"])

    @property
    def stability(self) -> pd.DataFrame:
        """How well each cluster comes back when a wave is clustered afresh, as a Jaccard overlap."""
        lines = [
            (each.wave.name, number, self.name_of(number), overlap, self.reading_of(each, number))
            for each in self.compared
            for number, overlap in enumerate(each.holding.overlaps)
        ]
        return pd.DataFrame(lines, columns=["Wave", "Cluster", "Name", "Overlap", "Reading"])

    @property
    def matches(self) -> pd.DataFrame:
        """Each question with its column in the wave, and each answer that was not matched as it stood."""
        lines: list[tuple[Any, ...]] = []
        for each in self.compared:
            for match in each.matches:
                lead = each.wave.name, match.question, match.column
                now = match.wording if match.how in (REWORDED, NEW) else ""
                lines.append((*lead, "", "", match.how, match.reason or now, match.forms, None))
                other = (answer for answer in match.answers if answer.how != SAME)
                lines += [(*lead, a.text, a.read_as or "", a.how, "", match.forms, a.rows) for a in other]
        headings = ["Wave", "Question", "Column", "Answer", "Read as", "Match", "Detail", "Forms", "Rows"]
        return pd.DataFrame(lines, columns=headings).astype({"Rows": "Int64"})

    @property
    def warnings(self) -> list[str]:
        """Sentences on what limits each comparison."""
        return [
            Message(f"{each.wave.name}: ", said) for each in self.compared for said in self.warnings_of(each)
        ]

    @property
    def findings(self) -> list[str]:
        """A few sentences on each wave. It clusters each afresh, which takes longest."""
        return [f"{each.wave.name}: {said}" for each in self.compared for said in self.findings_of(each)]

    def to_dict(self) -> dict[str, Any]:
        """What ``rock track --json`` prints."""
        waves, tables = [], {key: getattr(self, key) for key in ("changes", "transitions", "matches")}
        for each, result in zip(self.compared, self.waves, strict=True):
            held, name = each.holding, each.wave.name
            facts = {key: value for key, value in result._asdict().items() if key != "labels"} | {
                "p_values": [*map(_or_none, result.p_values)],
                "intervals": each.after.intervals[:-1].tolist(),
                "sizes": each.after.sizes[:-1].tolist(),
                "outliers": int(each.after.sizes[-1]),
                "excluded": each.excluded,
                "effective_base": each.after.effective_base,
                "paired": len(each.pairs.after),
                "poor_fit": {
                    "share": held.poor[1],
                    "reference_share": held.poor[0],
                    "p_value": _or_none(self.fit_p_value(each)),
                },
                "overlaps": [*map(_or_none, held.overlaps.tolist())],
                "new_segment_share": self.new_share(each) or None,
                "findings": list(self.findings_of(each)),
                "warnings": [worded(said, unnamed) for said in self.warnings_of(each)],
            }
            waves.append(facts | {key: _records(own[own["Wave"] == name]) for key, own in tables.items()})
        return {"rows": len(self.solution.labels), "names": self.names, "waves": waves}

    def name_of(self, number: int) -> str:
        return OUTLIERS if number < 0 else self.names[number]

    @cached_property
    def numbers(self) -> list[int]:
        has_outliers = any(each.before.sizes[-1] or each.after.sizes[-1] for each in self.compared)
        return [*range(self.solution.n_clusters), *([-1] if has_outliers else [])]

    @property
    def panels(self) -> list[Comparison]:
        return [each for each in self.compared if len(each.pairs.after) and not each.pairs.are_rows]

    @cached_property
    def _corrected(self) -> np.ndarray:
        table = np.array([each.p_values for each in self.compared])
        if len(self.numbers) == self.solution.n_clusters == 2:  # One share settles the other.
            return np.column_stack([holm(table[:, 0])] * 2 + [table[:, 2]])
        table[:, self.numbers] = holm(table[:, self.numbers])
        return table

    def p_values_of(self, each: Comparison) -> np.ndarray:
        tests = zip(
            each.after.shares - each.before.shares, self._corrected[self.compared.index(each)], strict=True
        )
        return np.array([beyond(each.reach, *test) for test in tests])

    @cached_property
    def _all_moves(self) -> dict[Comparison, list[Move]]:
        corrected = iter(holm(np.array([move.p_value for each in self.compared for move in each.moves])))
        return {
            each: [m._replace(p_value=float(next(corrected))) for m in each.moves] for each in self.compared
        }

    def moves_of(self, each: Comparison) -> list[Move]:
        """Surest first. Of one question in one cluster, an end of its scale speaks, or what rose."""
        moves = [
            m
            for m in self._all_moves[each]
            if beyond(each.reach, m.size, m.p_value) <= LEVEL and (m.is_told or not self.solution.pooled)
        ]
        schema, kept = self.solution.dataset.schema, dict[tuple[object, ...], Move]()
        for move in sorted(
            moves, key=lambda m: (m.answer == MEAN, not m.answers[1:], m.after < m.before, m.p_value)
        ):
            is_set = move.question not in schema or schema[move.question].is_set
            kept.setdefault((move.cluster, move.question, is_set and move.answer), move)
        return sorted(kept.values(), key=lambda move: move.p_value)

    def label_of(self, move: Move) -> str:
        words, attribute = phraser(self.solution), self.solution.dataset.schema.get(move.question)
        if move.answer == MEAN:
            return capital(f"{words.subjects.of(move.title, _LONGEST_LABEL).text}: mean")
        if attribute is None:
            return capital(str(words.items(move.answers, _LONGEST_LABEL)))
        return capital(str(words.phrase(attribute, move.answers, _LONGEST_LABEL)))

    def fit_p_value(self, each: Comparison) -> float:
        corrected, (old, new) = (
            holm(np.array([one.holding.p_value for one in self.compared])),
            each.holding.poor,
        )
        return beyond(each.reach, new - old, float(corrected[self.compared.index(each)]))

    def new_share(self, each: Comparison) -> float:
        return each.holding.new_share if self.fit_p_value(each) <= LEVEL else 0.0

    def reading_of(self, each: Comparison, number: int) -> str:
        overlap, usual = each.holding.overlaps[number], each.holding.usual[number]
        if np.isnan(overlap):
            return "too few rows to tell"
        if round(overlap, 2) >= COMES_BACK:
            return _CLEAR
        if overlap > usual - _CLEAR_FALL:
            return _AS_BEFORE
        return _WEAKER if overlap > DISSOLVES else _LOST

    def findings_of(self, each: Comparison) -> Iterator[str]:
        yield self.on_shares([each])
        yield self.on_moves(each)
        if each in self.panels:
            yield self.on_panel(each)
        yield from self.on_holding(each)

    def is_in_doubt(self, each: Comparison) -> bool:
        return bool(np.isnan(self.p_values_of(each)[self.numbers]).any())

    def on_shares(self, waves: Sequence[Comparison]) -> str:
        changes = [(e, n) for e in waves for n in self.numbers if self.p_values_of(e)[n] <= LEVEL]
        if not changes:
            if any(map(self.is_in_doubt, waves)):
                return "The shares differ, but that may come from how the data was collected."
            return "No segment's share differs significantly from the study's."
        gaps = {(each, n): each.after.shares[n] - each.before.shares[n] for each, n in changes}
        each, first = max(gaps, key=lambda pair: abs(gaps[pair]))
        # The largest change, and the largest that made up for it.
        opposite = [n for one, n in gaps if one is each and gaps[one, n] * gaps[each, first] < 0]
        said = [
            f"{_quoted(self.name_of(n))} is {'up' if gaps[each, n] > 0 else 'down'} from "
            f"{percent(each.before.shares[n])} to {percent(each.after.shares[n])}"
            for n in [first, *sorted(opposite, key=lambda n: -abs(gaps[each, n]))[:1]]
        ]
        return f"In {each.wave.name}, " * (len(waves) > 1) + ", and ".join(said) + "."

    def on_moves(self, each: Comparison) -> str:
        if not (moves := self.moves_of(each)):
            if any(move.p_value <= LEVEL and move.is_told for move in self._all_moves[each]):
                return "What moved within the segments may come from how the data was collected."
            return "Within the segments, no answer has moved significantly."
        first = moves[0]
        where, what = _quoted(self.name_of(first.cluster)), _quoted(self.label_of(first))
        way = "up" if first.after > first.before else "down"
        return f"Within {where}, {what} is {way} from {first.texts[0]} to {first.texts[1]}."

    def on_panel(self, each: Comparison) -> str:
        table = each.pairs.crossed(each.before, each.after, weighted=True)
        noun = each.sample.row_noun
        both = counted(len(each.pairs.after), *(("person", "people") if noun == "row" else (noun,)))
        stayed = percent(table.trace() / (table.sum() or 1))
        return f"Of the {both} on both sides, {stayed} stayed in their segment."

    def on_holding(self, each: Comparison) -> Iterator[str]:
        (old, new), p_value = each.holding.poor, self.fit_p_value(each)
        figures = f"{percent(new)} are untypical of their segment, against {percent(old)} in the study"
        if np.isnan(p_value):
            yield f"The fit is worse, but that may come from how the data was collected: {figures}."
        else:
            how = "less well than" if p_value <= LEVEL else "about as well as"
            yield f"The segments fit {how} before: {figures}."
        readings = [self.reading_of(each, number) for number in range(self.solution.n_clusters)]
        lost, weak = (
            [_quoted(self.name_of(n)) for n, reading in enumerate(readings) if reading == own]
            for own in (_LOST, _WEAKER)
        )
        if lost:
            yield f"Segmenting from scratch no longer finds {listed(lost, 2)}."
        elif np.isnan(each.holding.overlaps).all():
            yield "The rows are too few to be segmented from scratch."
        elif weak:
            yield f"{listed(weak, 2)} {'are' if weak[1:] else 'is'} {_WEAKER}."
        elif set(readings) == {_CLEAR}:
            yield "Segmenting from scratch finds the same segments."
        else:
            yield "The segments are about as clear as they were in the study."
        if share := self.new_share(each):
            told = [item for item in each.holding.new_items if item.is_told or not self.solution.pooled]
            traits = [f"{quoted(i.caption)} ({percent(i.share)}, against {percent(i.usual)})" for i in told]
            marks = f", marked by {listed(traits)}" if told else ""
            yield f"There is a new segment of about {percent(share)}{marks}."

    def on_terms(self, each: Comparison) -> str:
        """What both sides are labelled by."""
        forming = sum(match.forms for match in each.matches)
        own = f"{percent(each.agreement)} of the study in their own segment"
        if not each.terms.lacking:
            return f"Both sides are labelled by one rule, which puts {own}."
        return (
            f"Both sides are labelled by the {forming - len(each.terms.lacking):,} of {forming:,} "
            f"questions that they share, which put {own}."
        )

    def warnings_of(self, each: Comparison) -> Iterator[str]:
        forming = [match for match in each.matches if match.forms]
        yield from on_unused(forming)
        skipped = {
            m.question: sum(a.rows for a in m.answers if a.how in (UNMATCHED, NO_ANSWER))
            for m in forming
            if m.is_used
        }
        if where := [question for question, count in skipped.items() if count]:
            answers = counted(sum(skipped.values()), "answer matches", "answers match")
            yield f"In {named(where, 3)}, {answers} none of the study's. They count as skipped."
        if each.terms.lacking or each.agreement < LOW_AGREEMENT:
            yield self.on_terms(each)
        yield from (doubt.said for doubt in each.doubts)


def _or_none(figure: float) -> float | None:
    return None if np.isnan(figure) else figure


def _quoted(text: str) -> str:
    return f"“{text.replace('“', '‘').replace('”', '’')}”"


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    table = table.drop(columns="Wave").rename(columns=lambda name: name.lower().replace(" ", "_"))
    return table.astype(object).where(table.notna(), None).to_dict("records")
