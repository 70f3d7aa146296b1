"""A study: the data, how it was read, the settings, the results as shown, their names, and the pins."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from rock._base.checks import check_choice
from rock._base.errors import RockError
from rock._data.dataset import Dataset, SourceFile
from rock._data.settings import Settings
from rock._io import read
from rock._solution.methods import METHODS
from rock._solution.methods import PROJECTED as PROJECTED_FAMILY
from rock._solution.solution import Solution, derived
from rock._study.choices import Choices, Request

ROCK, RIVAL, PROJECTED = "rock", "rival", "projected"
"""The kinds of result that a study shows. Any other kind is a method's name."""

MOST_PINS = 12
"""On one set of rows."""
MOST_PINS_IN_ALL = 60
LABEL_TYPE = "<i4"

_FILE_ROLES = ("data", "classes", "items", "join")


@dataclass(frozen=True)
class Source:
    """A file's bytes, and the files that stand beside it.

    `bundled` is its name in the catalogue, `classes` a second file that holds them, and `lookups`
    any further files, each for the keyword of `rock.read` that its role names.
    """

    name: str
    content: bytes
    bundled: str | None = None
    classes: bytes | None = None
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

    def read(self, settings: Settings) -> Dataset:
        lookups: dict[str, Any] = {file.role: file.content for file in self.lookups}
        return read(self.content, settings, name=self.name, classes=self.classes, **lookups)

    def has_data_of(self, other: "Source") -> bool:
        """Whatever files stand beside it."""
        return (self.name, self.bundled, self.content) == (other.name, other.bundled, other.content)


@dataclass
class ProjectedChoices:
    """`other` is the last method picked under Others, and `changed` holds each method's parameters."""

    method: str = "harp"
    other: str = "clique"
    beside: str = "traditional"
    changed: dict[str, dict[str, Any]] = field(default_factory=dict)

    @property
    def parameters(self) -> dict[str, Any]:
        return self.changed.setdefault(self.method, {})

    def request(self, n_clusters: int) -> Request:
        return self.method, {"n_clusters": n_clusters} | self.parameters


@dataclass(eq=False)
class Study:
    """`shown` has the last result of each kind, and `focus` is the kind that the Clusters page explains.

    `names` holds the names that were typed, by `partition_key`, so that they come back with their
    clusters after a detour through other settings.
    """

    source: Source
    dataset: Dataset
    choices: Choices
    title: str = ""
    projected: ProjectedChoices = field(default_factory=ProjectedChoices)
    focus: str = ROCK
    shown: dict[str, Solution] = field(default_factory=dict)
    pins: list[Solution] = field(default_factory=list)
    names: dict[str, dict[int, str]] = field(default_factory=dict)

    @classmethod
    def of_run(cls, solution: Solution) -> Self:
        """A study that shows this result, with controls that ask for it where the dashboard has them."""
        if not solution.dataset.files:
            raise RockError(
                "A study holds the whole file, and only a sample of this one was read. "
                "Read it whole, or save a model."
            )
        k = solution.parameters.get("n_clusters")
        study = cls(
            Source.of(solution.dataset.files), solution.dataset, Choices.starting_from({"n_clusters": k})
        )
        study.focus = solution.method
        if solution.method in ("auto", ROCK):
            study.choices, study.focus = study.choices.asking_for(solution), ROCK
        elif (
            METHODS[solution.method].family == PROJECTED_FAMILY and solution.method != study.projected.beside
        ):
            own = {name: value for name, value in solution.parameters.items() if name != "n_clusters"}
            k = solution.estimator.get_params()["n_clusters"]
            study.choices, study.focus = study.choices.changed(n_clusters=k), PROJECTED
            changed = {solution.method: own if k else own | {"n_clusters": None}}
            study.projected = ProjectedChoices(solution.method, changed=changed)
        study.shown[study.focus] = solution
        if solution.given_names:
            study.names[partition_key(solution)] = dict(solution.given_names)
        return study

    @property
    def n_clusters(self) -> int:
        """One k serves every page."""
        found = self.shown[ROCK].n_clusters if ROCK in self.shown else 0
        return min(self.choices.n_clusters or found or 2, len(self.dataset))

    def request(self, kind: str) -> Request:
        """What the settings ask of a kind of result that is neither ROCK nor its rival."""
        if kind == PROJECTED:
            return self.projected.request(self.n_clusters)
        solution = self.shown[kind]
        k = {"n_clusters": self.n_clusters} if self.choices.n_clusters else {}
        return solution.method, dict(solution.parameters) | k

    def use_reading(self, source: Source, dataset: Dataset) -> None:
        """Another reading of the same file. Pins stay, and are scored by its classes."""
        self.source, self.dataset = source, dataset
        self.pins = [self.named(self.scored(pin)) for pin in self.pins]

    def scored(self, solution: Solution) -> Solution:
        """A run on an earlier reading of the same rows, with the classes of this one."""
        if not self.has_rows_of(solution) or solution.dataset.classes is self.dataset.classes:
            return solution
        return replace(solution, dataset=replace(solution.dataset, classes=self.dataset.classes))

    def has_rows_of(self, solution: Solution) -> bool:
        ours, theirs = self.dataset, solution.dataset
        same_part = (len(ours), ours.settings.sheet) == (len(theirs), theirs.settings.sheet)
        return same_part and np.array_equal(ours.row_of_line, theirs.row_of_line)

    def named(self, solution: Solution) -> Solution:
        given = self.names.get(partition_key(solution), {})
        return (
            solution
            if solution.given_names == given
            else solution.with_names(dict.fromkeys(solution.given_names, "") | given)
        )

    def name_cluster(self, solution: Solution, number: int, name: str) -> None:
        """An empty name brings the proposed one back. One that is in use raises `RockError`."""
        given = self.named(solution).with_names({number: name}).given_names
        self.names.pop(partition_key(solution), None)
        if given:
            self.names[partition_key(solution)] = dict(given)
        self.shown = {kind: self.named(each) for kind, each in self.shown.items()}
        self.pins = [self.named(pin) for pin in self.pins]


@derived
def partition_key(solution: Solution) -> str:
    """Equal for runs that put the same rows in the same clusters."""
    return hashlib.sha256(label_bytes(solution)).hexdigest()


def label_bytes(solution: Solution) -> bytes:
    return solution.labels.astype(LABEL_TYPE).tobytes()
