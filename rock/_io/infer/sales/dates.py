"""The days of order lines, and whether their dates put the day or the month first."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rock._data.notes import Note
from rock._data.settings import Settings
from rock._io.apply.sales.ledger import Ledger

_SECONDS_IN_A_DAY, _MOST_DAYS = 86_400, 1e6
_MONTHS = 12
_FEWEST_DAYS = 4
_MOST_OUT_OF_STEP = 0.1


def days_of(ledger: Ledger, settings: Settings, notes: list[Note]) -> tuple[Settings, np.ndarray, float]:
    """Each registered date's day, and the last. Without a known order of day and month there is no last."""
    texts = ledger.days.texts.to_pylist()
    if (name := settings.date_column) is None:
        return settings, np.empty(0), np.nan
    days, swapped = (day_numbers(texts, day_first) for day_first in (False, True))
    is_known = True
    if not np.array_equal(days, swapped, equal_nan=True) or proven_day_first(texts) is not None:
        if (day_first := proven_day_first(texts)) is None:
            day_first = settings.day_first
        if day_first is None:
            day_first = likely_day_first(texts, ledger.orders_of_days)
            notes.append(Note("doubtful dates", name, day_first=day_first))
        elif settings.day_first not in (None, day_first):
            notes.append(Note("other order of dates", name, day_first=day_first))
        settings = replace(settings, day_first=day_first)
        days, is_known = swapped if day_first else days, day_first is not None
    if undated := ledger.tally["lines"] - ledger.days.counts[~np.isnan(days)].sum():
        notes.append(Note("undated lines", name, count=undated))
    return settings, days, np.fmax.reduce(days, initial=-np.inf) if is_known else np.nan


def day_numbers(texts: list[str], day_first: bool) -> np.ndarray:
    """Days since 1970, or NaN.

    Plain numbers are days already, as in a spreadsheet, unless they are written like 20240131. Those
    too large for that are Unix times, in seconds or in thousandths, millionths or billionths of one.
    """
    days = pd.Series(texts, dtype="str")
    numbers = pd.to_numeric(days, errors="coerce")
    if numbers.notna().all() and not days.str.fullmatch(r"(19|20)\d{6}").all():
        unit = 1
        while numbers.abs().max() > _MOST_DAYS * unit:
            unit *= _SECONDS_IN_A_DAY if unit == 1 else 1000
        return np.floor(numbers.to_numpy(float) / unit)
    dates = pd.to_datetime(days, format="ISO8601", errors="coerce", utc=True)
    written = pd.to_datetime(
        days[dates.isna()], format="mixed", dayfirst=day_first, errors="coerce", utc=True
    )
    since = pd.concat([dates.dropna(), written]).sort_index() - pd.Timestamp(0, tz="UTC")
    return since.dt.days.to_numpy(float)


def proven_day_first(texts: list[str]) -> bool | None:
    """By a number that cannot be a month. None if there is none, or one in each place."""
    parts = pd.Series(texts, dtype="str").str.extract(r"^(\d\d?)[-/.](\d\d?)[-/.]").dropna().astype(int)
    first, second = parts.gt(_MONTHS).any()
    return None if first == second else bool(first)


def likely_day_first(texts: list[str], orders: list[str]) -> bool | None:
    """For dates that can be read both ways. `orders` has the id of an order on each, if there are any."""
    if any(text.count(".") == 2 for text in texts):
        return True
    readings = {way: pd.Series(day_numbers(texts, way)) for way in (True, False)}
    ids = pd.Series(orders, dtype="str").str.extract(r"(\d+)\D*$")[0].astype(float).dropna().sort_values()
    if ids.nunique() >= _FEWEST_DAYS:
        # Order ids rise with time.
        falls = {way: (days[ids.index].dropna().diff() < 0).mean() for way, days in readings.items()}
        if min(falls.values()) <= _MOST_OUT_OF_STEP and falls[True] != falls[False]:
            return min(falls, key=falls.__getitem__)
    if len(texts) < _FEWEST_DAYS:
        return None
    # Sales fill a run of days, and not the same few days of each month, unless they are dated its first.
    short, long = sorted(readings, key=lambda way: readings[way].max() - readings[way].min())
    spans = {way: days.max() - days.min() + 1 for way, days in readings.items()}
    if (pd.to_datetime(readings[long].dropna(), unit="D").dt.day == 1).all():
        return long if spans[short] > _MONTHS else None
    return short if spans[short] <= _MONTHS < spans[long] else None
