"""Inputs that the engine's tests share. Items are texts, so that they sort as the engine sorts them."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from tests.engine import reference

# Few items make ties, duplicates and empty rows common, and these thetas are met exactly.
THETAS = st.sampled_from([0, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.75, 0.33, 0.67, 1])
EDGE_SIZES = [2, 7, 8, 9, 63, 64, 65, 129, 511, 512, 513]


def baskets(items="abcdef", most=18):
    return st.lists(st.frozensets(st.sampled_from(items)), min_size=2, max_size=most).filter(any)


def in_rank_order(rows):
    return [rows[position] for position in reference.ranked(rows)]


def islands():
    """Groups with no item in common, whose rows alternate in rank."""
    groups = st.lists(baskets("abcd", most=8), min_size=2, max_size=4)
    return groups.map(
        lambda groups: [
            frozenset(f"{item}{number}" for item in row) for number, rows in enumerate(groups) for row in rows
        ]
    )


def random_baskets(n, *, frequent=8, rare=0, seed=0):
    """Each row has about half of the frequent items and three rare ones; one row in twenty is empty."""
    rng = np.random.default_rng(seed)

    def row():
        common = {f"f{item}" for item in np.flatnonzero(rng.random(frequent) < 0.5)}
        return frozenset(common | {f"r{item}" for item in rng.integers(rare or 1, size=3 * bool(rare))})

    return [frozenset() if position % 20 == 19 else row() for position in range(n)]


def flags(rows):
    """One 0/1 column for each item."""
    items = sorted(set().union(*rows))
    return np.array([[item in row for item in items] for row in rows], float)


def tables(most=12):
    row = st.tuples(*[st.sampled_from(["x", "y", "z", None])] * 4)
    rows = st.lists(row, min_size=2, max_size=most).filter(lambda rows: any(map(any, rows)))
    return rows.map(lambda rows: pd.DataFrame(rows, columns=list("ABCD"), dtype=object))


def table_rows(table):
    return [
        frozenset((name, value) for name, value in row.items() if pd.notna(value))
        for row in table.to_dict("records")
    ]
