"""A file as people save it gives the same items as the clean one."""

import bz2
import gzip
import io
import unicodedata
import zipfile

import pytest

from rock import RockError, read
from tests.reading.samples import baskets, csv, facts, item_sets, survey, text, workbook


def zipped(data):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("data.csv", data)
    return file.getvalue()


def padded(lines, filler=""):
    return [line + [filler] * (max(map(len, lines)) - len(line)) for line in lines]


def each_cell(lines, change):
    return [[change(cell) for cell in line] for line in lines]


WAYS = {
    "byte order mark": lambda lines: text(lines).encode("utf-8-sig"),
    "UTF-16": lambda lines: text(lines, "\t", "\r\n").encode("utf-16"),
    "Windows-1252": lambda lines: text(lines).encode("cp1252"),
    "accents apart": lambda lines: unicodedata.normalize("NFD", text(lines)).encode(),
    "old Mac line ends": lambda lines: text(lines, end="\r").encode(),
    "doubled line ends": lambda lines: text(lines, end="\r\r\n").encode(),
    "no last line end": lambda lines: csv(lines)[:-1],
    "semicolons": lambda lines: csv(lines, ";"),
    "decimal commas": lambda lines: csv(lines, ";").replace(b".", b","),
    "pasted": lambda lines: csv(padded(lines), "\t"),
    "Excel's hint": lambda lines: b"sep=;\n" + csv(lines, ";"),
    "quoted": lambda lines: csv(each_cell(lines, '"{}"'.format)),
    "quoted after a space": lambda lines: csv(each_cell(lines, '"{}"'.format), ", "),
    "stray spaces": lambda lines: csv(each_cell(lines, " {}\xa0".format)),
    "a stray NUL": lambda lines: csv(lines[:5]) + b"\0" + csv(lines[5:]),
    "title": lambda lines: csv([["Spring survey, wave 2"], [], *lines]),
    "padded title": lambda lines: csv(padded([["Sales report 2024"], [], *lines])),
    "title with no gap": lambda lines: csv([["Exported on 3 May 2024"], *lines]),
    "comments": lambda lines: csv([["# Source: the till"], ["# Version 2"], *lines]),
    "note below": lambda lines: csv([*lines, [], ["Source: our own records"]]),
    "empty rows": lambda lines: csv([*lines[:9], [], ["", "", ""], [" "], *lines[9:], ["", ""]]),
    "trailing columns": lambda lines: csv([[*line, "", ""] for line in padded(lines)]),
    "gzip": lambda lines: gzip.compress(csv(lines)),
    "bzip2": lambda lines: bz2.compress(csv(lines)),
    "zip": lambda lines: zipped(csv(lines)),
    "workbook": lambda lines: workbook(Data=lines),
    "behind a cover sheet": lambda lines: workbook(Cover=[["About"], ["Ask us"]], Data=lines),
    "away from the corner": lambda lines: workbook(Data=[[], *(["", *line] for line in lines)]),
}


@pytest.mark.parametrize("lines", [survey(), survey()[1:], baskets()], ids=["table", "no header", "baskets"])
@pytest.mark.parametrize("way", WAYS)
def test_same_items_as_the_clean_file(lines, way):
    clean, saved = read(csv(lines)), read(WAYS[way](lines))
    assert (saved.layout, item_sets(saved)) == (clean.layout, item_sets(clean))


def test_windows_1252_is_not_taken_for_latin_1():
    rows = [["5 €", "je ne l’achète pas"], ["Œufs à la crème"], ["5 €", "Œufs à la crème", "1–2"]]
    assert item_sets(read(text(rows * 3).encode("cp1252"))) == list(map(set, rows * 3))


@pytest.mark.parametrize("filler", ["", "NA"])
@pytest.mark.parametrize("header", [[], [[f"item {n}" for n in range(1, 6)]], [["0", "1", "2", "3", "4"]]])
def test_padding_is_no_item(filler, header):
    assert item_sets(read(csv(header + padded(baskets(), filler)))) == list(map(set, baskets()))


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (lambda lines: [*lines, ["Total", "", "", "", "9000.5", ""]], ("lines below", 1)),
        (lambda lines: [["Who", "", "", "Figures", "", ""], *lines], ("lines above", 1)),
        (lambda lines: [["Exported:", "3 May"], ["By:", "the till"], *lines], ("lines above", 2)),
        (lambda lines: [lines[0], ["", "", "", "stars", "$", ""], *lines[1:]], ("deep header", 2)),
        (lambda lines: [lines[0], [f"Your {n}?" for n in lines[0]], *lines[1:]], ("deep header", 2)),
        (lambda lines: [*lines[:20], lines[0], *lines[20:]], ("repeated header", 1)),
        (lambda lines: [lines[0][1:], *lines[1:]], ("row names", 0)),
    ],
)
def test_lines_that_are_no_rows_are_skipped_and_told(change, told):
    dataset = read(csv(change(survey())))
    assert item_sets(dataset) == item_sets(read(csv(survey())))
    assert facts(dataset, told[0]).count == told[1]


def test_skipped_lines_can_be_set():
    dataset = read(csv([*survey(), ["Total", "", "", "", "1", ""]]), footer_rows=0, skip_rows=3, header=False)
    assert dataset.original.iloc[[0, -1], 0].tolist() == ["R002", "Total"]


