"""The figures and labels of the profile, the report and the slides are the true ones."""

import re

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from tests.defaults.documents import both_texts, charts, people, report_text, run_on, slides_of

GROUPS = [0] * 60 + [1] * 40
AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


def line(run, column, statistic):
    return run.profile().query("Column == @column and Statistic == @statistic").iloc[0]


def labelled_run(folder, answers, labels, **settings):
    table, path = people(GROUPS).assign(rating=np.asarray(answers, float)), folder / "survey.sav"
    pyreadstat.write_sav(
        table, path, variable_value_labels={"rating": labels}, variable_measure={"rating": "ordinal"}
    )
    return run_on(path, GROUPS, **settings)


def test_a_scale_with_labelled_ends_keeps_its_numbers(tmp_path):
    answers = np.resize([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 9, 8, 9, 10, 7, 8, 9], 100)
    run = labelled_run(tmp_path, answers, {0: "Not at all likely", 10: "Extremely likely"})
    mean = line(run, "rating", "mean")
    assert (mean["Answer"], mean["Everyone"]) == ("Mean (0 to 10)", pytest.approx(answers.mean()))
    assert re.search(r"Mean \(0 to 10\)</td>.*?6\.75<", report_text(run, tmp_path), re.S)


def test_a_point_that_nobody_chose_moves_neither_mean_nor_top_box(tmp_path):
    answers = np.resize([0, 1, 2, 3, 5, 6, 7, 8, 8, 10], 100)
    run = labelled_run(tmp_path, answers, {0: "Not at all likely", 10: "Extremely likely"})
    assert line(run, "rating", "mean")["Everyone"] == pytest.approx(5)
    assert line(run, "rating", "top")["Everyone"] == pytest.approx(0.3)  # 8 and 10, and not 7.
    assert line(run, "rating", "bottom")["Everyone"] == pytest.approx(0.3)


def test_a_battery_is_drawn_on_its_own_numbers():
    order = ["0 - Never", "1 - Sometimes", "2 - Often"]
    table = pd.DataFrame({f"Q1_{n}": np.repeat(order, [60, 20, 20]) for n in range(3)})
    plot = run_on(table, GROUPS).plot("battery")
    assert (plot.layout.xaxis.tickvals, plot.data[1].x) == ((0, 1, 2), (1.5,) * 3)


def test_reversed_codes_keep_their_numbers_and_their_meaning(tmp_path):
    answers = np.r_[np.resize([1, 1, 2], 60), np.resize([3, 4, 5, 5], 40)]
    labels = dict(zip(range(5, 0, -1), AGREEMENT, strict=True))
    settings = {"columns": {"rating": {"order": AGREEMENT, "label": "I like tea"}}}
    run = labelled_run(tmp_path, answers, labels, ignore=[f"ask_{c}" for c in "abcdef"], **settings)
    mean = line(run, "rating", "mean")
    assert (mean["Answer"], mean[run.names[0]]) == ("Mean (5 to 1)", pytest.approx(4 / 3))
    assert run.names == ["I like tea", "Disagree: I like tea"]


@pytest.mark.parametrize(
    ("order", "label", "mean"),
    [
        (["0 - Never", "1 - Sometimes", "2 - Often", "3 - Always"], "Mean (0 to 3)", 1.5),
        (["Bad (1)", "Fair (2)", "Good (4)", "Great (5)"], "Mean (1 to 5)", 3),
        (["Not at all", "1", "2", "Very"], "Mean (0 to 3)", 1.5),
        (["1 day", "2 weeks", "6 months", "10 years"], "Mean (1 to 4)", 2.5),
    ],
)
def test_answers_that_carry_their_numbers(order, label, mean):
    run = run_on(people(GROUPS).assign(rating=order * 25), GROUPS, columns={"rating": {"order": order}})
    assert line(run, "rating", "mean")[["Answer", "Everyone"]].tolist() == [label, pytest.approx(mean)]


@pytest.mark.parametrize(("sizes", "texts"), [((250, 150), ["63%", "38%"]), ((171, 29), ["86%", "15%"])])
@pytest.mark.slow
def test_a_half_is_rounded_up_as_the_chart_rounds_it(sizes, texts, tmp_path):
    groups = np.repeat([0, 1], sizes)
    run = run_on(people(groups), groups)
    for text in both_texts(run, tmp_path):
        assert all(f">{share}<" in text for share in texts)


@pytest.mark.slow
def test_a_chart_gives_a_small_share_the_decimal_of_the_text(tmp_path):
    groups = np.repeat([0, 1, 2], [625, 369, 6])
    [chart] = charts(slides_of(run_on(people(groups), groups), tmp_path), "glance")
    series = chart.series[0]
    assert series.data_labels.number_format == "0%"
    assert series._element.xpath(".//c:dLbl/c:idx/@val | .//c:dLbl/c:numFmt/@formatCode") == ["2", "0.0%"]


