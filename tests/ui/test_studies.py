"""Work outlasts the session, and one choice never undoes another in silence."""

import random
import re

import pytest

import rock
from rock._io import editing
from rock._study import actions
from rock._study import shelf as shelves
from rock._study.file import study_bytes
from rock._ui.clusters_page import view
from tests.studies.samples import SURVEY
from tests.ui import tour
from tests.ui.visitor import Visitor

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ROCK_STUDIES", str(tmp_path / "studies"))
    return tmp_path / "studies"


BESIDE = "The method beside ROCK"


def with_survey():
    return Visitor({"data": "figure-1"}).upload("survey.csv", SURVEY)


def labels(visitor, kind="rock"):
    return visitor.session.shown[kind].labels.tolist()


def test_a_reload_shows_the_stored_result_and_clusters_nothing(monkeypatch):
    first = with_survey().set("Class column", "group").set("k", 3).name_first_cluster("Early birds")
    monkeypatch.setattr("rock._study.cache.Solutions.get", lambda *_: pytest.fail("clustered again"))
    for again in (first.reloaded(), Visitor(key=first.key)):
        assert (labels(again), again.session.shown["rock"].given_names[0]) == (labels(first), "Early birds")
        assert (again.control("Class column").value, again.control("k").value) == ("group", 3)


def test_a_link_opens_what_it_names_and_nobody_s_upload():
    owner = with_survey()
    assert list(owner.address) == ["study"]
    stranger = Visitor(owner.address)
    assert (stranger.session.source.bundled, "another browser" in stranger.said()) == ("votes", True)
    assert not [button for button in stranger.app.sidebar.button if "survey" in button.label]
    assert Visitor({"data": "figure-1"}, owner.key).session.source.bundled == "figure-1"


def test_bundled_data_is_kept_once_it_holds_work_and_its_address_holds_the_reading(folder):
    def has_panel(visitor):
        return any("the paper's settings" in fold.label for fold in visitor.app.expander)

    visitor = Visitor()
    assert (has_panel(visitor), folder.exists()) == (True, False)
    paper = labels(visitor)
    visitor.set("Columns left out", ["crime"])
    stranger = Visitor(visitor.address)
    assert labels(stranger) == labels(visitor) != paper
    assert (has_panel(visitor), has_panel(stranger)) == (False, False)
    assert has_panel(stranger.set("Columns left out", []))
    assert visitor.name_first_cluster("Left").reloaded().session.shown["rock"].given_names[0] == "Left"
    assert "cut off" in Visitor(visitor.address | {"reading": visitor.address["reading"][:40]}).said()


def test_visitors_share_results_on_bundled_data_and_never_names_or_uploads():
    first, second = Visitor({"data": "figure-1"}), Visitor({"data": "figure-1"})
    assert first.session.shown["rock"] is second.session.shown["rock"]
    first.name_first_cluster("Mine")
    assert not second.go_to("compare").session.shown["rock"].given_names
    first, second = (each.upload("survey.csv", SURVEY).session for each in (first, second))
    assert first.shown["rock"].origin is not second.shown["rock"].origin


def test_another_class_column_keeps_pins_and_a_projected_result():
    visitor = with_survey().set("k", 2).go_to("sweep").click("Pin this run")
    pinned = labels(visitor)
    visitor.go_to("projected").click("Describe and export these clusters").go_to("clusters")
    visitor.set("Class column", "group")
    for session in (visitor.session, visitor.reloaded().session):
        shown = session.shown[session.study.focus]
        assert (shown.method, shown.dataset.classes.name) == ("harp", "group")
        assert [
            (pin.labels.tolist(), pin.dataset.classes.name)
            for pin in session.cache.pins(session.study).values()
        ] == [(pinned, "group")]


def test_a_failed_run_leaves_an_old_result_that_cannot_be_exported():
    visitor = Visitor({"data": "zoo", "theta": "0.6", "k": "20"}).set("Sample size", 10)
    assert "old result" in visitor.said()
    assert "sample_size" not in visitor.said()
    assert all(button.disabled for button in visitor.app.button if "export" in button.label)
    visitor.app.session_state["clusters-tab"] = "Hand over"
    assert "Report" not in visitor.go_to("clusters").buttons()
    assert "old result" not in visitor.go_to("compare").set("Sample size", 100).said()
    visitor.app.session_state["clusters-tab"] = "Hand over"
    assert "Report" in visitor.go_to("clusters").buttons()


def test_a_second_tab_goes_on_in_a_copy():
    first = with_survey()
    second = first.reloaded()
    first.set("k", 3)
    assert "Both are kept" in second.set("k", 4).said()
    assert [each.reloaded().control("k").value for each in (first, second)] == [3, 4]


def test_a_study_that_cannot_be_saved_says_so_and_downloads(monkeypatch):
    monkeypatch.setattr(shelves, "BROWSER_QUOTA", 100)
    visitor = with_survey()
    assert "Nothing was removed" in visitor.said()
    assert visitor.click("Download this study").app.get("download_button")
    monkeypatch.setattr(shelves, "BROWSER_QUOTA", 10**9)
    assert "Nothing was removed" not in visitor.set("k", 3).said()
    assert visitor.reloaded().control("k").value == 3


