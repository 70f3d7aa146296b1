"""The ROCK estimator."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from typing import Annotated, Any, Self

import numpy as np

from rock._base.errors import RockError
from rock._cluster.base import Clusterer, Hierarchical
from rock._cluster.history import History, cluster_sizes, default_min_size
from rock._cluster.latent_class import Fit, Mixture
from rock._cluster.linking import link_history, paper_f
from rock._cluster.parameters import (
    Choice,
    ClusterCount,
    MinClusterSize,
    Number,
    Refine,
    SampleSize,
    Seed,
    Switch,
    Whole,
)
from rock._cluster.probabilities import Refinable
from rock._cluster.refinement import refine
from rock._cluster.rules import LARGEST_F, NeighbourRule, Rule
from rock._cluster.similarity import choose_similarity
from rock._cluster.similarity.base import Similarity
from rock._cluster.similarity.sets import ItemSimilarity

ResponseStyle = Annotated[
    bool,
    Switch("Response style", "Let refinement cluster on how readily people use the ends of a scale, too."),
]


@dataclass(eq=False, repr=False)
class Rock(Refinable, Hierarchical):
    """Merge the clusters whose rows share the most neighbours (Guha, Rastogi and Shim, ICDE 1999).

    For a largest connected group of c rows, memory is at most 6.25 c² bytes. Counting links takes
    c³ / 128 word operations, and merging is close to quadratic. Without sampling, the order of
    rows and of named columns does not change the partition.

    Parameters
    ----------
    n_clusters : int, default 2
        k. The result is the last state of the merge history with at least k clusters that count.
        There are more if links run out first, and fewer if no state has k; both give a RockWarning.
    theta : float from 0 to 1, default 0.5
        Two rows are neighbours when their similarity is at least this, taken as the decimal typed.
    goodness : {"paper", "balanced"}, default "paper"
        What the links between two clusters are divided by: the paper's estimate from their sizes,
        or the product of their volumes (all the links of their rows), which resists snowballing.
    f : float from 0 to 10, optional
        A cluster of n rows is expected to give each of them n ** f neighbours.
        The default is (1 - theta) / (1 + theta).
    min_cluster_size : int, optional
        Smaller clusters do not count towards k, and their rows are outliers. The default is 5,
        or n // 50 (at least 1) for fewer than 250 rows. With 1 this is the paper's algorithm.
    similarity : str, dict or callable, default "jaccard"
        "jaccard"; "ordered" (Jaccard in which near answers and near numbers are near); "pairwise"
        (Jaccard on the columns that both rows have); "matching"; "l1" or "l2" on numeric columns;
        "precomputed" (`X` is a square matrix); a function of two rows;
        or an expert's tables, as {column: square DataFrame of how alike its values are}.
    refine : bool, default False
        From the cut, fit a latent class model by EM and move rows, outliers too, to their most likely
        cluster. Only a clear background of random rows stays out. Refinement uses the order of scales
        and numbers, and sampling weights; merging counts every respondent once.
    sample_size : int or None, default 10_000
        Above this many rows, cluster a sample and label the rest. None clusters all rows.
    random_state : int or None, default 0
        Seeds the sample and the representatives that label further rows.
    merge_size : int, optional
        Merge only this many of the sampled rows. Refinement still uses them all.
    response_style : bool, default False
        Let refinement cluster on how readily people use the ends of a scale, besides what they think.
    leave_one_out : bool, default True
        Refinement judges each row by clusters fitted without it, which helps where most values are rare.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
        Clusters from 0 by falling size; -1 marks an outlier.
    n_clusters_ : int
    criterion_ : float
        The paper's criterion function, over the clusters of the cut before any refinement.
    sample_indices_ : ndarray
        The rows that were clustered rather than labelled.

    Examples
    --------
    >>> import rock
    >>> votes = rock.datasets.load("votes")
    >>> model = rock.Rock(n_clusters=2, theta=0.73).fit(votes)
    >>> [int((model.labels_ == cluster).sum()) for cluster in (0, 1, -1)]
    [206, 166, 63]
    """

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
            "f",
            "A cluster of n rows is expected to give each n^f neighbours.",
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
            "Similarity",
            "How two rows are compared.",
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
            "Rows merged",
            "Merge only this many of the sampled rows. Refinement still uses them all.",
            low=2,
            step=1000,
            unset="The whole sample",
        ),
    ] = None
    response_style: ResponseStyle = False
    leave_one_out: Annotated[
        bool,
        Switch("Leave one out", "Refinement judges each row by clusters that were fitted without it."),
    ] = True

    def _choose_similarity(self, data: Any) -> Similarity:
        similarity = choose_similarity(self.similarity, data)
        if self.refine and not isinstance(similarity, ItemSimilarity):
            raise RockError(
                f"refine fits item frequencies, which a {similarity.name} similarity lacks. Set refine=False."
            )
        return similarity

    def _prepare(self, history: History | None = None) -> None:
        # Through its text, so that a float32 too means the decimal that was typed.
        self.theta_ = float(str(self.theta) if isinstance(self.theta, np.floating) else self.theta)
        self.f_ = paper_f(self.theta_) if self.f is None else float(self.f)
        self._merged = self._part_of_sample(self.merge_size)
        self.history_rows_ = self._sample_rows[self._merged]
        self.history_ = self._merge(self._sample.take(self._merged)) if history is None else history
        # Few rows make the default minimum size 1, and a row without any value must not be a cluster then.
        if not (self.refine or self.min_cluster_size) and default_min_size(len(self._merged)) == 1:
            self.history_ = replace(
                self.history_, dropped=np.flatnonzero(super()._blank_rows()[self._merged])
            )

    def _blank_rows(self) -> np.ndarray:
        return super()._blank_rows() & self.refine  # Without refinement they stay alone, having no links.

    def _adopt(self, other: Clusterer, history: History) -> Self:
        """Take over the sample of an estimator that has built this one's history already."""
        shared = (
            "_points",
            "_sample",
            "_sample_rows",
            "_similarity",
            "sample_indices_",
            "n_features_in_",
            "seed_",
        )
        vars(self).update({name: vars(other)[name] for name in shared})
        self._fitted_with = self.get_params()
        self._prepare(history)
        return self

    def _merge(self, points: Any) -> History:
        return link_history(self._similarity, points, self.theta_, self.goodness, self.f_)

    def _partition(self, mixture: Mixture | None = None, fit: Fit | None = None) -> tuple[np.ndarray, Rule]:
        """A search passes the sample's `mixture`, and its `fit` from this cut, if it has them."""
        labels = np.full(len(self._sample), -1)
        labels[self._merged] = cut = self._cut()
        self.criterion_ = criterion(self.history_, self.state_, cut, self.f_)
        if self.refine:
            return refine(mixture or self._mixture_of(self._sample), labels, self.n_clusters, fit)
        rule = NeighbourRule.drawn(
            self._similarity, self._sample, labels, theta=self.theta_, f=self.f_, seed=self.seed_
        )
        if len(cut) < len(labels):
            rest = np.flatnonzero(labels < 0)
            labels[rest] = rule.label_points(self._sample.take(rest))
        return labels, rule

    def _mixture_of(self, items: Any) -> Mixture:
        return Mixture(items, response_style=self.response_style, leave_one_out=self.leave_one_out)

    def _refit(self, points: Any, labels: np.ndarray) -> Rule:
        return refine(self._mixture_of(points), labels, max(1, int(labels.max()) + 1))[1]

    def _follows_the_paper(self) -> bool:
        return self.goodness == "paper" and not self.refine

    def _why_not_k(self) -> str:
        if self.refine:
            return "refinement left no rows in the others. Try a lower k."
        if self.n_clusters_ > self.n_clusters:
            return "no two of them share a link, so they cannot merge. A lower theta makes more links."
        if len(self.history_) < self.history_.n_rows / 2:
            remedy = "Most rows have no links: try a lower theta"
        else:
            remedy = "Try another theta, balanced goodness" if self.goodness == "paper" else "Try a lower k"
        return (
            f"at no point of the merging are there more with at least {self.min_cluster_size_:,} rows. "
            f"{remedy}, or a smaller minimum cluster size."
        )


def criterion(history: History, state: int, labels: np.ndarray, f: float) -> float:
    """The sum over clusters of n × (links inside, each pair once) / n ** (1 + 2f)."""
    sizes = cluster_sizes(labels).astype(float)
    homes = labels[history.pairs[:state, 0]]
    inside = np.bincount(homes + 1, history.links[:state], len(sizes) + 1)[1:]
    return float((inside / sizes ** (2 * f)).sum())
