"""Every figure in every output equals one that is worked out here, from the exported rows."""

import json
import re

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from bs4 import BeautifulSoup
from pptx import Presentation

from rock._cli import main
from tests.guards.generated import AGREEMENT


class Rows:
    """The exported CSV, with each cell as the generator meant it."""

    def __init__(self, study):
        self.text = pd.read_csv(study.folder / "rows.csv", dtype=str, keep_default_na=False)
        self.values = self.text.assign(
            **{name: f(self.text[name]) for name, f in study.case.meanings.items()}
        )
        self.groups = {name: self.values[self.values["cluster name"] == name] for name in study.run.names}
        self.groups["Everyone"] = self.values

    def shares(self):
        return [rows["weight"].sum() / self.values["weight"].sum() for rows in self.groups.values()]

    def figures(self, column, line):
        """For each cluster and everyone, by the words with which the outputs name a line."""
        return [self._figure(rows.dropna(subset=column), column, line) for rows in self.groups.values()]

    def _figure(self, rows, column, line):
        cells, weights = rows[column], rows["weight"]
        if line.startswith("Base"):
            return len(rows)
        if line.startswith("Mean"):
            return np.average(cells, weights=weights)
        if line == "Median":
            order = np.argsort(cells.to_numpy())
            below = weights.iloc[order].cumsum() / weights.sum()
            return cells.iloc[order].iloc[np.searchsorted(below, [0.5 - 1e-9, 0.5 + 1e-9])].mean()
        return np.average(self._holders(cells, column, line), weights=weights)

    def _holders(self, cells, column, line):
        if column.startswith("travel"):
            return cells == (line not in ("0", "No"))
        if column == "region":
            return (
                cells == line
                if line in set(cells) or " " not in line
                else cells.map(self.text[column].value_counts()) < 5
            )
        if column in ("budget", "outlay"):
            low, high = (re.search(rf"{word} (\S+)", line) for word in ("over", "to"))
            low, high = (float(edge[1].replace(",", "")) if edge else np.nan for edge in (low, high))
            return ~(cells <= low) & ~(cells > high)
        answers = line.split(": ")[-1].lower().split(" or ")
        words = [word.lower() for word in AGREEMENT]
        return cells.isin([words.index(one) + 1 if one in words else float(one) for one in answers])


def is_rounded(text, exact):
    """Whether a text shows a number to as many decimals as it has, with a half rounded up."""
    digits = re.sub(r"[^\d.-]", "", text)
    scale = (100 if "%" in text else 1) * 10 ** len(digits.partition(".")[2])
    return int(digits.replace(".", "")) == np.sign(exact) * np.floor(abs(exact) * scale + 0.5 + 1e-7)


def shapes(path, kind):
    """Each slide's chart or table, by the slide's name."""
    found = ((slide, shape) for slide in Presentation(path).slides for shape in slide.shapes)
    return {slide.name: getattr(shape, kind) for slide, shape in found if getattr(shape, f"has_{kind}")}


def spelled_out(label):
    """The column and the answers that a short label stands for."""
    column, answer = re.fullmatch(r"(\w+)[: =]*(.*)", label.split(" (n")[0].lower()).groups()
    if column in (travel := ["bus", "tram", "bike"]):
        column = f"travel_{travel.index(column) + 1}"
    if points := re.fullmatch(r"(\d+)–(\d+)", answer):
        return column, " or ".join(map(str, range(int(points[1]), int(points[2]) + 1)))
    ends = {"agree": "agree or strongly agree", "disagree": "disagree or strongly disagree", "no": "No"}
    return column, ends.get(answer, answer)


@pytest.mark.parametrize("source", ["library", "workbook"])
def test_the_profile_of_a_survey(survey, source):
    rows, table = Rows(survey), survey.run.profile()
    if source == "workbook":
        table = pd.read_excel(
            survey.folder / "rows.xlsx", "Profile", engine="calamine", dtype={"Answer": str}
        )
    assert table.iloc[1][list(rows.groups)].tolist() == pytest.approx(rows.shares())
    lines = table.dropna(subset="Answer").iloc[2:]
    assert set(lines["Column"]) == {*survey.case.meanings, "region"} - {"weight"}
    for _, line in lines.iterrows():
        assert line[list(rows.groups)].tolist() == pytest.approx(
            rows.figures(line["Column"], line["Answer"])
        ), line


