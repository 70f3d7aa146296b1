"""What every Excel file of ours shares: users' text is written as text, and a full disk is an error."""

import io
import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import xlsxwriter

from rock._base.files import scratch_folder

MOST_ROWS, MOST_COLUMNS, LONGEST_CELL = 1_048_576, 16_384, 32_767

_ABOVE, _BELOW = (30, 136, 210), (230, 159, 0)
_FULL_CONTRAST, _DEEPEST_SHADE = 0.5, 0.55


def spreadsheet_bytes(fill: Callable[[xlsxwriter.Workbook], None], **options: Any) -> bytes:
    """The workbook that `fill` writes. Its temporary files are removed, whatever happens."""
    file = io.BytesIO()
    with scratch_folder() as folder:
        book = xlsxwriter.Workbook(file, {"tmpdir": folder, **options})
        try:
            fill(book)
            book.close()
        finally:
            # XlsxWriter has no way to give up, and Windows cannot remove a file that is open.
            for sheet in book.worksheets():
                if sheet.row_data_fh:
                    with suppress(OSError):
                        sheet.row_data_fh.close()
    return file.getvalue()


def write_text(sheet: Any, line: int, column: int, text: str, *style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own XML.
        sheet.write_rich_string(line, column, text[0], text[1], text[2:], *style)
    elif text:
        sheet.write_string(line, column, text, *style)


def shade(contrast: float) -> str:
    """On white paper: blue above everyone and orange below, deeper with the gap."""
    depth = 0 if math.isnan(contrast) else _DEEPEST_SHADE * min(1, abs(contrast) / _FULL_CONTRAST)
    tint = _ABOVE if contrast > 0 else _BELOW
    return "#" + bytes(round(255 + depth * (part - 255)) for part in tint).hex()


def number_format(decimals: int) -> str:
    return f"#,##0.{'0' * decimals}".rstrip(".")
