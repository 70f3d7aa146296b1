"""An analyst's jobs, from upload to the downloaded results."""

import csv
import json
import re

import pandas as pd
import pytest
from playwright.sync_api import expect
from pptx import Presentation
from pptx.util import Inches

from rock._cli import main
from rock._model.file import parse_model
from tests.browser.driver import Dashboard
from tests.output.office import template
from tests.studies.samples import questionnaire

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]

NAME = "Cut back <b>$5 to $9</b>"


def cluster_upload(dashboard: Dashboard, path, rows, k, class_column=None):
    dashboard.open("compare").upload(path)
    expect(dashboard.part("result-rival")).to_contain_text(f"{rows:,}")
    if class_column:
        dashboard.select("class_column", class_column)
    dashboard.type("k", k)
    sizes = [counts[-1] for name, counts in dashboard.counts("result-rock").items() if "Cluster" in name]
    dashboard.click("Describe and export these clusters")
    assert len(sizes) == k
    return sizes


def open_tab(dashboard, title):
    with dashboard.rerun():
        dashboard.page.get_by_role("tab", name=title, exact=True).click()


def unfold(dashboard, title):
    with dashboard.rerun():
        dashboard.page.get_by_text(title).click()


def open_report(dashboard, path):
    """Offline, in a tab of its own."""
    page, requests = dashboard.context.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: requests.append(str(error)))
    page.goto(path.as_uri())
    assert requests == [path.as_uri()]
    return page


def tab_to(dashboard, name):
    """By the keyboard alone: Tab until it has the focus."""
    has_focus = "name => document.querySelector(':is(button, [role=tab]):focus')?.innerText.endsWith(name)"
    for _ in range(60):
        if dashboard.page.evaluate(has_focus, name):
            return
        dashboard.page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {name}")


def test_a_file_becomes_a_report_in_six_steps_by_keyboard(dashboard, tmp_path):
    (path := tmp_path / "survey.csv").write_bytes(questionnaire())
    page = dashboard.without_plots().open("compare").page
    with page.expect_file_chooser() as chooser:
        tab_to(dashboard, "Upload")
        page.keyboard.press("Enter")
    with dashboard.rerun():
        chooser.value.set_files(path)
    for name in ("Choose the basis", "Form them from the batteries only", "Next: see the segments"):
        tab_to(dashboard, name)
        with dashboard.rerun():
            page.keyboard.press("Enter")
    for name, key in (("Overview", "End"), ("More", "ArrowLeft")):
        tab_to(dashboard, name)  # Streamlit can disable a tab while it redraws, which drops the focus.
        with dashboard.rerun():
            page.keyboard.press(key)
    tab_to(dashboard, "Report")
    with page.expect_download() as started:
        page.keyboard.press("Enter")
    assert "Held back" in started.value.path().read_text(encoding="utf-8")


def test_segment_a_survey_and_explain_it_to_a_manager(dashboard, shared, tmp_path):
    survey = shared / "files" / "gss_spending.csv"
    sizes = cluster_upload(dashboard.without_plots(), survey, 2348, 3, "party")
    expect(dashboard.part("verdict")).to_contain_text("Slices of a continuum")
    on_screen = dashboard.part("card-2").locator("tr:has(td), li").all_inner_texts()
    dashboard.type("card-2", NAME)
    dashboard.go_to("Data")
    dashboard.go_to("Clusters")
    expect(dashboard.part("card-2").locator("input")).to_have_value(NAME)

    open_tab(dashboard, "Hand over")
    rows = pd.read_csv(dashboard.download("Rows as CSV"), dtype=str, keep_default_na=False)
    assert rows.iloc[:, :-2].equals(pd.read_csv(survey, dtype=str, keep_default_na=False))
    assert [(rows["cluster"] == str(number)).sum() for number in range(3)] == sizes
    named = rows["cluster name"] == NAME
    assert named.equals(rows["cluster"] == "2")

    # The manager's note, worked out again from the downloaded rows.
    told = [re.match(r"(\w+): (.+?)\s+(\d+%)\D+(\d+%)", line).groups() for line in on_screen]
    assert len(told) > 3 and told[-1][0] == "Party"
    for column, answer, *shares in told:
        cells = rows[column.lower()].str.lower()
        holds = cells[cells != ""].isin(answer.lower().split(" or "))
        assert shares == [f"{holds[named].mean():.0%}", f"{holds.mean():.0%}"]

    book = pd.read_excel(dashboard.download("Excel workbook"), sheet_name=None, engine="calamine")
    assert book["Clusters"].loc[2, ["cluster name", "Rows"]].tolist() == [NAME, sizes[2]]
    unfold(dashboard, "Saved model: label new rows")
    assert parse_model(dashboard.download("Saved model").read_bytes()).names[2] == NAME
    (report := tmp_path / "report.html").write_bytes(dashboard.download("Report").read_bytes())
    section = open_report(dashboard, report).locator("#cluster2")
    assert section.locator("h2").inner_text().startswith(NAME)
    assert set(section.locator("tr:has(td), li").all_inner_texts()) >= set(on_screen)


