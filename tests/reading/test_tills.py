"""Till data that is read as it stands, with a note on what the user may want to change."""

import random

from rock import read
from tests.reading.samples import baskets, csv, item_sets, notes


def order_lines():
    lines = [[100 + order, item, 1 + order % 3] for order, basket in enumerate(baskets()) for item in basket]
    return random.Random(0).sample(lines, len(lines))


def test_unsorted_orders_are_known_under_unknown_names():
    dataset = read(csv([["Bon", "Artikel", "Menge"], *order_lines()]))
    assert dict(zip(dataset.row_names, item_sets(dataset), strict=True)) == {
        str(100 + order): set(basket) for order, basket in enumerate(baskets())
    }


def test_returns_and_totals_are_told():
    data = csv(
        [["order", "item", "qty"], [100, "gin", 0], [101, "rum", -1], [100, "TOTAL", 4], *order_lines()]
    )
    assert "2 lines on which “qty” is 0 or less are left out" in notes(read(data))
    assert "Read as items: “TOTAL”" in notes(read(data))
    assert "TOTAL" not in read(data, missing=["TOTAL"]).items.vocabulary.labels


def test_baskets_in_one_cell_are_told_how_to_be_split():
    data = csv([["id", "items"], *([i, '"' + ",".join(basket) + '"'] for i, basket in enumerate(baskets()))])
    assert "No basket has more than one item" in notes(read(data, layout="baskets"))
    assert len(read(data, layout="table").items.vocabulary) == 12
