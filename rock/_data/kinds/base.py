"""What every kind of column does, and the plain values that it takes and gives."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Literal, NamedTuple, Protocol, Self

import numpy as np

from rock._data.notes import Note
from rock._data.schema import Attribute
from rock._data.spelling import folded, plain_number
from rock._data.values import Coded, Distribution, Values

Pairs = tuple[tuple[str, str], ...]
Measure = Literal["nominal", "ordinal", "scale"]
"""The level of measurement, in SPSS's words."""

KINDS: dict[str, type["Kind"]] = {}
"""By role. A subclass that names one enters itself."""

# A longer whole number that is no quantity is an id, which a spreadsheet would show with an exponent.
_SMALLEST_ID = 1e11
# The parser would also take +4915112345, 555 123 456 and the product 12E3.
_LIKE_AN_ID = r"^\+\d+$|^[\d ]+ \d+$|^\d+[eE]\d+$"


class Declared(Protocol):
    """What a file itself says of a column, as those of SPSS do."""

    @property
    def missing(self) -> tuple[str, ...] | None: ...

    @property
    def codes(self) -> Pairs | None: ...


class Cells(NamedTuple):
    """One column of some lines, to be encoded.

    Attributes
    ----------
    values : as `Kind.parse` gave them.
    markers : the texts that mean a missing cell anywhere in the file.
    are_empty : gives bool (lines,), the cells that hold not even a marker.
    tick_any : gives bool (lines,), those that tick any box of the column's battery.
    """

    name: str
    values: Values
    markers: tuple[str, ...]
    are_empty: Callable[[], np.ndarray]
    tick_any: Callable[[], np.ndarray]


class Summary(NamedTuple):
    """How many different values a column has, how many cells have none, and the main values' counts."""

    distinct: int
    missing: int
    distribution: Distribution

    @classmethod
    def of(cls, values: Coded, order: tuple[str, ...] = ()) -> Self:
        distribution = values.in_order(order) if order else values.commonest()
        return cls(len(values.distinct), len(values) - values.filled, distribution)


@dataclass(frozen=True, eq=False)
class Encoded:
    """A column as the clustering and the profile take it.

    Attributes
    ----------
    table : its columns in `Dataset.table`.
    single : the attributes of which a line has one value at most.
    several : for an attribute of any number of values, the line of each value, and the values.
    holders : for a column that is one item of a basket, the lines that hold it.
    numbers : float (lines,) before binning, with NaN for none.
    merges : the spellings that were merged, each with the one that it became.
    """

    summary: Summary
    table: Mapping[str, Coded | np.ndarray]
    single: Mapping[str, Coded] = field(default_factory=dict)
    several: tuple[np.ndarray, Coded] | None = None
    holders: np.ndarray | None = None
    numbers: np.ndarray | None = None
    merges: Pairs = ()
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True, eq=False)
class Numbers:
    """An exported column of numbers, cell by cell.

    Attributes
    ----------
    numbers : NaN for an empty cell, and for a text such as ``NA`` or ``refused``.
    is_missing : bool, the cells that count as no answer, with codes such as 999.
    are_percentages : whether every number was typed with a per cent sign.
    """

    numbers: np.ndarray
    is_missing: np.ndarray
    measure: Measure = "scale"
    are_percentages: bool = False


@dataclass(frozen=True, eq=False)
class Labels:
    """An exported column of a few texts, for programs that want codes with labels.

    Attributes
    ----------
    codes : each cell's, with NaN for an empty one.
    labels : the text of each code.
    missing : the codes that count as no answer. They are the lowest, and have no gap.
    """

    codes: np.ndarray
    labels: dict[int, str]
    missing: tuple[int, ...]
    measure: Measure


Exported = Numbers | Labels | None
"""None leaves the cells as text."""


