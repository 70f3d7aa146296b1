import json

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import rock
from rock._analysis import by_k, comparison
from rock._analysis.by_k import search_for, why_this_k
from rock._analysis.likelihood_score import fit_score
from rock._cluster import search
from rock._cluster.scores import Scoring
from rock.datasets import make_table


def as_dataset(table, **choices):
    return rock.read(table.to_csv(index=False).encode(), header=True, layout="table", **choices)


@pytest.fixture(scope="module")
def three_groups():
    table, classes = make_table(240, 3, n_attributes=10, outliers=0)
    return table.assign(group=classes, w=np.where(classes == 2, 6, 1))


@pytest.fixture(scope="module")
def data(three_groups):
    return as_dataset(three_groups, class_column="group", ignore=["w"])


def test_every_line_is_the_automatic_run_of_its_k(data):
    table = rock.sweep(data, "auto", range(2, 6))
    assert table["k"].tolist() == [2, 3, 4, 5]
    for line in table.itertuples():
        run = rock.cluster(data, n_clusters=line.k)
        assert (line.theta, line.ari, line.smallest_rows) == (
            run.estimator.best_params_["theta"],
            run.solution.contingency.ari,
            run.solution.contingency.sizes.min(),
        )
        assert line.fit == fit_score(data.items, run.labels)
        assert line.smallest_share == line.smallest_rows / 240


def test_the_suggested_k_is_the_one_that_automatic_uses_and_the_most_stable(data):
    table = rock.sweep(data, "auto", [3, 6]).set_index("k")
    assert table["suggested"].tolist() == [True, False]
    assert table.attrs["suggested_k"] == rock.cluster(data).n_clusters == 3
    assert table["reason"].tolist() == [table.attrs["reason"], ""]
    assert table["stability"][3] > 0.95 > 0.75 > table["stability"][6]
    assert table["clarity"][3] > table["clarity"][6]


def test_a_suggestion_outside_the_range_is_still_given(data):
    table = rock.sweep(data, "auto", [5])
    assert (table["suggested"].tolist(), table.attrs["suggested_k"]) == ([False], 3)


@pytest.mark.parametrize("refine", [True, False])
def test_clusters_of_random_rows_are_not_stable(refine):
    noise, _ = make_table(200, 1, n_attributes=10, noise=1)
    assert rock.sweep(noise, "auto", [3], refine=refine)["stability"].item() < 0.6


def test_the_smallest_cluster_is_that_of_least_weight(three_groups):
    weighted = as_dataset(three_groups, class_column="group", columns={"w": "weight"})
    [line] = rock.sweep(weighted, "auto", [3]).itertuples()
    by_cluster = three_groups["w"].groupby(rock.cluster(weighted, n_clusters=3).labels)
    assert line.smallest_share == pytest.approx(by_cluster.sum().min() / three_groups["w"].sum())
    assert line.smallest_rows == by_cluster.size()[by_cluster.sum().idxmin()] > by_cluster.size().min()


def test_a_report_on_very_many_cells_fits_only_its_own_k_and_the_suggested(three_groups, monkeypatch):
    monkeypatch.setattr(by_k, "_MOST_CELLS_FOR_USUAL_COUNTS", 100)
    run = rock.cluster(as_dataset(three_groups[::2], ignore=["w", "group"]), n_clusters=5)
    assert why_this_k(run.solution).table["k"].tolist() == [3, 5]


def test_runs_of_every_k_share_one_table_and_merge_nothing_again(three_groups, monkeypatch):
    run = rock.cluster(as_dataset(three_groups[::2], ignore=["w", "group"]))
    monkeypatch.delattr(search.Search, "__init__")
    found, other = why_this_k(run.solution), run.recut(4).solution
    assert search_for(other) is search_for(run.solution)
    assert found.suggested == run.n_clusters
    assert why_this_k(other).reason.startswith("This result has 4 clusters, and the data suggests")
    assert found.readable()["k"].tolist()[:3] == ["2", "3 (suggested)", "4"]


@pytest.mark.parametrize(
    ("arguments", "parameters", "cause"),
    [
        (("automatic",), {}, 'or "auto"'),
        (("auto", []), {}, "values of k"),
        (("auto", [0]), {}, "n_clusters"),
        (("auto", [2]), {"goodness": "paper"}, "take no goodness"),
    ],
)
def test_a_wrong_request_is_refused(data, arguments, parameters, cause):
    with pytest.raises(rock.RockError, match=cause):
        rock.sweep(data, *arguments, **parameters)


