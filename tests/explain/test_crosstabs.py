"""Letters, nets, boxes, bands and small bases, in the library, the workbook and the study."""

from itertools import combinations

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import stats

import rock
from rock._analysis import significance
from rock._analysis.commercial import HAVE_IT, REACH, SHARES
from rock._analysis.describing import describe
from rock._analysis.gaps import gaps_of
from rock._analysis.pooling import POOLED, for_others
from rock._analysis.profile_table import profile_of
from rock._cli import main
from rock._data.settings import Column
from tests.explain.runs import with_labels
from tests.explain.surveys import run_with, survey

SEVEN = (
    "Strongly disagree",
    "Disagree",
    "Somewhat disagree",
    "Neutral",
    "Somewhat agree",
    "Agree",
    "Strongly agree",
)


def described(labels, weights=None, **columns):
    """A run with these clusters and these held-back columns."""
    table = pd.DataFrame(
        {"a": labels, "b": labels, **columns} | ({} if weights is None else {"weight": weights})
    )
    roles = dict.fromkeys(columns, "held back") | ({} if weights is None else {"weight": "weight"})
    return with_labels(
        rock.read(table.to_csv(index=False).encode(), columns=roles | {"a": "category", "b": "category"}),
        labels,
    )


def lines(run, column, statistic="share", **options):
    table = run.profile(**options).query("Column == @column and Statistic == @statistic")
    return table.set_index("Answer")[[*run.names, "Everyone"]]


@pytest.mark.parametrize("spread", [0, 0.7])
def test_letters_follow_scipys_tests_on_effective_bases(spread):
    random = np.random.default_rng(1)
    labels = random.integers(4, size=800)
    weights, owns = random.lognormal(0, spread, 800), random.random(800) < 0.3 + 0.08 * labels
    spend = random.normal(50 + 2 * labels, 8 + labels).round(1)
    run = described(labels, weights, car=np.where(owns, "owns", "lacks"), spend=spend)
    sides = []
    for rows in (labels == number for number in range(4)):
        n, mean = (
            weights[rows].sum() ** 2 / (weights[rows] ** 2).sum(),
            np.average(spend[rows], weights=weights[rows]),
        )
        deviation = np.sqrt(np.average((spend[rows] - mean) ** 2, weights=weights[rows]) * n / (n - 1))
        sides.append((np.average(owns[rows], weights=weights[rows]), mean, deviation, n))
    tests = {
        ("car", "share", "owns", 0): lambda *pair: stats.chi2_contingency(
            [[p * n, n - p * n] for p, *_, n in pair], correction=False
        ),
        ("spend", "mean", "Mean", 1): lambda a, b: stats.ttest_ind_from_stats(
            *a[1:], *b[1:], equal_var=False
        ),
    }
    for (column, statistic, answer, figure), test in tests.items():
        p_values = {(a, b): test(sides[a], sides[b]).pvalue for a, b in combinations(range(4), 2)}
        line = next(one for one in profile_of(run.solution).question(column).lines if one.label == answer)
        found = significance.pair_p_values(line.figures[:4], line.effective[:4], line.variances)
        assert [found[pair] for pair in p_values] == pytest.approx([*p_values.values()])
        expected = [set() for _ in range(5)]
        for rank, pair in enumerate(sorted(p_values, key=p_values.get)):
            if p_values[pair] > 0.05 / (6 - rank):
                break
            low, high = sorted(pair, key=lambda number: sides[number][figure])
            expected[high].add("ABCD"[low])
        assert 0 < sum(map(len, expected)) < 6
        assert [*map(set, lines(run, column, statistic, letters=True).loc[answer])] == expected
    assert not lines(run, "a", letters=True).map(len).any(axis=None)


def test_a_base_is_small_by_its_effective_size_and_gets_no_letters(tmp_path):
    labels = np.repeat([0, 1, 2], [100, 100, 40])
    weights = np.where(np.arange(240) >= 237, 20, 1)
    run = described(labels, weights, car=np.where(labels > 0, "owns", "lacks"))
    assert profile_of(run.solution).question("car").is_small.tolist() == [False, False, True, False]
    run.export(tmp_path / "book.xlsx")
    head, *rows = openpyxl.load_workbook(tmp_path / "book.xlsx")["Crosstabs"].iter_rows()
    cells = {row[2].value: row[3:] for row in rows if row[0].value == "car"}
    assert [cell.value for cell in head[4::2]] == ["(A)", "(B)", "(C)"]
    assert [cell.value for cell in cells["owns"][:6]] == [0, None, 1, "A", 1, None]
    assert ["*" in cell.number_format for cell in cells["Base (unweighted)"][::2]] == [
        False,
        False,
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("points", "top", "bottom"),
    [
        ([1, 2, 3], [3], [1]),
        ([1, 2, 3, 4, 5], [4, 5], [1, 2]),
        (range(1, 8), [6, 7], [1, 2]),
        (range(11), [8, 9, 10], [0, 1, 2]),
        ([0, 1, 2, 3, 4, 5, 6, 7, 8, 10], [8, 10], [0, 1, 2]),
    ],
)
def test_boxes_suit_the_length_of_the_scale(points, top, bottom):
    answers = np.random.default_rng(0).choice(points, 200)
    table = pd.DataFrame({"q": answers, "other": np.arange(200) % 2})
    data = rock.read(table, columns=[Column("q", "category", order=tuple(map(str, points)))])
    run = with_labels(data, table["other"])
    for statistic, box in (("top", top), ("bottom", bottom)):
        assert lines(run, "q", statistic)["Everyone"].tolist() == pytest.approx(
            [np.isin(answers, box).mean()]
        )


