"""Figures for a page that stands alone."""

import json
from typing import Any

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs


def plotly_script() -> str:
    return get_plotlyjs()


def as_data(figure: go.Figure) -> dict[str, Any]:
    """The arguments of ``Plotly.newPlot`` in plain JSON types, styled for white paper."""
    font = {"family": "system-ui, sans-serif", "size": 12, "color": "#333"}
    figure.update_traces(textfont_color=font["color"], selector={"type": "heatmap"})
    return json.loads(figure.update_layout(template="plotly_white", font=font).to_json())
