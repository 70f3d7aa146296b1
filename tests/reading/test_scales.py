"""Scales and batteries are recognised, and nominal codes are not taken for them."""

import json

import numpy as np
import pytest

from rock import RockError, Settings, read
from rock._cli import main
from rock._io import editing
from tests.reading.samples import csv, item_sets

GERMAN = ["nie", "selten", "manchmal", "oft"]


def table(columns, /, **choices):
    return read(content(columns), **choices)


def content(columns):
    return csv([list(columns), *zip(*columns.values(), strict=True)])


def opinions(names, steps=5, rows=300, seed=0):
    """Answers from 1 that share one trait."""
    rng = np.random.default_rng(seed)
    trait = rng.normal(size=rows)
    cuts = np.linspace(-1.3, 1.3, steps - 1)
    return {name: 1 + np.searchsorted(cuts, trait + rng.normal(size=rows)) for name in names}


def worded(names, words, **options):
    return {
        name: np.array(words)[steps - 1] for name, steps in opinions(names, len(words), **options).items()
    }


def orders(dataset):
    return {column.name: column.order for column in dataset.columns if column.order}


def kinds(dataset):
    return {note.kind: note.facts for note in dataset.notes}


@pytest.mark.parametrize(
    "scale",
    [
        "Strongly disagree, Disagree, Neither agree nor disagree, Agree, Strongly agree",
        "Disagree strongly, Disagree a little, Neutral, Agree a little, Agree strongly",
        "strongly_disagree, somewhat_disagree, somewhat_agree, strongly_agree",
        "Never, Rarely, Sometimes, Often, Always",
        "Never, Less than once a month, Monthly, A few times a week, Every day",
        "Very dissatisfied, Somewhat dissatisfied, Somewhat satisfied, Very satisfied",
        "Not at all important, Not very important, Somewhat important, Very important",
        "Not important at all, Slightly important, Moderately important, Important, Extremely important",
        "Unimportant, Of little importance, Moderately important, Important, Very important",
        "Extremely unlikely, Unlikely, Neutral, Likely, Extremely likely",
        "None, A little, A moderate amount, A lot, A great deal",
        "Not at all, Slightly, Moderately, Very, Extremely",
        "Very poor, Poor, Fair, Good, Very good, Excellent",
        "Much worse, Somewhat worse, About the same, Somewhat better, Much better",
        "Strongly oppose, Oppose, Favor, Strongly favor",
        "1 - Strongly disagree, 2 - Disagree, 3 - Agree, 4 - Strongly agree",
        "1 - Langweilig, 2, 3, 4, 5 - Spannend",
        "(1) trist, (2), (3), (4), (5) heiter",
        "Once a year or less, Every few months, Monthly, Twice a month, 2-3 times per week, Daily",
        "Never (no day), Sometimes (some days), Often (many days), Always (each day)",
        "Low risk, Medium risk, High risk",
        "Stage I, Stage II, Stage III, Stage IV",
    ],
)
def test_a_common_wording_is_a_scale_even_alone(scale):
    steps = scale.split(", ")
    answers = [*sorted(steps), "Don’t know", "Prefer not to say"] * 6
    dataset = table({"q": answers, "pet": [["cat", "dog"][row % 2] for row in range(len(answers))]})
    assert orders(dataset) == {"q": tuple(steps)}
    assert dataset.columns[0].role == "category"
    assert set(kinds(dataset)["scales"].tally) == {"Don’t know", "Prefer not to say"}


@pytest.mark.parametrize(
    "values",
    [
        "red, green, blue",
        "Yes, No, Not sure",
        "Married, Unmarried, Divorced",
        "Good, Fair, Poor, Stolen, Sold",
        "1. Bus, 2. Car, 3. Bike",
        "1, 2, 3, 4",
        "1 bus, 2 car, 3 bike",
        "1. Public school, 2. Private school, 3. Home school",
        "Cola, Diet Cola, Lemonade, Diet Lemonade, Water",
    ],
)
def test_other_answers_are_no_scale(values):
    answers = values.split(", ") * 10
    assert not orders(table({"q": answers, "pet": [["cat", "dog"][row % 2] for row in range(len(answers))]}))


