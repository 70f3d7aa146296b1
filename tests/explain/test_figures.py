"""Weights, wording, order, names and colours in the figures and tables of a run."""

import json

import numpy as np
import pandas as pd
import pytest

import rock
from rock._analysis import projected_profiles, tables, value_tables
from rock._analysis.members import rows_table
from rock._analysis.separation import attribute_separation
from rock._cli import main
from rock._plots.gallery import KINDS
from rock._plots.style import Legend
from tests.explain import runs
from tests.explain.surveys import AGREEMENT, run_with, survey

BINS = ["up to 9", "over 9 to 20", "over 20 to 100", "over 100"]


@pytest.fixture(scope="module")
def people():
    return survey()


def test_bins_stand_in_their_order_in_every_table_and_plot():
    cells = pd.DataFrame({"spend": np.repeat([150, 5, 50, 15], 20), "kind": np.repeat(["a", "b"], 40)})
    columns = [{"name": "spend", "role": "number", "edges": [9, 20, 100]}]
    run = runs.with_labels(rock.read(cells, columns=columns), np.repeat([0, 1], 40))
    labels = [f"spend = {name}" for name in BINS]
    assert list(run.profile().query("Column == 'spend' and Statistic == 'share'")["Answer"]) == BINS
    assert [tick for tick in run.plot("frequencies").layout.yaxis.ticktext if "spend" in tick] == labels
    assert (
        list(tables.item_shares(run.solution, tables.commonest_values(run.solution, "spend", 4))[0].index)
        == labels
    )
    frequent = value_tables.frequent_values(run.solution, run.labels[0])["Frequent values"][0]
    assert frequent == "up to 9 (50%), over 100 (50%)"


def test_projected_figures_have_wording_order_and_weights(people):
    run = runs.run_of(run_with(people).dataset, "harp", n_clusters=3)
    run.estimator.selected_attributes_[0] = ["Q1"]
    assert "I enjoy shopping" in projected_profiles.relevance_map(run.solution, 40)[0]
    [(title, _, shares)] = projected_profiles.distributions(run.solution, 0, 9)
    assert title == "I enjoy shopping"
    assert list(shares.index) == [*AGREEMENT, "Don't know"]
    weights = people[run.labels == 0].groupby("Q1")["weight"].sum()
    np.testing.assert_allclose(
        shares["cluster"], (weights / weights.sum()).reindex(shares.index, fill_value=0)
    )


def test_counts_give_the_other_tables_of_repeated_rows(people):
    weighted = run_with(people, weight_is_count=True)
    repeated = run_with(people.loc[people.index.repeat(people["weight"])].drop(columns="weight"))
    for table in (
        lambda run: value_tables.value_table(run.solution.counts, 1).drop(columns="Rows"),
        lambda run: value_tables.held_back_table(run.solution, 1, 3).drop(columns="Rows"),
        lambda run: value_tables.pair_table(run.solution, 0, 2).drop(columns=["Rows", "Other rows"]),
        lambda run: tables.item_shares(run.solution, tables.separating_items([run.solution], 9))[0],
        lambda run: attribute_separation(run.solution),
    ):
        pd.testing.assert_frame_equal(table(weighted), table(repeated))
    sizes = weighted.plot("sizes")
    np.testing.assert_allclose(sizes.data[0].y, repeated.solution.contingency.shares[:-1])
    assert all("n = 100" in tick for tick in sizes.layout.xaxis.ticktext)


def test_the_command_line_gives_weighted_shares_beside_sizes(tmp_path, capsys):
    path = tmp_path / "pets.csv"
    path.write_text("pet,food,home,w\n" + "cat,fish,flat,1\n" * 6 + "dog,meat,flat,3\ndog,meat,farm,6\n" * 2)
    command = ["cluster", str(path), "--weight", "w", "--class", "home", "--theta", "0.5", "-k", "2"]
    assert main([*command, "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["sizes"], facts["shares"]) == ([6, 4], [0.25, 0.75])
    assert main(command) == 0
    printed = capsys.readouterr().out
    assert "Cluster 1 33% (2) 67% (2) 75% (4)" in " ".join(printed.split())
    assert "The clustering itself is unweighted." in printed


def test_rows_are_headed_by_their_wording(people):
    headings = list(rows_table(run_with(people).solution, np.array([0]), {}).columns)
    assert {"I enjoy shopping", "Prices matter (Q2)", "Prices matter (Q3)"} <= set(headings)


def test_a_battery_is_one_chart_of_the_tables_means(people):
    run = run_with(people).with_names(["Keen", "Cold", "Thrifty"])
    figure, means = (
        run.plot("battery", battery="Q2"),
        run.profile().query("Statistic == 'mean' and Column != 'age'"),
    )
    assert list(figure.layout.yaxis.ticktext) == list(means["Question"])
    assert [tick.replace("<br>", " ") for tick in figure.layout.xaxis.ticktext] == list(AGREEMENT)
    for trace, name in zip(figure.data, [*run.names, "Everyone"], strict=True):
        assert trace.name.startswith(name)
        np.testing.assert_allclose(trace.x, means[name])


def test_a_battery_of_yes_and_no_is_charted_by_its_yes():
    cells = pd.DataFrame({"tea": ["yes"] * 6 + ["no"] * 4, "beer": ["no"] * 7 + ["yes"] * 3})
    data = rock.read(cells, columns=[{"name": name, "battery": "Drinks", "order": []} for name in cells])
    everyone = runs.run_of(data, "kmeans", n_clusters=2).plot("battery").data[-1]
    assert list(everyone.x) == [0.6, 0.3]


def test_matching_clusters_share_a_colour():
    first = runs.of_kind("paper")
    second = runs.run_of(runs.bundled("votes"), "kmeans", n_clusters=3)
    own, beside = Legend.of(first.solution), Legend.of(second.solution, first.solution)
    colours = [beside.colour(number) for number in range(3)]
    assert len(set(colours)) == 3
    for number in range(2):
        assert colours[np.bincount(second.labels[first.labels == number]).argmax()] == own.colour(number)


@pytest.mark.parametrize(
    "kind", ["paper", "no clusters", "one cluster", "many clusters", "baskets", "projected"]
)
@pytest.mark.slow
def test_every_plot_is_drawn_or_refused_with_a_reason(kind):
    drawn = set()
    for plot in KINDS:
        try:
            assert runs.of_kind(kind).plot(plot).to_json()
            drawn.add(plot)
        except rock.RockError as error:
            assert any(reason in str(error) for reason in ("no battery", "two clusters", "no history"))
    assert drawn >= {"sizes", "profile", "map"}


def test_a_notebook_shows_names_as_text():
    run = runs.of_kind("paper").with_names({0: "<script>$5 to $9"})
    shown = run._repr_html_()
    assert "&lt;script&gt;<span>$</span>5" in shown and "<script" not in shown
    assert "206 rows (47%)" in shown
    assert "&lt;script&gt;" in run.plot("sizes").layout.xaxis.ticktext[0]
    with pytest.raises(rock.RockError, match="profile"):
        run.plot("pie")
