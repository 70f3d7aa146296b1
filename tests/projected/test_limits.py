"""Accuracy on the generated sets, always as the mean of five, since single runs vary."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from rock.projected import (
    REVIEW_SETS,
    Clique,
    Doc,
    Enclus,
    FastDoc,
    Harp,
    Hypergraph,
    Mafia,
    Orclus,
    Proclus,
    attribute_scores,
    error_rate,
    outlier_rate,
)
from tests.projected.tables import fit_quietly, review_set

BUILDERS = {
    "harp": lambda n_dims, seed: Harp(5),
    "proclus": lambda n_dims, seed: Proclus(5, n_dims=n_dims, random_state=seed),
    "classic": lambda n_dims, seed: Proclus(5, n_dims=n_dims, variant="classic", random_state=seed),
    "traditional": lambda n_dims, seed: Proclus(5, n_dims="all", variant="classic", random_state=seed),
    "orclus": lambda n_dims, seed: Orclus(5, n_dims=n_dims, random_state=seed),
    "doc": lambda n_dims, seed: Doc(5, random_state=seed),
    "fastdoc": lambda n_dims, seed: FastDoc(random_state=seed),
    "clique": lambda n_dims, seed: Clique(5),
    "enclus": lambda n_dims, seed: Enclus(5),
    "mafia": lambda n_dims, seed: Mafia(5),
    "hypergraph": lambda n_dims, seed: Hypergraph(5),
}
every_set = pytest.mark.parametrize(
    "name", [name if name == "Mix2" else pytest.param(name, marks=pytest.mark.slow) for name in REVIEW_SETS]
)


@cache
def mean_scores(method, name, **changes):
    """Error, outliers and attribute F1."""
    scores = []
    for seed in range(5):
        table, classes, planted = review_set(name, seed, **changes)
        fitted = fit_quietly(BUILDERS[method](REVIEW_SETS[name]["relevant"], seed), table)
        f1 = attribute_scores(classes, fitted.labels_, planted, fitted.selected_attributes_)["f1"]
        scores.append((error_rate(classes, fitted.labels_), outlier_rate(fitted.labels_), f1))
    return np.mean(scores, axis=0)


@every_set
def test_harp(name):
    error, outliers, f1 = mean_scores("harp", name)
    assert error <= (0.5 if name.endswith("1") else 2)
    assert 3 <= outliers <= 10
    assert f1 >= 0.95


@every_set
@pytest.mark.slow
def test_harp_on_noisier_sets(name):
    error, outliers, _ = mean_scores("harp", name, noise=0.15, levels=4, sd=(0.05, 0.10))
    assert error <= 6
    assert outliers <= 12


def test_harp_on_votes(shared):
    votes = pd.read_csv(shared / "files" / "house-votes-84.data", header=None, na_values="?")
    parties = votes.pop(0)
    labels = Harp(2).fit_predict(votes)
    assert error_rate(parties, labels) <= 12
    assert outlier_rate(labels) <= 12
    labels = Harp(2, outlier_cut=None).fit_predict(votes)
    assert error_rate(parties, labels) <= 15
    assert list(np.flatnonzero(labels < 0)) == [248]  # The member who cast no vote.


@every_set
def test_improved_proclus(name):
    error, outliers, f1 = mean_scores("proclus", name)
    assert error <= (1 if name.endswith("1") else 3)
    assert 3 <= outliers <= 8
    assert f1 >= 0.95


@every_set
@pytest.mark.slow
def test_classic_proclus(name):
    assert mean_scores("classic", name)[0] <= 8


@pytest.mark.parametrize("name", ["Mix2", "Num2"])
@pytest.mark.slow
def test_selecting_attributes_beats_using_all(name):
    assert mean_scores("classic", name)[0] < mean_scores("traditional", name)[0]


@pytest.mark.slow
def test_orclus():
    assert mean_scores("orclus", "Num1")[0] <= 18


@every_set
@pytest.mark.parametrize(("method", "most_error", "most_outliers"), [("doc", 2, 45), ("fastdoc", 6, 16)])
def test_box_methods(name, method, most_error, most_outliers):
    error, outliers, _ = mean_scores(method, name)
    assert error <= most_error
    assert outliers <= most_outliers


@pytest.mark.parametrize("method", ["clique", "enclus", "mafia"])
@pytest.mark.slow
def test_grid_methods(method):
    error, outliers, _ = mean_scores(method, "Cat1")
    assert error + outliers <= 15


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Cat1", "Cat2"])
def test_hypergraph(name):
    pytest.importorskip("mtkahypar")
    assert mean_scores("hypergraph", name)[0] <= 8
