import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

import rock
from rock._cluster import latent_class
from rock._cluster.mixture import Mixture
from rock._cluster.moves import merged_down
from rock._data.encoding import as_items, basket_items, join_items
from rock.datasets import make_baskets, make_table
from tests.tuning import reference


def as_rows(items):
    vocabulary, rows = items.vocabulary, [{} for _ in range(len(items))]
    for row, item in zip(*items.matrix.nonzero(), strict=True):
        rows[row].setdefault(vocabulary.item_attributes[item], set()).add(vocabulary.values[item])
    return rows


def survey(seed, n=60):
    """Columns with blanks, and a multi-select that some leave empty."""
    rng = np.random.default_rng(seed)
    table, _ = make_table(n, 3, n_attributes=4, n_values=3, random_state=seed)
    ticks = basket_items(rng.integers(n, size=2 * n), rng.integers(6, size=2 * n), n, "ticks")
    return join_items([as_items(table.mask(rng.random(table.shape) < 0.15)), ticks]), rng


@settings(max_examples=15)
@given(st.integers(0, 10_000), st.integers(1, 4))
def test_soft_refinement_equals_the_plain_version(seed, k):
    items, rng = survey(seed)
    start = rng.integers(-1, k, len(items))
    fit = Mixture(items).from_labels(start)
    labels, likelihood = reference.refine(as_rows(items), start.tolist())
    assert fit.labels.tolist() == labels
    assert fit.likelihood == pytest.approx(likelihood, rel=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_merging_down_equals_the_plain_version(seed):
    items, rng = survey(seed)
    mixture, labels = Mixture(items), rng.integers(7, size=len(items))
    sizes = np.bincount(merged_down(mixture, labels, 3))
    assert sorted(sizes) == reference.merged_down(as_rows(items), labels.tolist(), 3)


def test_leaving_rows_out_equals_fitting_without_each():
    items, rng = survey(0)
    labels, rows = rng.integers(3, size=len(items)), as_rows(items)
    fit = Mixture(items, leave_one_out=True).from_labels(labels, rounds=1)
    assert fit.likelihood == pytest.approx(reference.left_out_likelihood(rows, labels.tolist()))


def test_refined_rock_is_the_plain_refinement_of_its_cut():
    table, _ = make_table(200, 3, n_attributes=8, noise=0.4, outliers=0)
    settings = {"n_clusters": 3, "theta": 0.3, "goodness": "balanced"}
    cut = rock.Rock(**settings).fit_predict(table)
    refined = rock.Rock(**settings, refine=True, leave_one_out=False).fit(table)
    expected, _ = reference.refine(as_rows(as_items(table)), cut.tolist())
    assert adjusted_rand_score(cut, expected) < 1
    assert adjusted_rand_score(refined.labels_, expected) == 1
    assert refined.predict(table).tolist() == refined.labels_.tolist()


@pytest.mark.parametrize("theta", [0, 0.2, 0.9, 1])
def test_refinement_gives_k_clusters_whatever_the_cut(theta):
    table, classes = make_table(400, 4, outliers=0)
    model = rock.Rock(4, theta, refine=True).fit(table)
    assert adjusted_rand_score(classes, model.labels_) > 0.98


def test_splitting_and_merging_mends_what_moving_rows_cannot():
    table, classes = make_table(400, 4, size_ratio=1, outliers=0)
    mixture = Mixture(as_items(table))
    stuck = mixture.from_labels(np.where(classes == 0, np.arange(400) % 2, np.minimum(classes + 1, 3)))
    assert adjusted_rand_score(classes, stuck.labels) < 0.8
    assert adjusted_rand_score(classes, latent_class.split_and_merge(mixture, stuck, 4).labels) > 0.98


def test_noise_columns_get_less_weight_and_few_columns_keep_theirs():
    table, classes = make_table(300, 3, n_attributes=8, outliers=0)
    noise = make_table(300, 1, n_attributes=40, noise=1, random_state=1)[0].add_prefix("noise ")
    wide, narrow = Mixture(as_items(table.join(noise))), Mixture(as_items(table))
    relevance = latent_class.weigh_attributes(wide, wide.from_labels(classes))[1]
    assert np.median(relevance[:8]) == 1
    assert np.median(relevance[8:]) < 0.1
    assert latent_class.weigh_attributes(narrow, narrow.from_labels(classes))[1] is None


def test_columns_keep_equal_weight_when_most_of_them_tell_something():
    table, classes = make_table(400, 3, n_attributes=30, outliers=0)
    mixture = Mixture(as_items(table))
    fit = mixture.from_labels(classes)
    assert latent_class.weigh_attributes(mixture, fit) == (fit, None)


def test_only_a_clearly_random_background_stays_out():
    baskets, classes = make_baskets(1000, 4)
    model = rock.Rock(4, 0.4, "balanced", refine=True).fit(baskets)
    assert ((model.labels_ == -1) == (classes == -1)).all()
    assert model.predict(baskets).tolist() == model.labels_.tolist()
    votes = rock.datasets.load("votes")
    assert np.array_equal(rock.Rock(2, 0.73, refine=True).fit_predict(votes) < 0, votes.items.sizes == 0)


def test_basket_size_does_not_make_a_cluster():
    small, small_classes = make_baskets(300, 2, basket_size=5, outliers=0)
    large, large_classes = make_baskets(300, 2, basket_size=17, outliers=0)
    labels = rock.AutoRock(2).fit_predict(small + large)
    assert adjusted_rand_score(np.concatenate([small_classes, large_classes]), labels) > 0.9


def test_skipping_questions_does_not_make_a_cluster():
    table, classes = make_table(400, 2, outliers=0)
    table.iloc[:150, :12] = None
    assert adjusted_rand_score(classes, rock.AutoRock(2).fit_predict(table)) > 0.9


def test_short_baskets_with_real_groups_are_still_shared_out():
    baskets, classes = make_baskets(2000, 4, basket_size=2, overlap=0.6, outliers=0)
    assert adjusted_rand_score(classes, rock.AutoRock(4).fit_predict(baskets)) > 0.5


def test_identical_rows_cannot_fill_k():
    with pytest.warns(rock.RockWarning, match="Found 1 cluster, not 3"):
        model = rock.Rock(3, refine=True).fit(pd.DataFrame({"a": ["x"] * 9}))
    assert model.labels_.tolist() == [0] * 9


def test_refinement_needs_items():
    with pytest.raises(ValueError, match="refine=False"):
        rock.Rock(similarity="l2", refine=True).fit(np.eye(4))


@pytest.mark.parametrize("leave_one_out", [True, False])
def test_refinement_only_passes_the_cut_to_latent_classes(leave_one_out):
    table, _ = make_table(300, 5, n_attributes=6, noise=0.6)
    settings = {"n_clusters": 5, "theta": 0.4, "goodness": "balanced"}
    cut = rock.Rock(**settings).fit_predict(table)
    refined = rock.Rock(**settings, refine=True, leave_one_out=leave_one_out).fit(table)
    started, unaided = (
        rock.LatentClass(5, init, leave_one_out=leave_one_out).fit(table) for init in (cut, None)
    )
    assert started.labels_.tolist() == refined.labels_.tolist() != unaided.labels_.tolist()
    assert np.array_equal(started.predict_proba(table), refined.predict_proba(table))


def test_latent_classes_need_no_start_and_a_start_may_have_any_numbers():
    table, classes = make_table(400, 4, outliers=0)
    assert adjusted_rand_score(classes, rock.LatentClass(4).fit_predict(table)) > 0.98
    assert adjusted_rand_score(classes, rock.cluster(table, "latent-class", n_clusters=4).labels) > 0.98
    for init in (list(1000 - 7 * classes), pd.Series(classes).mask(np.arange(400) % 3 > 0, -1), [-1] * 400):
        model = rock.LatentClass(4, init, sample_size=200).fit(table)
        assert adjusted_rand_score(classes, model.labels_) > 0.98
        assert model.recut(2).labels_.tolist() == rock.LatentClass(2, init, 200).fit_predict(table).tolist()


@pytest.mark.parametrize(
    "init", [[0, 1], [0, 1, -2], [0, 1, 0.5], "abc", 3, {0, 1, 2}, np.zeros((3, 1), int)]
)
def test_a_bad_start_is_refused(init):
    with pytest.raises(rock.RockError, match=r"^init "):
        rock.LatentClass(init=init).fit([{1}, {1}, {2}])
