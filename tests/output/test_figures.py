"""Every export's figures, worked out again with pandas from the labelled rows."""

import io
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from bs4 import BeautifulSoup
from pptx import Presentation

import rock
from rock._base.wording import percent
from rock._cli import main
from tests.output.office import converted

SCALE = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]
QUESTIONS = ["I like to plan ahead", "Prices matter to me", "I try new things", "I shop online"]
NAMES = ["=1+1", "<b>Savers</b> & co", "https://example.org"]


def survey(rows=450):
    rng = np.random.default_rng(0)
    groups = rng.choice(3, rows, p=[0.5, 0.3, 0.2])
    centres = np.array([[0.5, 3.5, 0.5, 2], [3.5, 3.5, 3.5, 0.5], [3.5, 0.5, 0.5, 3.5]])
    scores = np.rint(centres[groups] + rng.normal(0, 0.6, (rows, 4))).clip(0, 4).astype(int)
    table = pd.DataFrame(np.array(SCALE)[scores], columns=QUESTIONS)
    table["region"] = np.array(["north", "=south", "west"])[np.where(rng.random(rows) < 0.6, groups, 0)]
    table["age"] = 25 + 10 * groups + rng.integers(25, size=rows)
    table = table.astype(object).mask(rng.random(table.shape) < 0.04)
    return table.assign(weight=rng.uniform(0.3, 2.5, rows).round(3))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    survey().to_csv(folder / "survey.csv", index=False)
    data = rock.read(folder / "survey.csv", weight="weight", hold_back=["region", "age"])
    run = rock.cluster(data, n_clusters=3).with_names(NAMES)
    for name in ("rows.csv", "rows.xlsx", "rows.sav"):
        run.export(folder / name, probabilities=True)
    run.report(folder / "report.html")
    run.slides(folder / "slides.pptx")
    run.profile().to_pickle(folder / "profile.pickle")
    return folder


@pytest.fixture(scope="module")
def groups(folder):
    """The rows of each cluster by its name, and then everyone's."""
    rows = pd.read_excel(folder / "rows.xlsx", engine="calamine")
    assert rows["cluster"].tolist() == pd.read_csv(folder / "rows.csv")["cluster"].tolist()
    return {name: rows[rows["cluster name"] == name] for name in NAMES} | {"Everyone": rows}


def figure(rows, question, answer):
    """By the words with which an export names it."""
    everyone, rows = rows, rows.dropna(subset=question) if question in rows else rows
    if answer == "Base (unweighted)":
        return len(rows)
    if answer == "Median":
        ordered = rows.sort_values(question)
        return ordered[question][ordered["weight"].cumsum() >= ordered["weight"].sum() / 2].iloc[0]
    if answer.startswith("Mean"):
        values = everyone[question].map(lambda cell: SCALE.index(cell) + 1 if cell in SCALE else cell)
        return np.average(values.dropna(), weights=rows["weight"])
    if rows[question].dtype.kind in "if":
        numbers = [*map(float, re.findall(r"[\d.]+", answer))]
        low, high = (-np.inf, numbers[0] - 1) if answer.startswith("under") else (*numbers, np.inf)[:2]
        return np.average(rows[question].between(low, high), weights=rows["weight"])
    answers = answer.lower().split(": ")[-1].split(" or ")
    return np.average(rows[question].str.lower().isin(answers), weights=rows["weight"])


def share_of_everyone(groups, name):
    return groups[name]["weight"].sum() / groups["Everyone"]["weight"].sum()


@pytest.mark.parametrize("source", ["workbook", "library"])
def test_the_profile(source, folder, groups):
    if source == "library":
        table = pd.read_pickle(folder / "profile.pickle")
    else:
        table = pd.read_excel(folder / "rows.xlsx", "Profile", engine="calamine").dropna(subset="Answer")
    assert table.iloc[1][NAMES].tolist() == pytest.approx([share_of_everyone(groups, name) for name in NAMES])
    lines = table[(table["Question"] != "Size") & ~table["Answer"].str.match("up to|over")]
    assert len(lines) > 40
    for _, line in lines.iterrows():
        expected = [figure(rows, line["Question"], line["Answer"]) for rows in groups.values()]
        assert line[list(groups)].tolist() == pytest.approx(expected), line


def test_the_workbooks_older_sheets(folder, groups):
    book = pd.read_excel(folder / "rows.xlsx", None, engine="calamine")
    assert book["Clusters"]["Rows"].tolist() == [len(groups[name]) for name in NAMES]
    assert book["Clusters"]["Share"].tolist() == pytest.approx([share_of_everyone(groups, n) for n in NAMES])
    for _, line in book["Values"].iterrows():
        question, answer = line["Value"].split(" = ")
        expected = [figure(groups[name], question, answer) for name in (line["cluster name"], "Everyone")]
        assert [line["Share"], line["Everyone"]] == pytest.approx(expected)


def test_the_report(folder, groups):
    page, checked = BeautifulSoup((folder / "report.html").read_text("utf-8"), "html.parser"), 0
    for body in page.select("#who tbody, #formed tbody"):
        for line in body.select("tr:not(.question)"):
            answer, *cells = (cell.text.rstrip("\xa0▲▼") for cell in line.select("td"))
            for cell, rows in zip(cells, groups.values(), strict=True):
                expected, checked = figure(rows, body.th.text, answer), checked + 1
                assert cell == percent(expected) if "%" in cell else abs(float(cell) - expected) < 0.051
    assert checked > 60
    assert "▲" in page.select_one("#who tbody").text
    assert not any("▲" in cell.text for cell in page.select("#formed td"))
    assert "merged" not in " ".join(heading.text for heading in page.select("h2"))


