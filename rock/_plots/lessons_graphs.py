"""A few baskets, large enough for a projector. Their shape is always their true group, if they have one."""

from collections.abc import Iterable, Sequence
from itertools import combinations, product

import numpy as np
import plotly.graph_objects as go

from rock._base.wording import fixed
from rock._plots.style import ACCENT, GREY, SHARE_SCALE, cluster_colour, faded, figure, labelled_axis, literal
from rock._teaching.placing import graph_places
from rock._teaching.walk import Cluster, Step, Walk

HEIGHT = 390
# Opaque, to hide the lines behind it, and light in both themes.
PLAIN = "#E3E6EA"
COMMON = cluster_colour(1)
_FAINT = faded(GREY, 0.45)

Edge = tuple[int, int]


def pair_grid(walk: Walk, values: np.ndarray, pair: Edge, *, whole: bool) -> go.Figure:
    """A number for every two baskets, with one pair framed."""
    names, n = walk.baskets.names, len(values)
    cells = np.where(np.eye(n, dtype=bool), np.nan, values)
    texts = [
        ["" if np.isnan(value) else f"{value:.0f}" if whole else _short(value) for value in row]
        for row in cells
    ]
    heat = go.Heatmap(
        z=cells,
        zmin=0,
        zmax=1.25 * max(values.max(), 1) if whole else 1.1,
        text=texts,
        texttemplate="%{text}",
        textfont={"size": 15 if n <= 14 else 11},
        colorscale=SHARE_SCALE,
        showscale=False,
        xgap=2,
        ygap=2,
        hoverinfo="skip",
    )
    font = {"tickfont": {"size": 14}, "fixedrange": True}
    axes = {
        "xaxis": labelled_axis(names, side="top", **font),
        "yaxis": labelled_axis(names, autorange="reversed", **font),
    }
    frames = [
        {"type": "rect", "x0": x - 0.5, "x1": x + 0.5, "y0": y - 0.5, "y1": y + 0.5, "line": _pen(COMMON, 4)}
        for x, y in (pair, pair[::-1])
    ]
    return figure([heat], HEIGHT, shapes=frames, **axes)


def neighbour_graph(walk: Walk) -> go.Figure:
    """A line joins each two neighbours. A basket without any is grey."""
    places, colours = graph_places(walk), [ACCENT if flags.any() else PLAIN for flags in walk.neighbours]
    return _graph(walk, places, [_lines(places, _neighbour_edges(walk), faded(GREY, 0.8), 2)], colours)


def link_graph(walk: Walk, pair: Edge) -> go.Figure:
    """One pair, and the two-step paths between them."""
    places, common = graph_places(walk), walk.common_neighbours(*pair)
    colours = [ACCENT if row in pair else COMMON if row in common else PLAIN for row in range(len(places))]
    lines = [
        _lines(places, _neighbour_edges(walk), _FAINT, 1),
        _lines(places, product(pair, common), COMMON, 4),
    ]
    return _graph(walk, places, lines, colours)


def cluster_graph(walk: Walk, steps: Sequence[Step], *, ringed: bool = True, height: int = 290) -> go.Figure:
    """The clusters after `steps`, each held together by lines. The last merge is the thick one."""
    places, colours = graph_places(walk), [PLAIN] * len(walk.baskets)
    lines = []
    for cluster, number in _colour_numbers(steps).items():
        for row in cluster:
            colours[row] = cluster_colour(number)
    for step in steps:
        spans = product(step.merged.first, step.merged.second)
        edge = min(spans, key=lambda ends: np.linalg.norm(places[ends[0]] - places[ends[1]]))
        lines.append(_lines(places, [edge], colours[edge[0]], 9 if ringed and step is steps[-1] else 2.5))
    return _graph(walk, places, lines, colours, height=height, size=38)


def _colour_numbers(steps: Sequence[Step]) -> dict[Cluster, int]:
    """A cluster keeps its colour as it grows, and the larger of two gives its own to both."""
    numbers: dict[Cluster, int] = {}
    for step in steps:
        parts = sorted((step.merged.first, step.merged.second), key=len, reverse=True)
        held = [numbers.pop(part) for part in parts if part in numbers]
        free = min(set(range(len(numbers) + 1)) - set(numbers.values()))
        numbers[tuple(sorted(parts[0] + parts[1]))] = held[0] if held else free
    return numbers


def _graph(
    walk: Walk,
    places: np.ndarray,
    lines: list[go.Scatter],
    colours: list[str],
    *,
    height: int = HEIGHT,
    size: int = 48,
) -> go.Figure:
    baskets = walk.baskets
    size = size if len(baskets) <= 14 else size * 3 // 4
    shapes = "circle" if baskets.groups is None else ["square" if n else "circle" for n in baskets.groups]
    circles = go.Scatter(
        x=places[:, 0],
        y=places[:, 1],
        mode="markers+text",
        text=baskets.names,
        textfont={"size": size * 3 // 8, "color": [_ink(colour) for colour in colours], "weight": 600},
        marker={"size": size, "color": colours, "opacity": 1, "line": _pen(GREY, 1), "symbol": shapes},
        hovertext=[literal(baskets.describe(row), 90) for row in range(len(baskets))],
        hoverinfo="text",
        cliponaxis=False,
    )
    axes = {
        name: {"visible": False, "fixedrange": True, "range": [own.min() - 0.02, own.max() + 0.02]}
        for name, own in zip(("xaxis", "yaxis"), places.T, strict=True)
    }
    margin = dict.fromkeys("lrtb", size // 2 + 4)
    return figure([*lines, circles], height, showlegend=False, margin=margin, **axes)


def _neighbour_edges(walk: Walk) -> list[Edge]:
    return [(i, j) for i, j in combinations(range(len(walk.baskets)), 2) if walk.neighbours[i, j]]


def _lines(places: np.ndarray, edges: Iterable[Edge], colour: str, width: float) -> go.Scatter:
    ends = [point for i, j in edges for point in (places[i], places[j], (None, None))]
    x, y = ([point[axis] for point in ends] for axis in (0, 1))
    return go.Scatter(x=x, y=y, mode="lines", line=_pen(colour, width), hoverinfo="skip")


def _pen(colour: str, width: float) -> dict[str, object]:
    return {"color": colour, "width": width}


def _ink(fill: str) -> str:
    red, green, blue = bytes.fromhex(fill[1:])
    return "#111111" if 0.3 * red + 0.59 * green + 0.11 * blue > 135 else "#FFFFFF"


def _short(share: float) -> str:
    return fixed(share, 2).strip("0").rstrip(".") or "0"
