"""Finds the columns that say which lines came to nothing, and tells credit notes from undone sales."""

import numpy as np
import pandas as pd

from rock._base.errors import Question
from rock._base.messages import Setting
from rock._base.wording import named, quoted
from rock._data.settings import Settings
from rock._data.values import Coded
from rock._io.apply.sales.netting import Sales
from rock._io.apply.sales.statuses import RETURNED, flagged_by, is_event, meanings
from rock._io.exports import fits
from rock._io.lines import HEAD_ROWS, Lines

_OF_ORDERS = (
    "((order|financial|payment|fulfil+ment|delivery|shipping|shipment|transaction|invoice|sales?|post"
    "|line( item)?|item|bestell|auftrags) )*(status|statut|estado|stato|статус)"
    r"( (\w{1,4} ){0,2}(order|pedido|commande|ordine|zamówienia|заказа))?|order state"
)
_OF_OTHERS = (
    ".*(subscription|member|account|customer|loyalty|policy|ticket|plan|reason|previous|last|method).*"
)
_OTHER_SENSES = "returns?|draft|trash|expired|failed|rejected|declined|avoir|reso"
"""A return may be a ticket, and a draft a beer."""
_TYPE = ".*(type?|kind|tipo|art|тип)"
_STANDING = (
    "(wc )?((order|payment) )?(complete?d?|delivered|shipped|dispatched|fulfil+ed|paid|sales?|sold|purchase"
    "|invoice|order|success(ful)?|processing|pending|closed|confirmed|approved|kept|ok|no[nt]?\\b.+|partial.*"
    "|geliefert|versandt|bezahlt|abgeschlossen|verkauf|rechnung|livrée?|payée?|vente|facture|entregad[oa]"
    "|entregue|enviad[oa]|pagad[oa]|pago|completad[oa]|ven[td]a|factura|consegnat[oa]|vendita|geleverd"
    r"|zrealizowan[eoya]|sprzedaż|доставлен\w?|выполнен\w?|оплачен\w?|продажа|已完成)"
)
_MOST_STATUSES = 30
_MOSTLY, _FEWEST_RETURNS = 0.9, 10
_BEYOND_CHANCE = np.log(1_000)


def status_columns(lines: Lines, names: list[str], settings: Settings) -> list[str]:
    """By their values. A heading suffices too, since the first cancellation may come late in the file."""
    return [name for name in names if _is_status(name, lines, settings)]


def _is_status(name: str, lines: Lines, settings: Settings) -> bool:
    values = lines.column(name)
    if fits(_OF_ORDERS, name) or is_event(name):
        return True
    if flagged_by(name):
        # Other numbers under “Refunded” are amounts.
        return not (fits(".*refund.*", name) and (values.numeric_share or not values.filled))
    if not 0 < len(values.distinct) <= _MOST_STATUSES or values.numeric_share or fits(_OF_OTHERS, name):
        return False
    undoes = meanings(name, values.texts, settings.cancelled_values) > 0
    stands = np.array([fits(_STANDING, text) for text in values.texts])
    if not undoes.any():
        return values.share(stands) >= _MOSTLY
    if values.share(stands) > values.share(~undoes) / 2 or settings.cancelled_values:
        return True
    texts = [text for text in values.distinct.filter(undoes).to_pylist() if not fits(_OTHER_SENSES, text)]
    if texts and undoes.all() and all(map(str.isalpha, texts)):
        return True
    if not texts or settings.complete:
        return False
    raise Question(
        f"{quoted(name)} has {named(texts)} on some lines. If those came to nothing, name it as a status",
        Setting("status_columns", name),
        ". If they count, leave it out",
        Setting("ignore", name),
        ".",
        answers={
            "Those lines came to nothing": {"status_columns": (*settings.status_columns, name)},
            "They count": {"ignore": (*settings.ignore, name)},
        },
    )


def check_understood(name: str, values: Coded, settings: Settings) -> None:
    """A column that the user named must undo some line, or plainly say that all stand."""
    may_come_later = bool(settings.cancelled_values) and len(values) >= HEAD_ROWS
    if is_event(name) or may_come_later or meanings(name, values.texts, settings.cancelled_values).any():
        return
    unknown = [text for text in values.texts if not fits(_STANDING, text)]
    if len(unknown) <= bool(flagged_by(name)):  # A flag may say no on every line.
        return
    raise Question(
        f"Nothing in {quoted(name)} is known to mean a cancellation or a return. It has {named(unknown, 8)}. "
        "Say which of those do",
        Setting("cancelled_values", "TEXT"),
        ", or name no such column.",
        answers={
            f"{quoted(text)} came to nothing": {"cancelled_values": (*settings.cancelled_values, text)}
            for text in unknown[:8]
        },
    )


def are_credit_notes(sales: Sales, settings: Settings) -> bool | None:
    """Whether a positive line that is marked as a return stands beside its sale, or is that sale.

    None without such lines. A credit note has a twin: an unmarked sale of that item to that customer.
    Loyal customers' lines have twins anyway, so the unmarked lines show how many chance gives.
    """
    is_sale = sales["bought"] & (sales["spend"] > 0)
    returned = is_sale & sales.marked(settings, RETURNED)
    if not returned.any():
        return None
    name = next(n for n, own in sales.statuses.items() if (meanings(n, own.texts) == RETURNED).any())
    is_type, count = fits(_TYPE, name), int(returned.sum())
    if settings.customer_column is None or not (plain := is_sale & ~returned).any():
        return is_type
    lines = pd.DataFrame({key: sales[key] for key in ("row", "item", "spend")} | {"plain": plain})
    twinned, by_chance = 0.0, 0.0
    for keys in (["row", "item", "spend"], ["row", "item"]):
        twins = lines.groupby(keys)["plain"].transform("sum").to_numpy()
        own, by_chance = np.mean(twins[returned] > 0), (np.sum(twins[plain] > 1) + 1) / (plain.sum() + 2)
        from scipy.special import rel_entr

        surprise = count * (rel_entr(own, by_chance) + rel_entr(1 - own, 1 - by_chance))
        if own > by_chance and surprise > _BEYOND_CHANCE:
            twinned = max(twinned, own)
    is_untold = count < _FEWEST_RETURNS or min(own, by_chance) >= _MOSTLY
    if twinned >= _MOSTLY or (is_type and (twinned or is_untold)):
        return True
    if not is_type and twinned <= 1 / 2:
        return False
    raise Question(
        f"The lines that {quoted(name)} marks as returns have positive amounts. If each stands beside its "
        "sale, subtract them as credit notes",
        Setting("credit_notes", True),
        ". If each is the sale itself, leave them out",
        Setting("credit_notes", False),
        ".",
        answers={"Subtract them": {"credit_notes": True}, "Leave them out": {"credit_notes": False}},
    )
