"""Label the rows of a file, a folder or a pattern of files by a saved model, here or on Dask.

In a folder, subfolders count, and names that begin with . or _ do not. With
several files, the output has a column file.

keys of --json:
  rows, files      how many were labelled
  names            the clusters' names
  sizes, outliers  the rows in each cluster, and in none
  shares           each cluster's share of all rows
  weighted         whether those are, by the model's weight or by --weight
  agreement        the model's with the columns at hand, or null if not known
  lacking          the model's columns that the rows lack
  unseen           the 100 commonest values that the model has not seen;
                   unseen_rows and unseen_cells count those that hold any
  unknown_share    of the spend or the purchases, on unknown products, or null
  warnings         all of that in sentences
"""

import json
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from rock._base.errors import RockError
from rock._base.files import whole_file
from rock._base.messages import Message
from rock._cli.cluster import add_shared_options
from rock._cli.outputs import check_outputs
from rock._cli.reading_options import add_reading_options, files_beside, settings_from
from rock._cli.terminal import printable, progress_bar, tell
from rock._export.files import CSV, rows_format

if TYPE_CHECKING:
    from rock._model.labelling import Findings
    from rock._model.model import Model

_LISTED_UNSEEN = 100


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="from rock cluster --save, or the dashboard")
    parser.add_argument("files", metavar="FILE", nargs="+", help="a file, a folder, or a pattern of files")
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="share the files among this Dask scheduler's workers"
    )
    add = parser.add_argument_group("output").add_argument
    add("-o", "--output", metavar="FILE", required=True, help="the rows with a cluster column, as CSV")
    add("--probabilities", action="store_true", help="add each row's probability of each cluster")
    add_shared_options(add)
    add_reading_options(parser)


def run(arguments: Namespace) -> None:
    from rock._io.streaming.stream import Reading
    from rock._model.distributed import connected
    from rock._model.file import parse_model, read_model_file
    from rock._model.folders import Job, find_files, label_files, run_here
    from rock._model.labelling import likelihood_rule

    files = find_files(arguments.files)
    check_outputs({"-o": arguments.output}, [arguments.model, *files_beside(arguments), *files])
    if rows_format(arguments.output) != CSV:
        raise RockError("rock label writes CSV, which has room for any number of rows. End the name in .csv.")
    if arguments.classes_file:
        raise RockError("Labelling does not use classes. Leave --classes out.")
    content = read_model_file(arguments.model)
    model = parse_model(content)
    if arguments.probabilities:
        likelihood_rule(model)
    if model.settings.customer_column is not None and len(files) > 1:
        tell("Each file is labelled on its own, so a customer with lines in several gets a row for each.")
    reading = Reading(
        settings_from(arguments, model.settings),
        arguments.stream,
        Path(arguments.output).parent,
        items=arguments.items,
        join=arguments.join,
    )
    with ExitStack() as stack:
        stack.enter_context(progress_bar())
        draft = stack.enter_context(whole_file(arguments.output))
        runner = stack.enter_context(connected(arguments.scheduler)) if arguments.scheduler else run_here
        jobs = [
            Job(content, path, name, reading, draft.parent, arguments.raw, arguments.probabilities)
            for path, name in files.items()
        ]
        findings = label_files(jobs, runner, draft)
    _print(findings, model, len(files), as_json=arguments.json)


def _print(findings: "Findings", model: "Model", files: int, *, as_json: bool) -> None:
    from rock._base.wording import counted, percent
    from rock._cli.summary import json_counts
    from rock._export.rows import guard_note
    from rock._model.agreement import with_columns_at_hand

    guard = [f"{guard_note(findings.guarded)} --raw leaves them as typed."] if findings.guarded else []
    names, agreement = model.names, with_columns_at_hand(model, findings)
    notes, warnings = [*findings.notes, *guard], findings.warnings(model)
    (warnings if agreement.is_low else notes).extend(filter(None, [agreement.note]))
    for note in (*(Message("Warning: ", warning) for warning in warnings), *notes):
        tell(note)
    rows = findings.contingency.rows
    if as_json:
        facts = {
            "names": names,
            "unseen_rows": findings.unseen_rows,
            "unseen_cells": findings.unseen_cells,
            "unseen": dict(findings.commonest_unseen(_LISTED_UNSEEN)),
            "unknown_share": findings.unknown_share,
            "lacking": findings.lacking,
            "weighted": findings.is_weighted,
            "agreement": agreement.share,
            "warnings": warnings,
        }
        print(json.dumps({"rows": rows, "files": files, **json_counts(findings.contingency), **facts}))
        return
    print(f"Labelled {counted(rows, 'row')}{f' in {files:,} files' if files > 1 else ''}\n")
    lines = [
        (f"Cluster {number}", findings.contingency.sizes[number], name) for number, name in enumerate(names)
    ]
    lines.append(("Outliers", findings.contingency.outliers, ""))
    left, right = len(f"Cluster {len(names)}"), len(f"{rows:,}")
    for (title, size, name), share in zip(lines, findings.contingency.shares, strict=True):
        weighted = f"{percent(share):>5} {word}  " if (word := findings.share_word(model)) else ""
        print(f"{title:<{left}}  {size:>{right},}  {weighted}{printable(name)}".rstrip())
