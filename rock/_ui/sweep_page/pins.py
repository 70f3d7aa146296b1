"""Pinned runs, and any two of them compared."""

import streamlit as st

from rock._analysis import tables
from rock._analysis.comparison import distinct_titles, scoreboard
from rock._base.wording import counted, fixed
from rock._plots.style import Legend
from rock._solution.scores import agreement, cluster_label
from rock._solution.solution import Solution
from rock._ui import results, state
from rock._ui.count_table import count_table
from rock._ui.text import literal

_MOST_COLUMNS = 30
_MOST_MOVED = 1000


def pin_button(solution: Solution) -> None:
    pinned, full = state.is_pinned(solution), len(state.pins()) >= state.MOST_PINS
    label = "Pinned" if pinned else f"{state.MOST_PINS} runs are pinned" if full else "Pin this run"
    blocked = pinned or full or not state.is_current(solution)
    st.button(
        label, key="pin", icon=":material/keep:", on_click=state.pin, args=(solution,), disabled=blocked
    )


def pinned_runs() -> None:
    if not (pins := state.pins()):
        return
    st.subheader("Pinned runs", anchor=False)
    titles = distinct_titles(pins)
    for number, (solution, title) in enumerate(zip(pins, titles, strict=True), start=1):
        with st.container(horizontal=True, vertical_alignment="center", key=f"pinned-{number}"):
            st.markdown(literal(title), width="content")
            for label, action in (("Reopen", state.reopen), ("Unpin", state.unpin)):
                st.button(
                    label, key=f"{label.lower()}-{number}", type="tertiary", on_click=action, args=(solution,)
                )
    if len(pins) < 2:
        st.caption("Pin another to see which rows move between them.")
        return
    results.score_table(scoreboard(pins).drop(columns="Agreement with ROCK").assign(Method=titles))
    side, top = st.columns(2)  # On a phone each gets the whole width.
    first = pins[titles.index(side.selectbox("Compare (down the side)", titles, len(pins) - 2))]
    second = pins[titles.index(top.selectbox("With (along the top)", titles, len(pins) - 1))]
    _compare(first, second)


def _compare(first: Solution, second: Solution) -> None:
    def heading(number: int) -> str:
        return "Smaller clusters" if number == _MOST_COLUMNS else cluster_label(number, second.given_names)

    index = agreement(first.labels, second.labels, first.dataset.items)
    moved = tables.moved_rows(first.labels, second.labels)
    st.markdown(
        f"**{counted(len(moved), 'row')} moved**, once the clusters are paired to agree the most. "
        f"The adjusted Rand index between the two is {fixed(index, 2)}."
    )
    with st.container(key="cross-table"):
        crossed = tables.cross_table(first.labels, second.labels.clip(max=_MOST_COLUMNS))
        count_table(crossed.rename(columns=heading), legend=Legend(first.given_names))
    if len(moved):
        with st.expander(
            f"Who moved (the first {_MOST_MOVED:,})" if len(moved) > _MOST_MOVED else "Who moved"
        ):
            st.dataframe(tables.movers(first, second, moved[:_MOST_MOVED]), hide_index=True)
