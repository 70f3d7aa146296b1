"""The profile table, and a chart for each battery. The table is HTML, so that long wording can wrap."""

import html
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import streamlit as st

from rock._analysis.bands import bands_of, numbers_of, written
from rock._analysis.commercial import INDICES, REACH, SALES, SHARES
from rock._analysis.profile_table import MARKS, SMALL, Profile, profile_of
from rock._analysis.questions import EVERYONE, Line, Question
from rock._analysis.separation import MEANING, SEPARATION
from rock._analysis.short_labels import briefs, grid_rows
from rock._base.bidi import isolated
from rock._base.wording import counted, percent
from rock._plots.profiles import MOST_CLUSTERS, MOST_QUESTIONS, battery_chart, shade
from rock._study import actions
from rock._ui import state
from rock._ui.clusters_page import widgets
from rock._ui.clusters_page.view import View
from rock._ui.widgets import bound, chart

IN_FILE, BY_SEPARATION = "File order", "By separation"

# A browser lays out this many cells in a moment. One long list of values must not hide the other questions.
_LINES_AT_A_TIME, _LINES_OF_A_QUESTION, _MOST_COLUMNS = 300, 40, 30
_LONGEST_BATTERY = 120
_STYLE = Path(__file__).with_name("profile.css")


def draw(view: View) -> None:
    whole = profile_of(view.solution)
    with st.container(horizontal=True, vertical_alignment="center"):
        text = widgets.search(view, "Search questions and answers", "profile-search")
        order = st.segmented_control(
            "Order",
            [IN_FILE, BY_SEPARATION],
            default=IN_FILE,
            required=True,
            key="profile-order",
            persist_state="session",
            label_visibility="collapsed",
        )
        has_details = any(line.detail for question in whole.questions for line in question.lines)
        details = has_details and st.toggle("Every answer", key="profile-details", persist_state="session")
        _bands(view)
    shown = (whole.by_separation() if order == BY_SEPARATION else whole).matching(text)
    if shown.questions:
        _table(view, shown, whole, details=details)
    else:
        st.caption("No question or answer matches.")
    st.caption(" ".join(["Blue is above everyone, and orange below. n counts rows.", *whole.crosstab_notes]))
    _batteries(view, whole)


def _bands(view: View) -> None:
    dataset = view.solution.dataset
    if not (numbers := list(numbers_of(dataset))) or not state.is_current(view.solution):
        return
    with st.popover("Bands"):
        titles = dict(zip(numbers, briefs((dataset.schema[one].title for one in numbers), 60), strict=True))
        name = st.selectbox("Number", numbers, format_func=titles.__getitem__, key="bands-column")
        bound(
            st.text_input,
            "Bands start at",
            f"bands-{numbers.index(name)}",
            written(bands_of(view.solution).get(name, ())),
            lambda text: state.dispatch("the new bands", actions.set_bands, dataset, {name: text}),
            placeholder="25, 45, 65",
        )
        st.caption("The clusters stay as they are. Clear the box to get the proposed bands back.")


