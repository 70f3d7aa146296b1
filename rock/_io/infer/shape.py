"""Tells baskets from anything that has columns, by where the values stand."""

from dataclasses import dataclass

import numpy as np

from rock._data.settings import DEFAULT_MISSING, Settings
from rock._io.grid import Grid
from rock._io.infer import header

FEW_LINES = 8

_LEADING = 2
_ENOUGH_LINES, _MANY_LINES = 20, 500
_NEARLY_ALL, _MOST, _MANY, _SOME, _FEW = 0.9, 0.8, 0.3, 0.1, 0.05
_FRACTIONS_OF_MEASUREMENTS = 0.2
_CHANCE_REPEATS, _CHANCE_WANDER = 0.02, 0.15


@dataclass(frozen=True)
class Shape:
    """Evidence from a sample of lines. The floats are shares.

    Attributes
    ----------
    width : the commonest number of cells in a line, empty ones included.
    even : lines of that many cells.
    level : lines whose last filled cell is in the commonest place.
    gaps : lines with an empty cell before a filled one.
    repeats : lines that hold some value twice.
    wander : cells of recurring values that stand outside their value's usual column.
    numeric, fractional : cells that are numbers, and numbers that are not whole.
    rising : lines of numbers that rise from left to right.
    spare : distinct values beyond what one line holds, as a share of that; none in a ranking.
    has_own_column : some column, past where an id or a class would stand, is unlike the others.
    stated_baskets : what the user said, which outweighs the evidence.
    """

    width: int
    even: float
    level: float
    gaps: float
    repeats: float
    wander: float
    numeric: float
    fractional: float
    rising: float
    spare: float
    has_own_column: bool
    stated_baskets: bool | None = None

    @property
    def may_be_ragged_table(self) -> bool:
        """Some programs drop the empty cells at a line's end. Baskets have no gaps and no fixed places."""
        return self.gaps > _FEW or self.repeats > 1 / 2 or self.has_own_column or self.wander < _SOME

    @property
    def is_of_single_items(self) -> bool:
        """Most lines have one cell, and the few longer ones hold those same items."""
        return self.width == 1 and self.wander > (1 - self.even) / 2 > 0

    @property
    def is_baskets(self) -> bool:
        if self.stated_baskets is not None:
            return self.stated_baskets
        has_holes = self.gaps > _MANY and (self.even > _MOST or self.repeats > _SOME or self.wander < _MANY)
        if self.fractional > _FRACTIONS_OF_MEASUREMENTS or has_holes:
            return False
        if self.even < _NEARLY_ALL or self.is_of_single_items:
            return True
        if self.has_own_column:
            return False
        if self.level < _NEARLY_ALL:
            return self.gaps < _FEW and self.repeats < _MANY and self.wander > _SOME
        # Baskets of one size: no column has values of its own, and yet no line repeats one.
        if self.repeats > _CHANCE_REPEATS or self.spare < _MANY:
            return False
        return self.wander > _CHANCE_WANDER and (self.numeric < 1 / 2 or self.rising > 1 - _FEW)


def are_baskets(grid: Grid, settings: Settings, of_middle: Shape) -> bool:
    """By the shape of the lines, and by whether the first of them names columns.

    `of_middle` is the shape without the lines near the ends, which will do for a file of many.
    """
    shape = of_middle if len(grid) >= _MANY_LINES else shape_of(grid.between(1 if len(grid) > 5 else 0))
    first, reach, recurs = grid.texts_of(0), grid.reach, grid.uses[1:].max()
    if not shape.is_baskets:
        # In a few padded lines hardly an item recurs, but a header would not be the shorter line.
        packed = shape.level < _NEARLY_ALL and not shape.gaps and not shape.repeats and not shape.fractional
        return bool(packed and reach[0] < reach.max() and recurs <= 2 and len(grid) < _ENOUGH_LINES)
    if header.names_items(first) or shape.is_of_single_items or reach[0] < np.quantile(reach, _NEARLY_ALL):
        return True
    if header.names_places(first) and header.new_share(grid) == 1 and reach[0] == reach.max():
        return False
    if len(grid) > _ENOUGH_LINES and reach[0] > 2 * reach[1:].max():
        return True
    own_values = shape.wander < _SOME and recurs > 1
    # A few lines show little of where values stand, but a basket has no gap and holds no item twice.
    has_flaw = len(grid) <= _ENOUGH_LINES and (shape.gaps > 0 or shape.repeats > 0)
    if (shape.may_be_ragged_table and recurs > 1) or has_flaw or shape.level >= _NEARLY_ALL:
        is_named = settings.stated("header") or (header.new_share(grid) > 1 / 2 and header.has_header(grid))
        return not (is_named or (own_values and len(grid) > _ENOUGH_LINES and reach[0] <= reach[1:].max()))
    return True


