"""One basket on each line. Cells at fixed positions may hold an id or a class instead of an item."""

from dataclasses import replace

import numpy as np

from rock._data.notes import Note
from rock._data.settings import LEFT_OUT, SET_ASIDE, Column, Reason
from rock._data.spelling import respelled, usual_spellings
from rock._io.infer import personal, roles
from rock._io.infer.draft import Draft
from rock._io.infer.stated import chosen_columns, with_resolved
from rock._io.lines import Lines

_LEADING_COLUMNS = 3
_FEWEST_TO_JUDGE = 5
_FEWEST_NUMBERED = 20
_MOST_DIFFERENT = 0.7


def find_ids(draft: Draft) -> None:
    """The first cells may hold an id, a date or the number of items."""
    lines, found = draft.lines, draft.proposals
    chosen, _ = chosen_columns(lines, draft.settings, [])
    for name in (name for name in lines.names[:_LEADING_COLUMNS] if name not in chosen):
        if not (reason := _why_no_item(name, lines.at_hand, len(chosen) + len(found))):
            break
        found[name] = Column(name, LEFT_OUT, reason)
        draft.notes.append(Note("set aside", names=[name], role=LEFT_OUT, reason=reason))
    aside = [c for name, c in (chosen | found).items() if c.role in SET_ASIDE and name in lines.positions]
    if len(lines) > 1 and lines.grid.filled.max() <= len(aside) + 1:
        draft.notes.append(Note("single items"))


def drop_lacking_class(draft: Draft) -> None:
    """New baskets may come without a class. Then its place holds an item."""
    lines, settings = draft.lines.at_hand, draft.settings
    column = next((column for column in settings.columns if column.name == settings.class_column), None)
    if (
        column is None
        or (not settings.spellings and not column.spellings)
        or column.name not in lines.positions
    ):
        return
    values = lines.column(str(column.name))
    classes, items = set(column.spellings or ()), set(settings.spellings or ())
    if any(text in classes for text in respelled(values.texts, column.spellings or (), False)):
        return
    if not (items.intersection(values.texts) or (not items and values.numeric_share == 1)):
        return
    draft.notes.append(Note("baskets without class"))
    others = tuple(other for other in settings.columns if other is not column)
    draft.settings = replace(settings, class_column=None, columns=others)


def settle(draft: Draft) -> None:
    lines, settings = draft.lines, draft.settings
    chosen, class_name = chosen_columns(lines, settings, draft.notes)
    aside = tuple(
        roles.completed(column, lines, settings, as_text=name == class_name)
        for name, column in (chosen | draft.proposals).items()
        if column.role in SET_ASIDE and name in lines.positions
    )
    spellings = settings.spellings
    if spellings is None:
        items = lines.items_beside([str(column.name) for column in aside])
        spellings = usual_spellings(items.texts, items.counts, settings.keep_case)
    ids = (name for name, column in draft.proposals.items() if column.reason == Reason.ID)
    settings = replace(settings, spellings=spellings, id_column=settings.id_column or next(ids, None))
    draft.settings = with_resolved(settings, aside, class_name)


def _why_no_item(name: str, lines: Lines, set_aside: int) -> str | None:
    values = lines.column(name)
    if len(values) < _FEWEST_TO_JUDGE or values.filled < len(values):
        return None
    if values.dated_share == 1:
        return Reason.TIMESTAMP
    sizes = lines.grid.filled - set_aside - 1
    if len(values.distinct) > 2 and np.array_equal(values.spread(values.numbers, np.nan), sizes):
        return Reason.ITEM_COUNT
    if not sizes.any():
        return None
    if len(values.distinct) < len(values):
        only_here = (lines.grid.uses[values.words] == values.counts).all()
        return personal.why_personal(name, values, lines) if only_here else None
    counting = bool((np.diff(values.numbers) == 1).all())
    # Items can all differ too, but then so do those in the other cells.
    others_recur = np.count_nonzero(lines.grid.uses[1:]) - len(values) < _MOST_DIFFERENT * sizes.sum()
    only_here = bool((lines.grid.uses[values.words] == 1).all())
    return (
        Reason.ID if (counting and len(values) > _FEWEST_NUMBERED) or (only_here and others_recur) else None
    )
