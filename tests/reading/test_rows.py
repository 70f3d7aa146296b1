"""Rows keep their ids, and all that belongs to them, when some are taken."""

import numpy as np
import pytest

from rock import RockError, read
from tests.reading.samples import baskets, csv, item_sets, survey, walks

LINES = [
    [f"C{n % 7}", f"O{n}", item, n + len(item) / 2] for n, basket in enumerate(baskets(20)) for item in basket
]
SALES = csv([["customer", "order", "item", "amount"], *LINES[::-1]])
DATA = {
    "table": lambda: read(
        csv(survey()), class_column="owner", weight="rating", hold_back=["price", "travel"]
    ),
    "baskets": lambda: read(csv(baskets())),
    "orders": lambda: read(SALES, order_column="order", item_column="item"),
    "orders with money": lambda: read(SALES, amount_column="amount"),
    "customers": lambda: read(SALES, customer_column="customer"),
    "series": lambda: read(csv([["day", *"abcde"], *([i, *prices] for i, prices in enumerate(walks()))])),
}


def described(data, row):
    bought, lines = data.purchases, data.original[data.row_of_line == row]
    return repr(
        [
            (data.row_ids[row], data.row_names[row], sorted(item_sets(data)[row]), lines.to_numpy().tolist()),
            [part.loc[row] for part in (data.classes,) if part is not None],
            [part.loc[row].tolist() for part in (data.table, data.held_back) if part is not None],
            [own[row] for own in (*data.held_back_numbers.values(), data.items.row_weights)],
            [own.of_row(row).tolist() for own in data.held_back_sets.values()],
            bought and (bought.spend[row], bought.largest(row, 3), bought.by_item[[row]].toarray().tolist()),
        ]
    )


@pytest.mark.parametrize("kind", DATA)
def test_taken_rows_are_the_same_rows(kind):
    data = DATA[kind]()
    part = data.take([4, 0, 2])
    assert data.row_ids.is_unique
    assert [described(part, row) for row in range(len(part))] == [described(data, row) for row in (4, 0, 2)]
    assert (part.row_of_line >= 0).all()
    assert data.digest != part.digest != data.take([0, 2, 4]).digest
    assert data.take(np.isin(np.arange(len(data)), [0, 2, 4])).digest == data.take([0, 2, 4]).digest


def test_an_id_is_the_line_however_the_file_is_read():
    file = csv([["A title"], [], *survey(9)])
    assert read(file).row_ids.tolist() == list(range(4, 13))
    assert read(file, skip_rows=4, header=False, layout="table").row_ids.tolist() == list(range(5, 13))
    assert set(DATA["customers"]().row_ids) == {f"C{n}" for n in range(7)}


@pytest.mark.parametrize("rows", [[], [1, 1], [-1], [60], [0.5], [True, False], [False] * 60])
def test_rows_that_cannot_be_taken_are_refused(rows):
    with pytest.raises(RockError):
        DATA["baskets"]().take(rows)
