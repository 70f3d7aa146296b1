"""Labels a wave and the study by one rule, which uses only the questions that both have."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from rock._analysis.judged import judged_rows
from rock._base.caching import cached_while_alive
from rock._base.errors import RockError
from rock._base.messages import Message, Setting
from rock._base.wording import percent
from rock._cluster.assignment import cross_validated
from rock._cluster.learned_rules import LogisticRule, RuleWithExceptions, row_digests
from rock._cluster.rules import Rule
from rock._data.dataset import Dataset
from rock._data.filters import Filter
from rock._data.items import Items
from rock._data.sampling import draw_sample
from rock._io.infer.personal_words import PERSON_ID, plain
from rock._model.agreement import general_rule
from rock._model.labelling import Findings, label_rows
from rock._model.model import Model
from rock._model.simulation import columns_of_items
from rock._solution.fitting import rule_to_save
from rock._solution.solution import Solution, derived
from rock._tracking.changes import Move, Pairs, Side, moves, share_p_values
from rock._tracking.checks import objections
from rock._tracking.doubts import Doubt, on_items, on_period
from rock._tracking.holding import Holding, holding
from rock._tracking.matching import NO_ANSWER, UNMATCHED, Match, too_few
from rock._tracking.reading import Reader, excluded_by, replayable
from rock._tracking.wave import Wave

# With under half of the questions, a wave needs this many and this agreement, as a typing tool would have.
_FEWEST_QUESTIONS, _LEAST_AGREEMENT = 5, 0.75
_MOST_LEARNED_ROWS, _CLEAR_LEAD = 10_000, 0.02


class Terms(NamedTuple):
    """A rule that does without the `lacking` columns, and how often it gives a row its cluster."""

    rule: Rule
    lacking: frozenset[str]
    agreement: float


@dataclass(frozen=True, eq=False)
class Comparison:
    """One wave beside the study. It holds no name of a cluster.

    Attributes
    ----------
    before, after : the labels and weights of the study's rows on like terms, and of the wave's.
    pairs : the positions in both of the rows that are the same people.
    sample, sampled : as many of the wave's rows as are held easily, and their positions in `after`.
    excluded : how many rows the `filters` excluded.
    unknown : the products that the study does not know, most bought first.
    columns : the headings of the wave's lines.
    """

    solution: Solution
    wave: Wave
    terms: Terms
    matches: list[Match]
    before: Side
    after: Side
    pairs: Pairs
    sample: Dataset
    sampled: np.ndarray
    filters: list[Filter]
    excluded: int
    unknown: list[str]
    columns: list[str]
    doubts: list[Doubt]

    @property
    def reach(self) -> float:
        """How far a share may have moved without any change in the people."""
        return sum(doubt.reach for doubt in self.doubts)

    @property
    def agreement(self) -> float:
        """Of the rule with the study's own labels, which the study's very rows keep."""
        return 1.0 if self.is_own else self.terms.agreement

    @property
    def is_own(self) -> bool:
        return not self.terms.lacking and self.pairs.are_rows and len(self.pairs.after) == len(self.after)

    @property
    def unmatched(self) -> list[str]:
        """Of what formed the clusters: the questions that are not used, and the answers that match none."""
        forming = [match for match in self.matches if match.forms]
        answers = [
            f"{match.question} = {answer.text}"
            for match in forming
            for answer in match.answers
            if answer.how in (UNMATCHED, NO_ANSWER)
        ]
        return [*(match.question for match in forming if not match.is_used), *answers, *self.unknown]

    @cached_property
    def p_values(self) -> np.ndarray:
        """By cluster with the outliers last, before any correction."""
        return share_p_values(self.before, self.after, self.pairs)

    @cached_property
    def moves(self) -> list[Move]:
        """Every test of a figure within a cluster, before any correction."""
        study, rows = self.solution.dataset, judged_rows(len(self.before), self.solution.dataset)
        unused = {match.question for match in self.matches if not match.is_used}
        sides = self.before.take(rows), self.after.take(self.sampled)
        return moves(study.take(rows), self.sample, *sides, self.pairs.among(rows, self.sampled), unused)

    @cached_property
    def holding(self) -> Holding:
        study, rows = self.solution.dataset, judged_rows(len(self.before), self.solution.dataset)
        ours, theirs = (on_terms(study, each, self.terms.lacking) for each in (study.take(rows), self.sample))
        is_own = np.zeros(len(theirs), int)
        is_own[self.pairs.among(rows, self.sampled).after] = self.pairs.are_rows
        sides = self.before.take(rows), self.after.take(self.sampled)
        return holding(self.solution, ours, theirs, *sides, is_own)


def compare(solution: Solution, wave: Wave, reader: Reader) -> Comparison:
    study, rows = solution.dataset, reader.rows(wave)
    filters, doubts = replayable(study, wave, rows)
    if not (is_in := excluded_by(rows.sample, filters) < 0).any():
        raise RockError("The study's filters leave none of its rows. Check that this is the right file.")
    matches, terms = _settled(solution, wave, rows.matches, rows.sample.take(is_in))
    model = Model("", {}, ("",) * solution.n_clusters, study.settings, study.items.vocabulary, terms.rule)
    findings, unseen, parts, start = Findings.none(model), terms.rule, [], 0
    is_own = np.zeros(len(study), bool)
    for chunk, _ in rows.chunks():
        if rows.matches:
            labels = _labels(terms, study, chunk)
        else:
            labels, found = label_rows(model, chunk)
            findings.add(found)
        if isinstance(unseen, RuleWithExceptions):
            unseen = unseen.drop_exceptions(chunk.items)
        own = np.full(len(chunk), -1) if terms.lacking else _same_rows(study, chunk, start)
        labels[own >= 0], is_own[own[own >= 0]] = solution.labels[own[own >= 0]], True
        places = own if (own >= 0).any() else _same_people(study, chunk)
        kept = excluded_by(chunk, filters) < 0
        parts.append((kept, labels[kept].astype(np.int32), chunk.items.row_weights[kept], places[kept]))
        start += len(chunk)
    kept, labels, weights, places = map(np.concatenate, zip(*parts, strict=True))
    if not weights.any():
        raise RockError("None of its rows has a weight above 0. Check the weight", Setting("weight"), ".")
    # A fitted row that the rule would misplace keeps its place only if the wave has it too. Otherwise the
    # rule's own errors would pass for change.
    rule = terms.rule
    if isinstance(rule, RuleWithExceptions) and isinstance(unseen, RuleWithExceptions):
        shared = ~np.isin(rule.digests, unseen.digests)
        rule = replace(rule, digests=rule.digests[shared], places=rule.places[shared])
    reference = np.where(is_own, solution.labels, _labels(terms._replace(rule=rule), study, study))
    sample, k = rows.sample, solution.n_clusters
    before = Side(reference, study.items.row_weights, k, study.items.weights_are_counts)
    after = Side(labels, weights, k, sample.items.weights_are_counts)
    if (sample.weights is None) != (study.weights is None) and not before.are_counts:
        if sample.weights is None:
            before = replace(before, weights=np.ones(len(study)))
            said = Message("It has no weight", Setting("weight"), ", so both sides are unweighted.")
            doubts.append(Doubt(said))
        elif not wave.options.weight:
            said = Message(
                "It is weighted and the study is not. Name its weight", Setting("weight"), " to confirm it."
            )
            doubts.append(
                Doubt(said, np.abs(after.shares - replace(after, weights=np.ones(len(after))).shares).max())
            )
    if not rows.matches:
        doubts += [*on_items(study, sample, findings), *on_period(study, sample)]
    pairs = Pairs.of(places, before, after, are_rows=bool(is_own.any()))
    if not (pairs.are_rows or study.settings.customer_column or pairs.agree(before, after)):
        pairs = Pairs.of(places[:0], before, after)  # Each wave has numbered its own rows.
    drawn = np.flatnonzero(kept[rows.positions])
    drawn = drawn[judged_rows(len(drawn), study)]
    unknown = sorted(findings.unknown_products, key=lambda name: -findings.unknown_products[name])
    return Comparison(
        solution,
        wave,
        terms,
        matches,
        before,
        after,
        pairs,
        sample.take(drawn),
        (np.cumsum(kept) - 1)[rows.positions[drawn]],
        filters,
        int((~kept).sum()),
        unknown or [label for label, _ in findings.commonest_unseen(100)],
        list(next(rows.chunks()).typed().columns),
        [*map(Doubt, rows.notes), *doubts],
    )


def on_terms(study: Dataset, rows: Dataset, lacking: Collection[str]) -> Items:
    """Their items in the study's vocabulary, without those of the lacking columns."""
    vocabulary = study.items.vocabulary
    used = np.flatnonzero(~np.isin(columns_of_items(vocabulary, study.settings), list(lacking)))
    numbers = {name: own for name, own in rows.items.numbers.items() if name not in lacking}
    return replace(rows.items.in_vocabulary(vocabulary).only(used), numbers=numbers)


