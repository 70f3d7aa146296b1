"""Whether a column is a multi-select or a sequence, and how its cells come apart."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import compress, pairwise

import numpy as np

from rock._data.kinds.compound import NO_SEPARATOR, MultiSelect, answers_in, rejoined, unwrapped
from rock._data.settings import LONGEST_SEQUENCE, Column
from rock._data.values import Coded

_MARKS = ";|,"
_SIGN = re.compile(r"[^\w .'’\"()\[\]{}]")
_JUDGED_VALUES, _TRIED_MARKS = 1_000, 3
_LISTED_CODES = re.compile(r"(0|[1-9]\d?)(, ?[1-9]\d?)*")
_FEWEST_COMBINATIONS = 3
_MOVING, _MOVING_AMONG_COMMAS = 0.3, 0.6
"""The share of answers that must change places. A comma also occurs inside answers, so it needs more."""
_FREE, _MOSTLY = 0.75, 0.9


def answers_of(values: Coded, column: Column, missing: Collection[str]) -> tuple[np.ndarray, Coded]:
    """A multi-select's answers by its choices, and the row that gave each."""
    return MultiSelect.of(column).split(values, missing)


def multi_select_mark(column: Coded) -> str | None:
    """The separator, if answers recombine around it. ``Yes, often`` beside ``Yes, rarely`` does not."""
    texts = _texts(column, ";")
    if (joined := "".join(texts)).isalnum() and not any(map(str.isupper, texts)):
        return None
    counts = column.counts[: len(texts)]
    # A tail of write-ins has few of the rows, but most of the texts.
    usual = list(compress(texts, counts > 1)) if counts[counts > 1].sum() > _FREE * counts.sum() else []
    for mark in (mark for mark in _MARKS if mark in joined):
        if _recombines(texts, mark) or (len(usual) < len(texts) and _recombines(usual, mark)):
            return mark
    for mark, _ in Counter(_SIGN.findall(joined)).most_common(_TRIED_MARKS):
        is_usual = mark not in _MARKS and counts @ [mark in text for text in texts] > counts.sum() / 10
        if is_usual and _combine_freely([answers_in(text, mark) for text in texts]):
            return mark
    letters = [list(text) for text in texts if text.isalpha() and text.isupper()]
    if len(letters) >= _FREE * len(texts) and _combine_freely(letters, in_order=True):
        return NO_SEPARATOR
    return " " if " " in joined and _lists_names(texts) else None


def brackets_of(column: Coded) -> str | None:
    """The two that enclose nearly every cell."""
    texts = column.first_texts(_JUDGED_VALUES)
    for ends in {text[0] + text[-1] for text in texts[:_FEWEST_COMBINATIONS]}:
        are_brackets = [*map(unicodedata.category, ends)] == ["Ps", "Pe"]
        if are_brackets and sum(text[0] + text[-1] == ends for text in texts) > _FREE * len(texts):
            return ends
    return None


def _texts(column: Coded, mark: str) -> list[str]:
    texts = column.first_texts(_JUDGED_VALUES)
    return [unwrapped(text, ends, mark) for text in texts] if (ends := brackets_of(column)) else texts


def is_ranking(texts: list[str], mark: str) -> bool:
    """Every cell has the same answers in some order. Split up, they would make all rows alike."""
    first = set(answers_in(texts[0], mark))
    return len(texts) > 1 and all(set(answers_in(text, mark)) == first for text in texts)


def lists_codes(column: Coded) -> bool:
    """``1,2`` beside ``2,3`` and ``3``. Decimals would not always rise, nor have the same few digits."""
    texts = column.first_texts(_JUDGED_VALUES)
    if not all(map(_LISTED_CODES.fullmatch, texts)):
        return False
    split = [[int(code) for code in text.split(",")] for text in texts]
    several = [codes for codes in split if len(codes) > 1]
    if len(several) < _FEWEST_COMBINATIONS or any(codes != sorted(set(codes)) for codes in several):
        return False
    lasts = {codes[-1] for codes in several}
    return len(lasts & {codes[0] for codes in split}) >= max(2, len(lasts) / 2)


def options_with_mark(column: Coded, mark: str) -> tuple[str, ...]:
    """Answers such as ``Books, films and music``, known by parts that only occur together."""
    return _options([answers_in(text, mark) for text in _texts(column, mark)]) if mark == "," else ()


def likeliest_mark(column: Coded) -> str:
    """For a column that the user calls a multi-select."""
    texts = column.first_texts(_JUDGED_VALUES)
    present = (mark for mark in _MARKS + "/ " if any(mark in text for text in texts))
    return multi_select_mark(column) or next(present, ";")


