"""Waves on the page are steps of the study."""

import pandas as pd
import pytest

import rock
from tests.tracking.surveys import QUESTIONS
from tests.ui import tour
from tests.ui.visitor import Visitor

pytestmark = pytest.mark.slow


def opened(visitor, tab="Matching and options"):
    state = visitor.app.session_state
    state["clusters-tab"], state["waves-fold"], state["wave-tab"] = "Hand over", True, tab
    return visitor.go_to("clusters")


def add(visitor, name, table):
    box = next(box for box in opened(visitor).app.file_uploader if box.label.startswith("New rows"))
    box.set_value((name, table.to_csv(index=False).encode(), "text/csv"))
    return opened(visitor)


def choose(visitor, label, value):
    tour.widget(opened(visitor).app.selectbox, label).set_value(value)
    return opened(visitor)


def names(visitor):
    return [wave.name for wave in visitor.session.study.waves]


def shares(visitor):
    return next(t.value for t in opened(visitor, "Shares").app.dataframe if "Share" in t.value)[
        "Share"
    ].tolist()


@pytest.fixture
def visitor(run, tmp_path, monkeypatch):
    monkeypatch.setenv("ROCK_STUDIES", str(tmp_path))
    run.save(tmp_path / "study.rock")
    return Visitor({"data": "zoo"}, page="data").upload("study.rock", (tmp_path / "study.rock").read_bytes())


def test_a_wave_is_added_corrected_undone_and_there_after_a_reload(visitor, run, second):
    add(visitor, "2026.csv", second.rename(columns={"q1": "cheese"}))
    assert "q1" in visitor.said()
    choose(visitor, "Its column in the wave", "cheese")
    expected = pytest.approx([100 * share for share in run.track({"all": second}).waves[0].shares], abs=0.05)
    assert shares(visitor) == shares(visitor.reloaded()) == expected
    table = next(t.value for t in opened(visitor, "Shares").app.dataframe if "Share" in t.value)
    changes = table["Change, points"].str.replace("−", "-").astype(float).tolist()
    assert changes == pytest.approx((table["Share"] - table["Study"]).tolist(), abs=0.15)
    for tab in ("What moved", "Do the segments hold?"):
        assert not opened(visitor, tab).app.error
    assert not visitor.click("Undo").session.study.waves[0].corrections
    assert names(visitor.click("Undo")) == []
    assert names(visitor.click("Redo")) == ["2026"]


def test_a_refused_wave_stays_outside_until_it_is_corrected(visitor, second):
    before = visitor.session.study
    add(visitor, "short.csv", second.drop(columns=QUESTIONS[5:]).rename(columns={"q1": "cheese"}))
    assert visitor.session.study == before and "q12" in visitor.said()
    assert names(choose(visitor, "Its column in the wave", "cheese")) == ["short"]


def test_one_file_is_divided_and_a_wave_removed(visitor, second):
    add(visitor, "all.csv", pd.concat([second.assign(land="Peru"), second.assign(land="Chad")]))
    assert names(choose(visitor, "Column of waves or countries", "land")) == ["Chad", "Peru"]
    next(button for button in visitor.app.button if button.label == "Remove").click()
    assert names(opened(visitor)) == ["Peru"]


def test_a_filter_that_a_wave_lacks_withholds_the_tests_until_it_is_accepted(
    visitor, first, second, tmp_path
):
    is_out = (pd.Series(first.attrs["groups"]) == 0) & (first.index % 3 > 0)
    data = rock.read(first.assign(buys=is_out.map({True: "no", False: "yes"})), ignore="buys")
    rock.cluster(data.keep({"buys": ["yes"]}), "kmeans", n_clusters=3).save(path := tmp_path / "some.rock")

    def p_values():
        return next(t.value for t in opened(visitor, "Shares").app.dataframe if "p" in t.value)["p"].tolist()

    add(visitor.upload(path.name, path.read_bytes()), "all.csv", second)
    assert "–" in p_values() and "<0.001" not in p_values()
    next(toggle for toggle in opened(visitor).app.toggle if "buys" in toggle.label).set_value(True)
    assert "<0.001" in p_values()
