"""Whether a line names the columns, and what their names then are."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from rock._data.lexicon import MARKER_LIKE
from rock._data.settings import DEFAULT_MISSING, MOST_HEADER_ROWS
from rock._io.grid import Grid
from rock._io.names import JOINER

UNLIKELY, VERY_UNLIKELY = 1e-2, 1e-3
"""Chances that a line of data would look so much like a header."""

_UNLIKELY_UNDER_GAPS = 0.1
_SURPRISE = 0.3
"""A new text counts as a name only in a column where a row brings one less often than this."""
_ASKED = 0.3
"""The share of a line's texts that read like questions, if it holds the wording."""
_MANY_NAMES = 8
_MOST_COPIES, _OF_ONE_KIND = 0.15, 0.8
_JUDGED_COLUMNS = 200
_FEW_NUMBERS = 12
_FEW_BASKETS = 10
_FEWEST_ROWS = 3
_MOSTLY = 0.9
_PHRASE = re.compile(r"(?!(in|per) )[^\W\d]+( [^\W\d]+)+|[A-Z][a-z]{4,}")
"""Words that, alone in their line, are more likely an answer than a unit."""
_TAG = re.compile(r"#[a-z]")
_NO_UNIT = ("-", "–", "—", "[-]", "(-)")
_TICKS = ("x", "X", "Y", "yes", "Yes", "✓", "✔")
_WORDS_OF_AN_OPTION = 3
_NO_NAMES = (*DEFAULT_MISSING, *MARKER_LIKE)
_UNNAMED = re.compile(r"Unnamed: \d+(_level_\d)?")
_NO_SUBQUESTION = ("", "Response", "Open-Ended Response")
_NUMBERED = re.compile(r"(\D*)(\d{1,9})")
_PLACE = re.compile(
    r"(?i)choice|rank|pref|priorit|(?<![a-z])(first|second|third|1st|2nd|3rd)(?![a-z])|^q(uestion)?[ _]?\d"
)
_BASKET_HEADING = re.compile(r"(?i)(item|product|basket|article|transaction|purchase|tag)(s|\(s\))?")


@dataclass(frozen=True)
class Votes:
    """How many columns take a line for names and for data, and the chance of the former in a line of data."""

    names: int
    data: int
    chance: float
    over_numbers: int
    """Of the votes for names, those for a text over numbers or dates."""


def votes_on_first(grid: Grid) -> Votes:
    """A name is a text that its column does not hold, where a new text would be a surprise."""
    lexicon, first, body = grid.lexicon, grid.words_of(0)[:_JUDGED_COLUMNS], grid.between(1)
    block = lexicon.word_of[body.sample().block(len(first))]
    copies = (block == first).all(axis=1)
    # Files that were joined end to end repeat their header now and then.
    block = block[~copies] if copies.sum() < _MOST_COPIES * len(block) else block
    is_marker = lexicon.among(["", *_NO_NAMES])
    is_mark = lexicon.numeric | lexicon.among(_TICKS)
    names, data, chance, over_numbers = 0, 0, 1.0, 0
    for word, column in zip(first, block.T, strict=True):
        values, counts = np.unique(column[~is_marker[column]], return_counts=True)
        if word == 0 or not len(values):
            continue
        novelty = (np.count_nonzero(counts == 1) + 0.5) / (counts.sum() + 1)
        kinds = [
            kind
            for kind in (lexicon.numeric, lexicon.dated)
            if counts[kind[values]].sum() > _OF_ONE_KIND * counts.sum()
        ]
        if word in values or is_marker[word]:
            # A tick box exports its own label as its only value.
            data += len(values) > 1 or counts[0] == len(column) or bool(is_mark[word])
        elif kinds and not kinds[0][word]:
            names, chance, over_numbers = names + 1, chance / (counts.sum() + 1), over_numbers + 1
        elif novelty < _SURPRISE and not (kinds and len(values) > _FEW_NUMBERS):
            names, chance = names + 1, chance * novelty
        elif kinds:
            data += 1
        elif len(values) > _FEWEST_ROWS and _heads_codes(lexicon.texts(np.append(word, values))):
            names += 1
    return Votes(names, data, chance, over_numbers)


def new_share(grid: Grid) -> float:
    """Of the first line's texts, the share that no other line holds."""
    words, times = np.unique(grid.words_of(0)[grid.words_of(0) > 0], return_counts=True)
    return float(np.mean(grid.uses[words] == times))


