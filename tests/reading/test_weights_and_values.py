"""Weights, ids, codes, and cells that only look like something else."""

import json
from itertools import combinations

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import rock
from rock import RockError, Settings, read
from rock._cli import main
from rock._data.encoding import held_back_items
from tests.reading.samples import csv, item_sets, roles

RNG = np.random.default_rng(0)
ROWS = 40
AROUND_ONE = RNG.uniform(0.3, 2, ROWS).round(4)


def content(**columns):
    rows = len(next(iter(columns.values())))
    columns |= {"drink": ["tea", "coffee"] * rows, "pet": ["cat", "dog", "dog", "dog", "cat"] * rows}
    return csv([list(columns), *zip(*columns.values(), strict=False)], "\t")


def answers(cells):
    return {value for value, _ in read(content(q=cells), layout="table").columns[0].distribution}


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("weight", AROUND_ONE, "weight"),
        ("WT_final", AROUND_ONE, "weight"),
        ("pweight", AROUND_ONE * 2500, "weight"),
        ("weight", AROUND_ONE * 7000, "weight"),
        ("weight_kg", AROUND_ONE, "number"),
        ("ratio", AROUND_ONE, "number"),
        ("weight", ["", *AROUND_ONE[1:]], "weight"),
        ("uid", RNG.permutation(9000)[:ROWS] + 1000, "left out"),
        ("joined", 45300 + RNG.integers(300, size=ROWS), "left out"),
        ("salary", 45300 + RNG.integers(300, size=ROWS), "number"),
        ("hours", [*range(2, 41), "05"], "number"),
        ("branch", [f"{7 * (row % 15):03}" for row in range(ROWS)], "category"),
        (
            "pay",
            [*(30000 + 5000 * (row % 13) for row in range(35)), "50,000", "80,000", 50, "000", "50k"],
            "number",
        ),
        ("mark", ["1,5", "2,5", "3,5", "4,5", "1", "2", "3", "4", "5", "2"] * 4, "number"),
    ],
)
def test_name_and_values_decide_together(name, values, role):
    assert roles(read(content(**{name: values}), layout="table"))[name] == role


def test_unnamed_numbers_that_all_differ_are_questioned():
    notes = read(content(ref=RNG.permutation(9000)[:ROWS] + 1000)).notes
    assert [note.facts.column for note in notes if note.kind == "possible id"] == ["ref"]


def test_weight_held_back_and_id_by_argument_and_by_flag(tmp_path, capsys):
    data = content(town=["a", "b"] * 20, w=[1, 2, 0, 3] * 10, weight=AROUND_ONE, age=range(20, 100, 2))
    (file := tmp_path / "s.csv").write_bytes(data)
    expected = {"town": "left out", "w": "weight", "weight": "left out", "age": "held back"}
    for settings in (Settings(), read(data).settings):
        dataset = read(data, settings, weight="w", hold_back="age", id_column=1)
        assert roles(dataset).items() >= expected.items()
        assert (dataset.weights[:4].tolist(), list(dataset.row_names[:2])) == ([1, 2, 0, 3], ["a", "b"])
    assert main(["inspect", str(file), "--weight", "w", "--hold-back", "age", "--id", "town", "--json"]) == 0
    assert {c["name"]: c["role"] for c in json.loads(capsys.readouterr().out)["columns"]} == roles(dataset)
    for choices in ({"ignore": "weight"}, {"weight": None}, {"columns": {"weight": "number"}}):
        assert read(data, read(data).settings, **choices).weights is None


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, -1, 2], "line 3"),
        ([1, 2, "heavy"], "line 4"),
        ([0] * 3, "0 in every row"),
    ],
)
def test_bad_weights_are_refused(weights, message):
    with pytest.raises(RockError, match=message):
        read(content(w=weights), weight="w")


def test_orders_and_baskets_have_weights_too():
    orders = read(b"order,item,w\n1,tea,2\n1,jam,2\n2,tea,0.5\n2,egg,0.5\n", layout="long", weight="w")
    baskets = read(b"2,tea,jam\n0.5,tea\n", layout="baskets", header=False, weight=1)
    assert orders.weights.tolist() == baskets.weights.tolist() == [2, 0.5]
    assert item_sets(baskets) == [{"tea", "jam"}, {"tea"}]


