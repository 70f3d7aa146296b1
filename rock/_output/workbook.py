"""An Excel workbook with the labelled rows."""

import io
from collections.abc import Sequence

import xlsxwriter

from rock._analysis.run import Run
from rock._explain.naming import checked_names
from rock._output.rows import labelled_lines, text_cells


def workbook_bytes(run: Run, names: Sequence[str] | None = None) -> bytes:
    table = labelled_lines(run.dataset, run.labels, checked_names(run, names))
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet("Rows")
        for j, (name, column) in enumerate(table.items()):
            for i, text in enumerate([name, *text_cells(column).to_pylist()]):
                sheet.write_string(i, j, text)
    return file.getvalue()
