"""The dashboard on mushroom, in a real browser on the same machine."""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial

import psutil
from playwright.sync_api import Browser, sync_playwright

import rock
from benchmarks.harness import Figure, best_time, duration
from tests.browser.driver import CHROMIUM_FLAGS, Dashboard, dashboard_server, find_chromium

_PAINTED = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
_ABOUT_THE_SAME = 1.5
_LEVEL = 1.1
_THETAS = (0.5, 0.6, 0.7, 0.8, 0.9)


def measure() -> list[Figure]:
    with dashboard_server() as (address, process), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=CHROMIUM_FLAGS)
        return [*_redraws(browser, address), *_five_tabs(browser, address, psutil.Process(process.pid))]


def _redraws(browser: Browser, address: str) -> Iterator[Figure]:
    tab = Dashboard(browser, address).open("compare?data=mushroom&theta=0.6&k=8")

    def median_time(actions: list[Callable[[], None]]) -> float:
        times = []
        for action in actions:
            tab.page.wait_for_timeout(500)
            start = time.perf_counter()
            action()
            tab.page.evaluate(_PAINTED)
            times.append(time.perf_counter() - start)
        return statistics.median(times)

    def rerun() -> None:
        with tab.rerun():
            tab.page.keyboard.press("r")

    unchanged = median_time([rerun] * 9)
    new_k = median_time([partial(tab.type, "k", k) for k in (3, 4, 5, 6, 7, 9, 10, 11, 12)])
    new_theta = median_time([partial(tab.nudge, "theta", -1)] * 9)
    data = rock.datasets.load("mushroom")
    own = best_time(lambda: rock.Rock(12, 0.55).fit(data))
    tab.context.close()
    yield Figure(
        "A new k, from the key to the painted page",
        f"**{new_k / unchanged:.2f} ×** a rerun with nothing changed: "
        f"{duration(new_k)} against {duration(unchanged)}",
        f"about the same (under {_ABOUT_THE_SAME} ×)",
        new_k < _ABOUT_THE_SAME * unchanged,
    )
    yield Figure(
        "A new theta, near 0.55",
        f"{duration(new_theta)}; a new k takes {duration(new_k)}, and ROCK alone {duration(own)}",
        f"their sum (under {_ABOUT_THE_SAME} ×)",
        new_theta < _ABOUT_THE_SAME * (new_k + own),
    )


def _five_tabs(browser: Browser, address: str, server: psutil.Process) -> Iterator[Figure]:
    data, tabs = rock.datasets.load("mushroom"), [Dashboard(browser, address) for _ in _THETAS]
    for tab, theta in zip(tabs, _THETAS, strict=True):
        tab.page.goto(f"{address}/compare?data=mushroom&theta={theta}&k=6", wait_until="commit")

    def is_right(tab: Dashboard, theta: float, k: int) -> bool:
        shown = [
            counts[-1] for name, counts in tab.counts("result-rock").items() if name.startswith("Cluster")
        ]
        return shown == rock.cluster(data, "rock", n_clusters=k, theta=theta).scores.sizes.tolist()

    right = [is_right(tab.settled(), theta, 6) for tab, theta in zip(tabs, _THETAS, strict=True)]
    megabytes = []
    for change in range(100):
        tab = tabs[change % len(tabs)]
        if change // len(tabs) % 2:
            tab.type("k", 7 + change // 10)
        else:
            tab.nudge("theta", -1)
        megabytes.append(server.memory_info().rss / 1e6)
    right += [is_right(tab, round(theta - 0.1, 2), 16) for tab, theta in zip(tabs, _THETAS, strict=True)]
    yield Figure(
        "Five tabs computing at once, and again after 100 changes",
        f"{sum(right)} of {len(right)} results equal the library's",
        "all",
        all(right),
    )
    quarters = [statistics.median(megabytes[start : start + 25]) for start in range(0, 100, 25)]
    yield Figure(
        "The server's memory in each quarter of those changes",
        ", ".join(f"{value:,.0f}" for value in quarters) + " MB",
        f"level (the last under {_LEVEL} × the third)",
        quarters[-1] < _LEVEL * quarters[-2],
    )
