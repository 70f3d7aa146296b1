"""All the lines of a file on disk, and a sketch of them that is small enough to judge the file by."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from rock._data.lexicon import Lexicon
from rock._io.grid import Grid, grid_of_blocks
from rock._io.infer.titles_footers import MOST_TITLE_LINES
from rock._io.lines import HEAD_ROWS
from rock._io.streaming.sampling import lowest_keys
from rock._io.streaming.sources import Source
from rock._io.streaming.spool import Spool, each_chunk

SKETCH_LINES = 20_000

_SKETCH_CELLS = 2_000_000
_EDGE_LINES = 2 * MOST_TITLE_LINES


@dataclass(frozen=True)
class _Packed:
    """A grid in the narrowest integers that hold it."""

    lexicon: Lexicon
    cells: np.ndarray
    lengths: np.ndarray
    line_numbers: np.ndarray

    @classmethod
    def of(cls, grid: Grid) -> Self:
        cells = grid.cells.astype(np.min_scalar_type(len(grid.lexicon.typed)))
        return cls(grid.lexicon, cells, _narrow(grid.lengths), _narrow(grid.line_numbers))

    def grid(self) -> Grid:
        starts = np.concatenate([[0], np.cumsum(self.lengths, dtype=np.int64)])
        return Grid(self.lexicon, self.cells.astype(np.int32), starts, self.line_numbers.astype(np.int64))


class Chunks:
    """A file's lines. Positions count those that could be rows, from 0: not empty, and past `skip`."""

    def __init__(self, source: Source, spool: Spool, skip: int) -> None:
        self._spool, self._skip = spool, skip
        self._all_are_rows = source.parsed.names is not None
        self._starts, self._cells = [0], 0
        self._witnesses: dict[tuple[int, int], int] = {}
        for chunk in source.parse(self._pack):
            self._add(*chunk)

    def __len__(self) -> int:
        return len(self._spool)

    def __getitem__(self, number: int) -> Grid:
        packed: _Packed = self._spool[number]
        return packed.grid()

    def sketch(self, footer: int) -> Grid:
        """Both ends of the file, lines from all over it, and the first line of each indent and width.

        The reader finds the same titles, header, footer and width in these as in all the lines.
        """
        count = self._starts[-1]
        ends = np.concatenate([np.arange(_EDGE_LINES), count - 1 - np.arange(_EDGE_LINES + footer)])
        drawn = lowest_keys(count, self._judged_lines, random_state=0)
        positions = np.unique(np.concatenate([ends, drawn, list(self._witnesses.values())]).astype(np.int64))
        return self._lines_at(positions[(positions >= 0) & (positions < count)])

    def start(self) -> Grid:
        """The first lines, for what shows only in lines that follow each other."""
        return self._lines_at(
            np.arange(min(self._starts[-1], max(HEAD_ROWS, self._judged_lines) + _EDGE_LINES))
        )

    @property
    def _judged_lines(self) -> int:
        return max(_EDGE_LINES, min(SKETCH_LINES, _SKETCH_CELLS * self._starts[-1] // max(1, self._cells)))

    def _pack(self, grid: Grid) -> tuple[_Packed, np.ndarray, np.ndarray]:
        kept = self._possible_rows(grid)
        return _Packed.of(grid), grid.extent[0][kept], grid.reach[kept]

    def _possible_rows(self, grid: Grid) -> np.ndarray:
        if self._all_are_rows:
            return np.ones(len(grid), bool)
        return (grid.filled > 0) & (grid.line_numbers > self._skip)

    def _add(self, packed: _Packed, margin: np.ndarray, reach: np.ndarray) -> None:
        past_titles = max(0, _EDGE_LINES - self._starts[-1])
        for kind, measures in enumerate((margin, reach)):
            for value, line in zip(*np.unique(measures[past_titles:], return_index=True), strict=True):
                self._witnesses.setdefault((kind, value), self._starts[-1] + past_titles + line)
        self._spool.append(packed)
        self._starts.append(self._starts[-1] + len(reach))
        self._cells += len(packed.cells)

    def _lines_at(self, positions: np.ndarray) -> Grid:
        def possible_rows(number: int) -> Grid:
            return (grid := self[number]).where(self._possible_rows(grid))

        return gathered(possible_rows, self._starts, positions, "Looking at the file")


def gathered(grid_of: Callable[[int], Grid], starts: list[int], positions: np.ndarray, stage: str) -> Grid:
    """The lines at rising `positions`, where ``grid_of(n)`` has those from ``starts[n]`` on."""
    edges = np.searchsorted(positions, starts)

    def pick(number: int) -> tuple[pa.Array, np.ndarray]:
        grid = grid_of(number)
        wanted = np.zeros(len(grid), bool)
        wanted[positions[edges[number] : edges[number + 1]] - starts[number]] = True
        grid = grid.where(wanted)
        return pa.LargeListArray.from_arrays(
            grid.starts, grid.lexicon.typed.take(grid.cells)
        ), grid.line_numbers

    return grid_of_blocks(each_chunk(pick, np.flatnonzero(np.diff(edges)).tolist(), stage))


def _narrow(numbers: np.ndarray) -> np.ndarray:
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))
