"""SPSS, Stata, SAS and R files say what their columns are."""

import datetime
import io
import json
import lzma
import struct
import tempfile
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

from rock import RockError, Settings, read
from rock._io.formats.labelled import stored_file
from tests.reading.samples import facts, item_sets, roles

PETS = pd.DataFrame({"pet": pd.Series(["cat", "dog", "lévrier"] * 4, dtype=object), "size": [1.0, 2.0] * 6})
VOTE = {"vote": {1: "Yes", 2: "No", 9: "Refused"}}


def written(write, columns, **options):
    with tempfile.TemporaryDirectory() as folder:
        write(pd.DataFrame(columns), str(path := Path(folder) / "file"), **options)
        return path.read_bytes()


def sav(columns, **options):
    return written(pyreadstat.write_sav, columns, **options)


def dta(columns, **options):
    return written(pyreadstat.write_dta, columns, **options)


def rds(value):
    from rdata import write_rds

    with tempfile.TemporaryDirectory() as folder:
        write_rds(path := Path(folder) / "file.rds", value, compression=None)
        return path.read_bytes()


def r_vector(kind, count, cells, **attributes):
    """R's serialisation of a vector, for the attributes that rdata does not write."""
    pairs = b"".join(
        struct.pack(">4i", 0x402, 1, 0x40009, len(name)) + name.encode() + value
        for name, value in attributes.items()
    )
    end = pairs + struct.pack(">i", 254) if pairs else b""
    return struct.pack(">2i", kind | (0x200 if pairs else 0), count) + cells + end


def r_texts(*texts):
    return r_vector(16, len(texts), b"".join(struct.pack(">2i", 0x40009, len(t)) + t.encode() for t in texts))


def r_numbers(*numbers, **attributes):
    cells = b"".join(each if isinstance(each, bytes) else struct.pack(">d", each) for each in numbers)
    return r_vector(14, len(numbers), cells, **attributes)


def r_frame(**columns):
    about = {"names": r_texts(*columns), "class": r_texts("data.frame")}
    frame = r_vector(19, len(columns), b"".join(columns.values()), **about)
    return b"X\n" + struct.pack(">3i", 2, 0x40000, 0x20300) + frame


def cells(dataset, name):
    return dataset.original[name].tolist()


@pytest.mark.parametrize(
    "write",
    [
        lambda: sav(PETS, compress=True),
        lambda: dta(PETS),
        lambda: written(lambda frame, path: frame.to_stata(path, write_index=False, version=114), PETS),
        lambda: written(pyreadstat.write_xport, PETS),
        lambda: written(pyreadstat.write_xport, PETS, file_format_version=5),
        lambda: lzma.compress(rds(PETS)),
    ],
    ids=["zsav", "dta", "old dta", "xpt", "old xpt", "rds"],
)
def test_each_format_equals_the_same_text(write):
    assert item_sets(read(write())) == item_sets(
        read(PETS.astype({"size": int}).to_csv(index=False).encode())
    )


def test_wording_and_order_reach_the_schema():
    data = sav(
        {"q": [3, 1, 2, 9] * 3, "age": range(20, 44, 2)},
        column_labels={"q": "How hot?", "age": "Your age"},
        variable_value_labels={"q": {1: "mild", 2: "hot", 3: "fiery", 9: "Skipped"}},
        variable_measure={"q": "ordinal"},
        missing_ranges={"q": [9]},
    )
    schema = read(data).schema
    assert (schema["q"].wording, schema["q"].order) == ("How hot?", ("mild", "hot", "fiery"))
    assert schema["age"].wording == "Your age"


def test_a_measure_level_counts_unless_every_variable_has_it():
    columns = {"grade": [*range(1, 20)] * 3, "income": [7.5 * (i % 23) for i in range(57)]}
    chosen = read(sav(columns, variable_measure={"grade": "nominal", "income": "scale"}))
    assert roles(chosen) == {"grade": "category", "income": "number"}
    by_default = read(sav(columns, variable_measure=dict.fromkeys(columns, "nominal")))
    assert roles(by_default) == {"grade": "number", "income": "number"}


def test_a_label_on_one_number_leaves_it_a_number():
    data = sav({"age": [*range(20, 50), *[89] * 9] * 2}, variable_value_labels={"age": {89: "89 or older"}})
    assert roles(read(data)) == {"age": "number"}


def test_codes_that_share_a_label_stay_apart():
    labels = {1: "low", 2: ".", 3: ".", 4: "", 5: "high", 6: "High"}
    dataset = read(sav({"q": [1, 2, 3, 4, 5, 6] * 2}, variable_value_labels={"q": labels}))
    assert cells(dataset, "q")[:6] == ["low", "2", "3", "4", "high (5)", "High (6)"]


def test_each_wave_declares_its_own_missing_codes():
    first, second = (
        sav({"vote": votes}, variable_value_labels=VOTE, missing_ranges={"vote": [9, -1]})
        for votes in ([1, 2, 1, 2], [1, 9, -1, 2])
    )
    dataset = read(second, read(first).settings)
    assert item_sets(dataset) == [{"vote = Yes"}, set(), set(), {"vote = No"}]
    assert cells(dataset, "vote") == ["Yes", "Refused", "-1", "No"]


