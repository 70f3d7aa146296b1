"""Typed values to the text of their cells."""

import datetime
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from rock._data.kinds.compound import ESCAPED_SEPARATOR, LIST_SEPARATOR
from rock._data.settings import LEFT_OUT, MULTI_SELECT, Column, Reason, Settings
from rock._io.grid import TEXT

SECONDS_PER_DAY = 86_400
LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
"""A number such as 1.038, which would be 1038 among decimal commas."""


def cell_text(value: Any) -> str:
    """A value as a spreadsheet shows it when it has no format."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        if math.isnan(value):
            return ""
        return str(int(value)) if value.is_integer() and abs(value) < 1e18 else f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def date_text(epoch: datetime.datetime, seconds: float) -> str:
    try:
        return cell_text(epoch + datetime.timedelta(seconds=seconds))
    except OverflowError:
        return cell_text(seconds)


def clock_text(seconds: float) -> str:
    """A time of day or a duration. The hours go on past 24."""
    minutes, rest = divmod(round(abs(seconds), 6), 60)
    text = f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{rest:09.6f}".removesuffix(".000000")
    return f"-{text}" if seconds < 0 else text


def list_text(items: Iterable[str]) -> str:
    return LIST_SEPARATOR.join(list_item(item) for item in items if item)


def list_item(text: str) -> str:
    """A bar is escaped, and a space keeps a final backslash from escaping the bar after it."""
    text = text.replace(LIST_SEPARATOR, ESCAPED_SEPARATOR)
    return f"{text} " if text.endswith("\\") else text


def list_column(position: int) -> Column:
    return Column(position + 1, MULTI_SELECT, Reason.LIST, separator=LIST_SEPARATOR)


def nested_column(position: int) -> Column:
    return Column(position + 1, LEFT_OUT, Reason.NESTED)


def encoded(texts: Sequence[str], codes: Any) -> pa.DictionaryArray:
    """The column whose cell i is ``texts[codes[i]]``, without a copy of a text for each cell."""
    return pa.DictionaryArray.from_arrays(np.asarray(codes, np.int32), pa.array(texts, TEXT))


def decimal_storage(values: Iterable[Any]) -> dict[str, str]:
    """Numbers that were stored as such keep their value, whatever mark the texts beside them use."""
    fractions = (value for value in values if isinstance(value, float) and not value.is_integer())
    return {"decimal": "."} if any(LIKE_THOUSANDS.fullmatch(cell_text(each)) for each in fractions) else {}


def saved_spellings(settings: Settings) -> dict[str, frozenset[str]]:
    """By column, the values that saved settings know. Where a cell could be written in two ways, they win."""
    return {str(column.name): frozenset(column.spellings or ()) for column in settings.columns}
