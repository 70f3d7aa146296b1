"""Edits the reading options of an open file.

Each function takes the settings that the file was read by, and returns what the user has stated, with
one change. Reading by that proposes all else afresh, so no choice undoes another, and a choice that is
taken back leaves no trace.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from math import isnan
from typing import Any

import pyarrow as pa

from rock._data.dataset import Dataset
from rock._data.settings import (
    CLASS,
    HELD_BACK,
    LEFT_OUT,
    SALES_COLUMNS,
    STORAGE,
    WEIGHT,
    Column,
    Reason,
    Reference,
    Settings,
    amended,
    overlay,
)
from rock._data.values import values_in
from rock._io.answers import Answers
from rock._io.grid import TEXT
from rock._io.infer.stated import (
    FORM,
    SET_ASIDE,
    USE_OF_LIST,
    by_names,
    column_names,
    followed,
    renamed_columns,
)

DESCRIBE = HELD_BACK

_LIST_OF_USE = {use: field for field, use in USE_OF_LIST.items()}
_OF_A_LAYOUT = ("layout", *SALES_COLUMNS, "measure", "series_in", "presence_only")
_FIXING_A_LAYOUT = {
    "long": ("order_column", "item_column"),
    "matrix": ("presence_only",),
    "series": ("series_in",),
}


def uses(settings: Settings) -> dict[str, str]:
    """What each column is for: `FORM`, `DESCRIBE`, `LEFT_OUT`, `WEIGHT` or `CLASS`."""
    found = {str(c.name): FORM if c.is_clustered else str(c.role) for c in settings.columns}
    return found if settings.class_column is None else found | {str(settings.class_column): CLASS}


def questions(settings: Settings) -> dict[str, tuple[str, ...]]:
    """The columns of each battery, and each other column alone, in the order of the file."""
    groups: dict[str, list[str]] = {}
    for column in settings.columns:
        groups.setdefault(column.battery or str(column.name), []).append(str(column.name))
    return {title: tuple(names) for title, names in groups.items()}


def reopened(settings: Settings, **choices: Any) -> Settings:
    """With another way of storing or laying out the file, which may give other columns."""
    request = _request(settings)
    if request.complete:
        return request.changed(**choices)
    stale = [*request.assumed]
    if choices.keys() & {"layout", "sheet"}:
        stale += _OF_A_LAYOUT
        request = replace(request, columns=tuple(c for c in request.columns if isinstance(c.name, str)))
    if "sheet" in choices:
        stale += STORAGE
        request = replace(request, seen_columns=())
    return request.changed(**dict.fromkeys(stale) | choices)


def with_choices(settings: Settings, **choices: Any) -> Settings:
    """With other choices for all columns, such as the number of bins."""
    request = _request(settings)
    if own := dict.fromkeys(choices.keys() & {"bins", "binning"}):
        request = replace(request, columns=tuple(amended(c, edges=None, **own) for c in request.columns))
    return request.changed(**choices)


def with_markers(settings: Settings, markers: Sequence[str], dataset: Dataset) -> Settings:
    """With other missing markers. Saved bins are cut anew only where a number came or went."""
    request = with_choices(settings, missing=markers)
    changed = pa.array(set(markers).symmetric_difference(settings.missing or ()), TEXT)
    numbers = values_in(changed, (), settings.decimal or ".")
    texts = [text for text, number in zip(numbers.texts, numbers.numbers, strict=True) if not isnan(number)]

    def holds_one(column: Column) -> bool:
        cells = dataset.original.get(column.name)
        return column.edges is not None and cells is not None and cells.str.strip().isin(texts).any()

    if not (request.complete and texts):
        return request
    return replace(
        request, columns=tuple(replace(c, edges=None) if holds_one(c) else c for c in request.columns)
    )


def with_columns(settings: Settings, names: Iterable[str], **choices: Any) -> Settings:
    """With the same fields of `Column` for each of these columns."""
    return _with_columns(_request(settings), [Column(name, **choices) for name in names])


def with_answers(settings: Settings, names: Sequence[str], old: Answers, new: Answers) -> Settings:
    """What differs between `old` and `new` is stated for each of these columns, and for no other."""
    known, added = {column.name: column for column in settings.columns}, []
    blanked, restored = set(new.missing) - set(old.missing), set(old.missing) - set(new.missing)
    for name in names:
        column, choices = known[name], dict[str, Any]()
        if new.order != old.order:
            choices["order"] = new.order
        if renamed := dict(new.rename.items() - old.rename.items()):
            pairs = sorted((dict(column.rename or ()) | renamed).items())
            choices["rename"] = [(value, text) for value, text in pairs if value != text]
        if blanked or restored:
            by_switch = column.stray_codes or () if settings.stray_missing else ()
            choices["missing"] = sorted({*(column.missing or ()), *blanked}.difference(restored, by_switch))
            choices["not_missing"] = sorted({*(column.not_missing or ()), *restored} - blanked)
        added.append(Column(name, **choices))
    if new.order != old.order and (battery := known[names[0]].battery):
        # Left open, the rest of the battery would take the new order too.
        rest = (c for c in settings.columns if c.battery == battery and c.name not in names)
        added += [Column(column.name, order=column.order or ()) for column in rest]
    return _with_columns(_request(settings), [column for column in added if column != Column(column.name)])


def with_class(settings: Settings, name: str | None) -> Settings:
    """The former class returns to its earlier role."""
    request = _request(settings)
    if name is not None and name == settings.weight:
        request = _with_weight(request, settings, None)
    return replace(request, class_column=name)


def with_weight(settings: Settings, name: str | None) -> Settings:
    """The former weight returns to its earlier role, or is left out if it had none."""
    return _with_weight(_request(settings), settings, name)


def with_uses(settings: Settings, chosen: Mapping[str, str | None]) -> Settings:
    """Columns or batteries get a use as in `uses`. None returns one to its earlier role."""
    groups, now, request = questions(settings), uses(settings), _request(settings)
    wanted = {name: use for title, use in chosen.items() for name in groups.get(title, (title,))}
    wanted = {name: use for name, use in wanted.items() if use != now.get(name, FORM)}
    if settings.class_column in wanted:
        request = replace(request, class_column=None)
    if settings.weight in wanted:
        request = _with_weight(request, settings, None)
    lists = {use: list(getattr(request, field)) for use, field in _LIST_OF_USE.items()}
    for name, use in wanted.items():
        if use == CLASS:
            request = replace(request, class_column=name)
        elif use == WEIGHT:
            request = _with_weight(request, settings, name)
            lists[LEFT_OUT] += request.ignore
        elif use is not None:
            _give_use(lists, name, use)
        elif now.get(name) in lists:
            lists[now[name]] = [other for other in lists[now[name]] if other != name]
    return _with_lists(request, lists)


def with_roles(settings: Settings, roles: Mapping[str, str]) -> Settings:
    """`roles` may name the class too."""
    kinds = [Column(name, role) for name, role in roles.items() if role not in (CLASS, *SET_ASIDE)]
    chosen = {name: role if role in (CLASS, *SET_ASIDE) else FORM for name, role in roles.items()}
    request = with_uses(settings, chosen)
    # A stated role already makes a column form the clusters.
    needless = {column.name for column in kinds}
    # A personal column is left out even when it is held back, unless it was asked for by name.
    wanted = [c.name for c in settings.columns if c.is_personal and roles.get(str(c.name)) == HELD_BACK]
    use = tuple(name for name in dict.fromkeys([*request.use, *wanted]) if name not in needless)
    return _with_columns(replace(request, use=use), kinds)


def with_left_out(settings: Settings, names: Collection[str]) -> Settings:
    """Exactly these columns are left out. Others return to their earlier roles, or else form clusters."""
    ignored = _request(settings).ignore
    back = {
        str(column.name): None if column.name in ignored and not column.reason else FORM
        for column in settings.columns
        if column.role == LEFT_OUT and column.name not in names
    }
    return with_uses(settings, back | dict.fromkeys(names, LEFT_OUT))


def stated_alone(settings: Settings) -> Settings | None:
    """The few choices that give these complete settings from the same file. None if only they all do."""
    request = settings.request
    if request is None or request.complete or set(request.assumed).intersection(STORAGE):
        return None
    # What an edit only held in place, the reader may have overruled since, as a lookup does the item.
    request = replace(request, **{name: getattr(settings, name) for name in request.assumed})
    if names := column_names(settings):
        request = followed(request, names, [])
    return replace(_with_columns(request, ()), assumed=(), origin=None, seen_columns=None)


def _request(settings: Settings) -> Settings:
    """What was stated, in the file's present names, and with the layout held as it is on screen."""
    request = settings.request or settings
    if request.complete or not settings.complete:
        return request
    names = column_names(settings)
    request = by_names(request, names) if request.seen_columns is None else renamed_columns(request, names)
    lists = {use: list(getattr(request, field)) for use, field in _LIST_OF_USE.items()}
    columns = []
    for column in request.columns:
        if column.role in SET_ASIDE and isinstance(column.name, str):
            if column.role == WEIGHT:
                request = replace(request, weight=request.weight or column.name)
            else:
                lists[column.role].append(column.name)
            column = replace(column, role=None)
        columns += [column] if column != Column(column.name) else []
    if request.class_column is None and settings.class_column is not None:
        # The file marks it as the class. It must not come back when the user chooses none.
        request = replace(request, class_column=settings.class_column)
        lists[DESCRIBE].append(settings.class_column)
    fixing = _FIXING_A_LAYOUT.get(str(settings.layout), ("layout",))
    held = {field: getattr(settings, field) for field in fixing if getattr(request, field) is None}
    request = replace(request, columns=tuple(columns), seen_columns=names, assumed=(*request.assumed, *held))
    return _with_lists(replace(request, **held), lists)


