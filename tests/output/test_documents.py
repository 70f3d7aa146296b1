import io
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from bs4 import BeautifulSoup
from pptx import Presentation

import rock
from rock._analysis import comparison
from rock._analysis.verdict import verdict
from rock._cli import main
from rock._export.report import report_html
from rock._export.workbook import check_fits, workbook_bytes
from tests.explain.runs import SHOP, of_kind, run_of, slow

SCRIPT, RICH_TEXT = "</script><img src=x onerror=alert(1)>", "<r>a&b</r>"


def sheets(content):
    return pd.read_excel(io.BytesIO(content), sheet_name=None, engine="calamine")


def page_of(report):
    return BeautifulSoup(report, "html.parser")


def portraits(page):
    return [section.h2.contents[0] for section in page.select("section[id^=cluster]")]


@pytest.fixture(scope="module")
def awkward():
    half = {
        SCRIPT: [SCRIPT, "=1+1"],
        "=code": ["007", "7"],
        "Share": ["-5", "12.5"],
        "x": [RICH_TEXT, "{=A1}"],
    }
    table = pd.DataFrame(half).loc[[0] * 4 + [1] * 3].assign(kind=lambda table: table[SCRIPT])
    data = rock.read(table.to_csv(index=False).encode(), name="<b>.csv", class_column="kind", header=True)
    return run_of(data, n_clusters=2, theta=0.5)


def test_the_workbook_holds_the_rows_and_the_tables():
    run = of_kind("paper")
    book = sheets(workbook_bytes(run.with_names(["Left", "Right"]).solution))
    assert list(book) == [
        *("Rows", "Clusters", "Values", "Frequent values", "Held back"),
        *("Classes", "Attributes", "Typical rows", "About", "Profile", "Crosstabs"),
    ]
    assert book["Rows"]["cluster"].tolist() == run.labels.tolist()
    assert book["Classes"].to_numpy().tolist()[:2] == [[0, "Left", 201, 5], [1, "Right", 22, 144]]
    for title in ("Clusters", "Values", "Frequent values", "Held back", "Typical rows"):
        assert set(book[title]["cluster name"]) == {"Left", "Right", "Outliers"}
    about = book["About"].set_index("Topic")["Detail"]
    assert "theta 0.73" in about["Settings"]
    assert about["Verdict"] == " ".join(verdict(run.solution).sentences)


def test_no_cell_of_a_workbook_is_a_formula_and_codes_stay_text(awkward):
    book = openpyxl.load_workbook(
        io.BytesIO(workbook_bytes(awkward.with_names(["=2+2", RICH_TEXT]).solution))
    )
    assert {cell.data_type for sheet in book for line in sheet.iter_rows() for cell in line} == {"s", "n"}
    lines = list(book["Rows"].values)
    assert lines[0][:2] == (SCRIPT, "=code")
    assert lines[1] == (SCRIPT, "007", -5, RICH_TEXT, SCRIPT, 0, "=2+2")
    assert lines[-1] == ("=1+1", "7", 12.5, "{=A1}", "=1+1", 1, RICH_TEXT)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (lambda: pd.DataFrame({"a": np.zeros(1_048_576, np.int8)}), "1,048,575 rows"),
        (lambda: pd.DataFrame(np.zeros((1, 16_383))), "16,384 columns"),
        (lambda: pd.DataFrame({"a": ["x" * 32_768]}), "32,767 characters"),
    ],
)
def test_what_excel_would_cut_short_is_refused(lines, message):
    data = replace(of_kind("baskets").dataset, original=lines())
    with pytest.raises(rock.RockError, match=f"{message}.*CSV"):
        check_fits(data)


def test_the_last_row_that_fits_is_allowed():
    lines = pd.DataFrame({"a": np.zeros(1_048_575, np.int8)})
    assert check_fits(replace(of_kind("baskets").dataset, original=lines)) is None


def test_the_report_has_verdict_portraits_settings_and_digest():
    run = of_kind("paper")
    page = page_of(report_html(run.with_names(["Left", "Right"]).solution))
    assert verdict(run.solution).meaning in page.find(id="method").text
    assert portraits(page) == ["Left", "Right"]
    assert all(text in page.select_one("#cluster0 li").text.lower() for text in ("democrat", "98%", "61%"))
    assert all(
        text in page.text for text in ("theta 0.73", run.dataset.digest, "435 rows, 32 distinct items")
    )
    assert not page.select("script, [src], link, [href]")


