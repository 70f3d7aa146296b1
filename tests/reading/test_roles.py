import random

import numpy as np
import pytest

from rock import RockError, read
from tests.reading.samples import csv, facts, item_sets, roles, survey

rng = random.Random(1)
ROWS = range(60)
WORDS = ["it", "was", "good", "slow", "but", "fine", "staff", "kind", "never", "again"]


def with_column(cells, name="x", **choices):
    lines = [["a", name], *(["pq"[i % 2], f'"{cell}"'] for i, cell in enumerate(cells))]
    return read(csv(lines), **choices)


@pytest.mark.parametrize(
    ("cells", "role", "reason"),
    [
        ([i % 11 for i in ROWS], "category", ""),
        ([rng.randint(18, 70) for _ in ROWS], "number", ""),
        ([f"${rng.uniform(1, 9000):,.2f}" for _ in ROWS], "number", ""),
        ([f"{i % 20:05}" for i in ROWS], "category", ""),
        ([["1", "2", "many"][i % 3] for i in ROWS], "category", ""),
        (list(ROWS), "left out", "an id or name"),
        ([f"u{rng.random():.8f}" for _ in ROWS], "left out", "an id or name"),
        ([f"2024-03-{1 + i % 28:02} 10:{i:02}" for i in ROWS], "left out", "a date or time"),
        ([f"{1 + i % 28} Mar 2024" for i in ROWS], "left out", "a date or time"),
        ([", ".join(" ".join(rng.sample(WORDS, 3)) for _ in "ab") for _ in ROWS], "left out", "free text"),
        ([" ".join(rng.sample(WORDS, 5)) * (i < 4) for i in ROWS], "left out", "free text"),
        (["same"] * 60, "left out", "the same in every row"),
        ([""] * 60, "left out", "empty"),
        (["ticked" * (i % 2) for i in ROWS], "category", ""),
        ([["Yes, often", "Yes, rarely", "No, never", "Yes"][i % 4] for i in ROWS], "category", ""),
        ([["$0 - $24,999", "$25,000 - $49,999", "$50,000+"][i % 3] for i in ROWS], "category", ""),
        ([", ".join(rng.sample(WORDS, rng.randint(1, 4))) for _ in ROWS], "multi-select", "several"),
        ([",".join(rng.sample("12345", rng.randint(1, 3))) for _ in ROWS], "multi-select", "several"),
        (["".join(rng.choices("ACGT", k=12)) for _ in ROWS], "sequence", "always 12"),
    ],
)
def test_proposed_role(cells, role, reason):
    column = with_column(cells).columns[1]
    assert column.role == role
    assert column.reason.startswith(reason)


@pytest.mark.parametrize(
    ("name", "role"), [("int_date", "left out"), ("miles_to_date", "number"), ("date_count", "number")]
)
def test_the_digits_of_a_date_are_no_quantity(name, role):
    assert roles(with_column([20310301 + i % 28 for i in ROWS], name))[name] == role


def test_a_role_can_be_changed():
    dataset = read(
        csv(survey()), ignore=[2], columns={"rating": "number", "travel": "held back", 1: "category"}
    )
    assert list(roles(dataset).values()) == [
        "category",
        "left out",
        "category",
        "number",
        "number",
        "held back",
    ]
    assert list(dataset.table) == ["respondent", "owner", "rating", "price"]


@pytest.mark.parametrize("reference", ["owner", " OWNER", 3, "3"])
def test_the_class_is_held_back(reference):
    dataset = read(csv(survey()), class_column=reference)
    assert dataset.classes.tolist() == [line[2] for line in survey()[1:]]
    assert "owner" not in dataset.items.vocabulary.attributes
    assert (roles(dataset)["owner"], list(dataset.held_back)) == ("class", ["owner"])
    assert dataset.row_names[0] == "R000"


