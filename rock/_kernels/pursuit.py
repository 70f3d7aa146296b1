"""A round of the power method within each group at once. `labels` number the groups without a gap."""

import numpy as np

from rock._kernels.jit import kernel_in_place, step
from rock._kernels.lanes import LANES, load, spread, store, total


@step
def _centre(
    position: np.ndarray, weights: np.ndarray, labels: np.ndarray, sizes: np.ndarray, sums: np.ndarray
) -> None:
    for group in range(len(sizes)):
        sums[group] = 0
    for row in range(len(labels)):
        sums[labels[row]] += weights[row] * position[row] / sizes[labels[row]]
    for row in range(len(labels)):
        position[row] -= sums[labels[row]]


@kernel_in_place
def standardise(
    position: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    sizes: np.ndarray,
    tails: bool,
    sums: np.ndarray,
) -> None:
    """Centre each group's positions and give them length 1. With `tails`, keep only those that lie far out.

    `sums` is zeros, (2, groups).
    """
    lengths = sums[1]
    _centre(position, weights, labels, sizes, sums[0])
    for row in range(len(labels)):
        lengths[labels[row]] += weights[row] * position[row] ** 2
    for group in range(len(sizes)):
        lengths[group] = 1 / (np.sqrt(lengths[group]) + 1e-6)
    for row in range(len(labels)):
        position[row] *= lengths[labels[row]]
        if tails:
            position[row] *= max(position[row] ** 2 * sizes[labels[row]] - 3, 0.0)
    if tails:
        _centre(position, weights, labels, sizes, sums[0])


@kernel_in_place
def project_items(
    starts: np.ndarray,
    items: np.ndarray,
    say: np.ndarray,
    labels: np.ndarray,
    pull: np.ndarray,
    axes: np.ndarray,
    position: np.ndarray,
) -> None:
    """Sum the rows by `pull` into their group's row of `axes`, and add their place on it to `position`."""
    for row in range(len(labels)):
        axis, own = axes[labels[row]], pull[row]
        for entry in range(starts[row], starts[row + 1]):
            axis[items[entry]] += own
    for axis in axes:
        for item in range(len(say)):
            axis[item] *= say[item]
    for row in range(len(labels)):
        axis, place = axes[labels[row]], 0.0
        for entry in range(starts[row], starts[row + 1]):
            place += axis[items[entry]]
        position[row] += place


@kernel_in_place
def project_scores(
    table: np.ndarray,
    say: np.ndarray,
    labels: np.ndarray,
    pull: np.ndarray,
    axes: np.ndarray,
    position: np.ndarray,
) -> None:
    """As `project_items`, for a `table` and `axes` in lanes."""
    for row in range(len(labels)):
        for first in range(0, table.shape[1], LANES):
            more = load(table, row, first) * pull[row]
            store(axes, labels[row], first, load(axes, labels[row], first) + more)
    for row in range(len(labels)):
        place = spread(0)
        for first in range(0, table.shape[1], LANES):
            place = place + load(table, row, first) * load(axes, labels[row], first) * load(say, 0, first)
        position[row] += total(place)
