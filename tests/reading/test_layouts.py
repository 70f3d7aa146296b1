import random

import numpy as np
import pandas as pd
import pytest

from rock import RockError, read
from tests.reading.samples import ITEMS, baskets, csv, facts, item_sets, roles, walks

SETS = list(map(set, baskets()))
LINES = [[100 + order, item] for order, basket in enumerate(baskets()) for item in basket]
NAMES = ["AAA", "BBB", "CCC", "DDD", "EEE"]
DATES = pd.date_range("2024-01-01", periods=40)


def test_baskets_with_a_class_in_front():
    dataset = read(csv([["ab"[i % 2], *basket] for i, basket in enumerate(baskets())]), class_column=1)
    assert (item_sets(dataset), dataset.classes.tolist()) == (SETS, ["a", "b"] * 30)
    assert dataset.original.iloc[1].tolist() == ["b", ",".join(baskets()[1])]
    assert dataset.table is None


def test_a_baskets_id_or_size_is_no_item():
    with_ids = read(csv([[f"T{i}", *basket] for i, basket in enumerate(baskets())]))
    assert (item_sets(with_ids), with_ids.row_names[3]) == (SETS, "T3")
    assert item_sets(read(csv([[len(basket), *basket] for basket in baskets()]))) == SETS


def test_repeats_and_spellings_in_baskets_are_told():
    dataset = read(b"milk,Milk,tea\nmilk\ntea,jam\n")
    assert item_sets(dataset)[0] == {"milk", "tea"}
    assert facts(dataset, "repeated items").count == 1
    assert ("", "Milk", "milk") in facts(dataset, "merged spellings").names


@pytest.mark.slow
def test_one_very_long_basket_pads_nothing():
    dataset = read(csv([range(120_000), *([7 * n, 0][: 1 + n % 2] for n in range(1, 5_000))]))
    assert (len(dataset), len(dataset.items.vocabulary), dataset.original.shape[1]) == (5_000, 120_000, 1)


@pytest.mark.parametrize(
    "lines",
    [
        LINES,
        [["Bestellung", "Ware"], *LINES],
        [["InvoiceNo", "Description", "Quantity"], *([*line, 1 + i % 3] for i, line in enumerate(LINES))],
        [["item", "order_id"], *(line[::-1] for line in random.Random(0).sample(LINES, len(LINES)))],
    ],
)
def test_order_lines_are_recognised(lines):
    dataset = read(csv(lines))
    assert dataset.layout == "long"
    assert dict(zip(dataset.row_names, item_sets(dataset), strict=True)) == {
        str(100 + i): s for i, s in enumerate(SETS)
    }


def test_order_lines_with_blanks_are_counted():
    data = b"order,item,shop\n1,milk,a\n,tea,a\n2,,b\n1,jam,a\n1,jam,c\n"
    dataset = read(data, layout="long", class_column="shop")
    assert (item_sets(dataset), dataset.classes.tolist()) == ([{"milk", "jam"}, set()], ["a", "b"])
    assert (dataset.row_of_line.tolist(), len(dataset.original)) == ([0, -1, 1, 0, 0], 5)
    for kind in ("lines without order", "lines without item", "lines repeating an item"):
        assert facts(dataset, kind).count == 1
    assert facts(dataset, "differs within orders").column == "shop"


def test_unclear_order_lines_ask_for_their_columns():
    data = b"a,b,c\nx,p,k\ny,q,k\nx,q,l\n"
    with pytest.raises(RockError, match=r"order_column.*item_column"):
        read(data, layout="long")
    assert item_sets(read(data, order_column="c", item_column=2)) == [{"p", "q"}, {"q"}]


def test_a_table_sorted_by_a_column_is_not_order_lines():
    rng = random.Random(0)
    lines = [[f"site {i // (9 + i // 100)}", rng.choice("abc")] for i in range(200)]
    assert read(csv([["site", "answer"], *lines])).layout == "table"


def test_a_table_whose_last_column_has_blanks_is_not_baskets():
    rng = random.Random(0)
    lines = [
        [n, rng.choice("ab"), rng.choice("mf"), rng.randint(20, 70), "some" * (n % 2)] for n in range(80)
    ]
    assert read(csv(lines)).layout == "table"


def test_sorted_measurements_and_panels_are_not_series():
    sizes = np.sort(np.random.default_rng(0).uniform(5, 50, 60))
    assert read(csv([list("abc"), *np.outer(sizes, [1, 2.5, 7]).round(1)])).layout == "table"
    panel = [[2000 + i % 20, *prices] for i, prices in enumerate(walks())]
    assert read(csv([["year", *NAMES], *panel])).layout == "table"


