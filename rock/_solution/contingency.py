"""The counts of a result by cluster and class, and the indices that follow from them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rock._base.bidi import isolated
from rock._data.counts import cluster_totals, cross_counts
from rock._data.items import Items

OUTLIERS, EVERYONE_LABEL = "Outliers", "Everyone"
BLOB, DUST = "one blob", "dust"
_BLOB_SHARE = 0.9


def cluster_label(number: int, given_names: Mapping[int, str] | None = None) -> str:
    """What a cluster is called in passing: the name that the user gave it, or else its number."""
    if given_names and number in given_names:
        return isolated(given_names[number])
    return OUTLIERS if number < 0 else f"Cluster {number}"


@dataclass(frozen=True, eq=False)
class Contingency:
    """All that the counts of a result tell. Those of a file's chunks add up to those of the file.

    Every share is weighted, and so are purity and the index, which go by the rows that have a class.
    `sizes`, `outliers`, `rows` and `classes` count rows, whatever they weigh.

    Attributes
    ----------
    sizes : the rows in each cluster.
    classes : rows by cluster (outliers last, as -1) and class (largest first); None without classes.
    totals : the sum of the weights in each cluster, with the outliers last; None without weights.
    class_totals : `classes` as sums of weights; None without classes or weights.
    own_pairs : with weights, what the rows that have a class weigh as pairs with themselves.
    """

    sizes: np.ndarray
    outliers: int
    classes: pd.DataFrame | None = None
    totals: np.ndarray | None = None
    class_totals: pd.DataFrame | None = None
    own_pairs: float = 0.0
    weights_are_counts: bool = False

    @classmethod
    def for_items(cls, labels: np.ndarray, classes: pd.Series | None, items: Items | None) -> "Contingency":
        if items is None:
            return cls.of(labels, classes)
        return cls.of(labels, classes, items.weights, weights_are_counts=items.weights_are_counts)

    @classmethod
    def of(
        cls,
        labels: np.ndarray,
        classes: pd.Series | None = None,
        weights: np.ndarray | None = None,
        n_clusters: int | None = None,
        *,
        weights_are_counts: bool = False,
    ) -> "Contingency":
        """A chunk may lack some clusters, so give `n_clusters` for tables that are to be added."""
        count = int(labels.max(initial=-1)) + 1 if n_clusters is None else n_clusters
        rows = cluster_totals(labels, count)
        totals = None if weights is None else cluster_totals(labels, count, weights)
        plain = cls(rows[:-1], int(rows[-1]), None, totals, weights_are_counts=weights_are_counts)
        if classes is None or not classes.notna().any():
            return plain
        codes, names = pd.factorize(classes, sort=True)

        def crossed(amounts: np.ndarray | None) -> pd.DataFrame:
            cells = cross_counts(labels, codes, (count, len(names)), amounts)[:, :-1]
            return pd.DataFrame(cells, index=[*range(count), -1], columns=[str(name) for name in names])

        table = replace(plain, classes=crossed(None))
        if weights is not None:
            own_pairs = _own_pairs(weights[codes >= 0], weights_are_counts)
            table = replace(table, class_totals=crossed(weights), own_pairs=own_pairs)
        return table._largest_class_first()

    def __add__(self, other: "Contingency") -> "Contingency":
        weighted = self.totals is not None or other.totals is not None
        return Contingency(
            self.sizes + other.sizes,
            self.outliers + other.outliers,
            _summed(self.classes, other.classes),
            self._amounts + other._amounts if weighted else None,
            _summed(self.class_totals, other.class_totals),
            self.own_pairs + other.own_pairs,
            self.weights_are_counts or other.weights_are_counts,
        )._largest_class_first()

    def renumbered(self, numbers: np.ndarray) -> "Contingency":
        """With cluster i as cluster ``numbers[i]``."""
        order = np.append(np.argsort(numbers), -1)
        classes, class_totals = (
            None if table is None else table.iloc[order].set_axis(table.index)
            for table in (self.classes, self.class_totals)
        )
        totals = None if self.totals is None else self.totals[order]
        sizes = self.sizes[order[:-1]]
        return replace(self, sizes=sizes, classes=classes, totals=totals, class_totals=class_totals)

    def _largest_class_first(self) -> "Contingency":
        if self.classes is None:
            return self
        order = np.argsort(-self.classes.to_numpy().sum(axis=0), kind="stable")
        weighted = None if self.class_totals is None else self.class_totals.iloc[:, order]
        return replace(self, classes=self.classes.iloc[:, order], class_totals=weighted)

    @property
    def _amounts(self) -> np.ndarray:
        """`totals`, where a row without a weight counts once."""
        return np.append(self.sizes, self.outliers) if self.totals is None else self.totals

    @property
    def numbers(self) -> list[int]:
        """The clusters, and then -1 if there are outliers."""
        return [*range(len(self.sizes)), *([-1] if self.outliers else [])]

    @property
    def shares(self) -> np.ndarray:
        """Each cluster's weighted share of everyone, with the outliers last."""
        return self._amounts / (self._amounts.sum() or 1)

    @property
    def people(self) -> np.ndarray:
        """`sizes`, or the sums of the weights if they are counts. Clusters are numbered by this."""
        return self._amounts[:-1] if self.weights_are_counts else self.sizes

    @property
    def rows(self) -> int:
        return int(self.sizes.sum()) + self.outliers

    @property
    def share_clustered(self) -> float:
        return 1 - float(self.shares[-1])

    @property
    def largest_share(self) -> float:
        """Of everyone."""
        return float(self.shares[:-1].max(initial=0))

    @property
    def purity(self) -> float | None:
        """The share of clustered rows that are of their cluster's commonest class."""
        table = self.classes if self.class_totals is None else self.class_totals
        if table is None or not (clustered := table.to_numpy()[:-1]).any():
            return None
        return float(clustered.max(axis=1).sum() / clustered.sum())

    @property
    def ari(self) -> float | None:
        """The adjusted Rand index over all rows, with the outliers as one group."""
        if self.class_totals is not None:
            return adjusted_rand(self.class_totals.to_numpy(), self.own_pairs)
        return None if self.classes is None else adjusted_rand(self.classes.to_numpy())


