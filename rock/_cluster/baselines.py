"""The traditional methods, with ROCK's sample, row order and rule for k.

The centroid baseline is the paper's. The linkages come from SciPy, and k-means from scikit-learn.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Annotated, Any

import numpy as np
from scipy import sparse

from rock._base.memory import check_pairs_fit
from rock._base.parallel import blocks
from rock._base.progress import report
from rock._cluster.clustering import Clustering
from rock._cluster.history import History, Merges
from rock._cluster.merging import BYTES_PER_PAIR, Merger
from rock._cluster.overlap import BLOCK_ROWS, Overlap
from rock._cluster.parameters import ClusterCount, MinClusterSize, Parameters, SampleSize, Seed, Switch
from rock._cluster.rules import CentroidRule, Rule, masses
from rock._cluster.sample import Sample, fit_on_sample
from rock._cluster.scored_rules import ScoredCentroidRule
from rock._cluster.scores import Scale, Scoring
from rock._cluster.similarity.sets import jaccard_of
from rock._cluster.weighted_linkage import Distances, weighted_history
from rock._data.items import Items
from rock._kernels.merging import CENTROID

# Half of the pairs in float64, and SciPy's working copy.
_SCIPY_BYTES_PER_PAIR = 8
_STARTS = 10

UseOrder = Annotated[bool, Switch(about="Read scales and numbers as standardised scores, not as categories.")]


@dataclass(frozen=True)
class CentroidParameters(Parameters):
    n_clusters: ClusterCount = 2
    drop_outliers: Annotated[
        bool,
        Switch(
            "Let the baseline drop outliers",
            "The paper's step: drop rows that are still alone when a third of the clusters remain.",
        ),
    ] = False
    min_cluster_size: MinClusterSize = None
    sample_size: SampleSize = 10_000
    random_state: Seed = 0


@dataclass(frozen=True)
class LinkageParameters(Parameters):
    n_clusters: ClusterCount = 2
    min_cluster_size: MinClusterSize = None
    sample_size: SampleSize = 10_000
    random_state: Seed = 0


@dataclass(frozen=True)
class WardParameters(LinkageParameters):
    _: KW_ONLY
    use_order: UseOrder = True


@dataclass(frozen=True)
class KMeansParameters(Parameters):
    n_clusters: ClusterCount = 2
    sample_size: SampleSize = 10_000
    random_state: Seed = 0
    _: KW_ONLY
    use_order: UseOrder = True


def centroid(data: Any, parameters: CentroidParameters, seed: int) -> Clustering:
    """As in the paper, rows without any value are points at the origin."""
    merge = partial(_centroid_history, drop_outliers=parameters.drop_outliers)
    return _hierarchical(merge, data, parameters, seed, weighted=True, places_blank_rows=True)


def single_link(data: Any, parameters: LinkageParameters, seed: int) -> Clustering:
    """It takes no weights, since the nearest pair of rows is the same whatever they weigh."""
    return _hierarchical(partial(_linkage, "single", _jaccard_distances), data, parameters, seed)


def group_average(data: Any, parameters: LinkageParameters, seed: int) -> Clustering:
    return _hierarchical(
        partial(_linkage, "average", _jaccard_distances), data, parameters, seed, weighted=True
    )


def ward(data: Any, parameters: WardParameters, seed: int) -> Clustering:
    distances = partial(_euclidean_distances, use_order=parameters.use_order)
    merge = partial(_linkage, "ward", distances)
    return _hierarchical(merge, data, parameters, seed, use_order=parameters.use_order, weighted=True)


def k_means(data: Any, parameters: KMeansParameters, seed: int) -> Clustering:
    return fit_on_sample(_k_means, data, parameters, seed, weighted=True)


def _hierarchical(
    merge: Callable[[Items], History],
    data: Any,
    parameters: CentroidParameters | LinkageParameters,
    seed: int,
    use_order: bool = False,
    **options: Any,
) -> Clustering:
    def partition(sample: Sample, _: Parameters) -> Clustering:
        history = sample.history(sample.part(None), merge)
        merges = Merges.cut_at(history, sample.rows, parameters.n_clusters, parameters.min_cluster_size)
        rule = _nearest_centroid(sample.points, merges.labels, use_order)
        return Clustering(merges.labels, rule, parameters, merges=merges)

    return fit_on_sample(partition, data, parameters, seed, why_not_k=_why_not_k, **options)


def _why_not_k(found: Clustering) -> str:
    assert found.merges
    if found.n_clusters > found.parameters.n_clusters:
        return "the outlier step passes over that count. Switch it off, or try a lower k."
    return (
        f"at no point of the merging are there more with at least {found.merges.min_size:,} rows. "
        "Try a lower k, or a smaller minimum cluster size."
    )


def _centroid_history(points: Items, drop_outliers: bool) -> History:
    n = len(points)
    two_thirds = n - -(-n // 3)
    if (weights := masses(points)) is not None:
        distances = _euclidean_distances(points, use_order=False)
        return weighted_history("centroid", distances, weights, two_thirds if drop_outliers else None)
    check_pairs_fit(n, BYTES_PER_PAIR, "Centroid linkage")
    merger = Merger(Overlap(points.matrix, points.matrix).all_counts("Comparing rows"), n, CENTROID)
    dropped_at = len(merger.merge(two_thirds)) if drop_outliers else 0
    dropped = merger.drop_single_rows() if drop_outliers else np.empty(0, np.int64)
    history = History.from_log(n, merger.merge())
    apart, no_links = history.scores**-0.5, np.zeros(len(history))
    return replace(history, scores=apart, links=no_links, dropped=dropped, dropped_at=dropped_at)


def _linkage(name: str, distances_of: Callable[[Items], Distances], points: Items) -> History:
    from scipy.cluster import hierarchy

    if (weights := masses(points)) is not None:
        return weighted_history(name, distances_of(points), weights)
    n = len(points)
    check_pairs_fit(n, _SCIPY_BYTES_PER_PAIR, f"The {name} linkage")
    distances, condensed, filled = distances_of(points), np.empty(n * (n - 1) // 2), 0
    for block in blocks(n, BLOCK_ROWS):
        report("Comparing rows", block.start / n)
        for i, row in enumerate(distances(block), start=1):
            condensed[filled : filled + len(row) - i] = row[i:]
            filled += len(row) - i
    report("Merging clusters", 0)
    return History.from_linkage(hierarchy.linkage(condensed, name))


def _jaccard_distances(points: Items) -> Distances:
    overlap, sizes = Overlap(points.matrix, points.matrix), points.sizes

    def distances(block: slice) -> np.ndarray:
        later = slice(block.start, None)
        return 1 - np.nan_to_num(jaccard_of(overlap.counts(block)[:, later], sizes[block], sizes[later]))

    return distances


def _euclidean_distances(points: Items, use_order: bool) -> Distances:
    from scipy.spatial.distance import cdist

    items, scores = _items_and_scores(points, use_order)
    overlap, sizes = Overlap(items.matrix, items.matrix), items.sizes

    def distances(block: slice) -> np.ndarray:
        later = slice(block.start, None)
        squares = sizes[block, None] + sizes[later] - 2.0 * overlap.counts(block)[:, later]
        if scores.size:
            squares += cdist(scores[block], scores[later], "sqeuclidean")
        return np.sqrt(squares)

    return distances


def _k_means(sample: Sample, parameters: KMeansParameters) -> Clustering:
    from sklearn import cluster

    items, scores = _items_and_scores(sample.points, parameters.use_order)
    matrix = items.matrix.astype(float)
    if scores.size:
        matrix = sparse.hstack([matrix, sparse.csr_array(scores)], format="csr") if matrix.nnz else scores
    # One start at a time, to report progress. They draw from one stream, as with `n_init`.
    stream, weights, fits = np.random.RandomState(sample.seed), masses(sample.points), []
    for start in range(_STARTS):
        report("Running k-means", start / _STARTS)
        one_start = cluster.KMeans(parameters.n_clusters, n_init=1, random_state=stream)
        fits.append(one_start.fit(matrix, sample_weight=weights))
    labels = np.unique(min(fits, key=lambda fit: fit.inertia_).labels_, return_inverse=True)[1]
    return Clustering(labels, _nearest_centroid(sample.points, labels, parameters.use_order), parameters)


def _scoring(points: Items, use_order: bool) -> Scoring:
    """With `use_order`, scales and numbers are standardised scores. Any other value is a 0/1 column."""
    if not use_order:
        return Scoring()
    scales = Scoring.standardised(replace(points, weights=points.relative_weights)).scales
    return Scoring(tuple(_stretched(s, points.vocabulary.schema[s.name].importance ** 0.5) for s in scales))


def _stretched(scale: Scale, factor: float) -> Scale:
    knots = scale.knots and (scale.knots[0], [factor * score for score in scale.knots[1]])
    return replace(scale, scores={value: factor * s for value, s in scale.scores.items()}, knots=knots)


def _items_and_scores(points: Items, use_order: bool) -> tuple[Items, np.ndarray]:
    """The plain 0/1 items, and all other columns: scores, with the mean if missing, and weighted items."""
    scoring, used = _scoring(points, use_order), points.without_unused()
    unscored, importance = ~scoring.covers(used.vocabulary), used.vocabulary.importance
    weighted = unscored & (importance != 1) & use_order
    stretched = used.matrix[:, weighted].toarray() * np.sqrt(importance[weighted])
    scores = np.hstack([np.nan_to_num(scoring.values(used)), stretched])
    return used.only(np.flatnonzero(unscored & ~weighted)), scores


def _nearest_centroid(points: Items, labels: np.ndarray, use_order: bool) -> Rule:
    scoring = _scoring(points, use_order)
    if scoring or (use_order and (points.vocabulary.importance != 1).any()):
        return ScoredCentroidRule.of_scored(points, labels, scoring)
    return CentroidRule.of_clusters(points, labels)
