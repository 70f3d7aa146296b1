"""The profile table: every question by every cluster. Pages, files and the library all show this one."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rock._analysis import significance
from rock._analysis.bands import banded
from rock._analysis.commercial import INDICES, SALES, Commercial, commercial_of
from rock._analysis.naming import names_of
from rock._analysis.pooling import POOLED, people_of, untold_items
from rock._analysis.questions import EVERYONE, LETTERS, Line, Question
from rock._analysis.separation import SEPARATION, question_separation
from rock._analysis.tabulating import Tabulator
from rock._base.memory import collector_paused
from rock._base.wording import counted, percent
from rock._data.counts import FEWEST_PEOPLE, Counts
from rock._data.items import BASKET
from rock._solution.contingency import EVERYONE_LABEL, OUTLIERS
from rock._solution.solution import Bands, Solution, derived

BASE = "Base (unweighted)"
NOT_TESTED = "Columns that formed the clusters are not tested: clusters differ on those even in random data."
TESTED = (
    "▲ and ▼ mark a cluster that is higher or lower than all other rows on a held-back column. The chance "
    f"of even one false mark in the whole table is at most {percent(significance.LEVEL)}."
)
LETTERED = (
    "A letter names a cluster that is lower on that line, with a chance of at most "
    f"{percent(significance.LEVEL)} for a false letter in each line."
)
SMALL = "*"
SMALL_BASES = (
    f"{SMALL} marks a small base, of effectively under {significance.SMALL_BASE}. It gets no letters."
)
POOLING = (
    f"Values that fewer than {FEWEST_PEOPLE} people gave share the line “{POOLED}”, and a dash stands for "
    f"a figure of fewer than {FEWEST_PEOPLE} people."
)
MARKS = {1: "▲", 0: "", -1: "▼"}


@dataclass(frozen=True, eq=False)
class Profile:
    """Its groups are the clusters, then the outliers if there are any, and last everyone.

    Attributes
    ----------
    numbers : the cluster number of each group but everyone, with -1 for the outliers.
    headings, sizes, shares : each group's name, unweighted rows and weighted share of everyone.
    questions : in the order of the file.
    weighted : whether the rows have weights.
    commercial : the money and categories of customers, whose questions stand first.
    pooled : whether it is for others, and keeps back what would give single people away.
    weights_are_counts : whether each row stands for that many people.
    """

    numbers: tuple[int, ...]
    headings: tuple[str, ...]
    sizes: np.ndarray
    shares: np.ndarray
    questions: tuple[Question, ...]
    weighted: bool
    commercial: Commercial | None = None
    pooled: bool = False
    weights_are_counts: bool = False

    @property
    def sales(self) -> Question | None:
        """The money and trips of customers. None if their number is all that is known."""
        return sales if self.commercial and (sales := self.question(SALES)).lines[1:] else None

    @property
    def letters(self) -> list[str]:
        """Each group's letter. All are empty if there is nothing to test between clusters."""
        is_tested = len(self.numbers) > 1 and any(question.held_back for question in self.questions)
        letters = LETTERS[: len(self.numbers) * is_tested]
        return [*letters, *[""] * (len(self.headings) - len(letters))]

    @property
    def crosstab_notes(self) -> list[str]:
        """The `notes` for a table that also has letters, and flags small bases."""
        has_small = any(question.is_small.any() for question in self.questions)
        return [*self.notes, *[LETTERED] * any(self.letters), *[SMALL_BASES] * has_small]

    @property
    def pooling_note(self) -> str:
        """Empty if nothing had to be kept back."""
        lines = [line for question in self.questions for line in question.lines]
        kept_back = (
            any(line.label == POOLED for line in lines) or np.isnan([line.figures for line in lines]).any()
        )
        return POOLING if self.pooled and kept_back else ""

    @property
    def notes(self) -> list[str]:
        """What a reader must be told beneath the table."""
        notes = ["Shares are of those who answered. For items and tick boxes, they are of all rows."]
        if self.commercial is not None:
            notes = [self.commercial.reconciliation]
            if any(question.held_back for question in self.questions):
                notes.append("Shares in held-back columns are of the rows that have a value.")
        if self.weighted:
            notes.append("Shares, means and medians are weighted, and bases are not.")
        if any(line.p_values is not None for question in self.questions for line in question.lines):
            is_sampled = self.weighted and not self.weights_are_counts
            notes.append(f"{TESTED} Tests use the smaller, effective base." if is_sampled else TESTED)
        notes += filter(None, [NOT_TESTED, self.pooling_note])
        if unlisted := sum(question.unlisted for question in self.questions):
            notes.append(f"The table leaves out the rarest {counted(unlisted, 'value')}.")
        return notes

    @property
    def batteries(self) -> dict[str, list[Question]]:
        """Two questions or more that share their answers, by the name of the battery."""
        found: dict[str, list[Question]] = {}
        for question in self.questions:
            if question.attribute.battery and question.lines:
                found.setdefault(question.attribute.battery, []).append(question)
        return {name: questions for name, questions in found.items() if len(questions) > 1}

    def question(self, name: str) -> Question:
        return next(question for question in self.questions if question.attribute.name == name)

    def by_separation(self) -> "Profile":
        """By falling separation, and within a basket or multi-select by the items' spread."""
        ranked = sorted(self.questions, key=lambda one: (one.attribute.name != SALES, -one.separation))
        return replace(self, questions=tuple(map(self._by_spread, ranked)))

    def spread(self, line: Line) -> float:
        """How much the groups differ on a line: their mean squared contrast."""
        return round(float(np.nansum(self.shares * line.contrast**2)), 12)

    def _by_spread(self, question: Question) -> Question:
        if not question.attribute.is_set or question.attribute.name in (SALES, INDICES):
            return question
        lines = sorted(question.lines, key=lambda line: -self.spread(line))
        return replace(question, lines=tuple(lines))

    def matching(self, text: str) -> "Profile":
        """The questions with every word of `text` in their name or wording, and the answers with the rest."""
        words, found = text.casefold().split(), []
        for question in self.questions:
            heading = f"{question.attribute.name} {question.title}".casefold()
            if not (rest := [word for word in words if word not in heading]):
                found.append(question)
            elif lines := [one for one in question.lines if all(w in one.label.casefold() for w in rest)]:
                found.append(replace(question, lines=tuple(replace(one, detail=False) for one in lines)))
        return replace(self, questions=tuple(found))

    def frame(self, *, p_values: bool = False, letters: bool = False) -> pd.DataFrame:
        """The whole table with a column for each group, which holds figures, p-values or letters."""
        untested, of_tests = np.full(len(self.headings), "" if letters else np.nan), p_values or letters
        lines = [
            (("", "Size", "base", BASE), untested if of_tests else self.sizes, (np.nan, "")),
            (("", "Size", "share", "Share"), untested if of_tests else self.shares, (np.nan, "")),
        ]
        for question in self.questions:
            lead = (question.attribute.name, question.title)
            bases = untested if of_tests else question.bases
            lines.append(((*lead, "base", BASE), bases, (question.separation, "")))
            for line in question.lines:
                cells = (untested if line.p_values is None else line.p_values) if p_values else line.figures
                cells = np.array(line.letters) if letters else cells
                verdict = self._test_result(question, line)
                lines.append(((*lead, line.statistic, line.label), cells, (question.separation, verdict)))
        before, figures, after = zip(*lines, strict=True)
        parts = [
            pd.DataFrame(list(before), columns=["Column", "Question", "Statistic", "Answer"]),
            pd.DataFrame(np.array(figures, str if letters else float), columns=list(self.headings)),
            pd.DataFrame(list(after), columns=[SEPARATION, "Test"]),
        ]
        return pd.concat(parts, axis=1)

    def _test_result(self, question: Question, line: Line) -> str:
        if question.attribute.name == SALES:
            return "not tested"
        if not question.held_back:
            return "not tested: it formed the clusters"
        if line.p_values is None or np.isnan(line.p_values).all():
            return "not tested" if line.p_values is None else "not tested: too few rows"
        marked = zip(line.marks, self.headings, strict=True)
        return " | ".join(f"{MARKS[mark]} {name}" for mark, name in marked if mark) or "no clear difference"


