"""Waves as the pages of a story for others, and as the analyst's workbook and rows."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, zip_longest
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from rock._analysis.pooling import for_others
from rock._analysis.short_labels import brief
from rock._analysis.significance import LEVEL
from rock._base.errors import RockError
from rock._base.messages import unnamed, worded
from rock._base.wording import counted, fixed, percent
from rock._data.counts import FEWEST_PEOPLE
from rock._data.dataset import Dataset
from rock._data.filters import Base
from rock._export.pages import GREY, Bars, Brief, Cell, Page, Series, Story, Table
from rock._export.rows import labelled_lines, write_csv
from rock._io.names import distinct_names
from rock._tracking.changes import points, told_items
from rock._tracking.checks import all_items
from rock._tracking.comparing import Comparison
from rock._tracking.holding import COMES_BACK, POOR_SHARE
from rock._tracking.matching import NEW, REWORDED, SAME
from rock._tracking.reading import Reader, excluded_by
from rock._tracking.tracking import STUDY, Tracked
from rock._tracking.wave import stem

TESTS = "▲ and ▼ mark the changes that are significant."
_SIGNIFICANT = "Tests are at 5% on the effective bases, and corrected for their number."
ON_HOLDING = (
    f"Untypical people have answers that are rarer in their segment than those of {percent(1 - POOR_SHARE)} "
    "of its members in the study. The overlap is with the best match when the new rows are segmented from "
    f"scratch. From {COMES_BACK}, a segment is clear."
)

_WAVES_ON_A_PAGE, _MOST_SEGMENTS, _MOST_CROSSED, _MOST_MOVES, _MOST_ANSWERS = 4, 30, 10, 8, 7
_NUMBER = r"-?(0|[1-9]\d{0,10})(\.\d+)?"
_FORMATS = dict.fromkeys(("Share", "Low", "High"), "0.0%") | {
    "p": '[<0.001]"<0.001";0.000',
    "Overlap": "0.00",
}


def story_of(tracked: Tracked, title: str = "") -> Story:
    """It tells no rare or personal answer, and no figure of fewer than five people."""
    shown = Tracked(for_others(tracked.solution), tracked.compared)
    if not (waves := [each for each in shown.compared if len(each.after) >= FEWEST_PEOPLE]):
        raise RockError(
            f"A report or slides tell nothing of fewer than {FEWEST_PEOPLE} people. Export the rows."
        )
    pages = [_share_page(shown, group, f"shares-{n}") for n, group in enumerate(on_like_terms(waves))]
    for n, each in enumerate(waves):
        pages += [_moves_page(shown, each, f"moves-{n}")] if shown.moves_of(each) else []
        is_panel = each in shown.panels and len(each.pairs.after) >= FEWEST_PEOPLE
        pages += [_panel_page(shown, each, f"panel-{n}")] if is_panel else []
        pages.append(_holding_page(shown, each, f"holding-{n}"))
    appendix = [_matching_page(shown, each, f"matching-{n}") for n, each in enumerate(waves)]
    study, hidden = shown.solution.dataset, len(shown.compared) - len(waves)
    called = waves[0].wave.name if len(waves) == 1 else counted(len(waves), "wave")
    small = f"Left out: {counted(hidden, 'wave')} of fewer than {FEWEST_PEOPLE} people." if hidden else ""
    subtitle = f"{called}, compared with the study {stem(study.name)}"
    return Story(title or "The segments, wave by wave", subtitle, pages, appendix, small)


def report_bytes(tracked: Tracked, chosen: Brief) -> bytes:
    from rock._export.report import story_html

    return story_html(story_of(tracked, chosen.title), chosen.template).encode()


def slides_bytes(tracked: Tracked, chosen: Brief) -> bytes:
    from rock._export.deck import deck_bytes

    return deck_bytes(story_of(tracked, chosen.title), chosen.template)


def on_like_terms(waves: Sequence[Comparison]) -> Iterator[list[Comparison]]:
    """Neighbouring waves share a chart if the study has the same shares beside each."""
    for _, alike in groupby(waves, lambda each: (each.terms.lacking, each.before.shares.round(3).tolist())):
        group = list(alike)
        yield from (group[at : at + _WAVES_ON_A_PAGE] for at in range(0, len(group), _WAVES_ON_A_PAGE))


def _share_page(shown: Tracked, waves: list[Comparison], key: str) -> Page:
    numbers = [number for number in shown.numbers if number < _MOST_SEGMENTS]
    colours = [_segment(shown, number).colour or 0 for number in numbers]
    sides = [(STUDY, waves[0].before), *((each.wave.name, each.after) for each in waves)]
    series = [
        Series(
            name,
            (own := side.shares[numbers]).tolist(),
            [*map(percent, own)],
            colours,
            side.intervals[numbers].tolist(),
        )
        for name, side in sides
    ]

    def change(each: Comparison, number: int) -> Cell:
        gap = each.after.shares[number] - each.before.shares[number]
        if np.isnan(shown.p_values_of(each)[number]):
            return Cell(f"({points(gap)})")
        is_marked = bool(shown.p_values_of(each)[number] <= LEVEL)
        return Cell(points(gap) + (" ▲" if gap > 0 else " ▼") * is_marked, strong=is_marked)

    headings = ["Segment", *(["Change, points"] if len(waves) == 1 else [each.wave.name for each in waves])]
    rows = [[_segment(shown, n), *(change(each, n) for each in waves)] for n in numbers]
    paired = ["The test is paired for those who are on both sides."] * any(
        each in shown.panels for each in waves
    )
    # What can move the shares by itself stands beside them.
    cautions = [
        f"{each.wave.name}: {worded(doubt.said, unnamed)}"
        for each in waves
        for doubt in each.doubts
        if not (shown.p_values_of(each)[numbers] > LEVEL).all()
    ]
    cautions += ["A change in brackets may come from how the data was collected."] * any(
        map(shown.is_in_doubt, waves)
    )
    return Page(
        key,
        shown.on_shares(waves).removesuffix("."),
        "Each segment's share with its 95% interval, and its change from the study in points",
        Bars(Table([*map(Cell, headings)], rows), series, ordered=True),
        base_of(waves),
        [*cautions, shown.on_terms(waves[0]), TESTS, _SIGNIFICANT, *paired],
        subject=waves[0].wave.name * (len(waves) == 1),
    )


def _moves_page(shown: Tracked, each: Comparison, key: str) -> Page:
    """Each segment's surest changes in turn. Only a share has a bar, since means have units of their own."""
    moves = shown.moves_of(each)
    clusters = dict.fromkeys(move.cluster for move in moves)
    in_turn = zip_longest(*([move for move in moves if move.cluster == number] for number in clusters))
    first = [*filter(None, chain(*in_turn))][:_MOST_MOVES]
    first.sort(key=lambda move: (move.cluster, not move.is_share, move.before - move.after))
    rows = [[_segment(shown, m.cluster), *map(Cell, [shown.label_of(m), *m.texts[:2]])] for m in first]
    body: Table | Bars
    body = table = Table([*map(Cell, ["Segment", "What moved", STUDY, each.wave.name])], rows)
    if any(move.is_share for move in first):
        gaps = [100 * (m.after - m.before) if m.is_share else np.nan for m in first]
        texts, colours = [m.texts[2] * m.is_share for m in first], [row[0].colour or 0 for row in rows]
        body = Bars(table, [Series("Change, in points", gaps, texts, colours)])
    which = f"{len(first)} of the {len(moves):,}" if len(first) < len(moves) else "All the"
    lead = f"{which} significant changes within a segment"
    return _page(key, each, shown.on_moves(each), lead, body, base_of([each]), [_SIGNIFICANT])


