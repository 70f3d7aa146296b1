"""Small tables that several tests use."""

import warnings
from functools import cache

import numpy as np
import pandas as pd

from rock import RockWarning
from rock.projected import REVIEW_SETS, make_projected


@cache
def review_set(name, seed=0, **changes):
    table, planted = make_projected(**REVIEW_SETS[name], **changes, random_state=seed)
    return table.drop(columns="class"), table["class"].to_numpy(), planted


def repeated(columns, *rows_and_counts):
    return pd.DataFrame([row for row, count in rows_and_counts for _ in range(count)], columns=list(columns))


def messy(seed, n_rows=40, n_attributes=5):
    """Coarse numbers and few categories, so with ties and duplicates; and with missing cells."""
    rng = np.random.default_rng(seed)
    columns = {
        f"x{j}": rng.choice(list("abc"), n_rows) if rng.random() < 0.5 else rng.integers(0, 9, n_rows) / 8
        for j in range(n_attributes)
    }
    return pd.DataFrame(columns).mask(rng.random((n_rows, n_attributes)) < 0.1)


def fit_quietly(estimator, data):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RockWarning)
        return estimator.fit(data)
