"""Refuses work that would not fit, before anything is allocated."""

import math

import psutil

from rock._base.errors import RockError

_USABLE_SHARE = 0.8


def usable_bytes() -> int:
    return int(psutil.virtual_memory().available * _USABLE_SHARE)


def check_pairs_fit(rows: int, bytes_per_pair: float, what: str, *, most_rows: float = math.inf) -> None:
    """For work that holds `bytes_per_pair` × rows² bytes and handles at most `most_rows`."""
    usable = usable_bytes()
    fitting = int(min(most_rows, math.sqrt(usable / bytes_per_pair)))
    if rows > fitting:
        round_size = fitting - fitting % 10 ** max(0, len(str(fitting)) - 2)
        raise RockError(
            f"{what} of {rows:,} rows needs about {bytes_per_pair * rows**2 / 1e9:,.1f} GB of memory, "
            f"and {usable / 1e9:,.1f} GB are free. At most {fitting:,} rows can be merged at once here. "
            f"Cluster a sample and label the rest: a sample size of {round_size:,} would fit."
        )
