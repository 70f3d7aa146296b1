"""Association-rule hypergraph clustering: cluster the items first, and the rows after them.

Items, edges, weights and the cut are the sources'. A row's score for a part, and the defaults, are ours.
"""

import heapq
import math
import threading
from collections import defaultdict
from dataclasses import KW_ONLY, dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from itertools import combinations
from statistics import fmean
from typing import Annotated, Any

import numpy as np
import pandas as pd

from rock._base.errors import RockError
from rock._base.extras import install_command
from rock._base.progress import report
from rock._cluster.clustering import Clustering
from rock._cluster.parameters import ClusterCount, Number, SampleSize, Whole
from rock._projected.fitting import Assigned, Selection, prepared, sampled_rows
from rock._projected.grid import Grid, partner_ranges
from rock._projected.parameters import Intervals, MaxCandidates, Missing, ProjectedParameters, Scale, Seed
from rock._projected.rules import ItemRule
from rock._projected.statistics import strongest_first

Itemset = tuple[int, ...]

# The partitioner has one thread pool for the whole process, and two browser tabs may call at once.
_partitioner_lock = threading.Lock()

_PACKAGES = ("mlxtend", "mtkahypar")


@dataclass(frozen=True)
class HypergraphParameters(ProjectedParameters):
    """`rock.projected.Hypergraph` describes them."""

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


@dataclass(frozen=True, eq=False)
class HypergraphDetails(Selection):
    items: list[list[str]]
    fitness: np.ndarray
    cut: float


def hypergraph(data: Any, parameters: HypergraphParameters, seed: int) -> Clustering:
    table, k = prepared(data, parameters), parameters.n_clusters
    support = parameters.min_support or 0.5 / k
    for module in ("mtkahypar", "mlxtend.frequent_patterns"):
        _library(module)
    grid, rows = Grid.even(table, parameters.n_bins), sampled_rows(table, parameters, seed)
    edges, warnings = _edges(parameters, grid, grid.items_of(table.take(rows)), support)
    vertices = np.array(sorted({item for edge in edges for item in edge}), int)
    if len(vertices) < k:
        raise parameters._error(
            f"Only {len(vertices)} items are in a rule, too few for a k of {k}. Lower {{min_support}} "
            f"from {support:.3g}, or {{min_weight}} from {parameters.min_weight:g}."
            + (" For baskets, try 0.01 and 0.2." if table.encoding.baskets else "")
        )
    parts = _partition(edges, vertices, k, parameters.imbalance)
    attributes, selected = grid.attribute_of[vertices], np.zeros((k, len(table.encoding)), bool)
    selected[parts, attributes] = True
    items = attributes, grid.interval_of[vertices], parts
    rule = ItemRule(np.arange(k), table.encoding, grid.cuts, *items, float(parameters.min_score))
    found = Assigned.by(rule, table, selected)

    inside, touching, cut = _part_weights(edges, dict(zip(vertices.tolist(), parts, strict=True)), k)
    details = HypergraphDetails(
        **vars(found.selection),
        items=[[grid.describe(item, item) for item in vertices[parts == part]] for part in found.order],
        fitness=inside[found.order] / touching[found.order],
        cut=cut,
    )
    advice = "Lower {min_support} or {min_weight} for more items to share out."
    return found.clustering(parameters, seed, details, rows, warnings=warnings, advice=advice)


def _part_weights(
    edges: dict[Itemset, float], part_of: dict[int, int], k: int
) -> tuple[np.ndarray, np.ndarray, float]:
    """The weight of the edges inside each part, of those that touch it, and of all that span parts."""
    inside, touching, cut = np.zeros(k), np.zeros(k), 0.0
    for edge, weight in edges.items():
        touched = list({part_of[item] for item in edge})
        touching[touched] += weight
        if len(touched) == 1:
            inside[touched] += weight
        else:
            cut += weight
    return inside, touching, cut


def _edges(
    parameters: HypergraphParameters, grid: Grid, items: np.ndarray, support: float
) -> tuple[dict[Itemset, float], list[str]]:
    """The weight of each itemset that is kept, and any warnings."""
    counts, warnings = _mine(parameters, grid, items, math.ceil(support * items.shape[1] - 1e-9))
    weights = {}
    for done, itemset in enumerate(counts):
        report("Weighing itemsets", done / len(counts))
        if len(itemset) > 1 and (weight := mean_confidence(itemset, counts)) >= parameters.min_weight - 1e-12:
            weights[itemset] = weight
    if len(weights) > parameters.max_edges:
        warning = parameters._worded(
            f"Only the heaviest {parameters.max_edges:,} of {len(weights):,} itemsets were kept. "
            "Raise {max_edges} to use them all."
        )
        warnings.append(warning)
    return dict(
        sorted(heapq.nlargest(parameters.max_edges, weights.items(), key=lambda edge: edge[1]))
    ), warnings


def _mine(
    parameters: HypergraphParameters, grid: Grid, items: np.ndarray, needed: int
) -> tuple[dict[Itemset, int], list[str]]:
    """The row count of every frequent itemset, and any warnings."""
    singles, skipped = grid.counts(items), []
    frequent = strongest_first(singles, singles >= max(1, needed)).tolist()
    # The most items whose pairs fit the budget.
    if len(frequent) > (most := (1 + math.isqrt(1 + 8 * parameters.max_candidates)) // 2):
        skipped.append(f"Only the commonest {most:,} of {len(frequent):,} frequent items were paired")
    level: dict[Itemset, int] = {(item,): singles[item] for item in frequent[:most]}
    counts, tried = dict(level), 0
    for length in range(2, parameters.max_len + 1):
        if not level:
            break
        tried += partner_ranges(np.array(sorted(level)), grid.attribute_of)[1].sum()
        if tried > parameters.max_candidates:
            skipped.append(f"Itemsets of {length} items were not mined")
            break
        level = _longer_itemsets(grid, items, sorted(level), needed)
        counts |= level
    remedy = (
        f", to stay within {parameters.max_candidates:,} candidates. "
        "Raise {max_candidates} or {min_support}, or leave attributes out."
    )
    return counts, [parameters._worded(what + remedy) for what in skipped]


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


def is_installed() -> bool:
    return all(map(find_spec, _PACKAGES))


def _library(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise RockError(
            f"The hypergraph method needs the package {module.partition('.')[0]}. On Windows, where "
            "mtkahypar has no build, use WSL. Elsewhere run this, and try again: "
            + install_command(*_PACKAGES)
        ) from error