def test_a_survey_tools_sub_questions_join_their_question():
    header = [["id", "Pets?", "", "Town"], ["", "Cat", "Dog", "Response"]]
    body = [[i, "Cat" * (i % 2), "Dog" * (i % 3 == 0), ["Ayr", "Bath"][i % 2]] for i in range(1, 13)]
    assert item_sets(read(csv(header + body)))[2] == {"Pets? – Cat = 1", "Pets? – Dog = 1", "Town = Bath"}


def test_blank_repeated_and_numeric_names_are_made_distinct():
    dataset = read(csv([["a", "a ", "", "a (2)", 7], *[list("xyxyx"), list("yxyxy")] * 3]), header=True)
    assert list(dataset.original) == ["a", "a (3)", "column 3", "a (2)", "7"]
    assert facts(dataset, "renamed columns").names == ("a (3)", "column 3")


def test_an_odd_first_row_is_no_second_header():
    assert len(read(csv([list("abc"), ["=1+1", "<b>", "007x"], *[list("xyz"), list("pqr")] * 50]))) == 101


def test_years_can_name_columns_of_numbers():
    body = [[(7 * row + column) % 31 for column in range(4)] for row in range(60)]
    assert list(read(csv([[1990, 1995, 2000, 2010], *body])).original) == ["1990", "1995", "2000", "2010"]


def test_values_stay_as_typed():
    values = ["007", "7", "7.0", "None", "nil", "TRUE", "seven", "=1+1"]
    dataset = read(csv([["code", "b"], *([value, "xy"[i % 2]] for i, value in enumerate(values * 3))]))
    assert dataset.table["code"].tolist() == values * 3


def test_original_keeps_what_tidying_removes():
    dataset = read(b"a,b\n Yes ,?\nyes,x\nyes,y\n", header=True)
    assert dataset.original.iloc[0].tolist() == [" Yes ", "?"]


def test_spellings_are_merged_and_told_unless_the_case_is_kept():
    data = csv([["ok", "gene"], *[["Yes", "Aa"], ["No", "aa"], ["Yes", "aa"]] * 3, ["yes.", "AA"]])
    merged = read(data)
    assert set(merged.table["ok"]) == {"Yes", "No"}
    assert ("ok", "yes.", "Yes") in facts(merged, "merged spellings").names
    kept = read(data, columns={"gene": {"keep_case": True}})
    assert (set(kept.table["ok"]), set(kept.table["gene"])) == ({"Yes", "No"}, {"AA", "Aa", "aa"})
    assert len(read(data, keep_case=True).items.vocabulary) == 6


def test_a_table_whose_empty_last_cells_were_dropped():
    lines = [line[: 6 - i % 3] for i, line in enumerate(survey())]
    dataset = read(csv(lines))
    assert (dataset.layout, item_sets(dataset)) == ("table", item_sets(read(csv(padded(lines)))))


def test_a_cut_off_last_line_is_told():
    short = facts(read(csv(survey())[:-22]), "short lines")
    assert short.lines == (short["last"],)


def test_a_line_with_too_many_cells_is_named():
    lines = survey()
    lines[30][1] = "red, dark"
    with pytest.raises(RockError, match=r"Line 31 has 7 cells.*quotation marks.*layout='baskets'"):
        read(csv(lines))


@pytest.mark.parametrize("last", [b"", b'y,"z"\n'])
def test_a_stray_quotation_mark_swallows_nothing(last):
    with pytest.raises(RockError, match="line 3 is never closed"):
        read(b'a,b\nx,y\n"x,y\nx,z\n' + last)


def test_a_cell_may_span_lines_or_hold_an_inch_mark():
    dataset = read(b'a,b\n"one\ntwo",12" pizza\nx,y\nx,y\n', header=True)
    assert dataset.table.iloc[0].tolist() == ["one\ntwo", '12" pizza']


@pytest.mark.parametrize(
    ("data", "separator", "layout", "rows"),
    [
        (b"colour\n" + b"red\nblue\n" * 5, ",", "table", 10),
        (b"spending\n" + b"too much\nabout right\ntoo little\n" * 5, ",", "table", 15),
        (b"1 2 3 \n2 4 \n1 3 4 5 \n", " ", "baskets", 3),
        (b"milk bread\nmilk tea jam\nbread jam\ntea\n", " ", "baskets", 4),
        (b"size   colour  shape\n" + b"big    red     round\nsmall  blue    flat\n" * 3, " ", "table", 6),
        (b"1,5;2,5;a\n3,5;1,5;b\n1,5;2,5;a\n", ";", "table", 3),
        (b"a|b\n" + b"x, y|p\nz|q\n" * 3, "|", "table", 6),
        (b"1,2,3\n1,2,4\n1,2,5\n1,3,4\n2,3,4\n3,4,5\n1,6,7\n2,6,7\n", ",", "baskets", 8),
        (b"a,b,c\nb,d\ne\n", ",", "baskets", 3),
        (b"a,b,,\nc,,,\nd,e,f,g\n", ",", "baskets", 3),
        (b"colour,size\nred,big\nblue,small\n", ",", "table", 2),
    ],
)
def test_small_files_are_recognised(data, separator, layout, rows):
    dataset = read(data)
    assert (dataset.settings.separator, dataset.layout, len(dataset)) == (separator, layout, rows)


def test_another_encoding_is_the_users_choice():
    data = "цвет,b\nшип,x\nлиц,y\nшип,y\n".encode("cp1251")
    assert "цвет = шип" in item_sets(read(data, encoding="cp1251"))[0]
    with pytest.raises(RockError, match="Line 1 is not utf-8"):
        read(data, encoding="utf-8")
    with pytest.raises(RockError, match="no encoding called"):
        read(data, encoding="latin-0ne")
