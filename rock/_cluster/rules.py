"""Rules that give further rows a cluster. A row's label depends on that row alone."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from rock._base.errors import RockError
from rock._base.parallel import blocks, run_tasks
from rock._cluster.history import cluster_sizes, renumbered
from rock._cluster.similarity.base import Similarity
from rock._cluster.similarity.sets import ItemSimilarity
from rock._data.encoding import as_items
from rock._data.items import Items, Vocabulary
from rock._kernels.overlap import count_by_group
from rock._store.model import LARGEST_F as LARGEST_F

Scorer = Callable[[slice], np.ndarray]

REPRESENTATIVES = 200

_BLOCK_ROWS = 4096
_LEAST_MASS = 1e-9


@dataclass(frozen=True, eq=False)
class Rule(ABC):
    """Puts each row in one of its groups. `numbers` gives each group's cluster, or -1 for background noise.

    Groups keep their order when clusters are renumbered, so that ties always fall the same way.

    The shapes of its arrays are declared in `rock._store.model`, and checked on loading.
    """

    numbers: np.ndarray

    @abstractmethod
    def points(self, data: Any) -> Any:
        """A user's rows in the form that `assign` takes."""

    @abstractmethod
    def assign(self, points: Any) -> np.ndarray:
        """The group of each row, or -1."""

    @property
    def n_clusters(self) -> int:
        return int(self.numbers.max(initial=-1)) + 1

    def label(self, data: Any) -> np.ndarray:
        return self.label_points(self.points(data))

    def label_points(self, points: Any) -> np.ndarray:
        return renumbered(self.assign(points), self.numbers)

    def refitted(self, points: Any, labels: np.ndarray) -> "Rule | None":
        """A rule of this kind for other clusters. None if only the method itself can find one."""
        return None

    def by_size(self, sizes: np.ndarray) -> tuple[Self, np.ndarray]:
        """The rule with its clusters numbered by falling size, and the new number of each old one."""
        clusters = self.numbers[self.numbers >= 0]
        new = np.empty(len(clusters), np.int64)
        new[clusters[np.argsort(-sizes[clusters], kind="stable")]] = np.arange(len(clusters))
        return replace(self, numbers=renumbered(self.numbers, new)), new

    def check_storable(self) -> None:  # noqa: B027
        """Raise `RockError` if the rule holds something that no file can."""

    def check(self) -> None:
        """Raise ValueError if a rule that was loaded has parts that do not fit together."""
        clusters = np.unique(self.numbers[self.numbers != -1])
        if (clusters != np.arange(len(clusters))).any():
            raise ValueError("the cluster numbers have gaps")


@dataclass(frozen=True, eq=False)
class ScoringRule(Rule):
    """A row joins the group with the highest score."""

    @abstractmethod
    def _scorer(self, points: Any) -> Scorer:
        """A block of rows -> (rows, groups). Higher is better, and -inf rules a group out."""

    def points(self, data: Any) -> Any:
        return as_items(data)

    def assign(self, points: Any) -> np.ndarray:
        if not (len(self.numbers) and len(points)):
            return np.full(len(points), -1)
        score = self._scorer(points)

        def best(block: slice) -> np.ndarray:
            return _best(score(block))

        return np.concatenate(run_tasks(best, blocks(len(points), _BLOCK_ROWS), "Labelling rows"))

    def scores(self, points: Any) -> np.ndarray:
        """(rows, clusters), by cluster number: what `label` takes the highest of."""
        return self.labels_and_scores(points)[1]

    def labels_and_scores(self, points: Any) -> tuple[np.ndarray, np.ndarray]:
        order, scores = np.argsort(self.numbers), self._scorer(points)(slice(0, len(points)))
        return renumbered(_best(scores), self.numbers), scores[:, order[self.numbers[order] >= 0]]


def _best(scores: np.ndarray) -> np.ndarray:
    if not scores.size:
        return np.full(len(scores), -1)
    groups = scores.argmax(axis=1)
    return np.where(np.isneginf(scores[np.arange(len(groups)), groups]), -1, groups)


