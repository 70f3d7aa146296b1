"""Who is in: filters on rows, and the account of how they led from the whole file to the base."""

import csv
import hashlib
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from rock._base.checks import check_choice, shown
from rock._base.errors import RockError
from rock._base.wording import counted, named, quoted, shortened
from rock._data.counts import FEWEST_PEOPLE
from rock._data.items import BASKET
from rock._data.quality import FLAGS
from rock._data.spelling import plain_number
from rock._data.values import values_in

if TYPE_CHECKING:
    from rock._data.dataset import Dataset

KEEP, DROP, POOR = "keep", "drop", "poor"
BLANK = ""

_RANGE = re.compile(r"\s*([-+]?\d*\.?\d+(?:e[-+]?\d+)?)?\s*\.\.\s*([-+]?\d*\.?\d+(?:e[-+]?\d+)?)?\s*")
_CONDITION = re.compile(r'(?:"((?:[^"]|"")*)"|([^=]+))=(.*)', re.DOTALL)


@dataclass(frozen=True)
class Filter:
    """Keeps or drops the rows with one of some `values`, or with a number from `low` to `high`.

    A `POOR` one drops those that have the flag of `Dataset.quality` which `column` names.
    """

    kind: str
    column: str
    values: tuple[str, ...] = ()
    low: float | None = None
    high: float | None = None

    @classmethod
    def of(cls, kind: str, column: Any, wanted: Any) -> Self:
        """A tuple of two numbers is a range, which None leaves open. Anything else is values."""
        if isinstance(wanted, tuple) and len(wanted) == 2 and all(isinstance(e, Real | None) for e in wanted):
            low, high = (None if end is None or math.isinf(end) else float(end) for end in wanted)
            if (low, high) == (None, None) or not _end(low, -math.inf) <= _end(high, math.inf):
                raise RockError(f"The range for {quoted(str(column))} needs an end, and its lower end first.")
            return cls(kind, str(column), (), low, high)
        several = isinstance(wanted, Iterable) and not isinstance(wanted, str)
        if not (values := tuple(dict.fromkeys(map(_text, wanted if several else [wanted])))):
            raise RockError(f"No value is given for {quoted(str(column))}. Give at least one.")
        return cls(kind, str(column), values)

    @classmethod
    def from_text(cls, kind: str, text: str) -> Self:
        """``age=18..74`` or ``region=West,East``. Double quotes protect a name or a value, as in CSV."""
        if not (parts := _CONDITION.fullmatch(text)):
            raise RockError(
                f"A filter looks like age=18..74 or region=West,East, and not like {shown(text)}."
            )
        column = parts[2].strip() if parts[2] else parts[1].replace('""', '"')
        if ends := _RANGE.fullmatch(parts[3]):
            return cls.of(kind, column, tuple(float(end) if end else None for end in ends.groups()))
        lines = csv.reader(parts[3].splitlines(keepends=True), skipinitialspace=True)
        return cls.of(kind, column, [value for line in lines for value in line] or [BLANK])

    def as_text(self) -> str:
        def protected(text: str) -> str:
            return '"{}"'.format(text.replace('"', '""')) if re.search(r'[,="\r\n]|\.\.|^$', text) else text

        ends = "..".join("" if end is None else str(end) for end in self.wanted)
        return f"{protected(self.column)}={','.join(map(protected, self.values)) or ends}"

    @property
    def wanted(self) -> list[str] | tuple[float | None, ...]:
        """As `of` takes it."""
        ends = (int(end) if end is not None and end.is_integer() else end for end in (self.low, self.high))
        return list(self.values) or tuple(ends)

    def reason(self, *, with_values: bool = True) -> str:
        """Why a row is excluded."""
        if self.kind == POOR:
            return FLAGS[self.column]
        if not with_values:
            what = "among some chosen values"
        elif self.values:
            what = shortened(" or ".join(quoted(value) if value else "blank" for value in self.values), 120)
        else:
            low, high = self.wanted
            if self.kind == KEEP and None in (low, high):
                return f"{self.column} is {f'over {high}' if low is None else f'under {low}'} or blank"
            what = (
                f"up to {high}" if low is None else f"{low} or more" if high is None else f"{low} to {high}"
            )
        return f"{self.column} is {'not ' if self.kind == KEEP else ''}{what}"


class Base(NamedTuple):
    """`excluded_by` has, for each row of `whole`, the place of the first filter that excludes it, or -1."""

    whole: "Dataset"
    filters: tuple[Filter, ...]
    excluded_by: np.ndarray

    @property
    def counts(self) -> list[int]:
        """How many further rows each filter excludes."""
        return np.bincount(self.excluded_by + 1, minlength=len(self.filters) + 1)[1:].tolist()


def filters_of(kind: str, conditions: Mapping[Any, Any]) -> list[Filter]:
    if not isinstance(conditions, Mapping):
        raise RockError(f"Give a dictionary such as {{'age': (18, 74)}}, not {shown(conditions)}.")
    return [Filter.of(kind, column, wanted) for column, wanted in conditions.items()]


def filtered(dataset: "Dataset", further: Sequence[Filter]) -> "Dataset":
    """Filters look at the whole file, so their order decides only which reason a row is given."""
    if not further:
        return dataset
    whole, filters = dataset.whole, tuple(dict.fromkeys([*dataset.filters, *further]))
    excluded_by = np.full(len(whole), -1)
    for place, each in enumerate(filters):
        excluded_by[excluded(whole, each) & (excluded_by < 0)] = place
        if (left := np.count_nonzero(excluded_by < 0)) < 2:
            raise RockError(
                f"Without the rows that are excluded as “{each.reason()}”, {counted(left, 'row')} of "
                f"{len(whole):,} would be left, too few to cluster. Widen that filter, or remove another."
            )
    kept = excluded_by < 0
    return replace(
        whole.take(kept),
        digest=hashlib.sha256(repr((whole.digest, filters)).encode()).hexdigest(),
        original=whole.original,
        row_of_line=np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)[whole.row_of_line],
        base=Base(whole, filters, excluded_by),
    )


