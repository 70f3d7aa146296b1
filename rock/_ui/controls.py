"""The controls of ROCK and its rival. Each parameter's is made from its declaration."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from rock._cluster.parameters import Choice, Number, Parameter, Whole
from rock._data.items import Items
from rock._io.expert import read_expert_tables
from rock._solution.methods import METHODS, RIVALS, ROCK, compared_parameters
from rock._solution.solution import Solution
from rock._solution.wording import is_centred, level_or_pattern
from rock._study import actions
from rock._study.choices import EXPERT, is_searched, similarity_titles
from rock._teaching.paper import EXPERIMENTS
from rock._ui import state
from rock._ui.messages import reporting
from rock._ui.text import literal
from rock._ui.widgets import bound, uploader

_VERSIONS = {"automatic": "Automatic", "balanced": "Balanced", "paper": "As in the paper"}
_IN_VIEW = ("n_clusters", "theta", "goodness")
_OF_SCALES = ("factors", "response_style")
_OF_REFINEMENT = (*_OF_SCALES, "leave_one_out")
_OF_SAMPLING = ("sample_size", "merge_size", "random_state")
# How far a control stays from a bound that is itself refused, in steps.
_MARGIN = 0.01


class Controls:
    """Shows the visitor's choices; while they are automatic, the settings that were found for `solution`."""

    def __init__(self, solution: Solution | None) -> None:
        self._choices = state.study().choices
        found = self._choices.automatic and solution is not None and solution.method == "auto"
        self._shown = self._choices.showing(solution) if found and solution else self._choices

    def draw(self) -> None:
        with st.container(border=True, horizontal=True, vertical_alignment="bottom", gap="small"):
            self.version()
            self.theta()
            self.k()
            self.more()

    def version(self) -> None:
        def switch(version: str) -> None:
            doing = f"the switch to {_VERSIONS[version]}"
            if version == "automatic":
                _make_automatic(self._shown.n_clusters)
            elif version == "paper":
                self._by_hand(doing, goodness="paper", refine=False, merge_size=None, min_cluster_size=None)
            else:
                self._by_hand(doing, goodness="balanced")

        bound(
            st.segmented_control,
            "Version of ROCK",
            "version",
            "automatic" if self._shown.automatic else self._shown["goodness"],
            switch,
            options=list(_VERSIONS),
            format_func=_VERSIONS.get,
            required=True,
            help="**Automatic** chooses theta from the data. **Balanced** ranks merges so that no cluster "
            "snowballs. **As in the paper** is the published algorithm.",
        )

    def theta(self) -> None:
        theta: Any = compared_parameters()["theta"]
        change = partial(self._change, "theta")
        bound(
            st.slider,
            theta.label,
            "theta",
            float(self._shown["theta"]),
            change,
            help=theta.about,
            **limits(theta),
        )

    def k(self) -> None:
        k_control(state.ROCK, "k", self._shown.n_clusters or 2)
        find_k(self._shown.n_clusters)

    def more(self) -> None:
        """A control for every further parameter of ROCK and of the rival that stands beside it."""
        used = {
            *METHODS["rock"].defaults(),
            *METHODS["auto"].defaults(),
            *RIVALS[self._shown.rival].defaults(),
        }
        further = {
            name: parameter
            for name, parameter in compared_parameters().items()
            if parameter.label and name in used and name not in _IN_VIEW
        }
        refining, sampling = (
            {name: further.pop(name) for name in names if name in further}
            for names in (("refine", *_OF_REFINEMENT), _OF_SAMPLING)
        )
        rival = {name: further.pop(name) for name in [*further] if name not in METHODS["rock"].defaults()}
        if not self._shown["refine"]:
            refining = {"refine": refining["refine"]}
        elif not _has_scales_or_numbers(state.session().dataset.items):
            refining = {name: each for name, each in refining.items() if name not in _OF_SCALES}
        with st.popover("More settings"):
            left, right = st.columns(2, gap="medium")
            with left:
                self._similarity(further.pop("similarity"))
                self._controls(further | refining)
            with right:
                self._rival()
                self._controls(rival | sampling)

    def _controls(self, parameters: Mapping[str, Parameter]) -> None:
        for name, parameter in parameters.items():
            self._control(name, parameter)

    def _rival(self) -> None:
        titles = {name: method.title for name, method in RIVALS.items()}
        beside = Choice("The method beside ROCK", RIVALS[self._shown.rival].summary, options=titles)
        control(beside, "rival", self._shown.rival, choose_rival)

    def _similarity(self, declared: Parameter) -> None:
        self._control("similarity", Choice(declared.label, declared.about, options=similarity_titles()))
        if self._shown["similarity"] != EXPERT:
            return

        @reporting
        def take_table(name: str, content: bytes) -> None:
            self._by_hand("the expert's table", expert=read_expert_tables(content, name=name))

        uploader("The expert's table", "expert", take_table)
        st.caption(
            "A column's name in the corner, its values along the top and down the side, and in each cell "
            "how alike two values are, from 0 to 1."
        )
        if self._shown.expert:
            st.caption(literal(f"In use for {', '.join(self._shown.expert)}."))

    def _control(self, name: str, parameter: Parameter) -> None:
        current = (self._shown if is_searched(name) else self._choices)[name]
        control(parameter, name, current, partial(self._change, name))

    def _change(self, name: str, value: Any) -> None:
        doing = f"the change to “{compared_parameters()[name].label}”"
        if is_searched(name):
            self._by_hand(doing, **{name: value})
        else:
            state.dispatch(doing, actions.choose, **{name: value})

    def _by_hand(self, doing: str, **changes: Any) -> None:
        start = state.study().choices
        if start.automatic:
            start = self._shown.changed(
                automatic=False, n_clusters=start.n_clusters or self._shown.n_clusters
            )
        state.dispatch(doing, actions.use_choices, start.changed(**changes))


