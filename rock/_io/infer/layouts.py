"""Tidy lines to rows of items.

Each layout has ``settle(lines, settings, notes)``, which looks at all the lines and completes the
settings, and ``build(lines, settings)``, which decides nothing and so can be given any chunk.
"""

from rock._data.settings import Settings
from rock._io.infer import baskets, columns, matrix, orders, series
from rock._io.lines import Lines

BY_NAME = {
    "table": columns.resolve_columns,
    "baskets": baskets.settle,
    "long": orders.settle,
    "matrix": matrix.settle,
    "series": series.settle,
}


def recognise(lines: Lines, settings: Settings) -> str:
    """The layout of lines that have columns. Baskets were told apart while tidying."""
    if settings.order_column is not None or settings.item_column is not None or settings.reads_sales:
        return "long"
    if settings.series_in is not None:
        return "series"
    if settings.presence_only is not None:
        return "matrix"
    if series.fits(lines.at_hand, settings):
        return "series"
    if orders.fits(lines.at_hand, settings):
        return "long"
    return "matrix" if matrix.fits(lines, settings) else "table"
