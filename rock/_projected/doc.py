"""DOC and FastDOC: the best box around random pivots, one cluster at a time.

Categories, missing cells, drawing with replacement and FastDOC's `min_size` are additions to the sources.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np
import pandas as pd

from rock._base.progress import report
from rock._cluster.clustering import Clustering
from rock._cluster.parameters import OpenClusterCount, SampleSize, Whole
from rock._kernels.projected_trials import box_sizes, draw_trials
from rock._projected.fitting import Assigned, Selection, prepared, sampled_rows
from rock._projected.parameters import (
    AUTOMATIC,
    Beta,
    HalfWidth,
    LeastShare,
    Missing,
    ProjectedParameters,
    Scale,
    Seed,
    Trials,
)
from rock._projected.rules import BoxRule, within
from rock._projected.table import Table

_TRIALS_AT_ONCE = 20_000


class Plan(NamedTuple):
    """How many rows a trial draws, how many pivots are tried, and the trials that DOC's guarantee needs."""

    drawn: int
    pivots: int
    trials: float


class Box(NamedTuple):
    quality: float
    pivot: np.ndarray
    selected: np.ndarray


class Batch(NamedTuple):
    """Trials to run in one call, between which the search can be stopped."""

    drawn: int
    trials: int
    seed: np.uint64


Candidates = Callable[[np.ndarray, Iterator[Batch]], Iterator[np.ndarray]]
"""(the rows near a pivot, the trials to run) -> sets of attributes to score, as uint64 (sets, words)."""


@dataclass(frozen=True, eq=False)
class DocDetails(Selection):
    pivots: pd.DataFrame
    boxes: pd.DataFrame
    trials_needed: float
    score: float


@dataclass(frozen=True)
class DocParameters(ProjectedParameters):
    """`rock.projected.Doc` describes them."""

    n_clusters: OpenClusterCount = None
    _: KW_ONLY
    w: HalfWidth = 0.15
    alpha: LeastShare = 0.1
    beta: Beta = 0.25
    max_iter: Trials = 2000
    sample_size: SampleSize = 10_000
    random_state: Seed = 0
    scale: Scale = "minmax"
    missing: Missing = "ignore"


def doc(data: Any, parameters: DocParameters, seed: int) -> Clustering:
    """Every trial's box is counted."""

    def distinct_trials(masks: np.ndarray, batches: Iterator[Batch]) -> Iterator[np.ndarray]:
        for batch in batches:
            sets = draw_trials(masks, *batch, -1)
            _, firsts = np.unique(sets.view(f"V{8 * masks.shape[1]}"), return_index=True)
            yield sets[np.sort(firsts)]

    table = prepared(data, parameters)
    rows = sampled_rows(table, parameters, seed)
    return _boxes(table, rows, parameters, seed, distinct_trials, parameters.alpha * len(rows))


@dataclass(frozen=True)
class FastDocParameters(ProjectedParameters):
    """`rock.projected.FastDoc` describes them."""

    n_clusters: OpenClusterCount = None
    _: KW_ONLY
    w: HalfWidth = 0.15
    alpha: LeastShare = 0.1
    beta: Beta = 0.25
    max_iter: Trials = 20_000
    d0: Annotated[
        int | None, Whole("Enough attributes", "Trials stop once one has this many.", low=1, unset="All")
    ] = None
    min_size: Annotated[
        int | None, Whole("Minimum cluster size", "A box with fewer rows is dropped.", low=1, unset=AUTOMATIC)
    ] = None
    sample_size: SampleSize = 10_000
    random_state: Seed = 0
    scale: Scale = "minmax"
    missing: Missing = "ignore"


def fast_doc(data: Any, parameters: FastDocParameters, seed: int) -> Clustering:
    """Only each pivot's widest trial is counted."""
    table = prepared(data, parameters)
    rows, enough = sampled_rows(table, parameters, seed), parameters.d0 or table.n_given

    def widest_trial(masks: np.ndarray, batches: Iterator[Batch]) -> Iterator[np.ndarray]:
        widest, width = masks[:0], 0
        for batch in batches:
            for record in draw_trials(masks, *batch, width):
                widest, width = record[None], int(np.bitwise_count(record).sum())
                if width >= enough:
                    yield widest
                    return
        yield widest

    least = parameters.min_size or max(5, parameters.alpha * len(rows) / 4)
    return _boxes(table, rows, parameters, seed, widest_trial, least)


