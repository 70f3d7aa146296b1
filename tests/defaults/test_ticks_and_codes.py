"""A tick is 1 or 0 however it is written, a stray code is missing, and paradata is no answer."""

import numpy as np
import pandas as pd
import pytest

from rock import Settings, read
from rock._io.streaming import sources
from rock._io.streaming.stream import Reading, opened

ROWS = 400
OPTIONS = ["Tea", "Coffee", "Juice", "Milk", "Beer", "No"]
WRITTEN = {
    "its text": lambda option: (option, ""),
    "Y": lambda option: ("Y", ""),
    "1": lambda option: ("1", ""),
    "1 or NA": lambda option: ("1", "NA"),
    "its number": lambda option: (str(OPTIONS.index(option) + 1), ""),
    "1 or -1": lambda option: ("1", "-1"),
}


def drinks(written, share=0.45, asked=None, skipped="", others=True, name="Drinks [{}]"):
    rng, table = np.random.default_rng(0), {}
    held = rng.random((len(OPTIONS), ROWS)) < share
    if asked is not None:
        held[0] |= ~held.any(axis=0)
    for option, ticks in zip(OPTIONS, held, strict=True):
        cells = np.where(ticks, *written(option))
        table[name.format(option)] = cells if asked is None else np.where(asked, cells, skipped)
    if others:
        table |= {
            "pet": rng.choice(["cat", "dog", "fish"], ROWS),
            "town": rng.choice(["Ash", "Elm", "Oak"], ROWS),
        }
    return pd.DataFrame({"id": np.arange(1, ROWS + 1)} | table)


def binary(_):
    return "1", "0"


def csv(table):
    return table.to_csv(index=False).encode()


def rows(data):
    labels = data.items.vocabulary.labels
    return [set(labels[data.items.of_row(row)]) for row in range(len(data))]


@pytest.mark.parametrize("written", WRITTEN)
def test_ticks_are_the_items_of_ones_and_zeros(written):
    expected, data = read(csv(drinks(binary))), read(csv(drinks(WRITTEN[written])))
    assert rows(data) == rows(expected)
    assert data.schema == expected.schema
    saved = Settings.from_json(data.settings.to_json())
    assert rows(read(csv(drinks(binary)), saved)) == rows(expected)
    assert rows(read(csv(drinks(WRITTEN[written])[:1]), saved)) == rows(expected)[:1]


@pytest.mark.parametrize("others", [False, True])
@pytest.mark.parametrize("share", [0.2, 0.5])
@pytest.mark.parametrize("written", ["its text", "Y", "1"])
def test_boxes_that_are_named_only_by_their_options(written, share, others):
    first, second = (drinks(each, share, others=others, name="Has {}") for each in (binary, WRITTEN[written]))
    assert rows(read(csv(second))) == rows(read(csv(first)))


@pytest.mark.parametrize(("skipped", "has_filter"), [("", True), ("", False), ("N/A", False)])
def test_a_list_that_was_put_to_some(tmp_path, monkeypatch, skipped, has_filter):
    asked = np.random.default_rng(5).random(ROWS) < 0.5
    extra, share = ({"drinker": asked}, 0.2) if has_filter else ({}, 0.65)
    expected = rows(read(csv(drinks(binary, share, asked).assign(**extra))))
    (path := tmp_path / "rows.csv").write_bytes(
        csv(drinks(WRITTEN["Y"], share, asked, skipped).assign(**extra))
    )
    assert rows(read(path)) == expected
    monkeypatch.setattr(sources, "CHUNK_BYTES", 2_000)
    with opened(path, Reading(Settings(), stream=True)) as stream:
        assert [row for number in stream.numbers for row in rows(stream.chunk(number))] == expected


@pytest.mark.parametrize("written", ["its text", "Y", "1"])
@pytest.mark.parametrize(("odd", "means"), [("0", "0"), ("no", "0"), ("??", "1")])
def test_an_odd_row_leaves_a_list_its_boxes(written, odd, means):
    table, expected = drinks(WRITTEN[written]).iloc[:, :6], drinks(binary).iloc[:, :6]
    table.iloc[0, 1:], expected.iloc[0, 1:] = odd, means
    assert rows(read(csv(table), layout="table")) == rows(read(csv(expected), layout="table"))


@pytest.mark.parametrize(
    "written",
    [
        lambda option: (np.where(np.arange(ROWS) % 7, "Yes", "Y"), ""),
        lambda option: (np.where(np.arange(ROWS) % 2, f"I drink {option}", f"Je bois {option}"), ""),
    ],
)
def test_a_tick_may_be_written_in_several_ways(written):
    assert rows(read(csv(drinks(written)))) == rows(read(csv(drinks(binary))))


def test_a_rare_tick_beside_a_code_for_no_is_no_odd_cell():
    asked = np.arange(ROWS) % 2 > 0
    coded, expected = (drinks(written, 0.02, asked).iloc[:, :6] for written in (WRITTEN["1 or -1"], binary))
    assert rows(read(csv(coded), layout="table")) == rows(read(csv(expected), layout="table"))


