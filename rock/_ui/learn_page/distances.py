"""Four lessons on why distances mislead."""

import numpy as np
import streamlit as st

from rock._base.wording import fixed
from rock._plots import lessons as plots
from rock._teaching import distances as lessons
from rock._ui.learn_page.widgets import question, setting
from rock._ui.widgets import chart

_SLIDER_WIDTH = 380


def strangers() -> None:
    st.markdown(
        "In the paper's Example 1.1, the two large baskets merge first. A distance counts only the items "
        "that differ, so **two small baskets are always near**."
    )
    options = {"min_value": 1, "max_value": 4, "width": _SLIDER_WIDTH}
    walk = lessons.strangers(setting(st.slider, "Items in the last basket", "last size", 1, **options))
    left, right = st.columns(2, gap="large")
    with left:
        chart(plots.item_grid(walk), "learn-items")
    with right:
        chart(plots.second_merge(walk), "learn-second-merge")
    pair, name = walk.centroid_steps[1].merged, walk.baskets.in_braces
    common = "share nothing" if walk.share_nothing(pair) else "share items"
    st.markdown(
        f"Centroids join **{name(pair.first)}** and **{name(pair.second)}**, which {common}. The last basket "
        f"has {walk.links[-1].sum()} links at theta {walk.theta:g}, so ROCK never merges it."
    )
    question(
        "How many items must the last basket hold before centroids leave it alone?",
        f"{lessons.size_that_parts_strangers()} items. It shares no more and no less with the others than "
        "before: its size alone decided the merge.",
    )


def fading() -> None:
    st.markdown(
        f"Two groups have no item in common. Each basket holds {lessons.FADING_BASKET} of its group's "
        f"{lessons.FADING_MENU} items. A centroid is the **mean** of its baskets, so it spreads ever thinner."
    )
    options = {"options": lessons.CLUSTER_SIZES, "width": _SLIDER_WIDTH}
    size, fading = (
        setting(st.select_slider, "Baskets in each cluster", "size", 10, **options),
        lessons.fading(),
    )
    left, right = st.columns(2, gap="large")
    with left:
        chart(plots.centroid_bars(fading, size), "learn-centroids")
    with right:
        chart(plots.fading_distance(fading, size), "learn-fading")
    st.markdown(
        f"The two centroids are **{fixed(fading.apart[size], 2)}** apart. "
        f"Two baskets of one group are **{fixed(fading.within, 2)}** apart, on average."
    )
    question(
        "From what size do the unrelated clusters look nearer than two baskets of one group?",
        f"From {fading.first_size_nearer} baskets each. The larger clusters grow, the more they attract each "
        "other, whatever they hold. The paper calls this the ripple effect.",
    )


def chaining() -> None:
    st.markdown(
        "**Single link** merges the clusters with the most similar pair of baskets, so a few baskets in "
        "between can tie two groups together. Despite its name, it counts no links. Beside it stands "
        "**group average**, which goes by the mean similarity of all pairs."
    )
    options = {"options": lessons.BRIDGES, "width": _SLIDER_WIDTH}
    _three_methods(lessons.chaining(setting(st.select_slider, "Baskets in between", "bridge", 4, **options)))
    least = lessons.shortest_chain()
    question(
        "How few baskets in between are enough to make single link lose the two groups?",
        f"{least}, among {len(lessons.chaining(least).groups)} baskets. Once each step of the chain is as "
        "short as the longest step inside a group, the groups merge and a stray basket is left as the second "
        "cluster. A thin chain has few common neighbours, so it gives ROCK few links.",
    )


def splitting() -> None:
    st.markdown(
        "**Group average** merges the clusters with the highest mean similarity. In a large, varied group "
        "the two ends have little in common, so that mean is low."
    )
    options = {"options": lessons.SPREADS, "width": _SLIDER_WIDTH}
    label = "Further items that the large group spreads over"
    _three_methods(lessons.splitting(setting(st.select_slider, label, "spread", 24, **options)))
    question(
        "How far can the large group spread before group average cuts it in two?",
        f"It is first cut at {lessons.least_spread_that_splits()} further items, when one part of it is on "
        "average more like the small group than like the other part. Links run through the whole of it.",
    )


def _three_methods(trial: lessons.Trial) -> None:
    for column, (method, labels) in zip(st.columns(3, border=True), trial.labels.items(), strict=True):
        with column, st.container(key=f"trial-{method.replace(' ', '-')}"):
            found = ":green[finds the groups]" if trial.finds_groups(method) else ":red[misses them]"
            st.subheader(f"{method} {found}", anchor=False)
            chart(plots.trial_map(trial, method), f"learn-map-{method}")
            sizes = sorted(np.unique(labels, return_counts=True)[1], reverse=True)
            st.caption(f"Cluster sizes: {' + '.join(map(str, sizes))}.")
    st.caption(
        "A sketch of how the baskets were made. Shape is the true group (a diamond has none), and colour the "
        f"cluster found. Each method is asked for two clusters; ROCK's theta is {lessons.RIVAL_THETA:g}."
    )
