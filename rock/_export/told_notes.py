"""The reader's notes as others may read them: they name no row, and quote no cell that is rare."""

import re
from collections.abc import Iterable, Iterator, Mapping

from rock._analysis.pooling import FEWEST_PEOPLE, untold_items
from rock._base.messages import unnamed, worded
from rock._base.wording import quoted
from rock._data.notes import Note
from rock._solution.solution import Solution

_HIDDEN = "(not shown)"
_HIDDEN_LIST = re.compile(rf"({re.escape(_HIDDEN)})(?:(?:, | and )(?:\1|[\d,]+ more))+")
_WITH_A_NUMBER = ("weight", "doubtful decimal")
_NAMES_OF_PARTS = ("sheet", "table", "key")
# These list batteries, currencies or the columns of a second file, which are nobody's answers.
_WITH_HARMLESS_NAMES = (
    *("scales", "set aside", "joined columns", "personal not held back"),
    *("several currencies", "money left out", "amounts as written"),
)


def told_notes(solution: Solution) -> list[str]:
    """`solution` is from `for_others`. Any text that is not known to be harmless is hidden."""
    dataset = solution.dataset
    harmless = {*dataset.sheets, *dataset.schema, *dataset.item_levels}
    harmless |= {column.name for column in dataset.columns if column.role != "series"}
    for counts in filter(None, (solution.counts, solution.held_back_counts)):
        harmless.update(counts.items.vocabulary.values[~untold_items(solution, counts)])
    return [_without_cells(note, harmless) for note in dataset.notes if not _is_of_one_row(note)]


def _is_of_one_row(note: Note) -> bool:
    """Whether it says where a line or row stands, or gives one row's number."""
    return bool(note.facts.lines) or "first" in note.facts.about or note.kind in _WITH_A_NUMBER


def _without_cells(note: Note, harmless: set[str]) -> str:
    facts, told = note.facts, worded(note, unnamed)
    rare = [text for text, cells in facts.tally.items() if cells < FEWEST_PEOPLE]
    particulars = [part for name, part in facts.about.items() if name not in _NAMES_OF_PARTS]
    names = () if note.kind in _WITH_HARMLESS_NAMES else facts.names
    hidden = set(_texts([names, rare, particulars])) - harmless - {facts.column}
    for text in sorted((text for text in hidden if quoted(text) in told), key=len, reverse=True):
        told = re.sub(rf"{re.escape(quoted(text))}(?: \([\d,]+\))?", _HIDDEN, told)
    return _HIDDEN_LIST.sub(_HIDDEN, told)


def _texts(parts: Iterable[object]) -> Iterator[str]:
    for part in parts:
        if isinstance(part, Mapping):
            yield from _texts(part.items())
        elif isinstance(part, list | tuple | set | frozenset):
            yield from _texts(part)
        else:
            yield str(part)
