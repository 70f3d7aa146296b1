"""The bands in which tables show a number. They have no part in the clustering."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from rock._base.checks import check_number, shown
from rock._base.errors import RockError
from rock._base.wording import named, quoted
from rock._data.bins import bin_names, coarsened, edges_of_numbers
from rock._data.counts import Counts
from rock._data.dataset import Dataset
from rock._data.encoding import coded_items, join_items
from rock._data.items import Items
from rock._data.settings import Settings
from rock._solution.solution import Bands, Solution, derived

MOST_BANDS = 30
AGE_BANDS = (18.0, 25.0, 35.0, 45.0, 55.0, 65.0)

_AGE = re.compile(
    r"(?<![^\W_])((pp|resp|r)?age(p|a)?|how old|alter|âge|edad|idade|età|leeftijd|wiek|ikä|возраст|вік)"
    r"(?![^\W_])|年龄|年齢|年齡|나이",
    re.I,
)
_OLDEST, _FEWEST_AGE_BANDS, _FULLEST_AGE_BAND = 120, 3, 0.6


def numbers_of(dataset: Dataset) -> dict[str, np.ndarray]:
    """The columns that can have bands, those that only describe first."""
    numbers = {**dataset.held_back_numbers, **dataset.items.numbers}
    schema = dataset.schema
    return {name: own for name, own in numbers.items() if name in schema and not schema[name].is_share}


def changed_bands(bands: Bands, dataset: Dataset, changes: Mapping[str, Any]) -> Bands:
    """`changes` has the numbers at which a column's bands start, or their text. None restores the usual."""
    if not isinstance(changes, Mapping):
        raise RockError("Give the numbers at which bands start by column, as in {'age': [25, 45, 65]}.")
    known, changed = list(numbers_of(dataset)), dict(bands)
    for name, starts in changes.items():
        if name not in known:
            others = f"Those are {named(known)}." if known else "This data has none."
            raise RockError(
                f"Only numbers in use have bands, and {quoted(str(name))} is not one. {others} "
                "To join the answers of another column, give them one name."
            )
        changed[name] = _starts(name, starts)
    return tuple((name, starts) for name, starts in sorted(changed.items()) if starts)


def _starts(name: str, given: Any) -> tuple[float, ...]:
    remedy = f"The bands of {quoted(name)} need up to {MOST_BANDS} rising numbers, as in 25, 45, 65"
    try:
        if isinstance(given, str):
            given = [float(part) for part in re.split(r"[,;\s]+", given) if part]
        starts = [] if given is None else [float(check_number(name, one, -math.inf)) for one in given]
    except (TypeError, ValueError, RockError):
        raise RockError(f"{remedy}, not {shown(given)}.") from None
    if len(starts) > MOST_BANDS or any(low >= high for low, high in pairwise(starts)):
        raise RockError(f"{remedy}, with no mark between thousands. These are {written(starts)}.")
    return tuple(starts)


def bands_of(solution: Solution) -> dict[str, tuple[float, ...]]:
    """The user's, or the usual ones for an age. Other numbers keep the bins in which they were read."""
    return _age_bands(solution) | dict(solution.bands)


@derived
def _age_bands(solution: Solution) -> dict[str, tuple[float, ...]]:
    dataset, found = solution.dataset.whole, {}
    for name, numbers in dataset.held_back_numbers.items():
        attribute, ages = dataset.schema.get(name), numbers[np.isfinite(numbers)]
        if not attribute or not _AGE.search(f"{name} {attribute.wording}") or not len(ages):
            continue
        distinct, counts, _ = coarsened(*np.unique(ages, return_counts=True))
        # Bins that the user asked for at reading stay.
        if attribute.order != tuple(
            bin_names(edges_of_numbers(distinct, counts, Settings.bins, Settings.binning))
        ):
            continue
        starts = tuple(start for start in AGE_BANDS if ages.min() < start <= ages.max())
        fullest = np.bincount(np.searchsorted(starts, ages, side="right")).max() / len(ages)
        if ages.max() <= _OLDEST and len(starts) >= _FEWEST_AGE_BANDS - 1 and fullest <= _FULLEST_AGE_BAND:
            found[name] = starts
    return found


def banded(solution: Solution, counts: Counts) -> Counts:
    """The solution's own or held-back counts, with bands in place of bins."""
    bands = tuple(pair for pair in bands_of(solution).items() if pair[0] in counts.items.numbers)
    return _banded(solution, counts, bands) if bands else counts


@derived
def _banded(solution: Solution, counts: Counts, bands: Bands) -> Counts:
    items = counts.items
    for name, starts in bands:
        items = _with_bands(items, name, starts)
    return Counts.of(items, solution.labels, solution.n_clusters)


def _with_bands(items: Items, name: str, starts: tuple[float, ...]) -> Items:
    """A cell that is no number, such as ``refused``, stays an answer of its own."""
    vocabulary, numbers = items.vocabulary, items.numbers[name]
    is_own, known = vocabulary.item_attributes == name, np.isfinite(numbers)
    names = _names(starts, is_whole=not (np.append(numbers[known], starts) % 1).any())
    texts = np.flatnonzero(is_own & np.isnan(vocabulary.scores))
    codes = np.where(known, np.searchsorted(starts, numbers, side="right"), -1)
    rows, places = items.matrix[:, texts].nonzero()
    codes[rows] = len(names) + places
    own = coded_items({name: (codes, [*names, *vocabulary.values[texts]])}, len(items))
    others = items.only(np.flatnonzero(~is_own))
    stays = np.array(vocabulary.attributes, object) != name
    rest = replace(
        others.vocabulary,
        attributes=tuple(other for other in vocabulary.attributes if other != name),
        exclusive=vocabulary.exclusive[stays],
        attribute_of=(np.cumsum(stays) - 1)[others.vocabulary.attribute_of],
    )
    joined = join_items([replace(others, vocabulary=rest), own])
    schema = {**vocabulary.schema, name: replace(vocabulary.schema[name], order=tuple(names))}
    return replace(items, matrix=joined.matrix, vocabulary=joined.vocabulary).with_schema(schema)


def _names(starts: tuple[float, ...], *, is_whole: bool) -> list[str]:
    def between(low: float, high: float) -> str:
        if not is_whole:
            return f"{written([low])} to under {written([high])}"
        return " to ".join(dict.fromkeys([written([low]), written([high - 1])]))

    middle = (between(*pair) for pair in pairwise(starts))
    return [f"under {written(starts[:1])}", *middle, f"{written(starts[-1:])} and over"]


def written(starts: Iterable[float]) -> str:
    """As `changed_bands` reads them."""
    return ", ".join(f"{start:.15g}" for start in starts)
