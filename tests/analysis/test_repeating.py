"""Segments of short baskets come back, and the verdict says where clusters do not."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score as ari

import rock
from rock._analysis.comparison import overlaps_of


def short_baskets(n_rows=2500, n_groups=4):
    """About three of 80 items. Two draws in five come from the group's own, and the rest from all."""
    rng = np.random.default_rng(0)
    groups, overall = rng.integers(n_groups, size=n_rows), 1 / np.arange(1, 81) ** 0.8
    own = overall * (np.arange(80) % n_groups == np.arange(n_groups)[:, None])
    chances = 0.6 * overall / overall.sum() + 0.4 * own / own.sum(axis=1, keepdims=True)
    return [set(rng.choice(80, 1 + rng.poisson(2), p=chances[group]).tolist()) for group in groups], groups


def renamed(baskets):
    items = sorted(set().union(*baskets))
    names = dict(zip(items, np.random.default_rng(1).permutation(len(items)), strict=True))
    return [{f"x{names[item]}" for item in basket} for basket in baskets]


def test_short_baskets_give_the_same_segments_whatever_the_seed_and_the_names():
    baskets, groups = short_baskets()
    model = rock.AutoRock(4).fit(baskets)
    assert ari(groups, model.labels_) > 0.15
    assert ari(model.labels_, rock.AutoRock(4, random_state=1).fit_predict(baskets)) > 0.95
    assert ari(model.labels_, rock.AutoRock(4).fit_predict(renamed(baskets))) > 0.95
    assert ari(model.labels_[25:], rock.AutoRock(4).fit_predict(baskets[25:])) > 0.8
    assert rock.Rock(**model.best_params_).fit_predict(baskets).tolist() == model.labels_.tolist()


def test_baskets_of_one_item_still_get_clusters():
    assert rock.AutoRock(2).fit([{item} for item in "aabbbccccd" * 10]).n_clusters_ == 2


@pytest.mark.slow
def test_groceries_come_back(shared):
    items = rock.read(shared / "files" / "groceries.csv").items
    baskets = [set(items.of_row(row).tolist()) for row in range(len(items))]
    labels = rock.AutoRock(6).fit_predict(baskets)
    assert ari(labels, rock.AutoRock(6, random_state=1).fit_predict(renamed(baskets))) > 0.8
    assert ari(labels[100:], rock.AutoRock(6).fit_predict(baskets[100:])) > 0.8


@pytest.mark.parametrize(("traits", "k", "repeats"), [(1, 2, True), (8, 6, False)])
def test_slices_are_called_useful_only_if_they_repeat(traits, k, repeats):
    """Among equally strong traits, no direction to cut in is better than another."""
    rng = np.random.default_rng(0)
    cells = rng.normal(size=(400, traits))[:, np.arange(24) % traits] + 0.6 * rng.normal(size=(400, 24))
    found = rock.cluster(pd.DataFrame(cells).add_prefix("x"), "kmeans", n_clusters=k).verdict
    assert found == "continuum"
    assert ("useful" in found.meaning) == repeats
    assert any("not repeat" in warning for warning in found.warnings) != repeats


@pytest.mark.parametrize(("method", "fixed"), [("rock", {"theta": 0.25}), ("centroid", {})])
def test_stability_after_another_k_equals_that_of_a_fresh_start(method, fixed):
    def stability(data, k, **settings):
        return overlaps_of(rock.cluster(data, method, n_clusters=k, **fixed, **settings).solution, 3).tolist()

    table, _ = rock.datasets.make_table(150, 4, noise=0.2, random_state=1)
    used = rock.read(table)
    stability(used, 2, sample_size=100)
    assert stability(used, 2) != stability(used, 5) == stability(rock.read(table), 5)
