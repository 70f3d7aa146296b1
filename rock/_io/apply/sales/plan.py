"""What inference has settled about the lines in a ledger."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from rock._data.settings import Settings
from rock._data.values import Coded


@dataclass(frozen=True)
class Categories:
    """Some items' names for people, and their categories. `settings` can repeat this without the file."""

    settings: Settings
    labels: np.ndarray
    names: np.ndarray
    category_of: np.ndarray
    is_new: np.ndarray | None = None
    levels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Currencies:
    """The currencies of a ledger's lines.

    Attributes
    ----------
    figure : the ledger's column that tells them apart, ``currency`` or ``symbol``.
    held : their distinct names.
    of_totals : what the totals are in, or empty.
    rates : the worth of each text in `figure` and, last, of a line without any. None converts nothing.
    are_mixed : whether they cannot be added up, so that money is left out.
    """

    figure: str
    held: tuple[str, ...]
    of_totals: str
    rates: np.ndarray | None = None
    are_mixed: bool = False


@dataclass(frozen=True)
class SalesPlan:
    """Every choice about the lines. `averaged` and the usual shares are added once there are totals.

    Attributes
    ----------
    settings : complete, with the units of discounts and refunds, the spellings and the items' groups.
    items : for each item in the ledger and, last, for a missing cell, its item as it is spelled.
    categories : those of the spelled items.
    days : for each date in the ledger and, last, for a missing cell, the days since 1970 or NaN.
    last_day : that from which recency counts, or NaN for no recency.
    currencies : the currencies and their rates.
    unnetted : the columns of discounts and refunds that the settings leave in the money.
    spellings : for each held-back column of text, how each of its texts in the ledger is spelled.
    averaged : the held-back numbers of which a row has the mean. Others are summed.
    """

    settings: Settings
    items: Coded
    categories: Categories
    days: np.ndarray
    last_day: float
    currencies: Currencies
    unnetted: tuple[str, ...] = ()
    spellings: Mapping[str, list[str]] = field(default_factory=dict)
    averaged: frozenset[str] = frozenset()
