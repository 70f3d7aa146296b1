"""Four ways in which distances between baskets mislead."""

from dataclasses import dataclass
from functools import cache
from itertools import count

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

from rock._data.encoding import as_items
from rock._solution.contingency import agreement
from rock._solution.methods import METHODS
from rock._teaching.baskets import Baskets, example_1_1
from rock._teaching.placing import blob
from rock._teaching.walk import Walk

STRANGERS_THETA = 0.2
CLUSTER_SIZES = (1, 2, 3, 5, 10, 20, 50, 100)
FADING_MENU, FADING_BASKET = 40, 6
BRIDGES = range(7)
SPREADS = range(0, 33, 4)
RIVAL_THETA = 0.35
ROCK, SINGLE_LINK, GROUP_AVERAGE = "ROCK", "Single link", "Group average"


def strangers(last_size: int) -> Walk:
    """Example 1.1, in which the last basket holds `last_size` items that no other has."""
    rows = [*example_1_1().contents[:-1], range(6, 6 + last_size)]
    return Walk(Baskets(as_items(rows)), STRANGERS_THETA)


@cache
def size_that_parts_strangers() -> int:
    """The least size of the last basket at which the centroids' second merge leaves it alone."""
    walks = ((size, strangers(size)) for size in count(1))
    return next(size for size, walk in walks if not walk.share_nothing(walk.centroid_steps[1].merged))


@dataclass(frozen=True, eq=False)
class Fading:
    """Two groups with no item in common. `flags` is (2, baskets, items of the group's own menu)."""

    flags: np.ndarray

    def centroids(self, size: int) -> np.ndarray:
        """(2, items), of each group's first `size` baskets."""
        return self.flags[:, :size].mean(axis=1)

    @property
    def apart(self) -> pd.Series:
        """The distance between the two centroids, by cluster size."""
        return pd.Series({size: np.linalg.norm(self.centroids(size)) for size in CLUSTER_SIZES})

    @property
    def within(self) -> float:
        """The mean distance between two baskets of one group."""
        return float(np.mean([pdist(group) for group in self.flags]))

    @property
    def first_size_nearer(self) -> int:
        return int((self.apart < self.within).idxmax())


@cache
def fading() -> Fading:
    menus = np.tile(np.arange(FADING_MENU) < FADING_BASKET, (2, CLUSTER_SIZES[-1], 1))
    return Fading(np.random.default_rng(0).permuted(menus, axis=2).astype(float))


@dataclass(frozen=True, eq=False)
class Trial:
    """Two planted groups (-1 for baskets of neither), and each method's two clusters.

    `places` is a sketch of how the baskets were made.
    """

    groups: np.ndarray
    places: np.ndarray
    labels: dict[str, np.ndarray]

    @classmethod
    def on(cls, rows: list[list[int]], groups: np.ndarray, places: np.ndarray) -> "Trial":
        items, given = as_items(rows), {"n_clusters": 2, "min_cluster_size": 1}
        found = {
            SINGLE_LINK: METHODS["single"].fit(items, given),
            GROUP_AVERAGE: METHODS["average"].fit(items, given),
            ROCK: METHODS["rock"].fit(items, {"theta": RIVAL_THETA, **given}),
        }
        return cls(groups, places, {name: each.labels for name, each in found.items()})

    def finds_groups(self, method: str) -> bool:
        return self.agreement(method) == 1

    def agreement(self, method: str) -> float:
        planted = self.groups >= 0
        return agreement(self.labels[method][planted], self.groups[planted])


@cache
def chaining(bridge: int) -> Trial:
    """Two groups of 30 with no item in common, and `bridge` baskets that lead from one to the other."""
    rng = np.random.default_rng(0)
    left, right = ([(first + rng.permutation(20)[:10]).tolist() for _ in range(30)] for first in (0, 20))
    swapped = np.rint(np.arange(1, bridge + 1) * 10 / (bridge + 1)).astype(int)
    between = [left[0][count:] + right[0][:count] for count in swapped]
    path = np.column_stack([1 + 0.3 * swapped, np.zeros(bridge)])
    places = np.vstack([blob(30, (0, 0), 1), blob(30, (5, 0), 1), path])
    return Trial.on(left + right + between, np.repeat([0, 1, -1], [30, 30, bridge]), places)


@cache
def splitting(spread: int) -> Trial:
    """80 baskets whose menu of 12 items slides over `spread` more, and 20 tight ones that share 4 of them."""
    rng = np.random.default_rng(0)
    starts = np.rint(np.linspace(0, spread, 80)).astype(int)
    large = [(start + rng.permutation(12)[:9]).tolist() for start in starts]
    small = [[8, 9, 10, 11, *(100 + rng.permutation(7)[:5]).tolist()] for _ in range(20)]
    # Across is a basket's mean item, so the small group lies above the items that it shares.
    band = np.column_stack([np.mean(large, axis=1), np.arange(80) * 0.618 % 1 * 9])
    places = np.vstack([band, blob(20, (9.5, 16), 3)])
    return Trial.on(large + small, np.repeat([0, 1], [80, 20]), places)


def shortest_chain() -> int:
    """The fewest baskets in between at which single link loses the groups."""
    return next(bridge for bridge in BRIDGES if not chaining(bridge).finds_groups(SINGLE_LINK))


def least_spread_that_splits() -> int:
    return next(spread for spread in SPREADS if not splitting(spread).finds_groups(GROUP_AVERAGE))
