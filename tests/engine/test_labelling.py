"""Sampling, the rules for further rows, and `predict`."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from sklearn.metrics import adjusted_rand_score

import rock
from rock._cluster.assignment import rule_for_rest
from rock._data.sampling import draw_sample, smallest_share_seen
from tests.engine import inputs, reference
from tests.store.saving import saved_again

BOTH = pytest.mark.parametrize("model", [rock.Rock(theta=0.73), rock.Centroid()], ids=repr)


def members(model, rows):
    return [[rows[i] for i in np.flatnonzero(model.labels_ == c)] for c in range(model.n_clusters_)]


@settings(max_examples=60)
@given(inputs.baskets(), inputs.baskets("abcdefg"), inputs.THETAS)
def test_a_further_row_joins_the_cluster_with_most_neighbours_for_its_size(rows, new, theta):
    model = rock.Rock(theta=theta, min_cluster_size=2).fit(rows)
    for row, label in zip(new, model.predict(new), strict=True):
        assert label in reference.best_clusters(row, members(model, rows), theta, reference.default_f(theta))


def test_a_cluster_counts_as_one_row_larger_than_it_is():
    # 7 neighbours of 8 beat 3 of 3, as 7 / 9 is more than 3 / 4.
    model = rock.Rock(theta=0.5, f=1).fit([{"a", "b"}] * 7 + [{"a", "b", "x", "y"}] + [{"c", "d"}] * 3)
    assert np.bincount(model.labels_).tolist() == [8, 3]
    assert model.predict([{"a", "b", "c", "d"}]).tolist() == [0]


def test_the_exponent_is_f_as_in_the_paper():
    # 8 / 9^f beats 3 / 4^f at f = 1/3, and loses at cba's exponent 1 + 2f.
    model = rock.Rock(theta=0.5).fit([{"a", "b"}] * 8 + [{"c", "d"}] * 3)
    assert model.predict([{"a", "b", "c", "d"}]).tolist() == [0]


@settings(max_examples=40)
@given(inputs.baskets(), inputs.baskets("abcdefg"))
def test_the_baselines_own_rule_is_the_nearest_centroid(rows, new):
    model = rock.Centroid().fit(rows)
    for row, label in zip(new, model.rule_.label(new), strict=True):
        distances = [reference.squared_distance([row], cluster) for cluster in members(model, rows)]
        assert distances[label] == min(distances) if row & frozenset().union(*rows) else label == -1


def test_a_large_cluster_is_represented_by_200_of_its_own_rows(planted):
    model = rock.Rock(5, theta=0.5).fit(planted[0])
    rule, rows = model.rule_, [frozenset(map(str, row)) for row in planted[0]]
    items = rule.representatives
    chosen = [frozenset(items.vocabulary.values[items.of_row(row)]) for row in range(len(items))]
    subsets = [chosen[rule.edges[g] : rule.edges[g + 1]] for g in np.argsort(rule.numbers)]
    for subset, cluster in zip(subsets, members(model, rows), strict=True):
        assert len(subset) == min(200, len(cluster)) and set(subset) <= set(cluster)
    for row, label in zip(rows[:15], model.predict(rows[:15]), strict=True):
        assert label in reference.best_clusters(row, subsets, 0.5, reference.default_f(0.5))


@pytest.mark.parametrize("method", [rock.Rock, rock.Centroid])
def test_a_sample_keeps_its_clusters_and_the_rest_are_predicted(planted, method):
    rows = planted[0]
    model = method(5, sample_size=300).fit(rows)
    sample = model.sample_indices_
    alone = method(5).fit_predict([rows[i] for i in sample])
    kept = sample[alone >= 0]
    assert len(sample) == 300
    assert reference.partition(model.labels_[kept]) == reference.partition(alone[alone >= 0])
    rest = np.setdiff1d(np.arange(len(rows)), kept)
    assert np.array_equal(model.labels_[rest], model.predict([rows[i] for i in rest]))
    assert (np.diff(np.bincount(model.labels_[model.labels_ >= 0])) <= 0).all()


def test_a_fifth_of_the_rows_is_enough_to_find_planted_groups(planted):
    assert adjusted_rand_score(planted[1], rock.Rock(5, sample_size=300).fit_predict(planted[0])) > 0.98


def test_the_sample_follows_the_seed():
    first, again, other = (draw_sample(1000, 100, seed) for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    assert len(set(first)) == 100 and 400 < first.mean() < 600


def test_the_smallest_share_seen_is_seen_19_times_in_20():
    counts = np.random.default_rng(0).binomial(1000, smallest_share_seen(1000, 5), 20_000)
    assert (counts >= 5).mean() == pytest.approx(0.95, abs=0.01)


@BOTH
def test_predict_matches_columns_by_name(votes, model):
    table = votes.table
    expected = model.fit(table).predict(table)
    assert np.array_equal(model.predict(table[table.columns[::-1]]), expected)
    lacking = table.columns[0]
    assert np.array_equal(
        model.predict(table.drop(columns=lacking)), model.predict(table.assign(**{lacking: None}))
    )
    assert [model.predict(table.iloc[[row]])[0] for row in range(5)] == expected[:5].tolist()
    assert model.predict(table.iloc[:0]).tolist() == []


@BOTH
def test_unseen_values_are_counted(votes, model):
    table = votes.table.astype(object)
    with pytest.warns(rock.RockWarning, match=r"7 cells .* 'crime = maybe' \(7\)"):
        assert len(model.fit(table).predict(table.iloc[:7].assign(crime="maybe"))) == 7


def test_unseen_items_make_a_row_less_similar():
    model = rock.Rock(1, theta=0.5).fit([{"a", "b"}] * 3)
    assert model.predict([{"a", "b", "x", "y"}, {"a", "b", "x", "y", "z"}, set()]).tolist() == [0, -1, -1]


@BOTH
def test_rows_of_another_form_are_refused(votes, model):
    model.fit(votes)
    with pytest.raises(rock.RockError, match="cannot label baskets"):
        model.predict([{"y", "n"}])
    with pytest.raises(rock.RockError, match="none of the columns"):
        model.predict(pd.DataFrame({"other": ["y"]}))


@pytest.mark.parametrize(
    "model",
    [
        rock.Centroid(),
        *(rock.Rock(theta=0.73, similarity=name) for name in ("jaccard", "matching", "pairwise")),
    ],
    ids=repr,
)
def test_a_rule_survives_json(votes, model):
    rule = rule_for_rest(model.fit(votes)._clustering)
    restored = saved_again(rule)
    assert np.array_equal(restored.label(votes), model.predict(votes))
    assert set(restored.label(votes)) >= {0, 1}
