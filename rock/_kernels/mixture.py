"""One round of expectation for a mixture in which a row's score is a sum over its items."""

import numpy as np

from rock._kernels.jit import kernel

# A group that is this much less likely than a row's best gets none of it.
_NEGLIGIBLE = -12.0


@kernel
def share_out(
    starts: np.ndarray,
    items: np.ndarray,
    weights: np.ndarray,
    offsets: np.ndarray,
    firm: bool,
    counts: np.ndarray,
    sizes: np.ndarray,
    best: np.ndarray,
    certainty: np.ndarray,
) -> float:
    """Share each CSR row among the groups by its likelihood in each; return the log-likelihood.

    `weights` and the zeroed `counts` are (items, groups); `offsets` and the zeroed `sizes` are (groups,).
    `best` and `certainty` get each row's most likely group, and the share that went to it.
    If `firm`, that share is all of it.
    """
    groups = len(offsets)
    scores = np.empty(groups)
    likelihood = 0.0
    for row in range(len(best)):
        own = items[starts[row] : starts[row + 1]]
        for group in range(groups):
            scores[group] = offsets[group]
        for item in own:
            for group in range(groups):
                scores[group] += weights[np.uint32(item), group]
        winner = 0
        for group in range(groups):
            if scores[group] > scores[winner]:
                winner = group
        top, total = scores[winner], 0.0
        for group in range(groups):
            behind = scores[group] - top
            if group == winner:
                scores[group] = 1.0
            else:
                scores[group] = np.exp(behind) if behind > _NEGLIGIBLE and not firm else 0.0
            total += scores[group]
        for group in range(groups):
            if scores[group] > 0:
                share = scores[group] / total
                sizes[group] += share
                for item in own:
                    counts[np.uint32(item), group] += share
        best[row], certainty[row] = winner, 1 / total
        likelihood += top + np.log(total)
    return likelihood
