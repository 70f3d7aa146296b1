"""Show how a file is read: its layout, its columns and what was assumed.

keys of --json:
  layout, rows, items  the layout, and the numbers of rows and different items
  notes                what was assumed, merged or left out
  columns              for each: name, role, reason, distinct, missing,
                       distribution, label, order, battery and is_personal
  missing_markers      how many cells each marker made missing
  sheets               those of a workbook
"""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from rock._base.files import whole_file
from rock._cli.reading_options import add_reading_options, read_from
from rock._cli.remedies import with_flags

if TYPE_CHECKING:
    from rock._data.dataset import Dataset

_LISTED_COLUMNS = 60


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the file to read")
    parser.add_argument("--json", action="store_true", help="print one JSON object, with every column")
    parser.add_argument("--save-settings", metavar="FILE", help="save every choice, for --settings")
    add_reading_options(parser)


def run(arguments: Namespace) -> None:
    dataset = read_from(arguments)
    if arguments.save_settings:
        inputs = filter(None, [arguments.file, arguments.classes_file, arguments.items, arguments.join])
        with whole_file(arguments.save_settings, inputs) as draft:
            draft.write_text(dataset.settings.to_json(), encoding="utf-8")
    print(json.dumps(_as_object(dataset)) if arguments.json else _as_text(dataset))


def _as_object(dataset: "Dataset") -> dict[str, Any]:
    return {
        "layout": dataset.layout,
        "rows": len(dataset),
        "items": len(dataset.items.vocabulary),
        "notes": list(map(with_flags, dataset.notes)),
        "columns": [asdict(column) for column in dataset.columns],
        "missing_markers": dataset.missing_markers,
        "sheets": list(dataset.sheets),
    }


def _as_text(dataset: "Dataset") -> str:
    from rock._io import summary

    lines = [f"{dataset.name}: {summary.headline(dataset)}", summary.storage(dataset)]
    if dataset.notes:
        lines += ["", *(f"- {with_flags(note)}" for note in dataset.notes)]
    if dataset.columns:
        lines += ["", *_column_lines(dataset)]
    if dataset.table is None:
        lines += ["", f"Commonest items: {summary.shares(summary.commonest_items(dataset, 8), len(dataset))}"]
    # A file's own control characters must not reach the terminal.
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)


def _column_lines(dataset: "Dataset") -> list[str]:
    from rock._base.wording import shortened
    from rock._io import summary

    rows = [("", "column", "role", "distinct", "missing", "values")]
    for position, column in enumerate(dataset.columns[:_LISTED_COLUMNS], 1):
        values = summary.shares(column.distribution[:4], summary.cells_per_column(dataset))
        rows.append(
            (
                str(position),
                shortened(summary.column_title(column), 50),
                column.role,
                f"{column.distinct:,}",
                f"{column.missing:,}",
                f"({why}) {values}" if (why := summary.why(column)) else values,
            )
        )
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    lines = [
        "  ".join(
            f"{cell:{side}{width}}" for cell, side, width in zip(row, "><<>><", widths, strict=True)
        ).rstrip()
        for row in rows
    ]
    if (rest := len(dataset.columns) - _LISTED_COLUMNS) > 0:
        lines.append(f"and {rest:,} more; --json lists every column")
    return lines