@dataclass(frozen=True, kw_only=True)
class Kind:
    """Each field is named as the option that states it.

    Attributes
    ----------
    missing : the texts that mean a missing cell in this column alone, besides those that the file declares.
    not_missing : codes that are answers, although the file declares them missing.
        An empty `missing` says so of them all.
    codes : the label of each code, as in ``{"1": "Agree"}``. A cell may hold either.
    """

    role: ClassVar[str]
    measure: ClassVar[Measure] = "scale"

    missing: tuple[str, ...] | None = None
    not_missing: tuple[str, ...] | None = None
    codes: Pairs = ()

    def __init_subclass__(cls, role: str = "") -> None:
        if role:
            cls.role, KINDS[role] = role, cls

    @classmethod
    def of(cls, choices: object, **more: Any) -> Self:
        """From the attributes of a column's options, or of another kind, that this kind has too."""
        given = {f.name: value for f in fields(cls) if (value := getattr(choices, f.name, None)) is not None}
        return cls(**given | more)

    @property
    def steps(self) -> tuple[str, ...]:
        """A scale's values as they are shown, lowest first. Empty for any other kind."""
        return ()

    def parse(self, values: Values, markers: Collection[str], declared: Declared | None = None) -> Values:
        """With labels for codes, and without the column's own missing codes. `values` lack the `markers`."""
        missing = self.missing_codes(declared)
        if not self.codes:
            return values.without(values.among(missing)) if missing else values
        labels = dict(self.codes)
        if new := self.reworded(declared):
            values = values.rewritten([new.get(text, text) for text in values.texts])
            missing += [new[text] for text in missing if text in new]
        missing += [*markers, *(labels[code] for code in missing if code in labels)]
        values = values.without(values.among(missing))
        values = values.rewritten(_labelled(values, labels))
        return values.without(values.among(missing))

    def encode(self, cells: Cells) -> Encoded:
        """By default, each text is a value."""
        single = {cells.name: cells.values}
        return Encoded(Summary.of(cells.values), single, single)

    def attribute(self, name: str) -> Attribute:
        """Says how the encoded values are scored and profiled."""
        return Attribute(name, missing_codes=self.missing or ())

    def exported(self, typed: Values, markers: Collection[str]) -> Exported:
        """`typed` are all cells but the empty ones, `markers` included. By default, numbers stay numbers."""
        is_missing = self._are_missing(typed, markers)
        if not self._are_numbers(typed.without(is_missing)):
            return None
        return self._as_numbers(typed, typed.numbers, is_missing)

    def missing_codes(self, declared: Declared | None) -> list[str]:
        """What this very file declares missing is missing too, whatever the plan knew."""
        theirs = declared.missing if declared else None
        if not (self.missing or theirs) or (self.missing == () and self.not_missing is None):
            return []
        codes = dict.fromkeys([*(self.missing or ()), *(theirs or ())])
        return [code for code in codes if code not in (self.not_missing or ())]

    def reworded(self, declared: Declared | None) -> dict[str, str]:
        """The plan's label for each that this file words otherwise under the same code."""
        if not (self.codes and declared and declared.codes) or declared.codes == self.codes:
            return {}
        ours, theirs = dict(self.codes), dict(declared.codes)
        known, kept = set(map(folded, ours.values())), set(map(folded, theirs.values()))
        # Codes can be dealt anew. A label that has moved shows it, and then no code is to be trusted.
        if any(folded(text) in known - {folded(ours.get(code, ""))} for code, text in theirs.items()):
            return {}
        changed = ((c, text) for c, text in theirs.items() if c in ours and folded(text) not in known)
        return {text: ours[code] for code, text in changed if folded(ours[code]) not in kept}

    def _are_missing(self, typed: Values, markers: Collection[str]) -> np.ndarray:
        """bool (distinct,)."""
        is_marker = typed.lexicon.among(markers)[typed.words]
        return is_marker | typed.among(self.missing) if self.missing else is_marker

    def _are_numbers(self, answers: Values) -> bool:
        """Not if any is a text, a code such as ``007`` or a long id, or if 1.1 and 1.10 would be one."""
        numbers = answers.numbers
        return _are_short_numbers(answers) and len(np.unique(numbers)) in (
            len(numbers),
            len(set(map(folded, answers.texts))),
        )

    def _as_numbers(self, typed: Values, numbers: np.ndarray, is_missing: np.ndarray) -> Numbers | None:
        """`numbers` and `is_missing` are by distinct value. A marker such as -99 is still a number."""
        if not (is_number := np.isfinite(numbers) & ~is_missing).any():
            return None
        in_per_cent = bool(typed.lexicon.matching("%")[typed.words][is_number].all())
        return Numbers(
            typed.spread(numbers, np.nan), typed.spread(is_missing, True), self.measure, in_per_cent
        )


@dataclass(frozen=True, kw_only=True)
class Text(Kind, role="text"):
    """Ids, dates, comments and whatever else is not understood further."""

    def _are_numbers(self, answers: Values) -> bool:
        return _are_short_numbers(answers) and not answers.lexicon.matching(_LIKE_AN_ID)[answers.words].any()


def _are_short_numbers(values: Values) -> bool:
    is_short = np.abs(values.numbers) < _SMALLEST_ID
    return bool(is_short.all() and not values.lexicon.zero_padded[values.words].any())


def _labelled(values: Values, labels: Mapping[str, str]) -> list[str]:
    """A text that is a label stays, even if it is another label's code."""
    known = set(labels.values())
    by_number = {plain_number(code): label for code, label in labels.items()}
    cells = zip(values.texts, values.numbers.tolist(), strict=True)
    return [text if text in known else labels.get(text) or by_number.get(n, text) for text, n in cells]
