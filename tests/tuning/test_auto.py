import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

import rock
from rock._cluster import search
from rock.datasets import make_baskets, make_table


@pytest.mark.parametrize("refine", [True, False])
@pytest.mark.parametrize(
    ("rows", "sample_size"),
    [(300, 10_000), (900, 400), (2600, 2300), pytest.param(2600, 10_000, marks=pytest.mark.slow)],
)
def test_the_chosen_settings_give_the_same_labels(rows, sample_size, refine):
    table, _ = make_table(rows, 3, n_attributes=8, noise=0.5)
    auto = rock.AutoRock(3, refine, sample_size).fit(table)
    by_hand = rock.Rock(**auto.best_params_).fit(table)
    assert by_hand.labels_.tolist() == auto.labels_.tolist()
    assert by_hand.predict(table).tolist() == auto.predict(table).tolist()
    assert np.diff(np.bincount(auto.labels_ + 1)[1:]).max() <= 0


@pytest.mark.parametrize("make", [make_table, make_baskets])
@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (4, 9))])
def test_k_is_found_and_outliers_are_no_cluster(make, seed):
    data, classes = make(3000, seed + 2, random_state=seed)
    model = rock.AutoRock().fit(data)
    assert model.n_clusters_ == seed + 2
    assert adjusted_rand_score(classes, model.labels_) > 0.97


def test_classes_and_order_have_no_say():
    data = rock.datasets.load("zoo")
    labels = rock.AutoRock(7).fit_predict(data, data.classes)
    shuffled = data.table.sample(frac=1, random_state=1).iloc[:, ::-1]
    again = pd.Series(rock.AutoRock(7).fit_predict(shuffled), shuffled.index).sort_index()
    assert adjusted_rand_score(labels, again) == 1


def test_a_new_k_builds_no_history():
    table, stages = make_table(300, 4)[0], set()
    first = rock.AutoRock(2).fit(table)
    with rock.watch_progress(lambda stage, _share: stages.add(stage)):
        fresh = rock.AutoRock(4).fit(table)
        assert "Trying thetas" in stages
        stages.clear()
        assert first.recut(4).labels_.tolist() == fresh.labels_.tolist()
        assert first.recut(None).n_clusters_ == 4
    assert "Trying thetas" not in stages
    assert (first.n_clusters_, first.best_params_["n_clusters"]) == (2, 2)


def test_it_follows_scikit_learn():
    table, _ = make_table(100, 2)
    model = rock.AutoRock().fit(table)
    assert clone(model).get_params() == rock.AutoRock().get_params()
    assert pickle.loads(pickle.dumps(model)).predict(table).tolist() == model.labels_.tolist()
    assert not hasattr(rock.AutoRock(), "has_structure_")


@pytest.mark.parametrize(
    "baskets", [[{1}, {2}], [{1}, {1}], [{1}, set()], [{1, 2}, {2, 3}, set(), {9}], [{i} for i in range(40)]]
)
@pytest.mark.parametrize("refine", [True, False])
def test_tiny_and_empty_data_get_an_answer(baskets, refine):
    model = rock.AutoRock(refine=refine).fit(baskets)
    assert len(model.labels_) == len(baskets)
    assert model.labels_.max() == model.n_clusters_ - 1
    assert not model.has_structure_


@pytest.mark.parametrize(
    "bad", [{"n_clusters": 0}, {"n_clusters": 2.5}, {"refine": "no"}, {"sample_size": 1}]
)
def test_bad_parameters_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        rock.AutoRock(**bad).fit([{1}, {1}, {2}])


def test_candidate_thetas_are_short_and_keep_their_level():
    similarities = np.repeat([0, 1 / 3, 0.335, 0.7], [50, 20, 20, 10])
    assert search.candidate_thetas(similarities) == [0.33, 0.335, 0.7]


@pytest.mark.slow
def test_it_is_ahead_on_the_labelled_sets(shared):
    scores = []
    for path in sorted((shared / "labelled").glob("*.csv")):
        table = pd.read_csv(path, dtype=str, keep_default_na=False, na_values=["", "?"])
        classes = table.pop("class")
        scores.append(adjusted_rand_score(classes, rock.AutoRock(classes.nunique()).fit_predict(table)))
    assert len(scores) == 8
    assert np.mean(scores) >= 0.63


@pytest.mark.slow
def test_groceries_fall_into_distinct_segments(shared):
    items = rock.read(shared / "files" / "groceries.csv").items
    labels = rock.AutoRock(8).fit_predict(items)
    sizes = np.bincount(labels)
    shares = items.counts_by(labels, 8) / sizes[:, None]
    marked = (shares >= 0.3) & (shares >= 2 * items.counts / len(items))
    assert sizes.max() <= len(items) / 2
    assert marked.any(axis=1).sum() >= 6


@pytest.mark.slow
def test_the_survey_keeps_everyone_who_answered(shared):
    survey = rock.read(shared / "files" / "gss_spending.csv", class_column="party")
    sizes = np.bincount(rock.AutoRock(3).fit_predict(survey) + 1)
    assert (sizes[0], sizes.sum(), len(sizes)) == ((survey.items.sizes == 0).sum(), 2348, 4)
    assert sizes[1:].min() >= 0.05 * 2348


def test_noise_columns_do_not_hold_k_down():
    table, _ = make_table(400, 4, n_attributes=10, size_ratio=1, outliers=0)
    noise = make_table(400, 1, n_attributes=60, noise=1, random_state=1)[0].add_prefix("noise ")
    assert rock.AutoRock().fit(table.join(noise)).n_clusters_ == 4


def test_without_refinement_a_cut_is_judged_as_it_stands():
    """Two odd rows beside all others are no division, however well EM could go on from them."""
    rng = np.random.default_rng(4)
    answers = (rng.normal(size=(1000, 1)) + rng.normal(size=(1000, 12)) + 2).round().clip(0, 4).astype(int)
    table = pd.DataFrame(answers).astype(pd.CategoricalDtype(range(5), ordered=True))
    labels = rock.AutoRock(2, refine=False).fit_predict(table)
    assert np.count_nonzero(labels == 1) > 200
