"""The link that `rock` prints."""

import re
import subprocess

from tests.browser.driver import Dashboard, dashboard_server
from tests.studies.samples import SURVEY


def test_the_link_brings_studies_back_after_cleared_cookies_and_under_another_name(browser, tmp_path):
    (path := tmp_path / "survey.csv").write_bytes(SURVEY)
    with dashboard_server(stdout=subprocess.PIPE, text=True) as (address, process):
        link = next(line.strip() for line in process.stdout if "token=" in line)
        query = link.removeprefix(f"{address}/")
        tab = Dashboard(browser, address).without_plots().open("data")
        tab.upload(path)
        assert "survey.csv" in tab.open(f"data{query}").part("studies").inner_text()
        assert re.fullmatch(r".*/data\?study=\w+", tab.page.url)

        tab.forget()
        tab.address = address.replace("127.0.0.1", "localhost")
        assert "survey" not in tab.without_plots().open("data").page.inner_text("body")
        tab.open(query)
        assert "token" not in tab.page.url
        assert "survey.csv" in tab.open("data").part("studies").inner_text()
        tab.context.close()
