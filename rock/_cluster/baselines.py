"""Traditional methods from SciPy and scikit-learn, with ROCK's sample, row order and rule for k."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Annotated, Any, ClassVar

import numpy as np
from scipy import sparse

from rock._base.memory import check_pairs_fit
from rock._base.parallel import blocks
from rock._base.progress import report
from rock._cluster.base import Clusterer, Hierarchical
from rock._cluster.history import History
from rock._cluster.overlap import BLOCK_ROWS, Overlap
from rock._cluster.parameters import (
    ClusterCount,
    MinClusterSize,
    SampleSize,
    Seed,
    Switch,
)
from rock._cluster.rules import CentroidRule, Rule, masses
from rock._cluster.scored_rules import ScoredCentroidRule
from rock._cluster.scores import Scoring
from rock._cluster.similarity.sets import jaccard_of
from rock._cluster.weighted_linkage import Distances, weighted_history
from rock._data.items import Items

# Half of the pairs in float64, and SciPy's working copy.
_BYTES_PER_PAIR = 8
_STARTS = 10

UseOrder = Annotated[bool, Switch(about="Read scales and numbers as standardised scores, not as categories.")]


@dataclass(eq=False, repr=False)
class _Linkage(Hierarchical):
    linkage: ClassVar[str]

    n_clusters: ClusterCount = 2
    min_cluster_size: MinClusterSize = None
    sample_size: SampleSize = 10_000
    random_state: Seed = 0

    def _uses_weights(self) -> bool:
        return True

    def _distances(self, points: Items) -> Distances:
        overlap, sizes = Overlap(points.matrix, points.matrix), points.sizes

        def distances(block: slice) -> np.ndarray:
            later = slice(block.start, None)
            return 1 - np.nan_to_num(jaccard_of(overlap.counts(block)[:, later], sizes[block], sizes[later]))

        return distances

    def _merge(self, points: Items) -> History:
        from scipy.cluster import hierarchy

        if (weights := masses(points)) is not None:
            return weighted_history(self.linkage, self._distances(points), weights)
        n = len(points)
        check_pairs_fit(n, _BYTES_PER_PAIR, f"The {self.linkage} linkage")
        distances, condensed, filled = self._distances(points), np.empty(n * (n - 1) // 2), 0
        for block in blocks(n, BLOCK_ROWS):
            report("Comparing rows", block.start / n)
            for i, row in enumerate(distances(block), start=1):
                condensed[filled : filled + len(row) - i] = row[i:]
                filled += len(row) - i
        report("Merging clusters", 0)
        return History.from_linkage(hierarchy.linkage(condensed, self.linkage))


class SingleLink(_Linkage):
    linkage = "single"

    def _uses_weights(self) -> bool:
        return False  # The nearest pair of rows is the same whatever they weigh.


class GroupAverage(_Linkage):
    linkage = "average"


class _OnScores(Clusterer):
    """With `use_order`, scales and numbers are standardised scores. Any other value is a 0/1 column."""

    use_order: Any

    def _scoring(self) -> Scoring:
        sample = replace(self._sample, weights=self._sample.relative_weights)
        return Scoring.standardised(sample) if self.use_order else Scoring()

    def _split(self) -> tuple[Items, np.ndarray]:
        """The sample's other items, and its scores, with the mean for a missing one."""
        scoring, sample = self._scoring(), self._sample.without_unused()
        return sample.only(np.flatnonzero(~scoring.covers(sample.vocabulary))), np.nan_to_num(
            scoring.values(sample)
        )

    def _nearest_centroid(self, labels: np.ndarray) -> Rule:
        if scoring := self._scoring():
            return ScoredCentroidRule.of_scored(self._sample, labels, scoring)
        return CentroidRule.of_clusters(self._sample, labels)


@dataclass(eq=False, repr=False)
class Ward(_OnScores, _Linkage):
    linkage = "ward"

    _: KW_ONLY
    use_order: UseOrder = True

    def _distances(self, points: Items) -> Distances:
        from scipy.spatial.distance import cdist

        items, scores = self._split()
        overlap, sizes = Overlap(items.matrix, items.matrix), items.sizes

        def distances(block: slice) -> np.ndarray:
            later = slice(block.start, None)
            squares = sizes[block, None] + sizes[later] - 2.0 * overlap.counts(block)[:, later]
            if scores.size:
                squares += cdist(scores[block], scores[later], "sqeuclidean")
            return np.sqrt(squares)

        return distances

    def _partition(self) -> tuple[np.ndarray, Rule]:
        labels = self._cut()
        return labels, self._nearest_centroid(labels)


@dataclass(eq=False, repr=False)
class KMeans(_OnScores):
    n_clusters: ClusterCount = 2
    sample_size: SampleSize = 10_000
    random_state: Seed = 0
    _: KW_ONLY
    use_order: UseOrder = True

    def _uses_weights(self) -> bool:
        return True

    def _partition(self) -> tuple[np.ndarray, Rule]:
        from sklearn import cluster

        items, scores = self._split()
        matrix = items.matrix.astype(float)
        if scores.size:
            matrix = sparse.hstack([matrix, sparse.csr_array(scores)], format="csr") if matrix.nnz else scores
        # One start at a time, to report progress. They draw from one stream, as with `n_init`.
        stream, weights, fits = np.random.RandomState(self.seed_), masses(self._sample), []
        for start in range(_STARTS):
            report("Running k-means", start / _STARTS)
            one_start = cluster.KMeans(self.n_clusters, n_init=1, random_state=stream)
            fits.append(one_start.fit(matrix, sample_weight=weights))
        labels = np.unique(min(fits, key=lambda fit: fit.inertia_).labels_, return_inverse=True)[1]
        return labels, self._nearest_centroid(labels)
