import numpy as np
import pandas as pd
import pytest

from rock._kernels.projected_medoids import centroids, mean_differences, segmental_distances
from rock._projected.proclus import select_attributes, standardise, typical_differences
from rock._projected.table import read_table
from rock.projected import Proclus
from tests.projected.tables import messy, repeated, review_set


def chosen(differences, n_dims):
    return [
        list(np.flatnonzero(row) + 1) for row in select_attributes(standardise(np.array(differences)), n_dims)
    ]


def differences(table, point):
    gaps = np.abs(table.columns - point[:, None])
    return np.ma.masked_invalid(np.where(table.encoding.categorical[:, None], np.sign(gaps), gaps))


def test_the_smallest_differences_are_selected():
    assert chosen([(0.1, 0.2, 0.5, 0.6)], 2) == [[1, 2]]
    assert chosen([(0.1, 0.2, 0.3, 0.9), (0.8, 0.7, 0.1, 0.2)], 2.5) == [[1, 2, 3], [3, 4]]


def test_equal_differences_tie_to_the_first_and_unknown_ones_come_last():
    assert chosen([(0.1, 0.1, 0.1), (np.nan, 0.9, 0.1)], 2) == [[1, 2], [2, 3]]


def test_segmental_distance():
    table = read_table(pd.DataFrame([(0.2, "a", 0.9), (0.5, "b", 0.0)]), scale=None)
    first, weights = table.columns.T[:1].copy(), np.array([[1.0, 1, 0]])
    distances = segmental_distances(table.columns, table.encoding.categorical, first, weights)
    np.testing.assert_allclose(distances, [[0, 0.65]])


@pytest.mark.parametrize("seed", range(5))
def test_kernels_match_plain_versions(seed):
    table, rng = read_table(messy(seed)), np.random.default_rng(seed)
    columns, schema = table.columns, table.encoding
    centres, weights = columns.T[:3].copy(), rng.random((3, 5)) * (rng.random((3, 5)) < 0.5)
    groups = rng.integers(-1, 3, len(table))
    near = groups == np.arange(3)[:, None]
    distances = segmental_distances(columns, schema.categorical, centres, weights)
    means = mean_differences(columns, schema.categorical, centres, near)
    middles = centroids(columns, schema.level_counts, groups, 3)
    for i, centre in enumerate(centres):
        gaps = differences(table, centre)
        weighted = np.ma.masked_where(
            np.broadcast_to(weights[i, :, None] == 0, gaps.shape), gaps * weights[i, :, None]
        )
        np.testing.assert_allclose(distances[i], weighted.mean(axis=0).filled(np.inf))
        np.testing.assert_allclose(means[i], gaps[:, near[i]].mean(axis=1).filled(np.nan))
        members = pd.DataFrame(columns.T[near[i]])
        np.testing.assert_allclose(
            middles[i], np.where(schema.categorical, members.mode().iloc[0], members.mean())
        )
    all_pairs = np.ma.concatenate([differences(table, row) for row in columns.T], axis=1)
    np.testing.assert_allclose(typical_differences(table), all_pairs.mean(axis=1))


def test_centres_are_in_the_original_units():
    data = repeated("xyc", ((100.0, -5.0, "a"), 6), ((300.0, 7.0, "b"), 4))
    assert Proclus(2).fit(data).centres_.to_numpy().tolist() == [[100, -5, "a"], [300, 7, "b"]]


def test_one_cluster_has_no_outliers():
    assert set(Proclus(1, n_init=1).fit_predict(review_set("Num2")[0])) == {0}


def test_the_traditional_baseline_selects_everything():
    fitted = Proclus(5, n_dims="all", variant="classic", n_init=1).fit(review_set("Mix2")[0])
    assert [len(attributes) for attributes in fitted.selected_attributes_] == [20] * 5


def test_threads_do_not_change_the_result(monkeypatch):
    table = review_set("Mix2")[0]
    alone = Proclus(5, n_init=3).fit_predict(table)
    monkeypatch.setattr("rock._projected.fitting._CELLS_WORTH_THREADS", 0)
    assert (Proclus(5, n_init=3).fit_predict(table) == alone).all()
