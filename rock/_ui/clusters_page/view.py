"""Which result the page explains, and what the visitor has picked in it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import streamlit as st

from rock._analysis.naming import names_of, titled
from rock._plots.style import Legend
from rock._solution.contingency import cluster_label
from rock._solution.solution import Solution
from rock._study.study import id_of, short_key
from rock._ui import state
from rock._ui.progress import attempt
from rock._ui.widgets import bound

Result = TypeVar("Result")

TAB_KEY, MORE_TAB_KEY = "clusters-tab", "clusters-more-tab"
OVERVIEW, PROFILE, DETAILS, MAP, HAND_OVER, MORE = (
    "Overview",
    "Profile",
    "One cluster",
    "Map",
    "Hand over",
    "More",
)
SOLUTIONS = "Solutions"
DIFFERENCES, WHY, MERGES = "Differences", "Why is this row here?", "Links and merges"


@dataclass
class Picks:
    """These belong to a partition, so they come back with it after a detour through other settings."""

    cluster: int | None = None
    pair: tuple[int, int] | None = None
    row: int | None = None
    more_cards: int = 0
    more_lines: int = 0


class _AllPicks(dict[str, Picks]):
    """By `View.key`."""


@dataclass(frozen=True)
class View:
    """`key` tells this partition's widgets from those of another."""

    solution: Solution
    key: str
    picks: Picks
    legend: Legend

    @property
    def names(self) -> list[str]:
        return names_of(self.solution)

    def label(self, number: int) -> str:
        """The name that the visitor gave a cluster, or else its number."""
        return cluster_label(number, self.solution.given_names)

    @property
    def numbers(self) -> list[int]:
        """The clusters, and then -1 if there are outliers."""
        return self.solution.contingency.numbers

    def pick_cluster(self, label: str, key: str, current: int, on_change: Callable[[int], object]) -> None:
        titles = {number: titled(self.solution, number) for number in self.numbers}
        key = f"{key}-{self.key}"
        bound(st.selectbox, label, key, current, on_change, options=self.numbers, format_func=titles.get)

    def compute(self, name: str, work: Callable[[], Result], *asked: object) -> Result | None:
        """With progress and a Stop button if it takes long."""
        return attempt(name, (id_of(self.solution), *asked), work)

    def before_edits(self) -> "View":
        """Of the parent, for what only the method can tell. It says so."""
        if not self.solution.edits:
            return self
        st.info(
            "This shows the clusters as the method found them, before your edits.", icon=":material/history:"
        )
        parent = state.study().named(self.solution.parent)
        return replace(view_of(parent), picks=self.picks)

    def show_cluster(self, number: int) -> None:
        self.picks.cluster, st.session_state[TAB_KEY] = number, DETAILS

    def show_row(self, row: int) -> None:
        self.picks.row, st.session_state[TAB_KEY], st.session_state[MORE_TAB_KEY] = row, MORE, WHY


def view_of(solution: Solution) -> View:
    key = short_key(solution)
    return View(solution, key, state.page_state(_AllPicks).setdefault(key, Picks()), state.legend(solution))
