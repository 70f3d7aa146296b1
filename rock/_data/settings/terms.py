"""What a choice can be: roles, layouts and the other names, and their limits."""

CATEGORY, NUMBER, MULTI_SELECT, SEQUENCE, ITEM = "category", "number", "multi-select", "sequence", "item"
CLASS, HELD_BACK, LEFT_OUT, WEIGHT = "class", "held back", "left out", "weight"
CLUSTERED_ROLES = (CATEGORY, NUMBER, MULTI_SELECT, SEQUENCE, ITEM)
SET_ASIDE = (HELD_BACK, LEFT_OUT, WEIGHT)
ROLES = (*CLUSTERED_ROLES, *SET_ASIDE)
"""What a column can be told to be. The class is named by `Settings.class_column`."""

LAYOUTS = ("table", "baskets", "long", "matrix", "series")
MISSING_CELLS = ("skip", "value", "pairwise")
BINNINGS = ("quantile", "width")
SERIES_IN = ("columns", "rows")
UNTICKED = ("missing", "empty", "beside ticks", "coded")
DECIMALS = (".", ",")
MEASURES = ("spend", "trips", "presence")
REFUND_UNITS = ("amount", "per order", "fraction", "quantity", "included")
DISCOUNT_UNITS = ("amount", "per order", "on top", "per unit", "fraction", "percent", "included", "unknown")
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
DEFAULT_MISSING = ("?", "NA", "N/A", "NaN")
MOST_BINS = 100
MOST_HEADER_ROWS = 3
LONGEST_SEQUENCE = 10_000

STORAGE = ("encoding", "separator", "sheet", "skip_rows", "footer_rows", "header", "header_rows", "decimal")
"""Choices about how a file was saved. The same data may arrive saved in another way."""

USES = ("use", "hold_back", "ignore")
"""The lists that say what a column is for, whatever it holds. A later one wins."""

MONEY_COLUMNS = ("amount_column", "quantity_column", "price_column")
NETTING_COLUMNS = ("currency_column", "discount_column", "line_discount_column", "refund_column")
SALES_COLUMNS = (
    *("customer_column", "order_column", "item_column"),
    *(*MONEY_COLUMNS, "date_column", *NETTING_COLUMNS),
)
"""The parts of an order line."""

ONE_COLUMN = ("class_column", "weight", "id_column", *SALES_COLUMNS)
"""The choices that each name one column."""

Pairs = tuple[tuple[str, str], ...]
Reference = str | int
"""A column's name, or its position from 1."""


class ItemGroups(tuple[tuple[str, tuple[str, ...]], ...]):
    """Each category with its items. The type says that they were checked, which is slow for a catalogue."""


class UsualShares(tuple[tuple[str, float], ...]):
    """Each category with its mean share, checked likewise."""


def clustered_roles() -> tuple[str, ...]:
    """`CLUSTERED_ROLES`, and that of any further kind of column."""
    from rock._data.kinds import KINDS, Text

    return tuple(role for role in dict.fromkeys([*CLUSTERED_ROLES, *KINDS]) if role != Text.role)
