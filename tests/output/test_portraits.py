"""What a portrait leads with, and whether a reader can tell what its figures are of."""

import re

import numpy as np
import pandas as pd
import pytest

import rock
from rock._analysis.describing import describe
from rock._analysis.profile_table import profile_of
from rock._export.pages import INK
from rock._export.story import story_of
from tests.explain.surveys import AGREEMENT

HALVES = np.repeat([0, 1], 60)


def pages_of(data, labels=HALVES, **options):
    run = rock.from_labels(rock.read(data, **options), labels)
    return {page.key: page for page in story_of(run.solution).pages}


def rows_of(page):
    table = getattr(page.body, "table", page.body)
    return [[cell.text for cell in row] for row in (table.headings, *table.rows)]


def shares_in(page):
    return re.findall(r"[\d.]+%", page.headline)


def shop(baskets):
    lines = [(n, n, item, paid) for n, basket in enumerate(baskets) for item, paid in basket.items()]
    table = pd.DataFrame(lines, columns=["customer", "order", "item", "amount"])
    columns = {f"{name}_column": name for name in table}
    return rock.from_labels(rock.read(table, layout="long", **columns), HALVES)


def test_a_name_that_lists_items_is_borne_out_by_the_share_with_any_of_them():
    baskets = [f"{('plum', 'fig', 'lime')[n % 3]},bread" for n in range(60)] + ["bread,beer"] * 60
    page = pages_of("\n".join(baskets).encode(), layout="baskets", header=False)["cluster0"]
    listed = len(re.findall("plum|fig|lime", page.subject.lower()))
    assert listed > 1 and shares_in(page) == [f"{listed / 3:.0%}", f"{listed / 6:.0%}"]
    assert [page.subject, *shares_in(page)] in rows_of(page)


def test_those_who_skipped_are_not_known_by_the_answers_of_the_few_who_did_not():
    table = pd.DataFrame({f"q{n}": np.array(["tea", "jam"])[HALVES] for n in range(6)}).assign(asked="x")
    table.loc[::2, "asked"], table.iloc[:48, :6] = "y", None
    page = pages_of(table)["cluster0"]
    assert "skipped" in page.subject.lower() and shares_in(page) == ["80%", "40%"]


def test_a_name_that_spans_bins_is_borne_out_by_the_same_span():
    table = pd.DataFrame({"height": np.arange(120) + 0.5, "pet": np.resize(["cat", "dog"], 120)})
    page = pages_of(table, columns={"height": "number"})["cluster0"]
    assert page.subject.split()[-1] in page.headline and shares_in(page) == ["100%", "50%"]


def test_a_name_for_what_they_lack_leads_the_headline():
    table = pd.DataFrame({"car": np.array(["no", "yes"])[HALVES], "pet": np.resize(["cat", "dog"], 120)})
    table.loc[:19, "pet"] = "cat"
    page = pages_of(table)["cluster0"]
    assert page.subject.startswith("Car") and shares_in(page) == ["0%", "50%"]


@pytest.mark.parametrize("is_mixed", [False, True])
def test_every_share_says_which_answer_it_counts(is_mixed):
    table = pd.DataFrame({f"I like {n}": np.resize(AGREEMENT, 120) for n in ("tea", "jam")})
    table.iloc[:50], table.iloc[70:] = AGREEMENT[-1], AGREEMENT[0]
    pages = pages_of(table.assign(pet=np.array(["cat", "dog"])[HALVES * is_mixed]))
    for page in (pages["divides"], pages["cluster0"], pages["cluster1"]):
        (unit, *_), *rows = rows_of(page)
        said = [label for label, *_ in rows if "I like" in label]
        assert said and all("agree" in label for label in said) == is_mixed
        assert ("agree" in unit + page.lead) != is_mixed


def test_answers_have_no_segments_colour_and_the_unassigned_no_word_of_the_workshop():
    labels = np.where(np.arange(120) % 12, HALVES, -1)
    table = pd.DataFrame({"pet": np.array(["cat", "dog"])[HALVES], "gender": np.resize([*"fmm"], 120)})
    pages = pages_of(table, labels, hold_back=["gender"])
    bars = pages["who-gender"].body
    assert len({bars.paint(0), bars.paint(1)}) == 2 and bars.paint(0)[0] == bars.paint(1)[0] == INK
    assert len(rows_of(pages["glance"])) == 4 and "outlier" not in str(pages).lower()


def test_a_column_that_only_repeats_a_question_does_not_say_who_they_are():
    random = np.random.default_rng(0)
    table = pd.DataFrame({f"q{n}": random.integers(1, 4, 120) + 2 * HALVES for n in range(5)})
    table["q0_reversed"] = 6 - table["q0"]
    assert list(rock.read(table).held_back) == ["q0_reversed"]
    assert not [key for key in pages_of(table) if key.startswith("who")]


def test_one_wholesalers_order_does_not_lead_a_portrait():
    baskets = [{f"odd {n % 20}": 30.0, ("soap", "rice")[n // 60]: 4.0 * (n % 5 < 3)} for n in range(120)]
    baskets = [{item: paid for item, paid in basket.items() if paid} for basket in baskets]
    for n in range(7):
        baskets[n]["harmonica"] = 1.0 if n else 1_000.01
    run = shop(baskets)
    pages = {page.key: page for page in story_of(run.solution).pages}
    assert "soap" in pages["cluster0"].headline and shares_in(pages["cluster0"]) == ["60%", "30%"]
    assert re.findall("soap|harmonica", " ".join(describe(run.solution, 0).clustered))[0] == "soap"
    assert rows_of(pages["cluster0"])[1][3] == f"{36 * 4 / sum(sum(b.values()) for b in baskets[:60]):.1%}"
    assert not re.search(r"\d\d\d\.\d", str(rows_of(pages["sales"])))


def test_where_all_buy_everything_a_portrait_has_shares_of_spend():
    run = shop([{"food": 30.0 + 40 * (n < 60), "drink": 70.0 - 40 * (n < 60)} for n in range(120)])
    [page] = [page for page in story_of(run.solution).pages if page.key == "cluster0"]
    assert "food" in page.headline and shares_in(page) == ["70.0%", "50.0%"]


@pytest.mark.parametrize(("item", "is_theme"), [("Easter {}", True), ("Set of {}", False)])
def test_a_word_names_a_segment_unless_it_only_says_how_things_are_packed(item, is_theme):
    things = "eggs cups mats jars bags pens tins hats".split()  # noqa: SIM905
    run = shop([{(item if n < 60 else "{}").format(things[n % 8]): 5.0} for n in range(120)])
    assert (run.names[0] == f"{item.split()[0]} items") == is_theme


def test_bands_that_the_user_sets_are_shown_for_a_number_that_formed_the_segments():
    run = rock.from_labels(rock.read(pd.DataFrame({"age": np.arange(120) / 2 + 18, "x": HALVES})), HALVES)
    lines = profile_of(run.with_bands({"age": [40]}).solution).question("age").main_lines
    assert [line.figures[-1] for line in lines if line.is_share] == pytest.approx([44 / 120, 76 / 120])
