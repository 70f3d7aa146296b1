"""Tests of each cluster against all other rows and against each other cluster, for held-back columns.

Arrays hold sums by cluster along their last axis. A p-value is two-sided, and NaN where no test is made.
"""

import numpy as np

from rock._base.wording import rounded
from rock._data.counts import ratio

LEVEL = 0.05
"""The chance of even one false mark in the whole table."""

LEAST_HOLDERS = 5
"""Rarer values are not tested: they could hardly be marked, and would dilute the other tests."""

LEAST_BASE_FOR_MEANS = 10
"""Below this effective base, a mean of skewed numbers is too far from normal."""

SMALL_BASE = 30
"""A smaller effective base is flagged, and is not tested against other clusters."""

_LEAST_EXPECTED = 5


def share_p_values(
    holders: np.ndarray, bases: np.ndarray, squared_holders: np.ndarray, squared_bases: np.ndarray
) -> np.ndarray:
    """Fisher's exact test on the effective counts, with the smaller tail doubled.

    The arguments are sums of weights and of squared weights: (values, clusters) over the rows that
    hold each value, and (clusters,) over those that answered.
    """
    from scipy.stats import hypergeom

    overall = ratio(holders.sum(axis=1, keepdims=True), bases.sum())
    squared = ratio(squared_holders.sum(axis=1, keepdims=True), squared_bases.sum())
    inflation = _inflation(squared * (1 - overall) ** 2 + (1 - squared) * overall**2, overall * (1 - overall))
    # Plain rounding would let the last digit, and so the scale of the weights, settle a half.
    own, rest = (rounded(base / inflation) for base in effective_bases(bases, squared_bases))
    own_holders = rounded(own * ratio(holders, bases, 0))
    all_holders = own_holders + rounded(rest * ratio(_rest(holders), _rest(bases), 0))
    table = (np.maximum(own + rest, 1), all_holders, own)
    tail = np.minimum(hypergeom.cdf(own_holders, *table), hypergeom.sf(own_holders - 1, *table))
    return np.where((own > 0) & (rest > 0), np.minimum(1, 2 * tail), np.nan)


def mean_p_values(
    numbers: np.ndarray, weights: np.ndarray, groups: np.ndarray, n_groups: int, *, are_counts: bool = False
) -> np.ndarray:
    """The larger p-value of Welch's and Student's t tests, on the effective bases. Arguments are by row.

    On skewed numbers Welch's test marks too many low means and Student's too many high ones.
    """
    if not weights.any():
        return np.full(n_groups, np.nan)
    squared_weights = weights if are_counts else weights**2
    centred = numbers - np.average(numbers, weights=weights)
    bases, sums, squares, squared_bases = (
        np.bincount(groups, amounts, n_groups)
        for amounts in (weights, weights * centred, weights * centred**2, squared_weights)
    )
    inflation = _inflation(np.average(centred**2, weights=squared_weights), squares.sum() / bases.sum())
    n = np.array(effective_bases(bases, squared_bases)) / inflation
    n[:, (n.round(9) < LEAST_BASE_FOR_MEANS).any(axis=0)] = np.nan
    means, mean_squares = (
        ratio(np.array([each, _rest(each)]), np.array([bases, _rest(bases)])) for each in (sums, squares)
    )
    variances = np.maximum(mean_squares - means**2, 0) * n / (n - 1)
    errors, gap = variances / n, np.abs(means[0] - means[1])
    student_freedom = n.sum(axis=0) - 2
    welch_freedom = ratio(errors.sum(axis=0) ** 2, (errors**2 / (n - 1)).sum(axis=0), 1)
    pooled = (variances * (n - 1)).sum(axis=0) / student_freedom * (1 / n).sum(axis=0)
    from scipy.special import stdtr

    with np.errstate(divide="ignore", invalid="ignore"):
        welch = stdtr(welch_freedom, -gap / np.sqrt(errors.sum(axis=0)))
        student = stdtr(student_freedom, -gap / np.sqrt(pooled))
    return 2 * np.maximum(welch, student)


def pair_p_values(figures: np.ndarray, bases: np.ndarray, variances: np.ndarray | None = None) -> np.ndarray:
    """(clusters, clusters), on effective `bases`: the pooled z test of shares, or Welch's t test of means.

    `variances` are the weighted ones within each cluster, and None for shares.
    """
    from scipy.special import ndtr, stdtr

    n = np.where(bases.round(9) >= SMALL_BASE, bases, np.nan)
    gaps = np.abs(figures[:, None] - figures)
    np.fill_diagonal(gaps, np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        if variances is not None:
            errors = variances / (n - 1)
            both, parts = np.add.outer(errors, errors), errors**2 / (n - 1)
            freedom = ratio(both**2, np.add.outer(parts, parts), 1)
            return 2 * stdtr(
                freedom, -np.where(gaps > 1e-9 * np.abs(figures), gaps, 0 * gaps) / np.sqrt(both)
            )
        pooled = np.add.outer(figures * n, figures * n) / np.add.outer(n, n)
        expected = np.minimum.outer(n, n) * np.minimum(pooled, 1 - pooled)
        z = gaps / np.sqrt(pooled * (1 - pooled) * np.add.outer(1 / n, 1 / n))
    return np.where(expected.round(9) >= _LEAST_EXPECTED, 2 * ndtr(-z), np.nan)


def higher_than(figures: np.ndarray, bases: np.ndarray, variances: np.ndarray | None = None) -> np.ndarray:
    """bool (clusters, clusters): where the first is significantly higher, corrected for the pairs tested."""
    p_values = pair_p_values(figures, bases, variances)
    is_higher = figures[:, None] > figures
    p_values[np.tril_indices(len(figures))] = np.nan
    differ = holm(p_values) <= LEVEL
    return (differ | differ.T) & is_higher


def effective_bases(bases: np.ndarray, squared_bases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Kish's effective base of each cluster, and of the rows outside it."""
    return ratio(bases**2, squared_bases, 0), ratio(_rest(bases) ** 2, _rest(squared_bases), 0)


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's correction for the number of tests, which holds however they depend on each other."""
    flat = p_values.ravel().copy()
    order = np.argsort(flat)[: np.count_nonzero(~np.isnan(flat))]
    flat[order] = np.maximum.accumulate(flat[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return flat.reshape(p_values.shape)


def _inflation(by_squared_weights: np.ndarray, by_weights: np.ndarray) -> np.ndarray:
    """How much more the heavy rows vary than the rest, from a variance under each weighting.

    Kish's base assumes that weights have nothing to do with answers. But weights are made from the
    very columns that describe people, and an under-sampled group is less certain than it says.
    """
    return np.fmax(1, ratio(by_squared_weights, by_weights, 1).round(9))


def _rest(sums: np.ndarray) -> np.ndarray:
    return sums.sum(axis=-1, keepdims=True) - sums
