"""The suggested number of clusters, and its reason.

A criterion with a fixed penalty for a cluster, such as BIC, goes on cutting real data for as long as rows
are added, since columns are never quite independent within a group. So the penalty here is a share of
what the clusters have gained already.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

MOST_CLUSTERS = 30
TINY_SHARE = 0.01
"""A cluster with a smaller share of the rows is no segment. A few near copies always gain much."""

_FIRST_TRIED = 6
_USUALLY_TRIED = 10
_LOOK_AHEAD = 2
_ROWS_PER_CLUSTER = 5
_DOUBLING = 1.2  # Twice the clusters must gain a fifth more,
_LEAST_STEP = 1.04  # and each one at least this much.
_LEAST_RISE = 1.005
_ENTROPY_PENALTY = 2  # A cut through one group of sparse rows gains about twice the entropy that it adds.

# Many clear groups each add less than the least step, and only their end shows them. So the search
# goes on while the entropy is low, and the last clusters gain this share of what the average does.
_LOW_ENTROPY = 0.1
_STILL_GAINING = 0.2

# In a run of clear groups, each gains this share of what the average cluster does, net of entropy.
# The last gains many times what each of the next ones does.
_SHARE_OF_AVERAGE = 0.1
_LEAD = 10

Reason = Literal["diminishing returns", "last clear group", "no clear clusters", "most tried"]


class Gain(NamedTuple):
    """Per row: the cross-validated log-likelihood over one cluster, and the classification entropy."""

    fit: float
    entropy: float
    tiny: int = 0  # How many clusters are under `TINY_SHARE`.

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
            "diminishing returns": (
                f"With more than {self.k} clusters the fit improves too little for their number, "
                "once the uncertainty about each row's cluster is counted."
            ),
            "last clear group": f"Up to {self.k}, clusters add clear groups, and more add almost nothing.",
            "no clear clusters": "No number of clusters divides the rows clearly, so 2 is suggested.",
            "most tried": f"The fit is still rising at {self.k} clusters, the most that are tried here.",
        }[self.reason]


def suggest(gains_of: Callable[[Sequence[int]], Sequence[Gain]], n_rows: int) -> Suggestion:
    """Try every k up to 10 unless the fit has peaked, and further ones while the best may lie ahead."""
    most = max(2, min(MOST_CLUSTERS, n_rows // _ROWS_PER_CLUSTER))
    gains: dict[int, Gain] = {}
    wanted = _FIRST_TRIED
    while further := range(len(gains) + 2, min(most, wanted) + 1):
        gains.update(zip(further, gains_of(further), strict=True))
        k, reason = _best(gains)
        go_on = _more_clear_groups(gains) or (max(gains) < _USUALLY_TRIED and not _has_peaked(gains))
        wanted = (max(gains) if go_on else k) + _LOOK_AHEAD
    return Suggestion(k, "most tried" if k == most > 2 else reason, {k: one.net for k, one in gains.items()})


def _best(gains: Mapping[int, Gain]) -> tuple[int, Reason]:
    best = _best_penalised(gains)
    if gains[best].net <= 0:
        return 2, "no clear clusters"
    found: tuple[int, Reason] = best, "diminishing returns"
    for k in range(best + 1, max(gains) - _LOOK_AHEAD + 1):
        fit, before = gains[k].fit, gains[k - 1]
        step = min(fit - before.fit, gains[k].net - before.net)
        if step <= _SHARE_OF_AVERAGE * fit / k:
            break
        later = (max(gains[k + more].fit for more in range(1, _LOOK_AHEAD + 1)) - fit) / _LOOK_AHEAD
        if step > _LEAD * later:
            found = k, "last clear group"
    return found


def _best_penalised(gains: Mapping[int, Gain]) -> int:
    """The k with the highest penalised gain. Gains that come from adding a tiny cluster are ignored."""
    penalty, earned, before, worth = 1.0, 0.0, Gain(0, 0), {}
    for k, gain in gains.items():
        penalty *= max(_LEAST_STEP, _DOUBLING ** math.log2(k / (k - 1)))
        # A tiny cluster that is given up again takes its gain along, so that loss does not count either.
        step, change = gain.net - before.net, gain.tiny - before.tiny
        earned += step if change == 0 else min(step, 0) if change > 0 else max(step, 0)
        worth[k], before = earned / penalty, gain
    return max(worth, key=worth.__getitem__)


def _has_peaked(gains: Mapping[int, Gain]) -> bool:
    """The fit is cross-validated, so it stops rising once the clusters outnumber the groups."""
    fits = [gain.fit for gain in gains.values()]
    return max(fits[-_LOOK_AHEAD:]) < _LEAST_RISE * max(fits[:-_LOOK_AHEAD], default=0)


def _more_clear_groups(gains: Mapping[int, Gain]) -> bool:
    """Whether they are still coming, or may just have ended."""
    k = max(gains)
    if k < _USUALLY_TRIED:
        return False
    earlier, before, last = (gains[k - back].fit for back in (2, 1, 0))
    if before - earlier > max(_SHARE_OF_AVERAGE * last / k, _LEAD * (last - before)):
        return gains[k - 1].net > max(0, gains[k - 2].net)
    return gains[k].entropy < _LOW_ENTROPY and (last - earlier) / 2 > _STILL_GAINING * last / k
