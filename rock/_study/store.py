"""Keeps recent runs, so that a page redraws without computing and a new k only cuts again."""

from collections import OrderedDict
from collections.abc import Mapping
from numbers import Real
from typing import Any

import pandas as pd

from rock._cluster.auto import AutoRock
from rock._data.dataset import Dataset
from rock._solution.methods import METHODS
from rock._solution.solution import Fitted, Solution, fit

Key = tuple[str, str, str, int | None]


def run_key(dataset: Dataset, method: str, parameters: Mapping[str, Any]) -> Key:
    """Equal for requests that give the same result. k comes last."""
    complete = METHODS[method].defaults() | dict(parameters)
    n_clusters = complete.pop("n_clusters", None)
    return dataset.digest, method, repr(_plain(complete)), n_clusters


class RunStore:
    """The `capacity` runs that were used last."""

    def __init__(self, capacity: int = 16) -> None:
        self._capacity = capacity
        self._runs: OrderedDict[Key, Solution] = OrderedDict()

    def __len__(self) -> int:
        return len(self._runs)

    def get(self, dataset: Dataset, method: str, parameters: Mapping[str, Any]) -> Solution:
        key = run_key(dataset, method, parameters)
        solutions = dict(self._runs)  # A script that is being stopped may still be adding one.
        if (solution := solutions.get(key)) is None:
            kin = next((solution for other, solution in solutions.items() if other[:-1] == key[:-1]), None)
            solution = kin.recut(key[-1]) if kin else fit(dataset, method, **parameters)
        if isinstance(solution.estimator, AutoRock):
            chosen = solution.estimator.best_params_
            self._keep(
                run_key(dataset, "rock", chosen), Solution.of(dataset, Fitted("rock", chosen, solution.model))
            )
        self._keep(key, solution)
        return solution

    def _keep(self, key: Key, solution: Solution) -> None:
        self._runs[key] = self._runs.pop(key, solution)
        while len(self._runs) > self._capacity:
            self._runs.popitem(last=False)


def _plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        value = value.to_dict()
    if isinstance(value, Mapping):
        return sorted((str(key), _plain(part)) for key, part in value.items())
    return float(str(value)) if isinstance(value, Real) and not isinstance(value, bool) else value
