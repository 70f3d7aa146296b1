"""Download buttons. A file is made on the click, and the page then holds it until the browser has it.

Streamlit's own deferred files belong to no session, so it drops one as soon as any two runs have ended.
"""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from rock._ui.progress import attempt
from rock._ui.state import held, visit

_HELD_SECONDS = 60

# The button is loaded later than this script, and a page may draw the script again.
_FETCH_ONCE = """<script>{
const fetched = window.rockFetched ??= new Set(), waiting = setInterval(() => {
    const button = document.querySelector(".st-key-%(key)s button:enabled");
    if (!button) return;
    clearInterval(waiting);
    if (!fetched.has("%(key)s")) button.click();
    fetched.add("%(key)s");
}, 50);
}</script>"""


@dataclass(eq=False)
class _File:
    name: str
    make: Callable[[], bytes | str]
    key: str = field(default_factory=lambda: f"file-{secrets.token_hex(8)}")
    content: bytes | str | None = None
    made: float = 0.0


def button(label: str, make: Callable[[], bytes | str], file_name: str, **options: Any) -> None:
    """`options` are those of `st.button`."""
    options.setdefault("icon", ":material/download:")
    st.button(label, on_click=held(_ask, file_name, make), **options)


def hold() -> None:
    """Call this early in each run: Streamlit keeps only the files that the run has drawn."""
    for file in list(_asked()):
        if file.content is None:
            continue
        if time.monotonic() - file.made < _HELD_SECONDS:
            _hand_over(file)
        else:
            _forget(file)


def make_asked(place: DeltaGenerator) -> None:
    """With progress and a Stop button. If a click ends this run, the next one goes on.

    `place` is the container in which `hold` was called.
    """
    for file in [each for each in _asked() if each.content is None]:
        with st.container(key=f"making-{file.key}"):  # It shows any error wherever the page is scrolled to.
            title = f"Making {file.name}"
            content = attempt(file.key, None, file.make, title=title, on_stop=held(_forget, file))
        if content is None:
            _forget(file)
            return
        file.content, file.made = content, time.monotonic()
        with place:
            _hand_over(file)


def _asked() -> list[_File]:
    return visit().downloads


def _ask(name: str, make: Callable[[], bytes | str]) -> None:
    if not any(file.name == name and file.content is None for file in _asked()):
        _asked().append(_File(name, make))


def _forget(file: _File) -> None:
    visit().downloads = [each for each in _asked() if each is not file]


def _hand_over(file: _File) -> None:
    """By a hidden button, which the script presses."""
    st.download_button("Fetch", file.content or b"", file.name, key=file.key, on_click="ignore")
    st.html(_FETCH_ONCE % {"key": file.key}, unsafe_allow_javascript=True)
