"""Checks what was given for each choice, and brings it into one plain form."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from functools import cache
from itertools import pairwise
from numbers import Integral
from typing import Any

from rock._base.checks import check_choice, check_integer, check_number, check_switch, shown
from rock._base.errors import RockError
from rock._data.settings.terms import (
    BINNINGS,
    DECIMALS,
    DISCOUNT_UNITS,
    LAYOUTS,
    LONGEST_SEQUENCE,
    MEASURES,
    MISSING_CELLS,
    MOST_BINS,
    MOST_HEADER_ROWS,
    REFUND_UNITS,
    ROLES,
    SALES_COLUMNS,
    SEPARATORS,
    SERIES_IN,
    SET_ASIDE,
    UNTICKED,
    ItemGroups,
    Pairs,
    Reference,
    UsualShares,
    clustered_roles,
)

Check = Callable[[str, Any], Any]
"""From a field's name and what was given for it, to its one plain form."""


def check_given(choices: Any, checks: Mapping[str, Check]) -> None:
    """Check each field of a frozen dataclass that is not at its default, and store its plain form."""
    defaults, given = _defaults(choices.__class__), vars(choices)
    for name, value in given.items():
        if value is not defaults[name] and name in checks:
            given[name] = defaults[name] if value is None else checks[name](name, value)


def without_defaults(choices: Any) -> dict[str, Any]:
    defaults = _defaults(choices.__class__)
    return {name: value for name, value in vars(choices).items() if value != defaults[name]}


@cache
def _defaults(kind: Any) -> dict[str, Any]:
    return {entry.name: entry.default for entry in fields(kind)}


def check_names(kind: type, choices: Mapping[str, Any]) -> None:
    known = [entry.name for entry in fields(kind)]
    if unknown := [name for name in choices if name not in known]:
        raise RockError(f"There is no choice called {shown(unknown[0])}. The choices are {', '.join(known)}.")


def check_text(name: str, value: Any) -> str:
    if not isinstance(value, str) or not (
        value.isascii() or value == value.encode(errors="replace").decode()
    ):
        raise RockError(f"{name} must be text, not {shown(value)}.")
    return value


def several(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else (value,)


def _texts(name: str, value: Any) -> tuple[str, ...]:
    texts = several(value)
    # The items of a shop are checked again with each change of the settings.
    if set(map(type, texts)) <= {str} and "".join(texts).isascii():
        return texts
    return tuple(check_text(name, text) for text in texts)


def _markers(name: str, value: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(text.strip() for text in _texts(name, value) if text.strip()))


def _value(name: str, value: Any) -> str:
    """A cell's text. A code may be given as the whole number that it is."""
    is_code = isinstance(value, Integral) and not isinstance(value, bool)
    if not (text := str(value) if is_code else check_text(name, value).strip()):
        raise RockError(f"{name} holds an empty value. Remove it, or give it a text.")
    return text


def _values(name: str, value: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_value(name, each) for each in several(value) if str(each).strip()))


def _pairs(name: str, value: Any) -> Pairs:
    pairs = [several(pair) for pair in several(value.items() if isinstance(value, Mapping) else value)]
    if any(len(pair) != 2 for pair in pairs):
        raise RockError(f"{name} must map values to texts, as in {{'1': 'Agree'}}, not {shown(value)}.")
    return tuple({_value(name, old): _value(name, new) for old, new in pairs}.items())


def _item_groups(name: str, value: Any) -> ItemGroups:
    if isinstance(value, ItemGroups):
        return value
    return ItemGroups((category, _texts(name, items)) for category, items in _by_category(name, value))


def _usual_shares(name: str, value: Any) -> UsualShares:
    if isinstance(value, UsualShares):
        return value
    return UsualShares((key, check_number(name, share, 0, 1)) for key, share in _by_category(name, value))


def _rates(name: str, value: Any) -> tuple[tuple[str, float], ...] | None:
    pairs = [several(pair) for pair in several(value.items() if isinstance(value, Mapping) else value)]
    if any(len(pair) != 2 for pair in pairs):
        raise RockError(
            f"{name} must give each currency's worth, as in {{'EUR': 1, 'USD': 0.9}}, not {shown(value)}."
        )
    rates = {
        _value(name, key): check_number(f"The rate of {shown(key)}", rate, 0, strict=True)
        for key, rate in pairs
    }
    return tuple(rates.items()) or None


def _by_category(name: str, value: Any) -> list[tuple[str, Any]]:
    pairs = [several(pair) for pair in several(value)]
    if any(len(pair) != 2 for pair in pairs):
        raise RockError(f"{name} is filled in by the reader. Leave it out.")
    return [(check_text(name, category), own) for category, own in pairs]


