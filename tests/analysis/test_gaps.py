import json
import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest

import rock
from benchmarks.verdict_sets import FORMS, KINDS, WIDTHS, generate
from rock._analysis.verdict import verdict
from rock._cluster.continuum import Continuum
from rock._cluster.gaps import find_gaps
from rock._data.encoding import as_items
from rock.datasets import make_table


def as_dataset(table, **choices):
    return rock.read(table.to_csv(index=False).encode(), header=True, layout="table", **choices)


def yes_or_no(n_rows, n_columns, loading):
    rng = np.random.default_rng(0)
    hidden = loading * rng.normal(size=(n_rows, 1)) + np.sqrt(1 - loading**2) * rng.normal(
        size=(n_rows, n_columns)
    )
    return pd.DataFrame(np.where(hidden > 0, "yes", "no")).add_prefix("q")


@pytest.fixture(scope="module")
def votes():
    return rock.datasets.load("votes")


@pytest.mark.parametrize(
    "width", [pytest.param(one, marks=() if one == "few" else pytest.mark.slow) for one in WIDTHS]
)
@pytest.mark.parametrize(("kind", "form"), list(product(KINDS, FORMS)))
def test_each_kind_is_told_on_each_form_of_data(kind, form, width):
    run = rock.cluster(generate(kind, form, width, 0), n_clusters=3, sample_size=300)
    assert run.verdict == kind
    assert run.verdict.has_structure == (kind != "none")


@pytest.mark.parametrize("n_columns", [5, 20])
def test_floors_and_ceilings_make_a_valley_but_no_gap(n_columns):
    table = yes_or_no(1500, n_columns, 0.87)
    [border] = find_gaps(as_items(table), ((table == "yes").mean(axis=1) > 0.5).to_numpy(int)).borders
    assert (border.valley < 0.6, border.gap) == (True, False)


def test_one_question_alone_makes_no_gap():
    table = yes_or_no(1500, 5, 0.3)
    assert len(find_gaps(as_items(table), (table["q0"] == "yes").to_numpy(int)).groups) == 1


def test_the_ends_of_a_continuum_are_joined_through_its_middle_even_if_that_is_outliers():
    table = yes_or_no(1000, 30, 0.7)
    thirds = pd.qcut((table == "yes").mean(axis=1), 3, labels=False).to_numpy()
    assert find_gaps(as_items(table), thirds).groups == ((0, 1, 2),)
    assert find_gaps(as_items(table), np.array([0, -1, 1])[thirds]).groups == ((0, 1),)


def test_a_split_of_many_noisy_columns_makes_no_gap():
    noise = as_dataset(make_table(150, 1, n_attributes=200, noise=1)[0])
    assert len(find_gaps(noise.items, rock.cluster(noise, "kmeans").labels).groups) == 1


def test_gaps_between_numbers_survive_their_bins():
    classes = np.repeat([0, 1, 2], 100)
    points = (
        np.random.default_rng(0).normal(size=(300, 3))
        + 7 * np.array([[0, 0, 1], [1, 2, 0], [2, 1, 2]])[classes]
    )
    assert len(find_gaps(as_dataset(pd.DataFrame(points).add_prefix("x")).items, classes).groups) == 3


def test_a_drawn_continuum_keeps_the_skipped_questions_and_the_correlations():
    table = yes_or_no(3000, 6, 0.7)
    items = as_items(table.mask(np.random.default_rng(1).random(table.shape) < 0.1))
    attribute_of, matrix = items.vocabulary.attribute_of, items.matrix.astype(float)
    drawn = Continuum(matrix, attribute_of, (table == "yes").sum(axis=1)).draw(np.random.default_rng(0))
    assert np.array_equal(attribute_of[drawn.indices], attribute_of[matrix.indices])
    assert np.corrcoef(drawn.toarray().T) == pytest.approx(np.corrcoef(matrix.toarray().T), abs=0.07)


def test_the_verdict_says_which_pairs_have_a_gap_by_their_names():
    table, classes = make_table(400, 2, outliers=0)
    run = rock.cluster(as_dataset(table), "kmeans", n_clusters=3)
    homes = [np.bincount(classes[run.labels == number]).argmax() for number in range(3)]
    pairs = {(pair.first, pair.second): pair.gap for pair in run.verdict.gaps.itertuples()}
    assert pairs == {(a, b): homes[a] != homes[b] for a, b in [(0, 1), (0, 2), (1, 2)]}
    [(a, b)] = [pair for pair, gap in pairs.items() if not gap]
    assert f"No clear gap divides Clusters {a} and {b}" in run.verdict.headline
    assert f"“Larks” and Cluster {b}" in run.with_names({a: "Larks"}).verdict.headline
    assert f"“{'xyz'[a]}” and “{'xyz'[b]}”" in verdict(run.solution, list("xyz")).headline


def test_the_verdict_is_its_kind_as_text(votes):
    found = rock.cluster(votes, "rock", theta=0.73).verdict
    assert (found, json.dumps(found), found in {"separate"}) == ("separate", '"separate"', True)
    assert pickle.loads(pickle.dumps(found)).headline == found.headline


def test_a_poor_clustering_does_not_deny_the_groups_in_the_data(votes):
    found = rock.cluster(votes, "rock", theta=0).verdict
    assert (found, found.heading) == ("continuum", "Slices that miss the gaps")
    assert "these clusters do not clearly follow it" in found.headline


def test_a_continuum_is_called_useful():
    assert (
        "still useful segments" in rock.cluster(as_dataset(yes_or_no(300, 8, 0.7)), "kmeans").verdict.headline
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("labelled/breast-wisconsin", "separate"),
        ("labelled/mushroom", "separate"),
        ("labelled/car", "none"),
        ("typed/penguins", "separate"),
        ("typed/divorce", "separate"),
        ("typed/anes-traits", "continuum"),
    ],
)
def test_real_sets(shared, name, kind):
    data = rock.read(shared / f"{name}.csv", class_column="class")
    assert rock.cluster(data, n_clusters=2, sample_size=500).verdict == kind