def matrix(one, zero):
    return [ITEMS, *([one if item in basket else zero for item in ITEMS] for basket in SETS)]


@pytest.mark.parametrize("marks", [(1, 0), ("True", "False"), ("1.0", "0.0"), ("x", ""), ("t", "?")])
def test_a_sparse_matrix_is_its_baskets(marks):
    dataset = read(csv(matrix(*marks)))
    assert (dataset.layout, item_sets(dataset)) == ("matrix", SETS)


def test_the_user_says_whether_only_presence_counts():
    assert set(read(csv(matrix(1, 0)), presence_only=False).items.sizes) == {12}
    assert set(read(csv(matrix(0, 1))).items.sizes) == {12}
    assert item_sets(read(csv(matrix(0, 1)), presence_only=True)) == [set(ITEMS) - basket for basket in SETS]
    assert item_sets(read(csv(matrix(3, 0)), layout="matrix")) == SETS
    assert read(csv(matrix("yes", "no"))).layout == "table"


def test_a_matrix_with_an_id_and_a_label():
    header, *body = matrix(1, 0)
    dataset = read(csv([["", *header, "shop"], *([i, *line, "ab"[i % 2]] for i, line in enumerate(body))]))
    assert (item_sets(dataset), list(dataset.held_back)) == (SETS, ["shop"])


def by_column(dates):
    return [["date", *NAMES], *([date, *prices] for date, prices in zip(dates, walks(), strict=True))]


MOVES = np.array(["Down", "No change", "Up"])[np.sign(np.diff(walks(), axis=0)).astype(int) + 1].T.tolist()


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"])
@pytest.mark.parametrize("way", ["columns", "rows", "newest first"])
def test_series_become_moves(form, way):
    lines = by_column(DATES.strftime(form))
    lines = {"columns": lines, "rows": zip(*lines, strict=True), "newest first": lines[:1] + lines[:0:-1]}[
        way
    ]
    dataset = read(csv(lines))
    assert (dataset.layout, list(dataset.row_names)) == ("series", NAMES)
    assert dataset.table.to_numpy().tolist() == MOVES
    assert list(dataset.table) == list(DATES.strftime(form)[1:])
    assert dataset.original.shape == (5, 41)


def test_a_gap_in_a_series_gives_no_move():
    data = b"day,a,b\n1,5,\n2,5,7\n3,4,8\n"
    dataset = read(data, layout="series", missing_cells="pairwise")
    assert item_sets(dataset) == [{"day 2 = No change", "day 3 = Down"}, {"day 3 = Up"}]
    assert dataset.items.pairwise


def test_unrelated_numbers_are_a_table_and_their_direction_is_unclear():
    data = csv(np.random.default_rng(0).uniform(1, 9, (50, 8)).round(2))
    assert set(roles(read(data)).values()) == {"number"}
    with pytest.raises(RockError, match="series_in"):
        read(data, layout="series")
    assert len(read(data, series_in="rows")) == 50
    assert list(read(b"A,B\n1,5\n2,4\n1,6\n", layout="series").row_names) == ["A", "B"]


def test_classes_come_from_a_second_file():
    prices = csv(by_column(DATES.date))
    second = b"firm,symbol,sector,size\nB Ltd,bbb,Oil,s\nA Ltd,AAA,Tech,s\nC Ltd,CCC,Oil,l\nD Ltd,DDD,Oil,l\n"
    dataset = read(prices, classes=second)
    assert dataset.classes.fillna("").tolist() == ["Tech", "Oil", "Oil", "Oil", ""]
    unmatched = facts(dataset, "unmatched rows")
    assert (unmatched.count, unmatched["first"]) == (1, 5)
    assert dataset.digest != read(prices).digest
    assert read(prices, classes=second, class_column="size").classes[:4].tolist() == list("ssll")
    assert read(prices, classes=b"AAA,x\nBBB,y\n").classes[:2].tolist() == ["x", "y"]


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"classes": b"name,class\nZ,a\nY,a\n"}, "No column holds the rows' names"),
        ({"classes": b"name,class\nAAA,a\nAAA,b\nBBB,a\n"}, "is both"),
        ({"class_column": "AAA"}, "second file"),
    ],
)
def test_classes_that_cannot_be_joined_are_refused(choices, message):
    with pytest.raises(RockError, match=message):
        read(csv(by_column(DATES.date)), **choices)
