"""Sections that show any results side by side."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from rock._analysis import class_tables, tables
from rock._analysis.comparison import VARIANCE_HELP
from rock._analysis.likelihood_score import FIT_HELP
from rock._analysis.short_labels import briefs
from rock._base.wording import fixed, percent
from rock._data.items import BASKET
from rock._plots import gallery
from rock._plots import results as plots
from rock._plots.style import PLAIN, Legend
from rock._solution.contingency import Contingency, agreement
from rock._solution.methods import RIVALS
from rock._solution.solution import Solution
from rock._solution.wording import subtitle_of, title_of, warnings_of, why_collapsed
from rock._study.study import id_of
from rock._ui import messages, state
from rock._ui.count_table import count_table
from rock._ui.progress import attempt
from rock._ui.text import literal
from rock._ui.widgets import chart, quick_chart, with_rounded

_MOST_CLASSES = 24
_LONGEST_OPTION = 140
_MOST_VALUES = 12


def summary(solution: Solution) -> None:
    """A result's name, headline figures and cautions."""
    old = "" if state.is_current(solution) else " :orange-badge[Old result]"
    st.subheader(f"{title_of(solution)} :gray[:small[{literal(subtitle_of(solution))}]]{old}", anchor=False)
    figures(solution.contingency)
    cautions(solution)


def cautions(solution: Solution) -> None:
    """What a method reports of its own run is a remark, as is a traditional method's usual failure."""
    collapse = why_collapsed(solution)
    remarks = [collapse] if collapse else solution.clustering.warnings
    if remarks:
        st.caption(f":material/info: {' '.join(literal(messages.worded(each)) for each in remarks)}")
    if not collapse:
        messages.show_warnings([each for each in warnings_of(solution) if each not in remarks])


def figures(scores: Contingency) -> None:
    """Purity never stands alone: many tiny clusters, or many outliers, also raise it."""
    shown: list[tuple[str, str, str | None]] = [
        ("Clusters", f"{len(scores.sizes):,}", None),
        ("Rows clustered", percent(scores.share_clustered), None)
        if scores.totals is None
        else ("Share clustered", percent(scores.share_clustered), "As a weighted share of everyone."),
    ]
    if scores.classes is None:
        largest = int(scores.shares[:-1].argmax()) if len(scores.sizes) else None
        if scores.totals is None or largest is None:
            shown.append(("Largest cluster", percent(scores.largest_share), "As a share of all rows."))
        else:
            share = class_tables.weighted_cell(scores.shares[largest], scores.sizes[largest])
            shown.append(("Largest cluster", share, "Its weighted share of everyone, and its rows."))
    else:
        purity = "–" if scores.purity is None else fixed(scores.purity, 3)
        shown.append(
            (
                "Purity",
                purity,
                "The share of those clustered who are of their cluster's main class, "
                "weighted if there are weights.",
            )
        )
        about = "Agreement with the classes: 1 is perfect, 0 is chance. Outliers count as one group."
        shown.append(("Adjusted Rand index", "–" if scores.ari is None else fixed(scores.ari, 3), about))
    with st.container(horizontal=True, gap="medium"):
        for label, value, help_text in shown:
            st.metric(label, value, help=help_text, width="content")


def run_table(solution: Solution) -> None:
    purity_table(solution.contingency, state.legend(solution))


def weights(solution: Solution) -> None:
    if note := tables.weights_note(solution):
        st.caption(note)


def explain_button(kind: str, solution: Solution) -> None:
    label, icon = "Describe and export these clusters", ":material/arrow_forward:"
    if st.button(label, key=f"explain-{kind}", icon=icon, disabled=not state.is_current(solution)):
        state.explain(kind)


def all_rivals(rock: Solution) -> list[Solution]:
    study, cache = state.study(), state.visit().cache
    return [cache.solution(study, study.choices.rival_request(rock, name)) for name in RIVALS]


def second_opinions(solution: Solution) -> list[str] | None:
    """In sentences, if they were asked for on these clusters of ROCK. None if finding them was stopped."""
    study, cache = state.study(), state.visit().cache
    if not (study.is_checked(solution) and state.is_current(solution.parent)):
        return []
    find = partial(study.second_opinions, solution, partial(cache.solution, study))
    return attempt("second-opinions", id_of(solution), find, title="Trying the other methods")


def purity_table(scores: Contingency, legend: Legend = PLAIN) -> None:
    counts = class_tables.class_counts(scores, most_classes=_MOST_CLASSES)
    shares = class_tables.class_shares(scores, most_classes=_MOST_CLASSES)
    count_table(counts, totals=scores.classes is not None, shares=shares, legend=legend)


def score_table(scores: pd.DataFrame) -> None:
    """`scores` is from `scoreboard`."""
    number = st.column_config.NumberColumn
    formats = dict.fromkeys(scores.select_dtypes(float), number(format="%.3f"))
    shares = scores[["Rows clustered", "Largest cluster"]].map(percent)
    formats |= dict.fromkeys(shares, st.column_config.TextColumn(alignment="right"))
    formats["Fit"] = number(format="%.2f", help=FIT_HELP)
    formats["Variance explained"] = number(format="%.2f", help=VARIANCE_HELP)
    places = dict.fromkeys(scores.select_dtypes(float), 3) | {"Fit": 2, "Variance explained": 2}
    st.dataframe(with_rounded(scores, places).assign(**shares), hide_index=True, column_config=formats)


