"""Figures of how rows hang together: the map, the link matrix, the tree and the merge scores."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rock._analysis.class_tables import NO_CLASS
from rock._analysis.links import LinkMatrix
from rock._analysis.row_map import RowMap
from rock._analysis.tree import Branch, Curve, Tree
from rock._base.wording import counted, percent
from rock._plots.style import (
    ACCENT,
    GREY,
    PLAIN,
    SHARE_SCALE,
    Legend,
    class_colour,
    faded,
    figure,
    labelled_axis,
    literal,
)
from rock._solution.contingency import OUTLIERS
from rock._solution.solution import Solution

_COLOURS, _NAMES_IN_LEGEND = 12, 12
# Past twelve clusters the colours repeat, so the shape changes.
_SYMBOLS = ("circle", "diamond", "square")
_CUT_LINE = {"color": "#D55E00", "dash": "dash", "width": 1.5}

Group = tuple[str, np.ndarray, str, str]
"""A name, which of the mapped rows it has, a colour and a symbol."""


def map_of_rows(
    solution: Solution,
    found: RowMap,
    names: Sequence[str],
    *,
    by_class: bool,
    named: bool,
    legend: Legend = PLAIN,
) -> go.Figure:
    """With `named`, a dot tells its row's name, and carries the row's position as its custom data."""
    places, dots = found.spread_out().astype(np.float32), []
    groups = (
        _class_groups(solution, found.rows)
        if by_class
        else _cluster_groups(solution.labels[found.rows], names, legend)
    )
    size = 10 if len(places) < 150 else 7 if len(places) < 1000 else 5
    for name, inside, colour, symbol in groups:
        if not len(rows := found.rows[inside]):
            continue
        # Many long names would leave no room for the dots. Pointing at a dot still gives its name.
        longest = 24 if len(groups) > _NAMES_IN_LEGEND else 72
        marker = {"color": colour, "symbol": symbol, "size": size, "opacity": 0.7}
        dot = go.Scatter(
            x=places[inside, 0], y=places[inside, 1], name=literal(name, longest), mode="markers"
        )
        dot.update(marker=marker, hovertemplate=f"{literal(name, 90)}<extra></extra>")
        if named:
            texts = [literal(row, 60) for row in solution.dataset.row_names[rows]]
            dot.update(
                customdata=rows.tolist(), text=texts, hovertemplate="Row %{text}<br>" + dot.hovertemplate
            )
        dots.append(dot)
    axes = {
        f"{letter}axis": {
            "title": f"Axis {number} ({percent(kept, 0)})",
            "showticklabels": False,
            "showgrid": False,
        }
        | {"zeroline": True, "zerolinecolor": faded(GREY, 0.3), "automargin": True}
        for number, (letter, kept) in enumerate(zip("xy", found.kept, strict=True), 1)
    }
    on_top = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemsizing": "constant"}
    height = 440 + 20 * min(5, -(-len(dots) // 2))
    return figure(
        dots, height, showlegend=True, legend=on_top, dragmode="select" if named else "zoom", **axes
    )


def selected_rows(points: Sequence[Mapping[str, Any]]) -> np.ndarray:
    """The rows behind the points that were picked on a `named` map."""
    return np.unique([point["customdata"] for point in points if "customdata" in point]).astype(np.int64)


def _cluster_groups(labels: np.ndarray, names: Sequence[str], legend: Legend) -> list[Group]:
    shown = min(len(names), _COLOURS * len(_SYMBOLS))
    groups = [(names[i], labels == i, legend.colour(i), _SYMBOLS[i // _COLOURS]) for i in range(shown)]
    return [
        *groups,
        ("Smaller clusters", labels >= shown, GREY, "circle-open"),
        (OUTLIERS, labels < 0, GREY, "x"),
    ]


def _class_groups(solution: Solution, rows: np.ndarray) -> list[Group]:
    assert solution.contingency.classes is not None and solution.dataset.classes is not None
    classes = solution.dataset.classes.iloc[rows]
    places = solution.contingency.classes.columns.get_indexer(classes)
    groups = [
        (name, places == j, class_colour(j), "circle")
        for j, name in enumerate(solution.contingency.classes.columns[:_COLOURS])
    ]
    return [
        *groups,
        ("Other classes", places >= _COLOURS, GREY, "circle-open"),
        (NO_CLASS, places < 0, GREY, "x"),
    ]


def link_map(matrix: LinkMatrix, legend: Legend = PLAIN) -> go.Figure:
    """Colour follows the square root of the count, so that small clusters show beside large ones."""
    most = max(1, int(matrix.links.max()))
    marks = np.unique([0, *(int(float(f"{most * share:.1g}")) for share in (0.05, 0.3, 0.7)), most])
    heat = go.Heatmap(
        z=np.sqrt(matrix.links, dtype=np.float32),
        zmin=0,
        zmax=most**0.5,
        customdata=matrix.links,
        colorscale=SHARE_SCALE,
        colorbar={"title": "Links", "thickness": 8, "outlinewidth": 0}
        | {"tickvals": np.sqrt(marks), "ticktext": [f"{mark:,}" for mark in marks]},
        hovertemplate="%{customdata:,} links<extra></extra>",
    )
    starts = np.flatnonzero(np.diff(matrix.clusters, prepend=-2))
    spans = list(pairwise(np.append(starts, len(matrix.clusters)) - 0.5))
    numbers = matrix.clusters[starts].tolist()
    frames = [
        {"type": "rect", "x0": low, "x1": high, "y0": low, "y1": high}
        | {"line": {"color": legend.colour(number), "width": 1.5}}
        for number, (low, high) in zip(numbers, spans, strict=True)
    ]
    wide = [j for j, (low, high) in enumerate(spans) if high - low >= len(matrix.clusters) / 30]
    ticks = legend.ticks(numbers[j] for j in wide)
    middles, whole = [sum(spans[j]) / 2 for j in wide], [-0.5, len(matrix.clusters) - 0.5]
    axes = {
        "xaxis": {"visible": False, "range": whole},
        "yaxis": labelled_axis(ticks, tickvals=middles, range=whole[::-1]),
    }
    return figure([heat], 400, shapes=frames, **axes)


def dendrogram(tree: Tree, legend: Legend = PLAIN) -> go.Figure:
    """Leaves down the side, and merges from left to right in their order."""
    lines: dict[int | None, list[tuple[float, float]]] = defaultdict(list)
    leaves: list[Branch] = []
    joints: list[tuple[Branch, float]] = []

    def place(branch: Branch) -> float:
        if not branch.parts:
            leaves.append(branch)
            return len(leaves) - 1
        heights = [place(part) for part in branch.parts]
        lines[branch.cluster] += [(branch.level, heights[0]), (branch.level, heights[1]), (np.nan, np.nan)]
        for part, height in zip(branch.parts, heights, strict=True):
            stem(part, height, branch.level)
        joints.append((branch, float(np.mean(heights))))
        return joints[-1][1]

    def stem(branch: Branch, height: float, end: float) -> None:
        turn = end if tree.cut is None or branch.cluster is None else min(end, tree.cut)
        lines[branch.cluster] += [(branch.level, height), (turn, height), (np.nan, np.nan)]
        lines[None] += [(turn, height), (end, height), (np.nan, np.nan)]

    top = max([tree.cut or 0, *(root.level for root in tree.roots)]) + 0.7
    for root in tree.roots:
        stem(root, place(root), top)
    traces = [
        go.Scatter(
            x=x,
            y=y,
            mode="lines",
            line={"color": _branch_colour(cluster, legend), "width": 2},
            hoverinfo="skip",
        )
        for cluster, points in lines.items()
        for x, y in [np.transpose(points)]
    ]
    axes = {
        "xaxis": {"title": "Merges, in order", "showticklabels": False, "showgrid": False, "zeroline": False}
        | {"range": [0, top], "automargin": True},
        "yaxis": labelled_axis(
            [_leaf_label(leaf, legend) for leaf in leaves],
            range=[len(leaves) - 0.4, -0.6],
            tickfont={"size": 11},
        ),
    }
    result = figure(
        [*traces, _joint_dots(joints, tree.score_name, legend)],
        90 + 17 * len(leaves),
        showlegend=False,
        **axes,
    )
    return result if tree.cut is None else _with_cut(result, tree.cut, tree.cut)


def _joint_dots(joints: list[tuple[Branch, float]], score_name: str, legend: Legend) -> go.Scatter:
    return go.Scatter(
        x=[branch.level for branch, _ in joints],
        y=[height for _, height in joints],
        mode="markers",
        marker={"size": 6, "color": [_branch_colour(branch.cluster, legend) for branch, _ in joints]},
        text=[f"{branch.rows:,} rows. {score_name} {branch.score:.3g}" for branch, _ in joints],
        hovertemplate="%{text}<extra></extra>",
    )


def _branch_colour(cluster: int | None, legend: Legend) -> str:
    return GREY if cluster is None else legend.colour(cluster)


def _leaf_label(leaf: Branch, legend: Legend) -> str:
    rows = counted(leaf.rows, "row")
    if leaf.cluster is None:
        return rows
    return f"{rows} · {literal(legend.name(leaf.cluster), 24)} {legend.swatch(leaf.cluster)}"


def merge_scores(curve: Curve) -> go.Figure:
    """Both axes are logarithmic for goodness, which falls by orders of magnitude."""
    scores: pd.Series = curve.scores
    line = go.Scatter(
        x=scores.index.to_numpy(),
        y=scores.to_numpy(),
        mode="lines+markers",
        line={"color": ACCENT, "width": 1.5},
        marker={"size": 4},
        hovertemplate=f"Leaves %{{x:,}} groups. {curve.score_name} %{{y:.3g}}<extra></extra>",
    )
    scale = {"type": "log", "exponentformat": "power", "dtick": 1} if curve.score_name == "Goodness" else {}
    if len(scores) and scores.max() < 30 * scores.min():
        scale = {}
    axes = {
        "xaxis": {"title": "Groups left, single rows included", "type": "log", "autorange": "reversed"}
        | {"tickvals": [step * 10**power for power in range(6) for step in (1, 2, 5)], "tickformat": ",d"}
        | {"automargin": True},
        "yaxis": {"title": curve.score_name, "automargin": True} | scale,
    }
    return _with_cut(figure([line], 300, **axes), curve.cut, np.log10(curve.cut))


def _with_cut(drawn: go.Figure, line_at: float, label_at: float) -> go.Figure:
    """On a logarithmic axis, plotly places lines by value and labels by logarithm."""
    drawn.add_shape(type="line", x0=line_at, x1=line_at, y0=0, y1=1, yref="paper", line=_CUT_LINE)
    label = {"text": "Cut", "showarrow": False, "font": {"color": _CUT_LINE["color"]}}
    return drawn.add_annotation(x=label_at, y=1, yref="paper", yanchor="bottom", **label).update_layout(
        margin_t=24
    )
