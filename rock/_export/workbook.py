"""An Excel workbook: the labelled rows, and the tables that describe the clusters."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow.compute as pc
import xlsxwriter

from rock._analysis import value_tables
from rock._analysis.class_tables import class_counts
from rock._analysis.commercial import EVERYONE_HAS, HAVE_IT, Commercial, commercial_of, purchases_of
from rock._analysis.describing import NO_SIGNIFICANCE, describe
from rock._analysis.members import typical_table
from rock._analysis.naming import names_of
from rock._analysis.profile_table import profile_of
from rock._analysis.separation import MEANING, SEPARATION, attribute_separation
from rock._analysis.verdict import verdict
from rock._base.errors import RockError
from rock._base.messages import unnamed, worded
from rock._base.parallel import blocks
from rock._base.progress import report
from rock._base.wording import quoted, rounded
from rock._data.dataset import Dataset
from rock._data.kinds import Numbers
from rock._export.columns import exported_columns
from rock._export.facts import data_facts, method_facts, result_facts
from rock._export.profile_sheet import add_profile_sheets, format_of
from rock._export.rows import CLUSTER, CLUSTER_NAME, labelled_lines, renaming_notes, text_cells
from rock._export.spreadsheets import LONGEST_CELL, MOST_COLUMNS, MOST_ROWS, spreadsheet_bytes, write_text
from rock._solution.contingency import OUTLIERS
from rock._solution.solution import Solution
from rock._solution.wording import warnings_of

Look = Literal["plain", "aligned", "styled"]
"""A format on each cell slows writing by a fifth. Only `styled` tables have column names of our own."""

_DESCRIBED_CLUSTERS, _VALUES_EACH_WAY, _TYPICAL_ROWS = 200, 40, 5
_MOST_TABLE_LINES, _MOST_CLASSES = 100_000, 200
_NARROWEST_FIGURE, _WIDEST_COLUMN, _WRAPPED_COLUMN = 16, 45, 80
_LINE_POINTS, _TALLEST_ROW = 15, 409
_BLOCK_CELLS, _FEWEST_BLOCK_LINES = 200_000, 100
_MOST_CELLS_IN_PLAIN_ZIP = 20_000_000
_NUMBER_FORMATS = {
    value_tables.SHARE: "0.0%",
    value_tables.EVERYONE: "0.0%",
    HAVE_IT: "0.0%",
    EVERYONE_HAS: "0.0%",
    value_tables.GAP: "+0.0%;-0.0%;0.0%",
    value_tables.LIFT: "0.00",
    SEPARATION: "0.0%",
}
# The reader's 12% is 12, so the sign is only shown.
_PER_CENT = 'General"%"'
_WRAPPED = ("Description", "Detail", value_tables.FREQUENT)


def workbook_bytes(solution: Solution, probabilities: np.ndarray | None = None) -> bytes:
    """The sheet Rows comes first. No cell is a formula, whatever it looks like."""
    check_fits(solution.dataset, 0 if probabilities is None else solution.n_clusters)
    lines = labelled_lines(solution.dataset, solution.labels, names_of(solution), probabilities)
    lines, percentages = _with_numbers(solution.dataset, lines)
    sales = commercial.sales.lines if (commercial := commercial_of(solution)) else ()
    formats = _NUMBER_FORMATS | {line.label: format_of(line) for line in sales}

    def fill(book: xlsxwriter.Workbook) -> None:
        add_sheet(book, "Rows", lines, "plain", dict.fromkeys(percentages, _PER_CENT))
        for title, table in _tables(solution):
            look: Look = "aligned" if title in ("Typical rows", "Classes") else "styled"
            add_sheet(book, title, table, look, formats)
        add_profile_sheets(book, profile_of(solution))

    return spreadsheet_bytes(fill, constant_memory=True, use_zip64=lines.size > _MOST_CELLS_IN_PLAIN_ZIP)


def check_fits(dataset: Dataset, more_columns: int = 0) -> None:
    """Refuse what Excel would cut short."""
    (lines, columns), remedy = dataset.original.shape, "Export CSV instead, which has no such limit."
    if lines >= MOST_ROWS:
        raise RockError(
            f"An Excel sheet holds {MOST_ROWS - 1:,} rows of data, and this has {lines:,}. {remedy}"
        )
    if (needed := columns + 2 + bool(dataset.base) + more_columns) > MOST_COLUMNS:
        raise RockError(f"An Excel sheet holds {MOST_COLUMNS:,} columns, and this needs {needed:,}. {remedy}")
    for name, cells in dataset.original.items():
        if (longest := max(len(name), pc.max(pc.utf8_length(text_cells(cells))).as_py() or 0)) > LONGEST_CELL:
            raise RockError(
                f"An Excel cell holds {LONGEST_CELL:,} characters, and one in {quoted(name)} has "
                f"{longest:,}. {remedy}"
            )


def _with_numbers(dataset: Dataset, lines: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The lines with numbers that can be summed, and the columns of percentages.

    A text among numbers stays. So does a missing code such as 999, as text, which sums and means pass over.
    """
    cells, percentages = dict(lines.items()), []
    for (_, column), name in zip(exported_columns(dataset), lines, strict=False):
        if isinstance(column, Numbers):
            numbers = pd.Series(column.numbers, lines.index).mask(column.is_missing)
            is_text = numbers.isna() & (lines[name].fillna("") != "")
            cells[name] = numbers.astype(object).mask(is_text, lines[name]) if is_text.any() else numbers
            percentages += [name] if column.are_percentages else []
    return pd.DataFrame(cells), percentages