def shape_of(grid: Grid) -> Shape:
    sample = grid.sample()
    margin, reach = sample.extent
    lines, positions = sample.places()
    kept = ~sample.lexicon.among(["", *DEFAULT_MISSING])[sample.words]
    lines, positions, words = lines[kept], positions[kept], sample.words[kept].astype(np.int64)
    numbers = sample.lexicon.numbers(".")[words]
    in_line, times = np.unique(lines.astype(np.int64) << 32 | words, return_counts=True)
    falling = (np.diff(lines) == 0) & ~(np.diff(numbers) > 0)
    count, cells = max(1, len(sample)), max(1, len(words))
    widths = np.bincount(sample.lengths, minlength=1)
    return Shape(
        width=int(len(widths) - 1 - widths[::-1].argmax()),
        even=widths.max() / count,
        level=np.bincount(_last_places(lines, positions, len(sample)), minlength=1).max() / count,
        gaps=np.count_nonzero(sample.filled < reach - margin.min(initial=reach.max(initial=0))) / count,
        repeats=len(np.unique(in_line[times > 1] >> 32)) / count,
        wander=_wander(words, positions),
        numeric=np.count_nonzero(~np.isnan(numbers)) / cells,
        fractional=np.count_nonzero(numbers % 1 > 0) / cells,
        rising=1 - len(np.unique(lines[1:][falling])) / count,
        spare=len(np.unique(words)) / max(1, reach.max(initial=0)) - 1,
        has_own_column=_has_own_column(
            words, positions - _LEADING - margin.min(initial=10**9), ~np.isnan(numbers), len(sample)
        ),
    )


def _has_own_column(words: np.ndarray, positions: np.ndarray, numeric: np.ndarray, count: int) -> bool:
    """A column of numbers beside text, or of recurring values that stand nowhere else."""
    _, value, uses = np.unique(words, return_inverse=True, return_counts=True)
    _, pair, in_column = np.unique((words << 32) + positions, return_inverse=True, return_counts=True)
    later = positions >= 0
    own = (uses[value] > 2) & (uses[value] == in_column[pair])
    cells, owned, numbers = (np.bincount(positions[later], flags[later]) for flags in (later, own, numeric))
    full = cells >= max(10, count / 3)
    beside_text = 1 - numeric[positions >= -1].mean() > _SOME if full.any() else False
    return bool(
        (full & ((owned > _NEARLY_ALL * cells) | (beside_text & (numbers > (1 - _FEW) * cells)))).any()
    )


def _last_places(lines: np.ndarray, positions: np.ndarray, count: int) -> np.ndarray:
    """Unlike `Grid.reach`, this sees through padding with a missing marker, as R writes it."""
    last = np.zeros(count, np.int64)
    np.maximum.at(last, lines, positions.astype(last.dtype) + 1)  # Mixed types take NumPy's slow path.
    return last


def _wander(words: np.ndarray, positions: np.ndarray) -> float:
    pairs, counts = np.unique(words << 32 | positions, return_counts=True)
    if not len(pairs):
        return 0.0
    firsts = np.flatnonzero(np.diff(pairs >> 32, prepend=-1))
    totals, at_home = np.add.reduceat(counts, firsts), np.maximum.reduceat(counts, firsts)
    return float((totals - at_home).sum() / max(1, totals[totals > 1].sum()))
