"""Progress and notes on standard error, and standard streams that cannot end a command in a traceback."""

import io
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from rock._base.progress import watch_progress
from rock._cli.remedies import with_flags

_QUIET_UNTIL = time.monotonic() + 1  # Loading the libraries counts towards the wait.
_REDRAW_SECONDS = 0.2
# Python calls these unprintable, but they are part of ordinary text: the no-break space, the joiners
# of Persian and Indian scripts, and the mark that ends a right-to-left value.
_HARMLESS = "\u00a0\u200c\u200d\u200e"


def prepare_streams() -> None:
    """A letter that the output's encoding lacks is written as its escape, and a closed stream takes all."""
    sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def flush(stream: TextIO) -> None:
    """What cannot be written is dropped, or Python would try again at exit and complain."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise


def tell(message: object) -> None:
    """One line of standard error. If nobody can read it any more, the work goes on."""
    with suppress(OSError):
        try:
            print(printable(message), file=sys.stderr)
        finally:
            flush(sys.stderr)


def printable(text: object) -> str:
    """A user's text without the control characters that a terminal would obey. Notes name flags."""
    text = with_flags(text) if isinstance(text, str | Exception) else text
    return "".join(one if one.isprintable() or one in _HARMLESS else repr(one)[1:-1] for one in str(text))


@contextmanager
def progress_bar(*, kernels: bool = True) -> Iterator[None]:
    """Shown on a terminal once the command has lasted a second. With `kernels`, those are loaded first.

    A thread of its own draws it, so that its clock runs also while the work reports nothing.
    """
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed}"
    # tqdm draws only after a step of `miniters`, and a new stage is a step back.
    bar = tqdm(
        desc="Starting",
        total=1,
        bar_format=layout,
        delay=max(_REDRAW_SECONDS, _QUIET_UNTIL - time.monotonic()),
        leave=False,
        disable=None,
        miniters=-1,
    )
    finished = threading.Event()

    def show(stage: str, share_done: float) -> None:
        bar.set_description_str(printable(stage), refresh=False)
        bar.n = share_done

    def draw() -> None:
        while not finished.wait(_REDRAW_SECONDS):
            bar.update(0)

    def announce(sentence: str) -> None:
        bar.clear()
        tell(sentence)

    drawer = threading.Thread(target=draw, daemon=True)
    drawer.start()
    try:
        with watch_progress(show):
            if kernels:
                from rock._cluster.precompile import warm_up

                warm_up(announce)
            yield
    finally:
        finished.set()
        drawer.join()
        bar.close()