def trouble(table: Contingency, n_clusters: int | None) -> str | None:
    """DUST if most rows are in no cluster, BLOB if nearly all clustered rows are in one."""
    if table.share_clustered < 0.5:
        return DUST
    one_holds_all = table.largest_share >= _BLOB_SHARE * table.share_clustered - 1e-12
    return BLOB if one_holds_all and (n_clusters or len(table.sizes)) > 1 else None


def _summed(first: pd.DataFrame | None, second: pd.DataFrame | None) -> pd.DataFrame | None:
    if first is None or second is None:
        return second if first is None else first
    names = sorted({*first.columns, *second.columns})
    return first.reindex(columns=names, fill_value=0) + second.reindex(columns=names, fill_value=0)


def adjusted_rand(counts: np.ndarray, own_pairs: float | None = None) -> float:
    """From a cross table, which is all that is kept of a streamed file.

    Under weights a pair of people weighs the product of theirs, and `own_pairs` is taken off.
    """
    own = float(counts.sum()) if own_pairs is None else own_pairs
    both, first, second, total = (
        float(np.square(part, dtype=float).sum()) - own
        for part in (counts, counts.sum(axis=1), counts.sum(axis=0), counts.sum())
    )
    chance = first * second / total if total else 0.0
    best = (first + second) / 2
    return 1.0 if abs(best - chance) <= 1e-12 * (total + own) else (both - chance) / (best - chance)


def _own_pairs(weights: np.ndarray, are_counts: bool) -> float:
    """Nobody is a pair with themselves, but the people that one row counts are pairs with each other."""
    return float(weights.sum() if are_counts else np.square(weights).sum())


def agreement(first: np.ndarray, second: np.ndarray, items: Items | None = None) -> float:
    """The adjusted Rand index of two labellings of the same rows, by the weights of `items`."""
    if items is None or items.weights is None:
        return adjusted_rand(cross_counts(first, second))
    own_pairs = _own_pairs(items.weights, items.weights_are_counts)
    return adjusted_rand(cross_counts(first, second, weights=items.weights), own_pairs)
