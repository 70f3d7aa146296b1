"""The times that a survey tool takes: for each page, and for the whole interview."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np
import pandas as pd

from rock._data.settings import CATEGORY, LEFT_OUT, NUMBER, Column, Reason, amended
from rock._io.exports import fits
from rock._io.infer.repeats import MONEY
from rock._io.lines import Lines

_DURATION = (
    r"(survey |interview |total )?duration( in)?( (seconds|secs?|s|minutes|mins?))? |q total duration"
    r"|time (taken|sum|to complete).*|(interview|total|completion|survey) time(\..*| in seconds| )"
    r"|loi|gesamtzeit |temps total "
    r"|tiempo total |(bearbeitungs|interview)?dauer|durée|duración|所用时间|回答時間"
)
_OF_AN_INTERVIEW = re.compile(r"(?i)survey|interview|completion|in.?seconds|^loi$|bearbeitung|所用|回答")
"""An illness has a duration too."""
_PAGE = re.compile(
    r"(?i)(?<![a-z])(page|p[aá]gina|seite|sivu|strona|timing|timer|grouptime)(?![a-z])|страниц|页|ページ"
    r"|^(time|zeit|temps|tiempo|tempo|tijd)[\W_]*\d+$"
)
_FEWEST_QUESTIONS, _FEWEST_PAGES, _FEWEST_ROWS = 4, 3, 20
_ROUND = 0.4
"""People who report a time or an amount round it. A clock gives a multiple of 5 in one row of five."""
_IN_STEP, _FOLLOWS = 0.15, 0.8
"""Rank correlations: of two pages' times, and of their sum with what the tool works out from it."""


def timings(columns: Mapping[str, Column], lines: Lines) -> dict[str, Column]:
    """Only beside a questionnaire: elsewhere, skewed numbers that rise together are the data."""
    found = {
        name: Reason.DURATION
        for name, column in columns.items()
        if column.reason == Reason.PARADATA and fits(_DURATION, name)
    }
    numbers = [name for name, column in columns.items() if column.role == NUMBER]
    if numbers and _is_questionnaire(columns, lines):
        known = [name for name, c in columns.items() if c.reason == Reason.PARADATA and _PAGE.search(name)]
        has_clock = sum(c.reason == Reason.TIMESTAMP for c in columns.values()) > 1
        found = _among([*numbers, *known, *found], lines.head, has_clock) | found
    return {name: amended(columns[name], role=LEFT_OUT, reason=reason) for name, reason in found.items()}


def _is_questionnaire(columns: Mapping[str, Column], lines: Lines) -> bool:
    """Whether several columns offer the same answers."""
    offers = (lines.column(name).texts for name, column in columns.items() if column.role == CATEGORY)
    shared = Counter(text for texts in offers if len(texts) > 2 for text in texts)
    return sum(count >= _FEWEST_QUESTIONS for count in shared.values()) > 2


def _among(numbers: list[str], lines: Lines, has_clock: bool) -> dict[str, Reason]:
    """Hours, visits and amounts have the same shape, so it takes a sign of the tool as well.

    That is a word for a page in the names, or the interview's duration, with which they rise.
    """
    cells = {name: (own := lines.column(name)).spread(own.numbers, np.nan) for name in numbers}
    clocked = [name for name in cells if _is_clocked(cells[name]) and not MONEY.search(name)]
    durations = [name for name in clocked if fits(_DURATION, name)]
    found = {name: Reason.DURATION for name in durations if has_clock or _OF_AN_INTERVIEW.search(name)}
    runs = defaultdict(list)
    for name in (name for name in clocked if name not in durations):
        runs["" if _PAGE.search(name) else re.sub(r"\d+", "#", name)].append(name)
    pages = []
    for stem, run in runs.items():
        if len(run) < _FEWEST_PAGES or (stem and not found):
            continue
        times = pd.DataFrame({name: cells[name] for name in run})
        total = times.sum(axis=1).rank()
        if _rise(times.rank()) and (
            not stem or any(total.corr(pd.Series(cells[n]).rank()) >= _FOLLOWS for n in found)
        ):
            pages += run
    if not pages:
        return found
    total = pd.Series(np.nansum([cells[name] for name in pages], axis=0))
    following = pd.DataFrame(cells).rank().corrwith(total.rank()).abs() >= _FOLLOWS
    found = dict.fromkeys([*pages, *following.index[following]], Reason.PARADATA) | found
    sums = [name for name in found if np.nanmedian(cells[name]) >= 0.45 * total.median() and following[name]]
    return found | dict.fromkeys(() if Reason.DURATION in found.values() else sums[-1:], Reason.DURATION)


def _rise(ranks: pd.DataFrame) -> bool:
    """Whether those who are slow on one page are slow on the next."""
    return bool(ranks.corrwith(ranks.shift(axis=1)).median() >= _IN_STEP)


def _is_clocked(cells: np.ndarray) -> bool:
    """Positive, not rounded, and with the longer tail above."""
    times = cells[cells > 0]
    if len(times) < max(_FEWEST_ROWS, 0.9 * np.count_nonzero(~np.isnan(cells))):
        return False
    low, middle, high = np.percentile(times, [2, 50, 98])
    return bool(high - middle > 1.2 * (middle - low) and np.mean(times % 5 == 0) < _ROUND)
