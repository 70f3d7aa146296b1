"""What the Sweep page shows, and how that follows the settings."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from rock._analysis.sweep import CLUSTER_COUNTS, THETAS, Sweep
from rock._solution.fitting import rock_parameters
from rock._solution.solution import Solution

BY_K, MAP = "Table by k", "Map of theta and k"

_IN_ADDRESS = {
    "view": ("view", {"table": BY_K, "map": MAP}),
    "map": ("goodness", {"paper": "paper", "balanced": "balanced"}),
    "colour": ("score", {"fit": "fit", "ari": "ari", "purity": "purity"}),
}
"""By key: the field, and its values by their words."""
_BELOW_K, _ABOVE_K = 25, 5


@dataclass
class Plan:
    """`followed` has the open run's settings as last seen. A choice made here holds until those change."""

    view: str = ""
    table_ks: tuple[int, int] | None = None
    goodness: str = "paper"
    refine: bool = False
    thetas: tuple[float, float] = (THETAS[0], THETAS[-1])
    step: float = 0.05
    ks: tuple[int, int] = (CLUSTER_COUNTS[0], CLUSTER_COUNTS[-1])
    score: str = "fit"
    sweeps: dict[str, Sweep] = field(default_factory=dict)
    followed: dict[str, Any] = field(default_factory=dict)

    def follow(self, solution: Solution) -> None:
        model, automatic = rock_parameters(solution), solution.method == "auto"
        # Automatic refines, which is too slow to do in every cell unasked.
        seen = {"goodness": model.goodness, "refine": model.refine and not automatic, "k": model.n_clusters}
        changed = {name for name, value in seen.items() if self.followed.get(name) != value}
        if "goodness" in changed:
            self.goodness = model.goodness
        if "refine" in changed:
            self.refine = bool(seen["refine"])
        k = model.n_clusters
        if not self.followed or ("k" in changed and not self.ks[0] <= k <= self.ks[1]):
            self.ks = (max(min(2, k), k - _BELOW_K), max(CLUSTER_COUNTS[-1], k + _ABOVE_K))
        self.view, self.followed = self.view or (BY_K if automatic else MAP), seen

    def take(self, address: Mapping[str, str]) -> None:
        for key, (name, values) in _IN_ADDRESS.items():
            setattr(self, name, values.get(address.get(key, ""), getattr(self, name)))

    def to_address(self) -> dict[str, str]:
        if self.view == BY_K:
            return {"view": "table"}
        return {"view": "map", "map": self.goodness, "colour": self.score}

    def setter(self, name: str) -> Callable[[Any], None]:
        return partial(setattr, self, name)
