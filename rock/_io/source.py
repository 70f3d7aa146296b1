"""A path or an upload to the bytes of one unpacked file."""

import bz2
import gzip
import io
import lzma
import os
import re
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rock._base.errors import RockError
from rock._base.progress import report
from rock._data import limits
from rock._io.failures import damage_refused

Source = str | os.PathLike[str] | bytes

ZIP = b"PK\x03\x04"
PACKERS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}
_STUDY_PART = "study.json"
_BLOCK_BYTES = 1 << 24
_NOT_ONE_LINE = b"\n\r\0[{"
"""Line ends, and the marks of binary formats and of JSON, which need none."""


def load(source: Source, name: str | None = None) -> tuple[bytes, str]:
    """The bytes as stored, and the file's name. Bytes are never taken for a path, nor is `name`."""
    if isinstance(source, bytes | bytearray | memoryview):
        limits.check_bytes(len(source))
        return bytes(source), re.split(r"[/\\]", name or "data")[-1]
    if not isinstance(source, str | os.PathLike):
        raise RockError(
            f"Expected a file's path, its bytes or a DataFrame, not {type(source).__name__}. "
            "A list of baskets goes straight to an estimator."
        )
    path = Path(source)
    try:
        limits.check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            return read_within_limit(file, unpacked=False), name or path.name
    except RockError:
        raise
    except (OSError, ValueError) as error:
        cause = (error.strerror if isinstance(error, OSError) else None) or error
        raise RockError(f"Could not open {path}: {cause}. Check the name.") from error


def unpack(data: bytes) -> bytes:
    for magic, opener in PACKERS.items():
        if re.match(magic, data):
            with damage_refused("compressed file"), opener(io.BytesIO(data)) as file:
                return read_within_limit(file, unpacked=True)
    return _unzip(data) if data.startswith(ZIP) else data


def _unzip(data: bytes) -> bytes:
    """The one file in an archive. A workbook is an archive too, and stays whole."""
    with damage_refused("workbook or archive"), zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_bytes(sum(part.file_size for part in archive.infolist()), unpacked=True)
        if _WORKBOOK_PARTS.intersection(archive.namelist()):
            return data
        files = [name for name in archive.namelist() if not re.search(r"/$|^__MACOSX/|\.DS_Store$", name)]
        # A study is then refused by its name, like any other kind of file.
        files = [_STUDY_PART] if _STUDY_PART in files else files
        if len(files) != 1:
            raise RockError(f"This archive holds {len(files):,} files. Unpack it, and open one of them.")
        with archive.open(files[0]) as file:
            return read_within_limit(file, unpacked=True)


def read_within_limit(file: Any, *, unpacked: bool) -> bytes:
    whole, unbroken = io.BytesIO(), 0
    while block := file.read(_BLOCK_BYTES):
        report("Unpacking the file" if unpacked else "Reading the file", whole.tell() / limits.MOST_BYTES)
        limits.check_bytes(whole.tell() + len(block), unpacked=unpacked)
        unbroken = 0 if any(mark in block for mark in _NOT_ONE_LINE) else unbroken + len(block)
        if unbroken > limits.LONGEST_LINE:
            raise limits.long_line(whole.getvalue().count(b"\n") + 1)
        whole.write(block)
    return whole.getvalue()
