"""Which column names the currency, which currencies the lines are in, and what each is worth."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from rock._base.errors import RockError
from rock._base.messages import Setting
from rock._base.wording import listed, quoted
from rock._data.purchases import NO_CURRENCY, MixedCurrencies
from rock._data.settings import Settings
from rock._io.apply.sales.ledger import Ledger
from rock._io.apply.sales.netting import lacking_rates
from rock._io.apply.sales.plan import Currencies
from rock._io.exports import fits
from rock._io.lines import Lines

_HEADING = (
    "((order|transaction|invoice|sales?|price|local) )?(currency|ccy|curr)( (code|iso|name|id))?"
    "|währung|devise|moneda|moeda|valuta"
)
_IN_A_NAME = re.compile(r"(?i)[\W_](usd|eur|gbp|jpy|cny|inr|chf|cad|aud|[$€£¥₹])\W*$")
_ISO_4217 = """
AED AFN AMD ANG AOA ARS AUD AWG AZN BBD BDT BGN BHD BIF BMD BND BRL BSD BTN BWP BYN BZD CAD CDF CHF CLP CNY
COP CRC CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR
ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MDL MGA MKD MMK
MNT MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR
SBD SCR SDG SEK SGD SHP SLE SRD SSP STN SYP SZL THB TJS TMT TND TTD TWD TZS UAH UGX USD UYU UZS VES VND VUV
WST XAF XCD XOF XPF YER ZAR ZMW ZWL
"""
_ALSO_WORDS = frozenset({"ALL", "BAM", "BOB", "CUP", "GEL", "MAD", "MOP", "PEN", "SOS", "TOP", "TRY"})
_CODES_OF = {
    **{"€": "EUR", "EURO": "EUR", "£": "GBP", "$": "USD", "US$": "USD", "¥": "JPY CNY", "₹": "INR"},
    **{"₽": "RUB", "₩": "KRW", "₺": "TRY", "₴": "UAH", "₪": "ILS", "R$": "BRL", "A$": "AUD", "C$": "CAD"},
    **{"ZŁ": "PLN", "KČ": "CZK", "FT": "HUF", "RP": "IDR", "FR.": "CHF", "KR": "SEK NOK DKK ISK"},
}
"""What each symbol may stand for."""
_KNOWN = frozenset({*_ISO_4217.split(), *_CODES_OF}) - {"FT", "KR"}
_MOST_CURRENCIES, _MOSTLY = 200, 0.9


def currency_in(*columns: object) -> str:
    """That of a column such as ``Amount (EUR)``, whatever was paid in."""
    found = _IN_A_NAME.search(str(next(filter(None, columns), "")))
    return found[1].upper() if found else ""


def currency_column(lines: Lines, names: list[str]) -> str | None:
    """Of the columns that hold currencies or are named so, the one with the most."""
    found = {}
    for name in names:
        values, is_named = lines.column(name), fits(_HEADING, name)
        texts = [text.upper() for text in values.first_texts(_MOST_CURRENCIES)]
        held = [text in _KNOWN or text in _ALSO_WORDS for text in texts]
        if is_named or (
            not _KNOWN.isdisjoint(texts) and values.counts[: len(held)] @ held >= _MOSTLY * values.filled
        ):
            found[name] = len(set(_unified(texts, texts))), is_named
    return max(found, key=found.__getitem__, default=None)


def currencies_of(ledger: Ledger, settings: Settings) -> Currencies:
    """Asks for rates where spend counts and the lines are in several."""
    stated = dict(settings.rates or ())
    texts = {figure: known.texts.to_pylist() for figure, known in ledger.currencies.items()}
    names = {figure: _unified(own, [*own, *stated]) for figure, own in texts.items()}
    figure = max(("currency", "symbol"), key=lambda figure: len(set(names[figure])))
    held = tuple(sorted(set(names[figure])))
    if settings.rates is not None and ledger.has_money:
        if not held:
            raise RockError(
                "There are rates, but the lines name no currency. Name its column",
                Setting("currency_column"),
                ", or give no rates.",
            )
        keys = _unified(list(stated), [*held, *stated])
        worth = {key.casefold(): rate for key, rate in zip(keys, stated.values(), strict=True)}
        if lacking := [name for name in held if name.casefold() not in worth]:
            raise lacking_rates(lacking, held)
        rates = [worth[name.casefold()] for name in names[figure]]
        without = rates[0] if len(held) == 1 else worth.get(NO_CURRENCY, np.nan)
        of_totals = next((name for name, rate in stated.items() if rate == 1 and name != NO_CURRENCY), "")
        return Currencies(figure, held, of_totals, np.array([*rates, without]))
    are_mixed = len(held) > 1 and (settings.netting or figure == "symbol")
    if are_mixed and settings.measure == "spend":
        raise _question(held, settings.currency_column if figure == "currency" else None, settings)
    if len(texts["symbol"]) == 1:
        of_totals = texts["symbol"][0]
    elif len(held) == 1 and not held[0].isdecimal():
        of_totals = held[0]
    else:
        of_totals = currency_in(settings.amount_column, settings.price_column)
    return Currencies(figure, held, of_totals, are_mixed=are_mixed)


def _unified(names: Sequence[str], beside: Collection[str]) -> list[str]:
    """A symbol goes by its code, if just one of those that it may stand for is `beside` it."""
    present = {name.upper() for name in beside}
    codes = (present.intersection(_CODES_OF.get(name.upper(), "").split()) for name in names)
    return [own.pop() if len(own) == 1 else name for name, own in zip(names, codes, strict=True)]


def _question(held: Sequence[str], column: object, settings: Settings) -> MixedCurrencies:
    answers: dict[str, dict[str, object]] = {"Leave the money out": {"measure": "trips"}}
    converted: tuple[str | Setting, ...] = ()
    if column is not None:
        answers["The amounts are converted already"] = {"ignore": (*settings.ignore, column)}
        converted = (
            f". If they are converted already, leave out {quoted(str(column))}",
            Setting("ignore", column),
        )
    return MixedCurrencies(
        f"The amounts are in the currencies {listed(held, 12)}, which cannot be added up. What is "
        "one unit of each worth in the currency that you want the totals in? Give the rates",
        Setting("rates", dict.fromkeys(held, "WORTH") | {held[0]: 1}),
        ", or leave the money out and count purchases",
        Setting("measure", "trips"),
        *converted,
        ".",
        currencies=held,
        answers=answers,
    )
