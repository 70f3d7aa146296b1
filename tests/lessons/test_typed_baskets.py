import re
from html import unescape

import numpy as np
import pytest

import rock
from rock._teaching.baskets import typed
from rock._teaching.handout import handout_html
from rock._teaching.walk import Walk


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("A = {a, b}\nB = {b, c}", ["A", "B"]),
        ("B\xa0=\xa0{a,\xa0b}    A\xa0=\xa0{b,\xa0c}", ["B", "A"]),
        ("T1: [a, b]; T2: (b, c)", ["T1", "T2"]),
        ("A = a, b\nB = {b, c}", ["A", "B"]),
        ("{a, b}\nb, c", ["ab", "bc"]),
        ("{a,\nb} {b, c}", ["ab", "bc"]),
        ("first one = {a, b}\nsecond one = {b, c}", ["ab", "bc"]),
    ],
)
def test_baskets_are_read_as_the_page_prints_them(text, names):
    baskets = typed(text)
    assert (baskets.contents, baskets.names) == ([["a", "b"], ["b", "c"]], names)
    assert any("named anew" in note for note in baskets.notes) == text.startswith("first")


def test_an_item_may_hold_brackets_or_an_equals_sign():
    assert typed("milk [2L], size=big\ntea (green), size=big").contents[0] == ["milk [2L]", "size=big"]
    assert typed("size=big, tea\nsize=small, tea").contents[1] == ["size=small", "tea"]


@pytest.mark.parametrize("line", ["{b, c", "b, c}", "B = {b, c", "[b, c", "{b, c} d", "{b, c]"])
def test_a_stray_bracket_is_refused_with_its_line(line):
    with pytest.raises(rock.RockError, match="Line 2 has a bracket"):
        typed("{a, b}\n" + line)


@pytest.mark.parametrize("seed", range(5))
def test_the_handouts_rule_for_ties_gives_the_merges_that_were_made(seed):
    rng = np.random.default_rng(seed)
    items = ["tea", "Jam", "bread", "10", "9"]
    walk = Walk(typed("\n".join(", ".join(rng.choice(items, 3, replace=False)) for _ in range(9))), 0.5)
    order = re.search(r"That order is (.*?), and", unescape(handout_html(walk)))[1].split(", ")

    def places(pair):
        return sorted(
            min(order.index(walk.baskets.names[row]) for row in rows) for rows in (pair.first, pair.second)
        )

    tied = [step for step in (*walk.rock_steps, *walk.centroid_steps) if step.ties]
    assert tied
    for step in tied:
        assert min([*step.others[: step.ties], step.merged], key=places) is step.merged
