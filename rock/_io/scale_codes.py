"""The numbers that a file gives to the steps of a scale."""

import re
from collections.abc import Mapping, Sequence

from rock._data.settings import Column
from rock._io.scale_words import numbering
from rock._io.spelling import folded

_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
_AMOUNT = re.compile(r"\d+ [a-z]")


def scale_codes(column: Column, order: Sequence[str], new_names: Mapping[str, str]) -> tuple[str, ...]:
    """One for each step of `order`, or none. `new_names` has each of the file's steps as `order` calls it.

    What an answer says of itself, as ``0 - Not at all`` does, goes before the code that stores it.
    """
    steps = [step for step in column.order or () if new_names[step] in order]
    if len(steps) != len(order):  # Steps were merged, and have no number of their own.
        return ()
    stored = {folded(label): code for code, label in column.codes or () if _NUMBER.fullmatch(code)}
    written = [step if _NUMBER.fullmatch(step) else _numbered(step) for step in steps]
    if _are_amounts(steps, written):
        written = [step if _NUMBER.fullmatch(step) else "" for step in steps]
    coded = [stored.get(folded(step)) or own for step, own in zip(steps, written, strict=True)]
    return next((tuple(codes) for codes in (written, coded, _continued(written)) if all(codes)), ())


def _continued(numbers: Sequence[str]) -> list[str]:
    """Ends that have only words, as around 1 to 9, go on where the numbers between them stop."""
    known = {place: float(number) for place, number in enumerate(numbers) if number}
    for step in (1, -1) if len(known) > 1 else ():
        if len(starts := {number - step * place for place, number in known.items()}) == 1:
            return [f"{min(starts) + step * place:g}" for place in range(len(numbers))]
    return [""]


def _are_amounts(steps: Sequence[str], numbers: Sequence[str]) -> bool:
    """Whether the numbers belong to the words, as in ``1 week``, ``2 months`` and ``5 years or more``."""
    known = sorted(float(number) for number in numbers if number)
    runs_on = not known or known[-1] - known[0] <= len(steps)
    return not runs_on and any(_AMOUNT.match(step) for step in steps)


def _numbered(step: str) -> str:
    return "" if (number := numbering(step)) is None else str(number)
