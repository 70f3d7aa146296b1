"""The merges of ROCK and of the centroid method, one at a time."""

import streamlit as st

from rock._base.wording import counted, fixed, rounded
from rock._plots import lessons_graphs as graphs
from rock._teaching import exercises, handout
from rock._teaching.walk import Pair, Step, Walk, clusters_after, exactly, sizes_text
from rock._ui import downloads
from rock._ui.learn_page.widgets import (
    F_LIMITS,
    basket_key,
    choose,
    choose_walk,
    cluster_key,
    controls,
    kept,
    question,
    setting,
)
from rock._ui.widgets import chart

_PLAY_SECONDS = 2
_PAIRS_SHOWN = 5
_NAMED_IN_FULL = 4


def merges() -> None:
    row = controls()
    walk = choose_walk(row, own_f=kept("own f"))
    last = len(walk.baskets) - 1
    done = min(kept("merge", 0), last)
    with row:
        _player(done, last)
        setting(st.number_input, "f", "own f", None, value=None, width=140, placeholder="Paper's", **F_LIMITS)
    left, right = st.columns(2, border=True)
    with left, st.container(key="rock-merges"):
        _side("ROCK", walk, walk.rock_steps, done)
        _goodness(walk, done)
    with right, st.container(key="centroid-merges"):
        _side("Centroid", walk, walk.centroid_steps, done)
        _distance(walk, done)
    with st.container(horizontal=True):
        cluster_key(walk)
        basket_key(walk)
    question(*exercises.on_merges(walk))
    with controls():
        downloads.button(
            "Worked example",
            lambda: handout.handout_html(walk),
            "rock-worked-example.html",
            help="A page to print, with every similarity, link and merge of these baskets.",
        )
        downloads.button("Merges as CSV", lambda: handout.merges_csv(walk), "rock-merges.csv")
    _passed_over(walk, done)


def _player(done: int, last: int) -> None:
    playing = kept("playing", False) and done < last
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center", width="content"):
        for label, icon, to, then_playing in (
            ("Start", "first_page", 0, False),
            ("Back", "chevron_left", done - 1, False),
            ("Pause", "pause", done, False) if playing else ("Play", "play_arrow", done % last + 1, True),
            ("Forward", "chevron_right", done + 1, False),
        ):
            st.button(
                label,
                icon=f":material/{icon}:",
                disabled=not 0 <= to <= last or (label == "Start" and not done),
                on_click=choose,
                args=({"merge": to, "playing": then_playing},),
            )
        if playing:
            choose({"drawn": False})
            _advance_in_time()


@st.fragment(run_every=_PLAY_SECONDS)
def _advance_in_time() -> None:
    """Runs once as the page is drawn, and then by the browser's timer."""
    if kept("drawn") and kept("playing"):
        choose({"merge": kept("merge", 0) + 1})
        st.rerun()
    choose({"drawn": True})


def _side(method: str, walk: Walk, steps: list[Step], done: int) -> None:
    clusters = clusters_after(steps, done, len(walk.baskets))
    made = min(done, len(steps))
    sizes = f" · sizes {sizes_text(clusters)}" if made else ""
    st.subheader(f"{method} :gray[merge {made} of {len(steps)}{sizes}]", anchor=False)
    chart(graphs.cluster_graph(walk, steps[:done], ringed=done <= len(steps), height=240), f"learn-{method}")


def _goodness(walk: Walk, done: int) -> None:
    if done > len(walk.rock_steps):
        st.markdown("No two of these clusters share a link, so **ROCK stops**.")
        return
    if not done:
        st.markdown(
            f"Merge the pair with the highest goodness, for sizes a and b. Here f = {exactly(walk.f)}."
        )
        st.latex(_goodness_formula(r"\text{links}", "a", "b", "(a + b)", "1 + 2f" if walk.f else None))
        return
    step = walk.rock_steps[done - 1]
    pair, a, b = step.merged, len(step.merged.first), len(step.merged.second)
    st.markdown(f"{_names(walk, pair)} have {counted(pair.links, 'link')}. {_runner_up(step)}")
    formula = _goodness_formula(pair.links, a, b, a + b, exactly(1 + 2 * walk.f) if walk.f else None)
    st.latex(
        rf"{formula} = \frac{{{pair.links}}}{{{fixed(pair.expected, 3)}}} = \mathbf{{{fixed(pair.score, 2)}}}"
    )


def _goodness_formula(links: object, a: object, b: object, both: object, power: str | None) -> str:
    """Without a power, the limit at f = 0."""
    expected = " - ".join(f"{size}^{{{power}}}" if power else rf"{size} \ln {size}" for size in (both, a, b))
    return rf"\text{{goodness}} = \frac{{{links}}}{{{expected}}}"


def _distance(walk: Walk, done: int) -> None:
    if not done:
        st.markdown("Merge the pair whose **centroids**, or mean baskets, are nearest.")
        st.latex(r"\text{distance} = \sqrt{\textstyle\sum_\text{items} (\text{difference in shares})^2}")
        return
    step = walk.centroid_steps[done - 1]
    pair = step.merged
    strangers = ", yet **share no item**" if walk.share_nothing(pair) else ""
    st.markdown(f"{_names(walk, pair)} are nearest{strangers}. {_runner_up(step)}")
    st.latex(rf"\text{{distance}} = \sqrt{{{fixed(pair.score**2, 3)}}} = \mathbf{{{fixed(pair.score, 2)}}}")


def _names(walk: Walk, pair: Pair) -> str:
    return " and ".join(
        f"**{walk.baskets.name_of(rows) if len(rows) <= _NAMED_IN_FULL else f'({len(rows)} baskets)'}**"
        for rows in (pair.first, pair.second)
    )


def _runner_up(step: Step) -> str:
    if step.ties:
        return f":gray[Tied with {counted(step.ties, 'other pair')}; ties go by the items.]"
    return f":gray[Next best: {fixed(step.others[0].score, 2)}.]" if step.others else ""


def _passed_over(walk: Walk, done: int) -> None:
    if not done:
        return
    name = walk.baskets.name_of
    with st.expander("The best pairs at this merge"):
        st.caption("Among equal pairs, the one whose baskets come first in dictionary order merges.")
        sides = zip(
            st.columns(2), (walk.rock_steps, walk.centroid_steps), ("Goodness", "Distance"), strict=True
        )
        for column, steps, score in sides:
            for step in steps[done - 1 : done]:
                lines = [
                    {"Pair": f"{name(pair.first)} and {name(pair.second)}"}
                    | ({"Links": pair.links, "Expected": rounded(pair.expected, 3)} if pair.links else {})
                    | {score: rounded(pair.score, 3)}
                    for pair in [step.merged, *step.others][:_PAIRS_SHOWN]
                ]
                column.dataframe(lines, hide_index=True)
