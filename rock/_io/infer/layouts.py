"""Which layout a file has. Baskets were told apart already, while the header was looked for."""

from dataclasses import replace

from rock._base.errors import RockError
from rock._base.messages import Setting
from rock._base.wording import quoted
from rock._data.settings import Settings
from rock._io.infer import matrix, orders, series
from rock._io.infer.draft import Draft
from rock._io.infer.sales.parts import customers_in_table
from rock._io.infer.tidying import tidy
from rock._io.lines import Lines
from rock._io.streaming.sources import check_streamable

_JUDGED_LINES = 5_000


def recognise(draft: Draft) -> None:
    draft.layout = draft.settings.layout or _of_columns(draft.lines, draft.settings)
    if draft.chunks is not None:
        check_streamable(draft.layout)


def note_repeats(draft: Draft) -> None:
    """A table whose lines repeat an id may be order lines. That is for the user to say."""
    lines, settings = draft.lines, draft.settings
    if draft.options.given.stated("layout") is None:
        draft.notes += [*orders.hint(lines, settings), *customers_in_table(lines, settings)]


def refuse_orders_as_baskets(draft: Draft) -> None:
    """Any file can be read as baskets, so settings for them would make items of an order's id."""
    saved = draft.options.given
    if saved.layout != "baskets":
        return
    grid = draft.parsed.grid if draft.chunks is None else draft.chunks.start()
    try:
        lines, own = tidy(replace(draft.parsed, grid=grid.between(0, _JUDGED_LINES)), Settings(), [])
    except RockError:
        return
    # Whoever stated the layout is believed, unless a header says otherwise.
    is_uncertain = own.header or saved.stated("layout") is None
    if own.layout is None and is_uncertain and (found := orders.recognised(lines, own)):
        raise RockError(
            f"The settings are for baskets, one on each line, but this file holds order lines: "
            f"{quoted(found[1])} by {quoted(found[0])}. Read it without these settings, or as order lines",
            Setting("layout", "long"),
            ".",
        )


def _of_columns(lines: Lines, settings: Settings) -> str:
    if settings.order_column is not None or settings.item_column is not None or settings.reads_sales:
        return "long"
    if settings.series_in is not None:
        return "series"
    if settings.presence_only is not None:
        return "matrix"
    if series.plain_direction(lines.at_hand, settings):
        return "series"
    if orders.recognised(lines.at_hand, settings):
        return "long"
    return "matrix" if matrix.fits(lines, settings) else "table"