def test_the_choices_for_the_slides_outlast_a_reload(dashboard, tmp_path):
    (path := tmp_path / "client.potx").write_bytes(template())
    open_tab(dashboard.without_plots().open("clusters"), "Hand over")
    dashboard.type("brief-title", "Two parties")
    for file, said in ((__file__, "not a PowerPoint file"), (path, "client.potx")):
        dashboard.upload(file, "brief-template")
        expect(dashboard.page.get_by_test_id("stMain")).to_contain_text(said)
    dashboard.select("brief-columns", "crime")
    dashboard.page.reload()
    deck = Presentation(dashboard.settled().download("Slides"))
    assert (deck.slides[0].shapes.title.text, deck.slide_width) == ("Two parties", Inches(10))
    assert [slide.name for slide in deck.slides if slide.name.startswith("who")] == ["who-party", "who-crime"]


def test_segment_shopping_baskets(dashboard, shared, monkeypatch, capsys, tmp_path):
    groceries = shared / "files" / "groceries.csv"
    sizes = cluster_upload(dashboard, groceries, 9835, 8)
    assert min(sizes) > 100 and max(sizes) < 9835 / 2

    open_tab(dashboard, "Map")
    area = dashboard.part("map").locator(".nsewdrag").bounding_box()
    with dashboard.rerun():
        dashboard.page.mouse.move(area["x"] + area["width"] / 2, area["y"] + 30)
        dashboard.page.mouse.down()
        dashboard.page.mouse.move(area["x"] + area["width"] - 30, area["y"] + 300, steps=3)
        dashboard.page.mouse.up()
    expect(dashboard.part("selection")).to_contain_text("rows selected")
    dashboard.click("Why is row")
    row = int(dashboard.part("row-picker").locator("input").first.input_value()) - 1
    reasons = dashboard.part("reasons").inner_text()

    open_tab(dashboard, "Hand over")
    book = pd.read_excel(dashboard.download("Excel workbook"), sheet_name=None, engine="calamine")
    rows, lines = book["Rows"], groceries.read_text().splitlines()
    assert rows["items"].tolist() == lines
    assert f"put it in Cluster {rows['cluster'][row]}" in reasons
    baskets = [{item.strip() for item in line} for line in csv.reader(lines)]
    for _, top in book["Values"].groupby("cluster").head(1).iterrows():
        holds = pd.Series([top["Value"] in basket for basket in baskets])
        assert abs(top["Lift"] - holds[rows["cluster"] == top["cluster"]].mean() / holds.mean()) < 1e-9

    monkeypatch.chdir(tmp_path)
    (tmp_path / groceries.name).write_bytes(groceries.read_bytes())
    unfold(dashboard, "Repeat this result")
    command = dashboard.part("recipe-bash").locator("code").inner_text()
    assert command == "rock cluster groceries.csv -k 8 -o groceries-clusters.csv"
    assert main([*command.split()[1:], "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["sizes"] == sizes
    assert (tmp_path / "groceries-clusters.csv").read_bytes() == dashboard.download(
        "Rows as CSV"
    ).read_bytes()
