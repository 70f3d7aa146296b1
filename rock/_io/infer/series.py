"""Whether a table holds price series, which way they run, and the order of their steps."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from rock._base.errors import RockError
from rock._base.messages import Setting
from rock._base.wording import quoted
from rock._data.lexicon import Lexicon
from rock._data.notes import Note
from rock._data.settings import HELD_BACK, LEFT_OUT, SET_ASIDE, WEIGHT, Column, Reason, Settings
from rock._data.values import Values, coded
from rock._io.apply.series import prices_of, step_names
from rock._io.infer import roles
from rock._io.infer.draft import Draft
from rock._io.infer.stated import chosen_columns, free_columns, with_resolved
from rock._io.lines import Lines

_TIME_NAME = re.compile(r"(?i)date|day|time|timestamp|week|month|quarter|year|period|step|t")
_FEWEST_SERIES, _FEWEST_STEPS = 3, 6
_FEWEST_UNDATED = 8
_JUDGED = 300
_SMOOTH, _SMOOTH_IF_DATED = 0.55, 1.2


def settle(draft: Draft) -> None:
    lines, settings, notes = draft.lines, draft.settings, draft.notes
    direction = settings.series_in or plain_direction(lines, settings) or likely_direction(lines, settings)
    chosen, class_name = chosen_columns(lines, settings, notes)
    if direction == "columns" and (
        held := [name for name, c in chosen.items() if c.role in (HELD_BACK, WEIGHT)]
    ):
        raise RockError(
            f"Each column is a series here, so {quoted(held[0])} cannot be a class, a weight or held back. "
            "Give the classes in a second file",
            Setting("classes"),
            ", or say that the series are in rows",
            Setting("series_in", "rows"),
            ".",
        )
    aside = {name: c for name, c in chosen.items() if c.role in SET_ASIDE and name in lines.positions}
    label_reason = Reason.STEP_NAMES if direction == "columns" else Reason.ID
    free = [name for name in lines.names if name not in aside]
    if direction == "columns":
        labelled = any(column.reason == Reason.STEP_NAMES for column in aside.values())
    else:
        labelled = settings.id_column is not None
    if not labelled and (label := label_column(lines, free)):
        aside[label] = Column(label, LEFT_OUT, label_reason)
        settings = settings if direction == "columns" else replace(settings, id_column=label)
    if others := [name for name in free if name not in aside and not holds_prices(lines.column(name))]:
        role = LEFT_OUT if direction == "columns" else HELD_BACK
        aside |= {name: Column(name, role, Reason.NO_PRICES) for name in others}
        notes.append(Note("set aside", names=others, role=role, reason=Reason.NO_PRICES))
    priced = len(lines.names) - len(aside)
    if not priced or (len(lines) if direction == "columns" else priced) < 2:
        raise RockError(
            "A series needs numbers at two steps or more, and this file has none such. Check the layout",
            Setting("layout"),
            " and whether the series are in columns or rows",
            Setting("series_in"),
            ".",
        )
    notes.append(Note("series", direction=direction))
    columns = tuple(roles.completed(c, lines, settings, as_text=c.name == class_name) for c in aside.values())
    draft.settings = replace(with_resolved(settings, columns, class_name), series_in=direction)


def order_steps(draft: Draft) -> None:
    draft.step_order = _in_time_order(step_names(draft.lines, draft.settings))
    if (np.diff(draft.step_order) < 0).any():
        draft.notes.append(Note("steps reordered"))


def _in_time_order(steps: list[str]) -> np.ndarray:
    """Prices often come newest first. Dates like 01/02/2024 are read the way that puts them in order."""
    as_given = np.arange(len(steps))
    if all(re.fullmatch(r"\d{4}-\d\d(-\d\d.*)?", step) for step in steps):
        return np.argsort(steps, kind="stable")
    numbered = [re.fullmatch(r"\D*(\d{1,15})", step) for step in steps]
    readings = [np.array([int(match[1]) for match in numbered if match])] if all(numbered) else []
    if not readings:
        dates = (
            pd.to_datetime(steps, format="mixed", dayfirst=first, errors="coerce", utc=True)
            for first in (False, True)
        )
        readings = [parsed.asi8 for parsed in dates if not parsed.hasnans]
    if any((np.diff(times) > 0).all() for times in readings):
        return as_given
    return as_given[::-1] if any((np.diff(times) < 0).all() for times in readings) else as_given


def holds_prices(values: Values) -> bool:
    return values.numeric_share > 0.8


def label_column(lines: Lines, names: list[str]) -> str | None:
    """The column that names the steps or the series: the first, unless one is called a date."""
    timed = (name for name in names if name.lower() in ("date", "day", "week", "month", "year"))
    if names and _is_label(names[0], lines.column(names[0])):
        return names[0]
    return next(timed, None)


def _is_label(name: str, values: Values) -> bool:
    if not holds_prices(values) or _TIME_NAME.fullmatch(name) or roles.is_named_as_id(name):
        return True
    steps = np.diff(values.spread(values.numbers, np.nan))
    whole = not (values.numbers % 1 > 0).any()
    return (
        whole
        and len(steps) > 2
        and bool((steps > 0).all() or (steps < 0).all())
        and np.median(np.abs(steps)) == 1
    )


def _is_dated(lines: Lines) -> dict[str, bool]:
    """For each direction, whether the steps are labelled as times."""
    first, later = label_column(lines, lines.names) or lines.names[0], coded(lines.names[1:][-_JUDGED:])
    years = all(
        re.fullmatch(r"(?i)(x|y|)(19|20)\d\d|(day|week|month)[ _]?\d+", name) for name in later.texts[2:]
    )
    dated = len(later) > 2 and (years or Lexicon(later.distinct).dated.mean() > 0.7)
    return {
        "columns": lines.column(first).dated_share > 0.9 or bool(_TIME_NAME.fullmatch(first)),
        "rows": bool(dated),
    }


def _roughness(lines: Lines, settings: Settings) -> tuple[dict[str, float], list[str], np.ndarray]:
    """For each direction, a typical step over a series' spread: about 1.4 for unrelated numbers."""
    free = free_columns(lines, settings)[:_JUDGED]
    label = label_column(lines, free)
    free = [name for name in free if name != label]
    names = [name for name in free if holds_prices(lines.column(name))]
    prices = prices_of(lines, names)[1][: 10 * _JUDGED]
    roughness = {}
    for direction, series in (("columns", prices), ("rows", prices[:_JUDGED].T)):
        frame = pd.DataFrame(series)
        ratios = np.sqrt((frame.diff() ** 2).mean()) / frame.std().where(
            (np.diff(np.sort(series, axis=0), axis=0) > 0).sum(axis=0) > 1
        )
        long_enough = len(series) >= _FEWEST_STEPS and ratios.count() >= max(1, 0.8 * len(ratios))
        roughness[direction] = float(ratios.quantile(0.8)) if long_enough else np.inf
    return roughness, [name for name in free if name not in names], prices


