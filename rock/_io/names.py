"""Makes the names of columns distinct, and finds the column or sheet that a user means."""

from collections.abc import Sequence
from difflib import get_close_matches

from rock._base.errors import RockError
from rock._base.messages import Message, Setting
from rock._base.wording import named, quoted
from rock._data.settings import Reference
from rock._data.spelling import folded

JOINER = " – "
"""Between the parts of a name from a header of several lines."""


def position_of(reference: Reference, names: Sequence[str]) -> int | None:
    """From 0. A name wins over a position, and an exact name over one in another case."""
    if isinstance(reference, str):
        if reference in names:
            return names.index(reference)
        wanted = folded(reference)
        if len(alike := [j for j, name in enumerate(names) if folded(name) == wanted]) == 1:
            return alike[0]
        if not (wanted.isdecimal() and len(wanted) < 10):
            return None
        reference = int(wanted)
    return reference - 1 if 1 <= reference <= len(names) else None


def column_named(reference: Reference, names: Sequence[str]) -> str:
    if (position := position_of(reference, names)) is not None:
        return names[position]
    by_spelling = {folded(name): name for name in names[:2_000]}
    close = get_close_matches(folded(reference), by_spelling, n=1) if isinstance(reference, str) else []
    hint = (
        f"Did you mean {quoted(by_spelling[close[0]])}?" if close else f"The columns are {named(names, 8)}."
    )
    unnamed = bool(names) and names[-1] == f"column {len(names)}"
    header = Message(" If the first line holds their names, say so", Setting("header", True), ".")
    raise RockError(
        f"There is no column {quoted(str(reference))}. {hint}",
        header if unnamed else "",
        f" Give a name, or a position from 1 to {len(names):,}.",
    )


def distinct_names(names: Sequence[str]) -> list[str]:
    """Blank names become ``column 3`` and repeated ones ``age (2)``, never taking a name that is in use."""
    taken, copies, distinct = set(names), dict[str, int](), []
    for position, name in enumerate(names, 1):
        stem = candidate = name or f"column {position}"
        copies[stem] = copies.get(stem, 0) + 1
        if not name or copies[stem] > 1:
            candidate = stem if copies[stem] == 1 else f"{stem} ({copies[stem]})"
            while candidate in taken:
                copies[stem] += 1
                candidate = f"{stem} ({copies[stem]})"
        taken.add(candidate)
        distinct.append(candidate)
    return distinct
