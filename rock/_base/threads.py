"""The threads of the linear algebra library, which would only get in the way. It imports no NumPy."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

_lock = threading.Lock()
_limits: list[Any] = []  # One for each fit under way. The first knows the program's own number of threads.


def use_one_blas_thread() -> None:
    """Call this before NumPy is loaded.

    ROCK runs its own tasks on all cores, and its matrices are small. OpenBLAS's further threads would
    only spin, and take a core from those tasks or from the browser.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The same within a user's program, which gets its threads back when the last fit has ended."""
    with _lock:
        _limits.append(_libraries().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _lock:
            _limits.pop().restore_original_limits()


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
