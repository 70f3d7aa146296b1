"""The options that filter rows, take segments from a column, edit clusters by hand, and set bands."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from rock._base.checks import shown
from rock._base.errors import RockError

if TYPE_CHECKING:
    from rock._data.dataset import Dataset
    from rock._data.filters import Filter
    from rock._solution.solution import Solution

_EDITS = {
    "merge-clusters": ("1,3", "make these clusters one"),
    "split-cluster": ("2[:PARTS]", "divide a cluster, by default in two"),
    "move-rows": ("ROWS:TO", "put rows, counted from 0 among those kept, in a cluster, as in 5,17:0"),
    "order-clusters": ("2,0,1", "put the clusters in this order"),
}
_ON_FILTERS = """\
A range includes its ends, and age=18.. has no upper one. An empty value
is a blank, and double quotation marks protect a value that holds a comma."""


def add_shaping_options(parser: ArgumentParser) -> None:
    add = partial(
        parser.add_argument_group("who is in (repeatable)", _ON_FILTERS).add_argument, dest="filters"
    )
    for kind, about in (("keep", "only these rows, as in age=18..74"), ("drop", "as in region=West,East")):
        add(f"--{kind}", action="append", type=partial(_tagged, kind), metavar="COLUMN=VALUES", help=about)
    about = "drop speeders, straight-liners, duplicates and mostly blank rows"
    add("--drop-poor", action="append_const", const=("poor", None), help=about)
    about = "drop only some of those: speeder, straight_liner, duplicate, mostly_blank"
    add("--drop-flagged", action="append", type=partial(_tagged, "poor"), metavar="FLAGS", help=about)
    group = parser.add_argument_group("by hand (edits apply in the order given)")
    group.add_argument("--clusters-from", metavar="COLUMN", help="take this column's values as the clusters")
    for flag, (form, about) in _EDITS.items():
        read = partial(_edit, flag.partition("-")[0], form)
        group.add_argument(f"--{flag}", dest="edits", action="append", type=read, metavar=form, help=about)
    about = "show a number in bands that start at these, as in age=25,45,65 (repeatable)"
    group.add_argument("--bands", action="append", type=_bands, metavar="COLUMN=STARTS", help=about)


def is_shaped(arguments: Namespace) -> bool:
    return bool(
        arguments.filters or arguments.edits or arguments.bands or arguments.clusters_from is not None
    )


def filters_from(arguments: Namespace) -> list["Filter"]:
    from rock._data.filters import POOR, Filter
    from rock._data.quality import FLAGS

    filters = []
    for kind, text in arguments.filters or ():
        if kind == POOR:
            filters += [Filter(POOR, flag.strip()) for flag in (FLAGS if text is None else text.split(","))]
        else:
            filters.append(Filter.from_text(kind, text))
    return filters


def shaped(
    dataset: "Dataset", method: str, parameters: Mapping[str, Any], arguments: Namespace
) -> "Solution":
    from rock._analysis.bands import changed_bands
    from rock._data.filters import filtered
    from rock._solution import edits
    from rock._solution.fitting import describing_by, fit
    from rock._solution.methods import GIVEN

    if (column := arguments.clusters_from) is not None:
        if parameters or arguments.method:
            raise RockError("--clusters-from takes the clusters as they are. Leave the method's options out.")
        dataset, method, parameters = describing_by(dataset, column), GIVEN, {"column": column}
    bands = changed_bands((), dataset, dict(arguments.bands or ()))
    solution = fit(filtered(dataset, filters_from(arguments)), method, **parameters).with_bands(bands)
    for kind, *given in arguments.edits or ():
        solution = getattr(edits, kind)(solution, *given)
    return solution


def _tagged(kind: str, text: str) -> tuple[str, str]:
    return kind, text


def _bands(text: str) -> tuple[str, str]:
    column, _, starts = text.rpartition("=")
    if not column or not starts.strip():
        raise ArgumentTypeError(f"expected COLUMN=STARTS, as in age=25,45,65, not {shown(text)}")
    return column, starts


def _edit(kind: str, form: str, text: str) -> tuple[Any, ...]:
    """The name of a function in `rock._solution.edits`, and its arguments."""
    try:
        first, *rest = text.split(":")
        numbers, further = [*map(int, first.split(","))], [*map(int, rest)]
        if kind == "split" and len(numbers) == 1 and len(further) <= 1:
            return kind, *numbers, *further
        if kind != "split" and len(further) == (kind == "move"):
            return kind, numbers, *further
    except ValueError:
        pass
    raise ArgumentTypeError(f"expected {form}, not {shown(text)}")
