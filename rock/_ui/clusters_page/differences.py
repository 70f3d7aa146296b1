"""Which attributes separate the clusters, and what tells two of them apart."""

import streamlit as st

from rock._analysis import separation, value_tables
from rock._plots.profiles import separation_bars
from rock._ui.clusters_page import widgets
from rock._ui.clusters_page.view import View
from rock._ui.widgets import chart

_ATTRIBUTES = 12


def draw(view: View) -> None:
    if view.solution.n_clusters > 1:
        _attributes(view)
    if len(view.numbers) > 1:
        _pair(view)
    else:
        st.info("All rows are in one group, so there is nothing to tell apart. Try a higher k.")


def _attributes(view: View) -> None:
    ranked = separation.attribute_separation(view.solution)
    widgets.section("What separates the clusters", separation.MEANING)
    if len(ranked) > _ATTRIBUTES:
        label = f"The strongest {_ATTRIBUTES} of {len(ranked):,} are shown. Search for others"
        ranked = value_tables.matching(ranked, widgets.search(view, label, "attribute-search"))
    if ranked.empty:
        st.caption("No attribute matches.")
    else:
        chart(separation_bars(ranked.head(_ATTRIBUTES)), "separation")


def _pair(view: View) -> None:
    widgets.section("What tells two clusters apart")
    first, second = view.picks.pair or view.numbers[:2]

    def pick(one: int, other: int) -> None:
        view.picks.pair = (one, other) if one != other else (second, first)

    left, right = st.columns(2, gap="medium")
    with left:
        view.pick_cluster("This cluster", "first", first, lambda new: pick(new, second))
    with right:
        view.pick_cluster("Against", "second", second, lambda new: pick(first, new))
    widgets.gaps(view, value_tables.pair_table(view.solution, first, second), "pair", first, second)
