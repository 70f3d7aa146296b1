"""Counts, figures, shares and lists as they are written everywhere."""

from collections.abc import Sequence
from typing import Any, SupportsInt

from rock._base.bidi import without_overrides


def counted(count: SupportsInt, noun: str, plural: str = "") -> str:
    return f"{int(count):,} {noun if int(count) == 1 else plural or noun + 's'}"


def rounded(figures: Any, places: Any = 0) -> Any:
    """Half away from zero, as spreadsheets round. Takes a number, an array, a Series or a DataFrame.

    A figure that misses a half only by the error of floating point, as 0.145 does, counts as that half.
    """
    import numpy as np  # The command line prints its help without it.

    scaled = np.abs(figures) * 10.0**places
    slack = 1e-9 + np.minimum(scaled * 1e-15, 0.01)
    return np.copysign(np.floor(scaled + 0.5 + slack), figures) / 10.0**places + 0.0


def cleaned(figure: float) -> float:
    """Without the error of floating point, for a program that will do the rounding: 0.145, not 0.14499..."""
    return float(f"{figure:.13g}")


def fixed(figure: float, places: int = 0) -> str:
    """As in ``1,234.57``. Python's own formats would round a half to the even digit."""
    return f"{rounded(figure, places):,.{places}f}"


def percent(share: float, places: int | None = None) -> str:
    """Without `places`, rounding never claims all or none. A share of money can be negative, or over all."""
    if places is None:
        if 0 < abs(share) < 0.001 or 0 < abs(share - 1) < 0.001:
            return "<0.1%" if share < 0.5 else ">99.9%"
        places = 0 if share in (0, 1) or 0.01 <= share <= 0.99 else 1
    return f"{fixed(100 * share, places)}%"


def shortened(text: str, most: int = 60) -> str:
    """On one line, and cut in the middle: the names of a survey's columns often differ at the end."""
    text = " ".join(without_overrides(text).split())
    return text if len(text) <= most else f"{text[: most - most // 3 - 1]}…{text[-(most // 3) :]}"


def quoted(text: str) -> str:
    return f"“{shortened(text)}”"


def listed(phrases: Sequence[str], most: int = 5) -> str:
    shown = list(phrases[:most])
    if len(phrases) > most:
        shown.append(f"{len(phrases) - most:,} more")
    return "".join(shown) if len(shown) < 2 else f"{', '.join(shown[:-1])} and {shown[-1]}"


def named(names: Sequence[str], most: int = 5) -> str:
    return listed([*map(quoted, names[:most]), *names[most:]], most)


def lines_at(numbers: Sequence[int]) -> str:
    return f"line{'' if len(numbers) == 1 else 's'} {listed([*map(str, numbers)], 3)}"
