"""The sidebar of every page: undo, which data, which class, which columns, and the visitor's studies."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from rock._base.errors import Question
from rock._base.messages import unnamed, worded
from rock._data.dataset import Dataset
from rock._data.notes import Note
from rock._data.purchases import MixedCurrencies
from rock._data.settings import LEFT_OUT, Settings
from rock._io import editing, preview
from rock._io.summary import extent
from rock._study.file import is_study
from rock._ui import messages, sales, state, studies
from rock._ui.text import literal
from rock._ui.widgets import bound, uploader
from rock.datasets._catalogue import BUNDLED

_NO_CLASS = ""
# Notes that ask what a row is. They must reach those who never open the Data page.
_QUESTIONS = ("repeated ids",)

# While a box holds text that was just typed, the keys undo the typing.
_TYPING_COMES_FIRST = """<script>if (!("rockTyped" in window)) {
    window.rockTyped = null;
    addEventListener("input", event => { rockTyped = event.data === undefined ? null : event.target; }, true);
    addEventListener("focusout", () => { rockTyped = null; }, true);
    addEventListener("keydown", event => {
        if (event.key === "Enter" && event.target.tagName === "INPUT") rockTyped = null;
        if (event.key.toLowerCase() === "z" && event.target === rockTyped) event.stopPropagation();
    }, true);
}</script>"""


def draw(*, offers_undo: bool = True) -> None:
    now = state.session()
    if offers_undo:
        _undo_and_redo(now)
    upload = state.visit().parked.get(state.UPLOAD)
    titles = {state.UPLOAD: upload.source.name} if upload else {}
    titles |= {name: entry.title for name, entry in BUNDLED.items()}
    current = now.source.bundled or state.UPLOAD
    options = {"options": list(titles), "format_func": titles.get}
    bound(st.selectbox, "Data set", "dataset", current, state.choose_data, **options)
    if now.source.bundled:
        st.caption(BUNDLED[now.source.bundled].about)
    uploader(
        "Or upload your own",
        "upload",
        messages.reporting(_open_upload),
        help="A table, baskets or order lines, as text, a workbook or a statistics package's file. "
        "A downloaded study opens here too.",
    )
    if now.dataset.layout in ("table", "matrix"):
        _columns(now.dataset)
    st.caption(extent(now.dataset))
    for note in now.dataset.notes:
        if isinstance(note, Note) and note.kind in _QUESTIONS:
            st.warning(literal(note), icon=":material/help:")
    sales.offer(now.dataset)
    studies.draw()


def show_refusal(*, on_data_page: bool) -> None:
    now = state.session()
    if (refusal := now.refusal) is None:
        return
    name = refusal.source.name
    messages.scroll_here(id(refusal))
    kept = f"The pages still show {now.source.name}." if refusal.afresh else "Nothing was changed."
    if answers := refusal.error.answers if isinstance(refusal.error, Question) else {}:
        # The answers stand below it, so it names no other control.
        st.warning(
            literal(f"A question about {name}. {worded(refusal.error, unnamed)}"), icon=":material/help:"
        )
    else:
        st.error(
            literal(f"Could not use {name}. {messages.worded(refusal.error)} {kept}"), icon=":material/error:"
        )
    if isinstance(refusal.error, MixedCurrencies):
        sales.rates_form(
            refusal.error.currencies,
            "asked-rates",
            lambda rates: _answer(refusal, {"rates": rates}),
            refusal.settings.rates,
        )
    if isinstance(refusal.error, Question) and any("layout" in choices for choices in answers.values()):
        _previewed(refusal, refusal.error)
        answers = {}
    with st.container(horizontal=True, vertical_alignment="center", key="refusal"):
        for label, choices in answers.items():
            st.button(literal(label), on_click=_answer, args=(refusal, choices))
        if not on_data_page and refusal.source.content.strip():
            st.page_link("pages/data.py", label="Change how it is read", icon=":material/table_view:")
        st.button("Dismiss", type="tertiary", on_click=setattr, args=(now, "refusal", None))


def _previewed(refusal: state.Refusal, question: Question) -> None:
    """Side by side, each answer with the rows that it would give."""
    places = st.columns(len(question.answers), border=True)
    for place, (label, choices) in zip(places, question.answers.items(), strict=True):
        place.button(literal(label), on_click=_answer, args=(refusal, choices))
        if label not in question.previews:
            settings = editing.with_choices(refusal.settings, **choices)
            question.previews[label] = preview.first_rows(refusal.source.content, settings)
        if lines := question.previews[label]:
            place.markdown(literal(lines[0]))
            place.caption("\n".join(f"1. {literal(line)}" for line in lines[1:]))


def _undo_and_redo(now: state.Session) -> None:
    with st.container(horizontal=True, gap="small", key="undo-and-redo"):
        for label, steps, go, keys in (
            ("Undo", now.past, state.undo, "Ctrl+Z"),
            ("Redo", now.future, state.redo, "Ctrl+Shift+Z"),
        ):
            st.button(
                label,
                key=label.lower(),
                help=f"{label} {literal(steps[-1].doing)} ({keys})" if steps else None,
                on_click=go,
                type="tertiary",
                icon=f":material/{label.lower()}:",
                disabled=not steps,
                shortcut=keys,
            )
    with st.container(key="unseen-typing"):
        st.html(_TYPING_COMES_FIRST, unsafe_allow_javascript=True)


@messages.reporting
def _answer(refusal: state.Refusal, choices: Mapping[str, Any]) -> None:
    refusal.read_by(editing.with_choices(refusal.settings, **choices))


def _open_upload(name: str, content: bytes) -> None:
    if is_study(content):
        studies.open_file(content)
    else:
        state.open_data(state.Source(name, content), Settings(), afresh=True)


def _columns(dataset: Dataset) -> None:
    names = [column.name for column in dataset.columns]
    current = _NO_CLASS if dataset.classes is None else dataset.classes.name
    bound(
        st.selectbox,
        "Class column",
        "class_column",
        current if current in names else _NO_CLASS,
        lambda name: state.edit_reading(editing.with_class, name or None),
        options=[_NO_CLASS, *names],
        format_func=lambda name: name or "(none)",
        help="Held back from clustering, and used only to score and describe the clusters.",
    )
    bound(
        st.multiselect,
        "Columns left out",
        "left_out",
        [column.name for column in dataset.columns if column.role == LEFT_OUT],
        lambda chosen: state.edit_reading(editing.with_left_out, chosen),
        options=[name for name in names if name != current],
        placeholder="None",
    )