def test_nets_join_the_answers_that_say_one_thing():
    random = np.random.default_rng(0)
    likes, flies = random.choice(SEVEN, 200), random.choice(["Yes, often", "Yes, once", "No"], 200)
    run = described(
        np.arange(200) % 2, likes=likes, flies=flies, region=random.choice(["North", "North East"], 200)
    )
    expected = [np.isin(likes, side).mean() for side in (SEVEN[:3], SEVEN[4:])]
    assert lines(run, "likes", "net")["Everyone"].tolist() == pytest.approx(expected)
    assert lines(run, "flies", "net")["Everyone"].tolist() == pytest.approx([np.mean(flies != "No")])
    assert lines(run, "region", "net").empty


def test_an_age_gets_the_usual_bands_and_a_year_no_comma():
    ages = np.random.default_rng(0).integers(18, 80, 300)
    run = described(np.arange(300) % 2, age=ages, born=2020 - ages)
    shares = lines(run, "age")["Everyone"]
    assert list(shares.index) == ["under 25", "25 to 34", "35 to 44", "45 to 54", "55 to 64", "65 and over"]
    assert shares["25 to 34"] == pytest.approx(np.mean((ages >= 25) & (ages <= 34)))
    assert profile_of(run.solution).question("born").line("mean").text(-1) == f"{2020 - ages.mean():.0f}"


def test_bands_change_only_the_table_and_last(tmp_path):
    people = survey()
    plain = run_with(people)
    before, run = lines(plain, "age"), plain.with_bands({"age": [30, 50]})
    known = people.dropna(subset="age")
    bands = pd.cut(known["age"], [0, 30, 50, 200], right=False)
    expected = pd.crosstab(bands, known["group"], known["weight"], aggfunc="sum", normalize="columns")
    np.testing.assert_allclose(lines(run, "age").iloc[:, :3], expected)
    assert run.solution.clustering is plain.solution.clustering and run.names == plain.names
    pd.testing.assert_frame_equal(lines(run.with_bands({"age": None}), "age"), before)
    run = rock.cluster(plain.dataset, "kmeans", n_clusters=3).with_bands({"age": [30, 50]})
    run.save(tmp_path / "study.rock")
    for later in (run.merge([0, 1]), run.recut(2), rock.load_study(tmp_path / "study.rock")):
        assert list(lines(later, "age").index) == ["under 30", "30 to 49", "50 and over"]


def test_a_band_of_few_people_is_not_shown_to_others():
    run = described(np.arange(100) % 2, income=np.arange(100) * 100.5).with_bands({"income": [5000, 9800]})
    shown = profile_of(for_others(run.solution)).question("income").lines
    assert [line.label for line in shown if line.is_share] == ["under 5000", "5000 to under 9800", POOLED]


@pytest.mark.parametrize(
    "bands",
    [
        {"region": [1]},
        {"age": [50, 30]},
        {"age": "old"},
        {"age": 30},
        {"age": [np.nan]},
        {"age": "20,000"},
        [30],
    ],
)
def test_bad_bands_are_refused(bands):
    with pytest.raises(rock.RockError, match="bands"):
        run_with(survey(60)).with_bands(bands)


def test_the_command_line_sets_bands(tmp_path):
    survey()[["age", "Q2", "Q3", "region"]].to_csv(tmp_path / "survey.csv", index=False)
    options = ["-k", "2", "--method", "kmeans", "--bands", "age=30,50", "-o", str(tmp_path / "book.xlsx")]
    assert main(["cluster", str(tmp_path / "survey.csv"), *options]) == 0
    assert "30 to 49" in set(pd.read_excel(tmp_path / "book.xlsx", "Profile", engine="calamine")["Answer"])


def test_coded_records_show_how_many_have_a_code(tmp_path):
    codes = [
        (f"P{n:03}", code)
        for n in range(100)
        for code in ["sepsis" if 0 < n < 50 else "asthma", *(f"code {(n + step) % 20}" for step in range(5))]
    ]
    text = pd.DataFrame(codes, columns=["patient", "diagnosis"]).to_csv(index=False).encode()
    run = with_labels(rock.read(text, customer_column="patient"), np.repeat([0, 1], 50))
    assert lines(run, REACH).loc["sepsis"].tolist() == [0.98, 0, 0.49]
    assert lines(run, SHARES).loc["sepsis"].iloc[0] == pytest.approx(0.98 / 6)
    assert "98%" in (first := describe(run.solution, 0).sentences[0]) and "16.3%" in first
    assert gaps_of(run.solution, 0)[0].own == 0.98
    run.export(tmp_path / "book.xlsx")
    assert pd.read_excel(tmp_path / "book.xlsx", "Categories", engine="calamine")[HAVE_IT][0] == 0.98
