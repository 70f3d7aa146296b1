"""A saved model tells nobody's words, and still labels the study's rows as they were shown."""

import io

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import rock

ROWS = 150
GROUPS = np.arange(ROWS) % 3

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def survey():
    """Every text that must not reach a model has ``zq`` in it."""
    rng = np.random.default_rng(2)

    def answers(values):
        return np.array(values, object)[np.where(rng.random(ROWS) < 0.75, GROUPS, rng.integers(3, size=ROWS))]

    table = pd.DataFrame({f"q{j}": answers(["tea", "coffee", "water"]) for j in range(5)})
    table = table.assign(
        id=[f"zq{row}" for row in range(ROWS)],
        brands=answers(["acme, bolt", "bolt, crux", "crux, acme, dune"]),
        age=(20 + 15 * GROUPS + rng.integers(25, size=ROWS)).astype(str),
        town=answers(["zq north", "zq south", "ZQ North"]),
        mood=answers(["zq low", "zq mid", "zq high"]),
        income=rng.choice([731_001, 731_002, 731_003], ROWS) + 1000 * np.arange(ROWS),
        note=answers(["zq a", "zq b", "zq c"]),
    )
    table.loc[:17, "q0"] = [
        f"my zq aunt {row // 2}".upper() if row % 2 else f"my zq aunt {row // 2}" for row in range(18)
    ]
    table.loc[20:21, "q1"] = ["zq renamed", "zq blanked"]
    table.loc[30:31, "brands"] = ["acme, zq corner shop", "bolt, Zq stall, by the zq pier"]
    table.loc[40, "age"] = "ask zq"
    return table


def read(table, **choices):
    columns = {
        "q0": "category",
        "q1": {"rename": {"zq renamed": "tea"}, "missing": ["zq blanked"]},
        "brands": {"role": "multi-select", "separator": ","},
        "mood": {"order": ["zq low", "zq mid", "zq high"], "label": "zq wording"},
        "income": {"edges": [777_777]},
    }
    uses = {"hold_back": ["mood", "income"], "ignore": ["note"], "class_column": "town", "id_column": "id"}
    return rock.read(table.to_csv(index=False).encode(), header=True, columns=columns, **uses, **choices)


def saved(run, folder):
    rock.save_model(run, path := folder / "model.json")
    text = path.read_text().lower()
    assert "zq" not in text and "777777" not in text
    return rock.load_model(path)


ALIKE = pd.DataFrame(np.eye(2) / 2 + 0.5, *[["tea", "coffee"]] * 2)


@pytest.mark.parametrize(
    ("method", "parameters", "choices"),
    [
        ("auto", {}, {}),
        ("auto", {}, {"missing_cells": "value"}),
        ("rock", {"theta": 0.4}, {}),
        ("rock", {"theta": 0.4, "sample_size": 90}, {}),
        ("rock", {"theta": 0.4, "sample_size": 90, "similarity": "ordered"}, {}),
        ("rock", {"theta": 0.4, "sample_size": 90, "similarity": {"q0": ALIKE}}, {}),
        ("single", {}, {}),
        ("kmeans", {}, {}),
        ("harp", {}, {}),
        ("proclus", {"n_dims": 3}, {}),
    ],
)
def test_no_rule_holds_a_rare_or_set_aside_value(method, parameters, choices, tmp_path):
    run = rock.cluster(read(table := survey(), **choices), method, n_clusters=3, **parameters)
    model = saved(run, tmp_path)
    table.to_csv(path := tmp_path / "rows.csv", index=False)
    for rows in (path, table, run.dataset):
        assert model.predict(rows).tolist() == run.labels.tolist()


@pytest.mark.parametrize("layout", ["baskets", "long"])
def test_a_rare_item_still_counts(layout, tmp_path):
    baskets = [
        [f"{'abc'[group]}{j}" for j in range(3)] + [f"zq item {row % 51}"] for row, group in enumerate(GROUPS)
    ]
    lines = [f"{order},{item}" for order, basket in enumerate(baskets) for item in basket]
    lines = ["order,item", *lines] if layout == "long" else map(",".join, baskets)
    run = rock.cluster(rock.read("\n".join(lines).encode(), layout=layout), "kmeans", n_clusters=3)
    model = saved(run, tmp_path)
    assert model.predict(baskets).tolist() == run.labels.tolist()
    assert model.predict([[f"ZQ Item {row}"] for row in range(3)]).tolist() == run.labels[:3].tolist()


def test_value_labels_that_are_one_persons_words(tmp_path):
    codes = pd.DataFrame({f"q{j}": GROUPS + 1.0 for j in range(3)})
    codes.loc[:2, "q0"] = [4, 5, 6]
    labels = {1: "tea", 2: "coffee", 3: "water"} | {code: f"zq {code}" for code in range(4, 9)}
    path = tmp_path / "survey.sav"
    pyreadstat.write_sav(
        codes, path, variable_value_labels={"q0": labels}, variable_measure={"q0": "nominal"}
    )
    run = rock.cluster(rock.read(path), "kmeans", n_clusters=3)
    model = saved(run, tmp_path)
    for rows in (path, pd.read_csv(io.StringIO(codes.astype(int).to_csv(index=False)))):
        assert model.predict(rows).tolist() == run.labels.tolist()


def test_a_personal_column_that_the_user_clusters_is_neither_stored_nor_asked(tmp_path):
    table = survey().assign(email=[f"zq.person{row % 15}@example.org" for row in range(ROWS)])
    run = rock.cluster(read(table, use=["email"]), n_clusters=3)
    assert "email" in run.dataset.items.vocabulary.attributes
    assert saved(run, tmp_path).predict(table).tolist() == run.labels.tolist()
    assert "email" not in run.typing_tool(tmp_path / "tool.xlsx", questions=6).questions


def test_series_keep_the_column_that_names_their_steps(tmp_path):
    moves = np.random.default_rng(0).choice([-1, 1], (40, 3))
    prices = {f"fund {j}": 100 + j + np.cumsum(moves[:, j % 3]) for j in range(12)}
    pd.DataFrame({"day": pd.date_range("2024-01-01", periods=40)} | prices).to_csv(
        path := tmp_path / "p.csv", index=False
    )
    run = rock.cluster(rock.read(path, layout="series"), "ward", n_clusters=3)
    assert saved(run, tmp_path).predict(path).tolist() == run.labels.tolist()
