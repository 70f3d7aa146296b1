"""Figures of a sweep over theta and k."""

from collections.abc import Sequence
from itertools import count, pairwise

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rock._analysis.sweep import UNREACHABLE
from rock._analysis.tables import partners
from rock._base.wording import rounded
from rock._plots.style import ACCENT, GREY, SHARE_SCALE, Legend, class_colour, figure
from rock._solution.contingency import BLOB, DUST

_MARKS = {
    BLOB: ("One blob", "circle"),
    DUST: ("Mostly outliers", "asterisk-open"),
    UNREACHABLE: ("k not reached", "x-thin-open"),
}
_CURRENT = "#E69F00"
_MARK = "#666F78"  # The dashboard's style sheet swaps this for the theme's text colour.


def sweep_map(
    table: pd.DataFrame,
    grid: tuple[Sequence[float], Sequence[int]],
    score: tuple[str, str],
    current: tuple[float, int] | None,
) -> go.Figure:
    """`score` is a column and its title. A chosen point's index is its line in `table`."""
    (thetas, counts), (column, title) = grid, score
    # Only sound cells have a colour, and a few poor ones must not use up the scale.
    sound = table[table["trouble"] == ""]
    values = sound.pivot(index="k", columns="theta", values=column).reindex(index=counts, columns=thetas)
    heat = go.Heatmap(
        x=thetas,
        y=counts,
        z=values.to_numpy(float),
        zmin=sound[column].quantile(0.05),
        zmax=sound[column].max(),
        xgap=1,
        ygap=1,
        colorscale=SHARE_SCALE,
        colorbar={"thickness": 10, "outlinewidth": 0, "title": {"text": title, "side": "right"}},
        hoverinfo="skip",
    )
    marks = [
        go.Scatter(
            x=cells["theta"],
            y=cells["k"],
            mode="markers",
            name=name,
            marker={"symbol": symbol, "size": 8, "color": _MARK, "line": {"width": 1.3, "color": _MARK}},
            unselected={"marker": {"opacity": 1}},
            hoverinfo="skip",
        )
        for kind, (name, symbol) in _MARKS.items()
        if len(cells := table[table["trouble"] == kind])
    ]
    if current:
        ring = {"symbol": "square-open", "size": 20, "color": _CURRENT, "line": {"width": 3}}
        here = {"x": current[:1], "y": current[1:], "unselected": {"marker": {"opacity": 1}}}
        marks.append(go.Scatter(**here, mode="markers", name="Open run", marker=ring, hoverinfo="skip"))
    half = (thetas[-1] - thetas[0]) / max(1, len(thetas) - 1) / 2 or 0.025
    # A heat map reports no clicks, so unseen bars lie over it. Markers would overlap in narrow cells.
    targets = go.Bar(
        x=table["theta"],
        y=[1] * len(table),
        base=table["k"] - 0.5,
        width=2 * half,
        marker={"color": "rgba(0,0,0,0)", "line": {"width": 0}},
        customdata=rounded(
            table[[column, "clusters", "share_clustered", "largest_share", "k"]].to_numpy(float),
            np.array([3, 0, 2, 2, 0]),
        ),
        hovertemplate=f"theta %{{x}}, k %{{customdata[4]}}<br>{title}: %{{customdata[0]:.3f}}<br>"
        "%{customdata[1]} clusters, %{customdata[2]:.0%} of rows clustered<br>"
        "Largest: %{customdata[3]:.0%}<extra></extra>",
        showlegend=False,
    )
    plain = {"showgrid": False, "zeroline": False, "fixedrange": True}
    return figure(
        [heat, *marks, targets],
        min(620, max(300, 100 + 26 * len(counts))),
        xaxis={"title": "Theta", "range": [thetas[0] - half, thetas[-1] + half]} | plain,
        yaxis={"title": "k", "range": [counts[0] - 0.5, counts[-1] + 0.5], "dtick": 1 + len(counts) // 25}
        | plain,
        showlegend=True,
        barmode="overlay",
        hovermode="closest",
        dragmode=False,
    )


def similarities(shares: pd.Series, theta: float) -> go.Figure:
    bars = go.Bar(
        x=shares.index,
        y=shares.to_numpy(),
        marker_color=[ACCENT if level >= theta - 0.005 else GREY for level in shares.index],
        hovertemplate="Similarity %{x:.2f}: %{y:.2%} of pairs<extra></extra>",
    )
    axes = {
        "xaxis": {"title": "Similarity of two rows", "range": [-0.01, 1.01]},
        "yaxis": {"title": "Share of pairs", "tickformat": ".0%"},
    }
    return figure([bars], 300, bargap=0, **axes, **_theta_line(theta))


def curves(cells: pd.DataFrame, theta: float) -> tuple[go.Figure, go.Figure]:
    """The cluster count, and the two shares, against theta. `cells` are those of one k."""

    def line(column: str, name: str, colour: str) -> go.Scatter:
        return go.Scatter(
            x=cells["theta"], y=cells[column], name=name, mode="lines+markers", line_color=colour
        )

    common = {"xaxis": {"title": "Theta"}, "showlegend": True, **_theta_line(theta)}
    shares = [
        line("share_clustered", "Rows clustered", class_colour(2)),
        line("largest_share", "Largest cluster", class_colour(3)),
    ]
    return (
        figure(
            [line("clusters", "Clusters found", class_colour(0))],
            300,
            yaxis={"rangemode": "tozero"},
            **common,
        ),
        figure(shares, 300, yaxis={"tickformat": ".0%", "range": [0, 1.05]}, **common),
    )


def inherited_colours(cuts: Sequence[np.ndarray]) -> list[Legend]:
    """Each cluster keeps the colour of its partner in the cut before, so that the eye can follow it."""
    legends = [Legend()]
    for before, labels in pairwise(cuts):
        earlier, paired = legends[-1].palette, partners(labels, before).tolist()
        kept = {number: earlier.get(other, other) for number, other in enumerate(paired) if other >= 0}
        unused = (place for place in count() if place not in kept.values())
        palette = {number: kept[number] if number in kept else next(unused) for number in range(len(paired))}
        legends.append(Legend(palette=palette))
    return legends


def _theta_line(theta: float) -> dict[str, list[dict[str, object]]]:
    line = {"type": "line", "x0": theta, "x1": theta, "y0": 0, "y1": 1, "yref": "paper"}
    label = {"x": theta, "y": 0.9, "yref": "paper", "text": f"theta {theta:g}", "showarrow": False}
    return {
        "shapes": [line | {"line": {"color": _CURRENT, "width": 2}}],
        "annotations": [label | {"xanchor": "left" if theta < 0.8 else "right", "borderpad": 4}],
    }
