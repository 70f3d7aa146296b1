"""Long work shows the bar, and Stop ends it and leaves the page usable."""

import sys

import pytest
from playwright.sync_api import expect
from pptx import Presentation

from tests.browser.driver import Dashboard, dashboard_server
from tests.studies.samples import questionnaire

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]

# Each piece of work lasts while a file of its name exists. One that is ended meanwhile removes the file.
SLOW_SERVER = """
import pathlib, sys, time
from rock._base.progress import report
from rock._cli import main
from rock._export import files
from rock._study import cache, study
from rock._ui.clusters_page import profile

def slow(owner, name, reports=True):
    quick, brake = getattr(owner, name), pathlib.Path(sys.argv[1], name)
    def slowly(*arguments, **named):
        try:
            while brake.exists():
                time.sleep(0.05)
                if reports:
                    report("Braking", 0.5)
        finally:
            brake.unlink(missing_ok=True)
        return quick(*arguments, **named)
    setattr(owner, name, slowly)

slow(study.Source, "read"), slow(cache, "fit"), slow(files, "slides_bytes")
slow(profile, "profile_of", reports=False)
main(sys.argv[2:])
"""


@pytest.fixture(scope="module")
def brakes(tmp_path_factory):
    return tmp_path_factory.mktemp("brakes")


@pytest.fixture(scope="module")
def server(browser, brakes):
    with dashboard_server((sys.executable, "-c", SLOW_SERVER, str(brakes))) as (address, _):
        yield address


def stop(dashboard: Dashboard, brake):
    dashboard.stop("Braking")
    dashboard.page.wait_for_timeout(500)
    assert not brake.exists(), "the work goes on, or was begun again"
    expect(dashboard.part("progress")).to_be_hidden()


def test_an_upload_and_its_clustering_stop(dashboard, brakes, tmp_path):
    def upload():
        dashboard.part("upload").locator("input[type=file]").set_input_files(path)

    (path := tmp_path / "survey.csv").write_bytes(questionnaire())
    before = dashboard.without_plots().open("compare").counts("result-rock")
    expect(dashboard.part("progress")).to_be_hidden()
    (brakes / "read").touch()
    upload()
    stop(dashboard, brakes / "read")
    expect(dashboard.page.get_by_test_id("stToast")).to_contain_text("survey.csv")
    assert dashboard.counts("result-rock") == before

    (brakes / "fit").touch()
    upload()
    stop(dashboard, brakes / "fit")
    dashboard.go_to("Clusters")
    expect(dashboard.part("card-0")).to_have_count(0)
    dashboard.click("Run again")
    expect(dashboard.part("card-0")).to_be_visible()

    (brakes / "read").touch()
    dashboard.page.reload()
    stop(dashboard, brakes / "read")
    expect(dashboard.part("studies")).to_contain_text("survey.csv")


def test_work_that_reports_nothing_stops_and_leaves_the_other_tabs(dashboard, brakes):
    dashboard.without_plots().open("clusters")
    (brakes / "profile_of").touch()
    dashboard.page.get_by_role("tab", name="Profile").click()
    dashboard.stop("")
    (brakes / "profile_of").unlink()
    expect(dashboard.page.locator(".rock-profile")).to_have_count(0)
    dashboard.type("k", 3)
    expect(dashboard.page.locator(".rock-profile")).to_be_visible()


def test_a_download_stops_and_the_next_has_the_title_that_was_just_typed(dashboard, brakes):
    page = dashboard.without_plots().open("clusters?tab=Hand+over").page
    slides, started = page.get_by_role("button", name="Slides"), []
    page.on("download", lambda download: started.append(download))
    (brakes / "slides_bytes").touch()
    slides.click()
    stop(dashboard, brakes / "slides_bytes")
    assert not started
    dashboard.part("brief-title").locator("input").fill("Two parties")
    assert Presentation(dashboard.download("Slides")).slides[0].shapes.title.text == "Two parties"
