"""The lessons' charts, with type large enough for a projector."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rock._base.wording import fixed
from rock._plots.style import (
    ACCENT,
    GREY,
    SHARE_SCALE,
    class_colour,
    cluster_colour,
    faded,
    figure,
    labelled_axis,
    literal,
)
from rock._teaching.baskets import braced
from rock._teaching.distances import Fading, Trial
from rock._teaching.walk import Walk, expected_between

_HEIGHT = 340
_TYPE = 15
_LARGEST_CLUSTER = 12
_DASHES = ("solid", "dash", "dot", "dashdot")
_SHAPES = {0: "circle", 1: "square", -1: "diamond"}


def item_grid(walk: Walk) -> go.Figure:
    """Each basket as zeros and ones, above the centroid of the first merge."""
    baskets, first = walk.baskets, walk.centroid_steps[0].merged
    joined = first.first + first.second
    clusters = [*((row,) for row in range(len(baskets))), joined]
    heat = go.Heatmap(
        z=[walk.centroid(cluster) for cluster in clusters],
        zmin=0,
        zmax=1.2,
        texttemplate="%{z}",
        textfont={"size": 18},
        colorscale=SHARE_SCALE,
        showscale=False,
        xgap=3,
        ygap=3,
        hoverinfo="skip",
    )
    names = [*(literal(braced(content)) for content in baskets.contents), "Centroid of the<br>first two"]
    items = labelled_axis([literal(item) for item in baskets.items.vocabulary.values], side="top")
    return _chart([heat], items | {"title": "Item"}, labelled_axis(names, autorange="reversed"))


def second_merge(walk: Walk) -> go.Figure:
    """The distances that the centroid method chooses among for its second merge."""
    step, name = walk.centroid_steps[1], walk.baskets.in_braces
    pairs = sorted([step.merged, *step.others], key=lambda pair: (pair.first, pair.second))
    bars = go.Bar(
        x=[pair.score for pair in pairs],
        orientation="h",
        marker_color=[cluster_colour(1) if pair is step.merged else faded(GREY, 0.5) for pair in pairs],
        text=[f"{fixed(pair.score, 2)}{', merged' if pair is step.merged else ''}" for pair in pairs],
        textfont={"size": 18},
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    names = [f"{literal(name(pair.first))}<br>and {literal(name(pair.second))}" for pair in pairs]
    return _chart([bars], {"title": "Distance", "range": [0, 3]}, labelled_axis(names, autorange="reversed"))


def centroid_bars(fading: Fading, size: int) -> go.Figure:
    first, second = fading.centroids(size)
    bars = [
        go.Bar(x=np.arange(len(shares)) + 1 + group * len(first), y=shares, name=f"Cluster {group}").update(
            marker_color=cluster_colour(group), hovertemplate="Item %{x}: %{y:.2f}"
        )
        for group, shares in enumerate((first, second))
    ]
    return _chart(bars, {"title": "Item"}, {"title": "Value in the centroid", "range": [0, 1.02]})


def fading_distance(fading: Fading, size: int) -> go.Figure:
    apart = fading.apart
    table = pd.DataFrame({"Between the two centroids": apart, "Between baskets of one group": fading.within})
    return curves(table, size, "Baskets in each cluster", "Distance", (0, 1.1 * apart.max()))


def curves(
    table: pd.DataFrame, chosen: float, across: str, up: str, limits: tuple[float, float] = (-0.05, 1.05)
) -> go.Figure:
    """A line for each column, over evenly spaced settings, with a band at the chosen one."""
    lines = [
        go.Scatter(
            y=table[name].to_numpy(),
            name=name,
            mode="lines+markers",
            line={"color": cluster_colour(j), "width": 4 if j < 2 else 2, "dash": _DASHES[j]},
            marker={"size": 9 if j < 2 else 5},
            hovertemplate="%{y:.2f}",
        )
        for j, name in enumerate(table.columns)
    ]
    at = table.index.get_loc(chosen)
    ticks = labelled_axis([f"{value:g}" for value in table.index], title=across)
    return _chart(lines, ticks, {"title": up, "range": limits}, shapes=[_band(at - 0.3, at + 0.3)])


def trial_map(trial: Trial, method: str) -> go.Figure:
    """Shape is the true group, and colour the cluster found."""
    points = go.Scatter(
        x=trial.places[:, 0],
        y=trial.places[:, 1],
        mode="markers",
        marker={
            "size": np.where(trial.groups < 0, 18, 12),
            "symbol": [_SHAPES[group] for group in trial.groups],
            "color": [cluster_colour(label) for label in _matched(trial, method)],
            "opacity": 0.9,
            "line": {"color": GREY, "width": 1},
        },
        hoverinfo="skip",
    )
    return _chart([points], {"visible": False}, {"visible": False, "scaleanchor": "x"}, height=290)


def similarity_bars(counts: pd.DataFrame, theta: float) -> go.Figure:
    bars = [
        go.Bar(
            x=counts.index + 0.05, y=counts[name], width=0.095, name=name, hovertemplate="%{y:,} pairs"
        ).update(marker_color=class_colour(j + 2))
        for j, name in enumerate(counts.columns)
    ]
    label = {"text": "Neighbours", "textposition": "top right", "font": {"size": _TYPE}}
    across = {"title": "Similarity of two members", "range": [0, 1]}
    return _chart(
        bars, across, {"title": "Pairs"}, barmode="stack", shapes=[_band(theta, 1) | {"label": label}]
    )


def expected_curves(values: Mapping[str, float]) -> go.Figure:
    """For each named f, what the links from one basket to a cluster are divided by, against a first merge."""
    sizes = list(range(1, _LARGEST_CLUSTER + 1))
    lines = [
        go.Scatter(
            x=sizes,
            y=[expected_between(size, 1, f) / expected_between(1, 1, f) for size in sizes],
            name=name,
            mode="lines",
            line={"color": (ACCENT, GREY)[j], "width": 4, "dash": _DASHES[j]},
            hovertemplate="%{y:.1f} times",
        )
        for j, (name, f) in enumerate(values.items())
    ]
    return _chart(
        lines,
        {"title": "Size of the cluster that a basket would join"},
        {"title": "Links expected (1 at size 1)", "rangemode": "tozero"},
    )


def class_bars(table: pd.DataFrame, tallest: int) -> go.Figure:
    """Clusters by classes, on a scale that several charts can share."""
    bars = [
        go.Bar(y=table[name].to_numpy(), name=name, marker_color=class_colour(j), hovertemplate="%{y:,} rows")
        for j, name in enumerate(sorted(table.columns))
    ]
    across = {"title": "Clusters, largest first", "showticklabels": False}
    return _chart(bars, across, {"range": [0, tallest]}, barmode="stack", height=300)


def count_strip(counts: np.ndarray, marks: Mapping[str, int], across: str) -> go.Figure:
    """A dot for each count, piled where they are equal, beside named marks."""
    counts = np.sort(counts)
    piled = np.arange(len(counts)) - np.searchsorted(counts, counts) + 1
    dots = go.Scatter(x=counts, y=piled, mode="markers", marker={"size": 15, "color": ACCENT}, hoverinfo="x")
    chart = _chart([dots], {"title": across, "rangemode": "tozero"}, {"visible": False}, height=300)
    for name, count in marks.items():
        chart.add_vline(count, line={"color": cluster_colour(1), "width": 3, "dash": "dash"})
        chart.add_annotation(x=count, y=1, yref="paper", yanchor="bottom", text=name, showarrow=False)
    return chart.update_layout(margin_t=48).update_annotations(font_size=_TYPE)


def _matched(trial: Trial, method: str) -> np.ndarray:
    """Labels with the first group's main cluster as 0, so that right answers look alike."""
    labels = trial.labels[method]
    main = np.bincount(labels[trial.groups == 0]).argmax()
    return np.where(labels == main, 0, np.where(labels == 0, main, labels))


def _band(start: float, stop: float) -> dict[str, Any]:
    place = {"type": "rect", "x0": start, "x1": stop, "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    return place | {"fillcolor": faded(GREY, 0.2), "line": {"width": 0}}


def _chart(
    traces: Sequence[Any], across: dict[str, Any], up: dict[str, Any], *, height: int = _HEIGHT, **layout: Any
) -> go.Figure:
    chart = figure(traces, height, xaxis=across, yaxis=up, **layout)
    large = {"tickfont_size": _TYPE, "title_font_size": _TYPE, "fixedrange": True, "automargin": True}
    return chart.update_xaxes(**large).update_yaxes(**large).update_layout(legend_font_size=_TYPE)
