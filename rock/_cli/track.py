"""Follow a study's segments through further waves or markets, and test what has changed.

--json has the study's rows and names, and these keys for each of its waves:
  name, rows, excluded  its name, and the rows that the filters keep and drop
  effective_base        Kish's
  paired                the rows that the study has too
  sizes, outliers       the rows in each cluster, and in none
  shares, intervals     each cluster's weighted share, and its 95% interval
  reference_shares      the study's, by the same rule and the same questions
  p_values              of the differences, corrected by Holm's method; null
                        where a warning's cause could explain one
  agreement             how often that rule gives the study's rows their own
                        clusters
  unmatched             questions that are not used, answers that match none
                        (as question = answer), and unknown items
  poor_fit              the share, reference_share and p_value of the rows
                        that fit their cluster poorly
  overlaps              of each cluster, with the wave clustered afresh
  new_segment_share     that of a cluster which is new, or null
  matches, changes      how the questions were matched, and what moved
  transitions           who moved between clusters, where ids repeat
  findings, warnings    all of that in sentences
"""

import json
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rock._base.errors import RockError
from rock._base.files import PathLike, write_all
from rock._base.messages import Message
from rock._cli.cluster import add_shared_options
from rock._cli.outputs import check_outputs
from rock._cli.reading_options import named_number
from rock._cli.terminal import printable, progress_bar, tell

if TYPE_CHECKING:
    from rock._api.tracking import Tracking


_LISTED = 10


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="STUDY", help="from rock cluster --study, or the dashboard")
    parser.add_argument(
        "files", metavar="FILE", nargs="*", help="a wave to add to those that the study holds"
    )
    add = parser.add_argument_group("waves").add_argument
    add("--name", action="append", help="one for each file, in place of its own")
    add("--wave-column", metavar="COLUMN", help="each of its values is a wave, as years or countries are")
    add("--period", choices=("year", "half-year", "quarter", "month"), help="that column holds dates")
    add("--weight", metavar="COLUMN", help="the waves' weight, where it has another name than the study's")
    add("--sheet", help="a workbook's sheet, by name or position")
    add("--items", metavar="FILE", help="a newer table of the items, with their categories")
    add("--join", metavar="FILE", help="a newer table of the customers")
    rate = partial(named_number, "a currency", "USD=0.9")
    add(
        "--rates",
        action="append",
        type=rate,
        metavar="CURRENCY=WORTH",
        help="what one unit is worth (repeatable)",
    )
    add = parser.add_argument_group("corrections, each repeatable").add_argument
    many: dict[str, Any] = {"action": "append", "default": []}
    add("--match", nargs=2, metavar=("QUESTION", "COLUMN"), help="the wave's column, or '' for none", **many)
    add(
        "--answer",
        nargs=3,
        metavar=("QUESTION", "NEW", "OLD"),
        help="read NEW as OLD, or '' for none",
        **many,
    )
    add("--reverse", metavar="QUESTION", help="the wave's scale runs the other way", **many)
    add(
        "--accept",
        metavar="QUESTION",
        help="use it although it would be set aside, or do without its filter",
        **many,
    )
    add = parser.add_argument_group("output").add_argument
    add("-o", "--output", metavar="FILE", help="a workbook if it ends in .xlsx, or else the rows as CSV")
    add("--report", metavar="FILE", help="one HTML file that opens offline")
    add("--slides", metavar="FILE", help="an editable PowerPoint file")
    add("--title", metavar="TEXT", default="", help="of the report and the slides")
    add("--template", metavar="FILE", help="a PowerPoint file whose layouts and colours the slides take")
    add("--study", metavar="FILE", help="save the study with its waves; this may be STUDY itself")
    add_shared_options(add)


