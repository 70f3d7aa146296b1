"""Edits by hand, given segments, filters and comparisons, from the library to every export."""

import json
import shlex
import warnings
from functools import cache

import numpy as np
import pandas as pd
import pytest

import rock
from rock._analysis.by_k import why_this_k
from rock._analysis.commercial import commercial_of
from rock._analysis.pairing import HELD_BACK, side_by_side
from rock._cli import main
from rock._data.filters import KEEP, Filter
from rock._export.facts import method_story
from rock._export.recipes import command_recipe, python_recipe
from rock._plots.style import Legend

GROUPS = np.arange(240) % 4
QUESTIONS = [f"q{number}" for number in range(1, 13)]


def people():
    """Four groups, each of which rates three questions highly."""
    rng = np.random.default_rng(0)
    means = np.where(np.arange(12) // 3 == GROUPS[:, None], 4.6, 2.0)
    table = pd.DataFrame(np.clip(rng.normal(means, 0.7).round(), 1, 5).astype(int), columns=QUESTIONS)
    table["age"] = rng.integers(15, 90, len(table))
    table["region"] = rng.choice(["North", "South, far", "East", ""], len(table))
    table["segment"] = np.array(["Savers", "Spenders", "Savers", "Givers"])[GROUPS]
    table["duration_seconds"] = rng.integers(400, 900, len(table))
    return table


def read(table):
    aside = {"age": "held back", "region": "held back", "duration_seconds": "left out"}
    return rock.read(table.to_csv(index=False).encode(), name="people.csv", columns=aside)


@cache
def found():
    data = rock.read(
        people().to_csv(index=False).encode(),
        name="people.csv",
        columns={
            "age": "held back",
            "region": "held back",
            "segment": "left out",
            "duration_seconds": "left out",
        },
    )
    return rock.cluster(data, n_clusters=4)


def colours(run):
    return [Legend.of(run.solution).colour(number) for number in range(run.n_clusters)]


def test_the_clusters_that_an_edit_leaves_alone_keep_their_rows_names_and_colours():
    run = found().with_names({3: "Last"})
    merged = run.merge([2, 0])
    assert merged.labels.tolist() == np.array([0, 1, 0, 2])[run.labels].tolist()
    assert (merged.names[1:], colours(merged)[1:]) == (run.names[1::2], colours(run)[1::2])
    again = merged.split(0)
    assert rock.compare(again, run).ari == 1
    assert (again.names[1:3], colours(again)[:3]) == (merged.names[1:], colours(merged))
    assert len(set(colours(again))) == 4
    ordered = again.order([2, 0, 3, 1])
    assert (ordered.names[0], colours(ordered)[0]) == ("Last", colours(run)[3])
    assert (ordered.labels == 0).tolist() == (run.labels == 3).tolist()
    assert (len(ordered.edits), ordered.parent.labels.tolist()) == (3, run.labels.tolist())


def test_moved_rows_go_where_they_are_told_and_an_emptied_cluster_ends():
    run = found()
    assert run.move([0, 1], to=-1).labels[:3].tolist() == [-1, -1, run.labels[2]]
    emptied = run.with_names({3: "Last"}).move(run.labels == 1, to=3)
    assert (emptied.n_clusters, emptied.names[2]) == (3, "Last")


def test_a_merge_adds_up_probabilities_and_a_split_has_none():
    run = found()
    assert run.merge([0, 1]).probabilities[:, 0] == pytest.approx(run.probabilities[:, :2].sum(axis=1))
    with pytest.raises(rock.RockError, match="split"):
        _ = run.split(0).probabilities


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda run: run.merge([1, 1]), "two or more"),
        (lambda run: run.merge([1, 9]), "no cluster 9"),
        (lambda run: run.merge(1), "list"),
        (lambda run: run.split(0, into=500), "different rows"),
        (lambda run: run.move([9999], to=0), "positions"),
        (lambda run: run.move([0], to=4), "to"),
        (lambda run: run.move(run.labels >= 0, to=-1), "no row"),
        (lambda run: run.order([0, 1]), "each cluster"),
        (lambda run: run.dataset.keep({"agee": (1, 2)}), "agee.*age"),
        (lambda run: run.dataset.keep({"region": ["West"]}), "West.*North"),
        (lambda run: run.dataset.keep({"region": (1, 2)}), "no numbers"),
        (lambda run: run.dataset.keep({"age": (200, None)}), "0 rows of 240"),
        (lambda run: run.dataset.keep({"age": (9, 2)}), "lower end"),
        (lambda run: run.dataset.drop_poor(["lazy"]), "lazy"),
        (lambda run: rock.from_labels(run.dataset, [0, 1]), "2 labels for 240"),
        (lambda run: rock.from_labels(run.dataset, ["a"] * 240), "1 different"),
        (lambda run: rock.from_labels(run.dataset, "segment").recut(2), "no other k"),
    ],
)
def test_a_refusal_names_its_cause(attempt, cause):
    with pytest.raises(rock.RockError, match=cause):
        attempt(found())


