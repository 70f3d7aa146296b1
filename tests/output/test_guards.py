"""Exports lose nothing at the borders of blocks, and spreadsheets cannot split or round a cell."""

import io

import numpy as np
import openpyxl
import pytest

import rock
from rock._export import rows, workbook

CODES = [f"c{number}" for number in range(7)]


def one_column(cells):
    text = "id,b\n" + "".join(f'"{cell}",x\n' for cell in cells)
    return rock.read(text.encode(), header=True, layout="table", columns={"id": {"role": "category"}})


def in_workbook(cells):
    content = workbook.workbook_bytes(rock.cluster(one_column(cells), "kmeans", n_clusters=1).solution)
    return [line[0] for line in openpyxl.load_workbook(io.BytesIO(content))["Rows"].values][1:]


@pytest.mark.parametrize("mark", ";\t")
def test_a_cell_that_some_spreadsheets_would_split_is_quoted(mark):
    content = rows.csv_bytes(one_column([f"a{mark}=1+1", "b"]), np.zeros(2, int), ["A"])
    assert content.decode().splitlines()[1] == f'"a{mark}=1+1",x,0,A'


def test_csv_has_each_line_once_however_many_blocks_it_takes(monkeypatch):
    monkeypatch.setattr(rows, "_BLOCK_LINES", 3)
    content = rows.csv_bytes(one_column(CODES), np.zeros(7, int), ["A"])
    assert content.decode().splitlines()[1:] == [f"{code},x,0,A" for code in CODES]


def test_a_workbook_has_each_line_once_however_many_blocks_it_takes(monkeypatch):
    monkeypatch.setattr(workbook, "_BLOCK_CELLS", 1)
    monkeypatch.setattr(workbook, "_FEWEST_BLOCK_LINES", 3)
    assert in_workbook(CODES) == CODES


def test_numbers_that_excel_would_round_stay_text():
    assert in_workbook(["12345678901234567", "5"]) == ["12345678901234567", "5"]
