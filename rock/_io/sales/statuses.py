"""Columns that say which orders, or which of their lines, came to nothing."""

import re
from collections.abc import Mapping

import numpy as np

from rock._base.errors import RockError
from rock._base.messages import Setting
from rock._io.exports import fits
from rock._io.lines import Lines
from rock._io.values import Coded

_STATUS = (
    "((order|financial|payment|fulfil+ment|delivery|shipping|transaction|invoice|sales?|post|line( item)?"
    "|item|bestell) )*(status|statut|estado|stato)|order state"
)
_EVENT = "((order|line( item)?|item) )?(cancell?(ed|ation)?|void(ed)?) (at|on|date|time)"
_FLAG = "(is )?(cancell?ed|void(ed)?|refund(ed)?|return(ed)?)( flag)?"
_UNDONE = (
    "(wc )?((order|payment|fully) )?(cancell?ed|cancel|void(ed)?|refunded|returned|failed|declined|rejected"
    "|expired|trash|(checkout )?draft)( by .+)?|.*returned to seller|storniert|(rück)?erstattet|annulée?"
    "|remboursée?|(cancel|anul|reembols)ad[oa]|(annull|rimbors)at[oa]|geannuleerd"
)
_YES = r"y(es)?|t(rue)?|1(\.0+)?|x"


def status_columns(lines: Lines, names: list[str]) -> list[str]:
    return [name for name in names if fits(f"{_STATUS}|{_EVENT}", name) or _is_flag(lines, name)]


def _is_flag(lines: Lines, name: str) -> bool:
    """Numbers under “Refunded” may be amounts."""
    if not fits(_FLAG, name):
        return False
    values = lines.column(name)
    return not (fits(".*refund.*", name) and (values.numeric_share or not values.filled))


def cancelled(
    columns: Mapping[str, Coded], orders: np.ndarray, goods: np.ndarray, is_return: np.ndarray
) -> np.ndarray:
    """Which lines to leave out. `goods` numbers each pair of a buyer and an item.

    A marked credit note whose sale is not marked stays, since it is what undoes that sale.
    """
    is_marked = marked(columns, orders)
    sold = is_marked & ~is_return
    return is_marked & (np.isin(orders, orders[sold]) | np.isin(goods, goods[sold]))


def marked(columns: Mapping[str, Coded], orders: np.ndarray) -> np.ndarray:
    return np.logical_or.reduce([_marked(name, values, orders) for name, values in columns.items()])


def nothing_left() -> RockError:
    return RockError(
        "Every line is cancelled, refunded or returned. To use them all the same, take them as written",
        Setting("netting", False),
        ".",
    )


def _marked(name: str, values: Coded, orders: np.ndarray) -> np.ndarray:
    """Some shops fill in an order's fields on its first line alone."""
    is_event = fits(_EVENT, name)
    # Databases write a date that is not set as zeros.
    words = ".*[1-9].*" if is_event else f"{_UNDONE}|{_YES}" if fits(_FLAG, name) else _UNDONE
    undoes = np.array([fits(words, text) for text in values.texts], bool)
    undone, stands = values.spread(undoes, False), values.spread(~undoes, False)
    # Where lines that stand are always blank, a blank line stands.
    if re.search("(?i)line|item", name) or (undoes.all() and not is_event):
        return undone
    return undone | (np.isin(orders, orders[undone]) & ~np.isin(orders, orders[stands]))
