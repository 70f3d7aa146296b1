"""Pieces that several sections draw."""

import html
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
import streamlit as st

from rock._analysis.scores import cluster_label
from rock._explain import profiles
from rock._explain.members import MOST_ATTRIBUTES
from rock._plots.style import GREY, cluster_colour
from rock._ui.clusters_page.view import View

MOST_LINES = 300
_LINE_PIXELS = 30


def section(title: str, note: str = "") -> None:
    st.subheader(title, anchor=False)
    if note:
        st.caption(note)


def cluster_heading(number: int, title: str, remark: str) -> None:
    st.html(
        f'<span style="color:{cluster_colour(number)}">■</span> <b>{html.escape(title)}</b> '
        f'<span style="opacity:0.7">· {html.escape(remark)}</span>'
    )


def sentences(lines: Iterable[str]) -> None:
    """As HTML, where users' text stays literal without being set as code."""
    items = "".join(f"<li>{html.escape(line)}</li>" for line in lines)
    st.html(f'<ul style="margin:0;padding-left:1.1rem;overflow-wrap:anywhere">{items}</ul>')


def search(view: View, label: str, key: str) -> str:
    options: dict[str, Any] = {"label_visibility": "collapsed", "icon": ":material/search:"}
    return st.text_input(
        label, key=f"{key}-{view.key}", placeholder=label, persist_state="session", **options
    )


def table(lines: pd.DataFrame, *, visible: int = 12, columns: Mapping[str, Any] | None = None) -> None:
    """The first `MOST_LINES`, saying so if there are more."""
    shown = lines.head(MOST_LINES)
    height = 38 + _LINE_PIXELS * max(1, min(len(shown), visible))
    st.dataframe(
        shown, hide_index=True, height=height, row_height=_LINE_PIXELS, column_config=columns, placeholder=""
    )
    if len(lines) > MOST_LINES:
        st.caption(f"The first {MOST_LINES} of {len(lines):,}.")


def share_table(lines: pd.DataFrame, first: int, second: int | None = None, *, visible: int = 12) -> None:
    """For tables from `profiles`. The shares are of cluster `first`, and of `second` or else of everyone."""
    shares = [
        name for name in (profiles.SHARE, profiles.EVERYONE, profiles.OTHER, profiles.GAP) if name in lines
    ]
    in_pair = profiles.OTHER in lines

    def bar(title: str, colour: str) -> Any:
        return st.column_config.ProgressColumn(
            title, format="%.1f%%", min_value=0, max_value=100, color=colour, width=112
        )

    other = (
        bar(profiles.EVERYONE, GREY) if second is None else bar(cluster_label(second), cluster_colour(second))
    )
    columns = {
        profiles.SHARE: bar(cluster_label(first) if in_pair else profiles.SHARE, cluster_colour(first)),
        profiles.EVERYONE: other,
        profiles.OTHER: other,
        profiles.GAP: st.column_config.NumberColumn(format="%+.1f", width=58, help="In percentage points."),
        profiles.LIFT: st.column_config.NumberColumn(format="%.2f", width=52, help="Share over everyone's."),
    }
    in_points = lines.assign(**{name: 100 * lines[name] for name in shares})
    table(in_points.drop(columns=profiles.ROWS, errors="ignore"), visible=visible, columns=columns)


def rows(view: View, lines: pd.DataFrame, *, visible: int = 10) -> None:
    """For tables from `members.rows_table`."""
    table(lines, visible=visible)
    values = view.run.dataset.table
    if values is not None and values.shape[1] > MOST_ATTRIBUTES:
        st.caption(
            f"The {MOST_ATTRIBUTES} of {values.shape[1]:,} attributes that separate the clusters most."
        )
