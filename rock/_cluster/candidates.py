"""A candidate model at each number of clusters, and the choices among such: factors, and level or pattern."""

import math
from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from rock._base.parallel import run_tasks
from rock._cluster.choosing_k import MOST_CLUSTERS, STABLE, TINY_SHARE, Gain, Suggestion, suggest
from rock._cluster.factors import count_factors
from rock._cluster.gaps import find_gaps
from rock._cluster.latent_class import find_background, fit_factors, split_and_merge, start_from
from rock._cluster.mixture import Fit, Mixture
from rock._cluster.scores import Scoring, batteries
from rock._data.counts import cross_counts, ratio
from rock._data.sampling import sample_keys

_ROUNDS_AFRESH = 20
_MOST_SCORES = 150  # Each round of EM takes time in the cube of their number.
_EVEN_CONTINUUM = math.log(math.pi * math.e / 6) / 2  # What a uniform trait gains over a normal one.
_FEW = (2, 3)
_AS_STABLE = 0.05
_MOSTLY = 0.45  # Of a variance. Halving a normal trait explains 64% of it.

_FEWEST_RATINGS = 4
_SLICES = 5
_RIVALS_THE_LEVEL = 1 / 3
_FLATTER = 0.87


class Candidate:
    """One model's fits to all rows and to their two halves. Each is made once, when it is first needed.

    With factors, each fit starts from that of the `plain` candidate.
    """

    def __init__(
        self, mixture: Mixture, start: Callable[[int], Fit], plain: "Candidate | None" = None
    ) -> None:
        self.mixture, self._start, self._plain = mixture, start, plain
        self._fits: dict[int, Fit] = {}
        self._gains: dict[int, Gain] = {}

    @classmethod
    def afresh(cls, mixture: Mixture) -> "Candidate":
        """One that starts from a single cluster, and needs no merging."""
        return cls(mixture, partial(_fit_afresh, mixture))

    def with_factors(self, factors: int | None = None) -> "Candidate":
        """Without a number, as many as BIC finds in all rows. With none, it is this candidate."""
        mixture = self.mixture
        if factors is None:
            factors = (
                count_factors(mixture.moments.products, mixture.n_rows) if _may_correlate(mixture) else 0
            )
        correlated = mixture.with_factors(factors)
        return Candidate(correlated, self.fit, self) if correlated.factors else self

    def fit(self, k: int) -> Fit:
        if k not in self._fits:
            start = self._start(k)
            self._fits[k] = fit_factors(self.mixture, start, k) if self._plain else start
        return self._fits[k]

    def gain(self, k: int) -> Gain:
        """A background takes part, so that outliers do not count as a cluster."""
        if k not in self._gains:
            mixture, own = self.mixture, self.fit(k)
            fit, fewest = find_background(mixture, own) or own, np.bincount(own.labels, minlength=k).min()
            self._gains[k] = Gain(mixture.gain(fit), mixture.entropy(fit), int(fewest))
        return self._gains[k]

    def held_out(self, k: int) -> float:
        """The leave-one-out log-likelihood. To first order, each shared parameter gains 1 by being fitted."""
        return self.fit(k).likelihood - self.mixture.gaussians.shared_parameters

    def has_gaps(self, k: int) -> bool:
        """With factors, whether the clusters gain more than they would by slicing an even continuum.

        Floors and ceilings make that of the first principal component, so it counts as far as they follow it.
        """
        gain, mixture = self.gain(k), self.mixture
        along = _explained(mixture.gaussians.first_component, self.fit(k).labels, mixture.weights)
        return gain.fewest_rows > 1 and gain.fit - gain.entropy > _EVEN_CONTINUUM * math.log2(k) * min(
            1, along / _MOSTLY
        )

    def finds_groups(self, k: int) -> bool:
        """Among many groups some overlap, so gaps are sought between the first few."""
        return any(self.has_gaps(few) for few in _FEW if few <= k)

    def beats(self, plain: "Candidate", k: int) -> bool:
        """Whether factors find more than a continuum, predict better, and lose no stability."""
        if self is plain or not self.finds_groups(k):
            return False
        if self.held_out(k) <= plain.held_out(k) or self.gain(k).fewest_rows < 2:
            return False
        return bool(self.stability(k).mean() >= min(STABLE, plain.stability(k).mean() - _AS_STABLE))

    def agrees_with(self, other: "Candidate", k: int) -> bool:
        overlaps = best_overlaps(other.fit(k).labels, self.fit(k).labels, k, self.mixture.weights)
        return bool(np.nanmean(overlaps) >= STABLE)

    def stability(self, k: int) -> np.ndarray:
        """Each cluster's Jaccard overlap with its best match, when each half of the rows is fitted afresh."""
        return (self._overlaps(k, 0) + self._overlaps(k, 1)) / 2

    def is_stable(self, k: int) -> bool:
        """The search may miss a tiny group in one half. It cannot find the same few rows by chance."""
        if self.gain(k).fewest_rows <= TINY_SHARE * self.mixture.n_rows:
            return any(self._overlaps(k, side).min() >= STABLE for side in (0, 1))
        return bool(self._overlaps(k, 0).min() >= 2 * STABLE - 1 and self.stability(k).min() >= STABLE)

    def suggestion(self, most: int = MOST_CLUSTERS) -> Suggestion:
        return suggest(
            lambda ks: run_tasks(self.gain, ks, "Choosing k"), self.is_stable, self.mixture.n_rows, most
        )

    @cached_property
    def _halves(self) -> list[tuple[np.ndarray, "Candidate"]]:
        if self._plain:
            return [(rows, half.with_factors(self.mixture.factors)) for rows, half in self._plain._halves]
        # The rows are in the order of their ranks, and the halves must not mirror each other.
        order = sample_keys(0).permutation(self.mixture.n_rows)
        order = order[self.mixture.weights[order] > 0]
        halves = np.sort(order[::2]), np.sort(order[1::2])
        return [(rows, Candidate.afresh(self.mixture.of_rows(rows))) for rows in halves]

    def _overlaps(self, k: int, side: int) -> np.ndarray:
        if np.count_nonzero(self.mixture.weights) < 2 * k:
            return np.zeros(k)
        rows, half = self._halves[side]
        return np.nan_to_num(
            best_overlaps(self.fit(k).labels[rows], half.fit(k).labels, k, half.mixture.weights)
        )


