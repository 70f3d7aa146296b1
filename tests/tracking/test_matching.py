"""A changed questionnaire is matched, or set aside on both sides. It never passes for a change of mind."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import rock
from tests.tracking.surveys import QUESTIONS, SCALE, survey


def wave_of(run, source, **options):
    return run.track({"next": source}, **options).waves[0]


def questions(tracking):
    return tracking.matches.query("Answer == ''").set_index("Question")


@pytest.fixture(scope="module")
def plain(run, second):
    return wave_of(run, second)


@pytest.fixture(scope="module")
def coded():
    data = rock.read(survey(600, 1, words=False), hold_back=["region", "age"])
    return rock.cluster(data, "latent-class", n_clusters=3)


def as_spss(table, path, scale=SCALE, codes=range(1, 6), wording=None, names=None):
    table = table.replace(dict(zip(SCALE, codes, strict=True))).astype(dict.fromkeys(QUESTIONS, int))
    names, topics = names or {}, "price taste size smell colour label shelf brand origin advice habit waste"
    labels = {
        q: f"When I buy cheese I care about {t}" for q, t in zip(QUESTIONS, topics.split(), strict=True)
    }
    pyreadstat.write_sav(
        table.rename(columns=names),
        str(path),
        column_labels={names.get(q, q): text for q, text in (labels | (wording or {})).items()},
        variable_value_labels={names.get(q, q): dict(zip(codes, scale, strict=True)) for q in QUESTIONS},
    )
    return path


def test_lacking_questions_are_taken_from_both_sides(run, first):
    wave = wave_of(run, first.drop(columns=QUESTIONS[:5]))
    assert wave.unmatched == QUESTIONS[:5]
    assert wave.shares == pytest.approx(wave.reference_shares)
    assert wave.agreement == pytest.approx(np.mean(wave.labels == run.labels), abs=0.03)
    assert wave.agreement < 1


@pytest.mark.parametrize(
    "changed",
    [
        lambda table: table.rename(columns=lambda name: f"{name.upper()}_w2" if name in QUESTIONS else name),
        lambda table: table.replace("Neither", "In between"),
        lambda table: table.replace(
            {"Strongly agree": "Completely agree", "Strongly disagree": "Completely disagree"}
        ),
        lambda table: table.replace({text: f"{n} - {text.lower()}" for n, text in enumerate(SCALE, 1)}),
        lambda table: table.replace({text: n for n, text in enumerate(SCALE, 1)}),
        lambda table: table.rename(columns={"weight": "final_wt"}).iloc[:, ::-1],
    ],
)
def test_other_names_and_wordings_give_the_same_shares(run, second, plain, changed):
    wave = wave_of(run, changed(second))
    assert (wave.shares, wave.unmatched) == (pytest.approx(plain.shares), [])


@pytest.mark.slow
def test_spss_files_match_by_wording_and_by_code(first, second, tmp_path):
    data = rock.read(as_spss(first, tmp_path / "1.sav"), hold_back=["region", "age"])
    run = rock.cluster(data, "latent-class", n_clusters=3)
    plain = wave_of(run, as_spss(second, tmp_path / "2.sav"))
    for changes in (
        {"names": dict(zip(QUESTIONS, np.roll(QUESTIONS, 1), strict=True))},
        {"names": {"q1": "new"}, "wording": {"q1": "When I buy any cheese I care about price"}},
        {"scale": ["Nein", "Eher nein", "Teils", "Eher ja", "Ja"]},
        {"codes": [5, 4, 3, 2, 1]},
    ):
        wave = wave_of(run, as_spss(second, tmp_path / "2.sav", **changes))
        assert (wave.shares, wave.unmatched) == (pytest.approx(plain.shares), []), changes
    reused = as_spss(second, tmp_path / "2.sav", wording={"q4": "Cats are nicer than dogs"})
    assert wave_of(run, reused).unmatched == ["q4"]


@pytest.mark.parametrize(
    ("old", "new"),
    [("q23_{}", "q127_{}"), ("How important is the {} of a cheese", "Were you let down by its {} last time")],
)
@pytest.mark.slow
def test_another_battery_with_the_same_items_is_no_match(first, second, old, new):
    topics = dict(zip(QUESTIONS[:4], ["price", "taste", "size", "smell"], strict=True))
    before, after = ({q: form.format(topic) for q, topic in topics.items()} for form in (old, new))
    run = rock.cluster(rock.read(first.rename(columns=before)), "kmeans", n_clusters=3)
    assert wave_of(run, second.rename(columns=after)).unmatched == list(before.values())


def test_an_unmatched_answer_sets_its_question_aside_until_it_is_corrected(run, second, plain):
    changed = second.replace({"q2": {"Agree": "Foo", "Disagree": "Bar"}})
    wave = wave_of(run, changed)
    assert set(wave.unmatched) == {"q2", "q2 = Foo", "q2 = Bar"}
    assert wave.shares == wave_of(run, second.drop(columns="q2")).shares
    corrected = wave_of(run, changed, answers={"q2": {"Foo": "Agree", "Bar": "Disagree"}})
    assert (corrected.shares, corrected.unmatched) == (plain.shares, [])
    with pytest.raises(rock.RockError, match="Agre"):
        wave_of(run, changed, answers={"q2": {"Foo": "Agre"}})


def test_a_rare_unmatched_answer_is_told(run, second):
    changed = second.copy()
    changed.loc[3, "q2"] = "Whatever"
    tracking = run.track({"next": changed})
    assert tracking.waves[0].unmatched == ["q2 = Whatever"]
    assert "q2" in tracking.warnings[0] and questions(tracking).loc["q2", "Match"] == "matched"


@pytest.mark.parametrize("points", [{4: 5, 5: 7, 3: 4}, {5: 4}, {3: 2}])
def test_another_number_of_points_is_caught(coded, points):
    assert "q1" in wave_of(coded, survey(600, 2, words=False).replace({"q1": points})).unmatched


@pytest.mark.parametrize("turned", [["q3"], QUESTIONS[:4]])
def test_reversed_codes_are_caught_and_can_be_turned_back(coded, turned):
    table = survey(600, 2, words=False)
    changed = table.assign(**{name: 6 - table[name] for name in turned})
    assert wave_of(coded, changed).unmatched == turned
    assert wave_of(coded, changed, reverse=turned).shares == wave_of(coded, table).shares
    assert wave_of(coded, changed, accept=turned).unmatched == []


@pytest.mark.slow
def test_a_reversed_scale_that_tells_no_segments_apart_is_caught_by_its_correlation():
    def with_three(seed):
        rng = np.random.default_rng(seed)
        three = (
            (3 + rng.normal(0, 0.7, (600, 1)) + rng.normal(0, 0.7, (600, 3))).round().clip(1, 5).astype(int)
        )
        return survey(600, seed + 1, words=False).assign(a=three[:, 0], b=three[:, 1], c=three[:, 2])

    run, table = rock.cluster(rock.read(with_three(10)), "kmeans", n_clusters=3), with_three(20)
    assert wave_of(run, table.assign(a=6 - table["a"])).unmatched == ["a"]
    assert wave_of(run, table).unmatched == []


@pytest.mark.slow
def test_a_reversed_block_that_would_pass_for_another_segment_is_caught():
    def with_traits(seed):
        rng = np.random.default_rng(seed)
        traits = rng.multivariate_normal([0.6, 0.6, 0.2], np.eye(3) * 0.5 + 0.4, 800)
        points = (3 + traits.repeat(4, axis=1) + rng.normal(0, 0.7, (800, 12))).round().clip(1, 5)
        return pd.DataFrame(points.astype(int), columns=QUESTIONS)

    run, table = rock.cluster(rock.read(with_traits(0)), "kmeans", n_clusters=6), with_traits(1)
    assert wave_of(run, table.assign(**{q: 6 - table[q] for q in QUESTIONS[8:]})).unmatched == QUESTIONS[8:]
    assert wave_of(run, table).unmatched == []


def test_a_question_that_fewer_or_more_were_asked_is_set_aside(run, first, second):
    def split(table):
        return table.assign(q1=table["q1"].where(table.index % 3 > 0))

    assert wave_of(run, split(second)).unmatched == ["q1"]
    routed = rock.cluster(rock.read(split(first)), "kmeans", n_clusters=3)
    assert [wave_of(routed, table).unmatched for table in (second, split(second))] == [["q1"], []]


@pytest.mark.parametrize("kept", [["North"], ["North", "South"]])
def test_a_filter_on_a_reworded_answer_waits_for_its_match(run, second, kept):
    filtered = rock.cluster(run.solution.dataset.keep({"region": kept}), "kmeans", n_clusters=3)
    changed = second.replace("North", "Highlands")
    with pytest.raises(rock.RockError, match="North"):
        wave_of(filtered, changed)
    wave = wave_of(filtered, changed, answers={"region": {"Highlands": "North"}})
    assert wave.rows == second["region"].isin(kept).sum()


@pytest.mark.slow
def test_a_wholly_reversed_questionnaire_is_refused(coded):
    table = survey(600, 2, words=False)
    with pytest.raises(rock.RockError, match="other way"):
        wave_of(coded, table.assign(**{name: 6 - table[name] for name in QUESTIONS}))


def test_a_market_of_one_segment_keeps_its_questions(coded):
    wave = wave_of(coded, survey(600, 2, (0, 0, 1), words=False))
    assert wave.unmatched == [] and max(wave.shares) > 0.9


def test_the_user_matches_or_drops_a_question(run, second, plain):
    changed = second.rename(columns={"q1": "cheese"})
    assert questions(run.track({"next": changed})).loc[["q1", ""], "Match"].tolist() == ["lacking", "new"]
    assert wave_of(run, changed, questions={"q1": "cheese"}).shares == plain.shares
    assert wave_of(run, second, questions={"q1": None}).unmatched == ["q1"]


def test_too_few_questions_are_refused_by_name(run, second):
    with pytest.raises(rock.RockError) as refusal:
        wave_of(run, second.drop(columns=QUESTIONS[2:]))
    assert all(f"“{name}”" in str(refusal.value) for name in QUESTIONS[2:])


@pytest.mark.slow
def test_a_reworded_option_of_a_multi_select_is_caught(first, second):
    def with_media(table):
        options = np.array(["Radio;Paper", "Radio;Web;Post", "Web", "Paper;Post"])
        return table.assign(media=options[np.array(table.attrs["groups"]) + table.index % 2])

    run = rock.cluster(
        rock.read(with_media(first), columns={"media": "multi-select"}), "kmeans", n_clusters=3
    )
    changed = with_media(second).assign(media=lambda table: table["media"].str.replace("Web", "Internet"))
    assert set(wave_of(run, changed).unmatched) == {"media", "media = Internet"}
    corrected = wave_of(run, changed, answers={"media": {"Internet": "Web"}})
    assert (corrected.shares, corrected.unmatched) == (wave_of(run, with_media(second)).shares, [])
