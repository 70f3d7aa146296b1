"""Columns that follow from another, as a band does from an age. One answer would count twice."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rock._data.settings import CATEGORY, HELD_BACK, NUMBER, Column, Reason, amended
from rock._data.values import Values
from rock._io.lines import Lines
from rock._io.recoding import recoded

_FEWEST_ROWS = 50
"""Among fewer different rows, columns agree by chance."""
_PAIRS, _BLOCK = 96, 256
"""A first look compares this many pairs of rows at most, in the blocks around a column and the first."""
_VARIED, _FEWEST_EXCEPTIONS = 0.15, 8
"""Two rows differ this often in a column that could sway the clusters, and this many lack its commonest."""
_SLIPS = 0.02
"""The share of a recode's differences that its source may leave unexplained."""
_COVERED = 0.9
_SAME_NUMBER = 0.998
_MOST_RECODES = 4
"""A column that gives more is a key to them, as a model is to a car's features. Those are no recodes."""
_FORETELLS = 0.5
"""Rows that agree in a class differ less often than this, against chance, in many other columns."""
_LONGEST_BATTERY = 200
"""The columns of a longer one are markers or the like, which may agree without being recodes."""
_MOST_VALUES = 30
"""Of a town and its region, the region forms the clusters, since few rows share a town."""


@dataclass(frozen=True, eq=False)
class _Cells:
    """A column in the rows that are compared. A number's codes rise with it."""

    column: Column
    values: Values
    codes: np.ndarray

    @property
    def is_number(self) -> bool:
        return self.column.role == NUMBER

    @cached_property
    def numbers(self) -> np.ndarray:
        return np.append(np.sort(self.values.numbers), np.nan)[self.codes]

    @cached_property
    def coarse(self) -> np.ndarray:
        """A number's quartiles."""
        if not self.is_number or not (known := self.codes >= 0).any():
            return self.codes
        return np.where(
            known, np.searchsorted(np.percentile(self.codes[known], [25, 50, 75]), self.codes), -1
        )

    def gives(self, other: "_Cells") -> bool:
        """Whether the other column follows from this one, where both were answered."""
        both = np.flatnonzero((self.codes >= 0) & (other.codes >= 0))
        if len(both) < max(_FEWEST_ROWS, _COVERED * np.count_nonzero(other.codes >= 0)):
            return False
        both = both[np.argsort(self.codes[both], kind="stable")]
        own, counts = self.codes[both], np.bincount(given := other.codes[both])
        if len(both) - counts.max() < _FEWEST_EXCEPTIONS or own[0] == own[-1]:
            return False
        if self.is_number and other.is_number:
            return bool(abs(np.corrcoef(self.numbers[both], other.numbers[both])[0, 1]) >= _SAME_NUMBER)
        by_chance, changes = 1 - ((counts / len(both)) ** 2).sum(), np.diff(given) != 0
        if self.is_number:
            # Each band begins once. One that comes from the year of birth shares an age with the next.
            ends = np.array(sorted(own[given == band][[0, -1]].tolist() for band in np.flatnonzero(counts)))
            if len(set(own.tolist())) >= 4 * len(ends) and (ends[1:, 0] >= ends[:-1, 1]).all():
                return True
            pairs, slips = len(changes), changes.sum() - (bands := np.count_nonzero(counts)) + 1
            if bands <= len(both) / 4 and slips <= _SLIPS * by_chance * pairs:
                return True
        pairs, slips = (alike := np.diff(own) == 0).sum(), (changes & alike).sum()
        return bool(pairs >= len(both) / 2 and slips <= _SLIPS * by_chance * pairs)


def with_recodes(columns: Mapping[str, Column], lines: Lines) -> dict[str, tuple[Column, str]]:
    """Those that are to describe the clusters, each with the column that forms them in its place."""
    sizes = Counter(column.battery for column in columns.values() if column.battery)
    vast = {battery for battery, size in sizes.items() if size > _LONGEST_BATTERY}
    cells = _cells({name: c for name, c in columns.items() if c.battery not in vast}, lines.head)
    gives = defaultdict[int, set[int]](set)
    for source, recode in _candidates(cells):
        if len(gives[source]) > _MOST_RECODES or not cells[source].gives(cells[recode]):
            continue
        if _holds_throughout(cells[source], cells[recode], lines):
            gives[source].add(recode)
            if abs(source - recode) > _BLOCK and cells[recode].gives(cells[source]):
                gives[recode].add(source)
    names = [str(each.column.name) for each in cells]

    def is_code(at: int) -> bool:
        """Whole numbers that go one to one with words."""
        named = any(at in gives.get(other, ()) and not cells[other].is_number for other in gives[at])
        return cells[at].is_number and named

    def is_fine(at: int) -> bool:
        return len(cells[at].values.distinct) > _MOST_VALUES and (not cells[at].is_number or is_code(at))

    def rank(at: int) -> tuple[object, ...]:
        column, values = cells[at].column, cells[at].values
        plain = (not column.order, not column.battery, is_code(at), values.numeric_share > 0)
        return -len(gives[at]), *plain, at

    found: dict[int, int] = {}
    sources = sorted((at for at in list(gives) if gives[at]), key=rank)
    for at in filter(is_fine, sources):
        if coarser := [other for other in gives[at] if not is_fine(other) and not cells[other].is_number]:
            found[at] = max(coarser, key=lambda other: (len(cells[other].values.distinct), -other))
    for at in sources:
        # Where most columns agree, that is what the table has to tell.
        if at not in found and len(gives[at]) <= _MOST_RECODES and len(gives[at]) + 2 < len(cells):
            formed = set(found.values()) - set(found)
            found |= {o: at for o in gives[at] if o not in found and not (o in formed and is_fine(at))}
    held = {}
    for at, source in sorted(found.items()):
        kind = CATEGORY if is_code(at) else cells[at].column.role
        column = amended(cells[at].column, role=HELD_BACK, kind=kind, reason=Reason.RECODE)
        held[names[at]] = column, names[found.get(source, source)]
    return held


