"""What the columns of order lines are usually called. Of each list of patterns, an earlier one wins."""

import re

from rock._io.infer.repeats import ID_SUFFIX, ITEM_CODE, ITEM_NAME, ORDER_NAME, QUANTITY_NAME


def patterns_of(*patterns: str) -> list[re.Pattern[str]]:
    """A space stands for any punctuation or none. A unit may follow, as in ``Amount (EUR)``."""
    unit = r"( \(.*\)| (usd|eur|gbp|[$€£]))?"
    return [re.compile((f"(?:{one}){unit}").replace(" ", r"[\W_]*"), re.IGNORECASE) for one in patterns]


_AMOUNT = patterns_of(
    "(line|net|sales?|extended) (amount|value|total|sales|revenue|price)|amount|sales|revenue|spend|spent",
    "total( (amount|price|value|sales|cost|charges?))?|turnover|paid|charges?|cost|value",
)
PRICE = patterns_of("(unit|lineitem|item|product)? price( (each|per unit))?|unit cost", "item cost")
_CUSTOMER = patterns_of(
    f"(customer|cust|client|household|hshd|member|shopper|patient|loyalty( card)?){ID_SUFFIX}",
    f"(user|person|account|subject|buyer){ID_SUFFIX}|(customer|patient|client) name|(customer )?e mail",
)
PARTS = {
    "order_column": [
        ORDER_NAME,
        *patterns_of(f"(visit|encounter|admission|hadm|trip|session|claim){ID_SUFFIX}"),
    ],
    "item_column": [ITEM_NAME, ITEM_CODE, *patterns_of("(product )?category")],
    "amount_column": _AMOUNT,
    "quantity_column": [
        QUANTITY_NAME,
        *patterns_of("(quantity|qty|units) (ordered|sold)|order (quantity|qty)", "quantity|qty"),
    ],
    "price_column": PRICE,
    "date_column": patterns_of(".*(date|created at).*", ".*(time|timestamp)|day"),
}
NET_PRICE = patterns_of(
    "(discounted|reduced|final|net|actual) (unit )?price|(unit )?price (paid|after discounts?)"
)
_DISCOUNT = "(disc(ount)?s?|rabatt?|remise|descuento|desconto|sconto|korting|скидка)"
DEDUCTIONS = {
    # An order's whole discount has those of its lines in it, and a sum of money is the plainest unit.
    "discount_column": patterns_of(
        f"(order|cart|total) {_DISCOUNT}( (amount|value|total))?",
        f"{_DISCOUNT} (amount|amt|value|total)",
        rf"(\w+ ){{0,2}}{_DISCOUNT}( (amount|amt|value|applied|rate|percent(age)?|pct|per (unit|item)))? ",
        "(coupon|voucher|promo(tion)?|rebate|markdown) (amount|amt|value)",
    ),
    "line_discount_column": patterns_of(f"(line( item)?|item) {_DISCOUNT}( (amount|amt|value|total))?"),
    "refund_column": patterns_of(
        "((order|line|item|total) )*(refund(s|ed)?( (amount|amt|value|total))?|(amount|total) refunded)",
        "return(s|ed)?( (amount|amt|value|qty|quantity|units|count))?|refund(ed)? (qty|quantity|units)"
        "|(amount|qty|quantity|units) (return|refund)ed",
    ),
}
EVIDENCE = {
    "list": PRICE,
    "total": patterns_of("((order|grand|invoice) )?total( (amount|price|paid))?"),
    "shipping": patterns_of("((order|total) )?(shipping|delivery|freight)( (amount|total|cost|fee|price))?"),
    "tax": patterns_of("((order|total) )*(tax(es)?|vat)( (amount|total))?"),
}


def first_named(names: list[str], patterns: list[re.Pattern[str]]) -> str | None:
    return next((name for pattern in patterns for name in names if pattern.fullmatch(name)), None)


def customer_among(names: list[str]) -> str | None:
    return first_named(names, _CUSTOMER)


def deductions_among(names: list[str]) -> list[str]:
    return [name for name in names if any(first_named([name], patterns) for patterns in DEDUCTIONS.values())]
