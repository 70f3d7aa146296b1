"""The `rock` command. Each subcommand imports what it needs only when it runs."""

import atexit
import gc
import sys
import textwrap
import warnings
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from rock import __version__
from rock._base.errors import RockError, RockWarning, within_bounds
from rock._base.threads import use_one_blas_thread
from rock._cli import dashboard
from rock._cli.outputs import terminated_cleanly
from rock._cli.remedies import with_flags
from rock._cli.terminal import flush, prepare_streams, tell

_OBJECTS_BETWEEN_COLLECTIONS = 500_000  # More than the libraries make as they load.
_COMMANDS = {
    "cluster": "cluster a file",
    "inspect": "show how a file is read",
    "sweep": "run ROCK over a grid of theta and k",
    "label": "label new rows by a saved model",
    "track": "compare further waves or markets with a study",
}
_CONVENTIONS = """\
Results go to standard output, and progress, notes and warnings to standard
error. A mistake exits with status 2 and one message. Output files appear whole
or not at all, and never replace an input. A process that is killed outright
can leave a hidden folder .unfinished-... beside them, which is safe to delete."""


class _Parser(ArgumentParser):
    command: str | None = None
    """Its module is imported only if it is used, and so after the libraries' environment is set."""

    def load(self) -> None:
        """The first paragraph of the module's docstring opens the help, and the rest closes it."""
        if self.command:
            module, self.command = import_module(f"rock._cli.{self.command}"), None
            summary, _, self.epilog = (module.__doc__ or "").strip().partition("\n\n")
            self.description = textwrap.fill(summary, 78)
            self.set_defaults(run=module.run)
            module.add_arguments(self)

    def parse_known_args(self, *arguments: Any, **named: Any) -> Any:
        self.load()
        return super().parse_known_args(*arguments, **named)

    def error(self, message: str) -> NoReturn:
        self.exit(_stop(within_bounds(f"{message}. See {self.prog} --help."), 2))


def _parser() -> ArgumentParser:
    # No abbreviations: a later option would make them ambiguous, and break scripts.
    style: dict[str, Any] = {"allow_abbrev": False, "formatter_class": RawDescriptionHelpFormatter}
    parser = _Parser(
        prog="rock",
        description="Cluster surveys, baskets and coded records.\nWithout a command, open the dashboard.",
        epilog=_CONVENTIONS,
        **style,
    )
    parser.add_argument("--version", action="version", version=f"rock {__version__}")
    dashboard.add_arguments(parser)
    parser.set_defaults(run=dashboard.run)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        commands.add_parser(name, help=summary, **style).command = name
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    prepare_streams()
    use_one_blas_thread()
    _spare_the_collector()
    try:
        try:
            arguments = _parser().parse_args(argv)
            with terminated_cleanly(), warnings.catch_warnings():
                warnings.simplefilter("ignore", RockWarning)  # Commands print these in their own way.
                arguments.run(arguments)
        finally:
            flush(sys.stdout)
    except RockError as error:
        return _stop(with_flags(error), 2)
    except MemoryError:
        return _stop("Memory ran out. Try a smaller --sample-size, or fewer columns.", 2)
    except KeyboardInterrupt:
        return _stop("Stopped.", 130)
    except BrokenPipeError:  # As when piped to head.
        return 141
    except OSError as error:
        subject = f"use {error.filename}" if error.filename else "write the output"
        return _stop(
            f"Could not {subject}: {error.strerror or error}. Check the place and its free space.", 2
        )
    return 0


def _spare_the_collector() -> None:
    """Searching the libraries for garbage, as they load and at exit, takes a fifth of a short command."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def _stop(message: str, status: int) -> int:
    tell(f"rock: {message}")
    return status
