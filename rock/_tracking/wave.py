"""A wave as it was given: its files, which of their rows it is, and the user's corrections."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from rock._base.checks import check_choice, shown
from rock._base.errors import RockError
from rock._data.dataset import Dataset, SourceFile
from rock._data.settings import STORAGE, Settings, without_defaults
from rock._io.frames import Frame
from rock._io.reader import lookup_files
from rock._io.source import load
from rock._io.streaming.stream import Reading, is_large

MOST_WAVES = 60
PERIODS = {"year": 365, "half-year": 182, "quarter": 91, "month": 30}
"""With their usual days."""


@dataclass(frozen=True)
class Correction:
    """What the user says of one of the study's questions. It wins over what would be proposed.

    Attributes
    ----------
    column : the wave's column for it. Empty leaves the question out, and None leaves it open.
    answers : some of the wave's answers, each with the study's, or with an empty text for no answer.
    reverse : the wave's scale runs the other way.
    accept : use it, whatever speaks against that.
    """

    question: str
    column: str | None = None
    answers: tuple[tuple[str, str], ...] = ()
    reverse: bool = False
    accept: bool = False


@dataclass(frozen=True)
class Wave:
    """Further rows to compare with a study's.

    Attributes
    ----------
    files : the data first. Any others are ``items``, ``join``, or ``rows``, a list of the ids that are in.
    path : where the data is, if it is too large to hold. Its content in `files` is then empty.
    options : reading options on top of the study's plan, such as a sheet or a weight.
    column, value : the wave is the lines that have this value. With a `period`, the column holds dates.
    """

    name: str
    files: tuple[SourceFile, ...]
    path: Path | None = None
    options: Settings = field(default_factory=Settings)
    column: str = ""
    value: str = ""
    period: str = ""
    corrections: tuple[Correction, ...] = ()

    @classmethod
    def of(cls, source: Any, name: str = "", *, file: str = "", stream: bool | None = None) -> Self:
        """From a path, bytes, a DataFrame, or a Dataset, which gives its files and says which rows are in."""
        path, options = None, dict[str, Any]()
        if isinstance(source, Dataset):
            rows = SourceFile("rows", "rows", json.dumps(source.row_ids.tolist()).encode())
            files = [*(file for file in source.files if file.role != "classes"), rows]
            options = {each: getattr(source.settings, each) for each in (*STORAGE, "rates")}
            options["weight"] = source.settings.weight or source.settings.join_weight or None
        elif isinstance(source, pd.DataFrame):
            frame = Frame(source, Settings())
            files, options = [SourceFile("data", "data", frame.to_bytes())], frame.parsed.storage
        elif isinstance(source, str | os.PathLike) and _is_streamed(Path(source), stream):
            files, path = [SourceFile("data", Path(source).name, b"")], Path(source)
        else:
            content, file_name = load(source, file or None)
            files = [SourceFile("data", file_name, content)]
        return cls(name or stem(files[0].name), tuple(files), path, Settings(**options))

    def content(self, role: str) -> bytes | None:
        return next((file.content for file in self.files if file.role == role), None)

    def held(self) -> Self:
        """With its data in memory, as a study stores it."""
        if self.path is None:
            return self
        data = replace(self.files[0], content=load(self.path)[0])
        return replace(self, files=(data, *self.files[1:]), path=None)

    def changed(self, *, items: Any = None, join: Any = None, **options: Any) -> Self:
        """With these lookups and reading options. None leaves one as it is."""
        files = {file.role: file for file in (*self.files, *lookup_files(items, join))}
        for name in options:
            check_choice("A wave's reading option", name, (*STORAGE, "missing", "weight", "rates"))
        stated = {name: value for name, value in options.items() if value is not None}
        return replace(self, files=tuple(files.values()), options=self.options.changed(**stated))

    def settings(self, plan: Settings) -> Settings:
        rates = self.options.rates and dict([*(plan.rates or ()), *self.options.rates])
        return plan.changed(**without_defaults(self.options) | ({"rates": rates} if rates else {}))

    def correction(self, question: str) -> Correction:
        return next((each for each in self.corrections if each.question == question), Correction(question))

    def corrected(self, question: str, answers: Iterable[tuple[str, str]] = (), **changes: Any) -> Self:
        old = self.correction(question)
        new = replace(old, answers=tuple(dict([*old.answers, *answers]).items()), **changes)
        kept = [each for each in (*self.corrections, new) if each is not old and each != Correction(question)]
        return replace(self, corrections=tuple(kept))


def waves_of(sources: Any, stream: bool | None = None) -> list[Wave]:
    """From sources by name, or from one or several that go by their files' names."""
    if isinstance(sources, Mapping):
        return [Wave.of(source, str(name), stream=stream) for name, source in sources.items()]
    several = [] if sources is None else sources if isinstance(sources, list | tuple) else [sources]
    waves = [Wave.of(source, stream=stream) for source in several]
    names = [wave.name for wave in waves]
    return [
        replace(wave, name=f"{wave.name} ({number})") if names.count(wave.name) > 1 else wave
        for number, wave in enumerate(waves, 1)
    ]


def with_corrections(wave: Wave, questions: Any, answers: Any, reverse: Any, accept: Any) -> Wave:
    """The arguments are those of `Run.track`."""
    for question, column in _mapping("questions", questions).items():
        wave = wave.corrected(question, column="" if column is None else str(column))
    for question, pairs in _mapping("answers", answers).items():
        own = _mapping(f"answers[{question!r}]", pairs).items()
        wave = wave.corrected(question, [(new, "" if old is None else str(old)) for new, old in own])
    for question in [reverse] if isinstance(reverse, str) else reverse or ():
        wave = wave.corrected(str(question), reverse=True)
    for question in [accept] if isinstance(accept, str) else accept or ():
        wave = wave.corrected(str(question), accept=True)
    return wave


def together(earlier: Iterable[Wave], further: Iterable[Wave]) -> tuple[Wave, ...]:
    """A further wave takes the place of an earlier one that has its name."""
    waves = tuple({wave.name: wave for wave in (*earlier, *further)}.values())
    if len(waves) > MOST_WAVES:
        raise RockError(f"That makes {len(waves):,} waves, and a study holds {MOST_WAVES}. Remove some.")
    return waves


def stem(file_name: str) -> str:
    path = Path(file_name)
    return Path(path.stem).stem if path.suffix.lower() in (".gz", ".bz2", ".xz", ".zip") else path.stem


def _is_streamed(path: Path, stream: bool | None) -> bool:
    return path.is_file() and (is_large(path, Reading(Settings())) if stream is None else stream)


def _mapping(name: str, given: Any) -> dict[str, Any]:
    if not isinstance(given, Mapping | None):
        raise RockError(f"{name} must be a dictionary, not {shown(given)}.")
    return {str(key): value for key, value in (given or {}).items()}
