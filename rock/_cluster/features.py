"""Rows as EM reads them. Their log-likelihood is linear in these features, and a fit needs only their sums.

The features are items, then one for each score that says whether a row has it, then a table of numbers.
"""

from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import Self

import numpy as np
from scipy import sparse

from rock._base.parallel import blocks
from rock._cluster.categories import Estimate, entries
from rock._kernels.gaussian import add_products, add_sums
from rock._kernels.lanes import in_lanes, lanes_for
from rock._kernels.mixture import add_counts, add_held_out_scores, add_scores

_ENTRIES_PER_BLOCK = 60_000  # With fewer, waking a thread takes as long as their work.
_ENTRIES_PER_FEATURE = 50  # Each block fills a table of sums of its own.
_CELLS_PER_ENTRY = 4  # So many cells of the table take the time of one item.
_MOST_BLOCKS = 4
_MOST_ROWS = 16_384  # Longer sums would drift in single precision.


@dataclass(frozen=True, eq=False)
class Features:
    """Shares and scores are in lanes. `peers` are as `Categories` gives them, where rows are left out."""

    weights: np.ndarray
    items: tuple[np.ndarray, np.ndarray]
    n_items: int
    peers: tuple[np.ndarray, ...]
    missing: tuple[np.ndarray, np.ndarray]
    n_known: int
    table: np.ndarray

    @classmethod
    def of(
        cls,
        weights: np.ndarray,
        items: sparse.csr_array,
        peers: tuple[np.ndarray, ...],
        missing: sparse.csr_array,
        table: np.ndarray,
    ) -> Self:
        return cls(weights, entries(items), items.shape[1], peers, entries(missing), missing.shape[1], table)

    def in_blocks(self) -> list[tuple[slice, Self]]:
        """For several threads. The blocks depend on the rows alone, and so then does the rounding of sums."""
        work = len(self.items[1]) + len(self.missing[1]) + self.table.size // _CELLS_PER_ENTRY
        least = max(_ENTRIES_PER_BLOCK, _ENTRIES_PER_FEATURE * (self.n_items + self.table.shape[1]))
        count = min(_MOST_BLOCKS, max(1, work // least // 2 * 2))
        size = min(_MOST_ROWS, -(-len(self.weights) // count))
        return [(rows, self._take(rows)) for rows in blocks(len(self.weights), size)]

    def _take(self, rows: slice) -> Self:
        items, missing = (
            (starts[rows.start : rows.stop + 1], held) for starts, held in (self.items, self.missing)
        )
        return replace(self, weights=self.weights[rows], items=items, missing=missing, table=self.table[rows])

    def sums(self, shares: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """(features, groups), by the rows' weights and shares, which add up to `sizes`."""
        if len(self.weights) > _MOST_ROWS:
            parts = ((part, shares[rows]) for rows, part in self.in_blocks())
            return reduce(add, (part.sums(own, part.weights @ own[:, : len(sizes)]) for part, own in parts))
        known = slice(self.n_items, self.n_items + self.n_known)
        sums = lanes_for(known.stop + self.table.shape[1], len(sizes))
        if self.n_items:
            add_counts(*self.items, self.weights, shares, sums)
        if not self.n_known:
            return sums[:, : len(sizes)].astype(float)
        if len(self.missing[1]):
            add_counts(*self.missing, self.weights, shares, sums[known])
        add_sums(self.table, self.weights, shares, sums[known.stop :])
        sums = sums[:, : len(sizes)].astype(float)
        sums[known] = np.maximum(sizes - sums[known], 0)
        return sums

    def add_scores(
        self,
        of_items: Estimate | None,
        of_scores: np.ndarray,
        held_out: np.ndarray | None,
        scores: np.ndarray,
    ) -> None:
        """Add the log-likelihoods, less that of having every score. `held_out` are the shares behind them."""
        if of_items and held_out is not None:
            add_held_out_scores(*self.items, *self.peers, self.weights, held_out, *of_items, scores)
        elif of_items:
            add_scores(*self.items, of_items.lifts, scores)
        if self.n_known:
            coefficients = in_lanes(of_scores)
            if len(self.missing[1]):
                add_scores(*self.missing, -coefficients[: self.n_known], scores)
            add_products(self.table, coefficients[self.n_known :], scores)
