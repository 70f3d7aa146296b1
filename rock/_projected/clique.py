"""CLIQUE finds the dense regions of an even grid, and MAFIA those of intervals that follow the data.

MAFIA's relative test for joining windows, its categories and its defaults are not from the sources.
"""

from collections.abc import Hashable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Annotated, Any

import numpy as np

from rock._base.progress import report
from rock._cluster.clustering import Clustering
from rock._cluster.parameters import Number, OpenClusterCount, Switch, Whole
from rock._projected.fitting import prepared, refuse_baskets
from rock._projected.grid import (
    Grid,
    Growth,
    Level,
    grow,
    inner_cuts,
    least_counts,
    positions_in,
    projections,
)
from rock._projected.parameters import (
    AUTOMATIC,
    Density,
    Intervals,
    MaxDims,
    MaxUnits,
    Missing,
    ProjectedParameters,
    Scale,
)
from rock._projected.regions import GridDetails, assigned_by_regions
from rock._projected.table import Table

_LEAST_ROWS = 5
_PARTS_IF_FLAT = 5
# The usual advice would admit still more units.
_PAST_BUDGET = "HARP and PROCLUS cope better with many attributes."


@dataclass(frozen=True)
class CliqueParameters(ProjectedParameters):
    """`rock.projected.Clique` describes them."""

    n_clusters: OpenClusterCount = None
    _: KW_ONLY
    n_bins: Intervals = 10
    density: Density = 0.05
    max_dims: MaxDims = 4
    prune: Annotated[
        bool, Switch("Prune subspaces", "Drops those that cover few rows. It can lose real clusters.")
    ] = False
    max_units: MaxUnits = 200_000
    scale: Scale = "minmax"
    missing: Missing = "ignore"


def clique(data: Any, parameters: CliqueParameters, seed: int) -> Clustering:
    table = prepared(data, parameters)
    grid = Grid.even(table, parameters.n_bins)
    items, needed = (
        grid.items_of(table),
        np.full(grid.starts[-1], least_counts(parameters.density * len(table))),
    )
    prune = partial(_prune, grid) if parameters.prune else None
    growth = grow(
        grid, items, needed, max_dims=parameters.max_dims, max_units=parameters.max_units, prune=prune
    )
    found, details = assigned_by_regions(table, grid, items, growth.levels, parameters.n_clusters)
    warnings = _budget_warnings(growth, parameters, "density")
    advice = _PAST_BUDGET if warnings else "Lower {density} or {n_bins} to make more units dense."
    return found.clustering(parameters, seed, details, warnings=warnings, advice=advice)


def _prune(grid: Grid, level: Level) -> Level:
    _, subspaces = np.unique(grid.attribute_of[level.units], axis=0, return_inverse=True)
    coverage = np.bincount(subspaces.ravel(), level.counts)
    order = np.argsort(-coverage, kind="stable")
    return level.take(np.isin(subspaces.ravel(), order[: cheapest_cut(coverage[order])]))


def cheapest_cut(coverage: np.ndarray) -> int:
    """How many of the falling `coverage` to keep, so that both parts are described in the fewest bits."""

    def bits(values: np.ndarray, repeats: np.ndarray) -> float:
        if not len(values):
            return 0.0
        mean = np.ceil(values @ repeats / repeats.sum())
        return float(np.log2(mean) + repeats @ np.log2(np.maximum(np.abs(values - mean), 1)))

    # Subspaces of equal coverage stay together, so that the order of the columns plays no part.
    values, repeats = (part[::-1] for part in np.unique(coverage, return_counts=True))
    costs = []
    for cut in range(1, len(values) + 1):
        report("Pruning subspaces", cut / len(values))
        costs.append(bits(values[:cut], repeats[:cut]) + bits(values[cut:], repeats[cut:]))
    return int(repeats[: np.argmin(costs) + 1].sum())


@dataclass(frozen=True)
class MafiaParameters(ProjectedParameters):
    """`rock.projected.Mafia` describes them."""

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


@dataclass(frozen=True, eq=False)
class MafiaDetails(GridDetails):
    edges: dict[Hashable, np.ndarray]


def mafia(data: Any, parameters: MafiaParameters, seed: int) -> Clustering:
    table = prepared(data, parameters)
    refuse_baskets(table, "MAFIA", "it would need each item in over half of them")
    alpha = parameters.alpha or (1.1 if table.encoding.categorical.any() else 1.5)
    grid = _adaptive_grid(table, parameters)
    items, needed = grid.items_of(table), needed_counts(grid, alpha, len(table))
    growth = grow(grid, items, needed, max_dims=parameters.max_dims, max_units=parameters.max_units)
    found, regions = assigned_by_regions(table, grid, items, _maximal(growth.levels), parameters.n_clusters)
    scaled = zip(table.names, table.encoding.features, grid.edges, strict=True)
    edges = {name: ends * feature.span + feature.offset for name, feature, ends in scaled if len(ends)}
    warnings = _budget_warnings(growth, parameters, "alpha")
    advice = _PAST_BUDGET if warnings else "Lower {alpha} to make more units dense."
    details = MafiaDetails(**vars(regions), edges=edges)
    return found.clustering(parameters, seed, details, warnings=warnings, advice=advice)


def _budget_warnings(
    growth: Growth, parameters: CliqueParameters | MafiaParameters, stricter: str
) -> list[str]:
    """`stricter` names the parameter that makes fewer units dense."""
    warning = (
        f"The search passed {parameters.max_units:,} dense units, so it kept only those on up to "
        f"{len(growth.levels)} of the attributes at once. "
        f"Raise {{{stricter}}} or {{max_units}}, or use fewer columns."
    )
    return [] if growth.complete else [parameters._worded(warning)]


def _adaptive_grid(table: Table, parameters: MafiaParameters) -> Grid:
    n = len(table)
    n_windows = min(100, max(5, n // 25)) if parameters.n_windows is None else parameters.n_windows
    per_window = (
        min(5, max(1, n // 5000)) if parameters.bins_per_window is None else parameters.bins_per_window
    )
    edges = [
        np.empty(0)
        if categorical
        else _edges(column[~np.isnan(column)], n_windows, per_window, parameters.beta)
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
