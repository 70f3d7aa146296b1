"""Text with a separator between the cells, in lines of any lengths."""

import csv
import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rock._base.errors import RockError
from rock._base.progress import report
from rock._data import limits
from rock._data.settings import Settings
from rock._io.formats.parsed import Parsed
from rock._io.formats.separators import find_separator
from rock._io.grid import LINES, TEXT, Grid, grid_of_blocks

_BLOCK_CHARACTERS = 1 << 21
_BLOCK_CELLS = 200_000
_STAGE = "Reading the file"
EXCEL_HINT = re.compile(r'"?sep=([^\n"])"?[,;\t]*\n')

Blocks = Iterator[tuple[pa.Array, np.ndarray]]


def recognises(text: str) -> bool:
    return True


def parse(text: str, settings: Settings) -> Parsed:
    _check_line_lengths(text)
    separator, first_line = settings.stated("separator"), 1
    if hint := EXCEL_HINT.match(text):
        text, separator, first_line = text[hint.end() :], separator or hint[1], 2
    separator = separator or find_separator(text, settings.separator)
    text = without_formulas(text, separator, settings)
    return Parsed(split(text, separator, first_line), storage={"separator": separator})


def without_formulas(text: str, separator: str, settings: Settings) -> str:
    """``="007"`` is how some tools keep Excel from changing a cell. Saved settings may expect it as it is."""
    if '="' not in text:
        return text
    if any(str(own).startswith('="') for c in settings.columns for own in (c.name, *(c.spellings or ()))):
        return text
    mark = re.escape(separator)
    cell = rf'(?m)(?<![^\n{mark}])(?:=("[^"\n]*")|"="("[^"\n]*")"")(?={mark}|$)'
    return re.sub(cell, r"\1\2", text)


def split(text: str, separator: str, first_line: int = 1) -> Grid:
    """Whole lines, each ended by a line feed, to cells. A space stands for any run of white space."""
    if separator == " ":
        text = text.replace("\xa0", " ")
    blocks = _quoted_blocks if '"' in text else _plain_blocks
    return grid_of_blocks(blocks(text, separator, first_line))


def _check_line_lengths(text: str) -> None:
    start = 0
    while start + limits.LONGEST_LINE < len(text):
        if (end := text.rfind("\n", start, start + limits.LONGEST_LINE)) < 0:
            raise limits.long_line(1 + text.count("\n", 0, start))
        start = end + 1


def _plain_blocks(text: str, separator: str, first_line: int) -> Blocks:
    start = 0
    while start < len(text):
        report(_STAGE, start / len(text))
        end = text.find("\n", start + _BLOCK_CHARACTERS) + 1 or len(text)
        lines = pc.split_pattern(pa.array([text[start:end].removesuffix("\n")], TEXT), "\n").flatten()
        if separator == " ":
            cells = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
        else:
            cells = pc.split_pattern(lines, separator)
        yield cells, np.arange(len(lines)) + first_line
        start, first_line = end, first_line + len(lines)


def _quoted_blocks(text: str, separator: str, first_line: int) -> Blocks:
    lines = text.removesuffix("\n").split("\n")
    if separator == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    padded = separator == " " or re.search(f'(?m)(^|{re.escape(separator)}) +"', text) is not None
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=padded)
    records, numbers, cells, done = [], [], 0, 0
    try:
        for record in reader:
            if reader.line_num > done + 1 or (record and record[-1].endswith("\n")):
                _check_quotes_close(lines[done : reader.line_num], separator, done + first_line)
            records.append(record)
            numbers.append(done + first_line)
            cells, done = cells + len(record), reader.line_num
            if cells > _BLOCK_CELLS or done == len(lines):
                yield pa.array(records, LINES), np.array(numbers)
                report(_STAGE, done / len(lines))
                records, numbers, cells = [], [], 0
    except csv.Error as error:
        raise limits.long_cell(done + first_line) from error


def _check_quotes_close(lines: list[str], separator: str, line_number: int) -> None:
    """A cell may span lines, but a stray quotation mark must not swallow the lines after it."""
    tight = [re.sub(f'" +(?={re.escape(separator)}|$)', '"', line) + "\n" for line in lines]
    try:
        list(csv.reader(tight, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise RockError(
            f"A quotation mark on line {line_number:,} is never closed, so the file is cut off or the mark "
            'is stray. Close it or remove it; inside a quoted cell, write it twice ("").'
        ) from error
