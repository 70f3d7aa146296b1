"""One HTML file that tells the story of a result, opens offline and prints well. It lists no single rows."""

from collections.abc import Sequence
from importlib.resources import files
from typing import Any, NamedTuple

import jinja2

from rock._analysis.by_k import CRITERIA_NOTE
from rock._analysis.commercial import SALES
from rock._analysis.profile_table import BASE, Profile
from rock._analysis.questions import EVERYONE, Line, Question
from rock._analysis.row_map import row_map
from rock._analysis.short_labels import brief
from rock._base.bidi import isolated
from rock._base.wording import percent
from rock._export import story
from rock._export.facts import data_facts_for_others, method_story, result_facts
from rock._plots import gallery
from rock._plots.style import Legend, as_data, plotly_script
from rock._solution.solution import Solution

_LISTED_CLUSTERS = 200
_MOST_BATTERIES = 6
# A longer or wider table cannot be read on paper. The workbook has all of it.
_MOST_TABLE_LINES, _MOST_ANSWERS, _MOST_TABLE_GROUPS = 1500, 40, 13


class Plot(NamedTuple):
    title: str
    note: str
    data: dict[str, Any]


class Table(NamedTuple):
    """Questions with the lines that are shown, and how many lines are not."""

    questions: list[tuple[Question, list[Line]]]
    left_out: int


def report_html(solution: Solution, second_opinions: Sequence[str] = ()) -> str:
    """Write it as UTF-8."""
    told = story.story_of(solution)
    profile = told.profile
    templates = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: isolated(value) if type(value) is str else value,
    )
    templates.filters |= {"percent": percent, "brief": brief, "shade": story.shade}
    templates.filters["colour"] = Legend.of(solution).colour
    templates.globals |= {
        each.__name__: each for each in (story.cell_text, story.size_text, story.sales_title)
    }
    page = templates.from_string(files(__package__).joinpath("report.html").read_text(encoding="utf-8"))
    return page.render(
        solution=solution,
        story=told,
        profile=profile,
        second_opinions=second_opinions,
        figures=result_facts(solution),
        listed=[group for group, number in enumerate(profile.numbers) if number < _LISTED_CLUSTERS],
        groups=[*range(len(profile.numbers))[:_MOST_TABLE_GROUPS], EVERYONE],
        who=_table([question for question in profile.questions if question.held_back]),
        formed=_table(
            [
                question
                for question in profile.questions
                if not question.held_back and question.attribute.name != SALES
            ]
        ),
        plots=_plots(told.shown, profile),
        base=BASE,
        k_table_key=story.K_TABLE_KEY,
        criteria_note=CRITERIA_NOTE,
        method_facts=method_story(solution),
        data_facts=data_facts_for_others(solution),
        plotly=plotly_script(),
    )


def _table(questions: list[Question]) -> Table:
    shown, room = [], _MOST_TABLE_LINES
    for question in questions:
        if lines := question.main_lines[: min(room, _MOST_ANSWERS)]:
            shown.append((question, lines))
            room -= len(lines)
    return Table(shown, sum(len(question.main_lines) for question in questions) - (_MOST_TABLE_LINES - room))


def _plots(solution: Solution, profile: Profile) -> list[Plot]:
    plots = []
    if solution.n_clusters > 1:
        for name in list(profile.batteries)[:_MOST_BATTERIES]:
            note = "Each cluster's mean on the questions that share this scale."
            plots.append((f"Side by side: {name}", note, gallery.plot(solution, "battery", battery=name)))
    if solution.contingency.classes is not None:
        note = "The class was held back, and had no part in the clustering."
        plots.append(("Cluster sizes, by class", note, gallery.plot(solution, "sizes")))
    plots.append(("Map of the rows", row_map(solution).note, gallery.plot(solution, "map")))
    return [Plot(title, note, as_data(figure)) for title, note, figure in plots]
