"""A plan while its choices are being made."""

from dataclasses import dataclass, field

import numpy as np

from rock._data.notes import Note
from rock._data.settings import Column, Settings
from rock._io.formats.parsed import Parsed
from rock._io.infer.stated import Stated
from rock._io.lines import Lines
from rock._io.options import ReadOptions
from rock._io.streaming.chunks import Chunks
from rock._io.streaming.tallies import Tallies


@dataclass
class Draft:
    """Each rule reads what the earlier ones left here, and adds to it.

    Attributes
    ----------
    parsed : the file's cells, or a sketch of those in all its `chunks`.
    lines : its rows. In chunks, only the first are at hand, and `tallies` counts the values of all.
    settings : the choices so far.
    layout : empty until it is known.
    stated : what the user, or a saved plan, says of a table's columns.
    proposals : roles that take the place of those which the values alone would suggest.
    columns : a table's columns so far. Those of a saved plan stay, even if the file lacks them.
    returns_column, step_order : as in `ReadPlan`.
    """

    options: ReadOptions
    parsed: Parsed
    lines: Lines
    settings: Settings
    notes: list[Note]
    chunks: Chunks | None = None
    tallies: Tallies | None = None
    layout: str = ""
    stated: Stated = field(default_factory=Stated)
    proposals: dict[str, Column] = field(default_factory=dict)
    columns: dict[str, Column] = field(default_factory=dict)
    returns_column: str | None = None
    step_order: np.ndarray | None = None

    @property
    def present(self) -> dict[str, Column]:
        """The file's own columns, in its order."""
        return {name: self.columns[name] for name in self.lines.names}
