"""The methods' settings, as values that a page, an address or a study can hold."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple, Self

from rock._base.checks import check_choice, check_integer, check_switch
from rock._base.errors import RockError
from rock._cluster.parameters import from_text
from rock._solution.methods import METHODS, PROJECTED, RIVALS, compared_defaults, compared_parameters
from rock._solution.solution import Solution
from rock._solution.stored import plain_parameters

EXPERT = "expert"
TRADITIONAL = "traditional"
K = "n_clusters"


class Request(NamedTuple):
    """A method's name, and any of its parameters."""

    method: str
    parameters: Mapping[str, Any]

    def complete(self) -> "Request":
        """With every parameter, as plain values."""
        return Request(self.method, plain_parameters(METHODS[self.method].defaults() | dict(self.parameters)))

    def brief(self) -> "Request":
        """With only the parameters that are not at their default."""
        return Request(self.method, _differing(self.parameters, METHODS[self.method].defaults()))


@dataclass(frozen=True)
class Choices:
    """The settings of ROCK and its rival, which share every parameter that has one name.

    While `automatic`, the search sets ROCK's own parameters, and k too if it is None. `parameters` holds
    those that are not at their default, and ``choices["theta"]`` reads any.
    """

    automatic: bool = False
    n_clusters: int | None = None
    rival: str = "centroid"
    expert: Mapping[str, Any] | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Any:
        return self.parameters.get(name, compared_defaults()[name])

    def changed(self, **changes: Any) -> Self:
        """With other fields or parameters."""
        changes = plain_parameters(changes)
        own = {each.name: changes.pop(each.name) for each in fields(self) if each.name in changes}
        parameters = _differing({**self.parameters, **changes}, compared_defaults())
        return replace(self, **own, parameters=parameters)

    def checked(self) -> Self:
        check_switch("automatic", self.automatic)
        check_choice("rival", self.rival, RIVALS)
        declared = compared_parameters()
        if self.n_clusters is not None:
            declared[K].check("k", self.n_clusters)
        for name, value in self.parameters.items():
            if (name, value) != ("similarity", EXPERT):
                declared[name].check(name, value)
        return self

    @classmethod
    def starting_from(cls, parameters: Mapping[str, Any]) -> Self:
        """The paper's version if a theta is given, and else automatic."""
        automatic = "theta" not in parameters
        return cls(automatic).changed(**{"refine": automatic, **parameters})

    def made_automatic(self, n_clusters: int | None) -> Self:
        """Without what was set by hand. The sample and the rival stay."""
        kept = {name: value for name, value in self.parameters.items() if not is_searched(name)}
        return replace(self, parameters=kept).changed(automatic=True, n_clusters=n_clusters, refine=True)

    def request(self) -> Request:
        method = "auto" if self.automatic else "rock"
        parameters = self._parameters_of(method)
        if not self.automatic:
            parameters |= {K: 2 if self.n_clusters is None else self.n_clusters, "theta": self["theta"]}
        if parameters.get("similarity") == EXPERT:
            if not self.expert:
                raise RockError("Upload an expert's table under More settings, or choose another similarity.")
            parameters["similarity"] = self.expert
        return Request(method, parameters)

    def rival_request(self, beside: Solution, name: str | None = None) -> Request:
        """A rival gets the same k and sample, and the same minimum size unless refinement overrides it."""
        name = name or self.rival
        choices = self.changed(min_cluster_size=None) if self["refine"] else self
        return Request(name, choices._parameters_of(name) | {K: beside.clustering.parameters.n_clusters})

    def showing(self, solution: Solution) -> Self:
        """With the settings that gave `solution`, so that a change by hand starts from it."""
        return self._with(solution.clustering.parameters._as_dict(), automatic=solution.method == "auto")

    def asking_for(self, request: Request) -> Self:
        """The choices that give this request, which is ROCK's."""
        automatic = request.method == "auto"
        start = self.made_automatic(None) if automatic else self
        return start._with(request.complete().parameters, automatic=automatic)

    def to_address(self) -> dict[str, str]:
        unused = set(METHODS["rock"].defaults()) if self.automatic else set()
        given = {name: value for name, value in self.parameters.items() if name not in unused}
        if self.automatic:
            given |= self._parameters_of("auto") | {"automatic": True}
        else:
            given["theta"] = self["theta"]
        given.pop(K, None)
        if self.n_clusters is not None:
            given["k"] = self.n_clusters
        if self.rival != Choices.rival:
            given["rival"] = self.rival
        return {key: str(value) for key, value in given.items()}

    def from_address(self, address: Mapping[str, str]) -> Self:
        """These choices serve an address that names neither a theta nor automatic settings."""
        names = {name: name for name in (*compared_parameters(), "automatic", "rival")} | {"k": K}
        given, start = {names[key]: from_text(text) for key, text in address.items() if key in names}, self
        if given.get("automatic"):
            start = self.starting_from({})
        elif "theta" in given:
            start = type(self)(n_clusters=self.n_clusters)
        if "similarity" in given:
            check_choice("similarity", given["similarity"], similarity_titles().keys() - {EXPERT})
        return start.changed(**given).checked()

    def _with(self, parameters: Mapping[str, Any], *, automatic: bool) -> Self:
        if isinstance(parameters.get("similarity"), Mapping):
            parameters = {**parameters, "similarity": EXPERT, "expert": parameters["similarity"]}
        return self.changed(automatic=automatic, **parameters)

    def _parameters_of(self, method: str) -> dict[str, Any]:
        values = compared_defaults() | dict(self.parameters) | {K: self.n_clusters}
        defaults = METHODS[method].defaults()
        return _differing({name: values[name] for name in defaults}, defaults)


