"""The paper's claims that do not reproduce, measured afresh."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from rock._cluster.history import History, default_min_size
from rock._solution.contingency import Contingency
from rock._solution.methods import METHODS
from rock._teaching.baskets import bundled
from rock._teaching.paper import EXPERIMENTS

ROW_ORDERS = 30


@cache
def mushroom_tables() -> dict[str, pd.DataFrame]:
    """Rows by cluster and class: the paper's baseline, the baseline here, and ROCK here."""
    data, experiment = bundled("mushroom"), EXPERIMENTS["mushroom"]
    found = {
        "baseline": METHODS["centroid"].fit(data, {"n_clusters": experiment.parameters["n_clusters"]}),
        "rock": METHODS["rock"].fit(data, experiment.parameters),
    }
    ours = {name: _clusters(each.labels, data.classes) for name, each in found.items()}
    return {"published": experiment.baseline.table(), **ours}


def pure_clusters(table: pd.DataFrame) -> int:
    return int(((table > 0).sum(axis=1) == 1).sum())


def minorities(table: pd.DataFrame) -> int:
    """The rows that are not of their cluster's main class."""
    return int((table.sum(axis=1) - table.max(axis=1)).sum())


@cache
def votes_by_row_order() -> np.ndarray:
    """The democrats in the baseline's republican cluster, for shuffled rows.

    This uses SciPy, which breaks ties by row order; `Centroid` gives one answer for all orders.
    """
    votes, rng, counts = bundled("votes"), np.random.default_rng(0), []
    distances = squareform(pdist(votes.items.matrix.toarray()))
    for _ in range(ROW_ORDERS):
        order = rng.permutation(len(votes))
        linkage = hierarchy.linkage(squareform(distances[np.ix_(order, order)], checks=False), "centroid")
        labels = History.from_linkage(linkage).cut(2, default_min_size(len(votes)))
        counts.append(misplaced_democrats(_clusters(labels[np.argsort(order)], votes.classes)))
    return np.array(counts)


def misplaced_democrats(table: pd.DataFrame) -> int:
    """Those in the cluster that has most republicans. A line for the outliers does not count."""
    return int(table.loc[table["republican"].drop(-1, errors="ignore").idxmax(), "democrat"])


def _clusters(labels: np.ndarray, classes: pd.Series | None) -> pd.DataFrame:
    return pd.DataFrame(Contingency.of(labels, classes).classes).drop(index=-1)
