"""Rules for clusters that merging made, which no formula of the method describes.

The paper's rule and the nearest centroid both draw other borders than merging did, and so find other
shares in new rows. A classifier that is trained on the clusters follows their borders.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from rock._base.progress import report
from rock._cluster.history import renumbered
from rock._cluster.rules import LinearRule, Rule
from rock._data.items import Items

# A rule that misplaces fewer rows than this moves shares by less than sampling does.
_SUITS = 0.98
# Bounds on the classifier's memory. Past the first it takes only the commonest items.
_MOST_WEIGHTS = 500_000
_MOST_SCORES = 20_000_000
_MOST_ITERATIONS = 100
# Any JSON reader holds whole numbers of this many bits exactly.
_DIGEST_MASK = np.uint64(2**53 - 1)


class LogisticRule(LinearRule):
    """Multinomial logistic regression on the items, with a unit ridge penalty. Outliers are a group."""

    @classmethod
    def trained(cls, items: Items, labels: np.ndarray) -> Self:
        from scipy.optimize import minimize

        numbers, groups = np.unique(labels[items.sizes > 0], return_inverse=True)
        items = items.take(np.flatnonzero(items.sizes)).without_unused()
        commonest = np.argsort(-items.counts, kind="stable")[: _MOST_WEIGHTS // max(1, len(numbers))]
        vocabulary = items.vocabulary.take(np.sort(commonest))
        matrix = items.in_vocabulary(vocabulary).matrix.astype(float)
        shape, own = (len(vocabulary) + 1, len(numbers)), (np.arange(len(groups)), groups)

        def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
            report("Learning the clusters", 0)
            weights, offsets = flat.reshape(shape)[:-1], flat.reshape(shape)[-1]
            scores = matrix @ weights + offsets
            scores -= scores.max(axis=1, keepdims=True)
            errors = np.exp(scores)
            totals = errors.sum(axis=1)
            errors /= totals[:, None]
            errors[own] -= 1
            gradient = np.vstack([matrix.T @ errors + weights, errors.sum(axis=0)])
            return np.log(totals).sum() - scores[own].sum() + np.square(weights).sum() / 2, gradient.ravel()

        options = {"maxiter": _MOST_ITERATIONS, "ftol": 1e-7}
        found = minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options=options)
        fitted = found.x.reshape(shape).round(4)
        return cls(numbers, vocabulary, fitted[:-1], fitted[-1])

    def refitted(self, points: Items, labels: np.ndarray) -> Self:
        return self.trained(points, labels)

    def check(self) -> None:
        """A cluster of blank rows has no group, so the numbers may have gaps."""
        if self.numbers.min(initial=0) < -1:
            raise ValueError("a cluster number is negative")


@dataclass(frozen=True, eq=False)
class RuleWithExceptions(Rule):
    """A general rule, and the fitted rows that it would misplace. Its groups are that rule's clusters.

    Attributes
    ----------
    digests : rising, one for each such row. It tells the row from any other without showing its values.
    places : the group of each, or -1.
    """

    general: Rule
    digests: np.ndarray
    places: np.ndarray

    @classmethod
    def of(cls, general: Rule, items: Items, labels: np.ndarray, found: np.ndarray | None = None) -> Self:
        """`found` is what `general` makes of the rows. Identical rows go where most of them are."""
        found = general.label_points(items) if found is None else found
        rows = pd.DataFrame({"digest": row_digests(items), "place": labels, "found": found})
        rows = rows[rows["digest"].isin(rows["digest"][labels != found])]
        votes = rows.groupby(["digest", "place", "found"]).size().reset_index(name="rows")
        winners = votes.sort_values(["digest", "rows"], kind="stable").drop_duplicates("digest", keep="last")
        digests, places = winners[winners["place"] != winners["found"]][["digest", "place"]].to_numpy().T
        return cls(np.arange(max(general.n_clusters, labels.max() + 1)), general, digests, places)

    def points(self, data: Any) -> Items:
        return self.general.points(data)

    def assign(self, points: Items) -> np.ndarray:
        groups = self.general.label_points(points)
        if len(self.digests):
            digests = row_digests(points)
            at = np.searchsorted(self.digests, digests) % len(self.digests)
            groups = np.where(self.digests[at] == digests, self.places[at], groups)
        return groups

    def with_numbers(self, numbers: np.ndarray) -> Self:
        """With cluster c as ``numbers[c]``, in the form that it would have if it had been made so."""
        general = replace(self.general, numbers=renumbered(self.general.numbers, numbers))
        return replace(self, general=general, places=renumbered(self.places, numbers))

    def drop_exceptions(self, items: Items) -> Self:
        """Without the exceptions that equal any of these."""
        kept = ~np.isin(self.digests, row_digests(items)) if len(self.digests) else slice(None)
        return replace(self, digests=self.digests[kept], places=self.places[kept])

    def check(self) -> None:
        super().check()
        self.general.check()
        in_range = ((self.places >= -1) & (self.places < len(self.numbers))).all()
        if not in_range or self.general.n_clusters > len(self.numbers) or (np.diff(self.digests) <= 0).any():
            raise ValueError("the exceptions do not match the clusters")


def fit_assignment_rule(own: Rule, items: Items, labels: np.ndarray) -> RuleWithExceptions:
    """Gives these rows their labels, and others those of the method's own rule if that suits the clusters."""
    found = own.label_points(items)
    if (found == labels).mean() >= _SUITS or len(labels) * own.n_clusters > _MOST_SCORES:
        return RuleWithExceptions.of(own, items, labels, found)
    return RuleWithExceptions.of(LogisticRule.trained(items, labels), items, labels)


def row_digests(items: Items) -> np.ndarray:
    """int64 (rows,): the sum of the hashes of a row's items and numbers, the same in any vocabulary."""
    pairs = zip(items.vocabulary.item_attributes, items.vocabulary.values, strict=True)
    hashes = _hashes(f"{name}\0{value}" for name, value in pairs)
    sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(hashes[items.matrix.indices])])
    digests = np.diff(sums[items.matrix.indptr])
    for factor, numbers in zip(_hashes(items.numbers), items.numbers.values(), strict=True):
        # In single precision, since parsers differ in a number's last digit.
        with np.errstate(over="ignore"):
            digests += factor * np.nan_to_num(numbers).astype(np.float32).view(np.uint32)
    return (digests & _DIGEST_MASK).astype(np.int64)


def _hashes(texts: Iterable[str]) -> np.ndarray:
    hashed = (hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8) for text in texts)
    return np.frombuffer(b"".join(each.digest() for each in hashed), "<u8")
