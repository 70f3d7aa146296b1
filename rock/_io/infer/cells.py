"""What the cells of a column have in common, with each other or with those beside them."""

import re
from collections import Counter

import numpy as np

from rock._data.kinds import Numeric
from rock._data.kinds.compound import LIST_SEPARATOR
from rock._data.settings import CATEGORY, MULTI_SELECT, NUMBER, Column, Reason, amended
from rock._data.values import Values
from rock._io.infer import header, roles, splitting
from rock._io.infer.draft import Draft
from rock._io.infer.roles import MOST_CODES
from rock._io.infer.stated import free_columns
from rock._io.lines import Lines

_WITH_UNIT = re.compile(r"[-+−]?\d[\d.,]*\s?([^\d\s.,:()+-][^\d\s]{0,11}\d?)")
_MOSTLY = 0.9
_FEWEST_POOLED, _FEWEST_CODES = 3, 2 * MOST_CODES
_LEAST_CODE = 100
_REPEATS_AMONG_CODES = 0.3
"""Of the repeats within a row that chance would give."""


def find_units(draft: Draft) -> None:
    """``40.6 mm`` beside ``38 mm``. A few such values are answers, as a few plain numbers are."""
    for name in draft.lines.names:
        values = draft.lines.column(name)
        if len(values.distinct) <= MOST_CODES or values.numeric_share > 1 / 2 or not _is_open(draft, name):
            continue
        units = Counter(found[1] for found in map(_WITH_UNIT.fullmatch, values.first_texts(5)) if found)
        for unit, _ in units.most_common(1):
            numbers = Numeric(unit=unit).numbers(values)
            is_serial = len(numbers) == len(values) and (np.diff(numbers) == 1).all()
            if values.share(~np.isnan(numbers)) >= _MOSTLY and not is_serial:
                draft.proposals[name] = Column(name, NUMBER, Reason.WITH_UNIT, unit=unit)


def find_brackets(draft: Draft) -> None:
    for name, column in draft.present.items():
        if column.role == MULTI_SELECT and column.brackets is None:
            draft.columns[name] = amended(column, brackets=splitting.brackets_of(draft.lines.column(name)))


def find_pools(draft: Draft) -> None:
    """Neighbours that draw on one large set of codes, fill up from the left, and hardly repeat one."""
    lines, runs = draft.lines, [list[str]()]
    for name in free_columns(lines, draft.settings):
        if not lines.column(name).filled:
            continue
        if runs[-1] and _is_open(draft, name) and _continues(lines.head, name, runs[-1]):
            runs[-1].append(name)
        else:
            runs.append([name] if _may_be_codes(lines.column(name)) and _is_open(draft, name) else [])
    for run in runs:
        if len(run) < _FEWEST_POOLED or header.names_places(run) or not _are_one_set(lines.head, run):
            continue
        if roles.why_personal(run[0], lines) is None:
            pooled = Column(run[0], MULTI_SELECT, Reason.POOLED, separator=LIST_SEPARATOR, pool=run[0])
            draft.proposals |= {name: amended(pooled, name=name) for name in run}
            draft.proposals[run[0]] = amended(pooled, label=f"{run[0]} to {run[-1]}")


def _is_open(draft: Draft, name: str) -> bool:
    """Neither the file nor the user says that it is something else."""
    stated, known = draft.stated.columns.get(name), draft.lines.declared.get(name)
    if name in draft.proposals or (stated and stated.role not in (None, NUMBER)):
        return False
    return not (known and (known.codes or known.role not in (None, CATEGORY)))


def _may_be_codes(values: Values) -> bool:
    """Small numbers are ages or counts."""
    if not MOST_CODES < len(values.distinct) < values.filled or values.counts.max() > values.filled / 2:
        return False
    if values.numeric_share < 1:
        return values.dated_share < 1 / 2
    return values.share(values.numbers >= _LEAST_CODE) > 1 / 2 > values.share(values.numbers % 10 == 0)


def _continues(lines: Lines, name: str, run: list[str]) -> bool:
    values, earlier = lines.column(name), [lines.column(other) for other in run[-_FEWEST_POOLED:]]
    if np.count_nonzero((values.codes >= 0) & (earlier[-1].codes < 0)) > (1 - _MOSTLY) * values.filled:
        return False
    shared = np.isin(values.words, np.concatenate([other.words for other in earlier]))
    # The last few cells of a long list may all be rare codes, and then only the name ties them to it.
    has_same_stem = name.rstrip("0123456789") == run[0].rstrip("0123456789")
    if values.filled < _FEWEST_CODES or (has_same_stem and values.filled < len(values) / 2):
        return has_same_stem or bool(shared.any())
    return values.share(shared) > 1 / 5 and len(values.distinct) > MOST_CODES


def _are_one_set(lines: Lines, run: list[str]) -> bool:
    columns = [lines.column(name) for name in run]
    words = np.stack([values.spread(values.words, 0) for values in columns], axis=1)
    counts = np.unique(words[words > 0], return_counts=True)[1]
    sizes, ordered = np.count_nonzero(words, axis=1), np.sort(words, axis=1)
    repeats = np.count_nonzero((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] > 0))
    by_chance = (sizes @ (sizes - 1)) / 2 * (counts @ (counts - 1)) / max(1, counts.sum()) ** 2
    if len(counts) < _FEWEST_CODES or columns[2].filled < _FEWEST_POOLED:
        return False
    is_ragged = bool(np.mean(sizes == sizes.max()) < 1 / 2)
    if all(values.numeric_share == 1 for values in columns if values.filled):
        return is_ragged and bool(repeats + 1 < _REPEATS_AMONG_CODES * by_chance)
    # Columns with ranges of their own, as genetic markers have, repeat little too. They fill every row.
    return is_ragged or (header.counts_up(run) and bool(repeats < _REPEATS_AMONG_CODES * by_chance))
