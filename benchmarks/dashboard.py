"""The dashboard on mushroom, in a real browser on the same machine."""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial

import psutil
from playwright.sync_api import Browser, sync_playwright

import rock
from benchmarks.harness import Figure, best_time, duration
from rock._base.parallel import blocks
from tests.browser.driver import CHROMIUM_FLAGS, Dashboard, dashboard_server, find_chromium

_PAINTED = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
# From a key to the last frame that shows a new table, and a new plot. Some k leave one side as it was.
_TIME_THE_PARTS = """() => {
    window.delays = {table: [], plots: []};
    const parts = {table: '.rock-table', plots: '.js-plotly-plot:has(.bars, .hm)'}, seen = new WeakSet();
    const isNew = part => [...document.querySelectorAll(parts[part])]
        .filter(each => !seen.has(each) && seen.add(each)).length;
    let pressed, turn = -1;
    addEventListener('keydown', () => { pressed = performance.now(); turn++; }, true);
    const watch = () => {
        for (const part of Object.keys(parts).filter(isNew))
            if (pressed) setTimeout(() => delays[part][turn] = (performance.now() - pressed) / 1000);
        requestAnimationFrame(watch);
    };
    watch();
}"""
_CHANGES, _CHANGES_PER_FIGURE = 60, 15
_THETAS = (0.5, 0.6, 0.7, 0.8, 0.9)


def measure() -> list[Figure]:
    with dashboard_server() as (address, process), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=CHROMIUM_FLAGS)
        server = psutil.Process(process.pid)
        return [*_redraws(browser, address, server), *_five_tabs(browser, address, server)]


def _redraws(browser: Browser, address: str, server: psutil.Process) -> Iterator[Figure]:
    tab = Dashboard(browser, address).open("compare?data=mushroom&theta=0.6&k=8")

    def median_times(actions: list[Callable[[], None]]) -> tuple[float, float]:
        """Until the page is painted, and of the server's processor."""
        times, busy = [], []
        for action in actions:
            tab.page.wait_for_timeout(500)
            start, used = time.perf_counter(), sum(server.cpu_times()[:2])
            action()
            tab.page.evaluate(_PAINTED)
            times.append(time.perf_counter() - start)
            busy.append(sum(server.cpu_times()[:2]) - used)
        return statistics.median(times), statistics.median(busy)

    def rerun() -> None:
        with tab.rerun():
            tab.page.keyboard.press("r")

    unchanged, server_unchanged = median_times([rerun] * 9)
    tab.page.evaluate(_TIME_THE_PARTS)
    new_k, server_new_k = median_times([partial(tab.type, "k", k) for k in (3, 4, 5, 6, 7, 9, 10, 11, 12)])
    table, plots = (statistics.median(tab.page.evaluate(f"delays.{part}")) for part in ("table", "plots"))
    new_k = max(new_k, plots)  # The browser may still be drawing when the server is done.
    new_theta, _ = median_times([partial(tab.nudge, "theta", -1)] * 5)
    data = rock.datasets.load("mushroom")
    own = best_time(lambda: rock.Rock(12, 0.57).fit(data))
    tab.context.close()
    yield Figure(
        "A new k, from the key to the painted tables and plots",
        f"**{plots / unchanged:.2f} ×** a rerun with nothing changed: {duration(plots)} against "
        f"{duration(unchanged)}. The purity table is on screen after {duration(table)}",
    )
    yield Figure(
        "The same until the verdict is in",
        f"**{new_k / unchanged:.2f} ×**: {duration(new_k)}. The server works for {duration(server_new_k)}, "
        f"against {duration(server_unchanged)}",
    )
    yield Figure(
        "A new theta, near 0.57",
        f"{duration(new_theta)}; a new k takes {duration(new_k)}, and ROCK alone {duration(own)}",
    )


def _five_tabs(browser: Browser, address: str, server: psutil.Process) -> Iterator[Figure]:
    data, tabs = (
        rock.datasets.load("mushroom"),
        [Dashboard(browser, address).without_plots() for _ in _THETAS],
    )
    for tab, theta in zip(tabs, _THETAS, strict=True):
        tab.page.goto(f"{address}/compare?data=mushroom&theta={theta}&k=6", wait_until="commit")

    def is_right(tab: Dashboard, theta: float, k: int) -> bool:
        shown = [
            counts[-1] for name, counts in tab.counts("result-rock").items() if name.startswith("Cluster")
        ]
        return (
            shown == rock.cluster(data, "rock", n_clusters=k, theta=theta).solution.contingency.sizes.tolist()
        )

    def memory_levels(theta_step: int) -> list[float]:
        megabytes = []
        for change in range(_CHANGES):
            tab = tabs[change % len(tabs)]
            if change // len(tabs) % 2:
                tab.type("k", 7 + change // 10)
            else:
                tab.nudge("theta", theta_step)
            megabytes.append(server.memory_info().rss / 1e6)
        return [statistics.median(megabytes[part]) for part in blocks(_CHANGES, _CHANGES_PER_FIGURE)]

    right = [is_right(tab.settled(), theta, 6) for tab, theta in zip(tabs, _THETAS, strict=True)]
    falling = memory_levels(-1)
    each = _CHANGES // len(tabs) // 2
    right += [
        is_right(tab, round(theta - each / 100, 2), 6 + each)
        for tab, theta in zip(tabs, _THETAS, strict=True)
    ]
    yield Figure(
        f"Five tabs computing at once, and again after {_CHANGES} changes",
        f"{sum(right)} of {len(right)} results equal the library's",
    )
    yield _level(
        f"The server's memory, for each {_CHANGES_PER_FIGURE} of those changes; theta falls", falling
    )
    # A lower theta makes a denser graph, so the way back tells a leak from a larger task.
    yield _level(f"The same for {_CHANGES} more, as theta rises again", memory_levels(1))


def _level(work: str, levels: list[float]) -> Figure:
    return Figure(work, ", ".join(f"{value:,.0f}" for value in levels) + " MB")
