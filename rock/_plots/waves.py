"""The segments' shares by wave."""

import numpy as np
import plotly.graph_objects as go

from rock._base.wording import percent
from rock._plots.style import cluster_colour, faded, figure, labelled_axis, line_labels, literal


def share_chart(
    names: list[str], colours: list[int], shares: dict[str, np.ndarray], intervals: list[np.ndarray]
) -> go.Figure:
    """A bar for each segment and wave, with its interval. Later waves are darker."""
    ticks, traces = line_labels(names)[0], []
    for turn, ((wave, own), ends) in enumerate(zip(shares.items(), intervals, strict=True), 1):
        opacity = 0.25 + 0.75 * turn / len(shares)
        traces += [
            go.Bar(
                y=list(range(len(names))),
                x=own,
                orientation="h",
                marker_color=[faded(cluster_colour(colour), opacity) for colour in colours],
                error_x={
                    "array": ends[:, 1] - own,
                    "arrayminus": own - ends[:, 0],
                    "color": "#888",
                    "width": 3,
                },
                text=[f"{literal(wave.strip(), 30)}: {percent(share, 0)}" for share in own],
                textposition="auto",
                insidetextanchor="start",
                hovertemplate="%{text}<extra></extra>",
            )
        ]
    height = 50 + len(names) * (22 * len(shares) + 16)
    axis = labelled_axis(ticks, autorange="reversed")
    return figure(traces, height, showlegend=False, xaxis={"tickformat": ".0%"}, yaxis=axis)
