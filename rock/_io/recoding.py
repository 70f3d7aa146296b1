"""A column's cells as its choices say: labels for codes, its own missing codes, and new names for values."""

from collections.abc import Iterable, Mapping

import numpy as np

from rock._data.schema import Attribute
from rock._data.settings import HELD_BACK, ITEM, MULTI_SELECT, NUMBER, WEIGHT, Column
from rock._io.bins import bin_names
from rock._io.lines import Lines
from rock._io.scale_codes import scale_codes
from rock._io.scale_words import is_non_answer
from rock._io.spelling import folded, narrow
from rock._io.values import Coded, Values


def is_set(column: Column) -> bool:
    """Whether its cells are split into answers."""
    return column.role == MULTI_SELECT or (column.role == HELD_BACK and column.separator is not None)


def missing_codes(column: Column, lines: Lines) -> list[str]:
    """What this very file declares missing is missing too, whatever the settings knew."""
    declared = lines.declared.get(str(column.name), column)
    if not (column.missing or declared.missing) or (column.missing == () and column.not_missing is None):
        return []
    codes = dict.fromkeys([*(column.missing or ()), *(declared.missing or ())])
    return [code for code in codes if code not in (column.not_missing or ())]


def recoded(column: Column, lines: Lines) -> Values:
    values, missing = lines.column(str(column.name)), missing_codes(column, lines)
    if not column.codes:
        return values.without(among(values, missing)) if missing else values
    labels = dict(column.codes)
    if new := reworded(column, lines):
        values = values.rewritten([new.get(text, text) for text in values.texts])
        missing += [new[text] for text in missing if text in new]
    missing += [*lines.missing, *(labels[code] for code in missing if code in labels)]
    values = values.without(among(values, missing))
    values = values.rewritten(_labelled(values, labels))
    values = values.without(among(values, missing))
    return as_codes(values, column) if column.role in (NUMBER, WEIGHT) or column.edges is not None else values


def reworded(column: Column, lines: Lines) -> dict[str, str]:
    """The settings' label for each that this file words otherwise under the same code."""
    declared = lines.declared.get(str(column.name), column)
    if not column.codes or not declared.codes or declared.codes == column.codes:
        return {}
    ours, theirs = dict(column.codes), dict(declared.codes)
    known, kept = set(map(folded, ours.values())), set(map(folded, theirs.values()))
    # Codes can be dealt anew. A label that has moved shows it, and then no code is to be trusted.
    if any(folded(text) in known - {folded(ours.get(code, ""))} for code, text in theirs.items()):
        return {}
    changed = ((code, text) for code, text in theirs.items() if code in ours and folded(text) not in known)
    return {text: ours[code] for code, text in changed if folded(ours[code]) not in kept}


def as_codes(values: Values, column: Column) -> Values:
    """Where a label stands for a quantity, as ``89 or older`` does, the number is its code."""
    codes = {label: code for code, label in column.codes or () if not is_non_answer(label)}
    return values.rewritten([codes.get(text, text) for text in values.texts])


def among(values: Values, texts: Iterable[str]) -> np.ndarray:
    """bool (distinct,): which values are one of these texts in any spelling, or the same number."""
    wanted = set(map(folded, texts))
    found = np.isin(values.numbers, [number for text in wanted if (number := _number(text)) is not None])
    for at in np.flatnonzero(np.isnan(values.numbers)):
        found[at] = folded(values.texts[at]) in wanted
    return found


def renamed(values: Coded, column: Column) -> Coded:
    return values.renamed(new_names(values.texts, column)) if column.rename else values


def new_names(texts: Iterable[str], column: Column) -> list[str]:
    """An exact spelling wins over one in another case."""
    if not column.rename:
        return list(texts)
    exact = dict(column.rename)
    loose = {} if column.keep_case else {folded(old): new for old, new in exact.items()}
    return [exact.get(text) or loose.get(folded(text), text) for text in texts]


def shown_order(column: Column) -> tuple[str, ...]:
    """`Column.order` is kept in the file's own words, so that it outlasts a change of names."""
    if not column.order or column.edges is not None or is_set(column) or column.role in (ITEM, WEIGHT):
        return ()
    steps = [step for step in column.order if step not in column.missing] if column.missing else column.order
    return tuple(dict.fromkeys(new_names(steps, column)))


def attribute_of(column: Column) -> Attribute:
    order = shown_order(column) if column.edges is None else tuple(bin_names(column.edges))
    name, about = str(column.name), (column.label or "", order, column.missing or (), column.battery or "")
    if column.edges is not None:
        return Attribute(name, "number", *about)
    if is_set(column) or column.role == ITEM:
        return Attribute(name, "set", *about)
    listed = tuple(
        dict.fromkeys(new_names((label for _, label in column.codes or () if not column.tick), column))
    )
    steps = column.order or ()
    codes = scale_codes(column, order, dict(zip(steps, new_names(steps, column), strict=True)))
    return Attribute(name, "scale" if order else "category", *about, listed=listed, codes=codes)


def as_ids(values: Values) -> Values:
    """An id typed in full-width digits is the same id."""
    if not values.lexicon.full_width[values.words].any():
        return values
    return values.rewritten([narrow(text) for text in values.texts])


def _labelled(values: Values, labels: Mapping[str, str]) -> list[str]:
    """A text that is a label stays, even if it is another label's code."""
    known = set(labels.values())
    by_number = {_number(code): label for code, label in labels.items()}
    cells = zip(values.texts, values.numbers.tolist(), strict=True)
    return [text if text in known else labels.get(text) or by_number.get(n, text) for text, n in cells]


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
