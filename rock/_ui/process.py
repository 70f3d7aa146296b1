"""Settings for a server process that runs a script on a new thread at every click."""

import ctypes
import gc
import platform
from functools import cache

_M_ARENA_MAX = -8


@cache
def settle() -> None:
    """Call this once the libraries are loaded."""
    # Streamlit collects garbage after every run, and walking the libraries takes as long as a page.
    gc.collect()
    gc.freeze()
    # glibc would give each thread a heap of its own, and each would keep what its largest run had used.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 2)
