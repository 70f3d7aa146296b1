"""The profile table, against pandas and SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rock
from rock._analysis import significance
from rock._analysis.profile_table import profile_of
from rock._solution.contingency import Contingency
from tests.explain.runs import KINDS, of_kind
from tests.explain.surveys import AGREEMENT, run_with, survey


@pytest.fixture(scope="module")
def people():
    return survey()


def figures(run, column, statistic, answer=None, **options):
    table = run.profile(**options).query("Column == @column and Statistic == @statistic")
    [line] = (table if answer is None else table.query("Answer == @answer")).index
    return table.loc[line, [*run.names, "Everyone"]].to_numpy(float)


def by_group(people, figure):
    return [figure(part) for part in (*(part for _, part in people.groupby("group")), people)]


def test_every_figure_is_that_of_pandas(people):
    run = run_with(people)

    def share(part, column, answers):
        part = part.dropna(subset=column)
        return np.average(part[column].isin(answers), weights=part["weight"])

    def mean(part, numbers):
        numbers = numbers[part.index].dropna()
        return np.average(numbers, weights=part["weight"][numbers.index])

    scores = people["Q1"].map(dict(zip(AGREEMENT, range(1, 6), strict=True)))
    expected = {
        ("", "share"): lambda part: part["weight"].sum() / people["weight"].sum(),
        ("", "base"): len,
        ("Q1", "base"): lambda part: part["Q1"].count(),
        ("Q1", "mean"): lambda part: mean(part, scores),
        ("Q1", "top"): lambda part: share(part, "Q1", AGREEMENT[-2:]),
        ("Q1", "bottom"): lambda part: share(part, "Q1", AGREEMENT[:2]),
        ("Q1", "share", "Don't know"): lambda part: share(part, "Q1", ["Don't know"]),
        ("pet", "share", "cat"): lambda part: share(part, "pet", ["cat"]),
        ("region", "share", "north"): lambda part: share(part, "region", ["north"]),
        ("age", "mean"): lambda part: mean(part, people["age"]),
        ("age", "median"): lambda part: part["age"].repeat(part["weight"]).median(),
        ("newsletter", "share", "1"): lambda part: np.average(
            part["newsletter"].notna(), weights=part["weight"]
        ),
    }
    for line, figure in expected.items():
        np.testing.assert_allclose(figures(run, *line), by_group(people, figure), err_msg=str(line))


def test_a_multi_select_is_of_those_who_ticked_anything(people):
    def share(part):
        part = part.dropna(subset="drinks")
        return np.average(part["drinks"].str.contains("tea"), weights=part["weight"])

    np.testing.assert_allclose(figures(run_with(people), "drinks", "share", "tea"), by_group(people, share))


def test_questions_follow_the_file_and_answers_their_scale(people):
    table = run_with(people).profile()
    assert list(table["Column"].unique()) == ["", *people.columns.drop(["group", "weight"])]
    answers = table.query("Column == 'Q1' and Statistic == 'share'")["Answer"]
    assert list(answers) == [*AGREEMENT, "Don't know"]


def test_questions_with_the_same_wording_stay_apart(people):
    titles = run_with(people).profile().groupby("Column")["Question"].first()
    assert list(titles[["Q1", "Q2", "Q3"]]) == [
        "I enjoy shopping",
        "Prices matter (Q2)",
        "Prices matter (Q3)",
    ]


def test_counts_give_the_table_and_the_tests_of_repeated_rows(people):
    weighted = run_with(people, weight_is_count=True)
    repeated = run_with(people.loc[people.index.repeat(people["weight"])].drop(columns="weight"))
    assert weighted.names == repeated.names
    for p_values in (False, True):
        tables = (run.profile(p_values=p_values).query("Statistic != 'base'") for run in (weighted, repeated))
        pd.testing.assert_frame_equal(*tables)


def test_the_scale_of_the_weights_changes_nothing(people):
    small, large = (run_with(people.assign(weight=people["weight"] * scale)) for scale in (0.0007, 300))
    for p_values in (False, True):
        pd.testing.assert_frame_equal(small.profile(p_values=p_values), large.profile(p_values=p_values))


def test_only_held_back_columns_are_tested_and_the_table_says_why(people):
    run = run_with(people)
    tested = run.profile(p_values=True).set_index("Column")[run.names].notna().any(axis=1)
    assert set(tested[tested].index) == {"age", "region"}
    assert "not tested: it formed the clusters" in set(run.profile().query("Column == 'Q1'")["Test"])
    profile = profile_of(run.solution)
    assert any("even in random data" in note for note in profile.notes)
    age, region = (profile.matching(name).questions[0] for name in ("age", "region"))
    assert age.line("mean").marks.tolist() == [-1, 0, 1, 0]
    assert not any(line.marks.any() for line in region.lines)


def test_without_weights_the_tests_are_those_of_scipy():
    random = np.random.default_rng(0)
    groups = random.integers(3, size=200)
    numbers, holds = random.normal(0.3 * groups, 1 + groups), random.random(200) < 0.2 + 0.1 * groups
    holders, bases = np.bincount(groups, holds)[None], np.bincount(groups).astype(float)
    shares = significance.share_p_values(holders, bases, holders, bases)[0]
    means = significance.mean_p_values(numbers, np.ones(200), groups, 3)
    for number in range(3):
        inside = groups == number
        tails = [stats.fisher_exact(pd.crosstab(inside, holds), side).pvalue for side in ("less", "greater")]
        assert shares[number] == pytest.approx(min(1, 2 * min(tails)))
        tests = [stats.ttest_ind(numbers[inside], numbers[~inside], equal_var=same) for same in (True, False)]
        assert means[number] == pytest.approx(max(test.pvalue for test in tests))


def test_with_weights_a_mean_is_tested_on_the_effective_base():
    # Every number comes with both weights, so the weights say nothing of the numbers.
    numbers = np.repeat(np.random.default_rng(0).normal(np.repeat([0, 0.4], 30)), 2)
    groups, weights = np.repeat([0, 1], 60), np.tile([1.0, 3.0], 60)
    effective = 120**2 / 300
    sides = [
        figure
        for part in (numbers[:60], numbers[60:])
        for figure in (part.mean(), part.std() * np.sqrt(effective / (effective - 1)), effective)
    ]
    expected = stats.ttest_ind_from_stats(*sides, equal_var=False).pvalue
    assert significance.mean_p_values(numbers, weights, groups, 2) == pytest.approx([expected] * 2)


def test_holms_correction_counts_only_the_tests_that_were_made():
    corrected = significance.holm(np.array([[0.01, np.nan], [0.04, 0.03], [0.005, np.nan]]))
    np.testing.assert_allclose(corrected, [[0.03, np.nan], [0.06, 0.06], [0.02, np.nan]])


@pytest.mark.parametrize("weighting", ["none", "uneven", "made from the column"])
@pytest.mark.slow
def test_shuffled_columns_are_marked_no_more_often_than_stated(weighting):
    random, trials = np.random.default_rng(1), 300
    groups = np.repeat([0, 1, 2, 3], [300, 180, 90, 30])
    values = random.choice(5, 600, p=[0.5, 0.3, 0.1, 0.07, 0.03])
    holds, income = values == np.arange(5)[:, None], random.lognormal(values / 2, 1)
    weights = {
        "none": np.ones(600),
        "uneven": random.lognormal(0, 0.8, 600),
        "made from the column": np.array([0.5, 1, 1, 3, 8])[values],
    }[weighting]
    marked = 0
    for _ in range(trials):
        members = np.eye(4)[shuffled := random.permutation(groups)]
        sums = [part @ members for each in (weights, weights**2) for part in (holds * each, each)]
        p_values = [
            significance.share_p_values(*sums),
            significance.mean_p_values(income, weights, shuffled, 4),
        ]
        marked += (significance.holm(np.vstack(p_values)) <= significance.LEVEL).any()
    assert marked <= significance.LEVEL * trials


def test_search_finds_questions_by_name_or_wording_and_answers_by_their_text(people):
    profile = profile_of(run_with(people).solution)
    assert [each.attribute.name for each in profile.matching("PRICES q3").questions] == ["Q3"]
    [pet] = profile.matching("pet cat").questions
    assert [line.label for line in pet.lines] == ["cat"]
    separations = [each.separation for each in profile.by_separation().questions]
    assert separations == sorted(separations, reverse=True)
    assert profile.by_separation().questions[-1].attribute.name in ("region", "newsletter", "drinks")


@pytest.mark.parametrize("kind", KINDS)
def test_any_run_has_a_profile(kind):
    run = of_kind(kind)
    table = run.profile()
    assert list(table.columns[4 : 4 + run.n_clusters]) == run.names
    assert table["Everyone"][0] == len(run.labels)
    assert table.query("Statistic == 'share'")["Everyone"].between(0, 1).all()


def test_scores_of_chunks_add_up_to_those_of_the_file(people):
    rows = (people["group"].to_numpy() - 1, people["pet"], people["weight"].to_numpy())
    first, second = (Contingency.of(*(each[part] for each in rows), 2) for part in (slice(2), slice(2, None)))
    added, whole = (
        (first + second).renumbered(np.array([1, 0])),
        Contingency.of(np.array([1, 0, -1])[rows[0]], *rows[1:]),
    )
    assert (added.sizes.tolist(), added.outliers) == (whole.sizes.tolist(), whole.outliers)
    np.testing.assert_allclose(added.shares, whole.shares)
    pd.testing.assert_frame_equal(added.classes, whole.classes)
    pd.testing.assert_frame_equal(added.class_totals, whole.class_totals)


def test_given_names_belong_to_a_copy_and_to_one_partition():
    run = of_kind("paper")
    renamed = run.with_names({1: "  Right\nwing "})
    assert renamed.names == [run.names[0], "Right wing"] != run.names
    assert "Right wing" in renamed.profile()
    assert renamed.with_names({1: " "}).names == run.names
    assert renamed.recut(3).given_names == {}


def test_two_clusters_never_share_a_name():
    run = of_kind("paper")
    assert run.with_names({1: run.names[0]}).names == [f"{run.names[0]} (2)", run.names[0]]
    for names in (["Left", " LEFT"], {0: "Everyone"}, {0: "Cluster 1"}):
        with pytest.raises(rock.RockError, match="already called"):
            run.with_names(names)
    with pytest.raises(rock.RockError, match="no cluster 2"):
        run.with_names({2: "Third"})
