"""Gives back the memory of closed tabs. Streamlit would hold their sessions until another one expires."""

import threading
import time
from dataclasses import dataclass
from functools import cache

from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SessionState

from rock._ui import process

SAVED_SECONDS = 60
"""Long enough for a dropped connection to return. After that, the study is opened again from disk."""
UNSAVED_SECONDS = 3000
"""Work that is only in memory outlasts a sleeping laptop. Less than `disconnectedSessionTTL`."""

_LOOK_SECONDS = 15


@dataclass
class Tab:
    is_saved: bool
    last_connected: float

    def is_abandoned(self, now: float) -> bool:
        return now - self.last_connected > (SAVED_SECONDS if self.is_saved else UNSAVED_SECONDS)


_tabs: dict[str, Tab] = {}


def watch(*, is_saved: bool) -> None:
    """Call this from each run of a tab's script."""
    if runtime.exists() and (context := get_script_run_ctx()):
        _tabs[context.session_id] = Tab(is_saved, time.monotonic())
        _start()


@cache
def _start() -> None:
    threading.Thread(target=_close_abandoned, name="closed tabs", daemon=True).start()


def _close_abandoned() -> None:
    closed_any = False
    while True:
        time.sleep(_LOOK_SECONDS)
        if not runtime.exists():
            continue
        if closed_any:
            process.give_back_memory()
        server, closed_any = runtime.get_instance(), False
        for session_id, tab in list(_tabs.items()):
            if server.is_active_session(session_id):
                tab.last_connected = time.monotonic()
            elif tab.is_abandoned(time.monotonic()):
                # A session may be closed only on the server's event loop, which has no public name.
                server._get_async_objs().eventloop.call_soon_threadsafe(_close, server, session_id)
                del _tabs[session_id]
                closed_any = True


def _close(server: runtime.Runtime, session_id: str) -> None:
    if not server.is_active_session(session_id) and (
        info := server._session_mgr.get_session_info(session_id)
    ):
        server.close_session(session_id)
        # The server's loop still refers to the last session that it served, and so to its callbacks.
        info.session._session_state = SessionState()
