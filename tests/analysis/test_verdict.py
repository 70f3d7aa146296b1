from itertools import product

import numpy as np
import pandas as pd
import pytest

import rock
from rock._analysis import comparison
from rock._cluster.structure import Structure, measure_structure, shuffled
from rock._data.encoding import as_items
from rock.datasets import make_baskets, make_table


def as_dataset(table, **choices):
    return rock.read(table.to_csv(index=False).encode(), header=True, layout="table", **choices)


def shuffled_columns(table):
    rng = np.random.default_rng(7)
    return table.apply(lambda column: rng.permutation(column.to_numpy(object)))


@pytest.mark.parametrize("name", ["votes", pytest.param("mushroom", marks=pytest.mark.slow)])
def test_structure_is_found_and_shuffling_removes_it(name):
    table = rock.datasets.load(name).table
    assert measure_structure(as_items(table)).found
    assert not measure_structure(as_items(shuffled_columns(table))).found


@pytest.mark.slow
def test_the_survey_has_structure_and_car_has_none(shared):
    survey = rock.read(shared / "files" / "gss_spending.csv", class_column="party").table
    assert rock.AutoRock(3).fit(survey).has_structure_
    assert not rock.AutoRock(3).fit(shuffled_columns(survey)).has_structure_
    car = rock.read(shared / "labelled" / "car.csv", class_column="class")
    assert not rock.AutoRock(4).fit(car).has_structure_


def test_a_wide_table_with_few_informative_columns_has_structure():
    table, _ = make_table(200, 3, n_attributes=8, noise=0.4, outliers=0)
    noise = make_table(200, 1, n_attributes=50, noise=1, random_state=1)[0].add_prefix("noise ")
    assert measure_structure(as_items(table.join(noise))).found
    assert not measure_structure(as_items(noise)).found


def test_baskets_that_differ_only_in_size_have_no_structure():
    rng = np.random.default_rng(0)
    baskets = [set(rng.choice(60, size, replace=False)) for size in rng.choice([2, 20], 1500)]
    assert not measure_structure(as_items(baskets)).found
    assert measure_structure(as_items(make_baskets(500, 3)[0])).found


def test_shuffling_keeps_each_value_s_count():
    items = rock.datasets.load("votes").items
    copy = shuffled(items, np.random.default_rng(0))
    assert copy.counts.tolist() == items.counts.tolist()
    assert copy.answered.nnz == copy.matrix.nnz
    assert (copy.matrix != items.matrix).nnz > items.matrix.nnz / 2


def test_a_full_grid_gets_clusters_with_a_warning():
    run = rock.cluster(as_dataset(pd.DataFrame(product("abc", "def", "ghi", "jkl", "mno"))), n_clusters=3)
    assert run.n_clusters == 3
    assert "no more structure" in run.verdict.sentences[0]


def test_a_cluster_of_people_who_skipped_is_named():
    table, _ = make_table(300, 1, noise=0.5, outliers=0)
    table.iloc[:90, 3:] = None
    found = rock.cluster(as_dataset(table), "kmeans", n_clusters=2).verdict
    assert found.cautions[0] == "Cluster 1 mostly reflects skipped questions (missing cells)."
    assert not rock.cluster(rock.datasets.load("votes"), n_clusters=2).verdict.artefacts


def test_clusters_of_large_and_small_baskets_are_named():
    rng = np.random.default_rng(0)
    lines = (
        ",".join(f"i{i}" for i in rng.choice(30, size, replace=False)) for size in rng.choice([2, 22], 200)
    )
    run = rock.cluster(rock.read("\n".join(lines).encode(), layout="baskets"), "kmeans", n_clusters=2)
    assert run.verdict.cautions[0] == "Clusters 0 and 1 mostly reflect basket size."


def test_real_clusters_are_stable_and_arbitrary_ones_are_not():
    real, arbitrary = (as_dataset(make_table(300, 3, noise=noise, outliers=0)[0]) for noise in (0.3, 1))
    assert set(rock.cluster(real, n_clusters=3).stability()["Reading"]) == {"stable"}
    assert "stable" not in set(rock.cluster(arbitrary, n_clusters=3).stability()["Reading"])


def test_a_better_rival_is_named_plainly():
    votes = rock.datasets.load("votes")
    poor, kmeans = rock.cluster(votes, "rock", theta=0.9).solution, rock.cluster(votes, "kmeans").solution
    assert comparison.who_does_better(poor, [kmeans]).startswith(
        "k-means matches the classes better than ROCK"
    )
    assert "tendencies" in comparison.how_far_others_agree(poor, [kmeans])
    board = comparison.scoreboard([poor, kmeans])
    assert board["Adjusted Rand index"].tolist() == [poor.contingency.ari, kmeans.contingency.ari]
    assert board["Fit"][0] < board["Fit"][1]
    unlabelled = rock.datasets.load("votes", class_column=None, ignore=["party"])
    good, blob = (
        rock.cluster(unlabelled, n_clusters=2).solution,
        rock.cluster(unlabelled, "ward", n_clusters=1).solution,
    )
    assert comparison.who_does_better(good, [blob]).startswith("ROCK leads Ward on both measures")
    assert comparison.fit_of(blob) == pytest.approx(0, abs=1e-9)


def test_a_gap_is_not_denied_between_clusters_of_few_rows():
    rng = np.random.default_rng(1)
    answers = rng.normal(size=(70, 1)) + rng.normal(0, 0.6, (70, 20)) > 0
    found = rock.cluster(as_dataset(pd.DataFrame(np.where(answers, "yes", "no"))), n_clusters=2).verdict
    assert found == "continuum"
    assert "so few rows can hide one" in found.headline


def test_a_gain_too_small_to_matter_is_not_called_none_at_all():
    amounts = [Structure(gain, 0.01, 0.002, None, None).amount for gain in (0.02, 0.045, 0.2)]
    assert amounts == ["no more", "hardly more", "more"]
