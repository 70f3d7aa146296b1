"""Finds the stray codes of a file's columns, and makes them missing unless the user objects."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping

from rock._data.notes import Note
from rock._data.settings import CATEGORY, HELD_BACK, NUMBER, Column, Settings, amended
from rock._io.infer.stray_codes import stray_codes
from rock._io.lines import Lines
from rock._io.recoding import among, recoded


def with_stray_codes(
    columns: Mapping[str, Column], lines: Lines, orders: Mapping[str, Collection[str]]
) -> dict[str, Column]:
    """Those of the columns that have any. A step of one of the stated `orders` is none."""
    names = [name for name, column in columns.items() if column.role in (CATEGORY, NUMBER, HELD_BACK)]
    cells, found = [recoded(columns[name], lines) for name in names], {}
    for at, (name, values) in enumerate(zip(names, cells, strict=True)):
        neighbours = [other for other in cells[max(at - 1, 0) : at + 2] if other is not values]
        if (is_code := stray_codes(values, neighbours)).any():
            texts = values.distinct.filter(is_code & ~among(values, orders.get(name, ()))).to_pylist()
            found[name] = amended(columns[name], stray_codes=tuple(sorted(texts)) or None)
    return found


def without_stray_codes(column: Column, settings: Settings) -> Column:
    if not (column.stray_codes and settings.stray_missing) or (column.missing, column.not_missing) == (
        (),
        None,
    ):
        return column
    settled = (*(column.missing or ()), *(column.not_missing or ()))
    if not (codes := [code for code in column.stray_codes if code not in settled]):
        return column
    edges = None if settings.complete else column.edges
    return amended(column, missing=(*(column.missing or ()), *codes), edges=edges)


def stray_notes(columns: Iterable[Column], lines: Lines) -> Iterator[Note]:
    """One on the codes that were made missing, and one on those that the user kept."""
    found: dict[bool, dict[str, Counter[str]]] = {True: {}, False: {}}
    for column in columns:
        name = str(column.name)
        for code in column.stray_codes or ():
            if cells := int(lines.column(name).counts[among(lines.column(name), [code])].sum()):
                found[code in (column.missing or ())].setdefault(name, Counter())[code] = cells
    for are_missing, tallies in found.items():
        if tallies:
            tally = dict(sum(tallies.values(), Counter()).most_common())
            yield Note("stray codes", names=tallies, tally=tally, are_missing=are_missing)
