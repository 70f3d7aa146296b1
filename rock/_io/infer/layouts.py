"""Which layout a file has. Baskets were told apart already, while the header was looked for."""

from contextlib import suppress
from dataclasses import replace

from rock._base.errors import Question, RockError
from rock._base.messages import Setting
from rock._base.wording import quoted
from rock._data.notes import Note
from rock._data.settings import Settings
from rock._io.infer import matrix, orders, series
from rock._io.infer.draft import Draft
from rock._io.infer.order_lines import repeat_notes
from rock._io.infer.roles import MOST_CODES
from rock._io.infer.sales.parts import customers_in_table
from rock._io.infer.stated import free_columns
from rock._io.infer.tidying import tidy
from rock._io.lines import Lines
from rock._io.streaming.sources import check_streamable

_JUDGED_LINES = 5_000
_FEWEST_QUESTIONS = 6


def find_sheet_of_lines(draft: Draft) -> None:
    """A shop's workbook may list its orders, customers or products before the lines that name them."""
    first, given = draft.lines, draft.options.settings
    if not draft.parsed.longer_sheets or given.layout not in (None, "long"):
        return
    columns = [first.column(name) for name in first.names]
    has_key = any(len(values.distinct) == len(values) for values in columns)
    if not has_key or sum(1 < len(values.distinct) <= MOST_CODES for values in columns) >= _FEWEST_QUESTIONS:
        return
    for parse in draft.parsed.longer_sheets:
        with suppress(RockError):
            notes = list[Note]((parsed := parse()).notes)
            lines, settings = tidy(parsed, given, notes)
            if (
                settings.layout != "baskets"
                and (found := orders.recognised(lines, settings))
                and found.is_plain
            ):
                draft.parsed, draft.lines, draft.settings, draft.notes = parsed, lines, settings, notes
                return


def recognise(draft: Draft) -> None:
    draft.layout = draft.settings.layout or _of_columns(draft.lines, draft.settings)
    if draft.chunks is not None:
        check_streamable(draft.layout)


def note_repeats(draft: Draft) -> None:
    """A table whose lines repeat an id may be order lines. That is for the user to say."""
    lines, settings = draft.lines, draft.settings
    if draft.options.given.stated("layout") is None:
        draft.notes += [
            *repeat_notes(lines, free_columns(lines, settings)),
            *customers_in_table(lines, settings),
        ]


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
    if own.layout is None and is_uncertain and (found := orders.recognised(lines, own)) and found.is_plain:
        raise RockError(
            f"The settings are for baskets, one on each line, but this file holds order lines: "
            f"{quoted(found.item)} by {quoted(found.order)}. Read it without these settings, "
            "or as order lines",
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
    if found := orders.recognised(lines, settings):
        # A streamed file is then read whole, and all its lines decide.
        if found.is_plain or lines.totals is not None:
            return "long"
        order, item = quoted(found.order), quoted(found.item)
        raise Question(
            f"Several lines have the same {order}. Should each {order} be one row, with each {item} it has",
            Setting("layout", "long"),
            ", or should each line be a row of its own",
            Setting("layout", "table"),
            "?",
            answers={f"Each {order}": {"layout": "long"}, "Each line": {"layout": "table"}},
        )
    return "matrix" if matrix.fits(lines, settings) else "table"
