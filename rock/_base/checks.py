"""Parameter checks whose messages name the parameter, the value and what is allowed."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

from rock._base.errors import RockError


def check_integer(name: str, value: Any, low: int, high: int | None = None) -> int:
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not whole or value < low or (high is not None and value > high):
        allowed = f"of at least {low:,}" if high is None else f"from {low:,} to {high:,}"
        raise RockError(f"{name} must be a whole number {allowed}, not {value!r}.")
    return int(value)


def check_number(name: str, value: Any, low: float, high: float = math.inf, *, strict: bool = False) -> float:
    """With `strict`, the bounds themselves are refused."""
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not (math.isfinite(number) and (low < number < high if strict else low <= number <= high)):
        if math.isinf(high):
            allowed = f"above {low:g}" if strict else f"of at least {low:g}"
        else:
            allowed = f"above {low:g} and below {high:g}" if strict else f"from {low:g} to {high:g}"
        raise RockError(f"{name} must be a number {allowed}, not {value!r}.")
    return number


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    if not any(value is choice or (isinstance(value, str) and value == choice) for choice in choices):
        raise RockError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def check_switch(name: str, value: Any) -> bool:
    if not (isinstance(value, bool) or getattr(value, "dtype", None) == "bool"):
        raise RockError(f"{name} must be True or False, not {value!r}.")
    return bool(value)
