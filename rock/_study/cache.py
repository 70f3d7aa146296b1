"""Whatever can be computed again from a study. Only what is of bundled data is shared between visitors."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from rock._base.errors import RockError
from rock._base.progress import report
from rock._cluster.sample import check_rows
from rock._data.dataset import Dataset
from rock._data.filters import Filter, filtered
from rock._data.settings import Settings
from rock._solution.edits import replayed
from rock._solution.fitting import by_hand, fit, recut
from rock._solution.solution import Edit, Solution
from rock._study.choices import K, Request
from rock._study.study import (
    KINDS,
    OTHER,
    RIVAL,
    ROCK,
    Reading,
    Result,
    Source,
    Study,
    id_of,
    partition_key,
    result_id,
)
from rock.datasets._catalogue import BUNDLED

Thing = TypeVar("Thing")

_SHARED_READINGS = 16
_SPARE_READINGS, _SPARE_BYTES = 3, 5_000_000
"""Readings that the study no longer needs are held for undo, while they are few and their files small."""
_POLL_SECONDS = 0.2


class Solutions:
    """The `capacity` solutions that were used last. Another k only cuts one of them again."""

    def __init__(self, capacity: int = 16) -> None:
        self._capacity = capacity
        self._by_id: OrderedDict[str, Solution] = OrderedDict()

    def __iter__(self) -> Iterator[Solution]:
        return iter(list(self._by_id.values()))  # A script that is being stopped may still be adding one.

    def find(self, wanted: str) -> Solution | None:
        return self._by_id.get(wanted)

    def get(self, dataset: Dataset, request: Request) -> Solution:
        method, parameters = request
        if (solution := self.find(result_id(dataset.digest, request))) is None:
            kin = self._differing_in_k(dataset, request)
            k = request.complete().parameters.get(K)
            solution = recut(kin, k) if kin else fit(dataset, method, **parameters)
            if method == "auto":  # So that a change by hand starts without merging again.
                self.add(by_hand(solution))
        return self.add(solution)

    def add(self, solution: Solution) -> Solution:
        self._by_id.pop(id_of(solution), None)
        self._by_id[id_of(solution)] = solution
        while len(self._by_id) > self._capacity:
            self._by_id.popitem(last=False)
        return solution

    def _differing_in_k(self, dataset: Dataset, request: Request) -> Solution | None:
        for solution in self:
            if solution.method == request.method and solution.dataset.digest == dataset.digest:
                k = Request(solution.method, solution.parameters).complete().parameters.get(K)
                same = Request(request.method, {**request.parameters, K: k})
                if result_id(dataset.digest, same) == id_of(solution):
                    return solution
        return None


@dataclass
class _Entry:
    """What is known of one reading. Restored solutions stand apart, so that none is ever cut again."""

    dataset: Dataset
    solutions: Solutions = field(default_factory=Solutions)
    restored: dict[Result, Solution] = field(default_factory=dict)
    edited: Solutions = field(default_factory=Solutions)
    things: dict[object, Any] = field(default_factory=dict)


class Cache:
    """One visitor's. Emptying it at any time costs only time."""

    def __init__(self) -> None:
        self._entries: dict[Reading, _Entry] = {}

    def clear(self) -> None:
        self._entries = {}

    def read(self, source: Source, settings: Settings, filters: Sequence[Filter] = ()) -> Reading:
        return self._reading(source, filtered(_read(source, settings), filters))

    def filtered(self, reading: Reading, filters: Sequence[Filter]) -> Reading:
        """With these filters in place of its own. The file is not read again."""
        return self._reading(reading.source, filtered(self.dataset(reading).whole, filters))

    def _reading(self, source: Source, dataset: Dataset) -> Reading:
        check_rows(dataset.items)
        reading = Reading.of(source, dataset)
        self._entries.setdefault(reading, _Entry(dataset))
        return reading

    def dataset(self, reading: Reading) -> Dataset:
        return self._entry(reading).dataset

    def thing(self, reading: Reading, key: object, make: Callable[[], Thing]) -> Thing:
        """Anything else that follows from a reading."""
        things = self._entry(reading).things
        if key not in things:
            things[key] = make()
        return things[key]

    def solution(self, study: Study, request: Request) -> Solution:
        """Under the study's names."""
        if known := self._recall(study, request):
            return known
        entry = self._entry(study.reading)
        is_private = any(isinstance(value, Mapping) for value in request.parameters.values())
        solutions = _SHARED if is_shared(study.reading.source) and not is_private else entry.solutions
        with in_turn((id(solutions), result_id(study.reading.digest, request))):
            return entry.solutions.add(study.named(solutions.get(entry.dataset, request)))

    def edited(self, study: Study, parent: Solution) -> Solution:
        """With the study's changes by hand, if these clusters have any."""
        return self._replayed(study, study.reading, parent, study.edits.get(partition_key(parent), ()))

    def _replayed(
        self, study: Study, reading: Reading, parent: Solution, edits: tuple[Edit, ...]
    ) -> Solution:
        if not edits:
            return parent
        known = self._entry(reading).edited
        same = (each for each in known if (each.parent, each.edits) == (parent, edits))
        return known.add(study.named(next(same, None) or replayed(parent, edits)))

    def shown(self, study: Study) -> dict[str, Solution]:
        """By kind, the results that the study asks for and that need no clustering."""
        found: dict[str, Solution] = {}
        for kind in KINDS:
            if (kind == RIVAL and ROCK not in found) or (kind == OTHER and not study.other):
                continue
            with suppress(RockError):
                request = study.choices.rival_request(found[ROCK]) if kind == RIVAL else study.request(kind)
                if solution := self._recall(study, request):
                    found[kind] = solution
        return found

    def pins(self, study: Study) -> dict[int, Solution]:
        """Scored by the classes of the present reading, and not of their own."""

        def scored(result: Result) -> Solution:
            solution = self.kept(study, result)
            if result.reading == study.reading:
                return solution
            whole = self.dataset(study.reading).whole
            if (classes := whole.classes) is not None and result.reading.filters:
                classes = classes.iloc[whole.row_ids.get_indexer(solution.row_ids)].reset_index(drop=True)
            dataset = replace(solution.dataset, classes=classes)
            return study.named(self.thing(study.reading, result, lambda: replace(solution, dataset=dataset)))

        return {id_: scored(result) for id_, result in study.pins.items()}

    def kept(self, study: Study, result: Result) -> Solution:
        return self._replayed(study, result.reading, self.restored(study, result), result.edits)

    def restored(self, study: Study, result: Result) -> Solution:
        """Before any edits."""
        entry, result = self._entry(result.reading), result.parent
        if (solution := entry.restored.get(result)) is None:
            live = entry.solutions.find(result.id)
            is_same = live is not None and Result.of(live, result.reading) == result
            solution = live if live and is_same else result.solution(entry.dataset)
        entry.restored[result] = named = study.named(solution)
        return named

    def hold(self, result: Result, solution: Solution) -> None:
        """A solution that has just been restored, so that it is not restored twice."""
        self._entry(result.reading).restored[result] = solution

    def trim(self, study: Study) -> None:
        """Let go of what this study does not need."""
        results = {each.parent for each in (*study.kept.values(), *study.stored)}
        needed = {study.reading, *(result.reading for result in study.kept.values())}
        spare = [reading for reading in self._entries if reading not in needed][-_SPARE_READINGS:]
        while sum(len(reading.source.content) for reading in spare) > _SPARE_BYTES:
            spare.pop(0)
        order = [*spare, *needed - {study.reading}, study.reading]
        self._entries = {each: self._entries[each] for each in order if each in self._entries}
        for entry in self._entries.values():
            entry.restored = {each: kept for each, kept in entry.restored.items() if each in results}

    def _entry(self, reading: Reading) -> _Entry:
        if (entry := self._entries.get(reading)) is None:
            dataset = filtered(_read(reading.source, reading.settings), reading.filters)
            entry = self._entries[reading] = _Entry(dataset)
        return entry

    def _recall(self, study: Study, request: Request) -> Solution | None:
        entry, results = self._entry(study.reading), (*study.stored, *study.kept.values())
        # Looking at a method's parameters imports it, which most pages never need.
        if request.method not in {
            *(each.request.method for each in results),
            *(s.method for s in entry.solutions),
        }:
            return None
        wanted = result_id(study.reading.digest, request)
        if result := next((each for each in results if each.id == wanted), None):
            return self.restored(study, result)
        solution = entry.solutions.find(wanted)
        return entry.solutions.add(study.named(solution)) if solution else None


_SHARED = Solutions(capacity=32)
_turns: WeakValueDictionary[Hashable, threading.Lock] = WeakValueDictionary()
_handing_out = threading.Lock()


@cache
def bundled_source(name: str) -> tuple[Source, Settings]:
    entry = BUNDLED[name]
    return Source(entry.file_name, entry.content(), bundled=name), entry.settings


def is_shared(source: Source) -> bool:
    """Bundled data with a visitor's file beside it is private."""
    return source.bundled is not None and source == bundled_source(source.bundled)[0]


def is_as_bundled(reading: Reading) -> bool:
    """Whether this is bundled data, read as it is at first."""
    if reading.source.bundled is None or not is_shared(reading.source):
        return False
    return reading.digest == _read(*bundled_source(reading.source.bundled)).digest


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


def _read(source: Source, settings: Settings) -> Dataset:
    if not is_shared(source):
        return source.read(settings)
    with in_turn((source.bundled, settings)):
        return _read_bundled(source, settings)


_read_bundled = lru_cache(maxsize=_SHARED_READINGS)(Source.read)
