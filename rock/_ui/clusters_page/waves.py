"""Further waves or markets: adding them, what changed, and correcting how they are matched."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from rock._base.errors import RockError
from rock._base.messages import unnamed, worded
from rock._base.wording import quoted
from rock._data.dataset import SourceFile
from rock._data.purchases import MixedCurrencies
from rock._io.answers import answers
from rock._plots.waves import share_chart
from rock._study import actions
from rock._study.study import id_of
from rock._tracking import documents
from rock._tracking.cells import divided, headings
from rock._tracking.changes import p_text, points
from rock._tracking.comparing import Comparison
from rock._tracking.matching import NEW, SAME, Match, Mismatch
from rock._tracking.tracking import STUDY, Tracked, comparisons
from rock._tracking.wave import Wave, stem
from rock._ui import messages, progress, state
from rock._ui.clusters_page.view import View
from rock._ui.clusters_page.widgets import offer
from rock._ui.sales import rates_form
from rock._ui.text import literal
from rock._ui.widgets import bound, chart, uploader, with_rounded

_NONE = "(none)"

Change = Callable[[str, Callable[[], Any]], None]
"""Takes what completes "Undo …", and a call that makes the wave or waves in place of one."""


@dataclass
class _Page:
    """`known` are of one `result`. A `refused` wave is no part of the study, and waits to be corrected."""

    result: object = None
    known: dict[Wave, Comparison] = field(default_factory=dict)
    headings: dict[SourceFile, list[str]] = field(default_factory=dict)
    refused: tuple[Wave, RockError] | None = None
    wave: str = ""
    question: str = ""
    answer: str = ""


def draw(view: View) -> None:
    page, waves = _page(view), state.study().waves
    page.known = {wave: page.known[wave] for wave in waves if wave in page.known}
    uploader(
        "New rows: a later wave, another market, or a file of several",
        "wave-file",
        lambda name, content: _change(
            view, None, "adding a wave", partial(Wave.of, content, stem(name), file=name)
        ),
    )
    if page.refused:
        with st.container(border=True, key="wave-waiting"):
            _refusal(view, *page.refused)
    failures = view.compute("waves", partial(_failures, view, waves), [wave.name for wave in waves])
    for wave, error in failures or ():
        with st.container(border=True):
            _refusal(view, wave, error)
    if compared := tuple(page.known[wave] for wave in waves if wave in page.known):
        with st.container(key="wave-result"):
            _show(view, Tracked(view.solution, compared))


def _page(view: View) -> _Page:
    page = state.visit().labelling.setdefault("waves", _Page())
    if page.result != (result := (id_of(view.solution), view.key)):
        page.result, page.known = result, {}
    return page


def _failures(view: View, waves: tuple[Wave, ...]) -> list[tuple[Wave, RockError]]:
    """A stored wave can share too few questions with a later choice of columns."""
    known, failures = _page(view).known, list[tuple[Wave, RockError]]()
    while rest := [wave for wave in waves if wave not in known and wave not in dict(failures)]:
        try:
            comparisons(view.solution, rest, known)
        except RockError as error:
            failures.append((next(wave for wave in rest if wave not in known), error))
    return failures


@messages.reporting
def _change(view: View, old: Wave | None, doing: str, make: Callable[[], Any]) -> None:
    """Only waves that can be compared enter the study."""
    page, made = _page(view), make()
    new, page.refused = made if isinstance(made, list) else [made], None
    try:
        with progress.action("Comparing the waves"):
            comparisons(view.solution, new, page.known)
    except RockError as error:
        if old in state.study().waves or len(new) != 1:
            page.refused = None if old in state.study().waves or not old else (old, error)
            raise
        page.refused = new[0], error.with_traceback(None)
        return
    page.wave = new[0].name if new else ""
    state.dispatch(doing, actions.put_waves, new, old)


def _refusal(view: View, wave: Wave, error: RockError) -> None:
    st.error(literal(worded(error, unnamed)), icon=":material/error:")
    change = partial(_change, view, wave)
    if isinstance(error, MixedCurrencies):
        with_rates = lambda rates: change("the rates", partial(wave.changed, rates=rates))  # noqa: E731
        rates_form(
            error.currencies, f"wave-rates-{wave.name}", with_rates, view.solution.dataset.settings.rates
        )
    key = f"wave-{wave in state.study().waves}-{wave.name}"
    _options(view, wave, change, key)
    if isinstance(error, Mismatch):
        _corrections(view, wave, error.matches, change, key)


def _show(view: View, tracked: Tracked) -> None:
    page, brief = _page(view), replace(state.study().brief, title="")
    for number, group in enumerate(documents.on_like_terms(tracked.compared)):
        st.markdown(f"**{literal(tracked.on_shares(group))}**")
        sides = {f"{STUDY} ": group[0].before} | {each.wave.name: each.after for each in group}
        numbers = tracked.numbers
        colours = [-1 if n < 0 else view.solution.clusters[n].id for n in numbers]
        shares = {name: side.shares[numbers] for name, side in sides.items()}
        intervals = [side.intervals[numbers] for side in sides.values()]
        chart(share_chart([*map(tracked.name_of, numbers)], colours, shares, intervals), f"waves-{number}")
        st.caption(literal(f"{documents.base_of(group)} {tracked.on_terms(group[0])}"))
    by_name = {each.wave.name: each for each in tracked.compared}
    name = page.wave if page.wave in by_name else next(iter(by_name))
    if len(by_name) > 1:
        bound(st.selectbox, "Wave", "wave-shown", name, partial(setattr, page, "wave"), options=list(by_name))
    each = by_name[name]
    if warnings := [
        worded(warning, unnamed) for warning in tracked.warnings_of(each) if warning != tracked.on_terms(each)
    ]:
        st.warning(literal(" ".join([f"About {quoted(name)}:", *warnings])), icon=":material/warning:")
    sections: dict[str, Callable[[View, Tracked, Comparison], None]] = {
        "Shares": _shares,
        "What moved": _moves,
    }
    sections |= {"Who moved": _panel} if each in tracked.panels else {}
    sections |= {"Do the segments hold?": _holding, "Matching and options": _matching}
    for tab, fill in zip(
        st.tabs(list(sections), key="wave-tab", on_change="rerun"), sections.values(), strict=True
    ):
        if tab.open:
            with tab:
                fill(view, tracked, each)
    files: dict[str, tuple[str, Callable[[], bytes]]] = {
        "Slides of the waves": ("pptx", partial(documents.slides_bytes, tracked, brief)),
        "Report of the waves": ("html", partial(documents.report_bytes, tracked, brief)),
        "Workbook of the waves": ("xlsx", partial(documents.workbook_bytes, tracked)),
        "New rows with clusters": ("csv", partial(documents.rows_bytes, tracked)),
    }
    with st.container(horizontal=True):
        for label, (ending, make) in files.items():
            offer(view, label, f"waves.{ending}", make, width="content")


def _table(table: pd.DataFrame, each: Comparison, percents: tuple[str, ...] = (), **places: int) -> None:
    table = table[table["Wave"] == each.wave.name].drop(columns=["Wave", "Cluster"], errors="ignore")
    formats = {name: f"%.{n}f" for name, n in places.items()} | dict.fromkeys(percents, "%.1f%%")
    table = table.assign(**{name: 100 * table[name] for name in percents})
    config = {name: st.column_config.NumberColumn(format=form) for name, form in formats.items()}
    st.dataframe(
        with_rounded(table, places | dict.fromkeys(percents, 1)), hide_index=True, column_config=config
    )


def _shares(_: View, tracked: Tracked, each: Comparison) -> None:
    table = tracked.shares
    table = table.assign(Change=table["Change"].map(points), p=table["p"].map(p_text))
    _table(table.rename(columns={"Change": "Change, points"}), each, ("Share", "Low", "High", STUDY))
    st.caption("Low and High are the 95% interval. Each p is corrected for the number of segments and waves.")


def _moves(view: View, tracked: Tracked, each: Comparison) -> None:
    if (moves := view.compute("wave-moves", partial(tracked.moves_of, each), each.wave.name)) is not None:
        st.markdown(literal(tracked.on_moves(each)))
    if moves:
        lines = [(tracked.name_of(move.cluster), tracked.label_of(move), *move.texts) for move in moves]
        st.dataframe(
            pd.DataFrame(lines, columns=["Segment", "Question", STUDY, "Now", "Change"]), hide_index=True
        )


def _panel(_: View, tracked: Tracked, each: Comparison) -> None:
    st.markdown(literal(tracked.on_panel(each)))
    _table(tracked.transitions.query("People > 0"), each, ("Share",))


def _holding(view: View, tracked: Tracked, each: Comparison) -> None:
    if said := view.compute("wave-holding", lambda: list(tracked.on_holding(each)), each.wave.name):
        st.markdown(literal(" ".join(said)))
        _table(tracked.stability, each, Overlap=2)
        st.caption(documents.ON_HOLDING)


def _matching(view: View, tracked: Tracked, each: Comparison) -> None:
    change = partial(_change, view, each.wave)
    if each.matches:
        table = tracked.matches.astype({"Rows": "str"}).fillna("")
        _table(
            table.sort_values("Match", key=lambda how: how.map({SAME: 1, NEW: 2}).fillna(0), kind="stable"),
            each,
        )
        _corrections(view, each.wave, each.matches, change, "wave")
    for name in dict.fromkeys(doubt.filter for doubt in each.doubts if doubt.filter):
        label = literal(f"It holds no rows that the filter on {quoted(name)} would exclude")
        bound(
            st.toggle,
            label,
            f"wave-unfiltered-{name}",
            each.wave.correction(name).accept,
            partial(_accept, change, each.wave, name),
        )
    _options(view, each.wave, change, "wave")


def _accept(change: Change, wave: Wave, name: str, on: bool) -> None:
    change(f"the filter on {quoted(name)}", partial(wave.corrected, name, accept=on))


def _corrections(view: View, wave: Wave, matches: list[Match], change: Change, key: str) -> None:
    page, study = _page(view), view.solution.dataset
    by_name = {m.question: m for m in sorted(matches, key=lambda m: (m.is_used, not m.forms)) if m.question}
    match = by_name.get(page.question) or next(iter(by_name.values()))
    question, stated = match.question, wave.correction(match.question)

    def correct(*pairs: tuple[str, str], **changes: Any) -> None:
        page.question = question
        change(f"the correction to {quoted(question)}", partial(wave.corrected, question, pairs, **changes))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        _pick("Question to correct", key, question, list(by_name), partial(setattr, page, "question"))
        _pick(
            "Its column in the wave",
            key,
            match.column,
            ["", *_headings(view, wave)],
            lambda c: correct(column=c),
        )
        if match.column and question in study.schema and study.schema[question].is_scale:
            bound(st.toggle, "Reverse", f"{key}-reverse", stated.reverse, lambda on: correct(reverse=on))
        if match.reason or stated.accept:
            bound(st.toggle, "Use it anyway", f"{key}-accept", stated.accept, lambda on: correct(accept=on))
    if given := {a.text: a for a in sorted(match.answers, key=lambda a: a.read_as is not None) if a.rows}:
        answer = given.get(page.answer) or next(iter(given.values()))
        known = dict.fromkeys(["", *answers(study.whole, [question]).counts, answer.read_as or ""])
        with st.container(horizontal=True):
            _pick("Answer in the wave", key, answer.text, list(given), partial(setattr, page, "answer"))
            _pick("Read it as", key, answer.read_as, list(known), lambda old: correct((answer.text, old)))


def _options(view: View, wave: Wave, change: Change, key: str) -> None:
    study, names = view.solution.dataset, _headings(view, wave)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        rename = lambda name: change("the name of a wave", partial(replace, wave, name=name.strip()))  # noqa: E731
        bound(st.text_input, "Name of the wave", f"{key}-name", wave.name, rename)
        if names and not wave.column:
            divide = lambda name: change("dividing a wave", partial(divided, [wave], study, name))  # noqa: E731
            _pick("Column of waves or countries", key, None, names, divide)
        if names and not study.settings.reads_sales:
            weigh = lambda name: change("the weight of a wave", partial(wave.changed, weight=name))  # noqa: E731
            _pick("Another weight", key, wave.options.weight, names, weigh)
        st.button("Remove", key=f"{key}-remove", on_click=state.held(change, "removing a wave", list))
    if study.settings.item_groups is not None:
        newer = lambda _, content: change("the file of items", partial(wave.changed, items=content))  # noqa: E731
        uploader("A newer file of items", f"{key}-items", newer)


def _pick(label: str, key: str, current: Any, options: list[str], on_change: Callable[[Any], object]) -> None:
    more = {"index": None} if current not in options else {}
    chosen = lambda value: value is not None and on_change(value)  # noqa: E731
    bound(
        st.selectbox,
        label,
        f"{key}-{label}",
        current,
        chosen,
        options=options,
        format_func=lambda o: o or _NONE,
        **more,
    )


def _headings(view: View, wave: Wave) -> list[str]:
    if (file := wave.files[0]) not in (page := _page(view)).headings:
        page.headings = {file: headings(wave, view.solution.dataset.settings)}
    return page.headings[file]
