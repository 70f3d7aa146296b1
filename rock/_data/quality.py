"""Flags on responses that were probably given without care."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rock._data.settings import Reason

if TYPE_CHECKING:
    from rock._data.dataset import Dataset

FLAGS = {
    "speeder": "Speeder: took under a third of the median time",
    "straight_liner": "Straight-liner: gave one answer throughout each battery",
    "duplicate": "Duplicate: repeats all answers of an earlier row",
    "mostly_blank": "Mostly blank: gave under half of the median number of answers",
}

_TIME_TAKEN = re.compile(
    r"\b(?:loi|elapsed|(?:interview|survey|completion|response|total) ?(?:time|length|duration)"
    r"|time (?:taken|spent|to complete)|length of interview|duration(?: in)? ?(?:sec|min)[a-z]*)\b"
)
_BARE_NAMES = ("duration", "seconds", "secs")
_SHORTEST_BATTERY = 5
_TOPS_OF_SLIDERS = (10, 100)
_MOST_COINCIDENCES = 0.01


def quality(dataset: "Dataset") -> pd.DataFrame:
    """Only a table holds responses. Baskets and orders get no flag."""
    flags = pd.DataFrame(False, pd.RangeIndex(len(dataset)), list(FLAGS))
    if dataset.layout != "table" or dataset.table is None:
        return flags
    answers = pd.concat([dataset.table, dataset.held_back], axis=1).reset_index(drop=True)
    answers = answers.loc[:, ~answers.columns.duplicated()]
    if (times := _times(dataset)) is not None:
        flags.loc[times.index[times < times.median() / 3], "speeder"] = True
        answers = answers.drop(columns=times.name, errors="ignore")
    # A multi-select without a tick is an answer too.
    single = [name for name in answers if name not in dataset.schema or not dataset.schema[name].is_set]
    given = answers[single].notna().sum(axis=1)
    flags["mostly_blank"] = given < given.median() / 2
    flags["straight_liner"] = _straight_liners(dataset, answers)
    if not dataset.items.weights_are_counts:
        careful = answers[~(flags["mostly_blank"] | flags["straight_liner"])]
        flags.loc[careful.index, "duplicate"] = _duplicates(careful)
    return flags


def _times(dataset: "Dataset") -> pd.Series | None:
    from rock._data.filters import numbers_of

    for name in _columns_of_times(dataset):
        times = numbers_of(dataset, name)
        if 2 * len(times := times[times >= 0]) > len(dataset):
            return times.rename(name)
    return None


def _columns_of_times(dataset: "Dataset") -> Iterator[str]:
    """Surest first. The reader gives no reason for a column whose role the user chose, so names count too."""
    yield from (str(column.name) for column in dataset.settings.columns if column.reason == Reason.DURATION)
    # A bare "duration" may be that of a loan or a stay, so it counts only beside a battery.
    is_survey = any(attribute.battery for attribute in dataset.schema.values())
    for column in dataset.columns:
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.name)
        words = re.sub(r"[\W_]+", " ", f"{name} {column.label or ''}").lower()
        if not column.order and (_TIME_TAKEN.search(words) or (is_survey and name.lower() in _BARE_NAMES)):
            yield column.name


def _straight_liners(dataset: "Dataset", answers: pd.DataFrame) -> np.ndarray:
    """On a scale of two answers, such as yes and no, a straight line is often the truth."""
    batteries: dict[str, list[str]] = {}
    for name, attribute in dataset.schema.items():
        if attribute.battery and len(attribute.order) > 2 and name in answers:
            batteries.setdefault(attribute.battery, []).append(name)
    sliders: dict[float, list[np.ndarray]] = {}
    for numbers in dataset.items.numbers.values():
        if (top := np.nanmax(numbers, initial=0)) in _TOPS_OF_SLIDERS:
            sliders.setdefault(top, []).append(numbers)
    blocks = [
        *(answers[names].to_numpy() for names in batteries.values()),
        *map(np.column_stack, sliders.values()),
    ]
    judged, varies = np.zeros((2, len(answers)), bool)
    for block in blocks:
        codes = pd.factorize(block.ravel())[0].reshape(block.shape)
        is_long = (codes >= 0).sum(axis=1) >= _SHORTEST_BATTERY
        judged |= is_long
        varies |= is_long & ((codes >= 0) & (codes != codes.max(axis=1, keepdims=True))).any(axis=1)
    return judged & ~varies


def _duplicates(answers: pd.DataFrame) -> np.ndarray:
    """Equal rows are suspect only if other people hardly ever agree on three quarters of the columns."""
    repeats, quarter = answers.duplicated().to_numpy(), -(-answers.shape[1] // 4)
    if answers.shape[1] < 2 or not repeats.any():
        return np.zeros(len(answers), bool)
    parts = answers.iloc[~repeats, quarter:], answers.iloc[~repeats, :-quarter]
    return repeats & all(part.duplicated().mean() <= _MOST_COINCIDENCES for part in parts)
