"""Long work on a page: one bar with a Stop button, and a message in place of a traceback.

The bar is always on the page, and the browser shows it whenever a run lasts. So it also serves work that
reports nothing, and callbacks, which run before anything is drawn. Any click ends the running script at its
next Streamlit call, which updating the bar is. Stop only sees to it that the work is not begun again.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import streamlit as st

from rock._base.errors import RockError
from rock._base.progress import watch_progress
from rock._cluster.precompile import COMPILING, is_compiling, on_compiling
from rock._ui.messages import notify, show_error
from rock._ui.text import literal

Result = TypeVar("Result")

_QUIET_SECONDS = 0.4
_UPDATE_SECONDS = 0.2
_BAR, _RUNNING, _STOPPED = "progress bar", "running work", "stopped"
_WORKING = "Working"


@dataclass(frozen=True)
class _Work:
    """An action has no `on_stop`: nothing begins it again. Its title shows at once, as a download's does."""

    title: str
    on_stop: Callable[[], object] | None = None
    is_announced: bool = False


def draw_bar() -> None:
    """Call this at the same place in each run."""
    if (work := st.session_state.pop(_RUNNING, None)) and work.is_announced and not work.on_stop:
        notify(f"{work.title} was stopped.")
    with st.container(key="progress", horizontal=True, vertical_alignment="bottom", border=True, wrap=False):
        st.session_state[_BAR] = st.progress(0.0, _WORKING)
        st.button("Stop", key="stop", on_click=_stop)


def compiling_announced() -> AbstractContextManager[None]:
    """Each kernel is compiled when a page first needs it, and the bar says so meanwhile."""
    return on_compiling(partial(_show, 0.0))


def action(title: str = "") -> AbstractContextManager[None]:
    """Around what a callback computes, before it changes anything. `title` completes "… was stopped"."""
    return _watched(_Work(title, is_announced=bool(title)))


def attempt(
    key: str,
    request: object,
    work: Callable[[], Result],
    *,
    title: str = "",
    on_stop: Callable[[], None] | None = None,
) -> Result | None:
    """Do `work`, or show why not and return None.

    `key` is unique on the page. Stopped work is not begun again until `request` changes or the user asks.
    A caller that gives `on_stop` sees to that itself. `title` says what the stages of the work are for.
    """
    stopped, mark = st.session_state.setdefault(_STOPPED, {}), repr(request)
    slot = st.empty()
    if stopped.get(key) == mark:
        with slot.container(horizontal=True, vertical_alignment="center"):
            st.info("Stopped.", icon=":material/stop_circle:")
            st.button("Run again", key=f"again-{key}", on_click=resume, args=(key,))
        return None
    resume(key)
    try:
        with _watched(_Work(title, on_stop or partial(stopped.update, {key: mark}), bool(on_stop))):
            return work()
    except (RockError, MemoryError) as error:
        message = error if isinstance(error, RockError) else "Memory ran out. Try a smaller sample size."
        with slot:
            show_error(message)
        return None


def section(key: str, draw: Callable[[], object]) -> None:
    """For whatever a part of a page computes as it draws. Once stopped, the next action draws it again."""
    attempt(key, None, draw)
    resume(key)


def resume(key: str) -> None:
    st.session_state.get(_STOPPED, {}).pop(key, None)


def is_just_stopped() -> bool:
    """Whether this run follows a click on Stop."""
    return bool(st.session_state.get("stop"))


def _stop() -> None:
    if (work := st.session_state.get(_RUNNING)) and work.on_stop:
        work.on_stop()


@contextmanager
def _watched(work: _Work) -> Iterator[None]:
    """If the script is ended meanwhile, `work` stays on record for the next run."""
    outer, st.session_state[_RUNNING] = st.session_state.get(_RUNNING), work
    due, is_shown = time.monotonic() + _QUIET_SECONDS, work.is_announced

    def show(stage: str, share_done: float) -> None:
        nonlocal due, is_shown
        if time.monotonic() >= due:
            told = ". ".join(dict.fromkeys(filter(None, [work.title, stage])))
            _show(share_done, COMPILING if is_compiling() else told)
            due, is_shown = time.monotonic() + _UPDATE_SECONDS, True

    def finish() -> None:
        st.session_state[_RUNNING] = outer
        if is_shown:
            _show(0.0, _WORKING)

    if is_shown:
        _show(0.0, work.title)
    try:
        with watch_progress(show):
            yield
    except Exception:  # The end of a script is no `Exception`.
        finish()
        raise
    finish()


def _show(share_done: float, text: str) -> None:
    if bar := st.session_state.get(_BAR):
        bar.progress(share_done, literal(text))
