"""Slides with text, tables and native charts, on python-pptx. Lengths are in inches, and sizes in points."""

import copy
import io
import math
import re
import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_TICK_LABEL_POSITION, XL_TICK_MARK
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Inches, Pt

from rock._base.bidi import without_overrides
from rock._base.wording import cleaned
from rock._export.spreadsheets import spreadsheet_bytes, write_text

WIDTH, HEIGHT, MARGIN = 13.333, 7.5, 0.6
INK, QUIET = "#222222", "#666666"

_TITLE_LAYOUT, _TITLE_ONLY_LAYOUT = 0, 5
_NO_GRID_TABLE_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"
# A letter's mean width and a line's height, as shares of the font's size. They are generous, as the
# reader's computer may put another font in its place.
_LETTER_WIDTH, _LINE_HEIGHT = 0.56, 1.25
_BOLD_WIDTH = 1.15
_SMALLEST_TEXT = 8
_USUAL_CELL = 10
_NOT_IN_XML = re.compile(r"[\x00-\x1f\ufffe\uffff]")


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def lengths(self) -> list[Any]:
        return [Inches(length) for length in self]

    def split(self, share: float, gap: float = 0.35) -> tuple["Box", "Box"]:
        """A left part with that share of the width, and a right one."""
        width = (self.width - gap) * share
        return self._replace(width=width), Box(
            self.left + width + gap, self.top, self.width - gap - width, self.height
        )


class Series(NamedTuple):
    """`colours` has one colour, or one for each bar. `formats` has each bar's, if they can differ."""

    name: str
    figures: Sequence[float] | np.ndarray
    colours: Sequence[str]
    formats: Sequence[str] = ()


class Cell(NamedTuple):
    text: str
    fill: str | None = None


TITLE = Box(MARGIN, 0.35, WIDTH - 2 * MARGIN, 0.72)
LEAD = Box(MARGIN, 1.15, WIDTH - 2 * MARGIN, 0.45)
BODY = Box(MARGIN, 1.7, WIDTH - 2 * MARGIN, 5.05)
FOOT = Box(MARGIN, 6.8, WIDTH - 2 * MARGIN, 0.5)


class Deck:
    def __init__(self, title: str, lines: Sequence[str]) -> None:
        self._file = Presentation()
        self._widen()
        facts = self._file.core_properties
        facts.title, facts.last_modified_by, facts.comments = _plain(title)[:255], "", ""
        slide = self._file.slides.add_slide(self._file.slide_layouts[_TITLE_LAYOUT])
        boxes = Box(1.2, 1.9, WIDTH - 2.4, 1.7), Box(1.2, 3.7, WIDTH - 2.4, 2)
        for shape, box in zip(slide.placeholders, boxes, strict=True):
            shape.left, shape.top, shape.width, shape.height = box.lengths
        _fill(slide.shapes.title.text_frame, [title], boxes[0], 40, bold=True)
        _fill(slide.placeholders[1].text_frame, lines, boxes[1], 20, colour=QUIET)

    def add(self, title: str, lead: str = "", foot: str = "") -> "Slide":
        slide = Slide(self._file.slides.add_slide(self._file.slide_layouts[_TITLE_ONLY_LAYOUT]), title)
        slide.text([lead], LEAD, 16, colour=QUIET)
        slide.text([foot], FOOT, 11, colour=QUIET)
        return slide

    def to_bytes(self) -> bytes:
        self._file.save(file := io.BytesIO())
        return file.getvalue()

    def _widen(self) -> None:
        """The library's template is 4:3. Its layouts are stretched too, for slides that the user adds."""
        master, stretch = self._file.slide_master, Inches(WIDTH) / (self._file.slide_width or 1)
        shapes = [shape for owner in (master, *master.slide_layouts) for shape in owner.placeholders]
        for shape, box in [(shape, (shape.left, shape.top, shape.width, shape.height)) for shape in shapes]:
            shape.left, shape.top, shape.width, shape.height = (
                int(box[0] * stretch),
                box[1],
                int(box[2] * stretch),
                box[3],
            )
        title = master.slide_layouts[_TITLE_ONLY_LAYOUT].placeholders[0]
        title.left, title.top, title.width, title.height = TITLE.lengths
        self._file.slide_width, self._file.slide_height = Inches(WIDTH), Inches(HEIGHT)


