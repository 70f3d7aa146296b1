"""How well clusters come back when random parts of the rows are clustered afresh.

Stability runs the whole method again. Quick stability, in the table by k, takes fewer parts, and for
refined clusters fits only the latent class model.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from rock._base.caching import cached_while_alive
from rock._base.parallel import run_tasks
from rock._base.progress import part_of
from rock._cluster.candidates import best_overlaps
from rock._cluster.clustering import Clustering
from rock._cluster.growth import Growth
from rock._cluster.latent_class import fit_afresh, mixture_of
from rock._cluster.parameters import Parameters
from rock._cluster.sample import cut_again
from rock._cluster.short_baskets import steadied
from rock._data.items import Items
from rock._data.sampling import draw_people, drawn_seed, people_at, rank_order

RESAMPLES = 10
QUICK_RESAMPLES = 4

_RESAMPLED_SHARE = 0.8
_KEPT_SETTINGS = 2  # Those of ROCK and of the baseline beside it.
_MOST_ROWS = 5000
_MOST_QUICK_ROWS = 1500


def by_refitting(
    labels: np.ndarray,
    items: Items,
    function: Callable[[Any, Any, int], Clustering],
    parameters: Parameters,
    resamples: int = RESAMPLES,
) -> np.ndarray:
    """For each cluster of `labels`, its mean overlap with its best match when `function` clusters parts."""
    size, overlaps = max(parameters.n_clusters or 0, _part_size(items, _MOST_ROWS)), []
    merged = _merged_parts(items, (function, size, *(parameters._as_dict() | {"n_clusters": None}).values()))
    for turn in range(resamples):
        rows = draw_people(items, size, turn + 1)
        part = people_at(items, rows)
        with part_of("Resampling", turn, resamples):
            if turn in merged:
                again = cut_again(function, merged[turn], parameters)
            else:
                again = function(part, parameters, drawn_seed(parameters.random_state))
        if again.merges and turn < QUICK_RESAMPLES:
            merged[turn] = again
        overlaps.append(
            best_overlaps(labels[rows], again.labels, int(labels.max()) + 1, part.relative_weights)
        )
    return _mean(overlaps)


def _merged_parts(items: Items, settings: tuple[Any, ...]) -> dict[int, Clustering]:
    """By turn, the last results with these settings, which another k need only cut anew."""
    # A table or a function may not compare or hash. It is held here, so its id is not used again.
    key = tuple(each if isinstance(each, str | int | float) else id(each) for each in settings)
    kept = _kept_parts(items)
    kept[key] = found = kept.pop(key, (settings, {}))
    if len(kept) > _KEPT_SETTINGS:
        kept.pop(next(iter(kept)), None)
    return found[1]


@cached_while_alive
def _kept_parts(_items: Items) -> dict[tuple[Any, ...], tuple[Any, dict[int, Clustering]]]:
    return {}


class Resamples:
    """Quick stability of refined results at many k. It fits only the latent class model, and merges nothing.

    No fit starts from the labels that it judges, since it would stay near them even in random data.
    """

    def __init__(self, items: Items) -> None:
        size = _part_size(items, _MOST_QUICK_ROWS)
        parts = (draw_people(items, size, turn + 1) for turn in range(QUICK_RESAMPLES))
        self._parts = [rows[rank_order(items.take(rows))] for rows in parts]
        self._items = items
        self._growths: dict[tuple[Any, ...], list[Growth]] = {}

    def overlaps(self, labels: np.ndarray, parameters: Any) -> np.ndarray:
        """`parameters` are those that were chosen, which name the model."""
        n_clusters, model = int(labels.max()) + 1, (parameters.centre, parameters.factors)
        if model not in self._growths:
            # Another number of factors needs no new scores.
            known = [growths for other, growths in self._growths.items() if other[0] == parameters.centre]
            mixtures = (
                (growth.mixture.with_factors(parameters.factors or 0) for growth in known[0])
                if known
                else (mixture_of(people_at(self._items, rows), parameters) for rows in self._parts)
            )
            self._growths[model] = [*map(Growth, mixtures)]

        def again(turn: int) -> np.ndarray:
            rows, growth = self._parts[turn], self._growths[model][turn]
            found = steadied(growth.mixture, fit_afresh(growth, n_clusters)).labels
            # The refit has no outliers, so it is not blamed for placing them.
            return best_overlaps(
                labels[rows], np.where(labels[rows] < 0, -1, found), n_clusters, growth.mixture.weights
            )

        return _mean(run_tasks(again, range(QUICK_RESAMPLES), "Resampling", threads=1))


def _part_size(items: Items, most: int) -> int:
    return max(2, min(most, int(_RESAMPLED_SHARE * items.n_people)))


def _mean(overlaps: list[np.ndarray]) -> np.ndarray:
    return np.nansum(overlaps, axis=0) / np.maximum(np.isfinite(overlaps).sum(axis=0), 1)
