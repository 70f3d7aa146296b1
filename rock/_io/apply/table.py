"""A table: each line is a row, and each column gives items as its kind has it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from pandas.api.types import union_categoricals

from rock._base.errors import RockError
from rock._base.memory import collector_paused
from rock._base.progress import report
from rock._base.wording import quoted
from rock._data.dataset import Dataset
from rock._data.encoding import MISSING_VALUE, basket_items, coded_items, join_items
from rock._data.items import Items
from rock._data.kinds import MultiSelect, Use
from rock._data.settings import Settings
from rock._data.values import Coded, coded, frame_of
from rock._io.apply.rows import Builder
from rock._io.lines import Lines
from rock._io.options import ReadPlan


@collector_paused()
def build(plan: ReadPlan, lines: Lines) -> Dataset:
    settings = plan.settings
    builder, count = Builder(lines, settings), len(lines)
    table: dict[str, Coded | np.ndarray] = {}
    single: dict[str, Coded] = {}
    several: dict[str, list[tuple[np.ndarray, Coded]]] = {}
    holders = {}
    for done, column in enumerate(builder.columns):
        report("Making items", done / len(builder.columns))
        if column.use is not Use.CLUSTER:
            builder.set_aside(column)
            continue
        encoded = builder.encoded(column)
        if taken := [name for name in encoded.table if name != column.name and name in lines.positions]:
            raise RockError(
                f"A position of the sequence would be called {quoted(taken[0])}. Rename that column."
            )
        table |= encoded.table
        single |= encoded.single
        if encoded.several:
            pool = column.kind.pool if isinstance(column.kind, MultiSelect) else ""
            several.setdefault(pool or column.name, []).append(encoded.several)
            if settings.missing_cells == "value" and pool in ("", column.name):
                silent = np.flatnonzero(builder.values(column).codes < 0)
                several[column.name].append((silent, coded([MISSING_VALUE] * len(silent))))
        if encoded.holders is not None:
            holders[column.name] = encoded.holders
    parts = [_answer_items(name, answers, count) for name, answers in several.items()]
    is_basket = not (single or parts)
    if holders:
        parts.append(_basket_items(holders, count))
    if single or not parts:
        parts.append(attribute_items(single, count, settings))
    items = replace(join_items(parts), pairwise=settings.missing_cells == "pairwise" and not is_basket)
    return builder.rows(items, None if is_basket else frame_of(table, count))


def attribute_items(attributes: Mapping[str, Coded], count: int, settings: Settings) -> Items:
    if settings.missing_cells == "value":
        attributes = {name: values.with_missing_as(MISSING_VALUE) for name, values in attributes.items()}
    columns = {
        name: (
            values.codes,
            [text if n else None for text, n in zip(values.texts, values.counts.tolist(), strict=True)],
        )
        for name, values in attributes.items()
    }
    return coded_items(columns, count)


def _answer_items(name: str, given: list[tuple[np.ndarray, Coded]], count: int) -> Items:
    """From the rows and the answers of each column that has a part in this attribute."""
    answers = union_categoricals([own.as_categories() for _, own in given])
    return basket_items(np.concatenate([rows for rows, _ in given]), answers, count, attribute=name)


def _basket_items(holders: Mapping[str, np.ndarray], count: int) -> Items:
    codes = np.repeat(np.arange(len(holders), dtype=np.int32), [len(rows) for rows in holders.values()])
    names = Coded(codes, coded(list(holders)).distinct)
    return basket_items(np.concatenate(list(holders.values())), names.as_categories(), count)