class Slide:
    def __init__(self, slide: Any, title: str) -> None:
        self._shapes = slide.shapes
        _fill(slide.shapes.title.text_frame, [title], TITLE, 28, bold=True)

    def text(
        self, paragraphs: Sequence[str], box: Box, size: int = 18, *, colour: str = INK, bullets: bool = False
    ) -> None:
        if not any(paragraphs):
            return
        frame = self._shapes.add_textbox(*box.lengths).text_frame
        _fill(
            frame, paragraphs, box._replace(width=box.width - 0.25) if bullets else box, size, colour=colour
        )
        for paragraph in frame.paragraphs if bullets else ():
            style = paragraph._p.get_or_add_pPr()
            style.attrib.update({"marL": str(Inches(0.25)), "indent": str(-Inches(0.25))})
            style.append(parse_xml(f'<a:buChar {nsdecls("a")} char="•"/>'))

    def bars(
        self,
        labels: Sequence[str],
        series: Sequence[Series],
        box: Box,
        number_format: str,
        *,
        stacked: bool = False,
    ) -> None:
        """Horizontal bars, with the first on top."""
        data = _ChartData(number_format)
        data.categories = map(_plain, labels)
        for one in series:
            data.add_series(
                _plain(one.name), [None if np.isnan(figure) else cleaned(figure) for figure in one.figures]
            )
        box = box._replace(height=min(box.height, 0.9 + 0.8 * len(labels)))
        kind = XL_CHART_TYPE.BAR_STACKED if stacked else XL_CHART_TYPE.BAR_CLUSTERED
        chart = self._shapes.add_chart(kind, *box.lengths, data).chart
        legend = 0 if len(series) == 1 else 0.4 + 0.25 * (sum(len(one.name) + 5 for one in series) // 60)
        label_share = min(0.5, 0.06 + max(map(len, labels)) * 0.095 / box.width)
        room = Box(0, 0, box.width * label_share - 0.1, (box.height - legend) / len(labels))
        size = min(_fitting_size([label], room, 13) for label in labels)
        chart.font.size, chart.font.color.rgb = Pt(size), _rgb(INK)
        chart.has_title, chart.has_legend = False, len(series) > 1
        if chart.has_legend:
            chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.BOTTOM, False
            chart.legend.font.size = Pt(11)
        _plain_axes(chart, series, stacked=stacked)
        _place_plot(chart, label_share, 1 - legend / box.height)
        for drawn, one in zip(chart.plots[0].series, series, strict=True):
            _paint(drawn, one.colours)
            # A thin bar has no room for its figure.
            formats = [f'[<0.04]"";{form}' if stacked else form for form in (number_format, *one.formats)]
            _label(drawn, formats[0], formats[1:], max(10, size))

    def table(
        self, lines: Sequence[Sequence[Cell]], box: Box, first_share: float, *, headed: bool = True
    ) -> None:
        """The first column takes that share of the width, and the others share the rest by their cells."""
        columns = list(zip(*lines[headed:], strict=True))[1:]
        needs = [max(_USUAL_CELL, *(len(cell.text) for cell in column)) for column in columns]
        widths = [box.width * first_share, *(box.width * (1 - first_share) * n / sum(needs) for n in needs)]

        def heights(size: int) -> list[float]:
            cells = (zip(line, widths, strict=True) for line in lines)
            return [
                0.07 + max(_height([cell.text], width - 0.15, size) for cell, width in line) for line in cells
            ]

        # A figure, or a word of a heading, must not break in the middle.
        longest = max(
            (len(word) for line in lines for cell in line[1:] for word in cell.text.split()), default=1
        )
        largest = int(
            np.clip((min(widths[1:]) - 0.15) * 72 / (longest * _LETTER_WIDTH * _BOLD_WIDTH), 10, 15)
        )
        size = next(
            (size for size in range(largest, _SMALLEST_TEXT, -1) if sum(heights(size)) <= box.height),
            _SMALLEST_TEXT,
        )
        spare = min(0.2, max(0, box.height - sum(heights(size))) / len(lines))
        table = self._shapes.add_table(len(lines), len(widths), *box.lengths).table
        table._tbl.tblPr.find(qn("a:tableStyleId")).text = _NO_GRID_TABLE_STYLE
        table.first_row, table.horz_banding = headed, False
        for column, width in zip(table.columns, widths, strict=True):
            column.width = Inches(width)
        for i, (row, line, height) in enumerate(zip(table.rows, lines, heights(size), strict=True)):
            row.height = Inches(height + spare)
            for j, (cell, (text, fill)) in enumerate(zip(row.cells, line, strict=True)):
                cell.margin_top = cell.margin_bottom = Inches(0.02)
                cell.margin_left = cell.margin_right = Inches(0.06)
                cell.vertical_anchor = MSO_ANCHOR.MIDDLE if headed else MSO_ANCHOR.TOP
                paragraph = cell.text_frame.paragraphs[0]
                _write(paragraph, text, size, INK, bold=(i if headed else j) == 0)
                paragraph.alignment = PP_ALIGN.CENTER if j and headed else PP_ALIGN.LEFT
                if fill:
                    cell.fill.solid()
                    cell.fill.fore_color.rgb = _rgb(fill)


class _ChartData(CategoryChartData):
    """The library would write a label such as ``=1+1`` into the chart's workbook as a formula."""

    @property
    def xlsx_blob(self) -> bytes:
        def fill(book: Any) -> None:
            sheet, style = book.add_worksheet(), book.add_format({"num_format": self.number_format})
            sheet.set_column(0, 0, 50)
            for line, category in enumerate(self.categories, 1):
                write_text(sheet, line, 0, category.label)
            for column, series in enumerate(self, 1):
                write_text(sheet, 0, column, series.name)
                sheet.write_column(1, column, series.values, style)

        return spreadsheet_bytes(fill, in_memory=True)


def _plain_axes(chart: Any, series: Sequence[Series], *, stacked: bool) -> None:
    labels, figures, plot = chart.category_axis, chart.value_axis, chart.plots[0]
    labels.reverse_order, labels.major_tick_mark = True, XL_TICK_MARK.NONE
    labels.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    labels.format.line.color.rgb = _rgb("#CCCCCC")
    figures.visible, figures.has_major_gridlines = False, False
    if not any((np.asarray(one.figures) < 0).any() for one in series):
        figures.minimum_scale = 0
    if stacked:
        figures.maximum_scale = 1
    plot.gap_width, plot.overlap, plot.vary_by_categories = 45, 100 if stacked else 0, False


def _place_plot(chart: Any, left: float, height: float) -> None:
    """Left to itself, a program gives long labels too little room, and cuts them."""
    sides = {"x": left, "y": 0.01, "w": 0.97 - left, "h": height - 0.02}
    modes = '<c:layoutTarget val="inner"/><c:xMode val="edge"/><c:yMode val="edge"/>'
    place = "".join(f'<c:{side} val="{share:.3f}"/>' for side, share in sides.items())
    layout = parse_xml(f"<c:layout {nsdecls('c')}><c:manualLayout>{modes}{place}</c:manualLayout></c:layout>")
    chart._chartSpace.chart.plotArea.insert(0, layout)


def _paint(series: Any, colours: Sequence[str]) -> None:
    series.invert_if_negative = False
    parts = [series, *(series.points if len(colours) > 1 else ())]
    for part, colour in zip(parts, [colours[0], *colours], strict=False):
        part.format.fill.solid()
        part.format.fill.fore_color.rgb = _rgb(colour)
    # A point does not inherit this from its series, and PowerPoint would draw a negative one white.
    for point in series._element.findall(qn("c:dPt")):
        point.find(qn("c:idx")).addnext(parse_xml(f'<c:invertIfNegative {nsdecls("c")} val="0"/>'))


def _label(series: Any, number_format: str, formats: Sequence[str], size: int) -> None:
    labels = series.data_labels
    labels.show_value, labels.number_format, labels.number_format_is_linked = True, number_format, False
    labels.font.size = Pt(size)
    shared = [part for part in labels._element if part.tag != qn("c:showLeaderLines")]
    for bar, form in enumerate(formats):
        if form != number_format:
            own = parse_xml(f'<c:dLbl {nsdecls("c")}><c:idx val="{bar}"/></c:dLbl>')
            own.extend(map(copy.deepcopy, shared))
            own.find(qn("c:numFmt")).set("formatCode", form)
            shared[0].addprevious(own)


def _fill(
    frame: Any, paragraphs: Sequence[str], box: Box, size: int, *, colour: str = INK, bold: bool = False
) -> None:
    frame.word_wrap = True
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    size = _fitting_size(paragraphs, box._replace(width=box.width / _BOLD_WIDTH) if bold else box, size)
    for number, text in enumerate(paragraphs):
        paragraph = frame.add_paragraph() if number else frame.paragraphs[0]
        paragraph.alignment, paragraph.space_before = PP_ALIGN.LEFT, Pt(size / 2 if number else 0)
        _write(paragraph, text, size, colour, bold=bold)


def _write(paragraph: Any, text: str, size: int, colour: str, *, bold: bool) -> None:
    run = paragraph.add_run()
    run.text = _plain(text) or " "  # An empty cell would take the default size, and stretch its line.
    run.font.size, run.font.bold, run.font.color.rgb = Pt(size), bold, _rgb(colour)


def _fitting_size(paragraphs: Sequence[str], box: Box, largest: int) -> int:
    sizes = range(largest, _SMALLEST_TEXT, -1)
    return next(
        (size for size in sizes if _height(paragraphs, box.width, size) <= box.height), _SMALLEST_TEXT
    )


def _height(paragraphs: Sequence[str], width: float, size: int) -> float:
    letters = max(1, math.floor(width * 72 / (size * _LETTER_WIDTH)))
    lines = sum(len(textwrap.wrap(text, letters)) or 1 for text in paragraphs)
    return (lines * _LINE_HEIGHT + (len(paragraphs) - 1) / 2) * size / 72


def _plain(text: str) -> str:
    """On one line, and without the characters that XML cannot hold."""
    return _NOT_IN_XML.sub(" ", without_overrides(text))


def _rgb(colour: str) -> RGBColor:
    return RGBColor.from_string(colour.removeprefix("#"))