@derived
def terms_of(solution: Solution, lacking: frozenset[str]) -> Terms:
    """The solution's own rule, unless one that is learned from the other questions clearly agrees more."""
    study, full = solution.dataset, rule_to_save(solution)
    rows = draw_sample(len(study), _MOST_LEARNED_ROWS, 0)
    items, labels = on_terms(study, study, lacking).take(rows), solution.labels[rows]
    own, agreement = Terms(general_rule(full), lacking, 0.0), 0.0
    if not isinstance(own.rule, LogisticRule):
        agreement = float(np.mean(_labels(own, study, study) == solution.labels))
        if not lacking or agreement > 1 - _CLEAR_LEAD:
            return Terms(own.rule if lacking else full, lacking, agreement)
    learned = (
        cross_validated(labels, lambda s: LogisticRule.trained(items.take(s), labels[s]).label(items)) or 0
    )
    if not lacking:
        return Terms(full, lacking, learned)
    if agreement and learned < agreement + _CLEAR_LEAD:
        return own._replace(agreement=agreement)
    return Terms(LogisticRule.trained(items, labels), lacking, learned)


def _labels(terms: Terms, study: Dataset, rows: Dataset) -> np.ndarray:
    return np.array(terms.rule.label(on_terms(study, rows, terms.lacking) if terms.lacking else rows))


