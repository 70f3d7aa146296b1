"""A DataFrame as the cells of a file, so that it is read as a file would be."""

from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rock._base.errors import NoRowsError, RockError
from rock._base.wording import quoted
from rock._data import limits
from rock._data.encoding import as_text
from rock._data.settings import CATEGORY, LEFT_OUT, Column, Reason, Settings
from rock._data.spelling import folded
from rock._io.formats.cells import LIST_SEPARATOR, list_column, list_item
from rock._io.formats.parsed import Parsed
from rock._io.grid import TEXT, grid_of_columns
from rock._io.names import JOINER, distinct_names

Spellings = Callable[[Column], Mapping[float, str]]
"""For a column, the text that each of some numbers had in the file that the settings came from."""

_CONTAINERS = (list, tuple, set, frozenset, np.ndarray)
_INDEX = "index"


class Frame:
    """`parsed` has the cells as text. The index is a column if it has a name, or names each row by a text."""

    def __init__(self, frame: pd.DataFrame, settings: Settings, spellings: Spellings = lambda _: {}) -> None:
        if frame.empty:
            raise NoRowsError("The DataFrame has no rows or no columns. Check how it was made.")
        limits.check_shape(*frame.shape)
        self._decimal, self._spellings = settings.decimal or ".", spellings
        known = {folded(str(column.name)): column for column in settings.columns}
        names = [JOINER.join(map(str, n)) if isinstance(n, tuple) else str(n) for n in frame.columns]
        levels = _index_levels(frame.index, names)
        if settings.complete:
            levels = {name: cells for name, cells in levels.items() if folded(name) in known}
            if not settings.header and not known.keys() & set(map(folded, names)):
                names = [""] * len(names)
        self._names = [*levels, *names]
        columns = [*levels.values(), *(cells for _, cells in frame.items())]
        self._texts, declared = [], {}
        for position, (name, cells) in enumerate(zip(distinct_names(self._names), columns, strict=True)):
            column = known.get(folded(name), Column(name))
            if cells.dtype == object and any(isinstance(cell, _CONTAINERS) for cell in cells):
                cells, declared[position] = _joined(cells, column), list_column(position)
            self._texts.append(texts := self._texts_of(cells, column))
            if isinstance(cells.dtype, pd.CategoricalDtype):
                order = tuple(dict.fromkeys(texts.dictionary.to_pylist())) if cells.dtype.ordered else None
                declared[position] = Column(position + 1, CATEGORY, order=order)
        if len(levels) == 1 and frame.index.is_unique:
            declared[0] = Column(1, LEFT_OUT, Reason.ID)
        is_known = settings.complete or any(cells.dtype.kind == "f" for cells in columns)
        storage = {"decimal": self._decimal} if is_known else {}
        self.parsed = Parsed(grid_of_columns(self._texts), self._names, declared, storage=storage)

    def to_bytes(self) -> bytes:
        """A file with the same cells, by which a study keeps its data."""
        import pyarrow.parquet as pq

        table = pa.Table.from_arrays(self._texts, distinct_names(self._names))
        pq.write_table(table, file := pa.BufferOutputStream(), write_statistics=False)
        return bytes(file.getvalue())

    def _texts_of(self, cells: pd.Series, column: Column) -> pa.DictionaryArray:
        is_ordered = False
        if isinstance(cells.dtype, pd.CategoricalDtype):
            codes, distinct, is_ordered = cells.array.codes, cells.dtype.categories, cells.dtype.ordered
        elif cells.dtype == object:
            # True equals 1, so whichever came first would name both.
            plain = cells.map(lambda cell: cell if _is_number(cell) else str(cell), na_action="ignore")
            codes, distinct = plain.array.factorize()
        else:
            codes, distinct = cells.array.factorize()
        values = distinct.tolist()
        typed = self._spellings(column) if any(map(_is_number, values)) else {}
        texts = [
            typed.get(value) or as_text(value).replace(".", self._decimal)
            if _is_number(value)
            else str(value)
            for value in values
        ]
        try:
            words = pa.array(texts, TEXT)
        except UnicodeError as error:
            raise RockError(
                f"Column {quoted(str(column.name))} holds text that was not decoded whole. Read its "
                "file again with the right encoding."
            ) from error
        indices = pa.array(codes, pa.int32(), mask=codes < 0)
        return pa.DictionaryArray.from_arrays(indices, words, ordered=bool(is_ordered))


def _index_levels(index: pd.Index, taken: list[str]) -> dict[str, pd.Series]:
    names = [None if name is None else str(name) for name in index.names]
    if names == [None] and index.inferred_type == "string" and index.is_unique:
        names = [_INDEX]
    levels = ((name, j) for j, name in enumerate(names) if name is not None and name not in taken)
    return {name: pd.Series(index.get_level_values(j)) for name, j in levels}


def _joined(cells: pd.Series, column: Column) -> pd.Series:
    mark = column.separator or LIST_SEPARATOR

    def joined(cell: Any) -> Any:
        if not isinstance(cell, _CONTAINERS):
            return cell
        answers = [as_text(answer) for answer in cell if pd.isna(answer) is not True]
        if mark == LIST_SEPARATOR:
            answers = list(map(list_item, answers))
        return mark.join(sorted(answers) if isinstance(cell, set | frozenset) else answers)

    return cells.map(joined)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
