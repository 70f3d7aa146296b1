"""The latent class model's part for scales and numbers: scores that are normal within each cluster.

A scale has one variance for all clusters, or clusters would form by how widely people answer.
A number has one for each. Shares of one whole have a single variance between them, as in k-means.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from rock._base.progress import report
from rock._cluster.categories import held_by
from rock._cluster.scores import STAGE, Scoring
from rock._data.items import Items, from_rows
from rock._kernels import gaussian as kernels
from rock._kernels.lanes import in_lanes

_LEAST_VARIANCE = 0.02


def likelihoods(scoring: Scoring, coefficients: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """From scores to (rows, groups). They are linear in which are known, the scores and numbers' squares."""
    by_group, numbers = np.ascontiguousarray(coefficients.T), _numbers(scoring)

    def of_values(values: np.ndarray) -> np.ndarray:
        known = ~np.isnan(values)
        values = np.where(known, values, 0)
        return np.einsum("rf,gf->rg", np.hstack([known, values, values[:, numbers] ** 2]), by_group)

    return of_values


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
        # Each round of EM takes two products with this table, so it is kept small: in single precision,
        # and with the few missing scores listed apart.
        self.table = np.empty((len(items), self.free_parameters), np.float32)
        skipped = np.empty((len(items), self.count), bool)
        (sums, self._squares), values_of = np.zeros((2, self.count)), scoring.scorer(items)
        for block in scoring.in_blocks(slice(0, len(items) if self.count else 0)):
            values = values_of(block)
            values[np.isnan(values, out=skipped[block])] = 0
            squares = values**2
            self.table[block, : self.count], self.table[block, self.count :] = (
                values,
                squares[:, self._numbers],
            )
            sums += weights[block] @ values
            self._squares += weights[block] @ squares
        starts = np.append(0, np.cumsum(np.count_nonzero(skipped, axis=1)))
        self.missing = from_rows(np.flatnonzero(skipped) % max(1, self.count), starts, self.count)
        answers = np.maximum(weights.sum() - weights @ self.missing, 0)
        self.totals = np.concatenate([answers, sums, self._squares[self._numbers]])
        self._answers = np.maximum(answers, 1e-9)
        self.scores = self.table[:, : self.count]
        self._shared = np.ones(self.count, bool)
        self._shared[self._numbers] = False
        self.floor = _least_variances(scoring, items, weights) if floor is None else floor
        self._shares = np.flatnonzero([scale.is_share for scale in scoring.scales])
        self.shared_parameters = int(self._shared.sum()) - max(0, len(self._shares) - 1)

    @cached_property
    def for_halving(self) -> np.ndarray:
        return in_lanes(self.scores)

    def terms(self, coefficients: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(rows, scores): what each score adds by one column of coefficients. And which are known."""
        known, table = self.missing[rows].toarray() == 0, self.table[rows]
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
    """Equal answers stand for a range of ranks. Without its variance, one column could explain any amount.

    A share p of the rows, spread evenly over their ranks, has p² times the variance of all ranks.
    """
    column_of, scores, _ = scoring.looked_up(items.vocabulary)
    columns, held = column_of[~np.isnan(scores)], held_by(items, weights)[~np.isnan(scores)]
    ties = np.bincount(columns, (held / np.bincount(columns, held)[columns]) ** 3, len(scoring))
    for j, scale in enumerate(scoring.scales):
        if scale.is_share:
            ties[j] = 0
        elif scale.knots and scale.name in items.numbers:
            report(STAGE, j / len(scoring))
            column = np.interp(items.numbers[scale.name], *scale.knots)
            known = ~np.isnan(column)
            shares = np.bincount(np.unique(column[known], return_inverse=True)[1], weights[known])
            ties[j] = ((shares / shares.sum()) ** 3).sum()
    return _LEAST_VARIANCE + ties / np.maximum(1 - ties, _LEAST_VARIANCE)
