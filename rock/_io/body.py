"""Where a file's rows are. It is found once, and then cuts the rows out of any chunk without a guess."""

import sys
from dataclasses import dataclass

import numpy as np

from rock._base.errors import RockError
from rock._base.messages import Setting
from rock._data import limits
from rock._data.notes import Note
from rock._io.grid import Grid


@dataclass(frozen=True)
class Body:
    """By default, every line is a row.

    Attributes
    ----------
    top, first, last : the numbers of the header's first line, and of the first and the last row.
    indent : the empty columns on the left.
    width : the number of columns; None for baskets.
    repeats : the header's lines, if they are to be skipped wherever they come again.
    keeps_empty : whether a line without any text is a row, as it is in a format that declares its columns.
    """

    top: int = 0
    first: int = 0
    last: int = sys.maxsize
    indent: int = 0
    width: int | None = None
    repeats: tuple[tuple[str, ...], ...] = ()
    keeps_empty: bool = True

    def rows_in(self, grid: Grid) -> tuple[Grid, list[Note]]:
        """The rows, and notes that count each other line but the header's."""
        whole, grid = grid, grid if self.keeps_empty else grid.where(grid.filled > 0)
        top, first, end = np.searchsorted(grid.line_numbers, [self.top, self.first, self.last + 1]).tolist()
        notes = [
            Note(kind, lines=lines.line_numbers.tolist())
            for kind, lines in (("lines above", grid.between(0, top)), ("lines below", grid.between(end)))
            if len(lines)
        ]
        if len(grid) < len(whole):
            notes.append(Note("empty lines", count=len(whole) - len(grid)))
        grid = grid.between(first, end).without_first(self.indent)
        if (repeated := lines_like(grid, self.repeats)).any():
            notes.append(Note("repeated header", lines=grid.line_numbers[repeated].tolist()))
            grid = grid.where(~repeated)
        if self.width is not None:
            check_width(grid, self.width)
            if short := grid.line_numbers[grid.lengths < self.width].tolist():
                notes.append(Note("short lines", lines=short, width=self.width, last=self.last))
        return grid, notes


def lines_like(grid: Grid, models: tuple[tuple[str, ...], ...]) -> np.ndarray:
    """bool (lines,): those that hold the same texts as one of the models, which end in a filled cell."""
    alike = np.zeros(len(grid), bool)
    for texts in models:
        lines = np.flatnonzero(grid.reach == len(texts))
        found = np.flatnonzero(grid.lexicon.among(texts))
        words = dict(zip(grid.lexicon.texts(found), found.tolist(), strict=True))
        for position, text in enumerate(texts):
            if not len(lines := lines[grid.words[grid.starts[lines] + position] == words.get(text, -1)]):
                break
        alike[lines] = True
    return alike


def check_width(grid: Grid, width: int) -> None:
    limits.check_shape(len(grid), width)
    if len(long := np.flatnonzero(grid.reach > width)):
        others = f" So do {len(long) - 1:,} later lines." if len(long) > 1 else ""
        raise RockError(
            f"Line {grid.line_numbers[long[0]]:,} has {grid.reach[long[0]]:,} cells, but the table has "
            f"{width:,} columns.{others} If a value holds the separator, put it in quotation marks. If each "
            "line is a basket, set the layout to baskets",
            Setting("layout", "baskets"),
            ". Otherwise check the separator",
            Setting("separator"),
            " and the lines to skip at the top",
            Setting("skip_rows"),
            ".",
        )
