"""ENCLUS: CLIQUE's regions, in the subspaces whose attributes depend on each other."""

import math
from dataclasses import KW_ONLY, dataclass, replace
from typing import Annotated, NamedTuple

import numpy as np
import pandas as pd

from rock._base.progress import report
from rock._cluster.parameters import (
    Choice,
    Number,
    OpenClusterCount,
    Whole,
)
from rock._projected.table import Table
from rock.projected._grid.estimator import GridMethod
from rock.projected._grid.intervals import Grid
from rock.projected._grid.units import Level, all_projections_in, joins, least_counts, partner_ranges
from rock.projected._parameters import (
    AUTOMATIC,
    INTERVALS,
    Density,
    MaxCandidates,
    MaxDims,
    Missing,
    Scale,
)

Attributes = tuple[int, ...]


class Subspace(NamedTuple):
    attributes: Attributes
    entropy: float
    interest: float
    gain: float
    bias: float


@dataclass(eq=False, repr=False)
class Enclus(GridMethod):
    """Chooses subspaces by entropy, then finds the dense regions in them as `Clique` does.

    A subspace's interest is the sum of its attributes' entropies less its own, in bits, and its
    gain is what that adds to its best subset. After Cheng, Fu and Zhang (1999); the details are a
    reconstruction. Each subspace costs one pass over the rows.

    Parameters
    ----------
    n_clusters, density, scale, missing
        As in `Clique`.
    n_bins : int or None
        None grows with the rows, from 2 to 10.
    omega : float or None
        Subspaces of this entropy or more are dropped. None is three quarters of log2(rows).
    epsilon : float
        The interest or gain that a subspace must exceed to be reported.
    mode : {"interesting", "significant"}
        Report by gain and go on extending; or report by interest and extend only the others.
    max_dims : int
        The most attributes of a subspace.
    max_subspaces : int
        How many of the reported subspaces are searched for regions.
    max_candidates : int
        A level that would take the subspaces tried past this many is not begun, with a warning.

    Attributes
    ----------
    labels_, n_clusters_, selected_attributes_, relevance_, subspace_clusters_, warnings_
        As in `Clique`.
    subspaces_ : DataFrame
        The reported subspaces by falling interest: ``attributes``, ``entropy``, ``interest``, ``gain``
        and ``bias``, the interest that chance alone gives, which has been subtracted.
    """

    _to_find_more = "Lower {epsilon} or {density}, or raise {omega} or {max_subspaces}, for more regions."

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

    def _find(self, table: Table) -> None:
        n = len(table)
        n_bins = min(10, max(2, math.isqrt(n // 20))) if self.n_bins is None else self.n_bins
        omega = 0.75 * math.log2(n) if self.omega is None else self.omega
        needed = int(least_counts(self.density * n))
        grid = Grid.even(table, n_bins)
        items = grid.items_of(table)

        reported = sorted(self._search(Entropies(items), omega), key=lambda each: -round(each.interest, 12))
        self.subspaces_ = pd.DataFrame(
            [([table.names[j] for j in attributes], *figures) for attributes, *figures in reported],
            columns=list(Subspace._fields),
        )
        levels = [_dense_units(items, each.attributes, needed) for each in reported[: self.max_subspaces]]
        self._adopt_units(table, grid, items, [level for level in levels if len(level.units)])

    def _search(self, entropies: "Entropies", omega: float) -> list[Subspace]:
        d, tried, reported = len(entropies.singles), 0, []
        carried: dict[Attributes, float] = {(j,): 0.0 for j in range(d) if entropies.singles[j] < omega}
        for size in range(2, self.max_dims + 1):
            if not carried:
                break
            shorter, interests, carried = np.array(list(carried)), carried, {}
            tried += partner_ranges(shorter, np.arange(d))[1].sum()
            if tried > self.max_candidates:
                self._warn(
                    f"Subspaces of {size} attributes were not searched, as there are over "
                    f"{self.max_candidates:,}. Raise {{max_candidates}}, lower {{omega}}, "
                    "or leave attributes out."
                )
                break
            at_once = min(2000, 2_000_000 // entropies.n_rows)
            for batch in joins(shorter, np.arange(d), at_once, f"Measuring subspaces of {size} attributes"):
                for attributes in map(tuple, batch[all_projections_in(batch, shorter)].tolist()):
                    subspace = entropies.measure(attributes, interests)
                    if subspace.entropy >= omega:
                        continue
                    by_gain = self.mode == "interesting"
                    stands_out = (subspace.gain if by_gain else subspace.interest) > self.epsilon
                    if stands_out:
                        reported.append(subspace)
                    if by_gain or not stands_out:
                        carried[attributes] = subspace.interest
        return reported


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
