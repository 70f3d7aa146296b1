"""Each attribute cut into intervals. An item is one interval, or one value of a category."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rock._projected.rules import intervals_of
from rock._projected.table import Encoding, Table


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