def _has_scales_or_numbers(items: Items) -> bool:
    return bool(items.numbers) or any(map(math.isfinite, items.vocabulary.scores))


def find_k(found: int | None) -> None:
    """A switch that leaves k open. Turned off, it keeps the k that was found."""
    choices, about = (
        state.study().choices,
        "Choose the number of clusters from the data, with automatic settings.",
    )
    is_open = choices.automatic and choices.n_clusters is None
    bound(
        st.toggle, "Find k", "find-k", is_open, lambda on: _make_automatic(None if on else found), help=about
    )


def _make_automatic(n_clusters: int | None) -> None:
    chosen = state.study().choices.made_automatic(n_clusters)
    state.dispatch("the switch to Automatic", actions.use_choices, chosen)


def offer_other_basis(solution: Solution) -> None:
    """Says whether ROCK clustered on level or on pattern, with a button for the other."""
    if solution.family != ROCK or not (sentence := level_or_pattern(solution)):
        return
    centred = is_centred(solution)
    other = "level" if centred else "pattern"
    with st.container(horizontal=True, vertical_alignment="center", key="basis"):
        st.caption(f":material/tune: {sentence}", width="content")
        switch = partial(state.dispatch, f"clustering on {other}", actions.choose, centre=not centred)
        st.button(f"Cluster on {other} instead", on_click=switch)


def choose_rival(name: str) -> None:
    state.dispatch(f"the switch to {RIVALS[name].title}", actions.choose, rival=name)


def k_control(kind: str, key: str, current: int, **options: Any) -> None:
    k, rows = compared_parameters()["n_clusters"], state.study().reading.n_rows
    control(k, key, min(current, rows), partial(state.set_k, kind), max_value=rows, width=122, **options)


def experiment_buttons() -> None:
    st.caption("The paper's experiments:", width="content")
    with st.container(horizontal=True, width="content", wrap=False):
        for name, experiment in EXPERIMENTS.items():
            st.button(experiment.title, key=f"experiment-{name}", on_click=state.run_experiment, args=(name,))


def control(
    parameter: Parameter, key: str, current: Any, on_change: Callable[[Any], Any], **own: Any
) -> None:
    """`own` are options of the widget that replace those of the declaration."""
    widget: Callable[..., Any] = st.toggle
    options: dict[str, Any] = {}
    if isinstance(parameter, Choice):
        # A study from the library may hold a value that no page offers.
        titles = {current: str(current)} if current not in parameter.options else {}
        titles = {**parameter.options, **titles}
        widget, options = st.selectbox, {"options": list(titles), "format_func": titles.get}
    elif isinstance(parameter, Whole | Number):
        widget, options = st.number_input, limits(parameter)
        if parameter.unset:
            options |= {"value": None, "placeholder": parameter.unset}
        if isinstance(parameter, Number) and current is not None:
            current = float(current)
    bound(widget, parameter.label, key, current, on_change, **options | {"help": parameter.about} | own)


def limits(parameter: Whole | Number) -> dict[str, Any]:
    if isinstance(parameter, Whole):
        return {"min_value": parameter.low, "max_value": parameter.high, "step": parameter.step}
    margin = _MARGIN * parameter.step if parameter.strict else 0.0
    high = None if math.isinf(parameter.high) else parameter.high - margin
    return {
        "min_value": parameter.low + margin,
        "max_value": high,
        "step": float(parameter.step),
        "format": "%g",
    }
