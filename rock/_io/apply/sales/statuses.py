"""What the cells of a column of statuses say: that a line stands, was cancelled, or came back."""

import re
from collections.abc import Collection, Mapping

import numpy as np

from rock._base.errors import RockError
from rock._base.messages import Setting
from rock._data.spelling import folded
from rock._data.values import Coded
from rock._io.exports import fits

STANDS, CANCELLED, RETURNED = range(3)

_OF = "(wc )?((is|was|order|line( item)?|item|payment|fully|sales?|customer) )*"
_PAST = {
    CANCELLED: "cancell?ed|void(ed)?|failed|declined|rejected|expired|storniert|annulée?|(cancel|anul)ad[oa]"
    r"|annullat[oa]|geannuleerd|anulowan[eoya]|отмен[её]н\w?|iptal edildi|dibatalkan|已取消|キャンセル",
    RETURNED: "refunded|returned|(rück)?erstattet|retourniert|remboursée?|retournée?|reembolsad[oa]"
    "|devuelt[oa]|devolvid[oa]|rimborsat[oa]|restituit[oa]|geretourneerd|terugbetaald|zwrócon[eoya]"
    r"|возвращ[её]н\w?|已退[款货]",
}
"""A reason may follow these, as in “Cancelled - out of stock”."""
_BARE = {
    CANCELLED: "cancel(l?ation)?|trash|(checkout )?draft|storno|annulation|отмена|iptal",
    RETURNED: "returns?|refunds?|credit (note|memo)|retoure?|gutschrift|rückgabe|avoir|remboursement"
    "|devoluci[oó]n|devolução|reembolso|reso|rimborso|zwrot|возврат|iade|退[款货]|返品",
}
"""These stand alone: after “Return requested” the sale still counts."""
_EVENT = f"{_OF}(cancell?(ed|ation)?|void(ed)?) (at|on|date|time)"
_YES = r"y(es)?|t(rue)?|1(\.0+)?|x|ja?|oui|s[iíì]m?|tak|да|evet|wahr|vrai|是"


def said_by(text: str) -> int:
    if "partial" in text.casefold():
        return STANDS
    if fits(".*returned to (seller|sender)", text):
        return RETURNED
    patterns = {kind: rf"{_OF}(({_PAST[kind]})([\W_].*)?|{_BARE[kind]})" for kind in _PAST}
    return next((kind for kind, pattern in patterns.items() if fits(pattern, text)), STANDS)


def is_event(name: str) -> bool:
    """Whether the column has the date of a cancellation."""
    return fits(_EVENT, name)


def flagged_by(name: str) -> int:
    """What a yes means under this heading."""
    patterns = {kind: f"{_OF}({_PAST[kind]}|{_BARE[kind]})( (flag|status))? " for kind in _PAST}
    return next((kind for kind, pattern in patterns.items() if fits(pattern, name)), STANDS)


def meanings(name: str, texts: list[str], stated: Collection[str] = ()) -> np.ndarray:
    """int (texts,). `stated` are further texts that cancel a line."""
    flag, own, has_dates = flagged_by(name), set(map(folded, stated)), is_event(name)

    def meaning(text: str) -> int:
        if has_dates:
            # Databases write a date that is not set as zeros.
            return CANCELLED if re.search("[1-9]", text) else STANDS
        return CANCELLED if folded(text) in own else flag if fits(_YES, text) else said_by(text)

    return np.array([meaning(text) for text in texts], np.int8)


def marked(
    columns: Mapping[str, Coded],
    orders: np.ndarray,
    stated: Collection[str] = (),
    kinds: tuple[int, ...] = (CANCELLED, RETURNED),
) -> np.ndarray:
    """Which lines have one of these `kinds` of status, on themselves or on their order's first line."""
    found = np.zeros(len(orders), bool)
    for name, values in columns.items():
        undoes = np.isin(meanings(name, values.texts, stated), kinds)
        found |= (undone := values.spread(undoes, False))
        # Where lines that stand are always blank, a blank line stands.
        if undoes.any() and not re.search("(?i)line|item", name) and (is_event(name) or not undoes.all()):
            found |= np.isin(orders, orders[undone]) & ~np.isin(orders, orders[values.spread(~undoes, False)])
    return found


def nothing_left() -> RockError:
    return RockError(
        "Every line is cancelled, refunded or returned. To use them all the same, take them as written",
        Setting("netting", False),
        ".",
    )
