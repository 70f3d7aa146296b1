"""The suggested number of clusters: a scree test on the held-out likelihood, checked by stability.

A criterion with a fixed penalty for a cluster, such as BIC, goes on cutting real data for as long as rows
are added, since no model is quite right. The shape of the curve does not depend on their number.
"""

import math
from typing import Literal, NamedTuple, Protocol

import numpy as np

MOST_CLUSTERS = 30
STABLE = 0.8
"""The overlap of clusters that come back. Tibshirani and Walther ask as much of prediction strength."""
_DISSOLVED = 0.5  # Hennig's bar.
_CERTAIN = 0.9  # In relative entropy.

_DROP = 5  # How many times steeper the curve is before the scree than in it.
_ELASTICITY = 1 / 4  # At the elbow, 4% more clusters gain 1% more.
_ENTROPY_PENALTY = 2  # ICL has 1, but a cut through one group of sparse rows gains twice its entropy.
_NEARLY = 0.99  # Where the curve is flat, chance would pick among its many k.
_MOST_SLICES = 5
_TINY_SHARE = 0.01  # A few near copies always gain much, so a smaller cluster has to come back.

# These only bound the work.
_FIRST_TRIED = 8
_LOOK_AHEAD = 2
_ROWS_PER_CLUSTER = 5
_ROWS_TIMES_CLUSTERS = 30_000


class Gain(NamedTuple):
    """Per row, the held-out log-likelihood over one cluster and the entropy; and the smallest cluster."""

    fit: float
    entropy: float
    fewest_rows: int

    @property
    def net(self) -> float:
        return self.fit - _ENTROPY_PENALTY * self.entropy


class Curve(Protocol):
    """One model's fits, by k."""

    @property
    def n_rows(self) -> int: ...

    def gain(self, k: int) -> Gain: ...

    def stability(self, k: int) -> np.ndarray:
        """Each cluster's overlap with its best match in halves of the rows."""

    def slices_factors(self, k: int) -> bool:
        """Whether the rows are known to be a continuum that k clusters describe worse than factors do."""


class Suggestion(NamedTuple):
    k: int
    reason: Literal["scree", "stable", "elbow", "slices", "no clear clusters", "most tried"]

    @property
    def sentence(self) -> str:
        return {
            "scree": f"The fit improves clearly up to {self.k} clusters, where it first levels off.",
            "stable": (
                f"{self.k} is the most clusters that improve the fit and all come back in halves of the rows."
            ),
            "elbow": f"With more than {self.k} clusters the fit improves too little for their number.",
            "slices": (
                f"The rows show no natural number of clusters. Of up to {_MOST_SLICES}, {self.k} give "
                "the most fit for their number, and more would only cut finer."
            ),
            "no clear clusters": f"No number of clusters divides the rows clearly, so {self.k} is suggested.",
            "most tried": f"The fit is still rising at {self.k} clusters, the most that are tried here.",
        }[self.reason]


def suggest(curve: Curve) -> Suggestion:
    """The start of the scree or the elbow, whichever is later, or a stable k beyond both."""
    if _most(curve) > _MOST_SLICES and curve.slices_factors(_MOST_SLICES + 1):
        return _slices(curve)
    elbow, scree = _elbow(curve, _most(curve)), start_of_scree(curve)
    if scree and scree >= (elbow or 2):
        found = Suggestion(scree, "scree")
    elif elbow is None:
        return Suggestion(2, "no clear clusters")
    elif elbow > _MOST_SLICES and curve.stability(elbow).mean() <= _DISSOLVED:
        return _slices(curve)
    else:
        found = Suggestion(elbow, "most tried" if elbow == _most(curve) > 2 else "elbow")
    return _stable_beyond(curve, found)


