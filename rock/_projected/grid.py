"""Attributes cut into intervals, and the dense units of that grid, level by level.

An item is one interval, or one value of a category. A unit is one item on each of several attributes.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rock._base.progress import report
from rock._projected.rules import intervals_of
from rock._projected.table import Encoding, Table

_WORDS_AT_ONCE = 2**17


@dataclass(frozen=True, eq=False)
class Grid:
    """`edges` holds each numeric attribute's interval ends, and an empty array for a categorical one.

    Items are numbered by attribute, then by interval.
    """

    encoding: Encoding
    edges: list[np.ndarray]

    @classmethod
    def even(cls, table: Table, n_bins: int) -> "Grid":
        edges = [
            np.empty(0) if categorical else np.linspace(np.nanmin(column), np.nanmax(column), n_bins + 1)
            for column, categorical in zip(table.columns, table.encoding.categorical, strict=True)
        ]
        return cls(table.encoding, edges)

    @cached_property
    def starts(self) -> np.ndarray:
        """Each attribute's first item, and last the number of items."""
        n_intervals = [len(edges) - 1 for edges in self.edges]
        return np.cumsum([0, *np.where(self.encoding.categorical, self.encoding.level_counts, n_intervals)])

    @cached_property
    def attribute_of(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.encoding)), np.diff(self.starts))

    @cached_property
    def interval_of(self) -> np.ndarray:
        return np.arange(self.starts[-1]) - self.starts[self.attribute_of]

    @cached_property
    def has_next(self) -> np.ndarray:
        """Whether an item touches the next one. A category has no neighbours."""
        return ~self.encoding.categorical[self.attribute_of] & (np.diff(self.attribute_of, append=-1) == 0)

    @cached_property
    def cuts(self) -> np.ndarray:
        """The inner edges, padded with NaN."""
        cuts = np.full((len(self.edges), max(2, *map(len, self.edges)) - 2), np.nan)
        for j, edges in enumerate(self.edges):
            if len(edges):
                cuts[j, : len(edges) - 2] = inner_cuts(edges)
        return cuts

    def items_of(self, table: Table) -> np.ndarray:
        """int32 (attributes, rows): each cell's item, or -1."""
        cells = intervals_of(table.columns, self.encoding, self.cuts)
        return np.where(cells >= 0, cells + self.starts[:-1, None].astype(np.int32), -1)

    def counts(self, items: np.ndarray) -> np.ndarray:
        return np.bincount(items[items >= 0], minlength=self.starts[-1])

    def describe(self, first: int, last: int) -> str:
        """A run of neighbouring items as a condition, in the original units."""
        j = self.attribute_of[first]
        attribute, edges = self.encoding.features[j], self.edges[j]
        if self.encoding.baskets:
            return attribute.name
        if attribute.levels:
            level = attribute.levels[self.interval_of[first]]
            return f"{attribute.name} is missing" if level is None else f"{attribute.name} = {level}"
        ends = (
            edges[[self.interval_of[first], self.interval_of[last] + 1]] * attribute.span + attribute.offset
        )
        # Enough decimals to place an end within a hundredth of the narrowest interval.
        decimals = max(0, 2 - int(np.floor(np.log10(np.diff(edges).min() * attribute.span))))
        low, high = (np.format_float_positional(round(end, decimals) + 0.0, trim="-") for end in ends)
        return f"{low} ≤ {attribute.name} {'<' if self.has_next[last] else '≤'} {high}"


def inner_cuts(edges: np.ndarray) -> np.ndarray:
    """Each a hair low, so that a value on an edge goes to the upper interval despite rounding."""
    return edges[1:-1] - 1e-9 * (edges[-1] - edges[0])


class Level(NamedTuple):
    """`units` is int (units, attributes in each): rising items, in lexical order. `counts` are their rows."""

    units: np.ndarray
    counts: np.ndarray

    def take(self, chosen: np.ndarray) -> "Level":
        return Level(self.units[chosen], self.counts[chosen])


