"""The reading options, which are the same for every command."""

import csv
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from contextlib import suppress
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rock._base.errors import RockError
from rock._cli.terminal import progress_bar
from rock._data.settings import (
    BINNINGS,
    CLASS,
    DECIMALS,
    DISCOUNT_UNITS,
    LAYOUTS,
    MEASURES,
    MISSING_CELLS,
    REFUND_UNITS,
    ROLES,
    SERIES_IN,
    USES,
    Column,
    Settings,
)

if TYPE_CHECKING:
    from rock._data.dataset import Dataset

_ROLE_WORDS = ", ".join(role.replace(" ", "-") for role in ROLES)


def add_reading_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group(
        "reading options", "A COLUMN is a name, or a position from 1."
    ).add_argument
    add("--class", dest="class_column", metavar="COLUMN", help="hold this column back, for scoring")
    add("--ignore", action="append", metavar="COLUMN", help="leave this column out (repeatable)")
    add(
        "--hold-back", action="append", metavar="COLUMN", help="only describe the clusters by it (repeatable)"
    )
    add("--weight", metavar="COLUMN", help="the sampling weights")
    add("--weight-is-count", action=BooleanOptionalAction, help="the weights count identical rows instead")
    add("--id", dest="id_column", metavar="COLUMN", help="name the rows by this column")
    add("--header", action=BooleanOptionalAction, help="whether a line names the columns")
    add("--layout", choices=LAYOUTS, help="how the file is laid out; long means order lines")
    add("--separator", help="one character, or comma, semicolon, tab, bar or space")
    add("--encoding", help="such as cp850, where the text's is misjudged")
    add("--missing", action="append", metavar="TEXT", help="replaces ?, NA, N/A and NaN (repeatable)")
    add("--settings", metavar="FILE", help="all choices, as saved from the dashboard; other options win")

    add = parser.add_argument_group("further reading options").add_argument
    add("--sheet", help="a workbook's sheet, by name or position")
    add("--skip-rows", type=int, metavar="N", help="lines at the top that are not data")
    add("--footer-rows", type=int, metavar="N", help="lines at the end that are not data")
    add("--header-rows", type=int, metavar="N", help="lines that the header takes")
    add("--decimal", choices=DECIMALS, metavar="MARK", help="the decimal mark: . or ,")
    add("--role", action="append", type=_assignment, metavar="COLUMN=ROLE", help=f"one of {_ROLE_WORDS}")
    add("--use", action="append", metavar="COLUMN", help="cluster a column that is set aside (repeatable)")
    add(
        "--order",
        dest="orders",
        action="append",
        type=_listing,
        metavar="COLUMN=LOW,...,HIGH",
        help="put a scale in order, and its battery with it; no values make it unordered (repeatable)",
    )
    add(
        "--missing-in",
        action="append",
        type=_listing,
        metavar="COLUMN=CODE,...",
        help="texts that mean missing in this column alone (repeatable)",
    )
    add(
        "--stray-missing",
        action=BooleanOptionalAction,
        help="whether stray codes such as -9 or 999 are missing (default: they are)",
    )
    add(
        "--column-weight",
        dest="column_weights",
        action="append",
        type=partial(named_number, "a column or a battery", "price=2"),
        metavar="COLUMN=X",
        help="give a column or a battery more or less say; at 2 it counts twice (repeatable)",
    )
    add("--split", action="append", type=_assignment, metavar="COLUMN=MARK", help="split a multi-select here")
    add("--bins", type=int, metavar="N", help="bins for each number (default: 4)")
    add("--binning", choices=BINNINGS, help="bins of equal count (the default) or of equal width")
    add(
        "--drop-item",
        dest="drop_items",
        action="append",
        metavar="ITEM",
        help="leave an item out (repeatable)",
    )
    add("--keep-case", action="store_true", default=None, help="keep Yes and yes apart everywhere")
    add("--keep-case-in", action="append", metavar="COLUMN", help="keep them apart here (repeatable)")
    add(
        "--missing-cells",
        choices=MISSING_CELLS,
        help="no item (the default), a value of their own, or compare rows on what both have",
    )
    add("--order-column", metavar="COLUMN", help="order lines: the order's id")
    add("--item-column", metavar="COLUMN", help="order lines: the item")
    add("--presence-only", action=BooleanOptionalAction, help="a matrix: whether only the ones are items")
    add("--series-in", choices=SERIES_IN, help="price series: one in each column, or in each row")
    add("--classes", dest="classes_file", metavar="FILE", help="take classes from this file, joined by name")

    add = parser.add_argument_group("customers, money and lookups").add_argument
    add("--customer-column", metavar="COLUMN", help="order lines: make each customer a row")
    add("--amount-column", metavar="COLUMN", help="each line's money")
    add("--quantity-column", metavar="COLUMN", help="negative for a return")
    add("--price-column", metavar="COLUMN", help="the unit price, where there is no amount")
    add("--date-column", metavar="COLUMN", help="the date, for recency")
    add("--day-first", action=BooleanOptionalAction, help="whether 01/03/2024 is the first of March")
    add("--currency-column", metavar="COLUMN", help="each line's currency")
    add(
        "--rates",
        action="append",
        type=partial(named_number, "a currency", "USD=0.9"),
        metavar="CURRENCY=WORTH",
        help="what one unit is worth, as in --rates EUR=1 --rates USD=0.9",
    )
    add("--discount-column", metavar="COLUMN", help="what is taken off the money")
    add("--discount-unit", choices=DISCOUNT_UNITS, metavar="UNIT", help=", ".join(DISCOUNT_UNITS))
    add("--line-discount-column", metavar="COLUMN", help="the lines' own, beside an order's discount")
    add("--refund-column", metavar="COLUMN", help="the money that was paid back")
    add("--refund-unit", choices=REFUND_UNITS, metavar="UNIT", help=", ".join(REFUND_UNITS))
    add("--status-columns", action="append", metavar="COLUMN", help="marks cancelled orders (repeatable)")
    add(
        "--cancelled-values", action="append", metavar="TEXT", help="a status that undoes a line (repeatable)"
    )
    add("--credit-notes", action=BooleanOptionalAction, help="whether lines marked as returns are subtracted")
    add(
        "--netting", action=BooleanOptionalAction, help="net the lines (the default), or take them as written"
    )
    add("--measure", choices=MEASURES, help="what counts; default: spend, or trips where there is no money")
    add("--summed", action="append", metavar="COLUMN", help="sum this held-back number (repeatable)")
    add("--averaged", action="append", metavar="COLUMN", help="average it instead (repeatable)")
    add("--items", metavar="FILE", help="a table of the items, with their categories")
    add("--item-level", metavar="COLUMN", help="the column of that table to cluster on")
    add("--item-name-column", metavar="COLUMN", help="the items' names, if that table has none")
    add("--join", metavar="FILE", help="a table of the customers, whose columns describe the clusters")
    add("--join-weight", metavar="COLUMN", help="its column of weights, or '' for none")


