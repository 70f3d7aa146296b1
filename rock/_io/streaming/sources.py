"""A delimited or Parquet file to grids of cells, a few megabytes at a time."""

import codecs
import io
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO, TypeVar

from rock._base.errors import RockError
from rock._base.messages import Setting
from rock._base.parallel import run_tasks, thread_count
from rock._base.progress import part_of
from rock._data import limits
from rock._data.notes import Note
from rock._data.settings import Settings
from rock._io import formats
from rock._io.failures import damage_refused
from rock._io.formats import delimited, parquet
from rock._io.formats.parsed import Parsed
from rock._io.formats.refused import check_not_refused
from rock._io.formats.separators import find_separator
from rock._io.formats.text import decode, encoding_notes, encoding_of
from rock._io.grid import Grid, grid_of_lines
from rock._io.source import PACKERS
from rock._io.summary import LAYOUT_NAMES

CHUNK_BYTES = 1 << 21
FEW_ROWS = "all its rows fit in the sample"
START_BYTES = 1 << 23
"""The separator is judged by this much of the file."""

_COLUMNS_OF_A_USUAL_CHUNK, _LARGEST_CHUNK = 1_000, 10
# Far beyond the longest cell, so a quotation mark that is still open by then is a stray one.
_LONGEST_RECORD = 1 << 24

Result = TypeVar("Result")
Piece = tuple[float, Callable[[], Grid]]
"""The share of the file that has been read, and the call that parses the part just read."""


@dataclass(frozen=True)
class TextBlock:
    """Whole lines of delimited text. Calling it parses them."""

    text: str
    separator: str
    first_line: int

    def __call__(self) -> Grid:
        return delimited.split(self.text, self.separator, self.first_line)

    @property
    def n_lines(self) -> int:
        return self.text.count("\n")

    @property
    def is_plain(self) -> bool:
        """Whether any parser of CSV finds the same cells. Ours lets spaces pad a quoted cell."""
        is_padded = '"' in self.text and (f'{self.separator} "' in self.text or '\n "' in self.text)
        return self.separator.isascii() and self.separator != " " and not is_padded


class CannotStream(Exception):
    """The file has to be read whole. The message ends the sentence "It is read whole, because ..."."""


def check_streamable(layout: str | None) -> None:
    if layout in ("long", "series"):
        raise CannotStream(f"a row of {LAYOUT_NAMES[layout]} is spread over the file")


class Source(ABC):
    """`parsed` has what the format says of the file, without any cells."""

    parsed: Parsed

    @abstractmethod
    def pieces(self) -> Iterator[Piece]: ...

    def parse(self, then: Callable[[Grid], Result]) -> Iterator[Result]:
        """``then(grid)`` for each chunk, in order and on all cores."""
        pieces = self.pieces()
        while batch := list(islice(pieces, 2 * thread_count())):
            with part_of("Reading the file", round(batch[0][0] * 1000), 1000):
                done = run_tasks(lambda piece: then(piece[1]()), batch, "")
            yield from done


def open_source(path: Path, settings: Settings, stack: ExitStack, fewest_rows: int = 0) -> Source:
    """Text of no more than `fewest_rows` lines is not worth a first pass."""
    stored = stack.enter_context(path.open("rb"))
    opener = _unpacker(stored)
    file = stack.enter_context(opener(stored)) if opener else stored
    with damage_refused("compressed file"):
        start = file.read(START_BYTES)
    if not start:
        raise CannotStream("it is empty")
    if parquet.recognises(start) and not opener:
        return _Parquet(stored, settings, path)
    check_not_refused(start)
    if any(kind.recognises(start) for kind in (parquet, *formats.BINARY_FORMATS)):
        raise CannotStream("only delimited text and Parquet can be streamed")
    size = path.stat().st_size
    # Unpacking a whole file just to find its first accent would take too long.
    with io.BytesIO(start) if opener else path.open("rb") as judged:
        encoding = encoding_of(judged, settings)
    text = _Text(file, start, settings, lambda: stored.tell() / size, encoding)
    if _has_at_most(fewest_rows, start, file):
        raise CannotStream(FEW_ROWS)
    file.seek(0)
    return text


