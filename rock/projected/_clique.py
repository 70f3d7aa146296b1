"""CLIQUE: the dense regions of an even grid, in every subspace."""

from functools import partial

import numpy as np

from rock._base.checks import check_integer, check_number, check_switch
from rock._base.progress import report
from rock.projected._grid.estimator import GridMethod
from rock.projected._grid.intervals import MOST_BINS, Grid
from rock.projected._grid.units import Level, grow, least_counts
from rock.projected._table import Table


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

    _to_find_more = "A lower density or fewer bins makes more units dense."

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        n_bins: int = 10,
        density: float = 0.05,
        max_dims: int = 4,
        prune: bool = False,
        max_units: int = 200_000,
        scale: str | None = "minmax",
        missing: str = "ignore",
    ) -> None:
        self.n_clusters = n_clusters
        self.n_bins = n_bins
        self.density = density
        self.max_dims = max_dims
        self.prune = prune
        self.max_units = max_units
        self.scale = scale
        self.missing = missing

    def _find(self, table: Table) -> None:
        grid = Grid.even(table, check_integer("n_bins", self.n_bins, 2, MOST_BINS))
        needed = least_counts(check_number("density", self.density, 0, 1, strict=True) * len(table))
        items = grid.items_of(table)
        levels, complete = grow(
            grid,
            items,
            np.full(grid.starts[-1], needed),
            max_dims=check_integer("max_dims", self.max_dims, 1),
            max_units=check_integer("max_units", self.max_units, 1),
            prune=partial(_prune, grid) if check_switch("prune", self.prune) else None,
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
