"""Rules that look at which interval of each attribute a row falls in."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from rock.projected._rules.base import TableRule
from rock.projected._table import Schema


@dataclass(frozen=True, eq=False)
class GridRule(TableRule):
    """CLIQUE, ENCLUS and MAFIA: the first dense unit that holds the row.

    Attributes
    ----------
    cuts : where each numeric attribute's intervals meet, padded with NaN.
    units : each unit's interval on each attribute, or -1 where any will do.
    """

    kind = "grid"

    cuts: Annotated[np.ndarray, float, "attributes", "cuts"]
    units: Annotated[np.ndarray, int, "groups", "attributes"]

    def attributes_used(self) -> np.ndarray:
        return self.units >= 0

    def groups(self, columns: np.ndarray) -> np.ndarray:
        cells = intervals_of(columns, self.schema, self.cuts)
        groups = np.full(columns.shape[1], -1)
        for number, unit in reversed(list(enumerate(self.units))):
            fixed = unit >= 0
            groups[(cells[fixed] == unit[fixed, None]).all(axis=0)] = number
        return groups


@dataclass(frozen=True, eq=False)
class ItemRule(TableRule):
    """The hypergraph method: the group of whose items the row holds the greatest share.

    Attributes
    ----------
    cuts : as in `GridRule`.
    item_attributes, item_intervals, item_groups : what each item is, and its group.
    min_score : a row whose best share is no higher is an outlier.
    """

    kind = "items"

    cuts: Annotated[np.ndarray, float, "attributes", "cuts"]
    item_attributes: Annotated[np.ndarray, int, "items"]
    item_intervals: Annotated[np.ndarray, int, "items"]
    item_groups: Annotated[np.ndarray, int, "items"]
    min_score: Annotated[float, float]

    def attributes_used(self) -> np.ndarray:
        used = np.zeros((len(self.numbers), len(self.schema)), bool)
        used[self.item_groups, self.item_attributes] = True
        return used

    def groups(self, columns: np.ndarray) -> np.ndarray:
        cells = intervals_of(columns, self.schema, self.cuts)
        held = cells[self.item_attributes] == self.item_intervals[:, None]
        parts = (held[self.item_groups == group] for group in range(len(self.numbers)))
        scores = np.array([part.sum(axis=0) / max(1, len(part)) for part in parts])
        return np.where(scores.max(axis=0) > self.min_score, scores.argmax(axis=0), -1)


def intervals_of(columns: np.ndarray, schema: Schema, cuts: np.ndarray) -> np.ndarray:
    """int32 (attributes, rows): each cell's interval or level. The end intervals are open-ended.

    It is -1 for a missing cell, an unseen value, and an item that a basket does not hold.
    """
    cells = np.empty(columns.shape, np.int32)
    for j, column in enumerate(columns):
        found = column if schema.categorical[j] else np.searchsorted(cuts[j], column, side="right")
        cells[j] = np.where(np.isnan(column), -1, found)
    if schema.baskets:
        cells[cells == 0] = -1
    return cells
