"""A warning for lists that were probably not meant as the baskets that they are."""

from typing import Any

import numpy as np
import pandas as pd

_ROWS_LOOKED_AT = 2000
_FEWEST_ROWS = 6


def mistaken_form(data: Any) -> list[str]:
    if isinstance(data, list | tuple) and _looks_like_table(data[:_ROWS_LOOKED_AT]):
        return [
            "These lists look like the rows of a table, but a list of lists is baskets, in which a value's "
            "place means nothing. For a table pass pandas.DataFrame(X). For baskets pass sets."
        ]
    return []


def _looks_like_table(rows: Any) -> bool:
    """Lists of one length, in which values recur within a row or else keep to their places."""
    if len(rows) < _FEWEST_ROWS or not all(isinstance(row, list | tuple | np.ndarray) for row in rows):
        return False
    if len({len(row) for row in rows}) > 1 or len(rows[0]) < 2:
        return False
    if 2 * sum(len(set(row)) < len(row) for row in rows) > len(rows):
        return True
    placed = {(place, value) for row in rows for place, value in enumerate(row) if pd.notna(value)}
    return len(placed) <= 1.05 * len({value for _, value in placed})