def test_the_command_line_prints_the_table_and_the_reason(three_groups, tmp_path, capsys):
    from rock._cli import main

    three_groups.drop(columns=["w", "group"]).to_csv(path := tmp_path / "rows.csv", index=False)
    arguments = ["sweep", str(path), "--theta", "auto", "-k", "2:4:1"]
    main([*arguments, "--json"])
    printed = json.loads(capsys.readouterr().out)
    assert [(line["k"], line["suggested"]) for line in printed["runs"]] == [(2, False), (3, True), (4, False)]
    main(arguments)
    text = capsys.readouterr().out
    assert "3 (suggested)" in text
    assert f"Suggested: {printed['reason']}" in text


def test_a_sweep_takes_distances_a_function_and_a_matrix():
    points = np.random.default_rng(0).normal(size=(40, 2)) + np.repeat([[0], [12]], 20, axis=0)
    alike = np.exp(-cdist(points, points) / 10)
    for data, similarity in [
        (points, "l2"),
        (pd.DataFrame(points), "l1"),
        (alike, "precomputed"),
        (points, lambda a, b: np.exp(-np.linalg.norm(a - b) / 10)),
    ]:
        table = rock.sweep(data, [0.7], [2, 99], similarity=similarity)
        assert table[["k", "clusters", "largest_share"]].to_numpy().tolist() == [[2, 2, 0.5]]
        assert table["fit"].isna().all()


def test_variance_explained_is_that_of_weighted_scores_and_items():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"a": rng.integers(1, 6, 90), "b": rng.choice(list("xyz"), 90), "w": rng.integers(1, 4, 90)}
    )
    columns = {"a": {"role": "category", "order": list("12345")}, "w": "weight"}
    run = rock.cluster(as_dataset(table, columns=columns), "ward", n_clusters=3)
    rows = table.assign(cluster=run.labels).loc[table.index.repeat(table["w"])].reset_index()
    features = pd.get_dummies(rows["b"], dtype=float).assign(a=rows["a"] / rows["a"].std(ddof=0))
    between = features.groupby(rows["cluster"]).transform("mean").var(ddof=0).sum()
    assert comparison.variance_explained(run.solution) == pytest.approx(between / features.var(ddof=0).sum())


def test_a_lead_on_the_score_that_rock_aims_at_is_no_lead(monkeypatch):
    unlabelled = rock.datasets.load("votes", class_column=None, ignore=["party"])
    ours, theirs = (
        rock.cluster(unlabelled, n_clusters=2).solution,
        rock.cluster(unlabelled, "kmeans").solution,
    )
    monkeypatch.setattr(comparison, "fit_of", lambda run: 9.0 if run is ours else 1.0)
    assert comparison.who_does_better(ours, [theirs]).startswith("Neither ROCK nor k-means")


def test_latent_classes_are_no_second_opinion_on_refined_clusters(data):
    ours, same, other = (
        rock.cluster(data, name, n_clusters=3).solution for name in ("auto", "latent-class", "single")
    )
    alone = comparison.how_far_others_agree(ours, [other])
    assert (
        comparison.how_far_others_agree(ours, [same, other])
        == alone
        != comparison.how_far_others_agree(ours, [same])
    )


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["categorical", "gaussian_diag"])
def test_information_criteria_are_those_of_stepmix(kind):
    """StepMix fits by plain maximum likelihood, so the prior here costs a fraction of a point."""
    stepmix = pytest.importorskip("stepmix")
    rng = np.random.default_rng(0)
    groups = rng.integers(3, size=1500)
    if kind == "categorical":
        chances = rng.dirichlet([2, 2, 2], (3, 8))
        cells = (rng.random((1500, 8, 1)) > chances[groups].cumsum(axis=2)).sum(axis=2)
        data, tolerance = pd.DataFrame(np.array(list("kpx"))[cells]).add_prefix("q"), 1e-4
    else:
        data = pd.DataFrame(rng.normal(size=(3, 6))[groups] + rng.normal(size=(1500, 6))).add_prefix("x")
        items = rock.read(data).items
        cells, tolerance = Scoring.of(items).values(items), 0.02
    options = {"centre": False, "factors": 0}
    for line in rock.sweep(data, "auto", [2, 3], **options).itertuples():
        theirs = stepmix.StepMix(line.k, measurement=kind, n_init=1, random_state=0, progress_bar=0).fit(
            cells
        )
        assert line.n_parameters == theirs.n_parameters
        assert [line.log_likelihood, line.bic, line.aic] == pytest.approx(
            [1500 * theirs.score(cells), theirs.bic(cells), theirs.aic(cells)], rel=tolerance
        )
        assert line.entropy == pytest.approx(theirs.relative_entropy(cells), abs=0.02)
