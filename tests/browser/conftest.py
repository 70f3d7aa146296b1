import os

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import CHROMIUM_FLAGS, Dashboard, dashboard_server, find_chromium


@pytest.fixture(scope="session")
def browser():
    if not (chromium := find_chromium()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium or Chrome on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture(scope="session")
def server(browser):
    with dashboard_server() as (address, _):
        yield address


@pytest.fixture
def dashboard(browser, server):
    """A new visitor's tab, not yet opened. One that stayed open would go on using the processor."""
    tab = Dashboard(browser, server)
    yield tab
    tab.context.close()
