"""The step-through: its numbers against the plain reference, typed baskets, and the downloads."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rock
from rock._data.encoding import as_items
from rock._plots import lessons_graphs
from rock._teaching import baskets, exercises, handout
from rock._teaching.placing import graph_places
from rock._teaching.walk import Walk, clusters_after, sizes_text
from tests.engine import inputs, reference


@settings(max_examples=25)
@given(inputs.baskets(most=8), inputs.THETAS, st.sampled_from([None, 0, 1]))
def test_every_number_shown_is_that_of_the_definitions(rows, theta, f):
    walk, near = Walk(baskets.Baskets(as_items(rows)), theta, f), reference.neighbours(rows, theta)
    link = reference.links(near)
    assert walk.links.tolist() == link and walk.common_neighbours(0, 1) == sorted(near[0] & near[1])
    assert walk.similarities[0, 1] == pytest.approx(float(reference.jaccard(*rows[:2]) or 0))
    goodness = reference.paper_goodness(link, reference.default_f(theta) if f is None else reference.exact(f))
    nearness = reference.centroid_nearness(rows)
    for step in walk.rock_steps:
        pairs = [step.merged, *step.others]
        exact = [goodness(pair.first, pair.second) for pair in pairs]
        assert exact == sorted(exact, reverse=True) and step.ties == exact.count(exact[0]) - 1
        assert [pair.score for pair in pairs] == pytest.approx(list(map(float, exact)))
        assert step.merged.links / step.merged.expected == pytest.approx(step.merged.score)
    for step in walk.centroid_steps:
        pairs = [step.merged, *step.others]
        exact = [-nearness(pair.first, pair.second) for pair in pairs]
        assert exact == sorted(exact) and step.ties == exact.count(exact[0]) - 1
        assert [pair.score**2 for pair in pairs] == pytest.approx(list(map(float, exact)))
    assert len(np.unique(graph_places(walk).round(3), axis=0)) == len(rows)


@pytest.mark.parametrize("k", [2, 5, 14])
def test_the_steps_pass_through_the_estimators_clusters(k):
    walk = Walk(baskets.figure_1(), 0.5)
    for steps, model in ((walk.rock_steps, rock.Rock(k)), (walk.centroid_steps, rock.Centroid(k))):
        expected = reference.partition(model.fit_predict(walk.baskets.items))
        assert set(map(frozenset, clusters_after(steps, 14 - k, 14))) == expected


@pytest.mark.parametrize(
    ("sizes", "text"), [([2, 12], "12 + 2"), ([1, 3, 1], "3, with 2 alone"), ([1, 1], "2 alone")]
)
def test_sizes_in_words(sizes, text):
    assert sizes_text([tuple(range(size)) for size in sizes]) == text


@pytest.mark.parametrize(
    "text",
    [
        "1,2,3\n1,4\n6",
        " 3 , 2, 1,\r\n\r\n1, 4, 4\r\n6\r\n",
        "1 2 3\n1 4\n6",
        "1\t2\t3\n1\t4\t\n6\t\t",
        "{1, 2, 3}\n{1, 4}\n{6}",
        "{1,2,3} {1,4}, {6}",
        "[1 2 3]\n[1 4]\n[6]",
        "1. 1, 2, 3\n2. 1, 4\n3) 6",
        "- 1, 2, 3\n- 1, 4\n- 6",
        "1\uff0c2\u30013\n1\uff0c4\n6",
    ],
)
def test_baskets_as_people_type_them(text):
    assert baskets.typed(text).names == ["123", "14", "6"]


@pytest.mark.parametrize("text", ["milk, tea\nNA, tea", "1, 2\n1, 2", "12, 3\n4", "*, _\na", "1,2,3,4,5\n1"])
def test_baskets_that_their_items_cannot_name_get_letters(text):
    assert baskets.typed(text).names == ["A", "B"]


@pytest.mark.parametrize(
    "text",
    [
        "Anna: tea, milk\nBen: tea",
        "tea milk\ntea",
        "Basket 1: tea milk\nBasket 2: tea",
        "A = tea, milk\nB = tea",
    ],
)
def test_names_and_spaces_are_no_part_of_an_item(text):
    typed = baskets.typed(text)
    assert typed.contents == [["milk", "tea"], ["tea"]] and not any("layout" in note for note in typed.notes)


@pytest.mark.parametrize("theta", [0.15, 0.2, 0.35, 0.5])
def test_a_calculator_confirms_the_worked_example(theta):
    for line in handout.rock_merges(Walk(baskets.figure_1(), theta)).itertuples():
        assert round(eval(line.Formula.replace("^", "**").replace("−", "-")), 3) == line[6]


def test_exercises_are_about_the_baskets_on_screen():
    walk = Walk(baskets.typed("a, b, c\na, b, d\na, b, c, d\nx"), 0.5)
    assert exercises.on_similarity(walk).answer == "abc and abcd (tied with 1 other pair), at 0.75."
    assert "since x shares no item" in exercises.on_neighbours(walk).answer
    assert exercises.on_links(walk).answer.endswith("with 1 link.")
    assert "after 2 merges, with 2 clusters" in exercises.on_merges(walk).answer


def test_typed_items_are_kept_and_any_tidying_is_told():
    typed = baskets.typed("whole milk, NA, 10, 9\nWhole milk, ?")
    assert [len(content) for content in typed.contents] == [4, 2] and typed.contents[0][:2] == ["9", "10"]
    assert any("Merged spellings" in note for note in typed.notes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "Type some baskets"),
        ("{} {}", "Type some baskets"),
        (",,\n,", "Type some baskets"),
        ("milk, tea", "from 2 to 20 baskets"),
        ("a, b\n" * 21, "there are 21"),
        ("a\n" + ",".join(map(str, range(60))), "61 different items"),
    ],
)
def test_what_cannot_be_drawn_is_refused(text, message):
    with pytest.raises(rock.RockError, match=message):
        baskets.typed(text)


def test_the_table_of_merges():
    table = pd.read_csv(io.BytesIO(handout.merges_csv(Walk(baskets.figure_1(), 0.5, 1))))
    assert table["Method"].tolist() == ["ROCK"] * 13 + ["Centroid"] * 13
    first = table.loc[0, ["First", "Second", "Links", "Formula", "Expected links", "Goodness"]]
    assert first.tolist() == ["{123}", "{124}", 5, "2^3 − 1^3 − 1^3", 6, 0.833]
    assert table.loc[[11, 24], "Sizes after"].tolist() == ["10 + 4", "7 + 7"]
    assert table.loc[13, "Distance"] == 1.414


def test_downloads_without_any_link():
    walk = Walk(baskets.example_1_1(), 1)
    assert "It ends with 4 clusters" in handout.handout_html(walk)
    assert pd.read_csv(io.BytesIO(handout.merges_csv(walk)))["Method"].tolist() == ["Centroid"] * 3


def test_typed_text_stays_text():
    walk = Walk(baskets.typed("<b>tea</b>, =1+1\n<b>tea</b>, milk\nmilk, =1+1"), 0.3)
    page = handout.handout_html(walk)
    assert "&lt;b&gt;tea&lt;/b&gt;" in page and "<b>" not in page
    assert b"=1+1" not in handout.merges_csv(walk)
    assert lessons_graphs.neighbour_graph(walk).data[-1].hovertext[1] == "B = {&lt;b&gt;tea&lt;/b&gt;, milk}"


def test_colours_tell_the_clusters_apart_at_every_step():
    walk = Walk(baskets.figure_1(), 0.5)
    for done in range(14):
        colours = lessons_graphs.cluster_graph(walk, walk.centroid_steps[:done]).data[-1].marker.color
        shown = reference.partition(-1 if colour == lessons_graphs.PLAIN else colour for colour in colours)
        clusters = clusters_after(walk.centroid_steps, done, 14)
        assert shown == {frozenset(cluster) for cluster in clusters if len(cluster) > 1}
