"""What keeps a command's output files whole. The command line imports this, so it stays light."""

import signal
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from rock._base.errors import RockError
from rock._base.files import PathLike, check_output, check_writable


def check_outputs(outputs: Mapping[str, PathLike | None], inputs: Sequence[PathLike | None]) -> None:
    """`outputs` has each option's file. Call this before long work."""
    taken: dict[Path, str] = {}
    for option, name in outputs.items():
        if name is None:
            continue
        path = Path(name)
        check_output(path, filter(None, inputs))
        if (other := taken.setdefault(Path(str(path.resolve()).casefold()), option)) != option:
            raise RockError(f"{other} and {option} both name {path}. Give each a file of its own.")
        check_writable(path)


@contextmanager
def terminated_cleanly() -> Iterator[None]:
    """Treat a request to terminate, or a closed terminal, as an interrupt, so that drafts are removed."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    # A signal that is ignored, as under nohup, stays so.
    endings = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
    before = {each: signal.getsignal(each) for each in endings if signal.getsignal(each) == signal.SIG_DFL}

    def interrupt(_number: int, _frame: object) -> None:
        # A closing terminal and its shell both signal; the second must not stop the tidying.
        for each in before:
            signal.signal(each, signal.SIG_IGN)
        raise KeyboardInterrupt

    try:
        for each in before:
            signal.signal(each, interrupt)
        yield
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)
