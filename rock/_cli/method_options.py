"""The options that choose a method and its parameters. Importing it loads the methods, and NumPy."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable, Iterable
from typing import Any

from rock._base.checks import shown
from rock._base.errors import RockError
from rock._cluster.parameters import Choice, Number, Parameter, Whole, from_text
from rock._solution.methods import METHODS, compared_defaults, compared_parameters, flag_of

_MAIN = ("n_clusters", "theta")
_PREFIX = "parameter "


def add_method_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("method").add_argument
    add(
        "--method",
        choices=METHODS,
        metavar="NAME",
        help=f"one of {', '.join(METHODS)}; default: rock with --theta, else auto",
    )
    _add_flags(add, _MAIN)
    add_rock_options(parser, compared_parameters())
    add(
        "--set",
        action="append",
        type=_parameter,
        metavar="NAME=VALUE",
        help="any parameter of the method, as in --set n_dims=7 (repeatable)",
    )


def add_rock_options(parser: ArgumentParser, names: Iterable[str] | None = None) -> None:
    """A flag for each of these parameters, or of ROCK's, but for k and theta."""
    add = parser.add_argument_group("further settings").add_argument
    _add_flags(add, (name for name in names or METHODS["rock"].parameters() if name not in _MAIN))
    add("--expert", metavar="FILE", help="an expert's table of how alike the values of a column are")


def _add_flags(add: Callable[..., Any], names: Iterable[str]) -> None:
    declared, defaults = compared_parameters(), compared_defaults()
    for name in names:
        parameter, default = declared[name], defaults[name]
        about = parameter.about
        if name not in _MAIN and not isinstance(default, bool):
            about += f" Default: {parameter.unset.lower() if default is None else default}."
        add(
            flag_of(name),
            dest=_PREFIX + name,
            default=SUPPRESS,
            help=about.replace("%", "%%"),
            **_form(parameter),
        )


def _form(parameter: Parameter) -> dict[str, Any]:
    if isinstance(parameter, Choice):
        # A file is read as rows, and never as a matrix of similarities.
        return {
            "choices": [value for value in (*parameter.options, *parameter.also) if value != "precomputed"]
        }
    if isinstance(parameter, Number):
        return {"type": float, "metavar": "X"}
    if isinstance(parameter, Whole):
        return (
            {"type": _whole_or_all, "metavar": "N|all"}
            if parameter.unset_is_all
            else {"type": int, "metavar": "N"}
        )
    return {"action": BooleanOptionalAction}


def method_from(arguments: Namespace) -> tuple[str, dict[str, Any]]:
    """The method's name and the parameters given for it."""
    parameters = parameters_from(arguments) | dict(arguments.set or ())
    method = arguments.method or ("rock" if "theta" in parameters else "auto")
    if method == "auto" and (chosen := sorted(parameters.keys() - METHODS[method].defaults().keys())):
        raise RockError(
            f"Automatic settings take no {chosen[0]}. Add --theta to set ROCK by hand, or leave it out."
        )
    METHODS[method].configured(parameters)
    return method, parameters


def parameters_from(arguments: Namespace) -> dict[str, Any]:
    given = vars(arguments).items()
    parameters = {name.removeprefix(_PREFIX): value for name, value in given if name.startswith(_PREFIX)}
    if arguments.expert:
        from rock._io.expert import read_expert_tables

        if "similarity" in parameters:
            raise RockError("--expert is a similarity of its own. Leave --similarity out.")
        parameters["similarity"] = read_expert_tables(arguments.expert)
    return parameters


def _whole_or_all(text: str) -> int | None:
    if not (text == "all" or text.isdecimal()):
        raise ArgumentTypeError(f"expected a whole number or all, not {shown(text)}")
    return None if text == "all" else int(text)


def _parameter(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise ArgumentTypeError(f"expected NAME=VALUE, not {shown(text)}")
    return name.replace("-", "_"), from_text(value)
