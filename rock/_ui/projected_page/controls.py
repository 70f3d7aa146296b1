"""The choice of a projected method, its parameters and what stands beside it."""

from functools import partial
from typing import Any

import streamlit as st

from rock._cluster.parameters import Parameter
from rock._solution.methods import METHODS, PROJECTED
from rock._study.study import ProjectedChoices
from rock._ui import state
from rock._ui.controls import k_control
from rock._ui.parameters import control
from rock._ui.widgets import bound

TRADITIONAL = "traditional"

_FIRST = {"harp": "HARP", "proclus": "PROCLUS"}
_OTHER = "other"
_BESIDE = {TRADITIONAL: METHODS[TRADITIONAL].title, state.ROCK: "ROCK"}
_IN_VIEW = "n_dims"


def open_example() -> None:
    state.choose_data("mix2")


def draw() -> None:
    chosen = state.session().projected
    defaults = METHODS[chosen.method].defaults()
    declared = METHODS[chosen.method].parameters()
    fields = {name: each for name, each in declared.items() if each.label and name != "n_clusters"}
    with st.container(border=True, gap="small"):
        with st.container(horizontal=True, vertical_alignment="bottom", gap="small"):
            _method(chosen)
            k_control("projected-k", state.session().n_clusters)
            if _IN_VIEW in fields:
                _parameter(chosen, _IN_VIEW, fields.pop(_IN_VIEW), defaults, width=180)
            options = {"options": list(_BESIDE), "format_func": _BESIDE.get, "width": 195}
            bound(
                st.selectbox,
                "Beside",
                "projected-beside",
                chosen.beside,
                partial(setattr, chosen, "beside"),
                **options,
            )
            with st.popover("More settings"):
                _more(chosen, fields, defaults)
        st.caption(METHODS[chosen.method].summary)


def _method(chosen: ProjectedChoices) -> None:
    projected = (each for each in METHODS.values() if each.family == PROJECTED)
    others = {each.name: each.title for each in projected if each.name not in (*_FIRST, TRADITIONAL)}

    def pick(name: str) -> None:
        chosen.method = chosen.other if name == _OTHER else name
        if chosen.method in others:
            chosen.other = chosen.method

    titles = _FIRST | {_OTHER: "Others"}
    current = chosen.method if chosen.method in _FIRST else _OTHER
    options = {"options": list(titles), "format_func": titles.get, "required": True}
    bound(st.segmented_control, "Method", "projected-method", current, pick, **options)
    if current == _OTHER:
        options = {"options": list(others), "format_func": others.get, "width": 175}
        bound(st.selectbox, "Which other", "projected-other", chosen.method, pick, **options)


def _more(chosen: ProjectedChoices, fields: dict[str, Parameter], defaults: dict[str, Any]) -> None:
    def lift_limit(lifted: bool) -> None:
        chosen.parameters.pop("n_clusters", None)
        chosen.parameters.update({"n_clusters": None} if lifted else {})

    if defaults["n_clusters"] is None:
        lifted = "n_clusters" in chosen.parameters
        bound(st.toggle, "Go on past k clusters", f"{chosen.method}-unlimited", lifted, lift_limit)
    columns = st.columns(2)
    for position, (name, parameter) in enumerate(fields.items()):
        with columns[position % 2]:
            _parameter(chosen, name, parameter, defaults)
    st.button("Back to the defaults", on_click=chosen.parameters.clear, disabled=not chosen.parameters)


def _parameter(
    chosen: ProjectedChoices, name: str, parameter: Parameter, defaults: dict[str, Any], **layout: Any
) -> None:
    parameters = chosen.parameters

    def change(value: Any) -> None:
        parameters[name] = value
        if value == defaults[name]:
            del parameters[name]

    current = parameters.get(name, defaults[name])
    control(parameter, f"{chosen.method}-{name}", current, change, **layout)