def _panel_page(shown: Tracked, each: Comparison, key: str) -> Page:
    people, weights = (each.pairs.crossed(each.before, each.after, weighted=w) for w in (False, True))
    numbers = [number for number in shown.numbers if number < _MOST_CROSSED]

    def cell(old: int, new: int) -> Cell:
        if (
            people[old].sum() < FEWEST_PEOPLE
            or 0 < people[old, new] < FEWEST_PEOPLE
            or not weights[old].any()
        ):
            return Cell("–")
        return Cell(percent(weights[old, new] / weights[old].sum()), strong=old == new)

    headings = [Cell("In the study"), *(_segment(shown, number) for number in numbers)]
    rows = [[_segment(shown, old), *(cell(old, new) for new in numbers)] for old in numbers]
    notes = [
        f"A dash stands for fewer than {FEWEST_PEOPLE} people.",
        "People near a border change segment by chance, so expect some movement without any change.",
    ]
    lead = f"Where each segment of the study is in {each.wave.name}"
    base = f"Base: {len(each.pairs.after):,} whose ids are on both sides."
    return _page(key, each, shown.on_panel(each), lead, Table(headings, rows), base, notes)


def _holding_page(shown: Tracked, each: Comparison, key: str) -> Page:
    fit, afresh, *new = shown.on_holding(each)
    numbers = range(min(shown.solution.n_clusters, _MOST_SEGMENTS))
    rows = [
        [_segment(shown, number), Cell(shown.reading_of(each, number).capitalize())] for number in numbers
    ]
    overlaps = each.holding.overlaps[numbers].tolist()
    texts = ["–" if np.isnan(overlap) else fixed(overlap, 2) for overlap in overlaps]
    series = Series("Overlap", overlaps, texts, [row[0].colour or 0 for row in rows])
    body = Bars(Table([Cell("Segment"), Cell("From scratch")], rows), [series])
    first, second = (fit, afresh) if shown.fit_p_value(each) <= LEVEL else (afresh, fit)
    headline = new[0].partition(", marked by")[0] if new else first
    lead = (fit if new else second).removesuffix(".")
    return _page(key, each, headline, lead, body, base_of([each]), [*new, ON_HOLDING])


