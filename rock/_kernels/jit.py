"""The decorator of every compiled function."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first call, release the interpreter lock, and keep the result on disk.

    numba notices edits only in a kernel's own file, so keep a kernel and its callees together.
    """
    try:
        return numba.njit(function, nogil=True, error_model="numpy", cache=True)
    except RuntimeError:  # No cache folder is writable.
        return numba.njit(function, nogil=True, error_model="numpy")
