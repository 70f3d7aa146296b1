"""Columns that name an order, a person or an item, and what to ask when a table's lines repeat one."""

import re

import numpy as np

from rock._data.notes import Note
from rock._data.settings import Settings
from rock._data.values import Values
from rock._io.exports import fits
from rock._io.infer import roles
from rock._io.infer.stated import free_columns
from rock._io.lines import Lines

ID_SUFFIX = r"[\W_]*(id|no|nr|num|number|key|code|ref|#)?\W*"
ORDER_NAME = re.compile(
    rf"(?i)(order|transaction|trans|txn|t|invoice|basket|receipt|ticket|bill|cart){ID_SUFFIX}"
)
PERSON_NAME = re.compile(
    r"(?i)(customer|cust|member|user|client|household|person|patient|pat|subject|subj|usubj|participant"
    rf"|respondent|student|record|case|session|visit){ID_SUFFIX}"
)
PLAIN_ID = re.compile(r"(?i)(id|uid|pid|no|nr|num|number|key|ref|#)\W*")
ITEM_NAME = re.compile(
    r"(?i)(line[\W_]*)?(item|product|article|sku|stock)s?[\W_]*(name|desc|description|title|)|description"
    r"|(diagnosis|procedure|drug|medication)[\W_]*(name|desc|description|)"
)
ITEM_CODE = re.compile(rf"(?i)(item|product|article|sku|stock|diagnosis|procedure|drug|icd\d*){ID_SUFFIX}")
QUANTITY_NAME = re.compile(r"(?i)(lineitem )?quantity|qty|units|count")

_FEWEST_IDS = 5
_FEWEST_LINES_EACH, _MOST_LINES_EACH = 1.3, 100
_BROKEN_RUNS = 1.05
_JUDGED_VALUES = 100
_LEADING_COLUMNS = 3
_LEAST_CODE = 2_100


def repeat_notes(lines: Lines, settings: Settings) -> list[Note]:
    """Whether a row should be a line or all the lines of one id is for the user to say."""
    free = free_columns(lines, settings)
    patterns = (ORDER_NAME, PERSON_NAME, PLAIN_ID)
    named = [name for pattern in patterns for name in free if pattern.fullmatch(name)]
    named = [name for name in named if _could_be_ids(lines.column(name), name)]
    named += [name for name in free if lines.export and fits(lines.export.id, name)]
    repeated = [name for name in named if len(lines.column(name).distinct) < lines.column(name).filled]
    # An id under another name is known by its runs, if it stands in front.
    leading = [] if named else free[:_LEADING_COLUMNS]
    repeated += [
        name for name in leading if _are_codes(lines.column(name)) and in_runs(lines.head.column(name))
    ]
    if not repeated:
        return []
    values = lines.column(repeated[0])
    return [Note("repeated ids", repeated[0], count=values.filled, ids=len(values.distinct))]


def in_runs(values: Values) -> bool:
    """Whether each of several values fills one short run of lines."""
    codes, distinct = values.codes[values.codes >= 0], len(values.distinct)
    if distinct < _FEWEST_IDS or 1 + np.count_nonzero(np.diff(codes)) > _BROKEN_RUNS * distinct:
        return False
    return _FEWEST_LINES_EACH <= len(codes) / distinct <= _MOST_LINES_EACH


def are_numbered(values: Values) -> bool:
    """With digits in each, though neither dates nor fractions."""
    numbered = all(any(map(str.isdigit, text)) for text in values.distinct[:_JUDGED_VALUES].to_pylist())
    return bool(numbered and values.dated_share < 1 / 2 and not (values.numbers % 1 > 0).any())


def _could_be_ids(values: Values, name: str) -> bool:
    """A few school subjects, or ratings of a visit, are answers."""
    if values.dated_share >= 1 / 2 or (values.numbers % 1 > 0).any() or len(values.distinct) < _FEWEST_IDS:
        return False
    if len(values.distinct) > roles.MOST_CODES:
        return len(name) > 1
    return are_numbered(values) and (name.casefold().endswith("id") or not values.numeric_share)


def _are_codes(values: Values) -> bool:
    """Numbered, and not as a sorted age or year would be."""
    is_measure = values.numeric_share == 1 and values.numbers.max() < _LEAST_CODE
    return len(values.distinct) > roles.MOST_CODES and are_numbered(values) and not is_measure
