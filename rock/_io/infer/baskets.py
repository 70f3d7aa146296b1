"""One basket on each line. Cells at fixed positions may hold an id or a class instead of an item."""

from dataclasses import replace

import numpy as np

from rock._data.notes import Note
from rock._data.settings import LEFT_OUT, Column, Settings
from rock._io.infer import personal, roles
from rock._io.infer.stated import SET_ASIDE, chosen_columns, with_resolved
from rock._io.lines import Lines
from rock._io.spelling import respelled, usual_spellings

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
