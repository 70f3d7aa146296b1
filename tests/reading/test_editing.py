"""Edits of the reading, as the Data page makes them."""

import random
from dataclasses import replace

import numpy as np
import pytest

from rock import Settings, read
from rock._io import editing
from rock._io.answers import answers
from rock._io.preview import peek
from tests.reading.samples import csv, item_sets, roles, survey, workbook

DATA = csv(survey())
FIRST = read(DATA)


def test_a_column_that_is_put_back_is_read_as_at_first():
    classed = read(DATA, editing.with_class(FIRST.settings, "price"))
    assert roles(classed)["price"] == "class"
    assert item_sets(read(DATA, editing.with_class(classed.settings, None))) == item_sets(FIRST)
    fewer = read(DATA, editing.with_left_out(FIRST.settings, ["travel"]))
    assert (roles(fewer)["respondent"], roles(fewer)["travel"]) == ("category", "left out")
    assert item_sets(read(DATA, editing.with_left_out(fewer.settings, ["respondent"]))) == item_sets(FIRST)


def test_roles_may_name_and_unname_the_class():
    classed = read(DATA, editing.with_roles(FIRST.settings, {"owner": "class", "price": "category"}))
    assert (classed.classes.name, classed.table["price"][0]) == ("owner", survey()[1][4])
    assert read(DATA, editing.with_roles(classed.settings, {"owner": "category"})).classes is None


def test_a_new_missing_marker_moves_the_bins():
    data = csv([["a", "n"], *(["xy"[n % 2], n if n > 40 else -99] for n in range(1, 81))])
    again = read(data, editing.with_choices(read(data).settings, missing=["-99"]))
    assert [count for _, count in again.columns[1].distribution] == [10] * 4


def test_another_sheet_has_its_own_columns():
    book = workbook(A=survey(), B=[["x", "y"], *[["p", "q"], ["r", "s"]] * 5])
    other = read(book, editing.reopened(read(book, bins=3).settings, sheet="B"))
    assert (roles(other), other.settings.bins) == ({"x": "category", "y": "category"}, 3)


def test_a_chosen_layout_outlasts_other_choices():
    as_baskets = read(DATA, editing.reopened(FIRST.settings, layout="baskets"))
    assert read(DATA, editing.reopened(as_baskets.settings, skip_rows=1)).layout == "baskets"


def test_a_refused_file_can_be_looked_at():
    seen = peek(b"a,b,c\nx,y,z\nx,y,z\n", Settings(layout="long", header=True))
    assert (seen.names, seen.cells.loc[2].tolist()) == (("a", "b", "c"), ["x", "y", "z"])
    assert peek(bytes(99), Settings()).cells.empty


def questionnaire():
    rng = np.random.default_rng(0)
    columns = {
        "id": [f"R{row}" for row in rng.permutation(60)],
        "weight": rng.uniform(0.3, 2, 60).round(3),
        "wt2": rng.uniform(0.3, 2, 60).round(3),
        **{f"Q1_{part}": rng.choice([1, 2, 3, 4, -9], 60) for part in (1, 2, 3)},
        "größe": rng.integers(150, 200, 60),
        "age": [*rng.integers(18, 80, 48), *["Refused"] * 12],
        "town": rng.choice(["north", "south", "east"], 60),
        "pet": rng.choice(["cat", "dog"], 60),
        "kept": rng.choice(["a", "b"], 60),
    }
    return csv([list(columns), *zip(*columns.values(), strict=True)])


FORM = questionnaire()


def edited(dataset, change, *arguments, content=FORM, classes=None, **choices):
    return read(content, change(dataset.settings, *arguments, **choices), classes=classes)


def corrected():
    dataset = edited(read(FORM), editing.with_uses, {"Q1": editing.DESCRIBE, "town": "left out"})
    return edited(dataset, editing.with_columns, ["größe"], bins=2)


@pytest.mark.parametrize(
    "choices",
    [{"encoding": "cp1252"}, {"skip_rows": 1, "header": True}, {"header": False}, {"footer_rows": 2}],
)
def test_corrections_outlast_another_way_of_storing(choices):
    other = edited(corrected(), editing.reopened, **choices)
    assert [column.role for column in other.columns][3:6] == ["held back"] * 3
    assert (other.columns[8].role, other.settings.columns[6].bins) == ("left out", 2)
    back = edited(other, editing.reopened, **dict.fromkeys(choices))
    assert back.digest == corrected().digest


def test_corrections_wait_while_their_columns_are_gone():
    book = workbook(A=survey(), B=[list("uvwxyz"), *[list("pqrpqr"), list("rsprsp")] * 5])
    first = edited(read(book), editing.with_uses, {"colour": editing.DESCRIBE}, content=book)
    other = edited(first, editing.reopened, content=book, sheet="B")
    assert [note.facts.names for note in other.notes if note.kind == "waiting choices"] == [("colour",)]
    assert set(roles(other).values()) == {"category"}
    other = edited(other, editing.with_left_out, ["v"], content=book)
    assert roles(edited(other, editing.reopened, content=book, sheet="A")) == roles(first)


def test_a_chosen_order_column_outlasts_the_encoding():
    data = csv([list("abc"), *[list("xpk"), list("yqk"), list("xql"), list("zpm")] * 3])
    first = read(data, layout="long", order_column="c", item_column="b")
    assert item_sets(edited(first, editing.reopened, content=data, encoding="cp1252")) == item_sets(first)


