"""Reports and slides give no single person away."""

import re

import numpy as np
import pandas as pd
import pytest

import rock
from tests.defaults.documents import both_texts, charts, people, report_text, run_on, slides_of
from tests.explain.runs import slow

GROUPS = [0] * 30 + [1] * 20 + [2] * 8


def with_last(common, *last):
    return [common] * (len(GROUPS) - len(last)) + list(last)


@pytest.mark.parametrize("role", ["category", *slow("held back", "multi-select")])
def test_an_answer_of_four_is_pooled_and_one_of_five_is_told(role, tmp_path):
    jobs = with_last("clerk", *["baker"] * 5, *["zookeeper"] * 4, "zitherist")
    if role == "multi-select":
        jobs = [f"{job};parent" for job in jobs]
    run = run_on(people(GROUPS).assign(job=jobs), GROUPS, columns={"job": role})
    report, slides = both_texts(run, tmp_path)
    assert not re.search("zookeeper|zitherist", report + slides, re.I)
    assert "baker" in report
    [line] = re.findall(r"<td>\(rare values\)</td>(.*?)</tr>", report, re.S)
    assert re.findall(r">([^<]+%)<", line) == ["0%", "0%", "63%", "9%"]
    assert "zitherist" in set(run.profile()["Answer"])


def test_the_pooled_share_is_weighted_and_a_heavy_row_is_still_one_person(tmp_path):
    table = people(GROUPS).assign(job=with_last("clerk", "zitherist"), w=with_last(1, 21))
    settings = {"weight": "w", "hold_back": ["job"]}
    [chart] = charts(slides_of(run_on(table, GROUPS, **settings), tmp_path), "who-")
    assert {one.name: one.values[2] for one in chart.series} == {"clerk": 0.25, "(rare values)": 0.75}
    counted = run_on(table, GROUPS, weight_is_count=True, **settings)
    assert all("zitherist" in text for text in both_texts(counted, tmp_path))


def test_classes_and_the_points_of_a_scale_are_told(tmp_path):
    table = people(GROUPS).assign(
        kind=with_last("common", "rarity"), mood=with_last("Neutral", "Agree", "Delighted", "zonked")
    )
    mood = {"role": "held back", "order": ["Neutral", "Agree", "Delighted"]}
    run = run_on(table, GROUPS, class_column="kind", columns={"mood": mood})
    for text in both_texts(run, tmp_path):
        assert "rarity" in text and "Delighted" in text and "zonked" not in text


def test_a_rare_item_names_no_cluster(tmp_path):
    baskets = (
        ["milk,bread,eggs"] * 30 + ["beer,crisps,nuts"] * 20 + ["zabaglione,ziti"] * 4 + ["ziti,milk"] * 4
    )
    run = run_on("\n".join(baskets).encode(), GROUPS, layout="baskets", header=False)
    assert run.names[2] == "Ziti"
    assert not any("zabaglione" in text.casefold() for text in both_texts(run, tmp_path))


@pytest.mark.parametrize("role", ["number", "held back"])
@pytest.mark.parametrize("alone", [3, *slow(-1)])
def test_no_figure_is_that_of_one_person(role, alone, tmp_path):
    groups = [*GROUPS, alone]
    table = people(groups).assign(salary=[*range(30_000, 35_800, 100), 412_345])
    run = run_on(table, groups, columns={"salary": role})
    assert 412_345 in run.profile().select_dtypes(float).to_numpy()
    assert not any(re.search("412,?345", text) for text in both_texts(run, tmp_path))


def test_notes_quote_no_row_and_no_rare_cell(tmp_path):
    table = people(GROUPS).assign(id=[f"zed{n}" for n in range(58)], w=with_last(1.5, 7.654))
    table["job"] = with_last("clerk", "Zitherist", "Zitherist", "ZITHERIST")
    classes = pd.DataFrame({"id": table["id"], "kind": np.arange(58) % 2}).iloc[:-7]
    content = b"Exported for Zelda Zimmer\n\n" + table.to_csv(index=False).encode()
    run = run_on(content, GROUPS, id_column="id", weight="w", classes=classes.to_csv(index=False).encode())
    assert {"unmatched rows", "lines above", "merged spellings"} <= {note.kind for note in run.dataset.notes}
    report = report_text(run, tmp_path)
    assert not re.search(r"zed\d|Zelda|zitherist|7\.654\. |row 52", report, re.I)
    assert "Merged spellings: (not shown) into (not shown) in “job”." in report


