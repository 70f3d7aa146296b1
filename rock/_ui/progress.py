"""Long work on a page: a progress bar, a Stop button, and a message in place of a traceback."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

import streamlit as st

from rock._base.errors import RockError
from rock._base.progress import watch_progress
from rock._cluster.precompile import COMPILING, is_compiling, on_compiling
from rock._ui.messages import show_error
from rock._ui.text import literal

Result = TypeVar("Result")

_QUIET_SECONDS = 0.4
_UPDATE_SECONDS = 0.1


@contextmanager
def compiling_announced() -> Iterator[None]:
    """Each kernel is compiled when a page first needs it, and the page says so meanwhile."""
    slot = st.empty()
    with on_compiling(lambda sentence: slot.info(sentence, icon=":material/hourglass_top:")):
        yield
    slot.empty()


def attempt(
    key: str, request: object, work: Callable[[], Result], *, on_stop: Callable[[], None] | None = None
) -> Result | None:
    """Do `work`, or show why not and return None.

    `key` is unique on the page. Stopped work is not begun again until `request` changes or the user asks.
    A caller that gives `on_stop` sees to that itself.
    """
    stopped, mark = st.session_state.setdefault("stopped", {}), repr(request)
    slot = st.empty()
    if stopped.get(key) == mark:
        with slot.container(horizontal=True, vertical_alignment="center"):
            st.info("Stopped.", icon=":material/stop_circle:")
            st.button("Run again", key=f"again-{key}", on_click=stopped.pop, args=(key, None))
        return None
    stopped.pop(key, None)
    bar, due = None, time.monotonic() + _QUIET_SECONDS

    # Streamlit ends a script at its next call once a widget has changed, so updating the bar cancels.
    def show(stage: str, share_done: float) -> None:
        nonlocal bar, due
        if time.monotonic() < due:
            return
        if bar is None:
            row = slot.container(horizontal=True, vertical_alignment="bottom")
            bar = row.progress(0.0)
            row.button("Stop", key=f"stop-{key}", on_click=on_stop or partial(stopped.update, {key: mark}))
        bar.progress(share_done, literal(COMPILING if is_compiling() else stage))
        due = time.monotonic() + _UPDATE_SECONDS

    try:
        with watch_progress(show):
            outcome = work()
    except (RockError, MemoryError) as error:
        message = error if isinstance(error, RockError) else "Memory ran out. Try a smaller sample size."
        with slot:
            show_error(message)
        return None
    slot.empty()
    return outcome
