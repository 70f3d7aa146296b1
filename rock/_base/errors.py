"""The one error and the one warning that users see."""

from collections.abc import Mapping
from typing import Any

from rock._base.messages import Message, Setting

_LONGEST_MESSAGE = 2_000
_KEPT_AT_EACH_END = 300


class RockError(ValueError):
    """A ValueError for a mistake in the data or the settings. The message names the cause and the remedy."""

    def __init__(self, *parts: str | Setting | Exception) -> None:
        super().__init__(Message(*parts))

    def __str__(self) -> str:
        return within_bounds(super().__str__())


class NoRowsError(RockError):
    """The file is empty, or has only a header."""


class Question(RockError):
    """The data can be read in several ways, and only the user knows which is right.

    `answers` has a short label for each, and the fields of `Settings` that state it. `previews` keeps what
    each would give, once that has been worked out.
    """

    def __init__(
        self, *parts: str | Setting | Exception, answers: Mapping[str, Mapping[str, Any]] | None = None
    ) -> None:
        super().__init__(*parts)
        self.answers = dict(answers or {})
        self.previews: dict[str, list[str]] = {}


class RockWarning(UserWarning):
    """A result was returned, but it is not quite what was asked for."""


def within_bounds(message: str) -> str:
    """A message that quotes a huge value keeps its cause, at the start, and its remedy, at the end."""
    if len(message) <= _LONGEST_MESSAGE:
        return message
    return f"{message[:_KEPT_AT_EACH_END]}…{message[-_KEPT_AT_EACH_END:]}"