def test_identical_rows_cannot_be_split():
    table = pd.DataFrame({"a": list("xxxyyy"), "b": list("pppqqr"), "c": list("uuuvvv")})
    with pytest.raises(rock.RockError, match="identical"):
        rock.from_labels(table, [0, 0, 0, 1, 1, 1]).split(0)


def test_a_model_follows_the_edits_on_old_rows_and_new(tmp_path):
    run, new = found(), people().assign(q1=3, q12=3)

    def predicted(result, rows):
        rock.save_model(result, tmp_path / "model.json")
        return rock.load_model(tmp_path / "model.json").predict(rows)

    merged, reshaped = run.merge([1, 3]).order([2, 1, 0]), run.merge([0, 1]).split(0).move([5, 6], to=2)
    assert predicted(merged, new).tolist() == np.array([2, 1, 0, 1])[predicted(run, new)].tolist()
    assert predicted(reshaped, people()).tolist() == reshaped.labels.tolist()
    assert (predicted(reshaped, new) == reshaped.labels).mean() > 0.9


def test_a_column_of_segments_names_the_clusters_and_forms_none():
    table = people()
    table.loc[0, "segment"] = ""
    run = rock.from_labels(read(table), "segment")
    assert np.array([*run.names, ""])[run.labels].tolist() == table["segment"].tolist()
    assert "segment" not in run.dataset.items.vocabulary.attributes
    assert rock.from_labels(found().dataset, found().labels).labels.tolist() == found().labels.tolist()


def test_filters_match_pandas_and_excluded_rows_stay_in_the_export(tmp_path):
    table = people()
    data = found().dataset.keep({"age": (18, 74)}).drop({"region": ["East", None]})
    of_age = table["age"].between(18, 74)
    kept = of_age & ~table["region"].isin(["East", ""])
    assert data.table.equals(found().dataset.table[kept].reset_index(drop=True))
    run = rock.cluster(data, "kmeans", n_clusters=4)
    run.export(tmp_path / "rows.csv")
    rows = pd.read_csv(tmp_path / "rows.csv")
    assert rows["cluster"].isna().tolist() == rows["excluded because"].notna().tolist() == (~kept).tolist()
    assert rows["cluster"].dropna().tolist() == run.labels.tolist()
    assert rows["excluded because"].str.startswith("age", na=False).tolist() == (~of_age).tolist()
    both = rock.compare(found(), run)
    assert (both.table.to_numpy().sum(), np.trace(both.table)) == (kept.sum(), kept.sum() - len(both.moved))
    assert both.ari > 0.9


def test_a_filter_on_a_few_people_does_not_name_them_to_others():
    table = people().assign(ref=[f"P{number:04}" for number in range(240)])
    run = rock.from_labels(read(table).drop({"ref": ["P0007"], "region": "East"}), "segment")
    base = dict(method_story(run.solution))["Base"]
    assert ("P0007" in base, "East" in base, f"{len(run.labels)}" in base) == (False, True, True)


def test_a_rare_value_is_not_told_beside_a_common_one_or_as_a_range_or_a_segment():
    table = people().assign(income=np.arange(240) ** 2 + 70_001)
    table.loc[0, "region"], table.loc[1, "segment"] = "Atlantis", "Astronauts"
    data = read(table).drop({"region": ["East", "Atlantis"], "income": (70_026, 70_026)})
    base = dict(method_story(rock.from_labels(data, "segment").solution))["Base"]
    assert ("Atlantis" in base, "70026" in base) == (False, False)
    assert rock.from_labels(read(table), "segment").merge([0, 3]).names == ["Savers", "Givers", "Spenders"]


def test_the_reason_for_k_tells_of_edits():
    assert "3 clusters, made by hand from 4" in why_this_k(found().merge([0, 1]).solution).reason


def test_one_value_on_every_slider_is_a_straight_line():
    table = pd.DataFrame(np.random.default_rng(0).integers(0, 101, (200, 6)), columns=list("abcdef"))
    table.loc[4], table.loc[7] = 100, 50
    assert np.flatnonzero(rock.read(table).quality["straight_liner"]).tolist() == [4, 7]


