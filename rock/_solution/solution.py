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
from rock._solution.given import GIVEN, segments
from rock._solution.methods import METHODS
from rock._solution.names import distinct, edited

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

Bands = tuple[tuple[str, tuple[float, ...]], ...]
"""Columns of numbers, each with the numbers at which its bands start."""

MERGE, SPLIT, MOVE, ORDER = "merge", "split", "move", "order"


@dataclass(frozen=True)
class Cluster:
    """`id` stays with the cluster wherever its number goes, and gives it its colour.

    `name` is the user's, or empty. One that `is_new` came of a merge or a split by hand.
    """

    id: int
    name: str = ""
    is_new: bool = False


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


@dataclass(frozen=True)
class Edit:
    """One change by hand. `clusters` are numbered as they were just before it.

    `rows` are the positions of those that move, or the part that each row of a split cluster goes to.
    """

    kind: str
    clusters: tuple[int, ...]
    rows: tuple[int, ...] = field(default=(), repr=False)


@dataclass(frozen=True, eq=False)
class Edited(Fitted):
    """The origin of clusters that were changed by hand. The method and its clustering are the `parent`'s."""

    parent: "Solution"
    edits: tuple[Edit, ...]
    in_words: tuple[str, ...]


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
    drawn : for such a file, the rows by which it is named and judged, and their labels.
    pooled : whether it is the view for others, whose names, profile and plots give no single person away.
    bands : those in which the user wants tables to show some numbers.
    """

    dataset: Dataset
    labels: np.ndarray = field(repr=False)
    clusters: tuple[Cluster, ...]
    origin: Fitted
    streamed: Contingency | None = field(default=None, kw_only=True, repr=False)
    drawn: tuple[Dataset, np.ndarray] | None = field(default=None, kw_only=True, repr=False)
    pooled: bool = field(default=False, kw_only=True)
    bands: Bands = field(default=(), kw_only=True)
    _derived: dict[tuple[Hashable, ...], Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, dataset: Dataset, origin: Fitted) -> "Solution":
        clusters = tuple(map(Cluster, range(origin.clustering.n_clusters)))
        plain = cls(dataset, origin.clustering.labels, clusters, origin)
        return plain.with_names(plain.names_at_first) if origin.method == GIVEN else plain

    @property
    def parent(self) -> "Solution":
        """As it was before any edit. The dendrogram, the stability and the reasons for a row are its."""
        return self.origin.parent if isinstance(self.origin, Edited) else self

    @property
    def edits(self) -> tuple[Edit, ...]:
        return self.origin.edits if isinstance(self.origin, Edited) else ()

    @property
    def edits_in_words(self) -> tuple[str, ...]:
        return self.origin.in_words if isinstance(self.origin, Edited) else ()

    @property
    def names_at_first(self) -> dict[int, str]:
        """Those that given segments came with."""
        return {} if self.method != GIVEN or self.edits else _segment_names(self)

    @property
    def regrouping(self) -> np.ndarray | None:
        """The number here of each of the parent's clusters. None once rows were split or moved."""
        if any(edit.kind in (SPLIT, MOVE) for edit in self.edits):
            return None
        numbers, clustered = np.zeros(self.parent.n_clusters, np.int64), self.labels >= 0
        numbers[self.parent.labels[clustered]] = self.labels[clustered]
        return numbers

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
        return self if tuple(clusters) == self.clusters else self._shown(clusters=tuple(clusters))

    def with_bands(self, bands: Bands) -> "Solution":
        return self if bands == self.bands else self._shown(bands=bands)

    def _shown(self, **changes: Any) -> "Solution":
        other = replace(self, **changes)
        other._derived.update(self._derived)
        return other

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
        """What the method returned, so its clusters are the `parent`'s. For steps, ask `fitting.steps_of`."""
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
    def has_probabilities(self) -> bool:
        return self.refined and self.regrouping is not None

    @property
    def probabilities(self) -> np.ndarray:
        """(rows, clusters): each row's probability of each cluster, or 0 for an outlier. Needs refinement."""
        if not isinstance(rule := self.clustering.rule, LikelihoodRule):
            raise RockError(
                "Only refined clusters have probabilities. Use automatic settings, or refinement",
                Setting("refine", True),
                ".",
            )
        if (numbers := self.regrouping) is None:
            raise RockError(
                "The model gives no probabilities for clusters that were split or had rows moved."
            )
        found = probabilities(rule, self.dataset.items)
        return found @ np.eye(self.n_clusters)[numbers] if self.edits else found


def derived(
    derive: Callable[Concatenate[Solution, Arguments], Result],
) -> Callable[Concatenate[Solution, Arguments], Result]:
    """Cache a pure function of a solution for as long as that solution lives.

    A renamed copy takes the cache along, so what is cached must not hold the clusters' names. Nor may it
    depend on the bands, unless they are among the arguments.
    """

    @wraps(derive)
    def cached(solution: Solution, /, *arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        key = (derive, *arguments, *named.items())
        if key not in solution._derived:
            solution._derived[key] = derive(solution, *arguments, **named)
        return solution._derived[key]

    return cached


@derived
def _segment_names(solution: Solution) -> dict[int, str]:
    names = segments(solution.dataset, solution.origin.requested)[1]
    return {number: name for number, name in enumerate(distinct(names)) if name}


@derived
def _counts(solution: Solution) -> Counts:
    return Counts.of(solution.dataset.items, solution.labels, solution.n_clusters)


@derived
def _held_back_counts(solution: Solution) -> Counts | None:
    if not solution.dataset.held_back.notna().any(axis=None):
        return None
    return Counts.of(held_back_items(solution.dataset), solution.labels, solution.n_clusters)
