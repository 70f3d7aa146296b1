"""A typing tool as a workbook of plain formulas.

No formula holds a user's text. Answers and names stand in cells of their own, and formulas compare
them with EXACT, since MATCH and COUNTIF would read ``*``, ``?`` and ``>`` in them as patterns.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xlsxwriter
from xlsxwriter.utility import xl_range_abs, xl_rowcol_to_cell

from rock._analysis.typing_tool import FOLDS, TypingTool, fewest_answers
from rock._analysis.typing_tool.questions import PLACES, ToolQuestion
from rock._base.progress import report
from rock._base.wording import counted, percent
from rock._export.spreadsheets import spreadsheet_bytes, write_text
from rock._plots.style import ACCENT

ONE, MANY, ACCURACY, POINTS = "One person", "Many people", "Accuracy", "Points"
CANNOT_TELL = "cannot tell"

_FEWEST_PREPARED, _MOST_PREPARED = 1000, 10_000
# On the sheet Points, the names head the columns, and the start and "no answer" lines come first.
_START_LINE, _NO_ANSWER_LINE, _FIRST_POINTS_COLUMN = 1, 2, 4
_TEXT_COLUMN, _LINE_COLUMN, _EDGE_COLUMN = 1, 2, 3
_WORDING_WIDTH, _LINE_POINTS = 70, 15

# What the reader allows around and between a number's digits.
_NOT_OF_A_NUMBER = " \xa0\u202f'’$€£¥₹%"
_PER_CENT = {"num_format": "0.0%"}

_STYLES: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 15},
    "note": {"font_color": "#666666"},
    "heading": {"bold": True, "bottom": 1, "valign": "top"},
    "over figures": {"bold": True, "bottom": 1, "valign": "top", "align": "right", "text_wrap": True},
    "wording": {"text_wrap": True, "valign": "top"},
    "result": {"bold": True, "font_size": 13, "font_color": ACCENT, "align": "left"},
    "share": {"num_format": "0%"},
    # As text, so that picking an answer such as =1+1 or 007 leaves it as it is.
    "answer": {"num_format": "@", "bg_color": "#FFF8E1", "border": 4, "valign": "top"},
    "number": {"bg_color": "#FFF8E1", "border": 4, "align": "left", "valign": "top"},
}


def typing_workbook_bytes(tool: TypingTool, names: Sequence[str], rows: int) -> bytes:
    """`rows` is the size of the study, for which the sheet of many people has room."""
    return spreadsheet_bytes(lambda book: _Writer(book, tool, names).write(rows), in_memory=True)


class _Writer:
    def __init__(self, book: xlsxwriter.Workbook, tool: TypingTool, names: Sequence[str]) -> None:
        self._book, self._tool, self._names = book, tool, names
        self._styles = {name: book.add_format(style) for name, style in _STYLES.items()}
        lengths = [len(question.accepted) for question in tool.asked]
        *self._firsts, self._end = np.cumsum([_NO_ANSWER_LINE + 1, *lengths]).tolist()
        self._numeric = [number for number, question in enumerate(tool.asked) if question.edges is not None]
        self._enough = f"It needs at least {counted(fewest_answers(len(lengths)), 'answer')}."
        self._has_boxes = any(question.blank >= 0 for question in tool.asked)
        self._enough += " An empty tick box is a no." if self._has_boxes else ""

    def write(self, rows: int) -> None:
        one, many, accuracy, points = map(self._book.add_worksheet, (ONE, MANY, ACCURACY, POINTS))
        self._one_person(one)
        self._many_people(many, min(max(rows, _FEWEST_PREPARED), _MOST_PREPARED))
        self._accuracy(accuracy)
        self._points(points)
        for sheet in (one, many, accuracy, points):
            sheet.set_landscape()
            sheet.fit_to_pages(1, 0)
            sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})

    def _one_person(self, sheet: Any) -> None:
        asked, styles, first = self._tool.asked, self._styles, 7
        sheet.hide_gridlines(2)
        sheet.set_column(0, 0, _WORDING_WIDTH)
        sheet.set_column(1, 1, 36)
        sheet.set_column(2, 4, None, None, {"hidden": True})
        sheet.write_string(0, 0, "Which cluster is this person in?", styles["title"])
        agreement = f"It gives the study's own cluster {percent(self._tool.agreement)} of the time."
        sheet.write_string(
            1, 0, f"Pick an answer in each yellow cell. {self._enough} {agreement}", styles["note"]
        )
        sheet.write_row(first - 1, 0, ["Question", "Answer"], styles["heading"])
        for number, question in enumerate(asked):
            line = first + number
            sheet.set_row(line, _LINE_POINTS * (1 + len(question.wording) // _WORDING_WIDTH) + 4)
            write_text(sheet, line, 0, question.wording, styles["wording"])
            sheet.write_blank(line, 1, None, self._answer_style(question))
            self._drop_down(sheet, number, line, line, 1)
        answers = [(first + number, 1) for number in range(len(asked))]
        lines = [(first + number, 2) for number in range(len(asked))]
        scores = [(first + number, 3) for number in range(len(self._names))]
        spare = [(first + number, 4) for number in range(2 * len(self._numeric))]
        self._formulas(
            sheet,
            answers,
            lines,
            scores,
            spare,
            cluster=(3, 2),
            name=(3, 0),
            why=(4, 0),
            style=styles["result"],
        )

    def _many_people(self, sheet: Any, prepared: int) -> None:
        asked, styles, first = self._tool.asked, self._styles, 4
        result = len(asked) + 1
        working = result + 3
        scored = working + len(asked)
        further = scored + len(self._names)
        last = further + 2 * len(self._numeric) - 1
        sheet.write_string(0, 0, "Paste one person's answers on each line", styles["title"])
        note = f"{self._enough} There is room for {prepared:,} people; for more, copy whole lines down."
        note += " Give an id to anyone whose line would be empty." if self._has_boxes else ""
        sheet.write_string(1, 0, note, styles["note"])
        sheet.set_row(first - 2, 4 * _LINE_POINTS)
        sheet.write_string(first - 1, 0, "id (optional)", styles["heading"])
        sheet.write_row(first - 1, result, ["cluster", "cluster name", "why not"], styles["heading"])
        sheet.set_column(0, 0, 14)
        for number, question in enumerate(asked):
            of_numbers = _PER_CENT if question.in_per_cent else {}
            plain = self._book.add_format({"num_format": "@"} if question.edges is None else of_numbers)
            sheet.set_column(number + 1, number + 1, 22, plain)
            if question.wording != question.name:
                write_text(sheet, first - 2, number + 1, question.wording, styles["wording"])
            write_text(sheet, first - 1, number + 1, question.name, styles["heading"])
            self._drop_down(sheet, number, first, first + prepared - 1, number + 1)
        sheet.set_column(result, result, 12, self._book.add_format({"align": "center"}))
        sheet.set_column(result + 1, result + 2, 40)
        sheet.set_column(working, last, None, None, {"hidden": True})
        sheet.freeze_panes(first, 1)
        for line in range(first, first + prepared):
            report("Writing the typing tool", (line - first) / prepared)
            cells = [(line, column) for column in range(last + 1)]
            parts = cells[1:result], cells[working:scored], cells[scored:further], cells[further:]
            cluster, name, why = cells[result:working]
            self._formulas(sheet, *parts, cluster=cluster, name=name, why=why, id_at=cells[0])

    def _formulas(
        self,
        sheet: Any,
        answers: list[tuple[int, int]],
        lines: list[tuple[int, int]],
        scores: list[tuple[int, int]],
        spare: list[tuple[int, int]],
        *,
        cluster: tuple[int, int],
        name: tuple[int, int],
        why: tuple[int, int],
        id_at: tuple[int, int] | None = None,
        style: Any = None,
    ) -> None:
        """Each answer gives a line of the sheet Points, or 0 if it is unknown. The lines add up to scores.

        `spare` has two cells for each question of numbers: the answer's bare text, and its number.
        """

        def put(place: tuple[int, int], formula: str, style: Any = None) -> None:
            # An empty result makes every spreadsheet calculate on opening, and is right until then.
            sheet.write_formula(*place, formula, style, "")

        all_answers, all_lines, all_scores = (
            f"{xl_rowcol_to_cell(*cells[0])}:{xl_rowcol_to_cell(*cells[-1])}"
            for cells in ([id_at, *answers] if id_at else answers, lines, scores)
        )
        cluster_at, why_at = xl_rowcol_to_cell(*cluster), xl_rowcol_to_cell(*why)
        for number, (answer, place) in enumerate(zip(answers, lines, strict=True)):
            cell, as_number = xl_rowcol_to_cell(*answer), None
            if number in self._numeric:
                bare, parsed = spare[2 * self._numeric.index(number) :][:2]
                put(bare, _bare_formula(cell))
                put(parsed, _number_formula(self._tool.asked[number], cell, xl_rowcol_to_cell(*bare)))
                as_number = xl_rowcol_to_cell(*parsed)
            put(place, self._line_formula(number, cell, as_number))
        none, lines_at = _NO_ANSWER_LINE + 1, [xl_rowcol_to_cell(*place) for place in lines]
        few = f'IF(COUNTIF({all_lines},">{none}")<{fewest_answers(len(answers))},"Too few answers","")'
        unknown = f'"The answer to question "&MATCH(0,{all_lines},0)&" is not in its list"'
        put(why, f'IF(COUNTA({all_answers})=0,"",IF(MIN({all_lines})=0,{unknown},{few}))')
        for number, place in enumerate(scores):
            column = _points_range(0, self._end - 1, _FIRST_POINTS_COLUMN + number)
            terms = "+".join(f"INDEX({column},{line})" for line in (_START_LINE + 1, *lines_at))
            put(place, f'IF(OR({why_at}<>"",COUNTA({all_answers})=0),"",{terms})')
        best = f"MATCH(MAX({all_scores}),{all_scores},0)-1"
        put(cluster, f'IF(COUNTA({all_answers})=0,"",IF({why_at}="",{best},"{CANNOT_TELL}"))')
        names = f"{POINTS}!{xl_range_abs(0, _FIRST_POINTS_COLUMN, 0, _FIRST_POINTS_COLUMN + len(scores) - 1)}"
        put(name, f"IF(ISNUMBER({cluster_at}),INDEX({names},1,{cluster_at}+1),{cluster_at})", style)

    def _line_formula(self, number: int, cell: str, as_number: str | None) -> str:
        question, first = self._tool.asked[number], self._firsts[number]
        last = first + len(question.accepted) - 1
        texts = _points_range(first, last, _TEXT_COLUMN)
        typed = f'{cell}&""' if as_number is None else f'IF(ISNUMBER({as_number}),{as_number},{cell})&""'
        if not question.minds_case:
            texts, typed = f"LOWER(TRIM({texts}))", f"LOWER(TRIM({typed}))"
        found = f"SUMPRODUCT(EXACT({texts},{typed})*{_points_range(first, last, _LINE_COLUMN)})"
        otherwise = str(first + 1 + question.unlisted if question.pools else 0)
        if question.edges is not None:
            edges = _points_range(first, first + max(0, len(question.edges) - 1), _EDGE_COLUMN)
            bins_below = f"SUMPRODUCT(--({as_number}>{edges}))" if question.edges else "0"
            otherwise = f"IF(ISNUMBER({as_number}),{first + 1}+{bins_below},{otherwise})"
        if otherwise != "0":
            found = f"IF({found}>0,{found},{otherwise})"
        blank = 1 + (first + question.blank if question.blank >= 0 else _NO_ANSWER_LINE)
        return f'IFERROR(IF(TRIM({cell})="",{blank},{found}),0)'

    def _drop_down(self, sheet: Any, number: int, top: int, bottom: int, column: int) -> None:
        question, first = self._tool.asked[number], self._firsts[number]
        source = _points_range(first, first + len(question.answers) - 1, _TEXT_COLUMN)
        is_closed = question.edges is None and not question.pools
        rule = {"validate": "list", "source": f"={source}", "show_error": is_closed}
        sheet.data_validation(top, column, bottom, column, rule)

    def _answer_style(self, question: ToolQuestion) -> Any:
        if question.in_per_cent:
            return self._book.add_format(_STYLES["number"] | _PER_CENT)
        return self._styles["answer" if question.edges is None else "number"]

    def _points(self, sheet: Any) -> None:
        points = self._tool.points
        headings = ["Question", "Answer", "Line", "Up to", *self._names]
        for column, heading in enumerate(headings):
            style = "over figures" if column > _TEXT_COLUMN else "heading"
            write_text(sheet, 0, column, heading, self._styles[style])
        sheet.set_row(0, 4 * _LINE_POINTS)
        sheet.set_column(0, _TEXT_COLUMN, 36)
        sheet.set_column(_FIRST_POINTS_COLUMN, len(headings) - 1, 24)
        sheet.freeze_panes(1, 0)
        sheet.write_string(_START_LINE, 0, "Everyone starts with")
        sheet.write_row(_START_LINE, _FIRST_POINTS_COLUMN, points.start.tolist())
        sheet.write_string(_NO_ANSWER_LINE, 0, "No answer")
        sheet.write_row(_NO_ANSWER_LINE, _FIRST_POINTS_COLUMN, [0] * len(self._names))
        for question, table, first in zip(self._tool.asked, points.by_question, self._firsts, strict=True):
            sheet.write_column(first, _EDGE_COLUMN, question.edges or ())
            for line, (text, code) in enumerate(question.accepted.items(), first):
                write_text(sheet, line, 0, question.name)
                write_text(sheet, line, _TEXT_COLUMN, text)
                # Another spelling points to its answer's line.
                sheet.write_number(line, _LINE_COLUMN, 1 + (first + code if code >= 0 else _NO_ANSWER_LINE))
                if line - first == code:
                    sheet.write_row(line, _FIRST_POINTS_COLUMN, table[code].tolist())

    def _accuracy(self, sheet: Any) -> None:
        tool, styles = self._tool, self._styles
        sheet.hide_gridlines(2)
        sheet.set_column(0, 0, 56)
        sheet.set_column(1, 2, 14)
        sheet.write_string(0, 0, "How often the tool gives the study's own cluster", styles["title"])
        method = (
            "Questions and points come from stepwise discriminant analysis of the clustered rows.",
            f"Each of {FOLDS} parts of the rows was typed by questions chosen on the others. "
            f'"{CANNOT_TELL.capitalize()}" counts as a miss.',
            "Shares use the study's weights, if it has any. More questions can raise a low hit rate.",
        )
        sheet.write_column(1, 0, method, styles["note"])
        line = len(method) + 2
        sheet.write_string(line, 0, "Cluster", styles["heading"])
        sheet.write_row(line, 1, ["Hit rate", "Rows tested"], styles["over figures"])
        rates = [*zip(self._names, tool.hit_rates, tool.tested_rows, strict=True)]
        for name, rate, rows in [*rates, ("All clusters", tool.agreement, tool.tested_rows.sum())]:
            write_text(sheet, line := line + 1, 0, name)
            if rows:
                sheet.write_number(line, 1, rate, styles["share"])
            sheet.write_number(line, 2, rows)
        top = line + 3
        sheet.write_string(top - 1, 0, "Number of questions", styles["heading"])
        sheet.write_string(top - 1, 1, "Agreement", styles["over figures"])
        sheet.write_column(top, 0, tool.curve.index.tolist(), self._book.add_format({"align": "left"}))
        sheet.write_column(top, 1, tool.curve.tolist(), styles["share"])
        sheet.write_string(top + len(tool.asked) - 1, 2, "  ← this tool", styles["note"])
        sheet.insert_chart(len(method) + 2, 4, self._curve(top))

    def _curve(self, top: int) -> Any:
        bottom, chart = top + len(self._tool.curve) - 1, self._book.add_chart({"type": "line"})
        categories, values = ([ACCURACY, top, column, bottom, column] for column in (0, 1))
        chart.add_series({"categories": categories, "values": values, "line": {"color": ACCENT}})
        chart.set_title({"name": "Agreement by number of questions", "name_font": {"size": 12}})
        chart.set_y_axis({"min": 0, "max": 1, "num_format": "0%"})
        chart.set_legend({"none": True})
        return chart


def _bare_formula(cell: str) -> str:
    """A text without the units and spaces of a number."""
    bare = f'SUBSTITUTE({cell},"−","-")'
    for sign in _NOT_OF_A_NUMBER:
        bare = f'SUBSTITUTE({bare},"{sign}","")'
    return f'IF(ISTEXT({cell}),{bare},"")'


def _number_formula(question: ToolQuestion, cell: str, bare: str) -> str:
    """The number as the reader would take what the cell shows, or else an empty text."""
    mark, other = (".", ",") if question.decimal == "." else (",", ".")
    at = f'FIND("{other}",{bare})'
    leading, following = f'{at}-1-(LEFT({bare})="-")', f'FIND("{mark}",{bare}&"{mark}")-{at}'
    # The other mark is the decimal one, unless it stands where it would part thousands.
    parts_thousands = (
        f'AND({leading}>0,{leading}<4,MID({bare},{at}-({leading}),1)<>"0",{following}>0,MOD({following},4)=0)'
    )
    usual, unusual = (f'_xlfn.NUMBERVALUE({bare},"{a}","{b}")' for a, b in ((mark, other), (other, mark)))
    of_text = f"IF(IFERROR({parts_thousands},TRUE),IFERROR({usual},{unusual}),{unusual})"
    if question.holds_fractions:
        of_number, of_text = cell, f'IF(ISERROR(FIND("%",{cell})),{of_text},ROUND({of_text}/100,{PLACES}))'
    else:
        # A spreadsheet stores 62% as 0.62. One that cannot tell a cell's format goes by the study's.
        is_per_cent = f'IFERROR(LEFT(CELL("format",{cell}))="P",{str(question.in_per_cent).upper()})'
        of_number = f"IF({is_per_cent},ROUND({cell}*100,{PLACES}),{cell})"
    return f'IF(ISNUMBER({cell}),{of_number},IF({bare}="","",IFERROR({of_text},"")))'


def _points_range(top: int, bottom: int, column: int) -> str:
    return f"{POINTS}!{xl_range_abs(top, column, bottom, column)}"
