"""A file read as `rock.read` would read it, but one chunk of rows at a time."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from rock._base.errors import RockError
from rock._base.progress import report
from rock._data import limits
from rock._data.dataset import Dataset
from rock._data.notes import Note
from rock._data.settings import Settings, fingerprint
from rock._io import read
from rock._io.infer.rules import infer
from rock._io.infer.weights import check_has_weight
from rock._io.options import ReadOptions
from rock._io.reader import dataset_of, item_lookup, lookup_files, with_details
from rock._io.sales.joining import with_joined_weight
from rock._io.streaming.chunks import Chunks, gathered
from rock._io.streaming.sales import customers
from rock._io.streaming.sources import FEW_ROWS, CannotStream, check_streamable, is_compressed, open_source
from rock._io.streaming.spool import Spool

WHOLE_BYTES = 20_000_000
"""Smaller files are read whole, unless streaming is asked for."""

_USUAL_COMPRESSION = 8
_BLOCK_BYTES = 1 << 20


@dataclass(frozen=True)
class Reading:
    """How to read a file. `stream` None goes by its size. Temporary files go to `folder`."""

    settings: Settings
    stream: bool | None = None
    folder: Path | None = None
    classes: str | None = None
    whole_bytes: int = WHOLE_BYTES
    items: str | None = None
    join: str | None = None

    def whole(self, path: Path) -> Dataset:
        return read(path, self.settings, classes=self.classes, items=self.items, join=self.join)


@contextmanager
def opened(
    path: Path, reading: Reading, *, obstacle: str | None = None, fewest_rows: int = 0
) -> Iterator["Stream | Dataset"]:
    """A stream if the file is large and can be one, else the whole file.

    `obstacle` is the caller's own reason why it cannot be streamed. So is having no more than
    `fewest_rows`, which is its sample.
    """
    if not path.is_file() or not (is_large(path, reading) if reading.stream is None else reading.stream):
        yield reading.whole(path)
        return
    with Spool(reading.folder) as spool:
        try:
            if obstacle or reading.classes:
                raise CannotStream(obstacle or "its classes are joined from a second file")
            data = _streamed(path, reading, spool, fewest_rows)
        except CannotStream as error:
            data = _read_whole(path, reading, error.args[0])
        except OSError as error:
            raise RockError(f"Could not read {path}: {error.strerror or error}. Check the file.") from error
        yield data


def _streamed(path: Path, reading: Reading, spool: Spool, fewest_rows: int) -> "Stream | Dataset":
    if reading.settings.customer_column is not None:
        return _customers(path, reading, spool)
    if reading.items or reading.join:
        raise CannotStream("its rows are matched with a second file")
    stream = Stream(path, reading.settings, spool, fewest_rows)
    if len(stream) <= fewest_rows:
        raise CannotStream(FEW_ROWS)
    return stream


def _customers(path: Path, reading: Reading, spool: Spool) -> Dataset:
    """Only the lines are streamed. Their customers are all held."""
    files = lookup_files(reading.items, reading.join)
    options = ReadOptions(with_joined_weight(reading.settings, files), _digest(path))
    with ExitStack() as stack:
        source = open_source(path, options.settings, stack)
        dataset = customers(source, _unpacked_size(path), options, spool, path.name, item_lookup(files))
    parts = [options.digest.encode(), *(file.content for file in files), fingerprint(dataset.settings)]
    return replace(with_details(dataset, files), digest=hashlib.sha256(b"".join(parts)).hexdigest())


def _unpacked_size(path: Path) -> int:
    return path.stat().st_size * (_USUAL_COMPRESSION if is_compressed(path) else 1)


def _read_whole(path: Path, reading: Reading, reason: str) -> Dataset:
    if path.stat().st_size > limits.MOST_BYTES:
        raise RockError(
            f"{path.name} would have to be read whole, because ",
            reason,
            ", and it holds more than "
            f"{limits.MOST_BYTES / 1e6:,.0f} MB. Change that, or save a part of the file.",
        )
    dataset = reading.whole(path)
    return replace(dataset, notes=(Note("read whole", because=reason), *dataset.notes))


class Stream:
    """The rows of a file, in numbered chunks.

    Attributes
    ----------
    settings : complete, as in `Dataset.settings`.
    starts : the position of each chunk's first row, and last the number of rows.
    notes : what was assumed or left out. Each chunk has further notes of its own.
    """

    def __init__(self, path: Path, settings: Settings, spool: Spool, fewest_rows: int = 0) -> None:
        check_streamable(settings.layout)
        self.path, self._digest = path, _digest(path)
        options = ReadOptions(settings, self._digest)
        with ExitStack() as stack:
            source = open_source(path, options.settings, stack, fewest_rows)
            self._chunks = Chunks(source, spool, options.settings.stated("skip_rows") or 0)
        sketch = self._chunks.sketch(options.settings.stated("footer_rows") or 0)
        self._plan = plan = infer(replace(source.parsed, grid=sketch), options, self._chunks)
        self._lines, self.settings, self.notes = plan.lines, plan.settings, list(plan.notes)
        self.starts = list(plan.starts)
        check_has_weight(settings, self.settings.weight is not None)

    def __len__(self) -> int:
        return self.starts[-1]

    @property
    def numbers(self) -> list[int]:
        """The chunks that hold any row."""
        return np.flatnonzero(np.diff(self.starts)).tolist()

    def chunk(self, number: int) -> Dataset:
        return dataset_of(self._plan, self._lines.of(self._chunks[number]), self.path.name)

    def take(self, rows: np.ndarray) -> Dataset:
        """The rows at rising positions, named by their numbers in the whole file unless they have ids."""
        grid = gathered(
            lambda n: self._lines.of(self._chunks[n]).grid, self.starts, rows, "Drawing the sample"
        )
        dataset = dataset_of(self._plan, replace(self._lines, grid=grid, totals=None), self.path.name)
        digest = hashlib.sha256(self._digest.encode() + fingerprint(self.settings))
        has_ids = any(column.name == self.settings.id_column for column in dataset.columns)
        names = dataset.row_names if has_ids else pd.Index(rows + 1).astype("str")
        return replace(dataset, digest=digest.hexdigest(), row_names=names)


def is_large(path: Path, reading: Reading) -> bool:
    try:
        return _unpacked_size(path) > reading.whole_bytes
    except OSError:  # Reading it says why.
        return False


def _digest(path: Path) -> str:
    digest, size = hashlib.sha256(), path.stat().st_size
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            report("Checking the file", file.tell() / size)
            digest.update(block)
    return digest.hexdigest()
