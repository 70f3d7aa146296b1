"""Cluster a file, and print the clusters."""

from argparse import ArgumentParser, Namespace

from rock._cli.method_options import add_method_options, method_from
from rock._cli.reading_options import add_reading_options, read_from
from rock._cli.terminal import printable, progress_bar, tell


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    add_method_options(parser)
    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print one JSON object")
    add_reading_options(parser)


def run(arguments: Namespace) -> None:
    from rock._analysis.run import cluster
    from rock._cli.summary import print_run

    method, parameters = method_from(arguments)
    dataset = read_from(arguments)
    for note in dataset.notes:
        tell(printable(note))
    with progress_bar():
        result = cluster(dataset, method, **parameters)
    if result.sample_note:
        tell(result.sample_note)
    print_run(result, result.scores, result.warnings, as_json=arguments.json)
