"""A cluster's gaps from everyone, as lines of the profile table under short labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rock._analysis.commercial import SHARES, commercial_of
from rock._analysis.naming import leading_traits, phraser
from rock._analysis.profile_table import all_questions
from rock._analysis.questions import EVERYONE, Line, Question
from rock._analysis.short_labels import brief
from rock._data.items import BASKET
from rock._solution.solution import Solution


class Gap(NamedTuple):
    """A share in one `group` of the profile table, beside everyone's. `unit` says what it is a share of.

    Beside a share of spend, `reach` has the share of the group who bought that category.
    """

    label: str
    question: Question
    line: Line
    group: int
    unit: str = "of those who answered"
    reach: Line | None = None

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


def title_of(solution: Solution, question: Question, most: int = 48) -> str:
    return brief(phraser(solution).without_stem(question.title), most)


def label_of(solution: Solution, question: Question, line: Line, most: int = 48) -> str:
    if question.attribute.name in (BASKET, SHARES):
        return brief(line.label, most)
    answer = brief(line.label.rpartition(": ")[2], most // 2)
    return f"{title_of(solution, question, most - 2 - len(answer))}: {answer}"


def gaps_of(solution: Solution, cluster: int, most: int = 7) -> list[Gap]:
    """Among what formed the clusters, the strongest first."""
    group, found = cluster % (solution.n_clusters + 1), []
    questions = {question.attribute.name: question for question in all_questions(solution)}
    if commercial := commercial_of(solution):
        names = [commercial.bought.categories[at] for at, _ in commercial.standing_out(group, most)]
        found = [(questions[SHARES], line) for line in questions[SHARES].lines if line.label in names]
    for trait in [] if commercial else leading_traits(solution, cluster, most):
        question, end = questions[trait.attribute.name], "top" if trait.higher else "bottom"
        wanted = trait.attribute.order if trait.form == "number" else (trait.value,)
        lines = [one for one in question.lines if one.label in wanted or one.statistic == end]
        found += [(question, max(lines, key=lambda line: line.contrast[group]))] if lines else []
    return [Gap(label_of(solution, *pair), *pair, group) for pair in found]


def who_of(solution: Solution, cluster: int, columns: Sequence[str]) -> list[Gap]:
    """For each column, in that order, the answer that is most over-represented."""
    group, found = cluster % (solution.n_clusters + 1), []
    questions = {question.attribute.name: question for question in all_questions(solution)}
    for question in (questions[name] for name in columns if name in questions):
        if lines := [one for one in question.lines if one.is_share and not np.isnan(one.figures[group])]:
            line = max(lines, key=lambda line: line.contrast[group])
            found.append(Gap(label_of(solution, question, line), question, line, group))
    return found