def _table(view: View, profile: Profile, whole: Profile, *, details: bool) -> None:
    reach = {line.label: line for line in whole.question(REACH).lines} if whole.commercial else {}
    groups = [EVERYONE, *(group for group, number in enumerate(profile.numbers) if number < _MOST_COLUMNS)]
    room = _LINES_AT_A_TIME + view.picks.more_lines
    each = max(room // len(profile.questions), _LINES_OF_A_QUESTION * room // _LINES_AT_A_TIME)
    grid = grid_rows(question.title for question in profile.questions)
    bodies, drawn, left, stem_above = [], 0, 0, ""
    for question in profile.questions:
        if question.attribute.name == REACH:  # It stands beside the shares.
            continue
        lines = question.lines if details else question.main_lines
        own = lines[:each] if drawn < room else []
        if own:
            stem, title = grid.get(question.title, ("", question.title))
            rows = [_stem_row(stem, len(groups))] if stem not in ("", stem_above) else []
            rows += _question_rows(
                question, title, own, groups, reach if question.attribute.name == SHARES else {}
            )
            if len(lines) > len(own):
                rows.append(f'<tr class="rest"><th>and {len(lines) - len(own):,} more</th></tr>')
            bodies.append(f"<tbody>{''.join(rows)}</tbody>")
            stem_above = stem
        drawn, left = drawn + len(own), left + len(lines) - len(own)
    head = f"<thead><tr>{''.join(_headings(view, whole, groups))}</tr></thead>"
    st.html(_STYLE)
    st.html(
        '<div class="rock-profile" role="region" aria-label="The profile table" tabindex="0">'
        f"<table>{head}{''.join(bodies)}</table></div>"
    )
    if left:
        more = partial(setattr, view.picks, "more_lines", room)
        st.button(f"Show more ({counted(left, 'line')} left)", on_click=more, key="profile-more")
    if view.solution.n_clusters > _MOST_COLUMNS:
        st.caption(f"These are the {_MOST_COLUMNS} largest of {view.solution.n_clusters:,} clusters.")


def _headings(view: View, profile: Profile, groups: list[int]) -> Iterator[str]:
    yield "<td></td>"
    for group in groups:
        colour = "transparent" if group == EVERYONE else view.legend.colour(profile.numbers[group])
        size = f"{percent(profile.shares[group])} · n&nbsp;=&nbsp;{profile.sizes[group]:,}"
        name = _text(profile.headings[group])
        letter = f"<b>{profile.letters[group]}</b>" if profile.letters[group] else ""
        content = f'<span title="{name}">{name}</span><small>{size}</small>{letter}'
        yield f'<th scope="col" style="--colour:{colour}">{content}</th>'
    yield f'<th scope="col" class="separation" title="{_text(MEANING)}">{SEPARATION}</th>'


def _stem_row(stem: str, n_groups: int) -> str:
    """A grid's question stands once, above its rows."""
    return f'<tr class="stem"><td colspan="{n_groups + 2}"><div>{_text(stem)}</div></td></tr>'


def _question_rows(
    question: Question, title: str, lines: Sequence[Line], groups: list[int], reach: Mapping[str, Line]
) -> list[str]:
    name = question.attribute.name
    remarks = [] if name in question.title or name in (SALES, SHARES, INDICES) else [_text(name)]
    if question.held_back:
        remarks.append("held back")
    heading = f'<th scope="row">{_text(title)} <small>{" · ".join(remarks)}</small></th>'
    separation = "<td></td>" if name == SALES else f"<td>{percent(question.separation, 0)}</td>"
    if len(question.lines) == 1 and lines[0].label.split() == title.split():  # A tick box repeats its title.
        return [f'<tr class="question">{heading}{_cells(question, lines[0], groups)}{separation}</tr>']
    flags = [SMALL if is_small else "" for is_small in question.is_small]
    bases = "".join(f"<td><small>n&nbsp;=&nbsp;{question.bases[n]:,}{flags[n]}</small></td>" for n in groups)
    answers = (
        f'<tr><th scope="row">{_label(line)}</th>'
        f"{_cells(question, line, groups, reach.get(line.label))}<td></td></tr>"
        for line in lines
    )
    return [f'<tr class="question">{heading}{bases}{separation}</tr>', *answers]


def _label(line: Line) -> str:
    if line.statistic not in ("top", "bottom", "net"):
        return _text(line.label)
    return f"{_text(line.label.partition(': ')[0])} <small>{_text(', '.join(line.answers))}</small>"


def _cells(question: Question, line: Line, groups: list[int], reach: Line | None = None) -> str:
    marks, is_small, cells = line.marks, question.is_small, []
    for group in groups:
        contrast = max((one.contrast[group] for one in (line, reach) if one), key=abs)
        look = f'style="background:{shade(contrast)}"' + ' class="few"' * bool(is_small[group])
        letters = f"<b>{line.letters[group]}</b>" if line.letters[group] else ""
        beside = f"<div><small>{_text(reach.text(group))} have it</small></div>" if reach else ""
        cells.append(
            f'<td {look} title="{counted(line.rows[group], "row")}">'
            f"{_text(line.text(group))}<i>{MARKS[marks[group]]}</i>{letters}{beside}</td>"
        )
    return "".join(cells)


def _text(text: str) -> str:
    return html.escape(isolated(text))


def _batteries(view: View, profile: Profile) -> None:
    if not (batteries := profile.batteries) or not view.solution.n_clusters:
        return
    widgets.section("A battery at a glance")
    name = next(iter(batteries))
    if len(batteries) > 1:
        titles = dict(zip(batteries, briefs(batteries, _LONGEST_BATTERY), strict=True))
        name = st.selectbox(
            "Battery",
            list(batteries),
            format_func=lambda battery: f"{titles[battery]} ({len(batteries[battery])} questions)",
            key=f"battery-{view.solution.dataset.digest[:12]}",
            persist_state="session",
            label_visibility="collapsed",
        )
    chart(battery_chart(profile, batteries[name], view.legend), "battery")
    if len(batteries[name]) > MOST_QUESTIONS:
        st.caption(f"The {MOST_QUESTIONS} of its {len(batteries[name]):,} questions that separate most.")
    if view.solution.n_clusters > MOST_CLUSTERS:
        st.caption(f"The {MOST_CLUSTERS} largest clusters.")
