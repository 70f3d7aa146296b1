"""What becomes of a saved plan's pinned choices when the user states others.

Options that hold no plan need none of this: all that they leave open is inferred afresh.
"""

from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rock._data.settings.column import Column, amended
from rock._data.settings.terms import (
    CATEGORY,
    ITEM,
    LEFT_OUT,
    MONEY_COLUMNS,
    NETTING_COLUMNS,
    STORAGE,
    WEIGHT,
)

if TYPE_CHECKING:
    from rock._data.settings.file import Settings

_RESTS_ON: dict[str, Collection[str]] = {
    "origin": (*STORAGE, "layout"),
    "complete": ("layout", "series_in"),
    "columns": ("layout", "series_in"),
    "spellings": ("layout", "series_in", "keep_case"),
    "measure": ("customer_column", *MONEY_COLUMNS),
    "usual_shares": (
        *("customer_column", "order_column", "item_column", "date_column"),
        *(*MONEY_COLUMNS, "measure", "item_level"),
    ),
    "item_groups": ("item_level",),
    "item_name_column": ("item_column",),
    "discount_unit": ("discount_column", "netting", *MONEY_COLUMNS),
    "refund_unit": ("refund_column", "netting", *MONEY_COLUMNS),
    "day_first": ("date_column",),
    "credit_notes": ("status_columns", "netting"),
    **dict.fromkeys((*NETTING_COLUMNS, "rates", "status_columns"), ("netting",)),
}
"""Each pinned choice, and those from which it was inferred."""


def unpinned(plan: "Settings", stated: Collection[str], differing: set[str]) -> "Settings":
    """`plan` has the newly `stated` choices already. What rested on the `differing` ones is open again."""
    opened: dict[str, Any] = {
        name: None for name, causes in _RESTS_ON.items() if name not in stated and differing & {*causes}
    }
    if "id_column" in differing and plan.id_column is not None:
        opened["ignore"] = (*plan.ignore, plan.id_column)
    plan = replace(plan, **opened)
    drops_weight = "weight" in differing or ("weight" in stated and plan.weight is None)
    return replace(plan, columns=tuple(_unpinned(c, plan, differing, drops_weight) for c in plan.columns))


def _unpinned(column: Column, plan: "Settings", differing: set[str], drops_weight: bool) -> Column:
    if differing & {"bins", "binning"}:
        column = amended(column, edges=None)
    if "stray_missing" in differing and column.stray_codes:
        others = tuple(code for code in column.missing or () if code not in column.stray_codes)
        column = amended(column, edges=None, missing=(others or None) if column.missing else column.missing)
    if "keep_case" in differing:
        column = amended(column, spellings=None)
    if "presence_only" in differing and column.role == (CATEGORY if plan.presence_only else ITEM):
        column = amended(column, role=ITEM if plan.presence_only else CATEGORY, spellings=None)
    if drops_weight and column.role == WEIGHT:
        column = amended(column, role=LEFT_OUT, reason="")
    return column
