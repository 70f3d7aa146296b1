"""Bands of a quantity, such as ``18-29`` or ``$150,000+``, which their numbers put in order."""

import math
import re
from collections.abc import Collection
from itertools import pairwise

from rock._io.scale_words import FEWEST_STEPS

_NUMBER = re.compile(r"(\d+(?:[,.' ]\d{3})*(?!\d))(?:[.,](\d+))?(k\b)?")
_UNIT = r"[^\d#]{0,20}"
_RANGE = re.compile(rf"{_UNIT}#{_UNIT}(-|—|\b(to|and|bis|à|a|tot)\b){_UNIT}#{_UNIT}")
_ALONE = re.compile(rf"{_UNIT}#{_UNIT}")
_BELOW = re.compile(r"[<≤]|\b(under|less|below|fewer|younger|up to|unter|bis|weniger|moins|menos)\b")
_ABOVE = re.compile(r"[>≥+]|\b(over|more|above|older|greater|up|plus|über|ab|mehr|älter|más)\b")
_NOTHING = ("none", "never")


def in_rising_order(answers: Collection[str]) -> list[str]:
    """Those of the folded answers that are bands. Empty if they are too few, or if any two overlap."""
    bands = {answer: limits for answer in answers if (limits := _limits(answer))}
    order = sorted(bands, key=bands.__getitem__)
    has_range = any(low < high for low, high in bands.values())
    are_apart = all(bands[a][1] <= bands[b][0] and bands[a] != bands[b] for a, b in pairwise(order))
    return order if len(order) >= FEWEST_STEPS and has_range and are_apart else []


def _limits(answer: str) -> tuple[float, float] | None:
    if answer in _NOTHING:
        return -math.inf, -math.inf
    if not (matches := _NUMBER.findall(answer)):
        return None
    numbers = [
        float(re.sub(r"\D", "", whole) + f".{part}") * (1000 if k else 1) for whole, part, k in matches
    ]
    form = _NUMBER.sub("#", answer)
    if len(numbers) == 2 and _RANGE.fullmatch(form):
        low, high = numbers
        # The thousands of "25-50k" are written once.
        if matches[1][2] and not matches[0][2] and low * 1000 <= high:
            low *= 1000
        return (low, high) if low <= high else None
    if len(numbers) > 1 or not _ALONE.fullmatch(form):
        return None
    if _BELOW.search(form):
        return -math.inf, numbers[0]
    return numbers[0], math.inf if _ABOVE.search(form) else numbers[0]
