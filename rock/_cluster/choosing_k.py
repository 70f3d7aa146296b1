"""The suggested number of clusters: the elbow of the held-out likelihood, or a stable k beyond it.

A criterion with a fixed penalty for a cluster, such as BIC, goes on cutting real data for as long as rows
are added, since no model is quite right. So clusters past the elbow must show that they come back.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

MOST_CLUSTERS = 30
STABLE = 0.8
"""The overlap that every cluster must keep. Tibshirani and Walther ask as much of prediction strength."""

_FIRST_TRIED = 6
_LOOK_AHEAD = 2
_ROWS_PER_CLUSTER = 5
_ELASTICITY = 1 / 4  # At the elbow, 4% more clusters gain 1% more.
_ENTROPY_PENALTY = 2  # ICL has 1, but a cut through one group of sparse rows gains twice its entropy.
_NEARLY = 0.99  # Where the curve is flat, chance would pick among its many k.
TINY_SHARE = 0.01  # A few near copies always gain much, so a smaller cluster has to be stable.
_CLEARLY = 5
_EVIDENCE = 10  # In held-out log-likelihood, over all rows.

Reason = Literal["elbow", "stable", "no clear clusters", "most tried"]


class Gain(NamedTuple):
    """Per row, the held-out log-likelihood over one cluster and the entropy; and the smallest cluster."""

    fit: float
    entropy: float
    fewest_rows: int

    @property
    def net(self) -> float:
        return self.fit - _ENTROPY_PENALTY * self.entropy


@dataclass(frozen=True)
class Suggestion:
    """`gains` holds the net `Gain` of each k that was tried."""

    k: int
    reason: Reason
    gains: Mapping[int, float]

    @property
    def sentence(self) -> str:
        return {
            "elbow": (
                f"With more than {self.k} clusters the fit improves too little for their number, "
                "and they do not all come back in halves of the rows."
            ),
            "stable": (
                f"{self.k} is the most clusters that improve the fit and all come back in halves of the rows."
            ),
            "no clear clusters": f"No number of clusters divides the rows clearly, so {self.k} is suggested.",
            "most tried": f"The fit is still rising at {self.k} clusters, the most that are tried here.",
        }[self.reason]


def suggest(
    gains_of: Callable[[Sequence[int]], Sequence[Gain]],
    is_stable: Callable[[int], bool],
    n_rows: int,
    most: int = MOST_CLUSTERS,
) -> Suggestion:
    """Try every k up to 6, and then up to two past the best."""
    most = max(2, min(most, n_rows // _ROWS_PER_CLUSTER))
    gains: dict[int, Gain] = {}
    wanted = _FIRST_TRIED
    while further := range(len(gains) + 2, min(most, wanted) + 1):
        gains.update(zip(further, gains_of(further), strict=True))
        k, reason = _best(gains, is_stable, n_rows)
        wanted = k + _LOOK_AHEAD
    return Suggestion(k, "most tried" if k == most > 2 else reason, {k: one.net for k, one in gains.items()})


def _best(gains: Mapping[int, Gain], is_stable: Callable[[int], bool], n_rows: int) -> tuple[int, Reason]:
    clear = [k for k, one in gains.items() if one.net > 0 and one.fewest_rows > max(1, TINY_SHARE * n_rows)]
    worth = {k: gains[k].net / k**_ELASTICITY for k in clear}
    elbow = min((k for k in clear if worth[k] >= _NEARLY * max(worth.values())), default=2)
    for k in range(max(gains) - 1, elbow, -1):
        if _adds_a_group(gains, k, n_rows) and is_stable(k):
            return k, "stable"
    return elbow, "elbow" if clear else "no clear clusters"


def _adds_a_group(gains: Mapping[int, Gain], k: int, n_rows: int) -> bool:
    """Slices of a continuum can be stable too. But each adds much entropy, and is not the last to gain."""
    own, before = gains[k], max((gains[fewer] for fewer in range(2, k)), key=lambda one: one.fit)
    step, after = own.fit - before.fit, gains[k + 1].fit - own.fit
    clear = step > _CLEARLY * min(own.entropy - before.entropy, after)
    return clear and step * n_rows > _EVIDENCE and own.fewest_rows > 1
