"""Lines of text cells, of any lengths: what every format is turned into."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rock._data import limits
from rock._data.lexicon import TEXT as TEXT
from rock._data.lexicon import Lexicon

LINES = pa.large_list(TEXT)

_CACHED_LINES = 4_096
_WIDE = 16
_SAMPLE_LINES = 2_000
_SAMPLE_CELLS = 200_000


@dataclass(frozen=True, eq=False)
class Grid:
    """Cells laid end to end, so that one long line costs nothing to the others.

    Attributes
    ----------
    lexicon : the distinct texts.
    cells : int32, positions in ``lexicon.typed``; 0 is the empty cell.
    starts : int64 (lines + 1,), where each line begins in `cells`.
    line_numbers : (lines,), each line's number in the file, for messages.
    """

    lexicon: Lexicon
    cells: np.ndarray
    starts: np.ndarray
    line_numbers: np.ndarray

    def __len__(self) -> int:
        return len(self.line_numbers)

    @cached_property
    def words(self) -> np.ndarray:
        """Each cell's position in ``lexicon.words``; 0 if it is empty or all spaces."""
        return self.lexicon.words_in(self.cells)

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    @cached_property
    def filled(self) -> np.ndarray:
        """How many cells of each line are not empty."""
        if self._is_wide_rectangle:
            return np.count_nonzero(self.words.reshape(len(self), -1), axis=1)
        return self.lengths - np.diff(np.searchsorted(np.flatnonzero(self.words == 0), self.starts))

    @cached_property
    def extent(self) -> np.ndarray:
        """(2, lines): where each line's filled cells begin, and where they end."""
        margin, reach = np.zeros(len(self), np.int64), self.lengths.copy()
        reach[self.filled == 0] = 0
        if self._is_wide_rectangle:
            is_filled = self.words.reshape(len(self), -1) > 0
            return np.stack([is_filled.argmax(axis=1), reach - is_filled[:, ::-1].argmax(axis=1)])
        if len(gappy := np.flatnonzero((self.filled < self.lengths) & (self.filled > 0))):
            filled, starts = np.flatnonzero(self.words), self.starts[gappy]
            first = np.searchsorted(filled, starts)
            margin[gappy] = filled[first] - starts
            reach[gappy] = filled[first + self.filled[gappy] - 1] - starts + 1
        return np.stack([margin, reach])

    @property
    def _is_wide_rectangle(self) -> bool:
        """Then it is quicker to go along each line than to list the places of cells."""
        return bool(len(self) and self.lengths[0] >= _WIDE and (self.lengths == self.lengths[0]).all())

    @property
    def reach(self) -> np.ndarray:
        return self.extent[1]

    @cached_property
    def uses(self) -> np.ndarray:
        """How many cells hold each word."""
        return _counted(self.words, len(self.lexicon))

    @cached_property
    def _by_column(self) -> np.ndarray | None:
        """Lines of one length as a block whose columns are each in one piece, which is quicker to read."""
        if not len(self) or (self.lengths != self.lengths[0]).any():
            return None
        by_line = self.cells.reshape(len(self), self.lengths[0])
        block = np.empty(by_line.shape, np.int32, order="F")
        for first in range(0, len(self), _CACHED_LINES):
            block[first : first + _CACHED_LINES] = by_line[first : first + _CACHED_LINES]
        return block

    def places(self) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's line, and its position in that line."""
        lines = np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)
        return lines, np.arange(len(self.cells), dtype=np.int32) - self.starts.astype(np.int32)[lines]

    def words_of(self, line: int) -> np.ndarray:
        return self.words[self.starts[line] : self.starts[line + 1]]

    def texts_of(self, line: int) -> list[str]:
        return self.lexicon.texts(self.words_of(line))

    def text_of(self, line: int) -> str:
        return " ".join(filter(None, self.texts_of(line)))

    def column(self, position: int) -> np.ndarray:
        """One cell of each line; the empty one where a line is too short."""
        if self._by_column is not None and position < self._by_column.shape[1]:
            return self._by_column[:, position]
        cells = np.zeros(len(self), np.int32)
        long_enough = self.lengths > position
        cells[long_enough] = self.cells[self.starts[:-1][long_enough] + position]
        return cells

    def block(self, width: int) -> np.ndarray:
        """int32 (lines, width): the cells, with each line cut or padded to that width."""
        if self._by_column is not None and width <= self._by_column.shape[1]:
            return self._by_column[:, :width]
        limits.check_cells(len(self) * width)
        lines, positions = self.places()
        block, inside = np.zeros((len(self), width), np.int32), positions < width
        block[lines[inside], positions[inside]] = self.cells[inside]
        return block

    def between(self, first: int, end: int | None = None) -> "Grid":
        first, end, _ = slice(first, end).indices(len(self))
        if (first, end) == (0, len(self)):
            return self
        starts = self.starts[first : max(first, end) + 1]
        cells = self.cells[starts[0] : starts[-1]]
        part = Grid(self.lexicon, cells, starts - starts[0], self.line_numbers[first:end])
        # What is known of each line need not be worked out again.
        for name in {"filled", "extent"}.intersection(vars(self)):
            vars(part)[name] = vars(self)[name][..., first:end]
        if "words" in vars(self):
            vars(part)["words"] = self.words[starts[0] : starts[-1]]
        if "uses" in vars(self) and 2 * len(cells) > len(self.cells):
            others = np.concatenate([self.words[: starts[0]], self.words[starts[-1] :]])
            vars(part)["uses"] = self.uses - _counted(others, len(self.lexicon))
        return part

    def where(self, kept: np.ndarray) -> "Grid":
        if kept.all():
            return self
        cells = self.cells[np.repeat(kept, self.lengths)]
        return Grid(self.lexicon, cells, _starts(self.lengths[kept]), self.line_numbers[kept])

    def without_first(self, columns: int) -> "Grid":
        if not columns:
            return self
        starts = _starts(np.maximum(self.lengths - columns, 0))
        return Grid(self.lexicon, self.cells[self.places()[1] >= columns], starts, self.line_numbers)

    def sample(self) -> "Grid":
        """Lines from all over the file, the same ones every time, to judge it by."""
        by_cells = _SAMPLE_CELLS * len(self) // max(1, len(self.cells))
        size = min(len(self), _SAMPLE_LINES, max(by_cells, 50))
        kept = np.zeros(len(self), bool)
        # Evenly spaced lines would fall in step with a file that lists every combination.
        kept[np.random.default_rng(0).choice(len(self), size, replace=False)] = True
        return self.where(kept)


