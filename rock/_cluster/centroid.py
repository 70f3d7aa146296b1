"""The paper's baseline: centroid-based hierarchical clustering."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from rock._base.memory import check_pairs_fit
from rock._cluster.base import Hierarchical
from rock._cluster.history import History
from rock._cluster.merging import BYTES_PER_PAIR, Merger
from rock._cluster.overlap import Overlap
from rock._cluster.parameters import (
    ClusterCount,
    MinClusterSize,
    SampleSize,
    Seed,
    Switch,
)
from rock._cluster.rules import masses
from rock._cluster.weighted_linkage import weighted_history
from rock._data.items import Items
from rock._kernels.merging import CENTROID


@dataclass(eq=False, repr=False)
class Centroid(Hierarchical):
    """Merge the two clusters whose centroids are nearest, with one 0/1 column per item.

    Memory is at most 6 n² bytes for n sampled rows (8 n² with weights), and time is close to quadratic.

    Parameters
    ----------
    n_clusters : int, default 2
        k. The history is cut by merge order, since centroid distances can fall after a merge.
    drop_outliers : bool, default False
        The paper's outlier step: rows that are still alone when a third of the clusters remain.
    min_cluster_size : int, optional
        Smaller clusters do not count towards k, and their rows are outliers. The default is 5,
        or n // 50 (at least 1) for fewer than 250 rows.
    sample_size : int or None, default 10_000
        Above this many rows, cluster a sample and give other rows their nearest centroid.
    random_state : int or None, default 0
        Seeds the sample.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
        Clusters from 0 by falling size; -1 marks an outlier.
    n_clusters_ : int
    sample_indices_ : ndarray
        The rows that were clustered rather than labelled.

    Examples
    --------
    >>> import rock
    >>> rock.Centroid().fit_predict([{1, 2, 3, 5}, {2, 3, 4, 5}, {1, 4}, {6}]).tolist()
    [0, 0, 1, 1]
    """

    n_clusters: ClusterCount = 2
    drop_outliers: Annotated[
        bool,
        Switch(
            "The centroid baseline drops outliers",
            "The paper's step: drop rows that are still alone when a third of the clusters remain.",
        ),
    ] = False
    min_cluster_size: MinClusterSize = None
    sample_size: SampleSize = 10_000
    random_state: Seed = 0

    def _uses_weights(self) -> bool:
        return True

    def _blank_rows(self) -> np.ndarray:
        return np.zeros(len(self._sample), bool)  # As in the paper, they are points at the origin.

    def _merge(self, points: Items) -> History:
        n, overlap = len(points), Overlap(points.matrix, points.matrix)
        two_thirds = n - -(-n // 3)
        if (weights := masses(points)) is not None:

            def apart(block: slice) -> np.ndarray:
                squares = points.sizes[block, None] + points.sizes - 2.0 * overlap.counts(block)
                return np.sqrt(squares[:, block.start :])

            return weighted_history("centroid", apart, weights, two_thirds if self.drop_outliers else None)
        check_pairs_fit(n, BYTES_PER_PAIR, "Centroid linkage")
        merger = Merger(overlap.all_counts("Comparing rows"), n, CENTROID)
        dropped_at = len(merger.merge(two_thirds)) if self.drop_outliers else 0
        dropped = merger.drop_single_rows() if self.drop_outliers else np.empty(0, np.int64)
        history = History.from_log(n, merger.merge())
        distances, no_links = history.scores**-0.5, np.zeros(len(history))
        return replace(history, scores=distances, links=no_links, dropped=dropped, dropped_at=dropped_at)
