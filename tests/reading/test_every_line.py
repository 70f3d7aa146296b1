"""A line of data is never lost to a guess, and every other line is accounted for."""

import csv as csv_module
import io
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rock
from rock import RockError, read
from tests.reading.samples import ITEMS, baskets, csv, facts, item_sets, survey

SKIPPED = ("lines above", "lines below", "empty lines", "repeated header")
TITLES = (
    ["Spring survey"],
    ["Exported on 3 May 2031"],
    ["Source:", "head office"],
    ["A title\nof two lines"],
)
FOOTERS = (["Source: our own records"], ["# end"], ["Note: figures are provisional"], ["25 rows"])
ANSWERS = ("Tea", "Coffee", "Average", "Total", "none of\nthese", "Note: it depends", "sticky notes", "#1")
RARE_ITEMS = ("sticky notes", "report cover", "Total", "Alien: Resurrection", "a very long name of a thing")


def saved(lines, width=0):
    padded = [[*line, *[""] * (width - len(line))] for line in lines]
    csv_module.writer(text := io.StringIO(), lineterminator="\n").writerows(padded)
    return text.getvalue().encode()


def accounted(dataset):
    header = (dataset.settings.header_rows or 1) if dataset.settings.header else 0
    return header + len(dataset.original) + sum(n.facts.count for n in dataset.notes if n.kind in SKIPPED)


@st.composite
def surroundings(draw):
    def block(texts):
        return draw(st.lists(st.sampled_from(texts), max_size=2, unique_by=tuple))

    titles, footers = block(TITLES), block(FOOTERS)
    return titles + [[]] * draw(st.integers(0, 1)), [[]] * draw(st.integers(0, 1)) + footers


@pytest.mark.slow
@settings(max_examples=120, deadline=None)
@given(
    surroundings(),
    st.integers(0, 10**6),
    st.integers(2, 7),
    st.sampled_from(["{}", "#{}", "R_{}x"]),
    st.booleans(),
    st.booleans(),
)
def test_a_table_keeps_exactly_its_rows(around, seed, questions, id_form, is_padded, has_wording):
    rng, (above, below) = random.Random(seed), around
    header = [["id", *(f"Q{j}" for j in range(questions))]]
    header += [["Who is it?", *(f"What of this,\nin place {j}?" for j in range(questions))]] * has_wording
    rows = [
        [id_form.format(1000 + i), *rng.choices(ANSWERS, k=questions)] for i in range(rng.randint(40, 60))
    ]
    for row in (rows[0], rows[-1], rng.choice(rows)):
        row[1:] = [cell if rng.random() < 0.3 else "" for cell in row[1:]]
    lines = [*above, *header, *rows[:9], *[[]] * rng.randint(0, 1), *rows[9:], *below]
    dataset = read(saved(lines, is_padded * (questions + 1)))
    assert (list(dataset.original), dataset.original.to_numpy().tolist()) == (header[0], rows)
    assert accounted(dataset) == len(lines)


@settings(max_examples=80, deadline=None)
@given(surroundings(), st.lists(st.lists(st.sampled_from(RARE_ITEMS), min_size=1, max_size=2), max_size=2))
def test_no_basket_is_lost(around, rare):
    items = [[item.capitalize() for item in basket] for basket in baskets(30)]
    lines = [*around[0], *rare[:1], *items, *rare[1:], *around[1]]
    dataset = read(saved(lines))
    found, wanted = item_sets(dataset), [set(basket) for basket in (*rare[:1], *items, *rare[1:])]
    assert any(found[start : start + len(wanted)] == wanted for start in range(3))
    assert accounted(dataset) == len(lines)


def test_a_codebook_above_the_header_is_skipped():
    codebook = [["A survey, in short."], [], ["-----"], ["name type"], ["-----"], ["colour nominal"]]
    assert item_sets(read(saved([*codebook, *survey()], 6))) == item_sets(read(csv(survey())))


def test_a_header_with_a_gap_and_colons_is_the_header():
    header = ["Ref", "Q1: Colour", "Q2: Owner", "", "Q3: Price", "Q4: Travel"]
    dataset = read(csv([header, *survey()[1:]]))
    assert (len(dataset), list(dataset.original)[1]) == (40, "Q1: Colour")


def test_questions_over_several_columns_stay_with_their_options():
    rng, options = random.Random(0), ["Figs", "Limes", "Other", "Kiln", "Loom", "Other"]
    rows = [[option * rng.randint(0, 1) for option in options] for _ in range(30)]
    dataset = read(csv([["Fruit", "", "", "Tools", "", ""], [f"{o}?" for o in options], *rows]))
    assert list(dataset.original)[2::3] == ["Fruit – Other?", "Tools – Other?"]


