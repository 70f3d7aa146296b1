"""Titles above the data, and totals and notes below it. A line that could be either is data.

Above a header, no line is a row. Anywhere else a line is skipped only if it is unlike the rows and
also gives a sign: a comment mark, the wording of a remark or a total, a blank line that sets it apart, or
values that no row has.
"""

import re
from collections import Counter

import numpy as np

from rock._data.settings import DEFAULT_MISSING
from rock._io.grid import Grid
from rock._io.infer.header import has_header, spans_header
from rock._io.infer.shape import Shape

MOST_TITLE_LINES = 50
_MOST_FOOTER_LINES = 10
_FEWEST_ROWS = 2
_MOST_REMARK_CELLS = 3
_WORDS_OF_PROSE = 5
_ROWS_TO_JUDGE_BY, _JUDGED_CELLS = 20, 30
_MOSTLY = 0.9

_COMMENT = re.compile(r"(#+|//|%+|\|)( |$)")
_REMARK = re.compile(
    r"(?i)(sources?|notes?|n|base|date|title|report|filters?|quelle|fuente)( ?\w+)?\s?:|.*©|copyright\b"
    r"|.*\b(exported|generated|created|printed|downloaded|updated|prepared)( (on|by|at|from|with)\b|:| \d)"
    r"|end of (report|file|data|export)|\(?\d+ (rows?|records?|lines?|responses)\b"
)
TOTAL = re.compile(r"(?i)(grand |sub)?(totals?|sum|average|mean|summe|gesamt|totale?|totaal)( \w+)?:?")


def title_lines(grid: Grid, shape: Shape) -> int:
    """How many lines at the top stand apart from the data, whose shape is given."""
    if _has_columns(shape) and (above := lines_above_header(grid, shape)) is not None:
        return above
    judge, count = _Judge(grid, shape), 0
    while count < _most_titles(grid) and judge.is_unlike_rows(count):
        count += 1
    titles = next((line for line in range(count, 0, -1) if _is_parted(grid, line, line + 1)), 0)
    while titles < count and judge.is_marked(titles):
        titles += 1
    return titles


def footer_lines(grid: Grid, shape: Shape) -> int:
    """How many lines at the end are totals or notes."""
    judge, last = _Judge(grid, shape), len(grid) - 1
    most, count = min(_MOST_FOOTER_LINES, len(grid) - _FEWEST_ROWS), 0

    def sums_up(line: int) -> bool:
        return judge.is_total(line) or judge.is_no_person(line)

    while count < most and (sums_up(last - count) or judge.is_unlike_rows(last - count)):
        count += 1
    footer = next((n for n in range(count, 0, -1) if _is_parted(grid, last - n + 1, last - n)), 0)
    while footer < count and (sums_up(last - footer) or judge.is_marked(last - footer)):
        footer += 1
    return footer


def _has_columns(shape: Shape) -> bool:
    return not shape.is_baskets and shape.width > 1


def _most_titles(grid: Grid) -> int:
    return max(0, min(MOST_TITLE_LINES, len(grid) - _FEWEST_ROWS))


def lines_above_header(grid: Grid, shape: Shape) -> int | None:
    """The header is the first line that is well filled, or follows a blank one. None if there is none."""
    fullest, narrow, most = grid.filled[: 2 * MOST_TITLE_LINES].max(), 0, _most_titles(grid)
    while narrow < most and (
        grid.filled[narrow] <= max(1, fullest / 2)
        or _is_short(grid, narrow, shape)
        or _is_worded(grid, narrow)
    ):
        narrow += 1
    parted = [line for line in range(narrow + 1, most + 1) if _is_parted(grid, line, line + 1)][:1]
    # A header with many blank names is narrow itself.
    for line in [*parted, *range(narrow, max(-1, narrow - 3), -1)]:
        if grid.filled[line] == 1 or (line < narrow and _is_parted(grid, line + 1, line + 2)):
            continue
        verdict = has_header(grid.between(line))
        plainly_titles = line == narrow and (grid.filled[:line] == 1).all()
        if (verdict or (verdict is None and plainly_titles)) and not _holds_a_row(grid, line):
            is_spanned = line > 0 and not follows_blank(grid, line) and spans_header(grid.between(line - 1))
            return line - 1 if is_spanned else line
    return None


def _holds_a_row(grid: Grid, header: int) -> bool:
    """Whether the lines above a supposed header are rows, as most of their texts recur in their columns."""
    rows = grid.between(header + 1).sample()
    recurring = [
        word in rows.lexicon.words_in(rows.column(position))
        for line in range(header)
        for position, word in _cells(grid, line)
    ]
    return sum(recurring) > len(recurring) / 2


