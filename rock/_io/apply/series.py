"""Price series, each turned into a row of Up, Down and No change."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from rock._data import limits
from rock._data.dataset import ColumnReport, Dataset
from rock._data.notes import Note
from rock._data.settings import Reason, Settings
from rock._data.values import Coded, frame_of
from rock._io.apply.rows import Builder
from rock._io.apply.table import attribute_items
from rock._io.grid import TEXT
from rock._io.lines import Lines
from rock._io.names import distinct_names
from rock._io.options import ReadPlan

SERIES, STEP = "series", "step"
MOVES = ("Down", "No change", "Up")


def build(plan: ReadPlan, lines: Lines) -> Dataset:
    settings = plan.settings
    builder, notes = Builder(lines, settings), list[Note]()
    for column in builder.columns:
        builder.set_aside(column)
    names = [name for name in lines.names if name not in builder.reports]
    cells, prices = prices_of(lines, names)
    words = lines.grid.lexicon.word_of[cells]
    if unread := np.count_nonzero(np.isnan(prices) & ~lines.is_missing[words]):
        notes.append(Note("unread prices", count=unread))
    in_columns = settings.series_in == "columns"
    steps = step_names(lines, settings)
    if in_columns and (label := _naming_steps(lines, settings)):
        builder.reports[label] = replace(builder.reports[label], role=STEP)
    limits.check_shape(len(names) if in_columns else len(lines), len(steps))
    if in_columns:
        cells, prices = cells.T, prices.T
    order = np.arange(len(steps)) if plan.step_order is None else plan.step_order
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


def prices_of(lines: Lines, names: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """(lines, names): the cells, and their numbers."""
    cells, lexicon = lines.block[:, [lines.positions[name] for name in names]], lines.grid.lexicon
    return cells, np.where(lines.is_missing, np.nan, lexicon.numbers(lines.decimal))[lexicon.word_of[cells]]


def step_names(lines: Lines, settings: Settings) -> list[str]:
    """In the order of the file."""
    if settings.series_in == "rows":
        aside = {column.name for column in settings.columns}
        return [name for name in lines.names if name not in aside]
    if (name := _naming_steps(lines, settings)) is None:
        return [f"step {number}" for number in range(1, len(lines) + 1)]
    values = lines.column(name)
    prefix, labels = f"{name} " if values.numeric_share == 1 else "", values.with_missing_as("(no date)")
    return distinct_names([prefix + labels.texts[code] for code in labels.codes])


def _naming_steps(lines: Lines, settings: Settings) -> str | None:
    names = (str(column.name) for column in settings.columns if column.reason == Reason.STEP_NAMES)
    return next((name for name in names if name in lines.positions), None)