@dataclass(frozen=True)
class ProjectedChoices:
    """The settings of the Projected page, which has a k of its own.

    `other` is the last method picked under Others. `parameters` holds, for each method, those that are not
    at their default. The `unlimited` methods go on past k clusters.
    """

    method: str = "harp"
    other: str = "clique"
    beside: str = TRADITIONAL
    n_clusters: int = 2
    unlimited: frozenset[str] = frozenset()
    parameters: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    def request(self, method: str | None = None) -> Request:
        method = method or self.method
        k = None if method in self.unlimited else self.n_clusters
        return Request(method, {K: k, **self.parameters.get(method, {})})

    def with_parameters(self, method: str, changes: Mapping[str, Any]) -> Self:
        """An `n_clusters` of None makes the method unlimited, and any other ends that."""
        check_choice("method", method, _projected_methods())
        declared, changes = METHODS[method].parameters(), plain_parameters(changes)
        unlimited = self.unlimited
        if K in changes:
            unlimited = unlimited | {method} if changes.pop(K) is None else unlimited - {method}
        for name, value in changes.items():
            check_choice(f"A parameter of {method}", name, declared)
            declared[name].check(name, value)
        own = Request(method, {**self.parameters.get(method, {}), **changes}).brief().parameters
        parameters = {name: each for name, each in {**self.parameters, method: own}.items() if each}
        return replace(self, unlimited=unlimited, parameters=parameters)

    def checked(self) -> Self:
        for method in (self.method, self.other, *self.unlimited):
            check_choice("method", method, _projected_methods())
        check_choice("beside", self.beside, (TRADITIONAL, "rock"))
        check_integer("k", self.n_clusters, 1)
        return self

    def to_address(self, usual_k: int) -> dict[str, str]:
        usual = ProjectedChoices(n_clusters=usual_k)
        given = {
            key: value for key, name in _KEYS.items() if (value := vars(self)[name]) != vars(usual)[name]
        }
        given |= {f"{method}.{K}": None for method in sorted(self.unlimited)}
        given |= {f"{method}.{name}": v for method, own in self.parameters.items() for name, v in own.items()}
        return {key: str(value) for key, value in given.items()}

    @classmethod
    def from_address(cls, address: Mapping[str, str], usual_k: int) -> Self:
        given = {name: from_text(address[key]) for key, name in _KEYS.items() if key in address}
        chosen = replace(cls(n_clusters=usual_k), **given).checked()
        for key, text in address.items():
            method, _, name = key.partition(".")
            if name and method in METHODS:
                chosen = chosen.with_parameters(method, {name: from_text(text)})
        return chosen


_KEYS = {"projected": "method", "other": "other", "beside": "beside", "projected_k": K}


def is_searched(name: str) -> bool:
    """Whether automatic settings choose this parameter, so that setting it ends them."""
    return name in METHODS["rock"].defaults() and name not in METHODS["auto"].defaults()


def similarity_titles() -> dict[str, str]:
    """The similarities that a page offers."""
    declared: Any = compared_parameters()["similarity"]
    return {**declared.options, EXPERT: "An expert's table"}


def _projected_methods() -> list[str]:
    return [name for name, method in METHODS.items() if method.family == PROJECTED]


def _differing(values: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value != defaults[name]}
