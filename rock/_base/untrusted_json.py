"""The one way to load JSON from a user's file, in bounded memory."""

import json
import re
from typing import Any

from rock._base.errors import RockError
from rock._base.memory import fits

MOST_LOADED_BYTES = 1_000_000_000
DEEPEST = 50
"""Far deeper than any file of ours, and shallow enough for every recursive function that follows."""

# About what Python spends on the object that each mark opens. Marks inside texts only add caution.
_BYTES_PER_MARK = {"[": 100, "{": 200, ",": 40, '"': 20}
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


class NotJson(RockError):
    """For a caller that has a better remedy to give."""


def load_json(data: str | bytes, what: str, **options: Any) -> Any:
    """`what` starts a sentence, as in "The model". `options` are those of `json.loads`.

    Raises `NotJson` for damage, and a plain `RockError` for what would fill the memory.
    """
    try:
        text = (
            data.removeprefix("\ufeff") if isinstance(data, str) else data.decode(json.detect_encoding(data))
        )
    except UnicodeError as error:
        raise NotJson(f"{what} is damaged: it is not JSON text. Save it again.") from error
    needed = len(text) + sum(size * text.count(mark) for mark, size in _BYTES_PER_MARK.items())
    if needed > MOST_LOADED_BYTES or not fits(needed):
        raise RockError(
            f"{what} would take about {needed / 1e9:,.1f} GB of memory to open, more than is allowed "
            "or free. Check that it is the right file, or save a smaller one."
        )
    try:
        value = json.loads(text, **options)
        _check_depth(value)
        if _SURROGATE.search(text):  # Half of a pair is no character, and could be neither shown nor saved.
            json.dumps(value, ensure_ascii=False).encode()
    except (ValueError, RecursionError) as error:
        raise NotJson(f"{what} is damaged or cut off: it is not whole JSON. Save it again.") from error
    return value


def _check_depth(value: Any) -> None:
    level = [[value]]
    for _ in range(DEEPEST):
        members = (each.values() if isinstance(each, dict) else each for each in level)
        # Long lists of numbers are passed over without a loop in Python.
        nesting = (outer for outer in members if not {list, dict}.isdisjoint(map(type, outer)))
        if not (level := [inner for outer in nesting for inner in outer if type(inner) in (list, dict)]):
            return
    raise RecursionError
