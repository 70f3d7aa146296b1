"""Whatever arrives, the reader returns data or its own error."""

import gzip
import io
import os

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

import rock
from rock import RockError, read
from rock._data import limits
from rock._data.settings import LAYOUTS, MISSING_CELLS, ROLES
from tests.reading.samples import baskets, csv, item_sets, survey, walks, workbook
from tests.reading.test_formats import ARFF, parquet

EXAMPLES = int(os.environ.get("ROCK_READER_EXAMPLES", 60))
WHOLE = {
    "workbook": workbook(Data=survey(8)),
    "Parquet": parquet(pd.DataFrame(survey(8)[1:], columns=survey()[0])),
    "compressed": gzip.compress(csv(survey(8))),
}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b" \n,,\n", "every cell is empty"),
        (b"colour,size\n", "no rows"),
        (bytes(range(256)), "binary file"),
        (b"%PDF-1.4\n1 0 obj\n", "a document"),
        (b'[{"a": 1}, {"a": 2', "JSON file is damaged or cut off"),
        (b"$FL2" + bytes(100), "SPSS file is damaged"),
        (b"@relation r\n@attribute a {x}\n", "cut off"),
        *((data[: len(data) // 2], f"{kind}.* cut off") for kind, data in WHOLE.items()),
        (b"a,b\n" + b"x" * 100_001 + b",y\n", "line 2 is longer than 100,000"),
        (b'a,b\n"' + b"x" * 200_000 + b'",y\n', "line 2 is longer than 100,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusal_names_the_cause(data, message):
    with pytest.raises(RockError, match=message):
        read(data)


def test_our_own_files_are_called_by_their_names(tmp_path):
    run = rock.cluster(read(csv(baskets())), "rock", theta=0.3)
    rock.save_model(run, tmp_path / "model")
    run.save(tmp_path / "study")
    (tmp_path / "settings").write_text(run.dataset.settings.to_json())
    for kind in ("model", "study", "settings"):
        with pytest.raises(RockError, match=f"This is a [a-z ]+ {kind}, not rows"):
            read(tmp_path / kind)


@pytest.mark.parametrize(
    ("limit", "value", "data", "message"),
    [
        ("MOST_BYTES", 1_000, csv(survey()), "holds more than"),
        ("MOST_BYTES", 1_000, gzip.compress(b"a,b\n" * 1_000), "unpacks to more than"),
        ("MOST_BYTES", 10_000, workbook(Data=survey(60)), "unpacks to more than"),
        ("MOST_COLUMNS", 5, csv(survey()), "6 columns"),
        ("MOST_CELLS", 100, csv(baskets()), "at most 100"),
    ],
    ids=range(5),
)
def test_limits(monkeypatch, limit, value, data, message):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(RockError, match=message):
        read(data)


def test_a_stray_far_cell_is_refused_before_the_sheet_is_loaded():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "a")
        sheet.write("XFD1048576", "b")
    with pytest.raises(RockError, match="17,179,869,184 cells"):
        read(file.getvalue())


def test_paths(tmp_path):
    (tmp_path / "a.csv").write_bytes(csv(survey()))
    assert read(tmp_path / "a.csv").name == "a.csv"
    for path in (tmp_path, tmp_path / "none.csv"):
        with pytest.raises(RockError, match="Could not open"):
            read(path)
    with pytest.raises(RockError, match="goes straight to an estimator"):
        read([["milk"]])


def test_neither_an_uploads_name_nor_its_text_is_opened(tmp_path):
    (path := tmp_path / "other.csv").write_bytes(csv(survey()))
    dataset = read(str(path).encode(), name=str(path), layout="baskets", separator=",")
    assert (dataset.name, item_sets(dataset)) == ("other.csv", [{str(path)}])


def check(data, **choices):
    try:
        dataset = read(data, **choices)
    except RockError:
        return
    assert len(dataset) == len(dataset.row_names) == len(dataset.held_back) > 0
    assert len(dataset.original) == len(dataset.row_of_line)
    assert dataset.table is None or len(dataset.table) == len(dataset)
    assert item_sets(read(data, dataset.settings)) == item_sets(dataset)


CELLS = st.sampled_from(
    [
        "",
        " ",
        "?",
        "a",
        "A",
        "b",
        "a;b",
        "b;a",
        "0",
        "1",
        "2",
        "1.5",
        "1,5",
        "1e999",
        "2024-01-02",
        '"',
        "# x",
        "Total",
        "id",
        "item",
        "order",
        "column 1",
        "é",
    ]
)
COLUMN = st.integers(1, 4)
CHOICES = st.fixed_dictionaries(
    {},
    optional={
        "layout": st.sampled_from(LAYOUTS),
        "header": st.booleans(),
        "class_column": COLUMN,
        "missing_cells": st.sampled_from(MISSING_CELLS),
        "columns": st.dictionaries(COLUMN, st.sampled_from(ROLES), max_size=2),
        "series_in": st.sampled_from([None, None, "rows", "columns"]),
        "header_rows": st.sampled_from([None, None, 2]),
        "binning": st.just("width"),
    },
)
GRIDS = st.tuples(st.integers(1, 5), st.integers(0, 2)).flatmap(
    lambda size: st.lists(st.lists(CELLS, min_size=size[0], max_size=sum(size)), min_size=1, max_size=12)
)


@pytest.mark.slow
@settings(max_examples=2 * EXAMPLES)
@given(GRIDS, st.sampled_from(",;\t "), CHOICES)
def test_any_cells_with_any_choices(lines, separator, choices):
    check(csv(lines, separator), **choices)


@pytest.mark.slow
@settings(max_examples=EXAMPLES)
@given(st.binary(max_size=60) | st.text(max_size=60).map(str.encode))
def test_any_bytes(data):
    check(data)


@pytest.mark.slow
@settings(max_examples=EXAMPLES)
@given(
    st.sampled_from([*WHOLE.values(), ARFF.encode(), csv(survey(8)), csv(walks(25, 3))]),
    st.floats(0, 1),
    st.integers(0, 9),
    st.binary(max_size=3),
)
def test_any_damage(data, share, lost, inserted):
    place = int(share * len(data))
    check(data[:place] + inserted + data[place + lost :])
