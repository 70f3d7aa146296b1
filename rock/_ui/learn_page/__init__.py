"""The Learn page: one lesson at a time, as slides that can be worked."""

from pathlib import Path

import streamlit as st

from rock._base.wording import quoted
from rock._ui.learn_page import distances, evidence, merges, settings, steps
from rock._ui.learn_page.widgets import choose, follow_address, kept, record_address
from rock._ui.text import literal
from rock._ui.widgets import bound

# By short name: the title, and what draws it. Each term is taught before a later lesson uses it.
LESSONS = {
    "Similarity": ("How alike are two baskets?", steps.similarity),
    "Neighbours": ("Alike enough means neighbours", steps.neighbours),
    "Links": ("Links count common neighbours", steps.links),
    "Goodness": ("Goodness holds large clusters back", settings.goodness),
    "Merges": ("Merge the best-linked clusters first", merges.merges),
    "Strangers": ("Centroids join baskets that share nothing", distances.strangers),
    "Fading": ("Centroids fade as clusters grow", distances.fading),
    "Chaining": ("Single link follows chains", distances.chaining),
    "Splitting": ("Group average splits large groups", distances.splitting),
    "Purity": ("Purity alone misleads", settings.purity),
    "Theta": ("Theta decides who is a neighbour", settings.theta),
    "Contest": ("Where links win, and where they do not", evidence.contest),
    "The paper": ("Three claims that do not reproduce", evidence.paper),
}


def draw() -> None:
    names = list(LESSONS)
    follow_address()
    asked = str(kept("lesson", names[0]))
    name = next((each for each in names if each.casefold() == asked.casefold()), names[0])
    if name.casefold() != asked.casefold():
        st.toast(f"No lesson is called {literal(quoted(asked))}, so this is the first.", duration="long")
    record_address(name)
    title, lesson = LESSONS[name]
    st.html(Path(__file__).with_name("style.css"))
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.title(title, anchor=False)
        at = names.index(name)
        for label, icon, to in (("Previous", "west", at - 1), ("Next", "east", at + 1)):
            st.button(
                label,
                icon=f":material/{icon}:",
                type="primary" if to > at else "secondary",
                disabled=not 0 <= to < len(names),
                on_click=_open,
                args=(names[to % len(names)],),
            )
    bound(
        st.pills, "Lesson", "lessons", name, _open, options=names, required=True, label_visibility="collapsed"
    )
    with st.container(key="lesson"):
        lesson()


def _open(name: str) -> None:
    choose({"lesson": name, "playing": False})
