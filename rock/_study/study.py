"""A study as an immutable value. It holds decisions and stored results, and nothing that is computed."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, Self

import numpy as np

from rock._analysis.comparison import second_opinions
from rock._base.caching import cached_while_alive
from rock._base.checks import check_choice
from rock._base.errors import RockError
from rock._data.dataset import Dataset, SourceFile
from rock._data.filters import Filter
from rock._data.settings import Settings
from rock._export.pages import Brief
from rock._io import read
from rock._solution.methods import METHODS, RIVALS
from rock._solution.methods import PROJECTED as PROJECTED_FAMILY
from rock._solution.solution import Bands, Edit, Solution, derived
from rock._solution.stored import restored_solution, stored_solution
from rock._store.study import FORMAT
from rock._study.choices import TRADITIONAL, Choices, K, ProjectedChoices, Request
from rock._tracking.wave import Wave

KINDS = ROCK, RIVAL, PROJECTED, BESIDE, OTHER = "rock", "rival", "projected", "beside", "other"
"""The results that a study asks for. `BESIDE` stands beside the projected one."""

LABEL_TYPE = "<i4"

_FILE_ROLES = ("data", "classes", "items", "join")
_KEY_LENGTH = 12


@dataclass(frozen=True)
class Source:
    """A file's bytes, and the files that stand beside it.

    `bundled` is its name in the catalogue, `classes` a second file that holds them, and `lookups`
    any further files, each for the keyword of `rock.read` that its role names.
    """

    name: str
    content: bytes = field(repr=False)
    bundled: str | None = None
    classes: bytes | None = field(default=None, repr=False)
    lookups: tuple[SourceFile, ...] = ()

    @classmethod
    def of(cls, files: Sequence[SourceFile], bundled: str | None = None) -> Self:
        """From `Dataset.files`."""
        by_role = {file.role: file for file in files}
        for role in by_role:
            check_choice("A file's role", role, _FILE_ROLES)
        data, classes = by_role.pop("data"), by_role.pop("classes", None)
        return cls(
            data.name, data.content, bundled, classes.content if classes else None, (*by_role.values(),)
        )

    @property
    def files(self) -> list[SourceFile]:
        classes = [] if self.classes is None else [SourceFile("classes", "classes", self.classes)]
        return [SourceFile("data", self.name, self.content), *classes, *self.lookups]

    def read(self, settings: Settings) -> Dataset:
        lookups: dict[str, Any] = {file.role: file.content for file in self.lookups}
        return read(self.content, settings, name=self.name, classes=self.classes, **lookups)

    def has_data_of(self, other: "Source") -> bool:
        """Whatever files stand beside it."""
        return (self.name, self.bundled, self.content) == (other.name, other.bundled, other.content)


@dataclass(frozen=True)
class Reading:
    """Files, settings that read them, and filters on the rows.

    `rows` is equal for readings that make the same rows of a file, whichever of them they keep.
    """

    source: Source
    settings: Settings = field(compare=False, repr=False)
    digest: str
    n_rows: int
    rows: str
    filters: tuple[Filter, ...] = ()

    @classmethod
    def of(cls, source: Source, dataset: Dataset) -> Self:
        lines = np.asarray(dataset.whole.row_of_line, "<i8").tobytes()
        rows = digest_of(repr((len(dataset.whole), dataset.settings.sheet)).encode() + lines)
        return cls(source, dataset.settings, dataset.digest, len(dataset), rows, dataset.filters)


@dataclass(frozen=True)
class Result:
    """A solution without its data and its names, as a study keeps it. All but `edits` is of the parent."""

    id: str
    reading: Reading
    labels: bytes = field(repr=False)
    request: Request = field(compare=False)
    row_ids: bytes = field(compare=False, repr=False)
    clustering: bytes = field(compare=False, repr=False)
    edits: tuple[Edit, ...] = ()

    @classmethod
    def of(cls, solution: Solution, reading: Reading, clustering: bytes = b"") -> Self:
        """`clustering` spares writing it again, for a solution that was restored from it."""
        request = Request(solution.method, solution.parameters).complete()
        rows, parent = row_ids_of(solution.dataset), solution.parent
        clustering = clustering or _clustering(parent)
        return cls(id_of(parent), reading, _labels(parent), request, rows, clustering, solution.edits)

    @property
    def parent(self) -> Self:
        return replace(self, edits=())

    def solution(self, dataset: Dataset) -> Solution:
        return restored(dataset, self.request, self.labels, FORMAT.load(self.clustering))


@dataclass(frozen=True)
class Study:
    """The work on one file.

    Attributes
    ----------
    reading : the files, and how they are read.
    choices, projected : the settings of the methods.
    other : what a program asked for, if no page has controls for it.
    focus : the kind of result that the Clusters page explains.
    kept : the pinned solutions, by ids that last.
    names : the names that were typed, by `partition_key`, so that they come back with their clusters.
    bands : those in which tables show some numbers, whichever result they are of.
    titles : the names of the kept solutions that have one, by their ids.
    edits : the changes by hand, by the `partition_key` of their parent, so that they come back with it.
    checked : the `short_key` of each partition on which second opinions were asked.
    brief : the title, describing columns and template of the report and the slides.
    waves : further rows to compare with these, whichever solution is open.
    stored : the results that came with the study's file. They win over what would be computed.
    lasting : those of them that the file held whatever its settings, as any of format 1.
    """

    reading: Reading
    choices: Choices
    projected: ProjectedChoices
    other: Request | None = None
    focus: str = ROCK
    kept: Mapping[int, Result] = field(default_factory=dict)
    names: Mapping[str, Mapping[int, str]] = field(default_factory=dict)
    bands: Bands = ()
    titles: Mapping[int, str] = field(default_factory=dict)
    edits: Mapping[str, tuple[Edit, ...]] = field(default_factory=dict)
    checked: tuple[str, ...] = ()
    brief: Brief = field(default_factory=Brief)
    waves: tuple[Wave, ...] = ()
    stored: tuple[Result, ...] = field(default=(), compare=False)
    lasting: frozenset[Result] = field(default=frozenset(), compare=False)

    @classmethod
    def of(cls, reading: Reading, parameters: Mapping[str, Any]) -> Self:
        """A new study, which starts at these parameters of ROCK."""
        choices = Choices.starting_from(parameters)
        return cls(reading, choices, ProjectedChoices(n_clusters=usual_k(reading, choices)))

    @classmethod
    def showing(cls, solution: Solution) -> Self:
        """A study of this result, with controls that ask for it where the dashboard has them."""
        if not solution.dataset.files:
            raise RockError(
                "A study holds the whole file, and only a sample of this one was read. "
                "Read it whole, or save a model."
            )
        reading = Reading.of(Source.of(solution.dataset.files), solution.dataset)
        result = Result.of(solution, reading)
        method, parameters = result.request
        names = {partition_key(s): s.given_names for s in (solution.parent, solution) if s.given_names}
        edits = {partition_key(solution.parent): solution.edits} if solution.edits else {}
        study = cls.of(reading, {K: parameters.get(K)})
        study = replace(study, names=names, bands=solution.bands, edits=edits, stored=(result.parent,))
        if method in ("auto", ROCK):
            return replace(study, choices=study.choices.asking_for(result.request))
        if METHODS[method].family == PROJECTED_FAMILY and method != TRADITIONAL:
            projected = replace(study.projected, method=method).with_parameters(method, parameters)
            return replace(study, projected=projected, focus=PROJECTED)
        return replace(study, other=result.request.brief(), focus=OTHER)

    @property
    def pins(self) -> dict[int, Result]:
        """The kept solutions of the present rows. The others come back with their reading."""
        return {id_: each for id_, each in self.kept.items() if each.reading.rows == self.reading.rows}

    @property
    def earlier(self) -> list[Result]:
        """The stored results that are saved under any settings, since this release may not repeat them."""
        worked_on = self.names.keys() | self.edits.keys()
        return [each for each in self.stored if each in self.lasting or digest_of(each.labels) in worked_on]

    def request(self, kind: str) -> Request:
        """What the settings ask for. The rival's request depends on ROCK's result, so `choices` has it."""
        if kind == PROJECTED:
            return self.projected.request()
        if kind == BESIDE and self.projected.beside == ROCK:
            return self.choices.changed(n_clusters=self.projected.n_clusters).request()
        if kind == BESIDE:
            return self.projected.request(self.projected.beside)
        return self.other if kind == OTHER and self.other else self.choices.request()

    def named(self, solution: Solution) -> Solution:
        solution = solution.with_bands(self.bands)
        given = dict(self.names.get(partition_key(solution), solution.names_at_first))
        if solution.given_names == given:
            return solution
        return solution.with_names(dict.fromkeys(solution.given_names, "") | given)

    def is_checked(self, solution: Solution) -> bool:
        return short_key(solution.parent) in self.checked

    def second_opinions(self, solution: Solution, solve: Callable[[Request], Solution]) -> list[str]:
        """In sentences, if they were asked for on these clusters of ROCK. `solve` gives a rival's result."""
        if (rock := solution.parent).method not in ("auto", ROCK) or not self.is_checked(rock):
            return []
        first, *rest = second_opinions(rock, [solve(self.choices.rival_request(rock, n)) for n in RIVALS])
        return ["Before the edits by hand: " * bool(solution.edits) + first, *rest]

    def is_kept(self, solution: Solution) -> bool:
        wanted = id_of(solution.parent), solution.edits
        return any((each.id, each.edits) == wanted for each in self.kept.values())


