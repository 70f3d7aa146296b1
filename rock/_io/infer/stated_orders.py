"""The orders of answers that the user states or the file declares."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from rock._base.errors import RockError
from rock._base.wording import named, quoted
from rock._data.notes import Note
from rock._data.settings import Column, amended
from rock._data.spelling import folded, is_non_answer
from rock._io.lines import Lines
from rock._io.recoding import new_names, recoded


def declared_order(column: Column) -> Column:
    """Files list "don't know" and missing codes beyond the ends of a scale, where they are no steps."""
    if not column.order:
        return column
    off = {*(column.missing or ()), *(column.stray_codes or ())}
    order = [text for text in column.order if text not in off]
    on_scale = [place for place, text in enumerate(order) if not is_non_answer(text)]
    return amended(column, order=tuple(order[on_scale[0] : on_scale[-1] + 1]) if len(on_scale) > 1 else ())


def with_stated_orders(
    columns: Mapping[str, Column], orders: Mapping[str, tuple[str, ...]], lines: Lines, notes: list[Note]
) -> dict[str, Column]:
    """An order serves the column's whole battery, unless it only turns that one question round."""
    columns = dict(columns)
    for name, order in orders.items():
        column = columns[name]
        battery = [
            n for n in lines.names if n == name or (column.battery and columns[n].battery == column.battery)
        ]
        others = [other for other in battery if other not in orders]
        if _keys(order) == _keys(column.order or ())[::-1] and order and not column.undirected:
            others = []
        if others:
            notes.append(Note("order shared", name, names=others))
        _check_order(name, order, [columns[member] for member in battery], lines, notes)
        columns |= {
            member: amended(columns[member], order=order, undirected=False) for member in (name, *others)
        }
    return columns


def in_own_spelling(column: Column, lines: Lines) -> Column:
    """With each step of the order written as the column's items are."""
    if not column.order:
        return column
    values = recoded(column, lines)
    if set(column.order).issuperset(values.texts):
        return column
    own = {folded(text): text for text in column.spellings or ()}
    for at in np.argsort(values.counts):
        if not np.isnan(number := values.numbers[at]):
            own[f"{number:.15g}"] = own.get(key := folded(values.texts[at]), key)
    held = set(values.texts) if column.spellings is None else set(column.spellings)
    return amended(column, order=tuple(t if t in held else own.get(folded(t), t) for t in column.order))


def _keys(texts: Collection[str]) -> list[str]:
    return [folded(text) for text in texts]


def _check_order(
    name: str, order: Sequence[str], battery: list[Column], lines: Lines, notes: list[Note]
) -> None:
    if not order:
        return
    known, own = set[str](), list[str]()
    for column in battery:
        values = recoded(column, lines)
        known |= {
            *_keys([*values.texts, *new_names(values.texts, column)]),
            *(f"{n:.15g}" for n in values.numbers),
        }
        own = values.texts if column.name == name else own
    unknown = [text for text in order if folded(text) not in known]
    if len(order) - len(unknown) < 2 <= len(own):
        raise RockError(
            f"An order for {quoted(name)} needs at least two of its values, lowest first. "
            f"It holds {named(own, 8)}, and the order is {named(order, 8)}."
        )
    if unknown:
        notes.append(Note("unknown values", name, names=unknown))
