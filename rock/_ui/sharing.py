"""What all visitors share: readings of bundled data, and results on them. Uploads never come here."""

import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from weakref import WeakValueDictionary

from rock._base.progress import report
from rock._data.dataset import Dataset
from rock._data.settings import Settings
from rock._study.store import RunStore
from rock._study.study import Source
from rock.datasets._catalogue import BUNDLED

RUNS = RunStore(capacity=32)

_KEPT_READINGS = 16
_POLL_SECONDS = 0.2

_turns: WeakValueDictionary[Hashable, threading.Lock] = WeakValueDictionary()
_handing_out = threading.Lock()


@cache
def bundled_source(name: str) -> tuple[Source, Settings]:
    entry = BUNDLED[name]
    return Source(entry.file_name, entry.content(), bundled=name), entry.settings


def is_shared(source: Source) -> bool:
    """Bundled data with a visitor's file beside it is private."""
    return source.bundled is not None and source == bundled_source(source.bundled)[0]


def is_as_bundled(source: Source, dataset: Dataset) -> bool:
    """Whether this is bundled data, read as it is at first."""
    if source.bundled is None or not is_shared(source):
        return False
    return dataset.digest == read(*bundled_source(source.bundled)).digest


def read(source: Source, settings: Settings) -> Dataset:
    if not is_shared(source):
        return source.read(settings)
    with in_turn((source.bundled, settings)):
        return _read_bundled(source, settings)


@contextmanager
def in_turn(work: Hashable) -> Iterator[None]:
    """Of visitors who ask for the same work at once, one does it, and the others then find it done."""
    with _handing_out:
        turn = _turns.setdefault(work, threading.Lock())
    while not turn.acquire(timeout=_POLL_SECONDS):
        report("Waiting for a result that is on its way", 0)
    try:
        yield
    finally:
        turn.release()


@lru_cache(maxsize=_KEPT_READINGS)
def _read_bundled(source: Source, settings: Settings) -> Dataset:
    return source.read(settings)
