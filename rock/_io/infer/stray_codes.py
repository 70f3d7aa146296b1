"""Codes for no answer, such as -9 or 999, known by their looks and by standing apart from the answers."""

import re
from collections.abc import Collection, Mapping

import numpy as np

from rock._data.values import Values

_NINES = [10**digits - less for digits in range(2, 11) for less in (1, 2, 3)]
_FRACTIONS = (99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99, 99999.9, 99999.99)
_HIGH = (77, 88, 96, 777, 888, 7777, 8888, 77777, 88888, *_NINES, *_FRACTIONS)
_CODES = (*range(-9, 0), -66, *_HIGH, *(-code for code in _HIGH))
_SINGLE_DIGITS = (8, 9)
_UNIT = re.compile(r"[%$€£¥₹]")
_SUSPECTS = frozenset((*_CODES, *_SINGLE_DIGITS))
_APART = 0.25
"""A code lies beyond the answers by this share of their range, or more."""
_FAR = 3
"""That many ranges beyond the answers, one cell is enough. Nearer, it may be a rare answer."""
_SPIKE, _TOP_VALUES, _LEAST_GAP, _LEAST_SHARE = 3, 5, 5, 0.1
_LONG_TAIL = 10
"""Amounts whose highest is this many times their ninth decile are capped at 99999, not coded so."""
_TAPERED = 1 / 3
"""A count's highest value has less than this of the rows of its commonest."""


def stray_codes(values: Values, neighbours: Collection[Values] = ()) -> np.ndarray:
    """bool (distinct,). `neighbours` show whether a gap below an 8 or a 9 is only this column's."""
    numbers = values.numbers
    if _SUSPECTS.isdisjoint(numbers.tolist()):
        return np.zeros(len(numbers), bool)
    # Nobody types a code as 99% or $999.
    is_code = np.isin(numbers, _CODES)
    is_code[is_code] = [not _UNIT.search(text) for text in values.distinct.filter(is_code).to_pylist()]
    answers = numbers[~is_code & ~np.isnan(numbers)]
    if not len(answers):
        return is_code & (np.count_nonzero(~is_code) > 1)
    is_code &= ~_negative_steps(numbers, answers, neighbours)
    if _starts_at_minus_one(values):
        is_code &= numbers != -1
    answers = numbers[~is_code & ~np.isnan(numbers)]
    if len(answers) < 2:
        # Beside a single value, as in a tick list, a code is the other answer.
        return np.zeros(len(numbers), bool)
    low, high = answers.min(), answers.max()
    gap = max(_APART * (high - low), 1)
    below = (numbers < 0) if low >= 0 else (numbers < low - gap)
    above = _above_the_answers(values, is_code, neighbours) if (numbers[is_code] > high).any() else False
    return (is_code & (below | above)) | _past_a_short_scale(values, answers, neighbours)


def stray_weights(values: Values) -> tuple[str, ...]:
    """Codes such as 9999 that are many times any other weight. Left in, a few rows would outweigh all."""
    if _SUSPECTS.isdisjoint(values.numbers.tolist()):
        return ()
    is_code = np.isin(values.numbers, _HIGH)
    highest = np.fmax.reduce(values.numbers[~is_code], initial=0)
    is_code &= (values.numbers > _LONG_TAIL * highest) & (values.share(is_code) < 1 / 2)
    return tuple(sorted(values.distinct.filter(is_code).to_pylist()))


