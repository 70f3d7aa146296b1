"""What goes into the reader, and what comes out of its guesses. `Settings` is the public face of both."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rock._data.notes import Note
from rock._data.settings import Settings
from rock._io.lines import Lines

_ORIGIN_LETTERS = 16


@dataclass(frozen=True)
class ReadOptions:
    """What the user stated of a file with this `digest` of its bytes.

    `given` may be the saved plan of an earlier reading, with further choices on top. Its choices are then
    pinned, and only what is new in this file is inferred.
    """

    given: Settings
    digest: str = ""
    has_class_file: bool = False

    @property
    def is_pinned(self) -> bool:
        return self.given.complete

    @property
    def is_same_file(self) -> bool:
        """Whether the pinned plan was made for this very file."""
        return self._origin is not None and self._origin == self.given.origin

    @cached_property
    def settings(self) -> Settings:
        """The choices to start from. How this very file is stored need not be found again."""
        assumed = () if self.is_same_file else self.given.assumed
        return replace(self.given, assumed=assumed, request=None)

    def answered(self, settled: Settings) -> Settings:
        """The settled choices as a plan, which keeps these options for an edit to start from."""
        given, assumed = self.given, settled.assumed
        if given.stated("layout") is None:
            assumed += ("layout",)
        if "weight" in given.assumed or not (self.is_pinned or given.weight):
            assumed += ("weight",)
        is_repeated = given.request is not None and given.origin == self._origin
        return replace(
            settled,
            complete=True,
            origin=self._origin,
            assumed=given.assumed if self.is_same_file else assumed,
            request=given.request if is_repeated else replace(given, request=None),
        )

    @property
    def _origin(self) -> str | None:
        return self.digest[:_ORIGIN_LETTERS] or None


@dataclass(frozen=True, eq=False)
class ReadPlan:
    """Every choice about one file, with none left open.

    Attributes
    ----------
    settings : the choices that serve any file of this kind, and can be saved.
    lines : the first chunk's rows. They know the columns' names, and where the rows of any chunk are.
    notes : what was assumed.
    starts : for a file in chunks, the position of each one's first row, and last the number of rows.
    returns_column : in order lines, the quantities that mark a return by being 0 or less.
    step_order : for series, the positions of the steps in order of time.
    """

    settings: Settings
    lines: Lines
    notes: tuple[Note, ...] = ()
    starts: tuple[int, ...] = ()
    returns_column: str | None = None
    step_order: np.ndarray | None = None
