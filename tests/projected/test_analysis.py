"""The registry's entries, and what the Projected page computes."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import rock
from benchmarks.projected_quality import side_by_side
from rock import RockError
from rock._analysis import projected_profiles as profiles
from rock._cli import main
from rock._plots import projected as plots
from rock._solution.methods import METHODS, PROJECTED
from rock._teaching import projected as lessons
from rock._teaching import review
from rock._teaching.review_noise import noise_experiment
from rock.projected import Harp, error_rate, make_projected, outlier_rate
from tests.projected.tables import repeated, review_set

pytestmark = pytest.mark.filterwarnings("ignore::rock.RockWarning")
PROJECTED_METHODS = [method for method in METHODS.values() if method.family == PROJECTED]
every_method = pytest.mark.parametrize("method", PROJECTED_METHODS, ids=lambda method: method.name)


def as_dataset(table, **choices):
    return rock.read(table.to_csv(index=False).encode(), name="table.csv", **choices)


@pytest.fixture(scope="module")
def two_groups():
    """A bold name, to see that it stays text."""
    table = repeated(["<b>kind", "tone"], (("x", "dark"), 30), (("y", "light"), 10))
    return as_dataset(
        table.assign(height=np.r_[np.linspace(10.05, 11.05, 30), np.linspace(20.05, 21.05, 10)])
    )


@every_method
def test_every_method_runs_from_the_command_line(method, tmp_path, capsys):
    if method.name == "hypergraph":
        pytest.importorskip("mtkahypar")
    table, _ = make_projected("numeric", n_rows=100, n_attributes=5, n_classes=2, relevant=4)
    table.to_csv(file := tmp_path / "table.csv", index=False)
    options = f"--class class --method {method.name} -k 2 --set scale=None --json"
    main(["cluster", str(file), *options.split()])
    printed = json.loads(capsys.readouterr().out)
    labels = rock.cluster(table.drop(columns="class"), method.name, n_clusters=2, scale=None).labels
    assert printed["sizes"] == list(np.bincount(labels[labels >= 0]))


@every_method
def test_every_parameter_has_a_control_that_can_show_its_default(method):
    defaults, declared = method.defaults(), method.parameters()
    assert [name for name in defaults if not declared[name].label] == ["scale"]
    for name, default in defaults.items():
        declared[name].check(name, default)
        assert default is not None or declared[name].unset, name


def test_a_clusters_profile_sets_it_against_all_rows(two_groups):
    run = rock.cluster(two_groups, "harp", n_clusters=2)
    profile = profiles.profile(run.solution, 1).set_index("Attribute")
    assert list(profile.loc["tone"]) == ["light: 100%", "light: 25%", 1, pytest.approx(3**0.5)]
    assert profile.loc["height", "This cluster"] == "20.55 (20.11 to 20.99)"
    kind, _, height = profiles.distributions(run.solution, 1, 3)
    assert kind.shares.to_dict("list") == {"cluster": [0, 1], "all rows": [0.75, 0.25]}
    assert height.shares[height.shares.index > 15].sum().tolist() == pytest.approx([1, 0.25])
    assert profiles.rules(run.solution, 10) is None
    for figure in (
        plots.value_panel(kind, 1),
        plots.relevance_map(*profiles.relevance_map(run.solution, 3)),
    ):
        texts = str(figure.to_dict())
        assert "&lt;b&gt;kind" in texts
        assert "<b>kind" not in texts


def test_a_narrow_heat_map_keeps_each_clusters_strongest_attribute():
    run = rock.cluster(rock.datasets.load("mix2"), "harp", n_clusters=5)
    relevance, selected = profiles.relevance_map(run.solution, 5)
    assert relevance.shape == (5, 5)
    assert all(
        selected.loc[cluster, names[0]] for cluster, names in enumerate(run.estimator.selected_attributes_)
    )


def test_rules_that_label_rows_come_first(two_groups):
    rules = profiles.rules(rock.cluster(two_groups, "clique", n_bins=2).solution, 3)
    assert rules.iloc[:2].to_numpy().tolist() == [
        ["Cluster 0", 30, "<b>kind = x AND tone = dark AND 10.05 ≤ height < 15.55"],
        ["Cluster 1", 10, "<b>kind = y AND tone = light AND 15.55 ≤ height ≤ 21.05"],
    ]
    assert rules.iloc[2, 0] == ""


@pytest.mark.slow
def test_the_reviews_comparison_sets_fresh_figures_beside_the_published():
    shares = []
    with rock.watch_progress(lambda _stage, share: shares.append(share)):
        comparison = review.compare(runs=2, sets=["Num1"])
    assert shares == sorted(shares)
    assert shares[-1] >= 0.9
    table, classes, _ = review_set("Num1")
    labels = Harp(5).fit_predict(table)
    cells = side_by_side(comparison).set_index(["Method", "Run", "Figures"])["Num1"]
    assert (
        cells["HARP", "one run", "ours"] == f"{error_rate(classes, labels):.1f} / {outlier_rate(labels):.1f}"
    )
    assert cells["HARP", "one run", "published"] == "0.8 / 5.0"
    assert cells["ORCLUS, classic", "mean", "published"] == "2.31 / 8.15"
    assert re.fullmatch(r"[\d.]+ / [\d.]+ \(20 clusters\)", cells["FastDOC", "best score", "ours"])
    assert len(cells) == 20


@pytest.mark.slow
def test_noise_defeats_the_baseline_but_not_the_projected_methods():
    table, _ = make_projected(n_rows=150, n_attributes=8, n_classes=3, relevant=4, outliers=0)
    scores = noise_experiment(as_dataset(table, class_column="class"), 3, 100)
    assert list(scores.index) == [0, 25, 50, 100]
    assert scores.loc[100, ["HARP", "PROCLUS"]].min() > scores.loc[100, "Traditional baseline"] + 0.3


def test_noise_without_classes_is_scored_against_the_clean_result(two_groups):
    assert (noise_experiment(two_groups, 2, 1).loc[0] == 1).all()
    with pytest.raises(RockError, match="not to baskets"):
        noise_experiment(replace(two_groups, table=None), 2, 1)


def test_the_lessons_show_what_they_say():
    assert list(lessons.compactness_table().iloc[-1].round(2)) == [0.22, 0.37, 2.01, 1.61]
    assert list(lessons.compactness_outcomes(0.2)["Selects"]) == ["A1, A2", "A3, A4", "A3, A4"]
    assert list(lessons.compactness_outcomes(2.0)["Selects"]) == ["A3, A4"] * 3
    diagnoses = pd.factorize(lessons.medical_table()[lessons.DIAGNOSIS])[0]
    assert error_rate(diagnoses, lessons.medical_clusters(3)) > 0