def test_a_battery_shares_steps_that_one_question_lacks_and_keeps_its_spellings():
    columns = worded("abc", ["Never", "Rarely", "Often", "Always"])
    columns["b"] = np.char.lower(np.where(columns["b"] == "Never", "Rarely", columns["b"]))
    dataset = table(columns)
    assert orders(dataset)["b"][1:] == ("rarely", "often", "always")
    assert dataset.schema["b"].scores["always"] == 4
    assert {column.battery for column in dataset.columns} == {"a to c"}


def test_a_battery_of_wordings_is_called_by_its_first():
    dataset = table(opinions([f"I like my {thing}" for thing in ("job", "home", "town")]))
    assert {column.battery for column in dataset.columns} == {"I like my job and 2 more"}


def test_batteries_follow_names_and_ranges():
    rng = np.random.default_rng(1)
    columns = {
        "sex": rng.integers(1, 3, 300),
        **opinions(["Q2_1", "Q2_2", "Q2_3", "Q3_1", "Q3_2"], 4),
        **{f"Q4_{part}": rng.choice([-1, 1], 300) for part in (1, 2, 3)},
        **{f"Q{number}": rng.integers(1, 5, 300) for number in (5, 6, 7)},
        **opinions(["taste", "price", "service"], 7),
        "region": rng.integers(1, 5, 300),
    }
    dataset = table(columns)
    batteries = [title for title, names in editing.questions(dataset.settings).items() if len(names) > 1]
    assert batteries == ["Q2", "Q3", "Q4", "taste to service"]
    assert {name: len(order) for name, order in orders(dataset).items()} == {
        **dict.fromkeys(["Q2_1", "Q2_2", "Q2_3", "Q3_1", "Q3_2"], 4),
        **dict.fromkeys(["taste", "price", "service"], 7),
    }
    assert "stray codes" not in kinds(dataset)


@pytest.mark.parametrize("seed", range(5))
def test_the_rows_tell_a_scale_from_names(seed):
    rng, names = np.random.default_rng(seed), [f"q{number}" for number in range(1, 13)]
    groups = rng.integers(5, size=500)
    nominal = {
        name: np.where(rng.random(500) < 0.7, rng.permutation(5)[groups], rng.integers(5, size=500)) + 1
        for name in names
    }
    assert not orders(dataset := table(nominal))
    assert kinds(dataset)["nominal codes"].names == tuple(names)
    assert list(orders(table(opinions(names, rows=500, seed=seed)))) == names
    assert list(orders(table({name: rng.integers(1, 6, 500) for name in names}))) == names


def test_one_order_serves_a_battery_in_any_language(tmp_path, capsys):
    (file := tmp_path / "s.csv").write_bytes(content(worded("abc", GERMAN) | worded("d", ["x", "y", "z"])))
    assert main(["inspect", str(file), "--order", "b=Nie, selten,manchmal,oft", "--json"]) == 0
    found = [(c["role"], c["order"]) for c in json.loads(capsys.readouterr().out)["columns"]]
    assert found == [("category", GERMAN)] * 3 + [("held back", None)]
    assert orders(read(file, read(file).settings, columns={"a": {"order": GERMAN}})) == dict.fromkeys(
        "abc", tuple(GERMAN)
    )


def test_one_question_can_be_turned_round_and_a_battery_unordered():
    columns = opinions("abc", 3)
    turned = table(columns, columns={"b": {"order": [3, 2, 1]}})
    assert [order[0] for order in orders(turned).values()] == ["1", "3", "1"]
    assert not orders(table(columns, columns={"b": {"order": []}}))