def grid_of_blocks(blocks: Iterable[tuple[pa.Array, np.ndarray]]) -> Grid:
    """From blocks of (lists of texts, their line numbers). Only one block is held as text at a time."""
    parts, lengths, numbers, total = [], [np.empty(0, np.int64)], [np.empty(0, np.int64)], 0
    for lines, line_numbers in blocks:
        parts.append(_encoded(lines.flatten()))
        lengths.append(pc.list_value_length(lines).to_numpy())
        numbers.append(line_numbers)
        limits.check_cells(total := total + len(parts[-1]))
    lexicon, cells = _unified(parts)
    return _checked(Grid(lexicon, cells, _starts(np.concatenate(lengths)), np.concatenate(numbers)))


def grid_of_lines(lines: Sequence[Sequence[str | None]], first_line: int = 1) -> Grid:
    return grid_of_blocks([(pa.array(lines, LINES), np.arange(len(lines)) + first_line)])


def grid_of_columns(columns: Iterable[pa.Array], first_line: int = 1) -> Grid:
    """From columns of text, all of one length."""
    parts = [_encoded(column) for column in columns]
    lexicon, cells = _unified(parts)
    return grid_of_block(lexicon, cells.reshape(len(parts), len(parts[0]) if parts else 0).T, first_line)


def grid_of_block(lexicon: Lexicon, block: np.ndarray, first_line: int = 1) -> Grid:
    count, width = block.shape
    return _checked(Grid(lexicon, block.ravel(), np.arange(count + 1) * width, np.arange(count) + first_line))


def grid_of_codes(texts: Sequence[str], block: np.ndarray) -> Grid:
    """From the position in `texts` of each cell of a rectangle."""
    lexicon, positions = _unified([_encoded(pa.array(texts, TEXT))])
    return grid_of_block(lexicon, positions[block])


def stacked(grids: Sequence[Grid]) -> Grid:
    """The lines of one grid after those of another."""
    if len(grids) == 1:
        return grids[0]
    lexicon, cells = _unified([pa.DictionaryArray.from_arrays(g.cells, g.lexicon.typed) for g in grids])
    lengths, numbers = zip(*((grid.lengths, grid.line_numbers) for grid in grids), strict=True)
    return Grid(lexicon, cells, _starts(np.concatenate(lengths)), np.concatenate(numbers))


def _encoded(texts: pa.Array) -> pa.DictionaryArray:
    if isinstance(texts, pa.DictionaryArray):
        distinct = pa.concat_arrays([texts.dictionary.cast(TEXT).fill_null(""), pa.array([""], TEXT)])
        return pa.DictionaryArray.from_arrays(
            texts.indices.cast(pa.int32()).fill_null(len(distinct) - 1), distinct
        )
    return texts.cast(TEXT).fill_null("").dictionary_encode()


def _unified(parts: Sequence[pa.DictionaryArray]) -> tuple[Lexicon, np.ndarray]:
    shared = pa.concat_arrays(
        [pa.array([""], TEXT), *(part.dictionary for part in parts)]
    ).dictionary_encode()
    positions = shared.indices.to_numpy()
    cells = np.empty(sum(map(len, parts)), np.int32)
    first_text, first_cell = 1, 0
    for part in parts:
        cells[first_cell : first_cell + len(part)] = positions[first_text:][part.indices.to_numpy()]
        first_text, first_cell = first_text + len(part.dictionary), first_cell + len(part)
    return Lexicon(shared.dictionary), cells


def _counted(codes: np.ndarray, size: int) -> np.ndarray:
    counts = np.zeros(size, np.int64)
    np.add.at(counts, codes, 1)  # bincount would first copy every cell to 64 bits.
    return counts


def _starts(lengths: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def _checked(grid: Grid) -> Grid:
    lengths = pc.utf8_length(grid.lexicon.typed).to_numpy()
    too_long = lengths > limits.LONGEST_CELL
    if too_long.any() and too_long[grid.cells].any():
        line = np.searchsorted(grid.starts, too_long[grid.cells].argmax(), side="right") - 1
        raise limits.long_cell(int(grid.line_numbers[line]))
    # A text is held once here, but once for each of its cells in the rows that are handed back.
    if int(lengths.max()) * len(grid.cells) > limits.PLAINLY_FEW_CHARACTERS:
        limits.check_characters(int(_counted(grid.cells, len(lengths)) @ lengths))
    return grid