def test_settings_of_format_1_keep_a_declared_code_that_was_made_an_answer():
    column = {"name": "vote", "role": "category", "spellings": ["No", "Refused (missing)", "Yes"]}
    saved = {"rock_settings": 1, "layout": "table", "missing": [], "complete": True, "columns": [column]}
    data = sav({"vote": [1, 9, 2]}, variable_value_labels=VOTE, missing_ranges={"vote": [9]})
    assert item_sets(read(data, Settings.from_json(json.dumps(saved))))[1] == {"vote = Refused (missing)"}


def test_statas_tagged_values_are_missing():
    data = dta(
        {"vote": [1, 2, "a", "b"], "mark": list("abab")},
        variable_value_labels={"vote": {1: "Yes", 2: "No", "a": "Refused"}},
        missing_user_values={"vote": ["a", "b"]},
    )
    assert cells(read(data), "vote") == ["Yes", "No", "Refused", ".b"]
    assert item_sets(read(data))[2:] == [{"mark = a"}, {"mark = b"}]


def test_spss_names_its_weight_by_a_count_of_records():
    columns = {"town": ["a name of three records", "b"] * 3, "x": [1, 2, 3] * 2, "f": [0.5, 1.5] * 3}
    data = bytearray(sav(columns, column_labels={"town": "Where"}, missing_ranges={"x": [8, 9]}))
    assert read(bytes(data)).weights is None
    struct.pack_into("<i", data, 76, 5)
    assert roles(dataset := read(bytes(data)))["f"] == "weight"
    assert dataset.weights[1] == pytest.approx(3 * dataset.weights[0])


def test_stata_names_its_weight_in_a_characteristic():
    data = dta({"x": [1, 2, 3] * 2, "f": [0.5, 1.5] * 3})
    body = b"_dta".ljust(129, b"\0") + b"_svy_wvar".ljust(129, b"\0") + b"f\0"
    added = b"<ch>" + struct.pack("<I", len(body)) + body + b"</ch>"
    start = data.index(b"<map>") + 5
    offsets = [at + len(added) * (i > 8) for i, at in enumerate(struct.unpack_from("<14Q", data, start))]
    data = data[:start] + struct.pack("<14Q", *offsets) + data[start + 112 :]
    assert roles(read(data.replace(b"</characteristics>", added + b"</characteristics>")))["f"] == "weight"


def test_dates_and_durations():
    day = (datetime.date(2020, 1, 2) - datetime.date(1582, 10, 14)).total_seconds()
    data = sav(
        {"day": [day, -99, day + 86_400], "spent": [3_600, 90_000, 176_400]},
        variable_format={"day": "DATE11", "spent": "TIME8"},
        missing_ranges={"day": [-99]},
    )
    dataset = read(data, columns={"day": "category", "spent": "category"})
    assert cells(dataset, "spent") == ["01:00:00", "25:00:00", "49:00:00"]
    assert item_sets(dataset)[:2] == [{"day = 2020-01-02", "spent = 01:00:00"}, {"spent = 25:00:00"}]
    stata = dta({"d": [21_916, 0], "m": [720, 1], "x": [1, 2]}, variable_format={"d": "%td", "m": "%tm"})
    assert read(stata).original.iloc[0].tolist() == ["2020-01-02", "2020-01", "1"]


def test_single_precision_shows_no_stray_digits():
    file = io.BytesIO()
    pd.DataFrame({"x": [5.1, 2.0, 5.1]}, dtype="float32").to_stata(file, write_index=False)
    assert cells(read(file.getvalue()), "x") == ["5.1", "2", "5.1"]


def test_codes_and_declarations_can_be_written_back():
    data = sav(
        {"vote": [1, 9, None], "note": ["a", "", "X"], "spent": [60, 90_000, 0]},
        column_labels={"vote": "Will you?"},
        variable_value_labels=VOTE,
        missing_ranges={"vote": [{"lo": 8, "hi": 9}, -1], "note": ["X"]},
        variable_measure={"vote": "ordinal"},
        variable_format={"spent": "TIME8"},
    )
    file = stored_file(data)
    (old, about), (new, again) = (
        pyreadstat.read_sav(io.BytesIO(each), user_missing=True, disable_datetime_conversion=True)
        for each in (data, sav(file.table, **file.sav_options()))
    )
    pd.testing.assert_frame_equal(old, new)
    kept = ["column_labels", "variable_value_labels", "missing_ranges", "variable_measure"]
    assert all(vars(about)[key] == vars(again)[key] for key in [*kept, "original_variable_types"])
    assert stored_file(b"a,b\n1,2\n") is None


def test_a_wording_does_not_stop_a_column_from_being_an_item():
    ticks = {name: [int(i % 5 == j) for i in range(30)] for j, name in enumerate("abcd")}
    assert set(roles(read(sav(ticks, column_labels={"a": "Apples"}))).values()) == {"item"}


