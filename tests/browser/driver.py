"""Starts the dashboard, and works it as a visitor would. The benchmarks use this too."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import streamlit
from playwright.sync_api import TimeoutError as Timeout
from playwright.sync_api import expect

PATIENCE_MS = 90_000
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-gpu",
    "--force-prefers-reduced-motion",
    # Each new window would load the browser's own address bar as a page.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,PaintHolding",
]

expect.set_options(timeout=PATIENCE_MS // 2)


def find_chromium():
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    return next(filter(None, map(shutil.which, names)), None)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def dashboard_server(command=(sys.executable, "-m", "rock"), *, port=None, studies=None, **options):
    """Yields the address and the process of a fresh server on loopback. Its studies are thrown away
    with it, unless `studies` names a folder for them."""
    port, scratch = port or free_port(), tempfile.TemporaryDirectory(prefix="rock-studies-")
    options["env"] = {**options.get("env", os.environ), "ROCK_STUDIES": str(studies or scratch.name)}
    address = f"http://127.0.0.1:{port}"
    options.setdefault("stdout", subprocess.DEVNULL)
    process = subprocess.Popen([*command, "--port", str(port), "--no-browser"], **options)
    try:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for _ in range(600):
            try:
                direct.open(f"{address}/_stcore/health").close()
                break
            except OSError:
                assert process.poll() is None, "the dashboard stopped while starting"
                time.sleep(0.1)
        yield address, process
    finally:
        process.kill()
        process.wait()
        if process.stdout:
            process.stdout.close()
        scratch.cleanup()


# Counts the script runs that have reached their end, since a quick one can pass between two polls.
# The page looks idle for a moment between a run that is cut short and the next, so the server is asked:
# its message ends in field 6, `script_finished`, which is 0 for a whole run and 3 for a fragment's.
# A busy browser can skip drawing the running state, so it is also checked once the browser is idle.
_COUNT_RUNS = """
window.finishedRuns = window.sentRequests = 0;
const countRun = () => {
    if (!window.runIsWhole || !document.querySelector('[data-test-script-state=notRunning]')) return;
    window.runIsWhole = false;
    window.finishedRuns++;
};
window.WebSocket = class extends WebSocket {
    constructor(...options) {
        super(...options);
        this.addEventListener('message', ({data}) => {
            const [field, status] = new Uint8Array(data.slice(-2));
            if (data.byteLength >= 80 || field !== 6 << 3 || ![0, 3].includes(status)) return;
            window.runIsWhole = true;
            requestIdleCallback(countRun, {timeout: 3000});
        });
    }
    send(request) {
        window.sentRequests++;
        super.send(request);
    }
};
new MutationObserver(countRun)
    .observe(document, {subtree: true, attributeFilter: ['data-test-script-state']});
