"""The rules on a table's columns, in their order. What the user stated lies on top of what is proposed."""

from dataclasses import replace

from rock._base.errors import RockError
from rock._base.messages import Setting
from rock._base.progress import report
from rock._base.wording import quoted
from rock._data.kinds import Numeric
from rock._data.notes import Note
from rock._data.plans import kind_class
from rock._data.settings import (
    CATEGORY,
    HELD_BACK,
    ITEM,
    LEFT_OUT,
    MULTI_SELECT,
    NUMBER,
    WEIGHT,
    Column,
    Reason,
    amended,
    overlay,
)
from rock._io.infer import personal, roles, scales, stray_columns, weights
from rock._io.infer.column_notes import column_notes
from rock._io.infer.draft import Draft
from rock._io.infer.not_asked import not_asked
from rock._io.infer.recodes import with_recodes
from rock._io.infer.stated import FORM, stated_choices, with_resolved
from rock._io.infer.stated_orders import declared_order, in_own_spelling, with_stated_orders
from rock._io.infer.tick_boxes import with_tick_boxes
from rock._io.infer.timings import timings
from rock._io.lines import Lines
from rock._io.recoding import missing_codes


def take_stated(draft: Draft) -> None:
    draft.stated = stated_choices(draft.lines, draft.settings, draft.notes)
    draft.settings = replace(draft.settings, id_column=draft.stated.id_name)


def propose_roles(draft: Draft) -> None:
    for done, name in enumerate(draft.lines.names):
        report("Looking at the columns", done / len(draft.lines.names))
        _propose(draft, name)


def take_saved_roles(draft: Draft) -> None:
    """A new column gives no items, so that the same answers give the same items in every file."""
    draft.columns = dict(draft.stated.columns)
    for name in draft.lines.names:
        if name not in draft.columns:
            draft.columns[name] = Column(name, LEFT_OUT, Reason.NOT_SAVED)
        elif draft.columns[name].role is None:
            _propose(draft, name)


def find_new_weight(draft: Draft) -> None:
    """A later file may bring its own weight, unless it has the saved one or the user wants none."""
    given, stated, lines = draft.options.given, draft.stated, draft.lines
    saved = [name for name, column in draft.columns.items() if stated.uses.get(name, column.role) == WEIGHT]
    if any(name in lines.positions for name in saved) or not (saved or "weight" in given.assumed):
        return
    for name in (name for name in lines.names if name not in stated.columns and name not in stated.uses):
        found = roles.proposed(name, lines)
        if found.role == WEIGHT or found.reason in (Reason.POSSIBLE_WEIGHT, Reason.WEIGHT_WITH_GAPS):
            draft.columns[name] = found
    if saved and any(column.role == WEIGHT for column in draft.present.values()):
        draft.columns = {name: column for name, column in draft.columns.items() if name not in saved}
        draft.stated = replace(
            stated, uses={name: use for name, use in stated.uses.items() if name not in saved}
        )
        draft.notes[:] = [note for note in draft.notes if note.kind != "lacking weight"]


def bring_into_use(draft: Draft) -> None:
    for name, column in draft.present.items():
        if draft.stated.uses.get(name) == FORM and not column.is_clustered:
            forming = (
                Column(name, ITEM) if draft.settings.presence_only else roles.forming(column, draft.lines)
            )
            draft.columns[name] = overlay(column, forming)


def find_not_asked(draft: Draft) -> None:
    judged = {
        name: column
        for name, column in _questions(draft).items()
        if column.role in (CATEGORY, NUMBER, MULTI_SELECT, HELD_BACK)
    }
    for name, texts in not_asked(judged, draft.lines).items():
        if codes := texts.difference(draft.stated.orders.get(name, ())):
            draft.columns[name] = amended(judged[name], stray_codes=tuple(sorted(codes)))


def find_stray_codes(draft: Draft) -> None:
    draft.columns |= stray_columns.with_stray_codes(_questions(draft), draft.lines, draft.stated.orders)


def find_new_stray_codes(draft: Draft) -> None:
    draft.columns |= stray_columns.with_new_codes(_questions(draft), draft.lines, draft.stated.orders)


