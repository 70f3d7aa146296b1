"""What the rules of the projected methods share: they label the columns of a table."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from rock._base.parallel import blocks
from rock._base.progress import report
from rock._cluster.rules import Rule
from rock.projected._table import UNSEEN, Schema

_BLOCK_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class TableRule(Rule):
    """Its points are float64 (attributes, rows). A row without any known value is an outlier."""

    schema: Annotated[Schema, "attributes"]

    @abstractmethod
    def groups(self, columns: np.ndarray) -> np.ndarray:
        """The group of each row in a block, or -1."""

    @abstractmethod
    def attributes_used(self) -> np.ndarray:
        """bool (groups, attributes)."""

    def points(self, data: Any) -> np.ndarray:
        return self.schema.encode(data)

    def assign(self, points: np.ndarray) -> np.ndarray:
        n_rows = points.shape[1]
        groups = np.full(n_rows, -1)
        for block in blocks(n_rows, _BLOCK_ROWS) if len(self.numbers) else ():
            report("Labelling rows", block.start / n_rows)
            groups[block] = self.groups(np.ascontiguousarray(points[:, block]))
        unknown = np.isnan(points)
        if not self.schema.format_1:
            unknown |= (points == UNSEEN) & self.schema.categorical[:, None]
        groups[unknown.all(axis=0)] = -1
        return groups

    def check(self) -> None:
        super().check()
        self.assign(np.zeros((len(self.schema), 1)))
