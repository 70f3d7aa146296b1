"""The controls that exclude rows, each with its count."""

from collections.abc import Sequence

import streamlit as st

from rock._base.errors import RockError
from rock._base.wording import counted, shortened
from rock._data.dataset import Dataset
from rock._data.filters import BLANK, DROP, KEEP, POOR, Filter, cells_of, column_names, excluded, numbers_of
from rock._data.quality import FLAGS
from rock._io import editing
from rock._io.apply.left_out_items import rows_by_item
from rock._study import actions
from rock._ui import messages, state
from rock._ui.text import literal
from rock._ui.widgets import bound

_MOST_VALUES, _MOST_LISTED_NUMBERS = 1000, 12


def draw(dataset: Dataset) -> None:
    noun = dataset.row_noun
    if base := dataset.base:
        st.markdown(
            f"**{len(dataset):,} of {counted(len(base.whole), noun)} are in.** Exports keep the others."
        )
    fold = st.expander("Who is in", key="who-fold", icon=":material/filter_alt:", on_change="rerun")
    if not fold.open:
        return
    with fold:
        for place, (each, count) in enumerate(zip(dataset.filters, base.counts if base else (), strict=True)):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(literal(f"{counted(count, noun)} excluded: {each.reason()}"), width="content")
                others = [other for other in dataset.filters if other != each]
                undo = ("removing a filter", others)
                st.button("Bring back", key=f"bring-back-{place}", type="tertiary", on_click=_use, args=undo)
        by_column, poor = st.columns(2, gap="large")
        with by_column:
            _by_column(dataset)
        with poor:
            _poor(dataset)
            _items(dataset)


def _by_column(dataset: Dataset) -> None:
    titles = {
        column.name: f"{column.name}: {shortened(column.label)}" for column in dataset.columns if column.label
    }
    names, key = column_names(dataset), f"filter-{dataset.digest[:12]}"
    column = st.selectbox("Filter by", names, None, lambda name: titles.get(name, name), key=key)
    if column is None:
        return
    kinds = {KEEP: "Keep only", DROP: "Exclude"}
    kind = st.radio(
        "Rows", list(kinds), format_func=kinds.__getitem__, horizontal=True, label_visibility="collapsed"
    )
    if (wanted := _wanted(dataset, column, f"{key}-{column}")) in ([], (None, None)):
        return
    try:
        chosen = Filter.of(kind, column, wanted)
        gone = excluded(dataset.whole, chosen)
    except RockError as error:
        messages.show_error(error)
        return
    left = int((~gone[dataset.base.excluded_by < 0] if dataset.base else ~gone).sum())
    st.caption(f"That leaves {left:,} of {counted(len(dataset), dataset.row_noun)}.")
    st.button("Apply the filter", on_click=_use, args=("the filter", [*dataset.filters, chosen]))


def _wanted(dataset: Dataset, column: str, key: str) -> list[str] | tuple[float | None, float | None]:
    numbers, cells = numbers_of(dataset.whole, column), cells_of(dataset.whole, column)
    has_many = numbers.nunique() > _MOST_LISTED_NUMBERS
    if len(numbers) and st.toggle("As a range", has_many, key=f"{key}-range"):
        with st.container(horizontal=True):
            low, high = (
                st.number_input(label, value=None, placeholder=f"{end:g}", format="%g", key=f"{key}-{label}")
                for label, end in (("From", numbers.min()), ("To", numbers.max()))
            )
        return low, high
    counts = cells.value_counts().head(_MOST_VALUES).to_dict()
    if blanks := len(dataset.whole) - cells.index.nunique():
        counts[BLANK] = blanks

    def title(value: str) -> str:
        return f"{value or '(blank)'} ({counts[value]:,})" if value in counts else value

    return st.multiselect(
        "Values", list(counts), format_func=title, accept_new_options=True, key=f"{key}-values"
    )


def _poor(dataset: Dataset) -> None:
    flags = dataset.quality
    if not (found := [flag for flag in FLAGS if flags[flag].any()]):
        if dataset.layout == "table":
            st.caption(
                "No row that is in is flagged as a speeder, a straight-liner, a duplicate or mostly blank."
            )
        return
    st.markdown("**Poor responses**")
    chosen = [f for f in found if st.checkbox(f"{FLAGS[f]} ({flags[f].sum():,})", True, key=f"poor-{f}")]
    count, filters = flags[chosen].any(axis=1).sum(), [*dataset.filters, *(Filter(POOR, f) for f in chosen)]
    label = f"Exclude {counted(count, 'poor response')}"
    st.button(label, on_click=_use, args=("excluding poor responses", filters), disabled=not count)


def _items(dataset: Dataset) -> None:
    dropped, counts = list(dataset.settings.drop_items), rows_by_item(dataset.whole)
    if dropped or counts:
        bound(
            st.multiselect,
            "Items to leave out",
            "drop-items",
            dropped,
            lambda chosen: state.edit_reading(editing.with_choices, drop_items=chosen),
            options=list(dict.fromkeys([*dropped, *list(counts)[:_MOST_VALUES]])),
            accept_new_options=True,
            placeholder="Carrier bags, catch-all codes…",
            help="The commonest come first. They form no cluster, and their money still counts in the sales.",
        )


@messages.reporting
def _use(doing: str, filters: Sequence[Filter]) -> None:
    state.dispatch(doing, actions.read_as, state.visit().cache.filtered(state.study().reading, filters))
