"""A wave's file as lines of text, whole or in chunks, and its division by a column of waves."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from rock._base.checks import check_choice
from rock._base.errors import RockError
from rock._base.wording import counted, quoted
from rock._data.dataset import Dataset
from rock._data.settings import Settings
from rock._data.spelling import plain_number
from rock._io import formats
from rock._io.infer.sales.dates import day_numbers, proven_day_first
from rock._io.infer.tidying import tidy
from rock._io.lines import Lines
from rock._io.names import column_named
from rock._io.options import ReadOptions
from rock._io.streaming.chunks import Chunks
from rock._io.streaming.sources import CannotStream, open_source
from rock._io.streaming.spool import Spool
from rock._tracking.wave import MOST_WAVES, PERIODS, Wave

_TIME_OF_DAY = re.compile(r"[ T]\d\d?:\d\d.*")


class Cells:
    """`lines` know the columns. Only the header, titles and footer are inferred."""

    def __init__(self, wave: Wave, plan: Settings, stack: ExitStack) -> None:
        if plan.layout in ("baskets", "series"):
            raise RockError("Baskets and series have no column of waves. Give each wave a file of its own.")
        settings, digest = wave.settings(plan), ""
        self._chunks: Chunks | None = None
        self._day_first, self._keys = plan.day_first, dict[tuple[str, str], dict[str, str]]()
        with suppress(CannotStream):
            if wave.path:
                source = open_source(wave.path, settings, stack)
                self._chunks = Chunks(source, stack.enter_context(Spool()), settings.stated("skip_rows") or 0)
                parsed = replace(source.parsed, grid=self._chunks.sketch(settings.stated("footer_rows") or 0))
        if self._chunks is None:
            content = wave.held().files[0].content
            parsed, digest = formats.parse(content, settings), hashlib.sha256(content).hexdigest()
        self.lines = tidy(parsed, ReadOptions(settings, digest).settings, [])[0]

    @property
    def is_streamed(self) -> bool:
        return self._chunks is not None

    def parts(self, wave: Wave | None = None) -> Iterator[Lines]:
        """The lines of the file, or of one of its waves, a chunk at a time."""
        chunks = self._chunks
        for part in (
            [self.lines] if chunks is None else (self.lines.of(chunks[n]) for n in range(len(chunks)))
        ):
            if wave and wave.column and len(part):
                values, keys = part.column(wave.column), self.keys(wave.column, wave.period)
                is_in = np.array([keys.get(_cell(t, wave.period)) == wave.value for t in values.texts], bool)
                part = replace(part, grid=part.grid.where(values.spread(is_in, False)))
            if len(part):
                yield part

    def keys(self, column: str, period: str) -> dict[str, str]:
        """The wave of each of a column's texts. One that is no date has no period."""
        if (column, period) not in self._keys:
            texts: dict[str, None] = {}
            for part in self.parts():
                texts |= dict.fromkeys(_cell(text, period) for text in part.column(column).texts)
                if len(texts) > MOST_WAVES and not period:
                    raise RockError(
                        f"{quoted(column)} has over {MOST_WAVES} different values, too many for waves. "
                        "Choose another column, or give a period if it holds dates."
                    )
            self._keys[column, period] = (
                self._periods(list(texts), period) if period else {t: t for t in texts}
            )
        return self._keys[column, period]

    def note_on_rest(self, wave: Wave) -> list[str]:
        """On the lines that are in no wave."""
        keys, lines = self.keys(wave.column, wave.period), Counter[bool]()
        for values in (part.column(wave.column) for part in self.parts()):
            lines[False] += len(values) - values.filled
            for text, count in zip(values.texts, values.counts.tolist(), strict=True):
                lines[_cell(text, wave.period) in keys] += count
        rest = counted(lines[False], "line of the file is", "lines of the file are")
        return [f"{rest} in no wave, as {quoted(wave.column)} names none."] if lines[False] else []

    def _periods(self, texts: list[str], period: str) -> dict[str, str]:
        day_first = proven_day_first(texts)
        days = pd.Series(day_numbers(texts, bool(self._day_first if day_first is None else day_first)), texts)
        dates = pd.to_datetime(days.dropna(), unit="D", errors="coerce").dropna()
        if period == "half-year":
            return {str(text): f"{date.year}H{1 + (date.month > 6)}" for text, date in dates.items()}
        return dates.dt.to_period(period[0].upper()).astype(str).to_dict()


def headings(wave: Wave, plan: Settings) -> list[str]:
    """None if the file has no columns, or cannot be read."""
    with suppress(RockError), ExitStack() as stack:
        return Cells(wave, plan, stack).lines.names
    return []


def divided(waves: Sequence[Wave], study: Dataset, column: str, period: str | None = None) -> list[Wave]:
    """A wave for each value of a column in each file. Order dates give periods as long as the study's."""
    if period is not None:
        check_choice("period", period, PERIODS)
    parts = []
    for wave in waves:
        with ExitStack() as stack:
            cells = Cells(wave, study.settings, stack)
            name, length = column_named(column, cells.lines.names), period or ""
            if not period and name == study.settings.date_column:
                length = _period_like(study)
            values = set(cells.keys(name, length).values())
        if not values:
            what = "dates" if length else "values"
            raise RockError(f"{quoted(name)} has no {what} in {quoted(wave.name)}. Choose another column.")
        lead = f"{wave.name}: " if len(waves) > 1 else ""
        for value in sorted(values, key=lambda text: (np.nan_to_num(plain_number(text), nan=np.inf), text)):
            parts.append(replace(wave, name=lead + value, column=name, value=value, period=length))
    return parts


def _period_like(study: Dataset) -> str:
    recency = None if study.purchases is None else study.purchases.recency
    days = PERIODS["year"] if recency is None else np.nanmax(recency, initial=0) + 1
    return min(PERIODS, key=lambda period: abs(np.log(days / PERIODS[period])))


def _cell(text: str, period: str) -> str:
    return _TIME_OF_DAY.sub("", text) if period else text
