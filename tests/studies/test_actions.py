"""Long random sequences of actions, with refused ones among them. No Streamlit takes part."""

import copy
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import rock
from rock._data.filters import Filter
from rock._io import editing
from rock._solution import edits
from rock._solution.fitting import describing_by
from rock._solution.solution import Solution
from rock._study import actions
from rock._study.address import bundled_study, from_address, new_study, to_address
from rock._study.cache import Cache
from rock._study.file import from_bytes, study_bytes
from rock._study.packing import Packed
from rock._study.session import MOST_STEPS, Session
from rock._study.study import BESIDE, KINDS, PROJECTED, RIVAL, ROCK, Reading, Source
from tests.studies.samples import questionnaire

COLUMNS = ["q1", "q2", "q3", "q4", "age", "region", "weight", "no such column"]
NAMES = ["", "Early birds", "early birds", "Outliers", "=1+1 <b>", "Größte"]
FILTERS = [
    *(
        Filter.of("keep", "age", (25, 70)),
        Filter.of("drop", "region", [None]),
        Filter("poor", "mostly_blank"),
    ),
    *(Filter.of("keep", "age", (500, None)), Filter.of("drop", "region", "west")),
]
CHOICES = {
    "theta": [0.2, 0.4, 0.6, 2],
    "automatic": [False, False, True],
    "goodness": ["paper", "balanced", "best"],
    "refine": [False, True],
    "rival": ["centroid", "ward", "kmeans", "harp"],
    "random_state": [0, 7, -1],
    "sample_size": [None, 40, 0],
}


def opened_file():
    cache = Cache()
    return Session(new_study(cache.read(Source("s.csv", questionnaire()), rock.Settings())), cache)


def result(session, kind=ROCK):
    """As a page asks for it."""
    study = session.study
    request = study.choices.rival_request(result(session)) if kind == RIVAL else study.request(kind)
    return session.cache.solution(study, request)


def change_of_settings(rng):
    name = rng.choice(list(CHOICES))
    return rng.choice(
        [
            lambda study: actions.choose(study, **{name: rng.choice(CHOICES[name])}),
            lambda study: actions.choose(study, **{name: rng.choice(CHOICES[name])}),
            lambda study: actions.set_k(study, rng.choice([ROCK, PROJECTED]), rng.choice([0, 2, 3, 4, 900])),
            lambda study: actions.choose_projected(study, method=rng.choice(["harp", "proclus", "ward"])),
            lambda study: actions.choose_projected(study, beside=rng.choice(["rock", "traditional", "x"])),
            lambda study: actions.tune_projected(study, {rng.choice(["n_init", "random_state"]): 2}),
            actions.reset_projected,
            lambda study: actions.focus_on(study, rng.choice(KINDS)),
        ]
    )


def any_action(session, rng):
    def reread(study):
        settings = session.dataset.settings
        edited = rng.choice(
            [
                lambda: editing.with_class(settings, rng.choice(COLUMNS)),
                lambda: editing.with_left_out(settings, rng.sample(COLUMNS, rng.randint(0, 3))),
                lambda: editing.reopened(settings, footer_rows=rng.choice([0, 5, 57, 900])),
                rock.Settings,
            ]
        )()
        return actions.read_as(study, session.cache.read(session.source, edited))

    def edited(study):
        return session.cache.edited(study, result(session))

    def by_hand(study):
        some = [rng.randint(0, 2) for _ in range(2)]
        change, *arguments = rng.choice(
            [
                (edits.merge, some),
                (edits.split, some[0]),
                (edits.move, rng.sample(range(30), 3), some[0] - 1),
                (edits.order, range(edited(study).n_clusters)[::-1]),
            ]
        )
        return actions.edit(study, edited(study), change, *arguments)

    def refilter(study):
        filters = rng.sample(FILTERS, rng.randint(0, 2))
        return actions.read_as(study, session.cache.filtered(study.reading, filters))

    def take_segments(study):
        reading = Reading.of(session.source, describing_by(session.dataset, "region"))
        return actions.take_segments(study, reading, "region")

    own = [
        *(by_hand, by_hand, by_hand, refilter, take_segments),
        lambda study: actions.discard_edits(study, edited(study)),
        lambda study: actions.keep(study, edited(study), rng.choice(NAMES)),
        lambda study: actions.name_kept(study, rng.randint(1, 4), rng.choice(NAMES)),
        lambda study: actions.name_cluster(study, edited(study), 0, rng.choice(NAMES)),
        reread,
        lambda study: actions.name_cluster(study, result(session), rng.choice([0, 1, 99]), rng.choice(NAMES)),
        lambda study: actions.check(study, result(session)),
        lambda study: actions.keep(study, result(session, rng.choice([ROCK, ROCK, RIVAL]))),
        lambda study: actions.discard(study, rng.randint(1, 4)),
        lambda study: actions.reopen(study, rng.randint(1, 4)),
    ]
    return rng.choice(own) if rng.random() < 0.7 else change_of_settings(rng)


