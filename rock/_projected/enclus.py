"""ENCLUS: CLIQUE's regions, in the subspaces whose attributes depend on each other."""

import math
from dataclasses import KW_ONLY, dataclass, replace
from typing import Annotated, Any, NamedTuple

import numpy as np
import pandas as pd

from rock._base.progress import report
from rock._cluster.clustering import Clustering
from rock._cluster.parameters import Choice, Number, OpenClusterCount, Whole
from rock._projected.fitting import prepared
from rock._projected.grid import Grid, Level, all_projections_in, joins, least_counts, partner_ranges
from rock._projected.parameters import (
    AUTOMATIC,
    INTERVALS,
    Density,
    MaxCandidates,
    MaxDims,
    Missing,
    ProjectedParameters,
    Scale,
)
from rock._projected.regions import GridDetails, assigned_by_regions

Attributes = tuple[int, ...]


class Subspace(NamedTuple):
    attributes: Attributes
    entropy: float
    interest: float
    gain: float
    bias: float


@dataclass(frozen=True)
class EnclusParameters(ProjectedParameters):
    """`rock.projected.Enclus` describes them."""

    n_clusters: OpenClusterCount = None
    _: KW_ONLY
    n_bins: Annotated[int | None, replace(INTERVALS, unset=AUTOMATIC)] = None
    density: Density = 0.05
    omega: Annotated[
        float | None,
        Number(
            "Entropy ceiling",
            "In bits. Subspaces above it are dropped.",
            low=0,
            step=0.5,
            strict=True,
            unset=AUTOMATIC,
        ),
    ] = None
    epsilon: Annotated[
        float, Number("Least interest", "In bits: how much attributes must tell of each other.", low=0)
    ] = 0.1
    mode: Annotated[
        str,
        Choice(
            "Report subspaces",
            "Interesting ones add to their subsets. Significant ones are the smallest that pass.",
            options={"interesting": "Interesting", "significant": "Significant"},
        ),
    ] = "interesting"
    max_dims: MaxDims = 3
    max_subspaces: Annotated[
        int, Whole("Subspaces searched", "Those of the highest interest.", low=1, step=5)
    ] = 20
    max_candidates: MaxCandidates = 200_000
    scale: Scale = "minmax"
    missing: Missing = "ignore"


@dataclass(frozen=True, eq=False)
class EnclusDetails(GridDetails):
    subspaces: pd.DataFrame


def enclus(data: Any, parameters: EnclusParameters, seed: int) -> Clustering:
    table = prepared(data, parameters)
    n = len(table)
    grid = Grid.even(table, parameters.n_bins or min(10, max(2, math.isqrt(n // 20))))
    items, needed = grid.items_of(table), int(least_counts(parameters.density * n))
    reported, warnings = _search(parameters, Entropies(items), parameters.omega or 0.75 * math.log2(n))
    reported.sort(key=lambda each: -round(each.interest, 12))
    dense = (_dense_units(items, each.attributes, needed) for each in reported[: parameters.max_subspaces])
    levels = [level for level in dense if len(level.units)]
    found, regions = assigned_by_regions(table, grid, items, levels, parameters.n_clusters)
    lines = [([table.names[j] for j in attributes], *figures) for attributes, *figures in reported]
    details = EnclusDetails(**vars(regions), subspaces=pd.DataFrame(lines, columns=list(Subspace._fields)))
    advice = "Lower {epsilon} or {density}, or raise {omega} or {max_subspaces}, for more regions."
    return found.clustering(parameters, seed, details, warnings=warnings, advice=advice)


def _search(
    parameters: EnclusParameters, entropies: "Entropies", omega: float
) -> tuple[list[Subspace], list[str]]:
    """The subspaces to report, and any warning."""
    d, tried, reported = len(entropies.singles), 0, list[Subspace]()
    carried: dict[Attributes, float] = {(j,): 0.0 for j in range(d) if entropies.singles[j] < omega}
    for size in range(2, parameters.max_dims + 1):
        if not carried:
            break
        shorter, interests, carried = np.array(list(carried)), carried, {}
        tried += partner_ranges(shorter, np.arange(d))[1].sum()
        if tried > parameters.max_candidates:
            warning = parameters._worded(
                f"Subspaces of {size} attributes were not searched, as there are over "
                f"{parameters.max_candidates:,}. Raise {{max_candidates}}, lower {{omega}}, "
                "or leave attributes out."
            )
            return reported, [warning]
        at_once = min(2000, 2_000_000 // entropies.n_rows)
        for batch in joins(shorter, np.arange(d), at_once, f"Measuring subspaces of {size} attributes"):
            for attributes in map(tuple, batch[all_projections_in(batch, shorter)].tolist()):
                subspace = entropies.measure(attributes, interests)
                if subspace.entropy >= omega:
                    continue
                by_gain = parameters.mode == "interesting"
                stands_out = (subspace.gain if by_gain else subspace.interest) > parameters.epsilon
                if stands_out:
                    reported.append(subspace)
                if by_gain or not stands_out:
                    carried[attributes] = subspace.interest
    return reported, []


class Entropies:
    """The entropy of the grid's cells in any subspace. A missing cell is a bin of its own."""

    def __init__(self, items: np.ndarray) -> None:
        self.n_rows = items.shape[1]
        self._bins = [np.unique(column, return_inverse=True)[1] for column in items]
        self._n_bins = [int(bins.max()) + 1 for bins in self._bins]
        shares = np.arange(1, self.n_rows + 1) / self.n_rows
        self._bits_by_count = np.append(0, -shares * np.log2(shares))
        self.singles = [self._entropy((j,)) for j in range(len(items))]

    def measure(self, attributes: Attributes, interests: dict[Attributes, float]) -> Subspace:
        """`interests` are those of the subspaces that are one attribute smaller."""
        entropy, n_bins = self._entropy(attributes), [self._n_bins[j] for j in attributes]
        freedom = math.prod(map(float, n_bins)) - sum(n_bins) + len(n_bins) - 1
        bias = freedom / (2 * self.n_rows * math.log(2))
        interest = sum(self.singles[j] for j in attributes) - entropy - bias
        before = max(interests[attributes[:i] + attributes[i + 1 :]] for i in range(len(attributes)))
        return Subspace(attributes, entropy, interest, interest - before, bias)

    def _entropy(self, attributes: Attributes) -> float:
        cells, n_cells = self._bins[attributes[0]], self._n_bins[attributes[0]]
        for j in attributes[1:]:
            cells, n_cells = cells * self._n_bins[j] + self._bins[j], n_cells * self._n_bins[j]
            if n_cells > 16 * self.n_rows:  # Number only the occupied cells, to bound the memory.
                cells, n_cells = np.unique(cells, return_inverse=True)[1], self.n_rows
        return float(self._bits_by_count[np.bincount(cells)].sum())


def _dense_units(items: np.ndarray, attributes: Attributes, needed: int) -> Level:
    report("Finding dense units", 0.0)
    cells = pd.DataFrame(items[list(attributes)].T).value_counts(sort=False).sort_index()
    level = Level(cells.index.to_frame().to_numpy(int), cells.to_numpy())
    return level.take((level.counts >= needed) & (level.units >= 0).all(axis=1))