def _chunk_bytes(columns: int) -> int:
    """Each column costs time in each chunk, so wide lines come in larger ones."""
    return CHUNK_BYTES * min(max(1, columns // _COLUMNS_OF_A_USUAL_CHUNK), _LARGEST_CHUNK)


def _has_at_most(lines: int, start: bytes, file: BinaryIO) -> bool:
    block, ends, size = start, 0, 0
    while block and ends <= lines and size <= limits.MOST_BYTES:
        ends, size = ends + max(block.count(b"\n"), block.count(b"\r")), size + len(block)
        with damage_refused("compressed file"):
            block = file.read(CHUNK_BYTES)
    return not block and ends < lines


def is_compressed(path: Path) -> bool:
    with path.open("rb") as file:
        return _unpacker(file) is not None or parquet.recognises(file.read(8))


def _unpacker(file: BinaryIO) -> Callable[..., BinaryIO] | None:
    start = file.read(16)
    file.seek(0)
    return next((opener for magic, opener in PACKERS.items() if re.match(magic, start)), None)


class _Parquet(Source):
    def __init__(self, file: BinaryIO, settings: Settings, path: Path) -> None:
        self._file = parquet.ParquetFile(file, settings, path)
        self.parsed = self._file.parsed

    def pieces(self) -> Iterator[Piece]:
        for done, batch in self._file.batches(_chunk_bytes(len(self.parsed.names or ()))):
            yield done / self._file.rows, partial(self._file.grid_of, batch, done + 1)


class _Text(Source):
    def __init__(
        self,
        file: BinaryIO,
        start: bytes,
        settings: Settings,
        share: Callable[[], float],
        encoding: str | None = None,
    ) -> None:
        text, self._encoding = decode(_whole_characters(start), settings, encoding)
        text = text.replace("\0", "")
        if next(kind for kind in formats.TEXT_FORMATS if kind.recognises(text)) is not delimited:
            raise CannotStream("only delimited text and Parquet can be streamed")
        self._hint = hint = delimited.EXCEL_HINT.match(text)
        self._separator = (
            settings.stated("separator") or (hint and hint[1]) or find_separator(text, settings.separator)
        )
        self._file, self._share, self._line, self._settings = file, share, 1, settings
        self._chunk_bytes = _chunk_bytes(text.count(self._separator) // (text.count("\n") + 1))
        notes = encoding_notes(self._encoding, settings)
        storage = {"separator": self._separator, "encoding": self._encoding}
        self.parsed = Parsed(grid_of_lines([]), storage=storage, notes=notes)

    def pieces(self) -> Iterator[Piece]:
        records, rest, first_line = _records(self._separator), "", 1
        for block in self._blocks():
            text = rest + block
            if first_line == 1:
                text = text.lstrip("\ufeff")
                if self._hint and text.startswith(self._hint[0]):
                    text, first_line = text[self._hint.end() :], 2
            end = text.rfind("\n") + 1
            if '"' in text and len(rest) < _LONGEST_RECORD:
                end = records.match(text).end()  # type: ignore[union-attr]
            if end:
                yield self._share(), self._block(text[:end], first_line)
            rest = text[end:]
            first_line = self._line - rest.count("\n")
            if len(rest) > limits.LONGEST_LINE:
                raise limits.long_line(first_line)
        if rest := rest.rstrip("\x1a"):
            yield 1.0, self._block(rest, first_line)

    def _block(self, text: str, first_line: int) -> TextBlock:
        text = delimited.without_formulas(text, self._separator, self._settings)
        return TextBlock(text, self._separator, first_line)

    def _blocks(self) -> Iterator[str]:
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(self._encoding)(), translate=True)
        nulls, data = 0, b"?"
        while data:
            with damage_refused(f"file, after line {self._line - 1:,},"):
                data = self._file.read(self._chunk_bytes)
            try:
                text = decoder.decode(data, final=not data)
            except UnicodeDecodeError as error:
                line = self._line + error.object.count(b"\n", 0, error.start)
                raise RockError(
                    f"Line {line:,} is not {self._encoding} text. Name the file's encoding",
                    Setting("encoding", "cp1252"),
                    ", or correct that line.",
                ) from error
            if "\0" in text:
                nulls, text = nulls + text.count("\0"), text.replace("\0", "")
            self._line += text.count("\n")
            yield text
        if nulls:
            note = Note("null characters", count=nulls)
            self.parsed = replace(self.parsed, notes=(note, *self.parsed.notes))


def _whole_characters(start: bytes) -> bytes:
    """Cut where no character is split: at a multiple of four, after a line end, a space or a comma."""
    if len(start) < START_BYTES:
        return start
    return start[: next((end for end in range(len(start), 0, -4) if start[end - 1] <= ord("/")), None)]


def _records(separator: str) -> re.Pattern[str]:
    """Matches as many whole lines of cells as there are. A quoted cell may hold line breaks."""
    marks = " \t" if separator == " " else re.escape(separator)
    # Groups are atomic, and not possessive, since Python before 3.11.5 misplaces the end of a possessive one.
    cell = rf'(?: *+"(?>(?:[^"]++|"")*)"|(?! *"))[^{marks}\n]*+'
    return re.compile(rf"(?>(?:(?>{cell}(?:[{marks}]{cell})*)\n)*)")
