"""The profile table as a sheet, shaded by the gap from everyone."""

from functools import cache
from typing import Any

import numpy as np
import xlsxwriter

from rock._analysis.profile_table import BASE, MARKS, Profile
from rock._analysis.questions import EVERYONE, Line
from rock._base.progress import report
from rock._base.wording import cleaned
from rock._export.spreadsheets import number_format, write_text
from rock._export.story import shade

_MOST_GROUPS, _MOST_CELLS = 200, 500_000
_LEADING = {"Column": 14, "Question": 44, "Answer": 48}
_HEADING = {"bold": True, "bottom": 1, "text_wrap": True, "valign": "top"}
_SHADES = 20  # Excel allows a limited number of formats.


def format_of(line: Line) -> str:
    return f"0.{'0' * (line.places or 1)}%" if line.is_share else number_format(line.decimals)


def add_profile_sheet(book: xlsxwriter.Workbook, profile: Profile) -> None:
    """Marks are part of a cell's format, so that every figure stays a number."""
    sheet, first = book.add_worksheet("Profile"), len(_LEADING)
    groups = [*range(len(profile.numbers))[:_MOST_GROUPS], EVERYONE]

    @cache
    def style(form: str, mark: int = 0, contrast: float = 0) -> Any:
        marked = f'{form}" {MARKS[mark]}"' if mark else form
        shaded = {"bg_color": shade(contrast)} if contrast else {}
        return book.add_format({"num_format": marked, "align": "center"} | shaded)

    def put(line: int, texts: tuple[str, ...], figures: np.ndarray, styles: list[Any]) -> None:
        for column, text in enumerate(texts):
            write_text(sheet, line, column, text)
        for column, (figure, own) in enumerate(zip(figures[groups].tolist(), styles, strict=True), first):
            if np.isfinite(figure):
                sheet.write_number(line, column, cleaned(figure), own)

    heading = book.add_format(_HEADING)
    for column, width in enumerate([*_LEADING.values(), *[18] * len(groups)]):
        sheet.set_column(column, column, width)
    centred = book.add_format(_HEADING | {"align": "center"})
    sheet.set_row(0, 62)
    for column, text in enumerate([*_LEADING, *(profile.headings[group] for group in groups)]):
        write_text(sheet, 0, column, text, heading if column < first else centred)
    counts = [style("#,##0")] * len(groups)
    put(1, ("", "Size", BASE), profile.sizes, counts)
    put(line := 2, ("", "Size", "Share"), profile.shares, [style("0.0%")] * len(groups))
    notes, most_lines = profile.notes, _MOST_CELLS // len(groups)
    for done, question in enumerate(profile.questions):
        report("Writing the profile", done / len(profile.questions))
        if line > most_lines:
            notes.append(f"The last {len(profile.questions) - done:,} questions did not fit.")
            break
        lead = (question.attribute.name, question.title)
        put(line := line + 1, (*lead, BASE), question.bases, counts)
        for one in question.lines:
            form = format_of(one)
            contrasts = np.round(np.nan_to_num(one.contrast[groups]).clip(-1, 1) * _SHADES) / _SHADES
            styles = [
                style(form, mark, contrast)
                for mark, contrast in zip(one.marks[groups], contrasts, strict=True)
            ]
            put(line := line + 1, (*lead, one.label), one.figures, styles)
    sheet.freeze_panes(1, first)
    sheet.autofilter(0, 0, line, first + len(groups) - 1)
    for place, note in enumerate(notes, line + 2):
        write_text(sheet, place, 0, note)
