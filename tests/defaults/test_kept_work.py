"""In the dashboard, work is never changed or lost unasked."""

import random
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


def test_a_control_that_the_browser_makes_anew_starts_at_the_study_s_value():
    """That happens after a refusal or a stopped run, and the next action would save what it shows."""
    visitor = with_study().set("Class column", "group").go_to("compare").set("k", 3).set("Theta", 0.4)
    identity = visitor.control("k").id
    k, theta, classes = (visitor.set("k", 4).control(label).proto for label in ("k", "Theta", "Class column"))
    assert (k.default, list(theta.default), classes.options[classes.default]) == (4, [0.4], "group")
    assert k.id == identity  # Or it would lose the focus at each step.


def test_new_rows_go_when_another_study_is_opened():
    def labelling(visitor):
        visitor.app.session_state["clusters-tab"], visitor.app.session_state["waves-fold"] = "Hand over", True
        return visitor.go_to("clusters")

    visitor = labelling(with_study())
    box = next(box for box in visitor.app.file_uploader if box.label.startswith("New rows"))
    box.set_value(("new.csv", SURVEY, "text/csv"))
    assert "New rows with clusters" in labelling(visitor).buttons()
    assert "New rows with clusters" not in labelling(visitor.upload("other.csv", SURVEY)).buttons()


def test_a_question_keeps_the_upload_and_is_answered_in_the_page():
    lines = [f"{n // 3},c{n // 6},p{n % 7},{n % 5 + 1},{'EUR' if n < 60 else 'JPY'}" for n in range(120)]
    content = "\n".join(["Order,Customer,Product,Price,Currency", *lines]).encode()
    visitor = Visitor(SMALL, page="basis").upload("sales.csv", content)
    visitor.app.radio(key="step-rows").set_value("Customer")
    assert ("JPY" in visitor.go_to("data").said(), len(visitor.session.dataset)) == (True, 40)
    visitor.control("EUR").set_value(1.0)
    visitor.control("JPY").set_value(0.01)
    visitor.click("Use these rates")
    assert (visitor.session.refusal, len(visitor.session.dataset)) == (None, 20)


@pytest.mark.parametrize("page", ["compare", "projected"])
def test_no_structure_is_said_before_the_clusters_are_shown(page):
    rng = random.Random(0)
    content = "\n".join(["p,q,r,s,t", *(",".join(rng.choices("abcd", k=5)) for _ in range(120))])
    visitor = Visitor(SMALL, page="data").upload("letters.csv", content.encode()).go_to(page)
    drawn = [each for each in visitor.app.main if each.type in ("warning", "metric")]
    assert "No structure" in drawn[0].value


def test_only_a_weight_can_be_called_counts():
    def switches():
        return [box for box in visitor.app.checkbox if box.label == "The weights are counts"]

    header, *lines = SURVEY.decode().split()
    content = "\n".join([f"{header},people", *(f"{line},{1 + n % 4}" for n, line in enumerate(lines))])
    visitor = Visitor(SMALL, page="basis").upload("s.csv", content.encode())
    assert not switches()
    visitor.set("Weight", "people")
    switches()[0].check().run()
    assert visitor.session.dataset.settings.weight_is_count
    assert not visitor.set("Weight", "").set("Weight", "people").session.dataset.settings.weight_is_count


def test_forming_from_the_batteries_alone_brings_no_personal_column_back():
    rng, scale = random.Random(0), ["Disagree", "Neutral", "Agree"]
    rows = [[*rng.choices(scale, k=4), rng.choice("NSW"), f"p{n % 20}@example.org"] for n in range(80)]
    content = "\n".join(map(",".join, [["q1", "q2", "q3", "q4", "region", "email"], *rows]))
    visitor = Visitor(SMALL, page="basis").upload("s.csv", content.encode()).set("Columns left out", [])
    visitor.click("Form them from the batteries only")
    roles = {column.name: column.role for column in visitor.session.dataset.columns}
    assert (roles["region"], roles["email"]) == ("held back", "left out")


def test_an_upload_waits_for_its_answer_while_the_open_study_is_edited():
    header, *lines = SURVEY.decode().split()
    weights = [f"{0.5 + n / 61:.3f}" if n % 3 else "" for n in range(len(lines))]
    content = "\n".join([f"{header},weight", *map(",".join, zip(lines, weights, strict=True))])
    visitor = with_study().upload("doubtful.csv", content.encode()).set("Class column", "group")
    answers = visitor.session.refusal.error.answers
    visitor.click(next(label for label, choices in answers.items() if "weight" in choices))
    assert (visitor.session.source.name, visitor.session.dataset.settings.weight) == (
        "doubtful.csv",
        "weight",
    )
