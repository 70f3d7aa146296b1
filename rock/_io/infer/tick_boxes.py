"""Tick boxes that are written as a text or nothing, read as the 1 and 0 that they stand for."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import chain, groupby, pairwise

import numpy as np

from rock._data.kinds.single import BESIDE_TICKS, CODED, EMPTY, MISSING, TickBox
from rock._data.settings import CATEGORY, HELD_BACK, ITEM, LEFT_OUT, Column, amended
from rock._data.spelling import folded
from rock._data.values import Values
from rock._io.infer.binary_cells import holds_ticks, ticked
from rock._io.lines import Lines
from rock._io.recoding import recoded

_FEWEST_SKIPPING, _MOST_FILTER_VALUES, _JUDGED_COLUMNS = 10, 16, 300
_MOST_TICK_TEXTS, _FEWEST_TRANSLATED = 8, 3
_ODD_CELLS, _ODD_SHARE = 2, 0.05
"""A box may hold this many cells, or this share of its filled ones, that are not its tick."""
_EXPLAINED = 0.8
"""A filter accounts for this share of the rows without any tick."""
_BY_CHANCE = 1e-6
_ABRUPT = 10
"""Where all were asked, rows without a tick are not this many times as common as those with one."""


def own_tick(name: str, lines: Lines) -> str | None:
    """The option's text, if that is all that the column named after it holds."""
    text = _only_text(lines.column(name))
    label = lines.declared[name].label if name in lines.declared else None
    if text is None:
        return None
    option = re.compile(rf"(?<!\w){re.escape(folded(text))}\W*$")
    return text if option.search(folded(name)) or option.search(folded(label or "")) else None


def with_tick_boxes(columns: Mapping[str, Column], lines: Lines) -> dict[str, Column]:
    """Those of the columns, in the order of the file, that are tick boxes, pinned as such."""
    in_use = [column for column in columns.values() if column.role != LEFT_OUT]
    # Boxes that are ticked with their own numbers look like a scale, until one sees that none has two.
    scales = {c.battery for c in in_use if c.order and len(lines.column(str(c.name)).distinct) > 1} | {None}
    in_use = [c if c.battery in scales or not c.order else amended(c, order=None) for c in in_use]
    found: dict[str, Column] = {}
    translated = _translated(in_use, lines)
    for (_, kind), group in groupby(in_use, lambda c: (c.battery, _kind(c, lines, c.name in translated))):
        boxes = list(group)
        if kind is None or (len(boxes) == 1 and (kind == CODED or not _is_plainly_a_box(boxes[0], lines))):
            continue
        boxes = [amended(box, tick=_tick(box, lines), unticked=kind) for box in boxes]
        if kind == MISSING and len(boxes) > 1 and _was_put_to_some(boxes, lines.head):
            battery = boxes[0].battery or f"{boxes[0].name} to {boxes[-1].name}"
            boxes = [amended(box, unticked=BESIDE_TICKS, battery=battery) for box in boxes]
        found |= {str(box.name): box for box in boxes}
    return found


def _is_empty(name: str, lines: Lines) -> np.ndarray:
    return lines.grid.lexicon.words_in(lines.cells_of(name)) == 0


def _only_text(values: Values) -> str | None:
    """The one text of a column with blanks. A few odd cells, such as a test row's, do not count."""
    blanks = len(values) - values.filled
    if not blanks or not 0 < len(values.distinct) <= _MOST_TICK_TEXTS:
        return None
    text = values.commonest()[0][0]
    is_same = np.array([folded(other) == folded(text) for other in values.texts])
    # “Y” beside “Yes” is one tick, but as many “x” as “y” are two answers.
    has_initial = np.array([folded(other)[:1] == folded(text)[:1] for other in values.texts])
    if holds_ticks(values) and ticked(values).all() and values.share(has_initial) >= 4 / 5:
        return text
    odd = int(values.counts[~is_same].sum())
    # Beside a common code for no, the few other cells are the ticks.
    if odd and (~ticked(values) | (values.numbers < 0))[is_same].any():
        return None
    is_few = odd <= max(_ODD_CELLS, _ODD_SHARE * values.filled)
    return text if is_few and 4 * odd <= values.filled and 10 * odd <= blanks else None


