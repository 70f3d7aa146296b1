"""A latent class model, fitted by EM: how likely the rows are, and the moves that make them likelier.

A category's values have their own frequencies in each cluster, a basket's items are draws from one set
of frequencies, and scales and numbers have normal scores. Only scores may correlate within a cluster.
So neither a skipped question nor the size of a basket says anything about a row's cluster.
"""

from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from rock._base.entropy import entr, xlogy
from rock._base.progress import report
from rock._cluster.factors import FactorGaussians, Moments
from rock._cluster.gaussian import Gaussians, weighted
from rock._cluster.scores import Scoring
from rock._cluster.straight_lining import StraightLining
from rock._data.encoding import with_unticked
from rock._data.items import Items, Vocabulary
from rock._kernels import mixture as kernels

_PRIOR_ROWS_PER_VALUE = 0.5
_CONVERGED = 1e-4  # In log-likelihood per row.
_CONVERGED_SHARE = 3e-4  # Of the gain. Cross-validated fits go on trading single rows long after that.
_POWER_ROUNDS = 10
_ROUGH_POWER_ROUNDS = 4  # Enough where rows are left out, since they then leave a wrong half freely.
_TAIL = 2.5  # Standard deviations.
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
    labels: np.ndarray  # each row's most likely group
    likelihood: float
    hard: bool  # whether each row went wholly to one group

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
        self.items = replace(items.without_unused(), weights=self.weights)
        self.answers = items = with_unticked(self.items)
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

        held = self.weights @ items.matrix
        by_others = held
        if leave_one_out:
            by_others = held - self.weights**2 @ items.matrix / np.maximum(held, _TINY)
        # An item that one row alone holds can tell nothing about it.
        self.counted = np.flatnonzero((by_others > _TINY) & ~self.scoring.covers(items.vocabulary))
        self.categories = categories = items.only(self.counted)
        self._csr = tuple(
            part.astype(np.int32) for part in (categories.matrix.indptr, categories.matrix.indices)
        )
        used, self._firsts, self.attribute_of = np.unique(
            categories.vocabulary.attribute_of, return_index=True, return_inverse=True
        )
        self.exclusive = items.vocabulary.exclusive[used]
        self._importance = np.array([*importance.values()])[categories.vocabulary.attribute_of, None]
        self.free_values = len(self.counted) - len(used) + self.gaussians.free_parameters
        self.totals = np.append(held[self.counted], self.gaussians.totals)
        self.overall = self.frequencies(by_others[self.counted, None])
        values = np.bincount(self.attribute_of)[self.attribute_of, None]
        self.uniform = 1 / values
        # Leaning to the overall frequencies, a small cluster does not take rare items for common ones.
        self._prior = _PRIOR_ROWS_PER_VALUE * values * self.overall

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
        vars(other).pop("one_cluster", None)
        other.factors, other.gaussians, other._without_factors = factors, gaussians, plain
        other.totals = np.append(self.totals[: len(self.counted)], gaussians.totals)
        return other

    @property
    def independent(self) -> "Mixture":
        return self._without_factors or self

    @cached_property
    def moments(self) -> Moments:
        return Moments(self.independent.gaussians, self.weights)

    @cached_property
    def mostly_baskets(self) -> bool:
        """Whether most of the rows' items are those of baskets or multi-selects."""
        vocabulary, held = self.items.vocabulary, self.weights @ self.items.matrix
        return bool(2 * held[~vocabulary.exclusive[vocabulary.attribute_of]].sum() > held.sum())

    def n_parameters(self, n_clusters: int) -> int:
        """The free ones: frequencies, means, variances, loadings and the clusters' shares."""
        own = len(self.counted) - len(self.exclusive) + self.gaussians.free_parameters
        return n_clusters * (own + 1) - 1 + self.gaussians.shared_parameters

    @cached_property
    def one_cluster(self) -> Fit:
        return self.from_labels(np.zeros(self.n_rows, np.int64), rounds=1)

    def gain(self, fit: Fit) -> float:
        """The log-likelihood per row, over that of one cluster."""
        return (fit.likelihood - self.one_cluster.likelihood) / self.total_weight

    def negligible(self, fit: Fit) -> float:
        """A change in log-likelihood that is not worth another round."""
        relative = _CONVERGED_SHARE * self.gain(fit) if self.leave_one_out else 0
        return max(_CONVERGED, relative) * self.total_weight

    def by_attribute(self, per_item: np.ndarray) -> np.ndarray:
        return np.add.reduceat(per_item, self._firsts)

    def frequencies(self, counts: np.ndarray) -> np.ndarray:
        """Each category's share of its attribute, per group."""
        counts = counts[: len(self.counted)]
        totals = np.maximum(self.by_attribute(counts), 1e-300)
        return counts / (totals if len(totals) == 1 else totals[self.attribute_of])

    def smoothed(self, counts: np.ndarray) -> np.ndarray:
        return self.frequencies(counts[: len(self.counted)] + self._prior)

    def tally(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The summed features and the sizes of the groups that have rows. Label -1 is left out."""
        return self._summed(self._memberships(labels))

    def from_labels(self, labels: np.ndarray, rounds: int = 60, *, background: bool = False) -> Fit:
        shares = self._memberships(labels)
        return self.fit_em(*self._summed(shares), rounds, shares=shares, background=background)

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
        before = -np.inf
        for done in range(rounds):
            report("Refining clusters", done / rounds)
            frequencies = self.smoothed(counts)
            if background:
                frequencies[:, -1:] = self.uniform
            coefficients, constant = self._importance * np.log(frequencies), 0.0
            if relevance is not None:
                coefficients *= relevance[self.attribute_of, None]
            if len(self.scoring):
                normal, constant = self.gaussians.coefficients(counts[len(self.counted) :])
                coefficients = np.concatenate([coefficients, normal])
            offsets = np.log(np.maximum(sizes, 1e-9) / sizes.sum())
            scores = self._scores_without_items(coefficients, offsets)
            if self.leave_one_out and shares is not None and relevance is None:
                self._leave_out(shares, counts[:, : len(sizes) - background], sizes, scores)
            fit = self._e_step(coefficients, offsets, scores, constant, hard=False)
            if done and abs(fit.likelihood - before) < self.negligible(fit):
                break
            if shares is not None and np.array_equal(fit.sizes, sizes) and np.array_equal(fit.shares, shares):
                break  # The next round would be this one again.
            counts, sizes, shares, before = fit.counts, fit.sizes, fit.shares, fit.likelihood
        return fit

    def hard_step(self, coefficients: np.ndarray) -> Fit:
        """Each row goes wholly to the group in which its features score highest."""
        offsets = np.zeros(coefficients.shape[1])
        return self._e_step(
            coefficients, offsets, self._scores_without_items(coefficients, offsets), 0, hard=True
        )

    def scores_of(self, fit: Fit) -> np.ndarray:
        """(rows, groups): the log-likelihoods behind a fit's shares."""
        scores = self._scores_without_items(fit.coefficients, fit.offsets)
        if self.leave_one_out and not fit.hard:
            self._leave_out(fit.shares, fit.counts, fit.sizes, scores)
        return scores + self.categories.matrix @ fit.coefficients[: len(self.counted)]

    def clarity(self, fit: Fit) -> float:
        """The mean probability of a row's most likely group."""
        return float(self.weights @ fit.certainty) / self.total_weight

    def entropy(self, fit: Fit) -> float:
        """Classification entropy: the mean entropy of a row's posterior probabilities."""
        return float(self.weights @ entr(fit.shares).sum(axis=1)) / self.total_weight

    def information(self, counts: np.ndarray) -> np.ndarray:
        """The mutual information of each unordered attribute with the groups."""
        gains = xlogy(counts[: len(self.counted)], self.frequencies(counts) / self.overall).sum(axis=1)
        return np.maximum(self.by_attribute(gains), 0) / self.total_weight

    def halves(self, labels: np.ndarray) -> np.ndarray:
        """Cut every group in two, across the direction in which its rows vary most."""
        labels = np.unique(labels, return_inverse=True)[1]
        rounds = _ROUGH_POWER_ROUNDS if self.leave_one_out else _POWER_ROUNDS
        return 2 * labels + (self._positions(labels, rounds, 0) > 1e-6)

    def tails(self, labels: np.ndarray) -> np.ndarray:
        """Cut off every group's longest tail. That is where a group lies that is too small for halving."""
        labels = np.unique(labels, return_inverse=True)[1]
        position = self._positions(labels, _ROUGH_POWER_ROUNDS, _POWER_ROUNDS)
        spread = np.sqrt(np.bincount(labels, position**2) / np.bincount(labels))
        side = np.sign(np.bincount(labels, position**2 * position))
        return 2 * labels + (position * side[labels] > _TAIL * spread[labels])

    def _positions(self, labels: np.ndarray, for_variance: int, for_kurtosis: int) -> np.ndarray:
        """Each row's place along a direction of its group, after so many rounds of projection pursuit."""
        weights = np.maximum(self.weights, _TINY)
        sizes, width = np.bincount(labels, weights), len(self.counted)
        position: np.ndarray = self._noise.copy()
        # A row has a cell for each of its items, in the column of that item in its own group.
        kind = np.int32 if len(sizes) * width < 2**31 else np.int64
        columns = self._csr[1] + np.repeat((labels * width).astype(kind), self.categories.sizes)
        cells = sparse.csr_array((self._ones, columns, self._csr[0]), shape=(self.n_rows, len(sizes) * width))
        transposed, say = cells.T, np.tile(self._importance[:, 0], len(sizes))
        members = [np.flatnonzero(labels == group) for group in range(len(sizes) if len(self.scoring) else 0)]
        # Halved, a score varies about as much as an item does.
        scores = [np.multiply(self.gaussians.scores.take(rows, axis=0), 0.5, dtype=float) for rows in members]
        for done in range(for_variance + for_kurtosis):
            position -= (np.bincount(labels, weights * position) / sizes)[labels]
            position /= np.sqrt(np.bincount(labels, weights * position**2))[labels] + 1e-6
            if done >= for_variance:  # Only the rows that lie far out pull.
                position *= np.maximum(position**2 * sizes[labels] - 3, 0)
                position -= (np.bincount(labels, weights * position) / sizes)[labels]
            pull = weights * position
            position = cells @ (say * (transposed @ pull)) if width else np.zeros(self.n_rows)
            for rows, own in zip(members, scores, strict=True):
                position[rows] += own @ (self.independent.gaussians.importance * (pull[rows] @ own))
        return position - (np.bincount(labels, weights * position) / sizes)[labels]

    def joins(self, counts: np.ndarray, sizes: np.ndarray, n_groups: int) -> np.ndarray:
        """Each group's new number, after joining the pairs that cost the least until `n_groups` are left."""
        homes = np.arange(len(sizes))
        if len(sizes) <= n_groups:
            return homes
        counts, sizes = counts.copy(), sizes.copy()
        pooled = self.gaussians.pooled(counts[len(self.counted) :])
        alone = self._group_likelihoods(counts, sizes, pooled)
        costs = np.full((len(sizes), len(sizes)), np.inf)

        def price(group: int, others: np.ndarray) -> None:
            report("Refining clusters", 0)
            both = counts[:, others] + counts[:, [group]], sizes[others] + sizes[group]
            united = self._group_likelihoods(*both, pooled)
            costs[group, others] = costs[others, group] = alone[group] + alone[others] - united

        for group in range(1, len(sizes)):
            price(group, np.arange(group))
        for left in range(len(sizes) - 1, n_groups - 1, -1):
            kept, gone = divmod(int(costs.argmin()), len(sizes))
            counts[:, kept] += counts[:, gone]
            sizes[kept] += sizes[gone]
            alone[kept] += alone[gone] - costs[kept, gone]
            homes[homes == gone], costs[gone], costs[:, gone] = kept, np.inf, np.inf
            if left > n_groups:
                price(kept, np.flatnonzero((homes == np.arange(len(homes))) & (homes != kept)))
        return np.unique(homes, return_inverse=True)[1]

    def joined(self, parts: Fit, n_groups: int, rounds: int = 60) -> Fit:
        """EM from a fit's groups, after `joins`."""
        homes = np.eye(len(parts.sizes))[self.joins(parts.counts, parts.sizes, n_groups), :n_groups]
        return self.fit_em(parts.counts @ homes, parts.sizes @ homes, rounds, shares=parts.shares @ homes)

    def merged_down(self, labels: np.ndarray, n_groups: int) -> np.ndarray:
        """The labels, with the groups joined until at most `n_groups` are left."""
        used = np.flatnonzero(np.bincount(labels + 1, self.weights)[1:])
        numbers = np.full(labels.max() + 2, -1)
        numbers[used] = (
            np.arange(len(used)) if len(used) <= n_groups else self.joins(*self.tally(labels), n_groups)
        )
        return numbers[labels]

    @cached_property
    def _noise(self) -> np.ndarray:
        return np.random.default_rng(0).standard_normal(self.n_rows)

    @cached_property
    def _ones(self) -> np.ndarray:
        return np.ones(len(self._csr[1]))

    @cached_property
    def _peers(self) -> np.ndarray:
        """For each item of each row, the row's number of items of that attribute."""
        if self.exclusive.all():
            return np.ones(len(self._csr[1]), np.float32)
        runs = self.categories.sizes
        if len(self._firsts) > 1:
            cells = (
                np.repeat(np.arange(self.n_rows) * len(self._firsts), runs) + self.attribute_of[self._csr[1]]
            )
            runs = np.diff(np.flatnonzero(np.diff(cells, prepend=-1, append=-1)))
        return np.repeat(runs.astype(np.float32), runs)

    def _memberships(self, labels: np.ndarray) -> np.ndarray:
        used = np.flatnonzero(np.bincount(labels + 1, self.weights)[1:])
        return (labels[:, None] == used).astype(float)

    def _summed(self, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The counts lie in memory group by group, as the kernels and the sums by attribute read them."""
        counts = np.zeros((shares.shape[1], len(self.totals)))
        if len(self.counted):
            kernels.add_counts(*self._csr, self.weights, shares, counts)
        sizes = self.weights @ shares
        if len(self.scoring):
            counts[:, len(self.counted) :] = self.gaussians.sums(shares, sizes).T
        return counts.T, sizes

    def _scores_without_items(self, coefficients: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        if not len(self.scoring):
            return np.tile(offsets, (self.n_rows, 1))
        return self.gaussians.likelihoods(coefficients[len(self.counted) :], offsets)

    def _leave_out(
        self, shares: np.ndarray, counts: np.ndarray, sizes: np.ndarray, scores: np.ndarray
    ) -> None:
        """Take from `scores` what each row gains by being among the `counts`."""
        parts = weighted(shares, self.weights)
        if len(self.counted):
            smoothed = counts[: len(self.counted)] + self._prior
            by_group = (np.ascontiguousarray(table.T) for table in (smoothed, self.by_attribute(smoothed)))
            kernels.leave_rows_out(*self._csr, self.attribute_of, self._peers, parts, *by_group, scores)
        if len(self.scoring):
            # To first order, each mean or variance that a row helps to fit gains it its share of the group.
            scores -= parts @ np.diag(self.gaussians.free_parameters / (sizes + 1))

    def _e_step(
        self,
        coefficients: np.ndarray,
        offsets: np.ndarray,
        scores: np.ndarray,
        constant: float,
        *,
        hard: bool,
    ) -> Fit:
        table, labels = (
            kernels.padded_columns(coefficients[: len(self.counted)]),
            np.empty(self.n_rows, np.int64),
        )
        likelihood = kernels.e_step(
            *self._csr, self.weights, table, hard, scores, labels, np.zeros(table.shape[1])
        )
        return Fit(coefficients, offsets, scores, *self._summed(scores), labels, likelihood + constant, hard)

    def _group_likelihoods(self, counts: np.ndarray, sizes: np.ndarray, pooled: Any) -> np.ndarray:
        """What each group adds to the log-likelihood of a partition, if every row is wholly in its own."""
        own = xlogy(sizes, sizes / self.total_weight)
        if len(self.counted):
            own += (self._importance * counts[: len(self.counted)] * np.log(self.smoothed(counts))).sum(
                axis=0
            )
        if len(self.scoring):
            own += self.gaussians.group_likelihoods(counts[len(self.counted) :], pooled)
        return own


def _relative_importance(vocabulary: Vocabulary, equal_say: bool) -> dict[str, float]:
    """Column weights with a mean of 1, or less if one would then count much more than once.

    Such a column would pay for clusters that are nothing but its own answers, as a repeated column does.
    """
    given = np.array([attribute.importance for attribute in vocabulary.described])
    if equal_say or len(set(given)) < 2:
        return dict.fromkeys(vocabulary.attributes, 1.0)
    relative = given / max(given.mean(), given.max() / _MOST_SAY)
    return dict(zip(vocabulary.attributes, relative.tolist(), strict=True))