def _matching_page(shown: Tracked, each: Comparison, key: str) -> Page:
    told = set()
    for rows in (shown.solution.dataset, each.sample):
        items = all_items(rows)
        own = told_items(rows, items)
        told |= set(zip(items.vocabulary.item_attributes[own], items.vocabulary.values[own], strict=True))

    schema, topics, reworded = shown.solution.dataset.schema, [], 0
    for match in sorted(each.matches, key=lambda match: (not match.forms, match.is_used)):
        answers = [answer for answer in match.answers if answer.how != SAME]
        common = [
            a for a in answers if a.rows >= FEWEST_PEOPLE and (match.question, a.read_as or a.text) in told
        ]
        said = [
            f"“{a.text}” is " + (f"read as “{a.read_as}”" if a.read_as else a.how)
            for a in common[:_MOST_ANSWERS]
        ]
        if rest := len(answers) - len(said):
            said.append(f"{rest:,} more" if said else counted(rest, "answer differs", "answers differ"))
        column = f"now {brief(match.column, 60)}" * (match.column not in ("", match.question))
        details = "; ".join(filter(None, [match.reason, column, *said]))
        title = brief(schema[match.question].title if match.question in schema else match.question, 110)
        if match.how != NEW and (details or not match.is_used):
            topics.append((match.how.capitalize(), title + f": {details}" * bool(details)))
        reworded += match.how == REWORDED and not details
    if reworded:
        topics.append(("Reworded", f"{counted(reworded, 'question')} with the same name and answers."))
    topics += [("Caution", worded(doubt.said, unnamed)) for doubt in each.doubts]
    topics += [("Filters", f"The study's filters exclude {counted(each.excluded, 'row')}.")] * bool(
        each.filters
    )
    new = sum(match.how == NEW for match in each.matches)
    topics += [("New columns", f"{new:,}, which are not used.")] * bool(new)
    table = Table(
        (), [[Cell(topic), Cell(text)] for topic, text in [("Rule", shown.on_terms(each)), *topics]]
    )
    return Page(
        key, f"How {each.wave.name} was compared with the study", "What differs between the two", table
    )


def _page(key: str, each: Comparison, finding: str, *parts: Any) -> Page:
    return Page(key, finding.removesuffix("."), *parts)._replace(subject=each.wave.name)


def _segment(shown: Tracked, number: int) -> Cell:
    return Cell(shown.name_of(number), colour=GREY if number < 0 else shown.solution.clusters[number].id)


def base_of(waves: list[Comparison]) -> str:
    def size(name: str, side: Any) -> str:
        is_weighted = round(side.effective_base) != len(side)
        return (
            f"{len(side):,} in {name}" + f" (weighted, effective {fixed(side.effective_base)})" * is_weighted
        )

    return (
        "Base: "
        + "; ".join([size("the study", waves[0].before), *(size(e.wave.name, e.after) for e in waves)])
        + "."
    )


