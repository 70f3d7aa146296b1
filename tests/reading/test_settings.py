"""Complete settings give another file, or any chunk, the items of the first."""

import json
from dataclasses import fields
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rock import RockError, Settings, read
from rock._data.settings import Column, Reason
from rock._io.apply.layouts import apply
from rock._io.formats import parse
from rock._io.formats.delimited import split
from rock._io.infer.rules import RULES, infer
from rock._io.lines import Lines
from rock._io.options import ReadOptions, ReadPlan
from tests.reading.samples import baskets, csv, facts, item_sets, roles, survey, text, walks

FIRST = read(csv(survey()), class_column="owner")
CLASSED = [["ab"[i % 2], *basket] for i, basket in enumerate(baskets())]
FILES = {
    "table": csv([["A title"], [], *survey()], ";"),
    "baskets": csv([[f"T{i}", *basket] for i, basket in enumerate(baskets())]),
    "long": csv([["order", "item"], *([i, item] for i, basket in enumerate(baskets()) for item in basket)]),
    "matrix": b"a,b,c,d\n1,0,0,0\n0,1,0,0\n0,0,1,0\n0,0,0,1\n",
    "series": csv([["day", *"abcde"], *([i, *prices] for i, prices in enumerate(walks()))]),
}


@pytest.mark.parametrize("layout", FILES)
def test_saved_settings_read_the_same_again(layout):
    first = read(FILES[layout])
    again = read(FILES[layout], Settings.from_json(first.settings.to_json()))
    assert first.layout == layout
    assert (item_sets(again), again.settings, again.digest) == (
        item_sets(first),
        first.settings,
        first.digest,
    )


def test_skipped_lines_are_told_at_every_reading():
    assert facts(read(FILES["table"], read(FILES["table"]).settings), "lines above").lines == (1,)


def test_the_digest_follows_bytes_and_settings():
    data = csv(survey())
    assert (
        len({read(data).digest, read(data, bins=3).digest, read(data.replace(b"red", b"rod", 1)).digest}) == 3
    )


@pytest.mark.parametrize("size", [1, 7])
@pytest.mark.parametrize(
    ("lines", "top", "column"), [(survey(14), 1, 3), (survey(15)[1:], 0, 3), (CLASSED[:14], 0, 1)]
)
def test_a_line_gives_the_same_items_in_any_chunk(lines, top, column, size):
    lines = [*lines, [cell.upper() for cell in lines[-1]]]
    whole = read(csv(lines), class_column=column)
    names = list(whole.original) if whole.table is not None else ["column 1"]
    for start in range(0, len(whole), size):
        chunk, expected = lines[top:][start : start + size], item_sets(whole)[start : start + size]
        own = Lines(split(text(chunk), ","), names)
        assert item_sets(apply(ReadPlan(whole.settings, own), own)) == expected
        assert item_sets(read(csv(lines[:top] + chunk), whole.settings)) == expected


@pytest.mark.parametrize(
    "data",
    [
        csv(line[::-1] for line in survey()),
        text([["Next wave"], *survey()], ";").replace(".", ",").encode("utf-16"),
        csv([[name.upper() for name in survey()[0]], *survey()[1:]]),
        csv(survey()[1:]),
        csv(line[:2] + line[3:] for line in survey()[1:]),
    ],
    ids=["reversed", "saved otherwise", "capitals", "no header", "no header and no class"],
)
def test_the_same_answers_in_another_file(data):
    assert item_sets(read(data, FIRST.settings)) == item_sets(FIRST)


def test_lacking_and_extra_columns_are_told():
    new = read(b"price,shoe,colour\n1,big,green\n", FIRST.settings)
    assert item_sets(new) == [{"colour = green", f"price = {FIRST.columns[4].distribution[0][0]}"}]
    assert new.classes is None
    assert facts(new, "lacking class").column == "owner"
    assert facts(new, "lacking columns").names == ("rating", "travel")
    assert (facts(new, "set aside").names, facts(new, "set aside")["reason"]) == (("shoe",), Reason.NOT_SAVED)


def test_new_baskets_may_lack_their_class():
    new = read(csv(baskets()), read(csv(CLASSED), class_column=1).settings)
    assert (item_sets(new), new.classes) == (list(map(set, baskets())), None)


def test_settings_of_another_kind_of_file_are_refused():
    with pytest.raises(RockError, match="none of the columns"):
        read(b"a,b,c,d,e,f\n" + b"x,y,z,x,y,z\nz,x,y,z,x,y\n" * 9, FIRST.settings)


def test_choices_win_over_complete_settings():
    changed = read(csv(survey()), FIRST.settings, bins=2, class_column="colour", columns={"4": "left out"})
    assert len(changed.columns[4].distribution) == 2
    assert list(roles(changed).values())[1:4] == ["class", "held back", "left out"]
    with pytest.raises(RockError, match="no column “nope”"):
        read(csv(survey()), FIRST.settings, class_column="nope")