def seen(session):
    """What the pages would show: the results that are known, and the pins, with their names."""
    shown = {kind: session.cache.edited(session.study, each) for kind, each in session.shown.items()}
    solutions = shown | session.cache.pins(session.study)
    return {key: (each.labels.tolist(), each.clusters) for key, each in solutions.items()}


def state_of(session):
    return session.study, session.past, session.future


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 12))])
def test_a_refusal_changes_nothing_undo_restores_redo_repeats_and_a_saved_study_opens_the_same(seed):
    rng, session, outcomes = random.Random(seed), opened_file(), Counter()
    trail = [copy.deepcopy(session.study)]  # Copies, so that a change in place would show.
    for step in range(150):
        before = state_of(session)
        try:
            session.apply(f"step {step}", any_action(session, rng))
        except rock.RockError:
            outcomes["refused"] += 1
            assert (state_of(session), session.study) == (before, trail[-1])
            continue
        if session.study == trail[-1]:
            assert state_of(session) == before
            continue
        outcomes["applied"] += 1
        trail.append(copy.deepcopy(session.study))
        assert (session.past[-1].doing, session.future) == (f"step {step}", ())
        back = rng.randint(0, min(3, len(session.past)))
        for number in range(back):
            session.undo()
            assert session.study == trail[-2 - number]
        for _ in range(forth := rng.choice([back, back, back, 0])):
            session.redo()
        del trail[len(trail) - back + forth :]
        assert session.study == trail[-1]
        if rng.random() < 0.1:
            session.cache.clear()
            assert session.dataset.digest == session.study.reading.digest
        if rng.random() < 0.2:
            again = Session.opened(from_bytes(study_bytes(session.packed())), Cache())
            assert (again.study, seen(again)) == (session.study, seen(session))
            outcomes["opened"] += 1
    while session.past:
        session.undo()
    assert session.study == trail[0]
    assert min(outcomes[each] for each in ("refused", "applied", "opened")) >= 3, outcomes


@pytest.mark.parametrize("seed", range(3))
def test_the_address_of_bundled_data_holds_every_setting(seed):
    rng, cache = random.Random(seed), Cache()
    study = bundled_study("zoo", cache)
    for _ in range(60):
        try:
            study = change_of_settings(rng)(study)
        except rock.RockError:
            continue
        back = from_address(to_address(study), cache)
        assert (back.projected, back.focus) == (study.projected, study.focus)
        assert (back.request(ROCK), back.choices.rival) == (study.request(ROCK), study.choices.rival)


@pytest.mark.parametrize(
    "wrong",
    [
        *({"theta": "2"}, {"k": "two"}, {"k": "900"}, {"rival": "x"}, {"f": "nan"}, {"focus": "other"}),
        *({"beside": "[]"}, {"projected_k": "0"}, {"harp.min_relevance": "x"}, {"harp.colour": "1"}),
    ],
    ids=str,
)
def test_a_wrong_address_is_refused(wrong):
    with pytest.raises(rock.RockError):
        from_address({"data": "zoo"} | wrong, Cache())


