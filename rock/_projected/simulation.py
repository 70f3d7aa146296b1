"""Tables with planted clusters, and scores against them, as in the review by Yip, Cheung and Ng."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rock._base.checks import check_choice, check_integer, check_number
from rock._base.errors import RockError

REVIEW_SETS: Mapping[str, Mapping[str, Any]] = MappingProxyType(
    {
        "Cat1": {"kind": "categorical", "relevant": 12},
        "Mix1": {"kind": "mixed", "relevant": 12},
        "Num1": {"kind": "numeric", "relevant": 12},
        "Cat2": {"kind": "categorical", "relevant": 7},
        "Mix2": {"kind": "mixed", "relevant": 7},
        "Num2": {"kind": "numeric", "relevant": 7},
    }
)
"""The review's six data sets, as arguments: ``make_projected(**REVIEW_SETS["Mix2"])``."""

_CATEGORICAL_SHARE = {"categorical": 1.0, "mixed": 0.5, "numeric": 0.0}


def make_projected(
    kind: str = "mixed",
    *,
    relevant: int = 7,
    n_rows: int = 500,
    n_attributes: int = 20,
    n_classes: int = 5,
    outliers: float = 0.05,
    levels: int = 8,
    noise: float = 0.05,
    sd: tuple[float, float] = (0.02, 0.045),
    random_state: int | None = 0,
) -> tuple[pd.DataFrame, list[list[str]]]:
    """Generate classes that each agree on a few attributes and are random on the rest.

    The review gives only the sizes of its sets. The rest is a reconstruction, and easier to cluster.

    Parameters
    ----------
    kind : {"categorical", "mixed", "numeric"}
        In a mixed table, the first half of the attributes is categorical.
    relevant : int
        The mean number of attributes that a class agrees on. Each class is within 2 of it.
    n_rows, n_attributes, n_classes : int
    outliers : float
        The share of rows that are random throughout. Their class is -1.
    levels : int
        The number of values of a categorical attribute, named ``a``, ``b`` and so on.
    noise : float
        The chance that a cell of a relevant attribute is random all the same.
    sd : (float, float)
        The least and greatest standard deviation of a class on a relevant numeric attribute.
        Numbers lie from 0 to 1.
    random_state : int or None

    Returns
    -------
    table : DataFrame
        The attributes ``A1``, ``A2``, ... and a last column ``class``.
    planted : list of list of str
        The relevant attributes of each class.
    """
    check_choice("kind", kind, _CATEGORICAL_SHARE)
    check_integer("n_classes", n_classes, 1)
    check_integer("n_rows", n_rows, n_classes)
    check_integer("n_attributes", n_attributes, 2)
    check_integer("relevant", relevant, 2, n_attributes)
    check_integer("levels", levels, 2, 26)
    check_number("outliers", outliers, 0, 1)
    check_number("noise", noise, 0, 1)
    if np.shape(sd) != (2,):
        raise RockError(f"sd must be a pair, the least and the greatest standard deviation, not {sd!r}.")
    check_number("The greatest sd", sd[1], check_number("The least sd", sd[0], 0))
    rng = np.random.default_rng(
        None if random_state is None else check_integer("random_state", random_state, 0)
    )

    classes = _classes(n_rows, n_classes, outliers, rng)
    counts = _attribute_counts(relevant, n_attributes, n_classes, rng)
    n_categorical = int(_CATEGORICAL_SHARE[kind] * n_attributes)
    columns: list[np.ndarray] = [
        rng.integers(levels, size=n_rows) if j < n_categorical else rng.random(n_rows)
        for j in range(n_attributes)
    ]
    planted = [np.sort(rng.choice(n_attributes, count, replace=False)) for count in counts]
    for number, attributes in enumerate(planted):
        members = np.flatnonzero(classes == number)
        for j in attributes:
            rows = members[rng.random(len(members)) >= noise]
            if j < n_categorical:
                columns[j][rows] = rng.integers(levels)
            else:
                columns[j][rows] = rng.normal(rng.uniform(0.1, 0.9), rng.uniform(*sd), len(rows)).clip(0, 1)

    order = rng.permutation(n_rows)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"), object)
    cells = {
        f"A{j + 1}": letters[column[order]] if j < n_categorical else column[order]
        for j, column in enumerate(columns)
    }
    names = [[f"A{j + 1}" for j in attributes] for attributes in planted]
    return pd.DataFrame(cells | {"class": classes[order]}), names


def _classes(n_rows: int, n_classes: int, outliers: float, rng: np.random.Generator) -> np.ndarray:
    n_outliers = round(outliers * n_rows)
    weights = rng.uniform(0.75, 1.25, n_classes)
    sizes = ((n_rows - n_outliers) * weights / weights.sum()).astype(int)
    sizes[: n_rows - n_outliers - sizes.sum()] += 1
    return np.repeat(np.arange(-1, n_classes), [n_outliers, *sizes])


def _attribute_counts(
    relevant: int, n_attributes: int, n_classes: int, rng: np.random.Generator
) -> np.ndarray:
    """Counts that vary between the classes while their mean stays exact."""
    counts = np.full(n_classes, relevant)
    for giver, taker in rng.integers(n_classes, size=(2 * n_classes, 2)):
        if counts[giver] > max(2, relevant - 2) and counts[taker] < min(n_attributes, relevant + 2):
            counts[giver] -= 1
            counts[taker] += 1
    return counts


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
