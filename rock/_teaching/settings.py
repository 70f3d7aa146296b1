"""What theta and f do, and how purity rewards a useless theta."""

from functools import cache

import numpy as np
import pandas as pd

from rock._solution.contingency import Contingency
from rock._solution.methods import METHODS
from rock._teaching.baskets import Baskets, bundled, figure_1
from rock._teaching.walk import Cluster, Walk, clusters_after

THETAS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.73, 0.8, 0.85, 0.9, 1.0)
F_VALUES = (0, 0.1, 0.2, 1 / 3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1)
FIGURE_1_THETA = 0.5
SAME_PARTY, OTHER_PARTY = "Same party", "Different parties"


@cache
def votes_scores(theta: float, min_cluster_size: int | None) -> Contingency:
    """For two clusters. With a minimum size of 1, every row counts as a cluster, as in the paper."""
    votes = bundled("votes")
    given = {"n_clusters": 2, "theta": theta, "min_cluster_size": min_cluster_size}
    return Contingency.of(METHODS["rock"].fit(votes, given).labels, votes.classes)


def votes_by_theta(min_cluster_size: int | None) -> pd.DataFrame:
    scores = [votes_scores(theta, min_cluster_size) for theta in THETAS]
    columns = {"Purity": [one.purity for one in scores], "Adjusted Rand index": [one.ari for one in scores]}
    return pd.DataFrame(columns | {"Clusters": [len(one.sizes) for one in scores]}, index=THETAS)


def good_thetas() -> pd.Series:
    """The adjusted Rand index on votes, where it is within a fifth of its best."""
    index = votes_by_theta(None)["Adjusted Rand index"]
    return index[index >= 0.8 * index.max()]


@cache
def _votes_pairs() -> tuple[tuple[np.ndarray, ...], np.ndarray]:
    votes = bundled("votes")
    pairs, party = np.triu_indices(len(votes), 1), np.asarray(votes.classes)
    return pairs, party[pairs[0]] == party[pairs[1]]


@cache
def votes_similarities() -> pd.DataFrame:
    """Pairs of members by similarity, in tenths named by their lower ends. 1 counts with the last."""
    pairs, same = _votes_pairs()
    similarities = Walk(Baskets(bundled("votes").items), 0).similarities[pairs]
    tenths = np.minimum((similarities * 10).round(9).astype(int), 9)
    counts = {SAME_PARTY: tenths[same], OTHER_PARTY: tenths[~same]}
    return pd.DataFrame(
        {name: np.bincount(own, minlength=10) for name, own in counts.items()}, np.arange(10) / 10
    )


@cache
def votes_neighbours(theta: float) -> tuple[float, float]:
    """The share of pairs that are neighbours, and the share of those that are of one party."""
    pairs, same = _votes_pairs()
    near = Walk(Baskets(bundled("votes").items), theta).neighbours[pairs]
    return float(near.mean()), float(same[near].mean())


@cache
def figure_1_walk(f: float | None) -> Walk:
    return Walk(figure_1(), FIGURE_1_THETA, f)


def two_clusters(walk: Walk) -> list[Cluster]:
    return clusters_after(walk.rock_steps, len(walk.baskets) - 2, len(walk.baskets))


def finds_groups(baskets: Baskets, clusters: list[Cluster]) -> bool:
    groups = baskets.groups
    return groups is not None and clusters == [tuple(np.flatnonzero(groups == g)) for g in np.unique(groups)]


@cache
def least_f_for_figure_1() -> float:
    return next(f for f in F_VALUES if finds_groups(figure_1(), two_clusters(figure_1_walk(f))))
