"""What a column holds is decided from its rows, whatever its language, codes and place in the file."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import rock
from rock._base.errors import Question
from rock._cli.remedies import with_flags
from rock._data.settings import Reason
from rock._io.streaming.stream import Reading, Stream, opened

ROWS = 600
FINNISH = ["täysin eri mieltä", "eri mieltä", "siltä väliltä", "samaa mieltä", "täysin samaa mieltä"]
RUSSIAN = ["никогда", "редко", "иногда", "часто", "всегда"]
ENGLISH = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


@pytest.fixture
def rng():
    return np.random.default_rng(5)


def ratings(rng, stem="q", count=10, groups=None):
    groups = rng.integers(3, size=ROWS) if groups is None else groups
    means = np.array([rng.permutation([1.7, 3, 4.3]) for _ in range(count)]).T
    answers = np.clip(np.rint(means[groups] + rng.normal(0, 0.7, (len(groups), count))), 1, 5).astype(int)
    return pd.DataFrame(answers, columns=[f"{stem}_{n + 1}" for n in range(count)])


def in_words(table, words):
    return table.map(lambda point: words[point - 1])


def read(table, *settings, **choices):
    return rock.read(table.to_csv(index=False).encode(), *settings, **choices)


def plans(data):
    return {column.name: column for column in data.settings.columns}


def with_reason(data, reason):
    return {column.name for column in data.settings.columns if column.reason == reason}


@pytest.mark.parametrize("marker", ["ei kysytty", 6, 0])
def test_a_value_that_fills_a_block_for_the_same_rows_is_missing(rng, marker):
    skips, routed = rng.random(ROWS) < 0.4, ratings(rng, "r", 4).astype(object)
    routed[skips] = marker
    table = ratings(rng).join(routed)
    data = read(table)
    assert data.table["r_2"].isna().tolist() == skips.tolist()
    assert not with_reason(data, Reason.RECODE) and len(data.schema["r_2"].order) == 5
    assert read(table, stray_missing=False).table["r_2"].notna().all()
    assert read(table[skips].head(3), data.settings).table["r_2"].isna().all()


def test_a_common_answer_and_amounts_of_nothing_are_no_block(rng):
    table = pd.DataFrame(
        rng.choice(["no", "yes", "maybe"], (ROWS, 4), p=[0.98, 0.01, 0.01]), columns=[*"abcd"]
    )
    buys = rng.random(ROWS) < 0.5
    table = table.assign(**{name: buys * rng.geometric(0.3, ROWS) for name in "efg"})
    assert read(table).table.notna().all(axis=None)


@pytest.mark.parametrize(
    "steps", [["None", "Mild", "Moderate", "Severe"], ENGLISH[::-1], [0, 1, 2, 3], [4, 3, 2, 1]]
)
def test_a_floor_or_a_ceiling_that_a_group_holds_throughout_is_an_answer(rng, steps):
    points = rng.integers(2, len(steps) + 1, (ROWS, 6))
    points[rng.random(ROWS) < 0.3] = 1
    table = in_words(pd.DataFrame(points).add_prefix("s_"), steps).join(ratings(rng))
    assert read(table).table.notna().all(axis=None)


def test_nobody_is_left_without_any_answer(rng):
    table = in_words(ratings(rng), FINNISH)
    table[rng.random(ROWS) < 0.3] = "ei koskaan"
    assert read(table).table.notna().all(axis=None)


def test_common_low_numbers_and_words_in_brackets_are_answers(rng):
    table = ratings(rng)
    of_a_group = (rng.random((ROWS, 1)) < 0.3) & (rng.random(table.shape) < 0.8)
    for cells in (table.mask(rng.random(table.shape) < 0.3, 0), table.mask(of_a_group, 0), table - 2):
        assert (
            read(cells.assign(child=rng.choice(["(none)", "boy", "girl"], ROWS))).table.notna().all(axis=None)
        )


@pytest.mark.parametrize("name", ["screen_time_{}", "hours_week_{}", "Q12_{}"])
def test_answers_that_are_shaped_like_page_times_stay_in_use(rng, name):
    table = ratings(rng).join(page_times(rng, ROWS, name)).assign(duration=rng.lognormal(3, 1, ROWS).round())
    assert all(column.is_clustered for column in read(table).settings.columns)


def test_a_body_weight_among_measurements_is_a_number(rng):
    table = pd.DataFrame(rng.normal(100, 13, (ROWS, 5)).round(), columns=["Weight", *"abcd"])
    assert plans(read(table, layout="table"))["Weight"].role == "number"


def test_brands_that_correlate_as_a_scale_does_stay_unordered(rng):
    table = in_words(ratings(rng), ["Nike", "Adidas", "Puma", "Reebok", "Asics"])
    assert not any(attribute.order for attribute in read(table).schema.values())
    assert read(in_words(ratings(rng), [word.capitalize() for word in FINNISH])).schema["q_1"].order


def test_a_zero_is_missing_only_where_it_is_no_lowest_point(rng):
    table = ratings(rng)
    silent = rng.random(table.shape) < 0.3 * (rng.random((ROWS, 1)) < 0.3)
    data = read(table.mask(silent, 0))
    assert (data.table.isna().to_numpy() == silent).all() and data.schema["q_1"].order == (*"12345",)
    assert read(table - 1).schema["q_1"].order == (*"01234",)


def test_zeros_of_two_kinds_are_asked_about(rng):
    table = ratings(rng, groups=rng.integers(3, size=2000))
    are_low = (table == 1) & (rng.random(table.shape) < 0.55)
    table = table.mask((are_low | (rng.random(table.shape) < 0.15)) & (rng.random((2000, 1)) < 0.3), 0)
    with pytest.raises(Question) as asked:
        read(table)
    assert "--order q_1=0,1,2,3,4,5" in with_flags(asked.value)
    kept, blanked = (read(table, **choices) for choices in asked.value.answers.values())
    assert kept.schema["q_7"].order == (*"012345",) and kept.table.notna().all(axis=None)
    assert blanked.table["q_7"].isna().tolist() == (table["q_7"] == 0).tolist()


@pytest.mark.parametrize("is_habit", [False, True])
def test_an_order_is_found_in_any_language_without_dont_know(rng, is_habit):
    table = in_words(ratings(rng), FINNISH)
    share = 0.5 * (rng.random((ROWS, 1)) < 0.15) if is_habit else 0.08
    scale = read(table.mask(rng.random(table.shape) < share, "vaikea sanoa")).schema["q_3"]
    assert list(scale.order) in (FINNISH, FINNISH[::-1]) and scale.undirected


def test_a_found_order_has_no_top_until_it_is_stated(rng):
    table = in_words(ratings(rng), FINNISH)
    data = read(table)
    run = rock.cluster(data, "kmeans", n_clusters=3)
    said = " ".join([*run.profile().columns, *run.profile()["Answer"]]).lower()
    assert not {"top", "bottom", "high", "low", "agree"} & set(said.split())
    saved = rock.Settings.from_json(data.settings.to_json())
    assert read(table.head(3), saved).schema["q_3"] == data.schema["q_3"]
    turned = read(table, columns={"q_1": {"order": data.schema["q_1"].order[::-1]}}).schema["q_3"]
    assert turned.order == data.schema["q_3"].order[::-1] and not turned.undirected
    assert not read(table, columns={"q_1": {"order": []}}).schema["q_3"].order


@pytest.mark.parametrize("is_loyal", [False, True])
def test_a_battery_of_names_stays_unordered(rng, is_loyal):
    usual = (
        rng.integers(5, size=(ROWS, 1))
        if is_loyal
        else rng.integers(5, size=(3, 10))[rng.integers(3, size=ROWS)]
    )
    answers = np.where(rng.random((ROWS, 10)) < 0.4, rng.integers(5, size=(ROWS, 10)), usual)
    table = in_words(pd.DataFrame(answers + 1).add_prefix("q_"), ["kahvi", "tee", "maito", "mehu", "vesi"])
    assert not any(attribute.order for attribute in read(table).schema.values())


@pytest.mark.parametrize(
    "order",
    [
        ["1 ~ 3 vuotta", "4 ~ 6 vuotta", "7 ~ 9 vuotta"],
        ["alle 20", "20 ja 29 välillä", "30 ja 39 välillä", "yli 39"],
        ["ei yhtään", "1 - 5", "6 - 10", "11 - 15"],
        ["Disagree | Eri mieltä", "Neutral | Neutraali", "Agree | Samaa mieltä"],
        ["muy malo", "malo", "regular", "bueno", "muy bueno"],
    ],
)
def test_a_lone_question_is_ordered_by_the_form_of_its_answers(rng, order):
    found = read(pd.DataFrame({"a": rng.choice(order, 90), "b": rng.choice([*"xy"], 90)})).schema["a"].order
    assert list(found) in (order, order[::-1])


def with_recodes(rng, table):
    age, town = rng.integers(18, 80, len(table)), rng.integers(40, size=len(table))
    return table.assign(
        band=pd.cut(age, [0, 29, 44, 59, 99], labels=[*"abcd"]),
        age=age,
        born=2020 - age,
        town=[f"t{n}" for n in town],
        region=[f"r{n % 4}" for n in town],
        top=(table.iloc[:, 0] > 3) * 1,
        reversed=6 - table.iloc[:, 1],
    )


def test_one_of_each_set_of_recodes_forms_the_clusters(rng):
    table = with_recodes(rng, ratings(rng))
    data = read(table)
    assert (
        with_reason(data, Reason.RECODE) == set(data.held_back) == {"band", "born", "town", "top", "reversed"}
    )
    assert not rock.cluster(data, "kmeans", n_clusters=3).warnings
    insisted = read(table, use=["band"])
    [warning] = rock.cluster(insisted, "kmeans", n_clusters=3).warnings
    assert plans(insisted)["band"].is_clustered and "band" in warning
    assert plans(read(table, ignore=["age", "born"]))["band"].is_clustered


@pytest.mark.slow
def test_recodes_are_found_at_both_ends_of_a_wide_table(rng):
    groups = rng.integers(3, size=100)
    table = pd.concat([ratings(rng, stem, 100, groups) for stem in "qrstuvwx"], axis=1)
    assert with_reason(read(table.assign(again=6 - table["q_2"])), Reason.RECODE) == {"again"}


@pytest.mark.parametrize("name", ["votes", "zoo", "mushroom", "soybean", "breast-cancer", "survey"])
def test_attributes_that_merely_agree_are_no_recodes(name):
    assert not with_reason(rock.datasets.load(name), Reason.RECODE)


def page_times(rng, rows, name="sivu {}"):
    times = np.rint(np.exp(3 + rng.normal(0, 0.5, (rows, 1)) + rng.normal(0, 0.4, (rows, 5))))
    return pd.DataFrame(times, columns=[name.format(n) for n in range(5)]).assign(all=times.sum(axis=1))


def test_page_times_are_left_out_and_their_sum_is_the_time_taken(rng):
    times = page_times(rng, ROWS)
    data = read(ratings(rng).join(times))
    assert with_reason(data, Reason.PARADATA) == set(times) - {"all"}
    assert with_reason(data, Reason.DURATION) == {"all"}
    for table in (times, ratings(rng).join(page_times(rng, ROWS, "spend {}"))):
        assert all(column.is_clustered for column in read(table).settings.columns)


def test_codes_and_serial_numbers_are_never_binned(rng):
    table = ratings(rng, count=4).astype(float)
    table.iloc[:3, 0] = 2.5
    table.insert(0, "järjestys", [*range(1, 351), *range(1, 251)])
    table["kunta"] = 100 * rng.integers(1, 8, ROWS) + rng.integers(1, 6, ROWS)
    table["ikä"] = rng.integers(18, 80, ROWS)
    found = plans(read(table))
    assert [found[name].role for name in ("järjestys", "kunta", "ikä")] == ["left out", "category", "number"]
    assert len(found["q_1"].order) == 5


def test_the_weights_of_a_few_cells_are_not_clustered_under_any_name(rng):
    table = ratings(rng)
    with pytest.raises(Question):
        read(table.assign(x7=rng.choice([0.6137, 0.8871, 1.0942, 1.4718], ROWS)))
    assert plans(read(table.assign(x7=(table.iloc[:, :7].mean(axis=1) / 3).round(4))))["x7"].is_clustered


@pytest.mark.parametrize("scale", [1, 40, 2_500])
def test_a_weight_of_any_scale_is_known_by_its_shape(rng, scale):
    weights = scale * rng.choice(rng.lognormal(0, 0.5, 90), ROWS)
    table = ratings(rng).assign(age=rng.integers(18, 80, ROWS), x7=weights)
    with pytest.raises(Question) as asked:
        read(table)
    assert {"weight": "x7"} in asked.value.answers.values()
    others = ({"x7": weights.round(1) + 3}, {"x8": rng.normal(size=ROWS)}, {"x7": rng.lognormal(3, 1, ROWS)})
    assert all(plans(read(table.assign(**other)))["x7"].is_clustered for other in others)
    assert plans(read(table.rename(columns={"x7": "income"})))["income"].is_clustered


def test_weights_that_add_up_to_the_rows_need_no_question(rng):
    first, second = (weights / weights.mean() for weights in rng.lognormal(0, 0.4, (2, ROWS)))
    found = plans(read(ratings(rng).assign(x7=first.round(6), x8=second.round(6))))
    assert found["x7"].role == "weight" and not found["x8"].is_clustered
    assert plans(read(ratings(rng).assign(x7=first.round(6), weight=second)))["weight"].role == "weight"


def test_a_body_weight_goes_with_a_height_under_any_name(rng):
    height = rng.normal(1.7, 0.1, ROWS).round(2)
    table = ratings(rng).assign(Alt=height, Peso=(24 * height**2 + rng.normal(0, 5, ROWS)).round(1))
    assert plans(read(table))["Peso"].role == "number"


def test_a_version_beside_each_filled_cell_is_no_tick(rng):
    table = ratings(rng).assign(v=np.where(rng.random(ROWS) < 0.6, "23.1", ""))
    assert with_reason(read(table), Reason.CONSTANT) == {"v"}


def test_columns_without_answers_are_known_by_their_form(rng):
    table = ratings(rng).assign(
        day=[f"2031-Okt-{n % 28 + 1:02}" for n in range(ROWS)],
        mail=rng.choice(["<REMOVED>", ""], ROWS),
        illness=rng.choice([*range(4000, 4200), *(f"V{n}" for n in range(50, 60))], ROWS),
    )
    table.insert(0, "nro", rng.permutation([n + 1 for last in range(12, 37) for n in range(last)]))
    assert [name for name, column in plans(read(table)).items() if column.is_clustered] == list(ratings(rng))


def test_a_code_of_the_other_questions_is_no_step_beside_zero_and_one(rng):
    table = ratings(rng).assign(box_1=rng.integers(2, size=ROWS), box_2=rng.integers(2, size=ROWS))
    table.iloc[:5] = -1
    assert read(table).table["box_1"].isna().sum() == 5


def test_streaming_gives_the_same_plan(rng, tmp_path):
    table = with_recodes(rng, ratings(rng, groups=rng.integers(3, size=5000)))
    routed = in_words(ratings(rng, "r", 6, rng.integers(3, size=5000)), RUSSIAN)
    routed[rng.random(5000) < 0.3] = "пропуск"
    table.join(routed).join(page_times(rng, 5000)).to_csv(path := tmp_path / "survey.csv", index=False)
    whole = rock.read(path).settings
    assert with_reason(rock.read(path), Reason.RECODE) and whole.columns[18].undirected
    with opened(path, Reading(rock.Settings(), stream=True, folder=tmp_path)) as stream:
        assert isinstance(stream, Stream) and stream.settings.columns == whole.columns


def planted_survey():
    rng = np.random.default_rng(1)
    groups = rng.integers(3, size=ROWS)
    table = ratings(rng, count=12, groups=groups).join(ratings(rng, "r", 4, groups))
    ticks = rng.random((ROWS, 4)) < np.array([[8, 2, 2, 5], [2, 8, 2, 5], [2, 2, 8, 5]])[groups] / 10
    ticks[~ticks.any(axis=1), 3] = True
    ticks = pd.DataFrame(ticks * 1, columns=[f"drinks_{name}" for name in ("tea", "milk", "juice", "water")])
    return table, rng.random(ROWS) < 0.4, ticks, pd.DataFrame({"age": rng.integers(18, 80, ROWS)})


def written(rng, table, skips, ticks, people):
    """The same answers, as another tool in another country might have saved them."""
    words = [None, ENGLISH, FINNISH, RUSSIAN][rng.integers(4)]
    cells = (table if words is None else in_words(table, words)).astype(object)
    markers = ["", "N/A", "NULL", "-", "ei kysytty", *([-1, 0, 6, 99] if words is None else [])]
    cells.loc[skips, "r_1":] = markers[rng.integers(len(markers))]
    texts = ticks.apply(lambda column: column.map({0: "", 1: column.name.removeprefix("drinks_")}))
    one_cell = texts.apply(lambda row: ";".join(filter(None, row)), axis=1).rename("drinks")
    parts = [cells, [ticks, texts, one_cell][rng.integers(3)], people]
    if rng.random() < 0.5:
        parts += [people.rename(columns={"age": "band"}).map(lambda age: f"g{age // 15}")]
        parts += [(table[["q_1"]] > 3).set_axis(["top"], axis=1) * 1]
    if rng.random() < 0.5:
        parts += [page_times(rng, ROWS, rng.choice(["TIME00{}", "sivu {}"]))]
    cells = pd.concat(parts, axis=1)
    if rng.random() < 0.5:
        cells = cells[rng.permutation(cells.columns)]
    form = rng.choice(["csv", "xlsx", "json", "parquet"], p=[0.7, 0.1, 0.1, 0.1])
    if form == "csv":
        encoding = rng.choice(["utf-8", "utf-16", "cp1251" if words is RUSSIAN else "cp1252"])
        return cells.to_csv(index=False, sep=rng.choice([",", ";", "\t"])).encode(encoding)
    if form == "json":
        return cells.to_json(orient="records").encode()
    file = io.BytesIO()
    cells.to_excel(file, index=False) if form == "xlsx" else cells.astype(str).to_parquet(file)
    return file.getvalue()


@pytest.fixture(scope="module")
def clean_labels():
    table, skips, ticks, people = planted_survey()
    table = table.astype(object)
    table.loc[skips, "r_1":] = ""
    return rock.cluster(read(pd.concat([table, ticks, people], axis=1))).labels


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 30))])
def test_the_same_answers_give_the_same_clusters_however_they_are_written(clean_labels, seed):
    data = rock.read(written(np.random.default_rng(seed), *planted_survey()))
    assert sum(attribute.is_scale for attribute in data.schema.values()) == 16
    assert len(data.items.numbers) == 1 and data.table["r_1"].isna().any()
    assert adjusted_rand_score(clean_labels, rock.cluster(data).labels) > 0.98


@pytest.mark.slow
def test_a_button_on_the_data_page_takes_each_decision_back(rng):
    from tests.ui.visitor import Visitor

    table = in_words(ratings(rng), FINNISH).assign(age=rng.integers(18, 80, ROWS))
    table = table.assign(
        band=table["age"] // 20, kunta=100 * rng.integers(1, 8, ROWS) + rng.integers(1, 6, ROWS)
    )
    visitor = Visitor({"data": "figure-1"}).upload("s.csv", table.to_csv(index=False).encode()).go_to("data")
    for label in ("Use it", "Do without the order", "Cut it into bins"):
        visitor.click(label)
    found = plans(visitor.session.dataset)
    assert found["band"].is_clustered and not found["q_4"].order and found["kunta"].edges
