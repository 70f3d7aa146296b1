import numpy as np
import pandas as pd
import pytest

import rock
from rock._analysis import artefacts
from rock._analysis.artefacts import find_artefacts

AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
FIRST = np.arange(600) < 150


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def as_dataset(table, **choices):
    return rock.read(table.to_csv(index=False).encode(), header=True, layout="table", **choices)


def opinions(rng, directions=(1, -1) * 6):
    return rng.normal(size=(600, 1)) * 0.7 * np.array(directions) + rng.normal(size=(600, 12)) * 0.7


def survey(hidden, order=AGREEMENT):
    table = pd.DataFrame(np.array(AGREEMENT)[np.searchsorted([-1.3, -0.4, 0.4, 1.3], hidden)]).add_prefix("q")
    return as_dataset(table, columns={name: {"role": "category", "order": order} for name in table})


def causes(data, first=FIRST):
    return find_artefacts(data.items, np.where(first, 0, 1), 2)


def test_a_cluster_of_end_answers_is_named(rng):
    hidden = opinions(rng) * np.where(FIRST, 4, 1)[:, None]
    assert causes(survey(hidden)) == {0: artefacts.END_ANSWERS, 1: artefacts.MIDDLE_ANSWERS}


@pytest.mark.parametrize("order", [AGREEMENT, AGREEMENT[::-1]])
def test_agreeing_with_opposite_statements_is_named_whichever_way_the_scale_runs(rng, order):
    hidden = opinions(rng) + 1.2 * FIRST[:, None]
    assert causes(survey(hidden, order)) == {0: artefacts.AGREEING}
    assert causes(survey(-hidden, order)) == {0: artefacts.DISAGREEING}


def test_the_same_answer_throughout_is_named(rng):
    hidden = np.where(FIRST[:, None], rng.choice([0, 1, 2], (600, 1)), opinions(rng))
    assert causes(survey(hidden))[0] == artefacts.SAME_ANSWER


@pytest.mark.parametrize("directions", [(1,) * 12, (1, -1) * 6])
def test_strong_opinions_are_no_habit(rng, directions):
    hidden = opinions(rng, directions)
    trait = hidden @ directions
    for share in (0.5, 0.85):
        assert causes(survey(hidden), trait > np.quantile(trait, share)) == {}


def test_two_camps_on_every_question_are_no_habit(rng):
    assert causes(survey(np.where(FIRST[:, None], 0.8, -0.8) + rng.normal(size=(600, 12)) * 0.7)) == {}


def test_a_habit_reaches_the_verdicts_sentences(rng):
    data = survey(np.where(FIRST[:, None], 0, opinions(rng)))
    assert (
        "mostly reflects giving the same answer throughout."
        in rock.cluster(data, "ward", use_order=False).verdict.sentences[1]
    )


@pytest.mark.slow
def test_the_bundled_survey_shows_scales_weights_and_opinions():
    data = rock.datasets.load("survey")
    assert (data.schema["Q1"].wording, data.schema["Q1"].kind) == ("I compare prices before I buy", "scale")
    assert data.weights.max() > data.weights.min()
    run = rock.cluster(rock.datasets.load("survey", class_column="planted group"), n_clusters=4)
    assert run.solution.contingency.ari > 0.8
    assert (run.verdict, run.verdict.cautions) == ("separate", [])


def test_a_sample_of_the_bundled_survey_holds_every_kind():
    data = rock.datasets.load("survey", class_column="planted group")
    assert rock.cluster(data, n_clusters=4, sample_size=300).solution.contingency.ari > 0.8


def test_groups_that_were_simulated_from_seed_0_are_judged_on_a_fair_sample(rng):
    groups = rng.choice(2, 9000, p=[0.5, 0.5])
    table = pd.DataFrame(rng.random((9000, 12)) < np.where(groups, 0.9, 0.1)[:, None])
    assert rock.cluster(table, n_clusters=2).verdict == "separate"
