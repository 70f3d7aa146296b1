"""Decides all that is open about a table's columns. What the user stated lies on top of what is proposed."""

from collections.abc import Mapping
from dataclasses import replace

from rock._base.errors import RockError
from rock._base.messages import Setting
from rock._base.progress import report
from rock._base.wording import quoted
from rock._data.notes import Note
from rock._data.settings import (
    CATEGORY,
    CLUSTERED_ROLES,
    HELD_BACK,
    ITEM,
    LEFT_OUT,
    MULTI_SELECT,
    NUMBER,
    WEIGHT,
    Column,
    Settings,
    overlay,
)
from rock._io.infer import personal, roles, scales, weights
from rock._io.infer.column_notes import column_notes
from rock._io.infer.stated import FORM, Stated, stated_choices, with_resolved
from rock._io.infer.stray_columns import with_stray_codes, without_stray_codes
from rock._io.infer.tick_boxes import with_tick_boxes
from rock._io.lines import Lines
from rock._io.recoding import missing_codes

_NOT_IN_SETTINGS = "not in the settings"
SPARE_WEIGHT = "another weight"


def resolve_columns(
    lines: Lines, settings: Settings, notes: list[Note], proposals: Mapping[str, Column] | None = None
) -> Settings:
    """`proposals` take the place of the roles that the values alone would suggest."""
    stated = stated_choices(lines, settings, notes)
    columns, id_name = _what_they_hold(lines, settings, stated, proposals or {})
    columns |= _as_questions({name: columns[name] for name in lines.names}, lines, settings, stated, notes)
    texts = {name for name, column in columns.items() if column.role == CATEGORY} | {stated.class_name}
    for name, use in stated.uses.items():
        if use != FORM:
            columns[name] = _set_aside(columns[name], use, is_class=name == stated.class_name)
    columns |= _spare_weights(columns, stated, lines)
    weights.check_none_in_doubt(
        {n: c for n, c in columns.items() if c.role == WEIGHT or n not in stated.uses}, settings
    )
    if not any(columns[name].role in CLUSTERED_ROLES for name in lines.names):
        columns |= _last_resort(columns, lines, settings)
    for name in lines.names:
        column = roles.completed(columns[name], lines, settings, as_text=name in texts)
        is_new = name in stated.orders or column != stated.columns.get(name) or not settings.complete
        columns[name] = scales.in_own_spelling(column, lines) if is_new else column
        if column.role == LEFT_OUT and column.is_personal:
            columns[name] = Column(name, LEFT_OUT, column.reason, label=column.label, is_personal=True)
    if _commas_only_part_codes(columns, lines):
        notes[:] = [note for note in notes if note.kind != "decimal comma"]
    notes += column_notes([columns[name] for name in lines.names], lines, stated.class_name)
    return replace(with_resolved(settings, list(columns.values()), stated.class_name), id_column=id_name)


def _what_they_hold(
    lines: Lines, settings: Settings, stated: Stated, proposals: Mapping[str, Column]
) -> tuple[dict[str, Column], str | None]:
    """Each column before any is set aside by choice, and the one that names the rows."""
    columns, ids = dict(stated.columns) if settings.complete else {}, [stated.id_name]
    for done, name in enumerate(lines.names):
        report("Looking at the columns", done / len(lines.names))
        column = stated.columns.get(name) or Column(name)
        if settings.complete and name not in stated.columns:
            column = Column(name, LEFT_OUT, _NOT_IN_SETTINGS)
        elif not settings.complete or column.role is None:
            proposal = proposals.get(name) or roles.proposed(name, lines, column)
            if name == stated.id_name:
                proposal = replace(proposal, role=LEFT_OUT, reason=roles.ID)
            ids += [name] if proposal.reason == roles.ID else []
            if name in stated.orders and stated.orders[name] and proposal.role == NUMBER:
                proposal = replace(proposal, role=CATEGORY, reason="")
            column = overlay(proposal, column) if name in stated.columns else proposal
            if column.missing:
                column = replace(column, missing=tuple(missing_codes(column, lines)))
        if stated.uses.get(name) == FORM and column.role not in CLUSTERED_ROLES:
            forming = Column(name, ITEM) if settings.presence_only else roles.forming(column, lines)
            column = overlay(column, forming)
        columns[name] = column
    return columns, next(filter(None, ids), None)


def _as_questions(
    columns: dict[str, Column], lines: Lines, settings: Settings, stated: Stated, notes: list[Note]
) -> dict[str, Column]:
    """With stray codes, batteries, scales and tick boxes. Complete settings get none that they lack."""
    asked = [name for name in columns if name != stated.class_name and stated.uses.get(name) != WEIGHT]
    if not settings.complete:
        columns |= with_stray_codes({name: columns[name] for name in asked}, lines, stated.orders)
        columns = scales.with_scales({n: scales.declared_order(c) for n, c in columns.items()}, lines, notes)
    columns = {name: without_stray_codes(column, settings) for name, column in columns.items()}
    columns = scales.with_stated_orders(columns, stated.orders, lines, notes)
    if not settings.complete:
        columns |= with_tick_boxes(
            {name: columns[name] for name in asked if not stated.orders.get(name)}, lines
        )
    return columns


def _commas_only_part_codes(columns: dict[str, Column], lines: Lines) -> bool:
    """Whether all that looked like decimals are lists of answers, such as ``1,2``."""
    if lines.decimal != "," or not any(column.role == MULTI_SELECT for column in columns.values()):
        return False
    others = (lines.column(name) for name in lines.names if columns[name].role != MULTI_SELECT)
    return not any((values.numbers % 1 > 0).any() for values in others)


def _set_aside(column: Column, role: str, *, is_class: bool) -> Column:
    if is_class:
        return replace(overlay(column, Column(column.name, role)), edges=None, separator=None, reason="")
    if role == HELD_BACK and column.role in (CATEGORY, NUMBER):
        return replace(column, role=role, separator=None, reason="")
    if role == HELD_BACK and column.role == MULTI_SELECT:
        return replace(column, role=role, reason="")
    return overlay(column, Column(column.name, role))


def _spare_weights(columns: dict[str, Column], stated: Stated, lines: Lines) -> dict[str, Column]:
    """Of the weights that were proposed, one counts, unless the user chose one."""
    names = [name for name, column in columns.items() if column.role == WEIGHT]
    chosen = [name for name in names if stated.uses.get(name) == WEIGHT] or weights.likeliest(names, lines)
    spare = (name for name in names if name not in chosen)
    return {name: replace(columns[name], role=LEFT_OUT, reason=SPARE_WEIGHT) for name in spare}


def _last_resort(columns: dict[str, Column], lines: Lines, settings: Settings) -> dict[str, Column]:
    """Rows that are all alike, or all different, are still rows."""
    for reason in (roles.CONSTANT, roles.ID):
        names = [name for name in lines.names if columns[name].reason == reason]
        if names := [name for name in names if not personal.why_personal(name, lines.column(name), lines)]:
            if not settings.complete and (reason == roles.CONSTANT or len(names) > 1):
                return {
                    name: replace(columns[name], role=CATEGORY, reason="", is_personal=False)
                    for name in names
                }
            break
    first = next(iter(columns.values()))
    raise RockError(
        f"No column is left to cluster: {quoted(str(first.name))} is {first.role}"
        f"{f' ({first.reason})' if first.reason else ''}{', and so on' if len(columns) > 1 else ''}. Give a "
        "column a role",
        Setting("columns", {"COLUMN": CATEGORY}),
        ", or check the separator",
        Setting("separator"),
        " and the layout",
        Setting("layout"),
        ".",
    )
