"""The verdict and the advice are about the clusters shown, and not only about the data."""

import numpy as np
import pandas as pd
import pytest

import rock
from rock.projected import make_projected


@pytest.mark.parametrize(
    ("method", "parameters", "kind", "heading"),
    [
        ("rock", {"theta": 0.73}, "separate", "Separate groups"),
        ("rock", {"theta": 0}, "continuum", "Slices that miss the gaps"),
        ("rock", {"theta": 0.5, "min_cluster_size": 1}, "none", "No division"),
        ("rock", {"theta": 1, "min_cluster_size": 100}, "none", "No division"),
        ("auto", {"n_clusters": 1}, "none", "No division"),
        ("auto", {"n_clusters": 4}, "separate", "Partly separate groups"),
    ],
)
def test_one_data_set_gets_the_verdict_of_each_result(method, parameters, kind, heading):
    found = rock.cluster(rock.datasets.load("votes"), method, **parameters).verdict
    assert (found, found.heading, found.has_structure) == (kind, heading, True)


def test_one_cluster_apart_does_not_make_the_others_separate():
    rng = np.random.default_rng(1)
    traits = rng.normal(size=(900, 2))[:, np.arange(12) % 2]
    cells = np.digitize(0.8 * traits + 0.6 * rng.normal(size=(900, 12)), [-1, 0, 1])
    cells[:90] = rng.integers(4, 6, (90, 12))
    found = rock.cluster(pd.DataFrame(np.array(list("kcpwxz"))[cells]).add_prefix("q"), n_clusters=8).verdict
    assert (found, found.heading) == ("continuum", "Mostly slices of a continuum")
    assert found.gaps["gap"].sum() == 7


@pytest.mark.parametrize("shape", [(200, 10), (60, 150)])
@pytest.mark.parametrize("method", ["harp", "proclus"])
def test_random_letters_have_no_projected_structure(shape, method):
    table = pd.DataFrame(np.random.default_rng(1).choice(list("abcd"), shape)).add_prefix("q")
    assert rock.cluster(table, method, n_clusters=2).verdict.heading == "No structure"


def test_projected_clusters_are_judged_on_their_own_attributes():
    table, _ = make_projected("numeric", relevant=4, n_attributes=60)
    assert rock.cluster(table.drop(columns="class"), "harp", n_clusters=5).verdict == "separate"


def test_clusters_on_few_of_very_many_columns_have_structure():
    rng = np.random.default_rng(2)
    cells = rng.choice(list("abcdef"), (120, 300))
    cells[:60, :5], cells[60:, 5:10] = "a", "b"
    run = rock.cluster(pd.DataFrame(cells).add_prefix("q"), "proclus", n_clusters=2, n_dims=5)
    assert run.verdict == "separate"


def test_a_projected_continuum_is_not_called_separate():
    rng = np.random.default_rng(1)
    cells = rng.normal(size=(600, 20))
    cells[:, :6] += 1.5 * rng.normal(size=(600, 1))
    assert rock.cluster(pd.DataFrame(cells).add_prefix("x"), "harp", n_clusters=3).verdict == "continuum"


def test_a_refined_result_is_not_told_to_refine():
    table, _ = rock.datasets.make_table(300, 2, noise=0.1, outliers=0.7)
    run = rock.cluster(table, "rock", n_clusters=2, theta=0.6, refine=True)
    assert run.warnings[-1].startswith("Most rows are outliers")
    assert "or refinement" not in run.warnings[-1]
