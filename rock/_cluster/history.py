"""A hierarchical method's merges in order, and the rule that turns them into k clusters."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np


def default_min_size(rows: int) -> int:
    return min(5, max(1, rows // 50))


def numbers_by_size(sizes: np.ndarray) -> np.ndarray:
    """Each cluster's number when the largest is 0. Equal sizes keep their order."""
    return np.argsort(np.argsort(-sizes, kind="stable"))


def renumbered(labels: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Cluster c becomes numbers[c], and outliers stay -1."""
    return np.append(numbers, -1)[labels]


def cluster_sizes(labels: np.ndarray, n_clusters: int = 0) -> np.ndarray:
    return np.bincount(labels + 1, minlength=n_clusters + 1)[1:]


@dataclass(frozen=True, eq=False)
class History:
    """Merges among `n_rows` rows, numbered by rank. A cluster goes by the number of its lowest row.

    State s is the partition after s merges. ROCK's history ends when links run out, so it may
    hold fewer than ``n_rows - 1`` merges.

    Attributes
    ----------
    pairs : int (merges, 2), the two clusters, lower first.
    sizes : int (merges, 2), their sizes before the merge.
    scores : float (merges,), the goodness, or for other methods the distance.
    links : float (merges,), the links between the two. Zero for methods without links.
    dropped, dropped_at : single rows that are outliers from that state on.
    """

    n_rows: int
    pairs: np.ndarray
    sizes: np.ndarray
    scores: np.ndarray
    links: np.ndarray
    dropped: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    dropped_at: int = 0

    def __len__(self) -> int:
        return len(self.pairs)

    def cluster_counts(self, min_size: int) -> np.ndarray:
        """In each state, the number of clusters with at least `min_size` rows."""
        change = (self.sizes.sum(axis=1) >= min_size) - (self.sizes >= min_size).sum(axis=1)
        counts = np.concatenate([[0], np.cumsum(change)])
        if min_size == 1:
            counts += self.n_rows
            counts[self.dropped_at :] -= len(self.dropped)
        return counts

    def state_for(self, n_clusters: int, min_size: int) -> int:
        """The last state with at least k clusters that count, or else the last with the most."""
        counts = self.cluster_counts(min_size)
        return int(np.flatnonzero(counts >= min(n_clusters, counts.max()))[-1])

    def roots(self, state: int) -> np.ndarray:
        """Each row's cluster in a state, by its lowest row."""
        parent = np.arange(self.n_rows)
        parent[self.pairs[:state, 1]] = self.pairs[:state, 0]
        while not np.array_equal(grandparent := parent[parent], parent):
            parent = grandparent
        return parent

    def labels(self, state: int, min_size: int = 1) -> np.ndarray:
        """Clusters from 0 by falling size; rows of clusters below `min_size` get -1."""
        roots = self.roots(state)
        sizes = np.bincount(roots, minlength=self.n_rows)
        if state >= self.dropped_at:
            sizes[self.dropped] = 0
        counted = np.flatnonzero(sizes >= min_size)
        numbers = np.full(self.n_rows, -1)
        numbers[counted] = numbers_by_size(sizes[counted])
        return numbers[roots]

    def cut(self, n_clusters: int, min_size: int) -> np.ndarray:
        return self.labels(self.state_for(n_clusters, min_size), min_size)

    @classmethod
    def from_linkage(cls, linkage: np.ndarray) -> "History":
        """From SciPy's linkage matrix."""
        n = len(linkage) + 1
        children = linkage[:, :2].astype(np.int64)
        lowest = list(range(n))
        for left, right in children.tolist():
            lowest.append(min(lowest[left], lowest[right]))
        pairs = np.array(lowest)[children]
        sizes = np.concatenate([np.ones(n), linkage[:, 3]]).astype(np.int64)[children]
        order = np.argsort(pairs, axis=1)
        pairs, sizes = (np.take_along_axis(values, order, axis=1) for values in (pairs, sizes))
        return cls(n, pairs, sizes, linkage[:, 2], np.zeros(n - 1))

    @classmethod
    def from_log(cls, n_rows: int, log: np.ndarray) -> "History":
        """From the merge kernel's log."""
        return cls(n_rows, log[:, :2].astype(np.int64), log[:, 2:4].astype(np.int64), log[:, 4], log[:, 5])


@dataclass(frozen=True, eq=False)
class Merges:
    """A history, the rows that it merged, and where it was cut.

    Attributes
    ----------
    rows : int (history.n_rows,), the position in the data of each of the history's rows.
    state : how many merges come before the cut.
    min_size : the rows that a cluster needed to count.
    """

    history: History
    rows: np.ndarray
    state: int
    min_size: int

    @classmethod
    def cut_at(cls, history: History, rows: np.ndarray, n_clusters: int, min_size: int | None) -> "Merges":
        min_size = min_size or default_min_size(history.n_rows)
        return cls(history, rows, history.state_for(n_clusters, min_size), min_size)

    @cached_property
    def labels(self) -> np.ndarray:
        """Of `rows` at the cut, before any refinement or renumbering."""
        return self.history.labels(self.state, self.min_size)
