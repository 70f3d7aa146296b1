"""Which rows one person gave, as far as an id or a personal column shows it."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from rock._data.dataset import Dataset
from rock._data.lexicon import TEXT
from rock._data.settings import Reason
from rock._data.spelling import folded, is_non_answer
from rock._data.values import Values
from rock._io.grid import grid_of_columns
from rock._io.infer import personal
from rock._io.infer.personal_words import NOTHING_TO_SAY, PERSON_ID, heading, plain
from rock._io.lines import Lines

# A few of these serve many rows each, and the answers are not theirs.
_SOMEONE_ELSE = re.compile(
    r"\b(interviewer|enumerator|agent|rep|representative|staff|cashier|clerk|seller|sales ?(person|man|woman)"
    r"|manager|supervisor|owner|assignee|teacher|tutor|trainer|doctor|physician|nurse|advis[eo]r|by)\b"
)


def persons_of(dataset: Dataset) -> np.ndarray | None:
    """int (rows,): the same number for all the rows of one person. None if no column shows any to repeat.

    Of names, addresses and numbers, the column that tells most people apart speaks: two may share a name.
    """
    if dataset.settings.customer_column is not None or dataset.items.weights_are_counts:
        return None
    known = [column for column in dataset.columns if column.name in dataset.original]
    ids = [c for c in known if c.name == dataset.settings.id_column or PERSON_ID.fullmatch(heading(c.name))]
    named = [c for c in known if c.is_personal and not _SOMEONE_ELSE.search(heading(c.name))]
    lines = len(dataset.original)
    if all(column.distinct + column.missing == lines for column in (*ids, *named)):
        return None
    by_name = [_numbered(dataset, values) for c in named if (values := _identifying(dataset, c.name))]
    by_id = [_numbered(dataset, _lines_of(dataset, c.name).column(c.name)) for c in ids]
    finest = sorted(by_name, key=np.max)[-1:]
    repeating = [persons for persons in (*by_id, *finest) if persons.max() + 1 < len(dataset)]
    return max(repeating, key=np.max, default=None)


def _lines_of(dataset: Dataset, name: str) -> Lines:
    grid = grid_of_columns([pa.array(dataset.original[name], TEXT)])
    return Lines(grid, [name], tuple(dataset.missing_markers))


def _identifying(dataset: Dataset, name: str) -> Values | None:
    """The column's values, if most rows have one and they are not just people's own words."""
    lines = _lines_of(dataset, name)
    values = lines.column(name)
    reason = personal.why_personal(name, values, lines) if values.filled > len(values) / 2 else None
    return values if reason in (Reason.NAMES, Reason.EMAIL, Reason.TELEPHONE) else None


def _numbered(dataset: Dataset, values: Values) -> np.ndarray:
    """From 0 without gaps. A row goes by its first line, and one that says nothing is a person of its own."""
    keys = [
        None if is_non_answer(t) or NOTHING_TO_SAY.fullmatch(plain(t)) else folded(t) for t in values.texts
    ]
    of_lines = values.spread(pd.factorize(np.array(keys, object))[0], -1)
    rows, firsts = np.unique(dataset.row_of_line, return_index=True)
    persons = of_lines[firsts[rows >= 0]]
    return pd.factorize(np.where(persons < 0, -1 - np.arange(len(persons)), persons))[0]
