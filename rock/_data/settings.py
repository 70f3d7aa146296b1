"""Every choice about how a file is read."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """None leaves a choice to the reader."""

    class_column: str | int | None = None
    header: bool | None = None
    layout: str | None = None
