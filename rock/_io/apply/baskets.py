"""One basket on each line, to rows."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rock._data.dataset import Dataset
from rock._data.encoding import basket_items
from rock._data.items import BASKET
from rock._data.kinds import Nominal
from rock._data.notes import Note
from rock._data.settings import Settings
from rock._data.values import text_array
from rock._io.apply.rows import Builder
from rock._io.lines import Lines
from rock._io.names import distinct_names
from rock._io.options import ReadPlan


def build(plan: ReadPlan, lines: Lines) -> Dataset:
    settings = plan.settings
    builder, grid = Builder(lines, settings), lines.grid
    aside = [column.name for column in builder.columns]
    for column in builder.columns:
        builder.set_aside(column)
    is_item = grid.words > 0
    for position in map(lines.positions.__getitem__, aside):
        is_item[grid.starts[:-1][grid.lengths > position] + position] = False
    rows = np.repeat(np.arange(len(lines), dtype=np.int32), grid.lengths)[is_item]
    kind = Nominal(spellings=settings.spellings, keep_case=settings.keep_case)
    values, merges = kind.spelled(lines.values(grid.words[is_item]))
    builder.merges += [(BASKET, *pair) for pair in merges]
    items = basket_items(rows, values.as_categories(), len(lines))
    repeats = values.filled - items.matrix.nnz
    notes = (Note("repeated items", count=repeats),) if repeats else ()
    if lines.is_padded:
        return builder.rows(items, notes=notes)
    return builder.rows(items, original=_as_typed(lines, aside, is_item, rows, settings), notes=notes)


def _as_typed(
    lines: Lines, aside: list[str], is_item: np.ndarray, rows: np.ndarray, settings: Settings
) -> pd.DataFrame:
    """Each basket's items in one cell, because padding to the longest could take any amount of memory."""
    typed, separator = lines.grid.lexicon.typed, settings.separator or ","
    clashes = pc.match_substring(typed, separator)
    mark, nothing = pa.scalar('"', typed.type), pa.scalar("", typed.type)
    in_quotes = pc.binary_join_element_wise(mark, pc.replace_substring(typed, '"', '""'), mark, nothing)
    cells = pc.if_else(clashes, in_quotes, typed).take(lines.grid.cells[is_item])
    starts = np.concatenate([[0], np.cumsum(np.bincount(rows, minlength=len(lines)))])
    joined = pc.binary_join(pa.LargeListArray.from_arrays(starts, cells), pa.scalar(separator, typed.type))
    columns = [typed.take(lines.cells_of(name)) for name in aside] + [joined]
    return pd.DataFrame(dict(zip(distinct_names([*aside, "items"]), map(text_array, columns), strict=True)))