def test_ranked_choices_are_a_table():
    rows = [[i, *[*basket, "", ""][:3]] for i, basket in enumerate(baskets(30), 1)]
    dataset = read(csv([["id", "first_choice", "second_choice", "third_choice"], *rows]))
    assert (dataset.layout, len(dataset)) == ("table", 30)


def test_a_stated_header_counts_from_the_top():
    lines = [["Spring survey"], *survey()]
    assert len(read(csv(lines), header_rows=2)) == 40
    assert list(read(csv(lines), header_rows=1).original) == survey()[0]


def test_a_model_labels_every_basket(tmp_path):
    rock.save_model(rock.cluster(read(csv(baskets())), "rock", theta=0.3), tmp_path / "model.json")
    new = [["sticky notes", "ink"], *baskets(3), ["Source: France"]]
    (tmp_path / "new.csv").write_bytes(csv(new))
    model = rock.load_model(tmp_path / "model.json")
    with pytest.warns(rock.RockWarning):
        assert model.predict(tmp_path / "new.csv").tolist() == model.predict(new).tolist()


def test_saved_settings_take_no_row_for_a_second_header():
    body = [[150 + row % 50, 50 + row % 37] for row in range(30)]
    first = read(csv([["height", "weight"], *body]))
    assert len(read(csv([["height", "weight"], ["tall", "heavy"], *body]), first.settings)) == 31


@pytest.mark.parametrize("header", [[], [["order", "item"]]])
def test_settings_for_baskets_refuse_order_lines(header):
    lines = [[100 + order, item] for order, basket in enumerate(baskets()) for item in basket]
    with pytest.raises(RockError, match=r"settings are for baskets.*holds order lines"):
        read(csv(header + lines), read(csv(baskets())).settings)
    pairs = [random.Random(seed).sample(ITEMS, 2) for seed in range(50)]
    assert len(read(csv(pairs), read(csv(baskets())).settings)) == 50


@pytest.mark.parametrize(
    "units", [["", "", "", "-", "$", ""], ["-", "-", "-", "No", "€", "-"], ["", "", "", "-", "-", ""]]
)
def test_a_line_of_units_is_no_row(units):
    header, *rows = survey()
    for row in rows[::4]:
        row[4] = ""
    assert item_sets(read(csv([header, units, *rows]))) == item_sets(read(csv([header, *rows])))


def test_a_second_line_gives_wording_or_units():
    body = [[150 + row % 50, 50 + row % 37] for row in range(30)]
    units = read(csv([["height", "span"], ["cm", "mm"], *body]))
    assert [column.label for column in units.columns] == ["height (cm)", "span (mm)"]
    asked = read(csv([["Q1", "Q2"], ["How tall are you?", "How far do you reach?"], *body]))
    assert asked.schema["Q2"].wording == "How far do you reach?"
    assert facts(asked, "deep header").count == 2


def test_a_stated_header_takes_no_row_that_looks_like_wording():
    odd = ["none of the above", "do not know at all", "something else entirely"]
    lines = [["Spring survey"], ["a", "b", "c"], odd, *[["1", "2", "3"], ["2", "3", "1"]] * 20]
    assert len(read(csv(lines), header_rows=2)) == 41


@pytest.mark.parametrize("first", [["Ann Lee", "x"], ["Ann", ""]])
def test_a_first_row_beside_a_column_of_ticks_is_data(first):
    rows = [first, *([name, tick] for name, tick in zip(["Bo", "Cy", "Di", "Ed"], "x x ", strict=True))]
    assert len(read(csv(rows), layout="table")) == 5


@pytest.mark.parametrize("has_header", [True, False])
def test_a_first_row_of_one_odd_answer_is_a_row(has_header):
    header, *rows = survey()
    lines = [*[header] * has_header, ["", "", "", "Rather not say", "", ""], *rows]
    assert len(read(csv(lines))) == 41


@pytest.mark.parametrize("titles", [[], [["Spring survey"]]])
@pytest.mark.parametrize("names", [["drink", "pet", "sport"], ["Q1", "Q2", "Q3"]])
def test_a_table_without_its_empty_last_cells_is_no_file_of_baskets(titles, names):
    rng = random.Random(0)
    rows = [[f"#{1000 + i}", *rng.choices([*"12345", "", ""], k=3)] for i in range(60)]
    lines = [",".join(line).rstrip(",") for line in [*titles, ["id", *names], *rows]]
    dataset = read("\n".join(lines).encode())
    assert (list(dataset.original), dataset.original.to_numpy().tolist()) == (["id", *names], rows)


def test_a_few_sparse_rows_under_a_header_are_a_table():
    dataset = read(b"who,Q1,Q2\n1,,\n2,4,1\n3,2,2\n4,1,5\n5,3,4\n6,,\n")
    assert (dataset.layout, len(dataset)) == ("table", 6)
