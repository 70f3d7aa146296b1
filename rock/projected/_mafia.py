"""MAFIA: CLIQUE on intervals that follow the data."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np

from rock._cluster.parameters import (
    Number,
    OpenClusterCount,
    Whole,
)
from rock._projected.table import Table
from rock.projected._grid.estimator import GridMethod
from rock.projected._grid.intervals import Grid, inner_cuts
from rock.projected._grid.units import Level, grow, least_counts, positions_in, projections
from rock.projected._parameters import (
    AUTOMATIC,
    MaxDims,
    MaxUnits,
    Missing,
    Scale,
)

_LEAST_ROWS = 5
_PARTS_IF_FLAT = 5


@dataclass(eq=False, repr=False)
class Mafia(GridMethod):
    """Finds dense regions as `Clique` does, on intervals fitted to each attribute's histogram.

    Only regions that are not the shadow of one on more attributes are reported. After Nagesh, Goil
    and Choudhary (1999); the details are a reconstruction.

    Parameters
    ----------
    n_clusters, max_dims, max_units, scale, missing
        As in `Clique`.
    alpha : float or None
        A unit is dense if it holds this many times the rows that its widest interval would hold of
        evenly spread data. None is 1.5, or 1.1 if any attribute is categorical.
    beta : float
        Neighbouring windows join if their heights differ by at most this share of the greater.
    n_windows : int or None
        The number of windows of a numeric attribute. None is one for every 25 rows, from 5 to 100.
    bins_per_window : int or None
        A window is as high as its tallest bin. None is one for every 5,000 rows, from 1 to 5.

    Attributes
    ----------
    labels_, n_clusters_, selected_attributes_, relevance_, subspace_clusters_, warnings_
        As in `Clique`.
    edges_ : dict
        The ends of each numeric attribute's intervals, in the original units.
    """

    _why_no_baskets = "it would need each item in over half of them"
    _to_find_more = "Lower {alpha} to make more units dense."

    n_clusters: OpenClusterCount = None
    _: KW_ONLY
    alpha: Annotated[
        float | None,
        Number(
            "Density factor",
            "Times the rows of an even spread.",
            low=0,
            high=1e6,
            step=0.1,
            strict=True,
            unset=AUTOMATIC,
        ),
    ] = None
    beta: Annotated[
        float, Number("Joining tolerance", "Windows this near in height are joined.", low=0, high=1)
    ] = 0.25
    n_windows: Annotated[
        int | None,
        Whole(
            "Windows", "The steps of each number's histogram.", low=2, high=10_000, step=5, unset=AUTOMATIC
        ),
    ] = None
    bins_per_window: Annotated[
        int | None,
        Whole("Bins per window", "A window is as high as its tallest bin.", low=1, high=100, unset=AUTOMATIC),
    ] = None
    max_dims: MaxDims = 4
    max_units: MaxUnits = 200_000
    scale: Scale = "minmax"
    missing: Missing = "ignore"

    def _find(self, table: Table) -> None:
        alpha = (1.1 if table.encoding.categorical.any() else 1.5) if self.alpha is None else self.alpha
        grid = self._grid(table)
        items = grid.items_of(table)
        levels, complete = grow(
            grid,
            items,
            needed_counts(grid, alpha, len(table)),
            max_dims=self.max_dims,
            max_units=self.max_units,
        )
        if not complete:
            self._warn_of_budget(levels, "alpha")
        self._adopt_units(table, grid, items, _maximal(levels))
        self.edges_ = {
            name: edges * attribute.span + attribute.offset
            for name, attribute, edges in zip(table.names, table.encoding.features, grid.edges, strict=True)
            if len(edges)
        }

    def _grid(self, table: Table) -> Grid:
        n = len(table)
        n_windows = min(100, max(5, n // 25)) if self.n_windows is None else self.n_windows
        per_window = min(5, max(1, n // 5000)) if self.bins_per_window is None else self.bins_per_window
        edges = [
            np.empty(0)
            if categorical
            else _edges(column[~np.isnan(column)], n_windows, per_window, self.beta)
            for column, categorical in zip(table.columns, table.encoding.categorical, strict=True)
        ]
        return Grid(table.encoding, edges)


def _edges(values: np.ndarray, n_windows: int, per_window: int, beta: float) -> np.ndarray:
    fine = np.linspace(values.min(), values.max(), n_windows * per_window + 1)
    counts = np.bincount(np.searchsorted(inner_cuts(fine), values, side="right"), minlength=len(fine) - 1)
    heights = counts.reshape(n_windows, per_window).max(axis=1)
    steps = np.abs(np.diff(heights)) > beta * np.maximum(heights[:-1], heights[1:]) + 1e-9
    if not steps.any():
        return np.linspace(fine[0], fine[-1], _PARTS_IF_FLAT + 1)
    return fine[::per_window][np.concatenate([[True], steps, [True]])]


def needed_counts(grid: Grid, alpha: float, n_rows: int) -> np.ndarray:
    """The fewest rows of a dense unit that holds each item."""
    widths = [
        np.full(n_levels, 1 / n_levels) if n_levels else np.diff(edges) / np.ptp(edges)
        for n_levels, edges in zip(grid.encoding.level_counts, grid.edges, strict=True)
    ]
    return np.maximum(_LEAST_ROWS, least_counts(alpha * n_rows * np.concatenate(widths)))


def _maximal(levels: list[Level]) -> list[Level]:
    """The units that are not a projection of another."""
    kept = [np.ones(len(level.units), bool) for level in levels]
    for keep, level, longer in zip(kept, levels, levels[1:], strict=False):
        for projection in projections(longer.units):
            keep[positions_in(level.units, projection)] = False
    return [level.take(keep) for level, keep in zip(levels, kept, strict=True) if keep.any()]
