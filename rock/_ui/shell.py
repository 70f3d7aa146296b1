"""The pages and their navigation. This loads quickly, so that something shows while the libraries load."""

import threading
from pathlib import Path

import streamlit as st

from rock._base.paths import APP_ROOT
from rock._ui import browser

# Each page's address, which is also its file's name, with its title and icon.
PAGES = {
    "compare": ("Compare", "compare_arrows"),
    "data": ("Data", "table_view"),
    "basis": ("Basis", "view_column"),
    "clusters": ("Clusters", "bubble_chart"),
    "sweep": ("Sweep", "grid_on"),
    "projected": ("Projected", "filter_center_focus"),
    "learn": ("Learn", "school"),
}

_HERE = Path(__file__).parent
_inside = threading.local()


def guard() -> None:
    """Every page calls this first: a link straight to a page of a fresh server skips app.py."""
    if not vars(_inside).get("shell"):
        run()
        st.stop()


def run() -> None:
    # A named icon would be fetched from Google.
    st.set_page_config(page_icon=str(_HERE / "icon.svg"), layout="wide", initial_sidebar_state=280)
    browser.identify()
    pages = [
        st.Page(
            APP_ROOT / "pages" / f"{name}.py",
            title=title,
            icon=f":material/{icon}:",
            url_path=name,
            visibility="hidden" if name == "basis" else "visible",  # It is a step on an upload's path.
        )
        for name, (title, icon) in PAGES.items()
    ]
    # Streamlit gives the default page no address, so that one only leads on.
    front = st.Page(
        lambda: st.switch_page(pages[0], query_params=st.query_params.to_dict()),
        title="ROCK",
        default=True,
        visibility="hidden",
    )
    page = st.navigation([front, *pages], position="top")
    if page.url_path == "":
        page.run()
    st.set_page_config(page_title=f"{page.title} · ROCK")
    st.logo(str(_HERE / "logo.svg"), size="large")
    st.html(_HERE / "style.css")
    browser.keep_key()
    if browser.is_reloading():
        return
    _inside.shell = True
    try:
        _draw(page)
    finally:
        _inside.shell = False


def _draw(page: st.Page) -> None:
    # One slot for all notices keeps the page's own elements in place from run to run.
    notices = st.container(key="notices")
    with notices, st.spinner("Starting ROCK"):
        from rock._ui import memory, surroundings

        memory.tune()
    surroundings.draw(page, notices)