def _tables(solution: Solution) -> Iterator[tuple[str, pd.DataFrame]]:
    numbers = solution.contingency.numbers
    described = [number for number in numbers if number < _DESCRIBED_CLUSTERS]
    titles, counts = [*names_of(solution), OUTLIERS], solution.counts

    def stacked(table_of: Callable[[int], Any]) -> pd.DataFrame:
        parts = [table_of(number) for number in described]
        owners = np.repeat(described, [len(part) for part in parts])
        lead = pd.DataFrame({CLUSTER: owners, CLUSTER_NAME: [titles[number] for number in owners]})
        return pd.concat([lead, pd.concat(parts, ignore_index=True)], axis=1)

    overview = pd.DataFrame(
        {
            CLUSTER: numbers,
            CLUSTER_NAME: [titles[number] for number in numbers],
            value_tables.ROWS: counts.sizes[numbers],
            value_tables.SHARE: solution.contingency.shares[numbers],
            "Description": [
                "\n".join(describe(solution, number).sentences) if number < _DESCRIBED_CLUSTERS else ""
                for number in numbers
            ],
        }
    )
    yield "Clusters", overview
    if commercial := commercial_of(solution):
        yield "Sales", _sales(commercial, numbers, titles)
    if (bought := purchases_of(solution)) and (commercial or bought.bought.level):
        yield (
            "Categories",
            stacked(lambda n: bought.category_table(n % (solution.n_clusters + 1), _VALUES_EACH_WAY)),
        )
    if not solution.dataset.has_shares:
        ends, each = (_VALUES_EACH_WAY, _VALUES_EACH_WAY), _MOST_TABLE_LINES // len(described)
        yield "Values", stacked(lambda n: value_tables.both_ends(value_tables.value_table(counts, n), *ends))
        yield "Frequent values", stacked(lambda n: value_tables.frequent_values(solution, n).head(each))
    if value_tables.held_back_table(solution, numbers[0], 1) is not None:
        yield (
            "Held back",
            stacked(lambda number: value_tables.held_back_table(solution, number, _VALUES_EACH_WAY)),
        )
    if solution.contingency.classes is not None:
        classes = (
            class_counts(solution.contingency, most_classes=_MOST_CLASSES).loc[numbers].reset_index(drop=True)
        )
        yield "Classes", pd.concat([overview[[CLUSTER, CLUSTER_NAME]], classes], axis=1)
    if solution.n_clusters > 1:
        yield "Attributes", attribute_separation(solution).head(_MOST_TABLE_LINES)
    yield "Typical rows", stacked(lambda number: typical_table(solution, number, _TYPICAL_ROWS))
    yield "About", pd.DataFrame(_about(solution), columns=["Topic", "Detail"])


