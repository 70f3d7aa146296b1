"""How a typing tool improves with more questions."""

import plotly.graph_objects as go

from rock._analysis.typing_tool import TypingTool
from rock._base.wording import percent
from rock._plots.style import ACCENT, figure, literal


def agreement_curve(tool: TypingTool) -> go.Figure:
    counts = tool.curve.index.tolist()
    curve = go.Scatter(
        x=counts,
        y=tool.curve.tolist(),
        mode="lines+markers",
        line_color=ACCENT,
        marker_size=[14 if count == len(tool.asked) else 5 for count in counts],
        hovertext=[literal(percent(share)) for share in tool.curve],
        hovertemplate="%{x} questions: %{hovertext}<extra></extra>",
    )
    return figure(
        [curve],
        260,
        xaxis={"title": "Number of questions", "dtick": 1 if len(counts) <= 10 else 2},
        yaxis={"title": "Agreement", "tickformat": ".0%", "range": [0, 1.04]},
    )