@pytest.mark.parametrize("name", ["id", "weight", "wt2", "Q1_2", "größe", "town"])
def test_a_former_class_returns_to_its_role(name):
    tried = edited(edited(corrected(), editing.with_class, name), editing.with_class, "pet")
    expected = roles(corrected()) | {"pet": "class"}
    assert roles(tried) == (expected | {"weight": "left out"} if name == "weight" else expected)


def test_a_class_that_the_file_marks_does_not_come_back_unasked():
    data = b"@relation r\n@attribute a {x,y}\n@attribute b {x,y}\n@attribute class {p,q}\n@data\n"
    data += b"x,y,p\ny,x,q\nx,x,q\n"
    assert edited(read(data), editing.with_class, None, content=data).classes is None


def test_classes_from_a_second_file_stay_with_their_rows():
    classes = csv([["id", "team"], *([f"R{row}", "xyz"[row % 3]] for row in range(60))])
    dataset = first = read(FORM, classes=classes)
    for left_out in (["wt2"], ["wt2", "id"]):
        dataset = edited(dataset, editing.with_left_out, left_out, classes=classes)
        assert dataset.classes.equals(first.classes)
    assert dataset.digest == first.digest
    picked = edited(dataset, editing.with_class, "pet", classes=classes)
    assert (picked.classes.name, list(picked.held_back)) == ("pet", ["pet", "team"])


def test_a_new_marker_makes_a_number_of_a_category():
    assert roles(read(FORM))["age"] != "number"
    assert roles(edited(read(FORM), editing.with_choices, missing=["Refused"]))["age"] == "number"


def test_leaving_a_column_out_does_not_change_the_layout():
    data = csv(
        [["a", "b", "pet", "c"], *([i % 7 < 1, i % 5 < 1, "xyz"[i % 3], i % 4 < 1] for i in range(40))]
    )
    assert read(data, ignore="pet").layout == "matrix"
    assert edited(read(data), editing.with_left_out, ["pet"], content=data).layout == "table"


def test_a_battery_is_ordered_merged_and_blanked_at_once():
    first, names = read(FORM), ["Q1_1", "Q1_2", "Q1_3"]
    old = answers(first, names)
    assert (list(old.counts), sum(old.counts.values())) == (["1", "2", "3", "4", "-9"], 180)
    new = replace(old, order=old.order[::-1], rename=old.rename | {"1": "no", "2": "no"}, missing=("-9",))
    changed = edited(first, editing.with_answers, names, old, new)
    assert {(c.order, c.distinct) for c in changed.columns[3:6]} == {(("4", "3", "no"), 3)}
    shown = answers(changed, names)
    assert (shown.order, shown.rename, shown.missing) == (new.order, new.rename, new.missing)
    assert item_sets(edited(changed, editing.with_answers, names, shown, old)) == item_sets(first)


@pytest.mark.parametrize("saved", [False, True])
def test_bins_for_all_columns_reach_one_with_its_own(saved):
    dataset = edited(
        read(FORM, read(FORM).settings if saved else None), editing.with_columns, ["größe"], bins=2
    )
    assert len(edited(dataset, editing.with_choices, bins=3).settings.columns[6].edges) == 2


@pytest.mark.parametrize("saved", [False, True], ids=["stated", "on saved settings"])
@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2))])
def test_no_choice_undoes_another(seed, saved):
    """Each step changes what it names and nothing else, and the stated choices alone give the same data."""
    rng = random.Random(seed)
    dataset = read(FORM, read(FORM + b"\n").settings if saved else None)
    names = [column.name for column in dataset.columns][:-1]
    uses, bins, class_name, weight = (
        editing.uses(dataset.settings) | {"weight": "left out"},
        4,
        None,
        "weight",
    )
    for _ in range(25):
        name, step = rng.choice(names), rng.randrange(6)
        if step == 0 and name not in (class_name, weight):
            uses[name] = rng.choice([editing.FORM, editing.DESCRIBE, "left out"])
            dataset = edited(dataset, editing.with_uses, {name: uses[name]})
        elif step == 1:
            class_name = rng.choice([name, None])
            dataset, weight = (
                edited(dataset, editing.with_class, class_name),
                None if class_name == weight else weight,
            )
        elif step == 2:
            weight = rng.choice(["weight", "wt2", "größe", None])
            class_name = None if class_name == weight else class_name
            dataset = edited(dataset, editing.with_weight, weight)
        elif step == 3:
            dataset = edited(dataset, editing.with_columns, ["größe"], bins=(bins := rng.randint(2, 5)))
        elif step == 4:
            dataset = edited(dataset, editing.reopened, footer_rows=rng.randrange(3), decimal=".")
        else:
            dataset = edited(dataset, editing.with_choices, missing=rng.choice([["Refused"], ["?"]]))
        on_top = {column: use for column, use in ((class_name, "class"), (weight, "weight")) if column}
        assert editing.uses(dataset.settings) == uses | on_top
        assert (dataset.settings.columns[6].bins or 4) == bins
        dataset = read(FORM, Settings.from_json(dataset.settings.to_json()))
    alone = editing.stated_alone(dataset.settings)
    assert alone is None if saved else read(FORM, alone).digest == dataset.digest
