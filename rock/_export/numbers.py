"""Which exported cells are numbers, and which numbers. The reader's own parser decides."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rock._data.dataset import Dataset
from rock._data.settings import LEFT_OUT, MONEY_COLUMNS, SEQUENCE, WEIGHT, Column
from rock._export.rows import text_cells
from rock._io.recoding import among, as_codes, is_set
from rock._io.sales.cells import amounts_in, values_in
from rock._io.spelling import folded
from rock._io.values import Values

# A longer whole number that is no quantity is an id, which a spreadsheet would show with an exponent.
_SMALLEST_ID = 1e11


@dataclass(frozen=True)
class Numbers:
    """A column of numbers, cell by cell.

    Attributes
    ----------
    numbers : NaN for an empty cell, and for a text such as ``NA`` or ``refused``.
    is_missing : bool, the cells that count as no answer, with codes such as 999.
    are_percentages : whether every number was typed with a per cent sign.
    """

    numbers: np.ndarray
    is_missing: np.ndarray
    are_percentages: bool = False


def numbers_by_column(dataset: Dataset) -> dict[str, Numbers]:
    """Those columns of `Dataset.original` that hold numbers."""
    settings, found = dataset.settings, {}
    of_customers = settings.customer_column is not None
    columns = {} if of_customers else {column.name: column for column in settings.columns}
    money = [getattr(settings, part) for part in MONEY_COLUMNS]
    if of_customers and (bought := dataset.purchases):
        money = [bought.called("spend"), bought.called(bought.terms.trip_value)]
    # A customer's figures were never typed, and have decimal points.
    decimal = "." if of_customers else settings.decimal or "."
    for position, (name, cells) in enumerate(dataset.original.items()):
        column, attribute = columns.get(name, Column(name)), dataset.schema.get(name)
        if is_set(column) or column.role == SEQUENCE:
            continue
        if of_customers and name in dataset.held_back_numbers:
            found[name] = _already_read(cells, dataset.held_back_numbers[name])
            continue
        values = values_in(text_cells(cells), tuple(dataset.missing_markers), decimal)
        is_quantity = column.role == WEIGHT or column.edges is not None or name in money
        values = as_codes(values, column) if is_quantity else values
        is_code = among(values, column.missing or (attribute.missing_codes if attribute else ()))
        numbers = amounts_in(values) if name in money else values.numbers
        is_key = position == 0 if of_customers else name in (settings.id_column, settings.order_column)
        may_be_id = is_key or column.role == LEFT_OUT
        if (is_quantity or _are_numbers(values.without(is_code), may_be_id)) and np.isfinite(numbers).any():
            typed = values_in(text_cells(cells), (), decimal)
            own = values.spread(numbers, np.nan)
            # A marker such as -99 is still a number.
            own = np.where(values.codes < 0, typed.spread(typed.numbers, np.nan), own)
            in_per_cent = values.lexicon.matching("%")[values.words][~is_code & np.isfinite(numbers)]
            found[name] = Numbers(own, values.spread(is_code, True), in_per_cent.any() and in_per_cent.all())
    return found


def _already_read(cells: pd.Series, numbers: np.ndarray) -> Numbers:
    """A joined file has a decimal mark and missing codes of its own."""
    typed = values_in(text_cells(cells), (), ".")
    is_missing = np.isnan(numbers)
    return Numbers(np.where(is_missing, typed.spread(typed.numbers, np.nan), numbers), is_missing)


def _are_numbers(values: Values, may_be_id: bool) -> bool:
    """Not if any is a text, a code such as ``007`` or a long id, or if ``1.1`` and ``1.10`` would be one."""
    numbers, words = values.numbers, values.words
    if np.isnan(numbers).any() or values.lexicon.zero_padded[words].any():
        return False
    if (np.abs(numbers) >= _SMALLEST_ID).any():
        return False
    if may_be_id:  # The parser would also take +4915112345, 555 123 456 and the product 12E3.
        return not values.lexicon.matching(r"^\+\d+$|^[\d ]+ \d+$|^\d+[eE]\d+$")[words].any()
    return len(np.unique(numbers)) in (len(numbers), len(set(map(folded, values.texts))))
