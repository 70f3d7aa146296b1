"""Run ROCK for every theta and k of a grid, and print a line for each.

keys of --json:
  rows                 the number of rows
  runs                 the table's lines, with the columns of rock.sweep
  suggested_k, reason  with --theta auto: the k that is chosen, and why
"""

import json
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import TYPE_CHECKING, Literal

from rock._base.files import whole_file
from rock._base.wording import fixed
from rock._cli.outputs import check_outputs
from rock._cli.reading_options import add_reading_options, files_beside, read_from
from rock._cli.terminal import progress_bar, tell

if TYPE_CHECKING:
    import pandas as pd


def add_arguments(parser: ArgumentParser) -> None:
    from rock._cli.method_options import add_rock_options

    parser.add_argument("file", metavar="FILE", help="the file to cluster")
    add = parser.add_argument_group("grid", "Give values as A,B,C or as FIRST:LAST:STEP.").add_argument
    add(
        "--theta",
        dest="thetas",
        type=_thetas,
        metavar="VALUES",
        help="default: 0.1:0.9:0.05; auto gives a table by k",
    )
    add("-k", dest="cluster_counts", type=_cluster_counts, metavar="VALUES", help="default: 2:12")
    add_rock_options(parser)
    add = parser.add_argument_group("output").add_argument
    add("-o", dest="output", metavar="FILE", help="also write the table as CSV")
    add("--json", action="store_true", help="print one JSON object")
    add_reading_options(parser)


def run(arguments: Namespace) -> None:
    from rock._analysis.sweep import CLUSTER_COUNTS, THETAS, sweep
    from rock._cli.method_options import parameters_from

    check_outputs({"-o": arguments.output}, [arguments.file, *files_beside(arguments), arguments.expert])
    parameters, dataset = parameters_from(arguments), read_from(arguments)
    for note in dataset.notes:
        tell(note)
    with progress_bar():
        table = sweep(
            dataset, arguments.thetas or THETAS, arguments.cluster_counts or CLUSTER_COUNTS, **parameters
        )
    if arguments.output:
        with whole_file(arguments.output) as draft:
            table.to_csv(draft, index=False)
    if arguments.json:
        runs = json.loads(table.to_json(orient="records"))
        print(json.dumps({"rows": len(dataset), "runs": runs, **table.attrs}))
    elif arguments.thetas == "auto":
        _print_by_k(table)
    else:
        _print_grid(table)


def _print_by_k(table: "pd.DataFrame") -> None:
    from rock._analysis.by_k import ByK

    found = ByK(table, table.attrs["suggested_k"], table.attrs["reason"])
    print(found.readable().to_string(index=False), end="\n\n")
    print(found.criteria().to_string(index=False), end="\n\n")
    print(f"Suggested: {found.reason}")


def _print_grid(table: "pd.DataFrame") -> None:
    from rock._analysis.sweep import best_cell

    print(
        table.to_string(index=False, formatters={"theta": "{:g}".format}, float_format=lambda x: fixed(x, 3))
    )
    cells = (best_cell(table, "fit", k) for k in table["k"].unique())
    if best := [f"{cell['theta']:g} for k {cell['k']}" for cell in cells if cell is not None]:
        tell(
            f"The theta that fits best without trouble is {', '.join(best)}. To choose k, give --theta auto."
        )


def _thetas(text: str) -> list[float] | Literal["auto"]:
    from rock._analysis.sweep import theta_steps

    if text == "auto":
        return "auto"
    try:
        if ":" not in text:
            return [float(part) for part in text.split(",")]
        first, last, *step = map(float, text.split(":", 2))
        if 0 <= first <= last <= 1:
            return theta_steps(first, last, step=step[0] if step else 0.05)
    except ValueError:
        pass
    raise ArgumentTypeError(
        f"expected auto, or thetas from 0 to 1, as in 0.3,0.5 or 0.1:0.9:0.05, not {text!r}"
    )


def _cluster_counts(text: str) -> list[int] | range:
    try:
        if ":" not in text:
            return [int(part) for part in text.split(",")]
        first, last, *step = map(int, text.split(":", 2))
        if 0 < len(counts := range(first, last + 1, *step)) < 100_000:
            return counts
    except (ValueError, OverflowError):
        pass
    raise ArgumentTypeError(f"expected whole numbers, as in 2,3,5 or 2:12, not {text!r}")
