"""Figures of any result: cluster sizes, item frequencies, and how rows flow between results."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rock._analysis.class_tables import NO_CLASS
from rock._analysis.short_labels import briefs
from rock._base.wording import counted, percent
from rock._plots.style import (
    ABOVE,
    BELOW,
    GREY,
    PLAIN,
    SHARE_SCALE,
    Legend,
    class_colour,
    faded,
    figure,
    labelled_axis,
    line_labels,
    literal,
)
from rock._solution.contingency import EVERYONE_LABEL

MOST_CLUSTERS = 30
"""Figures show this many of the largest clusters."""

# The letters that fit side by side under a figure of half a page, without and with labels down its side.
_LETTERS_ACROSS, _LETTERS_BESIDE_LABELS = 62, 44
_MOST_WRITTEN_COLUMNS, _MOST_NAMED_STEPS = 9, 3


def sizes(
    counts: pd.DataFrame, *, by_class: bool, shares: pd.DataFrame | None = None, legend: Legend = PLAIN
) -> go.Figure:
    """`counts` is from `class_counts`. Under weights, `shares` from `class_shares` gives the heights."""
    numbers = legend.arranged(counts.index[(counts.index < MOST_CLUSTERS) & counts.any(axis=1)])
    rows, heights = counts.loc[numbers], (counts if shares is None else shares).loc[numbers]
    names = [literal(legend.name(number), 90) for number in numbers]
    bars = [
        go.Bar(
            y=heights.iloc[:, j].tolist(),  # The browser would take a copy of an array for new data.
            name=literal(name),
            marker_color=class_colour(-1 if name == NO_CLASS else j)
            if by_class
            else list(map(legend.colour, numbers)),
            customdata=[f"{own}: {counted(n, 'row')}" for own, n in zip(names, rows.iloc[:, j], strict=True)],
            hovertext=None if shares is None else _percents(heights.iloc[:, j]),
            hovertemplate="%{customdata}"
            + ("" if shares is None else ", %{hovertext} weighted")
            + ("" if by_class else "<extra></extra>"),
        )
        for j, name in enumerate(briefs(rows.columns, 24))
    ]
    ticks = legend.column_ticks(numbers, _LETTERS_ACROSS // len(numbers))
    scale = {"title": "Rows"} if shares is None else {"title": "Weighted share", "tickformat": ".0%"}
    lines = {"automargin": True, "gridcolor": faded(GREY, 0.2), "zeroline": False}
    axes = {"xaxis": _cluster_axis(ticks), "yaxis": scale | lines}
    margin = _margin(left=76, top=40 if by_class else 16, bottom=_height_of(ticks))
    height = 260 + 20 * (len(bars) // 3)
    return figure(bars, height, barmode="stack", showlegend=by_class, margin=margin, **axes)


def frequency_map(shares: pd.DataFrame, overall: pd.Series, legend: Legend = PLAIN) -> go.Figure:
    """Items by clusters, beside the whole data. Both tables are from `item_shares`."""
    values, ticks, names = _beside_everyone(shares, overall, legend, _LETTERS_BESIDE_LABELS)
    items = [literal(item) for item in briefs(shares.index, 110)]
    is_written = len(ticks) <= _MOST_WRITTEN_COLUMNS
    heat = {  # As a `go.Heatmap`, each cell would be checked and copied twice.
        "type": "heatmap",
        "z": values,
        "zmin": 0,
        "zmax": 1,
        "xgap": 1,
        "ygap": 1,
        "colorscale": SHARE_SCALE,
        "colorbar": {"thickness": 8, "tickformat": ".0%", "outlinewidth": 0},
        "textfont": {"size": 11},
        "customdata": [[f"{name}<br>{item}" for name in names] for item in items],
        "text": list(map(_percents, values)),
        "hovertemplate": "%{customdata}: %{text}<extra></extra>",
        "hoverongaps": False,
        "texttemplate": "%{text}" if is_written else None,
        "showscale": not is_written,
    }
    labels, line_height = line_labels(shares.index, 34)
    axes = {"xaxis": _cluster_axis(ticks, side="top"), "yaxis": labelled_axis(labels, autorange="reversed")}
    longest = max((len(line) for label in labels for line in label.split("<br>")), default=0)
    left, right = 24 + round(5.3 * min(longest, 34)), 8 if is_written else 68
    margin = _margin(left=left, top=6 + _height_of(ticks), right=right)
    return figure([heat], 70 + line_height * len(shares), margin=margin, **axes)


def _margin(*, left: float, top: float, right: float = 8, bottom: float = 8) -> dict[str, float]:
    """In pixels. Plotly widens a margin that is too narrow, but only by drawing everything again."""
    return {"l": left, "r": right, "t": top, "b": bottom, "pad": 6}


def _height_of(ticks: Sequence[str]) -> int:
    return 34 + 16 * max(tick.count("<br>") for tick in ticks)


def value_bars(
    shares: pd.DataFrame, overall: pd.Series, *, exclusive: bool, ordered: int = 0, legend: Legend = PLAIN
) -> go.Figure:
    """One attribute's values in each cluster, against the whole data. The first `ordered` form a scale."""
    values, ticks, names = _beside_everyone(shares, overall, legend, _LETTERS_ACROSS)
    share_axis = {"tickformat": ".0%", "title": "Share of those who answered", "automargin": True}
    labels = [literal(value) for value in briefs(shares.index, 28)]
    if exclusive:
        colours = [*_scale_colours(ordered), *map(class_colour, range(len(labels) - ordered))]
        bars = [
            go.Bar(y=row, name=label, marker_color=colour, customdata=names)
            for label, colour, row in zip(labels, colours, values, strict=True)
        ]
        layout = {"barmode": "stack", "xaxis": _cluster_axis(ticks), "yaxis": share_axis | {"range": [0, 1]}}
    else:
        colours = [GREY, *map(legend.colour, legend.arranged(range(len(names) - 1)))]
        items = [literal(value, 90) for value in shares.index]
        bars = [
            go.Bar(y=column, name=name, marker_color=colour, customdata=items)
            for name, colour, column in zip(names, colours, values.T, strict=True)
        ]
        layout = {"xaxis": labelled_axis(labels), "yaxis": share_axis | {"title": "Share"}}
    result = figure(bars, 300 + 20 * (len(bars) // 4), showlegend=True, **layout)
    result.for_each_trace(lambda bar: bar.update(hovertext=_percents(bar.y)))
    return result.update_traces(hovertemplate="%{customdata}: %{hovertext}")


def _percents(shares: Iterable[float]) -> list[str]:
    """Plotly's own formats would round 14.5% down."""
    return ["" if np.isnan(share) else literal(percent(share)) for share in shares]


def _scale_colours(points: int) -> list[str]:
    """From strong orange through pale to strong blue."""
    return [
        faded(GREY, 0.4)
        if abs(place) < 1e-9
        else faded(ABOVE if place > 0 else BELOW, 0.2 + 0.8 * abs(place))
        for place in np.linspace(-1, 1, points)
    ]


def flow(
    steps: Sequence[pd.DataFrame],
    titles: Sequence[str],
    legends: Sequence[Legend] | None = None,
    weighted: Sequence[pd.DataFrame] | None = None,
) -> go.Figure:
    """Rows from each result to the next. `steps` are from `cross_table`, and `titles` name the results.

    `weighted` has the same tables as sums of weights, which then give the widths.
    """
    legends = legends or [PLAIN] * len(titles)
    nodes: dict[tuple[int, int], int] = {}
    links, rows = [], Counter[tuple[int, int]]()

    def colour(stage: int, number: int) -> str:
        return GREY if number == MOST_CLUSTERS else legends[stage].colour(number)

    for stage, tables in enumerate(zip(steps, weighted or steps, strict=True)):
        counts, widths = (table.groupby(_shown).sum().T.groupby(_shown).sum().T for table in tables)
        widths = widths / widths.to_numpy().sum()
        for i, j in np.argwhere(counts.to_numpy()):
            ends = (stage, counts.index[i]), (stage + 1, counts.columns[j])
            rows.update(dict.fromkeys(ends if stage == 0 else ends[1:], counts.iat[i, j]))
            places = (nodes.setdefault(end, len(nodes)) for end in ends)
            links.append((*places, widths.iat[i, j], counts.iat[i, j], faded(colour(*ends[0]), 0.35)))
    sources, targets, shares, link_rows, colours = zip(*links, strict=True)
    hover = "%{customdata:,} rows, %{value}" + (" weighted" if weighted else "") + "<extra></extra>"
    sankey = go.Sankey(
        node={"label": [_node_name(legends[stage], number, len(steps)) for stage, number in nodes]}
        | {"color": [colour(*node) for node in nodes], "pad": 8, "thickness": 14, "line": {"width": 0}}
        | {"customdata": [rows[node] for node in nodes], "hovertemplate": "%{label}: " + hover},
        link={"source": sources, "target": targets, "value": shares, "color": colours}
        | {"customdata": link_rows, "hovertemplate": "%{source.label} → %{target.label}: " + hover},
        textfont={"shadow": "none", "size": 12},
        valueformat=".1%",
    )
    headings = [
        {"text": literal(title), "x": i / len(steps), "y": 1, "yanchor": "bottom", "showarrow": False}
        | {"xref": "paper", "yref": "paper", "yshift": 6}
        for i, title in enumerate(titles)
    ]
    tallest = np.bincount([stage for stage, _ in nodes]).max()
    margin = {"l": 8, "r": 8, "t": 32, "b": 12}
    return figure([sankey], max(280, 60 + 22 * int(tallest)), annotations=headings, margin=margin)


def _node_name(legend: Legend, number: int, n_steps: int) -> str:
    if number == MOST_CLUSTERS:
        return "Smaller clusters"
    if n_steps > _MOST_NAMED_STEPS and number not in legend.names:
        return str(number) if number >= 0 else "out"
    return literal(legend.name(number), 32)


def _shown(number: int) -> int:
    return min(number, MOST_CLUSTERS)


def _beside_everyone(
    shares: pd.DataFrame, overall: pd.Series, legend: Legend, letters: int
) -> tuple[np.ndarray, list[str], list[str]]:
    """The shares with everyone's first, and the ticks and names of their columns."""
    numbers = legend.arranged(range(min(shares.shape[1], MOST_CLUSTERS)))
    width = letters // (len(numbers) + 1)
    values = np.column_stack([overall, shares.to_numpy()[:, numbers]])
    everyone = EVERYONE_LABEL if width >= len(EVERYONE_LABEL) else "All"
    ticks = [everyone + legend.base(sum(legend.rows or ()), width), *legend.column_ticks(numbers, width)]
    return values, ticks, [EVERYONE_LABEL, *(literal(legend.name(number), 60) for number in numbers)]


def _cluster_axis(ticks: list[str], **more: Any) -> dict[str, Any]:
    return labelled_axis(ticks, tickangle=0, tickfont={"size": 12 if len(ticks) <= 14 else 9}, **more)