def write_rows(tracked: Tracked, file: BinaryIO, *, raw: bool = False) -> int:
    """Every wave's lines as CSV, with their wave and cluster. Returns how many cells were guarded."""
    chunks = enumerate(_labelled(tracked))
    return sum(write_csv(file, *chunk, tracked.names, header=not number, raw=raw) for number, chunk in chunks)


def rows_bytes(tracked: Tracked) -> bytes:
    """For a download. Text beyond ASCII gets the byte order mark that Excel needs."""
    write_rows(tracked, file := io.BytesIO())
    return file.getvalue() if file.getvalue().isascii() else "\ufeff".encode() + file.getvalue()


def workbook_bytes(tracked: Tracked) -> bytes:
    """The tables, and the rows unless they are too many for a sheet."""
    from rock._export.spreadsheets import MOST_ROWS, spreadsheet_bytes
    from rock._export.workbook import add_sheet, check_fits

    about = [("Finding", said) for said in tracked.findings]
    about += [("Warning", worded(said, unnamed)) for said in tracked.warnings]
    about += [("Rule", f"{each.wave.name}: {tracked.on_terms(each)}") for each in tracked.compared]
    about += [
        ("Tests", "Each p is corrected by Holm's method for the tests of its sheet."),
        ("Tests", "A change has no p if the cause of a warning could explain it."),
        ("Fit", ON_HOLDING),
    ]
    tables = {
        "Shares": tracked.shares,
        "Changes": tracked.changes.replace({"Held back": {True: "yes", False: "no"}}),
        "Transitions": tracked.transitions,
        "Stability": tracked.stability,
        "Matching": tracked.matches.replace({"Forms": {True: "yes", False: "no"}}),
    }
    parts, lines = list[pd.DataFrame](), 0
    for rows, labels in _labelled(tracked):
        if (lines := lines + len(rows.original)) >= MOST_ROWS:
            parts, about = [], [*about, ("Rows", "They are too many for a sheet. Export them as CSV.")]
            break
        check_fits(rows)
        parts.append(labelled_lines(rows, labels, tracked.names))

    def fill(book: Any) -> None:
        for title, table in tables.items():
            own = (
                {STUDY: "0.0%", "Change": "+0.0%;-0.0%;0.0%"}
                if title == "Shares"
                else {STUDY: "0.000", "Now": "0.000"}
            )
            if len(table):
                add_sheet(book, title, table, "styled", _FORMATS | own)
        if parts:
            add_sheet(book, "Rows", pd.concat(parts, ignore_index=True).apply(_as_numbers), "plain", {})
        add_sheet(book, "About", pd.DataFrame(about, columns=["Topic", "Detail"]), "styled", {})

    return spreadsheet_bytes(fill, constant_memory=True)


def _as_numbers(cells: pd.Series) -> pd.Series:
    """So that they can be summed. Codes such as 007 and long ids stay text."""
    if not pd.api.types.is_string_dtype(cells):
        return cells
    is_number = cells.str.fullmatch(_NUMBER).fillna(False)
    return cells.astype(object).mask(is_number, pd.to_numeric(cells.where(is_number)))


def _labelled(tracked: Tracked) -> Iterator[tuple[Dataset, np.ndarray]]:
    """Every wave's chunks under one set of headings, read again, with the labels of the rows that are in."""
    columns = list(dict.fromkeys(name for each in tracked.compared for name in each.columns))
    heading, has_filters = distinct_names([*columns, "wave"])[-1], any(e.filters for e in tracked.compared)
    with Reader(tracked.solution.dataset) as reader:
        for each in tracked.compared:
            done = 0
            for rows, typed in reader.rows(each.wave).chunks():
                reasons = excluded_by(rows, each.filters)
                kept, lines = (
                    reasons < 0,
                    typed().reindex(columns=columns).assign(**{heading: each.wave.name}),
                )
                places = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)[rows.row_of_line]
                base = Base(rows, tuple(each.filters), reasons) if has_filters else None
                labels, done = each.after.labels[done : done + kept.sum()], done + kept.sum()
                yield replace(rows, original=lines.astype("str"), row_of_line=places, base=base), labels
