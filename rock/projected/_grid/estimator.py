"""From dense units to a fitted estimator."""

import numpy as np

from rock._projected.rules import GridRule
from rock._projected.table import Table
from rock.projected._estimator import Projected
from rock.projected._grid.intervals import Grid
from rock.projected._grid.regions import Regions
from rock.projected._grid.units import Level


class GridMethod(Projected):
    """A method finds its dense units, and passes them to `_adopt_units`."""

    max_units: int

    def _warn_of_budget(self, levels: list[Level], stricter: str) -> None:
        """`stricter` names the parameter that makes fewer units dense."""
        self._warn(
            f"The search passed {self.max_units:,} dense units, so it kept only those on up to "
            f"{len(levels)} of the attributes at once. "
            f"Raise {{{stricter}}} or {{max_units}}, or use fewer columns."
        )
        # The usual advice would admit still more units.
        self._to_find_more = "HARP and PROCLUS cope better with many attributes."

    def _adopt_units(self, table: Table, grid: Grid, items: np.ndarray, levels: list[Level]) -> None:
        regions = Regions(grid, items, levels, table.names)
        regions.give_labels(self.n_clusters)
        d, labelling = len(table.encoding), np.flatnonzero(regions.labels >= 0)
        pairs = [(unit, regions.labels[each]) for each in labelling for unit in regions.ranked[each].units]
        units, clusters = np.full((len(pairs), d), -1), np.array([label for _, label in pairs], int)
        selected = np.zeros((regions.labels.max(initial=-1) + 1, d), bool)
        for number, (unit, label) in enumerate(pairs):
            units[number, grid.attribute_of[unit]] = grid.interval_of[unit]
            selected[label, grid.attribute_of[unit]] = True
        order = self._adopt(GridRule(clusters, table.encoding, grid.cuts, units), table, selected)
        regions.labels[labelling] = np.argsort(order)[regions.labels[labelling]]
        self.subspace_clusters_ = regions