def excluded(dataset: "Dataset", by: Filter) -> np.ndarray:
    """bool (rows,). A row of several lines or answers matches if any of them does."""
    if by.kind == POOR:
        check_choice("A flag of poor responses", by.column, FLAGS)
        return dataset.quality[by.column].to_numpy()
    matching = np.zeros(len(dataset), bool)
    if by.values:
        for value in by.values:
            matching[_rows_with(dataset, by.column, value)] = True
    elif (numbers := numbers_of(dataset, by.column)).empty:
        raise RockError(f"{quoted(by.column)} holds no numbers, so it has no range. List its values instead.")
    else:
        matching[numbers.index[numbers.between(_end(by.low, -math.inf), _end(by.high, math.inf))]] = True
    return matching != (by.kind == KEEP)


def is_common(dataset: "Dataset", condition: Filter) -> bool:
    """Whether enough rows have each of its values, or lie in its range, for it to point to nobody."""
    if condition.kind == POOR:
        return True
    parts: list[tuple[str, ...]] = [(value,) for value in condition.values] or [()]
    return all(
        excluded(dataset, replace(condition, kind=DROP, values=part)).sum() >= FEWEST_PEOPLE for part in parts
    )


def column_names(dataset: "Dataset") -> list[str]:
    return list(dict.fromkeys([*map(str, dataset.original.columns), *filter(None, dataset.schema)]))


def cells_of(dataset: "Dataset", column: str) -> pd.Series:
    """A column's values as text, without the missing ones, and indexed by row. As read, if it is in use."""
    if column not in (known := column_names(dataset)):
        if dataset.settings.customer_column is not None:
            raise RockError(
                f"Each row sums up several lines, and has only the columns {named(known)}. "
                f"If {quoted(column)} is a column of the lines, hold it back first."
            )
        close = get_close_matches(column, known) or known
        raise RockError(f"There is no column {quoted(column)}. Choose one such as {named(close)}.")
    if (numbers := _read_numbers(dataset, column)) is not None:
        return numbers.map(_text)
    items = dataset.held_back_sets.get(column, dataset.items)
    if column in dataset.held_back and column not in dataset.held_back_sets:
        return dataset.held_back[column].reset_index(drop=True).dropna().astype(str)
    # The lines of baskets have their items in a column that no plan names.
    attribute = BASKET if dataset.layout == "baskets" and column not in dataset.plans else column
    if attribute in items.vocabulary.attributes:
        own = np.flatnonzero(items.vocabulary.item_attributes == attribute)
        rows, values = items.matrix[:, own].nonzero()
        return pd.Series(items.vocabulary.values[own][values], rows)
    return _typed(dataset, column)["text"]


def numbers_of(dataset: "Dataset", column: str) -> pd.Series:
    """Like `cells_of`. A labelled answer counts as its code."""
    if (numbers := _read_numbers(dataset, column)) is not None:
        return numbers
    cells, typed = cells_of(dataset, column), _typed(dataset, column)["number"].dropna()
    return typed[typed.index.isin(cells.index)]


def _rows_with(dataset: "Dataset", column: str, value: str) -> np.ndarray:
    """By the value as it was read, or else as it was typed, or else as a number or in another case."""
    cells = cells_of(dataset, column)
    if value == BLANK:
        return np.setdiff1d(np.arange(len(dataset)), cells.index)
    if (found := cells == value).any():
        return found.index[found].to_numpy()
    typed = _typed(dataset, column)
    for found in (
        typed["text"] == value,
        typed["number"] == plain_number(value),
        cells.str.casefold() == value.casefold(),
    ):
        if found.any():
            return found.index[found].to_numpy()
    usual = cells.value_counts().index.tolist()
    raise RockError(f"No row has {quoted(value)} in {quoted(column)}. Its values include {named(usual)}.")


def _read_numbers(dataset: "Dataset", column: str) -> pd.Series | None:
    numbers = dataset.items.numbers.get(column, dataset.held_back_numbers.get(column))
    return None if numbers is None else pd.Series(numbers).dropna()


def _typed(dataset: "Dataset", column: str) -> pd.DataFrame:
    """The text and the number of each line that has a value."""
    if column not in dataset.original:
        return pd.DataFrame({"text": pd.Series(dtype=object), "number": pd.Series(dtype=float)})
    # A customer's figures were never typed, and have decimal points.
    decimal = dataset.settings.customer_column is None and dataset.settings.decimal
    texts = pa.array(dataset.original[column].astype("str").fillna("").tolist(), pa.large_string())
    values = values_in(texts, tuple(dataset.missing_markers), decimal or ".")
    lines = np.flatnonzero((values.codes >= 0) & (dataset.row_of_line >= 0))
    codes = values.codes[lines]
    labelled = (pair for own in dataset.settings.columns if own.name == column for pair in own.codes or ())
    code_of = {label: plain_number(code) for code, label in labelled}
    numbers = np.array([code_of.get(*each) for each in zip(values.texts, values.numbers, strict=True)], float)
    columns = {"text": np.array(values.texts, object)[codes], "number": numbers[codes]}
    return pd.DataFrame(columns, dataset.row_of_line[lines])


def _text(value: Any) -> str:
    if value is None or value is pd.NA or (isinstance(value, float) and math.isnan(value)):
        return BLANK
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value).strip()


def _end(end: float | None, otherwise: float) -> float:
    return otherwise if end is None else end
