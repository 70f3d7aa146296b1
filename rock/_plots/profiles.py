"""Figures of what sets clusters apart."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rock._analysis.profile_table import MARKS, Profile
from rock._analysis.questions import Line, Question
from rock._analysis.separation import SEPARATION
from rock._analysis.short_labels import TICKED, brief, grid_rows
from rock._analysis.value_tables import ATTRIBUTE, EVERYONE, OTHER, SHARE, VALUE
from rock._base.wording import percent
from rock._plots.style import (
    ABOVE,
    ACCENT,
    BELOW,
    GREY,
    PLAIN,
    Legend,
    faded,
    figure,
    labelled_axis,
    line_labels,
    literal,
    small_line,
    wrapped,
)
from rock._solution.contingency import EVERYONE_LABEL

MOST_QUESTIONS, MOST_CLUSTERS = 30, 12
"""The profile and battery figures show the questions that separate most, and the largest clusters."""

_FULL_SHADE, _DEEPEST = 0.5, 0.6
_SYMBOLS = ("circle", "square", "triangle-up", "diamond", "triangle-down", "hexagram")


class Side(NamedTuple):
    name: str
    colour: str

    @classmethod
    def of_cluster(cls, number: int, legend: Legend = PLAIN) -> "Side":
        rows = f" (n = {legend.rows[number]:,})" if legend.rows else ""
        return cls(brief(legend.name(number), 40) + rows, legend.colour(number))


ALL_ROWS = Side(EVERYONE_LABEL, GREY)


def shade(contrast: float) -> str:
    """The background of a figure in the profile table, for either theme."""
    depth = _DEEPEST * min(1, abs(np.nan_to_num(contrast)) / _FULL_SHADE)
    return faded(ABOVE if contrast > 0 else BELOW, depth)


def profile_map(profile: Profile) -> go.Figure:
    """The profile's lines that separate most, in the order of the file and shaded by the gap."""
    candidates = [pair for question in profile.questions for pair in _leading_lines(profile, question)]
    ranked = np.argsort([-profile.spread(line) for _, line in candidates], kind="stable")
    chosen = np.sort(ranked[:MOST_QUESTIONS])
    labels, lines = [candidates[i][0] for i in chosen], [candidates[i][1] for i in chosen]
    groups = [*range(min(len(profile.numbers), MOST_CLUSTERS)), -1]
    heat = go.Heatmap(
        z=[line.contrast[groups].tolist() for line in lines],
        zmin=-_FULL_SHADE,
        zmax=_FULL_SHADE,
        xgap=1,
        ygap=1,
        colorscale=[(0, shade(-1)), (0.5, shade(0)), (0.5, shade(1e-9)), (1, shade(1))],
        showscale=False,
        text=[[literal(line.text(group) + MARKS[line.marks[group]]) for group in groups] for line in lines],
        texttemplate="%{text}",
        textfont={"size": 11},
        hoverinfo="skip",
    )
    width = max(7, 110 // len(groups))
    ticks = [
        f"{wrapped(profile.headings[g], width, 5)}{small_line(f'n = {profile.sizes[g]:,}')}" for g in groups
    ]
    axis = labelled_axis(ticks, side="top", tickangle=0, tickfont={"size": 11})
    return _by_line([heat], labels, axis, room=110, showlegend=False)


def _leading_lines(profile: Profile, question: Question) -> list[tuple[str, Line]]:
    """Every item of a set; else the mean, or the answer on which the clusters differ most."""
    if question.attribute.is_set:
        lead = f"{question.title} = " if question.attribute.name else ""
        return [(lead + line.label, line) for line in question.lines]
    if mean := question.line("mean"):
        return [(f"{question.title} (mean)", mean)]
    best = sorted(question.lines, key=lambda line: -profile.spread(line))[:1]
    return [(f"{question.title} = {line.label}", line) for line in best]


def battery_chart(profile: Profile, questions: Sequence[Question], legend: Legend = PLAIN) -> go.Figure:
    """Every cluster on each question of a battery: its mean on a scale, or else the share of one answer."""
    strongest = sorted(questions, key=lambda question: -question.separation)[:MOST_QUESTIONS]
    lines, axis = _battery_lines(profile, [question for question in questions if question in strongest])
    shown = list(lines)
    titles = [literal(brief(question.title, 110)) for question in shown]
    clusters = [group for group, number in enumerate(profile.numbers) if 0 <= number < MOST_CLUSTERS]
    dots = [
        go.Scatter(
            x=[float(line.figures[group]) for line in lines.values()],
            y=list(range(len(shown))),
            name=f"{literal(profile.headings[group], 72)} (n = {profile.sizes[group]:,})",
            mode="markers" if group < 0 else "lines+markers",
            line={"width": 1.2, "color": faded(legend.colour(group), 0.45)},
            marker={"symbol": "line-ns-open", "size": 16, "color": GREY}
            if group < 0
            else {"symbol": _SYMBOLS[group % len(_SYMBOLS)], "size": 9, "color": legend.colour(group)},
            cliponaxis=False,
            customdata=[
                f"{title}<br>{literal(profile.headings[group], 72)}: {line.text(group)}, "
                f"n = {question.bases[group]:,}"
                for title, (question, line) in zip(titles, lines.items(), strict=True)
            ],
            hovertemplate="%{customdata}<extra></extra>",
        )
        for group in [*clusters, -1]
    ]
    rows = grid_rows(question.title for question in shown)
    labels = [rows[each.title].own if len(rows) == len(shown) else each.title for each in shown]
    return _by_line(dots, labels, axis, room=90 + 20 * len(dots), showlegend=True)


def _battery_lines(
    profile: Profile, questions: list[Question]
) -> tuple[dict[Question, Line], dict[str, object]]:
    """The line of each question that is drawn, and the axis for them."""
    if means := {each: line for each in questions if each.line("top") and (line := each.line("mean"))}:
        pairs = [pair for question in means for pair in question.attribute.points.items()]
        answers = {point: answer for answer, point in pairs}
        # Where the questions are coded differently, a number stands for no one answer.
        alike = all(answers[point].casefold() == answer.casefold() for answer, point in pairs)
        places = sorted(answers)
        ticks = [wrapped(answers[at], 12, 3) if alike else f"{at:g}" for at in places]
        axis = labelled_axis(ticks, tickvals=places, range=[places[0] - 0.2, places[-1] + 0.2], showgrid=True)
        return means, axis | {"title": "Mean answer", "tickfont": {"size": 11}}
    axis = {"tickformat": ".0%", "range": [0, 1], "showgrid": True}
    if all(len(question.lines) == 1 for question in questions):
        return {question: question.lines[0] for question in questions}, axis | {"title": "Share who chose it"}
    spread = defaultdict[str, float](float)
    for line in (line for question in questions for line in question.lines if line.is_share):
        spread[line.label] += profile.spread(line)
    answer = max(spread, key=lambda label: (label.casefold() in TICKED, spread[label]))
    shares = {
        each: line for each in questions for line in each.lines if line.is_share and line.label == answer
    }
    return shares, axis | {"title": f"Share of “{literal(answer, 40)}”"}


def share_gaps(table: pd.DataFrame, first: Side, second: Side = ALL_ROWS) -> go.Figure:
    """Two shares of each value, joined by a line. `table` is from `value_table` or `pair_table`."""
    mine, theirs = table[SHARE].to_numpy(), table[OTHER if OTHER in table else EVERYONE].to_numpy()
    places, breaks = np.arange(len(table)), np.full(len(table), np.nan)
    gaps = go.Scatter(
        x=np.column_stack([mine, theirs, breaks]).ravel(),
        y=np.repeat(places, 3),
        mode="lines",
        line={"color": faded(GREY, 0.45), "width": 3},
        hoverinfo="skip",
        showlegend=False,
    )
    dots = [
        go.Scatter(
            x=shares,
            y=places,
            name=literal(side.name),
            mode="markers",
            marker={"color": side.colour, "size": size, "symbol": symbol},
            cliponaxis=False,
            customdata=[literal(brief(value, 140)) for value in table[VALUE]],
            hovertext=[percent(share, 1) for share in shares],
            hovertemplate="%{customdata}: %{hovertext}",
        )
        for side, shares, size, symbol in ((first, mine, 12, "circle"), (second, theirs, 9, "diamond"))
    ]
    share_axis = {"tickformat": ".0%", "title": "Share", "rangemode": "tozero", "showgrid": True}
    return _by_line([gaps, *dots], table[VALUE], share_axis, room=110, showlegend=True)


def separation_bars(table: pd.DataFrame) -> go.Figure:
    """`table` is from `attribute_separation`."""
    bars = go.Bar(
        x=table[SEPARATION].to_numpy(),
        y=np.arange(len(table)),
        orientation="h",
        marker_color=ACCENT,
        text=[percent(share, 0 if table[SEPARATION].max() >= 0.1 else 1) for share in table[SEPARATION]],
        textposition="outside",
        cliponaxis=False,
        customdata=[literal(brief(name, 140)) for name in table[ATTRIBUTE]],
        hovertemplate="%{customdata}: %{text}<extra></extra>",
    )
    reach = 1.12 * max(0.05, table[SEPARATION].to_numpy().max(initial=0))
    axis = {"tickformat": ".0%", "title": SEPARATION, "range": [0, reach], "showgrid": True}
    return _by_line([bars], table[ATTRIBUTE], axis, room=80, showlegend=False)


def _by_line(
    traces: Sequence[object], labels: Iterable[str], axis: dict[str, object], *, room: int, showlegend: bool
) -> go.Figure:
    """A line for each label, and `room` pixels more for the axis and the legend."""
    ticks, line_height = line_labels(labels)
    axes = {
        "xaxis": axis | {"automargin": True},
        "yaxis": labelled_axis(ticks, range=[len(ticks) - 0.4, -0.6]),
    }
    return figure(traces, room + line_height * len(ticks), showlegend=showlegend, **axes)