def test_questions_that_some_skip_are_no_tick_boxes():
    rng = np.random.default_rng(1)
    answers = {f"q_{j}": rng.choice(["Yes", "No", ""], ROWS, p=[0.7, 0.1, 0.2]) for j in range(4)}
    own = {f"r_{j}": rng.choice([f"a{j}", f"b{j}", ""], ROWS) for j in range(4)}
    own["group"] = rng.choice(["x", "y", ""], ROWS, p=[0.05, 0.05, 0.9])
    assert all(column.missing for column in read(csv(pd.DataFrame(answers | own))).columns)


def test_a_question_with_one_answer_is_no_tick_box():
    table = drinks(binary).assign(country=["France", "France", "France", ""] * (ROWS // 4))
    assert "country = France" in rows(read(csv(table)))[0]


def beside_answers(values):
    values = list(values)
    return csv(pd.DataFrame({"pet": np.resize(["cat", "dog", "cow"], len(values)), "x": values}))


@pytest.mark.parametrize(
    ("answers", "codes"),
    [
        ([*range(101)] * 3, [999]),
        ([*range(10, 85)] * 3 + [98], [999] * 20),
        ([*range(18, 90)] * 3, [98] * 2 + [99] * 20),
        ([1, 2, 3, 4, 5] * 40, [-1, 9, 99]),
        ([0, 1] * 40, [-9, -8] * 3),
        ([*range(11)] * 9, [77, 88]),
        ([*range(10_000, 180_000, 1_234)], [9_999_998, 9_999_999] * 5),
        ([n / 10 for n in range(170, 390)], [999.9] * 20),
    ],
)
def test_stray_codes_are_missing_unless_the_user_objects(answers, codes):
    content = beside_answers([*answers, *codes])
    data = read(content, layout="table", hold_back=["x"])
    assert data.held_back["x"].isna().tolist() == [False] * len(answers) + [True] * len(codes)
    if data.held_back_numbers:
        assert np.nanmean(data.held_back_numbers["x"]) == pytest.approx(np.mean(answers))
    assert "stray_missing=False" in next(note for note in data.notes if note.kind == "stray codes")
    for objection in ({"stray_missing": False}, {"columns": {"x": {"missing": []}}}, {"class_column": "x"}):
        assert read(content, layout="table", **objection).columns[1].missing == 0


@pytest.mark.parametrize(
    "values",
    [
        [-1, 0, 1] * 30,
        [*range(18, 76)] * 5 + [88, 99],
        [*range(18, 100)] * 3,
        [0, 25, 50, 75, 99] * 20,
        ["5%", "10%", "15%", "99%"] * 20,
        [0, 1, 9] * 30,
        [199, 249, 299, 999] * 20,
        [-7, -3, -1, *range(30)] * 3,
        [-0.5, -1, 0.5, 2.5, 3, 4, 7] * 9,
        [1] * 90 + [2] * 70 + [3] * 30 + [4] * 9 + [5] * 3 + [8],
        [1] * 50 + [2] * 60 + [3] * 40 + [4] * 30 + [5] * 12 + [8, 9] * 4,
        [1, 2, 3, 4, 5, 6, 9] * 20,
        [4.99, 9.99, 14.99, 19.99, 99.99] * 20,
        [0] * 300 + [*range(1_000, 42_000, 2_000)] + [99_999] * 9,
    ],
)
def test_real_values_that_look_like_codes_stay(values):
    assert read(beside_answers(values), layout="table").columns[1].missing == 0


def test_a_nine_is_a_code_on_a_scale_and_an_answer_in_a_count():
    rng = np.random.default_rng(2)
    table = pd.DataFrame({f"q_{j}": rng.integers(1, 6, ROWS) for j in range(4)})
    table.loc[:7, "q_0"] = 9
    table["household"] = rng.choice([1, 2, 3, 4, 5, 8, 9], ROWS, p=[0.25, 0.3, 0.2, 0.15, 0.06, 0.02, 0.02])
    assert [column.missing for column in read(csv(table)).columns] == [8, 0, 0, 0, 0]


def test_a_held_back_number_of_orders_loses_its_codes():
    lines = [
        (order, item, 999 if order < 3 else 20 + order) for order in range(40) for item in ("tea", "jam")
    ]
    data = read(csv(pd.DataFrame(lines, columns=["order", "item", "age"])), layout="long", hold_back=["age"])
    assert np.nanmean(data.held_back_numbers["age"]) == 41


@pytest.mark.parametrize(
    ("own", "answers"),
    [
        ({"record_id": range(30), "visit_complete": [0, 2, 1] * 10}, ["course_complete", "pet___1"]),
        (
            {"Collector ID": 7, "Respondent ID": range(30), "collector_type_source": ["a", "b"] * 15},
            ["Device used"],
        ),
        (
            {"Startzeit": "9:00", "Fertigstellungszeit": "9:05"}
            | {name: [0, 1, 2] * 10 for name in ("Sprache", "Gesamtpunktzahl", "Punkte – Farbe?")},
            ["Farbe?", "Punkte in Flensburg"],
        ),
    ],
)
def test_a_tools_own_columns_are_told_from_answers(own, answers):
    table = pd.DataFrame({name: [0, 1] * 15 for name in answers} | own)
    assert read(csv(table), layout="table").items.vocabulary.attributes == tuple(sorted(answers))