def charts(path):
    slides = Presentation(path).slides
    return {one.name: shape.chart for one in slides for shape in one.shapes if shape.has_chart}


def test_the_slides(folder, groups):
    drawn = charts(folder / "slides.pptx")
    sizes = drawn["glance"].plots[0]
    assert list(sizes.categories) == NAMES
    assert sizes.series[0].values == pytest.approx([share_of_everyone(groups, name) for name in NAMES])
    for question in ("region", "age"):
        for series in drawn[f"who-{question}"].plots[0].series:
            assert series.values == pytest.approx(
                [figure(rows, question, series.name) for rows in groups.values()]
            )


def test_users_text_stays_text_in_the_workbooks_behind_charts(folder):
    cells = []
    for chart in charts(folder / "slides.pptx").values():
        sheet = openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob))["Sheet1"]
        cells += [cell for line in sheet.iter_rows() for cell in line]
        assert sheet["B2"].value == pytest.approx(chart.plots[0].series[0].values[0])
    assert "=south" in [cell.value for cell in cells]
    assert [cell.value for cell in cells if cell.data_type == "f" or cell.hyperlink] == []


@pytest.mark.slow
def test_libreoffice_opens_every_slide(folder):
    with zipfile.ZipFile(converted(folder / "slides.pptx", "odp")) as file:
        content = file.read("content.xml").decode()
    assert content.count("<draw:page ") == len(Presentation(folder / "slides.pptx").slides)
    assert content.count("<draw:object ") == len(charts(folder / "slides.pptx")) == 7


def test_the_spss_file_of_a_csv_has_codes_in_the_order_of_the_scale(folder, groups):
    table, about = pyreadstat.read_sav(folder / "rows.sav")
    rows = groups["Everyone"]
    assert about.column_labels[:4] == QUESTIONS
    assert list(about.variable_value_labels["I_shop_online"].values()) == SCALE
    assert table["I_shop_online"].equals(
        rows["I shop online"].map(dict(zip(SCALE, np.arange(1.0, 6), strict=True)))
    )
    assert (
        table["cluster"].map(about.variable_value_labels["cluster"]).tolist() == rows["cluster name"].tolist()
    )
    assert table["weight"].tolist() == rows["weight"].tolist()
    assert table.filter(like="probability").to_numpy().argmax(axis=1).tolist() == rows["cluster"].tolist()


def test_an_spss_file_comes_back_with_its_codes_and_labels(tmp_path):
    codes = pd.DataFrame({f"Q{j}": np.tile([10.0, 10, 30, 30, 30, 99], 6) for j in range(3)}).assign(
        cluster=1.0
    )
    options = {
        "column_labels": ["One", "Two", "Three", "An earlier one"],
        "variable_value_labels": {name: {10: "Low", 20: "Mid", 30: "High", 99: "Refused"} for name in codes},
        "missing_ranges": {"Q0": [99]},
        "variable_measure": dict.fromkeys(codes, "ordinal"),
    }
    pyreadstat.write_sav(codes, tmp_path / "in.sav", **options)
    assert main(["cluster", str(tmp_path / "in.sav"), "-k", "2", "-o", str(tmp_path / "out.sav")]) == 0
    table, about = pyreadstat.read_sav(tmp_path / "out.sav", user_missing=True)
    assert table.iloc[:, :4].equals(codes.rename(columns={"cluster": "cluster_original"}))
    assert about.column_labels == [*options["column_labels"], "Cluster"]
    assert about.variable_value_labels["Q1"] == options["variable_value_labels"]["Q1"]
    assert (about.missing_ranges, about.variable_measure["Q2"]) == ({"Q0": [{"lo": 99, "hi": 99}]}, "ordinal")
    assert table["cluster"][0] != table["cluster"][2]


def test_names_that_spss_forbids_are_made_valid_and_kept_as_labels(tmp_path):
    names = ["1st choice?", "with", "Größe", "größe", "x" * 80, "x" * 80 + "y", "zip"]
    table = pd.DataFrame([["a", "b", "c", "d", "é" * 70, "f", "007"], [*"ghijkl", "7"]] * 6, columns=names)
    rock.cluster(rock.read(table), "kmeans").export(tmp_path / "out.sav")
    back, about = pyreadstat.read_sav(tmp_path / "out.sav", apply_value_formats=True)
    assert about.column_labels[:-1] == names
    assert back.iloc[:, :-1].to_numpy().tolist() == table.to_numpy().tolist()


@pytest.mark.slow
def test_the_command_line_writes_slides_and_a_typing_tool(folder, monkeypatch, capsys):
    monkeypatch.chdir(folder)
    options = (
        "-k 3 --hold-back age --slides s.pptx --typing-tool t.xlsx --questions 2 -o r.csv --probabilities"
    )
    assert main(["cluster", "survey.csv", *options.split()]) == 0
    assert "asks 2 questions" in capsys.readouterr().err
    assert "who-age" in charts("s.pptx")
    assert openpyxl.load_workbook("t.xlsx", read_only=True).sheetnames[0] == "One person"
    assert pd.read_csv("r.csv").filter(like="probability").shape[1] == 3


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--questions 3", "--typing-tool"),
        ("--probabilities", "-o"),
        ("--theta 0.3 --probabilities -o x.csv", "(--refine)"),
        ("-o x.dta", ".sav"),
    ],
)
def test_an_export_that_cannot_be_made_is_refused(options, said, folder, monkeypatch, capsys):
    monkeypatch.chdir(folder)
    assert main(["cluster", "survey.csv", *options.split()]) == 2
    assert said in capsys.readouterr().err
    assert not list(folder.glob("x.*"))
