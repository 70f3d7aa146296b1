import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import rock
from benchmarks import planted
from rock._cluster.choosing_k import Gain, suggest


class Curve:
    """`steps` are what the second, third ... cluster adds to the fit. Further ones add nothing."""

    def __init__(self, steps, entropy=0.0, stable=(), others=0.7, fewest=100, n_rows=1000, continuum=False):
        self.fits, self.n_rows, self.tried = np.cumsum([*steps, *[0] * 30]), n_rows, set()
        self.gain = lambda k: (
            self.tried.add(k) or Gain(self.fits[k - 2], entropy * np.log(k), 100 if k < 4 else fewest)
        )
        self.stability = lambda k: np.full(k, 0.9 if k in stable else others)
        self.slices_factors = lambda _: continuum


FADING = 3 / np.arange(1, 40)


@pytest.mark.parametrize(
    ("steps", "given", "k", "reason"),
    [
        ([3, 2, 1], {}, 4, "scree"),
        ([10, *[0.2] * 9], {}, 11, "scree"),
        ([10, *[0.2] * 9], {"entropy": 0.2}, 2, "elbow"),
        ([0.2, 0.1], {"entropy": 0.5, "stable": [3]}, 3, "scree"),
        ([0.2, 0.1], {"entropy": 0.5}, 2, "no clear clusters"),
        ([3, 2, 0.05], {"n_rows": 10_000}, 4, "scree"),
        ([3, 2, 0.05], {"n_rows": 100}, 3, "scree"),
        ([3, 2, 2], {"fewest": 1}, 3, "elbow"),
        ([3, 2, 2], {"fewest": 5, "others": 0.2}, 3, "elbow"),
        ([3, 2, 2], {"fewest": 5, "stable": [4]}, 4, "scree"),
        (FADING**2, {}, 4, "elbow"),
        ([20, *FADING / 3], {"stable": [3]}, 2, "scree"),
        ([10, *FADING / 3], {"stable": [3, 4, 5]}, 5, "stable"),
        (FADING, {"others": 0.5}, 5, "slices"),
        (FADING, {"continuum": True}, 5, "slices"),
        (1.1 ** np.arange(40), {}, 30, "most tried"),
        ([], {}, 2, "no clear clusters"),
    ],
)
def test_the_rule_on_known_curves(steps, given, k, reason):
    suggestion = suggest(Curve(steps, **given))
    assert suggestion == (k, reason)
    assert str(k) in suggestion.sentence


@pytest.mark.parametrize(
    ("steps", "n_rows", "last"), [([1] * 20, 22, 4), ([3, 2], 1000, 8), ([1] * 9, 1000, 15)]
)
def test_the_search_ends_in_the_scree_or_with_the_rows(steps, n_rows, last):
    suggest(curve := Curve(steps, n_rows=n_rows))
    assert max(curve.tried) == last


def test_many_small_groups_are_found_under_one_great_divide():
    rng = np.random.default_rng(0)
    groups = np.arange(400) % 9
    centres = rng.normal(0, 0.8, (2, 30))[np.arange(9) % 2] + rng.normal(0, 0.6, (9, 30))
    assert (
        rock.AutoRock().fit(planted.rated(centres[groups] + rng.normal(0, 0.7, (400, 30)))).n_clusters_ == 9
    )


def test_a_group_at_the_floor_does_not_get_the_other_sliced():
    rng = np.random.default_rng(0)
    levels = rng.choice([-2, 0.9], (500, 1)) + rng.normal(0, 0.45, (500, 1))
    assert rock.AutoRock().fit(planted.rated(levels + rng.normal(0, 0.6, (500, 20)))).n_clusters_ == 2


def test_a_continuum_of_five_factors_gets_a_handful_of_slices():
    rng = np.random.default_rng(0)
    opinions = rng.normal(size=(1000, 5)).repeat(6, axis=1) + rng.normal(0, 0.7, (1000, 30))
    assert 3 <= rock.AutoRock().fit(planted.rated(opinions)).n_clusters_ <= 5


def test_a_category_that_goes_with_size_adds_no_clusters():
    table, groups = planted.shapes(600, 0)
    male = np.random.default_rng(1).random(600) < 0.5
    auto = rock.AutoRock().fit(table.add(5 * male, axis=0).assign(sex=np.where(male, "m", "f")))
    assert adjusted_rand_score(groups, auto.labels_) > 0.9


@pytest.mark.slow
@pytest.mark.parametrize("make", [planted.one_off_baskets, planted.zipf_baskets])
@pytest.mark.parametrize("k", [3, 6])
def test_rare_items_do_not_hold_k_down(make, k):
    assert rock.AutoRock().fit(make(1000, k, 0)[0]).n_clusters_ == k


def test_the_suggestion_is_the_same_from_any_k_and_is_used():
    table, _, _ = planted.survey(400, 4)
    unaided, told = rock.AutoRock().fit(table), rock.AutoRock(7).fit(table)
    assert unaided.n_clusters_ == told.recut(None).n_clusters_ == 4
    assert unaided.recut(7).labels_.tolist() == told.labels_.tolist()


def test_three_overlapping_groups_are_three():
    rng = np.random.default_rng(0)
    opinions = np.tile(np.eye(3), 2)[rng.integers(3, size=900)] * 1.5 + rng.normal(size=(900, 6))
    assert rock.AutoRock().fit(planted.rated(opinions - 0.5)).n_clusters_ == 3


@pytest.mark.slow
def test_a_clear_group_of_one_in_two_hundred_is_found():
    rng = np.random.default_rng(0)
    groups = rng.choice(4, 30_000, p=[0.335, 0.33, 0.33, 0.005])
    centres = rng.choice([-1, 1], (4, 20)) * np.array([0.8, 0.8, 0.8, 2])[:, None]
    labels = rock.AutoRock().fit_predict(planted.rated(centres[groups] + rng.normal(size=(30_000, 20))))
    assert labels.max() == 3
    assert adjusted_rand_score(groups == 3, labels == 3) > 0.85


@pytest.mark.parametrize("seed", range(3))
def test_a_k_that_is_too_large_spends_no_cluster_on_one_row(seed):
    labels = rock.AutoRock(8).fit_predict(planted.survey(300, 2, separation=1, seed=seed)[0])
    assert np.bincount(labels, minlength=8).min() > 1
