"""Weights are sampling weights unless they are called counts, for every method and every figure."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import rock
from rock._cli import main
from rock.datasets import make_table


def survey(n=300, noise=0.55, seed=0):
    table, groups = make_table(n, 3, n_attributes=12, noise=noise, outliers=0, random_state=seed)
    return table.assign(truth=[f"group {group}" for group in groups])


def weighted(table, weights, **choices):
    return rock.read(table.assign(w=weights), class_column="truth", columns={"w": "weight"}, **choices)


def uneven(n, seed=1):
    return np.random.default_rng(seed).lognormal(0, 0.7, n).clip(0.1)


def test_rounding_weights_changes_neither_k_nor_the_fit():
    table, weights = survey(500, noise=0.45), uneven(500)
    weights[0] = 0.1  # So that all rounded weights are whole multiples of the smallest.
    tables = [
        rock.sweep(weighted(table, own), "auto", [3])
        for own in (weights, weights.round(1), (10 * weights).round())
    ]
    assert [each.attrs["suggested_k"] for each in tables] == [3, 3, 3]
    for figure in ("fit", "clarity", "stability", "ari"):
        assert [each[figure][0] for each in tables] == pytest.approx([tables[0][figure][0]] * 3, abs=0.02)


def test_whole_weights_find_no_fit_in_noise():
    weights = np.random.default_rng(1).integers(1, 30, 300)
    assert rock.sweep(weighted(survey(noise=1), weights), "auto", [4])["fit"][0] < 0.3


@pytest.mark.parametrize("method", ["auto", "kmeans", "ward", "average", "centroid"])
def test_the_scale_of_weights_changes_no_figure(method):
    first, *others = (
        rock.cluster(weighted(survey(150), uneven(150) * scale), method, n_clusters=3)
        for scale in (1, 1000, 0.001)
    )
    for other in others:
        assert other.labels.tolist() == first.labels.tolist()
        assert (other.verdict.sentences, other.warnings) == (first.verdict.sentences, first.warnings)
        assert other.solution.contingency.ari == pytest.approx(first.solution.contingency.ari)
        if method == "auto":
            assert other.probabilities == pytest.approx(first.probabilities)
            assert other.stability()["Stability"].tolist() == first.stability()["Stability"].tolist()


@pytest.mark.parametrize(
    ("method", "parameters"),
    [
        ("auto", {}),
        ("auto", {"sample_size": 200}),
        ("rock", {"n_clusters": 3, "theta": 0.3, "goodness": "balanced"}),
        *((rival, {"n_clusters": 3}) for rival in ("kmeans", "ward", "average", "centroid", "single")),
    ],
)
def test_counts_give_the_result_of_the_repeated_rows(method, parameters):
    table, counts = survey(120, noise=0.4), np.random.default_rng(1).integers(1, 6, 120)
    rows = np.repeat(np.arange(120), counts)
    counted = rock.cluster(weighted(table, counts, weight_is_count=True), method, **parameters)
    repeated = rock.cluster(rock.read(table.iloc[rows], class_column="truth"), method, **parameters)
    assert counted.labels[rows].tolist() == repeated.labels.tolist()
    assert counted.verdict.figures == repeated.verdict.figures
    assert counted.verdict.headline == repeated.verdict.headline
    for figure in ("ari", "purity", "share_clustered", "largest_share"):
        assert getattr(counted.solution.contingency, figure) == pytest.approx(
            getattr(repeated.solution.contingency, figure)
        )


def test_an_estimator_can_be_told_that_its_weights_are_counts():
    table, counts = survey(80).drop(columns="truth"), np.random.default_rng(1).integers(0, 6, 80)
    rows = np.repeat(np.arange(80), counts)
    model = rock.AutoRock().fit(table, sample_weight=counts, weights_are_counts=True)
    repeated = rock.AutoRock().fit(table.iloc[rows])
    assert model.predict_proba(table) == pytest.approx(repeated.predict_proba(table))
    assert model.recut(4).labels_[rows].tolist() == repeated.recut(4).labels_.tolist()
    with pytest.raises(rock.RockError, match="Give that too"):
        rock.AutoRock().fit(table, weights_are_counts=True)
    with pytest.raises(rock.RockError, match="add up to 1,"):
        rock.AutoRock().fit(table, sample_weight=np.full(80, 1 / 80), weights_are_counts=True)


def test_a_few_lines_can_count_a_whole_country():
    table = pd.DataFrame([list("aaaa"), list("aaab"), list("cccc"), list("cccd")])
    model = rock.AutoRock(2, sample_size=500)
    labels = model.fit_predict(table, sample_weight=[1e8, 1e8, 3e8, 2e8], weights_are_counts=True)
    assert labels.tolist() == [1, 1, 0, 0]


def test_the_copies_of_a_row_keep_one_label():
    table = pd.DataFrame([list("aa"), list("aa"), list("bb")])
    with pytest.warns(rock.RockWarning, match="not 3"):
        model = rock.Centroid(3, min_cluster_size=1).fit(
            table, sample_weight=[9, 9, 5], weights_are_counts=True
        )
    assert model.labels_.tolist() == model.predict(table).tolist() == [0, 0, 1]


def test_shares_and_scores_are_weighted():
    table, weights = survey(), uneven(300)
    run = rock.cluster(weighted(table, weights), "rock", n_clusters=3, theta=0.35, goodness="balanced")
    labels, classes, scores = run.labels, table["truth"].to_numpy(), run.solution.contingency
    cells = pd.crosstab(labels, classes, weights, aggfunc="sum").fillna(0).drop(index=-1)
    assert scores.share_clustered == pytest.approx(weights[labels >= 0].sum() / weights.sum())
    assert scores.largest_share == pytest.approx(cells.sum(axis=1).max() / weights.sum())
    assert scores.purity == pytest.approx(cells.max(axis=1).sum() / cells.sum(axis=None))
    pairs = np.triu(np.outer(weights, weights), 1)
    together, alike = labels[:, None] == labels, classes[:, None] == classes
    both, first, second = (pairs[each].sum() for each in (together & alike, together, alike))
    chance = first * second / pairs.sum()
    assert scores.ari == pytest.approx((both - chance) / ((first + second) / 2 - chance))
    assert scores.rows == 300


@pytest.mark.parametrize("method", ["ward", "average", "centroid"])
def test_weighted_linkage_is_that_of_repeated_rows(method):
    rng = np.random.default_rng(2)
    # Long baskets of many sizes, so that few distances tie.
    lines = [",".join(f"i{i}" for i in rng.choice(900, rng.integers(80, 700), False)) for _ in range(30)]
    weights = rng.integers(1, 6, 30)
    rows, data = np.repeat(np.arange(30), weights), rock.read("\n".join(lines).encode(), layout="baskets")
    model = rock.cluster(data, method, min_cluster_size=1).estimator
    for k in (3, 8, 15):
        found = model.set_params(n_clusters=k).fit_predict(data, sample_weight=weights)
        assert adjusted_rand_score(found[rows], model.fit_predict(data.items.take(rows))) == 1


@pytest.mark.parametrize("method", ["kmeans", "ward"])
def test_weights_decide_which_groups_a_method_keeps_apart(method):
    table = survey(noise=0.25)
    for light in table["truth"].unique():
        heavy = (table["truth"] != light).to_numpy()
        run = rock.cluster(weighted(table, np.where(heavy, 1.3, 0.02)), method, n_clusters=2)
        assert adjusted_rand_score(table["truth"][heavy], run.labels[heavy]) > 0.85


def test_the_centroid_baseline_drops_outliers_under_weights_too():
    table, nearly_even = survey(90).drop(columns="truth"), 1 + uneven(90) / 100
    model = rock.Centroid(1, drop_outliers=True, min_cluster_size=1).fit(table, sample_weight=nearly_even)
    alone = np.bincount(model.history_.roots(60), minlength=90) == 1
    assert sorted(model.history_rows_[alone]) == np.flatnonzero(model.labels_ < 0).tolist() != []


def test_a_projected_result_says_that_weights_did_not_shape_it():
    table = survey(100)
    with_weights, plain = weighted(table, uneven(100)), rock.read(table, class_column="truth")
    for data, count in ((with_weights, 1), (plain, 0)):
        warnings = rock.cluster(data, "harp", n_clusters=3).warnings
        assert sum("weights do not shape" in warning for warning in warnings) == count


@pytest.mark.parametrize("meaning", [[], ["--weight-is-count"]])
def test_a_streamed_file_gets_the_weighted_figures_of_the_whole(meaning, tmp_path, capsys):
    table = survey(900)
    smallest = table["truth"] == table["truth"].value_counts().idxmin()
    table.assign(w=np.where(smallest, 9, 1 + table.index % 2)).to_csv(tmp_path / "in.csv", index=False)
    options = ["--class", "truth", "--weight", "w", "-k", "3", "--sample-size", "300", "--json", *meaning]
    printed = []
    for way in ([], ["--stream"]):
        assert main(["cluster", str(tmp_path / "in.csv"), *options, *way]) == 0
        printed.append(json.loads(capsys.readouterr().out))
    for key in ("sizes", "shares", "purity", "ari"):
        assert printed[1][key] == pytest.approx(printed[0][key])
