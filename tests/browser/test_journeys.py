"""What needs a real browser. Actions are tested as functions, and pages without a browser."""

import json
import re
import subprocess
from contextlib import suppress

import pandas as pd
import psutil
import pytest
from playwright.sync_api import TimeoutError as Timeout
from playwright.sync_api import expect

import rock
from rock._ui.shell import PAGES
from tests.browser.driver import Dashboard, dashboard_server, free_port
from tests.studies.samples import SURVEY

pytestmark = pytest.mark.xdist_group("browser")

VOTES_AT_073 = {
    "Cluster 0": [201, 5, 206],
    "Cluster 1": [22, 144, 166],
    "Outliers": [44, 19, 63],
    "Total": [267, 168, 435],
}
AWKWARD = ["$5 to $9", "<b>bold</b> &amp;", "![x](x.png)", "a -> b :smile: `c`", "www.example.test *d*"]
NAME = "Cut back <b>$5 to $9</b>"


def sizes(dashboard):
    return [
        counts[-1] for name, counts in dashboard.counts("result-rock").items() if name.startswith("Cluster")
    ]


def first_name(tab):
    return tab.page.locator("[class*='st-key-name-0-'] input")


def open_lesson(dashboard, name):
    with dashboard.rerun():
        dashboard.part("lessons").locator("button", has_text=name).click()


def open_section(dashboard, title):
    heading = dashboard.page.locator("details > summary", has_text=title)
    if not heading.evaluate("summary => summary.parentElement.open"):
        heading.click()


def set_role(dashboard, line, role):
    """In the grid, which is a canvas. The role's cell is the second of its line."""
    grid, option = dashboard.part("roles"), dashboard.page.get_by_role("option", name=role, exact=True)
    grid.evaluate("grid => grid.scrollIntoView({block: 'center', behavior: 'instant'})")
    for _ in range(20):  # One click selects the cell, and the next opens it, once the grid has loaded.
        grid.click(position={"x": 220, "y": 52 + 35 * line}, delay=50)
        with suppress(Timeout):
            option.wait_for(timeout=1000)
            break
    with dashboard.rerun():
        option.click(timeout=5000)


def test_it_opens_on_the_paper_s_result_and_work_on_an_upload_is_undone_by_keyboard(dashboard, tmp_path):
    def press(keys):
        with dashboard.rerun():
            page.keyboard.press(keys)

    page = dashboard.without_plots().open().page
    assert dashboard.counts("result-rock") == VOTES_AT_073
    assert [line[0] > line[1] for line in dashboard.counts("result-rival").values()][:2] == [True, False]
    expect(dashboard.part("verdict")).to_be_in_viewport(ratio=1)
    (path := tmp_path / "survey.csv").write_bytes(SURVEY)
    dashboard.upload(path)
    dashboard.type("k", 3)
    dashboard.type("k", 4)
    press("Control+z")
    assert len(sizes(dashboard)) == 3
    press("Control+Shift+z")
    assert len(sizes(dashboard)) == 4

    dashboard.click("See the segments")
    proposed = first_name(dashboard).input_value()
    first_name(dashboard).press_sequentially("typo")
    page.keyboard.press("Control+z")  # This undoes the typing alone.
    expect(first_name(dashboard)).to_have_value(proposed)
    dashboard.type("card-0", NAME)
    page.reload()
    assert first_name(dashboard.settled()).input_value() == NAME
    assert "k 4" in dashboard.text()


@pytest.mark.slow
def test_work_outlasts_a_reload_and_a_killed_server_and_stays_private(browser, tmp_path):
    (path := tmp_path / "survey.csv").write_bytes(SURVEY)
    same = {"port": free_port(), "studies": tmp_path / "studies"}
    with dashboard_server(**same) as (address, _):
        tab = Dashboard(browser, address).without_plots().open("compare?data=figure-1")
        tab.upload(path)
        tab.select("class_column", "group")
        tab.click("See the segments")
        first_name(tab).fill("Tea people")
        with tab.rerun():
            first_name(tab).press("Enter")
        tab.page.reload()
        assert first_name(tab.settled()).input_value() == "Tea people"
        link, runs = tab.page.url, tab.page.evaluate("finishedRuns")

    with dashboard_server(**same):
        tab.settled(runs).type("card-1", "Coffee people")
        assert first_name(tab.new_tab().open("clusters")).input_value() == "Tea people"
        assert tab.part("card-1").locator("input").input_value() == "Coffee people"
        [cookie] = [each for each in tab.context.cookies() if each["name"] == "rock_browser"]
        assert cookie["value"] not in link

        other = Dashboard(browser, address).without_plots().open(link.removeprefix(f"{address}/"))
        assert "belongs to another browser" in other.text()
        assert "survey" not in other.page.inner_text("body")
        other.context.close()

        with tab.rerun():
            tab.part("studies").get_by_role("button", name="Edit").click()
        downloaded = rock.load_study(tab.download("Download"))
        assert (downloaded.names[0], downloaded.dataset.classes.name) == ("Tea people", "group")
        tab.open("data")  # The menu closes as the file arrives.
        with tab.rerun():
            tab.part("studies").get_by_role("button", name="Edit").click()
        tab.page.get_by_text("Delete", exact=True).click()
        with tab.rerun():
            tab.page.get_by_role("button", name="Delete for good").click()
        assert "survey" not in tab.page.inner_text("body")
        assert not list(same["studies"].rglob("study.json"))
        tab.context.close()


