"""Which currency the money is in, and what each line's is worth in that."""

import re
from collections.abc import Sequence

import numpy as np

from rock._base.errors import RockError
from rock._base.messages import Setting
from rock._base.wording import listed, named
from rock._data.purchases import NO_CURRENCY, MixedCurrencies
from rock._data.settings import Settings
from rock._io.sales.netting import Sales

_IN_A_NAME = re.compile(r"(?i)[\W_](usd|eur|gbp|jpy|cny|inr|chf|cad|aud|[$€£¥₹])\W*$")


def currency_in(*columns: object) -> str:
    """That of a column such as ``Amount (EUR)``, whatever was paid in."""
    found = _IN_A_NAME.search(str(next(filter(None, columns), "")))
    return found[1].upper() if found else ""


def currency_of(settings: Settings, held: Sequence[str], symbols: Sequence[str]) -> str:
    """What to call the totals of lines that hold these currencies, and whose amounts carry these symbols."""
    if settings.rates is not None:
        return next((name for name, rate in settings.rates if rate == 1 and name != NO_CURRENCY), "")
    if len(symbols) == 1:
        return symbols[0]
    if len(held) == 1 and not held[0].isdecimal():
        return held[0]
    return currency_in(settings.amount_column, settings.price_column)


def question(currencies: Sequence[str], settings: Settings) -> MixedCurrencies:
    currencies = sorted(currencies)
    stated = {name.casefold() for name, _ in settings.rates or ()}
    lacking = [name for name in currencies if name.casefold() not in stated]
    if stated:
        return MixedCurrencies(
            f"There is no rate for {named(lacking)}"
            f"{', the lines that name no currency' if lacking == [NO_CURRENCY] else ''}. Say what one unit "
            "is worth in the currency of the totals",
            Setting("rates", dict.fromkeys(lacking, "WORTH")),
            ".",
            currencies=currencies,
        )
    return MixedCurrencies(
        f"The amounts are in the currencies {listed(currencies, 12)}, which cannot be added up. What is "
        "one unit of each worth in the currency that you want the totals in? Give the rates",
        Setting("rates", dict.fromkeys(lacking, "WORTH") | {lacking[0]: 1}),
        ", or leave the money out and count purchases",
        Setting("measure", "trips"),
        ".",
        currencies=currencies,
        answers={"Leave the money out": {"measure": "trips"}},
    )


def rates_of(sales: Sales, figure: str, held: Sequence[str], settings: Settings) -> np.ndarray | float:
    """`figure` has positions in `held`. A line without a currency has its order's, or the only one."""
    if settings.rates is None:
        return 1.0
    if not held:
        raise RockError(
            "There are rates, but the lines name no currency. Name its column",
            Setting("currency_column"),
            ", or give no rates.",
        )
    stated = {name.casefold(): rate for name, rate in settings.rates}
    rates = np.array([stated.get(name.casefold(), np.nan) for name in (*held, NO_CURRENCY)])
    if np.isnan(rates[:-1]).any():
        raise question(held, settings)
    if len(held) == 1:
        return float(rates[0])
    codes = sales[figure].astype(float)
    own = rates[np.where(codes < 0, sales.order_value(codes), codes).astype(int)]
    if np.isnan(own[sales["spend"] != 0]).any():
        raise question([*held, NO_CURRENCY], settings)
    return np.nan_to_num(own)
