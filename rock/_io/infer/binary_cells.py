"""Cells that say whether a row holds an item."""

from rock._data.kinds.single import WORDS_FOR_NO
from rock._data.kinds.single import ticked as ticked
from rock._data.values import Values

_PRESENT = frozenset({"true", "t", "yes", "y", "x", "✓", "✔", "checked", "wahr", "vrai", "verdadero", "waar"})
_ANSWERS = frozenset({"yes", "no", "y", "n"})


def holds_ticks(values: Values, *, answers_too: bool = False) -> bool:
    """Yes beside no is an answer to a question, and counts only with `answers_too`."""
    if len(values.distinct) > 6:
        return False
    words = {
        text.casefold()
        for text, number in zip(values.texts, values.numbers, strict=True)
        if number not in (0, 1)
    }
    if not answers_too and words & _ANSWERS & WORDS_FOR_NO:
        return False
    return words <= WORDS_FOR_NO | _PRESENT
