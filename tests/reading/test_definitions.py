"""Each format is read as its own definition says, and what is refused is called by its name."""

import io
import json
import uuid
import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

import rock
from rock import RockError, Settings, read
from rock._cli import main
from tests.reading.samples import csv, facts, item_sets, roles, survey, workbook
from tests.reading.test_formats import parquet

PETS = pd.DataFrame({"pet": ["cat", "dog"] * 6, "drink": ["tea", "milk", "jam"] * 4})
LINES = [list(PETS), *PETS.to_numpy().tolist()]


def sheet_with(change, lines=LINES):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        book.add_worksheet("Cover").hide()
        sheet = book.add_worksheet("Data")
        sheet.activate()
        for number, line in enumerate(lines):
            sheet.write_row(number, 0, line)
        change(sheet)
    return file.getvalue()


def arrow(table, **options):
    pq.write_table(table, file := io.BytesIO(), **options)
    return file.getvalue()


def rows(dataset):
    return dataset.original.to_numpy().tolist()


@pytest.mark.parametrize(
    "text",
    [
        PETS.to_json(orient="records", indent=1),
        PETS.to_json(orient="records", lines=True).replace("\n", "\r\n\r\n"),
        *(PETS.to_json(orient=orient) for orient in ("columns", "index", "split")),
        json.dumps(PETS.to_dict("list")),
        json.dumps({"page": 1, "links": [{"next": 2}], "results": PETS.to_dict("records")}),
        json.dumps(LINES),
    ],
    ids=["records", "lines", "columns", "index", "split", "lists", "wrapped", "rows"],
)
def test_json_equals_the_same_text(text):
    assert item_sets(read(text.encode())) == item_sets(read(csv(LINES)))


def test_json_values_of_every_kind():
    records = [
        {"a": 1, "home": {"town": "Ulm"}, "tags": ["x", "y"], "log": [{"t": 1}]},
        {"a": True, "tags": [], "code": "007"},
        {"a": 1.0, "home": {"town": None}, "tags": ["y"], "code": 2**60},
    ]
    dataset = read(json.dumps(records).encode())
    assert item_sets(dataset) == [
        {"a = 1", "home.town = Ulm", "tags = x", "tags = y"},
        {"a = true", "code = 007"},
        {"a = 1", "tags = y", f"code = {2**60}"},
    ]
    assert (roles(dataset)["log"], dataset.original["log"][0]) == ("left out", '[{"t": 1}]')


def test_a_bad_json_line_is_named():
    with pytest.raises(RockError, match="Line 4 is damaged"):
        read(b'{"a": 1}\n{"a": 2}\n\n{"a": \n')


def test_a_cell_merged_down_a_column_stands_in_each_row():
    def merge(sheet):
        sheet.merge_range(0, 0, 0, 2, "Pets of the year")
        sheet.merge_range(2, 2, 7, 2, "north")
        sheet.merge_range(8, 2, 13, 2, "south")

    dataset = read(sheet_with(merge, [[], [*LINES[0], "area"], *LINES[1:]]))
    assert dataset.original["area"].tolist() == ["north"] * 6 + ["south"] * 6
    assert facts(dataset, "merged cells").count == 10


def test_hidden_rows_and_columns_are_told_of():
    def hide(sheet):
        sheet.set_column(1, 50, options={"hidden": True})
        for row in (3, 4, 40):
            sheet.set_row(row, options={"hidden": True})

    dataset = read(sheet_with(hide))
    assert len(dataset) == 12
    assert facts(dataset, "hidden cells").tally == {"row": 2, "column": 1}


@pytest.mark.parametrize("choices", [{}, {"decimal": ","}])
def test_typed_numbers_keep_their_value_beside_decimal_commas(choices):
    lines = [[1.038 + i / 100, f"{i},5"] for i in range(12)]
    assert read(workbook(Data=[["w", "t"], *lines]), **choices).table.iloc[0].tolist() == [1.038, 0.5]
    assert read(parquet(pd.DataFrame(lines, columns=["w", "t"]))).table.iloc[0].tolist() == [1.038, 0.5]


def test_a_stray_far_cell_is_named():
    with pytest.raises(RockError, match=r"“Data” has a stray cell .* CV1048576"):
        read(sheet_with(lambda sheet: sheet.write("CV1048576", "x")))


def test_parquet_types():
    frame = PETS.assign(
        month=pd.period_range("2020-01", periods=12, freq="M"),
        wait=pd.to_timedelta([24, 49, None] * 4, "h"),
        heat=pd.Categorical(["hot", "mild"] * 6, ["mild", "warm", "hot"], ordered=True),
        nested=[{"a": 1}] * 12,
    )
    table = pa.Table.from_pandas(frame)
    table = table.append_column("key", pa.array([uuid.UUID(int=i).bytes for i in range(12)], pa.uuid()))
    dataset = read(arrow(table, row_group_size=5))
    assert rows(dataset)[0][2:] == ["2020-01", "1 day", "hot", '{"a": 1}', str(uuid.UUID(int=0))]
    assert dataset.original["wait"].tolist()[1:3] == ["2 days 1:00:00", ""]
    assert (roles(dataset)["nested"], roles(dataset)["key"]) == ("left out", "left out")
    assert [value for value in dataset.schema["heat"].order if value != "warm"] == ["mild", "hot"]


def test_parquet_lists_stay_as_written():
    lists = [["[gift] box", "pen [red]"], ["pen [red]"], ["cup", "pen [red]"]]
    assert item_sets(read(arrow(pa.table({"t": lists}), row_group_size=2))) == [
        {f"t = {x}" for x in each} for each in lists
    ]


