"""What a layout builds, and the steps that all layouts share."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from rock._data.dataset import ColumnReport
from rock._data.encoding import basket_items
from rock._data.items import Items
from rock._data.notes import Note
from rock._data.settings import CLASS, HELD_BACK, WEIGHT, Column, Settings
from rock._io.bins import binned
from rock._io.lines import Lines
from rock._io.recoding import attribute_of, is_set, recoded, renamed, shown_order
from rock._io.references import position_of
from rock._io.roles import keeps_case
from rock._io.spelling import respelled
from rock._io.splitting import answers_of
from rock._io.tick_boxes import BESIDE_TICKS, as_ones_and_zeros, ticked_rows
from rock._io.values import Coded, Values, numbered
from rock._io.weights import check_are_counts, line_weights

MISSING_VALUE = "(missing)"


@dataclass(frozen=True)
class Rows:
    """The fields of `Dataset` that depend on the layout."""

    items: Items
    table: pd.DataFrame | None
    held_back: pd.DataFrame
    row_names: pd.Index
    original: pd.DataFrame
    row_of_line: np.ndarray
    columns: list[ColumnReport]
    notes: list[Note]
    held_back_numbers: dict[str, np.ndarray]
    held_back_sets: dict[str, Items]


@dataclass
class Builder:
    """Reads columns by complete settings, and keeps account of what it did to them."""

    lines: Lines
    settings: Settings
    reports: dict[str, ColumnReport] = field(default_factory=dict)
    merges: list[tuple[str, str, str]] = field(default_factory=list)
    held: dict[str, Coded] = field(default_factory=dict)
    numbers: dict[str, np.ndarray] = field(default_factory=dict)
    sets: dict[str, Items] = field(default_factory=dict)
    weights: np.ndarray | None = None
    _cells: dict[str, Values] = field(default_factory=dict)
    _ticking: dict[str | None, np.ndarray] = field(default_factory=dict)

    def present(self) -> list[Column]:
        """The columns of the settings that the lines have, in the lines' order."""
        columns = {column.name: column for column in self.settings.columns}
        return [columns[name] for name in self.lines.names if name in columns]

    def cells(self, column: Column) -> Values:
        name = str(column.name)
        if name not in self._cells:
            self._cells[name] = recoded(column, self.lines)
        return self._cells[name]

    def spelled(self, values: Coded, column: Column) -> Coded:
        if column.spellings is None:
            return values
        keep_case = keeps_case(column, self.settings)
        texts = respelled(values.texts, column.spellings, keep_case, on_a_scale=bool(column.order))
        pairs = () if column.is_personal else zip(values.texts, texts, strict=True)
        self.merges += [
            (str(column.name), old, new) for old, new in pairs if old != new and old.split() != new.split()
        ]
        return values.renamed(texts)

    def single_valued(self, column: Column) -> Coded:
        """A column as categories or bins, reported."""
        name, values = str(column.name), self.cells(column)
        if column.tick is not None and column.edges is None:
            read = renamed(as_ones_and_zeros(column, self.lines, self._has_any_tick(column)), column)
            self.report(column, read)
            self.reports[name] = replace(self.reports[name], missing=len(read) - read.filled)
        elif column.edges is None:
            read = renamed(self.spelled(values, column), column)
            self.report(column, read)
        else:
            read = binned(values, column.edges)
            self.numbers[name] = values.spread(values.numbers, np.nan)
            self.report(column, values)
            self.reports[name] = replace(self.reports[name], distribution=read.in_order(read.texts))
        return read

    def _has_any_tick(self, column: Column) -> np.ndarray | None:
        if column.unticked != BESIDE_TICKS:
            return None
        if column.battery not in self._ticking:
            boxes = (box for box in self.present() if box.tick and box.battery == column.battery)
            self._ticking[column.battery] = np.any([ticked_rows(box, self.lines) for box in boxes], axis=0)
        return self._ticking[column.battery]

    def answers(self, column: Column) -> tuple[np.ndarray, Coded]:
        """A multi-select's answers, reported, and the line that gave each."""
        lines, answers = answers_of(self.cells(column), column, self.lines.missing)
        answers = renamed(self.spelled(answers, column), column)
        self.report(column, answers)
        return lines, answers

    def set_aside(self, column: Column) -> None:
        """A column that gives no items."""
        if is_set(column):
            name, (lines, answers) = str(column.name), self.answers(column)
            self.held[name] = self.cells(column)
            self.sets[name] = basket_items(lines, answers.as_categories(), len(self.lines), attribute=name)
            return
        if column.role == HELD_BACK:
            self.held[str(column.name)] = self.single_valued(column)
            return
        values = self.cells(column)
        self.report(column, values)
        if column.role == WEIGHT:
            self.weights = line_weights(column, self.lines)

    def report(
        self, column: Column, values: Coded, role: str | None = None, reason: str | None = None
    ) -> None:
        name = str(column.name)
        role = role or (CLASS if name == self.settings.class_column else str(column.role))
        cells, order = self.cells(column), shown_order(column)
        reason = column.reason if reason is None else reason
        missing = len(cells) - cells.filled
        self.reports[name] = ColumnReport(
            name,
            role,
            reason,
            len(values.distinct),
            missing,
            values.in_order(order) if order else values.commonest(),
            column.label,
            order or None,
            column.battery,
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
    ) -> Rows:
        """By default, each line is a row."""
        held = {name: values.as_text() for name, values in self.held.items()}
        used = {*self.held, *items.vocabulary.attributes}
        schema = {str(c.name): attribute_of(c) for c in self.present() if c.name in used}
        numbers = self.numbers if row_of_line is None else {}
        clustered = {name: column for name, column in numbers.items() if name not in held}
        told = [
            *notes,
            *([Note("merged spellings", names=dict.fromkeys(self.merges))] if self.merges else ()),
        ]
        weights = self._row_weights(row_of_line, told)
        return Rows(
            replace(
                items.with_schema(schema),
                weights=weights,
                numbers=clustered,
                weights_are_counts=self.settings.weight_is_count and weights is not None,
            ),
            table,
            pd.DataFrame(held, index=pd.RangeIndex(len(items))),
            self.row_names() if row_names is None else row_names,
            self.lines.as_typed(self.lines.names, self.lines.block) if original is None else original,
            np.arange(len(items)) if row_of_line is None else row_of_line,
            [self.reports[name] for name in self.lines.names if name in self.reports],
            told,
            {name: column for name, column in numbers.items() if name in held},
            self.sets if row_of_line is None else {},
        )
