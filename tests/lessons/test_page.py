"""Every lesson draws, at the ends of its controls too."""

import re

import pytest
from streamlit.testing.v1 import AppTest

from rock._ui.learn_page import LESSONS

STEPS = ["Similarity", "Neighbours", "Links", "Merges"]


def page():
    from rock._ui import learn_page

    learn_page.draw()


def drawn(**settings):
    app = AppTest.from_function(page, default_timeout=90)
    app.session_state["learn"] = settings
    assert not app.run().exception
    return app


def text(app):
    return "\n".join(element.value for element in [*app.markdown, *app.latex, *app.subheader])


@pytest.mark.parametrize(
    "settings",
    [
        *({"lesson": name} for name in LESSONS),
        {"lesson": "The paper", "claim": "The baseline on mushrooms"},
        {"lesson": "The paper", "claim": "The baseline on votes"},
        {"lesson": "Strangers", "last size": 4},
        {"lesson": "Theta", "votes theta": 1.0},
        {"lesson": "Purity", "purity theta": 0.1},
        {"lesson": "Goodness", "f": 0},
        *({"lesson": name, "example": "Your own", "typed": "tea\ntea", "merge": 5} for name in STEPS),
    ],
    ids=str,
)
@pytest.mark.slow
def test_a_lesson_has_a_figure_and_a_question(settings):
    app = drawn(**settings)
    assert (
        (app.get("plotly_chart") or settings["lesson"] == "Contest")
        and "**Try it.**" in text(app)
        and not app.error
    )


@pytest.mark.slow
def test_each_term_is_taught_in_the_first_lesson_that_uses_it():
    pages = [drawn(lesson=name) for name in LESSONS]
    texts = [" ".join([text(app), *(caption.value for caption in app.caption)]).lower() for app in pages]
    for term in ("theta", "link", "goodness", "f", "centroids", "purity", "adjusted rand index", "outliers"):
        first = next(each for each in texts if re.search(rf"\b{term}\b", each))
        assert f"**{term}**" in first, term


def test_rock_stops_where_centroids_join_strangers():
    assert "**14** and **6** are nearest, yet **share no item**" in text(
        drawn(lesson="Merges", example="Example 1.1", merge=2)
    )
    assert "ROCK stops" in text(drawn(lesson="Merges", example="Example 1.1", merge=3))


def test_at_theta_1_goodness_shows_its_limit():
    app = drawn(lesson="Merges", example="Your own", typed="a\na\na", merge=1, **{"theta Your own": 1.0})
    assert r"\frac{1}{2 \ln 2 - 1 \ln 1 - 1 \ln 1} = \frac{1}{1.386} = \mathbf{0.72}" in text(app)


def test_a_mistake_in_typing_keeps_the_last_baskets():
    app = drawn(lesson="Similarity", example="Your own", typed="a, b\nb, c")
    app.text_area[0].set_value("just one").run()
    assert "from 2 to 20 baskets" in app.error[0].value and r"\frac{1}{3} = 0.33" in text(app)