def test_no_save_keeps_nothing_on_disk_and_a_download_opens_elsewhere(folder, monkeypatch):
    monkeypatch.setenv("ROCK_NO_SAVE", "1")
    visitor = with_survey().set("k", 3).name_first_cluster("Early birds")
    assert (folder.exists(), visitor.address) == (False, {})
    content = study_bytes(visitor.session.packed())
    other = Visitor({"data": "figure-1"}).upload("s.rock", content[:-30])
    assert "damaged" in other.said()
    other.upload("s.rock", content)
    assert (labels(other), other.session.shown["rock"].given_names[0]) == (labels(visitor), "Early birds")


def test_the_step_after_an_upload_moves_a_battery_as_one():
    rng, scale = random.Random(0), ["Disagree", "Neutral", "Agree", "Strongly agree", "Strongly disagree"]
    rows = [
        [*rng.choices(scale, k=4), rng.choice("NSW"), rng.choice("fm"), f"{rng.uniform(0.5, 2):.3f}"]
        for _ in range(80)
    ]
    content = "\n".join(map(",".join, [["q1", "q2", "q3", "q4", "region", "sex", "weight"], *rows]))
    visitor = Visitor({"data": "figure-1"}).upload("s.csv", content.encode()).go_to("basis")
    assert visitor.control("Weight").value == "weight"
    visitor.click("Form them from the batteries only")
    [battery] = visitor.control("Form the clusters").value
    assert list(visitor.session.dataset.table) == ["q1", "q2", "q3", "q4"]
    refusal = visitor.set("Form the clusters", []).said()
    assert "Nothing was changed" in refusal
    assert visitor.control("Form the clusters").value == [battery]
    visitor.set("Form the clusters", [battery, "sex"]).set("Only describe them", [])
    uses = editing.uses(visitor.session.dataset.settings)
    assert (uses["sex"], uses["region"]) == (editing.FORM, "left out")


def test_the_step_after_an_upload_lets_a_stray_code_be_kept():
    rng = random.Random(0)
    rows = [rng.choices(["1", "2", "3", "4", "-1"], [5, 5, 5, 5, 1], k=3) for _ in range(80)]
    content = "\n".join(map(",".join, [["q_1", "q_2", "q_3"], *rows]))
    visitor = Visitor({"data": "figure-1"}).upload("s.csv", content.encode())
    assert set(visitor.session.shown["rock"].dataset.items.vocabulary.values) == set("1234")
    visitor.go_to("data").click("Keep them as answers")
    assert set(visitor.session.dataset.items.vocabulary.values) == {*"1234", "-1"}
    assert "Make them missing" in visitor.buttons()


def test_the_baseline_keeps_its_colours_and_sweep_leads_to_the_run_that_it_shows():
    def colours(name):
        pattern = rf'color:(#\w+)">■</span> (?:<b>)?{name}'
        return re.findall(pattern, " ".join(each.proto.body for each in visitor.app.get("html")))

    visitor = Visitor()
    democrats, republicans = colours("Cluster 0")[0], colours("Cluster 1")[0]
    assert colours("Cluster 0")[:2] == [democrats, republicans]
    visitor.app.button(key="explain-rival").click().run()
    visitor.go_to("clusters")
    assert (colours("Cluster 0"), colours("Cluster 1")) == ([republicans], [democrats])
    tour.small_map(visitor.session)
    visitor.go_to("sweep").click("Describe and export these clusters").go_to("clusters")
    assert colours("Cluster 0") == [democrats]


def test_a_method_that_refuses_the_data_leaves_an_old_result():
    visitor = Visitor({"data": "zoo", "k": "3"}, page="projected")
    visitor.session.apply("", actions.choose_projected, method="orclus", other="orclus")
    assert "old result" in visitor.go_to("projected").said()
    assert visitor.app.button(key="explain-projected").disabled


@pytest.mark.parametrize("page", ["compare", "clusters"])
def test_find_k_leads_back_from_a_typed_k(page):
    visitor = with_survey().go_to(page).set("k", 5)
    for wanted in (True, False):
        next(switch for switch in visitor.app.toggle if switch.label == "Find k").set_value(wanted).run()
        found = visitor.session.shown["rock"].n_clusters
        assert found != 5 and visitor.session.study.choices.n_clusters == (None if wanted else found)


def test_a_collapsed_baseline_says_why_and_offers_k_means():
    visitor = Visitor({"data": "soybean", "theta": "0.6", "k": "2"})
    assert any("It collapsed, and one" in each.value for each in visitor.app.caption) and not visitor.said()
    verdicts = [text.value for text in visitor.app.markdown if "[:material/" in text.value]
    assert ["ROCK's result" in text for text in verdicts] == [True]
    assert visitor.click("Try k-means instead").session.shown["rival"].method == "kmeans"


