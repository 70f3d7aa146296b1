"""Draws a story as PowerPoint slides, whose text, tables and charts are all native."""

import copy
import io
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from importlib.resources import files
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup
from pptx.enum.chart import XL_CHART_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls

from rock._base.bidi import without_overrides
from rock._base.progress import report
from rock._export.deck.charts import LEGEND_SIZE, Chart, legend_height
from rock._export.deck.fitting import LINE, PADDING, Box, Font, Grid, grid, marked
from rock._export.deck.template import Paint, Template, placeholders
from rock._export.pages import Bars, Cell, Page, Panel, Story, Table

_SIZES = (14, 13, 12, 11, 10)
_TITLE, _HEADLINE, _LEAD, _FOOT, _GUTTER = 44, 24, 14, 10, 12
_TALLEST_ROW, _QUIET = 90, 0.72
_NOT_IN_XML = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


class Run(NamedTuple):
    text: str
    paint: Paint
    bold: bool = False


class Text(NamedTuple):
    """A paragraph."""

    runs: Sequence[Run]
    size: float
    before: float = 0
    align: str = "l"


def deck_bytes(story: Story, template: bytes = b"") -> bytes:
    deck, story = _Deck(Template(template)), _plain(story)
    deck.cover(deck.template.cover, story.title, f"{story.warning} {story.subtitle}".strip())
    for done, page in enumerate([*story.pages, *story.appendix]):
        report("Making slides", done / (len(story.pages) + len(story.appendix)))
        if done == len(story.pages):
            deck.cover(deck.template.divider, "Appendix")
        deck.page(page)
    facts = deck.template.file.core_properties
    facts.author = facts.last_modified_by = facts.comments = facts.subject = facts.keywords = ""
    facts.title, facts.created = story.title[:255], datetime.now(UTC)
    facts.modified = facts.created
    deck.template.file.save(file := io.BytesIO())
    return file.getvalue()


def check_template(content: bytes) -> None:
    """Raises `RockError` for a file that slides cannot be made from."""
    Template(content or b" ")


