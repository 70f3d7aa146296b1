"""A cluster's gaps from everyone, as lines of the profile table under short labels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rock._analysis.claims import HABITS, Claim, Rows
from rock._analysis.commercial import INDICES, REACH, SALES, SHARES, commercial_of
from rock._analysis.naming import THEME, proposals
from rock._analysis.phrases import affirms, capital, is_ranking, is_statement, phraser
from rock._analysis.pooling import POOLED, enough_people, fewest_to_tell, people_by_cluster
from rock._analysis.profile_table import all_questions
from rock._analysis.questions import EVERYONE, Line, Question
from rock._analysis.short_labels import TICKED, words_of
from rock._base.bidi import isolated, without_overrides
from rock._base.wording import counted
from rock._data.counts import ratio
from rock._data.items import BASKET
from rock._data.purchases import NO_CATEGORY, NO_ITEM
from rock._data.schema import Attribute
from rock._solution.solution import Bands, Solution, derived

LONGEST_LABEL = 60

_YES_AND_NO = ({"yes", "no"}, {"y", "n"}, {"true", "false"}, {"1", "0"})
_NAME, _NO_FINDING = "(name)", (POOLED, NO_ITEM, NO_CATEGORY)
_OF_ITEMS = (BASKET, REACH, SHARES, INDICES)
# A gap is worth telling if it is this wide, or else if the value is several times as common.
_WIDE_GAP, _LEAST_GAP, _HIGH_LIFT = 0.05, 0.01, 2
_SECOND_BEST = 0.6
"""The worth of the lines that a reader wants less, such as what a cluster lacks or a scale's middle."""
_LONGEST_IN_A_CLAIM, _WORDS_OF_A_QUESTION = 60, 3


class Gap(NamedTuple):
    """A share in one `group` of the profile table, beside everyone's.

    `claim` can follow the share in a sentence, and `unit` says what it is a share of. A share of spend
    has `beside` it the share who bought that category, and the other way round. `answer` is the one that is
    counted, if the label leaves it out. One that `is_named` is about what the cluster's proposed name says.
    """

    label: str
    question: Question
    line: Line
    group: int
    claim: str
    unit: str = "of those who answered"
    beside: Line | None = None
    answer: str = ""
    is_named: bool = False

    @property
    def full_label(self) -> str:
        return f"{self.label}: {self.answer}" if self.answer else self.label

    @property
    def own(self) -> float:
        return float(self.line.figures[self.group])

    @property
    def everyone(self) -> float:
        return float(self.line.figures[EVERYONE])

    @property
    def gap(self) -> float:
        return self.own - self.everyone

    @property
    def base(self) -> int:
        return int(self.question.bases[self.group])

    @property
    def mark(self) -> int:
        return int(self.line.marks[self.group])


def title_of(solution: Solution, question: Question, most: int = LONGEST_LABEL) -> str:
    """Without the stem that it shares with other questions."""
    return capital(phraser(solution).subjects.of(question.title, most).text)


def label_of(solution: Solution, question: Question, line: Line, most: int = LONGEST_LABEL) -> str:
    if question.attribute.name == SALES:
        return phraser(solution).subjects.cut(line.label, most).text
    if question.attribute.name in _OF_ITEMS:
        return capital(str(phraser(solution).items([line.label], most)))
    if not line.answers:
        return f"{title_of(solution, question, most - len(line.label) - 2)}: {line.label.lower()}"
    return capital(str(phraser(solution).phrase(question.attribute, line.answers, most)))


def gaps_of(solution: Solution, cluster: int, most: int = 7, *, as_named: bool = False) -> list[Gap]:
    """Among what formed the clusters, the strongest first, after those in the cluster's proposed name.

    A scale shows its top, and a yes-or-no question its yes, where that tells as much, so that gaps point both
    ways. With `as_named`, each shows the end that the cluster leans to.
    """
    group, gaps = cluster % (solution.n_clusters + 1), dict[object, Gap]()
    if not as_named and cluster >= 0 and (whole := _of_whole_name(solution, cluster)):
        gaps[None] = whole
    for is_named, question, line in _ranked(solution, cluster, most, as_named, solution.bands):
        key = question.attribute.name, question.attribute.is_set and line.label
        if len(gaps) < most and key not in gaps:
            gap = gap_of(solution, question, line, group)._replace(is_named=is_named)
            if all(gap.label != other.label for other in gaps.values()):
                gaps[key] = gap
    return list(gaps.values())