def test_what_a_few_customers_bought_or_spent_is_not_told(tmp_path):
    tastes = [("tea", "jam"), ("beer", "nuts"), ("soap", "comb"), ("zeppelin", "tea")]
    groups = [*GROUPS, 3]
    lines = [
        (f"c{n:02}", f"o{n}", item, 98765.43 if item == "zeppelin" else 2)
        for n, group in enumerate(groups)
        for item in (*tastes[group], *["zither"] * (group == 2 and n % 2))
    ]
    table = pd.DataFrame(lines, columns=["Customer", "Order", "Item", "Amount"])
    run = run_on(table, groups, customer_column="Customer")
    for text in both_texts(run, tmp_path):
        assert "soap" in text and not re.search(r"zeppelin|zither|98,?767", text)


def test_tiny_data_is_readable_on_screen_and_pooled_in_files(tmp_path):
    baskets = b"milk,bread\n" * 3 + b"zabaglione,ziti\n" * 2
    run = run_on(baskets, [0, 0, 0, 1, 1], layout="baskets", header=False)
    assert run.names == ["Bread, milk", "Zabaglione, ziti"]
    assert not any("ziti" in text.casefold() for text in both_texts(run, tmp_path))
    assert run.names[1] == "Zabaglione, ziti"
    assert "item" in rock.cluster(rock.datasets.load("figure-1"), n_clusters=2).names[1].casefold()


def visits(who):
    """Forty people with six rows each. One is a zitherist who earns 412,345, and five are bakers."""
    person = np.repeat(np.arange(40), 6)
    groups = np.where(person == 39, 2, person % 2)
    first, last = (
        ("Anna", "John", "Maria", "David", "Laura"),
        ["Smith", "Jones", "Brown", "Lee", "Clark", "Hall", "King", "Wood"],
    )
    names = {
        "respondent_id": [f"r{n}" for n in person],
        "visitor": [f"v{n}" for n in person],
        "email": [f"user{n}@example.org" for n in person],
        "full name": [f"{first[n % 5]} {last[n // 5]}" for n in person],
    }
    jobs = np.select([person == 39, person < 5], ["zitherist", "baker"], "clerk")
    salary = np.where(person == 39, 412_345, 30_000 + 37 * person)
    return people(groups).assign(job=jobs, salary=salary, **{who: names[who]}), groups


@pytest.mark.parametrize("who", ["email", *slow("respondent_id", "visitor", "full name")])
def test_six_rows_of_one_person_are_one_person(who, tmp_path):
    table, groups = visits(who)
    stated = {"id_column": who} if who == "visitor" else {"ignore": [who]}
    run = run_on(table, groups, hold_back=["salary"], columns={"job": "category"}, **stated)
    report, slides = both_texts(run, tmp_path)
    assert "baker" in report and not re.search("zitherist|412,?345|a2x", report + slides)
    assert "zitherist" in set(run.profile()["Answer"])
    tool = run.typing_tool(tmp_path / "tool.xlsx", questions=7)
    assert "job" in tool.questions and "zitherist" not in repr(tool.asked)


@pytest.mark.slow
def test_the_rows_of_one_interviewer_are_different_people(tmp_path):
    table, groups = visits("full name")
    run = run_on(table.rename(columns={"full name": "interviewer name"}), groups, columns={"job": "category"})
    assert "zitherist" in report_text(run, tmp_path)


def test_the_orders_of_one_customer_are_one_person(tmp_path):
    tastes = [("tea", "jam"), ("beer", "nuts"), ("zeppelin", "zither")]
    lines = [
        (f"o{n:02}", "c99" if group == 2 else f"c{n}", item, 2.5)
        for n, group in enumerate(GROUPS)
        for item in tastes[group]
    ]
    table = pd.DataFrame(lines, columns=["Order", "Customer ID", "Item", "Amount"])
    stated = {"order_column": "Order", "item_column": "Item", "amount_column": "Amount"}
    run = run_on(table, GROUPS, layout="long", ignore=["Customer ID"], **stated)
    assert len(run.dataset) == len(GROUPS)
    for text in both_texts(run, tmp_path):
        assert "beer" in text and not re.search("zeppelin|zither", text)
