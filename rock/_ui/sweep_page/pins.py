"""Pinned solutions side by side, and any two of them compared."""

from functools import partial

import streamlit as st

from rock._analysis import pairing
from rock._analysis.comparison import distinct_titles
from rock._analysis.tables import with_items
from rock._base.errors import RockError
from rock._base.wording import counted, fixed
from rock._plots.style import Legend
from rock._solution.contingency import cluster_label
from rock._solution.methods import GIVEN
from rock._solution.solution import Solution
from rock._study import actions
from rock._study.study import id_of
from rock._ui import messages, state
from rock._ui.count_table import count_table
from rock._ui.progress import attempt
from rock._ui.text import literal
from rock._ui.widgets import bound, with_rounded

_MOST_COLUMNS = 30
_MOST_MOVED = 1000


def pin_button(solution: Solution, name_key: str = "") -> None:
    """`name_key` is that of a box for its name, which is read at the click, as it may just have been left."""
    study = state.study()
    pinned, full = study.is_kept(solution), len(study.pins) >= actions.MOST_PINS
    label = "Pinned" if pinned else f"{actions.MOST_PINS} runs are pinned" if full else "Pin this run"
    pin = state.held(_pin, solution, name_key)
    blocked = pinned or full or not state.is_current(solution)
    st.button(label, key="pin", icon=":material/keep:", on_click=pin, disabled=blocked)


def _pin(solution: Solution, name_key: str) -> None:
    name = st.session_state.get(name_key, "") if name_key else ""
    state.dispatch("pinning a run", actions.keep, solution, name)


def _reopen(kept_id: int) -> None:
    before = state.study().reading
    state.dispatch("reopening a pinned run", actions.reopen, kept_id)
    if state.study().reading != before:
        messages.notify("The rows and columns are now as they were when this run was pinned.")


def _unpin(kept_id: int) -> None:
    state.dispatch("unpinning a run", actions.discard, kept_id)


def _rename(kept_id: int, name: str) -> None:
    state.dispatch("naming a solution", actions.name_kept, kept_id, name)


def pinned_runs() -> None:
    study = state.study()
    if not (by_id := state.visit().cache.pins(study)):
        return
    st.subheader("Pinned runs", anchor=False)
    pins, titles = list(by_id.values()), []
    for number, (kept_id, usual) in enumerate(zip(by_id, distinct_titles(pins), strict=True), start=1):
        name = study.titles.get(kept_id, "")
        if by_id[kept_id].method == GIVEN:
            usual = f"{number}. Segments from {by_id[kept_id].parameters.get('column', 'a list')}"
        titles.append(f"{number}. {name}" if name else usual + (", edited" if by_id[kept_id].edits else ""))
        with st.container(horizontal=True, vertical_alignment="center", key=f"pinned-{number}"):
            st.markdown(literal(titles[-1]), width="content")
            for label, action in (("Reopen", _reopen), ("Unpin", _unpin)):
                key = f"{label.lower()}-{kept_id}"
                st.button(label, key=key, type="tertiary", on_click=action, args=(kept_id,))
            with st.popover("Rename", type="tertiary", key=f"rename-{kept_id}"):
                rename = partial(_rename, kept_id)
                bound(st.text_input, f"Name of run {number}", f"pin-name-{kept_id}", name, rename)
    if len(pins) < 2:
        st.caption("Pin another to see which rows move between them.")
        return
    _side_by_side(pins, titles)
    side, top = st.columns(2)  # On a phone each gets the whole width.
    first = pins[titles.index(side.selectbox("Compare (down the side)", titles, len(pins) - 2))]
    second = pins[titles.index(top.selectbox("With (along the top)", titles, len(pins) - 1))]
    try:
        _compare(first, second)
    except RockError as error:
        messages.show_error(error)


def _side_by_side(pins: list[Solution], titles: list[str]) -> None:
    place = st.container()
    asked = st.toggle("Check their stability", key="pins-stability", persist_state="session")
    work = partial(pairing.side_by_side, pins, with_stability=asked)
    if (table := attempt("side-by-side", (asked, *map(id_of, pins)), work)) is None:
        return
    places = dict.fromkeys(table.select_dtypes(float), 3)
    formats = {
        name: st.column_config.NumberColumn(format="%.3f", help=pairing.HELP.get(name)) for name in places
    }
    table.insert(0, "Solution", titles)
    place.dataframe(with_rounded(table, places), hide_index=True, column_config=formats)


def _compare(first: Solution, second: Solution) -> None:
    found, here = pairing.compared(first, second), pairing.shared_rows(first, second)[0]
    are_all = len(here) == len(first.labels) == len(second.labels)
    among = "" if are_all else f" of the {len(here):,} that both have"
    st.markdown(
        f"**{counted(len(found.moved), 'row')} moved**{among}, once the clusters are paired to agree "
        f"the most. The adjusted Rand index between the two is {fixed(found.ari, 2)}."
    )
    crossed = found.table.iloc[:, :_MOST_COLUMNS].rename(
        columns=partial(cluster_label, given_names=second.given_names)
    )
    if found.table.shape[1] > _MOST_COLUMNS:
        crossed["Other clusters"] = found.table.iloc[:, _MOST_COLUMNS:].sum(axis=1)
    with st.container(key="cross-table"):
        count_table(crossed, legend=Legend(first.given_names, palette=Legend.of(first).palette))
    if len(found.moved):
        is_long = len(found.moved) > _MOST_MOVED
        with st.expander(f"Who moved (the first {_MOST_MOVED:,})" if is_long else "Who moved"):
            st.dataframe(with_items(found.moved.head(_MOST_MOVED), first), hide_index=True)
