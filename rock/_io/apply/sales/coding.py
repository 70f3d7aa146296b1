"""A customer's totals as items: how far each category's share stands above everyone's.

Shares do not grow with how much a customer shops. Each is a number, by which refinement places
the customer, and its bin is an item, by which ROCK finds neighbours.

A long tail of products is another matter: most shares are nothing, and a large one is mostly a single
small order. There a customer's items are simply the products whose share is well above everyone's.
"""

from collections.abc import Sized
from dataclasses import replace

import numpy as np
from scipy import sparse

from rock._data.encoding import coded_items
from rock._data.items import BASKET, Items, Vocabulary, incidence
from rock._data.schema import Attribute

MOST_CATEGORIES = 100
"""Those whose shares vary most form the clusters. The rest hold little of the variance."""

_TIMES_THE_USUAL = 2
_POINTS_ABOVE = (0.01, 0.05, 0.2)
_BINS = ("usual or less", "1 to 5 points more", "5 to 20 points more", "over 20 points more")


def shares_of(totals: sparse.csr_array) -> sparse.csr_array:
    """Each row's parts of its total. A category whose returns cancel its sales has no part."""
    bought = sparse.csr_array(totals.maximum(0), dtype=float)
    bought.eliminate_zeros()
    bought.data /= np.repeat(bought.sum(axis=1), np.diff(bought.indptr))
    return bought


def is_long_tail(usual: Sized) -> bool:
    return len(usual) > MOST_CATEGORIES


def standing_out(
    shares: sparse.csr_array, usual: dict[str, float], categories: np.ndarray, basis: str
) -> Items:
    """A customer without purchases has no items."""
    if is_long_tail(usual):
        above = shares.copy()
        above.data -= _TIMES_THE_USUAL * np.array([usual.get(name, 0) for name in categories])[above.indices]
        return present(above, categories)
    places = {name: place for place, name in enumerate(categories.tolist()) if name in usual}
    by_category = dict(zip(places, shares[:, list(places.values())].T.toarray(), strict=True))
    nothing = np.where(np.diff(shares.indptr) > 0, 0.0, np.nan)
    numbers, bins, schema = {}, {}, {}
    for category, norm in usual.items():
        name = f"{category}, share of {basis}"
        numbers[name] = own = (by_category.get(category, 0) + nothing).round(9)
        codes = np.where(np.isnan(own), -1, np.searchsorted(_POINTS_ABOVE, own - norm)).astype(np.int8)
        bins[name] = codes, _BINS
        schema[name] = Attribute(name, "number", order=_BINS, is_share=True)
    return replace(coded_items(bins, len(nothing)).with_schema(schema), numbers=numbers)


def present(totals: sparse.csr_array, categories: np.ndarray) -> Items:
    rows, columns = (totals > 0).nonzero()
    return _items(rows, columns, categories, totals.shape[0]).without_unused()


def _items(rows: np.ndarray, codes: np.ndarray, names: np.ndarray, n_rows: int) -> Items:
    order = np.argsort(names)
    vocabulary = Vocabulary((BASKET,), np.zeros(1, bool), np.zeros(len(names), np.int32), names[order])
    return Items(incidence(rows, np.argsort(order)[codes], (n_rows, len(names))), vocabulary)
