"""The settings of ROCK and its rival, as one value that a page, an address or a study can hold."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from rock._base.checks import check_choice, check_switch
from rock._base.errors import RockError
from rock._cluster.parameters import from_text
from rock._solution.methods import METHODS, RIVALS, compared_defaults, compared_parameters
from rock._solution.solution import Solution
from rock._solution.stored import plain_parameters

Request = tuple[str, dict[str, Any]]
"""A method's name and its parameters."""

EXPERT = "expert"


@dataclass(frozen=True, init=False)
class Choices:
    """While `automatic`, the search sets ROCK's own parameters, and k too if it is None.

    Any parameter of ROCK or a rival is given as a keyword and read as ``choices["theta"]``.
    `parameters` holds those that are not at their default.
    """

    automatic: bool
    n_clusters: int | None
    rival: str
    expert: Mapping[str, Any] | None
    parameters: Mapping[str, Any]

    def __init__(
        self,
        *,
        automatic: bool = False,
        n_clusters: int | None = None,
        rival: str = "centroid",
        expert: Mapping[str, Any] | None = None,
        parameters: Mapping[str, Any] | None = None,
        **changes: Any,
    ) -> None:
        defaults, given = compared_defaults(), {**(parameters or {}), **changes}
        differing = {name: value for name, value in given.items() if value != defaults[name]}
        vars(self).update(
            automatic=automatic, n_clusters=n_clusters, rival=rival, expert=expert, parameters=differing
        )

    def __getitem__(self, name: str) -> Any:
        return self.parameters.get(name, compared_defaults()[name])

    def changed(self, **changes: Any) -> Self:
        return type(self)(**vars(self) | changes)

    @classmethod
    def starting_from(cls, parameters: Mapping[str, Any]) -> Self:
        """The paper's version if a theta is given, and else automatic."""
        automatic = "theta" not in parameters
        return cls(automatic=automatic, refine=automatic).changed(**parameters)

    def made_automatic(self, n_clusters: int | None) -> Self:
        """Without what was set by hand. The sample and the rival stay."""
        fresh = METHODS["rock"].defaults().keys() - METHODS["auto"].defaults().keys()
        kept = {name: value for name, value in self.parameters.items() if name not in fresh}
        return self.changed(automatic=True, n_clusters=n_clusters, parameters=kept, refine=True)

    def request(self) -> Request:
        method = "auto" if self.automatic else "rock"
        parameters = self._differing(method)
        if not self.automatic:
            parameters |= {
                "n_clusters": 2 if self.n_clusters is None else self.n_clusters,
                "theta": self["theta"],
            }
        if parameters.get("similarity") == EXPERT:
            if not self.expert:
                raise RockError("Upload an expert's table under More settings, or choose another similarity.")
            parameters["similarity"] = self.expert
        return method, parameters

    def rival_request(self, beside: Solution, name: str | None = None) -> Request:
        """A rival gets the same k and sample, and the same minimum size unless refinement overrides it."""
        name = name or self.rival
        choices = self.changed(min_cluster_size=None) if self["refine"] else self
        return name, choices._differing(name) | {"n_clusters": beside.model.n_clusters}

    def showing(self, solution: Solution) -> Self:
        """With the settings that gave `solution`, so that a change by hand starts from it."""
        return self._with(solution.model.get_params(), automatic=solution.method == "auto")

    def asking_for(self, solution: Solution) -> Self:
        """The choices whose request is that of `solution`, which is ROCK's."""
        start = self.made_automatic(None) if solution.method == "auto" else self
        return start._with(solution.estimator.get_params(), automatic=solution.method == "auto")

    def to_address(self) -> dict[str, str]:
        unused = set(METHODS["rock"].defaults()) if self.automatic else set()
        given = {name: value for name, value in self.parameters.items() if name not in unused}
        given |= self._differing("auto") | {"automatic": True} if self.automatic else {"theta": self["theta"]}
        given.pop("n_clusters", None)
        if self.n_clusters is not None:
            given["k"] = self.n_clusters
        if self.rival != Choices().rival:
            given["rival"] = self.rival
        return {key: str(value) for key, value in given.items()}

    @classmethod
    def from_address(cls, address: Mapping[str, str], start: Self) -> Self:
        """`start` serves an address that names neither a theta nor automatic settings."""
        names = {name: name for name in (*compared_parameters(), "automatic", "rival")} | {"k": "n_clusters"}
        given = {names[key]: from_text(text) for key, text in address.items() if key in names}
        if given.get("automatic"):
            start = cls.starting_from({})
        elif "theta" in given:
            start = cls(n_clusters=start.n_clusters)
        if "similarity" in given:
            check_choice("similarity", given["similarity"], similarity_titles().keys() - {EXPERT})
        return start.changed(**given)._checked()

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON types, with every parameter, so that no later default can change one."""
        own = vars(self) | {"parameters": None}
        return plain_parameters(compared_defaults() | dict(self.parameters) | own)

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**stored)._checked()

    def _checked(self) -> Self:
        check_switch("automatic", self.automatic)
        check_choice("rival", self.rival, RIVALS)
        declared = compared_parameters()
        if self.n_clusters is not None:
            declared["n_clusters"].check("k", self.n_clusters)
        for name, value in self.parameters.items():
            if (name, value) != ("similarity", EXPERT):
                declared[name].check(name, value)
        return self

    def _with(self, parameters: Mapping[str, Any], *, automatic: bool) -> Self:
        if isinstance(parameters.get("similarity"), Mapping):
            parameters = {**parameters, "similarity": EXPERT, "expert": parameters["similarity"]}
        return self.changed(automatic=automatic, **parameters)

    def _differing(self, method: str) -> dict[str, Any]:
        values = compared_defaults() | dict(self.parameters) | {"n_clusters": self.n_clusters}
        return {
            name: values[name]
            for name, default in METHODS[method].defaults().items()
            if values[name] != default
        }


def similarity_titles() -> dict[str, str]:
    """The similarities that a page offers."""
    declared: Any = compared_parameters()["similarity"]
    return {**declared.options, EXPERT: "An expert's table"}
