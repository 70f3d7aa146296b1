"""The typing tool's workbook and `predict` read an answer alike, and neither tells a rare one."""

import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import rock
from tests.output.office import converted

ROWS = 150
GROUPS = np.arange(ROWS) % 3


def survey():
    rng = np.random.default_rng(5)
    table = pd.DataFrame(
        {
            "saved": [f"{share}%" for share in 1 + 30 * GROUPS + rng.integers(39, size=ROWS)],
            "spent": [f"${sum:,.2f}" for sum in 600 + 900 * GROUPS + rng.uniform(0, 1200, ROWS)],
            "rate": (0.3 * GROUPS + rng.uniform(0, 0.39, ROWS)).round(2).astype(str),
            "tip": np.array(["5%", "10%", "15%"])[GROUPS],
        }
    )
    table.loc[::25, "spent"] = "99999"
    table.loc[[3, 50], "tip"] = ["ask zebediah", "only at quirinal"]
    return table


def tool_of(table, path, **choices):
    columns = {"spent": {"missing": ["99999"]}, "tip": "category"}
    data = rock.read(table.to_csv(index=False).encode(), header=True, columns=columns, **choices)
    run = rock.cluster(data, "ward", n_clusters=3)
    return run, run.typing_tool(path, questions=4)


def as_entered(text):
    """What a spreadsheet stores when this is typed, and the cell's format."""
    if text.endswith("%"):
        return float(text[:-1]) / 100, "0%"
    try:
        return float(text.replace("$", "").replace(",", "")), "General"
    except ValueError:
        return text, "General"


FORMS = {
    "saved": ["27%", "27", "50 %", "59,5%", "100%", "1%", "1", "old"],
    "spent": ["$1,010.00", "2.910,00", "2 900,5", "2,900", "2,9", "3E3", "-$5", "99999.0", "€1.234.567"],
    "rate": [".43", "0,430", "85%", "5%", "9.1e-1"],
}


@pytest.mark.slow
def test_libreoffice_and_predict_agree_on_every_form_of_number(tmp_path):
    run, tool = tool_of(table := survey(), path := tmp_path / "tool.xlsx")
    odd = pd.DataFrame([{name: text} for name, texts in FORMS.items() for text in texts] * 2)
    odd["tip"] = np.repeat(["5%", "something else"], len(odd) // 2)
    answers = pd.concat([table, odd], ignore_index=True)[tool.questions]
    book = openpyxl.load_workbook(path)
    for row, line in enumerate(answers.itertuples(index=False)):
        for column, text in enumerate(line, 2):
            if pd.notna(text):
                cell = book["Many people"].cell(5 + row, column)
                cell.value, cell.number_format = as_entered(text) if row < ROWS else (text, "@")
    for line, text in enumerate(answers.iloc[2], 8):
        cell = book["One person"].cell(line, 2)
        cell.value, cell.number_format = as_entered(text)
    book.save(path)
    book = openpyxl.load_workbook(converted(path, "xlsx"), data_only=True)
    shown = list(book["Many people"].iter_rows(5, 4 + len(answers), 6, 12, values_only=True))
    expected = tool.predict(answers)
    assert (expected[:ROWS] == run.labels).mean() > 0.9
    assert [line[0] for line in shown] == [label if label >= 0 else "cannot tell" for label in expected]
    assert book["One person"]["A4"].value == run.names[expected[2]]
    # The same answer was recognised, also where another would have led to the same cluster.
    for column, question in enumerate(tool.asked, 3):
        pairs = set(
            zip(question.codes(answers[question.name]), (line[column] for line in shown), strict=True)
        )
        assert len(pairs) == len(dict(pairs)) == len({line for _, line in pairs})


@pytest.mark.parametrize(
    ("name", "forms", "plain"),
    [
        ("saved", ["50%", "50,0 %"], 50),
        ("spent", ["$3,010.00", "3.010,00", "3.01e3"], 3010),
        ("rate", ["85%", ",85"], 0.85),
    ],
)
@pytest.mark.slow
def test_predict_takes_a_number_that_the_study_did_not_have(name, forms, plain, tmp_path):
    _, tool = tool_of(survey(), tmp_path / "tool.xlsx")
    [question] = (question for question in tool.asked if question.name == name)
    codes = question.codes(pd.Series([plain, *forms], dtype=object))
    assert set(codes) == {np.searchsorted(question.edges, plain)} != {0}


def test_rare_answers_are_pooled_and_still_typed(tmp_path):
    _, tool = tool_of(table := survey(), path := tmp_path / "tool.xlsx")
    with zipfile.ZipFile(path) as parts:
        text = b"".join(map(parts.read, parts.namelist()))
    assert b"15%" in text and b"zebediah" not in text and b"quirinal" not in text
    assert (tool.predict(table) >= 0).all()


@pytest.mark.slow
def test_a_blank_tick_box_is_a_no(tmp_path):
    rng = np.random.default_rng(1)
    ticks = {
        f"has {j}": np.where(rng.random(ROWS) < 0.85 * (j % 2 == GROUPS) + 0.05, f"Brand {j}", "")
        for j in range(6)
    }
    table = pd.DataFrame({"id": np.arange(ROWS) + 1} | ticks)
    run = rock.cluster(rock.read(table.to_csv(index=False).encode(), layout="table"), n_clusters=3)
    tool = run.typing_tool(path := tmp_path / "tool.xlsx", questions=6)
    expected = tool.predict(table)
    assert (expected == run.labels).mean() > 0.9
    book = openpyxl.load_workbook(path)
    for row, line in enumerate(table[["id", *tool.questions]].itertuples(index=False), 5):
        for column, answer in enumerate(line, 1):
            book["Many people"].cell(row, column).value = answer or None
    book.save(path)
    sheet = openpyxl.load_workbook(converted(path, "xlsx"), data_only=True)["Many people"]
    assert [line[0] for line in sheet.iter_rows(5, 4 + ROWS, 8, 8, values_only=True)] == expected.tolist()
    rock.save_model(run, tmp_path / "model.json")
    assert rock.load_model(tmp_path / "model.json").predict(table).tolist() == run.labels.tolist()
