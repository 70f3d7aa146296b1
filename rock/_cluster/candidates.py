"""A candidate model at each number of clusters, and the choices among such: factors, and level or pattern."""

import math
from functools import cached_property

import numpy as np

from rock._cluster.choosing_k import STABLE, Gain
from rock._cluster.factors import count_factors
from rock._cluster.gaps import find_gaps
from rock._cluster.growth import Growth
from rock._cluster.latent_class import find_background, fit_afresh
from rock._cluster.mixture import Fit, Mixture
from rock._cluster.scores import Scoring, batteries
from rock._data.counts import cross_counts, ratio
from rock._data.sampling import sample_keys

_MOST_SCORES = 150  # Each round of EM takes time in the cube of their number.
_EVEN_CONTINUUM = math.log(math.pi * math.e / 6) / 2  # What a uniform trait gains over a normal one.
_FEW = (2, 3)
_AS_STABLE = 0.05
_SURELY_STABLE = 0.9  # In one half, which saves fitting the other.
_MOSTLY = 0.45  # Of a variance. Halving a normal trait explains 64% of it.

_FEWEST_RATINGS = 4
_SLICES = 5
_PATTERN_GAIN = (
    0.05  # Per row. The pattern that floors and ceilings leave of one trait mostly gains far less.
)


class Candidate(Growth):
    """One model's fits to all rows and to their two halves. Each is made once, when it is first needed.

    `factors` is the number that `correlated` has, or None for as many as BIC finds in all rows.
    """

    def __init__(self, mixture: Mixture, factors: int | None = 0) -> None:
        super().__init__(mixture)
        self.n_rows, self._factors = mixture.n_rows, factors
        self._gains = {1: Gain(0, 0, mixture.n_rows)}
        self._halves: dict[tuple[int, int], tuple[np.ndarray, Growth]] = {}  # By side and factors.

    @cached_property
    def correlated(self) -> "Candidate | None":
        """The same rows with factors, if they have any."""
        mixture, factors = self.mixture, self._factors
        if factors is None and _may_correlate(mixture):
            factors = count_factors(mixture.moments.products, mixture.n_rows)
        other = Candidate(mixture.with_factors(factors or 0))
        other._halves = self._halves
        return other if other.mixture.factors else None

    def gain(self, k: int) -> Gain:
        """A background takes part, so that outliers do not count as a cluster.

        Factors leave categories independent of the scores. So one that goes with them, as sex with size,
        would pay for clusters that only retell it, and no step is credited with its most telling category.
        """
        if k not in self._gains:
            mixture, own = self.mixture, self.fit(k)
            fit, fewest = find_background(mixture, own) or own, _fewest_rows(own, k)
            self._gains[k] = Gain(mixture.gain(fit) - self._retold(k), mixture.entropy(fit), fewest)
        return self._gains[k]

    def held_out(self, fit: Fit) -> float:
        """The leave-one-out log-likelihood. To first order, each shared parameter gains 1 by being fitted."""
        return fit.likelihood - self.mixture.gaussians.shared_parameters

    def has_gaps(self, k: int) -> bool:
        """With factors, whether the clusters gain more than they would by slicing an even continuum.

        Floors and ceilings make that of the first principal component, so it counts as far as they follow it.
        """
        fit, mixture = self.fit(k), self.mixture
        along = _explained(mixture.gaussians.first_component, fit.labels, mixture.weights)
        bar = _EVEN_CONTINUUM * math.log2(k) * min(1, along / _MOSTLY)
        return _fewest_rows(fit, k) > 1 and mixture.gain(fit) - mixture.entropy(fit) > bar

    def finds_groups(self, k: int = max(_FEW)) -> bool:
        """Among many groups some overlap, so gaps are sought between the first few."""
        return any(self.has_gaps(few) for few in _FEW if few <= k)

    def slices_factors(self, k: int) -> bool:
        other = self.correlated
        if other is None or other.held_out(other.fit(1)) <= self.held_out(self.fit(k)):
            return False
        return not other.finds_groups()

    def leaves_factors(self, fit: Fit) -> bool:
        """Whether BIC still finds any within these clusters. If not, none need be tried."""
        moments = self.mixture.moments
        return count_factors(moments.within(moments.sums(fit.shares)), self.n_rows) > 0

    def predicts_worse(self, k: int) -> bool:
        """Than with factors."""
        other = self.correlated
        return other is not None and other.held_out(other.fit(k)) > self.held_out(self.fit(k))

    def loses_to(self, correlated: Fit, own: Fit, k: int) -> bool:
        """Whether a fit with factors predicts better than this one without, and loses no stability."""
        other = self.correlated
        assert other
        if other.held_out(correlated) <= self.held_out(own) or _fewest_rows(correlated, k) < 2:
            return False
        if other._overlaps(k, correlated, 0).min() >= _SURELY_STABLE:
            return True
        stability = other.stability(k, correlated).mean()
        return bool(stability >= STABLE or stability >= self.stability(k, own).mean() - _AS_STABLE)

    def stability(self, k: int, fit: Fit | None = None) -> np.ndarray:
        """Each cluster's Jaccard overlap with its best match, when each half of the rows is fitted afresh."""
        return np.mean([self._overlaps(k, fit or self.fit(k), side) for side in (0, 1)], axis=0)

    def _overlaps(self, k: int, fit: Fit, side: int) -> np.ndarray:
        if np.count_nonzero(self.mixture.weights) < 2 * k:
            return np.zeros(k)
        rows, half = self._half(side)
        again = fit_afresh(half, k).labels
        return np.nan_to_num(best_overlaps(fit.labels[rows], again, k, half.mixture.weights))

    def _retold(self, k: int) -> float:
        mixture = self.mixture
        if not (mixture.factors and len(mixture.counted)):
            return 0.0
        told = [mixture.information(self.fit(fewer).counts) for fewer in range(1, k + 1)]
        return float((np.diff(told, axis=0) * mixture.categories.exclusive).max(axis=1, initial=0).sum())

    def _half(self, side: int) -> tuple[np.ndarray, Growth]:
        if (side, 0) not in self._halves:
            # The rows are in the order of their ranks, and the halves must not mirror each other.
            order = sample_keys(0).permutation(self.n_rows)
            rows = np.sort(order[self.mixture.weights[order] > 0][side::2])
            self._halves[side, 0] = rows, Growth(self.mixture.independent.of_rows(rows))
        if (side, factors := self.mixture.factors) not in self._halves:
            rows, plain = self._halves[side, 0]
            self._halves[side, factors] = rows, Growth(plain.mixture.with_factors(factors))
        return self._halves[side, factors]