def _give_use(lists: dict[str, list[Any]], name: str, use: str) -> None:
    """Weaker uses stay beneath the new one, for the column to return to."""
    for stronger in list(lists)[list(lists).index(use) + 1 :]:
        lists[stronger] = [other for other in lists[stronger] if other != name]
    lists[use].append(name)


def _with_lists(request: Settings, lists: Mapping[str, list[Any]]) -> Settings:
    choices: dict[str, Any] = {_LIST_OF_USE[use]: tuple(dict.fromkeys(names)) for use, names in lists.items()}
    return replace(request, **choices)


def _with_weight(request: Settings, settings: Settings, name: str | None) -> Settings:
    """Columns that the reader took for weights are left out, or one would step in unasked."""
    proposed = [
        c.name for c in settings.columns if c.reason == Reason.SPARE_WEIGHT or (c.role == WEIGHT and c.reason)
    ]
    proposed += [column.name for column in request.columns if column.role == WEIGHT]
    class_column = None if request.class_column == name else request.class_column
    ignore = tuple(dict.fromkeys([*request.ignore, *proposed]))
    is_count = request.weight_is_count and name == settings.weight
    return replace(request, weight=name, weight_is_count=is_count, ignore=ignore, class_column=class_column)


def _with_columns(request: Settings, added: Iterable[Column]) -> Settings:
    if request.complete:
        return replace(request.changed(columns=added), weight=request.weight)
    columns: dict[Reference, Column] = {}
    for column in (*request.columns, *added):
        columns[column.name] = overlay(columns[column.name], column) if column.name in columns else column
    return replace(request, columns=tuple(columns.values()))
