"""Runs a parser in a process of its own, which is watched.

A damaged SPSS file can crash its parser, and a small workbook can make its parser ask for all memory.
Neither can be seen beforehand or caught, and either would end the dashboard for every visitor.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, TypeVar, cast

import psutil

from rock._base.errors import RockError
from rock._base.memory import usable_bytes
from rock._base.progress import report
from rock._io.failures import CALAMINE, refusal
from rock._io.formats import parsers

Result = TypeVar("Result")

_WATCH_SECONDS = 0.02
_LEAST_SECONDS = 30
_SLOWEST_BYTES_PER_SECOND = 100_000
_MOST_IDLE_BYTES = 200_000_000
_ABORTED = (-signal.SIGABRT, 0xC0000409)
"""The status of an abort, and on Windows that of the fast failure by which Rust aborts."""
_DENIED_MEMORY = (parsers.OUT_OF_MEMORY, -9, 0xC0000017)
"""Besides the parser's own word: killed by the system, and Windows' STATUS_NO_MEMORY."""
_NO_MEMORY = "ReadstatError: Unable to allocate memory"


class _Worker:
    def __init__(self) -> None:
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
        self.process = psutil.Popen(
            [sys.executable, "-P", parsers.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment,
        )

    def ask(self, name: str, arguments: tuple[Any, ...]) -> Any:
        pickle.dump((name, arguments), self.process.stdin)
        self.process.stdin.flush()
        return pickle.load(self.process.stdout)

    def usage(self) -> tuple[int, float]:
        """Bytes of memory and seconds of processor time."""
        with suppress(psutil.Error):
            # On Windows, a virtual environment's Python is a launcher with the real one as its child.
            family = [self.process, *(self.process.children() if psutil.WINDOWS else ())]
            return sum(p.memory_info().rss for p in family), sum(sum(p.cpu_times()[:2]) for p in family)
        return 0, 0.0

    def stop(self) -> None:
        with suppress(psutil.Error):
            self.process.kill()
        with suppress(OSError), self.process:
            pass  # Leaving the block closes the pipes and waits.


# Starting a worker takes longer than reading a usual file, so one is kept for the next, by the id of
# the process that it serves: a fork must not share it.
_idle: dict[int, _Worker] = {}


def isolated(
    parser: Callable[..., Result], data: bytes, *arguments: Any, kind: str, library: str, most_bytes: int
) -> Result:
    """``parser(data, *arguments)``, for a function of `parsers`. `kind` is what messages call the file."""
    most_bytes = min(most_bytes, usable_bytes())
    worker = _idle.pop(os.getpid(), None)
    if worker is None or worker.process.poll() is not None:
        worker = _Worker()
    memory_before, seconds_before = worker.usage()
    most_seconds = seconds_before + _LEAST_SECONDS + len(data) / _SLOWEST_BYTES_PER_SECOND
    with ThreadPoolExecutor(1) as pool:
        try:
            answer = pool.submit(worker.ask, parser.__name__, (data, *arguments))
            while not wait([answer], _WATCH_SECONDS).done:
                report("Reading the file", 0)
                memory, seconds = worker.usage()
                if memory - memory_before > most_bytes:
                    raise _too_large(kind, most_bytes)
                if seconds > most_seconds:
                    raise refusal(kind, library, f"no end after {seconds - seconds_before:,.0f} seconds")
            try:
                result, failure = answer.result()
            except (EOFError, OSError, pickle.UnpicklingError) as error:
                status = worker.process.wait()
                # Rust aborts when it is refused memory, and only the workbooks' parser is in Rust.
                if status in _DENIED_MEMORY or (status in _ABORTED and library == CALAMINE):
                    raise _too_large(kind, most_bytes) from error
                raise refusal(kind, library, f"it crashed with status {status}") from error
            if failure is not None:
                raise (
                    _too_large(kind, most_bytes) if failure == _NO_MEMORY else refusal(kind, library, failure)
                )
        except BaseException:
            worker.stop()
            raise
    if worker.usage()[0] > _MOST_IDLE_BYTES or _idle.setdefault(os.getpid(), worker) is not worker:
        worker.stop()
    return cast(Result, result)


def _too_large(kind: str, most_bytes: int) -> RockError:
    return RockError(
        f"This {kind} unpacks to more than the {most_bytes / 1e6:,.0f} MB of memory that it may take here. "
        "It may repeat a long text, or have a stray cell far from its data. "
        "Save the data alone, as CSV or Parquet."
    )


@atexit.register
def _stop_idle() -> None:
    if worker := _idle.pop(os.getpid(), None):
        worker.stop()
