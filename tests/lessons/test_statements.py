"""What the lessons and the lesson plan say in words, where the page does not compute it."""

from dataclasses import replace

import numpy as np
import pytest

import rock
from rock._solution.contingency import agreement
from rock._teaching import claims, contest, distances, settings
from rock._teaching.distances import GROUP_AVERAGE, ROCK, SINGLE_LINK
from rock._teaching.walk import sizes_text

FIGURE = settings.figure_1_walk(None)
at = FIGURE.baskets.names.index


def test_similarity_misleads_in_figure_1_where_links_do_not():
    similar, links = FIGURE.similarities, FIGURE.links
    assert (similar[at("123"), at("127")], similar[at("123"), at("345")]) == (0.5, 0.2)
    assert similar[at("126"), at("123")] == similar[at("126"), at("127")]
    assert (links[at("126"), at("127")], links[at("126"), at("123")]) == (5, 3)
    across = FIGURE.baskets.groups[:, None] != FIGURE.baskets.groups
    assert similar[across].max() == similar[~np.eye(14, dtype=bool)].max()


def test_167_has_links_with_the_large_group():
    for name in ("123", "124", "125"):
        assert FIGURE.common_neighbours(at("167"), at(name)) == [at("126"), at("127")]


def test_the_large_cluster_swallows_126_and_127_unless_f_is_higher():
    merged = FIGURE.rock_steps[10].merged
    assert (merged.first, merged.second) == (tuple(range(10)), (at("126"), at("127")))
    splits = [sizes_text(settings.two_clusters(settings.figure_1_walk(f))) for f in (None, 0.5, 0.6, 1)]
    assert splits == ["12 + 2", "12 + 2", "10 + 4", "10 + 4"]
    assert settings.least_f_for_figure_1() == 0.6 and FIGURE.f in settings.F_VALUES


@pytest.mark.parametrize("size", range(1, 5))
def test_size_alone_decides_whether_centroids_join_strangers(size):
    walk = distances.strangers(size)
    first, second = (step.merged for step in walk.centroid_steps[:2])
    assert (first.first, first.second) == ((0,), (1,))
    assert walk.share_nothing(second) == (size < distances.size_that_parts_strangers()) == (size == 1)
    assert not walk.links[3].any() and (3,) in walk.rock_steps[-1].clusters


def test_unrelated_centroids_draw_ever_nearer():
    fading = distances.fading()
    assert fading.apart[1] == pytest.approx(12**0.5) and fading.apart[1] > fading.within
    assert (np.diff(fading.apart) < 0).all() and fading.first_size_nearer == 2
    assert fading.apart[100] == pytest.approx((2 * 6**2 / 40) ** 0.5, abs=0.05)


def test_a_chain_misleads_single_link_and_never_rock():
    trials = [distances.chaining(bridge) for bridge in distances.BRIDGES]
    assert [trial.finds_groups(SINGLE_LINK) for trial in trials] == [True] * 2 + [False] * 5
    assert distances.shortest_chain() == 2 and np.bincount(trials[2].labels[SINGLE_LINK]).tolist() == [61, 1]
    assert all(trial.finds_groups(ROCK) for trial in trials)


def test_group_average_joins_part_of_the_large_group_to_the_small_one():
    assert distances.least_spread_that_splits() == 16
    labels = distances.splitting(16).labels[GROUP_AVERAGE]
    assert len(set(labels[80:])) == 1 and 10 < (labels[:80] == labels[80]).sum() < 70
    assert all(distances.splitting(spread).finds_groups(ROCK) for spread in distances.SPREADS)


def test_theta_on_votes():
    counts = settings.votes_similarities()
    assert counts.sum().tolist() == [(267 * 266 + 168 * 167) // 2, 267 * 168]
    assert settings.votes_neighbours(0.5)[0] == pytest.approx(
        counts.loc[0.5:].sum().sum() / counts.sum().sum()
    )
    assert settings.votes_neighbours(0.1)[0] > 0.85 and settings.votes_scores(0.9, None).share_clustered < 0.5
    good = settings.good_thetas()
    assert good.index.tolist() == [theta for theta in settings.THETAS if 0.2 <= theta <= 0.73]


def test_purity_rewards_hundreds_of_clusters():
    table = settings.votes_by_theta(1)
    assert table.loc[0.9, ["Purity", "Clusters"]].tolist() == [1, 286]
    assert table["Adjusted Rand index"].idxmax() == 0.73 and table.at[0.9, "Adjusted Rand index"] < 0.05
    assert settings.votes_scores(0.7, 1).largest_share > 0.9


@pytest.mark.parametrize("name", contest.PRESETS)
def test_each_preset_keeps_its_promise_on_every_draw_of_the_chart(name):
    assert {contest.outcome(replace(contest.PRESETS[name], seed=seed)) for seed in range(contest.DRAWS)} == {
        name
    }


def test_links_win_with_overlap_but_so_do_group_average_and_ward():
    table = contest.by_overlap(contest.Recipe())
    assert (table.loc[0] == 1).all() and (table["ROCK"] - table["Centroid"]).loc[0.4:].min() > 0.5
    assert (table["ROCK"] - table[["Group average", "Ward"]].min(axis=1)).max() < 0.05


@pytest.mark.slow
def test_centroids_do_not_lose_through_the_rule_for_outliers():
    rows, groups = rock.datasets.make_baskets(300, 3, basket_size=8, size_ratio=4, outliers=0)
    by_rule, without = (
        agreement(rock.Centroid(3, min_cluster_size=m).fit_predict(rows), groups) for m in (None, 1)
    )
    assert without <= by_rule == pytest.approx(contest.contest(contest.Recipe())["Centroid"].ari)


def test_a_higher_theta_rescues_rock():
    assert contest.contest(replace(contest.PRESETS["Centroids win"], theta=0.6))["ROCK"].ari > 0.95


def test_the_mushroom_baseline_is_far_better_than_printed_and_still_behind_rock():
    tables = claims.mushroom_tables()
    pure = {name: (claims.pure_clusters(table), len(table)) for name, table in tables.items()}
    assert pure == {"published": (0, 20), "baseline": (18, 20), "rock": (20, 21)}
    assert [claims.minorities(tables[name]) for name in ("rock", "baseline")] == [32, 288]
    assert claims.minorities(tables["published"]) > 3000


def test_the_baseline_on_votes_depends_on_row_order():
    assert np.ptp(claims.votes_by_row_order()) > 10
    assert claims.misplaced_democrats(settings.votes_scores(0.73, None).classes) == 22