def has_header(grid: Grid) -> bool | None:
    """For a file with columns; None if nothing speaks either way."""
    votes, texts = votes_on_first(grid), grid.texts_of(0)
    width = int(np.median(grid.reach[1:])) if len(grid) > 1 else 0
    is_sparse_row = grid.filled[0] <= width / 2 and new_share(grid) <= 1 / 2
    if grid.reach[0] == 1 < width or grid.filled[0] == 1 < width - 1 or is_sparse_row:
        return False
    if votes.names > votes.data or (counts_up(texts) and new_share(grid) > 0) or _heads_an_index(grid):
        return True
    filled, firsts = [text for text in texts if text], grid.between(0, _FEW_NUMBERS).column(0)
    ids = grid.lexicon.texts(grid.lexicon.words_in(firsts))
    is_numbered = len(ids) > _FEWEST_ROWS and all(any(map(str.isdigit, text)) for text in ids)
    has_blanks = "" in texts[1:width] or grid.reach[0] < grid.reach.max()
    is_odd = grid.lexicon.numeric[grid.words_of(0)].any() or len(set(filled)) < len(filled) or has_blanks
    return False if votes.data or is_odd or is_numbered else None


def spans_header(grid: Grid) -> bool:
    """Whether the first line holds questions over several columns each, which the next leaves unclear."""
    names = grid.texts_of(1)[: grid.reach[1]]
    is_unclear = "" in names[grid.extent[0].min() :] or len(set(names)) < _MOSTLY * len(names)
    is_label = grid.text_of(0).split()[0].endswith(":")
    return bool(
        1 < grid.filled[0] < len(names) and is_unclear and not is_label and has_header(grid.between(1))
    )


def header_depth(grid: Grid) -> int:
    """Survey tools put sub-questions, wordings or their own ids on further lines."""
    for depth in range(1, min(MOST_HEADER_ROWS, len(grid) - 1)):
        votes = votes_on_first(grid.between(depth))
        under_gaps = grid.filled[depth - 1] < grid.reach[depth] and grid.words_of(depth)[0] == 0
        sure = (
            votes.chance < _UNLIKELY_UNDER_GAPS
            if under_gaps
            else votes.chance < VERY_UNLIKELY and _is_wording(grid.between(depth), votes)
        )
        sure = sure and votes.data <= votes.names / _MANY_NAMES
        if not (sure or _holds_units(grid.between(depth)) or (depth == 1 and spans_header(grid))):
            return depth
    return min(MOST_HEADER_ROWS, max(1, len(grid) - 1))


def names_items(texts: Sequence[str]) -> bool:
    """``item 1, item 2``: the columns are places in a basket."""
    return (
        sum(bool(_BASKET_HEADING.fullmatch(text.rstrip("0123456789").rstrip(" _.#-"))) for text in texts) > 1
    )


def names_places(texts: Sequence[str]) -> bool:
    """``first choice, second choice`` or ``Q1, Q2``: places matter, as they would not in a basket."""
    return sum(bool(_PLACE.search(text)) for text in texts) > 1


def baskets_have_header(grid: Grid, *, by_name_only: bool = False) -> bool:
    """A line of texts that no basket holds: ``item 1, item 2``, or one cell or a full line of surprises."""
    words = grid.words_of(0)[grid.words_of(0) > 0]
    if _heads_an_index(grid):
        return True
    if len(grid) < 2 or (grid.uses[words] > 1).any():
        return False
    texts = grid.lexicon.texts(words)
    widest = grid.reach[0] >= grid.reach.max()
    if any(map(_BASKET_HEADING.fullmatch, texts)):
        return True
    if by_name_only:
        return False
    if widest and counts_up(texts, least=2) and not counts_up(grid.texts_of(1), least=2):
        return True
    novelty = (np.count_nonzero(grid.uses[1:] == 1) - len(words) + 0.5) / (grid.filled[1:].sum() + 1)
    if len(words) == 1:
        # It may be a rare item, unless it is also written as no item is: with a capital, or in letters.
        start = r"^\p{Lu}" if texts[0][0].isupper() else r"^\pL"
        is_unlike = np.flatnonzero(grid.lexicon.matching(start) & (grid.uses > 0)).tolist() == [words[0]]
        return bool(is_unlike and len(grid) > _FEW_BASKETS and novelty * np.mean(grid.filled == 1) < UNLIKELY)
    return bool(widest and novelty ** len(words) < VERY_UNLIKELY)


