"""Three lessons on choosing settings, and on judging the result."""

import streamlit as st

from rock._base.wording import fixed, percent
from rock._plots import lessons as plots
from rock._plots import lessons_graphs as graphs
from rock._teaching import settings as lessons
from rock._teaching.walk import sizes_text
from rock._ui import results
from rock._ui.learn_page.widgets import cluster_key, question, setting
from rock._ui.widgets import chart

_INDEX = "Adjusted Rand index"


def theta() -> None:
    st.markdown(
        "On the same votes, a low theta makes nearly everyone a neighbour. A high theta leaves many with no "
        "links. Unlike in the last lesson, those are now **outliers** and not clusters. So ROCK can "
        "stop at two real clusters, and need not join the parties to make room for a stray member."
    )
    chosen = _theta_slider("votes theta", 0.5)
    near, same = lessons.votes_neighbours(chosen)
    left, right = st.columns(2, gap="large")
    with left:
        chart(plots.similarity_bars(lessons.votes_similarities(), chosen), "learn-pairs")
    with right, st.container(key="theta-result"):
        st.markdown(
            f"**{percent(near, 1)}** of pairs are neighbours, "
            f"and **{percent(same, 1)}** of those are of one party."
        )
        scores = lessons.votes_scores(chosen, None)
        results.figures(scores)
        with st.container(height=215, border=False):
            results.purity_table(scores)
    index, good = lessons.votes_by_theta(None)[_INDEX], lessons.good_thetas()
    question(
        "Over what range of theta does ROCK find the two parties?",
        f"From {good.index.min():g} to {good.index.max():g} the adjusted Rand index stays between "
        f"{fixed(good.min(), 2)} and {fixed(good.max(), 2)}. At {index.index[0]:g} it is "
        f"{fixed(index.iloc[0], 2)}, and at {index.index[-1]:g} it is {fixed(index.iloc[-1], 2)}. "
        "On other data the range differs: the Sweep page shows it.",
    )


def goodness() -> None:
    paper = lessons.figure_1_walk(None)
    st.markdown(
        "ROCK merges the clusters that are best linked. But a large cluster has many links just by being "
        "large, so a pair's **goodness** is its links over the links expected for its sizes. The setting "
        "**f** says how fast those grow. The paper takes f = (1 − theta) / (1 + theta)."
    )
    options = {"options": lessons.F_VALUES, "format_func": "{:.2g}".format, "width": 380}
    walk = lessons.figure_1_walk(setting(st.select_slider, "f", "f", paper.f, **options))
    clusters = lessons.two_clusters(walk)
    left, right = st.columns(2, gap="large")
    with left:
        chart(
            plots.expected_curves(
                {f"f = {walk.f:.2g}": walk.f, f"The paper's f, {fixed(paper.f, 2)}": paper.f}
            ),
            "learn-expected",
        )
    with right:
        chart(graphs.cluster_graph(walk, walk.rock_steps[:-1], ringed=False, height=340), "learn-f-graph")
    found = "its two groups" if lessons.finds_groups(walk.baskets, clusters) else "not its two groups"
    st.markdown(f"At theta {walk.theta:g}, ROCK splits Figure 1 into **{sizes_text(clusters)}**: {found}.")
    cluster_key(walk)
    question(
        "What is the lowest f that finds the two groups of Figure 1?",
        f"{lessons.least_f_for_figure_1():g}, in these steps. The paper's own f, {fixed(paper.f, 2)}, "
        "expects too few links of the large cluster, which then swallows 126 and 127.",
    )


def purity() -> None:
    st.markdown(
        "ROCK is asked for two clusters of US House members, by their votes in 1984. **Purity** is the share "
        "who are of their cluster's main party. As in the paper, a stray member counts as a cluster, and "
        "ROCK stops with more than two when no links are left."
    )
    chosen, table = _theta_slider("purity theta", 0.73), lessons.votes_by_theta(1)
    scores = lessons.votes_scores(chosen, 1)
    left, right = st.columns(2, gap="large")
    with left:
        chart(plots.curves(table[["Purity", _INDEX]], chosen, "Theta", "Score"), "learn-purity")
    with right, st.container(key="purity-result"):
        results.figures(scores)
        alone = int((scores.sizes == 1).sum())
        st.markdown(
            f"The two largest clusters hold {scores.sizes[0]} and {scores.sizes[1]} of the {scores.rows} "
            f"rows. Clusters of one row: **{alone}**, each perfectly pure."
        )
        st.markdown(
            "The **adjusted Rand index** asks whether pairs of rows are together in both the clusters and "
            "the parties. It is 1 for a perfect match, and 0 for chance."
        )
    purest, best = table["Purity"].idxmax(), table[_INDEX].idxmax()
    question(
        "Make the purity perfect. Is that a good clustering?",
        f"Theta {purest:g} gives purity {fixed(table.at[purest, 'Purity'], 2)}, with "
        f"{table.at[purest, 'Clusters']} clusters and an adjusted Rand index of "
        f"{fixed(table.at[purest, _INDEX], 2)}. The index is highest at theta {best:g}. "
        "Read purity beside the number of clusters and the share of rows clustered.",
    )


def _theta_slider(name: str, first: float) -> float:
    return setting(st.select_slider, "Theta", name, first, options=lessons.THETAS, width=380)