def profile_of(solution: Solution) -> Profile:
    """Under the solution's names. The figures are computed once."""
    counts = solution.counts
    numbers = [*range(solution.n_clusters), *([-1] if counts.sizes[-1] else [])]
    names = [*names_of(solution), OUTLIERS]
    return Profile(
        tuple(numbers),
        (*(names[number] for number in numbers), EVERYONE_LABEL),
        np.append(counts.sizes[numbers], counts.sizes.sum()),
        np.append(counts.totals[numbers] / counts.totals.sum(), 1.0),
        all_questions(solution),
        solution.dataset.weights is not None,
        commercial_of(solution),
        solution.pooled,
        solution.dataset.items.weights_are_counts,
    )


def all_questions(solution: Solution) -> tuple[Question, ...]:
    return _all_questions(solution, solution.bands)


@derived
def _all_questions(solution: Solution, _: Bands) -> tuple[Question, ...]:
    """Questions of any other source join here, before the tests are corrected for their number."""
    # The categories' own lines say better what the items made of their shares would.
    questions = (
        []
        if solution.dataset.settings.usual_shares
        else _questions(solution, solution.counts, held_back=False)
    )
    if solution.held_back_counts is not None:
        questions += _questions(solution, solution.held_back_counts, held_back=True)
    # A basket's items come first. Classes from a second file have no place, and come last.
    in_file = {name: place for place, name in enumerate(solution.dataset.schema)} | {BASKET: -1}
    questions.sort(key=lambda question: in_file.get(question.attribute.name, len(in_file)))
    if commercial := commercial_of(solution):
        best = max(question_separation(solution.counts).values(), default=0.0)
        sales, *categories = (
            _pooled_sales(commercial) if solution.pooled else (commercial.sales, *commercial.categories)
        )
        questions = [sales, *(replace(question, separation=best) for question in categories), *questions]
    return _corrected(questions)


