"""What is said of labelled rows is true of these rows."""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import rock
from rock._cli import main


def survey(rows, seed):
    """Three questions tell the groups well, and nine hardly. The first group weighs four times as much."""
    rng = np.random.default_rng(seed)
    groups = rng.integers(3, size=rows)
    answers = {
        f"q{j}": np.where(rng.random(rows) < (0.8 if j < 3 else 0.2), groups, rng.integers(3, size=rows))
        for j in range(12)
    }
    table = pd.DataFrame({name: np.array(["red", "green", "blue"])[codes] for name, codes in answers.items()})
    return table.assign(w=np.where(groups == 0, 2.0, 0.5))


@pytest.fixture(scope="module")
def model_file(tmp_path_factory):
    run = rock.cluster(rock.read(survey(900, 1), weight="w"), n_clusters=3)
    rock.save_model(run, path := tmp_path_factory.mktemp("model") / "model.json")
    return path


@pytest.fixture
def label(model_file, tmp_path, capsys):
    def labelled(*tables, options=("--json",), model=model_file):
        paths = [str(tmp_path / f"{number}.csv") for number in range(len(tables))]
        for table, path in zip(tables, paths, strict=True):
            table.to_csv(path, index=False)
        assert main(["label", str(model), *paths, "-o", str(tmp_path / "out.csv"), *options]) == 0
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in options else printed, pd.read_csv(tmp_path / "out.csv")

    return labelled


@pytest.mark.parametrize("stream", ["--stream", "--no-stream"])
def test_shares_are_weighted_by_the_models_weight(label, stream):
    said, rows = label(survey(400, 2), options=["--json", stream])
    assert said["weighted"]
    assert said["shares"] == pytest.approx(list(rows.groupby("cluster")["w"].sum() / rows["w"].sum()))


def test_shares_are_called_unweighted_where_any_file_has_no_weight(label):
    plain = survey(200, 2).drop(columns="w")
    assert "% unweighted" in label(plain, options=())[0]
    said, rows = label(survey(200, 3), plain)
    assert not said["weighted"]
    assert said["shares"] == pytest.approx(list(rows["cluster"].value_counts(normalize=True).sort_index()))


def test_a_faulty_weight_does_not_stop_predict(model_file):
    model, rows = rock.load_model(model_file), survey(50, 2)
    assert model.predict(rows.assign(w=-1)).tolist() == model.predict(rows).tolist()


@pytest.mark.parametrize("gone", [["q0", "q1", "q2"], ["q0", "q1"], ["q9", "q10", "q11"]])
@pytest.mark.parametrize("are_blank", [False, True])
def test_agreement_is_that_with_the_columns_at_hand(label, gone, are_blank):
    table = survey(1500, 2)
    _, whole = label(table)
    said, part = label(table.assign(**dict.fromkeys(gone, "")) if are_blank else table.drop(columns=gone))
    true = np.average(whole["cluster"] == part["cluster"], weights=table["w"])
    assert said["agreement"] == pytest.approx(true, abs=0.05)


def test_predict_warns_with_the_same_figure(label, model_file):
    table = survey(300, 2).drop(columns=["q0", "q1", "q2"])
    with pytest.warns(rock.RockWarning) as caught:
        rock.load_model(model_file).predict(table)
    assert f"about {label(table)[0]['agreement']:.0%}" in str(caught[-1].message)


def test_a_model_that_cannot_know_quotes_no_figure(label):
    folder = Path(__file__).parents[1] / "output" / "model-format-1"
    table = pd.read_csv(folder / "rows.csv", sep=None, engine="python", dtype=str)
    model = rock.load_model(folder / "likelihood.json")
    gone = next(column.name for column in model.settings.columns if column.role == "category")
    said, _ = label(table.drop(columns=gone), model=folder / "likelihood.json")
    assert said["agreement"] is None and "not known" in said["warnings"][-1]


