"""ROCK and the centroid method on a few baskets, with every number on the way."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations

import numpy as np

from rock._cluster.linking import count_links, neighbour_bits, paper_f
from rock._cluster.merging import expected_links
from rock._cluster.overlap import unpack_flags
from rock._cluster.similarity.sets import Jaccard
from rock._solution.methods import METHODS
from rock._teaching.baskets import Baskets

Cluster = tuple[int, ...]


@dataclass(frozen=True)
class Pair:
    """Two clusters, as their baskets' positions. `score` is the goodness, or the centroids' distance."""

    first: Cluster
    second: Cluster
    score: float
    links: int = 0
    expected: float = 0


@dataclass(frozen=True)
class Step:
    """A merge that the engine made, the pairs that it passed over (best first), and the clusters after it."""

    merged: Pair
    others: list[Pair]
    clusters: list[Cluster]

    @property
    def ties(self) -> int:
        return sum(math.isclose(other.score, self.merged.score) for other in self.others)


@dataclass(frozen=True, eq=False)
class Walk:
    """Rows and columns of every table are in the order of the baskets. `own_f` replaces the paper's f."""

    baskets: Baskets
    theta: float
    own_f: float | None = None

    @property
    def f(self) -> float:
        return paper_f(self.theta) if self.own_f is None else self.own_f

    @cached_property
    def similarities(self) -> np.ndarray:
        items = self.baskets.items
        return np.nan_to_num(Jaccard().compare(items, items)(slice(0, len(items))))

    @cached_property
    def _bits(self) -> np.ndarray:
        return neighbour_bits(Jaccard(), self.baskets.items, self.theta)

    @cached_property
    def neighbours(self) -> np.ndarray:
        return unpack_flags(self._bits, len(self.baskets))

    @cached_property
    def links(self) -> np.ndarray:
        n = len(self.baskets)
        return count_links(self._bits)[:n, :n] * (1 - np.eye(n, dtype=int))

    def common_neighbours(self, first: int, second: int) -> list[int]:
        return np.flatnonzero(self.neighbours[first] & self.neighbours[second]).tolist()

    def shared_and_either(self, first: int, second: int) -> tuple[list[str], list[str]]:
        mine, theirs = self.baskets.contents[first], self.baskets.contents[second]
        return [item for item in mine if item in theirs], list(dict.fromkeys(mine + theirs))

    def centroid(self, cluster: Cluster) -> np.ndarray:
        """The share of a cluster's baskets that hold each item."""
        return self._flags[list(cluster)].mean(axis=0)

    def share_nothing(self, pair: Pair) -> bool:
        return not (self.centroid(pair.first) * self.centroid(pair.second)).any()

    @cached_property
    def rock_steps(self) -> list[Step]:
        return self._steps("rock", theta=self.theta, f=self.own_f)

    @cached_property
    def centroid_steps(self) -> list[Step]:
        return self._steps("centroid")

    @cached_property
    def _flags(self) -> np.ndarray:
        return self.baskets.items.matrix.toarray()

    def _steps(self, method: str, **given: float | None) -> list[Step]:
        """The merges and their scores are the engine's; only the pairs passed over are scored here."""
        merges = (
            METHODS[method].fit(self.baskets.items, {"n_clusters": 1, "min_cluster_size": 1, **given}).merges
        )
        assert merges is not None
        rows, history, by_links = merges.rows.tolist(), merges.history, method == "rock"
        clusters: dict[int, Cluster] = {rank: (row,) for rank, row in enumerate(rows)}
        score = self._goodness if by_links else self._distance
        steps: list[Step] = []
        known: dict[tuple[Cluster, Cluster], Pair] = {}
        for (low, high), merit, links in zip(history.pairs, history.scores, history.links, strict=True):
            open_pairs = list(combinations(sorted(clusters.values()), 2))
            known |= {pair: score(*pair) for pair in open_pairs if pair not in known}
            first, second = sorted((clusters[low], clusters.pop(high)))
            others = [known[pair] for pair in open_pairs if pair != (first, second)]
            if by_links:
                others = [pair for pair in others if pair.links]
            others.sort(key=lambda pair: round(pair.score, 9), reverse=by_links)
            clusters[low] = tuple(sorted(first + second))
            merged = Pair(first, second, float(merit), int(links), known[first, second].expected)
            steps.append(Step(merged, others, sorted(clusters.values())))
        return steps

    def _goodness(self, first: Cluster, second: Cluster) -> Pair:
        links = int(self.links[np.ix_(first, second)].sum())
        expected = expected_between(len(first), len(second), self.f)
        return Pair(first, second, links / expected, links, expected)

    def _distance(self, first: Cluster, second: Cluster) -> Pair:
        return Pair(first, second, float(np.linalg.norm(self.centroid(first) - self.centroid(second))))


def expected_between(a: int, b: int, f: float) -> float:
    """The divisor of the paper's goodness, for clusters of a and b rows."""
    powers = expected_links(a + b, f)
    return float(powers[a + b] - powers[a] - powers[b])


def exactly(number: float) -> str:
    """Such as "1.5" or "5/3". From a rounded exponent a calculator would not get the figures shown."""
    fraction = Fraction(number).limit_denominator(10_000)
    return f"{number:.10g}" if 10_000 % fraction.denominator == 0 else str(fraction)


def clusters_after(steps: list[Step], count: int, n_baskets: int) -> list[Cluster]:
    """Past the last step, the clusters stay as they are."""
    done = steps[:count]
    return done[-1].clusters if done else [(row,) for row in range(n_baskets)]


def sizes_text(clusters: list[Cluster]) -> str:
    """Such as "12 + 2", or "3 + 2, with 9 alone"."""
    grown = sorted((len(cluster) for cluster in clusters if len(cluster) > 1), reverse=True)
    alone = len(clusters) - len(grown)
    return ", with ".join(filter(None, [" + ".join(map(str, grown)), f"{alone} alone" if alone else ""]))
