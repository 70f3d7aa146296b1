"""The map over theta and k, and its controls."""

import time
from typing import Any

import pandas as pd
import streamlit as st

from rock._analysis.likelihood_score import FIT_HELP
from rock._analysis.sweep import Sweep, beats, best_cell, theta_steps
from rock._analysis.verdict import verdict
from rock._plots import sweep as plots
from rock._solution.fitting import rock_parameters
from rock._solution.solution import Solution
from rock._study import actions
from rock._ui import messages, state
from rock._ui.progress import attempt
from rock._ui.sweep_page import views
from rock._ui.sweep_page.views import Plan
from rock._ui.widgets import bound, chart

_SCORES = {"fit": "Fit", "ari": "Adjusted Rand index", "purity": "Purity"}
_VERSIONS = {"balanced": "Balanced", "paper": "As in the paper"}
_KEPT_SWEEPS = 4
_HIGHEST_K = 60
_REDRAW_SECONDS = 0.5


class SweepMap:
    """Draws the controls at once; `fill` computes the map, and draws it as it grows."""

    def __init__(self, solution: Solution, plan: Plan) -> None:
        self._run, self._plan = solution, plan
        if not (scored := solution.contingency.classes is not None):
            plan.score = "fit"
        self._draw_controls(scored=scored)
        shown = state.study().choices.showing(solution)
        if shown.automatic:  # A search's own sizes suit its one theta and k, not the whole grid.
            shown = shown.changed(min_cluster_size=None, merge_size=None)
        self._choices = shown.changed(automatic=False, goodness=plan.goodness, refine=plan.refine)
        self._progress = st.container()
        self._map, self._below = st.container(key="sweep-cells").empty(), st.container()
        self._sweep = self._recall()
        self._draw_map("sweep-map")

    def fill(self) -> None:
        def work() -> bool:
            due = 0.0
            for theta in self._sweep.fill():
                if time.monotonic() >= due:
                    self._draw_map(f"sweep-map-{theta}")
                    due = time.monotonic() + _REDRAW_SECONDS
            return True

        if not self._sweep.done:
            with self._progress:
                if attempt("sweep", id(self._sweep), work):
                    st.rerun()
        self._draw_below()
        views.curves(self._run, self._sweep)
        views.flow_across_k(self._run)

    def _recall(self) -> Sweep:
        dataset, plan = self._run.dataset, self._plan
        thetas = theta_steps(*plan.thetas, step=plan.step)
        counts = range(min(plan.ks[0], len(dataset)), plan.ks[1] + 1)
        parameters = {
            name: value
            for name, value in self._choices.request().parameters.items()
            if name not in ("theta", "n_clusters")
        }
        sweeps, key = plan.sweeps, repr((thetas, counts, parameters))
        sweeps[key] = sweeps.pop(key) if key in sweeps else Sweep(dataset, thetas, counts, parameters)
        for old in list(sweeps)[:-_KEPT_SWEEPS]:
            del sweeps[old]
        return sweeps[key]

    def _draw_controls(self, *, scored: bool) -> None:
        def choice(label: str, name: str, titles: dict[str, str]) -> None:
            options = {"options": list(titles), "format_func": titles.get, "required": True}
            self._field(st.segmented_control, label, name, **options)

        with st.container(border=True, horizontal=True, vertical_alignment="bottom"):
            choice("Version of ROCK", "goodness", _VERSIONS)
            if scored:
                choice("Colour by", "score", _SCORES)
            st.space("stretch")
            with st.popover("More settings"):
                self._field(
                    st.slider, "Thetas", "thetas", min_value=0.0, max_value=1.0, value=(0.1, 0.9), step=0.01
                )
                self._field(st.select_slider, "In steps of", "step", options=(0.01, 0.02, 0.05, 0.1))
                most = max(_HIGHEST_K, self._plan.ks[1])
                self._field(st.slider, "Values of k", "ks", min_value=1, max_value=most, value=(2, 12))
                self._field(st.toggle, "Refine every cell (slower)", "refine")
                st.caption("The other settings are those of the Compare page.")

    def _field(self, widget: Any, label: str, name: str, **options: Any) -> None:
        bound(widget, label, f"sweep-{name}", vars(self._plan)[name], self._plan.setter(name), **options)

    def _draw_map(self, key: str) -> None:
        table, model, score = self._sweep.table(), rock_parameters(self._run), self._plan.score

        def open_chosen() -> None:
            for point in st.session_state[key].selection.points[:1]:
                self._open(table.iloc[point["point_index"]])

        same_version = (model.goodness, model.refine) == (self._plan.goodness, self._plan.refine)
        current = (model.theta, model.n_clusters) if same_version else None
        grid = (self._sweep.thetas, self._sweep.cluster_counts)
        figure = plots.sweep_map(table, grid, (score, _SCORES[score]), current)
        with self._map:
            chart(figure, key, on_select=state.held(open_chosen), selection_mode="points")

    def _open(self, cell: pd.Series) -> None:
        if rock_parameters(self._run).refine and not self._plan.refine:
            messages.notify("This run is not refined. “Refine every cell” is under More settings.")
        theta, k = float(cell["theta"]), int(cell["k"])
        chosen = self._choices.changed(theta=theta, n_clusters=k)
        state.dispatch(f"opening theta {theta:g}, k {k:,}", actions.use_choices, chosen)

    def _draw_below(self) -> None:
        table, score = self._sweep.table(), self._plan.score
        with self._below, st.container(horizontal=True, vertical_alignment="center", key="sweep-best"):
            k = rock_parameters(self._run).n_clusters
            advice, best = "", best_cell(table, score, k)
            if best is not None and not verdict(self._run).has_structure:
                advice, best = "The data has no structure, so no cell is better than another.", None
            elif best is not None and not beats(best, self._run, score):
                advice, best = f"No theta is better for k {k}.", None
            st.caption(
                "Click a cell to open its run. Compare the cells of one k, since more clusters usually "
                f"fit better. To choose k, use the table by k. {advice}",
                help=f"**Fit**: {FIT_HELP}",
            )
            if best is not None:
                label = f"Open the best theta for k {k}: {best['theta']:g}"
                st.button(label, on_click=state.held(self._open, best))
            views.download("Download the sweep", table, "sweep.csv")
