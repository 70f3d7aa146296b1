"""Cluster a file of any size, print the clusters, and save the rows, a report or a model.

keys of --json:
  rows, excluded        the rows that are in, and that the filters excluded
  method, parameters    for auto, the parameters that it chose
  sizes, outliers       the rows in each cluster, and in none
  shares                each cluster's share of all rows, with any weights
  verdict               separate, continuum or none
  has_structure         whether the data has any, whatever these clusters are
  warnings              what is wrong with the result
  classes, purity, ari  with --class: each cluster's rows by class, the purity
                        of the clustered rows, and the adjusted Rand index of
                        all, in which the outliers are one group
  amounts               with money: each cluster's total. With outlier_amount
                        and unplaced_amount (of lines without a customer or an
                        order), they add up to the file's
  criterion             for ROCK: the paper's criterion
  selected_attributes   for a projected method: each cluster's attributes
  edits                 after edits by hand: a sentence for each
  agreement             with --save: the model's
"""

import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import rock
from rock._base.checks import check_integer
from rock._base.errors import RockError
from rock._base.files import PathLike, write_all
from rock._base.wording import counted, percent
from rock._cli.outputs import check_outputs
from rock._cli.reading_options import add_reading_options, files_beside, settings_from
from rock._cli.shaping import add_shaping_options, filters_from, is_shaped, shaped
from rock._cli.terminal import printable, progress_bar, tell
from rock._data.settings import Settings
from rock._export.files import CSV, brief_of, report_bytes, rows_bytes, rows_format, slides_bytes
from rock._export.pages import Brief

if TYPE_CHECKING:
    from rock._io.streaming.stream import Reading
    from rock._model.clustering import ClusteredFile
    from rock._solution.solution import Solution

# A streamed file's report describes only the sample, so more memory is worth spending to avoid that.
_WHOLE_BYTES_FOR_REPORT = 200_000_000


def add_arguments(parser: ArgumentParser) -> None:
    from rock._cli.method_options import add_method_options

    parser.add_argument("file", metavar="FILE", help="the file to cluster")
    add_method_options(parser)
    add = parser.add_argument_group("output").add_argument
    add("-o", "--output", metavar="FILE", help="the rows with a cluster column: CSV, .xlsx or .sav")
    add("--probabilities", action="store_true", help="with -o, add each row's probability of each cluster")
    add("--report", metavar="FILE.html", help="a report that opens in any browser")
    add("--slides", metavar="FILE.pptx", help="editable slides")
    add("--title", metavar="TEXT", help="of the report and the slides")
    add("--template", metavar="FILE.pptx", help="a .pptx or .potx that gives them their design")
    add(
        "--describe-by", metavar="COLUMN", action="append", help="a column that says who they are; may repeat"
    )
    add("--typing-tool", metavar="FILE.xlsx", help="a workbook that puts new people in these clusters")
    add(
        "--questions", type=int, metavar="N", help="how many the typing tool asks; default: as few as will do"
    )
    add("--save", metavar="MODEL", help="a model for rock label")
    add("--study", metavar="FILE", help="the data and the result, to open in the dashboard")
    add_shared_options(add)
    add_shaping_options(parser)
    add_reading_options(parser)


def add_shared_options(add: Callable[..., Any]) -> None:
    add("--raw", action="store_true", help="in CSV, put no apostrophe before cells that look like formulas")
    add("--json", action="store_true", help="print one JSON object")
    add("--stream", action=BooleanOptionalAction, help="read the file in chunks; default: if it is large")


def run(arguments: Namespace) -> None:
    from rock._cli.method_options import method_from

    outputs = {
        "-o": arguments.output,
        "--report": arguments.report,
        "--slides": arguments.slides,
        "--typing-tool": arguments.typing_tool,
        "--save": arguments.save,
        "--study": arguments.study,
    }
    check_outputs(outputs, [arguments.file, *files_beside(arguments), arguments.expert, arguments.template])
    _check_exports(arguments)
    brief = brief_of(arguments.title, arguments.template, arguments.describe_by)
    filters_from(arguments)  # Before the long work.
    method, parameters = method_from(arguments)
    if arguments.save and parameters.get("similarity") in ("l1", "l2"):
        raise RockError(
            "A model with an l1 or l2 similarity cannot be saved. Leave --save out, or use another."
        )

    from rock._io.streaming.stream import Reading
    from rock._model.clustering import clustered

    folder = Path(arguments.output).parent if arguments.output else None
    settings, lookups = settings_from(arguments), {"items": arguments.items, "join": arguments.join}
    reading = Reading(settings, arguments.stream, folder, arguments.classes_file, **lookups)
    if arguments.report or arguments.slides or arguments.typing_tool:
        reading = replace(reading, whole_bytes=_WHOLE_BYTES_FOR_REPORT)
    result: ClusteredFile
    work = clustered(
        Path(arguments.file),
        reading,
        method,
        parameters,
        keep_rows=bool(arguments.output),
        obstacle=_obstacle(arguments, settings),
    )
    if is_shaped(arguments):
        work = _shaped_file(reading, method, parameters, arguments)
    with progress_bar(), work as result:
        notes = [*result.notes, *_write(result, arguments, brief)]
    for note in notes:
        tell(note)
    _print(result.solution, arguments)


