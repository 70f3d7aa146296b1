"""Shortens the labels of items where a survey's questions are whole sentences."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple

from rock._base.bidi import without_overrides
from rock._base.wording import shortened

_IS, _SUBQUESTION = " = ", " – "
_LEAST_FOR_ATTRIBUTE, _LEAST_FOR_STEM = 14, 30
# How survey tools join a grid's question and one of its rows: “Q – row”, “Q - row”, “Q [row]”.
_GRID_ROW = re.compile(r"(?P<stem>.{12,}?)(?: [–-] (?P<dashed>.+)| \[(?P<bracketed>.+)\])")


class GridRow(NamedTuple):
    stem: str
    own: str


def grid_rows(titles: Iterable[str]) -> dict[str, GridRow]:
    """The titles that share their opening question with another, each split into that and its own part."""
    rows = {
        title: GridRow(found["stem"], found["dashed"] or found["bracketed"])
        for title in titles
        if (found := _GRID_ROW.fullmatch(title))
    }
    stems = Counter(row.stem for row in rows.values())
    return {title: row for title, row in rows.items() if stems[row.stem] > 1}


def brief(label: str, most: int) -> str:
    """At most `most` characters. The value is spared longest, then a grid question's own part."""
    label = " ".join(without_overrides(label).split())
    if len(label) <= most:
        return label
    attribute, _, value = label.rpartition(_IS)
    is_tick_box = attribute.endswith(_SUBQUESTION + value) and not value.isdecimal()  # It repeats its name.
    if not attribute or is_tick_box:
        return _brief_attribute(attribute or label, most)
    value = shortened(value, most - len(_IS) - min(len(attribute), _LEAST_FOR_ATTRIBUTE))
    return _brief_attribute(attribute, most - len(_IS) - len(value)) + _IS + value


def briefs(labels: Iterable[str], most: int) -> list[str]:
    """Each label shortened. Those that would read alike lose the words that they share instead."""
    labels = list(labels)
    short = [brief(label, most) for label in labels]
    alike: dict[str, list[int]] = {}
    for place, text in enumerate(short):
        alike.setdefault(text, []).append(place)
    for places in alike.values():
        if len({labels[place] for place in places}) > 1:
            words = [labels[place].split() for place in places]
            start = max(0, len(shared_start(words)) - 1)
            for place, own in zip(places, words, strict=True):
                rest = " ".join(own[start:])
                short[place] = f"… {brief(rest, most - 2)}" if start else shortened(rest, most)
    return short


def shared_start(texts: list[list[str]]) -> list[str]:
    """The words with which all of them begin."""
    return [words[0] for words in takewhile(lambda words: len(set(words)) == 1, zip(*texts, strict=False))]


def _brief_attribute(name: str, most: int) -> str:
    if len(name) <= most:
        return name
    question, _, part = re.sub(r" \[([^][]+)\]$", rf"{_SUBQUESTION}\1", name).rpartition(_SUBQUESTION)
    if not question:
        return _by_words(name, most)
    if (room := most - len(part) - len(_SUBQUESTION)) < _LEAST_FOR_STEM:
        return _by_words(part, most)
    # A grid's question ends with instructions, so it is cut at its end.
    asked, mark, _ = question.partition("?")
    stem = textwrap.shorten(question if len(question) <= room else asked + mark, room, placeholder="…")
    return stem + _SUBQUESTION + part


def _by_words(text: str, most: int) -> str:
    """Loses its middle, and no word is left in halves if that can be helped."""
    if len(text) <= most:
        return text
    start, end = text[: (most - 1) // 2 + 1], text[-(most // 2) :]
    head, tail = start.rpartition(" ")[0], end.partition(" ")[2]
    return f"{head}… {tail}" if head and tail else shortened(text, most)
