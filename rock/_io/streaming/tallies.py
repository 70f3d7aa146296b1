"""Counts over all the chunks of a file, in memory that does not grow with its rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rock._data.bins import coarsened, edges_of_numbers
from rock._data.kinds import Numeric
from rock._data.lexicon import Lexicon
from rock._data.notes import Note, merged
from rock._data.plans import kind_of
from rock._data.settings import Column, Settings
from rock._data.values import Coded, Values, values_of
from rock._io.grid import TEXT
from rock._io.lines import Lines
from rock._io.options import ReadOptions
from rock._io.recoding import recoded, span_of
from rock._io.streaming.chunks import Chunks
from rock._io.streaming.spool import each_chunk

MOST_VALUES = 50_000
"""A column with more different values is counted only up to there, but for its numbers."""

Result = TypeVar("Result")

_TEXT_BITS = 32
_TEXT_MASK = (1 << _TEXT_BITS) - 1


@dataclass(frozen=True)
class _Tally:
    """How often each column holds each text, in the order of first occurrence.

    A key is a column's position beside a position in `texts`, so all columns are counted in one step.
    """

    texts: pa.Array
    keys: np.ndarray
    counts: np.ndarray

    @classmethod
    def empty(cls) -> "_Tally":
        return cls(pa.array([""], TEXT), np.empty(0, np.int64), np.empty(0, np.int64))

    @classmethod
    def of(cls, words: np.ndarray, lexicon: Lexicon) -> "_Tally":
        """`words` has a column for each that is counted."""
        keys = np.arange(words.shape[1], dtype=np.int64)[:, None] << _TEXT_BITS | words.T
        found = pc.value_counts(pa.array(keys.ravel()))
        return cls(lexicon.words, found.field("values").to_numpy(), found.field("counts").to_numpy())

    @cached_property
    def columns(self) -> np.ndarray:
        return self.keys >> _TEXT_BITS

    def plus(self, other: "_Tally", kept: np.ndarray | slice) -> "_Tally":
        """With the `kept` entries of another."""
        added = other.texts.take(other.keys[kept] & _TEXT_MASK)
        texts = pa.concat_arrays([self.texts, added]).dictionary_encode()
        new_keys = other.columns[kept] << _TEXT_BITS | texts.indices.to_numpy()[len(self.texts) :]
        keys = pa.array(np.concatenate([self.keys, new_keys])).dictionary_encode()
        counts = np.bincount(keys.indices.to_numpy(), np.concatenate([self.counts, other.counts[kept]]))
        return _Tally(texts.dictionary, keys.dictionary.to_numpy(), counts.astype(np.int64))


class Tallies:
    """The `Totals` of a file on disk. A pass over its chunks is made only when its result is needed."""

    def __init__(self, lines: Lines, chunks: Chunks) -> None:
        self._lines, self._chunks = lines, chunks
        self._columns: dict[str, Values] = {}
        self._partly_counted: list[str] = []

    def __len__(self) -> int:
        return self.starts[-1]

    @property
    def starts(self) -> list[int]:
        """The position of each chunk's first row, and last the number of rows."""
        return self._census[0]

    def notes(self) -> list[Note]:
        return self._census[1]

    def column(self, name: str) -> Values:
        if name not in self._columns:
            # Baskets have few cells that stand in columns.
            self._count(self._lines.names if self._lines.body.width else [name])
        return self._columns[name]

    def items_beside(self, names: Sequence[str]) -> Coded:
        total = _Tally.empty()
        for items in self._each(lambda lines: lines.items_beside(names)):
            total = total.plus(_Tally(items.distinct, items.codes, items.counts), slice(None))
        return Coded(np.arange(len(total.keys)), total.texts.take(total.keys), repeats=total.counts)

    def with_all_numbers(self, settings: Settings, options: ReadOptions, notes: list[Note]) -> Settings:
        """With the bins of partly counted columns found again from all rows, unless they were given."""
        if self._partly_counted and not options.is_pinned:
            notes.append(Note("many values", names=self._partly_counted, most=MOST_VALUES))
        stated = {column.edges for column in options.given.columns} | {None}
        binned = [c for c in settings.columns if c.name in self._partly_counted and c.edges not in stated]
        totals = {column: (np.empty(0), np.empty(0, np.int64), 0) for column in binned}
        ends: dict[Column, list[float]] = {column: [] for column in binned}
        for part in self._each(lambda lines: [_numbers_in(c, lines) for c in binned]) if binned else ():
            for column, (numbers, counts, span) in zip(binned, part, strict=True):
                (old, old_counts, dropped), known = totals[column], ~np.isnan(numbers)
                totals[column] = coarsened(
                    np.append(old, numbers[known]), np.append(old_counts, counts[known]), dropped
                )
                ends[column] += span or ()
        settled = {
            c.name: replace(
                c,
                edges=edges_of_numbers(
                    numbers, counts, c.bins or settings.bins, c.binning or settings.binning
                ),
                span=c.span and span_of(np.array(ends[c])),
            )
            for c, (numbers, counts, _) in totals.items()
        }
        return replace(settings, columns=tuple(settled.get(c.name, c) for c in settings.columns))

    @cached_property
    def _census(self) -> tuple[list[int], list[Note]]:
        starts, notes = [0], list[Note]()
        for rows, found in self._each(lambda lines: (len(lines), lines.notes())):
            starts.append(starts[-1] + rows)
            notes = merged(notes + found)
        return starts, notes

    def _count(self, names: Sequence[str]) -> None:
        def tally(lines: Lines) -> _Tally:
            cells = lines.block if len(names) > 1 else lines.cells_of(names[0])[:, None]
            return _Tally.of(lines.grid.lexicon.words_in(cells), lines.grid.lexicon)

        total, is_full = _Tally.empty(), np.zeros(len(names), bool)
        for part in self._each(tally):
            total = total.plus(part, ~is_full[part.columns])
            is_full = np.bincount(total.columns, minlength=len(names)) > MOST_VALUES
        self._partly_counted += [name for name, full in zip(names, is_full, strict=True) if full]
        lexicon, order = Lexicon(total.texts), np.argsort(total.columns, kind="stable")
        is_missing = lexicon.among(["", *self._lines.missing])
        ends = np.cumsum(np.bincount(total.columns, minlength=len(names)))
        for name, entries in zip(names, np.split(order, ends[:-1]), strict=True):
            words = lexicon.word_of[total.keys[entries] & _TEXT_MASK]
            values = values_of(words, lexicon, is_missing, self._lines.decimal)
            self._columns[name] = replace(values, repeats=total.counts[entries])

    def _each(self, work: Callable[[Lines], Result]) -> Iterator[Result]:
        numbers = range(len(self._chunks))
        return each_chunk(
            lambda number: work(self._lines.of(self._chunks[number])), numbers, "Counting values"
        )


def _numbers_in(column: Column, lines: Lines) -> tuple[np.ndarray, np.ndarray, tuple[float, float] | None]:
    """Each value's number and count, and the span of those that are no stray codes."""
    values, kind = recoded(column, lines), kind_of(column)
    numbers = kind.numbers(values) if isinstance(kind, Numeric) else values.numbers
    answers = values.numbers[~values.among(column.stray_codes)] if column.stray_codes else values.numbers
    return numbers, values.counts, span_of(answers)