@pytest.mark.slow
def test_a_fresh_server_stays_on_loopback_and_its_link_brings_studies_back(browser, tmp_path):
    (path := tmp_path / "survey.csv").write_bytes(SURVEY)
    with dashboard_server(stdout=subprocess.PIPE, text=True) as (address, process):
        link = next(line.strip() for line in process.stdout if "token=" in line)
        query = link.removeprefix(f"{address}/")
        sockets = psutil.Process(process.pid).net_connections()
        assert [each.laddr.ip for each in sockets if each.status == "LISTEN"] == ["127.0.0.1"]
        tab, asked = Dashboard(browser, address), []
        tab.page.on("request", lambda request: asked.append(request.url))
        for name in reversed(PAGES):
            tab.open(name).without_plots()  # The first has shown what plots ask for.
            assert tab.page.title() == f"{PAGES[name][0]} · ROCK"
            assert tab.page.get_by_text("Page not found").count() == 0
        assert [url for url in asked if url.startswith("http") and not url.startswith(address)] == []

        tab.open("data").upload(path)
        assert "survey.csv" in tab.open(f"data{query}").part("studies").inner_text()
        assert re.fullmatch(r".*/data\?study=\w+", tab.page.url)

        tab.forget()
        tab.address = address.replace("127.0.0.1", "localhost")
        assert "survey" not in tab.without_plots().open("data").page.inner_text("body")
        tab.open(query)
        assert "token" not in tab.page.url
        assert "survey.csv" in tab.open("data").part("studies").inner_text()
        tab.context.close()


@pytest.mark.slow
def test_from_the_first_lesson_to_the_handout(dashboard):
    dashboard.without_plots().open("learn")
    assert "In both: {1, 2}" in dashboard.text()
    dashboard.click("Next")
    assert dashboard.figures("neighbour-figures")["Pairs of neighbours"] == "42 of 91"
    dashboard.click("Next")
    assert "126 and 127 have 5 links" in dashboard.text()
    dashboard.select("second-basket", "123")
    assert "126 and 123 have 3 links: their common neighbours are 124, 125, 127." in dashboard.text()

    dashboard.click("Next")
    dashboard.click("Next")
    merges = dashboard.part("rock-merges")
    dashboard.click("Play")
    expect(merges).to_contain_text(re.compile("merge [2-9] of 13"))
    dashboard.click("Pause")
    # The timer runs the page too, and such a run can pass for the click's own.
    expect(dashboard.page.get_by_role("button", name="Play")).to_be_visible()
    for button, merge in (("Start", 0), ("Forward", 1)):
        dashboard.settled().click(button)
        expect(merges).to_contain_text(f"merge {merge} of 13")
    dashboard.settled()
    assert "123 and 124 have 5 links" in merges.inner_text() and "4.26" in merges.inner_text()

    open_lesson(dashboard, "Purity")
    dashboard.nudge("set-purity-theta", 3)
    figures = dashboard.figures("purity-result")
    assert (figures["Purity"], figures["Clusters"]) == ("1.000", "286")
    open_lesson(dashboard, "Merges")
    assert "merge 1 of 13" in merges.inner_text()

    handout = dashboard.download("Worked example").read_text(encoding="utf-8")
    assert "14 baskets, theta 0.5" in handout and "<td>4.256</td>" in handout and "<td>12 + 2</td>" in handout

    dashboard.click("Your own")
    dashboard.page.get_by_role("button", name="Type").click()
    dashboard.page.get_by_role("textbox").fill(
        "A = {$5 to $9, <b>tea</b>}\n<b>tea</b>, $5 to $9\n<b>tea</b>\nsoap"
    )
    with dashboard.rerun():
        dashboard.page.get_by_role("button", name="Use these").click()
    expect(dashboard.part("lesson")).to_contain_text("A = {$5 to $9, <b>tea</b>}")
    dashboard.page.keyboard.press("Escape")
    table = pd.read_csv(dashboard.download("Merges as CSV"))
    assert table.loc[table["Method"] == "ROCK", "Links"].tolist() == [1, 2]

    open_lesson(dashboard, "Links")
    dashboard.page.reload()
    expect(dashboard.settled().part("lesson")).to_contain_text("A = {$5 to $9, <b>tea</b>}")
    dashboard.click("Previous")
    for title in ("Links count common neighbours", "Merge the best-linked", "Purity alone misleads"):
        dashboard.page.go_back()
        expect(dashboard.page.locator("h1")).to_contain_text(title)
        dashboard.settled()


