"""Pieces that several sections draw."""

import html
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pandas as pd
import streamlit as st

from rock._analysis import value_tables
from rock._analysis.members import MOST_ATTRIBUTES
from rock._analysis.short_labels import briefs
from rock._base.bidi import isolated
from rock._base.errors import RockError
from rock._base.wording import rounded
from rock._export.recipes import output_name
from rock._plots.profiles import Side, share_gaps
from rock._plots.style import GREY
from rock._ui import downloads
from rock._ui.clusters_page.view import View
from rock._ui.messages import worded
from rock._ui.text import literal
from rock._ui.widgets import chart, with_rounded

MOST_LINES = 300
_LINE_PIXELS = 30
_GAPS_ABOVE, _GAPS_BELOW, _GAPS_IN_PAIR = 10, 5, 7
_FITS_BESIDE, _LONGEST_BESIDE, _LONGEST_ALONE = 32, 42, 80


def section(title: str, note: str = "") -> None:
    st.subheader(title, anchor=False)
    if note:
        st.caption(note)


def cluster_heading(view: View, number: int, title: str, remark: str) -> None:
    st.html(
        f'<span style="color:{view.legend.colour(number)}">■</span> <b>{html.escape(isolated(title))}</b> '
        f'<span style="opacity:0.7">· {html.escape(isolated(remark))}</span>'
    )


def sentences(lines: Iterable[str]) -> None:
    """As HTML, where users' text stays literal without being set as code."""
    items = "".join(f"<li>{html.escape(isolated(line))}</li>" for line in lines)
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


def share_table(
    view: View, lines: pd.DataFrame, first: int, second: int | None = None, *, visible: int = 12
) -> None:
    """For `value_tables`. The shares are of cluster `first`, and of `second` or else of everyone."""
    shares = [
        name
        for name in (value_tables.SHARE, value_tables.EVERYONE, value_tables.OTHER, value_tables.GAP)
        if name in lines
    ]
    in_pair = value_tables.OTHER in lines

    def bar(title: str, colour: str) -> Any:
        return st.column_config.ProgressColumn(
            title, format="%.1f%%", min_value=0, max_value=100, color=colour, width=104
        )

    other = (
        bar(value_tables.EVERYONE, GREY)
        if second is None
        else bar(view.label(second), view.legend.colour(second))
    )
    columns = {
        value_tables.SHARE: bar(
            view.label(first) if in_pair else value_tables.SHARE, view.legend.colour(first)
        ),
        value_tables.EVERYONE: other,
        value_tables.OTHER: other,
        value_tables.ROWS: st.column_config.NumberColumn(format="localized", width=54, help="Unweighted."),
        value_tables.OTHER_ROWS: st.column_config.NumberColumn(
            "Rows", format="localized", width=54, help="Unweighted."
        ),
        value_tables.GAP: st.column_config.NumberColumn(
            format="%+.1f", width=54, help="In percentage points."
        ),
        value_tables.LIFT: st.column_config.NumberColumn(
            format="%.2f", width=50, help="Share over everyone's."
        ),
    }
    in_points = lines.assign(**{name: rounded(100 * lines[name], 1) for name in shares})
    in_points = with_rounded(in_points, {value_tables.LIFT: 2})
    # A cell would cut a long label at its end, where the value is.
    longest = _LONGEST_ALONE if _needs_whole_width(lines) else _FITS_BESIDE
    labels = lines[value_tables.VALUE].head(MOST_LINES)
    in_points[value_tables.VALUE] = pd.Series(briefs(labels, longest), labels.index, dtype="str")
    if view.solution.dataset.weights is None:
        in_points = in_points.drop(columns=[value_tables.ROWS, value_tables.OTHER_ROWS], errors="ignore")
    table(in_points, visible=visible, columns=columns)


def _needs_whole_width(values: pd.DataFrame) -> bool:
    return any(len(label) > _LONGEST_BESIDE for label in values[value_tables.VALUE].head(2 * _GAPS_ABOVE))


def halves(values: pd.DataFrame) -> list[Any]:
    """Two places side by side, or one below the other if the labels of `values` need the whole width."""
    if _needs_whole_width(values):
        return [st.container(), st.container()]
    return list(st.columns((5, 6), gap="medium"))


def gaps(view: View, values: pd.DataFrame, key: str, first: int, second: int | None = None) -> None:
    """The widest gaps as a figure, and all as a table to search."""
    left, right = halves(values)
    with right:
        found = value_tables.matching(values, search(view, f"Search {len(values):,} values", f"{key}-search"))
        share_table(view, found, first, second)
    with left:
        each_way = (_GAPS_ABOVE, _GAPS_BELOW) if second is None else (_GAPS_IN_PAIR, _GAPS_IN_PAIR)
        if len(ends := value_tables.both_ends(found, *each_way)):
            sides = [Side.of_cluster(number, view.legend) for number in (first, second) if number is not None]
            chart(share_gaps(ends, *sides), f"{key}-gaps")
        else:
            st.caption("No value matches." if found.empty else "There is no gap in any share.")


def rows(view: View, lines: pd.DataFrame, *, visible: int = 10) -> None:
    """For tables from `members.rows_table`."""
    titles = {
        name: st.column_config.Column(short, help=literal(name))
        for name, short in zip(lines.columns, briefs(lines.columns, _LONGEST_BESIDE), strict=True)
        if short != name
    }
    table(lines, visible=visible, columns=titles)
    values = view.solution.dataset.table
    if values is not None and values.shape[1] > MOST_ATTRIBUTES:
        st.caption(
            f"The {MOST_ATTRIBUTES} of {values.shape[1]:,} attributes that separate the clusters most."
        )


def offer(view: View, label: str, ending: str, make: Callable[[], bytes | str], **options: Any) -> None:
    options.setdefault("width", "content" if options.get("type") == "tertiary" else "stretch")
    downloads.button(label, make, output_name(view.solution.dataset.name, ending), **options)


def refusal_of(check: Callable[[], object]) -> str | None:
    """Asked beforehand, so that the page offers no file that cannot be made."""
    try:
        check()
    except RockError as error:
        return literal(worded(error))
    return None
