"""Brings the settings of earlier formats up to this one, so that they read a file as they did."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from rock._data.settings.terms import HELD_BACK

FORMAT = 3
Settings = TypeVar("Settings")

_OMITTED_UNTIL_FORMAT_2 = {
    "missing_cells": "skip",
    "keep_case": False,
    "bins": 4,
    "binning": "quantile",
    "complete": False,
    "stray_missing": False,
    "weight_is_count": False,
    "netting": False,
    "join_weight": "",
}
"""What an omitted choice meant. Any other that was omitted was open or empty, and still is."""
_ID_IN_FORMAT_1 = "an id or name"


def migrated(make: Callable[..., Settings], choices: dict[str, Any], version: int) -> Settings:
    """`make` checks the choices of the present format."""
    settings = make(**(_written_out(choices) if version < 3 else choices))
    return _from_format_1(settings) if version == 1 else settings


def _written_out(choices: Mapping[str, Any]) -> dict[str, Any]:
    request = choices.get("request")
    own = {"request": _OMITTED_UNTIL_FORMAT_2 | dict(request)} if isinstance(request, Mapping) else {}
    return {**_OMITTED_UNTIL_FORMAT_2, **choices, **own}


def _from_format_1(settings: Any) -> Any:
    """Format 1 knew the id only by the reason for leaving it out, and split no column that was held back."""
    ids = (column.name for column in settings.columns if column.reason == _ID_IN_FORMAT_1)
    columns = tuple(replace(c, separator=None) if c.role == HELD_BACK else c for c in settings.columns)
    return replace(settings, id_column=next(ids, None), columns=columns)
