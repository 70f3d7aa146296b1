"""Gives back the memory of closed tabs, whose sessions Streamlit holds for an hour or more."""

import ctypes
import gc
import platform
import sys
import threading
import weakref
from functools import cache

import streamlit as st

from rock._ui.state import Visit

GRACE_SECONDS = 60
"""Long enough for a dropped connection to return. After that, the data is read and clustered again."""

_M_ARENA_MAX = -8


@cache
def tune() -> None:
    """Call this once the libraries are loaded."""
    freeze_libraries()
    # glibc would give each thread a heap of its own, and each would keep what its largest run had used.
    if _has_glibc():
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 2)


def freeze_libraries() -> None:
    """Streamlit collects garbage after every run, and walking the libraries takes as long as a page.

    Pages load some of them late, so call this after each page too.
    """
    _freeze(len(sys.modules))


@cache
def _freeze(_modules: int) -> None:
    gc.collect()
    gc.freeze()


def watch(visit: Visit) -> None:
    """Call this as each run begins."""
    if visit.countdown:
        visit.countdown.cancel()
    _connection(id(visit), visit)


def _count_down(reference: "weakref.ref[Visit]") -> None:
    if visit := reference():
        visit.countdown = threading.Timer(GRACE_SECONDS, _give_back, (reference,))
        visit.countdown.daemon = True
        visit.countdown.start()


@st.cache_resource(scope="session", on_release=_count_down, show_spinner=False)
def _connection(identity: int, _visit: Visit) -> "weakref.ref[Visit]":
    """Streamlit releases this when the tab disconnects."""
    return weakref.ref(_visit)


def _give_back(reference: "weakref.ref[Visit]") -> None:
    if visit := reference():
        visit.let_go()
    gc.unfreeze()  # The first visitor's session was frozen with the libraries.
    gc.collect()
    gc.freeze()
    if _has_glibc():  # It keeps freed memory for later, unless it is asked for it.
        ctypes.CDLL(None).malloc_trim(0)


def _has_glibc() -> bool:
    return platform.libc_ver()[0] == "glibc"
