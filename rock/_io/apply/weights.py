"""The weights in a column's cells."""

import numpy as np

from rock._base.errors import RockError
from rock._base.messages import Setting
from rock._base.wording import counted, lines_at, quoted
from rock._data.lexicon import MARKER_LIKE
from rock._data.settings import Column
from rock._data.values import Values
from rock._io.lines import Lines
from rock._io.recoding import recoded


def line_weights(column: Column, lines: Lines) -> np.ndarray:
    """NaN for a line without a weight."""
    values = without_markers(recoded(column, lines))
    numbers, name = values.numbers, quoted(str(column.name))
    if len(bad := lines.grid.line_numbers[values.spread(~(numbers >= 0), False)]):
        raise RockError(
            f"The weight {name} is negative, huge or no number on {lines_at(bad.tolist())}. Give every "
            "row a weight of 0 or more, or leave that column out",
            Setting("ignore", column.name),
            ".",
        )
    return values.spread(numbers, np.nan)


def check_are_counts(weights: np.ndarray) -> None:
    """How many people a row without a count stands for cannot be guessed."""
    if bad := np.count_nonzero(weights % 1 != 0):
        raise RockError(
            f"The weight is to be a count, but is empty or no whole number in {counted(bad, 'row')}. "
            "Correct that, or read it as a sampling weight",
            Setting("weight_is_count", False),
            ".",
        )


def without_markers(values: Values) -> Values:
    """In a weight, the likes of ``.`` and ``#NULL!`` can only be gaps."""
    return (
        values
        if values.numeric_share == 1
        else values.without(values.among(MARKER_LIKE) & np.isnan(values.numbers))
    )