@pytest.mark.slow
def test_checks_that_were_run_reach_the_report():
    votes = rock.datasets.load("votes")
    run = rock.cluster(votes, n_clusters=2)
    found = comparison.second_opinions(run.solution, [rock.cluster(votes, "kmeans").solution])
    assert "Other methods agree" not in report_html(run.solution)
    said = BeautifulSoup(report_html(run.solution, None, found), "html.parser").find(id="method").text
    assert "k-means finds much the same clusters. Stable under resampling: 2 of 2 clusters." in said


def test_users_text_stays_text_in_the_report(awkward, tmp_path):
    awkward.with_names([SCRIPT, "{{ 7 * 7 }}"]).report(tmp_path / "r.html", title=SCRIPT)
    page = page_of((tmp_path / "r.html").read_text("utf-8"))
    assert not page.select("script, img")
    assert page.h1.text == SCRIPT and "<b>.csv" in page.find(id="method").text
    assert portraits(page) == [SCRIPT, "{{ 7 * 7 }}"]


@pytest.mark.parametrize(
    "kind", ["no clusters", "order lines", *slow("one cluster", "automatic", "projected", "series")]
)
def test_any_run_can_be_handed_over(kind, tmp_path):
    run = of_kind(kind)
    book, groups = sheets(workbook_bytes(run.solution)), len(np.unique(run.labels))
    assert (len(book["Rows"]), len(book["Clusters"])) == (len(run.dataset.original), groups)
    assert book["Clusters"]["Rows"].sum() == len(run.labels)
    assert len(page_of(report_html(run.solution)).select("#glance tr")) == groups + 1
    run.slides(tmp_path / "s.pptx")
    assert Presentation(tmp_path / "s.pptx").slides[1].name == "glance"


@pytest.mark.slow
def test_the_command_line_writes_both(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shop.csv").write_bytes(SHOP)
    options = "--theta 0.3 --min-cluster-size 2 --no-header -o out.xlsx --report out.html"
    assert main(["cluster", "shop.csv", *options.split()]) == 0
    assert sheets((tmp_path / "out.xlsx").read_bytes())["Clusters"]["Rows"].tolist() == [5, 4, 1]
    assert portraits(page_of((tmp_path / "out.html").read_text("utf-8")))[0] == "Milk"  # Bread is rare.


def two_groups(**columns):
    return pd.DataFrame({f"q{j}": ["a", "b"] * 30 for j in range(3)} | columns)


def test_numbers_with_decimal_commas_are_exported_as_they_were_read(tmp_path):
    incomes, weights = range(1001, 1061), np.arange(60) + 0.5
    table = two_groups(
        income=[f"1.{n - 1000:03}" for n in incomes], w=weights, tried=["1,2", "2", "1,3"] * 20
    )
    content = table.to_csv(sep=";", decimal=",", index=False).encode()
    data = rock.read(content, weight="w", hold_back=["income"], columns={"tried": "multi-select"})
    assert data.held_back_numbers["income"].tolist() == list(incomes)
    run = run_of(data, "ward", n_clusters=2)
    run.export(tmp_path / "rows.sav")
    workbook = openpyxl.load_workbook(io.BytesIO(workbook_bytes(run.solution)))["Rows"]
    names, *lines = workbook.values
    for rows in (pd.DataFrame(lines, columns=names), pyreadstat.read_sav(tmp_path / "rows.sav")[0]):
        assert rows["income"].tolist() == list(incomes)
        assert rows["w"].tolist() == weights.tolist()
        assert rows["tried"].tolist() == table["tried"].tolist()


def test_the_workbook_gives_a_warning_once():
    table = pd.DataFrame(np.random.default_rng(0).choice(list("wxyz"), (200, 5)), columns=list("abcde"))
    data = rock.read(table.assign(again=table["a"] + "!"), use=["a", "again"])
    [warning] = (run := run_of(data, "ward", n_clusters=2)).warnings
    assert " ".join(sheets(workbook_bytes(run.solution))["About"]["Detail"]).count(warning) == 1


def test_slides_pass_over_a_column_that_only_rows_of_no_weight_answered(tmp_path):
    table = two_groups(w=[0] * 6 + [1.5] * 54, rare=["p", "q"] * 3 + [None] * 54, region=list("uvw") * 20)
    run = run_of(rock.read(table, weight="w", hold_back=["rare", "region"]), "ward", n_clusters=2)
    run.slides(path := tmp_path / "slides.pptx")
    assert [one.name for one in Presentation(path).slides if one.name.startswith("who")] == ["who-region"]
