"""The controls for order lines and baskets: customers or orders, what counts, and the two lookups."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from rock._data.dataset import Dataset, SourceFile
from rock._data.purchases import Terms
from rock._data.settings import HELD_BACK, NETTING_COLUMNS, REFUND_UNITS, SALES_COLUMNS
from rock._io import editing
from rock._io.sales import editing as sales
from rock._ui import messages, state
from rock._ui.remedies import on_page
from rock._ui.text import literal
from rock._ui.widgets import bound, uploader

_PARTS = {
    "customer_column": "Customer",
    "amount_column": "Amount",
    "quantity_column": "Quantity",
    "price_column": "Unit price",
    "date_column": "Date",
    "currency_column": "Currency",
    "discount_column": "Discount",
    "refund_column": "Refund",
}
_DISCOUNT_UNITS = {
    "amount": "The line's amount",
    "per order": "The order's amount",
    "on top": "The order's, on top of its lines'",
    "per unit": "An amount per unit",
    "fraction": "A fraction",
    "percent": "A percentage",
    "included": "Taken off already",
    "unknown": "Not known",
}
_REFUND_UNITS = _DISCOUNT_UNITS | {"quantity": "The units returned"}
_RETURNS = {True: "Credit notes, to subtract", False: "The sales, to leave out"}
_DATE_ORDERS = {True: "Day first", False: "Month first"}
_FILES = {"items": "Categories of the items", "join": "Details of the customers"}
_ACCOUNT = (
    *("rows of lines", "several currencies", "order total", "unplaced lines", "netted returns"),
    *("converted currencies", "money left out", "cancelled orders", "netted discounts", "netted refunds"),
    *("gross amounts", "amounts as written", "doubtful dates", "joined weight"),
    *("unmatched items", "long tail", "repeated keys", "rows without details", "details without rows"),
)
_ABOUT_MEASURES = (
    "The first choices compare where each customer's shares stand out from everyone's. "
    "Presence tells little where everyone buys nearly everything once."
)
_NONE, _WIDTH = "", 180


def applies(dataset: Dataset) -> bool:
    return dataset.layout in ("long", "baskets")


def offer(dataset: Dataset) -> None:
    """For a table whose lines seem to be purchases."""
    if dataset.layout != "table":
        return
    for column in (note.facts.column for note in dataset.notes if note.kind == "possible customers"):
        change = partial(_set_part, "customer_column", column)
        st.button(f"Make each {Terms.for_column(column).row} a row", key="to-customers", on_click=change)


def draw(dataset: Dataset, place: str) -> None:
    """`place` keeps apart the widgets of the first step and of the Data page."""
    settings, customer = dataset.settings, sales.customer_of(dataset)
    terms = (
        dataset.purchases.terms
        if settings.customer_column and dataset.purchases
        else Terms.for_column(customer)
    )
    current = settings.customer_column or _NONE
    trips = f"{terms.trip.capitalize()}s"
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        if customer is not None:
            rows = {
                _NONE: trips if terms.trip == "visit" else "Orders",
                customer: f"{terms.row.capitalize()}s",
            }
            change = partial(_set_part, "customer_column")
            _choice(_radio, "What to cluster", f"{place}-rows", current, rows, change)
        if settings.customer_column is not None:
            measures = {"spend": "Spend", "trips": trips, "presence": "Only presence"}
            if not _has_money(dataset):
                del measures["spend"]
            change, key = partial(_choose, "measure"), f"{place}-measure"
            _choice(_radio, "What counts", key, settings.measure, measures, change, help=_ABOUT_MEASURES)
        if dataset.item_levels:
            levels = {name: name for name in dataset.item_levels}
            change = partial(_choose, "item_level")
            _choice(
                st.selectbox, "Level", f"{place}-level", settings.item_level, levels, change, width=_WIDTH
            )
        for role in ("items", "join") if settings.customer_column else ("items",):
            _lookup(role, place)


def account(dataset: Dataset) -> None:
    """Where the lines and the money went, and what the lookups did not match."""
    if notes := [on_page(note) for kind in _ACCOUNT for note in dataset.notes if note.kind == kind]:
        st.caption(literal(" ".join(notes)))


def columns(dataset: Dataset) -> None:
    """The parts of a line, and how held-back numbers are summed up."""
    settings, names = dataset.settings, {_NONE: "(none)"} | {one.name: one.name for one in dataset.columns}
    if dataset.layout != "long":
        return
    with st.container(horizontal=True):
        for part, label in _PARTS.items():
            is_basic = part in ("customer_column", "amount_column", "price_column")
            if _has_money(dataset) if part in NETTING_COLUMNS else settings.reads_sales or is_basic:
                current, change = getattr(settings, part) or _NONE, partial(_set_part, part)
                _choice(st.selectbox, label, f"part-{part}", current, names, change, width=_WIDTH)
    _netting(dataset)
    parts = {getattr(settings, part) for part in SALES_COLUMNS}
    held = [c.name for c in settings.columns if c.role == HELD_BACK and c.name in dataset.held_back_numbers]
    with st.container(horizontal=True):
        for name in map(str, held):
            ways = {"sum": "Summed", "mean": "Averaged"}
            change = partial(state.edit_reading, sales.with_summary, name)
            label = literal(name if name not in parts else f"{name}, held back")
            _choice(_radio, label, f"summary-{name}", sales.summary_of(dataset, name), ways, change)


def _has_money(dataset: Dataset) -> bool:
    return (dataset.settings.amount_column, dataset.settings.price_column) != (None, None)


def _netting(dataset: Dataset) -> None:
    """Each control shows only where the lines leave that choice."""
    settings, notes = dataset.settings, {note.kind: note.facts for note in dataset.notes}

    def select(label: str, name: str, options: Mapping[Any, str], current: Any) -> None:
        _choice(st.selectbox, label, f"part-{name}", current, options, partial(_choose, name), width=_WIDTH)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if settings.discount_unit is not None:
            select("The discount is", "discount_unit", _DISCOUNT_UNITS, settings.discount_unit)
        if settings.refund_unit is not None:
            units = {unit: _REFUND_UNITS[unit] for unit in REFUND_UNITS}
            select("The refund is", "refund_unit", units, settings.refund_unit)
        if settings.credit_notes is not None:
            select("Marked returns are", "credit_notes", _RETURNS, settings.credit_notes)
        if settings.day_first is not None or "doubtful dates" in notes:
            select("Dates", "day_first", _DATE_ORDERS, settings.day_first)
        if joined := notes.get("joined columns"):
            own = [*joined["weights"], *(name for name in joined.names if name in dataset.held_back_numbers)]
            weights = {_NONE: "(none)"} | {name: name for name in own}
            if own and settings.weight is None:
                select("Weight in the details", "join_weight", weights, settings.join_weight or _NONE)
        about = "Leave out cancelled orders, and subtract returns, discounts and refunds."
        bound(
            st.checkbox,
            "Net the lines",
            "part-netting",
            settings.netting,
            partial(_choose, "netting"),
            help=about,
        )
    if held := notes.get("money left out"):
        rates_form(held.names, "part-rates", partial(_choose, "rates"))
    elif settings.rates is not None:
        rates_form(
            [name for name, _ in settings.rates], "part-rates", partial(_choose, "rates"), settings.rates
        )


def rates_form(
    currencies: Sequence[str],
    key: str,
    on_rates: Callable[[dict[str, float]], object],
    known: Sequence[tuple[str, float]] | None = None,
) -> None:
    """Asks what each currency is worth. Rates that are `known` stay, unless they are changed here."""
    rates = dict(known or ())
    keys = {name: f"{key}-{name}-{rates.get(name)}" for name in currencies}

    def submitted() -> None:
        given = {name: st.session_state[own] for name, own in keys.items()}
        if all(given.values()):
            on_rates(rates | given)
        else:
            messages.notify("Give each currency a rate above 0.")

    with st.form(key, border=False):
        st.caption("What is one unit of each worth? The currency of the totals has the rate 1.")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            for name, own in keys.items():
                st.number_input(literal(name), 0.0, value=rates.get(name), format="%g", key=own, width=_WIDTH)
            st.form_submit_button("Use these rates", on_click=submitted)


def _radio(label: str, **options: Any) -> Any:
    return st.radio(label, horizontal=True, **options)


def _choice(
    widget: Any, label: str, key: str, current: Any, options: Mapping[Any, str], change: Any, **more: Any
) -> None:
    bound(widget, label, key, current, change, options=list(options), format_func=options.get, **more)


@messages.reporting
def _set_part(part: str, name: str) -> None:
    """The customers' details go with the customers. Their keys might by chance match those of orders."""
    now = state.session()
    settings, source = sales.with_part(now.dataset.settings, part, name or None), now.source
    loses_customers = now.dataset.settings.customer_column is not None and settings.customer_column is None
    gone = [file for file in source.lookups if loses_customers and file.role == "join"]
    state.reread(replace(source, lookups=tuple(one for one in source.lookups if one not in gone)), settings)
    for file in gone:
        messages.notify(f"{file.name} describes customers, so it is no longer used.")


def _choose(name: str, value: Any) -> None:
    state.edit_reading(partial(editing.with_choices, **{name: value}))


def _lookup(role: str, place: str) -> None:
    used = next((file for file in state.session().source.lookups if file.role == role), None)
    about = {
        "items": "A table with each item in one column and its categories in others",
        "join": "A table with each customer in one column, and anything that describes them",
    }
    with st.popover(_FILES[role], icon=":material/check:" if used else ":material/add:"):
        if used is None:
            uploader(
                about[role], f"{place}-{role}", lambda name, data: _use(role, SourceFile(role, name, data))
            )
        else:
            st.text(used.name)
            st.button("Remove this file", key=f"{place}-remove-{role}", on_click=_use, args=(role, None))


@messages.reporting
def _use(role: str, file: SourceFile | None) -> None:
    now = state.session()
    others = tuple(other for other in now.source.lookups if other.role != role)
    forgotten = {"item_level": None, "item_groups": None} if role == "items" else {"join_weight": None}
    source = replace(now.source, lookups=others if file is None else (*others, file))
    state.reread(source, editing.with_choices(now.dataset.settings, **forgotten))
