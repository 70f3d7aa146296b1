"""The table by k, with the suggestion and the flow of rows."""

from typing import Any

import pandas as pd
import streamlit as st

from rock._analysis.by_k import CRITERIA_NOTE, HELP, USUAL_COUNTS, ByK, KSearch, search_for
from rock._solution.solution import Solution
from rock._study import actions
from rock._ui import messages, state
from rock._ui.progress import attempt
from rock._ui.sweep_page import views
from rock._ui.sweep_page.views import Plan
from rock._ui.text import literal
from rock._ui.widgets import bound

_HIGHEST_K = 40
_READING = (
    "**Fit** is how well the clusters predict the rows, and higher is better. **Clarity** is how surely "
    "rows belong to theirs. **Quick stability** is how well they come back in parts of the rows, "
    "and 0.75 is good."
)
_K_WIDTH = 105  # In pixels. A phone would otherwise cut “suggested” short.


class TableByK:
    """Keeps its place at once; `fill` computes the table, and draws it as it grows."""

    def __init__(self, solution: Solution, plan: Plan) -> None:
        self._solution, self._plan, self._search = solution, plan, search_for(solution)
        if solution.method != "auto":
            st.caption(
                "Each line is ROCK with automatic settings. The run below was set by hand, so it differs."
            )
        self._progress, self._reason, self._table, self._below = (
            st.container(),
            st.empty(),
            st.container(key="by-k").empty(),
            st.container(),
        )

    def fill(self) -> None:
        search = self._search

        def work() -> list[int]:
            counts = self._counts(search)
            for _ in search.fill(counts):
                self._draw(search.result(counts))
            return counts

        with self._progress:
            counts = attempt("by-k", (id(search), self._plan.table_ks), work, title="Filling the table")
        with self._below:
            st.caption(_READING)
            self._draw_controls(counts)
        if counts:
            self._draw(search.result(counts))
            with self._below, st.expander("Log-likelihood, BIC, AIC and entropy"):
                table = search.result(counts).criteria()
                st.dataframe(table, hide_index=True, height="content", column_config=_columns(table))
                st.caption(CRITERIA_NOTE)
            views.flow({k: search.labels[k] for k in counts}, self._solution, "with automatic settings")

    def _counts(self, search: KSearch) -> list[int]:
        if self._plan.table_ks is None:
            return search.possible([*USUAL_COUNTS, search.suggested])
        low, high = self._plan.table_ks
        return search.possible(range(min(low, len(self._solution.dataset)), high + 1))

    def _draw(self, found: ByK) -> None:
        self._reason.markdown(f"**Suggested: {found.suggested}.** {literal(found.reason)}")
        table = found.readable()
        marked = table.style.apply(
            lambda _: [
                "background-color: rgba(30,136,210,0.18)" if on else "" for on in found.table["suggested"]
            ]
        )
        self._table.dataframe(marked, hide_index=True, height="content", column_config=_columns(table))

    def _draw_controls(self, counts: list[int] | None) -> None:
        solution, plan = self._solution, self._plan
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if counts:
                taken = solution.clustering.parameters.n_clusters if solution.method == "auto" else None
                current = taken if taken in counts else None
                bound(st.pills, "Take this k", "take-k", current, _take, options=counts, required=True)
            st.space("stretch")
            with st.popover("Values of k"):
                limits = (USUAL_COUNTS[0], USUAL_COUNTS[-1])
                options = {"min_value": 1, "max_value": _HIGHEST_K, "value": limits}
                bound(
                    st.slider,
                    "From, to",
                    "table-ks",
                    plan.table_ks or limits,
                    plan.setter("table_ks"),
                    **options,
                )
            if counts:
                views.download("Download the table", self._search.result(counts).table, "by-k.csv")


def _columns(table: pd.DataFrame) -> dict[str, Any]:
    columns = {name: st.column_config.TextColumn(help=HELP.get(name)) for name in table.columns}
    return columns | {"k": st.column_config.TextColumn(width=_K_WIDTH)}


def _take(k: int) -> None:
    if (choices := state.study().choices).automatic:
        state.set_k(state.ROCK, k)
    else:
        state.dispatch(f"taking k {k:,} from the table", actions.use_choices, choices.made_automatic(k))
        messages.notify("ROCK's settings are now automatic, as in the table.")