@dataclass(frozen=True, eq=False)
class NeighbourRule(ScoringRule):
    """The paper's rule: the most neighbours among a cluster's representatives, over (their number + 1)^f.

    Group g's representatives are those from ``edges[g]`` up to ``edges[g + 1]``.
    """

    similarity: Similarity
    theta: float
    f: float
    representatives: Items
    edges: np.ndarray

    @classmethod
    def drawn(
        cls, similarity: Similarity, points: Any, labels: np.ndarray, *, theta: float, f: float, seed: int
    ) -> Self:
        shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(labels >= 0))
        shuffled = shuffled[np.argsort(labels[shuffled], kind="stable")]
        sizes = cluster_sizes(labels)
        turn = np.arange(len(shuffled)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        edges = np.concatenate([[0], np.cumsum(np.minimum(sizes, REPRESENTATIVES))])
        chosen = points.take(shuffled[turn < REPRESENTATIVES])
        return cls(np.arange(len(sizes)), similarity, theta, f, chosen, edges)

    def refitted(self, points: Any, labels: np.ndarray) -> Self:
        return self.drawn(self.similarity, points, labels, theta=self.theta, f=self.f, seed=0)

    def points(self, data: Any) -> Any:
        if self.similarity.name == "precomputed":
            raise RockError(
                "A model fitted on a precomputed matrix cannot label new rows, as it holds no rows to "
                "compare them with. Give the similarity as a function instead."
            )
        return self.similarity.points(data)

    def _scorer(self, points: Any) -> Scorer:
        find = self.similarity.neighbours(points, self.representatives, self.theta)
        expected = (np.diff(self.edges) + 1.0) ** self.f

        def score(block: slice) -> np.ndarray:
            counts = np.zeros((block.stop - block.start, len(expected)), np.int32)
            count_by_group(find(block, 0), self.edges, counts)
            return np.where(counts > 0, counts / expected, -np.inf)

        return score

    def check_storable(self) -> None:
        if not isinstance(self.similarity, ItemSimilarity):
            raise RockError(
                f"A model with a {self.similarity.name} similarity cannot be saved. "
                "Saved models use Jaccard, simple matching or an expert's table."
            )

    def check(self) -> None:
        super().check()
        ends, steps = (self.edges[0], self.edges[-1]), np.diff(self.edges)
        if ends != (0, len(self.representatives)) or len(steps) != len(self.numbers) or (steps <= 0).any():
            raise ValueError("the edges do not divide the representatives")


@dataclass(frozen=True, eq=False)
class LinearRule(ScoringRule):
    """A group's score is its offset plus its weight for each item of the row. Unseen items add nothing.

    A row without any known item is an outlier. With `places_blank_rows`, which only the migration of a
    model of format 1 sets, the offsets place it.
    """

    vocabulary: Vocabulary
    weights: np.ndarray
    offsets: np.ndarray
    places_blank_rows: bool = field(default=False, kw_only=True)

    def _scorer(self, points: Items) -> Scorer:
        known = points.in_vocabulary(self.vocabulary)

        weighs_items = self.weights.any()

        def score(block: slice) -> np.ndarray:
            scores = np.tile(self.offsets.astype(float), (len(known.sizes[block]), 1))
            if weighs_items:
                scores += known.matrix[block] @ self.weights
            if not self.places_blank_rows:
                scores[known.sizes[block] == 0] = -np.inf
            return scores

        return score


@dataclass(frozen=True, eq=False)
class LikelihoodRule(LinearRule):
    """The most likely cluster: weights are the logarithms of item frequencies, offsets those of shares.

    Scores are divided by the `temperature` to give probabilities. It moves no row.
    """

    temperature: float = field(default=1.0, kw_only=True)


def masses(items: Items) -> np.ndarray | None:
    """Relative weights that are never quite 0, so that any cluster has a centre. None if all are equal."""
    weights = items.relative_weights
    return None if weights is None else np.maximum(weights, _LEAST_MASS)


class CentroidRule(LinearRule):
    """The nearest centroid: a score is the row's size less its squared distance."""

    @classmethod
    def of_clusters(cls, items: Items, labels: np.ndarray) -> Self:
        items = items.without_unused()
        sums, sizes = items.sums_by(labels, int(labels.max(initial=-1)) + 1, masses(items))
        centroids = sums.toarray() / sizes[:, None]
        weights = np.ascontiguousarray(2 * centroids.T)
        return cls(np.arange(len(sizes)), items.vocabulary, weights, -(centroids**2).sum(axis=1))

    def refitted(self, points: Items, labels: np.ndarray) -> Self:
        return self.of_clusters(points, labels)
