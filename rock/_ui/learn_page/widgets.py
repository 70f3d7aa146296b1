"""What the lessons share: settings that outlast a lesson, the baskets in use, and a question to try."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from rock._base.errors import RockError
from rock._cluster.parameters import from_text
from rock._teaching import baskets
from rock._teaching.walk import Walk
from rock._ui import address
from rock._ui.address import LESSON
from rock._ui.text import literal
from rock._ui.widgets import bound

FIGURE_1, EXAMPLE_1_1, TYPED = "Figure 1", "Example 1.1", "Your own"
FIRST_THETA = {FIGURE_1: 0.5, EXAMPLE_1_1: 0.2, TYPED: 0.5}
PAPER = "Guha, Rastogi and Shim, “ROCK: A Robust Clustering Algorithm for Categorical Attributes”, ICDE 1999."
F_LIMITS = {"min_value": 0.0, "max_value": 10.0, "step": 0.05}

_PREFIX, _RECORDED, _LAST_TYPED = "learn.", "recorded lesson", "last typed"
_PASSING = ("playing", "drawn")
_LARGEST = 2**31


def kept(name: str, first: Any = None) -> Any:
    """`first` serves until it is set. So it does where an address gave what is no number for a number."""
    value = _settings().get(name, first)
    if isinstance(value, str) and not isinstance(first, str):
        value = from_text(value)
        kinds = (type(first),) if isinstance(first, int) else (int, float)
        return value if type(value) in kinds and 0 <= value < _LARGEST else first
    return value


def choose(changes: Mapping[str, Any]) -> None:
    _settings().update(changes)


def follow_address() -> None:
    """Take all from the address that the tab was opened at, and the lesson from one that Back leads to."""
    first = address.opened_with()
    choose({key[len(_PREFIX) :]: text for key, text in first.items() if key in _own_keys(first)})
    asked = (first or st.query_params).get(LESSON)
    # A lesson that was just picked is newer than the address.
    if asked and st.session_state.get(_RECORDED) == _settings().get(LESSON) != asked:
        choose({LESSON: asked, "playing": False})


def _own_keys(address: Mapping[str, str]) -> set[str]:
    return {key for key in address if key.startswith(_PREFIX)} - {_PREFIX + name for name in _PASSING}


def record_address(lesson: str) -> None:
    choose({LESSON: lesson})
    st.session_state[_RECORDED] = lesson
    own = {name: value for name, value in _settings().items() if name not in (LESSON, *_PASSING)}
    address.show({LESSON: lesson} | {_PREFIX + name: value for name, value in own.items()})


def setting(
    widget: Callable[..., Any],
    label: str,
    name: str,
    first: Any,
    resets: Mapping[str, Any] | None = None,
    /,
    **options: Any,
) -> Any:
    """Draw a control and return its value. A change to it also sets `resets`."""
    value = _allowed(kept(name, first), first, options)
    key = f"set-{name}".replace(" ", "-").replace(".", "-")
    bound(widget, label, key, value, lambda new: choose({name: new, **(resets or {})}), **options)
    return value


def _allowed(value: Any, first: Any, options: Mapping[str, Any]) -> Any:
    """An address may hold anything, and a basket's name may outlive its basket."""
    if "options" in options:
        return next((each for each in options["options"] if each == value), first)
    if "min_value" not in options or value is None:
        return value
    low, high = options["min_value"], options["max_value"]
    return type(low)(value) if low <= value <= high else first


def _settings() -> dict[str, Any]:
    return st.session_state.setdefault("learn", {})


def controls() -> Any:
    return st.container(horizontal=True, vertical_alignment="bottom", gap="medium")


def question(text: str, answer: str) -> None:
    with st.container(key="question", horizontal=True, wrap=False, vertical_alignment="center"):
        st.markdown(f"**Try it.** {text}", width="stretch")
        st.popover("Answer", key=f"reveal-{kept(LESSON, '')}").container(key="answer").markdown(answer)


def example_name() -> str:
    return kept("example", FIGURE_1)


def choose_walk(row: Any, *, with_theta: bool = True, own_f: float | None = None) -> Walk:
    """Draw the choice of baskets and theta into `row`."""
    restart = {"merge": 0, "playing": False}
    with row:
        options = {"options": list(FIRST_THETA), "required": True}
        name = setting(st.segmented_control, "Baskets", "example", FIGURE_1, restart, **options)
        if name == TYPED:
            with st.popover("Type", icon=":material/edit:", key="learn-typing"):
                label = "One basket a line, with commas between its items"
                setting(st.text_area, label, "typed", baskets.SHOPPING, restart, height=260, width=380)
                st.button("Use these")  # Leaving the box sends its text.
        limits = {"min_value": 0.0, "max_value": 1.0, "step": 0.05, "width": 200}
        theta = _allowed(kept(f"theta {name}", FIRST_THETA[name]), FIRST_THETA[name], limits)
        if with_theta:
            setting(st.slider, "Theta", f"theta {name}", theta, restart, **limits)
    chosen = _typed() if name == TYPED else baskets.figure_1() if name == FIGURE_1 else baskets.example_1_1()
    return Walk(chosen, round(theta, 2), _allowed(own_f, None, F_LIMITS))


def basket_key(walk: Walk) -> None:
    """What the names in a figure stand for."""
    chosen = walk.baskets
    if chosen.lettered:
        st.text("    ".join(chosen.describe(row).replace(" ", "\xa0") for row in range(len(chosen))))
    else:
        st.caption(f"A basket is named by its items: {chosen.describe(0)}.")
    if chosen.notes:
        st.caption(literal(" ".join(chosen.notes)))


def cluster_key(walk: Walk) -> None:
    shapes = "" if walk.baskets.groups is None else " Circles and squares are the two true groups."
    st.caption(f"Each colour is a cluster, and each line a merge.{shapes}")


def _typed() -> baskets.Baskets:
    text = kept("typed", baskets.SHOPPING)
    last_text, last = st.session_state.get(_LAST_TYPED, (None, None))
    if text == last_text:
        return last
    try:
        chosen = baskets.typed(text)
    except RockError as error:
        st.error(literal(f"{error} The baskets from before are shown."), icon=":material/error:")
        return last or baskets.typed(baskets.SHOPPING)
    st.session_state[_LAST_TYPED] = text, chosen
    return chosen
