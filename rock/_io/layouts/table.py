"""A table: each line is a row, and each column gives items by its role."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from rock._base.errors import RockError
from rock._base.progress import report
from rock._base.wording import quoted
from rock._data.encoding import basket_items, coded_items, join_items
from rock._data.items import Items
from rock._data.notes import Note
from rock._data.settings import (
    CATEGORY,
    CLUSTERED_ROLES,
    ITEM,
    MULTI_SELECT,
    NUMBER,
    SEQUENCE,
    Column,
    Settings,
)
from rock._io import splitting
from rock._io.columns import resolve_columns
from rock._io.layouts.rows import MISSING_VALUE, Builder, Rows
from rock._io.lines import Lines
from rock._io.tick_boxes import is_ticked
from rock._io.values import Coded, coded, frame_of

settle = resolve_columns


def build(lines: Lines, settings: Settings) -> Rows:
    builder = Builder(lines, settings)
    attributes: dict[str, Coded] = {}
    table: dict[str, Coded | np.ndarray] = {}
    parts, ticks, notes = [], {}, list[Note]()
    columns = builder.present()
    only_ticks = all(column.role == ITEM for column in columns if column.role in CLUSTERED_ROLES)
    for done, column in enumerate(columns):
        report("Making items", done / len(columns))
        name, values = str(column.name), builder.cells(column)
        if column.role in (CATEGORY, NUMBER):
            attributes[name] = builder.single_valued(column)
            is_number = column.role == NUMBER
            table[name] = values.spread(values.numbers, np.nan) if is_number else attributes[name]
        elif column.role == SEQUENCE:
            positions = _positions(builder, column, notes)
            attributes |= positions
            table |= positions
        elif column.role == MULTI_SELECT:
            parts.append(_answers(builder, column))
            table[name] = values
        elif column.role == ITEM:
            builder.report(column, values)
            ticks[name] = np.flatnonzero(values.spread(is_ticked(column, values), False))
            table[name] = values
        else:
            builder.set_aside(column)
    if ticks:
        parts.append(_tick_items(ticks, len(lines)))
    if attributes or not parts:
        parts.append(attribute_items(attributes, len(lines), settings))
    items = replace(join_items(parts), pairwise=settings.missing_cells == "pairwise" and not only_ticks)
    frame = None if only_ticks else frame_of(table, len(lines))
    return builder.rows(items, frame, notes=tuple(notes))


def attribute_items(attributes: Mapping[str, Coded], count: int, settings: Settings) -> Items:
    if settings.missing_cells == "value":
        attributes = {name: values.with_missing_as(MISSING_VALUE) for name, values in attributes.items()}
    columns = {
        name: (
            values.codes,
            [text if n else None for text, n in zip(values.texts, values.counts.tolist(), strict=True)],
        )
        for name, values in attributes.items()
    }
    return coded_items(columns, count)


def _positions(builder: Builder, column: Column, notes: list[Note]) -> dict[str, Coded]:
    values, length = builder.cells(column), column.length or 1
    builder.report(column, values)
    if longer := values.counts[np.array([len(text) > length for text in values.texts], bool)].sum():
        notes.append(Note("cut sequences", column.name, count=longer, length=length))
    positions = {
        f"{column.name} [{place:0{len(str(length))}}]": builder.spelled(letters, column)
        for place, letters in enumerate(splitting.split_positions(values, length, builder.lines.missing), 1)
    }
    if taken := [name for name in positions if name in builder.lines.positions]:
        raise RockError(f"A position of the sequence would be called {quoted(taken[0])}. Rename that column.")
    return positions


def _answers(builder: Builder, column: Column) -> Items:
    lines, name = builder.lines, str(column.name)
    rows, answers = builder.answers(column)
    if builder.settings.missing_cells == "value":
        silent = np.flatnonzero(builder.cells(column).codes < 0)
        answers = Coded(np.concatenate([answers.codes, np.full(len(silent), -1)]), answers.distinct)
        rows, answers = np.concatenate([rows, silent]), answers.with_missing_as(MISSING_VALUE)
    return basket_items(rows, answers.as_categories(), len(lines), attribute=name)


def _tick_items(ticks: Mapping[str, np.ndarray], count: int) -> Items:
    codes = np.repeat(np.arange(len(ticks), dtype=np.int32), [len(rows) for rows in ticks.values()])
    names = Coded(codes, coded(list(ticks)).distinct)
    return basket_items(np.concatenate(list(ticks.values())), names.as_categories(), count)
