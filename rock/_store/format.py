"""What the stored formats share: the envelope, the checksum, the version and bounded, typed reading."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from types import UnionType
from typing import Any, Generic, TypeVar, get_args

import msgspec

from rock import __version__
from rock._base.errors import RockError
from rock._base.untrusted_json import NotJson, load_json

Body = TypeVar("Body")
Part = TypeVar("Part")

Migration = Callable[[Any], Any]
"""From one version's body to the next version's, both as plain JSON values."""

_MALFORMED = (KeyError, IndexError, TypeError, ValueError, OverflowError, AttributeError)


class Stored(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The base of a declared type. Give its fields no defaults, so that every value is written out."""


@dataclass(frozen=True)
class Format(Generic[Body]):
    """One kind of stored JSON document.

    `migrations` has one function for each earlier version, oldest first, and so gives the present number.
    A `sealed` document holds its body under `name`, beside a checksum. One that people may edit is not
    sealed, and has its body's fields beside the format number.
    """

    name: str
    declared: type[Body]
    migrations: Sequence[Migration]
    remedy: str
    title: str = ""
    """What a message calls a document, in the singular, if not by `name`."""
    sealed: bool = True

    @property
    def number(self) -> int:
        return len(self.migrations) + 1

    def write(self, body: Body, indent: int | None = None) -> bytes:
        plain = to_plain(body)
        if self.sealed:
            plain = {"written_by": __version__, "sha256": checksum(plain), self.name: plain}
        top = {self._key: self.number, **plain}
        separators = None if indent else (",", ":")
        return json.dumps(top, indent=indent, separators=separators, allow_nan=False).encode()

    def read(self, data: str | bytes) -> Body:
        """A document of this or any earlier version. Anything else raises `RockError`."""
        version, body = self._opened(data)
        with self.checking():
            for migrate in self.migrations[version - 1 :]:
                body = migrate(body)
        return self.convert(body, self.declared)

    def convert(self, plain: Any, declared: type[Part] | UnionType) -> Part:
        """Plain JSON values as a declared type."""
        with self.checking():
            return msgspec.convert(plain, declared, str_keys=True, dec_hook=_array)

    def load(self, data: str | bytes) -> Any:
        """Plain JSON values in bounded memory, for a part that is stored apart from its document."""
        try:
            return load_json(data, f"The {self._title}")
        except NotJson as error:
            raise self.damaged("it is cut off, or is not whole JSON") from error

    def damaged(self, cause: str) -> RockError:
        return RockError(f"The {self._title} is damaged: {cause.rstrip('.')}. {self.remedy}")

    @contextmanager
    def checking(self) -> Iterator[None]:
        """Around code that makes values from stored ones: what it cannot use is reported as damage.

        A `ValueError` gives its text as the cause, and a `RockError` passes unchanged.
        """
        try:
            yield
        except RockError:
            raise
        except KeyError as error:
            raise self.damaged(f"it lacks {error}") from error
        except (ValueError, msgspec.ValidationError) as error:
            cause = str(error).replace("`$.", "`")
            raise self.damaged(cause[:1].lower() + cause[1:]) from error
        except _MALFORMED as error:
            raise self.damaged("a part of it is missing or of the wrong kind") from error

    @property
    def _key(self) -> str:
        return f"rock_{self.name}"

    @property
    def _title(self) -> str:
        return self.title or self.name

    def _opened(self, data: str | bytes) -> tuple[int, Any]:
        foreign = RockError(f"This is not a saved ROCK {self._title}. {self.remedy}")
        try:
            top = self.load(data)
        except RockError as error:
            if isinstance(error.__cause__, NotJson) and self._key not in repr(data[:100]):
                raise foreign from error
            raise
        if not isinstance(top, dict) or type(version := top.pop(self._key, None)) is not int or version < 1:
            raise foreign
        if version > self.number:
            raise RockError(
                f"The {self._title} was saved by a newer ROCK (format {version}; this one reads "
                f"{self.number}). Upgrade ROCK to use it."
            )
        if not self.sealed:
            return version, top
        if top.get("sha256") != checksum(top.get(self.name)):
            raise self.damaged("its checksum does not match, so it was edited or changed in transit")
        return version, top.get(self.name)


def to_plain(stored: Any) -> Any:
    """A declared type as plain JSON values."""
    return msgspec.to_builtins(stored, str_keys=True, enc_hook=_listed)


def _listed(array: Any) -> Any:
    """JSON has no NaN or infinity. NumPy reads their names back as numbers."""
    import numpy as np  # Commands read settings before they need NumPy.

    if array.dtype.kind != "f" or (finite := np.isfinite(array)).all():
        return array.tolist()
    listed = np.array(array, object)
    listed[~finite] = array[~finite].astype(str)
    return listed.tolist()


def _array(declared: Any, plain: Any) -> Any:
    """`declared` is ``np.ndarray[Any, np.dtype[element]]``."""
    import numpy as np

    try:
        return np.array(plain, *get_args(get_args(declared)[1]))
    except OverflowError as error:
        raise ValueError("a number is too large") from error


def checksum(plain: Any) -> str:
    """Of the content and not of the bytes, so that other indents or line ends do no harm."""
    return hashlib.sha256(json.dumps(plain, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