def settings_from(arguments: Namespace, base: Settings | None = None) -> Settings:
    """The options given, on top of the settings file, or else of `base` (a saved model's settings)."""
    settings = _saved_settings(arguments.settings) if arguments.settings else base or Settings()
    given = {field.name: getattr(arguments, field.name, None) for field in fields(Settings)}
    choices: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    choices |= {name: [*getattr(settings, name), *choices[name]] for name in USES if name in choices}
    for name in choices.keys() & {"rates", "column_weights"}:
        choices[name] = [*(getattr(settings, name) or ()), *choices[name]]
    columns = [Column(name, keep_case=True) for name in arguments.keep_case_in or ()]
    columns += [Column(name, "multi-select", separator=mark) for name, mark in arguments.split or ()]
    columns += [Column(name, order=values) for name, values in arguments.orders or ()]
    columns += [Column(name, missing=values) for name, values in arguments.missing_in or ()]
    for name, role in arguments.role or ():
        if role == CLASS:
            choices["class_column"] = name
        else:
            columns.append(Column(name, role))
    return settings.changed(**choices, columns=columns)


def read_from(arguments: Namespace) -> "Dataset":
    """Read ``arguments.file`` by the reading options, the file of classes included."""
    from rock._io import read

    with progress_bar(kernels=False):
        settings, classes = settings_from(arguments), arguments.classes_file
        return read(arguments.file, settings, classes=classes, items=arguments.items, join=arguments.join)


def files_beside(arguments: Namespace) -> list[str]:
    """The files that the reading options name, which no output may overwrite."""
    named = (arguments.settings, arguments.classes_file, arguments.items, arguments.join)
    return [path for path in named if path]


def _assignment(text: str) -> tuple[str, str]:
    column, _, value = text.rpartition("=")
    if not column or not value:
        raise ArgumentTypeError(f"expected a column, = and a choice, not {text!r}")
    return column, value


def named_number(what: str, example: str, text: str) -> tuple[str, float]:
    name, _, number = text.rpartition("=")
    with suppress(ValueError):
        if name:
            return name, float(number)
    raise ArgumentTypeError(f"expected {what}, = and a number, as in {example}, not {text!r}")


def _listing(text: str) -> tuple[str, tuple[str, ...]]:
    """The values are a line of CSV, so one that holds a comma goes in quotation marks."""
    column, sign, values = text.partition("=")
    if not column or not sign:
        raise ArgumentTypeError(f"expected a column, = and values with commas between them, not {text!r}")
    return column.strip(), tuple(next(csv.reader([" ".join(values.splitlines())], skipinitialspace=True)))


def _saved_settings(path: str) -> Settings:
    try:
        return Settings.from_json(Path(path).read_bytes())
    except OSError as error:
        raise RockError(f"Could not open the settings {path}: {error.strerror}. Check the name.") from error
