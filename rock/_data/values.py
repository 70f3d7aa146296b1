"""A column as codes into its distinct values, so that work is done per value and not per cell."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rock._data.lexicon import TEXT, Lexicon
from rock._data.spelling import folded, plain_number

CELLS_AT_ONCE = 1 << 18
"""Short columns are coded and turned into text many at a time, as each call to Arrow has a fixed cost."""

_TEXT_TYPE = pd.StringDtype("pyarrow", np.nan)
_NULL = pa.nulls(1, TEXT)
_SHOWN_VALUES = 8
_SHOWN_IN_ORDER = 12

Distribution = tuple[tuple[str, int], ...]


@dataclass(frozen=True, eq=False)
class Coded:
    """Cell i holds ``distinct[codes[i]]``, or is missing if its code is -1.

    In the tally of a streamed column, entry i stands for ``repeats[i]`` such cells.
    """

    codes: np.ndarray
    distinct: pa.Array
    repeats: np.ndarray | None = field(default=None, kw_only=True)

    def __len__(self) -> int:
        return len(self.codes) if self.repeats is None else int(self.repeats.sum())

    @cached_property
    def texts(self) -> list[str]:
        return self.distinct.to_pylist()

    def first_texts(self, most: int) -> list[str]:
        return self.texts if len(self.distinct) <= most else self.distinct[:most].to_pylist()

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes + 1, self.repeats, len(self.distinct) + 1)[1:].astype(
            np.int64, copy=False
        )

    @cached_property
    def filled(self) -> int:
        return int(self.counts.sum())

    def spread(self, per_value: np.ndarray, missing: object) -> np.ndarray:
        """Something known of each value, for each cell."""
        return np.append(per_value, np.array(missing, per_value.dtype))[self.codes]

    def renamed(self, texts: Sequence[str]) -> "Coded":
        """With a new text for each value. Values that get the same one become one."""
        if texts == self.texts:
            return self
        merged = coded(texts)
        return Coded(self.spread(merged.codes, -1), merged.distinct, repeats=self.repeats)

    def with_missing_as(self, text: str) -> "Coded":
        if self.filled == len(self):
            return self
        merged = coded([*self.texts, text])
        return Coded(merged.codes[self.codes], merged.distinct, repeats=self.repeats)

    def commonest(self) -> Distribution:
        top = np.argsort(-self.counts, kind="stable")[:_SHOWN_VALUES]
        is_short = len(top) == len(self.distinct)
        texts = [self.texts[at] for at in top.tolist()] if is_short else self.distinct.take(top).to_pylist()
        return tuple(zip(texts, self.counts[top].tolist(), strict=True))

    def in_order(self, order: Sequence[str]) -> Distribution:
        """These values, and then the commonest others."""
        counts = dict(zip(self.texts, self.counts.tolist(), strict=True))
        others = () if counts.keys() <= set(order) else self.commonest()
        texts = list(dict.fromkeys([*order, *(text for text, _ in others)]))
        return tuple((text, counts.get(text, 0)) for text in texts[:_SHOWN_IN_ORDER])

    def as_text(self) -> pd.api.extensions.ExtensionArray:
        return text_array(self.distinct.take(pa.array(self.codes, mask=self.codes < 0)))

    def as_categories(self) -> pd.Categorical:
        return pd.Categorical.from_codes(self.codes, pd.Index(text_array(self.distinct)), validate=False)


@dataclass(frozen=True, eq=False)
class Values(Coded):
    """Cells straight from a file. `words` are the distinct values' positions in `lexicon`."""

    words: np.ndarray
    lexicon: Lexicon
    decimal: str

    @cached_property
    def numbers(self) -> np.ndarray:
        """Each distinct value's number, or NaN."""
        return self.lexicon.numbers(self.decimal)[self.words]

    def without(self, dropped: np.ndarray) -> "Values":
        """With the values for which `dropped` holds as missing cells."""
        if not dropped.any():
            return self
        kept = np.flatnonzero(~dropped)
        codes = self.spread(np.where(dropped, -1, np.cumsum(~dropped) - 1).astype(np.int32), -1)
        return replace(self, codes=codes, distinct=self.distinct.take(kept), words=self.words[kept])

    def rewritten(self, texts: Sequence[str]) -> "Values":
        """As if the file had these texts in place of its distinct values."""
        if texts == self.texts:
            return self
        merged = self.renamed(texts)
        lexicon = Lexicon(pa.concat_arrays([pa.array([""], TEXT), merged.distinct]))
        words = lexicon.word_of[1:]
        return replace(self, codes=merged.codes, distinct=merged.distinct, words=words, lexicon=lexicon)

    def among(self, texts: Iterable[str]) -> np.ndarray:
        """bool (distinct,): which values are one of these texts in any spelling, or the same number."""
        wanted = set(map(folded, texts))
        found = np.isin(self.numbers, list(map(plain_number, wanted)))
        for at in np.flatnonzero(np.isnan(self.numbers)):
            found[at] = folded(self.texts[at]) in wanted
        return found

    def share(self, per_value: np.ndarray) -> float:
        """Of the cells that are not missing, the share for whose value something holds."""
        return int(self.counts.dot(per_value)) / max(1, self.filled)

    @cached_property
    def numeric_share(self) -> float:
        return self.share(~np.isnan(self.numbers))

    @cached_property
    def dated_share(self) -> float:
        return self.share(self.lexicon.dated[self.words])


