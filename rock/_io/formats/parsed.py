"""What a format hands on."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rock._data.notes import Note
from rock._data.settings import Column
from rock._io.grid import Grid


@dataclass(frozen=True)
class Parsed:
    """A file's cells, and whatever its format says about them.

    Attributes
    ----------
    grid : the cells.
    names : the columns' names, if the format declares them. Then every line of `grid` is data.
    declared : by position from 0, what the format says of a column.
    class_position : the column that the format marks as the class.
    storage : the values found for fields of `Settings`, such as the separator. A decimal mark here is
        that of numbers which were stored as such.
    sheets : the sheets of a workbook.
    longer_sheets : where no sheet was chosen, a call that parses each one that has more lines than this.
    notes : what was assumed.
    """

    grid: Grid
    names: list[str] | None = None
    declared: dict[int, Column] = field(default_factory=dict)
    class_position: int | None = None
    storage: dict[str, Any] = field(default_factory=dict)
    sheets: tuple[str, ...] = ()
    longer_sheets: tuple[Callable[[], "Parsed"], ...] = ()
    notes: tuple[Note, ...] = ()
