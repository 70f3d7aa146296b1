"""In the dashboard, work is never changed or lost unasked."""

import re
import stat
import sys

import pytest

from rock._study import keys
from rock._study.packing import MANIFEST
from rock._ui.browser import BROWSER_KEY
from tests.studies.samples import SURVEY
from tests.ui.visitor import Visitor

SMALL = {"data": "figure-1"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ROCK_STUDIES", str(tmp_path / "studies"))
    return tmp_path / "studies"


@pytest.fixture
def link(folder):
    return {"token": keys.make_account_key(folder)}


def with_study(name="survey.csv", address=()):
    return Visitor(SMALL | dict(address), page="data").upload(name, SURVEY)


def listed(visitor):
    buttons = visitor.app.sidebar.button
    return sorted(
        " ".join(re.findall(r"[^*` ]+", each.label))
        for each in buttons
        if (each.key or "").startswith("open-study")
    )


def in_menu(visitor, action):
    """A browser would keep the menu open."""
    visitor.app.session_state["other-studies"] = True
    return action(visitor)


def opened_menu(visitor):
    return in_menu(visitor, lambda each: each.go_to("data"))


def test_correcting_a_refused_upload_leaves_the_open_study_of_that_file_alone():
    content = SURVEY + b"x," * 20 + b"x\n"
    visitor = Visitor(SMALL, page="data").upload("s.csv", content)
    first = visitor.set("And at the end", 1).set("Class column", "group").session
    visitor.upload("s.csv", content)
    assert visitor.session.refusal
    assert visitor.set("And at the end", 1).session is not first
    assert first.dataset.classes.name == "group"


def test_a_study_that_another_tab_deleted_stays_deleted_until_it_is_saved_again(folder):
    first = with_study()
    second, study_id = first.reloaded(), first.session.place.id
    first.app.session_state[f"study-menu-{study_id}"] = True
    first.go_to("data").click("Delete for good")
    assert "was deleted" in second.set("Class column", "group").said()
    assert not list(folder.rglob(MANIFEST))
    assert "was deleted" not in second.click("Save it again").said()
    assert second.reloaded().control("Class column").value == "group"


def test_the_link_opens_the_account_s_studies_in_any_browser_and_leaves_the_address(link):
    owner = with_study(address=link)
    assert list(owner.address) == ["study"]
    assert listed(Visitor(link, page="data")) == listed(owner.reloaded()) == ["survey.csv"]
    for address in (owner.address, {"token": keys.new_key()}, {"token": "é"}):
        stranger = Visitor(address, page="data")
        assert (listed(stranger), stranger.session.source.bundled) == ([], "votes")
        assert "link" in stranger.said()


def test_the_link_that_is_opened_works_once(link):
    with_study(address=link)
    ticket = SMALL | {"token": keys.new_ticket()}
    assert [listed(Visitor(ticket, page="data")) for _ in range(2)] == [["survey.csv"], []]


def test_a_new_key_shuts_out_every_browser_and_keeps_the_studies(folder, link):
    owner = with_study(address=link)
    assert keys.make_account_key(folder) == link["token"]
    if sys.platform != "win32":
        assert {stat.S_IMODE(path.stat().st_mode) for path in folder.rglob("*")} == {0o700, 0o600}
    (folder / keys.KEY_FILE).unlink()
    new = {"token": keys.make_account_key(folder)}
    assert listed(owner.reloaded()) == listed(Visitor(link, page="data")) == []
    assert listed(Visitor(new, page="data")) == ["survey.csv"]


def test_the_owner_s_earlier_studies_come_along_and_a_visitor_s_stay(link):
    with_study(address=link)
    earlier, student = with_study().set("Class column", "group"), with_study("student.csv")
    owner = Visitor(earlier.address | link, earlier.key, "data")
    assert listed(owner) == ["survey.csv", "survey.csv (2)"]
    assert owner.control("Class column").value == "group"
    assert not earlier.set("Class column", "region").said()  # A tab that was open all along.
    assert Visitor(earlier.address | link, page="data").control("Class column").value == "region"
    assert listed(student.reloaded()) == ["student.csv"]


def test_a_pasted_link_works_too(link):
    with_study(address=link)
    visitor = opened_menu(Visitor(SMALL, page="data"))
    visitor.app.text_input(key="account-link").set_value(f"http://localhost:8501/?token={link['token']} ")
    assert listed(visitor.click("Open my studies")) == ["survey.csv"]


def test_the_owner_alone_can_copy_or_delete_the_studies_of_other_browsers(link):
    student, owner = with_study("student.csv"), Visitor(SMALL | link, page="data")
    chosen = [student.session.place.id]
    assert "Copy to my studies" not in opened_menu(with_study()).buttons()
    for action, left in (("Copy to my studies", ["student.csv"]), ("Delete them for good", [])):
        in_menu(opened_menu(owner), lambda each: each.set("Studies", chosen)).click(action)
        assert (listed(owner), listed(student.reloaded())) == (["student.csv"], left)


def test_nothing_is_saved_where_the_cookie_does_not_arrive(folder):
    visitor = Visitor(SMALL, page="data")
    del visitor.app.session_state[BROWSER_KEY]
    visitor.app.query_params["reloaded"] = "1"
    assert "not saved" in visitor.go_to("data").upload("survey.csv", SURVEY).said()
    assert "Download this study" in visitor.buttons()
    assert not folder.exists()
