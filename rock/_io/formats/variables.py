"""Codes with labels, as SPSS, Stata, SAS and R store them, to cells and declared columns."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rock._data import limits
from rock._data.notes import Note
from rock._data.settings import CATEGORY, WEIGHT, Column, Reason, Settings
from rock._io.formats.cells import cell_text, decimal_storage, encoded, saved_spellings
from rock._io.formats.parsed import Parsed
from rock._io.grid import grid_of_columns

NOMINAL, ORDINAL = "nominal", "ordinal"

_MOST_UNLABELLED_LEVELS = 25
_MOST_UNLABELLED_CATEGORIES = 100
"""With more values than these, a variable is judged by its values, whatever its measure level."""


@dataclass(frozen=True)
class Variable:
    """One column as it is stored.

    Attributes
    ----------
    values, codes : cell i holds ``values[codes[i]]``. None is empty. Among numbers, a letter is a tagged
        missing value, such as Stata's ``.a``.
    labels : the label of each value that has one.
    measure : `NOMINAL`, `ORDINAL`, or anything else for neither.
    missing_ranges : the lowest and highest value of each range that is declared missing.
    number_text : writes a number that stands for a date or a time.
    """

    name: str
    values: Sequence[Any]
    codes: Any
    is_text: bool = False
    wording: str = ""
    labels: Mapping[Any, str] = field(default_factory=dict)
    measure: str = ""
    missing_ranges: Sequence[tuple[Any, Any]] = ()
    number_text: Callable[[float], str] | None = None
    is_weight: bool = False

    def is_tag(self, value: Any) -> bool:
        return isinstance(value, str) and not self.is_text

    def is_missing(self, value: Any) -> bool:
        ranges = (each for each in self.missing_ranges if isinstance(each[0], str) == isinstance(value, str))
        return self.is_tag(value) or any(low <= value <= high for low, high in ranges)

    def code_text(self, value: Any) -> str:
        if self.is_tag(value):
            return f".{value}"
        if self.number_text and math.isfinite(value) and not self.is_missing(value):
            return self.number_text(value)
        return cell_text(value)


def parsed_variables(variables: Sequence[Variable], settings: Settings) -> Parsed:
    limits.check_shape(len(variables[0].codes) if variables else 0, len(variables))
    # Programs give every variable one level unless told otherwise, so a level that all have says nothing.
    levels_differ = len({variable.measure for variable in variables if not variable.is_text}) > 1
    saved, columns, declared, labelled = saved_spellings(settings), [], {}, 0
    for position, variable in enumerate(variables):
        texts, missing = _texts(variable, saved.get(variable.name, ()), settings.missing_labels_as_answers)
        columns.append(encoded([texts.get(value, "") for value in variable.values], variable.codes))
        declared[position] = _declared(position, variable, texts, missing, levels_differ=levels_differ)
        labelled += any(value in variable.labels for value in variable.values)
    return Parsed(
        grid_of_columns(columns),
        [variable.name for variable in variables],
        declared,
        storage=decimal_storage(value for variable in variables for value in variable.values),
        notes=(Note("value labels", count=labelled),) if labelled else (),
    )


def _texts(
    variable: Variable, saved: Collection[str], missing_as_answers: bool
) -> tuple[dict[Any, str], set[Any]]:
    """A text of its own for each value that occurs or has a label, and the values that mean no answer."""
    known = (value for value in (*variable.values, *variable.labels) if cell_text(value).strip())
    plain = {value: variable.labels.get(value, "").strip() or variable.code_text(value) for value in known}
    uses = Counter(text.casefold() for text in plain.values())
    texts, missing = dict(plain), set()
    for value, text in plain.items():
        if value in variable.labels and uses[text.casefold()] > 1:
            code = variable.code_text(value)
            # A label such as "." only fills the space between the ends of a scale.
            own = f"{text} ({code})" if any(map(str.isalnum, text)) else code
            if own in saved or text.casefold() not in map(str.casefold, saved):
                texts[value] = own
        if variable.is_missing(value):
            if missing_as_answers and (kept := f"{text} (missing)") in saved:
                texts[value] = kept
            else:
                missing.add(value)
    return texts, missing


def _declared(
    position: int, variable: Variable, texts: Mapping[Any, str], missing: set[Any], *, levels_differ: bool
) -> Column:
    answers = [value for value in variable.values if value in texts and not variable.is_missing(value)]
    unlabelled = [value for value in answers if value not in variable.labels]
    are_codes = not (variable.is_text or variable.number_text) and all(value % 1 == 0 for value in unlabelled)
    role, reason, order = None, "", None
    if variable.is_weight:
        role, reason = WEIGHT, Reason.DECLARED_WEIGHT
    elif variable.measure == ORDINAL and len(unlabelled) <= (_MOST_UNLABELLED_LEVELS if are_codes else 0):
        levels = sorted(value for value in texts if not variable.is_missing(value))
        role, order = CATEGORY, tuple(texts[value] for value in levels)
    elif variable.measure == NOMINAL and levels_differ and are_codes:
        role = CATEGORY if len(unlabelled) <= _MOST_UNLABELLED_CATEGORIES else None
    elif answers and not unlabelled:
        role, reason = CATEGORY, Reason.LABELLED
    in_code_order = sorted((v for v in texts if v in variable.labels), key=lambda v: (isinstance(v, str), v))
    return Column(
        position + 1,
        role,
        reason,
        label=" ".join(variable.wording.split()) or None,
        order=order,
        missing=tuple(text for value, text in texts.items() if value in missing) or None,
        codes=tuple((variable.code_text(value), texts[value]) for value in in_code_order) or None,
    )