def _references(name: str, value: Any) -> tuple[Reference, ...]:
    return tuple(check_reference(name, column) for column in several(value))


def check_reference(name: str, value: Any) -> Reference:
    if isinstance(value, str):
        return check_text(name, value)
    if isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 1:
        return int(value)
    raise RockError(f"{name} must be a name or a position from 1, not {shown(value)}.")


def _separator(name: str, value: Any) -> str:
    character = (SEPARATORS | {"\\t": "\t"}).get(check_text(name, value).lower(), value)
    if len(character) != 1 or character in '"\r\n\0':
        raise RockError(
            f"{name} must be one character or one of {', '.join(SEPARATORS)}, not {shown(value)}."
        )
    return character


def _edges(name: str, value: Any) -> tuple[float, ...]:
    try:
        edges = tuple(check_number(name, edge, -math.inf) for edge in several(value))
    except (RockError, OverflowError) as error:
        raise RockError(f"{name} must be numbers, not {shown(value)}.") from error
    if any(low >= high for low, high in pairwise(edges)):
        raise RockError(f"{name} must be numbers that rise, not {shown(value)}.")
    return edges


def _role(name: str, value: Any) -> str:
    if isinstance(value, str) and value in ROLES:
        return value
    roles = (*clustered_roles(), *SET_ASIDE)
    spelled = {role.replace("-", " "): role for role in roles}
    role = spelled.get(check_text(name, value).replace("-", " ").replace("_", " "), value)
    check_choice(name, role, roles)
    return role


def _span(name: str, value: Any) -> tuple[float, ...]:
    span = tuple(check_number(name, end, -math.inf) for end in several(value))
    if len(span) != 2:
        raise RockError(f"{name} is filled in by the reader. Leave it out.")
    return span


def _one_of(choices: tuple[str, ...]) -> Check:
    def check(name: str, value: Any) -> str:
        check_choice(name, value, choices)
        return value

    return check


def _whole(low: int, high: int | None = None) -> Check:
    return lambda name, value: check_integer(name, value, low, high)


_SHARED_CHECKS: dict[str, Check] = {
    "keep_case": check_switch,
    "spellings": _texts,
    "bins": _whole(2, MOST_BINS),
    "binning": _one_of(BINNINGS),
    "separator": _separator,
}
COLUMN_CHECKS = _SHARED_CHECKS | {
    "role": _role,
    "edges": _edges,
    "length": _whole(1, LONGEST_SEQUENCE),
    "label": check_text,
    "order": _values,
    "battery": check_text,
    "missing": _values,
    "codes": _pairs,
    "rename": _pairs,
    "not_missing": _values,
    "options": _values,
    "stray_codes": _values,
    "is_personal": check_switch,
    "tick": check_text,
    "unticked": _one_of(UNTICKED),
    "kind": _role,
    "span": _span,
    "undirected": check_switch,
    "separator": lambda name, value: value if value in ("none", "\n") else _separator(name, value),
    "unit": check_text,
    "brackets": check_text,
    "pool": check_text,
}
SETTINGS_CHECKS = _SHARED_CHECKS | {
    "class_column": check_reference,
    "header": check_switch,
    "layout": _one_of(LAYOUTS),
    "ignore": _references,
    "encoding": check_text,
    "sheet": check_reference,
    "skip_rows": _whole(0, 10**9),
    "footer_rows": _whole(0, 10**9),
    "header_rows": _whole(1, MOST_HEADER_ROWS),
    "decimal": _one_of(DECIMALS),
    "missing": _markers,
    "missing_cells": _one_of(MISSING_CELLS),
    **dict.fromkeys(SALES_COLUMNS, check_reference),
    "measure": _one_of(MEASURES),
    "item_level": check_reference,
    "rates": _rates,
    "discount_unit": _one_of(DISCOUNT_UNITS),
    "refund_unit": _one_of(REFUND_UNITS),
    "status_columns": _references,
    "cancelled_values": _markers,
    "credit_notes": check_switch,
    "orange_as_text": check_switch,
    "missing_labels_as_answers": check_switch,
    "netting": check_switch,
    "day_first": check_switch,
    "item_name_column": check_reference,
    "join_weight": check_reference,
    "summed": _references,
    "averaged": _references,
    "item_groups": _item_groups,
    "usual_shares": _usual_shares,
    "presence_only": check_switch,
    "series_in": _one_of(SERIES_IN),
    "classes_column": check_reference,
    "complete": check_switch,
    "assumed": _texts,
    "origin": check_text,
    "weight": check_reference,
    "hold_back": _references,
    "id_column": check_reference,
    "use": _references,
    "stray_missing": check_switch,
    "weight_is_count": check_switch,
    "seen_columns": _texts,
    "drop_items": _values,
}
