"""The words of the notes on order lines and customers."""

from rock._base.messages import Setting
from rock._base.wording import counted, lines_at, listed, named, quoted
from rock._data.notes.facts import Facts, Wording

_ORDERS: Wording = {
    "order lines": lambda n: (
        f"Each line is one item, {quoted(n['item'])}, of an order, {quoted(n.column)}. "
        "Lines can be rows instead",
        Setting("layout", "table"),
        ".",
    ),
    "repeated ids": lambda n: (
        f"Each line is a row, but {quoted(n.column)} repeats: {counted(n.count, 'line has', 'lines have')} "
        f"{counted(n['ids'], 'value')}. If the lines of one belong together, read them as order lines",
        Setting("order_column", n.column),
        ".",
    ),
    "totals as items": lambda n: (
        f"Read as items: {named(n.names)}. Add any that is a sum to the missing markers."
    ),
    "returns": lambda n: (
        f"{quoted(n.column)} is 0 or less on {counted(n.count, 'line')}, whose items these settings count. "
        "Leave them out",
        Setting("netting", True),
        ".",
    ),
    "returned lines": lambda n: (
        f"Returns are not purchases: {counted(n.count, 'line')} on which {quoted(n.column)} is 0 or less "
        f"{'is' if n.count == 1 else 'are'} left out."
    ),
    "differs within orders": lambda n: (
        f"{quoted(n.column)} differs within some orders, which take their first value."
    ),
    "lines without order": lambda n: f"{counted(n.count, 'line has', 'lines have')} no order, and so no row.",
    "lines without item": lambda n: f"{counted(n.count, 'line has', 'lines have')} no item.",
    "lines repeating an item": lambda n: (
        f"{counted(n.count, 'line has', 'lines have')} an item that the order already has, which counts once."
    ),
}

_TO_CUSTOMERS = {
    "orders": "Each row is an order. To segment the customers in {}, make them the rows",
    "lines": "To segment those in {} by the items on all their lines, make them the rows",
    "them": "Only presence counts. To let spend or purchases count, read {} as customers",
}
"""By what the rows are now."""

_MEASURES = {
    "spend": "Spend counts: {row}s are compared by where their shares of spend stand out from everyone's.",
    "trips": "{trip}s count: {row}s are compared by where their shares of {purchase}s stand out from "
    "everyone's. A {purchase} is one item or category on one {trip}.",
    "presence": "Only presence counts: a {row}'s items are whatever was bought and not returned.",
}


_UNITS = {
    "amount": "each line's amount",
    "per order": "each order's amount",
    "on top": "each order's amount beyond that of its lines",
    "per unit": "an amount for each unit",
    "quantity": "the units that came back",
    "fraction": "a fraction",
    "percent": "a percentage",
}


def _order_of_dates(n: Facts) -> str:
    return "the day stands before the month" if n["day_first"] else "the month stands before the day"


def _ambiguous_dates(n: Facts) -> tuple[str | Setting, ...]:
    if n["day_first"] is None:
        return (
            f"Nothing shows whether the day or the month stands first in {quoted(n.column)}, so recency is "
            "left out. Say which does",
            Setting("day_first", True),
            ".",
        )
    return (
        f"Going by the dates in {quoted(n.column)} and the orders on them, {_order_of_dates(n)}. That can "
        "be changed",
        Setting("day_first", not n["day_first"]),
        ".",
    )


def _repeated_keys(n: Facts) -> str:
    which = f": {named(n.names)}" if n.names else f", and repeats begin on {lines_at(n.lines[:1])}"
    return (
        f"The file of {n['what']} repeats {counted(n.count, 'key')}, {n['differing']:,} of them with other "
        f"values. The first line counts{which}."
    )


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]


def _worth(n: Facts) -> str:
    return f", worth {n['money']}" if n["money"] else ""


