"""Codes and words that stand for "not asked" or "no answer", known by the rows that hold them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice

import numpy as np

from rock._data.settings import Column
from rock._data.values import Values
from rock._io.infer.scale_words import worded_scale
from rock._io.lines import Lines
from rock._io.recoding import recoded

_MARKER = re.compile(
    r"(?i)#?n/a|n\.a\.|nan|#?null!?|<na>|\.|--?|not asked|skipped|übersprungen|omitid[oa]|\((跳过|空)\)"
)
"""What programs write for nothing. Lone columns have no rows to compare with."""
_NOTHING = re.compile(r"(?i)(none|never|no|not at all|nothing|nie|keine|nein|jamais|aucun|non|nunca|nada)\.?")
_MOST_VALUES, _COMMONEST, _MOST_STEPS = 30, 3, 10
_FEWEST_COLUMNS, _FEWEST_ROWS, _FEWEST_CELLS = 3, 5, 60
_SLIPS = 0.02
"""The share of rows that may hold a value in one column of its block, and an answer in another."""
_LOOKED_BACK = 3
_VARIED = 0.1
"""Those who were asked give answers that do not follow from each other in this share of the rows."""


def not_asked(columns: Mapping[str, Column], lines: Lines) -> dict[str, set[str]]:
    """For some columns, the values that are no answers."""
    found: dict[str, set[str]] = defaultdict(set)
    holders: dict[str, dict[str, tuple[Values, int, int]]] = defaultdict(dict)
    cells = {name: recoded(column, lines.head) for name, column in columns.items()}
    for name, column in columns.items():
        values = cells[name]
        if markers := _markers(recoded(column, lines)):
            found[name] |= markers
        for at, text, count in _candidates(values):
            holders[text][name] = (values, at, count)
    for text, held in holders.items():
        is_step = (
            len(own.distinct) <= _MOST_VALUES and text in worded_scale(own.texts)
            for own, _, _ in held.values()
        )
        if len(held) >= _FEWEST_COLUMNS and not _NOTHING.fullmatch(text) and not all(is_step):
            for name in _in_blocks(text, held, cells):
                found[name].add(text)
    return {name: texts for name, texts in found.items() if texts}


def _candidates(values: Values) -> Iterator[tuple[int, str, int]]:
    """Any word, and any number beyond the others. Amounts of 0 go together too, so a 0 needs a scale."""
    if len(values.distinct) <= 2:
        return
    places = np.argsort(-values.counts)[:_COMMONEST].tolist() if len(values.distinct) > _MOST_VALUES else None
    numbers, counts = values.numbers.tolist(), values.counts.tolist()
    answers = [number for number in numbers if number > 0]
    low, high = min(answers, default=0), max(answers, default=0)
    is_scale = low == 1 and 2 < high == len(answers) <= _MOST_STEPS
    for at in places or range(len(numbers)):
        if numbers[at] == 0:
            fits = not answers or (is_scale and counts[numbers.index(1)] < 0.6 * (values.filled - counts[at]))
        else:
            fits = not 0 < numbers[at] < high or numbers[at] > len(answers)
        if fits:
            yield at, values.texts[at], counts[at]


def _markers(values: Values) -> set[str]:
    """A dash is an answer beside a plus."""
    if values.numeric_share == 1:
        return set()
    common = values.first_texts(_MOST_VALUES) if len(values.distinct) <= _MOST_VALUES else None
    texts = common or [values.texts[at] for at in np.flatnonzero(np.isnan(values.numbers))[:1_000]]
    markers = {text for text in texts if _MARKER.fullmatch(text)}
    others = [text for text in texts if text not in markers]
    if len(values.distinct) - len(markers) < 2 or any(text.strip("+") == "" for text in others):
        return {marker for marker in markers if len(marker) > 2}
    return markers


def _in_blocks(
    text: str, held: Mapping[str, tuple[Values, int, int]], cells: Mapping[str, Values]
) -> list[str]:
    """The columns in which one value fills a block for the same rows, or for those and more."""
    holders, asked = {}, {}
    for name, (values, at, _) in held.items():
        holders[name] = _bits(values.codes == at)
        asked[name] = (
            ~holders[name] if values.filled == len(values.codes) else _bits(values.codes >= 0) ^ holders[name]
        )

    def skips(name: str, other: str) -> bool:
        """Whether those who hold the value in the other column do so in this one."""
        slips, both = (holders[other] & asked[name]).bit_count(), (holders[other] & holders[name]).bit_count()
        if not both or slips > _SLIPS * both:
            return False
        # Nor is it just the answer that nearly everybody gives.
        return slips <= _SLIPS * (held[name][0].filled - held[name][2])

    blocks: list[list[str]] = []
    by_rows: dict[int, list[str]] = {}
    for name in (name for name, (_, _, count) in held.items() if count >= _FEWEST_ROWS):
        near = (b for b in blocks[-_LOOKED_BACK:] if skips(name, b[0]) and skips(b[0], name))
        if (block := by_rows.get(holders[name]) or next(near, None)) is None:
            blocks.append(block := [])
        by_rows[holders[name]] = block
        block.append(name)
    blocks = [
        block
        for block in blocks
        if len(block) >= _FEWEST_COLUMNS
        and (len(block) - 1) * held[block[0]][2] >= _FEWEST_CELLS
        and _are_questions([held[name] for name in block])
    ]
    blocks = [block for block in blocks if not _is_an_answer(text, held[block[0]][0], cells, len(blocks))]
    inside = [name for block in blocks for name in block]
    # A question within a routed part skips the same people, and some more. So does an extreme answer.
    largest = sorted(blocks, key=len)[-_MOST_VALUES:]
    within = [name for name in held.keys() - inside if any(skips(name, block[0]) for block in largest)]
    return inside + within if 2 * (len(inside) + len(within)) > len(held) else inside


def _is_an_answer(text: str, values: Values, cells: Mapping[str, Values], blocks: int) -> bool:
    """The healthy have no symptom at all, and enthusiasts agree with everything. They were asked."""
    if text in worded_scale(values.texts):
        return True
    at = values.texts.index(text)
    rows, number = values.codes == at, values.numbers[at]
    answering = (
        other
        for other in cells.values()
        if other.spread(np.array([own != text for own in other.texts], bool), False)[rows].mean() > 1 / 2
    )
    if len(list(islice(answering, _FEWEST_COLUMNS))) < _FEWEST_COLUMNS:
        return True
    if number < 0 or not (abs(values.numbers - number) == 1).any():
        return False
    # It goes on from the scale. That takes a second sign: another version, or the same scale without it.
    steps = set(values.texts) - {text}
    return (
        blocks < 2
        and sum(set(other.first_texts(_MOST_VALUES)) == steps for other in cells.values()) < _FEWEST_COLUMNS
    )


def _bits(rows: np.ndarray) -> int:
    return int.from_bytes(np.packbits(rows).tobytes())


def _are_questions(block: list[tuple[Values, int, int]]) -> bool:
    """Copies of one column hold every value in the same rows, and so does a cluster without any noise."""
    (first, at, _), varied = block[0], 0
    for values, _, _ in block[1:_MOST_VALUES]:
        asked = (first.codes != at) & (first.codes >= 0) & (values.codes >= 0)
        pairs = Counter(zip(first.codes[asked].tolist(), values.codes[asked].tolist(), strict=True))
        usual = [{pair[side]: n for pair, n in pairs.most_common()[::-1]} for side in (0, 1)]
        exceptions = asked.sum() - max(sum(each.values()) for each in usual)
        varied += exceptions >= max(_FEWEST_ROWS, _VARIED * asked.sum())
        if varied == _FEWEST_COLUMNS - 1:
            return True
    return False