def _translated(columns: Sequence[Column], lines: Lines) -> set[str]:
    """Boxes that hold their option in each respondent's language.

    Neighbours have no text in common and are blank on different rows, yet the text of one gives the other's.
    """

    def are_in_step(pair: tuple[str, str]) -> bool:
        one, other = map(lines.head.column, pair)
        if not all(1 < len(v.distinct) <= _MOST_TICK_TEXTS and not v.numeric_share for v in (one, other)):
            return False
        if not set(one.texts).isdisjoint(other.texts):
            return False
        both, either = (join(one.codes >= 0, other.codes >= 0) for join in (np.logical_and, np.logical_or))
        if both.sum() > _EXPLAINED * either.sum():
            return False
        pairs = np.unique(np.stack([one.codes[both], other.codes[both]]), axis=1)
        return 1 < pairs.shape[1] == len(set(pairs[0])) == len(set(pairs[1])) < both.sum() / 2

    found = set[str]()
    for in_step, pairs in groupby(pairwise(str(column.name) for column in columns), are_in_step):
        if in_step and len(names := set(chain(*pairs))) >= _FEWEST_TRANSLATED:
            found |= names
    return found


def _tick(column: Column, lines: Lines) -> str:
    values = recoded(column, lines)
    return "1" if 1 in values.numbers and _only_text(values) is None else values.commonest()[0][0]


def _kind(column: Column, lines: Lines, is_translated: bool) -> str | None:
    """Which cells would mean no, if the column could be a tick box."""
    if column.role not in (CATEGORY, HELD_BACK, ITEM) or column.order or column.is_personal:
        return None
    name, values = str(column.name), recoded(column, lines)
    if (
        column.battery
        and len(values.distinct) == 2
        and values.numbers.max() == 1
        and values.numbers.min() < 0
    ):
        return CODED
    text = values.texts[0] if is_translated and values.filled else _only_text(values)
    if (
        text is None
        or values.filled < lines.column(name).filled
        or text in dict(column.rename or ()).keys() - {"1"}
    ):
        return None
    says_yes = ticked(values)[values.texts.index(text)]
    if not says_yes and own_tick(name, lines) is None:
        return None
    if column.role == ITEM:
        return None if says_yes else MISSING
    # LimeSurvey leaves an unticked box empty, and writes N/A where it did not show the question.
    is_empty = _is_empty(name, lines.head)
    return EMPTY if 0 < is_empty.sum() < np.count_nonzero(lines.head.column(name).codes < 0) else MISSING


def _is_plainly_a_box(column: Column, lines: Lines) -> bool:
    """Alone, a column of one value may also be a question to which all gave the same answer."""
    return holds_ticks(recoded(column, lines)) or own_tick(str(column.name), lines) is not None


def _was_put_to_some(boxes: Collection[Column], lines: Lines) -> bool:
    """Whether those who ticked nothing never saw the list: they stand apart, or an answer tells them."""
    ticks = sum(TickBox.of(box).ticked_lines(recoded(box, lines)).astype(np.int32) for box in boxes)
    silent = np.asarray(ticks == 0)
    if not _FEWEST_SKIPPING <= silent.sum() < len(silent):
        return False
    if silent.sum() > _ABRUPT * max(1, int(np.count_nonzero(ticks == 1))) and silent.mean() < 1 - 1 / _ABRUPT:
        return True
    own = {box.name for box in boxes}
    first = min(lines.positions[str(name)] for name in own)
    for name in lines.names[max(0, first - _JUDGED_COLUMNS) : first + len(own) + _JUDGED_COLUMNS]:
        values = lines.column(name)
        if name in own or len(values.distinct) > _MOST_FILTER_VALUES:
            continue
        rows, ticking = (
            np.bincount(values.codes + 1, each, len(values.distinct) + 1) for each in (None, ~silent)
        )
        skipping = rows[ticking == 0].sum()
        if skipping >= _EXPLAINED * silent.sum() and silent.mean() ** skipping < _BY_CHANCE:
            return True
    return False