def test_the_first_format_still_opens():
    saved = Settings.from_json(Path(__file__).with_name("settings-format-1.json").read_bytes())
    dataset = read(b"dna,colour,owner,price,travel\nAc,RED,yes,20.5,Bus|car\n", saved)
    expected = {
        "colour = red",
        "price = over 10 to 20.5",
        "travel = bus",
        "travel = car",
        "dna [1] = A",
        "dna [2] = C",
    }
    assert (item_sets(dataset), dataset.classes.tolist()) == ([expected], ["Yes"])


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (FIRST.settings.to_json()[:-20], "cut off"),
        (b"\xff\x00", "not a saved ROCK"),
        ("[]", "not a saved ROCK"),
        ('{"rock_settings": 99, "new": 1}', "newer ROCK"),
        ('{"rock_settings": 1, "bins": 0}', "damaged: bins must be"),
        ('{"rock_settings": 1, "classes": "some/file.csv"}', "unknown field `classes`"),
        ('{"rock_settings": 1, "columns": [{"name": "a", "edges": [2, 1]}]}', "numbers that rise"),
    ],
)
def test_damaged_settings_are_refused(saved, message):
    with pytest.raises(RockError, match=message):
        Settings.from_json(saved)


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["", "a", "table", "number", ","]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from([f.name for f in fields(Column)]), inner, max_size=3)
    ),
    max_leaves=4,
)


@settings(max_examples=150)
@given(st.sampled_from([field.name for field in fields(Settings)]), JSON)
def test_any_choice_is_refused_or_survives_saving(name, value):
    try:
        chosen = Settings(**{name: value})
    except RockError:
        return
    assert Settings.from_json(chosen.to_json()) == chosen
    assert hash(Settings.from_json(chosen.to_json())) == hash(chosen)


def test_the_first_format_gets_no_new_proposal():
    lines = [["no", "weight", "q1", "q2", "q3"]]
    lines += [
        [f"R{i}", 0.5 + i / 40, *(["Never", "Often", "Always", "-9"][(i + j) % 4] for j in range(3))]
        for i in range(40)
    ]
    columns = [
        {"name": "no", "role": "left out", "reason": "an id or name"},
        {"name": "weight", "role": "number", "edges": [1.0]},
        *(
            {"name": name, "role": "category", "spellings": ["-9", "Always", "Never", "Often"]}
            for name in lines[0][2:]
        ),
    ]
    saved = {"rock_settings": 1, "header": True, "layout": "table", "columns": columns, "complete": True}
    old, new = read(csv(lines), Settings.from_json(json.dumps(saved))), read(csv(lines))
    assert (old.weights, old.row_names[0], roles(old)["weight"]) == (None, "R0", "number")
    assert not any(column.order or column.battery for column in old.columns)
    assert (roles(new)["weight"], new.columns[2].order) == ("weight", ("Never", "Often", "Always"))
    assert read(csv(lines), Settings.from_json(old.settings.to_json())).digest == old.digest


def test_the_second_format_still_opens():
    saved = Settings.from_json(Path(__file__).with_name("settings-format-2.json").read_bytes())
    dataset = read(b'q,likes,wt,who\n3,"Sport, Books, films",2,A\n1,Sport,0.5,B\n9,Sport,1,C\n', saved)
    assert item_sets(dataset) == [
        {"q = high", "likes = Sport", "likes = Books, films"},
        {"q = low", "likes = Sport"},
        {"likes = Sport"},
    ]
    assert (dataset.weights.tolist(), list(dataset.row_names)) == ([2, 0.5, 1], ["A", "B", "C"])
    assert (dataset.schema["q"].order, dataset.schema["q"].wording) == (("low", "high"), "How often?")
    assert saved.request.weight == "wt"


def test_a_rule_can_be_left_out():
    names = [rule.name for rule in RULES]
    assert len(set(names)) == len(names)
    parsed = parse(csv([["q"], *[["Never"], ["Often"], ["Always"]] * 9]), Settings())
    options = ReadOptions(Settings(layout="table", header=True))
    fewer = [rule for rule in RULES if rule.name != "batteries and scales"]
    orders = [infer(parsed, options, rules=rules).settings.columns[0].order for rules in (RULES, fewer)]
    assert orders == [("Never", "Often", "Always"), None]


def test_every_value_is_written_out():
    written = json.loads(FIRST.settings.to_json())
    assert set(written) - {"rock_settings"} == set(written["request"]) == {f.name for f in fields(Settings)}
    assert all(set(column) == {f.name for f in fields(Column)} for column in written["columns"])


@pytest.mark.parametrize("version", [2, 3])
def test_settings_may_be_written_by_hand(version):
    short = {"ignore": "id", "columns": {"zip": "category", "q": {"rename": {"1": "low"}, "missing": [9]}}}
    saved = Settings.from_json(json.dumps({"rock_settings": version, **short}))
    assert (saved.ignore, saved.columns) == (("id",), Settings(**short).columns)
    assert saved.stray_missing == (version == 3)


def test_the_sentences_of_earlier_formats_become_codes():
    later = {"netting", "with_unit", "pooled", "duration", "recode", "codes", "weight_shape"}
    coded = [Column("a", reason=reason, length=6, separator=";") for reason in Reason if reason not in later]
    old = {"rock_settings": 2, "columns": [{"name": "a", "reason": column.why} for column in coded]}
    assert [c.reason for c in Settings.from_json(json.dumps(old)).columns] == [c.reason for c in coded]
