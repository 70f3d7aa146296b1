"""Undo on the pages, what an address brings back, and what a closed tab lets go."""

import gc
import weakref

import pytest

from benchmarks import planted
from rock._ui.clusters_page import view
from tests.studies.samples import SURVEY, questionnaire
from tests.ui.visitor import Visitor

SMALL = {"data": "figure-1"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ROCK_STUDIES", str(tmp_path / "studies"))


def test_start_again_can_be_undone_on_another_page_and_that_is_saved():
    visitor = Visitor(SMALL, page="data")
    assert visitor.app.button(key="undo").disabled
    visitor.upload("s.csv", SURVEY).set("Class column", "region")
    assert "region" in visitor.app.button(key="undo").help
    assert visitor.click("Start again").control("Class column").value != "region"
    assert "undo" not in [button.key for button in visitor.go_to("learn").app.button]
    assert "Start again" in visitor.go_to("sweep").app.button(key="undo").help
    assert visitor.click("Undo").control("Class column").value == "region"
    assert visitor.reloaded().control("Class column").value == "region"
    assert visitor.click("Redo").control("Class column").value != "region"


def test_another_browser_gets_the_focused_result_and_the_open_tab():
    visitor = Visitor({"data": "zoo", "theta": "0.6", "k": "4", "projected": "proclus"}, page="projected")
    visitor.set("k", 3).click("Describe and export these clusters")
    visitor.app.session_state[view.TAB_KEY] = view.PROFILE
    other = Visitor(visitor.go_to("clusters").address, page="clusters")
    assert other.session.study == visitor.session.study
    assert (other.session.study.choices.n_clusters, other.control("k").value) == (4, 3)
    assert any("by PROCLUS" in caption.value for caption in other.app.caption)
    assert other.app.session_state[view.TAB_KEY] == view.PROFILE


def test_second_opinions_survive_a_reload():
    visitor = Visitor(SMALL).click("Check stability and all other methods")
    assert "Scoreboard" in [each.value for each in Visitor(visitor.address).app.subheader]


def test_a_lesson_and_typed_baskets_have_an_address_and_back_changes_only_the_lesson():
    typed = {"learn.example": "Your own", "learn.typed": "tea, milk\ntea, jam"}
    visitor = Visitor(typed, page="learn").click("Next")
    again = visitor.reloaded()
    assert again.address.items() >= (typed | {"lesson": "Neighbours"}).items()
    assert again.app.metric[0].value == "0 of 1"
    again.app.query_params["lesson"] = "Similarity"
    again.app.run()
    assert (again.app.title[0].value, again.address["learn.typed"]) == (
        "How alike are two baskets?",
        typed["learn.typed"],
    )


@pytest.mark.slow
@pytest.mark.parametrize("text", ["-1", "7000", "0.5", "[]", "1e999"])
def test_a_lesson_s_address_may_hold_anything(text):
    names = ("merge", "own f", "theta Figure 1", "example", "playing", "drawn")
    visitor = Visitor({"lesson": "Merges"} | {f"learn.{name}": text for name in names}, page="learn")
    assert not visitor.app.error


@pytest.mark.slow
@pytest.mark.parametrize("page", ["compare", "data", "clusters", "sweep", "projected"])
def test_a_closed_tab_lets_its_data_go_and_keeps_its_unsaved_work(page, monkeypatch):
    monkeypatch.setenv("ROCK_NO_SAVE", "1")
    visitor = Visitor(SMALL, page="data").upload("s.csv", SURVEY).set("Class column", "region").go_to(page)
    dataset = weakref.ref(visitor.session.dataset)
    visitor.app.session_state.visit.let_go()
    gc.collect()
    assert dataset() is None
    assert visitor.go_to("data").control("Class column").value == "region"
    assert visitor.click("Undo").control("Class column").value != "region"


def test_level_or_pattern_is_one_click_and_a_column_weight_can_be_undone():
    survey = planted.survey(120)[0].to_csv(index=False).encode()
    visitor = Visitor(SMALL).upload("ratings.csv", survey)
    assert visitor.click("Cluster on pattern instead").session.study.choices["centre"] is True
    assert "Cluster on level instead" in [button.label for button in visitor.app.button]
    assert visitor.click("Undo").session.study.choices["centre"] is None
    assert visitor.go_to("basis").set("Its weight", 2.0).session.dataset.schema["q1"].importance == 2
    assert visitor.click("Undo").session.dataset.schema["q1"].importance == 1


def test_going_back_to_a_page_opens_the_tab_that_its_address_names():
    visitor = Visitor({"data": "figure-1", "tab": "Profile"}, page="clusters")
    earlier = visitor.address
    visitor.go_to("data").app.query_params.update(earlier)
    assert visitor.go_to("clusters").address["tab"] == "Profile"


def test_a_lesson_s_link_may_be_in_any_case_and_names_no_upload():
    teacher = Visitor({"lesson": "links"}, page="learn")
    assert (teacher.address["lesson"], teacher.said()) == ("Links", "")
    assert "nope" in Visitor({"lesson": "nope"}, page="learn").said()
    teacher.go_to("data").upload("class.csv", questionnaire()).go_to("learn")
    assert not Visitor(teacher.address, page="learn").said()
    assert teacher.reloaded().session.source.name == "class.csv"