@pytest.mark.parametrize("seed", range(2))
def test_any_sequence_of_actions_shows_what_the_controls_say(seed):
    """`said` is all that the visitor has chosen. The library computes from it alone."""
    rng, visitor = random.Random(seed), with_survey().set("k", 2).set("Theta", 0.4)
    said = {"k": 2, "Theta": 0.4, BESIDE: "centroid", "Class column": "", "Columns left out": ["id"]}
    others, names = dict(visitor.session.shown["rock"].parameters), {}
    choices = {
        "k": lambda: rng.randint(2, 4),
        "Theta": lambda: rng.choice([0.3, 0.4, 0.5]),
        BESIDE: lambda: rng.choice(["centroid", "ward"]),
        "Class column": lambda: rng.choice(["", "group", "region"]),
        "Columns left out": lambda: sorted(["id", *rng.sample(["drink", "pet"], rng.randint(0, 2))]),
    }
    for action in rng.sample([*choices, "name", "reload", "detour"] * 2, 16):
        if action in choices:
            said[action] = choices[action]()
            visitor.set(action, said[action])
        elif action == "name":
            names[tuple(labels(visitor))] = f"name {len(names)}"
            visitor.name_first_cluster(names[tuple(labels(visitor))]).go_to("compare")
        elif action == "reload":
            visitor = visitor.reloaded()
        else:
            visitor.set("Data set", "figure-1").set("Data set", "upload")
        controls = {label: visitor.control(label).value for label in said}
        controls["Columns left out"] = sorted(controls["Columns left out"])
        assert controls == said, action
        data = rock.read(SURVEY, class_column=said["Class column"] or None, ignore=said["Columns left out"])
        expected = rock.cluster(data, "rock", **others | {"n_clusters": said["k"], "theta": said["Theta"]})
        assert labels(visitor) == expected.labels.tolist(), action
        assert visitor.session.shown["rival"].method == said[BESIDE]
        assert visitor.session.shown["rock"].given_names.get(0) == names.get(tuple(labels(visitor)))


def test_a_restored_result_serves_every_section_of_the_clusters_page():
    visitor = with_survey().set("k", 2).reloaded()
    sections = [(tab, view.DIFFERENCES) for tab in (view.PROFILE, view.DETAILS, view.MAP, view.HAND_OVER)]
    for tab, inner in [
        *sections,
        *((view.MORE, inner) for inner in (view.DIFFERENCES, view.WHY, view.MERGES)),
    ]:
        visitor.app.session_state[view.TAB_KEY], visitor.app.session_state[view.MORE_TAB_KEY] = tab, inner
        assert not visitor.go_to("clusters").app.error
        assert visitor.app.session_state[view.TAB_KEY] == tab


def test_a_restored_pin_reopens_with_its_reading():
    visitor = with_survey().set("k", 3).go_to("sweep").click("Pin this run")
    pinned = labels(visitor)
    visitor = visitor.go_to("compare").set("Columns left out", ["id", "pet"]).set("k", 2).reloaded()
    assert "as they were" in visitor.go_to("sweep").click("Reopen").said()
    assert (labels(visitor), visitor.control("Columns left out").value) == (pinned, ["id"])


@pytest.mark.slow
def test_filters_and_edits_are_made_on_the_pages_and_outlast_a_reload():
    def opened(fold):
        visitor.app.session_state[fold] = True
        return visitor.go_to(visitor.page)

    def shown():
        session = visitor.session
        return session.cache.edited(session.study, session.shown[session.study.focus])

    visitor = Visitor({"data": "zoo", "automatic": "True", "k": "4"}, page="data")
    for label, value in (("Filter by", "hair"), ("Values", ["no"])):
        opened("who-fold").control(label).set_value(value)
    next(button for button in opened("who-fold").app.button if button.label == "Apply the filter").click()
    assert len(opened("who-fold").session.dataset) == 58
    visitor.go_to("clusters")
    opened("edit-fold").control("Clusters to merge").set_value([0, 2])
    next(button for button in opened("edit-fold").app.button if button.label == "Merge").click()
    opened("edit-fold")
    merged = shown().labels.tolist()
    assert (shown().n_clusters, len(merged)) == (3, 58)
    visitor = visitor.reloaded()
    assert shown().labels.tolist() == merged


@pytest.mark.parametrize("is_changed_elsewhere", [False, True])
def test_the_steps_of_a_study_outlast_a_visit_to_another_unless_it_was_changed(is_changed_elsewhere):
    visitor = with_survey().set("k", 3).set("k", 4)
    address = visitor.address
    visitor.upload("other.csv", SURVEY + b"\nr99,tea,bus,cat,late,north,a")
    if is_changed_elsewhere:
        Visitor(address, visitor.key).set("k", 5)
    visitor.app.button(key=f"open-study-{address['study']}").click().run()
    visitor.session.undo()
    assert visitor.session.study.choices.n_clusters == (5 if is_changed_elsewhere else 3)
