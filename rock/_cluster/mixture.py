"""A latent class model, fitted by EM.

A category's values have their own frequencies in each cluster, a basket's items are draws from one set
of frequencies, and scales and numbers have normal scores. Only scores may correlate within a cluster.
So neither a skipped question nor the size of a basket says anything about a row's cluster.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import add
from typing import Any

import numpy as np

from rock._base.entropy import entr, xlogy
from rock._base.parallel import run_briefly
from rock._base.progress import report
from rock._cluster.categories import Categories, Estimate, held_by
from rock._cluster.factors import FactorGaussians, Moments
from rock._cluster.features import Features
from rock._cluster.gaussian import Gaussians
from rock._cluster.scores import Scoring
from rock._cluster.straight_lining import StraightLining
from rock._data.encoding import with_unticked
from rock._data.items import Items, Vocabulary
from rock._kernels.lanes import in_lanes, lanes_for
from rock._kernels.mixture import NEVER, share_rows

_CONVERGED = 1e-4  # In log-likelihood per row.
_CONVERGED_SHARE = 3e-4  # Of the gain. Cross-validated fits go on trading single rows long after that.
_TINY = 1e-9
_MOST_SAY = 1.25


@dataclass(frozen=True, eq=False)
class Fit:
    """A mixture's parameters, and what they make of the rows. A background is the last group.

    The features are the mixture's `categories`, followed by those of its `Gaussians`.
    """

    coefficients: np.ndarray  # (features, groups), of the log-likelihood
    offsets: np.ndarray  # (groups,)
    shares: np.ndarray  # (rows, groups): each row's probability of each group
    counts: np.ndarray  # (features, groups): the rows' features, summed by those shares and their weights
    sizes: np.ndarray  # (groups,), likewise
    likelihood: float
    hard: bool = False  # whether each row went wholly to one group

    @cached_property
    def labels(self) -> np.ndarray:
        """Each row's most likely group."""
        return self.shares.argmax(axis=1)

    @cached_property
    def certainty(self) -> np.ndarray:
        """The probability of each row's most likely group."""
        return self.shares[np.arange(len(self.labels)), self.labels]

    @cached_property
    def filled(self) -> int:
        return int(np.count_nonzero(np.bincount(self.labels)))