def plan(n_attributes: int, alpha: float, beta: float) -> Plan:
    drawn = math.ceil(math.log(2 * n_attributes) / math.log(1 / (2 * beta)) - 1e-9)
    exponent = drawn * math.log(2 / alpha)
    trials = float(math.ceil(math.exp(exponent) * math.log(4))) if exponent < 700 else math.inf
    return Plan(drawn, math.ceil(2 / alpha), trials)


def log_quality(sizes: np.ndarray, widths: np.ndarray, beta: float) -> np.ndarray:
    """The log of size × (1 / beta) ^ width: a box may lose rows if it gains attributes."""
    return (np.log(np.maximum(sizes, 1)) - widths * math.log(beta)).round(9)


def _boxes(
    table: Table,
    rows: np.ndarray,
    parameters: DocParameters | FastDocParameters,
    seed: int,
    candidates: Candidates,
    least: float,
) -> Clustering:
    """`least` is the fewest of the sampled `rows` that a box holds."""
    rng, d, remaining = np.random.default_rng(seed), len(table.encoding), table.take(rows)
    counts, boxes = plan(d, parameters.alpha, parameters.beta), list[Box]()
    while len(boxes) != parameters.n_clusters and len(remaining) >= max(1, least):
        stage = f"Searching for cluster {len(boxes) + 1}"
        if (box := _best_box(remaining, parameters, candidates, least, counts, rng, stage)) is None:
            break
        boxes.append(box)
        near = within(remaining.columns, table.encoding.categorical, box.pivot, parameters.w)
        remaining = remaining.take(np.flatnonzero(~near[box.selected].all(axis=0)))

    pivots = np.array([box.pivot for box in boxes]).reshape(-1, d)
    selected = np.array([box.selected for box in boxes], bool).reshape(-1, d)
    rule = BoxRule(np.arange(len(boxes)), table.encoding, pivots, selected, float(parameters.w))
    found = Assigned.by(rule, table, selected)
    details = DocDetails(
        **vars(found.selection),
        pivots=table.in_original_units(pivots[found.order]),
        boxes=_bounds(table, pivots[found.order], selected[found.order], parameters.w),
        trials_needed=counts.trials,
        score=float(np.logaddexp.reduce([box.quality for box in boxes])),
    )
    return found.clustering(
        parameters, seed, details, rows, advice="Raise {w} or lower {alpha} to admit more boxes."
    )


def _best_box(
    table: Table,
    parameters: DocParameters | FastDocParameters,
    candidates: Candidates,
    least: float,
    counts: Plan,
    rng: np.random.Generator,
    stage: str,
) -> Box | None:
    trials, best = int(min(parameters.max_iter, counts.trials)), None

    def batches(pivots_done: int) -> Iterator[Batch]:
        for done in range(0, trials, _TRIALS_AT_ONCE):
            report(stage, (pivots_done + done / trials) / counts.pivots)
            seed = rng.integers(2**64, dtype=np.uint64)
            yield Batch(min(counts.drawn, len(table)), min(_TRIALS_AT_ONCE, trials - done), seed)

    for number, row in enumerate(rng.permutation(len(table))[: counts.pivots]):
        pivot = table.columns[:, row].copy()
        masks = _masks(within(table.columns, table.encoding.categorical, pivot, parameters.w))
        for sets in candidates(masks, batches(number)):
            sizes = box_sizes(np.ascontiguousarray(masks.T), sets)
            qualities = log_quality(sizes, np.bitwise_count(sets).sum(axis=1), parameters.beta)
            qualities[sizes < least - 1e-9] = -np.inf
            if qualities.max(initial=-np.inf) > (best.quality if best else -np.inf):
                bits = np.unpackbits(sets[qualities.argmax()].view(np.uint8), count=len(pivot))
                best = Box(qualities.max(), pivot, bits.astype(bool))
    return best


def _masks(near: np.ndarray) -> np.ndarray:
    """bool (attributes, rows) as uint64 (rows, words)."""
    padded = np.zeros((near.shape[1], -(-len(near) // 64) * 64), bool)
    padded[:, : len(near)] = near.T
    return np.packbits(padded, axis=1).view(np.uint64)


def _bounds(table: Table, pivots: np.ndarray, selected: np.ndarray, half_width: float) -> pd.DataFrame:
    sides = []
    for cluster, j in zip(*np.nonzero(selected), strict=True):
        attribute, middle = table.encoding.features[j], pivots[cluster, j]
        reach = 0 if attribute.levels else half_width
        sides.append(
            (cluster, table.names[j], attribute.decode(middle - reach), attribute.decode(middle + reach))
        )
    return pd.DataFrame(sides, columns=["cluster", "attribute", "low", "high"])
