"""Similarities that do not work on items: distances between numbers, a matrix, a function."""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from rock._base.errors import RockError
from rock._base.progress import report
from rock._cluster.similarity.base import Comparer, Similarity
from rock._cluster.similarity.expert import check_similarities
from rock._data.dataset import Dataset
from rock._data.encoding import column_names


class Distance(Similarity):
    """1 - the L1 or L2 distance over its largest possible value, with each column scaled to [0, 1]."""

    name = "distance"

    def __init__(self, norm: str, spans: pd.Series | None = None) -> None:
        self.norm, self.spans = norm, spans

    def points(self, data: Any) -> pd.DataFrame:
        table = data.table if isinstance(data, Dataset) else data
        if not (isinstance(table, pd.DataFrame | np.ndarray) and table.ndim == 2 and table.shape[1]):
            raise RockError(f"The {self.norm} similarity needs a table of numbers. For baskets use jaccard.")
        table = pd.DataFrame(table)
        table = table.set_axis(column_names(table), axis=1).sort_index(axis=1)
        if self.spans is not None:
            if len(lacking := self.spans.index.difference(table.columns)):
                raise RockError(
                    f"The new rows lack the column {lacking[0]!r}, which the {self.norm} similarity needs."
                )
            table = table.reindex(columns=self.spans.index)
        numbers = table.apply(pd.to_numeric, errors="coerce").astype(float)
        if len(wrong := np.argwhere(~np.isfinite(numbers.to_numpy()))):
            row, column = wrong[0]
            raise RockError(
                f"The {self.norm} similarity needs a number in every cell, but row {row + 1} of column "
                f"{table.columns[column]!r} holds {table.iat[row, column]}. Fill it or leave the column out."
            )
        return numbers

    def order(self, points: pd.DataFrame) -> np.ndarray:
        return np.lexsort(points.to_numpy().T[::-1])

    def fitted(self, sample: pd.DataFrame) -> Self:
        return type(self)(self.norm, (sample.max() - sample.min()).replace(0, 1))

    def compare(self, rows: pd.DataFrame, columns: pd.DataFrame) -> Comparer:
        from scipy.spatial.distance import cdist

        mine, theirs = ((side / self.spans).to_numpy() for side in (rows, columns))
        metric, power = ("cityblock", 1) if self.norm == "l1" else ("euclidean", 0.5)
        return lambda block: np.maximum(0, 1 - cdist(mine[block], theirs, metric) / mine.shape[1] ** power)


@dataclass(frozen=True)
class _Selection:
    """Some rows of a matrix or a list, without copying it."""

    source: Any
    positions: np.ndarray

    def __len__(self) -> int:
        return len(self.positions)

    def take(self, rows: np.ndarray) -> "_Selection":
        return _Selection(self.source, self.positions[rows])


class _InGivenOrder(Similarity):
    def points(self, data: Any) -> _Selection:
        return data if isinstance(data, _Selection) else self._selection(data)

    @abstractmethod
    def _selection(self, data: Any) -> _Selection: ...

    def order(self, points: _Selection) -> np.ndarray:
        return np.arange(len(points))


class Precomputed(_InGivenOrder):
    name = "precomputed"

    def _selection(self, data: Any) -> _Selection:
        cells = data.toarray() if sparse.issparse(data) else data
        shape = np.shape(cells) if isinstance(cells, np.ndarray | pd.DataFrame) else ()
        if len(shape) != 2 or shape[0] != shape[1]:
            given = f"one of shape {shape}" if shape else f"a {type(data).__name__}"
            raise RockError(f"A precomputed similarity must be a square array or DataFrame, not {given}.")
        return _Selection(
            check_similarities("The similarity matrix", pd.DataFrame(cells)), np.arange(shape[0])
        )

    def compare(self, rows: _Selection, columns: _Selection) -> Comparer:
        return lambda block: rows.source[np.ix_(rows.positions[block], columns.positions)]


class Function(_InGivenOrder):
    """A user's function of two rows. A DataFrame's rows arrive as Series, others as they were given."""

    name = "callable"

    def __init__(self, function: Callable[[Any, Any], float]) -> None:
        self.function = function

    def _selection(self, data: Any) -> _Selection:
        if isinstance(data, Dataset):
            labels, items = data.items.vocabulary.labels, data.items
            baskets = (set(labels[items.of_row(row)]) for row in range(len(data)))
            data = baskets if data.table is None else data.table
        if isinstance(data, str | bytes) or not isinstance(data, Iterable):
            raise RockError(
                f"Expected a table or a list of rows, not {type(data).__name__}. "
                "To open a file, use rock.read."
            )
        rows = [row for _, row in data.iterrows()] if isinstance(data, pd.DataFrame) else list(data)
        return _Selection(rows, np.arange(len(rows)))

    def compare(self, rows: _Selection, columns: _Selection) -> Comparer:
        def of_pair(i: int, j: int) -> float:
            # One order for each pair keeps neighbours mutual, whatever the function does.
            i, j = sorted((i, j)) if rows.source is columns.source else (i, j)
            value = self.function(rows.source[i], columns.source[j])
            if not (isinstance(value, Real | np.bool_) and 0 <= float(value) <= 1):
                raise RockError(f"similarity gave {value!r} for rows {i} and {j}; it must give 0 to 1.")
            return float(value)

        def of_row(i: int) -> list[float]:
            report("Finding neighbours", i / len(rows.source))
            return [of_pair(i, j) for j in columns.positions]

        return lambda block: np.array([of_row(i) for i in rows.positions[block]])
