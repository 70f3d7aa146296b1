"""A file as it was understood."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rock._base.errors import RockError
from rock._data.filters import DROP, KEEP, POOR, Base, Filter, filtered, filters_of
from rock._data.items import Items
from rock._data.kinds import ColumnPlan
from rock._data.notes import Note
from rock._data.plans import column_plan
from rock._data.purchases import Purchases, Terms
from rock._data.quality import FLAGS, quality
from rock._data.schema import Schema
from rock._data.settings import Settings


@dataclass(frozen=True)
class ColumnReport:
    """One column of the file, as it was read.

    Attributes
    ----------
    name : the column's name, made distinct.
    role : ``category``, ``number``, ``multi-select``, ``sequence``, ``item``, ``class``,
        ``held back``, ``left out`` or ``weight``; in other layouts also ``step``, ``series``, or a part of an
        order line, such as ``order``, ``customer`` or ``amount``.
    reason : why the reader proposed that role; empty if it is plain, or the user's choice.
    distinct : the number of different values, missing cells not counted.
    missing : the number of missing cells.
    distribution : (value, rows) for the commonest values, or for a number's bins or a scale in their order.
    label : the question's wording, if it is known.
    order : a scale's values, lowest first; None for any other column.
    battery : a name that it shares with neighbouring questions that have the same answers.
    is_personal : whether it holds names, contact details or people's own words, whatever its role.
    """

    name: str
    role: str
    reason: str
    distinct: int
    missing: int
    distribution: tuple[tuple[str, int], ...]
    label: str | None = None
    order: tuple[str, ...] | None = None
    battery: str | None = None
    is_personal: bool = False


@dataclass(frozen=True)
class SourceFile:
    """A file as it was given. `role` is ``data``, or the keyword of `rock.read` that took it."""

    role: str
    name: str
    content: bytes = field(repr=False)


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """What `rock.read` returns. Every estimator accepts it in place of a table.

    A row is what gets clustered: a table's row, a basket, an order, a customer or a series.

    Attributes
    ----------
    name : the file's name, without its folder.
    layout : ``table``, ``baskets``, ``long``, ``matrix`` or ``series``.
    settings : every choice, those that were assumed included. Reading by them gives this data again.
    digest : changes whenever the file's bytes or the settings do.
    items : the rows as sets of items, whose names are in ``items.vocabulary.labels``.
    table : the attributes in use, with numbers as floats and the rest as text; None for baskets.
    classes : the class of each row, if a class column was named.
    held_back : the columns kept out of clustering to describe the result, the class included.
    row_names : a short name for each row: its id, order or series name, else its number from 1.
    original : the file's lines as typed, for export. For customers, one line of figures for each.
    row_of_line : the row that each line of `original` belongs to, or -1.
    notes : what was assumed, merged or left out, in sentences.
    columns : a report on each column, those left out included; none for ragged baskets.
    missing_markers : how many cells each marker made missing. The empty cell is ``""``.
    sheets : the sheets of a workbook.
    weights : each row's weight, if a weight column was named.
    files : the files that were read, the data first; none for the sample of a streamed file.
    purchases : what each row bought, with its `spend`, for customers, money or a file of items.
    item_levels : the columns of the file of items, with its key last.
    line_numbers : each row's line in the file, where a row is one line.
    base : after `keep` or `drop`, how these rows were reached. `original` then still has every line.
    """

    name: str
    layout: str
    settings: Settings
    digest: str
    items: Items
    table: pd.DataFrame | None
    classes: pd.Series | None
    held_back: pd.DataFrame
    row_names: pd.Index
    original: pd.DataFrame
    row_of_line: np.ndarray
    notes: tuple[Note, ...] = ()
    columns: tuple[ColumnReport, ...] = ()
    missing_markers: dict[str, int] = field(default_factory=dict)
    sheets: tuple[str, ...] = ()
    held_back_numbers: Mapping[str, np.ndarray] = field(default_factory=dict)
    held_back_sets: Mapping[str, Items] = field(default_factory=dict)
    files: tuple[SourceFile, ...] = ()
    purchases: Purchases | None = None
    item_levels: tuple[str, ...] = ()
    line_numbers: np.ndarray | None = None
    base: Base | None = None

    @property
    def row_ids(self) -> pd.Index:
        """Distinct ids that outlast `take` and another reading of the same file.

        They are whole numbers where a row is a line of the file, and otherwise the keys of the orders,
        customers or series, as text.
        """
        return self.row_names if self.line_numbers is None else pd.Index(self.line_numbers, dtype="int64")

    def take(self, rows: ArrayLike) -> "Dataset":
        """Some rows, given by distinct positions or by a mask, with their lines of `original`.

        Items, bins, settings, notes and the reports on the columns stay those of the whole file.
        """
        at = positions(rows, len(self))
        new_row = np.full(len(self) + 1, -1)
        new_row[at] = np.arange(len(at))
        row_of_line = new_row[self.row_of_line]
        lines = np.flatnonzero(row_of_line >= 0)
        if len(lines) == len(at):  # With one line for each row, both keep one order.
            lines = lines[np.argsort(row_of_line[lines])]
        return replace(
            self,
            digest=hashlib.sha256(self.digest.encode() + at.tobytes()).hexdigest(),
            items=self.items.take(at),
            table=_taken(self.table, at),
            classes=_taken(self.classes, at),
            held_back=_taken(self.held_back, at),
            row_names=self.row_names[at],
            original=_taken(self.original, lines),
            row_of_line=row_of_line[lines],
            held_back_numbers={name: own[at] for name, own in self.held_back_numbers.items()},
            held_back_sets={name: own.take(at) for name, own in self.held_back_sets.items()},
            purchases=self.purchases and _purchases_of(self.purchases, at),
            line_numbers=_taken(self.line_numbers, at),
            base=None,
        )

    def keep(self, conditions: Mapping[str, Any]) -> "Dataset":
        """The rows that meet all conditions, as in ``{"age": (18, 74), "region": ["North"]}``.

        A tuple of two numbers is a range with its ends, which None leaves open. In a list, None is a blank.
        Any column of the file will do. Exports keep the other rows, with the reason.
        """
        return filtered(self, filters_of(KEEP, conditions))

    def drop(self, conditions: Mapping[str, Any]) -> "Dataset":
        """Without the rows that meet any of the conditions, which are as in `keep`."""
        return filtered(self, filters_of(DROP, conditions))

    def drop_poor(self, flags: Iterable[str] = tuple(FLAGS)) -> "Dataset":
        """Without the rows that have any of these flags in `quality`."""
        return filtered(self, [Filter(POOR, flag) for flag in ([flags] if isinstance(flags, str) else flags)])

    @cached_property
    def quality(self) -> pd.DataFrame:
        """Each row's flags ``speeder``, ``straight_liner``, ``duplicate`` and ``mostly_blank``.

        A speeder took under a third of the median time, if the file has a column for that. A straight-liner
        gave one answer throughout each long battery. A duplicate repeats all answers of an earlier row, where
        other people hardly ever agree. A mostly blank row has under half of the median number of answers.
        All are judged on the whole file, whatever the filters.
        """
        if self.base is None:
            return quality(self)
        return _taken(self.whole.quality, np.flatnonzero(self.base.excluded_by < 0))

    @property
    def whole(self) -> "Dataset":
        """The data before any `keep` or `drop`."""
        return self if self.base is None else self.base.whole

    @property
    def filters(self) -> tuple[Filter, ...]:
        return () if self.base is None else self.base.filters

    @property
    def schema(self) -> Schema:
        """The attributes that form the clusters and those that are held back."""
        return self.items.vocabulary.schema

    @cached_property
    def plans(self) -> Mapping[str, ColumnPlan]:
        """The kind and the use of each column of the settings."""
        return {str(column.name): column_plan(column, self.settings) for column in self.settings.columns}

    @property
    def weights(self) -> np.ndarray | None:
        return self.items.weights

    @property
    def row_noun(self) -> str:
        column = self.settings.customer_column
        return "row" if column is None else Terms.for_column(column).row

    @property
    def has_shares(self) -> bool:
        """Whether the items are bins of shares. People are shown the `purchases` in their place."""
        return any(attribute.is_share for attribute in self.schema.values())

    def __len__(self) -> int:
        return len(self.items)

    def __repr__(self) -> str:
        items = len(self.items.vocabulary)
        return f"<Dataset {self.name!r}: {self.layout}, {len(self):,} rows, {items:,} items>"


def positions(rows: ArrayLike, count: int) -> np.ndarray:
    given = np.asarray(rows)
    if given.dtype == bool and given.shape == (count,):
        given = np.flatnonzero(given)
    if not given.size:
        raise RockError("No row is chosen. Choose at least one.")
    is_valid = given.ndim == 1 and given.dtype.kind in "iu" and given.min() >= 0 and given.max() < count
    if not is_valid or len(np.unique(given)) < len(given):
        raise RockError(f"rows must be distinct positions from 0 to {count - 1:,}, or a mask of all rows.")
    return given.astype(np.int64)


def _taken(values: Any, rows: np.ndarray) -> Any:
    if isinstance(values, pd.DataFrame | pd.Series):
        return values.iloc[rows].reset_index(drop=True)
    return None if values is None else values[rows]


def _purchases_of(bought: Purchases, rows: np.ndarray) -> Purchases:
    by_row = ("by_item", "by_category", "spend", "trips", "recency")
    taken = {name: _taken(getattr(bought, name), rows) for name in by_row}
    return replace(bought, unplaced=0.0, is_whole=False, **taken)