@derived
def _ranked(
    solution: Solution, cluster: int, most: int, as_named: bool, _: Bands
) -> list[tuple[bool, Question, Line]]:
    group, questions = cluster % (solution.n_clusters + 1), all_questions(solution)
    claims = proposals(solution)[cluster].claims if cluster >= 0 else ()
    if (commercial := commercial_of(solution)) and commercial.is_told_by_spend:
        standing = (commercial.bought.categories[at] for at, _ in commercial.standing_out(group, 4 * most))
        named = [value for claim in claims for value in claim.values]
        question = _question(solution, SHARES)
        lines = {line.label: line for line in question.lines if not np.isnan(line.figures[group])}
        wanted = map(without_overrides, sorted(standing, key=lambda name: name not in named))
        ranked = [lines[name] for name in wanted if name in lines]
        lowest = sorted(_told(solution, question, group), key=lambda line: line.contrast[group])[: most // 3]
        less = [line for line in lowest if line.contrast[group] <= -_LEAST_GAP]
        ranked[most - len(less) : most - len(less)] = less
        return [(line.label in named, question, replace(line, places=1)) for line in ranked]
    found = list[tuple[int, float, int, Question, Line]]()
    for question in [_question(solution, REACH)] if commercial else questions:
        attribute = question.attribute
        own = [claim for claim in claims if commercial or claim.column == attribute.name]
        named = [value for claim in own if len(claim.values) <= most for value in claim.values]
        is_exact = as_named or not (is_statement(attribute) or _is_yes_or_no(question))
        told = [] if question.held_back else [*strengths(solution, question, group, as_named=as_named)]
        if is_exact and not as_named and (run := _run(question, named)) and run.contrast[group] > 0:
            told.append((float(run.contrast[group]), run))
        for strength, line in told:
            is_named = line.label in named if attribute.is_set else bool(named)
            rank = is_named + (is_exact and not attribute.is_set and list(line.answers) == named)
            found.append((-rank, -strength, len(found), question, line))
    return [(rank < 0, question, line) for rank, *_, question, line in sorted(found)]


def _run(question: Question, answers: list[str]) -> Line | None:
    """Neighbouring answers together, where the table has a line for each but none for all."""
    lines = [line for line in question.lines if line.statistic == "share" and line.label in answers]
    is_tabled = any(list(line.answers) == answers for line in question.lines)
    if question.attribute.is_set or is_tabled or not 1 < len(lines) == len(answers):
        return None
    figures, rows = np.sum([(line.figures, line.rows) for line in lines], axis=0).round(9)
    return Line(" or ".join(answers), "net", figures, rows, figures - figures[EVERYONE], answers=(*answers,))


@derived
def _of_whole_name(solution: Solution, cluster: int) -> Gap | None:
    """A name such as “Tea or Cake” or “Skipped most questions” has no line in the table, so it gets one."""
    (text, claims), commercial = proposals(solution)[cluster], commercial_of(solution)
    if len(claims) != 1 or (commercial and commercial.is_told_by_spend):
        return None
    (kind, column, values), has_money = claims[0], commercial and commercial.revenue is not None
    verb = "choose" if column != BASKET else "buy" if has_money else "have"
    if kind in ("up to", "over"):
        text = f"{kind} {counted(int(values[0]), 'item')}"
    elif text.endswith(THEME) and (kind == "favours" or len(values) > 1):
        text = f"more {text} than usual" if kind == "favours" else text
    elif len(values) > 1 and (column == BASKET or solution.dataset.schema[column].is_set):
        kind, text = "any", str(phraser(solution).items(values, LONGEST_LABEL))
    elif kind not in HABITS:
        return None
    counts, holds = solution.counts, Rows(solution).holding(Claim(kind, column, values))
    groups, weights = slice(solution.n_clusters + bool(counts.sizes[-1])), counts.items.row_weights
    held, rows, totals, sizes = (
        np.append(sums := np.bincount(counts.groups, amounts, len(counts.sizes))[groups], sums.sum())
        for amounts in (holds * weights, holds, weights, None)
    )
    few = [not enough_people(solution, count) for count in people_by_cluster(solution)[groups]]
    shares = ratio(held, totals).round(12)
    line = Line(text, "share", shares, rows, shares - shares[EVERYONE]).without(np.append(few, False))
    if not line.contrast[cluster] >= _WIDE_GAP:
        return None
    question = Question(Attribute(_NAME, "set"), text, (line,), sizes)
    gap = Gap(capital(text), question, line, cluster, HABITS.get(kind, f"{verb} {text}"), is_named=True)
    if has_money and (
        spent := [one.figures for one in _question(solution, SHARES).lines if one.label in values]
    ):
        gap = gap._replace(beside=replace(line, figures=np.sum(spent, axis=0), places=1))
    return gap if kind in HABITS or column != BASKET else gap._replace(unit=f"{verb} it")


def _question(solution: Solution, name: str) -> Question:
    return next(question for question in all_questions(solution) if question.attribute.name == name)


def _is_yes_or_no(question: Question) -> bool:
    return not question.attribute.is_set and {line.label.casefold() for line in question.lines} in _YES_AND_NO


def who_of(solution: Solution, cluster: int, columns: Sequence[str]) -> list[Gap]:
    """For each column, in that order, the answer that is most over-represented."""
    group, found = cluster % (solution.n_clusters + 1), []
    questions = {question.attribute.name: question for question in all_questions(solution)}
    for question in (questions[name] for name in columns if name in questions):
        if lines := _told(solution, question, group):
            found.append(gap_of(solution, question, max(lines, key=lambda line: line.contrast[group]), group))
    return found


def strengths(
    solution: Solution, question: Question, group: int, *, as_named: bool
) -> Iterator[tuple[float, Line]]:
    """The lines worth telling, each with its gap, less where few answered or where it tells little."""
    attribute, size = question.attribute, solution.counts.sizes[group]
    is_reversed = is_ranking(attribute) or (is_statement(attribute) and affirms(attribute.order[:1]))
    netted = {answer for line in question.lines if line.statistic == "net" for answer in line.answers}
    is_yes_or_no = not as_named and _is_yes_or_no(question)
    for line in _told(solution, question, group, _LEAST_GAP):
        own, gap = line.figures[group], line.contrast[group]
        is_common = gap >= _WIDE_GAP or (gap >= _LEAST_GAP and own >= _HIGH_LIFT * (own - gap))
        # One person's own value says nothing of the others.
        if (
            line.people[group] >= min(2, people_by_cluster(solution)[group])
            if is_common
            else gap <= -_WIDE_GAP
        ):
            if is_yes_or_no:
                worth = 1 if line.label.casefold() in TICKED else _SECOND_BEST
            elif not attribute.is_scale or line.answers[0] not in attribute.order:
                worth = 1 if gap > 0 else _SECOND_BEST**as_named * _SECOND_BEST
            elif line.statistic == "share" or (line.statistic != "net" and line.answers[0] in netted):
                worth = _SECOND_BEST ** (1 + (gap < 0))
            else:
                is_upper = attribute.order[0 if is_reversed else -1] in line.answers
                worth = 1 if (gap > 0 if as_named else is_upper) else _SECOND_BEST
            yield round(abs(gap) * worth * np.sqrt(question.bases[group] / size), 9), line


def _told(solution: Solution, question: Question, group: int, least_gap: float = 0) -> list[Line]:
    fewest, classes = fewest_to_tell(solution), solution.dataset.classes
    is_open = question.attribute.is_scale or (classes is not None and classes.name == question.attribute.name)
    return [
        line
        for line in question.lines
        if abs(line.contrast[group]) >= least_gap and line.is_share and line.label not in _NO_FINDING
        if line.people[EVERYONE] >= fewest
        or (is_open and set(line.answers) <= {*(question.attribute.order or line.answers)})
    ]


def gap_of(solution: Solution, question: Question, line: Line, group: int) -> Gap:
    attribute, words = question.attribute, phraser(solution)
    gap = Gap(label_of(solution, question, line), question, line, group, "")
    if attribute.name in _OF_ITEMS:
        item = words.items([line.label], _LONGEST_IN_A_CLAIM)
        if (
            attribute.name == BASKET
            or not (commercial := commercial_of(solution))
            or commercial.revenue is None
        ):
            return gap._replace(claim=f"have {item}", unit="have it")
        others = _question(solution, REACH if attribute.name == SHARES else SHARES).lines
        beside, unit = next(one for one in others if one.label == line.label), f"of {commercial.bought.basis}"
        if attribute.name == REACH:
            return gap._replace(claim=f"buy {item}", unit="buy it", beside=replace(beside, places=1))
        return gap._replace(claim=f"{unit} goes on {item}", unit=unit, beside=beside)
    statement, answer = is_statement(attribute), words.words(attribute, line.answers)
    subject = isolated(words.subjects.of(question.title, _LONGEST_IN_A_CLAIM, is_statement=statement).text)
    if (
        statement
        and affirms(line.answers)
        and not words.phrase(attribute, line.answers, LONGEST_LABEL).answer
    ):
        gap = gap._replace(answer=answer)
    if statement and answer in ("agree", "disagree"):
        return gap._replace(claim=f"{answer} with “{subject}”")
    if statement and answer in ("accurate", "inaccurate", "true", "false"):
        return gap._replace(claim=f"call “{subject}” {answer}")
    if is_ranking(attribute):
        return gap._replace(claim=f"have “{subject}” {answer}")
    if attribute.is_number and line.answers[0] in attribute.order:
        if subject.casefold() == "age":
            return gap._replace(claim=f"are aged {answer}")
        return gap._replace(claim=f"have “{subject}” {answer}")
    answer = isolated(words.subjects.cut(answer, _LONGEST_IN_A_CLAIM).text)
    if len(words_of(question.title)) < _WORDS_OF_A_QUESTION:  # It may be a record, which says nothing.
        is_sex = subject.casefold() in ("gender", "sex") and len(answer) > 2
        return gap._replace(claim=f"are “{answer}”" if is_sex else f"have “{answer}” for {subject}")
    return gap._replace(claim=f"{'choose' if attribute.is_set else 'answer'} “{answer}” on “{subject}”")
