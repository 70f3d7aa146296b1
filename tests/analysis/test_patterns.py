"""Ratings under a strong lean: the choice of model, the verdict and the table by k tell one story."""

import numpy as np
import pandas as pd
import pytest

import rock


def ratings(values, **choices):
    table = pd.DataFrame(np.rint(values + 3).clip(1, 5).astype(int)).add_prefix("Q1_")
    return rock.read(table.to_csv(index=False).encode(), **choices)


def leaning(pattern):
    rng = np.random.default_rng(0)
    return pattern + rng.normal(size=(len(pattern), 1)) + 0.5 * rng.normal(size=pattern.shape)


def three_patterns(rows=450):
    return leaning(np.where(np.arange(rows)[:, None] % 3 == np.arange(15) % 3, 0.8, -0.4))


def test_distinct_patterns_are_separate_groups_and_a_range_of_patterns_is_not():
    run = rock.cluster(ratings(three_patterns()), n_clusters=3)
    assert run.estimator.best_params_["centre"]
    assert run.verdict == "separate"
    even = leaning(np.linspace(-1.5, 1.5, 450)[:, None] * np.resize([1, -1], 16))
    assert rock.cluster(ratings(even), n_clusters=2, centre=True).verdict == "continuum"


def test_a_column_weight_does_not_turn_centring_off():
    run = rock.cluster(ratings(three_patterns(), column_weights={"Q1_0": 1.1}), n_clusters=3)
    assert run.estimator.best_params_["centre"]
    assert pd.crosstab(run.labels, np.arange(450) % 3).max(axis=1).sum() > 420


def test_straight_liners_are_no_group_that_the_clusters_miss():
    values = np.random.default_rng(0).normal(0, 0.8, (500, 16)) + np.linspace(-0.7, 0.7, 500)[:, None]
    values[::7] = 1
    run = rock.cluster(ratings(values), n_clusters=2)
    assert (run.labels[::7] == -1).all()
    assert run.verdict.heading == "Slices of a continuum"


def test_the_fit_by_k_levels_off_where_the_patterns_end():
    table = rock.sweep(ratings(three_patterns(300)), "auto", range(2, 6))
    steps = np.diff(table["fit"])
    assert table.attrs["suggested_k"] == 3
    assert steps[0] > 10 * steps[1:].max()


@pytest.mark.parametrize("rows", [30, 100])
def test_one_odd_row_gets_no_cluster_of_its_own(rows):
    values = np.random.default_rng(1).normal(-1.5, 0.5, (rows, 12)) + 2 * (np.arange(rows)[:, None] % 3 == 0)
    values[0] = [2, -2] * 6
    sizes = np.bincount(rock.cluster(ratings(values), n_clusters=3).labels)
    assert len(sizes) == 3
    assert sizes.min() > 1
