"""The `rock` command. Each subcommand imports what it needs only when it runs."""

import os
import sys
import warnings
from argparse import ArgumentParser
from collections.abc import Sequence
from typing import NoReturn

from rock import __version__
from rock._base.errors import RockError, RockWarning
from rock._cli import cluster, dashboard, inspect, label, sweep

_COMMANDS = {
    "cluster": (cluster, "cluster a file"),
    "inspect": (inspect, "show how a file is read"),
    "sweep": (sweep, "run ROCK over a grid of theta and k"),
    "label": (label, "label new rows by a saved model"),
}


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"rock: {message}. See {self.prog} --help.\n")


def _parser() -> ArgumentParser:
    # No abbreviations: a later option would make them ambiguous, and break scripts.
    parser = _Parser(
        prog="rock",
        description="Cluster surveys, baskets and coded records. Without a command, open the dashboard.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"rock {__version__}")
    dashboard.add_arguments(parser)
    parser.set_defaults(run=dashboard.run)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, (module, summary) in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=module.__doc__, allow_abbrev=False)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RockWarning)  # Commands print these in their own way.
            arguments.run(arguments)
        sys.stdout.flush()
    except RockError as error:
        print(f"rock: {error}", file=sys.stderr)
        return 2
    except MemoryError:
        print("rock: Memory ran out. Try a smaller --sample-size, or fewer columns.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("rock: Stopped.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # As when piped to head; Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0