def sizes(solutions: Sequence[Solution], key: str) -> None:
    by_class = solutions[0].contingency.classes is not None
    st.subheader("Cluster sizes, by class" if by_class else "Cluster sizes", anchor=False)
    for side, solution, legend in _sides(solutions):
        quick_chart(gallery.sizes(solution, legend), f"{key}-sizes-{side}")


def frequencies(solutions: Sequence[Solution], key: str) -> None:
    """The items that differ most as a heat map, and on request any one attribute as bars."""
    if not (solutions := [solution for solution in solutions if solution.n_clusters]):
        return
    st.subheader("Attribute frequencies", anchor=False)
    st.caption("The share of each cluster that holds a value, of those who answered, where it differs most.")
    sound = [
        solution for solution in solutions if not why_collapsed(solution)
    ]  # A few stray rows differ most of all.
    leading = tables.separating_items(sound or solutions, gallery.TELLING_ITEMS)
    for side, solution, legend in _sides(solutions):
        quick_chart(plots.frequency_map(*tables.item_shares(solution, leading), legend), f"{key}-map-{side}")
    with _on_request("One attribute across the clusters", f"{key}-one-attribute") as is_open:
        if is_open:
            _one_attribute(solutions, key, leading)


def flow(first: Solution, second: Solution, key: str) -> None:
    with _on_request("How rows flow between the two", f"{key}-flow-section") as is_open:
        if is_open:
            index = agreement(first.labels, second.labels, first.dataset.items)
            st.caption(f"They agree at an adjusted Rand index of {fixed(index, 2)}.")
            rows = tables.cross_table(first.labels, second.labels)
            weights = first.dataset.weights
            weighted = None if weights is None else [tables.cross_table(first.labels, second.labels, weights)]
            legends = [state.legend(first), state.legend(second)]
            chart(plots.flow([rows], [title_of(first), title_of(second)], legends, weighted), f"{key}-flow")


@contextmanager
def _on_request(title: str, key: str) -> Iterator[bool]:
    """A closed section that says when it is open. Drawing figures is most of the wait for a new k."""
    section = st.expander(title, key=key, on_change="rerun")
    with section:
        yield bool(section.open)


def _one_attribute(solutions: Sequence[Solution], key: str, leading: np.ndarray) -> None:
    vocabulary = solutions[0].dataset.items.vocabulary
    items, exclusive = _pick_attribute(solutions[0], f"{key}-{solutions[0].dataset.digest[:12]}", leading)
    ordered = int(np.isfinite(vocabulary.scores[items]).sum())
    for side, solution, legend in _sides(solutions):
        shares, overall = tables.item_shares(solution, items)
        shares = shares.set_axis(vocabulary.values[items])
        figure = plots.value_bars(shares, overall, exclusive=exclusive, ordered=ordered, legend=legend)
        chart(figure, f"{key}-values-{side}")


def _pick_attribute(solution: Solution, key: str, leading: np.ndarray) -> tuple[np.ndarray, bool]:
    vocabulary = solution.dataset.items.vocabulary
    attribute = vocabulary.attributes[0]
    if len(vocabulary.attributes) > 1:
        titles = dict(zip(vocabulary.attributes, briefs(vocabulary.titles, _LONGEST_OPTION), strict=True))
        in_file = list(dict.fromkeys(vocabulary.item_attributes[vocabulary.display_order]))
        attribute = st.selectbox(
            "Attribute",
            in_file,
            index=in_file.index(vocabulary.item_attributes[tables.separating_items([solution], 1)[0]]),
            format_func=lambda name: "Basket items" if name == BASKET else titles[name],
            key=f"{key}-attribute",
            persist_state="session",
            label_visibility="collapsed",
        )
    own = vocabulary.in_display_order(np.flatnonzero(vocabulary.item_attributes == attribute))
    exclusive = bool(vocabulary.exclusive[vocabulary.attributes.index(attribute)])
    if len(own) <= _MOST_VALUES:
        return own, exclusive
    values = pd.Index(vocabulary.values[own])
    first = (
        tables.commonest_values(solution, attribute, _MOST_VALUES)
        if exclusive
        else np.intersect1d(leading, own)[:5]
    )
    chosen = st.multiselect(
        "Values to show" if exclusive else "Items across the clusters",
        values,
        placeholder=f"Showing {len(first) or 5} of {len(own):,}. Search for others",
        max_selections=_MOST_VALUES,
        key=f"{key}-values-of-{attribute}",
        persist_state="session",
    )
    items = own[values.get_indexer(chosen)] if chosen else first if len(first) else own[:5]
    return vocabulary.in_display_order(items), exclusive


def _sides(solutions: Sequence[Solution]) -> Iterator[tuple[int, Solution, Legend]]:
    """Enter a titled column for each run."""
    for side, (column, solution) in enumerate(
        zip(st.columns(len(solutions), gap="medium"), solutions, strict=True)
    ):
        with column:
            title = title_of(solution)
            if solution.n_clusters > plots.MOST_CLUSTERS:
                title += f": the {plots.MOST_CLUSTERS} largest of {solution.n_clusters:,} clusters"
            st.caption(title)
            yield side, solution, state.legend(solution)
