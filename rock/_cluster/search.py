"""Chooses theta, the minimum cluster size, factors and k, by the likelihood of the rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rock._base.parallel import run_tasks
from rock._cluster.candidates import Candidate
from rock._cluster.choosing_k import Suggestion
from rock._cluster.latent_class import fit_classes, groups_of, start_from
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
_CLEAR_LEAD = 0.05  # In log-likelihood per row. A small group is worth less, and must not be traded away.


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
    return np.nan_to_num(table[np.triu_indices(len(some), 1)])


def candidate_thetas(similarities: np.ndarray, shares: Sequence[float] = NEIGHBOUR_SHARES) -> list[float]:
    """Thetas at which set shares of the pairs are neighbours, in as few decimals as tell them apart."""
    levels = np.unique(np.append(similarities, 0))
    wanted = np.quantile(similarities, 1 - np.array(shares), method="lower")
    thetas = set()
    for place in np.unique(np.searchsorted(levels, wanted).clip(1)) if len(levels) > 1 else ():
        short, long = (math.floor(levels[place] * scale + 1e-9) / scale for scale in (100, 1000))
        thetas.add(short if short > levels[place - 1] else long)
    return sorted(thetas) or [0.5]


class Search:
    """Builds a merge history of the `merged` rows for each candidate theta, and finds the best cut for any k.

    `mixture` holds all sampled rows, in rank order. `factors` is None if they are to be chosen.
    """

    def __init__(
        self,
        similarity: Similarity,
        mixture: Mixture,
        merged: np.ndarray,
        shares: Sequence[float],
        factors: int | None,
    ) -> None:
        self.mixture, self.merged = mixture, merged
        self._few = mixture if len(merged) == mixture.n_rows else mixture.of_rows(merged)
        points = self._few.items
        thetas = candidate_thetas(pair_similarities(similarity, points), shares)
        self.histories = dict(zip(thetas, balanced_histories(similarity, points, thetas), strict=True))
        self._best: dict[int, Cut] = {}
        self._factors, self._plain = factors, Candidate(mixture, self._best_fit)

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
        chosen = self._correlated
        if not (self._factors or chosen.beats(self._plain, n_clusters)):
            chosen = self._plain
        return chosen.mixture, chosen.fit(n_clusters)

    @cached_property
    def suggestion(self) -> Suggestion:
        """The k with factors replaces the one without, if that had only been slicing a factor."""
        plain, correlated = self._plain, self._correlated
        if self._factors or correlated is plain:
            return correlated.suggestion()
        usual = plain.suggestion()
        if not correlated.finds_groups(max(usual.gains)):
            return usual
        agree = correlated.agrees_with(plain, usual.k)
        if agree and (usual.reason == "stable" or usual.k == 2):
            return usual
        other = correlated.suggestion(usual.k + 1 if agree else max(usual.gains))
        if other.k == usual.k or (other.k > usual.k and not correlated.is_stable(other.k)):
            return usual
        lead = (correlated.held_out(other.k) - plain.held_out(usual.k)) / self.mixture.total_weight
        return other if lead > _CLEAR_LEAD and correlated.beats(plain, other.k) else usual

    @cached_property
    def _correlated(self) -> Candidate:
        return self._plain.with_factors(self._factors)

    def _best_fit(self, n_clusters: int) -> Fit:
        return self.best(n_clusters).fit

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
    candidates = run_tasks(work, entries, "Comparing thetas")
    return sorted(candidates, key=lambda one: (one.fit.filled, one.fit.likelihood), reverse=True)
