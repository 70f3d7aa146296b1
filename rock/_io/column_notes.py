"""What there is to tell about a table's columns, once all is decided."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from rock._base.errors import RockError
from rock._base.messages import Setting
from rock._base.wording import quoted
from rock._data.notes import Note
from rock._data.settings import CATEGORY, HELD_BACK, LEFT_OUT, MULTI_SELECT, NUMBER, SEQUENCE, WEIGHT, Column
from rock._io.lines import Lines
from rock._io.personal import untellable
from rock._io.recoding import among, missing_codes, new_names, recoded, reworded, shown_order
from rock._io.values import Values

_CLASS_NAMES = ("class", "label", "target")
_FEWEST_IDS, _SMALLEST_ID = 20, 1_000
_KINDS = {NUMBER: "binned", MULTI_SELECT: "split answers", SEQUENCE: "split positions"}


def column_notes(columns: list[Column], lines: Lines, class_name: str | None) -> Iterator[Note]:
    by_role, by_reason = defaultdict(list), defaultdict(list)
    for column in columns:
        by_role[column.role].append(column)
        if column.role in (LEFT_OUT, HELD_BACK) and column.reason:
            by_reason[column.role, column.reason].append(column.name)
    for (role, reason), names in by_reason.items():
        yield Note("set aside", names=names, role=role, reason=reason)
    yield from (_weight_note(column, lines) for column in by_role[WEIGHT])
    for role, kind in _KINDS.items():
        if by_role[role]:
            yield Note(kind, names=[column.name for column in by_role[role]])
    for column in by_role[NUMBER]:
        values = recoded(column, lines)
        if values.filled and not values.numeric_share:
            yield Note("no numbers", column.name)
        elif column is columns[0] and _may_be_ids(values):
            yield Note("possible id", column.name)
    hinted = [column.name for column in by_role[CATEGORY] if str(column.name).lower() in _CLASS_NAMES]
    if hinted and class_name is None:
        yield Note("possible class", hinted[0])
    in_use = [column for column in columns if column.role not in (LEFT_OUT, WEIGHT)]
    yield from _scale_notes(in_use, lines)
    yield from _code_notes(in_use, lines)
    if names := [column.name for column in in_use if reworded(column, lines)]:
        yield Note("reworded answers", names=names)


def without_blanked(notes: list[Note]) -> list[Note]:
    """A code that its own columns read as missing is not among the values that only look like it."""
    blanked = sum(
        (Counter(note.facts.tally) for note in notes if note.kind == "missing codes"), Counter[str]()
    )
    kept = []
    for note in notes:
        if note.kind != "like missing":
            kept.append(note)
        elif left := Counter(note.facts.tally) - blanked:
            kept.append(Note(note.kind, tally=left))
    return kept


def _weight_note(column: Column, lines: Lines) -> Note:
    """Lines with a bad weight are named when the rows are built. Only here are all weights in sight."""
    values = recoded(column, lines)
    if values.filled == len(values) and not values.numbers.any():
        raise RockError(
            f"The weight {quoted(str(column.name))} is 0 in every row, so no row would count. "
            "Choose another weight",
            Setting("weight"),
            ", or leave that column out",
            Setting("ignore", column.name),
            ".",
        )
    numbers = values.numbers[~np.isnan(values.numbers)]
    return Note("weight", column.name, low=numbers.min(initial=np.inf), high=numbers.max(initial=0))


def _may_be_ids(values: Values) -> bool:
    numbers = values.numbers
    all_differ = len(numbers) == len(values) >= _FEWEST_IDS
    return bool(all_differ and (numbers % 1 == 0).all() and numbers.min() >= _SMALLEST_ID)


def _scale_notes(columns: list[Column], lines: Lines) -> Iterator[Note]:
    scales = [column for column in columns if shown_order(column)]
    off: Counter[str] = Counter()
    for column in scales:
        values = recoded(column, lines)
        expected = [*shown_order(column), *(column.stray_codes or ())]
        if not set(texts := new_names(values.texts, column)).issubset(expected):
            values = values.rewritten(texts)
            off += _tally(values, ~among(values, [*expected, *untellable(values)]))
    if scales:
        yield Note("scales", names=dict.fromkeys(c.battery or c.name for c in scales), tally=off)


def _code_notes(columns: list[Column], lines: Lines) -> Iterator[Note]:
    found: dict[str, dict[str, Counter[str]]] = {"missing codes": {}, "stray codes": {}}
    for column in columns:
        name = str(column.name)
        if missing := missing_codes(column, lines):
            found["missing codes"][name] = _tally(lines.column(name), among(lines.column(name), missing))
        if column.stray_codes:
            values = recoded(column, lines)
            found["stray codes"][name] = _tally(values, among(values, column.stray_codes))
    for kind, tallies in found.items():
        if names := [name for name, tally in tallies.items() if tally]:
            yield Note(kind, names=names, tally=dict(sum(tallies.values(), Counter()).most_common()))


def _tally(values: Values, chosen: np.ndarray) -> Counter[str]:
    return Counter({values.texts[at]: int(values.counts[at]) for at in np.flatnonzero(chosen)})
