"""Draws a story as one HTML file that opens offline, prints well, and has no script."""

from collections.abc import Sequence
from functools import lru_cache
from importlib.resources import files
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup

from rock._analysis.by_k import CRITERIA_NOTE, why_this_k
from rock._analysis.commercial import SALES
from rock._analysis.pooling import for_others
from rock._analysis.profile_table import BASE, profile_of
from rock._analysis.questions import EVERYONE, Line, Question
from rock._analysis.short_labels import brief as shortened
from rock._base.bidi import isolated
from rock._export.appendix import listing
from rock._export.facts import data_facts_for_others, method_facts, result_facts
from rock._export.pages import GREY, INK, LUMA, Bars, Brief, Cell, Page, Story, Table
from rock._export.story import cell_text, story_of
from rock._plots.style import ABOVE, BELOW, cluster_colour, faded
from rock._solution.methods import GIVEN
from rock._solution.solution import Solution

# A longer or wider table cannot be read on paper. The workbook has all of it.
_MOST_LINES, _MOST_ANSWERS, _MOST_GROUPS = 1500, 40, 13


def story_html(story: Story, template: bytes = b"", tables: str = "") -> str:
    """Write it as UTF-8. A PowerPoint template gives colours and font. `tables` is markup that comes last."""
    return str(_macros(*_look(template)).document(story, Markup(tables)))


def card_html(page: Page) -> str:
    """A portrait for the screen, in the page's own colour of text."""
    return str(_macros().card(page))


def report_html(solution: Solution, brief: Brief | None = None, second_opinions: Sequence[str] = ()) -> str:
    """The story of a result, and then its whole profile table. It lists no single rows."""
    story, profile, more = story_of(solution, brief, second_opinions), profile_of(for_others(solution)), []
    if solution.method != GIVEN:
        criteria = why_this_k(solution).criteria()
        table = Table([*map(Cell, criteria.columns)], [[*map(Cell, line)] for line in criteria.to_numpy()])
        more.append(Page("criteria", "Information criteria", "", table, notes=[CRITERIA_NOTE]))
    facts = [
        *result_facts(solution),
        ("Settings", dict(method_facts(solution))["Settings"]),
        *data_facts_for_others(solution),
    ]
    more.append(Page("reading", "How the file was read", "", listing(facts)))
    template = brief.template if brief else b""
    macros = _macros(*_look(template))
    groups, tables = [*range(len(profile.numbers))[:_MOST_GROUPS], EVERYONE], ""
    colours = [solution.clusters[n].id if n >= 0 else n for n in profile.numbers[:_MOST_GROUPS]]
    for key, title in (("who", "Everything that describes"), ("formed", "Everything that formed")):
        questions = [
            q for q in profile.questions if q.held_back == (key == "who") and q.attribute.name != SALES
        ]
        if shown := _listed(questions):
            left_out = sum(len(one.main_lines) for one in questions) - sum(len(lines) for _, lines in shown)
            tables += str(
                macros.profile_table(key, f"{title} the segments", profile, groups, colours, shown, left_out)
            )
    return story_html(story._replace(appendix=[*story.appendix, *more]), template, tables)


def _listed(questions: list[Question]) -> list[tuple[Question, list[Line]]]:
    shown, room = [], _MOST_LINES
    for question in questions:
        if lines := question.main_lines[: min(room, _MOST_ANSWERS)]:
            shown.append((question, lines))
            room -= len(lines)
    return shown


def _shade(contrast: float) -> str:
    return faded(ABOVE if contrast > 0 else BELOW, min(0.5, abs(np.nan_to_num(contrast))))


def _look(template: bytes) -> tuple[tuple[str, ...], str]:
    if not template:
        return (), ""
    from rock._export.deck.template import Template  # The cards do without python-pptx.

    return Template(template).on_white()


@lru_cache(8)
def _macros(palette: tuple[str, ...] = (), font: str = "") -> Any:
    def colour(place: int) -> str:
        if place == INK:
            return "#12304a"
        return palette[place % len(palette)] if palette and place >= 0 else cluster_colour(place)

    def paint(place: int, opacity: float = 1) -> str:
        is_pale = place == GREY or 0 < len(palette) <= place
        return faded(colour(place), opacity * (0.55 if is_pale else 1))

    def is_dark(place: int, opacity: float) -> bool:
        return place != GREY and opacity * (255 - np.dot([*bytes.fromhex(colour(place)[1:])], LUMA)) > 120

    templates = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: isolated(value) if type(value) is str else value,
    )
    templates.filters |= {"shade": _shade, "shortened": shortened}
    templates.tests["bars"] = lambda body: isinstance(body, Bars)
    known = {"paint": paint, "is_dark": is_dark, "cell_text": cell_text, "base": BASE, "font": font}
    known["heading"] = f"color-mix(in srgb, {palette[0]} 55%, #000)" if palette else "#12304a"
    return templates.from_string(files(__package__).joinpath("report.html").read_text("utf-8"), known).module
