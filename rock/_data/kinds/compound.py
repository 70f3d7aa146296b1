"""The kinds whose cells hold several things: the answers of a multi-select, or the letters of a sequence."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from rock._data import limits
from rock._data.kinds.base import Cells, Encoded, Exported, Summary
from rock._data.kinds.single import Nominal
from rock._data.notes import Note
from rock._data.schema import Attribute
from rock._data.spelling import folded
from rock._data.values import Coded, Values, coded

LIST_SEPARATOR, ESCAPED_SEPARATOR = "|", "\\|"
"""How a format that stores lists writes them as text."""
NO_SEPARATOR = "none"

_GROUPED_THOUSANDS = re.compile(r"(?<![\d,])\d{1,3}(,\d{3})+(?![\d,])")
_ENCLOSED = re.compile(r"\[(?![^\[]*\].*\[).*\]|\{(?![^{]*\}.*\{).*\}", re.DOTALL)
_QUOTED = re.compile(r"""(?<!\w)(['"])(.*?)\1(?!\w)""")
_HIDDEN = "\0"


@dataclass(frozen=True, kw_only=True)
class MultiSelect(Nominal, role="multi-select"):
    """Any number of answers in one cell.

    Attributes
    ----------
    separator : what stands between them, or ``none`` if each is one letter.
    brackets : the two that enclose a cell.
    pool : the column whose attribute takes these answers, along with those of other columns.
    options : the answers that hold the separator themselves.
    """

    separator: str = ";"
    brackets: str = ""
    pool: str = ""
    options: tuple[str, ...] = ()

    def split(self, values: Coded, markers: Collection[str]) -> tuple[np.ndarray, Coded]:
        """The line that gave each answer, and the answers as they were typed."""
        missing = {*markers, *(self.missing or ())}
        parts = [
            answers_in(unwrapped(text, self.brackets, self.separator), self.separator)
            for text in values.texts
        ]
        split = [
            [answer for answer in answers if answer not in missing]
            for answers in rejoined(parts, self.options, self.separator)
        ]
        answers = coded([answer for listed in split for answer in listed])
        sizes = np.array([len(listed) for listed in split], np.int64)
        per_line, firsts = values.spread(sizes, 0), values.spread(np.cumsum(sizes) - sizes, 0)
        limits.check_cells(int(per_line.sum()))
        lines = np.repeat(np.arange(len(per_line)), per_line)
        places = np.arange(len(lines)) + np.repeat(firsts - (np.cumsum(per_line) - per_line), per_line)
        repeats = None if values.repeats is None else values.repeats[lines]
        return lines, Coded(answers.codes[places], answers.distinct, repeats=repeats)

    def encode(self, cells: Cells) -> Encoded:
        lines, typed = self.split(cells.values, cells.markers)
        spelled, merges = self.spelled(typed)
        answers = self.renamed(spelled)
        summary = Summary.of(answers)._replace(missing=len(cells.values) - cells.values.filled)
        return Encoded(summary, {cells.name: cells.values}, several=(lines, answers), merges=merges)

    def attribute(self, name: str) -> Attribute:
        return Attribute(name, "set", missing_codes=self.missing or ())

    def exported(self, typed: Values, markers: Collection[str]) -> Exported:
        return None


@dataclass(frozen=True, kw_only=True)
class Sequence(Nominal, role="sequence"):
    """A run of `length` letters, as in DNA. Each position is an attribute, which a shorter run lacks."""

    length: int = 1

    def encode(self, cells: Cells) -> Encoded:
        values, length = cells.values, self.length
        limits.check_shape(len(values), length)
        letters = np.array(values.texts, f"U{length}").view(np.uint32).reshape(-1, length)
        points, found = np.unique(letters, return_inverse=True)
        symbols = [chr(point) for point in points]
        absent = np.array([symbol in cells.markers or symbol in "\0 " for symbol in symbols], bool)
        codes = np.where(absent[found], -1, found).astype(np.int32).reshape(letters.shape)
        alphabet, merges = self.spelled(coded(symbols))
        positions = {
            f"{cells.name} [{place:0{len(str(length))}}]": Coded(
                values.spread(np.append(alphabet.codes, np.int32(-1))[own], -1), alphabet.distinct
            )
            for place, own in enumerate(codes.T, 1)
        }
        longer = values.counts[np.array([len(text) > length for text in values.texts], bool)].sum()
        notes = (Note("cut sequences", cells.name, count=longer, length=length),) if longer else ()
        return Encoded(Summary.of(values), positions, positions, merges=merges, notes=notes)

    def exported(self, typed: Values, markers: Collection[str]) -> Exported:
        return None


def unwrapped(text: str, brackets: str, separator: str) -> str:
    """``{bus, tram}``, ``['bus']`` or ``[bus][tram]`` as a plain list."""
    if not brackets or len(text) < 2 or text[0] + text[-1] != brackets:
        return text
    inner = re.sub(rf"{re.escape(text[-1])}\W{{0,2}}?{re.escape(text[0])}", lambda _: separator, text[1:-1])
    return _QUOTED.sub(lambda found: found[2], inner)


def answers_in(text: str, separator: str) -> list[str]:
    """A separator inside brackets, or in ``1,000``, belongs to the answer. So does a bar written ``\\|``."""

    def hide(match: re.Match[str]) -> str:
        return match[0].replace(separator, _HIDDEN)

    if separator == NO_SEPARATOR:
        letters = text.rstrip(".")
        is_list = letters.isalpha() and (letters.isupper() or [*letters.upper()] == sorted(letters.upper()))
        return list(letters) if is_list else [text]  # A word such as "Other" is one answer.
    if separator in text:
        if separator == LIST_SEPARATOR:
            text = text.replace(ESCAPED_SEPARATOR, _HIDDEN)
        if "(" in text:
            text = re.sub(r"\([^()]*\)", hide, text)
        if separator == "," and not text.replace(",", "").isdigit():
            text = _GROUPED_THOUSANDS.sub(hide, text)
        if _ENCLOSED.fullmatch(text):
            return [answer.strip("'\"") for answer in answers_in(text[1:-1], separator)]
    return [answer for part in text.split(separator) if (answer := part.strip().replace(_HIDDEN, separator))]


def rejoined(split: list[list[str]], options: Collection[str], mark: str) -> list[list[str]]:
    """With the parts of each option as one answer again."""
    whole = {tuple(map(folded, answers_in(option, mark))): option for option in options}
    sizes = sorted({len(parts) for parts in whole if parts}, reverse=True)

    def answers(parts: list[str]) -> Iterator[str]:
        keys, at = tuple(map(folded, parts)), 0
        while at < len(parts):
            key = next((key for size in sizes if (key := keys[at : at + size]) in whole), None)
            yield parts[at] if key is None else whole[key]
            at += 1 if key is None else len(key)

    return [list(answers(parts)) for parts in split] if whole else split
