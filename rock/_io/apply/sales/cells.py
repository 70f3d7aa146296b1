"""A batch of order lines by column, and the money and dates in its cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rock._base.errors import RockError
from rock._base.messages import Setting
from rock._base.wording import lines_at, quoted
from rock._data.lexicon import MARKER_LIKE
from rock._data.values import Coded, Values, values_in
from rock._io.grid import TEXT
from rock._io.lines import Lines

_CURRENCY = r"(?P<symbol>[A-Z]{0,2}\p{Sc}|[A-Z]{3}|[kK]r\.?|zł|Kč|Ft|Rp|Rs\.?|Fr\.)"
_BRACKETED = r"^\s*(?:\((.+)\)|(.+)-)\s*$"
"""Accountants' ways to write a negative amount."""
_ISO_DAY, _ISO_LENGTH = r"^\d{4}-\d\d-\d\d$", 10
_TIME_OF_DAY = r"(?i)[t, ]*\d\d?:\d\d.*$"
_NO_FIGURE = pa.array([text.lower() for text in MARKER_LIKE if not text[-1].isdigit()], TEXT)
"""Among sums of money, these can only mean that there is none."""


@dataclass(frozen=True)
class Batch:
    """`texts` has the cells as typed, for the columns that are needed."""

    texts: Mapping[str, pa.Array]
    line_numbers: np.ndarray
    missing: tuple[str, ...]
    decimal: str

    @classmethod
    def of(cls, lines: Lines, names: Sequence[str]) -> Self:
        texts = {name: lines.grid.lexicon.typed.take(lines.cells_of(name)) for name in names}
        return cls(texts, lines.grid.line_numbers, lines.missing, lines.decimal)

    @classmethod
    def joined(cls, batches: Sequence["Batch"]) -> Self:
        first = batches[0]
        texts = {name: pa.concat_arrays([one.texts[name] for one in batches]) for name in first.texts}
        return cls(texts, np.concatenate([one.line_numbers for one in batches]), first.missing, first.decimal)

    def __len__(self) -> int:
        return len(self.line_numbers)

    def column(self, name: str) -> Values:
        return values_in(self.texts[name], self.missing, self.decimal)

    def days(self, name: str) -> Values:
        """The dates without their times of day, which leaves few different ones."""
        starts = pc.binary_slice(self.texts[name].view(pa.large_binary()), 0, _ISO_LENGTH).dictionary_encode()
        if pc.all(pc.match_substring_regex(starts.dictionary, f"{_ISO_DAY}|^$")).as_py():
            days = pa.DictionaryArray.from_arrays(starts.indices, starts.dictionary.cast(TEXT))
        else:
            whole = self.texts[name].dictionary_encode()
            cut = pc.replace_substring_regex(whole.dictionary, _TIME_OF_DAY, "")
            days = pa.DictionaryArray.from_arrays(whole.indices, cut)
        return values_in(days, self.missing, self.decimal)

    def numbers(self, name: str, choice: str) -> tuple[np.ndarray, Values]:
        """Each line's amount, price or quantity, or NaN if it is missing; and the cells."""
        values = figures_in(self.column(name))
        numbers = amounts_in(values, with_percentages=choice == "discount_column")
        if (bad := np.isnan(numbers)).any():
            places = self.line_numbers[values.spread(bad, False)].tolist()
            raise RockError(
                f"{quoted(name)} is no number on {lines_at(places)}, as in "
                f"{quoted(values.texts[bad.argmax()])}. Correct that, make it a missing marker",
                Setting("missing"),
                ", or choose another column",
                Setting(choice),
                ".",
            )
        return values.spread(numbers, np.nan), values


def figures_in(values: Values) -> Values:
    """Without ``n/a`` and its like."""
    return values.without(pc.is_in(pc.utf8_lower(values.distinct), _NO_FIGURE).to_numpy(zero_copy_only=False))


def marks_in(values: Values) -> Coded:
    """The currency that each cell carries, or its per cent sign."""
    found = pc.struct_field(pc.extract_regex(values.distinct, _CURRENCY[:-1] + "|%)"), 0).dictionary_encode()
    return Coded(values.spread(found.indices.fill_null(-1).to_numpy(), -1), found.dictionary.cast(TEXT))


def amounts_in(values: Values, *, with_percentages: bool = False) -> np.ndarray:
    """Each distinct value's number, with any currency and either way to write a minus; or else NaN."""
    numbers = values.numbers.copy()
    if len(odd := np.flatnonzero(np.isnan(numbers))):
        texts = pc.replace_substring_regex(values.distinct.take(odd), _CURRENCY, "", max_replacements=1)
        bare = values_in(pc.replace_substring_regex(texts, _BRACKETED, r"-\1\2"), (), values.decimal)
        numbers[odd] = bare.spread(bare.numbers, np.nan)
    if not with_percentages:
        numbers[pc.match_substring(values.distinct, "%").to_numpy(zero_copy_only=False)] = np.nan
    return numbers
