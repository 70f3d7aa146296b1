"""Progress and cancellation, without passing a callback through every function."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[str, float], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watch_progress(watcher: Watcher) -> Iterator[None]:
    """Call ``watcher(stage, share_done)`` while the enclosed code computes.

    The watcher runs in the calling thread, often. An exception that it raises cancels the work.
    """
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def report(stage: str, share_done: float) -> None:
    """Long loops call this several times a second; it is also where they can be stopped."""
    if watcher := _watcher.get():
        watcher(stage, min(1.0, max(0.0, share_done)))


@contextmanager
def part_of(stage: str, done: int, total: int) -> Iterator[None]:
    """Show the enclosed work as one step of `total`, whatever stages it reports itself."""
    outer = _watcher.get() or (lambda _stage, _share: None)
    outer(stage, done / total)
    with watch_progress(lambda _stage, _share: outer(stage, done / total)):
        yield
