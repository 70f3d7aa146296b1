"""What each row bought, in more detail than the items by which it is clustered."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from rock._base.errors import Question
from rock._base.wording import fixed, rounded

NO_ITEM, NO_CATEGORY, NO_CURRENCY = "(no item)", "(no category)", "(none)"


class MixedCurrencies(Question):
    """Money cannot be added up until each of `currencies` has a rate."""

    def __init__(self, *parts: Any, currencies: Sequence[str] = (), **more: Any) -> None:
        super().__init__(*parts, **more)
        self.currencies = tuple(currencies)


class Terms(NamedTuple):
    """What people call a row, one of its trips, and one item or category on one trip.

    Without orders and dates nothing is known of trips, and each line stands alone.
    """

    row: str
    trip: str = "trip"
    purchase: str = "purchase"

    @classmethod
    def for_column(cls, customer_column: object, *, has_trips: bool = True) -> "Terms":
        is_medical = "patient" in str(customer_column).casefold()
        terms = cls("patient", "visit", "record") if is_medical else cls("customer")
        return terms if has_trips else terms._replace(trip="line")

    @property
    def frequency(self) -> str:
        return f"{self.trip}s per {self.row}"

    @property
    def trip_value(self) -> str:
        return "basket value" if self.trip == "trip" else f"spend per {self.trip}"

    @property
    def recency(self) -> str:
        return f"days since last {self.purchase if self.trip == 'trip' else self.trip}"


@dataclass(frozen=True, eq=False)
class Purchases:
    """A purchase is one item, or one category, on one trip. Money is what was earned.

    Attributes
    ----------
    terms : a row is a ``customer``, ``patient``, ``order`` or ``basket``.
    items, categories : str objects. Without a lookup, each item is a category of its own. With one,
        items go by its names for them, which several may have in common.
    category_of : int (items,), positions in `categories`.
    by_item, by_category : CSR (rows, items or categories) of spend, or without money of purchases.
    level : the lookup's column that has the categories; empty without a lookup.
    spend : float (rows,), if the lines have amounts.
    trips, recency : float (rows,) for customers, if the lines have orders or dates. Recency is the days
        from the last purchase to the file's last day, and NaN without one.
    period : the days that customers' lines span, or NaN if that is not known.
    unplaced : the money on lines that belong to no row.
    is_whole : whether these are all the rows of the file.
    currency : its symbol or code, if the lines name it.
    net_of : what was taken off the money, such as ``returns`` and ``discounts``.
    is_gross : whether the lines have discounts or refunds that were not.
    is_new : bool (items,) with a lookup: those that neither it nor the settings' own lines had.
    """

    terms: Terms
    items: np.ndarray
    categories: np.ndarray
    category_of: np.ndarray
    by_item: sparse.csr_array
    by_category: sparse.csr_array
    level: str = ""
    spend: np.ndarray | None = None
    trips: np.ndarray | None = None
    recency: np.ndarray | None = None
    period: float = np.nan
    unplaced: float = 0.0
    is_whole: bool = True
    currency: str = ""
    net_of: tuple[str, ...] = ()
    is_gross: bool = False
    is_new: np.ndarray | None = None

    @property
    def row(self) -> str:
        return self.terms.row

    @property
    def basis(self) -> str:
        """What a category's share is a share of."""
        return f"{self.terms.purchase}s" if self.spend is None else self.called("spend")

    def called(self, figure: str) -> str:
        """The name of a sum of money."""
        return f"gross {figure}" if self.is_gross else figure

    def largest(self, row: int, most: int) -> list[tuple[str, float]]:
        """A row's largest categories, with their shares of what it kept."""
        own = self.by_category[[row]].maximum(0)
        order = [at for at in np.argsort(-own.data, kind="stable")[:most] if own.data[at]]
        return [(self.categories[own.indices[at]], own.data[at] / own.data.sum()) for at in order]

    def money(self, amount: float) -> str:
        gap = "\u00a0" if self.currency[-1:].isalpha() or self.currency.endswith(".") else ""
        return f"{'-' if rounded(amount, 2) < 0 else ''}{self.currency}{gap}{fixed(abs(amount), 2)}"


def in_cents(amounts: np.ndarray) -> np.ndarray:
    """Rounded so that they add up to their rounded total, which unit prices of 0.125 would else spoil."""
    exact = np.round(amounts * 100, 4)
    cents = np.floor(exact)
    lacking = int(np.round(exact.sum()) - cents.sum())
    cents[np.argsort(cents - exact, kind="stable")[:lacking]] += 1
    return cents / 100
