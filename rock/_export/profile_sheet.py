"""The profile table as a sheet, shaded by the gap from everyone."""

from dataclasses import replace
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np
import xlsxwriter

from rock._analysis.profile_table import BASE, LETTERED, MARKS, SMALL, Profile
from rock._analysis.questions import EVERYONE, Line, Question
from rock._base.progress import report
from rock._base.wording import cleaned
from rock._export.spreadsheets import number_format, shade, write_text

_MOST_GROUPS, _MOST_CELLS = 200, 500_000
_LEADING = {"Column": 14, "Question": 44, "Answer": 60}
_HEADING = {"bold": True, "bottom": 1, "text_wrap": True}
_SHADES = 20  # Excel allows a limited number of formats.


def format_of(line: Line) -> str:
    if line.is_share:
        return f"0.{'0' * (line.places or 1)}%"
    return "0" if line.is_year else number_format(line.decimals)


def add_profile_sheets(book: xlsxwriter.Workbook, profile: Profile) -> None:
    """Programs read the sheet Profile by position, so the questions with letters get a sheet of their own."""
    _add_table(book, "Profile", profile, [""] * len(profile.headings))
    if any(profile.letters):
        tested = tuple(question for question in profile.questions if question.held_back)
        _add_table(book, "Crosstabs", replace(profile, questions=tested), profile.letters)


def _add_table(book: xlsxwriter.Workbook, title: str, profile: Profile, letters: list[str]) -> None:
    """Every figure stays a number: marks are part of its format, and letters have a column beside it."""
    sheet, first = book.add_worksheet(title), len(_LEADING)
    groups = [*range(len(profile.numbers))[:_MOST_GROUPS], EVERYONE]
    *columns, end = accumulate((2 if letters[group] else 1 for group in groups), initial=first)

    @cache
    def style(form: str = "General", mark: str = "", contrast: float = 0, **more: Any) -> Any:
        shaded = {"bg_color": shade(contrast)} if contrast else {}
        marked = f'{form}" {mark}"' if mark else form
        return book.add_format({"num_format": marked, "align": "center", "valign": "top"} | shaded | more)

    def put(line: int, texts: tuple[str, ...], figures: np.ndarray, styles: list[Any], **look: Any) -> None:
        for column, text in enumerate(texts):
            write_text(sheet, line, column, text, style(align="left", **look))
        for column, figure, own in zip(columns, figures[groups].tolist(), styles, strict=True):
            if np.isfinite(figure):
                sheet.write_number(line, column, cleaned(figure), own)

    def put_figures(line: int, question: Question, one: Line) -> None:
        contrasts = np.round(np.nan_to_num(one.contrast[groups]).clip(-1, 1) * _SHADES) / _SHADES
        looks = zip(one.marks[groups], contrasts, question.is_small[groups].tolist(), strict=True)
        styles = [style(format_of(one), MARKS[mark], gap, italic=is_small) for mark, gap, is_small in looks]
        put(line, (question.attribute.name, question.title, one.label), one.figures, styles)
        for column, group, contrast in zip(columns, groups, contrasts, strict=True):
            if letters[group]:
                look = style(contrast=contrast, align="left", bold=True)
                sheet.write_blank(line, column + 1, None, look)
                write_text(sheet, line, column + 1, one.letters[group], look)

    sheet.set_row(0, 48)
    for column, (text, width) in enumerate(_LEADING.items()):
        sheet.set_column(column, column, width)
        write_text(sheet, 0, column, text, style(align="left", **_HEADING))
    for column, group in zip(columns, groups, strict=True):
        sheet.set_column(column, column, 18)
        write_text(sheet, 0, column, profile.headings[group], style(**_HEADING))
        if letters[group]:
            sheet.set_column(column + 1, column + 1, 3 + 1.3 * sum(map(bool, letters)))
            write_text(sheet, 0, column + 1, f"({letters[group]})", style(align="left", **_HEADING))
    put(1, ("", "Size", BASE), profile.sizes, [style("#,##0")] * len(groups))
    put(line := 2, ("", "Size", "Share"), profile.shares, [style("0.0%")] * len(groups))
    notes = [note for note in profile.crosstab_notes if note != LETTERED or any(letters)]
    most_lines = _MOST_CELLS // len(groups)
    for done, question in enumerate(profile.questions):
        report("Writing the profile", done / len(profile.questions))
        if line > most_lines:
            notes.append(f"The last {len(profile.questions) - done:,} questions did not fit.")
            break
        styles = [style("#,##0", SMALL * is_small, top=1) for is_small in question.is_small[groups].tolist()]
        sheet.set_row(line := line + 1, None, style(top=1))
        put(line, (question.attribute.name, question.title, BASE), question.bases, styles, top=1, bold=True)
        for one in question.lines:
            put_figures(line := line + 1, question, one)
    sheet.freeze_panes(1, first)
    sheet.autofilter(0, 0, line, end - 1)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0)
    for place, note in enumerate(notes, line + 2):
        write_text(sheet, place, 0, note)
