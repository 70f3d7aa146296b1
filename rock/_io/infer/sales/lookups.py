"""A second file that gives each item its categories, or each row further columns."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rock._base.errors import RockError
from rock._base.messages import Setting, unnamed, worded
from rock._base.wording import named, quoted
from rock._data.notes import Note
from rock._data.purchases import NO_CATEGORY, NO_ITEM
from rock._data.settings import ItemGroups, Settings
from rock._data.spelling import folded, respelled, usual_spellings
from rock._io import formats
from rock._io.apply.sales.plan import Categories
from rock._io.infer.tidying import tidy
from rock._io.lines import Lines
from rock._io.names import column_named

_JUDGED_COLUMNS, _JUDGED_KEYS = 50, 2_000
_MOST_CATEGORIES = 500
"""The proposed level is the finest that has no more."""
_DESCRIBES = re.compile(r"(?i)name|desc|title|label|type")
_WHOLE_NUMBER = re.compile(r"0*(\d+)(?:\.0+)?")


def key_of(text: str) -> str:
    """A spreadsheet drops leading zeros, and pandas writes 7 as 7.0. Such keys still match."""
    found = _WHOLE_NUMBER.fullmatch(text)
    return found[1] if found else folded(text)


def positions_in(keys: Sequence[str], wanted: Sequence[str]) -> np.ndarray:
    """The first place of each wanted key, or -1. An exact spelling wins."""
    exact = dict(zip(reversed(keys), range(len(keys) - 1, -1, -1), strict=True))
    places = np.array([exact.get(key, -1) for key in wanted], np.int64)
    if len(lacking := np.flatnonzero(places < 0)):
        loose = {key_of(key): place for key, place in exact.items() if key}
        places[lacking] = [loose.get(key_of(wanted[at]), -1) for at in lacking.tolist()]
    return places


@contextmanager
def blamed_on(file: str) -> Iterator[None]:
    try:
        yield
    except RockError as error:
        raise RockError(f"In the file of {file}: ", worded(error, unnamed)) from error


@dataclass(frozen=True)
class Lookup:
    """A table, of which one column holds keys."""

    lines: Lines

    @classmethod
    def parse(cls, content: bytes, about: str) -> "Lookup":
        with blamed_on(about):
            own = Settings(layout="table", header=True)
            return cls(tidy(formats.parse(content, own), own, [])[0])

    def texts(self, name: str) -> list[str]:
        values = self.lines.column(name)
        return values.spread(np.array(values.texts, object), "").tolist()

    def matches(self, wanted: Sequence[str]) -> dict[str, float]:
        """For each column, the share of the wanted keys that it holds, judged by some from all over."""
        some = list(wanted[:: -(-len(wanted) // _JUDGED_KEYS) or 1])
        forms = [{key, key_of(key)} for key in some]
        shares = {}
        for name in self.lines.names[:_JUDGED_COLUMNS]:
            values = self.lines.column(name)
            held = set(values.texts)
            if not held.issuperset(some):
                held.update(map(key_of, values.texts))
            shares[name] = sum(not held.isdisjoint(own) for own in forms) / max(1, len(some))
        return shares

    def key(self, wanted: Sequence[str], called: object, what: str) -> str:
        """The column that holds most of them. Small numbers stand in many, so a like name comes first."""
        shares = self.matches(wanted)
        best = max(
            shares,
            key=lambda name: (
                shares[name] > 0 and folded(name) == folded(str(called)),
                shares[name],
                len(self.lines.column(name).distinct),
            ),
        )
        if not {best, key_of(best)}.isdisjoint(wanted):
            raise RockError(
                f"The file of {what} has no header: its first line is that of {quoted(best)}. Add a line "
                "above it that names the columns."
            )
        if not shares[best]:
            raise RockError(
                f"The file of {what} has no matching key: none of {named(self.lines.names)} holds any of "
                f"the data's {what}{f', such as {named(wanted[:3])}' if what == 'items' else ''}. Give it a "
                "header, and a column of those."
            )
        return best

    def repeat_notes(self, key: str, columns: Sequence[str], what: str) -> list[Note]:
        keys = self.lines.column(key)
        if keys.filled == len(keys.distinct):
            return []
        codes = pd.DataFrame({name: self.lines.column(name).codes for name in (key, *columns)})
        versions = np.bincount(codes.drop_duplicates()[key] + 1)[1:]
        repeated = np.flatnonzero(keys.counts > 1)
        repeated = repeated[np.argsort(-versions[repeated], kind="stable")]
        # Other keys than those of items may be people's names or addresses.
        names = keys.distinct.take(repeated).to_pylist() if what == "items" else []
        again = (keys.codes >= 0) & codes.duplicated(key).to_numpy()
        differing = int(np.count_nonzero(versions > 1))
        places = self.lines.grid.line_numbers[again].tolist()
        return [
            Note(
                "repeated keys",
                count=len(repeated),
                names=names,
                lines=places,
                differing=differing,
                what=what,
            )
        ]

    def levels(self, key: str) -> dict[str, int]:
        """How many values each other column has."""
        return {name: len(self.lines.column(name).distinct) for name in self.lines.names if name != key}


def categorised(
    items: Sequence[str],
    own_names: Mapping[str, str],
    settings: Settings,
    lookup: Lookup | None,
    notes: list[Note],
) -> Categories:
    """By the lookup, or else by the one that the settings hold, or else each item on its own.

    `own_names` are what the lines call the items, which serve where the lookup has no names.
    """
    labels, levels = np.array(items, object), tuple[str, ...]()
    if lookup is not None or settings.item_groups is not None:
        labels = np.array([own_names.get(item, item) for item in items], object)
    real = [item for item in items if item != NO_ITEM]
    if lookup is not None:
        key = lookup.key(real, settings.item_column, "items")
        level = _level(lookup, key, settings)
        levels, names = (*lookup.levels(key), key), _names(lookup, key, level)
        if names is not None:
            found = np.append(names, "")[positions_in(lookup.texts(key), items)]
            labels = np.where(found == "", labels, found)
        elif own_names:
            found = positions_in(list(own_names), lookup.texts(key))
            names = np.array([*own_names.values(), ""], object)[found]
        notes += [Note("item lookup", level, key=key), *lookup.repeat_notes(key, [level], "items")]
        pairs = list(
            zip(lookup.texts(key), _categories(lookup, key, level, names, settings.keep_case), strict=True)
        )
        if settings.item_groups is None:
            # A model knows these items as having no category, whatever a later lookup says of them.
            listed = [pair for pair in pairs if pair[1]]
            places = positions_in([item for item, _ in listed], real)
            pairs = [(real[at], NO_CATEGORY) for at in np.flatnonzero(places < 0).tolist()] + pairs
        groups = _groups(_over_saved(pairs, settings, keeps_names=level == key))
        settings = replace(settings, item_level=level, item_groups=groups)
    elif settings.item_level is not None and settings.item_groups is None:
        raise RockError(
            f"The level {quoted(str(settings.item_level))} needs a file of items that has such a column",
            Setting("items"),
            ". To cluster on a column of the lines themselves, make it the item",
            Setting("item_column", settings.item_level),
            ".",
        )
    if settings.item_groups is None:
        return Categories(settings, labels, labels, np.arange(len(items)), levels=levels)
    groups = settings.item_groups
    titles = [*(name for name, _ in groups if name != NO_CATEGORY), NO_CATEGORY]
    numbers = {name: number for number, name in enumerate(titles)}
    owners = np.repeat(
        [*(numbers[name] for name, _ in groups), len(titles) - 1], [*(len(own) for _, own in groups), 1]
    )
    places = positions_in([item for _, own in groups for item in own], items)
    is_real = np.array(items, object) != NO_ITEM
    if unmatched := [items[at] for at in np.flatnonzero((owners[places] == len(titles) - 1) & is_real)]:
        notes.append(Note("unmatched items", count=len(unmatched), names=unmatched))
    used, category_of = np.unique(owners[places], return_inverse=True)
    return Categories(
        settings, labels, np.array(titles, object)[used], category_of, (places < 0) & is_real, levels
    )


def _level(lookup: Lookup, key: str, settings: Settings) -> str:
    if settings.item_level is not None:
        with blamed_on("items"):
            return column_named(settings.item_level, lookup.lines.names)
    if not (levels := {name: count for name, count in lookup.levels(key).items() if count}):
        raise RockError("The file of items has only their keys. Add a column with each item's category.")
    most = min(_MOST_CATEGORIES, len(lookup.lines.column(key).distinct) / 2)

    def merit(name: str) -> tuple[bool, bool, int]:
        fits = 1 < levels[name] <= most
        return fits, lookup.lines.column(name).numeric_share < 1, levels[name] if fits else -levels[name]

    return max(levels, key=merit)


def _categories(lookup: Lookup, key: str, level: str, names: np.ndarray | None, keep_case: bool) -> list[str]:
    """Of each line. At the level of the keys, an item is a category, called by its name and its code."""
    if level == key and names is not None:
        return [
            f"{name} ({code})" if name else code for name, code in zip(names, lookup.texts(key), strict=True)
        ]
    values = lookup.lines.column(level)
    spelled = respelled(values.texts, usual_spellings(values.texts, values.counts, keep_case), keep_case)
    return values.spread(np.array(spelled, object), "").tolist()


def _over_saved(
    pairs: list[tuple[str, str]], settings: Settings, *, keeps_names: bool
) -> list[tuple[str, str]]:
    """A newer lookup may list only new items, and spell a category otherwise than a model does."""
    if not (groups := settings.item_groups):
        return pairs
    old, spelled = [(item, name) for name, own in groups for item in own], [name for name, _ in groups]
    new = respelled([name for _, name in pairs], spelled, settings.keep_case)
    newer = [(item, name) for (item, _), name in zip(pairs, new, strict=True) if name]
    kept = [pair for pair in old if keeps_names or pair[1] == NO_CATEGORY]
    for further in (newer, old):
        places = positions_in([item for item, _ in kept], [item for item, _ in further])
        kept += [pair for pair, place in zip(further, places, strict=True) if place < 0]
    return kept


def _groups(pairs: list[tuple[str, str]]) -> ItemGroups:
    """All the lookup's items, for next quarter's lines may hold any. Of repeated keys, the first counts."""
    groups: dict[str, list[str]] = {}
    for item, category in dict(reversed(pairs)).items():
        if item and category:
            groups.setdefault(category, []).append(item)
    return ItemGroups((category, tuple(sorted(own))) for category, own in sorted(groups.items()))


def _names(lookup: Lookup, key: str, level: str) -> np.ndarray | None:
    """Each line's name for its item, if the keys are codes and a column finer than the level has names."""
    levels = lookup.levels(key)
    names = [name for name in levels if _DESCRIBES.search(name) and levels[name] > levels.get(level, 0)]
    if not names or not all(any(map(str.isdigit, text)) for text in lookup.lines.column(key).texts[:100]):
        return None
    return np.array(lookup.texts(max(names, key=levels.__getitem__)), object)