def test_an_ordered_factor_keeps_its_order():
    def factor(*classes):
        about = {"levels": r_texts("mild", "hot", "fiery"), "class": r_texts(*classes)}
        return r_vector(13, 4, struct.pack(">4i", 2, -(2**31), 1, 3), **about)

    dataset = read(r_frame(heat=factor("ordered", "factor"), kind=factor("factor")))
    assert (dataset.schema["heat"].order, dataset.schema["kind"].order) == (("mild", "hot", "fiery"), ())
    assert cells(dataset, "heat")[:3] == cells(dataset, "kind")[:3] == ["hot", "", "mild"]


def test_r_keeps_what_haven_read():
    tagged = bytes.fromhex("7ff00061000007a2")
    labels = r_numbers(1, 2, 9, tagged, names=r_texts("Yes", "No", "Unsure", "Refused"))
    data = r_frame(
        vote=r_numbers(1, 2, 9, tagged, label=r_texts("Will you?"), labels=labels, na_values=r_numbers(9)),
        day=r_numbers(0, 1, 0, 1, **{"class": r_texts("Date")}),
    )
    dataset = read(data)
    assert cells(dataset, "vote") == ["Yes", "No", "Unsure", "Refused"]
    assert item_sets(dataset)[2:] == [{"day = 1970-01-01"}, {"day = 1970-01-02"}]
    assert dataset.schema["vote"].wording == "Will you?"


def test_a_workspace_gives_its_largest_data_frame_or_the_one_chosen(tmp_path):
    from rdata import write_rda

    write_rda(path := tmp_path / "a.RData", {"few": PETS[:6], "seed": 1, "all": PETS})
    assert (len(read(path)), len(read(path, sheet="few"))) == (12, 6)
    assert "few" in facts(read(path), "data frame").names
    with pytest.raises(RockError, match="no data frame"):
        read(rds([1, 2]))


@pytest.mark.parametrize("write", [sav, dta])
def test_the_codes_put_a_labelled_battery_in_order_in_any_language(write):
    steps = {1: "nooit", 2: "zelden", 3: "soms", 4: "vaak"}
    columns = {f"q_{j}": [1 + (i + i // 4 * j) % 4 for i in range(23)] + [9] for j in (1, 2)}
    dataset = read(write(columns, variable_value_labels=dict.fromkeys(columns, steps | {9: "geen idee"})))
    assert [column.order for column in dataset.columns] == [tuple(steps.values())] * 2


def test_an_item_of_a_list_may_hold_a_bar():
    lists = [["a|b", "c\\", "d"], ["a|b"], ["d"]]
    pd.DataFrame({"t": lists}).to_parquet(parquet := io.BytesIO())
    for source in (
        pd.DataFrame({"t": lists}),
        parquet.getvalue(),
        json.dumps([{"t": t} for t in lists]).encode(),
    ):
        assert item_sets(read(source)) == [{f"t = {item}" for item in items} for items in lists]


def test_settings_that_took_the_types_of_orange_for_rows_still_do():
    data = b"y,pet\nno yes,cat dog\nclass,\n" + b"yes,cat\nno,dog\n" * 6
    columns = [
        {"name": "y", "role": "category", "spellings": ["class", "no", "no yes", "yes"]},
        {"name": "pet", "role": "category", "spellings": ["cat", "cat dog", "dog"]},
    ]
    saved = {"rock_settings": 1, "complete": True, "layout": "table", "separator": ",", "header": True}
    assert len(read(data, Settings.from_json(json.dumps(saved | {"columns": columns})))) == 14
    assert len(read(data, read(data).settings)) == 12


@pytest.mark.parametrize(
    ("wording", "role"),
    [
        ("Full sample 2 year interview weight", "weight"),
        ("Sample dry weight", "number"),
        ("Respondent sequence number", "left out"),
    ],
)
def test_a_wording_tells_of_a_weight_or_an_id(wording, role):
    columns = {"pet": ["cat", "dog"] * 10, "X2": [3000.0 + 7 * i * i for i in range(20)]}
    assert roles(read(sav(columns, column_labels={"X2": wording})))["X2"] == role


def test_nominal_labels_are_listed_as_in_the_file_and_make_no_scale():
    labels = {"region": {1: "North", 2: "East", 3: "South", 4: "Abroad"}}
    dataset = read(sav({"region": [4, 3, 2, 1] * 3}, variable_value_labels=labels))
    vocabulary = dataset.items.vocabulary
    assert list(vocabulary.values[vocabulary.display_order]) == list(labels["region"].values())
    assert dataset.schema["region"].kind == "category"


def test_settings_of_format_1_keep_labels_merged_that_differ_in_case():
    data = sav({"q": [1, 2, 3] * 3}, variable_value_labels={"q": {1: "free", 2: "Free", 3: "Paid"}})
    column = {"name": "q", "role": "category", "spellings": ["Free", "Paid"]}
    saved = json.dumps({"rock_settings": 1, "layout": "table", "complete": True, "columns": [column]})
    assert item_sets(read(data, Settings.from_json(saved)))[:2] == [{"q = Free"}] * 2
