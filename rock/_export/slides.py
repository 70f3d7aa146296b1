"""An editable PowerPoint file: sizes, each cluster, who they are, why this k, and the method."""

from collections.abc import Iterable, Sequence

import numpy as np

from rock._analysis.by_k import ByK
from rock._analysis.profile_table import NOT_TESTED, TESTED
from rock._analysis.questions import EVERYONE, Line, Question
from rock._analysis.short_labels import brief
from rock._base.progress import report
from rock._base.wording import counted, percent, quoted
from rock._export.deck import BODY, Cell, Deck, Series
from rock._export.facts import method_story
from rock._export.spreadsheets import number_format
from rock._export.story import (
    K_TABLE_KEY,
    MOST_PORTRAITS,
    Figure,
    Portrait,
    Story,
    cell_text,
    sales_title,
    shade,
    size_text,
    story_of,
)
from rock._plots.style import ACCENT
from rock._solution.solution import Solution

_EVERYONE_COLOUR = "#BDBDBD"
_MOST_GROUPS = 14  # On one slide.
_MOST_WHO_SLIDES, _MOST_ANSWERS = 10, 7
_LONGEST_NAME, _LONGEST_TITLE, _LONGEST_ANSWER = 80, 150, 40
# Light enough for dark figures on them. A scale runs from orange to blue.
_ANSWER_COLOURS = ("#88CCEE", "#EECC66", "#99DDBB", "#EE99AA", "#BBAADD", "#CCDD88", "#DDDDDD")
_SCALE_CONTRAST = 0.6


def slides_bytes(solution: Solution, second_opinions: Sequence[str] = ()) -> bytes:
    story = story_of(solution)
    deck = Deck(story.title, [story.verdict.heading, story.base])
    _sizes(deck, story)
    lead = ""
    if commercial := story.profile.commercial:
        if sales := story.profile.sales:
            figures = [(line.label, line) for line in sales.lines]
            _table(deck, story, sales_title(story.profile), figures, commercial.reconciliation)
        lead = f"Each category's share of {commercial.bought.basis}, as an index. Everyone is 100."
    if solution.n_clusters > 1 and story.differences:
        _table(
            deck,
            story,
            "What sets the clusters apart",
            [(one.label, one.line) for one in story.differences],
            NOT_TESTED,
            lead,
        )
    for portrait in story.portraits:
        report("Making slides", portrait.group / len(story.profile.headings))
        _portrait(deck, story, portrait)
    for question in story.who[:_MOST_WHO_SLIDES]:
        _who(deck, story, question)
    _why_this_k(deck, story.by_k, solution.n_clusters)
    facts = method_story(solution, second_opinions)
    if pooling := story.profile.pooling_note:
        facts.append(("Privacy", pooling))
    if (unshown := len(story.who) - _MOST_WHO_SLIDES) > 0:
        facts.append(("Not shown", f"{counted(unshown, 'more held-back column')}. The report has them all."))
    lines = [[Cell(topic), Cell(detail)] for topic, detail in facts]
    deck.add("How the clusters were found").table(
        lines, BODY._replace(top=1.3, height=5.8), 0.16, headed=False
    )
    return deck.to_bytes()


