"""Figures of projected results: relevance, a cluster's values, and the effect of noise."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from rock._analysis.projected_profiles import Distribution
from rock._analysis.short_labels import brief, briefs
from rock._base.wording import percent
from rock._plots.results import MOST_CLUSTERS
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
    wrapped,
)


def relevance_map(relevance: pd.DataFrame, selected: pd.DataFrame, legend: Legend = PLAIN) -> go.Figure:
    """Clusters by attributes, with a dot on those selected. Relevance below 0 is drawn as 0."""
    relevance, selected = relevance.head(MOST_CLUSTERS), selected.head(MOST_CLUSTERS)
    names = [literal(legend.name(number), 60) for number in relevance.index]
    clusters, attributes = np.nonzero(selected)
    return _heat_map(relevance, names, legend.ticks(relevance.index)).add_scatter(
        x=attributes.tolist(),
        y=clusters.tolist(),
        mode="markers",
        marker={"color": "white", "size": 8, "line": {"color": "#222222", "width": 1.5}},
        hoverinfo="skip",
        showlegend=False,
    )


def group_relevance(relevance: pd.DataFrame) -> go.Figure:
    """Named groups by a few attributes, with the figures written in."""
    names = [literal(name) for name in relevance.index]
    return _heat_map(relevance, names, names).update_traces(texttemplate="%{z:.2f}")


def _heat_map(relevance: pd.DataFrame, names: list[str], ticks: list[str]) -> go.Figure:
    heat = go.Heatmap(
        z=relevance.to_numpy(),
        zmin=0,
        zmax=1,
        xgap=1,
        ygap=1,
        colorscale=SHARE_SCALE,
        colorbar={"thickness": 8, "outlinewidth": 0, "tickvals": [0, 0.5, 1]},
        customdata=[[f"{name}<br>{literal(attribute, 90)}" for attribute in relevance] for name in names],
        hovertemplate="%{customdata}: relevance %{z:.2f}<extra></extra>",
        hoverongaps=False,
    )
    labels = [literal(label) for label in briefs(map(str, relevance), 32)]
    longest = max(map(len, labels))
    room = 5 * longest if longest * len(labels) > 80 else 0
    xaxis = labelled_axis(labels, side="top", range=[-0.5, len(labels) - 0.5])
    yaxis = labelled_axis(ticks, range=[len(ticks) - 0.5, -0.5])
    return figure([heat], 60 + room + 32 * len(relevance), xaxis=xaxis, yaxis=yaxis)


def value_panel(distribution: Distribution, cluster: int, legend: Legend = PLAIN) -> go.Figure:
    """One attribute: the cluster's values as narrow bars over those of all rows."""
    attribute, numeric, shares = distribution
    places = shares.index.to_numpy() if numeric else np.arange(len(shares))
    series = {
        "all rows": ("All rows", faded(GREY, 0.45), 0.9),
        "cluster": (literal(legend.name(cluster), 40), legend.colour(cluster), 0.5),
    }
    bars = [
        go.Bar(
            x=places,
            y=shares[column].to_numpy(),
            width=(places[1] - places[0]) * width,
            name=name,
            marker_color=colour,
            customdata=[f"about {value:.4g}" if numeric else literal(value, 90) for value in shares.index],
            hovertext=[literal(percent(share)) for share in shares[column]],
            hovertemplate="%{customdata}: %{hovertext}",
        )
        for column, (name, colour, width) in series.items()
    ]
    return figure(
        bars,
        190,
        barmode="overlay",
        showlegend=False,
        title={
            "text": wrapped(brief(attribute, 76), 42, 2),
            "font": {"size": 13},
            "x": 0.5,
            "xanchor": "center",
        },
        margin={"l": 8, "r": 8, "t": 40, "b": 8},
        xaxis={"automargin": True}
        if numeric
        else labelled_axis([literal(value) for value in briefs(shares.index, 22)]),
        yaxis={"tickformat": ".0%", "nticks": 4, "automargin": True},
    )


def noise_curves(scores: pd.DataFrame, dashed: Collection[str]) -> go.Figure:
    """`scores` is from `noise_experiment`."""
    lines = [
        go.Scatter(
            x=scores.index,
            y=column,
            name=title,
            mode="lines+markers",
            line={"color": class_colour((0, 2, 3, 5)[i % 4]), "dash": "dash" if title in dashed else "solid"},
            hovertemplate="%{x} noise attributes: %{y:.2f}",
        )
        for i, (title, column) in enumerate(scores.items())
    ]
    xaxis = {"title": "Noise attributes added", "tickvals": list(scores.index), "automargin": True}
    yaxis = {"title": "Adjusted Rand index", "range": [-0.05, 1.05], "automargin": True}
    return figure(lines, 340, xaxis=xaxis, yaxis=yaxis)


def review_dots(figures: pd.DataFrame) -> go.Figure:
    """`figures` is from `of_best_runs`: a panel for each set, and a line for each method."""
    sets = figures.index.unique("set")
    panels = make_subplots(
        2, 3, shared_xaxes="all", shared_yaxes=True, subplot_titles=list(sets), vertical_spacing=0.16
    )
    for place, name in enumerate(sets):
        for title, marker in zip(
            figures, ({"color": GREY, "symbol": "circle-open"}, {"color": ACCENT}), strict=True
        ):
            own = figures.loc[name, title]
            dots = go.Scatter(
                x=own, y=own.index, mode="markers", marker=marker | {"size": 11}, name=title, cliponaxis=False
            )
            panels.add_trace(
                dots.update(showlegend=not place, legendgroup=title), place // 3 + 1, place % 3 + 1
            )
    panels.update_xaxes(ticksuffix="%", rangemode="tozero", showgrid=True).update_yaxes(autorange="reversed")
    return panels.update_layout(figure([], 460, margin={"t": 70}, legend_y=1.08).layout)


def attribute_pair(rows: pd.DataFrame, groups: np.ndarray, x: str, y: str) -> go.Figure:
    """Two attributes on one fixed scale, so that a tight cloud looks tight."""
    dots = [
        go.Scatter(
            x=rows[x][groups == number],
            y=rows[y][groups == number],
            name=name,
            mode="markers",
            marker={"color": class_colour(2 * number), "size": 5, "opacity": 0.8},
            hoverinfo="skip",
        )
        for number, name in enumerate(["The other rows", "C1"])
    ]
    axis = {"range": [-1, 12], "automargin": True, "zeroline": False}
    return figure(dots, 280, xaxis=axis | {"title": x}, yaxis=axis | {"title": y})