def best_overlaps(
    labels: np.ndarray, again: np.ndarray, n_clusters: int, weights: np.ndarray | None
) -> np.ndarray:
    """Each cluster's weighted Jaccard overlap with its best match, or NaN if none of its rows was drawn."""
    counts = cross_counts(labels, again, (n_clusters, again.max() + 1), weights)
    union = counts.sum(axis=1, keepdims=True) + counts.sum(axis=0) - counts
    best = ratio(counts, union, 0)[:-1, :-1].max(axis=1, initial=0)
    return np.where(counts[:-1].any(axis=1), best, np.nan)


def _fit_afresh(mixture: Mixture, k: int) -> Fit:
    start = start_from(mixture, np.zeros(mixture.n_rows, np.int64), k, _ROUNDS_AFRESH)
    return split_and_merge(mixture, start, k)


def _explained(values: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> float:
    """The share of the variance that lies between the clusters. The values have a mean of 0."""
    between = np.bincount(labels, weights * values) ** 2 / (np.bincount(labels, weights) + 1e-12)
    return float(between.sum() / (weights @ values**2 + 1e-12))


def _may_correlate(mixture: Mixture) -> bool:
    scales = mixture.scoring.scales
    return 1 < len(scales) <= _MOST_SCORES and not any(scale.is_share for scale in scales)


def level_hides_pattern(mixture: Mixture) -> bool:
    """Whether clusters would only slice how high people rate, though they differ in what they prefer."""
    rated = batteries(mixture.items.vocabulary)
    scoring = Scoring(tuple(scale for scale in mixture.scoring.uncorrected().scales if scale.name in rated))
    if len(scoring) < _FEWEST_RATINGS:
        return False
    ratings = scoring.values(mixture.items)
    rows = (np.isfinite(ratings).sum(axis=1) >= _FEWEST_RATINGS) & (mixture.weights > 0)
    if rows.sum() <= len(scoring):
        return False
    level, weights = np.nanmean(ratings[rows], axis=1), mixture.weights[rows] / mixture.weights[rows].sum()
    patterns, level = np.nan_to_num(ratings[rows] - level[:, None]), level - weights @ level
    if not _has_pattern(patterns - weights @ patterns, weights, len(scoring) * weights @ level**2):
        return False
    plain = Candidate.afresh(mixture)
    correlated = plain.with_factors()

    def by_level(candidate: Candidate, k: int) -> bool:
        return _explained(level, candidate.fit(k).labels[rows], weights) >= _MOSTLY

    def level_is_a_finding(k: int) -> bool:
        """Either no lean is left within the clusters, or gaps part them by it."""
        return correlated.held_out(k) <= plain.held_out(k) or (
            correlated.has_gaps(k) and by_level(correlated, k)
        )

    if not by_level(plain, 2) or any(map(level_is_a_finding, _FEW)):
        return False
    # Ranks close the gap beside a small group at one end of the scale. The verdict's test still sees it.
    labels = plain.fit(_SLICES).labels[rows]
    groups = find_gaps(mixture.items.take(np.flatnonzero(rows)), labels).groups
    return all(
        _explained(level, np.isin(labels, group).astype(int), weights) < _MOSTLY / 2 for group in groups
    )


def _has_pattern(patterns: np.ndarray, weights: np.ndarray, level_variance: float) -> bool:
    """The first principal component must be weaker than the level, and stronger than noise.

    It then counts if it rivals the level, or if it has a lower kurtosis than the others, as groups give it.
    """
    variances, directions = np.linalg.eigh((patterns.T * weights) @ patterns)
    variances, directions = np.maximum(variances[1:], 1e-9), directions[:, 1:]  # The first was the level.
    noise = np.median(variances) * (1 + math.sqrt(len(variances) / len(weights))) ** 2  # Marchenko and Pastur
    if not noise < variances[-1] < level_variance:
        return False
    kurtoses = weights @ np.square(np.square(patterns @ directions)) / variances**2
    strong = variances[-1] > _RIVALS_THE_LEVEL * level_variance
    return bool(strong or kurtoses[-1] < _FLATTER * np.median(kurtoses))
