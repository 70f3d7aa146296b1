"""The review's scores of a clustering against known classes."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rock._base.errors import RockError


def error_rate(classes: ArrayLike, labels: ArrayLike) -> float:
    """The percentage of all rows that are in a cluster where another class is the commonest.

    Read it with `outlier_rate` and the number of clusters: leaving every row out also scores 0.

    Parameters
    ----------
    classes : array of shape (rows,)
        Class -1 marks a true outlier, which is an error in any cluster.
    labels : array of shape (rows,)
        The clusters, with -1 for outliers.
    """
    counts = _class_counts(classes, labels)
    clustered = np.asarray(labels) >= 0
    return float(100 * (clustered.sum() - counts.to_numpy().max(axis=1, initial=0).sum()) / len(clustered))


def outlier_rate(labels: ArrayLike) -> float:
    """The percentage of rows labelled -1."""
    return float(100 * np.mean(np.asarray(labels) < 0))


def attribute_scores(
    classes: ArrayLike,
    labels: ArrayLike,
    planted: Sequence[Collection[Hashable]] | Mapping[Any, Collection[Hashable]],
    selected: Sequence[Collection[Hashable]],
) -> dict[str, float]:
    """How well each cluster's attributes match those of its commonest class.

    Parameters
    ----------
    classes, labels : arrays of shape (rows,)
    planted : the relevant attributes, by class.
    selected : an estimator's ``selected_attributes_``.

    Returns
    -------
    dict
        ``precision``, ``recall`` and ``f1``, each from 0 to 1 and averaged over the clusters.
    """
    counts = _class_counts(classes, labels)
    scores = np.zeros((max(1, len(selected)), 3))
    for cluster, commonest in counts.idxmax(axis=1).items() if counts.size else ():
        found, true = set(selected[cluster]), set(planted[commonest])
        if shared := len(found & true):
            scores[cluster] = shared / len(found), shared / len(true), 2 * shared / (len(found) + len(true))
    return dict(zip(("precision", "recall", "f1"), scores.mean(axis=0).tolist(), strict=True))


def _class_counts(classes: ArrayLike, labels: ArrayLike) -> pd.DataFrame:
    """Clusters by classes, without the outliers of either."""
    classes, labels = np.asarray(classes), np.asarray(labels)
    if classes.ndim != 1 or classes.shape != labels.shape or not len(labels):
        raise RockError(f"Give one class and one label for each row, not {classes.size} and {labels.size}.")
    # A class column that was read from a file holds text.
    counted = (labels >= 0) & ~pd.Series(classes, dtype=object).isin([-1, "-1"]).to_numpy()
    clusters, cluster_of = np.unique(labels[counted], return_inverse=True)
    class_of, names = pd.factorize(classes[counted], use_na_sentinel=False)
    counts = np.zeros((len(clusters), len(names)), int)
    np.add.at(counts, (cluster_of, class_of), 1)
    return pd.DataFrame(counts, index=clusters, columns=names)
