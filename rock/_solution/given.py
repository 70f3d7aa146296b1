"""Clusters from elsewhere. They pass for a method's, so that studies, models and exports take them."""

from collections.abc import Collection, Mapping, Set
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import pandas as pd

from rock._base.checks import shown
from rock._base.errors import RockError
from rock._base.wording import counted, quoted
from rock._cluster.clustering import Clustering, Method
from rock._cluster.parameters import Parameter, Parameters
from rock._cluster.rules import CentroidRule
from rock._data.counts import FEWEST_PEOPLE
from rock._data.dataset import Dataset
from rock._data.filters import cells_of
from rock._data.spelling import plain_number

GIVEN = "given"
MOST_SEGMENTS = 200


class _Column(Parameter):
    def _check(self, name: str, value: Any) -> None:
        if not isinstance(value, str):
            raise RockError(f"{name} must be a column's name, not {shown(value)}.")


class _Values(Parameter):
    def _check(self, name: str, value: Any) -> None:
        if not isinstance(value, list) or not all(isinstance(each, str | None) for each in value):
            raise RockError(f"{name} must list a text or None for each row, not {shown(value)}.")


@dataclass(frozen=True)
class GivenParameters(Parameters):
    column: Annotated[str | None, _Column(unset="None")] = None
    labels: Annotated[list[str | None] | None, _Values(unset="None")] = None


def parameters_for(column_or_labels: Any) -> dict[str, Any]:
    if isinstance(column_or_labels, str):
        return {"column": column_or_labels}
    is_list = isinstance(column_or_labels, Collection) and not isinstance(column_or_labels, Mapping | Set)
    if not is_list or np.asarray(column_or_labels, object).ndim != 1:
        raise RockError(f"Give a column's name, or a label for each row, not {shown(column_or_labels)}.")
    return {"labels": [None if pd.isna(label) else str(label).strip() or None for label in column_or_labels]}


def segments(dataset: Dataset, parameters: Any) -> tuple[np.ndarray, list[str]]:
    """Labels and names. Numbers and scales keep their order, the rest go by size, and -1 is none."""
    if (column := parameters.column) is not None:
        cells, subject = cells_of(dataset, column), quoted(column)
        cells = cells[~cells.reset_index().duplicated().to_numpy()]
        if cells.index.has_duplicates:
            raise RockError(f"{subject} gives some rows several values, and a row can have only one cluster.")
    elif len(parameters.labels or ()) != len(dataset):
        found = counted(len(parameters.labels or ()), "label")
        raise RockError(f"The list has {found} for {len(dataset):,} rows. Give one for each row.")
    else:
        cells, subject = pd.Series(parameters.labels).dropna(), "The list"
    values = sorted((sizes := cells.value_counts()).index, key=lambda value: (-sizes[value], value))
    scale = dataset.schema[column].order if column in dataset.schema else ()
    if are_numbers := bool(np.isfinite([*map(plain_number, values)]).all()):
        values = sorted((value for value in values if plain_number(value) != -1), key=plain_number)
    elif scale:
        values.sort(key=lambda value: scale.index(value) if value in scale else len(scale))
    if not 2 <= len(values) <= MOST_SEGMENTS:
        found = counted(len(values), "different value")
        raise RockError(f"{subject} has {found}. Segments need from 2 to {MOST_SEGMENTS}.")
    labels = np.full(len(dataset), -1)
    labels[cells.index] = pd.Index(values).get_indexer(cells)
    if are_numbers and [*map(plain_number, values)] == [*range(len(values))]:
        return labels, [""] * len(values)  # They are the clusters' own numbers.
    if are_numbers:
        return labels, [f"Segment {plain_number(value):.15g}" for value in values]
    # A name reaches every report and model, where a rare answer may not stand.
    is_told = {*scale, *sizes.index[sizes >= FEWEST_PEOPLE]}
    return labels, [value if value in is_told else "" for value in values]


def _given(dataset: Dataset, parameters: GivenParameters, seed: int) -> Clustering:
    """The chosen parameters reach models and reports, so they hold no labels."""
    labels = segments(dataset, parameters)[0]
    rule = CentroidRule.of_clusters(dataset.items, labels)
    return Clustering(labels, rule, GivenParameters(parameters.column), sample=np.arange(0), seed=seed)


GIVEN_METHOD = Method(
    GIVEN,
    "Given segments",
    "The clusters came with the data, and no method here formed them.",
    GIVEN,
    GivenParameters,
    _given,
)
