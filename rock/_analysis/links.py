"""Neighbours and links of chosen rows, counted as ROCK counts them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rock._analysis.members import drawn_rows
from rock._base.parallel import blocks, run_tasks
from rock._cluster.overlap import BLOCK_ROWS, unpack_flags
from rock._cluster.rock import theta_of
from rock._cluster.similarity.base import Similarity
from rock._cluster.similarity.sets import Jaccard
from rock._data.sampling import probe_sample
from rock._kernels.overlap import WORD, count_by_group
from rock._solution.fitting import is_repeatable, rock_parameters, steps_of
from rock._solution.methods import ROCK
from rock._solution.solution import Solution, derived

MATRIX_CLUSTERS = 30
_MATRIX_ROWS = 240
_STAND_IN_ROWS, _PROBED_ROWS, _STAND_IN_PAIRS = 10_000, 500, 0.1


@dataclass(frozen=True, eq=False)
class Graph:
    """Who is whose neighbour.

    Attributes
    ----------
    points : all rows, as `similarity` compares them.
    pool : the rows that count as neighbours, by cluster, with the outliers last.
    edges : (clusters + 2,), where each cluster starts in `pool`.
    note : says so if the method has no neighbours of its own, or if the pool is a sample.
    """

    similarity: Similarity
    theta: float
    points: Any
    pool: np.ndarray
    edges: np.ndarray
    note: str

    def neighbour_bits(self, rows: np.ndarray) -> np.ndarray:
        """uint64 (rows, words) over the pool. A row is not its own neighbour."""
        find = self.similarity.neighbours(self.points.take(rows), self.points.take(self.pool), self.theta)
        tasks = blocks(len(rows), BLOCK_ROWS)
        bits = np.concatenate(run_tasks(lambda block: find(block, 0), tasks, "Finding neighbours"))
        places = np.full(len(self.points), -1)
        places[self.pool] = np.arange(len(self.pool))
        pooled = np.flatnonzero(places[rows] >= 0)
        own = places[rows[pooled]]
        bits[pooled, own // WORD] &= ~(np.uint64(1) << (own % WORD).astype(np.uint64))
        return bits

    def ties_of(self, row: int) -> tuple[np.ndarray, np.ndarray]:
        """A row's neighbours in each cluster, and its links with each. The outliers come last."""
        bits = self.neighbour_bits(np.array([row]))
        near = self.pool[unpack_flags(bits, len(self.pool))[0]]
        if not len(near):
            return self._by_cluster(bits), self._by_cluster(bits)
        # Each neighbour links the row to each of its own other neighbours.
        links = self._by_cluster(self.neighbour_bits(near))
        links[np.searchsorted(self.edges, np.flatnonzero(self.pool == row), side="right") - 1] -= len(near)
        return self._by_cluster(bits), links

    def most_similar(self, row: int, most: int) -> tuple[np.ndarray, np.ndarray]:
        """Other rows of the pool by falling similarity, with that similarity."""
        compare = self.similarity.compare(self.points.take(np.array([row])), self.points.take(self.pool))
        similarities = np.where(self.pool == row, 0, np.nan_to_num(compare(slice(0, 1))[0]))
        best = np.argsort(-similarities, kind="stable")[:most]
        best = best[similarities[best] > 0]
        return self.pool[best], similarities[best]

    def _by_cluster(self, bits: np.ndarray) -> np.ndarray:
        counts = np.zeros((len(bits), len(self.edges) - 1), np.int32)
        count_by_group(bits, self.edges, counts)
        return counts.sum(axis=0, dtype=np.int64)


@dataclass(frozen=True, eq=False)
class LinkMatrix:
    """`links` is (rows, rows), with zeros on the diagonal. `rows` are in the order of their `clusters`."""

    rows: np.ndarray
    clusters: np.ndarray
    links: np.ndarray
    note: str


@derived
def graph(solution: Solution) -> Graph:
    """ROCK's own graph. For other methods, Jaccard with the theta that makes a tenth of pairs neighbours."""
    by_rock, notes = solution.family == ROCK, []
    if by_rock and is_repeatable(solution):
        sample = steps_of(solution).work
        similarity, points = sample.similarity, sample.population
        theta, pool = theta_of(rock_parameters(solution)), sample.drawn
    else:
        similarity, points = Jaccard(), solution.dataset.items
        theta, pool = _stand_in_theta(points), probe_sample(len(points), _STAND_IN_ROWS)
        lack = "The study does not hold this result's" if by_rock else "This method uses no"
        notes.append(
            f"{lack} neighbours or links. As a stand-in, rows count as neighbours here at a "
            f"Jaccard similarity of {theta:g} or more."
        )
    if len(pool) < len(points):
        notes.append(f"Neighbours and links are counted within a sample of {len(pool):,} rows.")
    groups = solution.labels[pool] % (solution.n_clusters + 1)
    edges = np.concatenate([[0], np.cumsum(np.bincount(groups, minlength=solution.n_clusters + 1))])
    return Graph(similarity, theta, points, pool[np.argsort(groups, kind="stable")], edges, " ".join(notes))


@derived
def link_matrix(solution: Solution) -> LinkMatrix:
    """Links among a draw from the largest clusters. Common neighbours are counted in the whole pool."""
    whole = graph(solution)
    candidates = whole.pool[solution.labels[whole.pool] < MATRIX_CLUSTERS]
    rows = candidates[drawn_rows(solution.labels[candidates], _MATRIX_ROWS, 3)]
    flags = unpack_flags(whole.neighbour_bits(rows), len(whole.pool)).astype(np.float32)
    links = (flags @ flags.T).astype(np.int32)
    np.fill_diagonal(links, 0)
    clusters = solution.labels[rows]
    inside = (links * (clusters[:, None] == clusters)).sum(axis=1)
    order = np.lexsort((-inside, clusters % (solution.n_clusters + 1)))
    notes = [
        "Each cell counts the neighbours that two rows share. Clear clusters are blocks on the diagonal."
    ]
    if len(rows) < len(solution.labels):
        source = (
            f" from the {MATRIX_CLUSTERS} largest clusters" if solution.n_clusters > MATRIX_CLUSTERS else ""
        )
        notes.append(f"{len(rows):,} of the {len(solution.labels):,} rows were drawn at random{source}.")
    note = " ".join([*notes, whole.note]).strip()
    return LinkMatrix(rows[order], clusters[order], links[np.ix_(order, order)], note)


def _stand_in_theta(items: Any) -> float:
    probe = items.take(probe_sample(len(items), _PROBED_ROWS))
    similarities = Jaccard().compare(probe, probe)(slice(0, len(probe)))
    pairs = np.nan_to_num(similarities[np.triu_indices(len(probe), 1)])
    return max(0.01, float(np.floor(100 * np.quantile(pairs, 1 - _STAND_IN_PAIRS) + 1e-9)) / 100)
