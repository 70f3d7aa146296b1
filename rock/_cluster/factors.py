"""Scores that correlate within a cluster, through a few factors that all clusters share.

In cluster c the scores are normal with mean μ(c) and covariance ΛΛ' + Ψ, where Λ holds the loadings and
Ψ is diagonal. As the covariance is shared, a row's log-odds of two clusters are linear in its scores.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from rock._base.parallel import blocks
from rock._cluster.gaussian import Gaussians
from rock._kernels.gaussian import ROWS_AT_THE_MEAN
from rock._kernels.lanes import in_lanes

MOST_FACTORS = 8
_BLOCK_ROWS = 1000
_ICA_ROUNDS = 20
_POWER_ROUNDS = 4


class Covariance(NamedTuple):
    loadings: np.ndarray  # (scores, factors)
    uniquenesses: np.ndarray  # (scores,)

    @classmethod
    def fitted(
        cls, matrix: np.ndarray, precisions: np.ndarray, factors: int, near: np.ndarray
    ) -> "Covariance":
        """By Jöreskog's image factor analysis: uniquenesses are in proportion to what other scores leave.

        `precisions` is the diagonal of the matrix's inverse.
        The leading axes are found by subspace iteration from those `near` them, since finding all would
        take most of a round of EM.
        """
        unexplained, scaled = 1 / precisions, _scaled(matrix, precisions)
        for _ in range(_POWER_ROUNDS):
            near = scaled @ near
        basis = np.linalg.qr(near)[0]
        values, turn = np.linalg.eigh(basis.T @ scaled @ basis)
        values, vectors = values[: -factors - 1 : -1], basis @ turn[:, : -factors - 1 : -1]
        noise = (scaled.trace() - values.sum()) / (len(scaled) - factors)
        loadings = vectors * np.sqrt(np.maximum(values - noise, 0))
        return cls(loadings * np.sqrt(unexplained)[:, None], noise * unexplained)

    def inverse(self) -> tuple[np.ndarray, float]:
        """And what the factors add to the log-determinant. As `fitted`, Λ'Ψ⁻¹Λ is diagonal."""
        scaled = self.loadings / self.uniquenesses[:, None]
        inner = 1 + (scaled * self.loadings).sum(axis=0)
        return np.diag(1 / self.uniquenesses) - (scaled / inner) @ scaled.T, float(np.log(inner).sum())

    def solve(self, vectors: np.ndarray, known: np.ndarray | bool = True) -> np.ndarray:
        """The inverse covariance of the `known` scores, (..., scores), times `vectors`, by Woodbury."""
        precisions = (known / self.uniquenesses)[..., None]
        scaled = precisions * self.loadings
        inner = np.eye(self.loadings.shape[1]) + self.loadings.T @ scaled
        return precisions * vectors - scaled @ np.linalg.solve(inner, scaled.swapaxes(-1, -2) @ vectors)

    def expected(self, scores: np.ndarray, known: np.ndarray) -> np.ndarray:
        """(rows, scores): what the factors give, when they are estimated from each row's `known` scores."""
        loadings, precisions = self.loadings, known / self.uniquenesses
        count = loadings.shape[1]
        inner = precisions @ (loadings[:, :, None] * loadings[:, None]).reshape(len(loadings), count**2)
        inner = np.eye(count) + inner.reshape(len(scores), count, count)
        return np.linalg.solve(inner, (precisions * scores @ loadings)[..., None])[..., 0] @ loadings.T


def _scaled(matrix: np.ndarray, precisions: np.ndarray) -> np.ndarray:
    """In units of what the other scores leave unexplained of each."""
    roots = np.sqrt(precisions)
    return matrix * roots * roots[:, None]


