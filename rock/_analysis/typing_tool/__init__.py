"""A typing tool: a few questions, and points for their answers, that put a new person in a cluster."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rock._analysis.typing_tool.discriminant import Discriminant, Points
from rock._analysis.typing_tool.questions import UNANSWERED, UNKNOWN, Questionnaire, ToolQuestion
from rock._base.checks import check_integer
from rock._base.errors import RockError
from rock._base.messages import Setting
from rock._base.progress import report
from rock._base.wording import named
from rock._data.sampling import probe_sample, sample_keys
from rock._solution.solution import Solution, derived

CANNOT_TELL = -1
FOLDS = 5
MOST_QUESTIONS = 50

_MOST_CLUSTERS = 50
_FEWEST_ROWS = 30
_MOST_ROWS = 20_000
_CURVE_QUESTIONS = 20
# A tool is asked beside other questions, so one more has to earn its place.
_USUAL_MOST_QUESTIONS = 12
_NEAR_THE_BEST = 0.02


@dataclass(frozen=True, eq=False)
class TypingTool:
    """What `Run.typing_tool` returns: the rule that its workbook holds.

    Attributes
    ----------
    questions : the names of the questions, the most useful first.
    curve : Series. For each number of questions, the cross-validated share of rows that get their cluster.
    hit_rates : Series. That share in each cluster, with these questions.
    """

    asked: tuple[ToolQuestion, ...]
    points: Points
    curve: pd.Series
    hit_rates: pd.Series
    tested_rows: np.ndarray

    @property
    def questions(self) -> list[str]:
        return [question.name for question in self.asked]

    @property
    def agreement(self) -> float:
        return float(self.curve[len(self.asked)])

    def predict(self, answers: pd.DataFrame) -> np.ndarray:
        """Each row's cluster as the workbook gives it, or -1 for "cannot tell".

        `answers` has a column for each of `questions`, with answers as they stand in the file.
        """
        if lacking := [name for name in self.questions if name not in answers.columns]:
            raise RockError(f"The answers lack {named(lacking)}. Give a column for each question.")
        return _typed(self.points, np.column_stack([q.codes(answers[q.name]) for q in self.asked]))


def fewest_answers(n_questions: int) -> int:
    return -(-n_questions // 2)


def check_typable(solution: Solution) -> None:
    if not 2 <= solution.n_clusters <= _MOST_CLUSTERS:
        raise RockError(
            f"A typing tool chooses among 2 to {_MOST_CLUSTERS} clusters, and this result has "
            f"{solution.n_clusters:,}. Choose another k."
        )
    if (rows := int(solution.contingency.sizes.sum())) < _FEWEST_ROWS:
        raise RockError(f"A typing tool needs at least {_FEWEST_ROWS} clustered rows, and there are {rows}.")
    if solution.dataset.settings.usual_shares is not None:
        raise RockError(
            "These clusters go by each customer's shares of all they bought, which nobody can state in a few "
            "answers. Label new order lines with a saved model instead, or let only presence count",
            Setting("measure", "presence"),
            ".",
        )
    if solution.dataset.layout == "series":
        raise RockError("A series has no questions to ask. Label new series with a saved model instead.")


@derived
def typing_tool(solution: Solution, n_questions: int | None = None) -> TypingTool:
    """By default, the fewest questions that come within two points of the best agreement up to twelve."""
    check_typable(solution)
    if n_questions is not None:
        check_integer("The number of questions", n_questions, 1, MOST_QUESTIONS)
    longest = max(_CURVE_QUESTIONS, n_questions or 0)
    rows, hits, fitted = _cross_validated(solution, longest)
    if n_questions is not None and n_questions > len(hits):
        raise RockError(f"There are only {len(hits)} questions to ask, not {n_questions}. Ask for fewer.")
    labels, weights = solution.labels[rows], solution.dataset.items.row_weights[rows]
    curve = pd.Series(hits @ weights / weights.sum(), range(1, len(hits) + 1), name="agreement")
    if n_questions is None:
        usual = curve.iloc[:_USUAL_MOST_QUESTIONS]
        n_questions = int((usual >= usual.max() - _NEAR_THE_BEST).idxmax())
    right, total, tested = (
        np.bincount(labels, amounts, solution.n_clusters)
        for amounts in (hits[n_questions - 1] * weights, weights, None)
    )
    rates = pd.Series(right, name="hit rate") / pd.Series(total).where(total > 0)
    asked = tuple(fitted.questionnaire.question(number) for number in fitted.order[:n_questions])
    return TypingTool(asked, fitted.points(n_questions), curve, rates, tested)


@derived
def _cross_validated(solution: Solution, longest: int) -> tuple[np.ndarray, np.ndarray, Discriminant]:
    """The rows in use, bool (numbers of questions, rows) for those typed rightly, and the fit to all.

    Each fold chooses its own questions, so no row has had a part in the tool that types it.
    """
    questionnaire, weights = Questionnaire(solution.dataset), solution.dataset.items.row_weights
    rows = np.flatnonzero((solution.labels >= 0) & (weights > 0))
    rows = rows[probe_sample(len(rows), _MOST_ROWS)]
    shuffled = sample_keys(0).permutation(len(rows))
    folds = np.empty(len(rows), int)
    folds[shuffled[np.argsort(solution.labels[rows][shuffled], kind="stable")]] = np.arange(len(rows)) % FOLDS

    def fit(part: np.ndarray) -> Discriminant:
        return Discriminant(
            questionnaire, part, solution.labels[part], weights[part], solution.n_clusters, longest
        )

    whole = fit(rows)
    hits = np.zeros((len(whole.order), len(rows)), bool)
    for fold in range(FOLDS):
        report("Choosing questions", (fold + 1) / (FOLDS + 1))
        fitted, tested = fit(rows[folds != fold]), folds == fold
        codes = np.column_stack([questionnaire.codes(number, rows[tested]) for number in fitted.order])
        for count in range(1, len(hits) + 1):
            hits[count - 1, tested] = (
                _typed(fitted.points(count), codes[:, :count]) == solution.labels[rows[tested]]
            )
    return rows, hits, whole


def _typed(points: Points, codes: np.ndarray) -> np.ndarray:
    """The cluster with the most points, and of equal ones the first."""
    scores = np.tile(points.start, (len(codes), 1))
    for table, answers in zip(points.by_question, codes.T, strict=True):
        scores += table[answers.clip(0)] * (answers >= 0)[:, None]
    too_few = (codes != UNANSWERED).sum(axis=1) < fewest_answers(codes.shape[1])
    return np.where(too_few | (codes == UNKNOWN).any(axis=1), CANNOT_TELL, scores.argmax(axis=1))
