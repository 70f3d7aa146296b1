"""The Basis page: which columns form the clusters, which describe them, and which is the weight."""

from collections.abc import Mapping, Sequence
from functools import partial

import pandas as pd
import streamlit as st

from rock._analysis.short_labels import brief
from rock._analysis.value_tables import matching
from rock._base.wording import counted, listed, shortened
from rock._data.dataset import Dataset
from rock._data.settings import LEFT_OUT, NUMBER, WEIGHT
from rock._data.settings.column_weights import LEAST_COLUMN_WEIGHT, MOST_COLUMN_WEIGHT, by_column
from rock._io import editing
from rock._io.editing import DESCRIBE, FORM
from rock._io.summary import headline
from rock._solution.wording import column_weights_of
from rock._ui import messages, sales, state
from rock._ui.data_page.columns import counts_switch
from rock._ui.text import literal
from rock._ui.widgets import bound, heading

_MOST_LISTED = 200
_NO_WEIGHT = ""
_USES = {FORM: "Forms the clusters", DESCRIBE: "Describes them", LEFT_OUT: "Left out"}

Questions = Mapping[str, Sequence[str]]
"""The columns of each battery, and each other column alone."""


def draw() -> None:
    """Each change applies at once."""
    dataset = state.session().dataset
    heading("Choose the basis", f"{literal(dataset.name)} was read as {headline(dataset)}.")
    if questions := _questions(dataset) if dataset.layout == "table" else {}:
        with st.container(border=True, key="basis"):
            _choose(dataset, questions)
            with st.container(horizontal=True, vertical_alignment="center"):
                _offer_batteries(dataset, questions)
                _weigh(dataset, questions)
        _choose_by_wording(dataset)
    elif sales.applies(dataset):
        with st.container(border=True, key="basis"):
            st.markdown("Rows are grouped by the items that they hold.")
            sales.draw(dataset, "step")
            sales.account(dataset)
    else:
        st.markdown("The items of each row form the clusters, so there is nothing to choose.")


def _questions(dataset: Dataset) -> Questions:
    """A battery whose columns are used in different ways is listed column by column."""
    uses, questions = editing.uses(dataset.settings), dict[str, Sequence[str]]()
    for name, columns in editing.questions(dataset.settings).items():
        is_whole = len({uses[column] for column in columns}) == 1
        questions |= {name: columns} if is_whole else {column: [column] for column in columns}
    return questions


def _used_to(use: str, dataset: Dataset, questions: Questions) -> list[str]:
    uses = editing.uses(dataset.settings)
    return [name for name, columns in questions.items() if uses[columns[0]] == use]


