import pytest

from rock._study import actions
from rock._ui.sweep_page.views import BY_K
from rock.datasets import make_table
from tests.ui import tour

pytestmark = pytest.mark.slow


@pytest.fixture
def app():
    return tour.start()


def session(app):
    return app.session_state.session


def choose(app, **changes):
    session(app).apply("", actions.choose, **changes)
    assert tour.visit(app, "sweep") == []


def plan(app):
    return tour.plan(session(app))


def small_map(app):
    tour.small_map(session(app))


def upload(app, noise):
    table, _ = make_table(120, 3, n_attributes=10, noise=noise, outliers=0)
    tour.upload(app, "rows.csv", table.to_csv(index=False).encode())


def labels(widgets):
    return [widget.label for widget in widgets]


def test_the_table_marks_the_suggested_k_and_one_click_takes_another(app):
    upload(app, 0.3)
    tour.visit(app, "sweep")
    [table] = [frame.value for frame in app.dataframe if "Quick stability" in frame.value]
    assert (plan(app).view, table["k"].tolist()[:3]) == (BY_K, ["2", "3 (suggested)", "4"])
    assert any(text.value.startswith("**Suggested: 3.** ") for text in app.markdown)
    tour.widget(app.pills, "Take this k").set_value(5).run()
    assert (session(app).shown["rock"].method, session(app).shown["rock"].n_clusters) == ("auto", 5)


def test_the_map_follows_the_settings_and_keeps_a_choice_of_its_own(app):
    small_map(app)
    choose(app)
    assert (plan(app).goodness, plan(app).ks) == ("paper", (2, 12))
    choose(app, goodness="balanced", n_clusters=20)
    [*_, sweep] = plan(app).sweeps.values()
    assert (sweep.parameters["goodness"], 20 in sweep.cluster_counts) == ("balanced", True)
    tour.widget(app.segmented_control, "Version of ROCK").set_value("paper").run()
    assert (plan(app).goodness, session(app).study.choices["goodness"]) == ("paper", "balanced")


def test_the_best_cell_is_offered_only_if_it_beats_the_open_run(app):
    small_map(app)
    choose(app, theta=0.9)
    [best] = [button for button in app.button if button.label.startswith("Open the best")]
    best.click().run()
    assert best.label.endswith(f"k 2: {session(app).study.choices['theta']:g}")
    choose(app, automatic=True, refine=True, n_clusters=5)
    assert not any(label.startswith("Open the best") for label in labels(app.button))
    assert any("No theta is better for k 5" in caption.value for caption in app.caption)


def test_random_data_gets_the_verdict_and_no_best_cell(app):
    upload(app, 1)
    small_map(app)
    choose(app, automatic=False, refine=False, theta=0.9, n_clusters=2)
    assert not any(label.startswith("Open the best") for label in labels(app.button))
    assert any("**No structure.**" in text.value for text in app.warning)


def test_pins_have_names_that_differ_and_can_be_reopened(app):
    small_map(app)
    for size in (3, 40):
        choose(app, min_cluster_size=size)
        app.button(key="pin").click().run()
    assert tour.widget(app.selectbox, "Compare (down the side)").options == [
        "1. theta 0.73, k 2, minimum cluster size 3 (ROCK, as in the paper)",
        "2. theta 0.73, k 2, minimum cluster size 40 (ROCK, as in the paper)",
    ]
    app.button(key="reopen-1").click().run()
    assert session(app).shown["rock"].parameters["min_cluster_size"] == 3
    app.button(key="unpin-2").click().run()
    assert [pin.request.parameters["min_cluster_size"] for pin in session(app).study.kept.values()] == [3]
