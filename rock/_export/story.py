"""The story of a result, for the slides, the report and the cards. Its figures are the profile table's."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, chain, zip_longest
from statistics import median_high

import numpy as np

from rock._analysis.commercial import INDICES
from rock._analysis.describing import remarks
from rock._analysis.gaps import Gap, gap_of, gaps_of, title_of, who_of
from rock._analysis.naming import names_of
from rock._analysis.pooling import POOLED, for_others
from rock._analysis.profile_table import MARKS, profile_of
from rock._analysis.questions import EVERYONE, Line, Question
from rock._analysis.short_labels import brief as shortened
from rock._analysis.verdict import verdict
from rock._base.bidi import isolated
from rock._base.wording import counted, fixed, named, percent
from rock._export.appendix import appendix
from rock._export.describing import describing, differs
from rock._export.facts import row_noun
from rock._export.pages import GREY, INK, Bars, Brief, Cell, Fact, Page, Panel, Series, Story, Table
from rock._solution.solution import Solution

MOST_SEGMENTS = 30

_GAPS, _MOST_ABREAST, _DIVIDING, _IN_PANEL = 8, 6, 10, 4
_MOST_IN_ORDER, _MOST_UNORDERED = 8, 5  # Of answers whose shades a reader can tell apart.
_LETTERS_ABREAST = 72
_SMALL_BASE, _ALIKE_BASES = 30, 0.8
_LONGEST_NAME, _LONGEST_TITLE, _LONGEST_ANSWER, _LONGEST_IN_HEADLINE = 60, 150, 40, 110
_AS_EVERYONE = 0.03
_READING = {
    "separate": "The data holds distinct groups, with few in between.",
    "Partly separate groups": "Only some of the segments are distinct groups. Others shade into each other.",
    "continuum": "The segments shade into each other, so read them as tendencies.",
    "Slices that do not repeat": "Another sample would be divided differently, so the borders are loose.",
    "none": "These segments are not natural groups, so do not build on them.",
}
MARKED = "▲ and ▼ mark a significant difference from the rest."
_NOT_TESTED = "This helped to form the segments, so it is not tested."
_TESTED = "Tests are at the 5% level, and allow for their number."


def story_of(solution: Solution, brief: Brief | None = None, second_opinions: Sequence[str] = ()) -> Story:
    """For others, so it gives no single person away."""
    brief, shown = brief or Brief(), for_others(solution)
    teller, judged = Teller(shown, brief.describe_by), verdict(solution, names_of(shown))
    reading = _READING.get(judged.heading, _READING[judged.kind])
    pages = [
        teller.glance(reading + " The appendix has cautions." * bool(judged.cautions)),
        teller.divides(),
        teller.worth(),
        *(teller.portrait(number, judged.artefacts.get(number, "")) for number in teller.segments),
        *map(teller.who, teller.columns),
    ]
    rows, in_file = len(solution.dataset), solution.file_contingency.rows
    base = counted(rows, teller.noun)
    return Story(
        brief.title.strip() or default_title(solution),
        f"Based on a sample of {base}, of {in_file:,} in the file" if in_file > rows else f"Based on {base}",
        list(filter(None, pages)),
        appendix(solution, judged, teller.profile.pooling_note, second_opinions),
        f"{judged.heading}. {_READING['none']}" if judged.kind == "none" else "",
    )


def default_title(solution: Solution) -> str:
    return f"{_in_words(solution.n_clusters, 'segment').capitalize()} of {row_noun(solution)}s"


class Teller:
    """Makes the pages. A group is a place in the profile table, which for a segment is its number."""

    def __init__(self, solution: Solution, describe_by: Sequence[str] = ()) -> None:
        self.solution, self.profile, self.noun = solution, profile_of(solution), row_noun(solution)
        columns = describing(solution, describe_by)
        # Beside columns that tell segments apart, a proposed one that does not gets only a footnote.
        asked = describe_by or [str(solution.dataset.settings.class_column)]
        keeps_all = not any(map(differs, columns))
        self.columns = [
            one
            for one in columns
            if keeps_all or one.attribute.name in asked or not one.held_back or differs(one)
        ]
        self._alike = [title_of(solution, one) for one in columns if one not in self.columns]
        self.segments = list(range(min(solution.n_clusters, MOST_SEGMENTS)))
        self._has_money = bool(self.profile.commercial and self.profile.commercial.revenue is not None)
        self._by_spend = bool(self.profile.commercial and self.profile.commercial.is_told_by_spend)
        self._outliers = [solution.n_clusters] * (-1 in self.profile.numbers)

    def glance(self, reading: str) -> Page:
        profile, groups, count = self.profile, self.segments + self._outliers, self.solution.n_clusters
        columns = [[Cell("Segment"), *(self._cell(group, strong=True) for group in groups)]]
        if len(groups) <= _MOST_ABREAST:
            columns.append([Cell("What marks it out"), *(Cell(self._summary(group)) for group in groups)])
        columns.append([Cell("Base"), *(Cell(f"{profile.sizes[group]:,}") for group in groups)])
        headings, *rows = zip(*columns, strict=True)
        shares = profile.shares[groups].tolist()
        colours = list(map(self._colour, groups))
        series = Series(f"Share of {self.noun}s", shares, list(map(percent, shares)), colours)
        headline = f"None of the {self.noun}s falls into a segment"
        if count:
            largest = max(self.segments, key=shares.__getitem__)
            of = f"The largest of {_in_words(count, 'segment')}" if count > 1 else "The only segment"
            of = "The largest segment shown" if count > MOST_SEGMENTS else of
            headline = f"{of}, {self._name(largest)}, holds {series.texts[largest]} of {self.noun}s"
        more = [f"These are the first {MOST_SEGMENTS} segments."] * (count > MOST_SEGMENTS)
        more += [f"No segment differs clearly on {named(self._alike, 6)}."] if self._alike else []
        body = Bars(Table(headings, rows), [series])
        return Page("glance", headline, "The segments at a glance", body, self._base(), [reading, *more])

    def divides(self) -> Page | None:
        """Each segment's strongest gaps in turn, for as many as there is room."""
        gaps: dict[object, Gap] = {}
        for gap in filter(None, chain(*zip_longest(*map(self._gaps, self.segments)))):
            gaps.setdefault(gap.line if gap.question.attribute.is_set else gap.question, gap)
        if len(self.segments) < 2 or not gaps:
            return None
        room = self._room([gap.label for gap in gaps.values()])
        chosen = sorted(list(gaps.values())[:room], key=lambda gap: -self._range(gap.line))
        (unit, labels), widest = self._labelled(chosen), chosen[0].line
        lead = f"What divides the segments: {unit}" + ", and in brackets the % who buy it" * self._by_spend
        lines = zip(labels, chosen, strict=True)
        table = self._heat(
            [(label, gap.line, gap.beside if self._by_spend else None) for label, gap in lines]
        )
        low, high = (
            widest.text(int(at(widest.figures[self.segments]))) for at in (np.nanargmin, np.nanargmax)
        )
        headline = f"The segments differ most on {_quoted(labels[0])}: from {low} to {high}"
        return Page("divides", headline, lead, table, self._base([gap.question for gap in chosen]))

    def worth(self) -> Page | None:
        if not self._sales or not (commercial := self.profile.commercial) or not self.segments:
            return None
        size, first, *_ = self._sales
        lead = "When they last came" if commercial.bought.trips is None else "How often they come"
        headline = self._standing_out(first.label, first)
        if self._has_money:
            lead, revenue = "What each segment is worth", first.label.removeprefix("Share of ")
            best = max(self.segments, key=lambda group: np.nan_to_num(first.contrast[group], nan=-1))
            headline = (
                f"{self._name(best)} holds {size.text(best)} of {self.noun}s "
                f"and brings {first.text(best)} of {revenue}"
            )
        lead += f", in {commercial.bought.currency}" if commercial.bought.currency else ""
        table = self._heat([(line.label, line, None) for line in self._sales], is_of_all=True)
        return Page("sales", headline, lead, table, self._base(), [commercial.reconciliation])

    def portrait(self, number: int, artefact: str = "", most: int = _GAPS) -> Page:
        """Of any cluster, with -1 for the outliers."""
        profile, group = self.profile, number % (self.solution.n_clusters + 1)
        gaps, size, colour = self._gaps(group, most), int(profile.sizes[group]), self._colour(group)
        headline, gaps = self._finding(gaps), sorted(gaps, key=lambda gap: -_points(gap)[0])
        usual = median_high([gap.base for gap in gaps] or [size])
        usual = size if usual >= _ALIKE_BASES * size else usual
        unit, labels = self._labelled(gaps)
        unit += f" (about {usual:,})" * (usual < size)
        beside = [Cell("Buy it" if self._by_spend else "Of their spend")] * any(gap.beside for gap in gaps)
        rows = [
            [
                Cell(
                    label + f" (n\u00a0=\u00a0{gap.base:,})" * (abs(gap.base / usual - 1) > 1 - _ALIKE_BASES)
                ),
                Cell(gap.line.text(group), strong=True),
                Cell(gap.line.text(EVERYONE)),
                *(Cell(gap.beside.text(group) if gap.beside else "") for _ in beside),
            ]
            for label, gap in zip(labels, gaps, strict=True)
        ]
        values, texts = zip(*map(_points, gaps), strict=True) if gaps else ((), ())
        series = Series("Gap, in points", values, texts, [colour if value > 0 else GREY for value in values])
        body = Bars(
            Table([Cell(unit), Cell("Segment"), Cell("Everyone"), *beside], rows), [series], axis=self._axis
        )
        sections: dict[str, Sequence[Fact | None]] = {
            "What they are worth" if self._has_money else "Their visits": self._worth_of(group),
            "Who they are": [self._who_of(number, question) for question in self.columns][:_IN_PANEL],
            "": list(map(Fact, remarks(self.solution, number))),
        }
        told = [(title, facts) for title, found in sections.items() if (facts := list(filter(None, found)))]
        panel = Panel(colour, percent(profile.shares[group]), f"of {self.noun}s", told)
        base = f"Base: {counted(size, self.noun)} of {profile.sizes[EVERYONE]:,}"
        base += "; shares are weighted" * profile.weighted + "; the base is small" * (usual < _SMALL_BASE)
        notes = [f"This segment mostly reflects {artefact}."] * bool(artefact)
        notes += [MARKED] * any(fact.figure.endswith(("▲", "▼")) for _, facts in told for fact in facts)
        notes += ["“Buy it” is the share of the segment who bought any."] * (self._by_spend and bool(beside))
        notes += self._leading_items(group) * len(beside)
        name = self._heading(group)
        return Page(f"cluster{number}", headline, "", body, f"{base}.", notes, panel, name)

    def who(self, question: Question) -> Page | None:
        """Few answers are stacked bars. Of many, a table has those that differ most."""
        every = [line for line in question.lines if line.statistic == "share"]
        means = [line for line in question.lines if line.statistic == "mean" and question.attribute.is_number]
        most = _MOST_IN_ORDER if question.attribute.order else _MOST_UNORDERED
        is_whole = not question.attribute.is_set and 1 < len(every) <= most
        widest = sorted(every, key=lambda line: -self.profile.spread(line))
        widest = widest[: self._room([line.label for line in widest]) - len(means)]
        answers = [line for line in every if is_whole or line in widest]
        told = [one for one in (*means, *answers) if one.label != POOLED and self._range(one) >= 0]
        if not told:
            return None
        title = isolated(title_of(self.solution, question)).rstrip(":")
        title += "" if title.endswith("?") else ":"
        headline, leading = f"{title} no segment differs clearly from the rest", means
        # A top box or a scale's mean can differ where no single answer does.
        summaries = sorted(question.told_lines, key=lambda line: not line.is_share)
        if clear := self._differing(question, told) or self._differing(question, summaries)[:1]:
            line = clear[0] if clear[0] in means else max(clear, key=self._range)
            subject = _quoted(_column(line)) if line.is_share else f"the {_column(line).lower()}"
            headline, leading = (
                self._standing_out(f"{title} {subject}", line),
                [*dict.fromkeys([*means, line])],
            )
        rows = [(shortened(one.label, _LONGEST_NAME), one, None) for one in leading if one not in answers]
        rows += [(shortened(one.label, _LONGEST_NAME), one, None) for one in answers]
        body = self._stacked(question, answers, leading) if is_whole else self._heat(rows)
        lead = f"Who they are: {shortened(question.title, _LONGEST_TITLE)}"
        lead += " (the answers that differ most)" * (len(answers) < len(every))
        notes = [MARKED] * bool(clear) + [_TESTED] if question.held_back else [_NOT_TESTED]
        return Page(f"who-{question.attribute.name}", headline, lead, body, self._base([question]), notes)

    def _differing(self, question: Question, lines: Sequence[Line]) -> list[Line]:
        passed = (one for one in lines if one.marks[self.segments].any() or not question.held_back)
        return [one for one in passed if self._range(one) > 0]

    def _stacked(self, question: Question, answers: Sequence[Line], leading: Sequence[Line]) -> Bars:
        """`leading` lines have columns too, since a thin bar has no room for its figure."""
        groups, order = [*self.segments, EVERYONE], question.attribute.order
        columns = [[Cell(""), *(self._cell(group) for group in groups)]]
        for line in leading:
            columns.append([Cell(_column(line)), *(Cell(cell_text(line, group)) for group in groups)])
        if (question.bases[groups] < _ALIKE_BASES * self.profile.sizes[groups]).any():
            columns.append([Cell("Base"), *(Cell(f"{base:,}") for base in question.bases[groups])])
        if not order and not question.attribute.listed:
            answers = sorted(answers, key=lambda line: (line.label == POOLED, -line.figures[EVERYONE]))
        series = []
        for line in answers:
            is_aside = line.label not in order if order else line.label == POOLED
            colours, name = [GREY if is_aside else INK], _column(line)
            series.append(Series(name, line.figures[groups].tolist(), list(map(line.text, groups)), colours))
        headings, *rows = zip(*columns, strict=True)
        return Bars(Table(headings, rows), series, stacked=True, ordered=True)

    def _heat(self, lines: Sequence[tuple[str, Line, Line | None]], *, is_of_all: bool = False) -> Table:
        """Each line has a label, and may have its reach. Many segments run down the table."""
        groups = [*self.segments, *self._outliers * is_of_all, EVERYONE]
        cells: list[Sequence[Cell]] = [[Cell(""), *map(self._cell, groups)]]
        for label, line, reach in lines:
            # Shares of spend differ by a few points, so they are shaded by their ratio to everyone's.
            indices = self.profile.question(INDICES).lines if reach else ()
            shades = np.nan_to_num(next((one for one in indices if one.label == line.label), line).contrast)
            texts = (
                cell_text(line, group) + (f" ({reach.text(group)})" if reach else "") for group in groups
            )
            cells.append([Cell(label), *map(Cell, texts, shades[groups].tolist())])
        if is_of_all or len(self.segments) > _MOST_ABREAST:
            cells = list(zip(*cells, strict=True))
        return Table(cells[0], cells[1:])

    def _room(self, labels: Sequence[str]) -> int:
        """How many of these lines a heat map takes. A column's heading has three lines of whole words."""
        if len(self.segments) <= _MOST_ABREAST:
            return _DIVIDING
        words = ((label, re.findall(r"[^\s\u2e80-\u9fff]+", label)) for label in labels[:_MOST_ABREAST])
        widths = accumulate(max(10, _width(label) // 3, *map(len, own)) for label, own in words)
        return max(2, sum(width <= _LETTERS_ABREAST for width in widths))

    def _range(self, line: Line) -> float:
        """Between the segments. Negative if none has a figure."""
        figures = line.figures[self.segments]
        return float(np.ptp(known)) if len(known := figures[~np.isnan(figures)]) else -1

    def _standing_out(self, subject: str, line: Line) -> str:
        """In the segment that is furthest above everyone, unless only one below passed the test."""
        gaps = np.nan_to_num(line.figures - line.figures[EVERYONE])
        group = max(self.segments, key=lambda at: (abs(line.marks[at]), gaps[at] > 0, abs(gaps[at])))
        name = (
            self._name(group)
            if _width(subject + self._name(group)) <= _LONGEST_IN_HEADLINE
            else "one segment"
        )
        return f"{subject} is {line.text(group)} in {name}, against {line.text(EVERYONE)} overall"

    @cached_property
    def _sales(self) -> list[Line]:
        """Large sums lose their cents."""
        lines = self.profile.sales.lines if self.profile.sales else ()
        return [replace(one, places=0) if abs(one.figures[EVERYONE]) >= 100 else one for one in lines]

    @cached_property
    def _axis(self) -> list[float]:
        """One scale for all portraits. Shares of spend differ too much in size for that."""
        return [] if self._by_spend else [_points(gap)[0] for one in self.segments for gap in self._gaps(one)]

    def _gaps(self, group: int, most: int = _GAPS) -> list[Gap]:
        return [
            gap for gap in gaps_of(self.solution, self.profile.numbers[group], most) if not np.isnan(gap.gap)
        ]

    def _finding(self, gaps: Sequence[Gap]) -> str:
        """It bears out the name. What a segment has says more than what it lacks."""
        if not gaps:
            return "Nothing that can be told sets it apart"
        gap = max(gaps[:3], key=lambda one: (one.is_named, max(one.gap, -one.gap / 2)))
        own = gap.line.text(gap.group)
        own = f"Only {own}" if 0 < gap.own < min(0.5, gap.everyone) else own
        return f"{own} {gap.claim}, against {gap.line.text(EVERYONE)} overall"

    def _summary(self, group: int) -> str:
        return "They fit no segment" if self.profile.numbers[group] < 0 else self._finding(self._gaps(group))

    def _labelled(self, gaps: Sequence[Gap]) -> tuple[str, list[str]]:
        """The unit and the labels. The answer that is counted stands in the one, or else in the others."""
        if len({gap.answer for gap in gaps}) == 1 and (answer := gaps[0].answer):
            return f"% who {answer if answer == 'agree' else f'say “{answer}”'}", [gap.label for gap in gaps]
        unit = gaps[0].unit if len({gap.unit for gap in gaps}) == 1 else "of those who answered"
        unit = unit if self.noun == "respondent" else unit.replace("who answered", "with a value")
        return f"% {unit}" if unit.startswith("of ") else f"% who {unit}", [gap.full_label for gap in gaps]

    def _worth_of(self, group: int) -> list[Fact]:
        known = [
            line for line in self._sales[1:] if line.statistic != "sum" and not np.isnan(line.figures[group])
        ]
        return [_fact(line.label, line, group, is_compared=not line.is_share) for line in known]

    def _who_of(self, number: int, question: Question) -> Fact | None:
        """An answer that stands out if it passes the test, or else the commonest: chance is no finding."""
        group, solution = number % (self.solution.n_clusters + 1), self.solution
        if not (found := who_of(solution, number, [question.attribute.name])):
            return None
        line = found[0].line
        if question.attribute.is_number:
            line = question.line("mean") or line
        elif found[0].mark <= 0 and (question.held_back or found[0].gap < 0.05):
            answers = [one for one in question.lines if one.statistic == "share" and one.label != POOLED]
            line = max(answers, key=lambda one: np.nan_to_num(one.figures[group]), default=line)
            if abs(line.contrast[group]) < _AS_EVERYONE:
                return Fact(f"{title_of(solution, question).rstrip(':')}: much like everyone")
        label = (
            gap_of(solution, question, line, group).full_label
            if line.is_share
            else f"{title_of(solution, question)}, on average"
        )
        return None if np.isnan(line.figures[group]) else _fact(label, line, group)

    def _leading_items(self, group: int) -> list[str]:
        if not (commercial := self.profile.commercial):
            return []
        leading = ((at, commercial.drill_down(group, at)) for at, _ in commercial.standing_out(group, 2))
        return [f"{isolated(commercial.category(at))}:{items}" for at, items in leading if items]

    def _base(self, questions: Sequence[Question] = ()) -> str:
        size, dataset = int(self.profile.sizes[EVERYONE]), self.solution.dataset
        bases = sorted({int(question.bases[EVERYONE]) for question in questions} or {size})
        base = f"Base: {counted(size, self.noun)}"
        base += f" of {len(dataset.whole):,} in the file" * bool(dataset.filters)
        if bases != [size]:
            base += f", of whom {' to '.join(f'{n:,}' for n in sorted({bases[0], bases[-1]}))} answered"
        return base + ("; shares are weighted." if self.profile.weighted else ".")

    def _name(self, group: int) -> str:
        return _quoted(self._heading(group))

    def _heading(self, group: int) -> str:
        return (
            "Unassigned"
            if group in self._outliers
            else shortened(self.profile.headings[group], _LONGEST_NAME)
        )

    def _colour(self, group: int) -> int:
        return self.solution.clusters[group].id if 0 <= group < self.solution.n_clusters else GREY

    def _cell(self, group: int, *, strong: bool = False) -> Cell:
        name = self._heading(group)
        return Cell(name, strong=True) if group == EVERYONE else Cell(name, 0, self._colour(group), strong)


def cell_text(line: Line, group: int) -> str:
    return f"{line.text(group)}\u00a0{MARKS[line.marks[group]]}".strip()


def _column(line: Line) -> str:
    """A scale's mean keeps its range, as in ``Average (1 to 5)``."""
    return shortened(line.label, _LONGEST_ANSWER) if line.is_share else line.label.replace("Mean", "Average")


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(letter) == "W") for letter in text)


def _quoted(text: str) -> str:
    return f"“{isolated(text).translate({ord('“'): '‘', ord('”'): '’'})}”"


def _fact(label: str, line: Line, group: int, *, is_compared: bool = True) -> Fact:
    return Fact(label, cell_text(line, group), f"vs {line.text(EVERYONE)} overall" * is_compared)


def _points(gap: Gap) -> tuple[float, str]:
    """The difference of the two shares as they are written, so that a reader's own subtraction agrees."""
    own, usual = (float(re.sub(r"[^\d.-]", "", gap.line.text(group))) for group in (gap.group, EVERYONE))
    places = gap.line.places or int(abs(own - usual) < 1)
    points = float(fixed(own - usual, places).replace(",", ""))
    return points, f"{'+' if points > 0 else '−' if points else ''}{fixed(abs(points), places)}"


def _in_words(count: int, noun: str) -> str:
    words = "no one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
    return (
        counted(count, noun).replace(str(count), words[count]) if count < len(words) else counted(count, noun)
    )
