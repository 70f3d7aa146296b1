"""Every method by name. An entry here puts it on the pages and on the command line."""

from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from functools import cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from rock._base.errors import RockError
from rock._cluster.parameters import Parameter

if TYPE_CHECKING:
    from rock._cluster.estimator import Estimator

ROCK, RIVAL, PROJECTED = "rock", "rival", "projected"


@dataclass(frozen=True)
class Method:
    """`home` is "module:Class", imported on first use. `fixed` parameters cannot be set.

    A `RIVAL` stands beside ROCK on the Compare page, and a `PROJECTED` method has its own page.
    """

    name: str
    title: str
    summary: str
    family: str
    home: str
    fixed: Mapping[str, Any] = field(default_factory=dict)

    def parameters(self) -> dict[str, Parameter]:
        """Those that a user may set."""
        return {name: each for name, each in self._class.declared().items() if name not in self.fixed}

    def defaults(self) -> dict[str, Any]:
        return {part.name: part.default for part in self._fields}

    @cached_property
    def _class(self) -> Any:
        return resolve_name(self.home)

    @cached_property
    def _fields(self) -> list[Field[Any]]:
        return [part for part in fields(self._class) if part.name in self.parameters()]

    def configured(self, given: Mapping[str, Any]) -> Any:
        (estimator := self.estimator(given)).check_parameters()
        return estimator

    def fit(self, data: Any, given: Mapping[str, Any]) -> Any:
        from rock._solution.solution import Fitted

        return Fitted(self.name, given, self.estimator(given).fit_silently(data)).clustering

    def estimator(self, parameters: Mapping[str, Any]) -> "Estimator":
        known = self.parameters()
        if unknown := [name for name in parameters if name not in known]:
            raise RockError(
                f"The method {self.name} has no parameter {unknown[0]!r}. It takes {', '.join(known)}."
            )
        return self._class(**self.fixed, **parameters)


def _projected(name: str, title: str, home: str, summary: str, **fixed: Any) -> Method:
    return Method(name, title, summary, PROJECTED, f"rock.projected:{home}", fixed)


_BUILT_IN = (
    Method("auto", "ROCK, automatic", "ROCK with settings chosen from the data.", ROCK, "rock:AutoRock"),
    Method("rock", "ROCK", "Merges clusters whose rows share many neighbours.", ROCK, "rock:Rock"),
    Method(
        "centroid",
        "Centroid baseline",
        "Merges the clusters whose average rows are nearest.",
        RIVAL,
        "rock:Centroid",
    ),
    Method(
        "single",
        "Single link",
        "Merges the clusters that hold the most similar pair of rows, by Jaccard.",
        RIVAL,
        "rock._cluster.baselines:SingleLink",
    ),
    Method(
        "average",
        "Group average",
        "Merges the clusters whose rows are most similar on average, by Jaccard.",
        RIVAL,
        "rock._cluster.baselines:GroupAverage",
    ),
    Method(
        "kmeans",
        "k-means",
        "Moves rows to the nearest of k centres.",
        RIVAL,
        "rock._cluster.baselines:KMeans",
    ),
    Method(
        "ward",
        "Ward",
        "Merges the clusters whose union adds the least variance.",
        RIVAL,
        "rock._cluster.baselines:Ward",
    ),
    _projected(
        "harp", "HARP", "Harp", "The first to try: it works out how many attributes each cluster has."
    ),
    _projected(
        "proclus",
        "PROCLUS",
        "Proclus",
        "Quick on large tables, if you know roughly how many attributes a cluster has.",
        variant="improved",
    ),
    _projected(
        "proclus-classic",
        "PROCLUS, classic",
        "Proclus",
        "PROCLUS as first published, for comparison. It catches few outliers.",
        variant="classic",
    ),
    _projected(
        "traditional",
        "Traditional baseline",
        "Proclus",
        "Classic PROCLUS on every attribute, to show what selecting them gains.",
        variant="classic",
        n_dims="all",
    ),
    _projected(
        "orclus", "ORCLUS", "Orclus", "For numbers only, where a cluster's attributes rise and fall together."
    ),
    _projected("doc", "DOC", "Doc", "For the pure cores of clusters. It leaves many rows out."),
    _projected(
        "fastdoc", "FastDOC", "FastDoc", "DOC for many rows. It finds smaller clusters, so allow it more."
    ),
    _projected("clique", "CLIQUE", "Clique", "For readable rules: every dense region on a few attributes."),
    _projected(
        "enclus", "ENCLUS", "Enclus", "For rules on the attributes that depend on each other the most."
    ),
    _projected(
        "mafia", "MAFIA", "Mafia", "For rules whose intervals follow the data, in place of an even grid."
    ),
    _projected(
        "hypergraph",
        "Hypergraph",
        "Hypergraph",
        "For categories where each value belongs to one cluster. It groups the values first.",
    ),
)

METHODS: dict[str, Method] = {}
RIVALS: dict[str, Method] = {}


def register(*methods: Method) -> None:
    METHODS.update({method.name: method for method in methods})
    RIVALS.update({method.name: method for method in methods if method.family == RIVAL})


register(*_BUILT_IN)


def compared_parameters() -> dict[str, Parameter]:
    """Those of ROCK and its rivals, which share any that have one name. Each has a flag."""
    declared: dict[str, Parameter] = {}
    for method in _compared():
        declared |= {name: each for name, each in method.parameters().items() if name not in declared}
    return declared


def compared_defaults() -> dict[str, Any]:
    """Where they differ, ROCK's."""
    return {name: value for method in reversed(_compared()) for name, value in method.defaults().items()}


def flag_of(name: str) -> str | None:
    """None for a parameter that only ``--set`` reaches."""
    if parameter := compared_parameters().get(name):
        return parameter.flag or f"--{name.replace('_', '-')}"
    return None


def _compared() -> list[Method]:
    return [METHODS["rock"], METHODS["auto"], *RIVALS.values()]