class Mixture:
    """Fits mixtures to some rows. Their order decides ties, so give them by rank.

    Each row is one respondent, whom a weight makes count for more or less. Counts are repeated beforehand.
    Straight-liners count for nothing. A column's log-likelihood is multiplied by its column weight.

    Parameters
    ----------
    response_style : keep in the scores how readily each row uses the ends of a scale.
    centre : take each row's level out of its ratings.
    leave_one_out : judge each row by clusters fitted without it. Otherwise a row with rare values
        makes its own cluster fit it, and never moves. Likelihoods are then cross-validated.
    equal_say : ignore the column weights.
    like : a mixture of these or more rows, whose scores serve here too.
    """

    def __init__(
        self,
        items: Items,
        *,
        response_style: bool = False,
        centre: bool = False,
        leave_one_out: bool = False,
        equal_say: bool = False,
        like: "Mixture | None" = None,
    ) -> None:
        straight_lining = like.scoring.straight_lining if like else StraightLining.of(items)
        if (kept := items.row_weights * ~straight_lining.rows(items)).any():
            items = replace(items, weights=kept)
        relative = items.relative_weights
        self.weights = np.ones(len(items)) if relative is None else relative
        items = items.without_unused()
        self.items = replace(items, weights=self.weights)
        self.answers = items = replace(with_unticked(items), weights=self.weights)
        self.n_rows, self.total_weight = len(items), float(self.weights.sum())
        self.response_style, self.centre, self.leave_one_out = response_style, centre, leave_one_out
        scoring = like.scoring if like else Scoring.of(items, response_style=response_style, centre=centre)
        if like and centre and not like.centre:
            scoring = scoring.centring(items.vocabulary)
        self.scoring: Scoring = replace(scoring, straight_lining=straight_lining)
        importance = _relative_importance(items.vocabulary, equal_say)
        self.has_column_weights = any(own != 1 for own in importance.values())
        of_scores = np.array([importance.get(scale.name, 1) for scale in scoring.scales])
        floor = like.independent.gaussians.floor if like else None
        self.gaussians: Any = Gaussians(self.scoring, items, self.weights, of_scores, floor)
        self.factors = 0
        self._without_factors: Mixture | None = None

        held = held_by(items, self.weights)
        by_others = held
        if leave_one_out:
            by_others = held - held_by(items, self.weights**2) / np.maximum(held, _TINY)
        # An item that one row alone holds can tell nothing about it.
        self.counted = np.flatnonzero((by_others > _TINY) & ~self.scoring.covers(items.vocabulary))
        of_attributes = np.array([*importance.values()])
        self.categories = Categories(items.only(self.counted), by_others[self.counted], of_attributes)
        self.free_values = len(self.counted) - len(self.categories.exclusive) + self.gaussians.free_parameters
        self.totals = np.append(held[self.counted], self.gaussians.totals)

    def of_rows(self, rows: np.ndarray, **changes: bool) -> "Mixture":
        options = {name: getattr(self, name) for name in ("response_style", "centre", "leave_one_out")}
        options["equal_say"] = not self.has_column_weights
        return Mixture(self.items.take(rows), **options | changes, like=self).with_factors(self.factors)

    def with_factors(self, factors: int) -> "Mixture":
        """The same rows, with scores that correlate through so many factors, or as many as can be.

        With column weights there are none, since factors set each column's say themselves.
        """
        plain = self.independent
        if (factors := min(factors, len(self.scoring) - 1)) < 1 or self.has_column_weights:
            return plain
        gaussians, other = FactorGaussians(plain.moments, factors), copy(plain)
        for name in ("one_cluster", "features", "_blocks"):
            vars(other).pop(name, None)
        other.factors, other.gaussians, other._without_factors = factors, gaussians, plain
        other.totals = np.append(self.totals[: len(self.counted)], gaussians.totals)
        return other

    @property
    def independent(self) -> "Mixture":
        return self._without_factors or self

    @cached_property
    def features(self) -> Features:
        categories, gaussians = self.categories, self.gaussians
        peers = categories.peers if self.leave_one_out else ()
        return Features.of(self.weights, categories.matrix, peers, gaussians.missing, gaussians.table)

    @cached_property
    def _blocks(self) -> list[tuple[slice, Features]]:
        return self.features.in_blocks()

    @cached_property
    def moments(self) -> Moments:
        return Moments(self.independent.gaussians, self.weights)

    @cached_property
    def mostly_baskets(self) -> bool:
        """Whether most of the rows' items are those of baskets or multi-selects."""
        vocabulary, held = self.items.vocabulary, held_by(self.items, self.weights)
        return bool(2 * held[~vocabulary.exclusive[vocabulary.attribute_of]].sum() > held.sum())

    def n_parameters(self, n_clusters: int) -> int:
        """The free ones: frequencies, means, variances, loadings and the clusters' shares."""
        own = len(self.counted) - len(self.categories.exclusive) + self.gaussians.free_parameters
        return n_clusters * (own + 1) - 1 + self.gaussians.shared_parameters

    @cached_property
    def one_cluster(self) -> Fit:
        return self.from_labels(np.zeros(self.n_rows, np.int64), rounds=1)

    def gain(self, fit: Fit) -> float:
        """The log-likelihood per row, over that of one cluster."""
        return (fit.likelihood - self.one_cluster.likelihood) / self.total_weight

    def negligible(self, likelihood: float) -> float:
        """A change from this log-likelihood that is not worth another round."""
        relative = _CONVERGED_SHARE * (likelihood - self.one_cluster.likelihood) if self.leave_one_out else 0
        return max(_CONVERGED * self.total_weight, relative)

    def groups_in(self, labels: np.ndarray) -> np.ndarray:
        """The labels that have rows which count. Label -1 is left out."""
        return np.flatnonzero(np.bincount(labels + 1, self.weights)[1:])

    def tally(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The summed features and the sizes of `groups_in` these labels."""
        return self._tally(labels)[:2]

    def _tally(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        sizes = np.bincount(labels + 1, self.weights)[1:]
        used = np.flatnonzero(sizes)
        by_label = in_lanes(np.arange(-1, len(sizes))[:, None] == used)
        shares = by_label.take(labels + 1, axis=0, out=lanes_for(self.n_rows, len(used)), mode="clip")
        return self.features.sums(shares, sizes[used]), sizes[used], shares

    def from_labels(self, labels: np.ndarray, rounds: int = 60) -> Fit:
        counts, sizes, shares = self._tally(labels)
        return self._em(counts, sizes, shares, rounds)

    def continued(self, fit: Fit, rounds: int = 60) -> Fit:
        return self.fit_em(fit.counts, fit.sizes, rounds, shares=fit.shares)

    def fit_em(
        self,
        counts: np.ndarray,
        sizes: np.ndarray,
        rounds: int = 60,
        *,
        shares: np.ndarray | None = None,
        relevance: np.ndarray | None = None,
        background: bool = False,
    ) -> Fit:
        """Expectation and maximisation, until the likelihood stops rising.

        `shares` are those that gave the counts; without them, the first round can leave no row out.
        `relevance` weights each unordered attribute. With `background`, the last group stays uniform.
        """
        in_use = None if shares is None else in_lanes(shares, len(sizes))
        return self._em(np.ascontiguousarray(counts), sizes, in_use, rounds, relevance, background)

    def _em(
        self,
        counts: np.ndarray,
        sizes: np.ndarray,
        shares: np.ndarray | None,
        rounds: int,
        relevance: np.ndarray | None = None,
        background: bool = False,
    ) -> Fit:
        categories, items, groups = self.categories, len(self.counted), len(sizes)
        say = categories.importance * (1 if relevance is None else relevance[categories.attribute_of])
        # Items are scored against their overall frequencies, so that single precision is enough.
        usual = say * categories.log_overall
        of_usual, likelihood = float(usual @ self.totals[:items]), -np.inf
        for done in range(rounds):
            report("Refining clusters", done / rounds)
            of_items = categories.estimate(counts, say, background=background) if items else None
            of_scores, constant = self._coefficients(counts)
            before, earlier, earlier_sizes = likelihood, shares, sizes
            held_out = shares if self.leave_one_out and relevance is None else None
            shares, counts, sizes, likelihood = self._e_step(of_items, of_scores, sizes, held_out)
            likelihood += constant + of_usual
            if done and abs(likelihood - before) < self.negligible(likelihood):
                break
            if earlier is not None and (sizes == earlier_sizes).all() and (shares == earlier).all():
                break  # The next round would be this one again.
        assert shares is not None
        if of_items:
            of_scores = np.concatenate([of_items.lifts[:, :groups] + usual[:, None], of_scores])
        return Fit(of_scores, _log_shares(earlier_sizes), shares[:, :groups], counts, sizes, likelihood)

    def _e_step(
        self, of_items: Estimate | None, of_scores: np.ndarray, sizes: np.ndarray, held_out: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
        """The new shares, their counts and sizes, and the log-likelihood."""
        shares, terms = (
            lanes_for(self.n_rows, len(sizes)),
            self._terms(of_scores, sizes, held_out is not None),
        )

        def of_block(block: tuple[slice, Features]) -> tuple[np.ndarray, np.ndarray, float]:
            (rows, features), own_terms = block, terms.copy()
            own, earlier = shares[rows], None if held_out is None else held_out[rows]
            features.add_scores(of_items, of_scores, earlier, own)
            likelihood = share_rows(features.weights, own_terms, own if earlier is None else earlier, own)
            own_sizes = own_terms[2, : len(sizes)].astype(float)
            return features.sums(own, own_sizes), own_sizes, likelihood

        counts, new_sizes, likelihood = (
            reduce(add, parts) for parts in zip(*run_briefly(of_block, self._blocks), strict=True)
        )
        return shares, counts, new_sizes, likelihood

    def _terms(self, of_scores: np.ndarray, sizes: np.ndarray, held_out: bool) -> np.ndarray:
        """As `share_rows` takes them."""
        terms = lanes_for(3, len(sizes))
        terms[0] = NEVER
        terms[0, : len(sizes)] = _log_shares(sizes) + of_scores[: self.features.n_known].sum(axis=0)
        if (
            held_out
        ):  # To first order, a row gains its share of the group by each mean or variance it helps fit.
            terms[1, : len(sizes)] = self.gaussians.free_parameters / (sizes + 1)
        return terms

    def _coefficients(self, counts: np.ndarray) -> tuple[np.ndarray, float]:
        sums = counts[len(self.counted) :]
        return self.gaussians.coefficients(sums) if len(sums) else (sums, 0.0)

    def hard_step(self, lifts: np.ndarray, counts: np.ndarray) -> Fit:
        """Each row goes wholly to the group where its scores and the `lifts` of its items are highest."""
        of_scores, groups = self._coefficients(counts)[0], counts.shape[1]
        scores = self._scores(None, of_scores, None) + self.categories.matrix @ lifts
        shares = in_lanes(scores.argmax(axis=1)[:, None] == np.arange(groups))
        sizes, likelihood = self.weights @ shares[:, :groups], float(self.weights @ scores.max(axis=1))
        coefficients, counts = np.concatenate([lifts, of_scores]), self.features.sums(shares, sizes)
        return Fit(coefficients, np.zeros(groups), shares[:, :groups], counts, sizes, likelihood, hard=True)

    def scores_of(self, fit: Fit) -> np.ndarray:
        """(rows, groups): the log-likelihoods behind a fit's shares, but for an amount in each row."""
        lifts, of_scores = np.split(fit.coefficients, [len(self.counted)])
        of_items = self.categories.estimate(fit.counts, self.categories.importance)
        of_items = of_items._replace(lifts=in_lanes(lifts - lifts[:, :1]))
        if fit.hard or not self.leave_one_out:
            return self._scores(of_items, of_scores, None) + fit.offsets
        own_say = self.gaussians.free_parameters / (fit.sizes + 1) * fit.shares * self.weights[:, None]
        return self._scores(of_items, of_scores, in_lanes(fit.shares)) + fit.offsets - own_say

    def _scores(
        self, of_items: Estimate | None, of_scores: np.ndarray, held_out: np.ndarray | None
    ) -> np.ndarray:
        groups, features = of_scores.shape[1], self.features
        features.add_scores(of_items, of_scores, held_out, scores := lanes_for(self.n_rows, groups))
        return scores[:, :groups] + of_scores[: features.n_known].sum(axis=0)

    def clarity(self, fit: Fit) -> float:
        """The mean probability of a row's most likely group."""
        return float(self.weights @ fit.certainty) / self.total_weight

    def entropy(self, fit: Fit) -> float:
        """Classification entropy: the mean entropy of a row's posterior probabilities."""
        return (
            float(self.weights @ (entr(fit.shares) @ np.ones(len(fit.sizes), np.float32))) / self.total_weight
        )

    def information(self, counts: np.ndarray) -> np.ndarray:
        """The mutual information of each unordered attribute with the groups."""
        categories = self.categories
        gains = xlogy(counts[: len(categories)], categories.frequencies(counts) / categories.overall).sum(
            axis=1
        )
        return np.maximum(categories.by_attribute(gains), 0) / self.total_weight

    def group_likelihoods(self, counts: np.ndarray) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
        """From groups' counts and sizes: what each adds to the log-likelihood if its rows are wholly in it.

        The variances are those within the groups given here. What no partition changes is left out.
        """
        items = len(self.counted)
        pooled = self.gaussians.pooled(counts[items:]) if len(self.scoring) else None

        def likelihoods(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
            own = xlogy(sizes, sizes / self.total_weight)
            if items:
                own += self.categories.group_likelihoods(counts)
            if pooled is not None:
                own += np.einsum("fg,fg->g", counts[items:], self.gaussians.estimate(counts[items:], pooled))
            return own

        return likelihoods


def _log_shares(sizes: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(sizes, 1e-9) / sizes.sum())


def _relative_importance(vocabulary: Vocabulary, equal_say: bool) -> dict[str, float]:
    """Column weights with a mean of 1, or less if one would then count much more than once.

    Such a column would pay for clusters that are nothing but its own answers, as a repeated column does.
    """
    given = np.array([attribute.importance for attribute in vocabulary.described])
    if equal_say or len(set(given)) < 2:
        return dict.fromkeys(vocabulary.attributes, 1.0)
    relative = given / max(given.mean(), given.max() / _MOST_SAY)
    return dict(zip(vocabulary.attributes, relative.tolist(), strict=True))
