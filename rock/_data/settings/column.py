"""The choices for one column, and how later ones lie on top of earlier ones."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rock._base.checks import shown
from rock._base.errors import RockError
from rock._data.settings.checks import (
    COLUMN_CHECKS,
    check_given,
    check_names,
    check_reference,
    check_text,
    several,
    without_defaults,
)
from rock._data.settings.reasons import in_words
from rock._data.settings.terms import SET_ASIDE, Pairs, Reference


@dataclass(frozen=True)
class Column:
    """How one column is read. None leaves a choice to the reader, or to `Settings`.

    Give these as a dictionary, as in ``rock.read(file, columns={"q1": {"rename": {"Fine": "Good"}}})``.

    Attributes
    ----------
    name : the column's name, or its position from 1.
    role : one of those of `ColumnReport`.
    reason : why the reader proposed that role, as a `Reason`.
    keep_case : whether ``Aa`` and ``aa`` are different values.
    spellings : the spelling that each value is merged into.
    bins, binning, edges : how a number is binned. A bin includes its upper edge.
    separator : what stands between the answers of a multi-select, also of one that is held back.
        With ``none``, each letter is an answer.
    length : the number of positions in a sequence.
    label : the question's wording.
    order : a scale's values, lowest first. Others are off the scale. Empty for a column without order.
    undirected : the rows gave the order, so either end may be the top. The reader fills this in.
    battery : a name shared by neighbouring questions with the same answers.
    missing : the texts that mean a missing cell in this column alone.
    codes : the label of each code, as in ``{"1": "Agree"}``. A cell may hold either.
    rename : a new name for some values. Those that get the same name are merged.
    not_missing : codes that are answers, although the file declares them missing.
        An empty `missing` says so of them all.
    options : a multi-select's answers that hold the separator themselves.
    stray_codes : numbers that stand apart from the answers, such as -9. The reader fills this in.
    is_personal : it holds names, contact details or people's own words. The reader fills this in.
    tick : the text that ticks a box. With it, the column's values are 1 and 0.
    unticked : which cells of a box are 0, besides those that say so: all that are ``missing``, only the
        ``empty`` ones, those ``beside ticks`` in its battery, or none, as a no is ``coded``.
    kind : the role of a column that is held back, where its other choices do not show it.
    span : the lowest and highest answer, rounded outwards. In a later file, no stray code lies within it.
    unit : what follows the numbers of a column, such as ``mm``.
    brackets : the two that enclose each cell of a multi-select, such as ``{}``.
    pool : the first of some columns whose codes make one set, as ``dx01`` is of ``dx01`` to ``dx15``.
    """

    name: Reference
    role: str | None = None
    reason: str = ""
    keep_case: bool | None = None
    spellings: tuple[str, ...] | None = None
    bins: int | None = None
    binning: str | None = None
    edges: tuple[float, ...] | None = None
    separator: str | None = None
    length: int | None = None
    label: str | None = None
    order: tuple[str, ...] | None = None
    battery: str | None = None
    missing: tuple[str, ...] | None = None
    codes: Pairs | None = None
    rename: Pairs | None = None
    not_missing: tuple[str, ...] | None = None
    options: tuple[str, ...] | None = None
    stray_codes: tuple[str, ...] | None = None
    is_personal: bool = False
    tick: str | None = None
    unticked: str | None = None
    kind: str | None = None
    span: tuple[float, float] | None = None
    undirected: bool = False
    unit: str | None = None
    brackets: str | None = None
    pool: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", check_reference("A column", self.name))
        check_text("reason", self.reason)
        check_given(self, COLUMN_CHECKS)

    @property
    def is_clustered(self) -> bool:
        return self.role is not None and self.role not in SET_ASIDE

    @property
    def why(self) -> str:
        """The `reason` in words."""
        return in_words(self.reason, self.length, self.separator)


def overlay(old: Column, new: Column) -> Column:
    """A column's earlier choices with later ones on top, less whatever those make stale."""
    choices = without_defaults(new)
    del choices["name"]
    if new.role not in (None, old.role):
        choices = {"reason": "", "spellings": None, "edges": None, "kind": None} | choices
    if new.bins or new.binning or new.missing not in (None, old.missing):
        choices = {"edges": None} | choices
    if new.order is not None:
        choices = {"undirected": False} | choices
    if new.keep_case is not None or new.separator:
        choices = {"spellings": None} | choices
    return amended(old, **choices)


def amended(column: Column, **choices: Any) -> Column:
    """`replace` for the reader's own values. Checking every field again would slow a wide file."""
    other = object.__new__(Column)
    vars(other).update(vars(column), **choices)
    return other


def columns_of(name: str, value: Any) -> tuple[Column, ...]:
    if isinstance(value, Mapping):
        value = [
            {**choices, "name": column} if isinstance(choices, Mapping) else {"name": column, "role": choices}
            for column, choices in value.items()
        ]
    columns = []
    for column in several(value):
        if isinstance(column, Mapping) and "name" in column:
            check_names(Column, column)
            column = Column(**column)
        if not isinstance(column, Column):
            raise RockError(f"{name} must map each column to its role or its choices, not {shown(column)}.")
        columns.append(column)
    return tuple(columns)
