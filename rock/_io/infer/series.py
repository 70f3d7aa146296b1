"""Price series, each turned into a row of Up, Down and No change."""

from dataclasses import replace

from rock._base.errors import RockError
from rock._base.messages import Setting
from rock._base.wording import quoted
from rock._data.notes import Note
from rock._data.settings import HELD_BACK, LEFT_OUT, WEIGHT, Column, Settings
from rock._io.apply.series import NAMES_STEPS
from rock._io.infer import roles
from rock._io.infer.prices import holds_prices, label_column, likely_direction, plain_direction
from rock._io.infer.stated import SET_ASIDE, chosen_columns, with_resolved
from rock._io.lines import Lines

_NO_PRICES = "does not hold prices"


def fits(lines: Lines, settings: Settings) -> bool:
    return plain_direction(lines, settings) is not None


def settle(lines: Lines, settings: Settings, notes: list[Note]) -> Settings:
    direction = settings.series_in or plain_direction(lines, settings) or likely_direction(lines, settings)
    chosen, class_name = chosen_columns(lines, settings, notes)
    if direction == "columns" and (
        held := [name for name, c in chosen.items() if c.role in (HELD_BACK, WEIGHT)]
    ):
        raise RockError(
            f"Each column is a series here, so {quoted(held[0])} cannot be a class, a weight or held back. "
            "Give the classes in a second file",
            Setting("classes"),
            ", or say that the series are in rows",
            Setting("series_in", "rows"),
            ".",
        )
    aside = {name: c for name, c in chosen.items() if c.role in SET_ASIDE and name in lines.positions}
    label_reason = NAMES_STEPS if direction == "columns" else roles.ID
    free = [name for name in lines.names if name not in aside]
    if direction == "columns":
        labelled = any(column.reason == NAMES_STEPS for column in aside.values())
    else:
        labelled = settings.id_column is not None
    if not labelled and (label := label_column(lines, free)):
        aside[label] = Column(label, LEFT_OUT, label_reason)
        settings = settings if direction == "columns" else replace(settings, id_column=label)
    if others := [name for name in free if name not in aside and not holds_prices(lines.column(name))]:
        role = LEFT_OUT if direction == "columns" else HELD_BACK
        aside |= {name: Column(name, role, _NO_PRICES) for name in others}
        notes.append(Note("set aside", names=others, role=role, reason=_NO_PRICES))
    priced = len(lines.names) - len(aside)
    if not priced or (len(lines) if direction == "columns" else priced) < 2:
        raise RockError(
            "A series needs numbers at two steps or more, and this file has none such. Check the layout",
            Setting("layout"),
            " and whether the series are in columns or rows",
            Setting("series_in"),
            ".",
        )
    notes.append(Note("series", direction=direction))
    columns = tuple(roles.completed(c, lines, settings, as_text=c.name == class_name) for c in aside.values())
    return replace(with_resolved(settings, columns, class_name), series_in=direction)
