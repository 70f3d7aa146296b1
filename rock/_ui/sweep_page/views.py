"""What the Sweep page shows, and the figures of what theta and k do to the open run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from rock._analysis.sweep import CLUSTER_COUNTS, THETAS, Sweep, labels_across_k, similarity_spread
from rock._analysis.tables import cross_table
from rock._base.wording import listed, percent
from rock._plots import results as result_plots
from rock._plots import sweep as plots
from rock._plots.style import Legend
from rock._solution.fitting import rock_parameters
from rock._solution.solution import Solution
from rock._study.study import id_of
from rock._ui import downloads
from rock._ui.progress import attempt
from rock._ui.widgets import chart

_MOST_STAGES = 10
BY_K, MAP = "Table by k", "Map of theta and k"

_IN_ADDRESS = {
    "view": ("view", {"table": BY_K, "map": MAP}),
    "map": ("goodness", {"paper": "paper", "balanced": "balanced"}),
    "colour": ("score", {"fit": "fit", "ari": "ari", "purity": "purity"}),
}
"""By key: the field, and its values by their words."""
_BELOW_K, _ABOVE_K = 25, 5


def similarities(solution: Solution) -> None:
    shares, neighbours = similarity_spread(solution)
    st.subheader("How similar the rows are", anchor=False)
    st.caption(
        f"At this theta, {percent(neighbours, 1)} of pairs are neighbours. "
        "A valley is a natural place for it."
    )
    chart(plots.similarities(shares, rock_parameters(solution).theta), "sweep-similarities")


def curves(solution: Solution, sweep: Sweep) -> None:
    k = min(sweep.cluster_counts, key=lambda count: abs(count - solution.clustering.parameters.n_clusters))
    table = sweep.table()
    st.subheader(f"What theta does at k {k}", anchor=False)
    figures = plots.curves(table[table["k"] == k], rock_parameters(solution).theta)
    for side, (column, figure) in enumerate(zip(st.columns(2, gap="medium"), figures, strict=True)):
        with column:
            chart(figure, f"sweep-curve-{side}")


def flow_across_k(solution: Solution) -> None:
    if cuts := attempt("across-k", id_of(solution), lambda: labels_across_k(solution)):
        flow(cuts, solution, f"at theta {rock_parameters(solution).theta:g}")


def flow(cuts: Mapping[int, np.ndarray], solution: Solution, settings: str) -> None:
    """`cuts` has the labels at each k. Of very many, those nearest to the run's own are drawn.

    Colours spread from the run's own k, so that they match its table.
    """
    counts = sorted(
        sorted(cuts, key=lambda k: abs(k - solution.clustering.parameters.n_clusters))[:_MOST_STAGES]
    )
    if len(counts) < 2:
        return
    st.subheader(f"How rows flow from one k to the next, {settings}", anchor=False)
    pairs, weights = list(pairwise(cuts[k] for k in counts)), solution.dataset.weights
    steps = [cross_table(*pair) for pair in pairs]
    weighted = None if weights is None else [cross_table(*pair, weights) for pair in pairs]
    nearest = min(counts, key=lambda k: abs(k - solution.clustering.parameters.n_clusters))
    at = counts.index(nearest)
    own = Legend(solution.given_names if np.array_equal(cuts[nearest], solution.labels) else {})
    fewer, more = (
        plots.inherited_colours([cuts[k] for k in side])[1:] for side in (counts[at::-1], counts[at:])
    )
    legends = [*reversed(fewer), own, *more]
    chart(result_plots.flow(steps, [f"k {k}" for k in counts], legends, weighted), "sweep-flow")
    if short := [str(k) for k in counts if cuts[k].max() + 1 < k]:
        st.caption(f"At k {listed(short, _MOST_STAGES)}, ROCK finds fewer clusters than that.")


def download(label: str, table: pd.DataFrame, file_name: str) -> None:
    downloads.button(label, lambda: table.to_csv(index=False), file_name)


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