_SALES: Wording = {
    "possible customers": lambda n: (
        _TO_CUSTOMERS[n["rows"]].format(quoted(n.column)),
        Setting("customer_column", n.column),
        ".",
    ),
    "order total": lambda n: (
        f"{quoted(n.column)} has one value for each order, so it was taken for the order's total. If "
        "it is each line's amount, say so",
        Setting("amount_column", n.column),
        ".",
    ),
    "several currencies": lambda n: (
        f"These settings take amounts as they are written, so they add up {named(n.names)}. Net them instead",
        Setting("netting", True),
        ".",
    ),
    "amounts as written": lambda n: (
        f"These settings take amounts as they are written, without {named(n.names)}. Net them instead",
        Setting("netting", True),
        ".",
    ),
    "money left out": lambda n: (
        f"Money is left out, since it is in the currencies {named(n.names)}. Their rates bring it back",
        Setting("rates"),
        ".",
    ),
    "converted currencies": lambda n: (
        f"Money is converted{' to ' if n['currency'] else ''}{n['currency']}, at "
        f"{listed([f'{rate:g} for {name}' for name, rate in n.names if rate != 1] or ['1'], 12)}."
    ),
    "cancelled orders": lambda n: (
        f"Cancelled, failed, returned and fully refunded orders are left out: "
        f"{counted(n.count, 'line')}{_worth(n)}."
    ),
    "netted discounts": lambda n: (
        f"Discounts of {n['money']} are subtracted, with {quoted(n.column)} as {_UNITS[n['unit']]}."
    ),
    "netted refunds": lambda n: (
        f"Partial refunds of {n['money']} are subtracted, with {quoted(n.column)} as {_UNITS[n['unit']]}."
    ),
    "net already": lambda n: f"The money is net of {quoted(n.column)} already, so that is not subtracted.",
    "gross amounts": lambda n: (
        f"The lines do not show what {quoted(n.column)} is measured in, whether it was taken off already, or "
        "whether it is the only discount. So it is not subtracted, and money is called gross until you say",
        Setting("discount_unit"),
        ".",
    ),
    "parts of a sale": lambda n: (
        f"Order lines, with {listed([f'the {part} in {quoted(name)}' for part, name in n.names], 12)}."
    ),
    "rows of lines": lambda n: f"{counted(n.count, 'line')} of {counted(n['rows'], n['row'])}{_worth(n)}.",
    "measure": lambda n: _capitalised(_MEASURES[n["measure"]].format(**n.about)),
    "most varied": lambda n: (
        f"The {n.count} {'categories' if n['level'] else 'items'} whose shares vary most form the clusters, "
        "and all describe them."
    ),
    "long tail": lambda n: (
        f"Purchases spread over many small {'categories' if n['level'] else 'items'}, so each counts for a "
        "customer whose share of it is twice everyone's. "
        f"{'A broader level' if n['level'] else 'A file with their categories'} gives clearer clusters."
    ),
    "unplaced lines": lambda n: f"No {n['row']}, and so no row: {counted(n.count, 'line')}{_worth(n)}.",
    "netted returns": lambda n: f"Returns are netted: {counted(n.count, 'line')}{_worth(n)}.",
    "signed returns": lambda n: (
        f"{counted(n.count, 'line has', 'lines have')} a negative quantity but a positive amount, "
        "which is subtracted."
    ),
    "unsigned returns": lambda n: (
        f"{counted(n.count, 'line has', 'lines have')} a negative quantity but a positive amount, "
        "which these settings add as it is written. Net it instead",
        Setting("netting", True),
        ".",
    ),
    "rows without purchases": lambda n: (
        f"No items, as nothing was bought or all was returned or cancelled: {counted(n.count, n['row'])}"
        f"{_worth(n)}. Such rows stay in every total."
    ),
    "lines without amount": lambda n: f"{counted(n.count, 'line has', 'lines have')} no amount, taken as 0.",
    "lines without trip": lambda n: (
        f"{counted(n.count, 'line has', 'lines have')} no order. There a day, or else a line, is a trip."
    ),
    "undated lines": lambda n: (
        f"{quoted(n.column)} is no date on {counted(n.count, 'line')}, which recency leaves out."
    ),
    "doubtful dates": _ambiguous_dates,
    "other order of dates": lambda n: (
        f"In {quoted(n.column)}, some dates are possible only if {_order_of_dates(n)}. All are read so, "
        "although the settings say otherwise."
    ),
    "summed number": lambda n: (
        f"{quoted(n.column)} is summed over each row's lines. It can be averaged instead",
        Setting("averaged", n.column),
        ".",
    ),
    "repeated number": lambda n: (
        f"{quoted(n.column)} is the same on all of a row's lines, so it counts once. It can be summed",
        Setting("summed", n.column),
        ".",
    ),
    "unread numbers": lambda n: (
        f"{quoted(n.column)} is no number on {counted(n.count, 'line')}, which its figures leave out."
    ),
    "differs within rows": lambda n: (
        f"{quoted(n.column)} differs within {counted(n.count, 'row')}, where the commonest value counts."
    ),
    "item lookup": lambda n: (
        f"Items are matched to {quoted(n['key'])} in the file of items, and clustered by {quoted(n.column)}."
    ),
    "unmatched items": lambda n: (
        f"{counted(n.count, 'item has', 'items have')} no category in the file of items, and so "
        f"“(no category)”: {named(n.names)}."
    ),
    "repeated keys": _repeated_keys,
    "joined columns": lambda n: (
        f"Joined by {quoted(n['key'])}, and held back: {named(n.names) or 'nothing'}."
    ),
    "rows without weight": lambda n: (
        f"The weight {quoted(n.column)} is lacking in {counted(n.count, 'row')}, where it is the mean."
    ),
    "joined weight": lambda n: (
        f"{quoted(n.column)} in the file of {n['what']} is the weight."
        + (f" It is lacking for {n.count:,} of them, who get the mean." if n.count else "")
    ),
    "rows without details": lambda n: f"The file of {n['what']} has no line for {n.count:,} of them.",
    "details without rows": lambda n: (
        f"The file of {n['what']} has {counted(n.count, 'key')} that the data lacks."
    ),
}

WORDING: Wording = {**_ORDERS, **_SALES}