def _choose(dataset: Dataset, questions: Questions) -> None:
    reserved = {*_used_to(WEIGHT, dataset, questions), dataset.settings.class_column}
    wording = {column.name: column.label for column in dataset.columns if column.label}
    titles = {name: _title(name, own, wording) for name, own in questions.items() if name not in reserved}

    def question_list(label: str, use: str, otherwise: str, **options: str) -> None:
        current = [name for name in _used_to(use, dataset, questions) if name in titles]
        if len(current) > _MOST_LISTED:
            st.caption(f"{label}: {len(current):,} columns. Find them by their wording below.")
            return

        def change(chosen: list[str]) -> None:
            moved = {name: use if name in chosen else otherwise for name in {*chosen} ^ {*current}}
            _apply(moved, questions)

        options_shown = {"options": list(titles), "format_func": titles.get, "wrap": True}
        bound(st.multiselect, label, f"step-{use}", current, change, **options_shown, **options)

    question_list("Form the clusters", FORM, DESCRIBE)
    st.caption(
        "Rows are grouped by these, which are usually attitudes or habits, and not age or gender. "
        "One that you take away still describes the clusters."
    )
    question_list("Only describe them", DESCRIBE, LEFT_OUT, placeholder="Age, region…")
    st.caption("These show who is in each cluster, and move no row. One that you take away is left out.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        current = next(iter(_used_to(WEIGHT, dataset, questions)), _NO_WEIGHT)
        # Numbers come first, since only they can be weights.
        columns = sorted(dataset.columns, key=lambda column: column.role not in (NUMBER, WEIGHT))
        bound(
            st.selectbox,
            "Weight",
            "step-weight",
            current,
            lambda name: state.edit_reading(editing.with_weight, name or None),
            options=[_NO_WEIGHT, *(column.name for column in columns)],
            format_func=lambda name: name or "(none)",
            help="A survey weight: how many people each row stands for.",
            width=260,
        )
        counts_switch(dataset.settings, "step")


def _weigh(dataset: Dataset, questions: Questions) -> None:
    weights = by_column(dataset.settings.column_weights, dataset.settings.columns)
    forming = {name: questions[name] for name in _used_to(FORM, dataset, questions)}
    singly = {column: [column] for columns in forming.values() for column in columns}
    offered = singly | forming

    def change(name: str, weight: float) -> None:
        # The last choice holds, so a battery's weight replaces those of its questions.
        kept = {key: own for key, own in dataset.settings.column_weights if key not in offered[name]}
        battery = next(title for title, columns in forming.items() if offered[name][0] in columns)
        kept[name] = weight
        if weight == 1 and (name == battery or battery not in kept):
            del kept[name]
        state.edit_reading(editing.with_choices, column_weights=kept)

    with st.popover("Give a question more or less say", icon=":material/balance:"):
        name = st.selectbox("Question or battery", list(forming | singly), key="step-weighed")
        if name is not None:
            bound(
                st.number_input,
                "Its weight",
                "step-column-weight",
                float(dict(dataset.settings.column_weights).get(name, weights.get(offered[name][0], 1))),
                partial(change, name),
                min_value=LEAST_COLUMN_WEIGHT,
                max_value=MOST_COLUMN_WEIGHT,
                step=0.5,
                format="%g",
            )
        st.caption("At 2, a question has the say of two. At 0.5 it has half its own.")
        st.caption(literal(column_weights_of(dataset)))


def _title(name: str, columns: Sequence[str], wording: Mapping[str, str]) -> str:
    """The name comes last, and keeps apart two questions that are worded alike."""
    words = wording.get(columns[0])
    if len(columns) == 1:
        return f"{brief(words, 60)} ({name})" if words and words != name else name
    if words:
        return f"{len(columns)} questions, such as “{brief(words, 70)}” ({columns[0]})"
    if name.startswith(columns[0]) and not name.endswith(columns[-1]):
        return f"{len(columns)} questions, such as “{brief(columns[0], 70)}”"
    return f"{len(columns)} questions: {shortened(name, 60)}"


def _choose_by_wording(dataset: Dataset) -> None:
    fold = st.expander("Find questions by their wording", key="wording-fold", on_change="rerun")
    if not fold.open:
        return
    uses = editing.uses(dataset.settings)
    lines = pd.DataFrame(
        [
            (column.label or column.name, column.name, column.battery or "", _USES[uses[column.name]])
            for column in dataset.columns
            if uses.get(column.name) in _USES
        ],
        columns=["Question", "Column", "Battery", "Now"],
    )
    with fold:
        words = st.text_input("Search the questions", key="wording-search", icon=":material/search:")
        searched = lines["Question"] + " " + lines["Column"] + " " + lines["Battery"]
        found = lines.loc[matching(searched.to_frame(), words).index]
        key = f"wording-{dataset.digest[:12]}-{words}"
        event = st.dataframe(found, key=key, hide_index=True, height=280, on_select="rerun")
        ticked = event["selection"]["rows"]
        names = (found.iloc[ticked] if ticked else found)["Column"].tolist()
        alone = {name: [name] for name in lines["Column"]}
        others = {name: DESCRIBE for name in alone if uses[name] == FORM}
        changes = {
            "Form the clusters from these alone": others | dict.fromkeys(names, FORM),
            "Add these": dict.fromkeys(names, FORM),
            "Only describe by these": dict.fromkeys(names, DESCRIBE),
        }
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(
                f"{counted(len(names), 'question')} {'ticked' if ticked else 'listed'}:", width="content"
            )
            for label, change in changes.items():
                st.button(label, on_click=partial(_apply, change, alone), disabled=not names)


def _offer_batteries(dataset: Dataset, questions: Questions) -> None:
    """The usual choice for a survey: attitudes form the clusters, and the rest describes them."""
    forming = _used_to(FORM, dataset, questions)
    alone = [name for name in forming if len(questions[name]) == 1]
    if alone and len(alone) < len(forming):
        st.button(
            "Form them from the batteries only",
            on_click=partial(_apply, dict.fromkeys(alone, DESCRIBE), questions),
            help="A battery is a block of questions on one scale. The other columns then only describe.",
        )


def _apply(uses: Mapping[str, str], questions: Questions) -> None:
    """What describes the clusters reaches reports and slides, so a personal column is left out instead."""
    columns = {column: use for name, use in uses.items() for column in questions[name]}
    reports = state.session().dataset.columns
    personal = [each.name for each in reports if each.is_personal and columns.get(each.name) == DESCRIBE]
    state.edit_reading(editing.with_uses, columns | dict.fromkeys(personal, LEFT_OUT))
    if personal:
        messages.notify(
            f"Personal data describes no cluster: {listed(personal)}. "
            "If a column holds none, give it the role “held back” on the Data page."
        )
