"""Rules that compare a row with one point for each cluster. A radius of NaN is no limit."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from rock._kernels.projected_medoids import segmental_distances
from rock.projected._rules.base import TableRule


@dataclass(frozen=True, eq=False)
class MedoidRule(TableRule):
    """PROCLUS: the nearest centre, each measured on its own attributes.

    Attributes
    ----------
    weights : what a difference on each attribute counts; 0 where it is not selected.
    any_radius : a row stays if it is within any cluster's radius, not only within its own.
    """

    kind = "medoid"

    centres: Annotated[np.ndarray, float, "groups", "attributes"]
    weights: Annotated[np.ndarray, float, "groups", "attributes"]
    radii: Annotated[np.ndarray, float, "groups"]
    any_radius: Annotated[bool, bool]

    def attributes_used(self) -> np.ndarray:
        return self.weights > 0

    def groups(self, columns: np.ndarray) -> np.ndarray:
        distances = segmental_distances(columns, self.schema.categorical, self.centres, self.weights)
        groups, beyond = nearest(distances), distances > self.radii[:, None]
        outside = beyond.all(axis=0) if self.any_radius else beyond[groups, np.arange(len(groups))]
        return np.where(outside, -1, groups)


@dataclass(frozen=True, eq=False)
class SubspaceRule(TableRule):
    """ORCLUS: the nearest centre, each measured along its own directions.

    Attributes
    ----------
    fill : what stands in for a missing cell.
    radii : the greatest squared distance of a member.
    """

    kind = "subspace"

    centres: Annotated[np.ndarray, float, "groups", "attributes"]
    bases: Annotated[np.ndarray, float, "groups", "attributes", "directions"]
    fill: Annotated[np.ndarray, float, "attributes"]
    radii: Annotated[np.ndarray, float, "groups"]

    def attributes_used(self) -> np.ndarray:
        """As many as there are directions: those that weigh most in them."""
        weights = np.square(self.bases).sum(axis=2).round(12)
        return np.argsort(np.argsort(-weights, axis=1, kind="stable"), axis=1) < self.bases.shape[2]

    def groups(self, columns: np.ndarray) -> np.ndarray:
        points = np.where(np.isnan(columns.T), self.fill, columns.T)
        distances = projected_distances(points, self.centres, self.bases)
        groups = distances.argmin(axis=0)
        return np.where(distances.min(axis=0) > self.radii[groups], -1, groups)


@dataclass(frozen=True, eq=False)
class BoxRule(TableRule):
    """DOC and FastDOC: the first box that holds the row."""

    kind = "box"

    pivots: Annotated[np.ndarray, float, "groups", "attributes"]
    selected: Annotated[np.ndarray, bool, "groups", "attributes"]
    half_width: Annotated[float, float]

    def attributes_used(self) -> np.ndarray:
        return self.selected

    def groups(self, columns: np.ndarray) -> np.ndarray:
        inside = np.array(
            [
                within(columns[chosen], self.schema.categorical[chosen], pivot[chosen], self.half_width).all(
                    0
                )
                for pivot, chosen in zip(self.pivots, self.selected, strict=True)
            ]
        )
        return np.where(inside.any(axis=0), inside.argmax(axis=0), -1)


def nearest(distances: np.ndarray) -> np.ndarray:
    """The nearest group of each row, from (groups, rows); -1 if all are infinitely far."""
    return np.where(np.isinf(distances.min(axis=0)), -1, distances.argmin(axis=0))


def projected_distances(points: np.ndarray, centres: np.ndarray, bases: np.ndarray) -> np.ndarray:
    """(centres, points): squared distances, each in its centre's basis."""
    distances = np.empty((len(centres), len(points)))
    for i, (centre, basis) in enumerate(zip(centres, bases, strict=True)):
        offsets = points @ basis
        offsets -= centre @ basis
        distances[i] = np.einsum("ij,ij->i", offsets, offsets)
    return distances


def within(columns: np.ndarray, categorical: np.ndarray, pivot: np.ndarray, half_width: float) -> np.ndarray:
    """bool (attributes, rows): the number is near the pivot's, or the category is the same."""
    # The margin keeps a value that lies exactly on the edge from falling out by rounding.
    reach = np.where(categorical, 0.0, half_width * (1 + 1e-9))
    return np.abs(columns - pivot[:, None]) <= reach[:, None]
