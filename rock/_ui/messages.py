"""The one place where pages word errors and notes: by their controls, never by flags or arguments."""

import time
from collections.abc import Callable, Sequence
from functools import wraps
from typing import ParamSpec

import streamlit as st

from rock._base.errors import Question, RockError
from rock._solution.fitting import NotRepeatableError
from rock._ui.remedies import on_page
from rock._ui.text import literal

Arguments = ParamSpec("Arguments")

_NOTICES, _REFUSED = "notices", "refused actions"

# A refusal is placed by the control that was last used, in view, and goes with the next action.
_FOLLOW_ACTIONS = """<script>if (!window.rockFollows) {
    window.rockFollows = true;
    const follow = ({target, key, clientX, clientY}) => {
        const refusal = document.querySelector("[class*=st-key-refused-]");
        if (refusal?.contains(target) || ["Tab", "Shift", "Control", "Meta"].includes(key)) return;
        refusal?.setAttribute("hidden", "");
        const box = target.getBoundingClientRect();
        const style = document.querySelector(".st-key-notices")?.style;
        style?.setProperty("--acted-x", `${clientX ?? box.left}px`);
        style?.setProperty("--acted-y", `${Math.min(box.bottom, (clientY ?? box.bottom) + 24)}px`);
    };
    for (const kind of ["pointerdown", "keydown"]) addEventListener(kind, follow, true);
}</script>"""


def worded(message: str | Exception) -> str:
    """An error, a warning or a note, as plain text."""
    return on_page(message)


def show_error(error: str | Exception) -> None:
    if isinstance(error, NotRepeatableError):  # Nothing is wrong with the result.
        st.info(literal(worded(error)), icon=":material/history:")
    else:
        st.error(literal(worded(error)), icon=":material/error:")


def notify(notice: str) -> None:
    """Tell the visitor of something that their last action also did. A callback may call this too."""
    waiting = st.session_state.setdefault(_NOTICES, [])
    if notice not in waiting:
        waiting.append(notice)


def show_notices() -> None:
    for notice in st.session_state.pop(_NOTICES, []):
        st.toast(literal(notice), icon=":material/info:", duration="long")


def reporting(action: Callable[Arguments, object]) -> Callable[Arguments, None]:
    """For a callback. If it is refused, the page says why until the next action."""

    @wraps(action)
    def callback(*arguments: Arguments.args, **named: Arguments.kwargs) -> None:
        try:
            action(*arguments, **named)
        except Question:
            pass  # It is kept with its file, and shown with its answers.
        except RockError as error:
            st.session_state[_REFUSED] = worded(error)

    return callback


def follow_actions() -> None:
    st.html(_FOLLOW_ACTIONS, unsafe_allow_javascript=True)


def show_refused_action() -> None:
    if refused := st.session_state.pop(_REFUSED, None):
        with st.container(key=f"refused-{time.monotonic_ns()}"):  # The browser may have hidden the last one.
            show_error(f"{refused} Nothing was changed.")


def scroll_here(occasion: int) -> None:
    """To the top of the page, once for each occasion."""
    script = f"""<script>if (window.rockScrolled !== "{occasion}") {{
        window.rockScrolled = "{occasion}";
        document.querySelector("[data-testid=stMain]").scrollTo(0, 0);
    }}</script>"""
    st.container(key="unseen-scroll").html(script, unsafe_allow_javascript=True)


def show_warnings(warnings: Sequence[str]) -> None:
    """In one box, however many there are."""
    if warnings:
        st.warning("\n\n".join(literal(worded(warning)) for warning in warnings), icon=":material/warning:")
