"""Bytes or a DataFrame to rows, as one chunk."""

import hashlib
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from rock._base.errors import RockError
from rock._base.messages import Setting
from rock._data.dataset import Dataset, SourceFile
from rock._data.notes import Note
from rock._data.settings import Settings, fingerprint
from rock._data.settings.column_weights import check_weighted_columns
from rock._io import formats
from rock._io.apply.layouts import apply
from rock._io.apply.left_out_items import check_known, without_items
from rock._io.apply.weights import check_are_counts
from rock._io.classes import joined_classes
from rock._io.frames import Frame
from rock._io.infer.rules import infer
from rock._io.infer.sales.lookups import Lookup
from rock._io.infer.weights import check_has_weight
from rock._io.lines import Lines
from rock._io.options import ReadOptions, ReadPlan
from rock._io.sales import reading as sales
from rock._io.sales.joining import with_joined, with_joined_weight
from rock._io.source import Source, load


def read(
    source: Source | pd.DataFrame,
    settings: Settings | None = None,
    *,
    name: str | None = None,
    classes: Source | None = None,
    items: Source | pd.DataFrame | None = None,
    join: Source | pd.DataFrame | None = None,
    **choices: Any,
) -> Dataset:
    """Open a table, baskets, order lines, an item matrix or price series.

    The format and the layout are recognised from the content. `Dataset.notes` tells what was
    assumed, merged or left out. Time and memory grow linearly with the number of cells.

    Parameters
    ----------
    source : path, bytes or DataFrame
        Delimited text, Excel, Parquet, JSON, SPSS, Stata, SAS, R, ARFF or Orange, perhaps compressed.
        A DataFrame gets the same roles and bins as a file, and ordered Categoricals keep their order.
    settings : Settings, optional
        Choices made beforehand, such as the `Dataset.settings` of an earlier file.
    name : str, optional
        What to call the data; by default the file's name.
    classes : path or bytes, optional
        A table with the rows' names in one column and their classes in another.
    items : path, bytes or DataFrame, optional
        For baskets and order lines, a table of the items with their categories. See `item_level`.
    join : path, bytes or DataFrame, optional
        A table of the customers, or of other rows by name, whose columns describe the clusters.
    **choices
        Fields of `Settings`, which win over `settings`.

    Returns
    -------
    Dataset

    Raises
    ------
    RockError
        If the file cannot be read, or is ambiguous. The message names the choice that settles it.

    Notes
    -----
    Of a workbook, the first visible sheet that is not far smaller than the largest is read. Hidden rows are
    read too, merged cells fill down, and numbers lose their format. Of an R file, the largest table is read.
    Lists in Parquet, JSON or a DataFrame are multi-selects, and a nested record gives columns such as
    ``home.town``. SAS's catalogues of value labels are not read.

    An order's id must stand on each of its lines. A line with too many cells, or with a quotation mark left
    open, is refused by its number.

    Examples
    --------
    >>> read(b"milk,bread\\nmilk\\ntea,milk,jam\\n")
    <Dataset 'data': baskets, 3 rows, 4 items>
    """
    if not isinstance(settings, Settings | None):
        raise RockError(
            f"settings must be a rock.Settings, not {type(settings).__name__}. See Settings.from_json."
        )
    given = (settings or Settings()).changed(**choices)
    frame = Frame(source, given) if isinstance(source, pd.DataFrame) else None
    data, name = load(source if frame is None else frame.to_bytes(), name)
    digest, files = hashlib.sha256(data), [SourceFile("data", name, data)]
    lookups = lookup_files(items, join)
    options = ReadOptions(with_joined_weight(given, lookups), digest.hexdigest(), classes is not None)
    path = Path(source) if isinstance(source, str | PathLike) else None
    parsed = formats.parse(data, options.settings, path) if frame is None else frame.parsed
    lookup = item_lookup(lookups)
    plan = infer(parsed, options, lookup=lookup)
    if not given.complete and given.seen_columns is None:  # Otherwise a weight waits for its column.
        check_weighted_columns(given.column_weights, plan.settings.columns, plan.settings.layout)
    dataset = _with_all_items(plan, plan.lines, name, lookup)
    if not given.complete and given.seen_columns is None:
        check_known(dataset)
    dataset = with_details(without_items(dataset), lookups)
    check_has_weight(given, dataset.weights is not None)
    for file in lookups:
        files.append(file)
        digest.update(hashlib.sha256(file.content).digest())
    notes = [*plan.notes, *dataset.notes]
    if not dataset.items.matrix.nnz and not options.is_pinned:
        raise RockError(
            "No row has any item: every cell in use is missing or absent. Check the missing markers",
            Setting("missing"),
            ", the layout",
            Setting("layout"),
            " and the columns that are left out.",
        )
    if classes is not None:
        class_data, class_name = load(classes)
        files.append(SourceFile("classes", class_name, class_data))
        digest.update(hashlib.sha256(class_data).digest())
        dataset = _with_classes(dataset, class_data, notes)
    digest.update(fingerprint(dataset.settings))
    return replace(
        dataset,
        digest=digest.hexdigest(),
        notes=tuple(notes),
        sheets=parsed.sheets,
        files=tuple(files),
    )


def dataset_of(plan: ReadPlan, lines: Lines, name: str = "data", lookup: Lookup | None = None) -> Dataset:
    return without_items(_with_all_items(plan, lines, name, lookup))


def _with_all_items(plan: ReadPlan, lines: Lines, name: str, lookup: Lookup | None) -> Dataset:
    """Sales, and the categories of items, have choices that only the totals of all lines can settle."""
    settings = plan.settings
    if settings.reads_sales:
        if settings.layout != "long":
            raise RockError(
                "Customers and amounts belong to order lines. Read the file as those",
                Setting("layout", "long"),
                ", or name no such column.",
            )
        return sales.whole(lines, settings, name, lookup)
    dataset = apply(plan, lines, name)
    has_categories = lookup is not None or settings.item_level is not None
    return sales.by_category(dataset, lookup) if has_categories else dataset


def lookup_files(items: Source | pd.DataFrame | None, join: Source | pd.DataFrame | None) -> list[SourceFile]:
    files = []
    for role, source in (("items", items), ("join", join)):
        if isinstance(source, pd.DataFrame):
            source = Frame(source, Settings()).to_bytes()
        if source is not None:
            content, name = load(source, f"{role}.csv" if isinstance(source, bytes) else None)
            files.append(SourceFile(role, name, content))
    return files


def item_lookup(files: list[SourceFile]) -> Lookup | None:
    return next((Lookup.parse(file.content, "items") for file in files if file.role == "items"), None)


def with_details(dataset: Dataset, files: list[SourceFile]) -> Dataset:
    """With what a joined file adds, and with the meaning of the weights, wherever they came from."""
    dataset = with_joined(dataset, files, read)
    if dataset.weights is None or not dataset.settings.weight_is_count:
        return dataset
    check_are_counts(dataset.weights)
    return replace(dataset, items=replace(dataset.items, weights_are_counts=True))


def _with_classes(dataset: Dataset, data: bytes, notes: list[Note]) -> Dataset:
    settings = dataset.settings
    labels = joined_classes(data, dataset.row_names, settings.classes_column, settings, notes)
    settings = replace(settings, classes_column=str(labels.name))
    if labels.name in dataset.held_back.columns:
        labels = labels.rename(f"{labels.name} (second file)")
    held_back = dataset.held_back.join(labels)
    classes = labels if dataset.classes is None else dataset.classes
    return replace(dataset, settings=settings, classes=classes, held_back=held_back)
