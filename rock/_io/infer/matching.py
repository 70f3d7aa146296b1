"""Matches the columns that settings speak of to those of a file."""

import re

from rock._base.errors import RockError
from rock._base.messages import Setting
from rock._data.notes import Note
from rock._data.settings import SALES_COLUMNS, Settings
from rock._data.spelling import folded

_BY_POSITION = re.compile(r"column \d+")


def known_names(settings: Settings) -> list[str]:
    """The columns that complete settings expect. Baskets and series have no fixed set."""
    if not settings.complete or settings.layout in ("baskets", "series"):
        return []
    return list(dict.fromkeys(column.name for column in settings.columns if isinstance(column.name, str)))


def names_a_column(texts: list[str], settings: Settings) -> bool:
    """Whether the user has called a column by one of these texts, which makes their line the header."""
    given = (settings.class_column, *(getattr(settings, part) for part in SALES_COLUMNS), *settings.ignore)
    given += (settings.weight, settings.id_column, *settings.hold_back, *settings.use)
    given += tuple(column.name for column in settings.columns)
    return any(isinstance(name, str) and not name.isdecimal() and name in texts for name in given)


def names_as_known(names: list[str], settings: Settings, has_header: bool, notes: list[Note]) -> list[str]:
    """A file's columns under the names that complete settings have for them."""
    known = known_names(settings)
    if not known or names == known:
        return names
    unnamed = all(map(_BY_POSITION.fullmatch, known))
    if has_header and not unnamed:
        lacking = {folded(name): name for name in set(known).difference(names)}
        exact = set(known)
        return [name if name in exact else lacking.pop(folded(name), name) for name in names]
    without_class = [name for name in known if name != settings.class_column]
    for candidate in (known, without_class):
        if len(candidate) == len(names):
            if has_header or not unnamed:
                notes.append(Note("matched by position"))
            return candidate
    raise RockError(
        f"The settings are for {len(known):,} columns and this file has {len(names):,}. Without a header "
        "in both, they cannot be matched. Give the file the same columns, or check the header",
        Setting("header"),
        ".",
    )