def _holds_throughout(source: _Cells, recode: _Cells, lines: Lines) -> bool:
    """The first rows may be all of one sort. The totals of the whole file then belie what they showed."""
    if len(lines) == len(lines.head) or source.is_number or recode.is_number:
        return True
    pairs = Counter(zip(source.codes.tolist(), recode.codes.tolist(), strict=True)).most_common()[::-1]
    given = {source.values.texts[a]: recode.values.texts[b] for (a, b), _ in pairs if min(a, b) >= 0}
    own, other = recoded(source.column, lines), recoded(recode.column, lines)
    due = Counter[str]()
    for text, count in zip(own.texts, own.counts.tolist(), strict=True):
        due[given.get(text, "")] += count * (text in given)
    due.subtract(dict(zip(other.texts, other.counts.tolist(), strict=True)))
    return (+due).total() <= len(other) - other.filled + _SLIPS / 4 * len(other)


def _cells(columns: Mapping[str, Column], lines: Lines) -> list[_Cells]:
    """In the rows that differ, shuffled: repeats and neighbours in a sorted file are no fresh evidence."""
    used = [column for column in columns.values() if column.role in (CATEGORY, NUMBER) and not column.tick]
    values, codes = [recoded(column, lines) for column in used], []
    if len(used) < 2 or len(lines) < _FEWEST_ROWS:
        return []
    for column, own in zip(used, values, strict=True):
        if column.role == NUMBER:
            codes.append(own.spread(np.where(np.isnan(own.numbers), -1, own.numbers.argsort().argsort()), -1))
        else:
            codes.append(own.codes)
    block = np.array(codes, np.int16)
    hashes = np.random.default_rng(0).integers(1 << 40, size=len(block)) @ block
    rows = np.sort(np.unique(hashes, return_index=True)[1])
    block = block[:, np.random.default_rng(0).permutation(rows)]
    return (
        [_Cells(*each) for each in zip(used, values, block, strict=True)] if len(rows) >= _FEWEST_ROWS else []
    )


def _candidates(cells: list[_Cells]) -> Iterator[tuple[int, int]]:
    """Pairs in which rows that agree in the first column seldom differ in the second."""
    if not cells:
        return
    coarse = np.array([each.coarse for each in cells]).T.copy()
    known, half = coarse >= 0, len(coarse) // 2
    both = known[:half] & known[half : 2 * half]
    by_chance = (both & (coarse[:half] != coarse[half : 2 * half])).sum(axis=0) / np.maximum(
        both.sum(axis=0), 1
    )
    for first in range(0, len(cells), _BLOCK):
        near = np.arange(max(0, first - _BLOCK), min(first + 2 * _BLOCK, len(cells)))
        near = np.union1d(near, np.arange(min(_BLOCK, len(cells))))
        near = near[by_chance[near] >= _VARIED]
        block, answered, chances = coarse[:, near].copy(), known[:, near].copy(), by_chance[near]
        for source, own in enumerate(cells[first : first + _BLOCK], first):
            rows = np.argsort(own.codes, kind="stable")[np.count_nonzero(own.codes < 0) :]
            starts = (
                np.arange(len(rows) - 1) if own.is_number else np.flatnonzero(np.diff(own.codes[rows]) == 0)
            )
            starts = starts[:: len(starts) // _PAIRS + 1]
            ones, others = rows[starts], rows[starts + 1]
            compared = answered[ones] & answered[others]
            differing = ((block[ones] != block[others]) & compared).view(np.uint8).sum(axis=0, dtype=np.uint8)
            due = chances * compared.view(np.uint8).sum(axis=0, dtype=np.uint8)
            follows = differing < due / 4
            if not (follows & (near != source)).any():
                continue
            # A kind of animal tells whether it has feathers, and much else. It is no source of recodes.
            rest = ~follows & (due > 0)
            is_class = (
                rest.sum() > _MOST_RECODES and np.percentile(differing[rest] / due[rest], 25) < _FORETELLS
            )
            for recode in near[follows & (near != source)].tolist():
                if not is_class or len(own.values.distinct) == len(cells[recode].values.distinct):
                    yield source, recode
