"""What settings state of a file's columns, by name: what each holds, and what it is for."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from rock._base.errors import RockError
from rock._base.messages import Setting
from rock._base.wording import named, quoted
from rock._data.notes import Note
from rock._data.settings import (
    HELD_BACK,
    LEFT_OUT,
    ONE_COLUMN,
    SET_ASIDE,
    USES,
    WEIGHT,
    Column,
    Reference,
    Settings,
    amended,
    overlay,
)
from rock._io.infer import roles
from rock._io.infer.stray_columns import stray_notes, with_new_codes, with_stray_codes, without_stray_codes
from rock._io.lines import Lines
from rock._io.names import column_named, position_of

FORM = "form"
USE_OF_LIST = dict(zip(USES, (FORM, HELD_BACK, LEFT_OUT), strict=True))


@dataclass(frozen=True)
class Stated:
    """A use lies on top of a column's own choices, so these are still there when it is taken back.

    Attributes
    ----------
    columns : the choices for single columns. Under complete settings, lacking columns keep theirs.
    uses : `FORM` or one of `SET_ASIDE`, for the columns that were given a use.
    orders : the orders that are stated now, and not merely kept from an earlier reading.
    """

    columns: dict[str, Column] = field(default_factory=dict)
    uses: dict[str, str] = field(default_factory=dict)
    class_name: str | None = None
    id_name: str | None = None
    orders: dict[str, tuple[str, ...]] = field(default_factory=dict)


def stated_choices(lines: Lines, settings: Settings, notes: list[Note]) -> Stated:
    columns: dict[str, Column] = {}
    orders = {}
    for column in settings.columns:
        by_name = isinstance(column.name, str) and (settings.complete or column.name in lines.positions)
        name = str(column.name) if by_name else column_named(column.name, lines.names)
        if column.order is not None and name in lines.positions and not (settings.complete and column.role):
            orders[name], column = column.order, replace(column, order=None)
        column = column if column.name == name else amended(column, name=name)
        columns[name] = overlay(columns[name], column) if name in columns else column

    def name_of(reference: Reference) -> str:
        return str(reference) if reference in columns else column_named(reference, lines.names)

    insisted = {
        *map(name_of, settings.use),
        *(name for name, column in columns.items() if column.role not in (None, LEFT_OUT)),
    }
    uses = {}
    if not settings.complete:
        uses = {name: str(column.role) for name, column in columns.items() if column.role in SET_ASIDE}
        columns |= {name: replace(columns[name], role=None) for name in uses}
    for choice, use in USE_OF_LIST.items():
        uses |= dict.fromkeys(map(name_of, getattr(settings, choice)), use)
    class_name = _class_name(lines, settings, columns, uses, notes)
    held = [name for name, use in uses.items() if use == HELD_BACK and name not in (*insisted, class_name)]
    if refused := [name for name in held if name in lines.positions and roles.why_personal(name, lines)]:
        uses |= dict.fromkeys(refused, LEFT_OUT)
        notes.append(Note("personal not held back", names=refused))
    if settings.weight is not None:
        given = {name: column.role for name, column in columns.items()} | uses
        uses |= {name: LEFT_OUT for name, role in given.items() if role == WEIGHT}
        uses[name_of(settings.weight)] = WEIGHT
    if class_name is not None:
        if settings.weight is not None and uses.get(class_name) == WEIGHT:
            raise RockError(f"{quoted(class_name)} cannot be both the class and the weight. Choose another.")
        uses[class_name] = HELD_BACK
    id_name = settings.id_column
    if id_name is not None and not (settings.complete and id_name in columns):
        id_name = column_named(id_name, lines.names)
    stated = Stated(columns, uses, class_name, None if id_name is None else str(id_name), orders)
    _note_lacking(lines, stated, notes)
    return stated


def chosen_columns(
    lines: Lines, settings: Settings, notes: list[Note]
) -> tuple[dict[str, Column], str | None]:
    """The stated choices with each use as a role, and the class column."""
    stated = stated_choices(lines, settings, notes)
    chosen, uses = dict(stated.columns), stated.uses
    if stated.id_name is not None and not settings.complete:
        uses = {stated.id_name: LEFT_OUT} | uses
    for name, use in uses.items():
        column = chosen.get(name, Column(name))
        if use != FORM:
            chosen[name] = overlay(column, Column(name, use))
        else:
            chosen[name] = Column(name) if column.role in SET_ASIDE else column
    held = {
        n: c
        for n, c in chosen.items()
        if c.role == HELD_BACK and n != stated.class_name and n in lines.positions
    }
    chosen |= (with_new_codes if settings.complete else with_stray_codes)(held, lines, stated.orders)
    chosen |= {name: without_stray_codes(chosen[name], settings) for name in held}
    notes += stray_notes((column for name, column in chosen.items() if name in lines.positions), lines)
    if stated.class_name is not None:
        chosen[stated.class_name] = replace(chosen[stated.class_name], edges=None, separator=None, reason="")
    return chosen, stated.class_name


def free_columns(lines: Lines, settings: Settings) -> list[str]:
    """The columns that are not set aside by choice."""
    chosen, _ = chosen_columns(lines, settings, [])
    return [name for name in lines.names if name not in chosen or chosen[name].role not in SET_ASIDE]


def with_resolved(settings: Settings, columns: Sequence[Column], class_name: str | None) -> Settings:
    """With these columns in place of all that was stated of them."""
    weights = [str(column.name) for column in columns if column.role == WEIGHT]
    if len(weights) > 1:
        raise RockError(f"{named(weights)} are each the weight. Choose one", Setting("weight"), ".")
    cleared: dict[str, Any] = dict.fromkeys(USES, ())
    weight = weights[0] if weights else None
    return replace(settings, columns=tuple(columns), class_column=class_name, weight=weight, **cleared)


def followed(settings: Settings, names: Sequence[str], notes: list[Note]) -> Settings:
    """The Data page's choices for the columns as they are called now. See `Settings.seen_columns`."""
    if settings.seen_columns is None:
        return settings
    settings, present = renamed_columns(settings, names), set(names)
    absent = [] if settings.complete else [r for r in _references(settings) if r not in present]
    waiting = {r: None for r in absent if isinstance(r, str) and position_of(r, names) is None}
    if waiting:
        notes.append(Note("waiting choices", names=waiting))
    return replace(_substituted(settings, waiting), seen_columns=None)