@pytest.mark.parametrize("new", [b"drink,pet\ntea,cat\n", b"weight,drink,pet\n,tea,cat\n"])
def test_new_rows_need_no_weight(tmp_path, new):
    run = rock.cluster(read(content(weight=AROUND_ONE)), "rock", theta=0.5, n_clusters=2)
    rock.save_model(run, tmp_path / "model")
    (tmp_path / "new.csv").write_bytes(new)
    assert (
        main(
            ["label", *(str(tmp_path / name) for name in ("model", "new.csv")), "-o", str(tmp_path / "o.csv")]
        )
        == 0
    )
    assert pd.read_csv(tmp_path / "o.csv")["cluster"].tolist() == [run.labels[0]]


def test_codes_are_matched_where_the_settings_knew_labels(tmp_path):
    frame = pd.DataFrame({"q": [1, 2, 3, 9] * 10, "age": [*range(20, 59), 89]}, dtype=float)
    labels = {"q": {1: "Disagree", 2: "Neutral", 3: "Agree", 9: "Refused"}, "age": {89: "89 or older"}}
    pyreadstat.write_sav(frame, tmp_path / "s.sav", variable_value_labels=labels, missing_ranges={"q": [9]})
    first = read(tmp_path / "s.sav")
    assert (roles(first)["age"], first.table["age"].max()) == ("number", 89)
    saved = Settings.from_json(first.settings.to_json())
    for new in (frame.to_csv(index=False), frame.astype(int).to_csv(index=False)):
        assert item_sets(read(new.encode(), saved)) == item_sets(first)


def test_multi_selects_of_codes_of_names_and_of_options_with_commas():
    def ticks(options, mark):
        return [mark.join(chosen) for size in (1, 2, 3) for chosen in combinations(options, size)] * 2

    for options, mark in (
        (["1", "2", "3", "4"], ","),
        (["rain", "river", "tanker", "deep_well"], " "),
        (["Yes, at home", "Yes, at work", "Books, films and music", "Sport", "Tea"], ", "),
    ):
        assert answers(ticks(options, mark)) == set(options)
    assert answers(["1,2", "1", "2,3", "3", "1,3", "2,4", "4", "1,4"] * 3) == set("1234")


@pytest.mark.parametrize(
    "cells",
    [
        ["north", "south", "east", "west", "north east", "north west", "south east", "south west"],
        ["good", "bad", "very good", "very bad", "not good", "not bad"],
        ["Yes, often", "Yes, rarely", "No"],
    ],
)
def test_phrases_stay_whole(cells):
    assert answers(cells * 5) == set(cells)


def test_a_tie_on_a_long_number_does_not_reach_the_names():
    numbers = [*np.linspace(1, 5.09, 15), *[5.095403210213] * 20, *np.linspace(5.2, 9, 15)]
    bins = read(content(x=numbers), bins=2).columns[0].distribution
    assert bins == (("up to 5.1", 35), ("over 5.1", 15))
    numbers = [*np.linspace(1, 2, 10), *[2.123456789] * 10, *[5.095403210213] * 10, *np.linspace(5.2, 9, 10)]
    assert max(len(name) for name, _ in read(content(x=numbers)).columns[0].distribution) < 18


def test_full_width_digits_are_the_same_order():
    assert (
        len(read("order,item\n101,tea\n\uff11\uff10\uff11,jam\n102,tea\n102,egg\n".encode(), layout="long"))
        == 2
    )


@pytest.mark.parametrize("held", [["q"], ["q", "pet"]])
def test_a_multi_select_that_is_held_back_keeps_its_answers_apart(held):
    data = content(q=["tea;milk", "milk;tea", "Tea", "jam;tea", "milk"] * 4)
    for settings in (Settings(), read(data).settings):
        items = held_back_items(read(data, settings, hold_back=held))
        counts = dict(zip(items.vocabulary.labels, items.counts, strict=True))
        assert counts.items() >= {"q = jam": 4, "q = milk": 12, "q = tea": 16}.items()
        assert items.vocabulary.described[-1].kind == "set"
