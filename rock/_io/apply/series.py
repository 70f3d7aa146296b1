"""Price series, each turned into a row of Up, Down and No change."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from rock._data.dataset import ColumnReport
from rock._data.notes import Note
from rock._data.settings import Settings
from rock._io import limits
from rock._io.apply.rows import Builder, Rows
from rock._io.apply.table import attribute_items
from rock._io.grid import TEXT
from rock._io.lines import Lines
from rock._io.names import distinct_names
from rock._io.values import Coded, frame_of

SERIES, STEP = "series", "step"
NAMES_STEPS = "names the steps"
MOVES = ("Down", "No change", "Up")


def build(lines: Lines, settings: Settings) -> Rows:
    builder, notes = Builder(lines, settings), list[Note]()
    for column in builder.present():
        builder.set_aside(column)
    names = [name for name in lines.names if name not in builder.reports]
    cells, prices = prices_of(lines, names)
    words = lines.grid.lexicon.word_of[cells]
    if unread := np.count_nonzero(np.isnan(prices) & ~lines.is_missing[words]):
        notes.append(Note("unread prices", count=unread))
    in_columns = settings.series_in == "columns"
    steps = _step_names(builder) if in_columns else names
    limits.check_shape(len(names) if in_columns else len(lines), len(steps))
    if in_columns:
        cells, prices = cells.T, prices.T
    order = _in_time_order(steps)
    if (np.diff(order) < 0).any():
        notes.append(Note("steps reordered"))
    changes = np.sign(np.diff(prices[:, order], axis=1))
    codes, texts = np.where(np.isnan(changes), -1, changes + 1).astype(np.int32), pa.array(MOVES, TEXT)
    moves = {steps[step]: Coded(codes[:, j], texts) for j, step in enumerate(order[1:])}
    if (codes < 0).any() and settings.missing_cells == "skip":
        notes.append(Note("series with gaps"))
    for j, name in enumerate(names):
        shown = Coded(codes[j], texts) if in_columns else moves.get(name)
        values, role = lines.column(name), SERIES if in_columns else STEP
        spread = tuple(zip(MOVES, shown.counts.tolist(), strict=True)) if shown else ()
        builder.reports[name] = ColumnReport(
            name, role, "", len(values.distinct), len(values) - values.filled, spread
        )
    items = replace(
        attribute_items(moves, len(codes), settings), pairwise=settings.missing_cells == "pairwise"
    )
    table = frame_of(moves, len(codes))
    if not in_columns:
        return builder.rows(items, table, notes=tuple(notes))
    name_column = distinct_names([*steps, SERIES])[-1]
    original = pd.concat([pd.DataFrame({name_column: names}), lines.as_typed(steps, cells)], axis=1)
    return builder.rows(items, table, row_names=pd.Index(names), original=original, notes=tuple(notes))


def _step_names(builder: Builder) -> list[str]:
    for column in builder.present():
        if column.reason == NAMES_STEPS:
            builder.report(column, values := builder.lines.column(str(column.name)), STEP)
            prefix = f"{column.name} " if values.numeric_share == 1 else ""
            labels = values.with_missing_as("(no date)")
            return distinct_names([prefix + labels.texts[code] for code in labels.codes])
    return [f"step {number}" for number in range(1, len(builder.lines) + 1)]


def _in_time_order(steps: list[str]) -> np.ndarray:
    """Prices often come newest first. Dates like 01/02/2024 are read the way that puts them in order."""
    as_given = np.arange(len(steps))
    if all(re.fullmatch(r"\d{4}-\d\d(-\d\d.*)?", step) for step in steps):
        return np.argsort(steps, kind="stable")
    numbered = [re.fullmatch(r"\D*(\d{1,15})", step) for step in steps]
    readings = [np.array([int(match[1]) for match in numbered if match])] if all(numbered) else []
    if not readings:
        dates = (
            pd.to_datetime(steps, format="mixed", dayfirst=first, errors="coerce", utc=True)
            for first in (False, True)
        )
        readings = [parsed.asi8 for parsed in dates if not parsed.hasnans]
    if any((np.diff(times) > 0).all() for times in readings):
        return as_given
    return as_given[::-1] if any((np.diff(times) < 0).all() for times in readings) else as_given


def prices_of(lines: Lines, names: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """(lines, names): the cells, and their numbers."""
    cells, lexicon = lines.block[:, [lines.positions[name] for name in names]], lines.grid.lexicon
    return cells, np.where(lines.is_missing, np.nan, lexicon.numbers(lines.decimal))[lexicon.word_of[cells]]