def _above_the_answers(values: Values, is_code: np.ndarray, neighbours: Collection[Values]) -> np.ndarray:
    """An age of 99 is the end of a tail. A code lies far from the answers, or is too common for their end."""
    numbers, known = values.numbers, np.flatnonzero(~is_code & ~np.isnan(values.numbers))
    rising = known[np.argsort(numbers[known])]
    answers, counts = numbers[rising], values.counts[rising]
    low, high = answers[0], answers[-1]
    ends_in_nine = (answers % 10 == 9) | np.isin(np.round(answers % 1, 2), (0.9, 0.95, 0.99))
    if ends_in_nine.mean() > 1 / 2 and high > 10:  # Prices.
        return np.zeros(len(numbers), bool)
    is_far = numbers > high + _FAR * max(high - low, high / 2)
    if high > _LONG_TAIL * answers[np.searchsorted(np.cumsum(counts), 0.9 * counts.sum())]:
        return is_far
    is_beyond = is_code & (numbers > high + max(_LEAST_SHARE * (high - low), _LEAST_GAP))
    spikes = numbers[is_beyond & (values.counts >= _SPIKE * counts[-_TOP_VALUES:].mean())]
    # A rare 98 goes with a common 99.
    is_spike = is_beyond & np.isin(numbers, [*spikes, *spikes - 1, *spikes - 2, *spikes + 1])
    # Questions side by side do not all have the same one outlier.
    is_apart = numbers > high + max(_APART * (high - low), _LEAST_GAP)
    is_shared = np.isin(
        numbers, [n for other in neighbours if (n := np.nanmax(other.numbers, initial=0)) > 2 * high]
    )
    is_past_a_list = (low in (0, 1) and len(answers) == high - low + 1) & (numbers > 2 * high)
    return is_far | is_spike | (is_apart & (is_shared | is_past_a_list))


def stray_labels(codes: Mapping[str, int]) -> list[str]:
    """The labels, in any language, whose codes stand apart from a run from 1, as a 9 does from 1 to 5."""
    used, low, high = set(codes.values()), 1, 1
    while high + 1 in used:
        high += 1
    if high == 1:
        return []
    while 0 in used and low - 1 in used:
        low -= 1
    return [label for label, code in codes.items() if code in _SUSPECTS and not low <= code <= high]


def _starts_at_minus_one(values: Values) -> bool:
    """A short run that goes on to a -1 which is about as common as its other steps."""
    numbers, counts = values.numbers, values.counts
    if not 3 < len(numbers) <= 7 or not np.array_equal(np.sort(numbers), np.arange(-1, len(numbers) - 1)):
        return False
    return bool(counts[numbers == -1][0] >= max(_TAPERED * counts[numbers == 0][0], values.filled / 20))


def _negative_steps(numbers: np.ndarray, answers: np.ndarray, neighbours: Collection[Values]) -> np.ndarray:
    """Negative numbers that mirror the positive ones, here or next door, or that go on from 0."""
    top = answers.max()
    if -1 in numbers and any(
        -top in own and np.nanmax(own) == top for own in (numbers, *(n.numbers for n in neighbours))
    ):
        return (numbers < 0) & (numbers >= -top)
    near = (numbers < 0) & (numbers > -10)
    # Changes and temperatures pass through 0, and have fractions or several values below it.
    passes_zero = answers.min() <= 0 and np.count_nonzero(near) > 2 and -1 in numbers and len(answers) > 11
    if passes_zero or answers.min() < 0:
        return near
    steps = 0
    while 0 in answers and -steps - 1 in numbers:
        steps += 1
    return (numbers < 0) & (numbers >= -steps) & (steps > 1)


def _past_a_short_scale(values: Values, answers: np.ndarray, neighbours: Collection[Values]) -> np.ndarray:
    """An 8 or a 9 after a run from 1 that stops short of it.

    Counts and lists of codes have gaps too, so it takes a second sign: another code in the column, the same
    gap next door, or a neighbour with the very same run, unless the run tapers off as a count does.
    """
    numbers = values.numbers
    found = np.isin(numbers, _SINGLE_DIGITS)
    if not found.any():
        return found
    run = np.unique(answers[~np.isin(answers, _SINGLE_DIGITS)])
    is_run = len(run) > 1 and np.array_equal(run, np.arange(1, len(run) + 1))
    if not is_run or numbers[found].min() <= len(run) + 1:
        return found & False
    step = len(run) + 1
    others = [other.numbers for other in neighbours if other.numeric_share]
    if others and all(step in other for other in others):
        return found & False
    alike = [other for other in others if len(run) in other and step not in other]
    is_shared = any(np.isin(numbers[found], other).any() and step not in other for other in others)
    tapers = values.counts[numbers == len(run)].sum() < _TAPERED * values.counts.max()
    has_others = np.count_nonzero(~np.isnan(numbers)) > len(answers)
    return found & (has_others or is_shared or len(alike) > tapers)