def _settled(
    solution: Solution, wave: Wave, matches: list[Match], sample: Dataset
) -> tuple[list[Match], Terms]:
    """With the questions set aside that the answers speak against. Raises if too few are left."""
    study = solution.dataset

    def terms() -> Terms:
        forming = [match for match in matches if match.forms]
        lacking = frozenset(match.question for match in forming if not match.is_used)
        is_short, shared = 2 * len(lacking) > len(forming), len(forming) - len(lacking)
        if is_short and shared < _FEWEST_QUESTIONS:
            raise too_few(matches)
        found = terms_of(solution, lacking)
        if is_short and found.agreement < _LEAST_AGREEMENT:
            raise too_few(matches, f": they put only {percent(found.agreement)} in their own segment")
        return found

    if matches:
        rows, drawn = judged_rows(len(study), study), sample.take(judged_rows(len(sample), study))
        ours = study.take(rows)
        found = objections(ours, _labels(terms(), study, ours), drawn, _labels(terms(), study, drawn))
        accepted = {each.question.casefold() for each in wave.corrections if each.accept}
        matches = [
            m if m.question.casefold() in accepted else m.set_aside(found.get(m.question)) for m in matches
        ]
    return matches, terms()


@cached_while_alive
def _digests(rows: Dataset) -> np.ndarray:
    return row_digests(rows.items)


def _same_rows(study: Dataset, chunk: Dataset, start: int) -> np.ndarray:
    """Where a chunk is a part of the study's own file, each row's position in the study. Otherwise -1."""
    whole, ours, digests = study.whole, _digests(study.whole), row_digests(chunk.items)
    for at in (whole.row_ids.get_indexer(chunk.row_ids), np.arange(start, start + len(chunk))):
        if at.min() >= 0 and at.max() < len(whole) and len(at) > 1 and (ours[at] == digests).all():
            return study.row_ids.get_indexer(whole.row_ids[at])
    return np.full(len(chunk), -1)


def _same_people(study: Dataset, chunk: Dataset) -> np.ndarray:
    """The position in the study of each row's id, or -1. An id that several rows have names nobody."""
    ours, theirs, name = study.row_names, chunk.row_names, study.settings.id_column
    if study.settings.customer_column is None and study.layout != "series":
        name = name or next((n for n in study.plans if PERSON_ID.fullmatch(plain(n.replace("_", " ")))), None)
        if study.line_numbers is None or name not in study.original or name not in chunk.original:
            return np.full(len(chunk), -1)
        ours, theirs = (_ids(each.original[name][each.row_of_line >= 0]) for each in (study, chunk))
    once = np.flatnonzero(~ours.duplicated(keep=False) & (ours != ""))
    return np.append(once, -1)[ours[once].get_indexer(theirs)]


def _ids(cells: pd.Series) -> pd.Index:
    return pd.Index(cells.fillna("").str.strip().str.replace(r"^0+(?=\d+$)|\.0+$", "", regex=True))
