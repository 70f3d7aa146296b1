"""The steps from lines to rows that all layouts share."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from rock._data.dataset import ColumnReport, Dataset
from rock._data.encoding import MISSING_VALUE as MISSING_VALUE
from rock._data.encoding import basket_items
from rock._data.items import Items
from rock._data.kinds import Cells, ColumnPlan, Encoded, Summary, TickBox, Use
from rock._data.notes import Note
from rock._data.plans import column_plan
from rock._data.settings import Settings
from rock._data.settings.column_weights import by_column
from rock._data.values import Coded, Values, numbered
from rock._io.apply.weights import check_are_counts, line_weights
from rock._io.lines import Lines
from rock._io.names import position_of


@dataclass
class Builder:
    """Reads columns by their plans, and keeps account of what it did to them."""

    lines: Lines
    settings: Settings
    reports: dict[str, ColumnReport] = field(default_factory=dict)
    merges: list[tuple[str, str, str]] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    held: dict[str, Coded] = field(default_factory=dict)
    numbers: dict[str, np.ndarray] = field(default_factory=dict)
    sets: dict[str, Items] = field(default_factory=dict)
    weights: np.ndarray | None = None
    _values: dict[str, Values] = field(default_factory=dict)
    _ticking: dict[str, np.ndarray] = field(default_factory=dict)

    @cached_property
    def columns(self) -> list[ColumnPlan]:
        """Those that the lines have, in the lines' order."""
        columns = {column.name: column for column in self.settings.columns}
        return [column_plan(columns[name], self.settings) for name in self.lines.names if name in columns]

    def values(self, column: ColumnPlan) -> Values:
        name, lines = column.name, self.lines
        if name not in self._values:
            self._values[name] = column.kind.parse(
                lines.column(name), lines.missing, lines.declared.get(name)
            )
        return self._values[name]

    def encoded(self, column: ColumnPlan) -> Encoded:
        """The column is reported, and its numbers, merged spellings and notes are kept."""
        name, lines = column.name, self.lines
        encoded = column.kind.encode(
            Cells(
                name,
                self.values(column),
                lines.missing,
                are_empty=lambda: lines.grid.lexicon.words_in(lines.cells_of(name)) == 0,
                tick_any=lambda: self._tick_any(column.battery),
            )
        )
        self._report(column, encoded.summary, column.role)
        self.notes += encoded.notes
        self.merges += [] if column.is_personal else [(name, *pair) for pair in encoded.merges]
        if encoded.numbers is not None:
            self.numbers[name] = encoded.numbers
        return encoded

    def _tick_any(self, battery: str) -> np.ndarray:
        if battery not in self._ticking:
            ticks = [
                box.kind.ticked_lines(self.values(box))
                for box in self.columns
                if box.battery == battery and isinstance(box.kind, TickBox) and box.kind.tick
            ]
            self._ticking[battery] = np.any(ticks, axis=0)
        return self._ticking[battery]

    def set_aside(self, column: ColumnPlan) -> None:
        """A column that gives no items."""
        if not column.describes:
            self.report(column, self.values(column))
            if column.use is Use.WEIGHT:
                stated = next(each for each in self.settings.columns if each.name == column.name)
                self.weights = line_weights(stated, self.lines)
            return
        name, encoded = column.name, self.encoded(column)
        self.held[name] = encoded.single[name] if name in encoded.single else self.values(column)
        if encoded.several:
            lines, answers = encoded.several
            self.sets[name] = basket_items(lines, answers.as_categories(), len(self.lines), attribute=name)

    def report(self, column: ColumnPlan, values: Coded, role: str | None = None) -> None:
        """For a column that is not encoded."""
        own = self.values(column)
        summary = Summary.of(values, column.kind.steps)._replace(missing=len(own) - own.filled)
        self._report(column, summary, role or column.role)

    def _report(self, column: ColumnPlan, summary: Summary, role: str) -> None:
        self.reports[column.name] = ColumnReport(
            column.name,
            role,
            column.reason,
            summary.distinct,
            summary.missing,
            summary.distribution,
            column.wording or None,
            column.kind.steps or None,
            column.battery or None,
            column.is_personal,
        )

    def row_names(self) -> pd.Index:
        numbers, reference = numbered(len(self.lines)), self.settings.id_column
        if reference is None or (position := position_of(reference, self.lines.names)) is None:
            return numbers
        names = pd.Index(self.lines.column(self.lines.names[position]).as_text())
        return names.where(names.notna(), numbers)

    def _row_weights(self, row_of_line: np.ndarray | None, notes: list[Note]) -> np.ndarray | None:
        """A row of several lines has the first weight on them. A row without any has the mean."""
        weights, mean = self.weights, self.lines.mean_weight
        if weights is None or (np.isnan(weights).all() and mean is None):
            return None
        if row_of_line is not None:
            known = np.flatnonzero((row_of_line >= 0) & ~np.isnan(weights))
            rows, firsts = np.unique(row_of_line[known], return_index=True)
            of_lines, weights = weights, np.full(row_of_line.max() + 1, np.nan)
            weights[rows] = of_lines[known[firsts]]
            mean = float(weights[rows].mean()) if len(rows) else mean
            if gaps := len(weights) - len(rows):
                notes.append(Note("mean weight", self.settings.weight, count=gaps, mean=mean))
        if self.settings.weight_is_count:
            check_are_counts(weights)
        return np.where(np.isnan(weights), mean or 0.0, weights)

    def rows(
        self,
        items: Items,
        table: pd.DataFrame | None = None,
        *,
        row_names: pd.Index | None = None,
        original: pd.DataFrame | None = None,
        row_of_line: np.ndarray | None = None,
        notes: tuple[Note, ...] = (),
    ) -> Dataset:
        """By default, each line is a row. Any `row_names` are the rows' distinct keys."""
        held = {name: values.as_text() for name, values in self.held.items()}
        used = {*self.held, *items.vocabulary.attributes}
        schema = {column.name: column.attribute for column in self.columns if column.name in used}
        for name, weight in by_column(self.settings.column_weights, self.settings.columns).items():
            if name in schema:
                schema[name] = replace(schema[name], importance=weight)
        numbers = self.numbers if row_of_line is None else {}
        clustered = {name: column for name, column in numbers.items() if name not in held}
        told = [
            *notes,
            *self.notes,
            *([Note("merged spellings", names=dict.fromkeys(self.merges))] if self.merges else ()),
        ]
        weights = self._row_weights(row_of_line, told)
        held_back, lines, class_name = (
            pd.DataFrame(held, pd.RangeIndex(len(items))),
            self.lines,
            self.settings.class_column,
        )
        return Dataset(
            name="",
            layout=str(self.settings.layout),
            settings=self.settings,
            digest="",
            items=replace(
                items.with_schema(schema),
                weights=weights,
                numbers=clustered,
                weights_are_counts=self.settings.weight_is_count and weights is not None,
            ),
            table=table,
            classes=held_back[class_name] if class_name in held else None,
            held_back=held_back,
            row_names=self.row_names() if row_names is None else row_names,
            original=lines.as_typed(lines.names, lines.block) if original is None else original,
            row_of_line=np.arange(len(items)) if row_of_line is None else row_of_line,
            notes=tuple(told),
            columns=tuple(self.reports[name] for name in lines.names if name in self.reports),
            missing_markers=lines.marker_counts(),
            held_back_numbers={name: column for name, column in numbers.items() if name in held},
            held_back_sets=self.sets if row_of_line is None else {},
            line_numbers=lines.grid.line_numbers if row_names is None else None,
        )
