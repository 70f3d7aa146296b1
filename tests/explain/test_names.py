"""Names and sentences, as a client reads them."""

import re

import numpy as np
import pandas as pd
import pytest

import rock
from rock._analysis.describing import describe
from rock._analysis.gaps import gaps_of, who_of
from rock._analysis.naming import proposals
from rock._analysis.questions import Line
from rock._analysis.short_labels import briefs
from rock._data.settings import Column
from tests.explain.claims import check_names
from tests.explain.runs import KINDS, of_kind, run_of, with_labels
from tests.explain.surveys import AGREEMENT, run_with, survey

SATISFACTION = ("Very dissatisfied", "Dissatisfied", "Neither", "Satisfied", "Very satisfied")
IMPORTANCE = ("Not at all important", "Not very important", "Somewhat important", "Very important")
CULTURE = ("Cultural life undermined", *"123456789", "Cultural life enriched")
CHINESE = ("非常不满意", "不满意", "一般", "满意", "非常满意")
RUSSIAN = ("Совсем не доверяю", "Скорее не доверяю", "Скорее доверяю", "Полностью доверяю")


def rated(order, *titles):
    """Two clusters, which lean to the bottom and to the top of the first question and agree on the others."""
    side = (
        order[: (len(order) - (len(order) > 9) * 5) // 2],
        order[-((len(order) - (len(order) > 9) * 5) // 2) :],
    )
    cells = [
        np.concatenate([np.resize(half, 60) for half in side]),
        *[np.resize(order, 120)] * (len(titles) - 1),
    ]
    columns = [
        Column(f"Q{n}", "category", label=title, order=order, battery="B") for n, title in enumerate(titles)
    ]
    table = pd.DataFrame({column.name: own for column, own in zip(columns, cells, strict=True)})
    return with_labels(rock.read(table.to_csv(index=False).encode(), columns=columns), np.repeat([0, 1], 60))


@pytest.mark.parametrize(
    ("order", "titles", "names"),
    [
        (AGREEMENT, ["I enjoy shopping"], ["Disagree: I enjoy shopping", "I enjoy shopping"]),
        (AGREEMENT[::-1], ["I enjoy shopping"], ["I enjoy shopping", "Disagree: I enjoy shopping"]),
        (
            AGREEMENT,
            [f"How far do you agree with these statements? - {own}" for own in ("I plan ahead", "I cook")],
            ["Disagree: I plan ahead", "I plan ahead"],
        ),
        (
            SATISFACTION,
            [
                f"Q{n}. How satisfied are you with the {own} at our shop?"
                for n, own in enumerate(["prices", "staff"])
            ],
            ["Prices: dissatisfied", "Prices: satisfied"],
        ),
        (IMPORTANCE, ["Price"], ["Price: not important", "Price: important"]),
        (tuple("12345"), ["Q7_3"], ["Q7_3: 1–2", "Q7_3: 4–5"]),
        (tuple("12345"), ["Rank of tea"], ["Rank of tea: ranked 1–2", "Rank of tea: ranked 4–5"]),
        (
            CULTURE,
            ["Country's cultural life undermined or enriched by immigrants"],
            ["Cultural life undermined (0–2)", "Cultural life enriched (8–10)"],
        ),
        (
            CHINESE,
            [f"请问您对本店{own}的满意程度如何" for own in ("的价格", "的服务")],
            ["价格: 不满意", "价格: 满意"],
        ),
        (
            CHINESE,
            [f"请评价以下各个方面\uff1a{own}" for own in ("配送速度", "包装")],
            ["配送速度: 不满意", "配送速度: 满意"],
        ),
        (
            RUSSIAN,
            [f"Скажите, насколько вы доверяете {own}?" for own in ("полиции", "судам")],
            ["Полиции: не доверяю", "Полиции: доверяю"],
        ),
    ],
)
def test_a_name_has_the_scales_own_words_and_no_stem(order, titles, names):
    run = rated(order, *titles)
    assert run.names == names
    assert check_names(run) == [1, 1]


@pytest.mark.parametrize(
    "statement",
    [
        "Governments everywhere should subsidise environmentally friendly transport",
        "Whatever advertisers promise their customers is usually not true",
        "Правительство должно субсидировать экологически чистый транспорт",
    ],
)
def test_a_long_statement_loses_whole_words_and_never_its_negation(statement):
    for name in rated(AGREEMENT, statement).names:
        words = set(re.findall(r"\w+", name.casefold())) - {"agree", "disagree", "broad", "mix", "2"}
        assert words <= set(statement.casefold().split())
        assert not words or ("not" in words) == (" not " in statement)


def random_survey(seed):
    """Weights that favour some answers, blanks, and groups that overlap."""
    random, rows = np.random.default_rng(seed), 240
    group = random.integers(random.integers(2, 7), size=rows)

    def points(count):
        lean = random.uniform(0, count - 1, 6)[group]
        return np.clip(np.round(random.normal(lean, count / 4)), 0, count - 1).astype(int)

    table = pd.DataFrame({f"I like thing {name}": np.array(AGREEMENT)[points(5)] for name in "ABCDE"})
    table["pet"] = np.array(["cat", "dog", "fish", "bird"])[points(4)]
    table["income"] = (1000 * points(9) + random.uniform(0, 999, rows)).round()
    table["drinks"] = [
        f"drink {first};drink {second}" for first, second in zip(points(9), points(9), strict=True)
    ]
    table = table.mask(random.random(table.shape) < random.uniform(0, 0.4, table.shape[1]))
    table["weight"] = random.lognormal(0, 0.5, rows) * np.where(table["pet"] == "cat", 4, 1)
    columns = {"weight": "weight", "drinks": "multi-select"}
    return with_labels(rock.read(table.to_csv(index=False).encode(), columns=columns), group)


@pytest.mark.parametrize("seed", range(8))
def test_names_are_true_of_most_members(seed):
    assert check_names(random_survey(seed))


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_names_of_every_kind_of_run_are_true(kind):
    check_names(of_kind(kind))


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["files", "typed"])
def test_names_are_true_on_every_shared_file(shared, folder):
    shares = []
    for path in sorted((shared / folder).iterdir()):
        if path.suffix not in (".names", ".json"):
            data = rock.read(
                path, **({"customer_column": "CustomerID"} if "online-retail" in path.name else {})
            )
            data = data.take(np.random.default_rng(0).permutation(len(data))[:6000])
            shares += check_names(run_of(data, "auto", n_clusters=5))
    assert len(shares) > 40


def test_a_name_says_what_sets_a_cluster_apart_from_its_nearest():
    labels = np.repeat([0, 1, 2], [30, 30, 240])
    table = pd.DataFrame({f"shared {n}": np.where(labels < 2, "rare", "usual") for n in range(40)})
    table["own"] = np.where(np.arange(300) % 5 == 0, "x", np.array(["x", "y", "z"])[labels])
    assert all(
        "own" in [claim.column for claim in name.claims]
        for name in proposals(with_labels(table, labels).solution)[:2]
    )


def test_a_cluster_is_not_named_for_what_a_third_of_it_have():
    baskets = [f"{('plum', 'fig', 'lime')[n % 3]},bread" for n in range(60)] + ["bread,beer"] * 60
    data = rock.read("\n".join(baskets).encode(), layout="baskets", header=False)
    run = with_labels(data, np.repeat([0, 1], 60))
    assert run.names[1] == "Beer" and " or " in run.names[0]
    check_names(run)


def test_a_name_holds_no_quotation_marks_and_rather_a_short_question_than_half_a_long_one():
    accuracy = ("Very inaccurate", "Moderately inaccurate", "Moderately accurate", "Very accurate")
    assert rated(accuracy, "Panic easily").names == ["Deny “Panic easily”", "Panic easily"]
    labels, long = np.repeat([0, 1], 60), "Customers choose between weekly deliveries near home"
    table = pd.DataFrame({long: np.array(["yes", "no"])[labels], "car": np.array(["yes", "no"])[labels]})
    table.loc[::15, "car"] = table["car"].map({"yes": "no", "no": "yes"})
    assert with_labels(table, labels).names == ["Car: yes", "Car: no"]


def test_a_name_says_what_members_agree_with_rather_than_what_they_deny():
    labels = np.repeat([0, 1], 60)
    points = {"I cook daily": 3 * labels + np.arange(120) % 2}
    points["I eat out with friends"] = np.where(
        np.arange(120) % 10, 3 - 3 * labels + np.arange(120) // 2 % 2, 2
    )
    table = pd.DataFrame({title: np.array(AGREEMENT)[own] for title, own in points.items()})
    assert with_labels(table, labels).names == ["I eat out with friends", "I cook daily"]


def test_a_number_that_belongs_to_an_answer_stays():
    labels = np.arange(60) % 2
    run = with_labels(pd.DataFrame({"car": np.where(labels, "2-door", "4-door"), "other": "x"}), labels)
    assert run.names == ["Car: 4-door", "Car: 2-door"]


@pytest.mark.parametrize("answers", [["Agree"], AGREEMENT])
def test_straight_liners_are_not_named_for_an_opinion(answers):
    random, labels = np.random.default_rng(0), np.repeat([0, 1], [150, 50])
    cells = random.choice(AGREEMENT, (200, 8))
    cells[150:] = np.resize(answers, 50)[:, None]
    run = with_labels(pd.DataFrame(cells, columns=[f"I like thing {name}" for name in "ABCDEFGH"]), labels)
    assert [claim.kind for claim in proposals(run.solution)[1].claims] == ["same"]
    assert "thing" not in run.names[1]
    check_names(run)


def test_rows_without_a_pattern_are_not_named_for_one():
    random = np.random.default_rng(0)
    patterns = np.repeat([np.tile([1.5, -1.5], 6), np.tile([-1.5, 1.5], 6)], 150, axis=0)
    flat = np.repeat([[-3], [3]], [30, 20], axis=0) - np.sign(np.repeat([[-1], [1]], [30, 20], axis=0)) * (
        random.random((50, 12)) < 0.25
    )
    points = np.vstack([np.round(patterns + random.normal(0, 0.8, (300, 12))), flat]).clip(-3, 3) + 4
    table = pd.DataFrame(points.astype(int)).add_prefix("q_")
    run = rock.cluster(rock.read(table), n_clusters=3, centre=True)
    assert [claim.kind for claim in proposals(run.solution)[2].claims] == ["flat"]
    assert any(run.names[2].lower() in said for said in describe(run.solution, 2).sentences)
    check_names(run)


def test_clusters_of_centred_answers_have_true_names():
    random, groups = np.random.default_rng(0), np.arange(400) % 2
    pattern = np.outer(2 * groups - 1, np.repeat([0.7, -0.7], 4))
    points = np.clip(
        np.round(random.normal(4, 1.5, (400, 1)) + pattern + random.normal(0, 0.5, (400, 8))), 1, 7
    )
    table = pd.DataFrame(points.astype(int), columns=[f"value_{name}" for name in "abcdefgh"])
    assert len(check_names(run_of(rock.read(table), "auto", n_clusters=2, centre=True))) == 2


def test_a_name_outlasts_an_edit_only_while_it_is_true():
    run = rated(AGREEMENT, "I enjoy shopping")
    assert run.move([0, 1], to=1).names == run.names
    swapped = run.move(np.arange(60, 115), to=0).move(np.arange(30), to=1)
    assert swapped.names[1] != run.names[1]
    check_names(swapped)


def test_a_survey_is_described_with_the_figures_of_its_table():
    people = survey().drop(columns="weight")
    run = run_with(people)
    answered = people.dropna(subset="Q1")
    agree = answered["Q1"].isin(AGREEMENT[-2:])
    first = describe(run.solution, 0).clustered[0]
    assert run.names[0].startswith("I enjoy shopping") and first.startswith("I enjoy shopping")
    assert re.findall(r"\d+%", first) == [
        f"{own.mean():.0%}" for own in (agree[answered["group"] == 0], agree)
    ]
    ages = people.groupby("group")["age"].mean()
    [held_back] = describe(run.solution, 2).held_back
    assert re.findall(r"\d+\.\d", held_back) == [f"{ages[2]:.1f}", f"{people['age'].mean():.1f}"]
    assert not re.search(r"\d", *describe(run.solution, 1).held_back)


def test_gaps_point_both_ways_and_have_the_weighted_shares():
    people = survey()
    solution, answered = run_with(people).solution, people.dropna(subset="Q1")
    for group in (0, 1):
        own = answered[answered["group"] == group]
        [gap] = [gap for gap in gaps_of(solution, group) if gap.question.attribute.name == "Q1"]
        shares = [
            np.average(rows["Q1"].isin(AGREEMENT[-2:]), weights=rows["weight"]) for rows in (own, answered)
        ]
        assert (gap.label, gap.base, gap.gap > 0) == ("I enjoy shopping", len(own), group == 0)
        assert [gap.own, gap.everyone] == pytest.approx(shares)
    assert [gap.question.title for gap in who_of(solution, 0, ["region", "age"])] == ["region", "age"]


def test_a_yes_or_no_question_shows_its_yes_in_both_directions():
    labels = np.arange(60) % 2
    run = with_labels(pd.DataFrame({"car": np.where(labels, "yes", "no"), "other": "x"}), labels)
    gaps = [gaps_of(run.solution, number)[0] for number in (0, 1)]
    assert [(gap.line.label, gap.gap) for gap in gaps] == [("yes", -0.5), ("yes", 0.5)]


def test_a_value_cannot_reverse_the_figures_beside_it():
    people = survey()
    run = run_with(people.assign(pet=people["pet"].replace({"cat": "c\u202eat", "dog": "כלב"})))
    sentences = [sentence for number in range(3) for sentence in describe(run.solution, number).sentences]
    assert any("“cat”" in sentence for sentence in sentences)
    assert any("“כלב\u200e”" in sentence for sentence in sentences)
    named = run.with_names({0: "\u202eLeft"})
    shown = [*sentences, *named.names, *named.profile()["Answer"], named._repr_html_()]
    figures = [str(named.plot(kind).to_dict()) for kind in ("frequencies", "profile")]
    assert not any("\u202e" in text or "\\u202e" in text for text in [*shown, *figures])


def test_a_grids_row_outlasts_its_question_and_instructions():
    label = "Which of these drinks have you had this week? Please tick all that apply. [Green tea]"
    assert briefs([label], 70) == ["Which of these drinks have you had this week? – Green tea"]


def test_long_labels_that_differ_in_the_middle_stay_apart():
    labels = [
        f"Thinking of your last visit, how would you rate the {what} at the branch nearest to your home?"
        for what in ("staff", "queue")
    ]
    short = briefs(labels, 40)
    assert max(map(len, short)) <= 40
    assert "staff" in short[0] and "queue" in short[1]


@pytest.mark.parametrize(
    ("mean", "text"),
    [(3.456, "3.46"), (41.26, "41.3"), (52345.6, "52,346"), (0.00123, "0.00123"), (np.nan, "–")],
)
def test_means_have_three_digits(mean, text):
    assert Line("Mean", "mean", np.array([mean]), np.ones(1), np.zeros(1)).text(0) == text


def test_baskets_from_a_large_catalogue_are_named_for_a_shared_word_and_not_for_what_they_lack():
    random, groups = np.random.default_rng(0), np.arange(400) % 4
    words = np.array(["Lunch", "Garden", "Party", "Candle"])[groups]
    lines = (
        ",".join(f"{word} no{n}" for n in random.choice(24, 2 + row % 2, False))
        for row, word in enumerate(words)
    )
    run = with_labels(rock.read("\n".join(lines).encode(), layout="baskets", header=False), groups)
    assert run.names == [f"{word} items" for word in words[:4]]
    assert gaps_of(run.solution, 0)[0].own == 1
