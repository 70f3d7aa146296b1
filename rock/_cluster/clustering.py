"""What every method returns, and what a method is."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from rock._base.errors import RockError
from rock._cluster.history import Merges, renumbered
from rock._cluster.learned_rules import RuleWithExceptions
from rock._cluster.parameters import Parameter, Parameters
from rock._cluster.rules import Rule
from rock._data.sampling import drawn_seed

ROCK, RIVAL, PROJECTED = "rock", "rival", "projected"

UNWEIGHTED = (
    "The weights do not shape these clusters, since this method counts every row once. "
    "Automatic settings, refined ROCK, k-means and Ward use them."
)


class NotRepeatableError(RockError):
    """What is asked for was not stored, and fitting again would give it for other clusters."""

    def __init__(self, *parts: Any) -> None:
        usual = (
            "This result was saved by an earlier release, and clustering again gives other "
            "clusters. Change a setting, or cluster again, to see how rows were merged."
        )
        super().__init__(*(parts or [usual]))


@dataclass(frozen=True, eq=False, repr=False)
class Clustering:
    """Labels, and how they came about.

    Attributes
    ----------
    labels : int (rows,), clusters from 0 by falling size, and -1 for an outlier.
    rule : the method's own assignment rule.
    parameters : as they were chosen. For automatic settings, those of ROCK that give these labels.
    merges : the history and its cut, if the method merges.
    sample : the rows that were clustered rather than labelled, rising. None for a result that was stored
        without its steps, which has no `merges` or `details` either.
    weighted : whether the method takes sampling weights.
    exact_rule : one that gives every row its label again, if the fit made one.
    details : what only this method has, as a frozen dataclass.
    work : the `Sample`, with any search, which another k can use again. It is never stored.
    """

    labels: np.ndarray
    rule: Rule
    parameters: Parameters
    _: KW_ONLY
    merges: Merges | None = None
    sample: np.ndarray | None = None
    seed: int = 0
    warnings: tuple[str, ...] = ()
    weighted: bool = False
    exact_rule: RuleWithExceptions | None = None
    details: Any = None
    work: Any = None

    @cached_property
    def n_clusters(self) -> int:
        return int(self.labels.max(initial=-1)) + 1

    def renumbered(self, numbers: np.ndarray) -> Self:
        """With cluster c as ``numbers[c]``. A method whose `details` go by cluster numbers them last."""
        return replace(
            self,
            labels=renumbered(self.labels, numbers),
            rule=replace(self.rule, numbers=renumbered(self.rule.numbers, numbers)),
            exact_rule=self.exact_rule and self.exact_rule.with_numbers(numbers),
        )


@dataclass(frozen=True)
class Method:
    """A name, a class of parameters, and ``function(data, parameters, seed)``. `fixed` ones cannot be set.

    A `RIVAL` stands beside ROCK on the Compare page, and a `PROJECTED` method has its own page.
    """

    name: str
    title: str
    summary: str
    family: str
    parameter_class: type[Parameters]
    function: Callable[[Any, Any, int], Clustering]
    fixed: Mapping[str, Any] = field(default_factory=dict)

    def parameters(self) -> dict[str, Parameter]:
        """Those that a user may set."""
        declared = self.parameter_class._declared()
        return {name: each for name, each in declared.items() if name not in self.fixed}

    def defaults(self) -> dict[str, Any]:
        return {name: getattr(self.parameter_class, name) for name in self.parameters()}

    def configured(self, given: Mapping[str, Any]) -> Parameters:
        """All parameters, checked: those that are given, and the defaults of the others."""
        known = self.parameters()
        if unknown := [name for name in given if name not in known]:
            raise RockError(
                f"The method {self.name} has no parameter {unknown[0]!r}. It takes {', '.join(known)}."
            )
        parameters = self.parameter_class(**self.fixed, **given)
        parameters._check()
        return parameters

    def fit(self, data: Any, given: Mapping[str, Any]) -> Clustering:
        """Warnings are returned in the result, and none is raised."""
        parameters = self.configured(given)
        return self.function(data, parameters, drawn_seed(parameters.random_state))
