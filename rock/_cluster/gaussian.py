"""The latent class model's part for scales and numbers: scores that are normal within each cluster.

A scale has one variance for all clusters, or clusters would form by how widely people answer.
A number has one for each. Shares of one whole have a single variance between them, as in k-means.
"""

from functools import cached_property

import numpy as np
from scipy import sparse

from rock._base.progress import report
from rock._cluster.categories import entries
from rock._cluster.scores import STAGE, Scoring
from rock._data.items import Items
from rock._kernels import gaussian as kernels
from rock._kernels.lanes import in_lanes, lanes_for
from rock._kernels.mixture import add_counts, add_scores

_LEAST_VARIANCE = 0.02


def features(scoring: Scoring, values: np.ndarray) -> np.ndarray:
    """What a row's log-likelihood is linear in: which scores it has, those scores, and numbers' squares."""
    known = ~np.isnan(values)
    values = np.where(known, values, 0)
    return np.hstack([known, values, values[:, _numbers(scoring)] ** 2])


def feature_count(scoring: Scoring) -> int:
    return 2 * len(scoring) + len(_numbers(scoring))


def _numbers(scoring: Scoring) -> np.ndarray:
    return np.flatnonzero([scale.knots is not None and not scale.is_share for scale in scoring.scales])


class Gaussians:
    """Estimates means and variances from `sums`, (features, groups): the groups' weighted totals."""

    def __init__(
        self,
        scoring: Scoring,
        items: Items,
        weights: np.ndarray,
        importance: np.ndarray,
        floor: np.ndarray | None,
    ) -> None:
        self.importance = importance.astype(float)
        self.count, self._numbers = len(scoring), _numbers(scoring)
        self.free_parameters = self.count + len(self._numbers)
        table = features(scoring, scoring.values(items))
        self.totals = weights @ table
        self._answers = np.maximum(self.totals[: self.count], 1e-9)
        self._squares = weights @ table[:, self.count : 2 * self.count] ** 2
        # Each round of EM takes two products with this table, so it is kept small: in single precision,
        # and with the few missing scores listed apart.
        self.missing = sparse.csr_array(table[:, : self.count] == 0, dtype=float)
        self._missing = entries(self.missing)
        self._table = np.ascontiguousarray(table[:, self.count :], np.float32)
        self.scores = self._table[:, : self.count]
        self._weights = weights
        self._shared = np.ones(self.count, bool)
        self._shared[self._numbers] = False
        self.floor = _least_variances(scoring, items, weights) if floor is None else floor
        self._shares = np.flatnonzero([scale.is_share for scale in scoring.scales])
        self.shared_parameters = int(self._shared.sum()) - max(0, len(self._shares) - 1)

    @cached_property
    def for_halving(self) -> np.ndarray:
        return in_lanes(self.scores)

    def sums(self, shares: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """`shares` are in lanes."""
        sums = lanes_for(len(self.totals), len(sizes))
        if self.missing.nnz:
            add_counts(*self._missing, self._weights, shares, sums[: self.count])
        kernels.add_sums(self._table, self._weights, shares, sums[self.count :])
        sums = sums[:, : len(sizes)].astype(float)
        sums[: self.count] = np.maximum(sizes - sums[: self.count], 0)
        return sums

    def add_scores(self, coefficients: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Add the rows' log-likelihoods to `scores`, in lanes. Each group's offset is returned instead."""
        table = in_lanes(coefficients)
        if self.missing.nnz:
            add_scores(*self._missing, -table[: self.count], scores)
        kernels.add_products(self._table, table[self.count :], scores)
        return coefficients[: self.count].sum(axis=0)

    def terms(self, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(rows, scores): what each score adds by one column of coefficients. And which are known."""
        known, table = self.missing.toarray() == 0, self._table
        constants, slopes, curves = np.split(coefficients, [self.count, 2 * self.count])
        terms = known * constants + table[:, : self.count] * slopes
        terms[:, self._numbers] += table[:, self.count :] * curves
        return terms, known

    def pooled(self, sums: np.ndarray) -> np.ndarray:
        """Each score's variance within groups. Rows that are in no group count as far from the mean."""
        explained = np.zeros(self.count)
        kernels.explained_squares(sums, explained)
        variances = np.maximum(self._squares - explained, 0) / self._answers + self.floor
        if len(self._shares):
            variances[self._shares] = variances[self._shares].mean()
        return variances

    def coefficients(self, sums: np.ndarray) -> tuple[np.ndarray, float]:
        """(features, groups) for the log-likelihood, and the part of it that no group changes."""
        pooled = self.pooled(sums)
        return self.estimate(sums, pooled), -0.5 * float(
            self._shared @ (self.importance * self._squares / pooled)
        )

    def estimate(self, sums: np.ndarray, pooled: np.ndarray) -> np.ndarray:
        coefficients = np.empty(sums.shape)
        kernels.estimate_scores(sums, pooled, self.floor, self.importance, self._shared, coefficients)
        return coefficients


def _least_variances(scoring: Scoring, items: Items, weights: np.ndarray) -> np.ndarray:
    floor = np.full(len(scoring), _LEAST_VARIANCE)
    column_of, scores, _ = scoring.looked_up(items.vocabulary)
    held = weights @ items.matrix
    for j, scale in enumerate(scoring.scales):
        report(STAGE, j / len(scoring))
        if scale.knots and scale.name in items.numbers:
            answers = np.interp(items.numbers[scale.name], *scale.knots), weights
        else:
            answers = scores[column_of == j], held[column_of == j]
        floor[j] += 0 if scale.is_share else _variance_of_ties(*answers)
    return floor


def _variance_of_ties(column: np.ndarray, weights: np.ndarray) -> float:
    """Equal answers stand for a range of ranks. Without its variance, one column could explain any amount.

    A share p of the rows, spread evenly over their ranks, has p² times the variance of all ranks.
    """
    known = ~np.isnan(column)
    shares = np.bincount(np.unique(column[known], return_inverse=True)[1], weights[known])
    ties = float(((shares / shares.sum()) ** 3).sum())
    return ties / max(1 - ties, _LEAST_VARIANCE)
