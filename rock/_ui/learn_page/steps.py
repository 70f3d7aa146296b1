"""From similarities to links, on a few baskets."""

from typing import Any

import streamlit as st

from rock._base.wording import counted, fixed
from rock._plots import lessons_graphs as graphs
from rock._teaching import exercises
from rock._teaching.baskets import braced
from rock._teaching.walk import Walk
from rock._ui.learn_page.widgets import (
    FIGURE_1,
    PAPER,
    basket_key,
    choose_walk,
    controls,
    example_name,
    question,
    setting,
)
from rock._ui.widgets import chart


def similarity() -> None:
    row = controls()
    walk = choose_walk(row, with_theta=False)
    pair = _choose_pair(row, walk)
    shared, either = walk.shared_and_either(*pair)
    left, right = st.columns([2, 3], gap="large")
    with left:
        st.markdown(
            "ROCK starts from the **Jaccard similarity**: the items in both, over the items in either."
        )
        st.text("\n".join(map(walk.baskets.describe, pair)))
        st.text(f"In both: {braced(shared)}\nIn either: {braced(either)}")
        fraction = rf"\frac{{{len(shared)}}}{{{len(either)}}}"
        st.latex(rf"\large\text{{similarity}} = {fraction} = {fixed(walk.similarities[pair], 2)}")
    with right:
        chart(graphs.pair_grid(walk, walk.similarities, pair, whole=False), "learn-similarities")
    basket_key(walk)
    question(*exercises.on_similarity(walk))
    st.caption(f"Figure 1 and Example 1.1 are from the paper that these lessons follow: {PAPER}")


def neighbours() -> None:
    walk = choose_walk(controls())
    n, pairs = len(walk.baskets), int(walk.neighbours.sum()) // 2
    alone = int((~walk.neighbours.any(axis=1)).sum())
    left, right = st.columns([1, 3], gap="large")
    with left:
        st.markdown(
            "Two baskets are **neighbours** when their similarity is at least **theta**. A line joins them."
            + ("" if walk.baskets.groups is None else " Circles and squares are the two true groups.")
        )
        with st.container(key="neighbour-figures"):
            st.metric("Pairs of neighbours", f"{pairs} of {n * (n - 1) // 2}")
            st.metric("Baskets with no neighbour", alone)
    with right:
        chart(graphs.neighbour_graph(walk), "learn-neighbours")
    basket_key(walk)
    question(*exercises.on_neighbours(walk))


def links() -> None:
    row = controls()
    walk = choose_walk(row)
    pair = _choose_pair(row, walk)
    names, common = walk.baskets.names, walk.common_neighbours(*pair)
    through = f"their common neighbours are {', '.join(names[row] for row in common)}"
    st.markdown(
        "Each neighbour that two baskets have in common is a **link** between them. "
        f"{names[pair[0]]} and {names[pair[1]]} have {counted(len(common), 'link')}: "
        f"{through if common else 'no basket is a neighbour of both'}."
    )
    left, right = st.columns(2, gap="medium")
    with left:
        st.caption("The two baskets are blue, and their common neighbours orange")
        chart(graphs.link_graph(walk, pair), "learn-link-graph")
    with right:
        st.caption("The links between every two baskets")
        chart(graphs.pair_grid(walk, walk.links, pair, whole=True), "learn-links")
    basket_key(walk)
    question(*exercises.on_links(walk))


def _choose_pair(row: Any, walk: Walk) -> tuple[int, int]:
    names = walk.baskets.names
    first = ("126", "127") if example_name() == FIGURE_1 else (names[0], names[1])
    mine, theirs = (f"{side} of {example_name()}" for side in ("first", "second"))
    with row:
        with st.container(key="first-basket", width=110):
            one = setting(st.selectbox, "One basket", mine, first[0], options=names)
        with st.container(key="second-basket", width=110):
            other = setting(st.selectbox, "Another", theirs, first[1], options=names)
    if one == other:
        other = names[names.index(one) - 1]
        st.caption(f"A basket is not compared with itself, so the other one here is {other}.")
    return names.index(one), names.index(other)
