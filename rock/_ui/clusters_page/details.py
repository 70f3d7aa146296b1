"""One cluster in full."""

import streamlit as st

from rock._analysis import value_tables
from rock._analysis.commercial import EVERYONE_HAS, HAVE_IT, Commercial, commercial_of
from rock._analysis.describing import NO_SIGNIFICANCE, describe
from rock._analysis.members import typical_table
from rock._analysis.short_labels import briefs
from rock._base.wording import percent
from rock._ui.clusters_page import widgets
from rock._ui.clusters_page.view import View

_HELD_BACK_VALUES, _TYPICAL_ROWS, _LONGEST_ATTRIBUTE, _CATEGORIES = 12, 5, 70, 40


def draw(view: View) -> None:
    solution, number = view.solution, view.numbers[0] if view.picks.cluster is None else view.picks.cluster
    view.pick_cluster("Cluster", "cluster", number, lambda picked: setattr(view.picks, "cluster", picked))
    widgets.cluster_heading(view, number, view.label(number), describe(solution, number).size)
    widgets.sentences(describe(solution, number).sentences)
    if commercial := commercial_of(solution):
        _categories(commercial, number % (solution.n_clusters + 1))
    if not solution.dataset.has_shares:
        widgets.section("Over- and under-represented values", NO_SIGNIFICANCE)
        widgets.gaps(view, value_tables.value_table(solution.counts, number), "values", number)
    if (held_back := value_tables.held_back_table(solution, number, _HELD_BACK_VALUES)) is not None:
        widgets.section(
            "Held back", "These columns had no part in the clustering, so they are a check on it."
        )
        widgets.share_table(view, held_back, number)
    widgets.section("Typical rows", "The rows most like the average of this group.")
    widgets.rows(view, typical_table(solution, number, _TYPICAL_ROWS, worded=True))
    if not solution.dataset.has_shares:
        _frequent_values(view, number)


def _categories(commercial: Commercial, group: int) -> None:
    if len(table := commercial.category_table(group, _CATEGORIES)):
        bought = commercial.bought
        about = (
            f"How many {bought.row}s have each, then its share of their {bought.basis}, and the index "
            "of that share, with everyone at 100."
        )
        widgets.section(f"What they {'have' if bought.spend is None else 'buy'} more of", about)
        share = st.column_config.NumberColumn(format="percent")
        shares = (HAVE_IT, EVERYONE_HAS, value_tables.SHARE, value_tables.EVERYONE)
        widgets.table(table, columns=dict.fromkeys(shares, share))


def _frequent_values(view: View, number: int) -> None:
    frequent = value_tables.frequent_values(view.solution, number)
    others = f"any other that at least {percent(value_tables.FREQUENT_SHARE, 0)} of those who answered have"
    if view.solution.dataset.table is None:
        widgets.section(
            "Frequent values", "The items that most rows hold, however common they are elsewhere."
        )
        widgets.sentences(frequent[value_tables.FREQUENT])
        return
    widgets.section(
        "Frequent values", f"The paper's summary: each attribute's commonest value, and {others}."
    )
    if len(frequent) > 30:
        text = widgets.search(view, f"Search {len(frequent):,} attributes", "frequent-search")
        frequent = value_tables.matching(frequent, text)
    names = briefs(frequent[value_tables.ATTRIBUTE], _LONGEST_ATTRIBUTE)
    widgets.table(frequent.assign(**{value_tables.ATTRIBUTE: names}), visible=24)
