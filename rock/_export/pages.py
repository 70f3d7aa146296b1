"""A story as plain values. `deck` draws one as slides, and `report` as HTML.

Callers give every figure's text, so no renderer rounds. All text is literal, and of any length.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

LUMA = (0.3, 0.59, 0.11)
"""How light red, green and blue look, which decides the colour of a figure on a bar."""
GREY, INK = -1, -2
"""`INK` is no segment's colour. Any other is a place in the palette, which may be the template's."""


@dataclass(frozen=True)
class Brief:
    """What the user chose for the report and the slides. Whatever is empty has its default."""

    title: str = ""
    describe_by: tuple[str, ...] = ()
    template: bytes = field(default=b"", repr=False)
    template_name: str = ""


class Cell(NamedTuple):
    """`contrast` shades it, from -0.5 for far below everyone to 0.5. `colour` marks a segment's name."""

    text: str
    contrast: float = 0.0
    colour: int | None = None
    strong: bool = False


class Table(NamedTuple):
    """Each row begins with its label. Without `headings` it is a list of topics and their details."""

    headings: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]

    def has_figures(self, column: int) -> bool:
        """Figures are centred, and never wrap."""
        texts = (row[column].text for row in self.rows)
        return column > 0 and all(len(text) <= 20 and not text[:1].isalpha() for text in texts)

    @property
    def is_shaded(self) -> bool:
        return any(cell.contrast for row in self.rows for cell in row)


class Series(NamedTuple):
    """A value for each row of a chart, or NaN for none.

    `texts` are the values as written, such as "12%", "+34" or "1,204.5". `colours` has one colour or one
    for each row, and `intervals` the low and high end of each value.
    """

    name: str
    values: Sequence[float]
    texts: Sequence[str]
    colours: Sequence[int]
    intervals: Sequence[tuple[float, float]] = ()


class Bars(NamedTuple):
    """Horizontal bars beside the rows of a table, which may have nothing but labels.

    Negative values point left. `stacked` series add up to 1, and `ordered` ones are shades of one colour.
    The axis reaches any values in `axis`, so that several charts can share a scale.
    """

    table: Table
    series: Sequence[Series]
    stacked: bool = False
    ordered: bool = False
    axis: Sequence[float] = ()

    @property
    def span(self) -> tuple[float, float]:
        """The ends of the axis."""
        ends = [end for one in self.series for pair in (one.values, *one.intervals) for end in pair]
        low, high = (pick([0, *self.axis, *filter(math.isfinite, ends)]) for pick in (min, max))
        return (0, 1) if self.stacked or low == high else (low, high)

    def paint(self, series: int, row: int | None = None) -> tuple[int, float]:
        """A bar's colour and its opacity. Without `row` it is the series' own, as a legend shows it."""
        colours = self.series[series].colours
        shades = [place for place, one in enumerate(self.series) if set(one.colours) != {GREY}]
        is_shade = self.ordered and series in shades[:-1]
        colour = colours[0 if row is None else row % len(colours)]
        if self.stacked and colour == GREY:  # Paler than any shade.
            return colour, 0.3
        return colour, 0.22 + 0.78 * shades.index(series) / (len(shades) - 1) if is_shade else 1


class Fact(NamedTuple):
    """`beside` is what the figure is compared with. Without a figure, it is a remark."""

    label: str
    figure: str = ""
    beside: str = ""


class Panel(NamedTuple):
    """Stands beside a chart: one large figure with its caption, and facts under headings."""

    colour: int
    figure: str
    caption: str
    sections: Sequence[tuple[str, Sequence[Fact]]]


class Page(NamedTuple):
    """A slide, or a section of the report. Rows that do not fit on a slide go on to the next.

    Attributes
    ----------
    key : unique in its story. It is the slide's name, and the section's id.
    headline : the finding, which the page's own figures bear out.
    lead : what the figures are.
    base : who they are of.
    subject : whom the headline is about. It stands above that.
    """

    key: str
    headline: str
    lead: str
    body: Table | Bars
    base: str = ""
    notes: Sequence[str] = ()
    panel: Panel | None = None
    subject: str = ""


class Story(NamedTuple):
    """`subtitle` and any `warning` stand under the title."""

    title: str
    subtitle: str
    pages: Sequence[Page]
    appendix: Sequence[Page] = ()
    warning: str = ""
