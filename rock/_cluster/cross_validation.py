"""How often a rule gives rows that it has not seen the clusters that they were found in."""

from collections.abc import Callable

import numpy as np

from rock._base.errors import RockError
from rock._base.progress import part_of
from rock._cluster.history import renumbered
from rock._data.counts import cross_counts
from rock._data.sampling import sample_keys

_FOLDS = 5
# The standard error is then at most two and a half points.
_ENOUGH_ROWS = 400


def cross_validated(labels: np.ndarray, label_all: Callable[[np.ndarray], np.ndarray]) -> float | None:
    """``label_all(seen)`` labels every row by a rule made from some. None if they are too few for one."""
    folds = sample_keys(0).permutation(len(labels)) % _FOLDS
    agreeing: list[bool] = []
    for fold in range(min(_FOLDS, len(labels))):
        try:
            with part_of("Testing the rule on unseen rows", fold, _FOLDS):
                found = label_all(np.flatnonzero(folds != fold))
        except RockError:
            return None
        agreeing += (found == labels)[folds == fold].tolist()
        if len(agreeing) >= _ENOUGH_ROWS:
            break
    return float(np.mean(agreeing))


def matched(found: np.ndarray, labels: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """A second fit numbers its clusters in its own way. Each takes the label of most of its seen rows."""
    counts = cross_counts(found[seen], labels[seen], (found.max() + 1, labels.max() + 1))[:-1]
    numbers = counts.argmax(axis=1)
    return renumbered(found, np.where(numbers > labels.max(), -1, numbers))
