"""An expert's tables of how alike the values of an attribute are."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rock._base.errors import RockError
from rock._cluster.similarity.base import Comparer
from rock._cluster.similarity.sets import ItemSimilarity, item_overlap, jaccard_of
from rock._data.encoding import as_text
from rock._data.items import Items


class Expert(ItemSimilarity):
    """Jaccard, where two different values count as shared to the degree that a table gives."""

    name = "expert"

    def __init__(self, tables: Mapping[Any, Any]) -> None:
        if not tables:
            raise RockError("There is no expert's table to use. Give at least one, or choose Jaccard.")
        self.tables = {str(attribute): checked_table(attribute, table) for attribute, table in tables.items()}

    def fitted(self, sample: Items) -> "Expert":
        vocabulary = sample.vocabulary
        for attribute, table in self.tables.items():
            own = (vocabulary.item_attributes == attribute) & vocabulary.exclusive[vocabulary.attribute_of]
            if not own.any():
                raise RockError(
                    f"The expert's table is for {attribute!r}, which is not a column of single values "
                    "in use. Name the table after one."
                )
            unlisted = pd.Index(vocabulary.values[own]).difference(table.index)
            if len(unlisted) and own.sum() - len(unlisted) < 2:
                raise RockError(
                    f"The expert's table compares no two values of column {attribute!r}, which holds values "
                    f"such as {unlisted[0]!r}. Spell them as the data does."
                )
        return self

    def compare(self, rows: Items, columns: Items) -> Comparer:
        overlap = item_overlap(rows, columns)
        partial = []
        for attribute, table in self.tables.items():
            # The padding serves values that the table lacks; equal values are counted already.
            alike = np.pad(table.to_numpy() - np.eye(len(table)), (0, 1))
            partial.append((alike, *(_codes(side, attribute, table.index) for side in (rows, columns))))

        def compare(block: slice) -> np.ndarray:
            shared = overlap.counts(block).astype(float)
            for alike, mine, theirs in partial:
                shared += alike[mine[block]][:, theirs]
            return jaccard_of(shared, rows.sizes[block], columns.sizes)

        return compare


def checked_table(attribute: Any, table: Any) -> pd.DataFrame:
    """A square table with the same values along both sides, in the same order."""
    what = f"The expert's table for {attribute!r}"
    try:
        cells = pd.DataFrame(table).rename(index=as_text, columns=as_text)
    except (TypeError, ValueError) as error:
        raise RockError(f"{what} must be a DataFrame with the values along both sides.") from error
    for side in (cells.index, cells.columns):
        if side.has_duplicates:
            raise RockError(f"{what} lists {side[side.duplicated()][0]!r} twice. Keep one.")
    if len(odd := cells.index.symmetric_difference(cells.columns)):
        raise RockError(f"{what} is not square: {odd[0]!r} needs both a row and a column.")
    values = check_similarities(what, cells[cells.index])
    if len(wrong := np.flatnonzero(np.diag(values) != 1)):
        value = cells.index[wrong[0]]
        raise RockError(f"{what} must hold 1 in row {value!r}, column {value!r}: a value is like itself.")
    return pd.DataFrame(values, index=cells.index, columns=cells.index)


def check_similarities(what: str, cells: pd.DataFrame) -> np.ndarray:
    """The numbers of a square table, if they are symmetric and within [0, 1]."""
    numeric = all(map(pd.api.types.is_numeric_dtype, cells.dtypes))
    values = (cells if numeric else cells.apply(pd.to_numeric, errors="coerce")).to_numpy(float)

    def cell(i: int, j: int) -> str:
        content = "is empty" if str(cells.iat[i, j]) == "" else f"holds {cells.iat[i, j]}"
        return f"row {as_text(cells.index[i])!r}, column {as_text(cells.columns[j])!r} {content}"

    if len(wrong := np.argwhere(~((values >= -1e-9) & (values <= 1 + 1e-9)))):
        raise RockError(f"{what} must hold numbers from 0 to 1, but {cell(*wrong[0])}.")
    if len(wrong := np.argwhere(np.abs(values - values.T) > 1e-9)):
        i, j = wrong[0]
        raise RockError(f"{what} is not symmetric: {cell(i, j)}, but {cell(j, i)}. Make them equal.")
    return np.clip((values + values.T) / 2, 0, 1)


def _codes(items: Items, attribute: str, listed: pd.Index) -> np.ndarray:
    """Each row's value as a position in `listed`, or -1."""
    vocabulary = items.vocabulary
    positions = np.where(vocabulary.item_attributes == attribute, listed.get_indexer(vocabulary.values), -1)
    return items.matrix @ (positions + 1) - 1
