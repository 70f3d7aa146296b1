"""The passes over the data that PROCLUS makes in every round.

`columns` is float64 (attributes, rows) with NaN for missing cells, and `categorical` is bool
(attributes,). Two categories differ by 0 or 1, and two numbers by their distance.
"""

import numpy as np

from rock._kernels.jit import kernel


@kernel
def segmental_distances(
    columns: np.ndarray, categorical: np.ndarray, centres: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """(centres, rows): the mean weighted difference on the attributes of positive weight.

    `centres` and `weights` are (centres, attributes). Attributes that either side lacks are left
    out of the mean, and with none left the distance is infinite.
    """
    n_attributes, n_rows = columns.shape
    distances = np.empty((len(centres), n_rows))
    counts = np.empty(n_rows)
    for i in range(len(centres)):
        sums = distances[i]
        for row in range(n_rows):
            sums[row] = counts[row] = 0.0
        for j in range(n_attributes):
            weight, centre, column = weights[i, j], centres[i, j], columns[j]
            if weight > 0:
                # Codes are whole numbers, so capping their gap at 1 tests them for equality.
                cap = 1.0 if categorical[j] else np.inf
                for row in range(n_rows):
                    gap = abs(column[row] - centre)
                    sums[row] += weight * min(gap, cap) if gap == gap else 0.0
                    counts[row] += 1.0 if gap == gap else 0.0
        for row in range(n_rows):
            sums[row] = sums[row] / counts[row] if counts[row] > 0 else np.inf
    return distances


@kernel
def mean_differences(
    columns: np.ndarray, categorical: np.ndarray, centres: np.ndarray, near: np.ndarray
) -> np.ndarray:
    """(centres, attributes): the mean difference between a centre and the rows `near` it, or NaN.

    `near` is bool (centres, rows).
    """
    n_attributes, n_rows = columns.shape
    means = np.empty((len(centres), n_attributes))
    rows = np.empty(n_rows, np.int64)
    for i in range(len(centres)):
        n_near = 0
        for row in range(n_rows):
            rows[n_near] = row
            n_near += near[i, row]
        for j in range(n_attributes):
            cap = 1.0 if categorical[j] else np.inf
            total = count = 0.0
            for position in range(n_near):
                gap = abs(columns[j, rows[position]] - centres[i, j])
                if gap == gap:
                    total += min(gap, cap)
                    count += 1.0
            means[i, j] = total / count
    return means


@kernel
def centroids(columns: np.ndarray, level_counts: np.ndarray, groups: np.ndarray, n_groups: int) -> np.ndarray:
    """(groups, attributes): the mean of numbers and the first mode of categories, or NaN.

    `level_counts` is 0 for a numeric attribute. Rows of group -1 are left out.
    """
    n_attributes, n_rows = columns.shape
    centres = np.empty((n_groups, n_attributes))
    for j in range(n_attributes):
        n_levels = level_counts[j]
        tallies = np.zeros((n_groups, max(2, n_levels)))
        for row in range(n_rows):
            value, group = columns[j, row], groups[row]
            if group >= 0 and value == value:
                if n_levels:
                    tallies[group, int(value)] += 1.0
                else:
                    tallies[group, 0] += value
                    tallies[group, 1] += 1.0
        for group in range(n_groups):
            centre, most = np.nan if n_levels else tallies[group, 0] / tallies[group, 1], 0.0
            for level in range(n_levels):
                if tallies[group, level] > most:
                    centre, most = float(level), tallies[group, level]
            centres[group, j] = centre
    return centres
