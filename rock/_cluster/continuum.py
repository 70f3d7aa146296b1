"""A continuum fitted to some rows, to draw data that has their correlations but no groups.

It is Bock's nominal response model: the log-odds of each value are linear in one hidden trait. The
trait is uniform, since of all distributions without a gap that one comes nearest to having one.
"""

import numpy as np
from scipy import sparse

from rock._base.progress import report
from rock._cluster.categories import entries
from rock._kernels.continuum import maximise
from rock._kernels.lanes import LANES, in_lanes, lanes_for
from rock._kernels.mixture import add_counts, add_scores, share_rows

_TRAIT = np.linspace(-1, 1, LANES)
_MOST_ROUNDS = 80  # Along a long gradient of baskets, the order of the rows settles slowly.
_CONVERGED = 2e-4  # In log-likelihood per row.
# In log-odds from one value to the next: a factor loading of about 0.87. Questions that flip more abruptly
# could imitate any gap, and such a continuum is groups in all but name.
_STEEPEST = 5.0


class Continuum:
    """Fitted by EM. `matrix` is CSR (rows, items) with no unused item, and `start` orders the rows.

    `attribute_of` gives each item's attribute, rising from 0 without a break.
    """

    def __init__(self, matrix: sparse.csr_array, attribute_of: np.ndarray, start: np.ndarray) -> None:
        self._matrix, self._attribute_of = matrix, attribute_of
        self._edges = np.append(np.flatnonzero(np.diff(attribute_of, prepend=-1)), len(attribute_of))
        self._frequencies = np.empty((len(attribute_of), LANES))
        lines = np.column_stack([np.log(matrix.sum(axis=0)), np.zeros(len(attribute_of))])
        ranks = np.argsort(np.argsort(start, kind="stable"))
        posterior = in_lanes(np.eye(LANES)[ranks * LANES // len(ranks)])
        rows, weights, before = entries(matrix), np.ones(len(ranks)), -np.inf
        for _ in range(_MOST_ROUNDS):
            report("Looking for gaps", 0)
            add_counts(*rows, weights, posterior, counts := lanes_for(len(lines), LANES))
            maximise(counts, self._edges, _TRAIT, _STEEPEST, lines, self._frequencies, np.empty((2, LANES)))
            posterior[:] = 0
            add_scores(*rows, in_lanes(np.log(self._frequencies)), posterior)
            likelihood = share_rows(weights, lanes_for(3, LANES), posterior, posterior) / len(ranks)
            if likelihood < before + _CONVERGED:
                break
            before = likelihood

    def draw(self, rng: np.random.Generator) -> sparse.csr_array:
        """As many rows, with the same skipped questions and basket sizes."""
        matrix, n_items = self._matrix, len(self._attribute_of)
        points = rng.permutation(matrix.shape[0]) % len(_TRAIT)
        point_of_cell = np.repeat(points, np.diff(matrix.indptr))
        # Each attribute's frequencies add up to 1 at each point, so one running total serves every draw.
        totals = np.cumsum(self._frequencies.T)
        offsets = point_of_cell * (len(self._edges) - 1) + self._attribute_of[matrix.indices]
        drawn = np.searchsorted(totals, offsets + rng.random(matrix.nnz)) % n_items
        return sparse.csr_array((matrix.data, drawn, matrix.indptr), shape=matrix.shape)