@pytest.mark.slow
def test_a_sweep_cell_opens_its_run_and_back_leaves_the_page_and_long_work_stops(dashboard):
    dashboard.open("sweep?data=votes&theta=0.73&k=2")
    expect(dashboard.page.get_by_text("Open the best")).to_be_visible()
    dashboard.click("Pin this run")
    dashboard.part("sweep-map").scroll_into_view_if_needed()
    area = dashboard.part("sweep-map").locator(".nsewdrag").bounding_box()
    theta_05, k_2 = area["x"] + area["width"] * 8.5 / 17, area["y"] + area["height"] * 10.5 / 11
    dashboard.page.mouse.move(theta_05, k_2)
    expect(dashboard.page.get_by_text("theta 0.5, k 2")).to_be_visible()
    with dashboard.rerun():
        dashboard.page.mouse.click(theta_05, k_2)
    assert sizes(dashboard) == [227, 202]
    dashboard.click("Pin this run")
    assert dashboard.counts("cross-table")["Total"] == [227, 202, 6, 435]
    assert len(pd.read_csv(dashboard.download("Download the sweep"))) == 17 * 11
    dashboard.page.reload()
    assert sizes(dashboard.settled()) == [227, 202]

    dashboard.without_plots().go_to("Compare")
    dashboard.type("k", 3)
    dashboard.type("k", 4)
    dashboard.page.go_back()
    expect(dashboard.page.locator("h1")).to_contain_text("Sweep")
    expect(dashboard.part("result-rock")).to_contain_text("k 4")

    dashboard.page.goto(f"{dashboard.address}/sweep?data=mushroom&theta=0.8&k=20")
    dashboard.stop("theta")
    expect(dashboard.page.get_by_role("button", name="Run again")).to_be_visible()
    assert len(sizes(dashboard)) == 21


@pytest.mark.slow
def test_a_refusal_changes_nothing_and_users_text_stays_text(dashboard, tmp_path):
    def saved():
        return json.loads(dashboard.download("Save the settings").read_bytes())

    (tmp_path / "kept.csv").write_bytes(SURVEY)
    dashboard.without_plots().open("data").upload(tmp_path / "kept.csv")
    open_section(dashboard, "Saved settings")
    before = saved()
    (tmp_path / "empty.csv").touch()
    dashboard.upload(tmp_path / "empty.csv")
    dashboard.click("Dismiss")
    open_section(dashboard, "Roles, scales and values")
    dashboard.select("column", "pet")
    open_section(dashboard, "Saved settings")
    assert saved() == before

    set_role(dashboard, 1, "weight")
    expect(dashboard.page.get_by_text("Nothing was changed")).to_be_in_viewport()
    set_role(dashboard, 2, "held back")
    assert "held back 1" in dashboard.text()

    table = pd.DataFrame({f"{name}?": AWKWARD * 8 for name in AWKWARD})
    table.to_csv(path := tmp_path / "$a$ __b__.csv", index=False)
    dashboard.context.clear_cookies(name="no_plots")
    dashboard.open("compare?data=figure-1").upload(path)
    dashboard.select("class_column", f"{AWKWARD[0]}?")
    dashboard.type("k", 5)
    assert set(AWKWARD) <= set(dashboard.part("result-rock").locator("thead th").all_inner_texts())
    expect(dashboard.part("compare-sizes-0").locator(".legendtext")).to_have_text(sorted(AWKWARD))
    (tmp_path / "![x](x.png) $1$.csv").write_bytes(b"")
    dashboard.upload(tmp_path / "![x](x.png) $1$.csv")
    assert "![x](x.png) $1$.csv" in dashboard.text()
    assert dashboard.page.get_by_test_id("stMain").locator("img, .katex, a[href*=example]").count() == 0
