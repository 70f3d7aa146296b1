"""CLIQUE: the dense regions of an even grid, in every subspace."""

from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Annotated

import numpy as np

from rock._base.progress import report
from rock._cluster.parameters import (
    OpenClusterCount,
    Switch,
)
from rock._projected.table import Table
from rock.projected._grid.estimator import GridMethod
from rock.projected._grid.intervals import Grid
from rock.projected._grid.units import Level, grow, least_counts
from rock.projected._parameters import (
    Density,
    Intervals,
    MaxDims,
    MaxUnits,
    Missing,
    Scale,
)


@dataclass(eq=False, repr=False)
class Clique(GridMethod):
    """Finds every dense region of a grid in every subspace, and describes each by a rule.

    The regions overlap, so `labels_` comes from walking down them by how much denser they are than
    chance. After Agrawal, Gehrke, Gunopulos and Raghavan (1998). The cost is exponential in `max_dims`.

    Parameters
    ----------
    n_clusters : int or None
        The most clusters in `labels_`.
    n_bins : int
        The number of equal intervals of a numeric attribute. Each category is an interval.
    density : float
        A unit is dense if it holds more than this share of the rows.
    max_dims : int
        The most attributes of a region.
    prune : bool
        Drop the subspaces that cover few rows, by minimum description length. It can lose real clusters.
    max_units : int
        Past this many dense units, the search keeps its last complete level and warns.
    scale : {"minmax", None}
        Makes no difference here, as the grid spans each attribute's range.
    missing : {"ignore", "category"}
        Whether a missing cell of a categorical attribute is in no unit, or is a value of its own.

    Attributes
    ----------
    labels_, n_clusters_, selected_attributes_, relevance_, warnings_
        As in `Harp`.
    subspace_clusters_ : sequence
        Every region, the most surprising first. Each has its ``attributes``, its ``rule`` as text,
        the positions of its ``members``, and the ``label`` to which it gave rows, or -1.
    """

    _to_find_more = "Lower {density} or {n_bins} to make more units dense."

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

    def _find(self, table: Table) -> None:
        grid = Grid.even(table, self.n_bins)
        needed = least_counts(self.density * len(table))
        items = grid.items_of(table)
        levels, complete = grow(
            grid,
            items,
            np.full(grid.starts[-1], needed),
            max_dims=self.max_dims,
            max_units=self.max_units,
            prune=partial(_prune, grid) if self.prune else None,
        )
        if not complete:
            self._warn_of_budget(levels, "density")
        self._adopt_units(table, grid, items, levels)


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
