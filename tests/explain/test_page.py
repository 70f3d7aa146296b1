"""Every section of the Clusters page, without a browser."""

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import rock
from rock._ui.clusters_page import view
from tests.explain.runs import of_kind, run_of
from tests.explain.surveys import run_with, survey


def every_section():
    import streamlit as st

    from rock._ui.clusters_page import details, differences, overview, profile, structure, view, why

    shown = view.view_of(st.session_state.run)
    for draw in (
        overview.draw,
        profile.draw,
        details.draw,
        differences.draw,
        structure.draw_map,
        structure.draw_merges,
        why.draw,
    ):
        draw(shown)


def page_of(kind):
    page = AppTest.from_function(every_section, default_timeout=60)
    page.session_state.run = of_kind(kind).solution
    assert not page.run().exception
    return page


def box(boxes, label):
    return next(each for each in boxes if each.label.startswith(label))


@pytest.mark.parametrize("kind", ["no clusters", "one cluster", "projected", "series"])
@pytest.mark.slow
def test_unusual_results_are_drawn(kind):
    titles = {heading.value for heading in page_of(kind).subheader}
    assert {"Typical rows", "Links between rows", "Its ties, by cluster"} <= titles
    assert ("What separates the clusters" in titles) == (kind in ("projected", "series"))


@pytest.mark.slow
def test_many_clusters_are_shown_a_few_at_a_time_and_can_be_searched():
    page = page_of("many clusters")

    def named():
        return [each.label for each in page.text_input if each.label.startswith("Name of")]

    assert len(named()) == 12
    box(page.text_input, "Search the names").set_value("cluster 41:").run()
    assert named() == ["Name of Cluster 41"]


def test_picks_take_effect_and_a_wrong_row_is_explained():
    page = page_of("baskets")
    box(page.selectbox, "Against").set_value(0)
    box(page.text_input, "Row").set_value("77")
    page.button(key="details-1").click().run()
    assert (box(page.selectbox, "This cluster").value, box(page.selectbox, "Against").value) == (1, 0)
    assert (box(page.selectbox, "Cluster").value, page.session_state[view.TAB_KEY]) == (1, view.DETAILS)
    assert "a number from 1 to 10" in page.error[0].value


def profile_section():
    import streamlit as st

    from rock._ui.clusters_page import profile, view

    profile.draw(view.view_of(st.session_state.run))


def profile_page(run):
    page = AppTest.from_function(profile_section, default_timeout=60)
    page.session_state.run = run.solution
    return page.run()


def table_on(page):
    assert not page.exception
    return next(each.proto.body for each in page.get("html") if "<table>" in each.proto.body)


def test_the_profile_is_marked_searched_and_opened_up():
    page = profile_page(run_with(survey()).with_names({0: "<b>Keen"}))
    assert all(text in table_on(page) for text in ("&lt;b&gt;Keen", "▲", "held back", "I enjoy shopping"))
    assert ">Neutral<" not in table_on(page)
    page.toggle[0].set_value(True)
    page.text_input[0].set_value("shopping").run()
    assert ">Neutral<" in table_on(page) and "Prices matter (Q2)" not in table_on(page)


def test_the_profile_has_letters_and_flags_small_bases():
    assert "<b>AB</b>" in (whole := table_on(profile_page(run_with(survey())))) and "*</small>" not in whole
    assert "<b>AB</b>" not in (few := table_on(profile_page(run_with(survey(60))))) and "*</small>" in few


@pytest.mark.slow
def test_five_hundred_questions_come_a_part_at_a_time():
    answers = np.random.default_rng(0).choice(["yes", "no"], (30, 500))
    cells = pd.DataFrame(answers, columns=[f"Do you use these? [Brand {number}]" for number in range(500)])
    page = profile_page(run_of(rock.read(cells), "kmeans", n_clusters=2))
    assert table_on(page).count("Do you use these?") == 1
    assert table_on(page).count('class="question"') == 150
    page.button(key="profile-more").click().run()
    assert table_on(page).count('class="question"') == 300
    page.text_input[0].set_value("brand 499").run()
    assert table_on(page).count('class="question"') == 1
