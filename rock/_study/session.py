"""A study while it is open: the steps that can be undone, and where it is saved."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Concatenate, NamedTuple, ParamSpec, Self

from rock._data.dataset import Dataset
from rock._export.pages import Brief
from rock._solution.solution import Solution
from rock._study.cache import Cache, is_as_bundled
from rock._study.packing import Packed, revision
from rock._study.shelf import Place, Shelf
from rock._study.study import Source, Study, id_of

Arguments = ParamSpec("Arguments")

MOST_STEPS = 200


class Step(NamedTuple):
    """`doing` completes "Undo …", and `study` is the one to go back or forward to."""

    doing: str
    study: Study


@dataclass(eq=False)
class Session:
    study: Study
    cache: Cache
    title: str = ""
    place: Place | None = None
    past: tuple[Step, ...] = ()
    future: tuple[Step, ...] = ()
    _saved: object = None
    _saving: threading.Lock = field(default_factory=threading.Lock)

    @classmethod
    def opened(cls, packed: Packed, cache: Cache, study_id: str | None = None) -> Self:
        """`study_id` is its id on the shelf, if it came from there."""
        opened = cls(packed.unpacked(cache)[0], cache, packed.body.title)
        if study_id:
            opened.place, opened._saved = Place(study_id, revision(packed.body)), opened._content()
        return opened

    @property
    def source(self) -> Source:
        return self.study.reading.source

    @property
    def dataset(self) -> Dataset:
        return self.cache.dataset(self.study.reading)

    @property
    def shown(self) -> dict[str, Solution]:
        return self.cache.shown(self.study)

    @property
    def is_worth_keeping(self) -> bool:
        """Bundled data under other settings is not: its address holds all there is."""
        study = self.study
        has_work = self.place or self.title or study.names or study.kept or study.edits or study.other
        has_work = has_work or study.choices.expert
        has_choices = study.bands or study.waves or study.brief != Brief()
        return bool(has_work or has_choices) or not is_as_bundled(study.reading)

    def apply(
        self,
        doing: str,
        action: Callable[Concatenate[Study, Arguments], Study],
        /,
        *arguments: Arguments.args,
        **named: Arguments.kwargs,
    ) -> None:
        """An action that is refused, or that changes nothing, leaves no step."""
        if (after := action(self.study, *arguments, **named)) != self.study:
            self.past, self.future = (*self.past, Step(doing, self.study))[-MOST_STEPS:], ()
            self._go_to(after)

    def undo(self) -> None:
        if self.past:
            self.past, (doing, earlier) = self.past[:-1], self.past[-1]
            self.future = (*self.future, Step(doing, self.study))
            self._go_to(earlier)

    def redo(self) -> None:
        if self.future:
            self.future, (doing, later) = self.future[:-1], self.future[-1]
            self.past = (*self.past, Step(doing, self.study))
            self._go_to(later)

    def packed(self) -> Packed:
        return Packed.of(self.study, self.shown, self.title)

    def save(self, shelf: Shelf) -> None:
        """With the results that are known by now. It costs little while nothing has changed."""
        with self._saving:
            content = self._content()
            if content != self._saved or not self.place or not shelf.has(self.place.id):
                self.place, self._saved = shelf.save(self.packed(), self.place), content

    def _content(self) -> object:
        return self.study, {kind: id_of(solution) for kind, solution in self.shown.items()}

    def _go_to(self, study: Study) -> None:
        self.study = study
        self.cache.trim(study)