def _parts(story: Story) -> list[list[Portrait]]:
    """As many clusters as one slide has room for, in parts of about equal length."""
    places = np.array_split(np.arange(len(story.portraits)), -(-len(story.portraits) // _MOST_GROUPS))
    return [[story.portraits[place] for place in part] for part in places]


def _called(story: Story, group: int, bases: np.ndarray | None = None) -> str:
    base = (story.profile.sizes if bases is None else bases)[group]
    return f"{brief(story.profile.headings[group], _LONGEST_NAME)} (n\u00a0=\u00a0{base:,})"


def _formats(texts: Iterable[str]) -> list[str]:
    """The number formats under which a chart writes these shares as the text beside it does."""
    bounds = {"<0.1%": '[<0.001]"<0.1%";0.0%', ">99.9%": '[>0.999]">99.9%";0.0%'}
    decimals = ((text, len(text.removesuffix("%").partition(".")[2])) for text in texts)
    return [bounds.get(text, f"0.{'0' * places}%" if places else "0%") for text, places in decimals]


def _sizes(deck: Deck, story: Story) -> None:
    clusters = sum(number >= 0 for number in story.profile.numbers)
    foot = (
        f"The slides show the {MOST_PORTRAITS} largest of {clusters:,} clusters."
        if clusters > MOST_PORTRAITS
        else ""
    )
    left, right = BODY.split(0.68)
    for part in _parts(story):
        slide, groups = deck.add("How large the clusters are", story.base, foot), [one.group for one in part]
        figures = story.profile.shares[groups]
        shares = Series("Share", figures, [one.colour for one in part], _formats(map(percent, figures)))
        slide.bars([_called(story, group) for group in groups], [shares], left, "0%")
        slide.text([story.verdict.headline, *story.cautions], right, 16)


def _table(
    deck: Deck,
    story: Story,
    title: str,
    figures: Sequence[tuple[str, Line]],
    foot: str,
    lead: str = "",
    bases: np.ndarray | None = None,
) -> None:
    """Clusters run down the table, since their names are long and their number varies."""
    for part in _parts(story):
        lines = [[Cell(""), *(Cell(label) for label, _ in figures)]]
        for group in (*(one.group for one in part), EVERYONE):
            cells = (Cell(cell_text(line, group), shade(line.contrast[group])) for _, line in figures)
            lines.append([Cell(_called(story, group, bases)), *cells])
        slide = deck.add(title, lead or "Blue is higher than everyone, and orange lower.", foot)
        slide.table(lines, BODY, max(0.28, 1 - 0.15 * len(figures)))


def _portrait(deck: Deck, story: Story, portrait: Portrait) -> None:
    commercial = story.profile.commercial
    foot = f"Bars are shares of {commercial.bought.basis}." if commercial else story.profile.notes[0]
    slide = deck.add(portrait.name, size_text(story.profile, portrait.group), foot)
    left, right = BODY.split(0.38)
    slide.text(portrait.description.sentences, left if portrait.bars else BODY, 16, bullets=True)
    if portrait.bars:
        lines = [bar.line for bar in portrait.bars]
        own = ("This cluster" if portrait.number >= 0 else portrait.name, portrait.group, portrait.colour)
        series = [
            Series(
                name, [one.figures[at] for one in lines], [colour], _formats(one.text(at) for one in lines)
            )
            for name, at, colour in (own, ("Everyone", EVERYONE, _EVERYONE_COLOUR))
        ]
        slide.bars([bar.label for bar in portrait.bars], series, right, "0.0%" if commercial else "0%")


def _who(deck: Deck, story: Story, question: Question) -> None:
    title = f"Who they are: {brief(question.title, _LONGEST_TITLE)}"
    answers = [line for line in question.lines if line.statistic == "share"]
    mean = question.line("mean") if question.attribute.is_number else None
    if mean is None and (question.attribute.is_set or not 1 < len(answers) <= _MOST_ANSWERS):
        lines = sorted(question.main_lines, key=lambda line: -np.nanmax(np.abs(line.contrast), initial=0))
        lead = f"The {_MOST_ANSWERS} answers that differ most." if len(lines) > _MOST_ANSWERS else ""
        _table(
            deck,
            story,
            title,
            [(Figure(question, line).answer, line) for line in lines[:_MOST_ANSWERS]],
            TESTED,
            lead,
            question.bases,
        )
        return
    left, right = BODY.split(0.72)
    for part in _parts(story):
        groups = [*(one.group for one in part), EVERYONE]
        labels = [_called(story, group, question.bases) for group in groups]
        slide = deck.add(title, "This was held back, and had no part in the clustering.", TESTED)
        if mean is None:
            colours = _answer_colours(question, answers)
            series = [
                Series(
                    brief(one.label, _LONGEST_ANSWER),
                    one.figures[groups],
                    [colour],
                    ["0.0%" if 0.99 < share < 1 else "0%" for share in one.figures[groups]],
                )
                for one, colour in zip(answers, colours, strict=False)
            ]
            slide.bars(labels, series, left, "0%", stacked=True)
        else:
            means = Series(
                mean.label, mean.figures[groups], [*(one.colour for one in part), _EVERYONE_COLOUR]
            )
            slide.bars(labels, [means], left, number_format(mean.decimals))
        marked = [text for one in part if (text := _marked(one, [mean] if mean else answers))]
        slide.text(marked or ["No cluster differs clearly from the others."], right, 14)


def _answer_colours(question: Question, answers: list[Line]) -> list[str]:
    order = question.attribute.order
    if not order:
        return list(_ANSWER_COLOURS)
    contrasts = dict(zip(order, np.linspace(-_SCALE_CONTRAST, _SCALE_CONTRAST, len(order)), strict=True))
    # A scale's middle would be white.
    return [
        shade(contrasts[line.label]) if contrasts.get(line.label) else _ANSWER_COLOURS[-1] for line in answers
    ]


def _marked(portrait: Portrait, lines: list[Line]) -> str:
    """A cluster's widest difference that passes the test, with a rise before a fall."""
    group = portrait.group
    if not (marked := [line for line in lines if line.marks[group]]):
        return ""
    line = max(marked, key=lambda line: (line.marks[group], abs(line.contrast[group])))
    name, answer = brief(portrait.name, _LONGEST_NAME), brief(line.label, _LONGEST_ANSWER)
    return f"{name} – {quoted(answer) if line.is_share else answer}: {cell_text(line, group)}"


def _why_this_k(deck: Deck, by_k: ByK, n_clusters: int) -> None:
    table, shown = by_k.table, by_k.readable()
    slide = deck.add(f"Why {counted(n_clusters, 'cluster')}", "", K_TABLE_KEY)
    slide.text([by_k.reason], BODY._replace(top=1.15, height=0.8), 16)
    left, right = BODY._replace(top=2.05, height=4.6).split(0.33)
    chosen = (table["k"] == n_clusters).tolist()
    fit = Series("Fit", table["fit"].to_numpy(), [ACCENT if own else _EVERYONE_COLOUR for own in chosen])
    slide.bars([f"Fit at k {k}" for k in table["k"]], [fit], left, "0.00")
    lines = [[Cell(str(heading)) for heading in shown.columns]]
    for own, cells in zip(chosen, shown.itertuples(index=False), strict=True):
        lines.append([Cell(str(cell), shade(0.2) if own else None) for cell in cells])
    slide.table(lines, right, 0.21)