def test_the_report_of_a_survey(survey):
    rows, checked = Rows(survey), 0
    page = BeautifulSoup((survey.folder / "report.html").read_text("utf-8"), "html.parser")
    for body in page.select("#who tbody, #formed tbody"):
        for line in body.select("tr:not(.question)"):
            answer, *cells = (cell.text for cell in line.select("td"))
            for cell, exact in zip(cells, rows.figures(body.th.text, answer), strict=True):
                assert is_rounded(cell, exact), (body.th.text, answer, cell, exact)
                checked += 1
    assert checked > 100


def test_the_slides_of_a_survey(survey):
    rows = Rows(survey)
    drawn, tables = (shapes(survey.folder / "slides.pptx", kind) for kind in ("chart", "table"))
    assert drawn["glance"].series[0].values == pytest.approx(rows.shares()[:-1])
    for place in range(len(survey.run.names)):
        _, *lines = ([cell.text for cell in line.cells] for line in tables[f"cluster{place}"].rows)
        for (label, own, everyone), gap in zip(lines, drawn[f"cluster{place}"].series[0].values, strict=True):
            exact = rows.figures(*spelled_out(label))
            assert is_rounded(own, exact[place]) and is_rounded(everyone, exact[-1]), label
            assert gap == pytest.approx(100 * (exact[place] - exact[-1]), abs=1.1)
    for column in ("region", "outlay"):
        for series in drawn[f"who-{column}"].series:
            assert series.values == pytest.approx(rows.figures(column, series.name))


def test_numbers_are_numbers_in_the_workbook_and_in_spss(survey):
    rows = Rows(survey)
    book = pd.read_excel(survey.folder / "rows.xlsx", engine="calamine")
    spss, _ = pyreadstat.read_sav(survey.folder / "rows.sav")
    for table in (book, spss):
        assert table["cluster"].tolist() == survey.run.labels.tolist()
        for column in ("budget", "outlay", "weight"):
            typed = rows.values[column].mask(rows.text[column] == "")
            np.testing.assert_allclose(table[column].mask(typed.isna()).to_numpy(float), typed)
            assert table[column].dtype == float


def test_the_shares_of_labelled_rows(survey, capsys):
    files = [str(survey.folder / name) for name in ("model.json", survey.case.name, "labelled.csv")]
    assert main(["label", *files[:2], "-o", files[2], "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["shares"] == pytest.approx(
        Rows(survey).shares()[:-1], abs=1e-4
    )
    assert pd.read_csv(files[2])["cluster"].tolist() == survey.run.labels.tolist()


def test_money_adds_up_to_what_was_earned(sales):
    customers = pd.read_csv(sales.folder / "rows.csv").set_index("Customer")
    earned = sales.case.earned.groupby(customers["cluster name"]).sum()
    earned["Everyone"] = sales.case.earned.sum()
    np.testing.assert_allclose(customers["spend"], sales.case.earned[customers.index], atol=0.006)
    sheet = pd.read_excel(sales.folder / "rows.xlsx", "Sales", engine="calamine").set_index("cluster name")
    profile = sales.run.profile().set_index("Answer")
    for revenue in (sheet["Revenue"], profile.loc["Revenue", earned.index]):
        np.testing.assert_allclose(revenue[earned.index].to_numpy(float), earned, atol=0.011)

    page = BeautifulSoup((sales.folder / "report.html").read_text("utf-8"), "html.parser")
    in_report = [[cell.text for cell in line.select("th, td")] for line in page.select("#sales tr")]
    table = shapes(sales.folder / "slides.pptx", "table")["sales"]
    on_slide = [[cell.text for cell in line.cells] for line in table.rows]
    for headings, *lines in (in_report, on_slide):
        for line, name in zip(lines, sheet.index, strict=True):
            cells = dict(zip(headings, line, strict=True))
            assert is_rounded(cells["Revenue"], sheet["Revenue"][name])
            assert is_rounded(cells["Share of revenue"], earned[name] / earned["Everyone"])
