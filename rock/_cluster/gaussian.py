"""The latent class model's part for scales and numbers: scores that are normal within each cluster.

A scale has one variance for all clusters, or clusters would form by how widely people answer.
A number has one for each. Shares of one whole have a single variance between them, as in k-means.
"""

import numpy as np
from scipy import sparse

from rock._base.progress import report
from rock._cluster.scores import STAGE, Scoring
from rock._data.items import Items

# As if a cluster also had this many rows with the overall mean, and with the pooled variance.
ROWS_AT_THE_MEAN = 0.5
_ROWS_AT_THE_VARIANCE = 10
_LEAST_VARIANCE = 0.02


def features(scoring: Scoring, values: np.ndarray) -> np.ndarray:
    """What a row's log-likelihood is linear in: which scores it has, those scores, and numbers' squares."""
    known = ~np.isnan(values)
    values = np.where(known, values, 0)
    return np.hstack([known, values, values[:, _numbers(scoring)] ** 2])


def feature_count(scoring: Scoring) -> int:
    return 2 * len(scoring) + len(_numbers(scoring))


def weighted(shares: np.ndarray, weights: np.ndarray, kind: type = float) -> np.ndarray:
    """Most rows have no weights, and NumPy is slow to spread a number over each row's few groups."""
    if (weights == 1).all():
        return shares.astype(kind, copy=False)
    return np.multiply(shares, weights[:, None], dtype=kind)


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
        self.importance = importance
        self.count, self._numbers = len(scoring), _numbers(scoring)
        self.free_parameters = self.count + len(self._numbers)
        table = features(scoring, scoring.values(items))
        self.totals = weights @ table
        self._answers = np.maximum(self.totals[: self.count], 1e-9)
        self._squares = weights @ table[:, self.count : 2 * self.count] ** 2
        # Each round of EM takes two products with this table, so it is kept small: in single precision,
        # and with the few missing scores listed apart.
        self.missing = sparse.csr_array(table[:, : self.count] == 0, dtype=float)
        self._missing_by_scale = self.missing.T.multiply(weights).tocsr()
        self._table = np.ascontiguousarray(table[:, self.count :], np.float32)
        self.scores = self._table[:, : self.count]
        self._weights = weights
        self._shared = np.ones(self.count, bool)
        self._shared[self._numbers] = False
        self.floor = _least_variances(scoring, items, weights) if floor is None else floor
        self._shares = np.flatnonzero([scale.is_share for scale in scoring.scales])
        self.shared_parameters = int(self._shared.sum()) - max(0, len(self._shares) - 1)

    def sums(self, shares: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        answers = np.maximum(sizes - self._missing_by_scale @ shares, 0)
        return np.concatenate([answers, (weighted(shares, self._weights, np.float32).T @ self._table).T])

    def likelihoods(self, coefficients: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """(rows, groups)."""
        constants = coefficients[: self.count]
        scores = offsets + constants.sum(axis=0) - self.missing @ constants
        scores += self._table @ coefficients[self.count :].astype(np.float32)
        return scores

    def terms(self, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(rows, scores): what each score adds by one column of coefficients. And which are known."""
        known, table = self.missing.toarray() == 0, self._table
        constants, slopes, curves = np.split(coefficients, [self.count, 2 * self.count])
        terms = known * constants + table[:, : self.count] * slopes
        terms[:, self._numbers] += table[:, self.count :] * curves
        return terms, known

    def pooled(self, sums: np.ndarray) -> np.ndarray:
        """Each score's variance within groups. Rows that are in no group count as far from the mean."""
        answers, totals, means = self._means(sums)
        explained = (means * (2 * totals - means * answers)).sum(axis=1)
        variances = np.maximum(self._squares - explained, 0) / self._answers + self.floor
        if len(self._shares):
            variances[self._shares] = variances[self._shares].mean()
        return variances

    def coefficients(self, sums: np.ndarray) -> tuple[np.ndarray, float]:
        """(features, groups) for the log-likelihood, and the part of it that no group changes."""
        pooled = self.pooled(sums)
        return self._coefficients(sums, pooled), -0.5 * float(
            self._shared @ (self.importance * self._squares / pooled)
        )

    def group_likelihoods(self, sums: np.ndarray, pooled: np.ndarray) -> np.ndarray:
        return (sums * self._coefficients(sums, pooled)).sum(axis=0)

    def _means(self, sums: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        answers, totals = sums[: self.count], sums[self.count : 2 * self.count]
        return answers, totals, totals / (answers + ROWS_AT_THE_MEAN)

    def _coefficients(self, sums: np.ndarray, pooled: np.ndarray) -> np.ndarray:
        answers, totals, means = self._means(sums)
        own, floor = self._numbers, self.floor[:, None]
        variances = np.repeat(pooled[:, None], sums.shape[1], axis=1)
        if len(own):
            spread = sums[2 * self.count :] - (means * (2 * totals - means * answers) - floor * answers)[own]
            variances[own] = (spread + _ROWS_AT_THE_VARIANCE * variances[own]) / (
                answers[own] + _ROWS_AT_THE_VARIANCE
            )
        constant = -0.5 * ((means**2 + floor) / variances + np.log(variances))
        say = self.importance[:, None]
        return np.concatenate([say * constant, say * means / variances, -0.5 * say[own] / variances[own]])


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