def test_a_dataframes_index_forms_no_clusters():
    assert item_sets(read(parquet(pd.concat([PETS[:4]] * 3)))) == item_sets(
        read(csv(LINES[:1] + LINES[1:5] * 3))
    )


@pytest.mark.parametrize("encoding", ["PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_parquet_in_batches_and_any_encoding(monkeypatch, encoding):
    monkeypatch.setattr("rock._io.formats.parquet._BATCH_BYTES", 500)
    table = pa.table(dict(zip(survey()[0], zip(*survey()[1:], strict=True), strict=True)))
    assert rows(read(arrow(table, use_dictionary=False, column_encoding=encoding))) == survey()[1:]


@pytest.mark.parametrize("stream", ["--stream", "--no-stream"])
def test_a_column_comes_from_the_names_of_partition_folders(tmp_path, capsys, stream):
    frame = PETS.replace("cat", "tabby cat")
    frame.to_parquet(tmp_path / "parts", partition_cols=["pet"])
    run = rock.cluster(read(frame.to_csv(index=False).encode()), method="rock", theta=0.3, n_clusters=2)
    rock.save_model(run, tmp_path / "model")
    paths = [str(tmp_path / name) for name in ("model", "parts", "out.csv")]
    assert main(["label", *paths[:2], "-o", paths[2], "--json", stream]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["lacking"], found["unseen_rows"]) == ([], 0)
    assert pd.read_csv(paths[2])["pet"].tolist() == ["dog"] * 6 + ["tabby cat"] * 6


@pytest.mark.parametrize("separator", ["\t", ","])
@pytest.mark.parametrize(
    "top",
    [
        [["y", "pet", "drink"], ["no yes", "cat dog", "milk tea"], ["class", "", "ignore"]],
        [["y", "pet", "drink"], ["d", "discrete", "d"], ["c", "", "i"]],
        [["cD#y", "pet", "iD#drink"]],
    ],
    ids=["lists", "letters", "one line"],
)
def test_oranges_headers(top, separator):
    dataset = read(
        csv([*top, *[["yes", "cat", "tea"], ["no", "dog", "milk"], ["no", "~", "tea"]] * 2], separator)
    )
    assert roles(dataset) == {"y": "class", "pet": "category", "drink": "left out"}
    assert item_sets(dataset) == [{"pet = cat"}, {"pet = dog"}, set()] * 2


def test_a_name_with_a_hash_is_only_a_name():
    assert list(read(csv([["C#9", "C# skill"], *LINES[1:]])).original) == ["C#9", "C# skill"]


@pytest.mark.parametrize(
    ("values", "body", "expected"),
    [
        ("cat,dog", "dog\t2\ncat 3", [["dog", "2"], ["cat", "3"]]),
        ("cat,dog", "dog,2\n{1 3}\n{0 dog}", [["dog", "2"], ["cat", "3"], ["dog", "0"]]),
        (
            "cat,dog",
            "dog,2,{2.5}\n{1 3}, {4}\ncat,2",
            [["dog", "2", "2.5"], ["cat", "3", "4"], ["cat", "2", "1"]],
        ),
        ("cat dog", "{0 dog}\n{1 3}", [["dog", "0"], ["cat", "3"]]),
        (r"'a\tb','it\'s'", r"{1 3}" "\n" r"'it\'s',2", [["a\tb", "3"], ["it's", "2"]]),
        (
            "cat,dog",
            "{1 0.0}\n{0 dog}\n{1 1.0}\n{1 1}",
            [["cat", "0"], ["dog", "0"], ["cat", "1"], ["cat", "1"]],
        ),
        ("cat,dog", "'cat',\n, 2\ndog, 3", [["cat", "?"], ["?", "2"], ["dog", "3"]]),
    ],
    ids=["white space", "mixed", "weights", "spaced list", "escapes", "equal numbers", "empty"],
)
def test_arff_as_weka_reads_it(values, body, expected):
    dataset = read(
        f"@relation r\n@attribute pet {{{values}}}\n@attribute n numeric\n@data\n{body}\n".encode()
    )
    assert rows(dataset) == expected
    assert (dataset.weights is not None) == (len(expected[0]) == 3)


def test_a_saved_encoding_holds():
    data = ("pet,drink\n" + "grün,tea\nsüß,milk\n" * 9).encode("cp850")
    saved = Settings.from_json('{"rock_settings": 1, "encoding": "cp850", "assumed": ["encoding"]}')
    assert rows(read(data, saved))[1] == rows(read(data, encoding="cp850"))[1] == ["süß", "milk"]


def zipped(*names):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, "<a/>")
    return file.getvalue()


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (b"\x89PNG\r\n\x1a\n", r"picture \(PNG"),
        (b"\xff\xd8\xff\xe0", r"picture \(JPEG"),
        (b"BM" + bytes(12) + b"(\0\0\0" + b"\xff" * 3_000, r"picture \(BMP"),
        (b'<svg xmlns="a">\n<g/>\n</svg>', r"picture \(SVG"),
        (b'// pets\n[{"pet": "cat"},\n{"pet": "dog"}]', "JSON starts with a comment"),
        (b'<?xml version="1.0"?>\n<!-- drawn -->\n<svg/>', r"picture \(SVG"),
        (b"%PDF-1.7\n" + bytes(range(256)) * 9, "PDF"),
        (b"<!DOCTYPE html>\n<html>", "web page"),
        (zipped("[Content_Types].xml", "word/document.xml"), "Word"),
        (b"SQLite format 3\0", "SQLite"),
        (b'{"theme": "dark"}', "no list of records"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refused_file_is_called_by_its_name(data, name):
    with pytest.raises(RockError, match=name):
        read(data)


def test_text_that_starts_like_a_picture_is_read():
    assert len(read(csv([["BMI class of adults", "GIF use"], *LINES[1:]]))) == 12