def run(arguments: Namespace) -> None:
    from rock._api.tracking import export_format, tracking_of, write_export
    from rock._export.files import brief_of
    from rock._export.rows import guard_note
    from rock._study.file import open_study
    from rock._tracking import documents
    from rock._tracking.wave import waves_of

    outputs = {"-o": arguments.output, "--report": arguments.report, "--slides": arguments.slides}
    inputs = [*arguments.files, arguments.items, arguments.join, arguments.template]
    check_outputs(outputs, [arguments.source])
    check_outputs(outputs | {"--study": arguments.study}, inputs)
    form, names = export_format(arguments.output), arguments.name or []
    if names and not len(set(names)) == len(names) == len(arguments.files):
        raise RockError("Give each file a --name of its own, or none.")
    answers: dict[str, dict[str, str]] = {}
    for question, new, old in arguments.answer:
        answers.setdefault(question, {})[new] = old
    guarded: list[int] = []
    with progress_bar():
        opened = open_study(arguments.source)
        brief = brief_of(arguments.title, arguments.template, stored=opened.study.brief)
        given = waves_of(dict(zip(names, arguments.files, strict=False)) or arguments.files, arguments.stream)
        corrections = dict(arguments.match), answers, arguments.reverse, arguments.accept
        options = {name: getattr(arguments, name) for name in ("weight", "sheet", "items", "join", "rates")}
        tracking = tracking_of(
            opened.solution,
            opened.study,
            given,
            arguments.wave_column,
            arguments.period,
            corrections,
            **options,
        )
        writers: dict[PathLike, Callable[[Path], object]] = {
            arguments.output: lambda to: guarded.append(write_export(tracking, form, to, raw=arguments.raw)),
            arguments.report: lambda to: to.write_bytes(documents.report_bytes(tracking, brief)),
            arguments.slides: lambda to: to.write_bytes(documents.slides_bytes(tracking, brief)),
            arguments.study: lambda to: to.write_bytes(
                opened.with_waves([e.wave for e in tracking.compared])
            ),
        }
        text = (
            json.dumps(tracking.to_dict()) if arguments.json else "\n".join(map(printable, _lines(tracking)))
        )
        write_all({path: write for path, write in writers.items() if path})
    for warning in tracking.warnings:
        tell(Message("Warning: ", warning))
    if any(guarded):
        tell(f"{guard_note(guarded[0])} --raw leaves them as typed.")
    print(text)


def _lines(tracking: "Tracking") -> list[str]:
    from rock._base.wording import counted, percent, shortened
    from rock._tracking.changes import p_text, points
    from rock._tracking.matching import SAME

    lines = []
    for each in tracking.compared:
        lines += [f"{each.wave.name}: {counted(len(each.after), each.sample.row_noun)}", ""]
        lines.append(f"Cluster{'Study':>8}{'Now':>7}{'Interval':>17}{'Change':>8}{'p':>8}")
        for n in tracking.numbers:
            old, new, p = each.before.shares[n], each.after.shares[n], tracking.p_values_of(each)[n]
            ends = " to ".join(percent(end, 1) for end in each.after.intervals[n])
            figures = (
                f"{percent(old, 1):>7}{percent(new, 1):>7}{ends:>17}{points(new - old):>8}{p_text(p):>8}"
            )
            lines.append(f"{n:>7} {figures}  {tracking.name_of(n)}")
        lines += ["", *tracking.findings_of(each), ""]
        for move in tracking.moves_of(each)[:_LISTED]:
            lines.append(
                "  In cluster {}, {}: {} to {}".format(move.cluster, tracking.label_of(move), *move.texts)
            )
        changed = [
            f"  {shortened(match.question)}: {shortened(a.text)} → {shortened(a.read_as or 'no answer')}"
            for match in each.matches
            for a in match.answers
            if match.is_used and a.how != SAME
        ]
        moved = [
            f"  {shortened(m.question)} is now {shortened(m.column)}"
            for m in each.matches
            if m.is_used and m.column != m.question
        ]
        if kinds := Counter(match.how for match in each.matches):
            lines += [""] * bool(lines[-1])
            lines.append("Columns: " + ", ".join(f"{count:,} {how}" for how, count in kinds.items()))
            lines += [*moved[:_LISTED], *changed[:_LISTED]]
            lines += ["  The workbook lists them all."] * (max(len(moved), len(changed)) > _LISTED)
        lines += [""] * bool(lines[-1])
    return lines[:-1]
