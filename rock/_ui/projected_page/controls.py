"""The choice of a projected method, its parameters and what stands beside it."""

from functools import partial
from typing import Any

import streamlit as st

from rock._cluster.parameters import Parameter
from rock._projected import hypergraph
from rock._solution.methods import METHODS, PROJECTED
from rock._study import actions
from rock._study.choices import TRADITIONAL, K, ProjectedChoices
from rock._study.study import BESIDE
from rock._ui import state
from rock._ui.controls import control, k_control
from rock._ui.widgets import bound

_FIRST = {"harp": "HARP", "proclus": "PROCLUS"}
_OTHER = "other"
_BESIDE = {TRADITIONAL: METHODS[TRADITIONAL].title, state.ROCK: "ROCK"}
_IN_VIEW = "n_dims"


def open_example() -> None:
    state.choose_data("mix2")


def draw() -> None:
    chosen = state.study().projected
    declared = METHODS[chosen.method].parameters()
    fields = {name: each for name, each in declared.items() if each.label and name != K}
    with st.container(border=True, gap="small"):
        with st.container(horizontal=True, vertical_alignment="bottom", gap="small"):
            _method(chosen)
            k_control(BESIDE, "projected-k", chosen.n_clusters)
            if _IN_VIEW in fields:
                _parameter(chosen, _IN_VIEW, fields.pop(_IN_VIEW), width=180)
            options = {"options": list(_BESIDE), "format_func": _BESIDE.get, "width": 195}
            bound(st.selectbox, "Beside", "projected-beside", chosen.beside, _put_beside, **options)
            with st.popover("More settings"):
                _more(chosen, fields)
        beside = f" Beside it: {METHODS[TRADITIONAL].summary}" if chosen.beside == TRADITIONAL else ""
        st.caption(METHODS[chosen.method].summary + beside)


def _put_beside(name: str) -> None:
    state.dispatch(f"the switch to {_BESIDE[name]}", actions.choose_projected, beside=name)


def _method(chosen: ProjectedChoices) -> None:
    projected = (each for each in METHODS.values() if each.family == PROJECTED)
    others = {each.name: each.title for each in projected if each.name not in (*_FIRST, TRADITIONAL)}
    if not hypergraph.is_installed() and "hypergraph" not in (chosen.method, chosen.other):
        del others["hypergraph"]

    def pick(name: str) -> None:
        method = chosen.other if name == _OTHER else name
        other = method if method in others else chosen.other
        doing = f"the switch to {METHODS[method].title}"
        state.dispatch(doing, actions.choose_projected, method=method, other=other)

    titles = _FIRST | {_OTHER: "Others"}
    current = chosen.method if chosen.method in _FIRST else _OTHER
    options = {"options": list(titles), "format_func": titles.get, "required": True}
    bound(st.segmented_control, "Method", "projected-method", current, pick, **options)
    if current == _OTHER:
        options = {"options": list(others), "format_func": others.get, "width": 175}
        bound(st.selectbox, "Which other", "projected-other", chosen.method, pick, **options)


def _more(chosen: ProjectedChoices, fields: dict[str, Parameter]) -> None:
    method = chosen.method
    if METHODS[method].defaults()[K] is None:
        label = "Go on past k clusters"

        def lift_limit(lifted: bool) -> None:
            _tune(label, K, None if lifted else chosen.n_clusters)

        bound(st.toggle, label, f"{method}-unlimited", method in chosen.unlimited, lift_limit)
    columns = st.columns(2)
    for position, (name, parameter) in enumerate(fields.items()):
        with columns[position % 2]:
            _parameter(chosen, name, parameter)
    st.button(
        "Back to the defaults",
        on_click=state.dispatch,
        args=("going back to the defaults", actions.reset_projected),
        disabled=method not in (*chosen.parameters, *chosen.unlimited),
    )


def _parameter(chosen: ProjectedChoices, name: str, parameter: Parameter, **layout: Any) -> None:
    current = chosen.request().complete().parameters[name]
    control(parameter, f"{chosen.method}-{name}", current, partial(_tune, parameter.label, name), **layout)


def _tune(label: str, name: str, value: Any) -> None:
    state.dispatch(f"the change to “{label}”", actions.tune_projected, {name: value})
