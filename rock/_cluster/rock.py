"""ROCK, as in Guha, Rastogi and Shim (ICDE 1999).

=======================  ====================================================================
In the paper             Here
=======================  ====================================================================
Neighbours               `linking.neighbour_bits`, by one of the measures in `similarity`
Links                    `linking.count_links`
Criterion function       `criterion`
Goodness measure         `merging.expected_links` is its divisor
Clustering algorithm     `linking.link_history` merges until no link is left; `Merges` cuts
Random sampling          `sample.fit_on_sample`
Labelling data on disk   `rules.NeighbourRule`
=======================  ====================================================================

Balanced goodness, the minimum cluster size and refinement are additions to it.
"""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from typing import Annotated, Any

import numpy as np

from rock._base.errors import RockError
from rock._cluster.clustering import Clustering
from rock._cluster.history import History, Merges, cluster_sizes, default_min_size
from rock._cluster.latent_class import fit_latent_classes, mixture_of
from rock._cluster.linking import link_history, paper_f
from rock._cluster.parameters import (
    Centre,
    Choice,
    ClusterCount,
    Factors,
    LeaveOneOut,
    MinClusterSize,
    Number,
    Parameters,
    Refine,
    ResponseStyle,
    SampleSize,
    Seed,
    Whole,
)
from rock._cluster.rules import LARGEST_F, NeighbourRule
from rock._cluster.sample import Sample, fit_on_sample, similarity_of
from rock._cluster.similarity.sets import ItemSimilarity
from rock._data.items import Items


@dataclass(frozen=True)
class RockParameters(Parameters):
    n_clusters: ClusterCount = 2
    theta: Annotated[
        float,
        Number(
            "Theta",
            "Two rows are neighbours when they are at least this similar. Higher gives tighter clusters.",
            low=0,
            high=1,
            step=0.01,
        ),
    ] = 0.5
    goodness: Annotated[
        str,
        Choice(
            "Goodness", "How merges are ranked.", options={"paper": "As in the paper", "balanced": "Balanced"}
        ),
    ] = "paper"
    f: Annotated[
        float | None,
        Number(
            "Hold large clusters back (f)",
            "A cluster of n rows is expected to give each n^f neighbours. Higher gives more even sizes.",
            low=0,
            high=LARGEST_F,
            step=0.1,
            unset="(1 − theta) / (1 + theta)",
        ),
    ] = None
    min_cluster_size: MinClusterSize = None
    similarity: Annotated[
        str | Mapping[str, Any] | Callable[[Any, Any], float],
        Choice(
            "How two rows are compared",
            "Jaccard counts the items that they share. Ordered also counts near answers on a scale.",
            options={"jaccard": "Jaccard", "ordered": "Ordered", "matching": "Simple matching"},
            also=("pairwise", "l1", "l2", "precomputed"),
            objects=(Mapping, Callable),
        ),
    ] = "jaccard"
    refine: Refine = False
    sample_size: SampleSize = 10_000
    random_state: Seed = 0
    _: KW_ONLY
    merge_size: Annotated[
        int | None,
        Whole(
            "Most rows to merge",
            "Merge only this many of the sampled rows. Refinement still uses them all.",
            low=2,
            step=1000,
            unset="The whole sample",
        ),
    ] = None
    response_style: ResponseStyle = False
    leave_one_out: LeaveOneOut = True
    centre: Centre = None
    factors: Factors = None


def rock(data: Any, parameters: RockParameters, seed: int) -> Clustering:
    similarity = similarity_of(parameters)
    if parameters.refine and not isinstance(similarity, ItemSimilarity):
        raise RockError(
            f"refine fits item frequencies, which a {similarity.name} similarity lacks. Set refine=False."
        )
    return fit_on_sample(
        _partition,
        data,
        parameters,
        seed,
        weighted=parameters.refine,
        places_blank_rows=not parameters.refine,  # Without refinement they stay alone, having no links.
        why_not_k=why_not_k,
    )


def _partition(sample: Sample, parameters: RockParameters) -> Clustering:
    merged = sample.part(parameters.merge_size)
    history = sample.history(merged, lambda points: _merge(sample, points, parameters))
    merges = Merges.cut_at(history, sample.rows[merged], parameters.n_clusters, parameters.min_cluster_size)
    if not parameters.refine:
        return labelled(sample, merged, merges, parameters)
    mixture, start = mixture_of(sample.points, parameters), sample.spread(merged, merges.labels)
    return Clustering(*fit_latent_classes(mixture, start, parameters.n_clusters), parameters, merges=merges)


def _merge(sample: Sample, points: Any, parameters: RockParameters) -> History:
    history = link_history(
        sample.similarity, points, theta_of(parameters), parameters.goodness, f_of(parameters)
    )
    # Few rows make the default minimum size 1, and a row without any value must not be a cluster then.
    by_default = not (parameters.refine or parameters.min_cluster_size)
    if by_default and default_min_size(len(points)) == 1 and isinstance(points, Items):
        return replace(history, dropped=np.flatnonzero(points.sizes == 0))
    return history


def labelled(sample: Sample, merged: np.ndarray, merges: Merges, parameters: RockParameters) -> Clustering:
    """The cut as it stands. If only part of the sample was merged, the paper's rule labels the others."""
    labels, theta, f = sample.spread(merged, merges.labels), theta_of(parameters), f_of(parameters)
    rule = NeighbourRule.drawn(sample.similarity, sample.points, labels, theta=theta, f=f, seed=sample.seed)
    if len(merged) < len(labels):
        rest = np.flatnonzero(labels < 0)
        labels[rest] = rule.label_points(sample.points.take(rest))
    return Clustering(labels, rule, parameters, merges=merges)


def theta_of(parameters: RockParameters) -> float:
    """Through its text, so that a float32 too means the decimal that was typed."""
    theta: Any = parameters.theta
    return float(str(theta) if isinstance(theta, np.floating) else theta)


def f_of(parameters: RockParameters) -> float:
    return paper_f(theta_of(parameters)) if parameters.f is None else float(parameters.f)


def criterion(merges: Merges, parameters: RockParameters) -> float:
    """The sum over the cut's clusters of n × (links inside, each pair once) / n ** (1 + 2f)."""
    history, sizes = merges.history, cluster_sizes(merges.labels).astype(float)
    homes = merges.labels[history.pairs[: merges.state, 0]]
    inside = np.bincount(homes + 1, history.links[: merges.state], len(sizes) + 1)[1:]
    return float((inside / sizes ** (2 * f_of(parameters))).sum())


def why_not_k(found: Clustering) -> str:
    parameters, merges = found.parameters, found.merges
    assert isinstance(parameters, RockParameters) and merges
    if parameters.refine:
        return "refinement left no rows in the others. Try a lower k."
    if found.n_clusters > parameters.n_clusters:
        return "no two of them share a link, so they cannot merge. A lower theta makes more links."
    if len(merges.history) < merges.history.n_rows / 2:
        remedy = "Most rows have no links: try a lower theta"
    else:
        remedy = "Try another theta, balanced goodness" if parameters.goodness == "paper" else "Try a lower k"
    return (
        f"at no point of the merging are there more with at least {merges.min_size:,} rows. "
        f"{remedy}, or a smaller minimum cluster size."
    )
