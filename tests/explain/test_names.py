"""Names and sentences, as a client reads them."""

import numpy as np
import pandas as pd
import pytest

from rock._analysis.describing import describe
from rock._analysis.phrases import Phraser, joined
from rock._analysis.questions import Line
from rock._analysis.short_labels import briefs
from rock._analysis.traits import Trait
from rock._data.schema import Attribute
from tests.explain.runs import with_labels
from tests.explain.surveys import AGREEMENT, run_with, survey

SATISFACTION = ("Very dissatisfied", "Dissatisfied", "Neither", "Satisfied", "Very satisfied")
IMPORTANCE = ("Not at all important", "Not very important", "Somewhat important", "Very important")


def on_scale(title, order=AGREEMENT, higher=True, typical=True):
    return Trait("scale", Attribute("Q", "scale", order=order), title, "", higher, typical, 1)


def answer(title, value, form="answer"):
    return Trait(form, Attribute("Q"), title, value, True, True, 1)


@pytest.mark.parametrize(
    ("traits", "name"),
    [
        (
            [on_scale("Often feel blue"), on_scale("Get irritated easily")],
            "Often feel blue; get irritated easily",
        ),
        ([on_scale("I am shy."), on_scale("Trump is right")], "I am shy; Trump is right"),
        ([on_scale("I enjoy shopping", AGREEMENT[::-1], higher=False)], "I enjoy shopping"),
        (
            [on_scale("I buy online", higher=False), on_scale("Plan ahead", higher=False)],
            "Don't buy online or plan ahead",
        ),
        ([on_scale("Often feel blue", higher=False)], "Seldom feel blue"),
        ([on_scale("I am shy", higher=False)], "Not shy"),
        ([on_scale("Work is important", higher=False)], "Work is not important"),
        ([on_scale("I don't talk a lot", higher=False)], "Reject “I don't talk a lot”"),
        ([on_scale("People who cheat are rich", higher=False)], "Reject “People who cheat are rich”"),
        ([on_scale("Am full of ideas", higher=False, typical=False)], "Less likely to be full of ideas"),
        (
            [on_scale("Delivery", SATISFACTION), on_scale("Price", SATISFACTION)],
            "Delivery and Price: satisfied",
        ),
        ([on_scale("Price", SATISFACTION, higher=False)], "Price: dissatisfied"),
        ([on_scale("Price", SATISFACTION, higher=False, typical=False)], "Price: less often satisfied"),
        ([on_scale("Price", IMPORTANCE, higher=False)], "Price: Not very important or less"),
        ([on_scale("Price", IMPORTANCE[::-1])], "Price: Not very important or less"),
        ([on_scale("Price", IMPORTANCE)], "Price: somewhat or very important"),
        ([on_scale("Q7_3", tuple("12345"))], "Q7_3: high"),
        ([on_scale("Rank of tea", tuple("12345"), higher=False)], "Rank of tea: ranked 1 or 2"),
        (
            [answer("Do you own your home?", "No"), answer("Are you a student?", "Yes")],
            "Don't own their home; a student",
        ),
        ([answer("Have you ever voted?", "yes")], "Have voted"),
        ([answer("Who shot first?", "Han"), answer("Q4", "2")], "Who shot first? Han; Q4 = 2"),
        (
            [
                answer("What do you drink? [Tea]", "x", "item"),
                answer("What do you drink? [Milk]", "x", "item"),
            ],
            "Chose “Tea” and “Milk”",
        ),
    ],
)
def test_a_name_follows_the_wording_and_the_direction(traits, name):
    phraser = Phraser(trait.title for trait in traits)
    assert joined(list(map(phraser.phrase, traits))) == name


def test_a_survey_is_named_and_described_with_the_figures_of_its_table():
    people = survey().drop(columns="weight")
    run = run_with(people)
    assert run.names[0].startswith("I enjoy shopping")
    assert run.names[1] == "pet: cat; don't enjoy shopping"
    assert run.names[2].startswith("Prices matter (Q3)")
    answered = people.dropna(subset="Q1")
    agree = answered["Q1"].isin(AGREEMENT[-2:])
    own = agree[answered["group"] == 0].mean()
    assert (
        describe(run.solution, 0).clustered[0]
        == f"I enjoy shopping: {own:.0%} agree (everyone: {agree.mean():.0%})."
    )
    ages = people.groupby("group")["age"].mean()
    assert describe(run.solution, 2).held_back == [
        f"Held back: age: {ages[2]:.1f} on average (everyone: {people['age'].mean():.1f})."
    ]
    assert describe(run.solution, 1).held_back == ["Held back: no value of “age” and “region” stands out."]


def test_a_weighted_share_comes_with_its_unweighted_count():
    people = survey()
    description = describe(run_with(people).solution, 0)
    share = people.query("group == 0")["weight"].sum() / people["weight"].sum()
    assert description.size == f"100 rows ({share:.0%} weighted)"
    assert description.clustered[0].endswith(f"n\u00a0=\u00a0{people.query('group == 0')['Q1'].count()}.")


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


def rated(**answers):
    """Two clusters of 100 rows, with the counts of each point of agreement in the one and in the other."""
    points = {name: np.repeat(AGREEMENT * 2, np.concatenate(counts)) for name, counts in answers.items()}
    table = pd.DataFrame(points).rename(columns=lambda name: f"I {name} often")
    return with_labels(table, np.repeat([0, 1], 100))


def test_a_description_leads_with_what_the_name_says():
    denied, affirmed = ([90, 5, 0, 0, 5], [5, 0, 0, 5, 90]), ([0, 5, 5, 10, 80], [80, 10, 5, 5, 0])
    run = rated(cook=denied, read=denied, shop=denied, watch=denied, work=affirmed)
    assert run.names[0].startswith("I work often")
    assert describe(run.solution, 0).sentences[0] == "I work often: 90% agree (everyone: 48%)."


def test_a_faint_lean_is_named_as_a_comparison():
    order = (
        "Strongly disagree",
        "Disagree",
        "Slightly disagree",
        "Slightly agree",
        "Agree",
        "Strongly agree",
    )
    answers = np.repeat(order * 2, [0, 10, 20, 60, 5, 5, 70, 20, 5, 3, 1, 1])
    table = pd.DataFrame({"I shop online": pd.Categorical(answers, order, ordered=True)})
    run = with_labels(table, np.repeat([0, 1], 100))
    assert run.names == ["More likely to shop online", "Don't shop online"]
