"""One basket on each line. Cells at fixed positions may hold an id or a class instead of an item."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rock._data.encoding import basket_items
from rock._data.items import BASKET
from rock._data.notes import Note
from rock._data.settings import LEFT_OUT, Column, Settings
from rock._io import personal, roles
from rock._io.header import distinct_names
from rock._io.layouts.rows import Builder, Rows
from rock._io.lines import Lines
from rock._io.spelling import respelled, usual_spellings
from rock._io.stated import SET_ASIDE, chosen_columns, with_resolved
from rock._io.values import text_array

_LEADING_COLUMNS = 3
_FEWEST_TO_JUDGE = 5
_FEWEST_NUMBERED = 20
_MOST_DIFFERENT = 0.7


def settle(lines: Lines, settings: Settings, notes: list[Note]) -> Settings:
    if settings.complete:
        settings = _without_lacking_class(lines.at_hand, settings, notes)
    chosen, class_name = chosen_columns(lines, settings, notes)
    if not settings.complete:
        for name in lines.names[:_LEADING_COLUMNS]:
            if name not in chosen and (reason := _why_no_item(name, lines.at_hand, len(chosen))):
                chosen[name] = Column(name, LEFT_OUT, reason)
                notes.append(Note("set aside", names=[name], role=LEFT_OUT, reason=reason))
                if reason == roles.ID and settings.id_column is None:
                    settings = replace(settings, id_column=name)
            elif name not in chosen:
                break
    aside = tuple(
        roles.completed(column, lines, settings, as_text=name == class_name)
        for name, column in chosen.items()
        if column.role in SET_ASIDE and name in lines.positions
    )
    if not settings.complete and len(lines) > 1 and lines.grid.filled.max() <= len(aside) + 1:
        notes.append(Note("single items"))
    spellings = settings.spellings
    if spellings is None:
        items = lines.items_beside([str(column.name) for column in aside])
        spellings = usual_spellings(items.texts, items.counts, settings.keep_case)
    return replace(with_resolved(settings, aside, class_name), spellings=spellings)


def _why_no_item(name: str, lines: Lines, set_aside: int) -> str | None:
    values = lines.column(name)
    if len(values) < _FEWEST_TO_JUDGE or values.filled < len(values):
        return None
    if values.dated_share == 1:
        return roles.TIMESTAMP
    sizes = lines.grid.filled - set_aside - 1
    if len(values.distinct) > 2 and np.array_equal(values.spread(values.numbers, np.nan), sizes):
        return "the number of items"
    if not sizes.any():
        return None
    if len(values.distinct) < len(values):
        only_here = (lines.grid.uses[values.words] == values.counts).all()
        return personal.why_personal(name, values, lines) if only_here else None
    counting = bool((np.diff(values.numbers) == 1).all())
    # Items can all differ too, but then so do those in the other cells.
    others_recur = np.count_nonzero(lines.grid.uses[1:]) - len(values) < _MOST_DIFFERENT * sizes.sum()
    only_here = bool((lines.grid.uses[values.words] == 1).all())
    return roles.ID if (counting and len(values) > _FEWEST_NUMBERED) or (only_here and others_recur) else None


def _without_lacking_class(lines: Lines, settings: Settings, notes: list[Note]) -> Settings:
    """New baskets may come without a class. Then its place holds an item."""
    column = next((column for column in settings.columns if column.name == settings.class_column), None)
    if (
        column is None
        or (not settings.spellings and not column.spellings)
        or column.name not in lines.positions
    ):
        return settings
    values = lines.column(str(column.name))
    classes, items = set(column.spellings or ()), set(settings.spellings or ())
    if any(text in classes for text in respelled(values.texts, column.spellings or (), False)):
        return settings
    if not (items.intersection(values.texts) or (not items and values.numeric_share == 1)):
        return settings
    notes.append(Note("baskets without class"))
    others = tuple(other for other in settings.columns if other is not column)
    return replace(settings, class_column=None, columns=others)


def build(lines: Lines, settings: Settings) -> Rows:
    builder, grid = Builder(lines, settings), lines.grid
    aside = [str(column.name) for column in builder.present()]
    for column in builder.present():
        builder.set_aside(column)
    is_item = grid.words > 0
    for position in map(lines.positions.__getitem__, aside):
        is_item[grid.starts[:-1][grid.lengths > position] + position] = False
    rows = np.repeat(np.arange(len(lines), dtype=np.int32), grid.lengths)[is_item]
    values = builder.spelled(lines.values(grid.words[is_item]), Column(BASKET, spellings=settings.spellings))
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
