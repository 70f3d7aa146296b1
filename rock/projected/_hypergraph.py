"""Association-rule hypergraph clustering: cluster the items first, and the rows after them."""

import heapq
import math
import threading
from collections import defaultdict
from dataclasses import KW_ONLY, dataclass
from functools import cache
from importlib import import_module
from itertools import combinations
from statistics import fmean
from typing import Annotated, Any

import numpy as np
import pandas as pd

from rock._base.errors import RockError
from rock._base.extras import install_command
from rock._base.progress import report
from rock._cluster.parameters import (
    ClusterCount,
    Number,
    SampleSize,
    Whole,
)
from rock._projected.rules import ItemRule
from rock._projected.statistics import strongest_first
from rock._projected.table import Table
from rock.projected._estimator import Projected
from rock.projected._grid.intervals import Grid
from rock.projected._grid.units import partner_ranges
from rock.projected._parameters import (
    Intervals,
    MaxCandidates,
    Missing,
    Scale,
    Seed,
)

Itemset = tuple[int, ...]

# The partitioner has one thread pool for the whole process, and two browser tabs may call at once.
_partitioner_lock = threading.Lock()


@dataclass(eq=False, repr=False)
class Hypergraph(Projected):
    """Splits the items (attribute = value) so that few strong association rules span two parts.

    Each row then joins the part of whose items it holds the greatest share. An item can serve one
    cluster only. After Han, Karypis, Kumar and Mobasher (1997). Needs the ``hypergraph`` extra.
    Mining dominates the cost, with up to items ^ `max_len` itemsets.

    Parameters
    ----------
    n_clusters : int
    min_support : float or None
        The least share of the rows that holds an itemset. None is 0.5 / `n_clusters`.
    max_len : int
        The most items of an itemset.
    min_weight : float
        The least mean confidence of an itemset's rules.
    imbalance : float
        How much larger than the mean a part may be.
    max_edges : int
        Only this many of the heaviest itemsets are kept.
    min_score : float
        A row that holds no greater share of any part's items is an outlier.
    n_bins : int
        The number of equal intervals of a numeric attribute.
    max_candidates : int
        An itemset length that would take the itemsets tried past this many is not mined, with a warning.
    sample_size : int or None
        With more rows, a random sample is mined and all rows are then assigned.
    random_state : int or None
        Used only for the sample.
    scale, missing
        As in `Clique`.

    Attributes
    ----------
    labels_, n_clusters_, selected_attributes_, relevance_, sample_indices_, warnings_
        As in `Harp`.
    items_ : list of list of str
        Each cluster's items.
    fitness_ : ndarray of shape (clusters,)
        The weight of the itemsets inside a part, over that of all that touch it.
    cut_ : float
        The weight of the itemsets that span parts.
    """

    _to_find_more = "Lower {min_support} or {min_weight} for more items to share out."

    n_clusters: ClusterCount = 2
    _: KW_ONLY
    min_support: Annotated[
        float | None,
        Number(
            "Least support",
            "The share of rows that hold a rule.",
            low=1e-9,
            high=1,
            step=0.01,
            unset="0.5 / k",
        ),
    ] = None
    max_len: Annotated[
        int, Whole("Most items in a rule", "The work grows steeply with this.", low=2, high=8)
    ] = 3
    min_weight: Annotated[float, Number("Least confidence", "Weaker rules are dropped.", low=0, high=1)] = 0.5
    imbalance: Annotated[
        float,
        Number("Imbalance", "How far a cluster may exceed an even share of the items.", low=0, high=100),
    ] = 0.1
    max_edges: Annotated[int, Whole("Most rules", "Only the strongest are kept.", low=1, step=5000)] = 20_000
    min_score: Annotated[
        float,
        Number("Least share of items", "A row with no more of any cluster's is left out.", low=0, high=1),
    ] = 0.0
    n_bins: Intervals = 5
    max_candidates: MaxCandidates = 500_000
    sample_size: SampleSize = 10_000
    random_state: Seed = 0
    scale: Scale = "minmax"
    missing: Missing = "ignore"

    def _find(self, table: Table) -> None:
        k, support = self.n_clusters, 0.5 / self.n_clusters if self.min_support is None else self.min_support
        for module in ("mtkahypar", "mlxtend.frequent_patterns"):
            _library(module)
        grid = Grid.even(table, self.n_bins)
        edges = self._edges(grid, grid.items_of(self._sample(table)), support)
        vertices = np.array(sorted({item for edge in edges for item in edge}), int)
        if len(vertices) < k:
            raise self._error(
                f"Only {len(vertices)} items are in a rule, too few for a k of {k}. Lower {{min_support}} "
                f"from {support:.3g}, or {{min_weight}} from {self.min_weight:g}."
                + (" For baskets, try 0.01 and 0.2." if table.encoding.baskets else "")
            )
        parts = _partition(edges, vertices, k, self.imbalance)
        attributes, selected = grid.attribute_of[vertices], np.zeros((k, len(table.encoding)), bool)
        selected[parts, attributes] = True
        items = attributes, grid.interval_of[vertices], parts
        rule = ItemRule(np.arange(k), table.encoding, grid.cuts, *items, float(self.min_score))
        order = self._adopt(rule, table, selected)

        self.items_ = [[grid.describe(item, item) for item in vertices[parts == part]] for part in order]
        part_of, inside, touching = dict(zip(vertices.tolist(), parts, strict=True)), np.zeros(k), np.zeros(k)
        self.cut_ = 0.0
        for edge, weight in edges.items():
            touched = list({part_of[item] for item in edge})
            touching[touched] += weight
            if len(touched) == 1:
                inside[touched] += weight
            else:
                self.cut_ += weight
        self.fitness_ = inside[order] / touching[order]

    def _edges(self, grid: Grid, items: np.ndarray, support: float) -> dict[Itemset, float]:
        counts = self._mine(grid, items, math.ceil(support * items.shape[1] - 1e-9))
        weights = {}
        for done, itemset in enumerate(counts):
            report("Weighing itemsets", done / len(counts))
            if len(itemset) > 1 and (weight := mean_confidence(itemset, counts)) >= self.min_weight - 1e-12:
                weights[itemset] = weight
        if len(weights) > self.max_edges:
            self._warn(
                f"Only the heaviest {self.max_edges:,} of {len(weights):,} itemsets were kept. "
                "Raise {max_edges} to use them all."
            )
        return dict(sorted(heapq.nlargest(self.max_edges, weights.items(), key=lambda edge: edge[1])))

    def _mine(self, grid: Grid, items: np.ndarray, needed: int) -> dict[Itemset, int]:
        """The row count of every frequent itemset."""
        singles = grid.counts(items)
        frequent = strongest_first(singles, singles >= max(1, needed)).tolist()
        # The most items whose pairs fit the budget.
        if len(frequent) > (most := (1 + math.isqrt(1 + 8 * self.max_candidates)) // 2):
            self._over_budget(f"Only the commonest {most:,} of {len(frequent):,} frequent items were paired")
        level: dict[Itemset, int] = {(item,): singles[item] for item in frequent[:most]}
        counts, tried = dict(level), 0
        for length in range(2, self.max_len + 1):
            if not level:
                break
            tried += partner_ranges(np.array(sorted(level)), grid.attribute_of)[1].sum()
            if tried > self.max_candidates:
                self._over_budget(f"Itemsets of {length} items were not mined")
                break
            level = _longer_itemsets(grid, items, sorted(level), needed)
            counts |= level
        return counts

    def _over_budget(self, what: str) -> None:
        self._warn(
            f"{what}, to stay within {self.max_candidates:,} candidates. "
            "Raise {max_candidates} or {min_support}, or leave attributes out."
        )


def _longer_itemsets(
    grid: Grid, items: np.ndarray, shorter: list[Itemset], needed: int
) -> dict[Itemset, int]:
    """Mines the rows of one first item at a time, since a call to the miner cannot be stopped."""
    apriori, length = _library("mlxtend.frequent_patterns").apriori, len(shorter[0])
    partners: dict[int, set[int]] = defaultdict(set)
    for position, (first, *rest) in enumerate(shorter):
        partners[first].update(rest or (item for (item,) in shorter[position + 1 :]))
    found = {}
    for done, (first, others) in enumerate(partners.items()):
        report(f"Mining itemsets of {length + 1} items", done / len(partners))
        if len(others) < length:
            continue
        later, rows = np.array(sorted(others)), items[grid.attribute_of[first]] == first
        held = pd.DataFrame(later == items[np.ix_(grid.attribute_of[later], rows)].T)
        frequent = apriori(held, min_support=(needed - 0.5) / len(held), max_len=length, low_memory=True)
        for share, columns in zip(frequent["support"], frequent["itemsets"], strict=True):
            if len(columns) == length:
                found[(first, *later[sorted(columns)].tolist())] = round(share * len(held))
    return found


def mean_confidence(itemset: Itemset, counts: dict[Itemset, int]) -> float:
    """The mean over every rule that splits the itemset into a condition and a consequence."""
    conditions = (part for size in range(1, len(itemset)) for part in combinations(itemset, size))
    return fmean([counts[itemset] / counts[condition] for condition in conditions])


def _partition(edges: dict[Itemset, float], vertices: np.ndarray, k: int, imbalance: float) -> np.ndarray:
    """The part of each vertex."""
    if k == 1:
        return np.zeros(len(vertices), int)
    report("Splitting the items", 0.0)
    library, positions = _library("mtkahypar"), {item: i for i, item in enumerate(vertices.tolist())}
    pins = [[positions[item] for item in edge] for edge in edges]
    weights = [max(1, round(1000 * weight)) for weight in edges.values()]
    with _partitioner_lock:
        context = _partitioner().context_from_preset(library.PresetType.DETERMINISTIC)
        context.set_partitioning_parameters(k, imbalance, library.Objective.CUT)
        context.logging = False
        graph = _partitioner().create_hypergraph(
            context, len(positions), len(pins), pins, [1] * len(positions), weights
        )
        return np.array(graph.partition(context).get_partition())


@cache
def _partitioner() -> Any:
    return _library("mtkahypar").initialize(1, False)


def _library(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise RockError(
            f"The hypergraph method needs the package {module.partition('.')[0]}. On Windows, where "
            "mtkahypar has no build, use WSL. Elsewhere run this, and try again: "
            + install_command("mlxtend", "mtkahypar")
        ) from error
