"""Pinned runs, and any two of them compared."""

import streamlit as st

from rock._analysis import tables
from rock._analysis.comparison import distinct_titles, scoreboard
from rock._base.wording import counted, fixed
from rock._plots.style import Legend
from rock._solution.contingency import agreement, cluster_label
from rock._solution.solution import Solution
from rock._study import actions
from rock._ui import messages, results, state
from rock._ui.count_table import count_table
from rock._ui.text import literal

_MOST_COLUMNS = 30
_MOST_MOVED = 1000


def pin_button(solution: Solution) -> None:
    study = state.study()
    pinned, full = study.is_kept(solution), len(study.pins) >= actions.MOST_PINS
    label = "Pinned" if pinned else f"{actions.MOST_PINS} runs are pinned" if full else "Pin this run"
    pin = state.held(state.dispatch, "pinning a run", actions.keep, solution)
    blocked = pinned or full or not state.is_current(solution)
    st.button(label, key="pin", icon=":material/keep:", on_click=pin, disabled=blocked)


def _reopen(kept_id: int) -> None:
    before = state.study().reading
    state.dispatch("reopening a pinned run", actions.reopen, kept_id)
    if state.study().reading != before:
        messages.notify("The columns are now read as they were when this run was pinned.")


def _unpin(kept_id: int) -> None:
    state.dispatch("unpinning a run", actions.discard, kept_id)


def pinned_runs() -> None:
    if not (by_id := state.visit().cache.pins(state.study())):
        return
    st.subheader("Pinned runs", anchor=False)
    titles = distinct_titles(pins := list(by_id.values()))
    for number, (kept_id, title) in enumerate(zip(by_id, titles, strict=True), start=1):
        with st.container(horizontal=True, vertical_alignment="center", key=f"pinned-{number}"):
            st.markdown(literal(title), width="content")
            for label, action in (("Reopen", _reopen), ("Unpin", _unpin)):
                key = f"{label.lower()}-{kept_id}"
                st.button(label, key=key, type="tertiary", on_click=action, args=(kept_id,))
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