class _Deck:
    def __init__(self, template: Template) -> None:
        self.template, self._ink, self._quiet = template, template.ink, template.ink.faded(_QUIET)
        self._slide: Any = None
        macros = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
        macros.filters["emu"] = lambda points: round(points * template.unit)
        macros.filters["hundredths"] = self._hundredths
        known = {
            "ink": self._ink,
            "muted": template.muted,
            "padding": PADDING,
            "leading": LINE,
            "legend_size": LEGEND_SIZE,
        }
        known["namespaces"] = Markup(nsdecls("a", "c", "p", "r"))
        source = files(__package__).joinpath("shapes.xml").read_text(encoding="utf-8")
        self._shapes: Any = macros.from_string(source, known).module

    def cover(self, layout: Any, title: str, subtitle: str = "") -> None:
        self._begin(layout, ("", title), _TITLE, subtitle)

    def page(self, page: Page) -> None:
        room, stretch, shade = self.template.body, self.template.stretch, self.template.shade
        lead, foot = Font(_LEAD if room.width > 750 else _LEAD - 2, stretch), Font(_FOOT, stretch)
        said = " ".join(filter(None, [page.base, *page.notes]))
        notes = [Run(foot.clipped(said, room.width, room.height / 5), self._quiet)]
        if isinstance(page.body, Table) and page.body.is_shaded:
            notes[:0] = Run("■ ", shade(1)), Run("Above and ", self._quiet), Run("■ ", shade(-1))
            notes.insert(3, Run("below everyone. ", self._quiet))
        told = lead.clipped(page.lead, room.width, 3 * _LEAD * LINE)
        above = (lead.height(told, room.width) if told else 0) + _GUTTER
        below = foot.height("".join(run.text for run in notes), room.width)
        box = Box(room.left, room.top + above, room.width, room.height - above - below - _GUTTER)
        aside = (0.27 if page.panel.sections else 0.17) * box.width if page.panel else -_GUTTER
        main = box._replace(width=box.width - aside - _GUTTER)
        parts = list(self._parts(page.body, main))
        for number, (body, measures) in enumerate(parts, 1):
            count = f" ({number} of {len(parts)})" if len(parts) > 1 else ""
            self._begin(self.template.content, (page.subject, page.headline + count), _HEADLINE)
            self._slide.name = page.key + count
            self._text("Lead", room._replace(height=above), Text([Run(told, self._quiet)], lead.size))
            if measures:
                self._table(body.table if isinstance(body, Bars) else body, main, measures)
            if measures and isinstance(body, Bars):
                self._chart(body, main, measures, page.headline)
            if page.panel:
                left = box.width - aside if measures else 0
                self._panel(page.panel, box._replace(left=box.left + left, width=box.width - left))
            self._text(
                "Notes", room._replace(top=room.top + room.height - below, height=below), Text(notes, _FOOT)
            )

    def _begin(self, layout: Any, title: tuple[str, str], largest: int, subtitle: str = "") -> None:
        """A slide with its title. Placeholders that stay empty go, and the slide's number comes."""
        self._slide = slide = self.template.file.slides.add_slide(layout)
        heading = placeholders(layout, ("title", "ctrTitle"))[0]
        under = placeholders(layout, ("subTitle",)) or placeholders(layout, ("body", "obj"))
        self._fill(heading, *title, largest)
        if subtitle and under:
            self._fill(under[0], "", subtitle, 20)
        elif subtitle:
            box = self.template.box(heading)
            place = box._replace(top=box.top + box.height + _GUTTER, height=50)
            self._text("Subtitle", place, Text([Run(subtitle, self._ink)], _LEAD))
        for shape in [one for one in slide.placeholders if not (one.has_text_frame and one.text_frame.text)]:
            shape.element.getparent().remove(shape.element)
        # PowerPoint gives a new slide the footer only if its master says so.
        has_footer = layout.slide_master.element.xpath("p:hf[not(@ftr='0')]")
        kinds = ("sldNum", *["ftr"] * len(has_footer)) if layout is self.template.content else ()
        for shape in (one for one in placeholders(layout, kinds) if one.text_frame.text):
            element = copy.deepcopy(shape.element)
            element.xpath(".//p:cNvPr")[0].set("id", str(slide.shapes._next_shape_id))
            slide.shapes._spTree.append(element)

    def _fill(self, source: Any, subject: str, text: str, largest: int) -> None:
        """The placeholder for the layout's `source`. Where there is room, `subject` has a line of its own."""
        font, width, height = self.template.text_room(self._slide.slide_layout, source)
        sizes = [Font(size, font.stretch) for size in range(max(12, min(largest, round(font.size))), 10, -1)]
        choices = [
            [(subject, one), (text, Font(0.8 * one.size, font.stretch))] for one in sizes if one.size > 16
        ]
        choices = choices * bool(subject) + [
            [(f"{subject} – {text}" if subject else text, one)] for one in sizes
        ]
        for lines in choices:
            is_whole = all(own.longest_word(words) <= width for words, own in lines)
            if is_whole and sum(own.height(words, width) for words, own in lines) <= height:
                break
        # Some programs give all placeholders one index, so they are matched by their order.
        place = list(self._slide.slide_layout.iter_cloneable_placeholders()).index(source)
        paragraph = self._slide.shapes[place].text_frame.paragraphs[0]
        for place, (words, own) in enumerate(lines):
            if place:
                paragraph.add_line_break()
            run = paragraph.add_run()
            run.text = own.clipped(words, width, max(height, own.size * LINE))
            run.font.size, run.font.bold = 127 * self._hundredths(own.size), False if place else None
        for line_break in paragraph._p.xpath("a:br"):  # Else it keeps the layout's size, and its line too.
            line_break.get_or_add_rPr().set("sz", str(self._hundredths(lines[0][1].size)))

    def _hundredths(self, points: float) -> int:
        return int(points * self.template.unit / 1270 + 1e-6) * 10

    def _parts(self, body: Table | Bars, box: Box) -> Iterator[tuple[Table | Bars, Grid | None]]:
        """In the largest type that fits. What does not fit in the smallest is halved."""
        table = body.table if isinstance(body, Bars) else body
        if not table.rows:
            yield body, None
            return
        for size in _SIZES:
            found = self._measured(body, Font(size, self.template.stretch), box)
            if found.height <= box.height and not (found.is_too_wide or found.cuts_words):
                break
        if found.is_too_wide and isinstance(body, Table) and len(body.rows[0]) > 2:
            middle = len(body.rows[0]) // 2 + 1
            for part in (slice(1, middle), slice(middle, None)):
                headings, *rows = ([*row[:1], *row[part]] for row in (body.headings, *body.rows))
                yield from self._parts(Table(headings, rows), box)
        elif found.height > box.height and len(table.rows) > 1:
            middle = (len(table.rows) + 1) // 2
            for part in (slice(middle), slice(middle, None)):
                yield from self._parts(_rows_of(body, part), box)
        else:
            if table.headings and max(found.rows) * len(found.rows) <= box.height - found.heading:
                found = found._replace(rows=[max(found.rows)] * len(found.rows))
            spare = (box.height - found.height) / len(found.rows)
            most = _TALLEST_ROW if table.headings else 0
            heights = [min(row + spare, max(row + PADDING, most)) for row in found.rows]
            yield body, found._replace(rows=heights)

    def _measured(self, body: Table | Bars, font: Font, box: Box) -> Grid:
        if isinstance(body, Table):
            return grid(body, font, box.width)
        # In the smallest type the bars give way, which spares most tables a second slide.
        share = (0.48 if body.stacked else 0.66) + 0.1 * (font.size == _SIZES[-1])
        found = grid(body.table, font, share * box.width, fill=False)
        found.widths[-1] += _GUTTER
        width = box.width - sum(found.widths)
        top = font.bold.height(body.series[0].name, width) + PADDING
        if len(body.series) > 1:
            top = legend_height(body, width, font.stretch)
        bars = (1 if body.stacked else len(body.series) + 0.45) * min(font.size, 12) * 1.1
        return found._replace(
            heading=max(top, found.heading), rows=[max(bars, *found.rows)] * len(found.rows)
        )

    def _table(self, table: Table, box: Box, measures: Grid) -> None:
        def drawn(cell: Cell, column: int, height: float, *, is_heading: bool) -> tuple[Text, Paint | None]:
            is_bold = is_heading or cell.strong
            font = measures.font.bold if is_bold else measures.font
            text = font.clipped(marked(cell), measures.widths[column] - 2 * PADDING, height - PADDING)
            runs = [Run(text, self._ink, is_bold)]
            if cell.colour is not None:
                runs = [Run(text[:2], self.template.colour(cell.colour)), Run(text[2:], self._ink, is_bold)]
            align = "ctr" if table.has_figures(column) else "l"
            shade = self.template.shade(cell.contrast) if abs(cell.contrast) > 0.01 else None
            return Text(runs, font.size, align=align), shade

        headed = bool(table.headings)
        lines = zip([measures.heading, *measures.rows], [table.headings, *table.rows], strict=True)
        rows = [
            (height, [drawn(cell, at, height, is_heading=not number) for at, cell in enumerate(cells)])
            for number, (height, cells) in enumerate(lines)
            if cells
        ]
        top = box.top + (0 if headed else measures.heading)
        place = Box(box.left, top, sum(measures.widths), sum(height for height, _ in rows))
        self._add(self._shapes.table, place, measures.widths, rows, headed, "ctr")

    def _chart(self, bars: Bars, box: Box, measures: Grid, description: str) -> None:
        left, top = sum(measures.widths), measures.heading
        box = Box(box.left + left, box.top, box.width - left, measures.height)
        if len(bars.series) == 1:
            align = "ctr" if bars.span[0] < 0 else "l"
            name = Text([Run(bars.series[0].name, self._ink, True)], measures.font.size, align=align)
            self._text("Chart heading", box._replace(height=top - 2), name, "b")
            box, top = box._replace(top=box.top + top, height=box.height - top), 0
        abreast = 1 if bars.stacked else len(bars.series) + 0.45
        size = min(measures.font.size, 13 if bars.stacked else 14, int(measures.rows[0] / abreast / 1.1))
        chart = Chart(bars, box, top, measures.font._replace(size=size), self.template, self._shapes)
        lengths = (round(length * self.template.unit) for length in box)
        frame = self._slide.shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, *lengths, chart)
        frame.element.xpath(".//p:cNvPr")[0].attrib.update({"name": "Chart", "descr": description})

    def _panel(self, panel: Panel, box: Box) -> None:
        """If even the smallest type leaves no room, the longest section loses its last facts."""
        margin, sections = 12, [(heading, list(facts)) for heading, facts in panel.sections]
        width, ink = box.width - 2 * margin, self._ink
        for size in (16, 15, *_SIZES, *[_SIZES[-1]] * sum(len(facts) for _, facts in sections)):
            font = Font(size, self.template.stretch)
            texts = [Text([Run(panel.figure, ink, True)], 2.4 * size), Text([Run(panel.caption, ink)], size)]
            for heading, facts in sections:
                texts += [Text([Run(heading, ink, True)], size, size)] * bool(heading)
                for label, figure, beside in facts:
                    runs = [Run(font.clipped(label, width, box.height), ink)]
                    texts.append(Text(runs, size - 2 * (size > 11), 0.6 * size))
                    texts += [Text([Run(f"{figure} ", ink, True), Run(beside, self._quiet)], size)] * bool(
                        figure
                    )
            heights = (
                one.before
                + font._replace(size=one.size).bold.height("".join(r.text for r in one.runs), width)
                for one in texts
            )
            if sum(heights) <= box.height - 2 * margin:
                break
            if size == _SIZES[-1]:
                del max((facts for _, facts in sections), key=len, default=[])[-1:]
        shade = self.template.colour(panel.colour).faded(0.14)
        self._add(self._shapes.text_box, "Panel", box, texts, "t", shade, margin)

    def _text(self, name: str, box: Box, text: Text, anchor: str = "t") -> None:
        if any(run.text for run in text.runs):
            self._add(self._shapes.text_box, name, box, [text], anchor, None, 0)

    def _add(self, macro: Any, *arguments: Any) -> None:
        shapes = self._slide.shapes
        shapes._spTree.append(parse_xml(str(macro(shapes._next_shape_id, *arguments))))


def _rows_of(body: Table | Bars, part: slice) -> Table | Bars:
    if isinstance(body, Table):
        return body._replace(rows=body.rows[part])
    series = [
        one._replace(
            values=one.values[part],
            texts=one.texts[part],
            colours=one.colours[part] if len(one.colours) > 1 else one.colours,
            intervals=one.intervals[part],
        )
        for one in body.series
    ]
    return body._replace(table=body.table._replace(rows=body.table.rows[part]), series=series, axis=body.span)


def _plain(value: Any) -> Any:
    """With all its text on one line, and without the characters that XML cannot hold."""
    if isinstance(value, str):
        return _NOT_IN_XML.sub(" ", without_overrides(value))
    if isinstance(value, list | tuple):
        return getattr(value, "_make", list)(map(_plain, value))
    return value
