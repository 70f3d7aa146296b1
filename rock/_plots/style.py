"""Colours, literal text and layout, the same in every figure."""

import html
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Self

import plotly.graph_objects as go

from rock._analysis.short_labels import briefs
from rock._analysis.tables import partners
from rock._base.bidi import isolated
from rock._solution.contingency import cluster_label
from rock._solution.solution import Solution

# From the palettes of Okabe and Ito and of Paul Tol, which colour-blind readers can tell apart,
# without those that vanish on a white or a near-black page.
_CLUSTER_COLOURS = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"),
    *("#999933", "#AA4499", "#44AA99", "#CC6677", "#7766CC", "#A6761D"),
)
_CLASS_COLOURS = (
    *("#6F63BB", "#DDCC77", "#44BB99", "#EE8866", "#77AADD", "#AA3377"),
    *("#BBCC33", "#FFAABB", "#228833", "#99DDFF", "#997700", "#BB5566"),
)
_NARROWEST_NAME = 6
GREY = "#8C8C8C"
ACCENT = _CLUSTER_COLOURS[0]
# Opacity carries the value, so the scale suits both themes.
SHARE_SCALE = ((0, "rgba(30,136,210,0.04)"), (1, "rgba(30,136,210,0.8)"))
BELOW, ABOVE = "#E6701E", "#1E88D2"
"""Orange and blue, for figures below and above everyone's."""


def cluster_colour(number: int) -> str:
    """Outliers are grey."""
    return GREY if number < 0 else _CLUSTER_COLOURS[number % len(_CLUSTER_COLOURS)]


@dataclass(frozen=True)
class Legend:
    """What a result's clusters are called in figures and tables, and their colours.

    `rows` is there only under weights, where the unweighted count stands beside every share.
    `palette` has the place in the palette of each cluster that does not take its own. `follows_palette`
    says that the clusters also stand in that order, as their partners do in the result beside them.
    """

    names: Mapping[int, str] = field(default_factory=dict)
    rows: Sequence[int] | None = None
    palette: Mapping[int, int] = field(default_factory=dict)
    follows_palette: bool = False

    @classmethod
    def of(cls, solution: Solution, beside: Solution | None = None) -> Self:
        """Beside another result, a cluster takes its partner's place and colour, or else a free one."""
        rows = None if solution.dataset.weights is None else solution.counts.sizes.tolist()
        if beside is None or beside is solution:
            own = {number: each.id for number, each in enumerate(solution.clusters) if each.id != number}
            return cls(solution.given_names, rows, own)
        paired, unused = partners(solution.labels, beside.labels), count(beside.n_clusters)
        palette = {number: int(other) if other >= 0 else next(unused) for number, other in enumerate(paired)}
        return cls(solution.given_names, rows, palette, follows_palette=True)

    def arranged(self, numbers: Iterable[int]) -> list[int]:
        """In the order in which they are shown, with outliers last."""
        places = self.palette if self.follows_palette else {}
        return sorted(numbers, key=lambda number: (number < 0, places.get(number, number)))

    def name(self, number: int) -> str:
        return cluster_label(number, self.names)

    def colour(self, number: int) -> str:
        return cluster_colour(self.palette.get(number, number))

    def swatch(self, number: int) -> str:
        return f"<span style='color:{self.colour(number)}'>■</span>"

    def ticks(self, numbers: Iterable[int]) -> list[str]:
        """Labels for a vertical axis."""
        return [f"{self.swatch(number)} {literal(self.name(number), 36)}" for number in numbers]

    def column_ticks(self, numbers: Sequence[int], width: int) -> list[str]:
        """Labels for a horizontal axis, each `width` letters wide. With no room, numbers stand for names."""
        ticks = []
        for number in numbers:
            if len(f"■ {self.name(number)}") <= width:
                tick = f"{self.swatch(number)} {literal(self.name(number))}"
            elif number in self.names and width >= _NARROWEST_NAME:
                tick = f"{self.swatch(number)}<br>{wrapped(self.names[number], width, 3)}"
            else:
                tick = f"{self.swatch(number)}<br>{number if number >= 0 else 'out'}"
            ticks.append(tick + self.base(self.rows[number] if self.rows else 0, width))
        return ticks

    def base(self, rows: int, width: int) -> str:
        """A further line for a label, under weights."""
        if self.rows is None:
            return ""
        return small_line(f"n = {rows:,}" if width >= _NARROWEST_NAME else f"{rows:,}")


PLAIN = Legend()


def class_colour(position: int) -> str:
    """By a class's column in `Contingency.classes`. These differ from the clusters' colours."""
    return _CLASS_COLOURS[position] if 0 <= position < len(_CLASS_COLOURS) else GREY


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity:.2f})"


def literal(text: object, longest: int | None = None) -> str:
    """A user's text for plotly, which would otherwise interpret tags. Long text loses its middle."""
    plain = " ".join(str(text).splitlines())
    if longest and len(plain) > longest:
        plain = f"{plain[: longest // 2]}…{plain[len(plain) - (longest - 1) // 2 :]}"
    return html.escape(isolated(plain), quote=False).replace("%{", "&#37;{")


def small_line(text: str) -> str:
    return f"<br><span style='font-size:10px'>{text}</span>"


def wrapped(text: str, width: int, most_lines: int) -> str:
    """A user's text for plotly, on a few lines."""
    lines = textwrap.wrap(text, width)
    if len(lines) > most_lines:
        lines = [*lines[: most_lines - 1], lines[most_lines - 1][: width - 1] + "…"]
    return "<br>".join(map(literal, lines))


def line_labels(labels: Iterable[str], width: int = 40) -> tuple[list[str], int]:
    """Labels for a vertical axis that stay apart, on two lines if need be, and the height that each needs."""
    ticks = []
    for label in briefs(labels, 2 * width - 6):
        lines = textwrap.wrap(label, width) or [""]
        ticks.append("<br>".join(literal(line) for line in (lines[0], " ".join(lines[1:])) if line))
    return ticks, 34 if any("<br>" in tick for tick in ticks) else 23


def labelled_axis(labels: Sequence[str], **more: Any) -> dict[str, Any]:
    """An axis for positions 0, 1, 2 ..., so that alike or number-like labels stay apart."""
    ticks = {"tickmode": "array", "tickvals": list(range(len(labels))), "ticktext": list(labels)}
    # Plotly would drop a slanted label that reaches past the edge, and not make room for it.
    whole = {"automargin": True, "ticklabeloverflow": "allow"}
    return ticks | whole | {"ticks": "", "showgrid": False, "zeroline": False} | more


def figure(traces: Sequence[Any], height: int, **layout: Any) -> go.Figure:
    """A figure with thin margins and its legend on top."""
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"}
    defaults = {"height": height, "margin": {"l": 8, "r": 8, "t": 16, "b": 8}, "legend": legend}
    return go.Figure(list(traces), defaults | layout)