def test_a_wrong_order_is_refused_and_a_slip_is_told():
    with pytest.raises(RockError, match="at least two of its values"):
        table(worded("abc", GERMAN), columns={"a": {"order": ["low", "high"]}})
    slipped = table(worded("abc", GERMAN), columns={"a": {"order": ["nie", "seltn", "oft"]}})
    assert kinds(slipped)["unknown values"].names == ("seltn",)


def beside(columns, steps, seed=0):
    """The order of one more question, whose answers have nothing to do with the others."""
    found = orders(table(columns | {"alone": np.random.default_rng(seed).choice(steps, 300)})).get(
        "alone", ()
    )
    return list(found[::-1] if found[:1] == (steps[-1],) else found)


def test_a_scale_teaches_its_words_to_a_lone_question():
    forms = ["ei lainkaan {}", "hieman {}", "melko {}", "{}", "ylen {}"]
    battery = worded("abcdefgh", [form.format("tärkeä") for form in forms])
    for steps in ([form.format("selkeä") for form in forms], ["ylen huono", "huono", "hyvä", "ylen hyvä"]):
        assert beside(battery, steps) == steps
        assert not beside(opinions("abc"), steps)


def test_a_rare_word_beside_bands_stays_off_the_scale():
    bands = ["0-9", "10-19", "20-29"]
    assert beside(opinions("abc"), [*bands * 2, "en kerro"]) == bands


def test_numbered_answers_are_a_scale_where_the_rows_bear_their_order_out():
    steps, columns = np.array(["1. kehno", "2. välttävä", "3. kelpo", "4. oiva"]), opinions("abcd", 4, 900)
    points = columns.pop("d") - 1
    assert orders(table(columns | {"grade": steps[points]}))["grade"] == tuple(steps)
    assert "grade" not in orders(table(columns | {"grade": steps[[1, 3, 0, 2]][points]}))


def test_people_who_like_both_ends_do_not_bend_a_scale():
    rng, steps = np.random.default_rng(0), ["ei ollenkaan", "ei juuri", "osin kyllä", "kyllä", "kyllä aivan"]
    habit, trait = rng.lognormal(0, 0.6, (800, 1)), rng.normal(0, 0.55, (800, 1))
    points = np.searchsorted([-1.5, -0.5, 0.5, 1.5], habit * (trait + rng.normal(size=(800, 10))))
    found = orders(table(dict(zip("abcdefghij", np.array(steps)[points].T, strict=True))))
    assert list(found["a"]) in (steps, steps[::-1])


def test_merged_values_keep_the_order():
    merged = {"rename": {"1": "low", "2": "low", "4": "high", "5": "high"}}
    dataset = table(opinions("abc"), columns={"a": merged})
    assert orders(dataset)["a"] == ("low", "3", "high")
    assert dict(dataset.columns[0].distribution)["low"] == np.count_nonzero(opinions("abc")["a"] <= 2)


def test_stray_codes_are_found_and_one_choice_keeps_them():
    columns = opinions("abc", 11) | {"age": 20 + np.arange(300) % 50, "score": 1 + np.arange(300) % 100}
    for name in "abc":
        columns[name] -= 1
    columns["a"][:6], columns["b"][:5], columns["b"][5:9], columns["age"][:3] = -9, 98, 99, 999
    first = read(content(columns), stray_missing=False)
    assert not any(column.missing for column in first.columns)
    assert kinds(first)["stray codes"].tally == {"-9": 6, "98": 5, "99": 4, "999": 3}
    assert orders(first)["b"] == tuple(map(str, range(11)))
    for settings in (Settings(), first.settings):
        blanked = read(content(columns), settings, stray_missing=True)
        assert [column.missing for column in blanked.columns] == [6, 9, 0, 3, 0]
        assert blanked.schema["b"].missing_codes == ("98", "99")
        assert kinds(blanked)["stray codes"]["are_missing"]


