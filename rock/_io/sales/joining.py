"""Columns from a second file that describe the rows."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from rock._base.errors import Question, RockError
from rock._base.messages import Setting
from rock._base.wording import quoted
from rock._data.dataset import Dataset, SourceFile
from rock._data.items import Items, from_rows
from rock._data.notes import Note
from rock._data.settings import LEFT_OUT, WEIGHT, Column, Reason, Settings
from rock._io.apply.weights import line_weights
from rock._io.infer import roles
from rock._io.infer.sales.lookups import Lookup, blamed_on, positions_in
from rock._io.infer.weights import likeliest
from rock._io.names import column_named, distinct_names, position_of


def with_joined_weight(given: Settings, files: list[SourceFile]) -> Settings:
    """`weight` may name a column of the joined file, which the data's own reader knows nothing of."""
    content = next((file.content for file in files if file.role == "join"), None)
    if content is None or not isinstance(given.weight, str) or given.weight.isdecimal():
        return given
    is_own = given.complete and any(column.name == given.weight for column in given.columns)
    if is_own or position_of(given.weight, Lookup.parse(content, "rows").lines.names) is None:
        return given
    return replace(given, weight=None, join_weight=given.weight)


def with_joined(dataset: Dataset, files: list[SourceFile], read: Callable[..., Dataset]) -> Dataset:
    dataset = next((joined(dataset, file.content, read) for file in files if file.role == "join"), dataset)
    if (name := dataset.settings.join_weight) and dataset.weights is None:
        return replace(dataset, notes=(*dataset.notes, Note("lacking weight", name)))
    return dataset


def joined(dataset: Dataset, content: bytes, read: Callable[..., Dataset]) -> Dataset:
    """They are held back, and read as any table is. For customers, they join the export too."""
    settings, wanted = dataset.settings, dataset.row_names.tolist()
    what = "customers" if settings.customer_column else "rows"
    lookup = Lookup.parse(content, what)
    key = lookup.key(wanted, settings.customer_column or settings.order_column or settings.id_column, what)
    if not (others := list(lookup.levels(key))):
        raise RockError(f"The file of {what} has only their keys. Add the columns that describe them.")
    places = positions_in(lookup.texts(key), wanted)
    personal = {name: why for name in others if (why := roles.why_personal(name, lookup.lines))}
    proposed = [roles.proposed(name, lookup.lines) for name in others]
    weights = [str(column.name) for column in proposed if column.role == WEIGHT]
    if not weights and dataset.weights is None and settings.join_weight is None:
        _ask_about_weights(proposed, what)
    with blamed_on(what):
        weight = _weight_among(likeliest(weights, lookup.lines), lookup, dataset)
        unused = [name for name in others if name in (*personal, *weights, weight)]
        described = [name for name in others if name not in unused]
        table = read(content, layout="table", header=True, use=[key], hold_back=described, ignore=unused)
    taken = list(dict.fromkeys([*dataset.schema, *dataset.held_back, *dataset.original]))
    called = {name: f"{name} (joined)" if name in taken else name for name in others}

    def rows_of(frame: pd.DataFrame) -> pd.DataFrame:
        return frame.reindex(places).reset_index(drop=True).rename(columns=called)

    candidates = [name for name in others if name in (*weights, weight)]
    notes = [
        Note("joined columns", names=described, key=key, weights=candidates),
        *lookup.repeat_notes(key, others, what),
    ]
    for reason in dict.fromkeys(personal.values()):
        names = [name for name, own in personal.items() if own == reason]
        notes.append(Note("set aside", names=names, role=LEFT_OUT, reason=reason))
    if spare_weights := [name for name in weights if name != weight]:
        notes.append(Note("set aside", names=spare_weights, role=LEFT_OUT, reason=Reason.WEIGHT_NAME))
    items = dataset.items
    if weight is not None:
        figures = _weights(lookup, weight, places, what, notes)
        items = replace(items, weights=figures)
        settings = replace(settings, join_weight=weight)
    if lacking := np.count_nonzero(places < 0):
        notes.append(Note("rows without details", count=lacking, what=what))
    if spare := len(lookup.lines.column(key).distinct) - len(np.unique(places[places >= 0])):
        notes.append(Note("details without rows", count=spare, what=what))
    schema = {called[name]: replace(table.schema[name], name=called[name]) for name in table.held_back}
    numbers = {called[name]: np.append(own, np.nan)[places] for name, own in table.held_back_numbers.items()}
    sets = {called[name]: _taken(own, places, called[name]) for name, own in table.held_back_sets.items()}
    original = dataset.original
    if settings.customer_column is not None:
        original = pd.concat([original, rows_of(table.original[others])], axis=1)
        original.columns = pd.Index(distinct_names(list(original.columns)))
    return replace(
        dataset,
        settings=settings,
        items=items.with_schema({**dataset.schema, **schema}),
        held_back=pd.concat([dataset.held_back, rows_of(table.held_back)], axis=1),
        held_back_numbers={**dataset.held_back_numbers, **numbers},
        held_back_sets={**dataset.held_back_sets, **sets},
        original=original,
        notes=(*dataset.notes, *notes),
    )


def _ask_about_weights(proposed: list[Column], what: str) -> None:
    for name in (
        str(column.name)
        for column in proposed
        if column.reason in (Reason.POSSIBLE_WEIGHT, Reason.WEIGHT_WITH_GAPS)
    ):
        raise Question(
            f"{quoted(name)} in the file of {what} may be a sampling weight, on which every share depends. "
            "Name it as the weight",
            Setting("join_weight", name),
            ", or say that there is none",
            Setting("join_weight", ""),
            ".",
            answers={"It is the weight": {"join_weight": name}, "It is no weight": {"join_weight": ""}},
        )


def _weight_among(proposed: list[str], lookup: Lookup, dataset: Dataset) -> str | None:
    """A weight on the data's own lines comes first."""
    if dataset.weights is not None or (stated := dataset.settings.join_weight) == "":
        return None
    if stated is None:
        return next(iter(proposed), None)
    request = dataset.settings.request
    was_saved = request is not None and request.complete and request.join_weight == stated
    if was_saved and position_of(stated, lookup.lines.names) is None:
        return None
    return column_named(stated, lookup.lines.names)


def _weights(lookup: Lookup, name: str, places: np.ndarray, what: str, notes: list[Note]) -> np.ndarray:
    with blamed_on(what):
        weights = np.append(line_weights(Column(name), lookup.lines), np.nan)[places]
    if not (weights > 0).any():
        raise RockError(
            f"The weight {quoted(name)} in the file of {what} is 0 or empty for them all. Correct it, or use "
            "none",
            Setting("join_weight", ""),
            ".",
        )
    notes.append(Note("joined weight", name, count=np.isnan(weights).sum(), what=what))
    return np.where(np.isnan(weights), np.nanmean(weights), weights)


def _taken(answers: Items, places: np.ndarray, name: str) -> Items:
    """Place -1 gives a row without answers."""
    starts = np.append(answers.matrix.indptr, answers.matrix.nnz)
    padded = from_rows(answers.matrix.indices, starts, len(answers.vocabulary))
    return Items(padded[places], replace(answers.vocabulary, attributes=(name,)))