def test_projected_has_a_k_of_its_own_and_rock_stands_beside_it_at_that_k():
    study = actions.choose_projected(opened_file().study, n_clusters=3, beside=ROCK)
    study = actions.set_k(study, ROCK, 5)
    assert [study.request(kind).parameters["n_clusters"] for kind in (ROCK, PROJECTED, BESIDE)] == [5, 3, 3]
    assert from_address({"data": "zoo", "k": "4"}, Cache()).projected.n_clusters == 4  # As in 1.1.


def test_fewer_rows_lower_k_and_hide_pins_and_both_are_told():
    session = opened_file()
    session.apply("", actions.choose, automatic=False, n_clusters=20)
    session.apply("", actions.keep, result(session))
    before = session.study
    fewer = session.cache.read(session.source, editing.reopened(session.dataset.settings, footer_rows=45))
    after = actions.read_as(before, fewer)
    assert (after.choices.n_clusters, after.pins, list(after.kept)) == (15, {}, [1])
    assert len(actions.side_effects(before, after)) == 2
    assert actions.reopen(after, 1).reading == before.reading


def test_only_the_latest_steps_are_kept():
    session = opened_file()
    for seed in range(MOST_STEPS + 5):
        session.apply("", actions.choose, random_state=seed + 1)
    assert (len(session.past), session.past[0].study.choices["random_state"]) == (MOST_STEPS, 5)


def test_a_change_by_hand_starts_from_the_automatic_result_and_a_rival_gets_its_k():
    session = opened_file()
    found = result(session)
    by_hand = replace(session.study.choices.showing(found), automatic=False)
    session.apply("", actions.use_choices, by_hand)
    assert session.shown[ROCK].labels.tolist() == found.labels.tolist()  # Known without clustering.
    session.apply("", actions.choose, n_clusters=3, sample_size=40, random_state=4, refine=False)
    asked = session.study.choices.rival_request(result(session), "ward").parameters
    assert asked.items() >= {"n_clusters": 3, "sample_size": 40, "random_state": 4}.items()


def test_the_cache_tells_experts_tables_and_readings_apart_and_cuts_again_for_another_k(monkeypatch):
    def with_expert(alike):
        table = {"north": {"north": 1, "south": alike}, "south": {"north": alike, "south": 1}}
        session.apply("", actions.choose, automatic=False, similarity="expert", expert={"region": table})
        return result(session)

    session = opened_file()
    assert with_expert(0.9) is with_expert(0.9) is not with_expert(0.1)
    fewer = session.cache.read(session.source, editing.with_left_out(session.dataset.settings, ["id", "q1"]))
    session.apply("", actions.read_as, fewer)
    assert result(session).dataset is session.dataset
    monkeypatch.setattr("rock._study.cache.fit", lambda *_, **__: pytest.fail("clustered again"))
    session.apply("", actions.set_k, ROCK, 4)
    assert result(session).parameters["n_clusters"] == 4


@pytest.mark.parametrize("work", ["named", "edited"])
def test_clusters_that_this_release_does_not_repeat_come_back_after_another_k_and_a_reload(work):
    def reloaded(session):
        return Session.opened(from_bytes(study_bytes(session.packed())), Cache())

    found = rock.cluster(rock.read(questionnaire(), name="s.csv"), "rock", n_clusters=2, theta=0.3).solution
    labels = np.arange(60) % 2
    other = replace(found.origin, clustering=replace(found.clustering, labels=labels))
    session = Session.opened(Packed.showing(Solution.of(found.dataset, other)), Cache())
    if work == "named":
        session.apply("", actions.name_cluster, result(session), 0, "Mine")
    else:
        session.apply("", actions.edit, result(session), edits.order, [1, 0])
    before = seen(session)
    session.apply("", actions.set_k, ROCK, 3)
    session = reloaded(reloaded(session))
    session.apply("", actions.set_k, ROCK, 2)
    assert (result(session).labels.tolist(), seen(session)) == (labels.tolist(), before)