def plain_direction(lines: Lines, settings: Settings) -> str | None:
    """Prices are positive, of many values, and change little from one step to the next."""
    first = [holds_prices(lines.column(name)) for name in lines.names[:10]]
    if len(lines) < _FEWEST_SERIES or sum(first) < len(first) / 2:
        return None
    roughness, others, prices = _roughness(lines, settings)
    known = prices[~np.isnan(prices)]
    if (
        prices.shape[1] < _FEWEST_SERIES
        or not len(known)
        or known.min() <= 0
        or len(np.unique(known)) <= roles.MOST_CODES
    ):
        return None
    label = label_column(lines, free_columns(lines, settings))
    if label is not None and len(lines.column(label).distinct) < 0.95 * lines.column(label).filled:
        return None
    dated = _is_dated(lines)
    for direction in sorted(roughness, key=lambda direction: (not dated[direction], roughness[direction])):
        steps, series = prices.shape if direction == "columns" else prices.shape[::-1]
        # Few steps are rough even in a random walk, so there the labels must decide.
        limit = _SMOOTH if not dated[direction] else _SMOOTH_IF_DATED if steps > 20 else 1.5
        if roughness[direction] < limit and len(others) <= (0 if direction == "columns" else 3):
            # A few measurements that grow together look like series once the table is sorted by one.
            return direction if dated[direction] or (steps >= 20 and series >= _FEWEST_UNDATED) else None
    return None


def likely_direction(lines: Lines, settings: Settings) -> str:
    """For a file that the user calls series."""
    dated = _is_dated(lines)
    if dated["columns"] != dated["rows"]:
        return "columns" if dated["columns"] else "rows"
    first = lines.column(lines.names[0])
    if first.filled and not first.numeric_share and not any(map(str.isdigit, "".join(first.texts[:50]))):
        return "rows"
    if label_column(lines, lines.names) is None and not any(map(str.isdigit, "".join(lines.names))):
        return "columns"
    roughness = _roughness(lines, settings)[0]
    smoother, rougher = sorted(roughness, key=roughness.__getitem__)
    if roughness[smoother] < 0.7 * roughness[rougher]:
        return smoother
    raise RockError(
        "It is not plain whether each column or each row is a series. Say which", Setting("series_in"), "."
    )