class RowSets:
    """The rows that hold each of some items, as bits."""

    def __init__(self, grid: Grid, items: np.ndarray, wanted: np.ndarray) -> None:
        self.n_rows = items.shape[1]
        self._slots = np.zeros(grid.starts[-1], np.intp)
        self._slots[wanted] = np.arange(len(wanted))
        self.bits = np.zeros((len(wanted), -(-self.n_rows // 64)), np.uint64)
        for slot, item in enumerate(wanted):
            packed = np.packbits(items[grid.attribute_of[item]] == item)
            self.bits[slot].view(np.uint8)[: len(packed)] = packed

    def of(self, units: np.ndarray) -> np.ndarray:
        """uint64 (units, words): the rows in each unit."""
        slots = self._slots[units]
        bits = self.bits[slots[:, 0]]
        for column in slots.T[1:]:
            bits &= self.bits[column]
        return bits

    def in_any(self, units: np.ndarray) -> np.ndarray:
        return np.bitwise_or.reduce(self.of(units))

    def positions(self, bits: np.ndarray) -> np.ndarray:
        return np.flatnonzero(np.unpackbits(bits.view(np.uint8), count=self.n_rows))


class Growth(NamedTuple):
    levels: list[Level]
    complete: bool


def least_counts(thresholds: np.ndarray | float) -> np.ndarray:
    """The fewest rows that are more than each threshold, which may have been rounded on the way."""
    return np.floor(np.asarray(thresholds) + 1e-9).astype(int) + 1


def grow(
    grid: Grid,
    items: np.ndarray,
    needed: np.ndarray,
    *,
    max_dims: int,
    max_units: int,
    prune: Callable[[Level], Level] | None = None,
) -> Growth:
    """Every unit that holds at least the `needed` count of each of its items.

    A dense unit's projections are then dense too, so joining only the units that differ in their
    last item finds all that MAFIA's wider join would.
    """
    counts = grid.counts(items)
    dense = np.flatnonzero(counts >= needed)
    rows, levels = RowSets(grid, items, dense), [Level(dense[:, None], counts[dense])]
    while len(levels) < max_dims and len(levels[-1].units):
        found, room = [], max_units - sum(len(level.units) for level in levels)
        stage = f"Finding dense units on {len(levels) + 1} attributes"
        for candidates in joins(
            levels[-1].units, grid.attribute_of, _WORDS_AT_ONCE // rows.bits.shape[1], stage
        ):
            level = Level(candidates, np.bitwise_count(rows.of(candidates)).sum(axis=1, dtype=int))
            level = level.take(level.counts >= needed[candidates].max(axis=1))
            found.append(level.take(all_projections_in(level.units, levels[-1].units)) if prune else level)
            room -= len(found[-1].units)
            if room < 0:
                return Growth(levels, complete=False)
        if not found:
            break
        level = Level(*map(np.concatenate, zip(*found, strict=True)))
        levels.append(prune(level) if prune and len(level.units) else level)
    return Growth([level for level in levels if len(level.units)], complete=True)


def partner_ranges(units: np.ndarray, attribute_of: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each unit, the first and the number of those that differ only by a later last attribute."""
    new_prefix = np.append(True, (units[1:, :-1] != units[:-1, :-1]).any(axis=1))
    new_attribute = new_prefix | (np.diff(attribute_of[units[:, -1]], prepend=-1) != 0)
    first, end = (
        np.searchsorted(runs, runs, side="right") for runs in (new_attribute.cumsum(), new_prefix.cumsum())
    )
    return first, end - first


def joins(units: np.ndarray, attribute_of: np.ndarray, at_once: int, stage: str) -> Iterator[np.ndarray]:
    """The candidates that are one item longer, in lexical order and a few at a time."""
    first, n_partners = partner_ranges(units, attribute_of)
    ends = np.cumsum(n_partners)
    total, at_once = int(ends[-1]), max(1, at_once)
    for start in range(0, total, at_once):
        report(stage, start / total)
        numbers = np.arange(start, min(start + at_once, total))
        left = np.searchsorted(ends, numbers, side="right")
        right = first[left] + numbers - (ends[left] - n_partners[left])
        yield np.column_stack([units[left], units[right, -1]])


def projections(units: np.ndarray) -> Iterator[np.ndarray]:
    return (np.delete(units, position, axis=1) for position in range(units.shape[1]))


def all_projections_in(units: np.ndarray, shorter: np.ndarray) -> np.ndarray:
    return np.all([positions_in(shorter, projection) >= 0 for projection in projections(units)], axis=0)


def positions_in(units: np.ndarray, sought: np.ndarray) -> np.ndarray:
    """Where each sought unit stands among `units`, which are in lexical order and not empty; or -1."""
    positions = np.searchsorted(_keys(units), _keys(sought)).clip(max=len(units) - 1)
    return np.where((units[positions] == sought).all(axis=1), positions, -1)


def _keys(units: np.ndarray) -> np.ndarray:
    """Big-endian bytes sort as the numbers do."""
    return np.ascontiguousarray(units, ">u4").view(f"S{4 * units.shape[1]}").ravel()