def propose_again(draft: Draft) -> None:
    """Among many codes for no answer, numbers and verbatims had looked like a question's options."""
    for name, column in _open(draft).items():
        if not column.stray_codes or draft.lines.column(name).numeric_share == 1 or name in draft.proposals:
            continue
        blanked = stray_columns.without_stray_codes(column, draft.settings)
        found = roles.proposed(name, draft.lines, blanked)
        if found.role not in (CATEGORY, WEIGHT) and found.reason != Reason.POSSIBLE_WEIGHT:
            draft.columns[name] = amended(
                column,
                **{key: getattr(found, key) for key in ("role", "reason", "separator", "is_personal")},
            )


def find_timings(draft: Draft) -> None:
    draft.columns |= timings(_open(draft), draft.lines)


def find_scales(draft: Draft) -> None:
    declared = {name: declared_order(column) for name, column in draft.columns.items()}
    draft.columns = scales.with_scales(declared, draft.lines, draft.notes, draft.stated)


def blank_stray_codes(draft: Draft) -> None:
    """A weight has codes of its own sort."""
    for name, column in draft.present.items():
        if draft.stated.uses.get(name, column.role) == WEIGHT:
            column = stray_columns.with_weight_codes(column, draft.lines)
        draft.columns[name] = stray_columns.without_stray_codes(column, draft.settings)


def take_stated_orders(draft: Draft) -> None:
    draft.columns |= with_stated_orders(draft.present, draft.stated.orders, draft.lines, draft.notes)


def find_tick_boxes(draft: Draft) -> None:
    unordered = {name: c for name, c in _questions(draft).items() if not draft.stated.orders.get(name)}
    draft.columns |= with_tick_boxes(unordered, draft.lines)


def set_aside(draft: Draft) -> None:
    for name, use in draft.stated.uses.items():
        column = draft.columns.get(name) or Column(name)
        if name == draft.stated.class_name:
            column = overlay(column, Column(name, use))
            draft.columns[name] = amended(column, edges=None, separator=None, reason="", kind=None)
        elif use != FORM:
            draft.columns[name] = (
                _held_back(column) if use == HELD_BACK else overlay(column, Column(name, use))
            )


def find_recodes(draft: Draft) -> None:
    """A recode that the user insists on stays in use, with a note that it counts twice."""
    found, unstated = with_recodes(draft.present, draft.lines), _open(draft)
    draft.columns |= {name: column for name, (column, _) in found.items() if name in unstated}
    for are_held in (True, False):
        if pairs := {name: source for name, (_, source) in found.items() if (name in unstated) == are_held}:
            kind = "recodes" if are_held else "recodes in use"
            draft.notes.append(Note(kind, names=pairs, sources=tuple(pairs.values())))


def choose_weight(draft: Draft) -> None:
    """Of the weights that were proposed, one counts, unless the user chose one."""
    names = [name for name, column in draft.columns.items() if column.role == WEIGHT]
    chosen = [name for name in names if draft.stated.uses.get(name) == WEIGHT]
    for name in set(names).difference(chosen or weights.likeliest(names, draft.lines)):
        draft.columns[name] = amended(draft.columns[name], role=LEFT_OUT, reason=Reason.SPARE_WEIGHT)


def ask_about_weight(draft: Draft) -> None:
    unstated = {n: c for n, c in draft.columns.items() if c.role == WEIGHT or n not in draft.stated.uses}
    weights.ask_about_weights(unstated, draft.settings)


def use_last_resort(draft: Draft) -> None:
    """Rows that are all alike, or all different, are still rows."""
    lines, columns = draft.lines, draft.columns
    if any(column.is_clustered for column in columns.values()):
        return
    for reason in (Reason.CONSTANT, Reason.ID):
        names = [name for name in lines.names if columns[name].reason == reason]
        if names := [name for name in names if not personal.why_personal(name, lines.column(name), lines)]:
            if reason == Reason.CONSTANT or len(names) > 1:
                columns |= {
                    n: amended(columns[n], role=CATEGORY, reason="", is_personal=False) for n in names
                }
            return


