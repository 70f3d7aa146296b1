"""Whether a table holds price series, and which way they run."""

import re

import numpy as np
import pandas as pd

from rock._base.errors import RockError
from rock._base.messages import Setting
from rock._data.settings import Settings
from rock._io.apply.series import prices_of
from rock._io.infer import roles
from rock._io.infer.stated import free_columns
from rock._io.lexicon import Lexicon
from rock._io.lines import Lines
from rock._io.values import Values, coded

_TIME_NAME = re.compile(r"(?i)date|day|time|timestamp|week|month|quarter|year|period|step|t")
_FEWEST_SERIES, _FEWEST_STEPS = 3, 6
_FEWEST_UNDATED = 8
_JUDGED = 300
_SMOOTH, _SMOOTH_IF_DATED = 0.55, 1.2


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
        ratios = np.sqrt((frame.diff() ** 2).mean()) / frame.std().where(frame.nunique() > 2)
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
