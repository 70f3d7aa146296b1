"""Knows order lines by their rows: an id that repeats, beside an item that repeats.

In order lines, any other column belongs to the order or to the item, or holds figures. In a survey whose
people or schools repeat, the other columns are answers, which vary on their own.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice, permutations

import numpy as np
import pandas as pd

from rock._data.notes import Note
from rock._data.values import Values
from rock._io.exports import fits
from rock._io.infer.repeats import ITEM_CODE, ITEM_NAME, ORDER_NAME, PERSON_NAME, PLAIN_ID
from rock._io.infer.roles import MOST_CODES
from rock._io.lines import Lines

_MOST_COLUMNS = 100
_FEWEST_IDS, _TRIED_IDS = 5, 3
_FEWEST_REPEATS = 0.05
_MOST_LINES_EACH, _MOST_SCATTERED_LINES_EACH = 200, 30
_JUDGED_PAIRS, _JUDGED_VALUES = 2_000, 100
_ALL, _NEARLY_ALL, _MOST = 0.98, 0.95, 0.8
_MOST_ANSWERS, _MOST_IN_DOUBT = 3, 2
_MOST_FIGURES = 8
_OLDEST, _YEARS = 120, (1900, 2100)


@dataclass(frozen=True)
class Found:
    """The two columns. Unless it `is_plain`, the lines could as well be rows of their own."""

    order: str
    item: str
    is_plain: bool


@dataclass(frozen=True)
class Groups:
    """The lines that share a value of one column."""

    key: Values

    @cached_property
    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """Some lines, and for each the next one of its group."""
        order = np.argsort(self.key.codes, kind="stable")
        codes = self.key.codes[order]
        at = np.flatnonzero((codes[1:] == codes[:-1]) & (codes[1:] >= 0))
        at = at[:: len(at) // _JUDGED_PAIRS + 1]
        return order[at], order[at + 1]

    def agreement(self, codes: np.ndarray) -> float:
        """Cohen's kappa of the pairs: 1 if a group has one value, and 0 if it has them by chance."""
        first, second = (codes[lines] for lines in self.pairs)
        both = (first >= 0) & (second >= 0)
        spread = codes[:: len(codes) // (10 * _JUDGED_PAIRS) + 1]
        counts = np.bincount(spread[spread >= 0])
        if not both.any() or np.count_nonzero(counts) < 2:
            return 1.0
        chance = (counts @ counts) / counts.sum() ** 2
        return float((np.mean(first[both] == second[both]) - chance) / (1 - chance))

    def distinct_in_each(self, values: Values) -> np.ndarray:
        both = (self.key.codes >= 0) & (values.codes >= 0)
        pairs = pd.unique(self.key.codes[both].astype(np.int64) << 32 | values.codes[both])
        return np.bincount(pairs >> 32, minlength=len(self.key.distinct))

    def are_numbered_by(self, values: Values) -> bool:
        """As the lines of an order are, or the waves of a panel."""
        counts = self.key.counts
        return len(values.distinct) == counts.max() and np.array_equal(self.distinct_in_each(values), counts)

    def have_all(self, values: Values) -> bool:
        """As most people in a panel have every wave, or every question."""
        return bool(np.mean(self.distinct_in_each(values) == len(values.distinct)) > 1 / 2)


def find(lines: Lines, names: list[str], order: str | None = None, item: str | None = None) -> Found | None:
    """Among these columns, unless the `order` or the `item` is given."""
    if len(names) > _MOST_COLUMNS:
        return None
    share, columns = len(lines.at_hand) / max(1, len(lines)), {n: lines.at_hand.column(n) for n in names}
    merits = {name: _merit_as_id(name, values, share) for name, values in columns.items() if name != item}
    ids = sorted(filter(merits.__getitem__, merits), key=lambda name: -merits[name])[:_TRIED_IDS]
    # Where each line has an order or a person of its own, a code that recurs is that of a shop or a school.
    has_own_id = any(_names_an_id(n) and len(v.distinct) == len(v) for n, v in columns.items())
    ids = [n for n in ids if not has_own_id or _names_an_id(n) or _in_runs(columns[n])]
    found = [_with_item(name, columns, item) for name in ([order] if order else ids)]
    return max(filter(None, found), key=lambda one: one.is_plain, default=None)


def repeat_notes(lines: Lines, names: list[str]) -> list[Note]:
    """For a table. Whether a row should be all the lines of one id is for the user to say."""

    def is_id(name: str) -> bool:
        if lines.export and fits(lines.export.id, name):
            return True
        if not (_names_an_id(name) or PLAIN_ID.fullmatch(name)):
            # An id under another name is known by its runs, if it stands in front.
            head = lines.head.column(name) if name in names[:_TRIED_IDS] else None
            return bool(
                head and len(head.distinct) > MOST_CODES and _merit_as_id(name, head, 1) and _in_runs(head)
            )
        values = lines.column(name)
        # A few school subjects, or ratings of a visit, are answers.
        is_coded = are_numbered(values) and (name.casefold().endswith("id") or not values.numeric_share)
        is_many = len(values.distinct) > MOST_CODES and len(name) > 1 and not (values.numbers % 1 > 0).any()
        return len(values.distinct) >= _FEWEST_IDS and values.dated_share < 1 / 2 and (is_coded or is_many)

    columns = ((name, lines.column(name)) for name in filter(is_id, names))
    repeated = [(name, values) for name, values in columns if len(values.distinct) < values.filled]
    return [Note("repeated ids", name, count=own.filled, ids=len(own.distinct)) for name, own in repeated[:1]]


def are_numbered(values: Values) -> bool:
    """With digits in each, though neither dates nor fractions."""
    if (values.numbers % 1 > 0).any() or values.dated_share >= 1 / 2:
        return False
    return values.numeric_share == 1 or all(
        any(map(str.isdigit, t)) for t in values.first_texts(_JUDGED_VALUES)
    )


def _names_an_id(name: str) -> bool:
    return bool(ORDER_NAME.fullmatch(name) or PERSON_NAME.fullmatch(name))


def _names_an_item(name: str) -> int:
    return 2 if ITEM_NAME.fullmatch(name) else 1 if ITEM_CODE.fullmatch(name) else 0


def _in_runs(values: Values) -> bool:
    """Whether a line that repeats a value mostly follows another with it."""
    codes = values.codes[values.codes >= 0]
    return bool(np.count_nonzero(np.diff(codes) == 0) > _MOST * (len(codes) - len(values.distinct)))


def _merit_as_id(name: str, values: Values, share: float) -> float:
    """0 for what is no id. Of an order and its customer, or its item, the order has more.

    Orders are many, stand in runs, and are of like sizes, while a few items are on most lines. Where only
    a `share` of the lines is at hand, scattered ones show that much less of their repeats.
    """
    distinct, filled = len(values.distinct), values.filled
    if distinct < _FEWEST_IDS or filled < _NEARLY_ALL * len(values) or _names_an_item(name):
        return 0
    if not distinct < filled * (1 - _FEWEST_REPEATS * share) or filled > _MOST_LINES_EACH * distinct:
        return 0
    is_named = _names_an_id(name) or PLAIN_ID.fullmatch(name)
    if values.dated_share > 1 / 2 or (values.numbers % 1 > 0).any() or not (is_named or are_numbered(values)):
        return 0
    in_runs = _in_runs(values)
    if not is_named:
        is_few = distinct <= MOST_CODES or filled > _MOST_SCATTERED_LINES_EACH * distinct
        if _is_quantity(values, in_runs=in_runs) or (is_few and not in_runs):
            return 0
    unevenness = float(values.counts @ values.counts) * distinct / filled**2
    # Long runs may also come from sorting by item.
    runs = 1 if not in_runs else 4 if filled <= MOST_CODES * distinct else 2
    return distinct / unevenness * runs * (100 if ORDER_NAME.fullmatch(name) else 1)


def _is_quantity(values: Values, *, in_runs: bool = False) -> bool:
    """Numbers that could be ages, years, prices or counts. Codes are of one length, or leave few gaps."""
    numbers = values.numbers[~np.isnan(values.numbers)]
    if values.numeric_share < _MOST or values.lexicon.zero_padded[values.words].any():
        return False
    low, high = numbers.min(), numbers.max()
    if low < 0 or (numbers % 1 > 0).any() or np.mean(numbers % 10 == 0) > 1 / 2:
        return True
    if (low > 1 and high <= _OLDEST) or _YEARS[0] <= low <= high <= _YEARS[1]:
        return True
    return not (in_runs or high - low < len(numbers) / _MOST or (low > _YEARS[1] and high < 10 * low))


def _with_item(order: str, columns: dict[str, Values], item: str | None) -> Found | None:
    orders = Groups(columns[order])
    # Many columns of a few values that vary within an id are a questionnaire, and need no closer look.
    few = (values for values in columns.values() if len(values.distinct) <= MOST_CODES)
    asked = (values for values in few if orders.agreement(values.codes) < _MOST)
    if len(list(islice(asked, MOST_CODES))) == MOST_CODES:
        return None
    varying = {
        name: values
        for name, values in columns.items()
        if name != order and values.dated_share < 1 / 2 and orders.agreement(values.codes) < _MOST
    }
    if (item := item or _likeliest_item(orders, varying)) is None:
        return None
    items, answers, figures, of_item = Groups(columns[item]), [], [], 0
    is_panel = False
    for name, values in varying.items():
        if name == item or (len(values.distinct) == len(values) and not (values.numbers % 1 > 0).any()):
            continue
        if items.agreement(values.codes) >= 1 / 2:
            of_item += 1
        elif orders.are_numbered_by(values):
            is_panel |= orders.have_all(values)
        elif values.numeric_share >= _MOST and len(values.distinct) > MOST_CODES:
            figures.append(values)
        else:
            answers.append(values)
        if len(answers) > _MOST_ANSWERS + 1:
            return None
    # One column of small numbers is the quantity.
    doubts = len(answers) - any(values.numeric_share == 1 for values in answers) + len(figures) // 3
    is_named = any(map(_names_an_item, varying))
    signs = of_item + is_named + bool(ORDER_NAME.fullmatch(order))
    # A line may hold one whole amount. More, with nothing that tells of a sale, are ages, incomes or scores.
    whole = sum(not (values.numbers % 1 > 0).any() for values in figures)
    if not signs and whole and whole + doubts > 1:
        return None
    is_sure_id = _in_runs(orders.key) or _names_an_id(order)
    # Among few items chance would put one into an order twice, as it does an answer into a school.
    is_few, is_set = (
        len(items.key.distinct) <= MOST_CODES,
        orders.distinct_in_each(items.key).sum() > _ALL * items.key.filled,
    )
    repeats = 1 - len(orders.key.distinct) / orders.key.filled
    if (
        is_panel
        or orders.have_all(items.key)
        or doubts > _MOST_ANSWERS
        or (is_few and not signs and (doubts or not (is_sure_id or is_set)))
    ):
        return None
    if repeats < 1 - _MOST and not (is_named or len(orders.key) > _JUDGED_PAIRS):
        return None
    if doubts <= (signs if is_sure_id else 0):
        return Found(order, item, is_plain=True)
    # The commonest quantity is 1. Other small numbers are one more answer, such as a rating.
    doubts += all(v.numbers[v.counts.argmax()] != 1 for v in answers) and any(
        v.numeric_share == 1 for v in answers
    )
    return Found(order, item, is_plain=False) if is_sure_id and doubts <= _MOST_IN_DOUBT else None


def _likeliest_item(orders: Groups, varying: dict[str, Values]) -> str | None:
    """Of an item's name, its code and its category, the name."""

    def merit(name: str) -> tuple[int, float]:
        values = varying[name]
        worth = 0.4 if values.numeric_share >= _MOST else 1 if are_numbered(values) else 1.25
        return _names_an_item(name), worth * len(values.distinct)

    def may_be(name: str) -> bool:
        values = varying[name]
        if not 2 < len(values.distinct) <= _MOST * values.filled or values.filled < _MOST * len(values):
            return False
        is_code = not _is_quantity(values) and len(values.distinct) > max(MOST_CODES, orders.key.counts.max())
        is_alone = len(varying) == 1 and not (values.numbers % 1 > 0).any()
        can_be = _names_an_item(name) or values.numeric_share < _MOST or is_code or is_alone
        return bool(can_be and orders.agreement(values.codes) < 1 / 2)

    if not (names := list(filter(may_be, varying))):
        return None
    items = Groups(varying[best := max(names, key=merit)])
    if ITEM_NAME.fullmatch(best) and not ITEM_CODE.fullmatch(best):
        return best
    worded = (
        name
        for name in names
        if varying[name].share(np.array([" " in text for text in varying[name].texts])) > 1 / 2
    )
    alike = (name for name in worded if len(varying[name].distinct) >= _NEARLY_ALL * len(items.key.distinct))
    return next((name for name in alike if items.agreement(varying[name].codes) >= _MOST), best)


def money_parts(lines: Lines, names: list[str], item: str) -> dict[str, str]:
    """The quantity with the amount or the price, by their fields of `Settings`, where the lines show them.

    An amount is a quantity times a price, and a price goes with the item.
    """
    columns = {name: values for name in names if (values := lines.column(name)).numeric_share >= _NEARLY_ALL}
    columns = dict([(name, v) for name, v in columns.items() if len(v.distinct) > 1][:_MOST_FIGURES])
    numbers = {name: values.spread(values.numbers, np.nan) for name, values in columns.items()}
    items = Groups(lines.column(item))

    def goes_with_item(figures: np.ndarray) -> bool:
        return items.agreement(pd.factorize(figures.round(2))[0]) >= _MOST

    # Counts are small whole numbers, and fewer lines have more. A line's number is no count.
    counts = [
        name
        for name, values in columns.items()
        if not (values.numbers % 1 > 0).any() and 1 in values.numbers and not goes_with_item(numbers[name])
    ]
    for quantity in counts:
        each = np.where(numbers[quantity] == 0, np.nan, numbers[quantity])
        others = [name for name in columns if name != quantity]
        for price, amount in permutations(others, 2):
            is_product = np.isclose(each * numbers[price], numbers[amount], atol=0.011)
            if is_product.mean() >= _MOST and is_product[each != 1].mean() >= _MOST:
                return {"quantity_column": quantity, "amount_column": amount}
        for amount in others:
            if goes_with_item(numbers[amount] / each) and not goes_with_item(numbers[amount]):
                return {"quantity_column": quantity, "amount_column": amount}
    prices = [n for n, values in columns.items() if _is_quantity(values) and goes_with_item(numbers[n])]
    # Without a product to check them by, there must be no choice.
    counts = [name for name in counts if np.median(columns[name].spread(columns[name].numbers, 1)) <= 5]
    counts = [name for name in counts if np.mean(np.diff(numbers[name]) == 1) < 1 / 2]
    is_plain = len(prices) == len(counts) == 1
    return {"quantity_column": counts[0], "price_column": prices[0]} if is_plain else {}
