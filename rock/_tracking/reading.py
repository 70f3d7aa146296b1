"""A wave's rows as the study's plan reads them, with the study's filters replayed."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from rock._analysis.judged import judged_rows
from rock._base.errors import RockError
from rock._base.files import scratch_folder
from rock._base.messages import Message, Setting
from rock._base.progress import report
from rock._base.wording import named, quoted
from rock._data.dataset import Dataset, SourceFile
from rock._data.filters import DROP, KEEP, POOR, Filter, column_names, excluded
from rock._data.kinds import MultiSelect, Nominal, Numeric, Sequence, TickBox, Use
from rock._data.kinds.compound import answers_in
from rock._data.settings import STORAGE, WEIGHT, Column, Settings
from rock._io import read
from rock._io.answers import answers
from rock._io.body import Body
from rock._io.grid import TEXT, grid_of_codes, stacked
from rock._io.infer import roles, stray_columns
from rock._io.infer.weights import likeliest, with_mean_weight
from rock._io.lines import Lines
from rock._io.names import column_named, position_of
from rock._io.options import ReadPlan
from rock._io.reader import dataset_of, item_lookup, with_details
from rock._io.streaming.stream import Reading, Stream, opened
from rock._tracking.cells import Cells
from rock._tracking.doubts import Doubt
from rock._tracking.matching import (
    NEW,
    SAME,
    Answer,
    Match,
    Mismatch,
    match_answers,
    match_questions,
    too_few,
)
from rock._tracking.wave import Correction, Wave

_MOST_ANSWERS = 10_000


class Chunk(NamedTuple):
    """Some rows in the study's words, before any filter. `typed` gives their lines as the file has them."""

    rows: Dataset
    typed: Callable[[], pd.DataFrame]


@dataclass(frozen=True)
class WaveRows:
    """`sample` has the rows at `positions`: all of them, unless the file is streamed."""

    chunks: Callable[[], Iterator[Chunk]]
    sample: Dataset
    positions: np.ndarray
    matches: list[Match] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Reader(ExitStack):
    """Reads one wave after another. A file stays open while the next wave is of the same one."""

    def __init__(self, study: Dataset) -> None:
        super().__init__()
        self._study, self._open = study, dict[object, Cells]()

    def rows(self, wave: Wave) -> WaveRows:
        study = self._study
        if study.layout in ("table", "matrix"):
            return _table(study, wave, self._cells(wave))
        if study.settings.customer_column is not None:  # The customers are described as before.
            joined = [f for f in study.files if f.role == "join" and wave.content("join") is None]
            wave = replace(wave, files=(*wave.files, *joined))
        settings, source, notes = wave.settings(study.settings), wave.path or wave.files[0].content, []
        if wave.column or wave.corrections:
            source, settings = self._lines(wave, settings)
            notes = self._cells(wave).note_on_rest(wave) if wave.column else []

        def read_with(items: Any) -> Dataset | Stream:
            join: Any = wave.content("join")
            if isinstance(source, Path):
                return self.enter_context(
                    opened(source, Reading(settings, stream=True, items=items, join=join))
                )
            return read(source, settings, name=wave.files[0].name, items=items, join=join)

        try:
            data = read_with(wave.content("items"))
        except RockError:
            if not (wave.column and wave.content("items")):
                raise
            data = read_with(None)  # A list of the new products may match none of an earlier period's.
        if isinstance(data, Dataset):
            if listed := wave.content("rows"):
                data = data.take(data.row_ids.isin(json.loads(listed)))
            return WaveRows(lambda: iter([_as_read(data)]), data, np.arange(len(data)), notes=notes)
        positions, numbers, chunk = judged_rows(len(data), study), data.numbers, data.chunk
        return WaveRows(lambda: (_as_read(chunk(n)) for n in numbers), data.take(positions), positions)

    def _cells(self, wave: Wave) -> Cells:
        if (key := (wave.files[0], wave.path, wave.options)) not in self._open:
            self.close()
            self._open = {key: Cells(wave, self._study.settings, self)}
        return self._open[key]

    def _lines(self, wave: Wave, settings: Settings) -> tuple[Any, Settings]:
        """The order lines of one period, under the study's headings. Those of a large file wait on disk."""
        cells, names = self._cells(wave), {c.column: c.question for c in wave.corrections if c.column}
        parts = (_typed(part).rename(columns=names) for part in cells.parts(wave))
        storage: dict[str, Any] = dict.fromkeys(STORAGE) | {"decimal": cells.lines.decimal}
        if not cells.is_streamed:
            return next(parts), settings.changed(**storage)
        path = Path(self.enter_context(scratch_folder())) / "lines.csv"
        for number, part in enumerate(parts):
            part.to_csv(path, mode="a", header=not number, index=False)
        return path, settings.changed(**storage | {"separator": ",", "header": True, "encoding": "utf-8"})


