"""Shares, tests, panels, filters and customers, against figures worked out from the rows."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rock
from rock._io.streaming import sources
from tests.defaults.test_labelling_new_rows import aisles, order_lines
from tests.tracking.surveys import QUESTIONS, SCALE, survey

slow = pytest.mark.slow


def weighted_shares(labels, weights):
    return np.bincount(labels[labels >= 0], weights[labels >= 0], 3) / weights.sum()


@pytest.mark.parametrize(
    "make",
    [
        lambda run: run,
        lambda run: run.merge([0, 2]),
        lambda run: run.move(np.arange(40), to=1),
        pytest.param(lambda run: run.split(0), marks=slow),
        lambda run: rock.from_labels(run.dataset, "region"),
        lambda run: rock.cluster(run.dataset.keep({"age": (18, 60)}), "kmeans", n_clusters=3),
        *(
            pytest.param(lambda run, m=m: rock.cluster(run.dataset, m, n_clusters=3), marks=slow, id=m)
            for m in ("auto", "rock", "centroid", "average", "ward", "proclus", "harp")
        ),
    ],
)
@pytest.mark.filterwarnings("ignore::rock.RockWarning")
def test_the_own_file_gives_the_own_shares(run, first, second, make):
    run = make(run)
    tracking = run.track({"own": first, "short": first.drop(columns=QUESTIONS[:4]), "new": second})
    own, short, new = tracking.waves
    assert own.labels.tolist() == run.labels.tolist()
    assert own.shares == own.reference_shares == pytest.approx(run.solution.contingency.shares[:-1].tolist())
    assert (own.agreement, min(own.p_values), own.unmatched) == (1, 1, [])
    assert short.shares == pytest.approx(short.reference_shares)
    assert min(new.p_values) > 0.05


def test_a_change_is_weighted_tested_and_corrected(run):
    table = survey(600, 3, (0.35, 0.3, 0.35), first_id=1000)
    tracking = run.track({"a": table, "scaled": table.assign(weight=table["weight"] * 1000)})
    wave, scaled = tracking.waves
    assert wave.shares == pytest.approx(weighted_shares(wave.labels, table["weight"].to_numpy()))
    assert [p < 0.05 for p in wave.p_values] == [True, False, True]
    assert scaled.p_values == pytest.approx(wave.p_values)
    assert min(wave.p_values) == pytest.approx(2 * min(run.track({"a": table}).waves[0].p_values))
    line, base = tracking.shares.iloc[1], table["weight"].sum() ** 2 / (table["weight"] ** 2).sum()
    reach = 1.96 * np.sqrt(line["Share"] * (1 - line["Share"]) / base)
    assert line["High"] - line["Low"] == pytest.approx(2 * reach, rel=0.05)


def test_without_a_weight_both_sides_are_unweighted(run, first):
    tracking = run.track({"plain": first.drop(columns="weight")})
    assert tracking.waves[0].reference_shares == pytest.approx(np.bincount(run.labels) / 600)
    assert "unweighted" in tracking.warnings[0]


def test_a_panel_gets_mcnemars_test_and_a_table_of_movers(first):
    run = rock.cluster(rock.read(first, ignore=["weight", "region", "age"]), "latent-class", n_clusters=3)
    groups = np.array(first.attrs["groups"])
    groups[np.flatnonzero(groups == 0)[:25]] = 2
    table = survey(600, 4, groups=groups).drop(columns="weight").sample(frac=1, random_state=0)
    tracking = run.track({"panel": table})
    now = tracking.waves[0].labels[np.argsort(table["respondent_id"].to_numpy())]
    assert tracking.transitions["People"].tolist() == pd.crosstab(run.labels, now).to_numpy().ravel().tolist()
    left, came = ((run.labels == 0) & (now != 0)).sum(), ((run.labels != 0) & (now == 0)).sum()
    mcnemar = stats.chi2.sf((abs(left - came) - 1) ** 2 / (left + came), 1)
    assert mcnemar < tracking.waves[0].p_values[0] < min(0.01, 5 * mcnemar)
    strangers = run.track({"strangers": table.assign(respondent_id=np.arange(600) + 1)})
    assert strangers.transitions.empty and strangers.waves[0].p_values[0] > 0.05


def test_what_moved_within_a_segment(run, second):
    assert run.track({"same": second}).changes.empty
    is_first = np.array(second.attrs["groups"]) == 0
    tracking = run.track({"older": second.assign(age=second["age"] + 12 * is_first)})
    (line,) = tracking.changes.to_dict("records")
    assert (line["Cluster"], line["Question"], line["Held back"]) == (0, "age", True)
    members = second[tracking.waves[0].labels == 0]
    ages = members["age"] + 12 * is_first[members.index]
    assert line["Now"] == pytest.approx(np.average(ages, weights=members["weight"]))


def test_a_scale_that_moved_is_told_by_one_of_its_ends(run, second):
    changed = second.assign(q6=second["q6"].mask(second.index % 2 == 0, "Agree"))
    tracking = run.track({"next": changed})
    line = tracking.changes.query("Cluster == 0").iloc[0]
    members = changed[tracking.waves[0].labels == 0]
    assert line["Now"] == pytest.approx(np.average(members["q6"].isin(SCALE[3:]), weights=members["weight"]))


@slow
def test_the_own_rows_fit_as_they_did(run, first):
    fit = run.track({"own": first}).to_dict()["waves"][0]["poor_fit"]
    assert fit["share"] == pytest.approx(fit["reference_share"])


@slow
def test_the_segments_hold_until_a_new_one_comes(run, second):
    (held,) = run.track({"same": second}).to_dict()["waves"]
    assert (
        min(held["overlaps"]) > 0.75 and held["poor_fit"]["p_value"] > 0.05 and not held["new_segment_share"]
    )
    changed, rng = second.copy(), np.random.default_rng(0)
    changed.loc[:119, QUESTIONS] = rng.choice(SCALE[:3], (120, 12), p=[0.5, 0.4, 0.1])
    (held,) = run.track({"new": changed}).to_dict()["waves"]
    assert held["poor_fit"]["p_value"] < 0.01 and held["new_segment_share"] == pytest.approx(0.2, abs=0.04)


@slow
def test_one_file_of_waves_with_the_filters_replayed(first, second, tmp_path):
    third = survey(400, 5, first_id=2000).assign(year=2026, q1=None)
    pd.concat([first.assign(year=2024), second.assign(year=2025), third]).to_csv(
        path := tmp_path / "all.csv", index=False
    )
    data = rock.read(path, hold_back=["region", "age", "year"]).keep({"year": [2024], "age": (18, 70)})
    run = rock.cluster(data, "kmeans", n_clusters=3)
    tracking = run.track(path, wave_column="year")
    rows = [table["age"].between(18, 70).sum() for table in (first, second, third)]
    assert [(w.name, w.rows, w.unmatched) for w in tracking.waves] == [
        ("2024", rows[0], []),
        ("2025", rows[1], []),
        ("2026", rows[2], ["q1"]),
    ]
    assert tracking.waves[0].labels.tolist() == run.labels.tolist()
    chosen = run.track({"2025": data.whole.keep({"year": [2025]})}).waves[0]
    assert chosen.shares == tracking.waves[1].shares


@slow
def test_poor_responses_are_dropped_from_a_wave_too(first, second):
    def timed(table):
        seconds = np.random.default_rng(0).integers(300, 900, 600)
        return table.assign(**{"Duration (in seconds)": np.where(table.index < 20, 30, seconds)})

    data = rock.read(timed(first), ignore=["Duration (in seconds)"]).drop_poor(["speeder"])
    run = rock.cluster(data, "kmeans", n_clusters=3)
    tracking = run.track({"timed": timed(second), "untimed": second})
    assert [wave.rows for wave in tracking.waves] == [580, 600]
    assert [said.split(":")[0] for said in tracking.warnings] == ["untimed"]


@slow
def test_a_streamed_wave_is_as_a_whole_one(run, tmp_path, monkeypatch):
    table = survey(1500, 6, first_id=400).drop(columns="q1").replace("Neither", "In between")
    table.assign(market=["a", "b", "c"] * 500).to_csv(path := tmp_path / "large.csv", index=False)
    monkeypatch.setattr(sources, "CHUNK_BYTES", 60_000)
    found = [run.track(path, wave_column="market", stream=stream) for stream in (False, True)]
    pd.testing.assert_frame_equal(found[0].shares, found[1].shares)
    for number, tracking in enumerate(found):
        tracking.export(tmp_path / f"{number}.csv")
    assert (tmp_path / "0.csv").read_bytes() == (tmp_path / "1.csv").read_bytes()


@slow
@pytest.mark.parametrize("stream", [False, True])
def test_periods_of_customers_with_a_newer_lookup(tmp_path, stream):
    parts = {f"{part}_column": part for part in ("order", "customer", "item", "amount", "date")}
    old, new = order_lines().assign(date="2024-03-01"), order_lines(600).assign(date="2025-03-01")
    run = rock.cluster(rock.read(old, layout="long", items=aisles(100), **parts), n_clusters=3)
    pd.concat([old, new]).to_csv(path := tmp_path / "lines.csv", index=False)
    tracking = run.track(path, wave_column="date", period="year", stream=stream)
    assert [bool(wave.unmatched) for wave in tracking.waves] == [False, True]
    assert "of the spend" in tracking.warnings[0]
    tracking = run.track(path, wave_column="date", period="year", items=aisles(600), stream=stream)
    assert [wave.name for wave in tracking.waves] == ["2024", "2025"] and not tracking.warnings
    halves = run.track(path, wave_column="date", period="half-year", stream=stream)
    assert [wave.name for wave in halves.waves] == ["2024H1", "2025H1"]
    assert tracking.waves[1].shares == pytest.approx(run.solution.contingency.shares[:-1].tolist())


@pytest.mark.parametrize("stream", [False, True])
@slow
def test_baskets(tmp_path, stream):
    def baskets(seed, share):
        rng = np.random.default_rng(seed)
        kinds = rng.choice(["a", "b"], 300, p=[1 - share, share])
        lines = (",".join(f"{kind}x{n}" for n in rng.choice(8, rng.integers(2, 6), False)) for kind in kinds)
        (path := tmp_path / f"{seed}.csv").write_text("\n".join(lines))
        return path

    run = rock.cluster(rock.read(baskets(1, 0.3), layout="baskets"), "latent-class", n_clusters=2)
    same, other = run.track([baskets(2, 0.3), baskets(3, 0.6)], stream=stream).waves
    assert min(same.p_values) > 0.05 > max(other.p_values)
    with pytest.raises(rock.RockError, match="tea"):
        run.track({"other": b"tea,jam\njam,milk,tea\n"})
