"""What the methods share: reading and sampling the rows, numbering the clusters, and warning."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from rock._base.checks import check_integer
from rock._base.errors import RockError
from rock._base.parallel import run_tasks
from rock._base.progress import part_of
from rock._cluster.assignment import cross_validated, matched
from rock._cluster.clustering import Clustering, Method
from rock._cluster.history import cluster_sizes
from rock._cluster.parameters import Parameters
from rock._data.sampling import sample_keys
from rock._projected.rules import TableRule
from rock._projected.statistics import relevance, strongest_first
from rock._projected.table import Table, read_table

Result = TypeVar("Result")

_STAGE = "Trying random starts"
_CELLS_WORTH_THREADS = 40_000


@dataclass(frozen=True, eq=False)
class Selection:
    """The details that every projected clustering has. An estimator shows each field as an attribute.

    Attributes
    ----------
    relevance : (clusters, attributes), 1 - the cluster's spread / the spread of all rows.
    selected_attributes : the names of each cluster's attributes, strongest first.
    n_features_in : the number of attributes before any was left out.
    """

    relevance: pd.DataFrame
    selected_attributes: list[list[Hashable]]
    n_features_in: int

    @classmethod
    def of(
        cls, table: Table, labels: np.ndarray, selected: np.ndarray, strength: np.ndarray | None = None
    ) -> Self:
        """`selected` is bool (clusters, attributes). Unless `strength` is given, relevance orders them."""
        relevances = relevance(table, labels, len(selected))
        pairs = zip(relevances if strength is None else strength, selected, strict=True)
        names = [[table.names[j] for j in strongest_first(*pair)] for pair in pairs]
        return cls(pd.DataFrame(relevances, columns=table.names), names, table.n_given)


@dataclass(frozen=True, eq=False)
class Assigned:
    """All rows labelled by a rule. `order` has the method's own number for each final cluster."""

    table: Table
    rule: TableRule
    labels: np.ndarray
    order: np.ndarray
    selection: Selection

    @classmethod
    def by(
        cls, rule: TableRule, table: Table, selected: np.ndarray, strength: np.ndarray | None = None
    ) -> Self:
        """Clusters are numbered by falling size, and empty ones go. The arrays go by the rule's numbers."""
        found = rule.label_points(table.columns)
        sizes = cluster_sizes(found, len(selected))
        order = strongest_first(sizes, sizes > 0)
        numbers = np.full(len(selected) + 1, -1)
        numbers[order] = np.arange(len(order))
        labels = numbers[found]
        chosen = Selection.of(table, labels, selected[order], None if strength is None else strength[order])
        return cls(table, replace(rule, numbers=numbers[rule.numbers]), labels, order, chosen)

    def clustering(
        self,
        parameters: Parameters,
        seed: int,
        details: Selection,
        sample: np.ndarray | None = None,
        *,
        warnings: Sequence[str] = (),
        advice: str = "The data may hold no more.",
    ) -> Clustering:
        """`advice` says how to find more clusters, and may name a ``{parameter}``."""
        notes, found, asked = [*self.table.notes, *warnings], len(self.order), parameters.n_clusters
        if not found:
            notes.append(parameters._worded(f"No cluster was found. {advice}"))
        elif found < (asked or 0):
            notes.append(parameters._worded(f"Found {found} of the {asked} clusters asked for. {advice}"))
        sample = np.arange(len(self.table)) if sample is None else sample
        return Clustering(
            self.labels,
            self.rule,
            parameters,
            sample=sample,
            seed=seed,
            warnings=tuple(notes),
            details=details,
        )


def prepared(data: Any, parameters: Any) -> Table:
    if isinstance(data, Table):
        return data
    table = read_table(data, scale=parameters.scale, missing=parameters.missing)
    if parameters.n_clusters is not None:
        check_integer("n_clusters", parameters.n_clusters, 1, len(table))
    return table


def refuse_baskets(table: Table, title: str, reason: str) -> None:
    if table.encoding.baskets:
        raise RockError(f"{title} cannot cluster baskets or sparse input: {reason}. Use ROCK or HARP.")


def sampled_rows(table: Table, parameters: Parameters, seed: int) -> np.ndarray:
    """The positions of the rows to search on, rising. Rows without any value are never among them."""
    parameters._check_sample_size()
    rows, size = table.filled_rows, parameters.sample_size
    if size is None or len(rows) <= size:
        return rows
    return np.sort(sample_keys(seed).choice(rows, size, replace=False))


def selection(data: Any, clustering: Clustering) -> Selection:
    """A clustering that was stored has no details, but its rule knows its attributes."""
    if isinstance(clustering.details, Selection):
        return clustering.details
    rule = clustering.rule
    assert isinstance(rule, TableRule)
    names: list[Hashable] = [feature.name for feature in rule.encoding.features]
    table, used = Table(rule.encoding, rule.points(data), names, len(names)), rule.attributes_used()
    selected = [used[rule.numbers == number].any(axis=0) for number in range(clustering.n_clusters)]
    return Selection.of(table, clustering.labels, np.array(selected))


def held_out_agreement(method: Method, data: Any, clustering: Clustering) -> float | None:
    """How often the method, fitted afresh without some rows, gives them their clusters."""
    whole = prepared(data, clustering.parameters)

    def label_all(seen: np.ndarray) -> np.ndarray:
        # The methods divide by each attribute's spread, which the rows that are left may not have.
        table = whole.varying_in(seen)
        rule = method.function(table.take(seen), clustering.parameters, clustering.seed).rule
        return matched(rule.label_points(table.columns), clustering.labels, seen)

    return cross_validated(clustering.labels, label_all)


def run_starts(
    start: Callable[[np.random.Generator], Result], n_init: int, seed: int, cells: int
) -> list[Result]:
    """Each start has a generator of its own, so the results do not depend on the number of cores."""
    generators = np.random.default_rng(seed).spawn(n_init)

    def run(number: int) -> Result:
        with part_of(_STAGE, number, n_init):
            return start(generators[number])

    # On a small table, threads would only queue for the interpreter lock.
    return run_tasks(run, range(n_init), _STAGE, threads=None if cells >= _CELLS_WORTH_THREADS else 1)