def replayable(study: Dataset, wave: Wave, rows: WaveRows) -> tuple[list[Filter], list[Doubt]]:
    """The study's filters that apply to the wave, and doubts about the others."""
    filters, doubts = [], []
    matches = {match.question: match for match in rows.matches}
    for each in study.filters:
        called, match = f"The filter on {quoted(each.column)}", matches.get(each.column)
        # A value that is gone while others have come may only be reworded. One value alone is a year or so.
        if match and match.reason and match.answers[1:]:
            alone = (replace(each, kind=DROP, values=(value,)) for value in each.values)
            if gone := [one.values[0] for one in alone if not _excluded(rows.sample, one).any()]:
                raise Mismatch(
                    rows.matches,
                    f"{called} could exclude the wrong rows. No row has {named(gone)}, and {match.reason}. "
                    "Match those answers, or accept the question.",
                )
        if each.kind != POOR and each.column not in column_names(rows.sample):
            doubts.append(
                _unapplied(study, wave, each, f"{called} is not applied, since that column is lacking.")
            )
        elif _excluded(rows.sample, each).all():
            # As when the study was one year or one country of the file.
            if wave.column != (match.column if match else each.column):
                doubts.append(Doubt(f"{called} is not applied, since it would leave no row."))
        else:
            filters.append(each)
            if each == Filter(POOR, "speeder") and not rows.sample.quality["speeder"].any():
                doubts.append(
                    _unapplied(study, wave, each, "No speeder was found, as if the times taken were lacking.")
                )
    return filters, doubts


def _unapplied(study: Dataset, wave: Wave, by: Filter, said: str) -> Doubt:
    """Rows that should have been excluded can move a share by as much as they are of all."""
    if any(each.accept and each.question.casefold() == by.column.casefold() for each in wave.corrections):
        return Doubt(said, 0, by.column)
    said = Message(said, " If it holds no rows to exclude, accept that", Setting("accept", by.column), ".")
    return Doubt(
        said, np.average(excluded(study.whole, by), weights=study.whole.items.row_weights), by.column
    )


def excluded_by(rows: Dataset, filters: list[Filter]) -> np.ndarray:
    """For each row, the place of the first filter that excludes it, or -1."""
    places = np.full(len(rows), -1)
    for place, each in enumerate(filters):
        places[_excluded(rows, each) & (places < 0)] = place
    return places


def _excluded(rows: Dataset, by: Filter) -> np.ndarray:
    """A value that no row has is a slip in a new filter, but not in one that is replayed."""
    if by.kind == POOR:
        return excluded(rows, by)
    matching = np.zeros(len(rows), bool)
    for place in range(max(1, len(by.values))):
        with suppress(RockError):
            matching |= excluded(rows, replace(by, kind=DROP, values=by.values[place : place + 1]))
    return matching != (by.kind == KEEP)


