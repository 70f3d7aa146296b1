"""Files are uploaded, understood, corrected and clustered in the browser."""

import json
from contextlib import suppress

import pytest
from playwright.sync_api import TimeoutError as Timeout
from playwright.sync_api import expect

from tests.reading.samples import baskets, csv, survey, text, walks, workbook


@pytest.fixture(scope="module")
def tab(tabs):
    """One visitor for all these tests, since loading the page takes longer than any of them."""
    visitor = tabs("first").without_plots().open("data")
    yield visitor
    visitor.forget()


@pytest.fixture
def dashboard(tab):
    if not tab.part("reading").count():
        tab.go_to("Data")
    return tab


@pytest.fixture
def upload(dashboard, tmp_path):
    def upload(name, data, key="upload", shows=None):
        (tmp_path / name).write_bytes(data)
        dashboard.upload(tmp_path / name, key)
        expect(dashboard.page.locator("body")).to_contain_text(shows or f"{name} was read as")
        return dashboard.part("reading").inner_text()

    return upload


def unfold(dashboard, title):
    heading = dashboard.page.locator("details > summary", has_text=title)
    if not heading.evaluate("summary => summary.parentElement.open"):
        heading.click()


def clustered_rows(dashboard):
    dashboard.go_to("Compare")
    return dashboard.counts("result-rock")["Total"][-1]


def test_a_survey_export(dashboard, upload):
    header, *body = survey()
    header[1] = "**$5** ![x](y.png)"
    export = [["Spring survey"], [], header, [f"Your {name}?" for name in survey()[0]], *body, ["R99", "RED"]]
    told = upload("wave_1.csv", text(export, ";").encode("cp1252"))
    for fact in (
        "a table, 41 rows, 18 distinct items",
        "above the data",
        "header takes 2 lines",
        "![x](y.png)",
    ):
        assert fact in told
    assert dashboard.page.get_by_test_id("stMain").locator("img").count() == 0

    unfold(dashboard, "Roles, scales and values")
    dashboard.select("column", "price: Your price?")
    dashboard.type("column-bins", 2)
    dashboard.select("column", "owner: Your owner?")
    dashboard.select("column-role", "class")
    assert "13 distinct items" in dashboard.text()

    unfold(dashboard, "Saved settings")
    saved = dashboard.download("Save the settings").read_bytes()
    assert json.loads(saved)["class_column"] == "owner"
    assert "18 distinct items" in upload("wave_2.csv", csv([header, *body[:30]]))
    upload("saved.json", saved, "settings-file", shows="a table, 30 rows, 13 distinct items")
    upload("cut.json", saved[:50], "settings-file", shows="The settings are damaged")
    assert clustered_rows(dashboard) == 30


def test_a_basket_file(dashboard, upload):
    assert "baskets, 60 rows, 12 distinct items" in upload("till.txt", csv(baskets()))
    assert clustered_rows(dashboard) == 60


def test_a_workbook(dashboard, upload):
    told = upload("book.xlsx", workbook(Cover=[["About"]], Spring=survey(), Autumn=survey(25)))
    assert "40 rows" in told
    assert "also has “Cover” and “Autumn”" in told
    unfold(dashboard, "Change how the file is read")
    dashboard.select("read-sheet", "Autumn")
    assert clustered_rows(dashboard) == 25


def test_an_unclear_reading_is_corrected_and_classes_are_joined(dashboard, upload):
    upload("lines.csv", csv([list("abc"), *[list("xpk"), list("yqk"), list("xql"), list("zpm")] * 3]))
    unfold(dashboard, "Change how the file is read")
    dashboard.select("read-layout", "Order lines")
    assert "not plain which" in dashboard.text()
    dashboard.select("read-order_column", "c")
    dashboard.select("read-item_column", "b")
    assert "order lines, 3 rows, 2 distinct items" in dashboard.text()

    upload("prices.csv", csv([["day", *"abcde"], *([day, *prices] for day, prices in enumerate(walks()))]))
    unfold(dashboard, "Classes from a second file")
    sectors = b"name,sector\na,Oil\nb,Oil\nc,Tech\nd,Tech\ne,Oil\n"
    assert "price series, 5 rows" in upload(
        "sectors.csv", sectors, "classes-file", shows="come from “sector”"
    )


def test_pasted_cells_reach_no_other_visitor(dashboard, stranger):
    dashboard.page.get_by_role("button", name="Paste data").click()
    dashboard.part("pasted").locator("textarea").fill(text(survey(12), "\t"))
    with dashboard.rerun():
        dashboard.page.get_by_role("button", name="Read it").click()
    assert "pasted data was read as a table, 12 rows" in dashboard.text()
    assert "435 rows" in stranger.open("data").text()


def test_a_battery_is_ordered_at_once_and_stray_codes_are_blanked(dashboard, upload):
    words = ["nie", "selten", "oft", "-9"]
    rows = [[words[row % 4], words[row // 2 % 3], words[row // 3 % 3]] for row in range(36)]
    assert "Keep them as answers" in upload("de.csv", csv([["F1_1", "F1_2", "F1_3"], *rows]))
    assert "9 distinct items" in dashboard.text()
    unfold(dashboard, "Roles, scales and values")
    for word in words[:3]:
        dashboard.pick("value-order", word)
    dashboard.page.keyboard.press("Escape")
    dashboard.click("Apply to 3 columns")
    assert "Read as scales: “F1”" in dashboard.text()

    unfold(dashboard, "Classes from a second file")
    upload("bad.csv", b"who,team\nx,a\ny,b\n", "classes-file", shows="In the file of classes")
    assert "Could not use" not in dashboard.text()
    dashboard.select("column", "F1_2")
    assert "In the file of classes" not in dashboard.text()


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


def test_a_refusal_changes_nothing_and_neither_does_the_action_after_it(dashboard, upload, tmp_path):
    def saved():
        return json.loads(dashboard.download("Save the settings").read_bytes())

    upload("kept.csv", csv(survey()))
    unfold(dashboard, "Saved settings")
    before = saved()
    (tmp_path / "empty.csv").touch()
    dashboard.upload(tmp_path / "empty.csv")
    dashboard.click("Dismiss")
    unfold(dashboard, "Roles, scales and values")
    dashboard.select("column", "price")
    unfold(dashboard, "Saved settings")
    assert saved() == before

    set_role(dashboard, 1, "weight")
    assert "Nothing was changed" in dashboard.text()
    set_role(dashboard, 2, "held back")
    assert "held back 1" in dashboard.text()
