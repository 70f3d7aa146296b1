"""A story as plain values. `deck` draws one as slides, and `report` as HTML.

Callers give every figure's text, so no renderer rounds. All text is literal, and of any length.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

GREY = -1
"""Any other colour is a place in the palette, which is the template's if there is one."""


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
    """

    table: Table
    series: Sequence[Series]
    stacked: bool = False
    ordered: bool = False


class Panel(NamedTuple):
    """Stands beside a chart: one large figure with its caption, and lines under headings."""

    colour: int
    figure: str
    caption: str
    sections: Sequence[tuple[str, Sequence[str]]]


class Page(NamedTuple):
    """A slide, or a section of the report. Rows that do not fit on a slide go on to the next.

    Attributes
    ----------
    key : unique in its story. It is the slide's name, and the section's id.
    headline : the finding, which the page's own figures bear out.
    lead : what the figures are.
    base : who they are of.
    """

    key: str
    headline: str
    lead: str
    body: Table | Bars
    base: str = ""
    notes: Sequence[str] = ()
    panel: Panel | None = None


class Story(NamedTuple):
    """`subtitle` and any `warning` stand under the title."""

    title: str
    subtitle: str
    pages: Sequence[Page]
    appendix: Sequence[Page] = ()
    warning: str = ""
