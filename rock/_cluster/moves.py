"""Moves that EM cannot make a row at a time: cutting groups in two, and joining them."""

from functools import lru_cache

import numpy as np

from rock._base.parallel import blocks
from rock._base.progress import report
from rock._cluster.mixture import Fit, Mixture
from rock._kernels import pursuit as kernels
from rock._kernels.lanes import LANES, in_lanes, lanes_for

_POWER_ROUNDS = 10
_ROUGH_POWER_ROUNDS = 4  # Enough where rows are left out, since they then leave a wrong half freely.
_TAIL = 2.5  # Standard deviations.
_TINY = 1e-9
_CELLS_AT_ONCE = 50_000


def halves(mixture: Mixture, labels: np.ndarray) -> np.ndarray:
    """Cut every group in two, across the direction in which its rows vary most."""
    labels = _without_gaps(labels)
    rounds = _ROUGH_POWER_ROUNDS if mixture.leave_one_out else _POWER_ROUNDS
    return 2 * labels + (_positions(mixture, labels, rounds, 0) > 1e-6)


def tails(mixture: Mixture, labels: np.ndarray) -> np.ndarray:
    """Cut off every group's longest tail. That is where a group lies that is too small for halving."""
    labels = _without_gaps(labels)
    position = _positions(mixture, labels, _ROUGH_POWER_ROUNDS, _POWER_ROUNDS)
    spread = np.sqrt(np.bincount(labels, position**2) / np.bincount(labels))
    side = np.sign(np.bincount(labels, position**2 * position))
    return 2 * labels + (position * side[labels] > _TAIL * spread[labels])


def _without_gaps(labels: np.ndarray) -> np.ndarray:
    return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]


@lru_cache(maxsize=8)
def _noise(rows: int) -> np.ndarray:
    return np.random.default_rng(0).standard_normal(rows)


def _positions(mixture: Mixture, labels: np.ndarray, for_variance: int, for_kurtosis: int) -> np.ndarray:
    """Each row's place along a direction of its group, after so many rounds of projection pursuit."""
    weights = np.maximum(mixture.weights, _TINY)
    sizes, position = np.bincount(labels, weights), _noise(len(labels)).copy()
    categories, gaussians = mixture.categories, mixture.gaussians
    # Halved, a score varies about as much as an item does.
    of_scores = in_lanes(mixture.independent.gaussians.importance[None] / 4)
    for done in range(for_variance + for_kurtosis):
        kernels.standardise(position, weights, labels, sizes, done >= for_variance, np.zeros((2, len(sizes))))
        pull, position = weights * position, np.zeros(len(labels))
        if len(categories):
            axes = np.zeros((len(sizes), len(categories)))
            kernels.project_items(
                *mixture.features.items, categories.importance, labels, pull, axes, position
            )
        if of_scores.size:
            axes = lanes_for(len(sizes), of_scores.size)
            kernels.project_scores(gaussians.for_halving, of_scores, labels, pull, axes, position)
    return position - (np.bincount(labels, weights * position) / sizes)[labels]


def joins(mixture: Mixture, counts: np.ndarray, sizes: np.ndarray, n_groups: int) -> np.ndarray:
    """Each group's new number, after joining the pairs that cost the least until `n_groups` are left."""
    homes = np.arange(len(sizes))
    if len(sizes) <= n_groups:
        return homes
    likelihoods, sums, sizes = mixture.group_likelihoods(counts), counts.T.copy(), sizes.copy()
    alone, costs = likelihoods(counts, sizes), np.full((len(sizes), len(sizes)), np.inf)

    def price(ones: np.ndarray, others: np.ndarray) -> None:
        for block in blocks(len(ones), LANES * (1 + _CELLS_AT_ONCE // (LANES * (1 + len(counts))))):
            report("Refining clusters", 0)
            a, b = ones[block], others[block]
            united = likelihoods(np.ascontiguousarray((sums[a] + sums[b]).T), sizes[a] + sizes[b])
            costs[a, b] = costs[b, a] = alone[a] + alone[b] - united

    price(*np.nonzero(homes[:, None] > homes))
    for left in range(len(sizes) - 1, n_groups - 1, -1):
        kept, gone = divmod(int(costs.argmin()), len(sizes))
        sums[kept] += sums[gone]
        sizes[kept] += sizes[gone]
        alone[kept] += alone[gone] - costs[kept, gone]
        homes[homes == gone], costs[gone], costs[:, gone] = kept, np.inf, np.inf
        if left > n_groups:
            others = np.flatnonzero(costs[kept] < np.inf)
            price(np.full(len(others), kept), others)
    return _without_gaps(homes)


def joined(mixture: Mixture, parts: Fit, homes: np.ndarray, rounds: int = 60) -> Fit:
    """EM from a fit's groups, of which those with one home are joined."""
    members = np.eye(homes.max() + 1, dtype=np.float32)[homes]
    return mixture.fit_em(
        parts.counts @ members, parts.sizes @ members, rounds, shares=parts.shares @ members
    )


def joined_down(mixture: Mixture, parts: Fit, n_groups: int, rounds: int = 60) -> Fit:
    return joined(mixture, parts, joins(mixture, parts.counts, parts.sizes, n_groups), rounds)


def merged_down(mixture: Mixture, labels: np.ndarray, n_groups: int) -> np.ndarray:
    """The labels, with the groups joined until at most `n_groups` are left."""
    used = mixture.groups_in(labels)
    numbers = np.full(labels.max() + 2, -1)
    numbers[used] = (
        np.arange(len(used)) if len(used) <= n_groups else joins(mixture, *mixture.tally(labels), n_groups)
    )
    return numbers[labels]