def _neighbours(split: list[list[str]]) -> tuple[dict[str, Counter[str]], dict[str, Counter[str]]]:
    """What stands before each part, and what after it. The end of a cell is the empty text."""
    before: dict[str, Counter[str]] = defaultdict(Counter)
    after: dict[str, Counter[str]] = defaultdict(Counter)
    for parts in split:
        for first, second in pairwise(["", *parts, ""]):
            before[second][first] += 1
            after[first][second] += 1
    return before, after


def _options(split: list[list[str]]) -> tuple[str, ...]:
    before, after = _neighbours(split)

    def bound(part: str, ahead: dict[str, Counter[str]], behind: dict[str, Counter[str]]) -> bool:
        """Always beside parts that never occur without it, as "Yes" is in "Yes, at home"."""
        return "" not in ahead[part] and all(len(behind[other]) == 1 for other in ahead[part])

    def together(first: str, second: str) -> bool:
        is_phrase = second[0].islower() and not first[0].islower()
        if not (after[first][second] > 1 or is_phrase) or first.isdigit():
            return False
        return bound(first, after, before) or bound(second, before, after)

    options = set()
    for parts in split:
        cuts = [at for at in range(1, len(parts)) if not together(parts[at - 1], parts[at])]
        options |= {", ".join(parts[a:b]) for a, b in pairwise([0, *cuts, len(parts)]) if b - a > 1}
    return tuple(sorted(options))


def _recombines(texts: list[str], mark: str) -> bool:
    if sum(mark in text for text in texts) < 2 or is_ranking(texts, mark):
        return False
    split = [answers_in(text, mark) for text in texts]
    if mark == ",":
        split = rejoined(split, _options(split), mark)
    before, after = _neighbours(split)
    # In long sorted lists few answers ever come first or last, but their neighbours change.
    uneven = len({len(answers) for answers in split}) > _FEWEST_COMBINATIONS

    def moves(answer: str) -> bool:
        sides = before[answer], after[answer]
        return any("" in side and len(side) > 1 for side in sides) or (uneven and min(map(len, sides)) > 2)

    combined = Counter(answer for answers in split if len(answers) > 1 for answer in answers)
    moving = list(filter(moves, combined))
    needed = _MOVING_AMONG_COMMAS if mark == "," else _MOVING
    return len(moving) >= 2 and sum(combined[answer] for answer in moving) > needed * combined.total()


def _combine_freely(split: list[list[str]], *, in_order: bool = False) -> bool:
    """Any other sign also stands in ranges, paths, scores and routes, so it needs more than `_recombines`.

    Lists differ in length and hold nothing twice, and an answer has various neighbours. Codes rise.
    """
    several = [parts for parts in split if len(parts) > 1]
    if len(several) <= _FEWEST_COMBINATIONS or len({len(parts) for parts in split}) < 2:
        return False

    def is_list(parts: list[str]) -> bool:
        if all(map(str.isdecimal, parts)):
            return all(float(a) < float(b) for a, b in pairwise(parts))
        return parts == sorted(set(parts)) if in_order else len(set(parts)) == len(parts)

    uses = Counter(part for parts in several for part in parts)
    if sum(times for times in uses.values() if times > 2) <= _FREE * uses.total():
        return False
    before, after = _neighbours(split)
    free = [part for part in uses if uses[part] > 2 and len(before[part]) + len(after[part]) > 3]
    if (
        all(len(before[part]) == 1 for part in uses)
        or sum(uses[part] for part in free) <= _FREE * uses.total()
    ):
        return False
    return sum(map(is_list, several)) > _MOSTLY * len(several)


def _lists_names(texts: list[str]) -> bool:
    """Words with spaces between, as ODK writes a multi-select. In a phrase, words keep their places."""
    split = [text.split() for text in texts]
    words = {word for answers in split for word in answers}
    if len(texts) <= len(words) or any(len(set(answers)) < len(answers) for answers in split):
        return False
    several = [answers for answers in split if len(answers) > 1]
    firsts, lasts = ({answers[end] for answers in several} for end in (0, -1))
    alone = {answers[0] for answers in split if len(answers) == 1}
    free = alone | (firsts & lasts)
    return len(several) >= _FEWEST_COMBINATIONS and bool(firsts & lasts) and len(free) >= _FREE * len(words)


def sequence_length(column: Coded) -> int | None:
    """The length, if the values are equally long runs of a few symbols."""
    texts = column.first_texts(_JUDGED_VALUES)
    length = len(texts[0])
    if not 6 <= length <= LONGEST_SEQUENCE or len(texts) < 4 or any(len(text) != length for text in texts):
        return None
    symbols = set("".join(texts).upper())
    letters = all(symbol.isalpha() or symbol in "-.*?" for symbol in symbols)
    few = len(symbols) <= (26 if length >= 15 else 6) if letters else len(symbols) <= 3 and length >= 8
    varying = sum(len(set(place)) > 1 for place in zip(*texts, strict=True))
    many = len(texts) > 12 or len(texts) > column.filled / 2
    return length if few and many and varying >= min(length / 2, 5) else None
