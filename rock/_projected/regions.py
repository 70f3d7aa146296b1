"""Connected dense units as overlapping clusters, their rules, and one label for each row.

The sources give no such label. Regions are ranked by size × ln(size / the size expected by chance).
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array

from rock._base.progress import report
from rock._projected.fitting import Assigned, Selection
from rock._projected.grid import Grid, Level, RowSets, positions_in
from rock._projected.rules import GridRule
from rock._projected.table import Table

Rectangle = list[range]


@dataclass(frozen=True, eq=False)
class SubspaceCluster:
    """A connected dense region.

    Attributes
    ----------
    attributes : the column names of its subspace.
    rule : the region as an OR of ANDs, in the original units.
    members : the positions of its rows. Regions overlap.
    label : the cluster in ``labels_`` to which it gave rows, or -1.
    """

    attributes: list[Hashable]
    rule: str
    members: np.ndarray
    label: int


class Region(NamedTuple):
    units: np.ndarray
    size: int
    rank: float


class Regions(Sequence[SubspaceCluster]):
    """The regions from the most to the least surprising. Rules and members are worked out when read."""

    def __init__(self, grid: Grid, items: np.ndarray, levels: list[Level], names: list[Hashable]) -> None:
        self._grid, self._names = grid, names
        used = np.unique(np.concatenate([np.empty(0, int), *(level.units.ravel() for level in levels)]))
        self._rows = RowSets(grid, items, used)
        shares = grid.counts(items) / items.shape[1]
        found = [region for level in levels for region in _connect(level, grid, shares, items.shape[1])]
        self.ranked = sorted(found, key=lambda region: (-region.rank, -region.units.shape[1], -region.size))
        self.labels = np.full(len(found), -1)

    def __len__(self) -> int:
        return len(self.ranked)

    def __getitem__(self, position: Any) -> Any:
        if isinstance(position, slice):
            return [self[each] for each in range(len(self))[position]]
        units = self.ranked[position].units
        terms = [
            " AND ".join(self._grid.describe(side[0], side[-1]) for side in rectangle)
            for rectangle in cover(units, self._grid.has_next)
        ]
        return SubspaceCluster(
            [self._names[j] for j in self._grid.attribute_of[units[0]]],
            terms[0] if len(terms) == 1 else " OR ".join(f"({term})" for term in terms),
            self._rows.positions(self._rows.in_any(units)),
            int(self.labels[position]),
        )

    def __repr__(self) -> str:
        return f"<{len(self):,} subspace clusters>"

    def give_labels(self, most: int | None) -> None:
        """Walk down the ranking: a mostly unlabelled region founds a cluster, and a fragment joins one."""
        clusters: list[int] = []  # The rows of each, as the bits of an integer.
        labelled = 0
        for position, (units, size, rank) in enumerate(self.ranked):
            if rank <= 0:
                break
            report("Labelling rows", position / len(self))
            members = int.from_bytes(self._rows.in_any(units).tobytes())
            fresh = members & ~labelled
            if 2 * fresh.bit_count() >= size and len(clusters) != most:
                label = len(clusters)
                clusters.append(0)
            elif 0 < 10 * fresh.bit_count() <= size:
                shared = [(members & rows).bit_count() for rows in clusters]
                if 10 * max(shared) < 9 * size:
                    continue
                label = shared.index(max(shared))
            else:
                continue
            clusters[label] |= fresh
            labelled |= fresh
            self.labels[position] = label


def _connect(level: Level, grid: Grid, shares: np.ndarray, n_rows: int) -> Iterator[Region]:
    """Units touch when they differ by one step on one numeric attribute."""
    from scipy.sparse.csgraph import connected_components

    units, links = level.units, []
    for position, step in enumerate(np.eye(units.shape[1], dtype=int)):
        report("Connecting dense units", position / units.shape[1])
        lower = np.flatnonzero(grid.has_next[units[:, position]])
        upper = positions_in(units, units[lower] + step)
        links.append(np.array([lower, upper])[:, upper >= 0])
    ends = np.concatenate(links, axis=1)
    graph = coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(len(units), len(units)))
    _, owners = connected_components(graph, directed=False)
    sizes = np.bincount(owners, level.counts)
    expected = n_rows * np.bincount(owners, shares[units].prod(axis=1))
    ranks = (sizes * np.log(sizes / expected).round(12)).tolist()
    grouped, stops = units[np.argsort(owners, kind="stable")], np.bincount(owners).cumsum().tolist()
    for start, stop, size, rank in zip([0, *stops], stops, sizes.tolist(), ranks, strict=False):
        yield Region(grouped[start:stop], int(size), rank)


def cover(units: np.ndarray, has_next: np.ndarray) -> list[Rectangle]:
    """Few rectangles whose union is exactly `units`. A rectangle is a run of items on each attribute."""
    dense = set(map(tuple, units.tolist()))
    rectangles: list[Rectangle] = []
    covering = dict.fromkeys(dense, 0)
    for unit in sorted(dense):
        if not covering[unit]:
            rectangles.append(_widen(unit, dense, has_next))
            for cell in product(*rectangles[-1]):
                covering[cell] += 1
    for rectangle in sorted(rectangles, key=lambda sides: np.prod([len(side) for side in sides])):
        if all(covering[cell] > 1 for cell in product(*rectangle)):
            rectangles.remove(rectangle)
            for cell in product(*rectangle):
                covering[cell] -= 1
    return rectangles


def _widen(unit: tuple[int, ...], dense: set[tuple[int, ...]], has_next: np.ndarray) -> Rectangle:
    sides = [range(item, item + 1) for item in unit]

    def face_is_dense(position: int, item: int) -> bool:
        return dense.issuperset(product(*sides[:position], [item], *sides[position + 1 :]))

    for position, item in enumerate(unit):
        first = last = item
        while has_next[first - 1] and face_is_dense(position, first - 1):
            first -= 1
        while has_next[last] and face_is_dense(position, last + 1):
            last += 1
        sides[position] = range(first, last + 1)
    return sides


@dataclass(frozen=True, eq=False)
class GridDetails(Selection):
    subspace_clusters: Regions


def assigned_by_regions(
    table: Table, grid: Grid, items: np.ndarray, levels: list[Level], most: int | None
) -> tuple[Assigned, GridDetails]:
    """From dense units to at most `most` clusters."""
    regions = Regions(grid, items, levels, table.names)
    regions.give_labels(most)
    d, labelling = len(table.encoding), np.flatnonzero(regions.labels >= 0)
    pairs = [(unit, regions.labels[each]) for each in labelling for unit in regions.ranked[each].units]
    units, clusters = np.full((len(pairs), d), -1), np.array([label for _, label in pairs], int)
    selected = np.zeros((regions.labels.max(initial=-1) + 1, d), bool)
    for number, (unit, label) in enumerate(pairs):
        units[number, grid.attribute_of[unit]] = grid.interval_of[unit]
        selected[label, grid.attribute_of[unit]] = True
    found = Assigned.by(GridRule(clusters, table.encoding, grid.cuts, units), table, selected)
    regions.labels[labelling] = np.argsort(found.order)[regions.labels[labelling]]
    return found, GridDetails(**vars(found.selection), subspace_clusters=regions)