@pytest.mark.parametrize("values", [range(-2, 3), [-2, -1, 1, 2], [-1, 0, 1], range(1, 10), range(-5, 30)])
def test_steps_of_a_run_are_no_stray_codes(values):
    assert "stray codes" not in kinds(table({name: [*values] * 8 for name in "ab"}))


@pytest.mark.parametrize(
    "name",
    ["anes-traits", "sweden-candidates", "divorce", "pisa-reading", "cattle-breeds", "language-families"],
)
def test_public_questionnaires(shared, name):
    folder = shared / "typed"
    expected = json.loads((folder / "index.json").read_text("utf-8"))[name]["ordinal"]
    # The number of a language's vowels is given in bands, which the index does not mark.
    expected += ["2A"] if name == "language-families" else []
    assert list(orders(read(folder / f"{name}.csv", class_column="class"))) == expected


def test_public_surveys_need_no_option(shared):
    voters, bfi = read(shared / "files/nonvoters.csv.gz"), read(shared / "files/bfi.sav")
    assert (voters.settings.weight, list(kinds(voters)["stray codes"].tally)) == ("weight", ["-1"])
    assert {name.split("_")[0] for name in orders(voters)} == {
        "income",
        *(f"Q{n}" for n in (2, 3, 4, 8, 9, 16, 17, 26)),
    }
    assert not any(name.startswith(("Q19", "Q28", "Q29")) for name in kinds(voters)["stray codes"].names)
    assert (len(orders(bfi)), orders(bfi)["A1"][0]) == (25, "Very inaccurate")
    assert "feelings of others" in bfi.schema["A1"].wording
    assert not orders(read(shared / "files/soybean-small.data"))


@pytest.mark.parametrize(
    "bands",
    [
        ["18-29", "30-44", "45-60", "> 60"],
        ["Under 18", "18 – 24", "25 to 34", "65 or older"],
        ["$0 - $24,999", "$25,000 - $49,999", "$100,000 - $149,999", "$150,000+"],
        ["Less than $40k", "$40-75k", "$75-125k", "$125k or more"],
        ["None", "1", "2", "3-5 times", "More than 10"],
        ["Less than 6 months", "6-12 months", "1-2 years", "More than 2 years"],
        ["ei lapsia", "1 lapsi", "2 lasta", "3 lasta", "4 tai useampi lasta"],
        ["do 10", "do 50", "do 200", "ponad 200"],
        ["unter 1.000 €", "1.000 bis 2.499 €", "über 10.000 €"],
    ],
)
def test_bands_are_in_the_order_of_their_numbers(bands):
    answers = [*reversed(bands), "Prefer not to say"] * 5
    dataset = read("\n".join(f"{a}\t{i % 2}" for i, a in enumerate(["q", *answers])).encode(), header=True)
    assert orders(dataset) == {"q": tuple(bands)}


@pytest.mark.parametrize(
    "answers",
    [
        ["2-1", "1-0", "3-3"],
        ["1-5", "2-7", "3-9"],
        ["Room 1", "Room 2", "Room 3"],
        ["1 year+", "2-3 days", "5 h"],
    ],
)
def test_other_answers_with_numbers_are_no_bands(answers):
    assert not orders(table({"q": answers * 6, "pet": ["cat", "dog"] * 9}))


@pytest.mark.parametrize(("first", "later"), [("{}", "{}.0"), ("{}.0", "{}"), ("{}", "{}.00")])
def test_a_code_is_the_same_step_with_a_decimal_point(first, later):
    def written(form):
        return csv(
            [["q1", "q2", "q3"], *([form.format(1 + i * j % 5) for j in (1, 2, 3)] for i in range(20))]
        )

    dataset = read(written(first))
    assert dataset.columns[0].order == tuple(first.format(step) for step in range(1, 6))
    assert item_sets(read(written(later), dataset.settings)) == item_sets(dataset)