def coded(texts: Sequence[str]) -> Coded:
    encoded = pa.array(texts, TEXT).dictionary_encode()
    return Coded(encoded.indices.to_numpy(), encoded.dictionary)


def values_of(words: np.ndarray, lexicon: Lexicon, is_missing: np.ndarray, decimal: str) -> Values:
    encoded = pa.array(words).dictionary_encode()
    codes, distinct = encoded.indices.to_numpy(), encoded.dictionary.to_numpy()
    present = ~is_missing[distinct]
    if not present.all():
        codes, distinct = (
            np.where(present, np.cumsum(present) - 1, -1).astype(np.int32)[codes],
            distinct[present],
        )
    return Values(codes, lexicon.words.take(distinct), distinct, lexicon, decimal)


def values_in(texts: pa.Array, missing: Sequence[str], decimal: str) -> Values:
    """Cells as the reader takes them anywhere: trimmed, and without the missing markers."""
    encoded = texts.dictionary_encode()
    lexicon = Lexicon(pa.concat_arrays([pa.array([""], TEXT), encoded.dictionary.cast(TEXT)]))
    own = values_of(lexicon.word_of[1:], lexicon, lexicon.among(["", *missing]), decimal)
    return Values(own.codes[encoded.indices.to_numpy()], own.distinct, own.words, lexicon, decimal)


def values_by_column(
    words: np.ndarray, lexicon: Lexicon, is_missing: np.ndarray, decimal: str
) -> list[Values]:
    """`values_of` each row of `words`, in one step for them all."""
    count, size = len(words), len(lexicon)
    encoded = pa.array((np.arange(count)[:, None] * size + words).ravel()).dictionary_encode()
    entries, (owners, distinct) = encoded.indices.to_numpy(), np.divmod(encoded.dictionary.to_numpy(), size)
    present = ~is_missing[distinct]
    starts = np.searchsorted(owners[present], np.arange(count + 1))
    codes = np.where(present, np.cumsum(present) - 1 - starts[owners], -1).astype(np.int32).take(entries)
    counts, distinct = (
        np.bincount(entries, minlength=len(present))[present],
        distinct[present].astype(np.int32),
    )
    texts, numbers, columns = lexicon.words.take(distinct), lexicon.numbers(decimal)[distinct], []
    for own, (first, end) in zip(codes.reshape(words.shape), pairwise(starts.tolist()), strict=True):
        columns.append(Values(own, texts.slice(first, end - first), distinct[first:end], lexicon, decimal))
        vars(columns[-1]).update(counts=counts[first:end], numbers=numbers[first:end])
    return columns


def text_array(texts: pa.Array) -> pd.api.extensions.ExtensionArray:
    return pd.arrays.ArrowStringArray(texts, dtype=_TEXT_TYPE)


def text_columns(texts: pa.Array, codes: np.ndarray) -> list[pd.api.extensions.ExtensionArray]:
    """One for each row of `codes`."""
    cells, length = texts.take(codes.ravel()), codes.shape[1]
    return [text_array(cells.slice(j * length, length)) for j in range(len(codes))]


def frame_of(columns: Mapping[str, Coded | np.ndarray], count: int) -> pd.DataFrame:
    """With the coded columns as text."""
    made: dict[str, Any] = dict(columns)
    texts = [(name, column) for name, column in columns.items() if isinstance(column, Coded)]
    step = max(1, CELLS_AT_ONCE // max(1, count))
    for first in range(0, len(texts), step):
        names, group = zip(*texts[first : first + step], strict=True)
        # A null before each column's values is what its code -1 then points to.
        distinct = pa.concat_arrays([part for column in group for part in (_NULL, column.distinct)])
        codes = np.stack([column.codes for column in group])
        codes += np.cumsum([1, *(len(column.distinct) + 1 for column in group[:-1])], dtype=np.int32)[:, None]
        made |= zip(names, text_columns(distinct, codes), strict=True)
    return pd.DataFrame(made, index=pd.RangeIndex(count), copy=False)


def numbered(count: int) -> pd.Index:
    return pd.Index(text_array(pa.array(np.arange(1, count + 1)).cast(TEXT)))
