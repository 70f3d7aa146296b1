import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import rock
from benchmarks import planted
from rock._cluster.choosing_k import Gain, suggest


def suggested(steps, entropy=0.0, stable=(), fewest=100, n_rows=1000):
    """`steps` are what the second, third ... cluster adds to the fit. Further ones add nothing."""
    fits = np.cumsum([*steps, *[0] * 30])

    def gain(k):
        return Gain(fits[k - 2], entropy * (k - 1), 100 if k < 4 else fewest)

    return suggest(lambda counts: list(map(gain, counts)), stable.__contains__, n_rows)


@pytest.mark.parametrize(
    ("steps", "given", "k", "reason"),
    [
        ([3, 2, 1], {}, 4, "elbow"),
        (3 * 0.3 ** np.arange(20), {}, 3, "elbow"),
        ([10, 0.5, 0.5], {}, 2, "elbow"),
        ([10, 0.5, 0.5], {"stable": range(9)}, 4, "stable"),
        ([1, *[0.1] * 20], {"entropy": 0.09, "stable": range(30)}, 2, "elbow"),
        ([0.2, 0.1], {"entropy": 0.3, "stable": [3]}, 3, "stable"),
        ([3, 2, 2], {"fewest": 5}, 3, "elbow"),
        ([3, 2, 2], {"fewest": 5, "stable": [4]}, 4, "stable"),
        ([3, 2, 2], {"fewest": 1, "stable": [4], "n_rows": 50}, 3, "elbow"),
        (1.1 ** np.arange(40), {}, 30, "most tried"),
        ([], {}, 2, "no clear clusters"),
    ],
)
def test_the_rule_on_known_curves(steps, given, k, reason):
    suggestion = suggested(steps, **given)
    assert (suggestion.k, suggestion.reason) == (k, reason)
    assert str(k) in suggestion.sentence


def test_the_search_ends_two_past_the_best_or_with_the_rows():
    assert list(suggested([1] * 20, n_rows=22).gains) == [2, 3, 4]
    assert max(suggested([3, 2]).gains) == 6
    assert max(suggested([1] * 8).gains) == 11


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