def usual_k(reading: Reading, choices: Choices) -> int:
    """Where the projected methods' k starts."""
    return min(choices.n_clusters or 2, reading.n_rows)


def result_id(digest: str, request: Request) -> str:
    """What identifies a result: the `digest` of its reading, its method and all its parameters."""
    method, parameters = request.complete()
    return digest_of(repr((digest, method, _comparable(parameters))).encode())


@derived
def id_of(solution: Solution) -> str:
    if solution.edits:
        return digest_of(repr((id_of(solution.parent), *map(vars, solution.edits))).encode())
    return result_id(solution.dataset.digest, Request(solution.method, solution.parameters))


@derived
def partition_key(solution: Solution) -> str:
    """Equal for results that put the same rows in the same clusters, in this release and any other."""
    return digest_of(_labels(solution))


def short_key(solution: Solution) -> str:
    return partition_key(solution)[:_KEY_LENGTH]


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@cached_while_alive
def row_ids_of(dataset: Dataset) -> bytes:
    return json.dumps(dataset.row_ids.tolist(), separators=(",", ":")).encode()


def restored(dataset: Dataset, request: Request, content: bytes, stored: Any) -> Solution:
    """Nothing is clustered. A parameter whose default has changed since counts as given."""
    labels = np.frombuffer(content, LABEL_TYPE).astype(np.intp)
    if len(labels) != len(dataset) or not -1 <= labels.min() <= labels.max() < len(labels):
        raise FORMAT.damaged("its clusters do not match its rows")
    parameters = stored["parameters"] | dict(request.brief().parameters)
    return restored_solution(dataset, stored | {"parameters": parameters}, labels)


@derived
def _labels(solution: Solution) -> bytes:
    return solution.labels.astype(LABEL_TYPE).tobytes()


@derived
def _clustering(solution: Solution) -> bytes:
    return json.dumps(stored_solution(solution), separators=(",", ":")).encode()


def _comparable(value: Any) -> Any:
    if isinstance(value, Mapping):
        return sorted((str(key), _comparable(part)) for key, part in value.items())
    return float(value) if isinstance(value, Real) and not isinstance(value, bool) else value
