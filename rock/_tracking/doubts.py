"""What can move a wave's figures although nobody has changed, and how far."""

from collections.abc import Iterator
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from rock._analysis.significance import LEVEL
from rock._base.errors import RockError
from rock._base.messages import Message, Setting
from rock._base.wording import counted, fixed, named, percent
from rock._data.counts import ratio
from rock._data.dataset import Dataset
from rock._model.labelling import Findings

_MOST_UNKNOWN = 0.9
_DECISIVE = 1 / 3
"""With so much of its spend unrecognised, a row may be in any segment."""
_OTHER_DAYS, _OTHER_TRIPS = 31 / 27, 1.25
"""Any two calendar months count as equally long."""


class Doubt(NamedTuple):
    """A sentence with its remedy, and the most by which its cause may move a share.

    `filter` is the column of one that could not be applied. Accepting that column settles the doubt.
    """

    said: str
    reach: float = 0.0
    filter: str = ""


def beyond(reach: float, change: float, p_value: float) -> float:
    """The p-value, or NaN if a significant change would no longer be so without as much of it as `reach`."""
    if not (reach and p_value <= LEVEL):
        return p_value
    z, critical = (-NormalDist().inv_cdf(max(p, 1e-300) / 2) for p in (p_value, LEVEL))
    return p_value if z * (abs(change) - reach) > critical * abs(change) else np.nan


def on_items(study: Dataset, wave: Dataset, findings: Findings) -> Iterator[Doubt]:
    """For baskets and customers: what the study does not know."""
    share = findings.unknown_share or 0
    if max(share, findings.blank_rows / findings.contingency.rows) > _MOST_UNKNOWN:
        lacks = [label for label, _ in findings.commonest_unseen(5)] or list(findings.unknown_products)[:5]
        raise RockError(
            f"It shares too few items with the study, which has none such as {named(lacks)}. Check that "
            "this is the right file, or give a newer file of items",
            Setting("items"),
            ".",
        )
    if share:
        products = counted(len(findings.unknown_products), "product")
        said = f"{percent(share)} of the {findings.basis} went to {products} that the study does not know."
    elif findings.unseen_rows:
        said = f"{counted(findings.unseen_rows, 'row holds', 'rows hold')} items that are new."
    else:
        return
    if study.purchases and wave.purchases:
        ours, theirs = study.purchases.by_item, wave.purchases.by_item
        is_new = pd.Index(wave.purchases.items).isin(findings.unknown_products)
    else:
        ours, theirs = study.items.matrix, wave.items.matrix
        is_new = study.items.vocabulary.positions_of(wave.items.vocabulary) < 0
    reach = _affected(theirs, is_new, wave.items.row_weights)
    if study.settings.item_groups:
        yield Doubt(Message(said, " Give a newer file of items", Setting("items"), "."), reach)
    else:
        # In a long tail, about as much is new by chance as only one row of the study had (Good and Turing).
        reach -= _affected(ours, (ours != 0).sum(axis=0) == 1, study.items.row_weights)
        yield Doubt(f"{said} A study by categories could follow them.", max(0, reach))


def _affected(amounts: sparse.csr_array, is_unknown: np.ndarray, weights: np.ndarray) -> float:
    """The share of rows that such items could move. Each row counts alike, however little it bought."""
    kept = amounts.astype(float).maximum(0)
    unknown = ratio(kept @ is_unknown.astype(float), kept.sum(axis=1), 0)
    return float(np.average(np.minimum(unknown / _DECISIVE, 1), weights=weights))


def on_period(study: Dataset, wave: Dataset) -> Iterator[Doubt]:
    """In a longer period each customer buys more kinds of things, and more occasional customers appear."""
    ours, theirs = study.purchases, wave.purchases
    if ours is None or theirs is None or ours.trips is None or theirs.trips is None:
        return
    if np.isfinite(ours.period + theirs.period):
        if max(ours.period, theirs.period) > _OTHER_DAYS * min(ours.period, theirs.period):
            lengths = f"It spans {counted(int(theirs.period), 'day')}, and the study {ours.period:,.0f}."
            yield Doubt(f"{lengths} Compare periods of equal length.", 1)
    elif max(trips := (theirs.trips.mean(), ours.trips.mean())) > _OTHER_TRIPS * min(trips):
        said = (
            f"A {study.row_noun} came {fixed(trips[0], 1)} times on average, and {fixed(trips[1], 1)} in "
            "the study, as if the periods were of unequal length. Give both with dates."
        )
        yield Doubt(said, 1)
