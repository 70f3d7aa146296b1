"""A file's distinct texts. Whatever is asked of a text is worked out once here, not once per cell."""

import unicodedata
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

TEXT = pa.large_string()

MARKER_LIKE = (
    *("na", "n/a", "nan", "n.a.", "null", "NULL", "#N/A", "#NULL!", "<NA>"),
    *(".", "-", "--", "-99", "-999"),
)
"""Texts that often mean a missing cell, but are values until the user says so."""

_PADDING = " \t\r\n\v\f\xa0\u2002\u2003\u2007\u2009\u200b\u202f\u3000\ufeff"
_GROUPING = " \xa0\u202f'’"
_UNITS = "$€£¥₹%"

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d{4}|\d\d)|(19|20)\d\d[-/ ]?([-/m][01]\d|q[1-4])"
    rf"|(\d\d?[-. ]+)?{_MONTH}[-. ]+(\d\d?,? )?\d{{2,4}}"
    r"|(19|20)\d\d[-/]\pL{3,}[-/]\d\d?|\d\d?[-/. ]+\pL{3,}[-/. ]+(19|20)\d\d"
    r"|(19|20)\d\d[年년.] ?\d\d?[月월.] ?\d\d?[日일.]?"
)
_TIME = r"\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[ap]\.?m\.?)?( ?[a-z]{1,4})?( ?[-+]\d\d?(:?\d\d)?)?"
_DATED = rf"(?i)^(([a-z]{{3,9}},? )?({_DAY})([t, ]+{_TIME})?|{_TIME})$"


class Lexicon:
    """The texts as typed, and the words that they are without the spaces around them.

    Attributes
    ----------
    typed : distinct texts; the first is empty.
    words : distinct trimmed texts; the first is empty.
    word_of : int32 (typed,), positions in `words`.
    """

    def __init__(self, typed: pa.Array) -> None:
        self.typed = typed
        encoded = _composed(pc.utf8_trim(typed, _PADDING)).dictionary_encode()
        self.words, self.word_of = encoded.dictionary, encoded.indices.to_numpy()
        self._numbers: dict[str, np.ndarray] = {}

    def __len__(self) -> int:
        return len(self.words)

    def words_in(self, cells: np.ndarray) -> np.ndarray:
        """Positions in `typed` to positions in `words`, which are the same unless two texts became one."""
        return cells if len(self.words) == len(self.typed) else self.word_of[cells]

    def texts(self, words: np.ndarray) -> list[str]:
        return self.words.take(words).to_pylist()

    def among(self, texts: Iterable[str]) -> np.ndarray:
        """bool (words,)."""
        return _mask(pc.is_in(self.words, pa.array(texts, TEXT)))

    def matching(self, pattern: str) -> np.ndarray:
        """bool (words,)."""
        return _mask(pc.match_substring_regex(self.words, pattern))

    def numbers(self, decimal: str) -> np.ndarray:
        """float (words,), NaN for what is no number. `decimal` settles only the likes of ``1,234``."""
        if decimal not in self._numbers:
            first, second = self.by_mark[decimal], self.by_mark["," if decimal == "." else "."]
            self._numbers[decimal] = np.where(np.isnan(first), second, first)
        return self._numbers[decimal]

    @cached_property
    def by_mark(self) -> dict[str, np.ndarray]:
        """Each word's number if the decimal mark is a point, and if it is a comma."""
        plain = self.matching(r"^-?\d+$")
        whole = np.full(len(self), np.nan)
        whole[plain] = _floats(self.words.filter(plain))
        rest = np.flatnonzero(~plain & self.matching(r"^[^\pL]*[\d\x{FF10}-\x{FF19}][^\pL]*([eE][-+]?\d+)?$"))
        written = pc.utf8_normalize(self.words.take(rest), "NFKC")
        numbers = {".": whole, ",": whole.copy()}
        for mark, grouping in (".,", ",."):
            numbers[mark][rest] = _written_numbers(written, mark, grouping)
        return numbers

    @cached_property
    def numeric(self) -> np.ndarray:
        return ~np.isnan(self.numbers("."))

    @cached_property
    def zero_padded(self) -> np.ndarray:
        """Codes such as ``007``."""
        return self.matching(r"^0\d+$")

    @cached_property
    def full_width(self) -> np.ndarray:
        return self.matching(r"[\x{FF01}-\x{FF5E}]")

    @cached_property
    def dated(self) -> np.ndarray:
        """Dates and times of day."""
        return self.matching(_DATED)


def _composed(texts: pa.Array) -> pa.Array:
    """macOS stores an accent apart from its letter."""
    apart = pc.match_substring_regex(texts, r"[\pM\x{1100}-\x{11FF}]")
    composed = [unicodedata.normalize("NFC", text) for text in texts.filter(apart).to_pylist()]
    return pc.replace_with_mask(texts, apart, pa.array(composed, texts.type)) if composed else texts


def _written_numbers(texts: pa.Array, mark: str, grouping: str) -> np.ndarray:
    """Numbers as people write them: with grouped thousands, a currency or a per cent sign."""
    digits = rf"((\d+|[1-9]\d{{0,2}}([{grouping}{_GROUPING}]\d{{3}})+)([{mark}]\d+)?|[{mark}]\d+)"
    unit = f"[{_GROUPING}]?[{_UNITS}]?[{_GROUPING}]?"
    fits = _mask(
        pc.match_substring_regex(texts, rf"^([-+−]?{unit}|{unit}[-−]){digits}([eE][-+]?\d+)?{unit}$")
    )
    bare = pc.replace_substring_regex(texts.filter(fits), f"[+{grouping}{_GROUPING}{_UNITS}]", "")
    numbers = np.full(len(texts), np.nan)
    numbers[fits] = _floats(pc.replace_substring(pc.replace_substring(bare, mark, "."), "−", "-"))
    return numbers


def _floats(texts: pa.Array) -> np.ndarray:
    numbers = texts.cast(pa.float64()).to_numpy()
    # Larger ones are codes such as 1E300, and their squares would overflow.
    return np.where(np.abs(numbers) < 1e100, numbers, np.nan)


def _mask(flags: pa.Array) -> np.ndarray:
    return flags.to_numpy(zero_copy_only=False)