"""
# Without a graphics card, a spinner takes the processor from the work that it waits for.
_STILL = """
document.adoptedStyleSheets = [new CSSStyleSheet()];
document.adoptedStyleSheets[0].replaceSync(`*, ::before, ::after {
    animation-duration: 0s !important; transition-duration: 0s !important; caret-color: transparent;
}`);
"""
# Answering the request in its place would switch the browser's cache off.
_PLOTLY = next(Path(streamlit.__file__).parent.glob("static/static/js/PlotlyChart.*.js")).name
_NO_PLOTS = """
const wantsNoPlots = location.protocol === 'http:' && document.cookie.includes('no_plots');
if (wantsNoPlots) new MutationObserver((_, observer) => {
    const imports = {'/static/js/PLOTLY': 'data:text/javascript,export default () => null'};
    const map = {type: 'importmap', textContent: JSON.stringify({imports})};
    document.documentElement.prepend(Object.assign(document.createElement('script'), map));
    observer.disconnect();
}).observe(document, {childList: true, subtree: true});
""".replace("PLOTLY", _PLOTLY)
_SETTLED = """since => window.finishedRuns > since
    && document.querySelector('[data-test-script-state=notRunning]')
    && document.querySelector('[data-testid=stMain] h1')
    && !document.querySelector('[data-stale=true], [data-testid=stSkeleton]')"""
# A list closes when the page scrolls, as it does to reach a box in a section that is still unfolding.
_BRING_TO_REST = """async box => {
    const section = box.closest('details'), frame = () => new Promise(requestAnimationFrame);
    for (let frames = 0; section?.style.height && frames < 300; frames++) await frame();
    box.scrollIntoView({block: 'nearest', behavior: 'instant'});
    await frame().then(frame);
}"""
_STATE = """() => ({
    finishedRuns, sentRequests,
    script: document.querySelector('[data-test-script-state]')?.dataset.testScriptState,
    undrawn: document.querySelectorAll('[data-stale=true], [data-testid=stSkeleton]').length,
})"""


class Dashboard:
    """One visitor's tab. Every action waits for the page to settle, and fails on a traceback."""

    def __init__(self, browser, address, *, width=1366, height=768, **context):
        self._viewport = {"width": width, "height": height}
        self.context = browser.new_context(viewport=self._viewport, **context)
        self.page, self.address = self.context.new_page(), address
        self.context.set_default_timeout(PATIENCE_MS)
        self.context.add_init_script(_COUNT_RUNS + _STILL + _NO_PLOTS)

    def forget(self):
        """Become a new visitor, but for the browser's cache."""
        for other in set(self.context.pages) - {self.page}:
            other.close()
        self.page.goto(f"{self.address}/_stcore/health")
        self.page.evaluate("localStorage.clear(), sessionStorage.clear()")
        self.context.clear_cookies()
        self.page.set_viewport_size(self._viewport)

    def new_tab(self):
        """Close this tab, and go on in a new one of the same browser."""
        old, self.page = self.page, self.context.new_page()
        old.close()
        return self

    def without_plots(self):
        """For tests that read no plot: drawing them is most of the browser's work."""
        self.context.add_cookies([{"name": "no_plots", "value": "1", "url": self.address}])
        return self

    def open(self, path=""):
        self.page.goto(f"{self.address}/{path}")
        return self.settled()

    def settled(self, since=0):
        """Once the script has run to its end more than `since` times."""
        try:
            self.page.wait_for_function(_SETTLED, arg=since, polling=20)
        except Timeout as timeout:
            raise AssertionError(f"unsettled after run {since}: {self.page.evaluate(_STATE)}") from timeout
        errors = self.page.get_by_test_id("stException")
        assert errors.count() == 0, errors.first.inner_text()
        return self

    @contextmanager
    def rerun(self):
        """Around any action that makes the script run again."""
        since = self.page.evaluate("window.finishedRuns")
        yield
        self.settled(since)

    def part(self, key):
        """A widget or container, by its key."""
        return self.page.locator(f".st-key-{key}, [class*='st-key-{key}--']")

    def text(self):
        return self.page.get_by_test_id("stMain").inner_text()

    def go_to(self, title):
        with self.rerun():
            self.page.get_by_test_id("stTopNavLink").filter(has_text=title, visible=True).first.click()

    def click(self, name):
        with self.rerun():
            self.page.get_by_test_id("stMain").locator("button:visible", has_text=name).first.click()

    def upload(self, path, key="upload"):
        with self.rerun():
            self.part(key).locator("input[type=file]").set_input_files(path)

    def select(self, key, option, *, new=False):
        with self.rerun():
            sent = self.page.evaluate("sentRequests")
            self.pick(key, option, new=new)
            try:
                self.page.wait_for_function(f"sentRequests > {sent}", timeout=PATIENCE_MS / 10, polling=20)
            except Timeout:  # The browser asked for nothing, so the click did not reach the list.
                self.pick(key, option, new=new)

    def pick(self, key, option, *, new=False):
        """Alone for a list in a form, where the page does not run again. A `new` option is added."""
        box = self.part(key).locator("input")

        def choose(patience):
            box.evaluate(_BRING_TO_REST)
            box.click()
            box.fill(option)
            self.page.get_by_role("option", name=option, exact=not new).click(timeout=patience)

        try:
            choose(PATIENCE_MS / 10)
        except Timeout:  # A redraw can close the list before the click lands.
            box.fill("")
            choose(PATIENCE_MS)

    def type(self, key, value):
        box = self.part(key).locator("input")
        if box.input_value() == str(value):  # The page would not run again.
            return
        box.fill(str(value))
        with self.rerun():
            box.press("Enter")

    def nudge(self, key, steps):
        """Move a slider by its arrow keys."""
        for _ in range(abs(steps)):
            with self.rerun():
                self.part(key).get_by_role("slider").press("ArrowRight" if steps > 0 else "ArrowLeft")

    def stop(self, stage):
        """Once the bar shows these words."""
        bar = self.part("progress").filter(has_text=stage, visible=True)
        with self.rerun():
            bar.get_by_role("button", name="Stop").click()

    def download(self, name):
        """The path of the file that a button gives."""
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=name).first.click()
        return started.value.path()

    def figures(self, key):
        """The metrics in a container, by label."""
        metrics = self.part(key).get_by_test_id("stMetric").all()
        return {
            metric.get_by_test_id("stMetricLabel").inner_text().strip(): metric.get_by_test_id(
                "stMetricValue"
            ).inner_text()
            for metric in metrics
        }

    def counts(self, key):
        """The purity table in a container, by the name of each line."""
        lines = self.part(key).locator(".rock-table tbody tr").all_inner_texts()
        cells = [line.strip("■ \n").split("\t") for line in lines]
        return {name: [int(count.replace(",", "")) for count in counts] for name, *counts in cells}
