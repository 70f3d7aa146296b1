"""Bars as a native chart, with the workbook that PowerPoint opens to edit it."""

import math
import re
from statistics import mode
from typing import Any

from xlsxwriter.utility import xl_col_to_name

from rock._base.wording import cleaned, shortened
from rock._export.deck.fitting import LINE, Box, Font
from rock._export.deck.template import Template
from rock._export.pages import Bars, Series
from rock._export.spreadsheets import spreadsheet_bytes, write_text

LEGEND_SIZE = 11

_THICKEST_BAR, _KEY, _LONGEST_NAME = 26, 26, 24
_BOUNDS = {"<0.1%": '[<0.001]"<0.1%";0.0%', ">99.9%": '[>0.999]">99.9%";0.0%'}


def legend_height(bars: Bars, width: float, stretch: float) -> float:
    """PowerPoint gives every entry the width of the longest."""
    longest = max(Font(LEGEND_SIZE, stretch).width(one.name) for one in bars.series) + _KEY
    return math.ceil(len(bars.series) / max(1, width // longest)) * (LEGEND_SIZE * LINE + 4) + 4


class Chart:
    """It stands in for python-pptx's chart data, which would write a label such as ``=1+1`` as a formula.

    The plot fills `box` below `top`, so that each bar is level with its row of the table beside it.
    """

    def __init__(self, bars: Bars, box: Box, top: float, font: Font, template: Template, shapes: Any) -> None:
        self._bars, self._font, self._template = bars, font, template
        labels = [row[0].text for row in bars.table.rows]
        self._columns: list[tuple[str, list[Any]]] = [("", labels)]
        low, high = bars.span
        texts = (text + self._name(one) for one in bars.series for text in one.texts)
        room = 0 if bars.stacked else 10 + max(map(font.width, texts))
        self._per_point = (high - low) / max(1, box.width - room * ((low < 0) + (high > 0)))
        span = low - (low < 0) * room * self._per_point, high + (high > 0) * room * self._per_point
        series = [self._series(place) for place in range(len(bars.series))]
        for one, drawn in zip(bars.series, series, strict=True):
            ends = zip(("plus", "minus"), (1, 0), strict=True) if one.intervals else ()
            for side, end in ends:
                errors = [
                    abs(pair[end] - value) for value, pair in zip(one.values, one.intervals, strict=True)
                ]
                drawn["errors"][side] = self._column(f"{one.name}, {side}", errors)
        abreast, row = 1 if bars.stacked else len(series), (box.height - top) / len(labels)
        gap = round(100 * min(5, max(0.45, row / _THICKEST_BAR - abreast)))
        plot = 0, top / box.height, 1, 1 - top / box.height
        height = legend_height(bars, box.width, font.stretch) / box.height
        legend = (0, max(0, plot[1] - height), 1, height) if len(series) > 1 and bars.stacked else None
        self._xml = str(shapes.chart(labels, series, bars.stacked, span, font.size, gap, plot, legend))

    def xml_bytes(self, _kind: object) -> bytes:
        return self._xml.encode()

    @property
    def xlsx_blob(self) -> bytes:
        def fill(book: Any) -> None:
            sheet = book.add_worksheet()
            sheet.set_column(0, 0, 50)
            for line, label in enumerate(self._columns[0][1], 1):
                write_text(sheet, line, 0, label)
            for column, (name, figures) in enumerate(self._columns[1:], 1):
                write_text(sheet, 0, column, name)
                sheet.write_column(1, column, figures)

        return spreadsheet_bytes(fill, in_memory=True)

    def _name(self, one: Series) -> str:
        """Bars side by side say whose they are. Programs differ on the order of a legend."""
        is_named = len(self._bars.series) > 1 and not self._bars.stacked
        return f" ({shortened(one.name, _LONGEST_NAME)})".replace('"', "'") if is_named else ""

    def _column(self, name: str, values: Any) -> tuple[str, list[float | None]]:
        self._columns.append((name, [cleaned(value) if math.isfinite(value) else None for value in values]))
        return xl_col_to_name(len(self._columns) - 1), self._columns[-1][1]

    def _series(self, place: int) -> dict[str, Any]:
        bars, one, template = self._bars, self._bars.series[place], self._template
        own, *paints = (
            (colour := template.colour(at)).faded(colour.opacity * opacity)
            for at, opacity in (bars.paint(place, row) for row in (None, *range(len(one.values))))
        )
        formats = list(map(_number_format, one.texts))
        if bars.stacked:  # A thin bar has no room for its figure.
            least = (self._font.width("00%") + 2) * self._per_point
            formats = [f'[<{least:.3f}]"";{form.rpartition(";")[2]}' for form in formats]
        for row, (value, (_, high)) in enumerate(zip(one.values, one.intervals, strict=False)):
            if high > value >= 0 and ";" not in formats[row]:  # The figure steps past its interval.
                spaces = math.ceil((high - value) / self._per_point / self._font.size / 0.24)
                formats[row] = '"' + "\u00a0" * min(spaces, 120) + f'"{formats[row]}'
        if name := self._name(one):
            formats = [";".join(f'{part}"{name}"' for part in form.split(";")) for form in formats]
        column, figures = self._column(one.name, one.values)
        ink = template.ink_on(own) if bars.stacked else template.ink
        drawn = {"name": one.name, "column": column, "figures": figures, "paint": own, "paints": paints}
        return drawn | {"ink": ink, "formats": formats, "format": mode(formats), "errors": {}}


def _number_format(text: str) -> str:
    """The one under which a chart writes its value as this text does."""
    if not (found := re.search(r"([+−]?)\d+(,[\d,]+)?(\.\d+)?(%?)", text)) or text in _BOUNDS:
        return _BOUNDS.get(text, "0%")
    form = ("#,##0" if found[2] else "0") + re.sub(r"\d", "0", found[3] or "") + found[4]
    return f'+{form};"−"{form};{form}' if found[1] else form
