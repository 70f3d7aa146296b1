"""Baskets and tables with planted clusters."""

import numpy as np
import pandas as pd

from rock._base.checks import check_integer, check_number

_BASKET_SIZE_SPREAD = 0.115  # Of the mean, so that nearly all baskets of about 15 items have 11 to 19.


def make_baskets(
    n_rows: int = 3000,
    n_clusters: int = 10,
    *,
    cluster_items: int = 20,
    basket_size: int = 15,
    overlap: float = 0.4,
    size_ratio: float = 3,
    outliers: float = 0.05,
    random_state: int = 0,
) -> tuple[list[list[int]], np.ndarray]:
    """Baskets of item numbers, and each one's cluster (-1 for an outlier).

    Parameters
    ----------
    cluster_items : a cluster's baskets are drawn from this many items.
    basket_size : the mean number of items in a basket.
    overlap : the share of a cluster's items that come from a pool shared with the others.
    size_ratio : how many times larger the largest cluster is than the smallest.
    outliers : the share of baskets that are drawn from all items.
    """
    check_integer("basket_size", basket_size, 1, check_integer("cluster_items", cluster_items, 1))
    shared = round(check_number("overlap", overlap, 0, 1) * cluster_items)
    rng, classes = _classes(n_rows, n_clusters, size_ratio, outliers, random_state)
    pool, own = max(shared + shared // 4, shared * n_clusters // 3), cluster_items - shared
    menus = {
        cluster: np.concatenate([rng.permutation(pool)[:shared], pool + cluster * own + np.arange(own)])
        for cluster in range(n_clusters)
    }
    menus[-1] = np.arange(pool + n_clusters * own)
    sizes = np.rint(rng.normal(basket_size, basket_size * _BASKET_SIZE_SPREAD, n_rows)).astype(int)
    sizes = sizes.clip(1, cluster_items)
    drawn = np.empty((n_rows, cluster_items), np.int32)
    for cluster, menu in menus.items():
        rows = np.flatnonzero(classes == cluster)
        drawn[rows] = rng.permuted(np.tile(menu, (len(rows), 1)), axis=1)[:, :cluster_items]
    return [sorted(items[:size]) for items, size in zip(drawn.tolist(), sizes, strict=True)], classes


def make_table(
    n_rows: int = 3000,
    n_clusters: int = 5,
    *,
    n_attributes: int = 20,
    n_values: int = 5,
    noise: float = 0.3,
    size_ratio: float = 3,
    outliers: float = 0.05,
    random_state: int = 0,
) -> tuple[pd.DataFrame, np.ndarray]:
    """A table of categories, and each row's cluster (-1 for an outlier).

    Each cluster has one typical value per attribute. A share `noise` of its cells, and every cell
    of an outlier, holds a random value instead. `size_ratio` and `outliers` are as in `make_baskets`.
    """
    check_integer("n_attributes", n_attributes, 1)
    check_integer("n_values", n_values, 2)
    check_number("noise", noise, 0, 1)
    rng, classes = _classes(n_rows, n_clusters, size_ratio, outliers, random_state)
    typical = rng.integers(n_values, size=(n_clusters, n_attributes))[classes]
    random = (rng.random(typical.shape) < noise) | (classes < 0)[:, None]
    codes = np.where(random, rng.integers(n_values, size=typical.shape), typical)
    values = np.array([f"v{value + 1}" for value in range(n_values)], object)
    return pd.DataFrame(values[codes], columns=[f"a{j + 1}" for j in range(n_attributes)]), classes


def _classes(
    n_rows: int, n_clusters: int, size_ratio: float, outliers: float, seed: int
) -> tuple[np.random.Generator, np.ndarray]:
    check_integer("n_clusters", n_clusters, 1, check_integer("n_rows", n_rows, 1))
    weights = np.linspace(check_number("size_ratio", size_ratio, 1), 1, n_clusters)
    members = n_rows - round(check_number("outliers", outliers, 0, 1) * n_rows)
    sizes = np.diff(np.rint(np.cumsum(weights) / weights.sum() * members).astype(int), prepend=0)
    classes = np.concatenate([np.repeat(np.arange(n_clusters), sizes), np.full(n_rows - members, -1)])
    rng = np.random.default_rng(check_integer("random_state", seed, 0))
    return rng, rng.permutation(classes)
