"""Small things that would change items or exports without any sign."""

import io

import pandas as pd
import pytest
import xlsxwriter
import xlwt

from rock import read
from tests.reading.samples import baskets, csv, item_sets, survey, workbook


def test_dates_with_the_day_first_are_put_in_order():
    lines = [["date", "A", "B"], ["02/02/2024", 3, 1], ["12/01/2024", 2, 2], ["11/01/2024", 1, 3]]
    dataset = read(csv(lines), layout="series", series_in="columns")
    assert item_sets(dataset)[0] == {"12/01/2024 = Up", "02/02/2024 = Up"}


def test_an_order_takes_the_first_class_that_is_given():
    dataset = read(b"order,item,shop\n1,a,\n1,b,north\n2,a,south\n2,c,south\n3,b,east\n", class_column="shop")
    assert dataset.classes.tolist() == ["north", "south", "east"]


def test_a_workbooks_truth_values_read_as_they_are_shown():
    dataset = read(workbook(Data=[["paid", "shop"], *[[True, "a"], [False, "b"]] * 3]))
    assert dataset.original["paid"].tolist() == ["TRUE", "FALSE"] * 3


def old_excel(lines):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for row, line in enumerate(lines):
        for column, cell in enumerate(line):
            sheet.write(row, column, cell)
    book.save(file := io.BytesIO())
    return file.getvalue()


def open_document(lines):
    pd.DataFrame(lines).to_excel(file := io.BytesIO(), engine="odf", header=False, index=False)
    return file.getvalue()


@pytest.mark.parametrize("saved", [old_excel, open_document])
def test_other_kinds_of_workbook_keep_text_numbers_and_truth_values(saved):
    dataset = read(saved([["code", "size", "paid"], *[["007", 2, True], ["blé", 2.5, False]] * 3]))
    assert list(dataset.original.columns) == ["code", "size", "paid"]
    assert dataset.original.to_numpy().tolist() == [["007", "2", "TRUE"], ["blé", "2.5", "FALSE"]] * 3


def test_a_hidden_sheet_is_passed_over():
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        hidden, shown = book.add_worksheet("Lists"), book.add_worksheet("Answers")
        shown.activate()
        hidden.hide()
        for number, line in enumerate(survey()):
            hidden.write_row(number, 0, line)
            shown.write_row(number, 0, line)
    assert read(file.getvalue()).settings.sheet == "Answers"


def test_a_typeset_minus_sign_is_a_minus():
    dataset = read(
        "t,b\n\u22121.5,x\n2.5,y\n2.5,x\n".encode(), header=True, columns={"t": {"role": "number"}}
    )
    assert dataset.table["t"].tolist() == [-1.5, 2.5, 2.5]


def test_an_item_that_holds_the_separator_stays_one_item_in_exports():
    dataset = read(csv([*baskets(), ["milk", '"nuts, salted"']]))
    assert dataset.original["items"].iloc[-1] == 'milk,"nuts, salted"'
