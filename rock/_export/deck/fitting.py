"""How much room text needs, in points. The reader's fonts are unknown, so the estimates are generous."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from rock._export.pages import Cell, Table

LINE, PADDING = 1.22, 6
"""A line's height as a multiple of the size, and the room at each side of a cell's text."""

# Chinese, Japanese and Thai have no spaces, and break between letters.
_UNSPACED = "\u0e00-\u0eff\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"
_WORD = re.compile(rf"[{_UNSPACED}][，。、？！：；）”]* *|[^ {_UNSPACED}]+ *")  # noqa: RUF001
_SQUARE, _BOLD, _WIDEST_WORD, _LABELS, _USUAL_FIGURE = 1.12, 1.08, 0.5, 0.36, 110


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class Font(NamedTuple):
    """`stretch` is how much wider than Arial it is."""

    size: float
    stretch: float = 1.0

    @property
    def bold(self) -> "Font":
        return Font(self.size, self.stretch * _BOLD)

    def width(self, text: str) -> float:
        """Chinese and the like are square in any font, and the punctuation beside them widens too."""
        return self.size * sum(
            _SQUARE if (own := _letter(each)) is None else own * self.stretch for each in text
        )

    def lines(self, text: str, width: float) -> int:
        lines, used = 1, 0.0
        for word in _WORD.findall(text):
            if used and used + self.width(word.rstrip()) > width + 0.01:
                lines, used = lines + 1, 0
            used += self.width(word)
        return lines

    def height(self, text: str, width: float) -> float:
        return self.lines(text, width) * self.size * LINE

    def longest_word(self, text: str) -> float:
        return max((self.width(word.rstrip()) for word in _WORD.findall(text)), default=0)

    def clipped(self, text: str, width: float, height: float) -> str:
        """The last resort: an ellipsis ends a word that would break, and a text that would overflow."""
        words = _WORD.findall(text)
        for place, word in enumerate(words):
            if self.width(word.rstrip()) > width + 0.01:
                room = width - self.width("…")
                ends = range(min(len(word), int(width)), 0, -1)
                words[place] = next((word[:n] for n in ends if self.width(word[:n]) <= room), "") + "… "
        while len(words) > 1 and self.height("".join(words), width) > height + 0.01:
            keep = min(len(words) - 2, len(words) * 19 // 20)
            words = [*words[:keep], "…"]
        return "".join(words).rstrip()


class Grid(NamedTuple):
    """A table's measures. `heading` is the height of its headings, and `rows` that of each row."""

    font: Font
    widths: list[float]
    heading: float
    rows: list[float]
    is_too_wide: bool
    cuts_words: bool

    @property
    def height(self) -> float:
        return self.heading + sum(self.rows)


def marked(cell: Cell) -> str:
    return cell.text if cell.colour is None else f"■\u00a0{cell.text}"


def grid(table: Table, font: Font, width: float, *, fill: bool = True) -> Grid:
    """As a browser sets a table, but with figures equally wide. Without `fill` it may be narrower."""
    bold, least, most, longest = font.bold, [], [], 0.0
    for place, column in enumerate(zip(*table.rows, strict=True)):
        heading = marked(table.headings[place]) if table.headings else ""
        texts = [marked(cell) for cell in column]
        measure = bold.width if table.has_figures(place) else bold.longest_word
        word = max(bold.longest_word(heading), *map(measure, texts))
        longest = max(longest, word)
        least.append(min(word, _WIDEST_WORD * width) + 2 * PADDING)
        wanted = min(bold.width(heading), _USUAL_FIGURE + bold.width(heading) / 8 if place else width)
        most.append(max(least[-1], max(wanted, *map(bold.width, texts)) + 2 * PADDING))
    figures = [place for place in range(len(least)) if table.has_figures(place)]
    for widths in (least, most) if fill and figures else ():
        widest = max(widths[place] for place in figures)
        if widths is most or sum(widths) + sum(widest - widths[place] for place in figures) < 0.8 * width:
            widths[:] = [widest if place in figures else own for place, own in enumerate(widths)]
    # Labels get their width before headings do: a heading that wraps costs one line, and they cost many.
    least[0] = max(least[0], min(most[0], _LABELS * width, 0.9 * width - sum(least[1:])))
    if sum(most) <= width:
        widths = [own * width / sum(most) for own in most] if fill else most
    elif sum(least) >= width:
        widths = [own * width / sum(least) for own in least]
    else:
        part = (width - sum(least)) / (sum(most) - sum(least))
        widths = [low + part * (high - low) for low, high in zip(least, most, strict=True)]

    def height(cells: Sequence[Cell], *, is_heading: bool = False) -> float:
        return PADDING + max(
            (bold if is_heading or cell.strong else font).height(marked(cell), own - 2 * PADDING)
            for cell, own in zip(cells, widths, strict=True)
        )

    top = height(table.headings, is_heading=True) if table.headings else 0
    return Grid(
        font, widths, top, list(map(height, table.rows)), sum(least) > width, longest > _WIDEST_WORD * width
    )


@cache
def _letter(letter: str) -> float | None:
    """As a share of the size. None for a square one."""
    if unicodedata.category(letter) in ("Mn", "Cf"):
        return 0
    if unicodedata.east_asian_width(letter) in "WF":
        return None
    if letter in "…—@W■▲▼ЖФШЩЮ":
        return 1
    if letter in " \u00a0ijlftI.,:;!'’|/":
        return 0.29
    if letter in "r()-“”":
        return 0.38
    if letter in "mwM%жфшщыю":
        return 0.87
    return 0.73 if letter.isupper() else 0.57 if letter.isascii() else 0.59
