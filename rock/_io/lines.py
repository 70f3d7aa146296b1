"""Lines of data under named columns, with titles, headers and empty lines gone."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol

import numpy as np
import pandas as pd

from rock._data.lexicon import MARKER_LIKE
from rock._data.notes import Note
from rock._data.settings import DEFAULT_MISSING, Column
from rock._data.values import CELLS_AT_ONCE, Coded, Values, text_columns, values_by_column, values_of
from rock._io.body import Body, check_width
from rock._io.exports import Export
from rock._io.grid import Grid

HEAD_ROWS = 2_000

_FEWEST_AT_ONCE = 64


class Totals(Protocol):
    """Counts over all the chunks of a file. Each means what it does in `Lines`."""

    def __len__(self) -> int: ...

    def column(self, name: str) -> Values: ...

    def items_beside(self, names: Sequence[str]) -> Coded: ...

    def notes(self) -> list[Note]: ...


@dataclass(frozen=True, eq=False)
class Lines:
    """What a layout works on: one chunk, which may be the whole file.

    Attributes
    ----------
    grid : the cells. Only a basket may reach past the last name.
    names : distinct names of the columns.
    missing : the texts that mean a missing cell, besides the empty one.
    decimal : the decimal mark.
    declared : by name, what the file's format, its header or the tool that wrote it says of a column.
    declared_class : the column that the format marks as the class.
    export : the tool that wrote the file, if it is known.
    body : where the file's rows are.
    skipped : notes on the chunk's lines that are no rows.
    is_padded : whether baskets fill named columns well enough to be exported in them.
    totals : while the settings of a larger file are inferred, its counts. Then `grid` is only its start.
    mean_weight : that of the whole file, for the rows that have none.
    found : what has been worked out about these very lines, and is asked for again.
    """

    grid: Grid
    names: list[str]
    missing: tuple[str, ...] = DEFAULT_MISSING
    decimal: str = "."
    declared: dict[str, Column] = field(default_factory=dict)
    declared_class: str | None = None
    export: Export | None = None
    body: Body = field(default_factory=Body)
    skipped: tuple[Note, ...] = ()
    is_padded: bool = False
    totals: Totals | None = None
    mean_weight: float | None = None
    found: dict[str, str | None] = field(default_factory=dict, init=False)
    _columns: dict[str, Values] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.grid if self.totals is None else self.totals)

    def of(self, chunk: Grid) -> "Lines":
        """The rows in another chunk of the same file."""
        grid, skipped = self.body.rows_in(chunk)
        return replace(self, grid=grid, skipped=tuple(skipped), totals=None)

    @cached_property
    def positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    @property
    def at_hand(self) -> "Lines":
        """The rows that are in memory, for what shows only in lines that follow each other."""
        return self if self.totals is None else self._start

    @cached_property
    def _start(self) -> "Lines":
        return replace(self, totals=None)

    @property
    def head(self) -> "Lines":
        """The first rows, which are the same whether or not the file is streamed."""
        return self.at_hand if len(self.grid) <= HEAD_ROWS else self._head

    @cached_property
    def _head(self) -> "Lines":
        return replace(self, grid=self.grid.between(0, HEAD_ROWS), totals=None)

    @cached_property
    def is_missing(self) -> np.ndarray:
        """bool (words,)."""
        return self.grid.lexicon.among(["", *self.missing])

    @cached_property
    def block(self) -> np.ndarray:
        """int32 (lines, names): the cells of a file that has columns."""
        check_width(self.grid, len(self.names))
        return self.grid.block(len(self.names))

    def column(self, name: str) -> Values:
        if name not in self._columns:
            self._columns.update(
                self._around(name) if self.totals is None else {name: self.totals.column(name)}
            )
        return self._columns[name]

    def _around(self, name: str) -> dict[str, Values]:
        """A column's values, and if the columns are short, those of its neighbours too."""
        lexicon, step = self.grid.lexicon, CELLS_AT_ONCE // max(1, len(self.grid))
        if self.body.width is None or step < _FEWEST_AT_ONCE:
            return {name: self.values(lexicon.words_in(self.cells_of(name)))}
        first = self.positions[name] // step * step
        names = self.names[first : first + step]
        words = lexicon.words_in(np.stack([self.cells_of(each) for each in names]))
        return dict(zip(names, values_by_column(words, lexicon, self.is_missing, self.decimal), strict=True))

    def items_beside(self, names: Sequence[str]) -> Coded:
        """The texts outside these columns, counted. Digits have one spelling, and are left out."""
        if self.totals is not None:
            return self.totals.items_beside(names)
        lexicon, uses = self.grid.lexicon, self.grid.uses.copy()
        for values in map(self.column, names):
            uses[values.words] -= values.counts
        words = np.flatnonzero((uses > 0) & ~self.is_missing & ~lexicon.matching("^[0-9]+$"))
        return Coded(np.arange(len(words)), lexicon.words.take(words), repeats=uses[words])

    def notes(self) -> list[Note]:
        """On the lines that are no rows, and the cells that are missing or look as if they might be."""
        if self.totals is not None:
            return self.totals.notes()
        lexicon, uses = self.grid.lexicon, self.grid.uses
        words = np.flatnonzero(lexicon.among(MARKER_LIKE) & ~self.is_missing & (uses > 0))
        tallies = {
            "missing": self.marker_counts(),
            "like missing": dict(zip(lexicon.texts(words), uses[words].tolist(), strict=True)),
        }
        return [*self.skipped, *(Note(kind, tally=tally) for kind, tally in tallies.items() if tally)]

    def cells_of(self, name: str) -> np.ndarray:
        return self.grid.column(self.positions[name])

    def values(self, words: np.ndarray) -> Values:
        return values_of(words, self.grid.lexicon, self.is_missing, self.decimal)

    def as_typed(self, names: Sequence[str], block: np.ndarray) -> pd.DataFrame:
        step = max(1, CELLS_AT_ONCE // max(1, len(block)))
        groups = (block[:, first : first + step] for first in range(0, len(names), step))
        columns = (texts for group in groups for texts in text_columns(self.grid.lexicon.typed, group.T))
        return pd.DataFrame(dict(zip(names, columns, strict=True)), pd.RangeIndex(len(block)), copy=False)

    def marker_counts(self) -> dict[str, int]:
        """How many cells hold each missing marker that occurs. A basket has no empty cells."""
        words = np.flatnonzero(self.is_missing)
        counts = dict(zip(self.grid.lexicon.texts(words), self.grid.uses[words].tolist(), strict=True))
        counts[""] = int(len(self.grid) * self.body.width - self.grid.filled.sum()) if self.body.width else 0
        return {marker: count for marker, count in counts.items() if count}
