"""The search that DOC and FastDOC share: the best box around random pivots, one cluster at a time."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from rock._base.progress import report
from rock._kernels.projected_trials import box_sizes
from rock._projected.rules import BoxRule, within
from rock._projected.table import Table
from rock.projected._estimator import Projected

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


def plan(n_attributes: int, alpha: float, beta: float) -> Plan:
    drawn = math.ceil(math.log(2 * n_attributes) / math.log(1 / (2 * beta)) - 1e-9)
    exponent = drawn * math.log(2 / alpha)
    trials = float(math.ceil(math.exp(exponent) * math.log(4))) if exponent < 700 else math.inf
    return Plan(drawn, math.ceil(2 / alpha), trials)


def log_quality(sizes: np.ndarray, widths: np.ndarray, beta: float) -> np.ndarray:
    """The log of size × (1 / beta) ^ width: a box may lose rows if it gains attributes."""
    return (np.log(np.maximum(sizes, 1)) - widths * math.log(beta)).round(9)


class BoxSearch(Projected):
    """A method says which sets of attributes to try around a pivot, and how small a box may be."""

    w: float
    alpha: float
    beta: float
    max_iter: int

    _to_find_more = "Raise {w} or lower {alpha} to admit more boxes."

    def _candidates(self, masks: np.ndarray, batches: Iterator[Batch]) -> Iterator[np.ndarray]:
        """Sets of attributes to score, as uint64 (sets, words)."""
        raise NotImplementedError

    def _least_size(self, n_rows: int) -> float:
        raise NotImplementedError

    def _find(self, table: Table) -> None:
        rng, d = self._generator(), len(table.encoding)
        remaining = self._sample(table)
        least, counts = self._least_size(len(remaining)), plan(d, self.alpha, self.beta)
        boxes: list[Box] = []
        while len(boxes) != self.n_clusters and len(remaining) >= max(1, least):
            box = self._best_box(remaining, least, counts, rng, f"Searching for cluster {len(boxes) + 1}")
            if box is None:
                break
            boxes.append(box)
            near = within(remaining.columns, table.encoding.categorical, box.pivot, self.w)
            remaining = remaining.take(np.flatnonzero(~near[box.selected].all(axis=0)))

        pivots = np.array([box.pivot for box in boxes]).reshape(-1, d)
        selected = np.array([box.selected for box in boxes], bool).reshape(-1, d)
        rule = BoxRule(np.arange(len(boxes)), table.encoding, pivots, selected, float(self.w))
        order = self._adopt(rule, table, selected)
        self.pivots_ = table.in_original_units(pivots[order])
        self.boxes_ = _bounds(table, pivots[order], selected[order], self.w)
        self.trials_needed_ = counts.trials
        self.score_ = float(np.logaddexp.reduce([box.quality for box in boxes]))

    def _best_box(
        self, table: Table, least: float, counts: Plan, rng: np.random.Generator, stage: str
    ) -> Box | None:
        trials, best = int(min(self.max_iter, counts.trials)), None

        def batches(pivots_done: int) -> Iterator[Batch]:
            for done in range(0, trials, _TRIALS_AT_ONCE):
                report(stage, (pivots_done + done / trials) / counts.pivots)
                seed = rng.integers(2**64, dtype=np.uint64)
                yield Batch(min(counts.drawn, len(table)), min(_TRIALS_AT_ONCE, trials - done), seed)

        for number, row in enumerate(rng.permutation(len(table))[: counts.pivots]):
            pivot = table.columns[:, row].copy()
            masks = _masks(within(table.columns, table.encoding.categorical, pivot, self.w))
            for sets in self._candidates(masks, batches(number)):
                sizes = box_sizes(np.ascontiguousarray(masks.T), sets)
                qualities = log_quality(sizes, np.bitwise_count(sets).sum(axis=1), self.beta)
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
