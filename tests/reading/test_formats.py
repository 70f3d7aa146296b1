import datetime
import io
import zipfile

import pandas as pd
import pyreadstat
import pytest

from rock import RockError, read
from rock._io.formats import parsers
from tests.reading.samples import csv, facts, item_sets, roles, survey, workbook

ARFF = """% a comment
@RELATION pets
@attribute 'the kind' {cat, 'big dog', café} % trailing comment
@attribute seen date "yyyy-MM-dd"
@attribute code string
@attribute class {a,b}
@data
cat, 2024-01-01, 007, a
'big dog',2024-01-02,'5%',b % another
café,?,007,a
"""


def parquet(frame):
    file = io.BytesIO()
    frame.to_parquet(file)
    return file.getvalue()


def test_a_sheet_is_chosen_by_name_or_position():
    book = workbook(First=survey(20), Second=survey(30))
    assert (len(read(book)), read(book).sheets) == (20, ("First", "Second"))
    assert "Second" in facts(read(book), "sheet").names
    assert [len(read(book, sheet=sheet)) for sheet in ("Second", 2, "2")] == [30] * 3
    with pytest.raises(RockError, match="among “First” and “Second”"):
        read(book, sheet="Third")


def test_a_workbooks_cells_read_as_they_are_shown():
    line = [1.0, "007", True, datetime.date(2024, 3, 1), 0.1 + 0.2]
    dataset = read(workbook(Data=[["a", "b", "c", "d", 2024], line, line]), header=True)
    assert dataset.original.iloc[0].to_dict() == {
        "a": "1",
        "b": "007",
        "c": "TRUE",
        "d": "2024-03-01",
        "2024": "0.3",
    }


def test_parquet_equals_the_same_text():
    frame = pd.DataFrame(survey()[1:], columns=survey()[0])
    frame = frame.astype({"rating": float, "price": float, "colour": "category"})
    frame["travel"] = frame["travel"].str.split("|")
    assert item_sets(read(parquet(frame))) == item_sets(read(csv(survey())))


def test_parquet_keeps_a_row_of_nulls():
    assert item_sets(read(parquet(pd.DataFrame({"a": [1.0, None, 2.0]})))) == [{"a = 1"}, set(), {"a = 2"}]


def test_spss_has_labels_and_its_own_missing_codes(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"vote": [1, 2, 9, 3], "age": [9, 9, 8, None]}),
        tmp_path / "a.sav",
        variable_value_labels={"vote": {1: "Yes", 2: "No", 9: "Refused"}},
        missing_ranges={"vote": [9]},
    )
    dataset = read(tmp_path / "a.sav")
    assert item_sets(dataset) == [
        {"vote = Yes", "age = 9"},
        {"vote = No", "age = 9"},
        {"age = 8"},
        {"vote = 3"},
    ]
    assert item_sets(read(tmp_path / "a.sav", missing=["?"])) == item_sets(dataset)
    assert "vote = Refused" in item_sets(read(tmp_path / "a.sav", columns={"vote": {"missing": []}}))[2]


def test_dense_arff():
    dataset = read(ARFF.encode())
    assert item_sets(dataset)[1:] == [
        {"the kind = big dog", "seen = 2024-01-02", "code = 5%"},
        {"the kind = café", "code = 007"},
    ]
    assert dataset.classes.tolist() == ["a", "b", "a"]
    assert read(ARFF.encode(), columns={"class": "category"}).classes is None


def test_sparse_arff_leaves_out_zero_and_the_first_value():
    data = b"@relation r\n@attribute a {x,y}\n@attribute n numeric\n@data\n{0 y}\n{1 2}\n{}\n{0 ?}\n"
    assert read(data).original.to_numpy().tolist() == [["y", "0"], ["x", "2"], ["x", "0"], ["?", "0"]]


def test_a_bad_arff_line_is_named():
    with pytest.raises(RockError, match=r"Line 11 .* cut off"):
        read((ARFF + "cat,2024").encode())


def test_orange_flags_give_roles():
    top = [["a", "b", "c", "d"], ["d", "x y", "string", "d"], ["", "class", "meta", "ignore"]]
    dataset = read(csv([*top, *[list("1xpu"), list("2yqv")] * 2], "\t"))
    assert roles(dataset) == {"a": "category", "b": "class", "c": "held back", "d": "left out"}
    assert len(dataset) == 4


def test_one_letter_codes_are_not_oranges_header():
    assert (
        len(read(csv([list("dc"), list("cd"), list("cm"), list("dm"), list("cd")], "\t"), header=False)) == 5
    )


def test_a_workbook_is_read_whatever_time_stamps_its_archive_has():
    clean, odd = workbook(rows=[["pet", "drink"], *[["cat", "tea"], ["dog", "milk"]] * 5]), io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(clean)) as source, zipfile.ZipFile(odd, "w") as copy:
        for part in source.infolist():
            content = source.read(part)
            part.extra = b"UT\x0d\x00\x02" + bytes(12)  # Three times, where the flags announce one.
            copy.writestr(part, content)
    assert item_sets(read(odd.getvalue())) == item_sets(read(clean))
    with zipfile.ZipFile(io.BytesIO(clean)) as source, zipfile.ZipFile(sound := io.BytesIO(), "w") as copy:
        for part in source.infolist():
            content, part.extra = source.read(part), b"UT\x05\x00\x01" + bytes(4)
            copy.writestr(part, content)
    assert [parsers.sheet_names(each.getvalue())[1] is None for each in (sound, odd)] == [True, False]