def test_a_code_stands_after_its_title_with_an_equals_sign(tmp_path):
    table = pd.DataFrame({"Q27_1": [1] * 60 + [2] * 40, "Q28_1": [1] * 60 + [-1] * 40})
    run = run_on(table, GROUPS, columns=dict.fromkeys(table, "category"), stray_missing=False)
    labels = [set(chart.plots[0].categories) for chart in charts(slides_of(run, tmp_path), "cluster")]
    assert labels == [{"Q27_1 = 1", "Q28_1 = 1"}, {"Q27_1 = 2", "Q28_1 = -1"}]


def test_a_name_is_never_a_bare_code():
    table = pd.DataFrame({f"Q1_{n}": ["Agree"] * 60 + ["Disagree"] * 40 for n in (1, 2)})
    run = run_on(table, GROUPS, columns={name: {"order": AGREEMENT} for name in table})
    assert [re.fullmatch(r"Q1_\d.*: (\w+)", name)[1].lower() for name in run.names] == ["agree", "disagree"]


def test_negative_bars_keep_their_colour(tmp_path):
    answers = ["Agree"] * 60 + ["Disagree"] * 40
    table = pd.DataFrame({"Q1": answers, "Q2": answers[::-1]})
    run = run_on(table, GROUPS, columns={name: {"order": AGREEMENT} for name in table})
    series = charts(slides_of(run, tmp_path), "cluster0")[0].series[0]
    assert min(series.values) < 0 < max(series.values)
    [point] = series._element.xpath("c:dPt")
    assert [part.tag.partition("}")[2] for part in point] == ["idx", "invertIfNegative", "spPr"]
    assert point[1].get("val") == "0"


def test_noise_separates_nothing_under_weights_of_any_scale_or_rounding():
    random, groups = np.random.default_rng(1), np.arange(300) % 3
    states = {f"state {n}": random.choice(list("ABCDEFGHIJKLMNOPQRST"), 300) for n in range(8)}
    weights = np.round(random.lognormal(5, 0.9, 300))
    found = []
    for scale in (1, 0.00037):
        table = people(groups).assign(**states, w=weights * scale)
        run = run_on(table, groups, weight="w", hold_back=list(states))
        found.append(run.profile().query("Column in @states").groupby("Column")["Separation"].first())
    pd.testing.assert_series_equal(*found)
    assert found[0].mean() < 0.02


def test_four_lines_that_stand_for_many_people_are_tested():
    groups = [0, 0, 1, 1]
    table = people(groups).assign(sex=["f", "m"] * 2, n=[700, 300, 300, 700])
    settings = {"weight": "n", "hold_back": ["sex"], "header": True}
    counted, sampled = (run_on(table, groups, weight_is_count=flag, **settings) for flag in (True, False))
    assert line(counted, "sex", "share")["Test"] == f"▲ {counted.names[0]} | ▼ {counted.names[1]}"
    assert line(sampled, "sex", "share")["Test"] == "not tested: too few rows"


@pytest.mark.slow
def test_gross_money_is_called_so_and_has_its_currency(tmp_path):
    tastes = [("tea", "jam"), ("beer", "nuts")]
    lines = [(f"c{n:03}", f"o{n}", item, "€20.00", 1) for n, at in enumerate(GROUPS) for item in tastes[at]]
    table = pd.DataFrame(lines, columns=["Customer", "Order", "Item", "Amount", "Discount"])
    for text in both_texts(run_on(table, GROUPS, customer_column="Customer"), tmp_path):
        assert "Gross revenue" in text and "€4,000.00" in text and ">Revenue<" not in text


def test_no_slide_tells_of_visits_that_the_file_lacks(tmp_path):
    codes = [("flu", "cough", "fever"), ("gout", "cramp")]
    lines = [(f"p{n:03}", code) for n, group in enumerate(GROUPS) for code in codes[group]]
    run = run_on(pd.DataFrame(lines, columns=["Patient", "Diagnosis"]), GROUPS, customer_column="Patient")
    assert not any(re.search("How often they come|[Vv]isits", text) for text in both_texts(run, tmp_path))


def test_one_cluster_of_separate_groups_is_not_called_separate(tmp_path):
    run = run_on(people(GROUPS), [0] * len(GROUPS))
    assert slides_of(run, tmp_path).slides[0].placeholders[1].text.startswith("No division")
    assert 'id="verdict" class="verdict warning"' in report_text(run, tmp_path)
