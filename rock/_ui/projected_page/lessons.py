"""Two short lessons: why each cluster needs its own attributes, and how choosing them goes wrong."""

import streamlit as st

from rock._base.wording import fixed
from rock._plots import projected as plots
from rock._solution.contingency import cluster_label
from rock._teaching import projected as lessons
from rock._ui.widgets import chart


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