def _table(study: Dataset, wave: Wave, cells: Cells) -> WaveRows:
    """The cells are put in the study's words, and then the study's plan is applied with no further guess."""
    listed = json.loads(wave.content("rows") or "null")

    def parts() -> Iterator[Lines]:
        for part in cells.parts(wave):
            yield (
                replace(part, grid=part.grid.where(np.isin(part.grid.line_numbers, listed)))
                if listed
                else part
            )

    if not (starts := np.cumsum([0, *map(len, parts())]))[-1]:
        raise RockError("It has no rows.")
    positions = judged_rows(starts[-1], study) if cells.is_streamed else np.arange(starts[-1])
    drawn = (
        part.grid.where(np.isin(np.arange(len(part)) + start, positions))
        for part, start in zip(parts(), starts, strict=False)
    )
    sample = replace(cells.lines, grid=stacked(list(drawn)))
    matches, notes = _matches(study, wave, sample, parts)
    columns = {match.question: match.column for match in matches.values() if match.column}
    settings, mean = _with_weight(study, wave, sample, columns), None
    if weight := settings.weight:
        columns = {q: c for q, c in columns.items() if q != study.settings.weight} | {
            str(weight): str(weight)
        }
        mean = with_mean_weight(sample, settings, parts(), []).mean_weight
    lookups: list[SourceFile] = list(wave.files[1:])

    def chunk(lines: Lines) -> Chunk:
        own = replace(_translated(lines, columns, matches, study), mean_weight=mean)
        rows = dataset_of(ReadPlan(settings, own), own, wave.files[0].name, item_lookup(lookups))
        return Chunk(with_details(rows, lookups), partial(_typed, lines))

    wanted = {name for name, plan in study.plans.items() if plan.use is Use.CLUSTER or plan.describes}
    wanted |= {each.column for each in study.filters}
    taken = {*columns.values(), wave.column}
    told = [match for name, match in matches.items() if name in wanted]
    told += [
        Match("", name, NEW, wording=_wording(sample, name)) for name in sample.names if name not in taken
    ]
    if not any(match.forms and match.column for match in told):
        raise too_few(told)
    first, notes = chunk(sample), notes + (cells.note_on_rest(wave) if wave.column else [])
    chunks = (lambda: map(chunk, parts())) if cells.is_streamed else (lambda: iter([first]))
    return WaveRows(chunks, first.rows, positions, told, notes)


def _matches(
    study: Dataset, wave: Wave, sample: Lines, parts: Callable[[], Iterator[Lines]]
) -> tuple[dict[str, Match], list[str]]:
    columns, plans = {str(column.name): column for column in study.settings.columns}, study.plans
    flags = {each.column for each in study.filters if each.kind == POOR}
    corrections = {
        column_named(c.question, list(columns)): c for c in wave.corrections if c.question not in flags
    }
    stated, notes = dict[str, str](), []
    for question, column in ((q, each.column) for q, each in corrections.items() if each.column is not None):
        if (place := position_of(column, sample.names)) is None and column:
            notes.append(f"There is no column {quoted(column)} to match with {quoted(question)}.")
        else:
            stated[question] = "" if place is None else sample.names[place]
    filtered = {each.column for each in study.filters if each.values}
    in_use = {name for name, plan in plans.items() if plan.use is not Use.IGNORE} | filtered
    theirs = {name: _wording(sample, name) for name in sample.names}
    matches = match_questions(list(columns.values()), theirs, stated, in_use)
    present = {name: match.column for name, match in matches.items() if match.column and name in in_use}
    counts = {
        name: Counter[str]()
        for name in present
        if (isinstance(kind := plans[name].kind, Nominal) or name in filtered)
        and not isinstance(kind, TickBox | Sequence | Numeric)
    }
    for part in parts():
        for name, own in counts.items():
            report("Matching questions and answers", 0)
            values, kind = part.column(present[name]), plans[name].kind
            given = kind.split(values, part.missing)[1] if isinstance(kind, MultiSelect) else values
            if len(own) < _MOST_ANSWERS:
                own.update(dict(zip(given.texts, given.counts.tolist(), strict=True)))
    asked = {c: replace(columns[q], name=c) for q, c in present.items() if plans[q].use is not Use.WEIGHT}
    strays = stray_columns.with_new_codes(asked, sample, {}) if study.settings.stray_missing else {}
    for name, column in present.items():
        codes = strays[column].stray_codes if column in strays else None
        correction = corrections.get(name, Correction(name))
        if name in counts:
            declared = replace(sample.declared.get(column, Column(column)), stray_codes=codes)
            ours, is_set = answers(study.whole, [name]), isinstance(plans[name].kind, MultiSelect)
            new = match_answers(
                matches[name], columns[name], ours, counts[name], declared, correction, is_set=is_set
            )
        else:
            pairs = dict.fromkeys(codes or (), "") | dict(correction.answers)
            new = replace(matches[name], answers=tuple(Answer(*pair, SAME, 0) for pair in pairs.items()))
        matches[name] = replace(new, how=SAME, reason="") if correction.accept and not new.is_used else new
    return matches, notes


