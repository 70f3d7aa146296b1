"""Column weights, straight-liners, and level or pattern."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score as ari

import rock
from benchmarks import planted
from rock._cli import main
from rock._export.recipes import python_recipe

SCALE = pd.CategoricalDtype(range(1, 6), ordered=True)


def two_divisions(rows=300, *, scales=True):
    """Eight questions follow one division of the rows, and four follow another."""
    rng = np.random.default_rng(0)
    major, minor = rng.integers(2, size=(2, rows))
    table, columns = {}, {}
    for name, groups, count in (("a", major, 8), ("b", minor, 4)):
        for j in range(count):
            answers = np.rint(rng.normal(2 + 2 * ((groups + j) % 2), 0.8)).clip(1, 5).astype(int)
            table[f"{name}{j}"] = answers if scales else np.array(list("-kpxzc"))[answers]
            columns[f"{name}{j}"] = {"battery": name.upper(), "order": range(1, 6) if scales else ()}
    return pd.DataFrame(table), columns, major, minor


@pytest.mark.parametrize("scales", [True, False])
@pytest.mark.parametrize("method", ["auto", "latent-class", "kmeans", "ward"])
def test_weights_decide_which_division_is_found(method, scales):
    table, columns, major, minor = two_divisions(scales=scales)
    for weights, truth in (({}, major), ({"B": 5}, minor), ({"A": 0.1}, minor)):
        data = rock.read(table, columns=columns, column_weights=weights)
        run = rock.cluster(data, method, n_clusters=2)
        assert ari(truth, run.labels) > 0.7
        assert not run.warnings


@pytest.mark.parametrize("scales", [True, False])
def test_a_weight_of_two_is_asking_twice(scales):
    table, columns, *_ = two_divisions(scales=scales)
    weighted = rock.read(table, columns=columns, column_weights={"b0": 2, "b1": 2})
    twice = rock.read(
        table.assign(c0=table["b0"], c1=table["b1"]),
        columns=columns | {"c0": columns["b0"], "c1": columns["b1"]},
        use=["b0", "b1", "c0", "c1"],
    )
    one, other = (rock.cluster(data, "kmeans", n_clusters=4).labels for data in (weighted, twice))
    assert ari(one, other) > 0.97


def test_more_say_for_one_question_adds_no_clusters():
    table, groups, _ = planted.survey(500)
    run = rock.cluster(rock.read(table, column_weights={"q1": 2}))
    assert run.n_clusters == 3 and ari(groups, run.labels) > 0.85


@pytest.mark.parametrize("method", ["auto", "kmeans"])
def test_weights_are_kept_in_studies_models_and_snippets(method, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table, columns, *_ = two_divisions(scales=method == "auto")
    table.to_csv("survey.csv", index=False)
    data = rock.read("survey.csv", columns=columns, column_weights={"B": 5, "b0": 2})
    assert [data.schema[name].importance for name in ("a0", "b0", "b1")] == [1, 2, 5]
    run = rock.cluster(data, method, n_clusters=2)
    run.save("study.rock")
    rock.save_model(run, "model.json")
    assert rock.load_study("study.rock").solution.dataset.schema == data.schema
    assert rock.load_model("model.json").predict("survey.csv").tolist() == run.labels.tolist()
    assert run.solution.clustering.rule.label(data).tolist() == run.labels.tolist()
    exec(python_recipe(run.solution).code, names := {})
    assert names["data"].schema == data.schema


def test_wrong_weights_are_refused_and_unused_ones_are_told():
    table, columns, *_ = two_divisions(60)
    data = rock.read(table, columns=columns, column_weights={"B": 2})
    for settings in (rock.Settings(), data.settings):
        for weights in ({"nobody": 2}, {"a0": 0}, {"a0": "two"}, ["a0"]):
            with pytest.raises(rock.RockError, match="weight"):
                rock.read(table, settings, column_weights=weights)
    assert any("column weights" in warning for warning in rock.cluster(data, "average").warnings)


def test_the_command_takes_weights_and_says_what_counted(tmp_path, capsys):
    table, _, _, minor = two_divisions()
    table.to_csv(path := tmp_path / "survey.csv", index=False)
    weights = [f"--column-weight=b{j}=6" for j in range(4)]
    main(["cluster", str(path), "-k", "2", "--no-centre", *weights, "-o", str(tmp_path / "out.csv")])
    assert ari(minor, pd.read_csv(tmp_path / "out.csv")["cluster"]) > 0.7
    printed = capsys.readouterr().out
    assert "× 6" in printed and "on level" in printed and "--centre" in printed


def test_straight_liners_are_outliers_here_and_in_new_rows(tmp_path):
    table, groups, _ = planted.survey(500)
    lazy = np.arange(500) < 60
    table.loc[lazy] = np.repeat(np.array(planted.ANSWERS)[2 + np.arange(60) % 3, None], 20, axis=1)
    run = rock.cluster(table)
    assert (run.labels[lazy] == -1).all() and (run.labels[~lazy] >= 0).all()
    assert run.labels.max() == 2 and ari(groups[~lazy], run.labels[~lazy]) > 0.85
    assert any("12%" in warning for warning in run.warnings)
    rock.save_model(run, tmp_path / "model.json")
    new = table[58:62].copy()
    new["q1"] = None
    assert (rock.load_model(tmp_path / "model.json").predict(new) < 0).tolist() == [True, True, False, False]


def test_a_real_floor_stays_a_cluster():
    rng = np.random.default_rng(0)
    well = np.arange(400) < 160
    symptoms = rng.binomial(4, np.where(well, 0.01, 0.55)[:, None], (400, 14)) + 1
    assert (symptoms == 1).all(axis=1).sum() > 70
    labels = rock.cluster(pd.DataFrame(symptoms).add_prefix("q").astype(SCALE), n_clusters=2).labels
    assert labels.min() == 0 and ari(well, labels) > 0.95