def best_overlaps(
    labels: np.ndarray, again: np.ndarray, n_clusters: int, weights: np.ndarray | None
) -> np.ndarray:
    """Each cluster's weighted Jaccard overlap with its best match, or NaN if none of its rows was drawn."""
    counts = cross_counts(labels, again, (n_clusters, again.max() + 1), weights)
    union = counts.sum(axis=1, keepdims=True) + counts.sum(axis=0) - counts
    best = ratio(counts, union, 0)[:-1, :-1].max(axis=1, initial=0)
    return np.where(counts[:-1].any(axis=1), best, np.nan)


def _fewest_rows(fit: Fit, k: int) -> int:
    return int(np.bincount(fit.labels, minlength=k).min())


def _explained(values: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> float:
    """The share of the variance that lies between the clusters. The values have a mean of 0."""
    between = np.bincount(labels, weights * values) ** 2 / (np.bincount(labels, weights) + 1e-12)
    return float(between.sum() / (weights @ values**2 + 1e-12))


def _may_correlate(mixture: Mixture) -> bool:
    scales = mixture.scoring.scales
    return 1 < len(scales) <= _MOST_SCORES and not any(scale.is_share for scale in scales)


def centred_if_better(plain: Candidate) -> Candidate | None:
    """The same rows centred, if clusters would only slice how high people rate, and hide what they prefer."""
    mixture, everyone = plain.mixture, np.arange(plain.n_rows)
    if mixture.has_column_weights:  # They rule out the factors that the tests below need.
        equal = centred_if_better(Candidate(mixture.of_rows(everyone, equal_say=True), None))
        return equal and Candidate(mixture.of_rows(everyone, centre=True), None)
    rated = batteries(mixture.items.vocabulary)
    scoring = Scoring(tuple(scale for scale in mixture.scoring.uncorrected().scales if scale.name in rated))
    if len(scoring) < _FEWEST_RATINGS:
        return None
    ratings = scoring.values(mixture.items)
    rows = (np.isfinite(ratings).sum(axis=1) >= _FEWEST_RATINGS) & (mixture.weights > 0)
    if rows.sum() <= len(scoring):
        return None
    level, weights = np.nanmean(ratings[rows], axis=1), mixture.weights[rows] / mixture.weights[rows].sum()
    patterns, level = np.nan_to_num(ratings[rows] - level[:, None]), level - weights @ level
    if not _may_hide(patterns - weights @ patterns, weights, len(scoring) * weights @ level**2):
        return None

    def by_level(labels: np.ndarray) -> float:
        return _explained(level, labels[rows].astype(int), weights)

    if by_level(plain.fit(2).labels) < _MOSTLY or (correlated := plain.correlated) is None:
        return None
    for k in _FEW:  # The level is a finding if no lean is left within the clusters, or gaps part them by it.
        if not plain.predicts_worse(k) or (
            correlated.has_gaps(k) and by_level(correlated.fit(k).labels) >= _MOSTLY
        ):
            return None
    centred = Candidate(mixture.of_rows(everyone, centre=True), None)
    if max(centred.gain(k).fit for k in _FEW) < _PATTERN_GAIN:
        return None
    # Ranks close the gap beside a small group at one end of the scale. The verdict's test still sees it.
    labels = plain.grown(_SLICES).labels
    groups = find_gaps(mixture.items.take(np.flatnonzero(rows)), labels[rows]).groups
    return None if any(by_level(np.isin(labels, group)) >= _MOSTLY / 2 for group in groups) else centred


def _may_hide(patterns: np.ndarray, weights: np.ndarray, level_variance: float) -> bool:
    """Whether the patterns' first principal component is weaker than the level, and stronger than noise."""
    variances = np.linalg.eigvalsh((patterns.T * weights) @ patterns)[1:]  # The first was the level.
    noise = np.median(variances) * (1 + math.sqrt(len(variances) / len(weights))) ** 2  # Marchenko and Pastur
    return bool(noise < variances[-1] < level_variance)
