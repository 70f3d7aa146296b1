"""Items that the user leaves out, such as carrier bags or catch-all codes."""

from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches

import numpy as np

from rock._base.errors import RockError
from rock._base.wording import named, quoted
from rock._data.dataset import Dataset
from rock._data.settings import Settings
from rock._data.spelling import folded


def are_left_out(names: Iterable[str], settings: Settings) -> np.ndarray:
    unwanted = {folded(name, settings.keep_case) for name in settings.drop_items}
    return np.array([folded(name, settings.keep_case) in unwanted for name in names], bool)


def without_items(dataset: Dataset) -> Dataset:
    """Of baskets and multi-selects. In a column of single answers, a value is no item to leave out."""
    if not dataset.settings.drop_items:
        return dataset
    vocabulary = dataset.items.vocabulary
    unwanted = (
        are_left_out(vocabulary.values, dataset.settings) & ~vocabulary.exclusive[vocabulary.attribute_of]
    )
    return replace(dataset, items=dataset.items.only(np.flatnonzero(~unwanted)))


def rows_by_item(dataset: Dataset) -> dict[str, int]:
    """Whatever could be left out, commonest first. Where categories are clustered, it is those."""
    if bought := dataset.purchases:
        names, counts = bought.categories, (bought.by_category > 0).sum(axis=0)
    else:
        vocabulary = dataset.items.vocabulary
        in_sets = ~vocabulary.exclusive[vocabulary.attribute_of]
        names, counts = vocabulary.values[in_sets], dataset.items.counts[in_sets]
    rising = np.argsort(counts, kind="stable")
    return dict(reversed(dict(zip(names[rising], counts[rising].tolist(), strict=True)).items()))


def check_known(dataset: Dataset) -> None:
    """Before they are left out."""
    if not (settings := dataset.settings).drop_items:
        return
    known = list(rows_by_item(dataset))
    spellings = {folded(name, settings.keep_case) for name in known}
    for name in settings.drop_items:
        if folded(name, settings.keep_case) not in spellings:
            close = get_close_matches(name, known) or known
            remedy = f"Choose one such as {named(close)}." if known else "This data has no baskets or codes."
            raise RockError(f"There is no item {quoted(name)} to leave out. {remedy}")