def _with_weight(study: Dataset, wave: Wave, sample: Lines, columns: dict[str, str]) -> Settings:
    """The wave's own weight, under its own name: the one stated, the study's, or one that is plainly so."""
    settings, stated = study.settings, wave.options.weight
    if stated and wave.content("join") and position_of(stated, sample.names) is None:
        settings, stated = replace(settings, join_weight=stated), None
    name = column_named(stated, sample.names) if stated else columns.get(str(settings.weight))
    if name is None and (settings.weight or "weight" in settings.assumed):
        new = set(sample.names).difference(columns.values())
        weights = [n for n in sample.names if n in new and roles.proposed(n, sample).role == WEIGHT]
        name = next(iter(likeliest(weights, sample)), None)
    others = [c for c in settings.columns if c.role != WEIGHT and c.name != name and c.name in columns]
    if name is not None:
        weight = stray_columns.with_weight_codes(Column(name, WEIGHT), sample)
        others.append(stray_columns.without_stray_codes(weight, settings))
    return replace(settings, columns=tuple(others), weight=name)


def _translated(lines: Lines, columns: dict[str, str], matches: dict[str, Match], study: Dataset) -> Lines:
    """`columns` has the wave's for each of the study's. An unmatched answer stays as it is."""
    block = lines.block[:, [lines.positions[column] for column in columns.values()]]
    typed, further, declared = lines.grid.lexicon.typed, list[str](), {}
    for place, (name, column) in enumerate(columns.items()):
        own = matches[name].answers if name in matches else ()
        if column in lines.declared and not any(answer.rows for answer in own):
            declared[name] = lines.declared[column]
        if new := {each.text: each.read_as for each in own if each.read_as not in (None, each.text)}:
            values, kind = lines.column(column), study.plans[name].kind
            codes = values.spread(len(typed) + len(further) + np.arange(len(values.texts)), -1)
            block[:, place] = np.where(codes < 0, block[:, place], codes)
            further += [_reworded(text, new, kind) for text in values.texts]
    grid = grid_of_codes(pa.concat_arrays([typed, pa.array(further, TEXT)]), block)
    grid = replace(grid, line_numbers=lines.grid.line_numbers)
    return Lines(grid, list(columns), lines.missing, lines.decimal, declared, body=Body(width=len(columns)))


def _reworded(cell: str, new: dict[str, Any], kind: object) -> str:
    if not isinstance(kind, MultiSelect):
        return new.get(cell, cell)
    parts = answers_in(cell, kind.separator)
    joiner = kind.separator if len(kind.separator) == 1 else ""
    return joiner.join(new.get(part, part) for part in parts) if new.keys() & set(parts) else cell


def _wording(lines: Lines, name: str) -> str:
    return lines.declared.get(name, Column(name)).label or ""


def _typed(lines: Lines) -> pd.DataFrame:
    return lines.as_typed(lines.names, lines.block)


def _as_read(rows: Dataset) -> Chunk:
    return Chunk(rows, lambda: rows.original)