def complete(draft: Draft) -> None:
    """Gives each column all that its kind needs, so that a cell's items no longer depend on other cells."""
    lines, stated = draft.lines, draft.stated
    for name, column in draft.present.items():
        column = roles.completed(column, lines, draft.settings, as_text=name == stated.class_name)
        if column.role == LEFT_OUT and column.is_personal:
            column = Column(name, LEFT_OUT, column.reason, label=column.label, is_personal=True)
        elif name in stated.orders or not draft.options.is_pinned or column != stated.columns.get(name):
            column = in_own_spelling(column, lines)
        draft.columns[name] = column


def settle(draft: Draft) -> None:
    present, class_name = draft.present, draft.stated.class_name
    if not any(column.is_clustered for column in present.values()):
        raise _nothing_to_cluster(list(draft.columns.values()), bool(draft.stated.uses) and len(present) > 1)
    if _commas_only_part_codes(present, draft.lines):
        draft.notes[:] = [note for note in draft.notes if note.kind != "decimal comma"]
    draft.notes += column_notes(list(present.values()), draft.lines, class_name)
    draft.settings = with_resolved(draft.settings, list(draft.columns.values()), class_name)


def _propose(draft: Draft, name: str) -> None:
    """What a column holds, before it is set aside by choice. The first id names the rows."""
    lines, stated = draft.lines, draft.stated
    own = stated.columns.get(name)
    column = draft.proposals.get(name) or roles.proposed(name, lines, own)
    if name == stated.id_name:
        column = amended(column, role=LEFT_OUT, reason=Reason.ID)
    if column.reason == Reason.ID and draft.settings.id_column is None:
        draft.settings = replace(draft.settings, id_column=name)
    if stated.orders.get(name) and column.role == NUMBER:
        column = amended(column, role=CATEGORY, reason="")
    column = overlay(column, own) if own else column
    draft.columns[name] = (
        replace(column, missing=tuple(missing_codes(column, lines))) if column.missing else column
    )


def _questions(draft: Draft) -> dict[str, Column]:
    """The columns but for the class and the weight."""
    stated = draft.stated
    return {n: c for n, c in draft.present.items() if n != stated.class_name and stated.uses.get(n) != WEIGHT}


def _open(draft: Draft) -> dict[str, Column]:
    """The columns whose role the user has left to the reader."""
    stated = draft.stated
    given = {name for name, column in stated.columns.items() if column.role} | stated.uses.keys()
    return {name: column for name, column in draft.present.items() if name not in given}


def _held_back(column: Column) -> Column:
    """It keeps its kind, where that can describe clusters."""
    if column.role == MULTI_SELECT:
        return amended(column, role=HELD_BACK, reason="")
    if column.role == CATEGORY or (column.is_clustered and issubclass(kind_class(column), Numeric)):
        return amended(column, role=HELD_BACK, kind=column.role, separator=None, reason="")
    return overlay(column, Column(column.name, HELD_BACK))


def _commas_only_part_codes(columns: dict[str, Column], lines: Lines) -> bool:
    """Whether all that looked like decimals are lists of answers, such as ``1,2``."""
    if lines.decimal != "," or not any(column.role == MULTI_SELECT for column in columns.values()):
        return False
    others = (lines.column(name) for name, column in columns.items() if column.role != MULTI_SELECT)
    return not any((values.numbers % 1 > 0).any() for values in others)


def _nothing_to_cluster(columns: list[Column], is_by_choice: bool) -> RockError:
    first = columns[0]
    if is_by_choice:
        return RockError("No column is left to form the clusters. Choose at least one", Setting("use"), ".")
    return RockError(
        f"No column is left to cluster: {quoted(str(first.name))} is {first.role}"
        f"{f' ({first.why})' if first.reason else ''}{', and so on' if len(columns) > 1 else ''}. Give a "
        "column a role",
        Setting("columns", {"COLUMN": CATEGORY}),
        ", or check the separator",
        Setting("separator"),
        " and the layout",
        Setting("layout"),
        ".",
    )
