"""Bytes to text with one kind of line end."""

import io
import re
from typing import BinaryIO

from rock._base.errors import RockError
from rock._base.messages import Setting
from rock._data.notes import Note
from rock._data.settings import Settings
from rock._io.formats.refused import READABLE

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_JUDGED_CHARACTERS = 2_000
_BLOCK_BYTES = 1 << 20
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_LEGACY = (
    *(f"cp{page}" for page in (*range(1250, 1258), 874, 932, 949)),
    "gb18030",
    "big5",
    "euc-jp",
    "koi8-r",
)
_PRIOR = {"cp1252": 2}
"""A few Western accents fit several code pages about equally, and this one is by far the commonest."""


def encoding_of(file: BinaryIO, settings: Settings) -> str:
    """Judged by the first lines that are not plain ASCII, which would only drown the evidence.

    Saved settings pin theirs, for any file that is not Unicode.
    """
    if stated := settings.stated("encoding"):
        return str(stated)
    blocks = iter(lambda: file.read(_BLOCK_BYTES) + file.readline(_BLOCK_BYTES), b"")
    block = next((block for block in blocks if not _is_plain(block)), b"")
    lines = b"".join(line for line in block.splitlines(keepends=True) if not _is_plain(line))
    if not lines or _is_damaged_utf8(lines):
        return "utf-8"
    import chardet

    saved = [name for name in [settings.encoding] if name and not name.lower().startswith("utf")]
    candidates = [*_UNICODE, *(saved or _LEGACY)]
    guesses = chardet.detect_all(
        lines, ignore_threshold=True, include_encodings=candidates, compat_names=False
    )
    best = max(guesses, key=lambda guess: guess["confidence"] * _PRIOR.get(str(guess["encoding"]), 1))
    return best["encoding"] or "utf-8"


def _is_plain(data: bytes) -> bool:
    """In UTF-16, every other byte of English text is zero."""
    return data.isascii() and 4 * data.count(0) < len(data)


def _is_damaged_utf8(data: bytes) -> bool:
    """One stray byte rules UTF-8 out for chardet, and a code page would then garble every other line."""
    text = data.decode(errors="replace")
    return 0 < 5 * text.count("\ufffd") < len(text) - len(text.encode("ascii", "ignore"))


def decode(data: bytes, settings: Settings, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the encoding that gave it."""
    encoding = encoding or encoding_of(io.BytesIO(data), settings)
    text = _decode_as(data, encoding)
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n"), encoding


def encoding_notes(encoding: str, settings: Settings) -> tuple[Note, ...]:
    is_plain = settings.stated("encoding") or encoding.startswith("utf")
    return () if is_plain else (Note("encoding", encoding=encoding),)


def _decode_as(data: bytes, encoding: str) -> str:
    try:
        _check_is_text(data[: 4 * _JUDGED_CHARACTERS].decode(encoding, "replace")[:_JUDGED_CHARACTERS])
        text = data.decode(encoding)
        text.encode()
    except RockError:
        raise
    except UnicodeError as error:
        start = error.start if isinstance(error, UnicodeDecodeError | UnicodeEncodeError) else 0
        line = data.count(b"\n", 0, start) + 1
        raise RockError(
            f"Line {line:,} is not {encoding} text. Correct it, or name the file's encoding",
            Setting("encoding"),
            ", such as cp1252, cp850 or shift_jis.",
        ) from error
    except (LookupError, ValueError) as error:
        raise RockError(
            f"There is no encoding called {encoding!r}. Names look like utf-8, cp1251 or shift_jis."
        ) from error
    return text


def _check_is_text(start: str) -> None:
    if len(_CONTROL.findall(start)) > len(start) // 40 + 1:
        raise RockError(
            f"This is a binary file of a kind that cannot be read. Save it as {READABLE}. "
            "If it is text, name its encoding",
            Setting("encoding"),
            ", such as utf-16-le.",
        )
