"""What there is to tell about a table's columns, once all is decided."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from rock._data.notes import Note
from rock._data.settings import (
    CATEGORY,
    HELD_BACK,
    ITEM,
    LEFT_OUT,
    MULTI_SELECT,
    NUMBER,
    SEQUENCE,
    WEIGHT,
    Column,
    Reason,
)
from rock._data.values import Values
from rock._io.infer.personal import unquotable
from rock._io.infer.stray_columns import stray_notes
from rock._io.infer.tick_boxes import BESIDE_TICKS
from rock._io.lines import Lines
from rock._io.recoding import missing_codes, new_names, recoded, reworded, shown_order

_CLASS_NAMES = ("class", "label", "target")
_FEWEST_IDS, _SMALLEST_ID = 20, 1_000
_KINDS = {NUMBER: "binned", MULTI_SELECT: "split answers", SEQUENCE: "split positions"}


def column_notes(columns: list[Column], lines: Lines, class_name: str | None) -> Iterator[Note]:
    by_role, by_reason = defaultdict(list), defaultdict(list)
    for column in columns:
        by_role[column.role].append(column)
        if column.role in (LEFT_OUT, HELD_BACK) and column.reason not in ("", Reason.RECODE):
            by_reason[column.role, column.reason].append(column.name)
    for (role, reason), names in by_reason.items():
        yield Note("set aside", names=names, role=role, reason=reason)
    for role, kind in _KINDS.items():
        if names := [column.name for column in by_role[role] if not column.pool]:
            yield Note(kind, names=names)
    for pool in dict.fromkeys(column.pool for column in by_role[MULTI_SELECT] if column.pool):
        yield Note("pooled codes", names=[c.name for c in by_role[MULTI_SELECT] if c.pool == pool])
    if units := [column for column in by_role[NUMBER] if column.unit]:
        yield Note("units", names=[c.name for c in units], units=tuple(dict.fromkeys(c.unit for c in units)))
    for column in by_role[NUMBER]:
        values = recoded(column, lines)
        if values.filled and not (values.numeric_share or column.unit):
            yield Note("no numbers", column.name)
        elif column is columns[0] and _may_be_ids(values):
            yield Note("possible id", column.name)
    if names := [column.name for column in by_role[CATEGORY] if column.reason == Reason.CODES]:
        yield Note("codes", names=names)
    hinted = [column.name for column in by_role[CATEGORY] if str(column.name).lower() in _CLASS_NAMES]
    if hinted and class_name is None:
        yield Note("possible class", hinted[0])
    in_use = [column for column in columns if column.role not in (LEFT_OUT, WEIGHT)]
    yield from _scale_notes(in_use, lines)
    yield from _code_notes(in_use, lines)
    yield from stray_notes(in_use, lines)
    boxes = [column for column in in_use if column.tick and column.role != ITEM]
    for to_some in (False, True):
        if names := [c.battery or c.name for c in boxes if (c.unticked == BESIDE_TICKS) == to_some]:
            yield Note("tick boxes", names=dict.fromkeys(names), to_some=to_some)
    if names := [column.name for column in in_use if reworded(column, lines)]:
        yield Note("reworded answers", names=names)


def without_blanked(notes: list[Note]) -> list[Note]:
    """A code that its own columns read as missing is not among the values that only look like it."""
    blanking = (n for n in notes if n.kind == "missing codes" or n.facts.about.get("are_missing"))
    blanked = sum((Counter(note.facts.tally) for note in blanking), Counter[str]())
    kept = []
    for note in notes:
        if note.kind != "like missing":
            kept.append(note)
        elif left := Counter(note.facts.tally) - blanked:
            kept.append(Note(note.kind, tally=left))
    return kept


def _may_be_ids(values: Values) -> bool:
    numbers = values.numbers
    all_differ = len(numbers) == len(values) >= _FEWEST_IDS
    return bool(all_differ and (numbers % 1 == 0).all() and numbers.min() >= _SMALLEST_ID)


def _scale_notes(columns: list[Column], lines: Lines) -> Iterator[Note]:
    scales = [(column, steps) for column in columns if (steps := shown_order(column))]
    off: Counter[str] = Counter()
    for column, steps in scales:
        values = recoded(column, lines)
        expected = [*steps, *(column.stray_codes or ())]
        if not set(texts := new_names(values.texts, column)).issubset(expected):
            values = values.rewritten(texts)
            off += _tally(values, ~values.among([*expected, *unquotable(values)]))
    if scales:
        ends = {column.battery or column.name: (steps[0], steps[-1]) for column, steps in scales}
        yield Note("scales", names=ends, tally=off, ends=tuple(ends.values()))
    if found := [column for column, _ in scales if column.undirected]:
        titles = tuple(dict.fromkeys(column.battery or column.name for column in found))
        yield Note("found order", names=[column.name for column in found], titles=titles)


def _code_notes(columns: list[Column], lines: Lines) -> Iterator[Note]:
    tallies = {}
    for column in columns:
        name = str(column.name)
        if codes := [code for code in missing_codes(column, lines) if code not in (column.stray_codes or ())]:
            tallies[name] = _tally(lines.column(name), lines.column(name).among(codes))
    if names := [name for name, tally in tallies.items() if tally]:
        yield Note("missing codes", names=names, tally=dict(sum(tallies.values(), Counter()).most_common()))


def _tally(values: Values, chosen: np.ndarray) -> Counter[str]:
    return Counter({values.texts[at]: int(values.counts[at]) for at in np.flatnonzero(chosen)})