def start_of_scree(curve: Curve, *others: Curve) -> int | None:
    """Cattell's test: the last k where the slope drops sharply, if its clusters are stable or certain.

    The slopes are taken over a third of k before it and half of k after it, so one lucky fit makes no drop.
    Clusters of a few dozen rows seldom come back in halves, and there certainty has to do. The search
    ends where that of any of the `others` would.
    """
    last = _last_tried(curve, *others)
    fits = np.maximum.accumulate([0, 0, *(curve.gain(k).fit for k in range(2, last + 1))])
    for k in range(last - _LOOK_AHEAD, 1, -1):
        start, end = k - max(1, k // 3), min(last, k + max(_LOOK_AHEAD, k // 2))
        after = max(_slope(fits, k, end), _by_chance(curve, k))
        drops = min(_slope(fits, start, k), 2 * _slope(fits, k - 1, k)) > _DROP * after
        if drops and _can_be_trusted(curve, k):
            return k
    return None


def _can_be_trusted(curve: Curve, k: int) -> bool:
    """The search may miss a tiny group in one half. It cannot find the same few rows by chance."""
    if _has_tiny_cluster(curve, k):
        return curve.gain(k).fewest_rows > 1 and bool(curve.stability(k).min() >= STABLE / 2)
    return _is_certain(curve, k) or bool(curve.stability(k).mean() >= STABLE)


def _has_tiny_cluster(curve: Curve, k: int) -> bool:
    return curve.gain(k).fewest_rows <= max(1, _TINY_SHARE * curve.n_rows)


def _slope(fits: np.ndarray | list[float], start: int, end: int) -> float:
    return float(fits[end] - fits[start]) / (end - start)


def _by_chance(curve: Curve, k: int) -> float:
    """What a needless cluster gains per row. The more clusters there are to cut, the luckier the best cut."""
    return (1 + k / 2) / curve.n_rows


def _is_certain(curve: Curve, k: int) -> bool:
    return 1 - curve.gain(k).entropy / math.log(k) >= _CERTAIN


def _most(curve: Curve) -> int:
    return max(2, min(MOST_CLUSTERS, curve.n_rows // _ROWS_PER_CLUSTER))


def _last_tried(*curves: Curve) -> int:
    most = _most(curves[0])
    return next((k for k in range(_FIRST_TRIED, most) if not all(_goes_on(c, k) for c in curves)), most)


def _goes_on(curve: Curve, k: int) -> bool:
    """While clusters gain much for their number, or in small data while they gain at all and are certain."""
    fits, fewer = [0, 0, *(curve.gain(one).fit for one in range(2, k + 1))], 2 * k // 3
    if _slope(fits, fewer, k) < _DROP * _by_chance(curve, fewer):
        return False
    steep = max(range(2, k + 1), key=lambda one: fits[one] / one**_ELASTICITY) >= fewer
    return steep or (k * curve.n_rows < _ROWS_TIMES_CLUSTERS and _is_certain(curve, k))


def _elbow(curve: Curve, most: int) -> int | None:
    """The first peak of the net gain over k to a power. None if no k has one."""
    worth: dict[int, float] = {}
    best = None
    for k in range(2, most + 1):
        if k > max(_FIRST_TRIED, (best or 2) + _LOOK_AHEAD):
            break
        if (gain := curve.gain(k)).net > 0 and not _has_tiny_cluster(curve, k):
            worth[k] = gain.net / k**_ELASTICITY
            best = min(one for one in worth if worth[one] >= _NEARLY * max(worth.values()))
    return best


def _slices(curve: Curve) -> Suggestion:
    return Suggestion(_elbow(curve, _MOST_SLICES) or 2, "slices")


def _stable_beyond(curve: Curve, found: Suggestion) -> Suggestion:
    """Further clusters that all come back need only gain together what the elbow asks of one."""
    bar, misses = max(0, curve.gain(found.k).net) * (1 + 1 / found.k) ** _ELASTICITY, 0
    for k in range(found.k + 1, _last_tried(curve) + 1):
        if curve.gain(k).net <= bar:
            continue
        if curve.gain(k).fewest_rows > 1 and curve.stability(k).min() >= STABLE:
            found, misses = Suggestion(k, "stable"), 0
        elif (misses := misses + 1) == _LOOK_AHEAD:
            break
    return found