def header_names(rows: Sequence[Sequence[str]]) -> list[str]:
    """One name for each column, which may be blank or repeated."""
    cleaned = [["" if _UNNAMED.fullmatch(text) else " ".join(text.split()) for text in row] for row in rows]
    pairs = list(zip_longest(cleaned[0], cleaned[1] if len(rows) > 1 else [], fillvalue=""))
    if not any(lower and not upper for upper, lower in pairs):
        return [upper for upper, _ in pairs]
    names, question = [], ""
    for upper, lower in pairs:
        question = upper or question
        names.append(upper if lower in _NO_SUBQUESTION else JOINER.join(filter(None, [question, lower])))
    return names


def wordings(rows: Sequence[Sequence[str]], *, are_questions: bool) -> dict[int, str]:
    """By position, what a second line says of each column, unless the names have taken it in."""
    names, labels = header_names(rows), {}
    for position, (name, text) in enumerate(zip(names, header_names(rows[1:2] or [[]]), strict=False)):
        text = text.removesuffix(" - Selected Choice").replace(" - Selected Choice - ", " - ")
        if text in (*_NO_SUBQUESTION, *_NO_UNIT) or name.endswith(text):
            continue
        # A unit or a lone option means little without the name.
        stands_alone = " " not in name and (are_questions or " " in text)
        labels[position] = (
            text if stands_alone or len(text.split()) > _WORDS_OF_AN_OPTION else f"{name} ({text})"
        )
    return labels


def _heads_codes(texts: Sequence[str]) -> bool:
    """As ``id`` stands over ``R_101`` and ``R_102``: only the first has no digit."""
    first, *others = (any(map(str.isdigit, text)) for text in texts[:_FEW_NUMBERS])
    return not first and all(others)


def _heads_an_index(grid: Grid) -> bool:
    """``,0,1,2`` over a first column that is never empty, as pandas writes unnamed columns."""
    texts = grid.texts_of(0)
    numbered = len(texts) > 2 and texts == ["", *map(str, range(len(texts) - 1))]
    return numbered and bool(grid.column(0)[1:].all())


def _is_wording(grid: Grid, votes: Votes) -> bool:
    """One odd row is new in every column too. Questions are longer or tagged, or stand over numbers."""
    texts = [text for text in grid.texts_of(0) if text]
    asked = np.mean(
        [len(text.split()) > 2 or text.endswith(("?", "}")) or _TAG.match(text) is not None for text in texts]
    )
    are_many = votes.names >= _MANY_NAMES and not grid.lexicon.numeric[grid.words_of(0)].all()
    return votes.names >= 2 and bool(asked > _ASKED or votes.over_numbers or are_many)


def _holds_units(grid: Grid) -> bool:
    """The first line has nothing but dashes, and texts that stand alone over columns of numbers."""
    lexicon, words, body = grid.lexicon, grid.words_of(0)[:_JUDGED_COLUMNS], grid.between(1).sample()
    is_dash, is_marker = lexicon.among(_NO_UNIT), lexicon.among(["", *_NO_NAMES])
    is_unit = (words > 0) & ~is_dash[words]
    if len(body) < _FEWEST_ROWS or len(words) < 2 or (lexicon.numeric | is_marker)[words[is_unit]].any():
        return False
    if grid.filled[0] == 1 and _PHRASE.fullmatch(grid.text_of(0)):
        return False
    block = lexicon.word_of[body.block(len(words))]
    filled = np.count_nonzero(~is_marker[block], axis=0)
    over_numbers = np.count_nonzero(lexicon.numeric[block], axis=0) > _MOSTLY * filled
    is_own = over_numbers & (block != words).all(axis=0)
    if is_unit.any():
        return bool(is_own[is_unit].all())
    # Dashes alone may be a row without answers, unless it also lacks a text that every row has.
    return bool(is_own[words > 0].all() and ((words == 0) & ~over_numbers & (filled == len(body))).any())


def counts_up(texts: Sequence[str], least: int = 3) -> bool:
    """``0, 1, 2``, ``V1, V2, V3`` or years, perhaps beside a name or two."""
    texts = [text for text in texts if text]
    numbered = [match for text in texts if (match := _NUMBERED.fullmatch(text))]
    if len(numbered) < max(least, len(texts) - 2) or len({match[1] for match in numbered}) > 1:
        return False
    numbers = np.array([int(match[2]) for match in numbered])
    steps = np.diff(numbers)
    years = numbers.min() >= 1900 and numbers.max() < 2100 and ((steps > 0).all() or (steps < 0).all())
    return bool(years or (steps == 1).all())