def test_the_money_of_some_customers_is_not_called_the_files():
    whole = rock.read(order_lines().encode(), **ORDERS, amount_column="amount", customer_column="customer")
    said = [
        commercial_of(rock.cluster(data, "kmeans", n_clusters=2).solution).reconciliation
        for data in (whole, whole.drop({"customer": "c0"}))
    ]
    assert ["the file's" in each for each in said] == [True, False]


@pytest.mark.parametrize("wanted", [(1.5, None), (None, -3), ["a,b", 'c"d', ""], ["1..2"], [""]])
def test_a_filter_comes_through_its_text(wanted):
    given = Filter.of(KEEP, "x=y", wanted)
    assert Filter.from_text(KEEP, given.as_text()) == given


def test_poor_responses_are_flagged_and_honest_repeats_are_not():
    table = people()
    table.loc[3, "duration_seconds"] = 60
    table.loc[5, QUESTIONS] = 3
    table.loc[9] = table.loc[8]
    table[QUESTIONS] = table[QUESTIONS].astype("Int64")
    table.loc[12, QUESTIONS[2:]] = pd.NA
    data = read(table)
    flagged = {flag: np.flatnonzero(rows).tolist() for flag, rows in data.quality.items()}
    assert flagged == {"speeder": [3], "straight_liner": [5], "duplicate": [9], "mostly_blank": [12]}
    assert len(data.drop_poor()) == 236
    assert not rock.datasets.load("votes").quality["duplicate"].any()


def test_side_by_side_gives_the_share_of_a_held_back_column_that_the_clusters_account_for():
    table = people()[[*QUESTIONS, "segment"]]
    exact = rock.from_labels(table, "segment")
    lines = side_by_side([exact.solution, exact.merge([1, 2]).solution, exact.split(0).solution])
    # Shares of 1/2, 1/4 and 1/4 have a Gini variation of 5/8, of which the merge leaves 1/4.
    assert lines[HELD_BACK].tolist() == pytest.approx([1, 0.6, 1])
    assert ("Edits" in lines, "Excluded" in lines) == (True, False)


def shaped():
    data = found().dataset.keep({"age": (18, None)}).drop({"region": "South, far"}).drop_poor()
    return rock.cluster(data, n_clusters=4).merge([0, 1]).split(0).move([0, 1, 2], to=1).order([3, 2, 1, 0])


def given():
    return rock.from_labels(read(people()).keep({"age": (None, 80)}), "segment").split(0)


