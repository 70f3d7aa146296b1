"""HARP's rule: a row joins the cluster in which its values are likeliest, compared with all rows."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from rock.projected._rules.base import TableRule
from rock.projected._table import Schema

HISTOGRAM_BINS = 10
_STRAY_CHANCE = 0.05


@dataclass(frozen=True, eq=False)
class LikelihoodRatioRule(TableRule):
    """Each attribute has a run of slots: its levels, or the bins of its histogram.

    Attributes
    ----------
    medians, deviations : each cluster's normal curve on each numeric attribute.
    ranges : the least and greatest value of each numeric attribute.
    shares : each cluster's share of each level.
    background : for all rows, the share of each level and the density in each bin.
    cut : a row whose best score is no higher is an outlier. NaN if there are none.
    """

    kind = "likelihood-ratio"

    selected: Annotated[np.ndarray, bool, "groups", "attributes"]
    medians: Annotated[np.ndarray, float, "groups", "attributes"]
    deviations: Annotated[np.ndarray, float, "groups", "attributes"]
    ranges: Annotated[np.ndarray, float, "attributes", "ends"]
    shares: Annotated[np.ndarray, float, "groups", "slots"]
    background: Annotated[np.ndarray, float, "slots"]
    cut: Annotated[float, float]

    def attributes_used(self) -> np.ndarray:
        return self.selected

    def groups(self, columns: np.ndarray) -> np.ndarray:
        return self.best(self.scores(columns))

    def best(self, scores: np.ndarray) -> np.ndarray:
        return np.where(scores.max(axis=0) <= self.cut, -1, scores.argmax(axis=0))

    def scores(self, columns: np.ndarray) -> np.ndarray:
        """(groups, rows): the log likelihood ratio, summed over a group's selected attributes."""
        scores = np.zeros((len(self.numbers), columns.shape[1]))
        starts = slot_starts(self.schema)
        for j in np.flatnonzero(self.selected.any(axis=0)):
            groups, slots = np.flatnonzero(self.selected[:, j]), slice(starts[j], starts[j + 1])
            column, observed = np.nan_to_num(columns[j]), ~np.isnan(columns[j])
            if self.schema.categorical[j]:
                # An unseen value has the code -1, and so takes the padding: a share of 0.
                lifts = np.pad(self.shares[groups, slots] / self.background[slots], ((0, 0), (0, 1)))
                terms = _evidence(lifts)[:, column.astype(np.intp)]
            else:
                deviations = self.deviations[groups, j, None]
                steps = (column - self.medians[groups, j, None]) / deviations
                density = np.exp(-np.square(steps) / 2) / (deviations * math.sqrt(2 * math.pi))
                terms = _evidence(density / self.background[slots][histogram_bins(column, *self.ranges[j])])
            scores[groups] += terms * observed
        return scores


def slot_starts(schema: Schema) -> np.ndarray:
    return np.cumsum([0, *np.where(schema.categorical, schema.level_counts, HISTOGRAM_BINS)])


def histogram_bins(values: np.ndarray, low: float, high: float) -> np.ndarray:
    return np.clip((values - low) / (high - low) * HISTOGRAM_BINS + 1e-9, 0, HISTOGRAM_BINS - 1).astype(
        np.intp
    )


def _evidence(lift: np.ndarray) -> np.ndarray:
    """Any cell may be a stray, so that one odd value cannot rule a cluster out."""
    return np.log((1 - _STRAY_CHANCE) * lift + _STRAY_CHANCE)
