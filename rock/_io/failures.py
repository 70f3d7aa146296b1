"""Tells a damaged file from a parser that fails on a sound one."""

import json
import lzma
import platform
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import metadata

from rock._base.errors import RockError
from rock._base.messages import Setting
from rock._base.wording import shortened

PYTHON, ARROW, CALAMINE, READSTAT, RDATA = "Python", "pyarrow", "python-calamine", "pyreadstat", "rdata"

_OF_BYTES = (EOFError, UnicodeDecodeError, json.JSONDecodeError, struct.error)
_OF_ARCHIVES = (zipfile.BadZipFile, zlib.error, lzma.LZMAError)
_BAD_INPUT = {
    PYTHON: r"(BadGzipFile|OSError): (?!\[)|RuntimeError: .*password|ValueError: negative seek",
    ARROW: r"(ArrowInvalid|OSError): (?!\[)|StopIteration",
    CALAMINE: r"(Calamine|Xml|Zip|Password)Error|WorksheetNotFound|BadZipFile|error: .*decompress",
    READSTAT: r"ReadstatError: (Unable to (read from|seek within) file|.*the expected (number|length))",
}
"""How each library reports bad input, as ``Type: message``. rdata has no error for it.

An OSError that starts with its number in brackets is the system's, not the parser's.
"""
_LIMITATION = re.compile(r"(?i)unsupported|not (yet )?(supported|implemented)")
_ENCODING = re.compile(r"ReadstatError: (Unable to convert string|.*unsupported character set)")
_LONGEST_ERROR = 200


@contextmanager
def damage_refused(kind: str, library: str = PYTHON) -> Iterator[None]:
    """Around a parser of this library. `kind` is what messages call the file."""
    try:
        yield
    except RockError:
        raise
    except MemoryError as error:
        raise RockError(f"This {kind} does not fit into the free memory. Save a part of it.") from error
    except (*_OF_BYTES, *_OF_ARCHIVES) as error:
        raise _damaged(kind) from error
    except Exception as error:
        raise refusal(kind, library, f"{type(error).__name__}: {error}") from error


def refusal(kind: str, library: str, error: str) -> RockError:
    """The file is blamed only for an error by which the library reports bad input."""
    if _ENCODING.match(error):
        return RockError(
            f"The text in this {kind} could not be decoded. Name its encoding, or another one",
            Setting("encoding"),
            ", such as utf-8, cp1251 or shift_jis.",
        )
    if library in _BAD_INPUT and re.match(_BAD_INPUT[library], error) and not _LIMITATION.search(error):
        return _damaged(kind)
    return RockError(
        f"This {kind} could not be read by {library} {_version(library)} "
        f"({shortened(error, _LONGEST_ERROR)}). If it opens in other programs, the fault is not the file's: "
        "save its data as plain CSV, or install the tested versions as the README says. If it does not, "
        "save or download it again."
    )


def _damaged(kind: str) -> RockError:
    return RockError(
        f"This {kind} is damaged, cut off or protected by a password. Save or download it again."
    )


def _version(library: str) -> str:
    with suppress(metadata.PackageNotFoundError):
        return platform.python_version() if library == PYTHON else metadata.version(library)
    return "(not installed)"