@contextmanager
def _shaped_file(
    reading: "Reading", method: str, parameters: dict[str, Any], arguments: Namespace
) -> Iterator["ClusteredFile"]:
    from rock._data.dataset import Dataset
    from rock._io.streaming.stream import opened
    from rock._model.clustering import ClusteredFile

    obstacle = "filters, edits and given segments need all rows at hand"
    with opened(Path(arguments.file), reading, obstacle=obstacle, fewest_rows=0) as data:
        assert isinstance(data, Dataset)
        yield ClusteredFile(shaped(data, method, parameters, arguments))


def _check_exports(arguments: Namespace) -> None:
    """Before the long work."""
    rows_format(arguments.output)
    if arguments.probabilities and not arguments.output:
        raise RockError("--probabilities adds columns to the rows. Name a file for those with -o.")
    for name in ("title", "template", "describe_by"):
        if getattr(arguments, name) is not None and not (
            arguments.report or arguments.slides or arguments.study
        ):
            raise RockError(
                f"--{name.replace('_', '-')} is for documents. Name one with --slides or --report."
            )
    if arguments.questions is not None:
        if not arguments.typing_tool:
            raise RockError("--questions is for a typing tool. Name its file with --typing-tool.")
        check_integer("--questions", arguments.questions, 1)


def _obstacle(arguments: Namespace, settings: Settings) -> str | None:
    """Why the file cannot be streamed."""
    if arguments.study:
        return "a study holds the whole file"
    if settings.customer_column is not None:
        return None  # Only their lines are streamed, and all customers are at hand for any export.
    if rows_format(arguments.output) != CSV:
        return "a workbook or SPSS file is written at once"
    return "probabilities are asked for" if arguments.probabilities else None


def _write(result: "ClusteredFile", arguments: Namespace, brief: Brief) -> list[str]:
    """Returns notes on what was written."""
    from rock._analysis.naming import names_of

    solution, notes = result.solution, list[str]()
    described = solution
    if solution.file_contingency.rows > len(solution.dataset) and (
        arguments.report or arguments.slides or arguments.typing_tool
    ):
        sample = f"a sample of {len(solution.dataset):,} of {solution.file_contingency.rows:,} rows"
        name = f"{solution.dataset.name}, {sample}"
        described = replace(solution, dataset=replace(solution.dataset, name=name))
        notes.append("Report, slides and typing tool describe the sample. Use --no-stream for all rows.")

    def write_rows(draft: Path) -> None:
        from rock._export import rows

        notes.extend(rows.renaming_notes(solution.dataset))
        if (form := rows_format(arguments.output)) != CSV:
            draft.write_bytes(rows_bytes(solution, form, probabilities=arguments.probabilities))
            return
        with draft.open("wb") as file:
            if arguments.probabilities:
                chances, raw = solution.probabilities, arguments.raw
                guarded = rows.write_csv(
                    file,
                    solution.dataset,
                    solution.labels,
                    names_of(solution),
                    raw=raw,
                    probabilities=chances,
                )
            else:
                guarded = result.write_csv(file, names_of(solution), raw=arguments.raw)
        if guarded:
            notes.append(f"{rows.guard_note(guarded)} --raw leaves them as typed.")

    def write_study(draft: Path) -> None:
        from rock._study.file import save_study

        save_study(solution, draft, brief=brief)

    def write_typing_tool(draft: Path) -> None:
        tool = rock.Run(described).typing_tool(draft, arguments.questions)
        asked = counted(len(tool.questions), "question")
        notes.append(f"The typing tool asks {asked}, and agrees on {percent(tool.agreement)} of unseen rows.")

    writers: dict[PathLike, Callable[[Path], object]] = {
        arguments.save: lambda draft: rock.save_model(rock.Run(solution), draft),
        arguments.study: write_study,
        arguments.report: lambda draft: draft.write_bytes(report_bytes(described, brief)),
        arguments.slides: lambda draft: draft.write_bytes(slides_bytes(described, brief)),
        arguments.typing_tool: write_typing_tool,
        arguments.output: write_rows,
    }
    write_all({path: write for path, write in writers.items() if path})
    return notes


def _print(solution: "Solution", arguments: Namespace) -> None:
    from rock._analysis.verdict import verdict
    from rock._cli.summary import print_run
    from rock._export.facts import base_in_words
    from rock._solution.wording import warnings_of

    warnings, facts = warnings_of(solution), dict[str, Any]()
    facts["excluded"] = len(solution.dataset.whole) - len(solution.dataset)
    if solution.dataset.filters:
        tell(printable(base_in_words(solution.dataset)))
    if solution.edits:
        facts["edits"] = solution.edits_in_words
        tell(f"Edited by hand: {' '.join(solution.edits_in_words)}")
    if arguments.save:
        from rock._model.file import model_of

        facts["agreement"] = (model := model_of(solution)).agreement
        if model.has_low_agreement:
            warnings.append(str(model.agreement_note))
        elif model.agreement_note:
            tell(model.agreement_note)
    if arguments.json:
        with progress_bar():
            judged = verdict(solution)
        warnings = list(dict.fromkeys([*warnings, *judged.warnings]))
        facts |= {"verdict": judged.kind, "has_structure": judged.has_structure}
        print_run(solution, warnings, as_json=True, **facts)
        return
    print_run(solution, warnings, as_json=False)
    sys.stdout.flush()  # The verdict takes a moment, and the result need not wait for it.
    with progress_bar():
        sentences = verdict(solution).sentences
    for sentence in sentences:
        if sentence not in warnings:
            tell(sentence)
