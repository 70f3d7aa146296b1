"""Refuses work that would not fit, before anything is allocated."""

import gc
import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

import psutil

from rock._base.errors import RockError

_USABLE_SHARE = 0.8
_ALWAYS_FITS = 30_000_000
"""Asking the system takes time, which small work need not spend."""

_NO_LIMIT = 2**62
_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")
# By controller, which is blank in version 2: the files of the limit and of the use, and the statistic
# of the file cache that the kernel would give up.
_GROUP_FILES = {
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def usable_bytes() -> int:
    """Of the least that the machine, a container and the process's own limit leave free."""
    free = min([psutil.virtual_memory().available, *_free_in_control_groups(), *_free_address_space()])
    return max(0, int(free * _USABLE_SHARE))


def fits(size: float) -> bool:
    return size <= _ALWAYS_FITS or size <= usable_bytes()


def how_many_fit(size: float, most: int) -> int:
    """Of up to `most` tasks that each hold `size` bytes. At least one."""
    return most if fits(most * size) else max(1, int(usable_bytes() / size))


def _free_in_control_groups() -> Iterator[int]:
    """Linux limits a container or a service by its control group, or by any group above that."""
    with suppress(OSError):
        for line in _OWN_GROUPS.read_text(errors="replace").splitlines():
            _, controller, path = line.split(":", 2)
            if controller not in _GROUP_FILES:
                continue
            limit, use, cache = _GROUP_FILES[controller]
            own = PurePosixPath(path.lstrip("/"))
            for group in (_GROUPS / controller / each for each in (own, *own.parents)):
                with suppress(OSError, ValueError):  # The group is out of sight, or its limit is "max".
                    if (allowed := int((group / limit).read_text())) >= _NO_LIMIT:
                        continue  # Its statistics are slow to read.
                    free = allowed - int((group / use).read_text())
                    statistics = dict(map(str.split, (group / "memory.stat").read_text().splitlines()))
                    yield free + int(statistics.get(cache, 0))


def _free_address_space() -> Iterator[int]:
    """As ``ulimit -v`` and batch systems limit it."""
    if psutil.LINUX:
        process = psutil.Process()
        if (limit := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            yield limit - process.memory_info().vms


def check_pairs_fit(rows: int, bytes_per_pair: float, what: str, *, most_rows: float = math.inf) -> None:
    """For work that holds `bytes_per_pair` × rows² bytes and handles at most `most_rows`."""
    if rows <= most_rows and fits(bytes_per_pair * rows**2):
        return
    usable = usable_bytes()
    fitting = int(min(most_rows, math.sqrt(usable / bytes_per_pair)))
    if rows > fitting:
        round_size = fitting - fitting % 10 ** max(0, len(str(fitting)) - 2)
        raise RockError(
            f"{what} of {rows:,} rows needs about {bytes_per_pair * rows**2 / 1e9:,.1f} GB of memory, "
            f"and {usable / 1e9:,.1f} GB are free. At most {fitting:,} rows can be merged at once here. "
            f"Cluster a sample and label the rest: a sample size of {round_size:,} would fit."
        )


@contextmanager
def collector_paused() -> Iterator[None]:
    """While many lasting objects are made, as for a wide table, the search for cycles only takes time."""
    if was_on := gc.isenabled():  # If not, another thread may turn it on before this one could turn it off.
        gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