def covariance_parameters(scores: int, factors: int) -> int:
    """Free loadings, less those that a rotation fixes. There are no more than correlations."""
    return min(scores * factors - factors * (factors - 1) // 2, scores * (scores - 1) // 2)


def count_factors(matrix: np.ndarray, n_rows: float) -> int:
    """The number with the best BIC."""
    precisions = np.linalg.inv(matrix).diagonal()
    values, size = np.linalg.eigvalsh(_scaled(matrix, precisions))[::-1], len(matrix)

    def bic(factors: int) -> float:
        spread = np.log(values[:factors]).sum() + (size - factors) * np.log(values[factors:].mean())
        # Without factors, each score simply has its own variance.
        spread = spread - np.log(precisions).sum() if factors else np.log(np.diag(matrix)).sum()
        return n_rows * spread + np.log(n_rows) * covariance_parameters(size, factors)

    return min(range(min(size, MOST_FACTORS + 1)), key=bic)


class Moments:
    """The scores with skipped answers filled in by regression on the others, and their second moments."""

    def __init__(self, gaussians: Gaussians, weights: np.ndarray) -> None:
        self.weights, self.total = weights, float(weights.sum())
        self.scores, self.skipped = gaussians.scores.astype(float), weights @ gaussians.missing
        self._multiply(gaussians.floor)
        if len(rows := np.flatnonzero(np.diff(gaussians.missing.indptr))):
            factors = min(MOST_FACTORS, gaussians.count - 1)
            for _ in range(2):  # The zeros of the first round make the correlations too weak.
                rough = self.covariance(np.zeros((1 + gaussians.count, 1)), factors)
                for block in blocks(len(rows), _BLOCK_ROWS):
                    known, own = gaussians.missing[rows[block]].toarray() == 0, self.scores[rows[block]]
                    self.scores[rows[block]] = np.where(known, own, rough.expected(own, known))
                self._multiply(gaussians.floor + self.skipped / self.total * rough.uniquenesses)
        self.table = self.scores.astype(np.float32, order="C")  # For the two products in each round of EM.

    @cached_property
    def principal_axes(self) -> np.ndarray:
        return np.linalg.eigh(self.products)[1][:, ::-1]

    def _multiply(self, added: np.ndarray) -> None:
        self.products = (self.scores.T * self.weights) @ self.scores / self.total + np.diag(added)
        self._inverse = np.linalg.inv(self.products)
        axes = np.linalg.eigh(_scaled(self.products, self._inverse.diagonal()))[1]
        self._axes = axes[:, : -2 * MOST_FACTORS - 1 : -1].copy()  # Some to spare, as clusters take some up.

    def sums(self, shares: np.ndarray) -> np.ndarray:
        """(1 + scores, groups): the groups' sizes, and their summed scores."""
        parts = shares * self.weights[:, None]
        return np.vstack([parts.sum(axis=0), self.scores.T @ parts])

    def within(self, sums: np.ndarray) -> np.ndarray:
        """The covariance within groups. Rows that are in no group count as far from the mean."""
        between = self._between(sums)
        return self.products - between @ between.T

    def covariance(self, sums: np.ndarray, factors: int) -> Covariance:
        """The model of that. Its inverse is that of all rows, corrected by Woodbury's identity."""
        between = self._between(sums)
        turned = self._inverse @ between
        inner = np.linalg.inv(np.eye(between.shape[1]) - between.T @ turned)
        precisions = self._inverse.diagonal() + np.einsum("sg,sg->s", turned @ inner, turned)
        return Covariance.fitted(self.products - between @ between.T, precisions, factors, self._axes)

    def _between(self, sums: np.ndarray) -> np.ndarray:
        return means_of(sums) * np.sqrt((sums[0] + 2 * ROWS_AT_THE_MEAN) / self.total)


def means_of(sums: np.ndarray) -> np.ndarray:
    return sums[1:] / (sums[0] + ROWS_AT_THE_MEAN)


def _flat_components(table: np.ndarray, axes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The table's independent components among these axes, each stretched by how flat it is (FastICA).

    A factor is normal, but groups make a component flat or two-peaked.
    """
    weights, white = weights / weights.sum(), table @ axes
    white = white / np.sqrt(weights @ white**2 + 1e-9)
    turn = np.eye(axes.shape[1])
    for _ in range(_ICA_ROUNDS):
        pull = np.tanh(white @ turn)
        left, _, right = np.linalg.svd((white.T * weights) @ pull - turn * (weights @ (1 - pull**2)))
        turn = left @ right
    components = white @ turn
    flatness = np.maximum(weights @ np.abs(components) - np.sqrt(2 / np.pi), 0)
    return components * (0.5 + 2 * flatness / (flatness.max() + 1e-9)) @ axes.T


class FactorGaussians:
    """Takes the place of `Gaussians` in a mixture. Its features are a 1 and the scores."""

    def __init__(self, moments: Moments, factors: int) -> None:
        self._moments, self.factors = moments, factors
        self.missing = sparse.csr_array((len(moments.table), 1))
        self.table, self.free_parameters = moments.table, moments.table.shape[1]
        self._axes = moments.principal_axes
        self.shared_parameters = self.free_parameters + covariance_parameters(self.free_parameters, factors)
        self.totals = np.append(moments.total, moments.weights @ moments.scores)

    @cached_property
    def first_component(self) -> np.ndarray:
        return self.table @ self._axes[:, 0]

    @cached_property
    def for_halving(self) -> np.ndarray:
        """Not the scores themselves, since the direction of most variance is most often a factor's."""
        return in_lanes(
            _flat_components(self.table, self._axes[:, : self.factors + 1], self._moments.weights)
        )

    def covariance(self, sums: np.ndarray) -> Covariance:
        return self._moments.covariance(sums, self.factors)

    def pooled(self, sums: np.ndarray) -> np.ndarray:
        """The inverse of the covariance."""
        return self.covariance(sums).inverse()[0]

    def coefficients(self, sums: np.ndarray) -> tuple[np.ndarray, float]:
        moments, covariance = self._moments, self.covariance(sums)
        inverse, of_factors = covariance.inverse()
        per_row = np.vdot(inverse, moments.products) + of_factors
        # An answer that was filled in is no evidence, so what it costs is given back.
        per_score = (moments.total - moments.skipped) @ np.log(
            covariance.uniquenesses
        ) - moments.skipped.sum()
        return self.estimate(sums, inverse), -0.5 * float(moments.total * per_row + per_score)

    def estimate(self, sums: np.ndarray, inverse: np.ndarray) -> np.ndarray:
        means = means_of(sums)
        slopes = inverse @ means
        return np.concatenate([-0.5 * np.einsum("sg,sg->g", means, slopes)[None], slopes])
