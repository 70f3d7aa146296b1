"""ROCK with its settings chosen from the data."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Self

import numpy as np

from rock._cluster.choosing_k import Suggestion
from rock._cluster.latent_class import Mixture
from rock._cluster.parameters import (
    OpenClusterCount,
    Refine,
    SampleSize,
    Seed,
)
from rock._cluster.probabilities import Refinable
from rock._cluster.rock import ResponseStyle, Rock
from rock._cluster.rules import Rule
from rock._cluster.scores import ordered_attributes
from rock._cluster.search import NEIGHBOUR_SHARES, SHARES_BEFORE_REFINING, Search
from rock._cluster.similarity import choose_similarity
from rock._cluster.similarity.base import Similarity
from rock._cluster.similarity.ordered import Ordered
from rock._cluster.structure import Structure, measure_structure
from rock._data.items import Items

_MERGE_ROWS = 2000
_MERGE_ROWS_PER_CLUSTER = 20


@dataclass(eq=False, repr=False)
class AutoRock(Refinable):
    """Choose ROCK's settings, and k if none is given, by how likely they make the rows.

    It builds a balanced merge history of up to 2,000 rows at each of several thetas, and keeps the
    cut whose clusters fit best. It only chooses: ``Rock(**best_params_)`` gives the same labels.

    Parameters
    ----------
    n_clusters : int, optional
        k. If None, it is the one from 2 to 30 that gives the most fit for its number.
    refine : bool, default True
        As in `Rock`.
    sample_size : int or None, default 10_000
        Above this many rows, refine on a sample and label the rest.
    random_state : int or None, default 0
        Seeds the sample.
    response_style : bool, default False
        As in `Rock`.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
        Clusters from 0 by falling size; -1 marks an outlier.
    n_clusters_ : int
    best_params_ : dict
        The chosen arguments of `Rock`.
    best_estimator_ : Rock
    has_structure_ : bool
        Whether the data has more structure than with each column shuffled. Computed on first use.
        Clusters are returned either way.

    Examples
    --------
    >>> import rock
    >>> table, _ = rock.datasets.make_table(600, n_clusters=4)
    >>> model = rock.AutoRock().fit(table)
    >>> model.n_clusters_, model.has_structure_
    (4, True)
    """

    n_clusters: OpenClusterCount = None
    refine: Refine = True
    sample_size: SampleSize = 10_000
    random_state: Seed = 0
    _: KW_ONLY
    response_style: ResponseStyle = False
    _structure: Structure | None = field(init=False)

    @property
    def has_structure_(self) -> bool:
        self._check_fitted()
        if self._structure is None:
            self._structure = measure_structure(self._points)
        return self._structure.found

    def suggest_k(self) -> Suggestion:
        """The k that is used when none is given, and why. It shares this fit's merge histories."""
        return self._search(_MERGE_ROWS).suggestion()

    def _choose_similarity(self, data: Any) -> Similarity:
        return choose_similarity("jaccard", data)

    def _fit_points(self, similarity: Similarity, points: Items) -> None:
        ordered = ordered_attributes(points.vocabulary) and not points.pairwise
        super()._fit_points(Ordered() if ordered else similarity, points)

    def _prepare(self) -> None:
        self._structure = None
        self._searches: dict[int, Search] = {}
        self._mixture = Mixture(self._sample, response_style=self.response_style, leave_one_out=True)

    def _search(self, size: int) -> Search:
        if size not in self._searches:
            merged = self._part_of_sample(size)
            shares = SHARES_BEFORE_REFINING if self.refine else NEIGHBOUR_SHARES
            self._searches[size] = Search(self._similarity, self._mixture, merged, shares)
        return self._searches[size]

    def _uses_weights(self) -> bool:
        return True

    def chosen(self) -> Rock:
        return self.best_estimator_

    def _partition(self) -> tuple[np.ndarray, Rule]:
        size = max(_MERGE_ROWS, _MERGE_ROWS_PER_CLUSTER * (self.n_clusters or 0))
        search = self._search(size)
        n_clusters = int(self.n_clusters or self.suggest_k().k)
        best = search.best(n_clusters) if self.refine else search.best_cut(n_clusters)
        self.best_params_: dict[str, Any] = {
            "n_clusters": n_clusters,
            "theta": best.theta,
            "goodness": "balanced",
            "min_cluster_size": best.min_size,
            "similarity": "ordered" if isinstance(self._similarity, Ordered) else "jaccard",
            "refine": self.refine,
            "sample_size": self.sample_size,
            "random_state": self.seed_,
            "merge_size": size if size < len(self._sample) else None,
            "response_style": self.response_style,
        }
        self.best_estimator_ = Rock(**self.best_params_)._adopt(self, search.histories[best.theta])
        return self.best_estimator_._partition(self._mixture, best.fit)

    def _label_all(self, sampled: np.ndarray, rule: Rule) -> Self:
        chosen = self.best_estimator_._label_all(sampled, rule)
        self.labels_, self.n_clusters_ = chosen.labels_, chosen.n_clusters_
        self.rule_, self.warnings_ = chosen.rule_, chosen.warnings_
        return self