def renamed_columns(settings: Settings, names: Sequence[str]) -> Settings:
    """A column that has another name in the same place is the same column."""
    seen = settings.seen_columns or ()
    if settings.complete or len(seen) != len(names):
        return settings
    gone, new = set(seen).difference(names), set(names).difference(seen)
    pairs = zip(seen, names, strict=True)
    return _substituted(settings, {old: name for old, name in pairs if old in gone and name in new})


def by_names(settings: Settings, names: Sequence[str]) -> Settings:
    """With the exact name wherever a column is given by position or in another case."""
    positions = {reference: position_of(reference, names) for reference in _references(settings)}
    return _substituted(settings, {old: names[at] for old, at in positions.items() if at is not None})


def column_names(settings: Settings) -> tuple[str, ...]:
    """The columns of complete settings. Baskets and series list only those that they set aside."""
    if settings.layout in ("baskets", "series"):
        return ()
    return tuple(str(column.name) for column in settings.columns)


def _references(settings: Settings) -> list[Reference]:
    listed = [reference for choice in USES for reference in getattr(settings, choice)]
    single = filter(None, (getattr(settings, choice) for choice in ONE_COLUMN))
    return [*single, *listed, *(column.name for column in settings.columns)]


def _substituted(settings: Settings, names: dict[Any, Any]) -> Settings:
    """With other names for some columns. None drops the choices for one."""

    def new(reference: Reference | None) -> Any:
        return names.get(reference, reference)

    choices = {choice: new(getattr(settings, choice)) for choice in ONE_COLUMN}
    choices |= {choice: tuple(filter(None, map(new, getattr(settings, choice)))) for choice in USES}
    columns = tuple(replace(c, name=new(c.name)) for c in settings.columns if new(c.name))
    return replace(settings, columns=columns, **choices)


def _class_name(
    lines: Lines, settings: Settings, columns: dict[str, Column], uses: dict[str, str], notes: list[Note]
) -> str | None:
    reference = settings.class_column
    if reference is None:
        declared = lines.declared_class
        if declared is None or settings.complete or declared in uses:
            return None
        if columns.get(declared, Column(declared)).role:
            return None
        notes.append(Note("declared class", declared))
        return declared
    if reference in columns and reference not in lines.positions:
        notes.append(Note("lacking class", reference))
        del columns[str(reference)]
        return None
    return column_named(reference, lines.names)


def _note_lacking(lines: Lines, stated: Stated, notes: list[Note]) -> None:
    given = {name: column.role for name, column in stated.columns.items()} | stated.uses
    used = [name for name, role in given.items() if role not in SET_ASIDE]
    lacking = [name for name in used if name not in lines.positions]
    if lacking and len(lacking) == len(used):
        raise RockError(
            f"The file has none of the columns that the settings use: {named(lacking)}. It has "
            f"{named(lines.names)}. Check that the settings belong to this kind of file."
        )
    if lacking:
        notes.append(Note("lacking columns", names=lacking))
    notes += [
        Note("lacking weight", name)
        for name, role in given.items()
        if role == WEIGHT and name not in lines.positions
    ]