@pytest.mark.parametrize("make", [shaped, given])
def test_snippets_and_studies_repeat_a_shaped_result(make, tmp_path, monkeypatch, capsys):
    run = make().with_names({1: "Mine"})
    monkeypatch.chdir(tmp_path)
    python, command = python_recipe(run.solution), command_recipe(run.solution)
    for name, content in {
        "people.csv": run.dataset.files[0].content,
        **python.files,
        **command.files,
    }.items():
        (tmp_path / name).write_bytes(content)
    exec(python.code, names := {})
    assert names["labels"].tolist() == run.labels.tolist()
    assert main([*shlex.split(command.code)[1:], "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["excluded"] == 240 - len(run.labels)
    assert pd.read_csv("people-clusters.csv")["cluster"].dropna().tolist() == run.labels.tolist()
    run.save("s.rock", pins={"Before": found().with_names({0: "First"})})
    again, pinned = rock.load_study("s.rock"), rock.load_study("s.rock", pin="Before")
    assert (again.labels.tolist(), again.names, again.edits) == (run.labels.tolist(), run.names, run.edits)
    assert (colours(again), len(pinned.labels), pinned.names[0]) == (colours(run), 240, "First")


@pytest.mark.slow
@pytest.mark.parametrize("make", [shaped, given])
def test_every_export_follows_a_shaped_result(make, tmp_path):
    import pyreadstat

    run = make()
    run.report(tmp_path / "r.html")
    report = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert [sentence for sentence in run.edits if sentence not in report] == []
    assert f"That leaves {len(run.labels)}" in report
    run.slides(tmp_path / "s.pptx")
    assert run.typing_tool(tmp_path / "t.xlsx").agreement > 0.8
    run.export(tmp_path / "r.sav")
    run.export(tmp_path / "r.xlsx")
    sheet = pd.read_excel(tmp_path / "r.xlsx", "Rows", engine="openpyxl")
    for rows in (sheet, pyreadstat.read_sav(tmp_path / "r.sav")[0]):
        assert (len(rows), rows["cluster"].dropna().tolist()) == (240, run.labels.tolist())
        assert rows.iloc[:, -1].notna().tolist() == rows["cluster"].isna().tolist()


@pytest.mark.slow
def test_a_shortlist_has_solutions_that_differ_and_begins_with_the_planted_one():
    runs = [run for run, _ in found().shortlist()]
    assert 1 <= len(runs) <= 4
    assert rock.compare(runs[0], rock.from_labels(found().dataset, GROUPS)).ari > 0.95
    assert all(rock.compare(a, b).ari < 0.8 for at, a in enumerate(runs) for b in runs[:at])


def baskets():
    rng, goods = np.random.default_rng(0), np.array([["milk", "tea", "jam"], ["beer", "nuts", "wine"]])
    return [
        [*rng.choice(goods[row % 2], 2, replace=False), *[["bag"], ["Bag"], []][row % 3]] for row in range(60)
    ]


def order_lines():
    lines = [
        f"{row},c{row // 2 + row % 2 * 50},{item},2" for row, own in enumerate(baskets()) for item in own
    ]
    return "\n".join(["order,customer,item,amount", *lines])


def test_baskets_are_filtered_by_an_item_that_they_hold():
    data = rock.read("\n".join(map(",".join, baskets())).encode(), layout="baskets")
    assert len(data.keep({"items": "milk"})) == sum("milk" in own for own in baskets())


ORDERS = {"layout": "long", "order_column": "order", "item_column": "item"}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("\n".join(map(",".join, baskets())), {"layout": "baskets"}),
        (
            "\n".join(["n,codes", *(f"x,{';'.join(own)}" for own in baskets())]),
            {"columns": {"codes": "multi-select"}},
        ),
        (order_lines(), ORDERS),
        (order_lines(), ORDERS | {"amount_column": "amount"}),
        (order_lines(), ORDERS | {"amount_column": "amount", "customer_column": "customer"}),
    ],
    ids=["baskets", "codes", "orders", "money", "customers"],
)
def test_an_item_is_left_out_in_any_spelling_and_by_a_model_too(text, options, tmp_path):
    (path := tmp_path / "sales.csv").write_text(text)
    whole, data = rock.read(path, **options), rock.read(path, **options, drop_items=["BAG"])
    assert [any("bag" in label.lower() for label in d.items.vocabulary.labels) for d in (whole, data)] == [
        True,
        False,
    ]
    assert not data.purchases or data.purchases.spend.sum() == whole.purchases.spend.sum()
    rock.save_model(run := rock.cluster(data, "kmeans", n_clusters=2), tmp_path / "model.json")
    with warnings.catch_warnings(action="error", category=rock.RockWarning):  # Of an unseen item.
        assert rock.load_model(tmp_path / "model.json").predict(path).tolist() == run.labels.tolist()
    with pytest.raises(rock.RockError, match=r"mlik.*milk"):
        rock.read(path, **options, drop_items=["mlik"])


@pytest.mark.slow
@pytest.mark.parametrize("more", [{}, {"amount_column": "amount", "customer_column": "customer"}])
def test_orders_and_customers_are_filtered_whole_and_exported(more, tmp_path):
    whole = rock.read(order_lines().encode(), **ORDERS, **more)
    data = whole.drop({"customer": ["c0", "c51"]})
    run = rock.cluster(data, "kmeans", n_clusters=3).merge([1, 2])
    run.export(tmp_path / "rows.xlsx")
    run.report(tmp_path / "report.html")
    rows = pd.read_excel(tmp_path / "rows.xlsx", "Rows", engine="openpyxl")
    assert (len(data), len(rows)) == (len(whole) - 2, len(whole.original))
    assert rows["cluster"].isna().tolist() == rows["customer"].isin(["c0", "c51"]).tolist()


@pytest.mark.slow
@pytest.mark.parametrize(("method", "more"), [("harp", {}), ("ward", {}), ("rock", {"theta": 0.7})])
@pytest.mark.parametrize("edit", [lambda run: run.merge([0, 2]), lambda run: run.split(0)])
def test_any_method_is_edited_saved_and_described(method, more, edit, tmp_path):
    data = rock.datasets.load("zoo").drop({"legs": [8]})
    run = edit(rock.cluster(data, method, n_clusters=4, **more))
    rock.save_model(run, tmp_path / "model.json")
    assert rock.load_model(tmp_path / "model.json").predict(data).tolist() == run.labels.tolist()
    run.save(tmp_path / "s.rock")
    assert rock.load_study(tmp_path / "s.rock").names == run.names
    run.export(tmp_path / "rows.xlsx")
    assert run.verdict != "none"
    assert len(run.stability()) == run.parent.n_clusters != run.n_clusters
    assert method == "harp" or run.plot("dendrogram").layout.title.text
