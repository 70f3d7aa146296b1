"""A first line is a header, a title or a row, and a note tells whenever that was in doubt."""

import pandas as pd
import pytest

from rock import RockError, read
from tests.reading.samples import baskets, csv, facts, item_sets, text

BASKETS = list(map(set, baskets()))


@pytest.mark.parametrize("title", ["Groceries", "items", "Baskets of the whole month"])
@pytest.mark.parametrize("header", [None, True])
def test_a_title_above_baskets_is_no_basket_and_costs_none(title, header):
    dataset = read(csv([[title], *baskets()]), header=header)
    assert item_sets(dataset) == BASKETS
    assert list(dataset.original) == ["items"]
    assert [note.kind == "basket header" for note in dataset.notes] == [True] * (not header)


def test_a_rare_first_basket_can_be_kept_and_is_kept_by_saved_settings():
    data = csv([["caviar"], *baskets()])
    assert item_sets(read(data, header=False))[0] == {"caviar"}
    assert item_sets(read(data, read(csv(baskets())).settings))[0] == {"caviar"}


def test_a_first_basket_of_a_known_item_is_a_basket():
    dataset = read(csv([["milk"], *baskets()]))
    assert (item_sets(dataset), dataset.notes) == ([{"milk"}, *BASKETS], ())


def test_a_first_basket_that_could_be_a_title_is_told():
    dataset = read(csv([["Till", "data"], *baskets()]))
    assert len(dataset) == 61
    assert facts(dataset, "odd first basket").lines == (1,)


def test_baskets_as_pandas_writes_them():
    frame = pd.DataFrame([basket + [None] * (5 - len(basket)) for basket in baskets()])
    assert item_sets(read(frame.to_csv().encode())) == BASKETS


def test_codes_as_pandas_writes_them():
    frame = pd.DataFrame([[(row * step) % 4 for step in (1, 2, 3)] for row in range(30)])
    dataset = read(frame.to_csv().encode())
    assert (len(dataset), item_sets(dataset)[1]) == (30, {"0 = 1", "1 = 2", "2 = 3"})


@pytest.mark.parametrize("choice", [{"class_column": "c"}, {"ignore": ["c"]}])
def test_naming_a_column_makes_its_line_the_header(choice):
    dataset = read(b"a,b,c\na,b,x\na,a,x\nb,b,y\nb,b,y\n", **choice)
    assert (len(dataset), item_sets(dataset)[0]) == (4, {"a = a", "b = b"})


def test_a_position_says_nothing_of_the_header():
    assert len(read(b"1,2\n1,2\n3,4\n3,4\n1,4\n", class_column="2")) == 5


def test_an_unknown_column_without_a_header_suggests_one():
    with pytest.raises(RockError, match="header=True"):
        read(b"x,u\nx,u\ny,v\ny,v\n", class_column="pet")


def test_rows_that_equal_a_stated_header_are_rows():
    assert len(read(b"1,2\n1,2\n1,2\n3,4\n3,4\n5,4\n", header=True)) == 5


@pytest.mark.parametrize(("answer", "again"), [("n/a", 0), ("-", 0), ("refused", 1)])
def test_a_first_row_without_answers_is_no_second_header(answer, again):
    body = [[20 + row % 50, row % 37] for row in range(100)]
    body += [[answer, 3], [30, answer]] * again
    assert len(read(csv([["age", "score"], [answer] * 2, *body]))) == 1 + len(body)


def test_a_second_header_line_is_told():
    body = [[150 + row % 50, 50 + row % 37] for row in range(30)]
    assert facts(read(csv([["height", "weight"], ["cm", "kg"], *body])), "deep header").count == 2


def test_a_no_break_space_separates_like_a_space():
    assert item_sets(read(text([[1, 2, 3], [2, 4], [1, 3, 4]], " ").replace("2 4", "2\xa04").encode())) == [
        {"1", "2", "3"},
        {"2", "4"},
        {"1", "3", "4"},
    ]
