"""Rows with their clusters: what every page, export and command works from."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
import pandas as pd

from rock._base.errors import RockError
from rock._base.messages import Setting
from rock._cluster.assignment import probabilities
from rock._cluster.clustering import Clustering
from rock._cluster.parameters import Parameters
from rock._cluster.rules import LikelihoodRule
from rock._data.counts import Counts
from rock._data.dataset import Dataset
from rock._data.encoding import held_back_items
from rock._solution.contingency import Contingency
from rock._solution.methods import METHODS
from rock._solution.names import edited

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Cluster:
    """`id` stays with the cluster wherever its number goes. `name` is the user's, or empty."""

    id: int
    name: str = ""


@dataclass(frozen=True, eq=False)
class Fitted:
    """The origin of clusters that a method found. `parameters` are those that were given."""

    method: str
    parameters: Mapping[str, Any]
    clustering: Clustering

    @cached_property
    def requested(self) -> Parameters:
        """All of the method's parameters: those given, and the defaults of the others."""
        return METHODS[self.method].configured(self.parameters)


@dataclass(frozen=True, eq=False)
class Solution:
    """Rows with their clusters.

    Attributes
    ----------
    dataset : the rows, as they were read.
    labels : each row's position in `clusters`, or -1 for an outlier.
    clusters : in the order in which they are shown.
    origin : where the clusters came from.
    streamed : the counts of all rows, if the file was too large to hold and `dataset` is its sample.
    pooled : whether it is the view for others, whose names, profile and plots give no single person away.
    """

    dataset: Dataset
    labels: np.ndarray = field(repr=False)
    clusters: tuple[Cluster, ...]
    origin: Fitted
    streamed: Contingency | None = field(default=None, kw_only=True, repr=False)
    pooled: bool = field(default=False, kw_only=True)
    _derived: dict[tuple[Hashable, ...], Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, dataset: Dataset, origin: Fitted) -> "Solution":
        clusters = tuple(map(Cluster, range(origin.clustering.n_clusters)))
        return cls(dataset, origin.clustering.labels, clusters, origin)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_derived": {}}

    @property
    def row_ids(self) -> pd.Index:
        """What each row goes by, whichever other rows are kept."""
        return self.dataset.row_ids

    @property
    def n_clusters(self) -> int:
        return len(self.clusters)

    @property
    def given_names(self) -> dict[int, str]:
        """The user's names, by the clusters' numbers."""
        return {number: cluster.name for number, cluster in enumerate(self.clusters) if cluster.name}

    def with_names(self, names: Sequence[str] | Mapping[int, str]) -> "Solution":
        """Under other names: a list of all, or some by number. A blank one restores the proposal."""
        given = edited(self.given_names, names, self.n_clusters)
        return self.with_clusters(
            [replace(one, name=given.get(n, "")) for n, one in enumerate(self.clusters)]
        )

    def with_clusters(self, clusters: Sequence[Cluster]) -> "Solution":
        """The same rows under other ids or names. It starts with what has been `derived`."""
        if (clusters := tuple(clusters)) == self.clusters:
            return self
        named = replace(self, clusters=clusters)
        named._derived.update(self._derived)
        return named

    @property
    def method(self) -> str:
        return self.origin.method

    @property
    def family(self) -> str:
        return METHODS[self.origin.method].family

    @property
    def parameters(self) -> Mapping[str, Any]:
        return self.origin.parameters

    @property
    def clustering(self) -> Clustering:
        """What the method returned. For its sample, merges and details, ask `fitting.steps_of`."""
        return self.origin.clustering

    @cached_property
    def contingency(self) -> Contingency:
        return Contingency.for_items(self.labels, self.dataset.classes, self.dataset.items)

    @property
    def file_contingency(self) -> Contingency:
        """`contingency`, but of all rows where only a sample is held."""
        return self.streamed or self.contingency

    @property
    def counts(self) -> Counts:
        """Of the values that formed the clusters."""
        return _counts(self)

    @property
    def held_back_counts(self) -> Counts | None:
        """Of the held-back columns, if any has a value."""
        return _held_back_counts(self)

    @property
    def refined(self) -> bool:
        """Whether the clusters are those of a latent class model."""
        return isinstance(self.clustering.rule, LikelihoodRule)

    @property
    def probabilities(self) -> np.ndarray:
        """(rows, clusters): each row's probability of each cluster, or 0 for an outlier. Needs refinement."""
        if not isinstance(rule := self.clustering.rule, LikelihoodRule):
            raise RockError(
                "Only refined clusters have probabilities. Use automatic settings, or refinement",
                Setting("refine", True),
                ".",
            )
        return probabilities(rule, self.dataset.items)


def derived(
    derive: Callable[Concatenate[Solution, Arguments], Result],
) -> Callable[Concatenate[Solution, Arguments], Result]:
    """Cache a pure function of a solution for as long as that solution lives.

    A renamed copy takes the cache along, so what is cached must not hold the clusters' names.
    """

    @wraps(derive)
    def cached(solution: Solution, /, *arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        key = (derive, *arguments, *named.items())
        if key not in solution._derived:
            solution._derived[key] = derive(solution, *arguments, **named)
        return solution._derived[key]

    return cached


@derived
def _counts(solution: Solution) -> Counts:
    return Counts.of(solution.dataset.items, solution.labels, solution.n_clusters)


@derived
def _held_back_counts(solution: Solution) -> Counts | None:
    if not solution.dataset.held_back.notna().any(axis=None):
        return None
    return Counts.of(held_back_items(solution.dataset), solution.labels, solution.n_clusters)
