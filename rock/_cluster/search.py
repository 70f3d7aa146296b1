"""Chooses theta, the minimum cluster size, factors and k, by the likelihood of the rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rock._base.parallel import run_tasks
from rock._cluster.candidates import Candidate
from rock._cluster.choosing_k import Suggestion, start_of_scree, suggest
from rock._cluster.growth import merit
from rock._cluster.latent_class import fit_classes, fit_factors, groups_of, start_from
from rock._cluster.linking import balanced_histories
from rock._cluster.mixture import Fit, Mixture
from rock._cluster.similarity.base import Similarity
from rock._data.items import Items
from rock._data.sampling import draw_sample, plain_seed

NEIGHBOUR_SHARES = (0.005, 0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5)
SHARES_BEFORE_REFINING = (0.01, 0.04, 0.1, 0.25, 0.5)
"""Refinement mends a rough cut, so more thetas would only cost time."""

_ROWS_FOR_SIMILARITIES = 700
_FIRST_ROUNDS = 2
_FINALISTS = 3
_FURTHER_ROUNDS = 4


@dataclass(frozen=True, eq=False)
class Cut:
    theta: float
    min_size: int
    cut: np.ndarray
    fit: Fit


def pair_similarities(
    similarity: Similarity, points: Items, most_rows: int = _ROWS_FOR_SIMILARITIES
) -> np.ndarray:
    """The similarity of every pair in a sample of the rows, which are given by rank."""
    some = points.take(draw_sample(len(points), most_rows, plain_seed(0)))
    table = similarity.compare(some, some)(slice(0, len(some)))
    return np.nan_to_num(table[~np.tri(len(some), dtype=bool)])


def candidate_thetas(similarities: np.ndarray, shares: Sequence[float] = NEIGHBOUR_SHARES) -> list[float]:
    """Thetas at which set shares of the pairs are neighbours, in as few decimals as tell them apart."""
    rising = np.sort(similarities)
    levels = np.unique(np.append(rising[np.append(True, rising[1:] > rising[:-1])], 0))
    wanted = rising[((1 - np.array(shares)) * (len(rising) - 1)).astype(int)]
    thetas = set()
    for place in np.unique(np.searchsorted(levels, wanted).clip(1)) if len(levels) > 1 else ():
        short, long = (math.floor(levels[place] * scale + 1e-9) / scale for scale in (100, 1000))
        thetas.add(short if short > levels[place - 1] else long)
    return sorted(thetas) or [0.5]


class Search:
    """Builds a merge history of the `merged` rows for each candidate theta, and finds the best cut for any k.

    `plain` holds all sampled rows, in rank order. With `forced`, its factors are used in any case.
    """

    def __init__(
        self,
        similarity: Similarity,
        plain: Candidate,
        merged: np.ndarray,
        shares: Sequence[float],
        *,
        forced: bool,
    ) -> None:
        mixture = plain.mixture
        self.mixture, self.merged, self._plain, self._forced = mixture, merged, plain, forced
        self._few = mixture if len(merged) == mixture.n_rows else mixture.of_rows(merged)
        points = self._few.items
        thetas = candidate_thetas(pair_similarities(similarity, points), shares)
        self.histories = dict(zip(thetas, balanced_histories(similarity, points, thetas), strict=True))
        self._best: dict[int, Cut] = {}

    def best_cut(self, n_clusters: int) -> Cut:
        """The likeliest cut as it stands, among those nearest to k."""
        few = self._few
        ranked = self._screened(n_clusters, lambda cut: few.from_labels(groups_of(few, cut, n_clusters), 1))
        return min(ranked, key=lambda one: abs(one.cut.max() + 1 - n_clusters))

    def best(self, n_clusters: int) -> Cut:
        """The cut that is likeliest after a few rounds of EM, with its `fit_classes` to all sampled rows."""
        if n_clusters not in self._best:
            winner, cut = self._race(n_clusters), np.full(self.mixture.n_rows, -1)
            cut[self.merged] = winner.cut
            self._best[n_clusters] = replace(winner, cut=cut, fit=fit_classes(self.mixture, cut, n_clusters))
        return self._best[n_clusters]

    def model(self, n_clusters: int) -> tuple[Mixture, Fit]:
        """The model that is chosen at this k, with what `fit_classes` gives for it from the best cut."""
        plain, correlated = self.best(n_clusters).fit, self._plain.correlated
        if correlated and (
            self._forced or (self._plain.leaves_factors(plain) and correlated.finds_groups(n_clusters))
        ):
            own = fit_factors(correlated, plain, n_clusters)
            if self._forced or self._plain.loses_to(own, plain, n_clusters):
                return correlated.mixture, own
        return self.mixture, plain

    @cached_property
    def suggestion(self) -> Suggestion:
        """Where factors do better, their scree comes first, since clusters without them go on slicing."""
        plain, correlated = self._plain, self._plain.correlated
        if correlated and self._forced:
            return suggest(correlated)
        if correlated and correlated.finds_groups() and (k := start_of_scree(correlated, plain)):
            # Factors can blur a later drop, after small groups that need none.
            later = max(k, start_of_scree(plain, correlated) or k)
            blurred = correlated.gain(later).net > correlated.gain(k).net and not plain.predicts_worse(later)
            if not blurred and plain.loses_to(correlated.fit(k), plain.fit(k), k):
                return Suggestion(k, "scree")
        return suggest(plain)

    def _race(self, n_clusters: int) -> Cut:
        mixture = self._few
        screened = self._screened(n_clusters, lambda cut: start_from(mixture, cut, n_clusters, _FIRST_ROUNDS))

        def continued(one: Cut) -> Cut:
            return replace(one, fit=mixture.continued(one.fit, _FURTHER_ROUNDS))

        return _ranked(continued, screened[:_FINALISTS])[0]

    def _screened(self, n_clusters: int, fit_of: Callable[[np.ndarray], Fit]) -> list[Cut]:
        """Every different cut after a short fit, the most likely first."""
        sizes = sorted({2, max(2, len(self.merged) // (10 * n_clusters))})
        cuts: dict[bytes, tuple[float, int, np.ndarray]] = {}
        for theta, history in self.histories.items():
            for size in sizes:
                cut = history.cut(n_clusters, size)
                cuts.setdefault(cut.tobytes(), (theta, size, cut))

        def screen(entry: tuple[float, int, np.ndarray]) -> Cut:
            theta, size, cut = entry
            return Cut(theta, size, cut, fit_of(cut))

        return _ranked(screen, list(cuts.values()))


def _ranked(work: Callable[[Any], Cut], entries: Sequence[Any]) -> list[Cut]:
    # Short fits on two threads would mostly wait for the interpreter lock.
    candidates = run_tasks(work, entries, "Comparing thetas", threads=1)
    return sorted(candidates, key=lambda one: merit(one.fit), reverse=True)
