"""The page's teaching: the noise experiment, the review's comparison, and two short lessons."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from rock._base.wording import fixed
from rock._plots import projected as plots
from rock._solution.contingency import cluster_label
from rock._solution.methods import METHODS
from rock._teaching import projected as lessons
from rock._teaching import review
from rock._teaching.review_noise import ALL_ATTRIBUTE_PAIR, MOST_ROWS, noise_experiment
from rock._ui import state
from rock._ui.progress import attempt, resume
from rock._ui.widgets import chart


def noise() -> None:
    dataset, k = state.session().dataset, state.study().projected.n_clusters
    st.markdown(
        "Random attributes say nothing about the clusters, but a method that weighs every attribute alike "
        "cannot ignore them. Add some to the current data, and see which methods hold."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        most = st.slider(
            "Noise attributes", 20, 400, 100, 20, key="noise-count", persist_state="session", width=360
        )
        pressed = st.button("Add noise and compare", type="primary")
    scores = _on_demand(
        "noise", (dataset.digest, k, most), pressed, lambda: noise_experiment(dataset, k, most)
    )
    if scores is None:
        return
    chart(plots.noise_curves(scores, [METHODS[name].title for name in ALL_ATTRIBUTE_PAIR]), "noise-curves")
    against = "each method's own result without noise" if dataset.classes is None else "the classes"
    sample = f", on a sample of {MOST_ROWS} rows" if len(dataset) > MOST_ROWS else ""
    st.caption(
        f"Agreement with {against}, for k = {k}{sample}. The dashed methods use every attribute. "
        "PROCLUS looks for half as many attributes per cluster as the data had before the noise."
    )
    st.dataframe(scores.rename_axis("Noise attributes").style.format(lambda figure: fixed(figure, 2)))


def comparison() -> None:
    st.markdown(
        "Yip, Cheung and Ng compared these methods in *A Review on Projected Clustering Algorithms* "
        "(Table 4), on six generated sets of 500 rows, 5 classes and 20 attributes. A class is tight on "
        "about 12 attributes in the sets numbered 1, and about 7 in those numbered 2. Running them all "
        "can take a minute."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        runs = st.number_input(
            "Runs of each method",
            1,
            100,
            review.RUNS,
            key="review-runs",
            persist_state="session",
            width=190,
            help=f"The review made {review.RUNS}, and half as many of FastDOC. Fewer are quicker.",
        )
        pressed = st.button("Run the comparison", type="primary")
    table = _on_demand("review", runs, pressed, lambda: review.compare(runs))
    if table is None:
        return
    figures = {"error": "Rows in the wrong cluster", "outliers": "Rows set aside as outliers (5% are)"}
    shown = st.segmented_control(
        "Figure",
        list(figures),
        default="error",
        format_func=figures.__getitem__,
        required=True,
        label_visibility="collapsed",
    )
    chart(plots.review_dots(review.of_best_runs(table, shown)), "review-dots")
    st.caption(f"Each is of the run that the method itself scores best, without the classes. {review.CAVEAT}")
    with st.expander("All figures"):
        st.dataframe(table.rename(columns=str.capitalize).round(1), hide_index=True)


def _on_demand(
    key: str, request: object, pressed: bool, work: Callable[[], pd.DataFrame]
) -> pd.DataFrame | None:
    """The result for `request`, once its button has been pressed. The last one outlasts a change of page."""
    if pressed:
        st.session_state[f"{key} asked"] = request
        resume(key)
    done_for, result = st.session_state.get(f"{key} done", (None, None))
    if done_for == request:
        return result
    if st.session_state.get(f"{key} asked") != request or (result := attempt(key, request, work)) is None:
        return None
    st.session_state[f"{key} done"] = request, result
    return result


def medical() -> None:
    st.subheader("No one choice of attributes suits every group", anchor=False)
    st.markdown(
        "Nine people were examined. Age tells nothing. The virus level singles out the infected, and blood "
        "type AB the uninfected. Drop blood type and two groups merge; keep it and it scatters the other two."
    )
    left, right = st.columns([3, 2], gap="medium")
    with right:
        st.caption("The relevance of each attribute to each true group")
        chart(plots.group_relevance(lessons.medical_relevance()), "lesson-medical")
        k = st.segmented_control(
            "Clusters that HARP looks for", [2, 3], default=2, required=True, key="lesson-k"
        )
        st.markdown(
            "With two, it finds the infected without seeing the last column. **Try three:** does it find the "
            "diagnoses? Among only nine rows, a chance likeness weighs as much as a real one."
        )
    people = lessons.medical_table().astype(str)
    people.insert(3, "HARP", [cluster_label(number) for number in lessons.medical_clusters(k)])
    left.table(people, border="horizontal")


def compactness() -> None:
    st.subheader("Virtual compactness: tight is not the same as relevant", anchor=False)
    st.markdown(
        "Cluster C1 deviates least on A1 and A2, but only because all rows are tight there. It is A3 and A4 "
        "that set it apart. A method that never looks at the whole data picks the wrong pair."
    )
    st.table(lessons.compactness_table().style.format(lambda figure: fixed(figure, 2)), border="horizontal")
    spread = st.slider(
        "Standard deviation of all rows on A1 and A2", 0.1, 2.0, 0.2, 0.1, key="lesson-spread", width=420
    )
    rows, groups = lessons.compact_rows(spread)
    for column, pair in zip(st.columns(2, gap="medium"), (("A1", "A2"), ("A3", "A4")), strict=True):
        with column:
            chart(plots.attribute_pair(rows, groups, *pair), f"lesson-{pair[0]}")
    with st.container(key="lesson-outcomes"):
        st.table(
            lessons.compactness_outcomes(spread).style.format(precision=2),
            hide_index=True,
            border="horizontal",
        )
    st.markdown(
        "**Try it:** widen A1 and A2 until classic PROCLUS changes its mind. They tell nothing at any "
        "width. The other two methods measure each attribute against all rows, so its width cannot sway them."
    )