def test_an_unknown_column_gets_a_suggestion():
    with pytest.raises(RockError, match="Did you mean “colour”"):
        read(csv(survey()), class_column="COLOR")
    with pytest.raises(RockError, match="position from 1 to 6"):
        read(csv(survey()), ignore=7)


def test_bins_by_quantile_and_by_width():
    cells = [100 + n for n in range(0, 200, 2)]
    assert with_column(cells).columns[1].distribution == (
        ("up to 148", 25),
        ("over 148 to 198", 25),
        ("over 198 to 248", 25),
        ("over 248", 25),
    )
    skewed = with_column([*range(20, 60), 1020], bins=2, binning="width")
    assert skewed.columns[1].distribution == (("up to 520", 40), ("over 520", 1))
    assert skewed.table["x"].tolist() == [*map(float, range(20, 60)), 1020.0]


def test_a_number_that_is_mostly_zero_still_has_two_bins():
    assert with_column([0] * 200 + list(range(5, 25))).columns[1].distribution == (
        ("up to 0", 200),
        ("over 0", 20),
    )


def test_a_word_among_numbers_keeps_its_text():
    dataset = with_column([*np.linspace(1, 9, 40), "refused"])
    assert "x = refused" in item_sets(dataset)[-1]
    assert np.isnan(dataset.table["x"].iloc[-1])


def test_an_unclear_mark_is_told_and_can_be_set():
    cells = [f"{i},{100 + i}" for i in range(1, 30)]
    assert with_column(cells).table["x"][0] == 1101
    assert facts(with_column(cells), "doubtful decimal").about == {"text": "1,101", "number": 1101}
    assert with_column(cells, decimal=",").table["x"][0] == 1.101


def test_a_multi_select_is_split_outside_brackets():
    dataset = with_column(["tv, web (news, blogs)", "web (news, blogs), TV", "tv", "radio, tv", ""])
    assert item_sets(dataset)[1] == {"a = q", "x = tv", "x = web (news, blogs)"}
    assert dataset.items.vocabulary.exclusive.tolist() == [True, False]


def test_a_sequence_gives_an_attribute_for_each_position():
    dataset = with_column(["ACG", "aC", "T?G"], columns={"x": "sequence"}, ignore="a", header=True)
    assert item_sets(dataset) == [
        {"x [1] = A", "x [2] = C", "x [3] = G"},
        {"x [1] = A", "x [2] = C"},
        {"x [1] = T", "x [3] = G"},
    ]


MARKED = ["None", "NA", "?", "", "-99", "None", "NA"]


def test_missing_markers_are_counted_and_can_be_replaced():
    default = with_column(MARKED)
    assert (len(default), default.missing_markers) == (7, {"": 1, "NA": 2, "?": 1})
    assert (default.columns[1].distinct, default.columns[1].missing) == (2, 4)
    assert facts(default, "missing").tally["NA"] == 2
    assert facts(default, "like missing").tally == {"-99": 1}
    replaced = with_column(MARKED, missing=["-99"])
    assert (replaced.missing_markers, set(replaced.table["x"].dropna())) == (
        {"": 1, "-99": 1},
        {"None", "NA", "?"},
    )


def test_the_three_treatments_of_missing_cells():
    skip, value, pairwise = (with_column(MARKED, missing_cells=way) for way in ("skip", "value", "pairwise"))
    assert item_sets(skip)[1] == item_sets(pairwise)[1] == {"a = q"}
    assert item_sets(value)[1] == {"a = q", "x = (missing)"}
    assert (skip.items.pairwise, value.items.pairwise, pairwise.items.pairwise) == (False, False, True)


def test_identical_rows_are_still_rows():
    assert item_sets(read(b"a,b\n" + b"x,y\n" * 50)) == [{"a = x", "b = y"}] * 50


def test_nothing_left_to_cluster_is_refused():
    with pytest.raises(RockError, match="No column is left to form the clusters"):
        with_column("xyxy", ignore=["a"], class_column="x", header=True)
