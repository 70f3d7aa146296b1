"""Whether links are better: on generated baskets, and in the paper's own experiments."""

from dataclasses import asdict, replace

import numpy as np
import streamlit as st

from rock._base.wording import fixed
from rock._plots import lessons as plots
from rock._plots import lessons_graphs as graphs
from rock._teaching import claims, settings
from rock._teaching import contest as lessons
from rock._teaching.paper import EXPERIMENTS
from rock._teaching.walk import sizes_text
from rock._ui import results
from rock._ui.learn_page.widgets import PAPER, choose, cluster_key, controls, kept, question, setting
from rock._ui.progress import attempt
from rock._ui.widgets import chart


def contest() -> None:
    recipe = _recipe()
    st.markdown(f"**{lessons.outcome(recipe)}.** {lessons.scores_text(recipe)}")
    for name, side in zip((lessons.ROCK, lessons.CENTROID), st.columns(2, gap="large"), strict=True):
        with side:
            st.subheader(name, anchor=False)
            results.purity_table(lessons.contest(recipe)[name])
    losing = lessons.PRESETS["Centroids win"]
    before, after = (
        lessons.contest(one)[lessons.ROCK].ari or 0 for one in (losing, replace(losing, theta=0.6))
    )
    question(
        "Press “Centroids win”. Can you rescue ROCK without changing the baskets?",
        f"Raise theta. At {losing.theta:g}, baskets of different groups are neighbours too, and ROCK scores "
        f"{fixed(before, 2)}. At 0.6 it scores {fixed(after, 2)}. Links help most with small, varied "
        "baskets, and only with a fitting theta. Other methods need no theta, and often do as well.",
    )
    if (fold := st.expander("Four methods at every overlap", key="learn-curves", on_change="rerun")).open:
        with fold:
            if (table := attempt("contest", recipe, lambda: lessons.by_overlap(recipe))) is not None:
                up = f"Adjusted Rand index, mean of {lessons.DRAWS}"
                chart(plots.curves(table, recipe.overlap, "Overlap", up), "learn-overlap")
            st.caption("Ward's method merges the pair that adds least to the spread within clusters.")
    st.caption(
        f"{lessons.ROWS} generated baskets in {lessons.GROUPS} groups, each with {lessons.MENU} items. "
        "Overlap is the share of those that come from a common pool. ROCK is the paper's version, and all "
        "methods are asked for three clusters and have the same rule for outliers."
    )


def _recipe() -> lessons.Recipe:
    first = lessons.Recipe()
    seed = kept("seed", first.seed)
    with controls():
        for name, preset in lessons.PRESETS.items():
            st.button(name, on_click=choose, args=(asdict(preset),))
        with st.popover("Change the baskets"):
            overlap = setting(st.select_slider, "Overlap", "overlap", first.overlap, options=lessons.OVERLAPS)
            label = "Largest group over smallest"
            ratio = setting(st.slider, label, "size_ratio", first.size_ratio, min_value=1, max_value=10)
            label = "Items in a basket"
            size = setting(st.slider, label, "basket_size", first.basket_size, min_value=4, max_value=16)
            st.button(
                "Draw new baskets", icon=":material/casino:", on_click=choose, args=({"seed": seed + 1},)
            )
        limits = {"min_value": 0.1, "max_value": 0.8, "step": 0.05, "width": 260}
        theta = setting(st.slider, "Theta", "theta", first.theta, **limits)
    return lessons.Recipe(overlap, ratio, size, round(theta, 2), seed)


def paper() -> None:
    shown = {"Figure 1": _figure_1, "The baseline on mushrooms": _mushrooms, "The baseline on votes": _votes}
    options = {"options": list(shown), "required": True, "label_visibility": "collapsed"}
    shown[setting(st.segmented_control, "Claim", "claim", "Figure 1", **options)]()
    st.caption(PAPER)


def _claim(says: str, measured: str) -> None:
    st.markdown(f"**The paper says** {says}  \n**Measured here:** {measured}")


def _figure_1() -> None:
    walks = {"The paper's f": settings.figure_1_walk(None), "f = 1": settings.figure_1_walk(1)}
    own, other = (sizes_text(settings.two_clusters(walk)) for walk in walks.values())
    _claim(
        "that at theta 0.5 links recover the two groups, of 10 and 4 baskets.",
        f"with the paper's f, ROCK splits them {own}. With f = 1 it gives {other}.",
    )
    for column, (title, walk) in zip(st.columns(2, gap="large"), walks.items(), strict=True):
        with column:
            st.subheader(title, anchor=False)
            chart(graphs.cluster_graph(walk, walk.rock_steps[:-1], ringed=False), f"learn-claim-{title}")
    cluster_key(walk := walks["The paper's f"])
    names, groups = walk.baskets.names, np.asarray(walk.baskets.groups)
    links = walk.links[names.index("167")]
    across = [
        f"{links[row]} with {names[row]}" for row in range(len(names)) if links[row] and not groups[row]
    ]
    question(
        "The paper says that 167 has no links with the large group. Check that in the lesson on links.",
        f"It has {', '.join(across)}: 126 and 127 are neighbours of them all.",
    )


def _mushrooms() -> None:
    if not (tables := attempt("mushrooms", None, claims.mushroom_tables)):
        return
    titles = {"published": "Centroid, as printed", "baseline": "Centroid, measured", "rock": "ROCK, measured"}
    pure = {name: f"{claims.pure_clusters(table)} pure of {len(table)}" for name, table in tables.items()}
    _claim(
        "that no cluster of the centroid method holds only edible or only poisonous mushrooms.",
        f"the centroid method has {pure['baseline']}. ROCK has {pure['rock']}, as the paper says.",
    )
    tallest = max(table.sum(axis=1).max() for table in tables.values())
    for column, (name, title) in zip(st.columns(3, gap="medium"), titles.items(), strict=True):
        with column:
            st.subheader(f"{title} :gray[{pure[name]}]", anchor=False)
            chart(plots.class_bars(tables[name], tallest), f"learn-claim-{name}")
    mixed = {name: claims.minorities(table) for name, table in tables.items()}
    question(
        "Is ROCK still the better method on mushrooms?",
        "Yes, by far less than the paper reports. Mushrooms outside their cluster's main class: "
        f"{mixed['rock']} for ROCK, {mixed['baseline']} for the centroid method, and {mixed['published']:,} "
        "in the paper's table.",
    )


def _votes() -> None:
    counts, printed = (
        claims.votes_by_row_order(),
        claims.misplaced_democrats(EXPERIMENTS["votes"].baseline.table()),
    )
    strict, loose = (settings.votes_scores(theta, None) for theta in (0.73, 0.5))
    few, many = (claims.misplaced_democrats(scores.classes) for scores in (strict, loose))
    _claim(
        f"that the centroid method puts {printed} democrats in the republican cluster.",
        f"it depends on how ties fall. In SciPy, {len(counts)} row orders (dots) give from {counts.min()} "
        f"to {counts.max()}.",
    )
    marks = {"ROCK,<br>theta 0.73": few, "ROCK,<br>theta 0.5": many, "Centroid,<br>as printed": printed}
    chart(plots.count_strip(counts, marks, "Democrats in the republican cluster"), "learn-claim-votes")
    question(
        f"At the paper's theta, 0.73, ROCK puts only {few} there. Is that a fair comparison?",
        f"Not quite: it sets {strict.outliers} members aside as outliers. At theta 0.5 it sets aside "
        f"{loose.outliers}, and puts {many} democrats there. The centroid method does as well or better in "
        f"{(counts <= many).sum()} of these {len(counts)} row orders.",
    )
