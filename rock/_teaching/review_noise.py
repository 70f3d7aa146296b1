"""What happens to each method as random attributes are added to a table."""

import math
from itertools import product

import numpy as np
import pandas as pd

from rock._base.checks import check_integer
from rock._base.errors import RockError
from rock._base.progress import part_of
from rock._data.dataset import Dataset
from rock._data.encoding import join_items, table_items
from rock._data.items import Items
from rock._solution.contingency import Contingency, agreement
from rock._solution.methods import METHODS

MOST_ROWS = 500
PROJECTED_PAIR = ("harp", "proclus")
ALL_ATTRIBUTE_PAIR = ("traditional", "auto")

_LEVELS = 4


def noise_experiment(dataset: Dataset, k: int, most_noise: int) -> pd.DataFrame:
    """The adjusted Rand index by the number of noise attributes (index) and method (columns).

    It is against the classes or, without any, against the method's own result without noise.
    A larger table is represented by a seeded sample of `MOST_ROWS` rows.
    """
    if dataset.table is None:
        raise RockError(
            "Noise attributes can be added to a table, not to baskets. Choose a table, such as Mix2."
        )
    check_integer("The number of noise attributes", most_noise, 1, 1000)
    rng = np.random.default_rng(0)
    rows = np.sort(rng.permutation(len(dataset))[:MOST_ROWS])
    table, items = dataset.table.iloc[rows].reset_index(drop=True), dataset.items.take(rows)
    classes = None if dataset.classes is None else dataset.classes.iloc[rows]
    noise, as_categories = _noise(table, items, most_noise, rng)
    counts = sorted({0, most_noise // 4, most_noise // 2, most_noise})
    # PROCLUS is told the size of a cluster's subspace as if there were no noise.
    extra = {"proclus": {"n_dims": min(table.shape[1], max(2, math.ceil(table.shape[1] / 2)))}}

    jobs = list(product(PROJECTED_PAIR + ALL_ATTRIBUTE_PAIR, counts))
    labels, scores = {}, pd.DataFrame(index=counts, dtype=float)
    for done, (name, count) in enumerate(jobs):
        method = METHODS[name]
        data = pd.concat([table, noise.iloc[:, :count]], axis=1)
        if name == "auto":
            data = join_items([items, table_items(as_categories.iloc[:, :count])]) if count else items
        with part_of(f"{method.title} with {count} noise attributes", done, len(jobs)):
            labels[name, count] = method.fit(data, {"n_clusters": k} | extra.get(name, {})).labels
        score = Contingency.of(labels[name, count], classes).ari
        scores.loc[count, method.title] = (
            agreement(labels[name, 0], labels[name, count]) if score is None else score
        )
    return scores


def _noise(
    table: pd.DataFrame, items: Items, count: int, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Random attributes, numeric about as often as the table's; and the same with the numbers binned."""
    prefix = "noise "
    while any(str(name).startswith(prefix) for name in (*table.columns, *items.vocabulary.attributes)):
        prefix += "+"
    numbers = pd.DataFrame(rng.random((len(table), count))).add_prefix(prefix)
    categories = (numbers * _LEVELS).astype(int).astype(str)
    numeric = rng.random(count) < table.select_dtypes("number").shape[1] / table.shape[1]
    pairs = zip(numbers, numeric, strict=True)
    return pd.DataFrame({name: (numbers if kept else categories)[name] for name, kept in pairs}), categories
