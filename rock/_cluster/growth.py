"""Fits for every number of clusters, each grown from the one before.

A step takes a fraction of the time of a fit from scratch, and the likelihoods make a smoother curve.
"""

from rock._cluster.mixture import Fit, Mixture
from rock._cluster.moves import halves, joined_down, tails

ROUGH_ROUNDS = 3
ROWS_FOR_SMALL_GROUPS = 1000

_ROUNDS_FOR_HALVES = 5
_ROUNDS = 10
_STALLED = 1.01  # Where halving gains this little, a group may be left that is too small for it.


class Growth:
    """Greedy EM with a step back. A fit depends on the rows and k alone, not on which were made before."""

    def __init__(self, mixture: Mixture) -> None:
        self.mixture = mixture
        self._grown = {1: mixture.one_cluster}
        self._fits = {1: mixture.one_cluster}

    def fit(self, k: int) -> Fit:
        """The step to k may have missed a split that the next one finds, so that one's fit is joined too."""
        if k not in self._fits:
            own, joined = self.grown(k), joined_down(self.mixture, self.grown(k + 1), k, ROUGH_ROUNDS)
            self._fits[k] = self.mixture.continued(joined, _ROUNDS) if merit(joined) > merit(own) else own
        return self._fits[k]

    def grown(self, k: int) -> Fit:
        """Without the step back."""
        for more in range(len(self._grown) + 1, k + 1):
            self._grown[more] = self._step(self._grown[more - 1], more)
        return self._grown[k]

    def _step(self, fewer: Fit, k: int) -> Fit:
        mixture = self.mixture
        own = joined_down(
            mixture, mixture.from_labels(halves(mixture, fewer.labels), _ROUNDS_FOR_HALVES), k, _ROUNDS
        )
        if mixture.n_rows > ROWS_FOR_SMALL_GROUPS and mixture.gain(own) < _STALLED * mixture.gain(fewer):
            parts = mixture.from_labels(tails(mixture, fewer.labels), ROUGH_ROUNDS)
            return max(own, joined_down(mixture, parts, k, _ROUNDS), key=merit)
        return own


def merit(fit: Fit) -> tuple[int, float]:
    """Of two fits for one k, the better has more of its clusters filled, or else the higher likelihood."""
    return fit.filled, fit.likelihood
