"""Rows with their clusters: what every page, export and command works from."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from rock._base.errors import RockError
from rock._base.messages import Setting
from rock._base.wording import fixed, percent
from rock._cluster.base import Clusterer, Hierarchical
from rock._cluster.clustering import Clustering
from rock._cluster.estimator import UNWEIGHTED, Estimator
from rock._cluster.history import Merges, default_min_size
from rock._cluster.probabilities import probabilities
from rock._cluster.rock import Rock
from rock._cluster.rules import LikelihoodRule
from rock._data.counts import Counts
from rock._data.dataset import Dataset
from rock._data.encoding import held_back_items
from rock._data.sampling import smallest_share_seen
from rock._solution.advice import advice
from rock._solution.methods import METHODS, PROJECTED
from rock._solution.names import edited
from rock._solution.redundancy import redundancy_warnings
from rock._solution.scores import Scores

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Kind = TypeVar("Kind", bound=Estimator)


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
    estimator: Estimator

    @property
    def requested(self) -> Any:
        """All of the method's parameters: those given, and the defaults of the others."""
        return _parameters_of(self.estimator)

    @property
    def clustering(self) -> Clustering:
        model: Any = self.estimator.chosen()
        own = vars(model)
        merges = None
        if "history_" in own:
            merges = Merges(model.history_, model.history_rows_, model.state_, model.min_cluster_size_)
        return Clustering(
            model.labels_,
            model.rule_,
            _parameters_of(model),
            merges=merges,
            sample=own.get("sample_indices_"),
            seed=self.estimator.seed_,
            warnings=tuple(self.estimator.warnings_),
        )


def _parameters_of(estimator: Any) -> Any:
    return estimator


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
    streamed: Scores | None = field(default=None, kw_only=True, repr=False)
    pooled: bool = field(default=False, kw_only=True)
    _derived: dict[tuple[Hashable, ...], Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, dataset: Dataset, origin: Fitted) -> "Solution":
        clusters = tuple(map(Cluster, range(origin.estimator.n_clusters_)))
        return cls(dataset, origin.estimator.labels_, clusters, origin)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_derived": {}}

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
        clusters = (replace(cluster, name=given.get(n, "")) for n, cluster in enumerate(self.clusters))
        named = replace(self, clusters=tuple(clusters))
        named._derived.update(self._derived)
        return named

    @property
    def method(self) -> str:
        return self.origin.method

    @property
    def parameters(self) -> Mapping[str, Any]:
        return self.origin.parameters

    @property
    def clustering(self) -> Clustering:
        """What the method returned. Its `parameters` are the chosen ones."""
        return self.origin.clustering

    @property
    def row_ids(self) -> Any:
        """What each row goes by, whichever other rows are kept."""
        return self.dataset.row_ids  # type: ignore[attr-defined,unused-ignore]

    @property
    def contingency(self) -> Scores:
        return self.scores

    @property
    def file_contingency(self) -> Scores:
        return self.file_scores

    @property
    def estimator(self) -> Estimator:
        return self.origin.estimator

    @property
    def model(self) -> Estimator:
        """The estimator that did the clustering: for automatic settings, the chosen `Rock`."""
        return self.estimator.chosen()

    def model_as(self, kind: type[Kind]) -> Kind:
        """`model`, for code that works only on one kind of method."""
        if not isinstance(model := self.model, kind):
            raise RockError(f"This needs a result of {kind.__name__}, and not one of {self.title}.")
        return model

    @property
    def file_scores(self) -> Scores:
        """`scores`, but of all rows where only a sample is held."""
        return self.streamed or self.scores

    @cached_property
    def scores(self) -> Scores:
        return Scores.for_items(self.labels, self.dataset.classes, self.dataset.items)

    @property
    def counts(self) -> Counts:
        """Of the values that formed the clusters."""
        return _counts(self)

    @property
    def held_back_counts(self) -> Counts | None:
        """Of the held-back columns, if any has a value."""
        return _held_back_counts(self)

    @property
    def probabilities(self) -> np.ndarray:
        """(rows, clusters): each row's probability of each cluster, or 0 for an outlier. Needs refinement."""
        if not (self.refined and isinstance(rule := self.model.rule_, LikelihoodRule)):
            raise RockError(
                "Only refined clusters have probabilities. Use automatic settings, or refinement",
                Setting("refine", True),
                ".",
            )
        return probabilities(rule, self.dataset.items)

    @property
    def refined(self) -> bool:
        return bool(self.model.get_params().get("refine"))

    @property
    def warnings(self) -> list[str]:
        unweighted = (
            METHODS[self.method].family == PROJECTED and self.dataset.items.relative_weights is not None
        )
        return [
            *self.estimator.warnings_,
            *([UNWEIGHTED] if unweighted else []),
            *advice(self.file_scores, self.estimator.get_params()),
            *redundancy_warnings(self.dataset.items),
        ]

    @property
    def is_repeatable(self) -> bool:
        """False if an earlier release stored it, and its parameters now give other clusters."""
        return self.estimator.is_repeatable()

    @property
    def title(self) -> str:
        """The paper's version of ROCK is always called that."""
        if self.method != "rock":
            return METHODS[self.method].title
        model = self.model_as(Rock)
        applies = {"balanced": model.goodness == "balanced", "refined": model.refine}
        return f"ROCK, {' and '.join(word for word in applies if applies[word]) or 'as in the paper'}"

    @property
    def subtitle(self) -> str:
        """The main settings, in a few words."""
        model = self.model
        parts = [f"k {model.n_clusters}"] if model.n_clusters else []
        if isinstance(model, Rock):
            parts = [f"theta {model.theta:g}", *parts, *([] if model.f is None else [f"f {model.f:g}"])]
        return ", ".join(parts)

    @property
    def sample_note(self) -> str | None:
        """Says so when only a sample was clustered."""
        model, scores, notes = self.model, self.file_scores, []
        rows = scores.rows
        if scores.weights_are_counts and scores.totals is not None and isinstance(model, Clusterer):
            rows = max(rows, round(scores.totals.sum()))
        size, merged = (
            min(rows, model.get_params().get(name) or rows) for name in ("sample_size", "merge_size")
        )
        if size < rows:
            unit = "rows" if rows == scores.rows else "counted rows"
            by_size = isinstance(model, Hierarchical) and merged >= size
            least = model.get_params()["min_cluster_size"] if by_size else None
            share = smallest_share_seen(size, least or default_min_size(size))
            notes.append(
                f"A random sample of {size:,} of the {rows:,} {unit} was clustered, and the rest were "
                f"labelled from it. A cluster of fewer than about {fixed(share * rows)} {unit} "
                f"({percent(share, 2)}) may be missed."
            )
        if isinstance(model, Rock) and merged < size:
            rest = "refinement placed the others" if model.refine else "the others joined their neighbours"
            notes.append(f"ROCK merged {merged:,} rows drawn at random, and {rest}.")
        return " ".join(notes) or None

    def recut(self, n_clusters: int | None) -> "Solution":
        """The solution for another k, from the same merge history where the method keeps one."""
        parameters = {**self.parameters, "n_clusters": n_clusters}
        if not isinstance(self.estimator, Clusterer):
            return fit(self.dataset, self.method, **parameters)
        return Solution.of(self.dataset, Fitted(self.method, parameters, self.estimator.recut(n_clusters)))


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


def fit(dataset: Dataset, method: str, **parameters: Any) -> Solution:
    estimator = METHODS[method].estimator(parameters).fit(dataset)
    return Solution.of(dataset, Fitted(method, parameters, estimator))