@collector_paused()
def _questions(solution: Solution, counts: Counts, *, held_back: bool) -> list[Question]:
    separation, classes = question_separation(counts), solution.dataset.classes
    counts = banded(solution, counts)
    tabulator = Tabulator(
        counts,
        people_of(solution),
        held_back=held_back,
        pooled=untold_items(solution, counts) if solution.pooled else None,
        classes=None if classes is None else str(classes.name),
    )
    questions = [replace(one, separation=separation[one.attribute.name]) for one in tabulator.questions()]
    return [  # Whoever sets bands wants to see them.
        replace(one, lines=tuple(replace(line, detail=False) for line in one.lines))
        if one.attribute.name in dict(solution.bands)
        else one
        for one in questions
    ]


def _pooled_sales(commercial: Commercial) -> tuple[Question, ...]:
    """The sales and the categories, without what a few customers alone bought or spent."""
    few, (reach, shares, indices) = commercial.headcounts < FEWEST_PEOPLE, commercial.categories

    def told(question: Question, *more: Line) -> Question:
        lines = (*(line for line in question.lines if line.people[EVERYONE] >= FEWEST_PEOPLE), *more)
        return replace(question, lines=tuple(line.without(few) for line in lines))

    size, *figures = commercial.sales.lines
    figures = [line.without(few | (line.people < FEWEST_PEOPLE)) for line in figures]
    sales = replace(commercial.sales, lines=(size, *figures))
    if not (rare := [line for line in shares.lines if line.people[EVERYONE] < FEWEST_PEOPLE]):
        return sales, told(reach), told(shares), told(indices)
    together, buyers = np.sum([(line.figures, line.rows) for line in rare], axis=0)
    pooled = Line(POOLED, "share", together, buyers, together - together[EVERYONE], places=1)
    return sales, told(reach), told(shares, pooled), told(indices)


def _corrected(questions: list[Question]) -> tuple[Question, ...]:
    raw = [line.p_values for question in questions for line in question.lines if line.p_values is not None]
    corrected = iter(significance.holm(np.array(raw, float)))

    def with_correction(line: Line) -> Line:
        return line if line.p_values is None else replace(line, p_values=next(corrected))

    return tuple(
        replace(one, lines=tuple(map(with_correction, one.lines))) if one.held_back else one
        for one in questions
    )
