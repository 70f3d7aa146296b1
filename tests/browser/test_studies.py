import rock
from tests.browser.driver import Dashboard, dashboard_server, free_port
from tests.studies.samples import SURVEY


def first_name(tab):
    return tab.page.locator("[class*='st-key-name-0-'] input")


def test_work_outlasts_a_reload_and_a_killed_server_and_stays_private(browser, tmp_path):
    (path := tmp_path / "survey.csv").write_bytes(SURVEY)
    same = {"port": free_port(), "studies": tmp_path / "studies"}
    with dashboard_server(**same) as (address, _):
        tab = Dashboard(browser, address).without_plots().open("compare?data=figure-1")
        tab.upload(path)
        tab.select("class_column", "group")
        tab.click("Show the clusters")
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