class _Judge:
    """Compares lines at the ends of a file with a sample of all its lines."""

    def __init__(self, grid: Grid, shape: Shape) -> None:
        self._grid, self._shape, self._sample = grid, shape, grid.sample()

    def is_unlike_rows(self, line: int) -> bool:
        grid, cells = self._grid, _cells(self._grid, line)
        (position, first), numeric = cells[0], grid.lexicon.numeric
        if numeric[first] or grid.lexicon.dated[first]:
            return False
        if _COMMENT.match(grid.text_of(line)) and _is_worded(grid, line):
            return self._shape.is_baskets or not self._has_usual_form(line, position, first)
        if not _has_columns(self._shape):
            # Baskets that are parted by spaces split a title into its words.
            texts = [word for _, word in cells if not numeric[word]]
            is_phrase = any(" " in text for text in grid.texts_of(line)) or self._shape.numeric > _MOSTLY
            return (is_phrase or _is_worded(grid, line)) and bool((grid.uses[texts] == 1).all())
        return (
            len(cells) <= max(1, min(_MOST_REMARK_CELLS, self._shape.width // 2))
            and not any(self._recurs(line, *cell) for cell in cells if not numeric[cell[1]])
            and not self._has_usual_form(line, position, first)
        )

    def is_marked(self, line: int) -> bool:
        """For a line that is unlike the rows."""
        grid, text = self._grid, self._grid.text_of(line)
        if _is_worded(grid, line):
            return True
        if not _has_columns(self._shape):
            return self._shape.numeric > _MOSTLY and " " in text and grid.reach[line] < grid.reach.max()
        is_prose = len(text.split()) >= _WORDS_OF_PROSE or (
            " " in text and _is_short(grid, line, self._shape)
        )
        # These are weak signs, so no fuller line may start in the same way.
        fuller = self._sample.where(self._sample.filled > grid.filled[line])
        position, word = _cells(grid, line)[0]
        texts = grid.lexicon.texts(np.append(word, grid.lexicon.words_in(fuller.column(position))))
        own, *others = (_form(each).replace("9", "a") for each in texts)
        return (is_prose or text[0] in "#%*|") and own not in others

    def is_total(self, line: int) -> bool:
        grid, ((position, label), *others) = self._grid, _cells(self._grid, line)
        if grid.uses[label] > 1 or not TOTAL.fullmatch(grid.lexicon.texts(np.array([label]))[0]):
            return False
        if not all(grid.lexicon.numeric[word] for _, word in others):
            return False
        if not others:
            is_plain = grid.text_of(line).casefold().rstrip(":").endswith("total")
            return is_plain and _has_columns(self._shape) and not self._has_usual_form(line, position, label)
        if not _has_columns(self._shape):
            return True
        # "Average" can be an answer, beside numbers like those of any row.
        is_usual = all(self._recurs(line, *cell) for cell in others)
        return not (is_usual and self._has_usual_form(line, position, label))

    def is_no_person(self, line: int) -> bool:
        """Where the rows keep to a few values or to numbers, it has others, as a line of means does."""
        if not _has_columns(self._shape) or len(self._sample) < _ROWS_TO_JUDGE_BY:
            return False
        if self._grid.reach[line] > self._shape.width:  # It is damaged, and the user must hear of that.
            return False
        lexicon, strange, usual, own_words = self._grid.lexicon, 0, 0, set()
        for position, word in _cells(self._grid, line)[:_JUDGED_CELLS]:
            others = self._others(line, position)
            if len(others) < _ROWS_TO_JUDGE_BY / 2:
                continue
            is_closed = np.count_nonzero(np.unique(others, return_counts=True)[1] == 1) < len(others) / 10
            if word in others or lexicon.among(DEFAULT_MISSING)[word]:
                usual += 1
            elif is_closed or (lexicon.numeric[others].all() and not lexicon.numeric[word]):
                strange += 1
                if not (lexicon.numeric[word] or lexicon.numeric[others].any()):
                    own_words.add(word)
            elif position == 0 and self._has_usual_form(line, position, word):
                return False  # It has an id.
            if usual > _MOST_REMARK_CELLS:
                return False
        # Another word for each question that is answered in words is an unusual person.
        return strange >= max(_MOST_REMARK_CELLS, 4 * usual) and len(own_words) < strange

    def _others(self, line: int, position: int) -> np.ndarray:
        """A column's words in the other lines."""
        words = self._sample.lexicon.words_in(self._sample.column(position))
        return words[(words > 0) & (self._sample.line_numbers != self._grid.line_numbers[line])]

    def _recurs(self, line: int, position: int, word: int) -> bool:
        return word in self._others(line, position)

    def _has_usual_form(self, line: int, position: int, word: int) -> bool:
        """As an id has among ids, or a name among names."""
        lexicon = self._grid.lexicon
        forms = Counter(map(_form, lexicon.texts(self._others(line, position))))
        return forms[_form(lexicon.texts(np.array([word]))[0])] > forms.total() / 4


def _form(text: str) -> str:
    """``R_12`` and ``#1024`` keep their punctuation and their digits' places. Sentences have one form."""
    if len(text.split()) >= _WORDS_OF_PROSE:
        return "prose"
    return re.sub(r"[^\W_]+", lambda run: "a" if run[0].isalpha() else "9", text)


def _cells(grid: Grid, line: int) -> list[tuple[int, int]]:
    """The position and the word of each filled cell."""
    words = grid.words_of(line)
    return list(zip(np.flatnonzero(words).tolist(), words[words > 0].tolist(), strict=True))


def _is_worded(grid: Grid, line: int) -> bool:
    """As a comment or a remark. A lone ``#`` before other cells is a column's name."""
    cells = grid.lexicon.texts(np.array([word for _, word in _cells(grid, line)]))
    if cells[0] == "#" and len(cells) > 1 and grid.lengths[line] == np.median(grid.lengths):
        return False
    return bool(_COMMENT.match(cells[0]) or _REMARK.match(" ".join(cells)))


def _is_short(grid: Grid, line: int, shape: Shape) -> bool:
    """It has fewer cells, empty ones included, than nearly every line."""
    return bool(shape.even >= _MOSTLY and grid.lengths[line] < shape.width)


def _is_parted(grid: Grid, line: int, inner: int) -> bool:
    """A blank line stands above `line`. That means nothing if one stands above the `inner` line too."""
    return follows_blank(grid, line) and not follows_blank(grid, inner)


def follows_blank(grid: Grid, line: int) -> bool:
    if not 0 < line < len(grid) or (step := grid.line_numbers[line] - grid.line_numbers[line - 1]) == 1:
        return False
    above = grid.lexicon.typed.take(grid.cells[grid.starts[line - 1] : grid.starts[line]])
    return bool(step > 1 + "".join(above.to_pylist()).count("\n"))
