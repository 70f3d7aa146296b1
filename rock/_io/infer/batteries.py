"""Finds batteries: neighbouring questions that offer the same answers."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from rock._data.settings import Column
from rock._data.spelling import folded, is_non_answer, numbering
from rock._data.values import Values
from rock._io.infer.scale_words import FEWEST_STEPS, worded_scale
from rock._io.infer.stray_codes import stray_labels

MOST_ANSWERS = 16
"""A scale from 0 to 10, and a few ways of not answering."""

_FEWEST_QUESTIONS = 3
_FEWEST_PARTS = 2
_FEW_IN_A_ROW = 4
_RARE_ROWS, _RARE_SHARE = 10, 0.02
"""Where an answer is this rare, the next one may be on offer and never have been chosen."""
_SLIPS, _FEW_HALVES = 0.005, 0.1
_SHARED_ANSWERS = 0.75

_PART = re.compile(
    r"(.+?)(?:\s*\[.*\]| \(choice=.*\)|(?::| [-–]) .+|/[^/ ]+|___.+|[_.]\d+|(?<=\d)_?[A-Za-z]\d*)"
)
_NUMBERED = re.compile(r"(\D+)\d+")


@dataclass(frozen=True, eq=False)
class Question:
    """A column of few values.

    Attributes
    ----------
    counts : the rows for each answer, by its `answer_key`. "Don't know" and stray codes are not answers.
    numbers : each answer's whole number, from itself, its code or its numbering. Empty unless all have one.
    is_worded : whether every answer has words.
    """

    name: str
    counts: dict[str, int]
    numbers: dict[str, int]
    is_worded: bool

    @classmethod
    def of(cls, column: Column, values: Values) -> "Question":
        codes = {label: int(code) for code, label in column.codes or () if re.fullmatch(r"-?\d{1,4}", code)}
        off = (*(column.stray_codes or ()), *stray_labels(codes))
        counts: dict[str, int] = {}
        numbers, is_worded = {}, True
        for text, count, own in zip(
            values.texts, values.counts.tolist(), values.numbers.tolist(), strict=True
        ):
            if text in off or is_non_answer(text):
                continue
            if own % 1 == 0.5 and has_few_halves(values):
                continue
            is_worded &= math.isnan(own)
            answer = answer_key(text, own)
            counts[answer] = counts.get(answer, 0) + count
            if (number := int(own) if own.is_integer() else codes.get(text, numbering(text))) is not None:
                numbers[answer] = number
        return cls(str(column.name), counts, numbers if len(numbers) == len(counts) else {}, is_worded)

    @property
    def stem(self) -> str | None:
        """The question that this is a part of: ``Q8`` for ``Q8_1``, or ``Drinks`` for ``Drinks [Tea]``."""
        stem = _group(_PART, self.name)
        return None if stem is None or (stem.isdecimal() and self.name.isalnum()) else stem

    def may_go_on(self, answer: str) -> bool:
        return self.counts[answer] < max(_RARE_ROWS, _RARE_SHARE * sum(self.counts.values()))


def has_few_halves(values: Values) -> bool:
    """Whether the only fractions are those of a few people who could not choose between two points."""
    fractions = values.numbers % 1
    if not (halves := fractions == 0.5).any():
        return False
    return np.count_nonzero(fractions > 0) == halves.sum() and values.share(halves) < _FEW_HALVES


def answer_key(text: str, number: float) -> str:
    """The same for every way of writing one answer."""
    return str(int(number)) if number.is_integer() else folded(text)


def find_batteries(questions: Sequence[Question | None]) -> Iterator[list[Question]]:
    """`questions` are in the order of the file, with None for any other column in use between them."""
    # Where Q8_1 is a part of Q8, a few such as Q24 and Q25 are questions of their own.
    stems = Counter(question.stem for question in questions if question and question.stem)
    numbering_questions = {
        _group(_NUMBERED, stem) for stem, parts in stems.items() if parts >= _FEWEST_QUESTIONS
    }
    for run in _runs(questions):
        for stem, parts in _segments(run, lambda question: question.stem, _FEWEST_PARTS):
            if stem is not None:
                yield parts
            elif parts[0].is_worded:
                yield from _if_battery(parts)
            else:
                # Numbers do not tell one scale from the next, so names such as op1 and mast1 must.
                for word, alike in _segments(parts, lambda q: _group(_NUMBERED, q.name), _FEWEST_QUESTIONS):
                    if word is None or word not in numbering_questions or len(alike) > _FEW_IN_A_ROW:
                        yield from _if_battery(alike)


def battery_name(battery: Sequence[Question], taken: Collection[str]) -> str:
    stem = battery[0].stem
    if stem is not None and stem not in taken and all(question.stem == stem for question in battery):
        return stem
    first, is_wording = battery[0].name, len(battery[0].name.split()) > 3
    return f"{first} and {len(battery) - 1} more" if is_wording else f"{first} to {battery[-1].name}"


def _if_battery(questions: list[Question]) -> Iterator[list[Question]]:
    """Without a common name, yes and no are too little for questions to have in common."""
    answers = {answer for question in questions for answer in question.counts}
    if len(questions) >= _FEWEST_QUESTIONS and len(answers) >= FEWEST_STEPS:
        yield questions


def _runs(questions: Sequence[Question | None]) -> Iterator[list[Question]]:
    run: list[Question] = []
    for question in [*questions, None]:
        if run and (question is None or not _continues(run, question)):
            yield run
            run = []
        if question is not None:
            run.append(question)


def _continues(run: list[Question], question: Question) -> bool:
    last = run[-1]
    if question.stem is not None and question.stem == last.stem:
        is_tick_list = len(question.counts) == len(last.counts) == 1
        return is_tick_list or any(question.counts.keys() & other.counts.keys() for other in run)
    if len(run) > 1 and last.stem is not None and last.stem == run[-2].stem:
        return False
    fullest = max(run[-MOST_ANSWERS:], key=lambda other: len(other.counts))
    if question.is_worded or fullest.is_worded:
        return _share_words(question, fullest)
    return _share_numbers(question, fullest) and _share_numbers(fullest, question)


def _share_words(first: Question, second: Question) -> bool:
    fewer, more = sorted((first.counts, second.counts), key=len)
    shared, both = fewer.keys() & more.keys(), fewer.keys() | more.keys()
    if len(shared) >= _SHARED_ANSWERS * len(more):
        return True
    if len(shared) < 2:
        return False
    unchosen = sum(more[answer] for answer in more.keys() - shared)
    if len(shared) == len(fewer) >= FEWEST_STEPS and unchosen < 2 * _RARE_ROWS:
        return True
    return len(worded_scale(both)) == len(both)


def _share_numbers(question: Question, other: Question) -> bool:
    """Whether `question` could be on a scale that reaches as far as `other` does."""
    if len(question.numbers) < FEWEST_STEPS or not other.numbers:
        return False
    lowest, *_, highest = sorted(question.numbers, key=question.numbers.__getitem__)
    slips = _SLIPS * sum(other.counts.values())
    reach = [number for answer, number in other.numbers.items() if other.counts[answer] > slips]
    return (question.numbers[lowest] <= min(reach) or question.may_go_on(lowest)) and (
        question.numbers[highest] >= max(reach) or question.may_go_on(highest)
    )


def _segments(
    run: list[Question], key: Callable[[Question], str | None], fewest: int
) -> Iterator[tuple[str | None, list[Question]]]:
    """Stretches of at least `fewest` questions with one key, and under None the stretches between them."""
    rest: list[Question] = []
    for shared, group in groupby(run, key):
        alike = list(group)
        if shared is None or len(alike) < fewest:
            rest += alike
            continue
        if rest:
            yield None, rest
        yield shared, alike
        rest = []
    if rest:
        yield None, rest


def _group(pattern: re.Pattern[str], name: str) -> str | None:
    match = pattern.fullmatch(name)
    return match[1] if match else None