def _sales(commercial: Commercial, numbers: list[int], titles: list[str]) -> pd.DataFrame:
    """With the money that belongs to no row, so that the last line is the file's total."""
    lead = {CLUSTER: [*numbers, np.nan], CLUSTER_NAME: [*(titles[number] for number in numbers), "Everyone"]}
    figures = {line.label: line.figures.round(6) for line in commercial.sales.lines}
    table = pd.DataFrame(lead | {value_tables.ROWS: commercial.sizes} | figures)
    if (unplaced := commercial.unplaced) is None or not commercial.bought.unplaced:
        return table
    rest = {
        CLUSTER_NAME: [f"Lines with no {commercial.bought.row}", "The whole file"],
        commercial.revenue_label: [unplaced, rounded(table[commercial.revenue_label].iloc[-1] + unplaced, 2)],
    }
    return pd.concat([table, pd.DataFrame(rest)], ignore_index=True)


def _about(solution: Solution) -> list[tuple[str, str]]:
    values = (
        f"Up to {_VALUES_EACH_WAY} values each way for a cluster. Share is of the cluster's rows that "
        f"answered, and Everyone of all that did. Gap is their difference and Lift their ratio. "
        f"{NO_SIGNIFICANCE}"
    )
    every = (
        "Every line of the file" if solution.dataset.settings.customer_column is None else "Every customer"
    )
    many = f"Only the {_DESCRIBED_CLUSTERS} largest clusters are described. The sheet Rows has them all."
    judged = verdict(solution, names_of(solution)).sentences
    return [
        ("Verdict", " ".join(worded(one, unnamed) for one in judged)),
        *(
            ("Warning", worded(warning, unnamed))
            for warning in warnings_of(solution)
            if warning not in judged
        ),
        *result_facts(solution),
        *method_facts(solution),
        *data_facts(solution.dataset),
        (
            "Sheet Rows",
            " ".join([f"{every}. Cluster -1 is the outliers.", *renaming_notes(solution.dataset)]),
        ),
        *([] if solution.dataset.has_shares else [("Sheet Values", values)]),
        *([("Sheet Attributes", MEANING)] if solution.n_clusters > 1 else []),
        *([("Limit", many)] if solution.n_clusters > _DESCRIBED_CLUSTERS else []),
    ]


def add_sheet(
    book: xlsxwriter.Workbook, title: str, table: pd.DataFrame, look: Look, formats: Mapping[str, str]
) -> None:
    sheet = book.add_worksheet(title)
    for j in range(table.shape[1]):
        _head_column(book, sheet, j, table.iloc[:, j], look, formats)
    sheet.freeze_panes(1, 0)
    if title != "About":
        sheet.autofilter(0, 0, len(table), table.shape[1] - 1)
    wraps = look == "styled" and table.columns[-1] in _WRAPPED
    for block in blocks(len(table), max(_FEWEST_BLOCK_LINES, _BLOCK_CELLS // table.shape[1])):
        cells = table.iloc[block].to_numpy(object, na_value="").tolist()
        for i, line in enumerate(cells, block.start + 1):
            report("Writing the workbook", i / len(table))
            if wraps:  # Not every spreadsheet fits a row to its text on opening.
                depth = sum(1 + len(part) // _WRAPPED_COLUMN for part in line[-1].split("\n"))
                sheet.set_row(i, min(_LINE_POINTS * depth, _TALLEST_ROW))
            for j, cell in enumerate(line):
                if isinstance(cell, str):
                    write_text(sheet, i, j, cell)
                elif abs(cell) < np.inf:
                    sheet.write_number(i, j, cell)


def _head_column(
    book: xlsxwriter.Workbook, sheet: Any, j: int, column: pd.Series, look: Look, formats: Mapping[str, str]
) -> None:
    name = str(column.name)
    width = min(_WIDEST_COLUMN, max([len(name) + 6, *(len(str(cell)) + 1 for cell in column.head(200))]))
    # At the right, numbers would touch the next column's text, and their heading its filter button.
    aligned = {"align": "center"} if look != "plain" and pd.api.types.is_numeric_dtype(column) else {}
    style: dict[str, Any] = aligned | {"valign": "top"}
    if look == "styled" and (form := formats.get(name)):
        width, style = max(len(name) + 8, _NARROWEST_FIGURE), style | {"num_format": form}
    elif look == "styled" and name in _WRAPPED:
        width, style = _WRAPPED_COLUMN, style | {"text_wrap": True}
    elif look == "plain":
        style = {"num_format": formats[name]} if name in formats else {}
    sheet.set_column(j, j, width, book.add_format(style) if style else None)
    write_text(sheet, 0, j, name, book.add_format(aligned | {"bold": True, "bottom": 1}))