@pytest.mark.parametrize("refine", [True, False])
def test_refinement_is_advised_only_where_it_was_not_used(refine, tmp_path):
    noise = pd.DataFrame(np.random.default_rng(4).choice(list("abc"), (150, 8))).add_prefix("q")
    run = rock.cluster(noise, "rock", theta=0.3, n_clusters=6, goodness="balanced", refine=refine)
    rock.save_model(run, tmp_path / "model.json")
    model = rock.load_model(tmp_path / "model.json")
    assert model.has_low_agreement and ("refinement" in model.agreement_note) != refine


def test_a_reworded_answer_is_matched_by_its_code(tmp_path):
    codes = survey(300, 1).drop(columns="w").replace({"red": 1, "green": 2, "blue": 3}).astype(float)
    for name, second in (("first.sav", "green"), ("next.sav", "a shade of green")):
        labels = {question: {1: "red", 2: second, 3: "blue"} for question in codes}
        pyreadstat.write_sav(codes, tmp_path / name, variable_value_labels=labels)
    run = rock.cluster(rock.read(tmp_path / "first.sav"), n_clusters=3)
    rock.save_model(run, tmp_path / "model.json")
    assert (
        rock.load_model(tmp_path / "model.json").predict(tmp_path / "next.sav").tolist()
        == run.labels.tolist()
    )


def order_lines(new_from=None):
    """Each customer keeps to one of three aisles. From a line on, the products have new codes."""
    rng = np.random.default_rng(6)
    customers = rng.integers(45, size=900)
    codes = 100 + 10 * (customers % 3) + rng.integers(4, size=900)
    codes[new_from or 900 :] += 500
    amounts = rng.integers(1, 20, 900)
    return pd.DataFrame({"order": np.arange(900), "customer": customers, "item": codes, "amount": amounts})


def aisles(first):
    codes = [first + 10 * aisle + product for aisle in range(3) for product in range(4)]
    return pd.DataFrame({"item": codes, "aisle": np.repeat(["bread", "fruit", "wine"], 4)})


@pytest.mark.parametrize("has_lookup", [True, False])
def test_spend_on_unknown_products_is_said_first(label, tmp_path, has_lookup):
    parts = {f"{part}_column": part for part in ("order", "customer", "item", "amount")}
    data = rock.read(order_lines(), layout="long", items=aisles(100) if has_lookup else None, **parts)
    rock.save_model(run := rock.cluster(data, n_clusters=3), path := tmp_path / "model.json")
    assert label(order_lines(), model=path)[0]["unknown_share"] == 0
    new = order_lines(600)
    said, _ = label(new, model=path)
    assert said["unknown_share"] == pytest.approx(new["amount"][600:].sum() / new["amount"].sum())
    assert said["warnings"][0].startswith(f"{said['unknown_share']:.0%} of the spend")
    if has_lookup:
        aisles(600).to_csv(newer := tmp_path / "newer.csv", index=False)
        said, rows = label(new, options=["--json", "--items", str(newer)], model=path)
        assert (said["unknown_share"], rows["cluster"].tolist()) == (0, run.labels.tolist())
        for lines in (new, tmp_path / "0.csv"):
            with warnings.catch_warnings(action="error"):
                assert rock.load_model(path).predict(lines, items=aisles(600)).tolist() == run.labels.tolist()


def test_a_fuller_lookup_moves_none_of_the_studys_customers(label, tmp_path):
    parts = {f"{part}_column": part for part in ("order", "customer", "item", "amount")}
    data = rock.read(order_lines(), layout="long", items=aisles(100)[:8], **parts)
    rock.save_model(run := rock.cluster(data, n_clusters=3), path := tmp_path / "model.json")
    aisles(100).assign(aisle=["bread"] * 4 + ["fruit"] * 8).to_csv(
        newer := tmp_path / "newer.csv", index=False
    )
    said, rows = label(order_lines(), options=["--json", "--items", str(newer)], model=path)
    assert (said["unknown_share"], rows["cluster"].tolist()) == (0, run.labels.tolist())
