"""A survey weight is found at any scale, is never clustered unasked, and survives its gaps."""

import numpy as np
import pandas as pd
import pytest

from rock import RockError, Settings, read
from rock._data.settings import Reason
from rock._io.streaming import sources, tallies
from rock._io.streaming.stream import Reading, opened

ROWS = 300
RNG = np.random.default_rng(0)
WEIGHTS = RNG.lognormal(0, 0.5, ROWS).round(4) + 0.3
KILOS = RNG.normal(75, 12, ROWS).round(1)


def survey(**columns):
    rng = np.random.default_rng(1)
    return pd.DataFrame({f"q_{j}": rng.integers(1, 6, ROWS) for j in range(1, 9)} | columns)


def csv(table):
    return table.to_csv(index=False).encode()


def role(data, name):
    return next(column.role for column in data.columns if column.name == name)


@pytest.mark.parametrize(
    "name",
    [
        *("weight", "W1"),
        *(
            pytest.param(name, marks=pytest.mark.slow)
            for name in ("wt", "WTFINL", "Gewichtung", "GEWFAKT", "weight_w2", "PWGTP")
        ),
    ],
)
@pytest.mark.parametrize(("scale", "digits"), [(1, 4), (1, 1), (0.001, 7), (70, 0), (41_000, 0)])
def test_a_weight_is_found_however_it_is_scaled_and_rounded(name, scale, digits):
    weights = (WEIGHTS * scale).round(digits)
    data = read(csv(survey(age=18 + np.arange(ROWS) % 60, **{name: weights})))
    assert data.weights == pytest.approx(weights)
    assert not data.items.weights_are_counts


def test_small_whole_weights_are_weights_but_a_rating_of_weight_is_not():
    assert read(csv(survey(weight=np.ceil(WEIGHTS)))).weights.tolist() == np.ceil(WEIGHTS).tolist()
    rated = survey().rename(columns={"q_3": "Price", "q_4": "Weight", "q_5": "Colour"})
    assert role(read(csv(rated)), "Weight") == "category"
    assert read(csv(survey().rename(columns=lambda name: f"W{name[-1]}"))).weights is None


@pytest.mark.parametrize(
    "columns",
    [{"weight_kg": KILOS}, {"Gewicht": KILOS, "Größe": KILOS + 99}, {"weight": KILOS * 2.2, "height": KILOS}],
)
def test_a_body_weight_is_a_number(columns):
    data = read(csv(survey(**columns)))
    assert (data.weights, role(data, next(iter(columns)))) == (None, "number")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("weight", KILOS),
        ("weight", KILOS / 5),
        ("commonweight", WEIGHTS * 900),
        ("v99", WEIGHTS / WEIGHTS.mean() * 1.005),
        ("weight", np.where(np.arange(ROWS) % 2, WEIGHTS, np.nan)),
    ],
)
def test_where_it_is_unclear_the_reader_asks_and_each_answer_settles_it(name, values):
    content = csv(survey(**{name: values}))
    with pytest.raises(RockError, match=rf"weight='{name}'.*use='{name}'.*ignore='{name}'") as raised:
        read(content)
    roles = [role(read(content, **answer), name) for answer in raised.value.answers.values()]
    assert roles == ["weight", "number", "left out"]
    assert role(read(csv(survey(**{name: values, "pweight": WEIGHTS}))), name) == "left out"


@pytest.mark.parametrize("gap", ["", "NA", ".", "#NULL!", "9999"])
def test_a_gap_gets_the_mean_of_its_own_file(gap):
    first = read(csv(survey(weight=[gap, *WEIGHTS[1:]])))
    assert first.weights == pytest.approx([WEIGHTS[1:].mean(), *WEIGHTS[1:]])
    assert [note.facts.count for note in first.notes if note.kind == "mean weight"] == [1]
    second = read(csv(survey(weight=[gap, *WEIGHTS[1:] * 50])), first.settings)
    assert second.weights == pytest.approx(first.weights * 50)


def test_a_rating_headed_weight_is_asked_about():
    with pytest.raises(RockError) as raised:
        read(csv(survey(Weight=np.arange(ROWS) % 5 + 1)))
    assert {"weight": "Weight"} in raised.value.answers.values()


def test_a_compound_name_is_a_weights_unless_it_names_a_thing():
    assert read(csv(survey(commonweight=WEIGHTS))).weights == pytest.approx(WEIGHTS)
    assert read(csv(survey(birthweight=WEIGHTS))).weights is None


@pytest.mark.parametrize("scale", [0.01, 1, 70, 41_000])
def test_among_measurements_a_weight_is_told_by_going_with_none(scale):
    rng = np.random.default_rng(3)
    measures = {
        name: rng.normal(50, 9, ROWS).round(1) for name in ("age", "income", "hours", "rent", "height")
    }
    assert read(csv(survey(weight=WEIGHTS * scale, **measures))).weights == pytest.approx(WEIGHTS * scale)
    if scale != 1:
        measures["height"] = (WEIGHTS * 30 + rng.normal(50, 5, ROWS)).round(1)
        assert role(read(csv(survey(weight=WEIGHTS * scale, **measures))), "weight") == "number"


def test_an_order_takes_the_weight_on_any_of_its_lines():
    lines = b"order,item,w\n1,tea,\n1,jam,2\n1,egg,2\n2,tea,4\n2,egg,\n3,jam,\n"
    assert read(lines, layout="long", weight="w").weights.tolist() == [2, 4, 3]


def test_a_weight_beside_nothing_but_ticks():
    ticks = pd.DataFrame(np.random.default_rng(2).random((ROWS, 12)) < 0.2).add_prefix("box ").astype(int)
    data = read(csv(ticks.assign(weight=WEIGHTS)))
    assert (data.layout, data.weights.tolist()) == ("matrix", pytest.approx(WEIGHTS))


def test_counts_are_whole_and_stated():
    counts = np.ceil(WEIGHTS * 3)
    assert read(csv(survey(n=counts)), weight="n", weight_is_count=True).items.weights_are_counts
    for bad in (WEIGHTS, [np.nan, *counts[1:]]):
        with pytest.raises(RockError, match="empty or no whole number"):
            read(csv(survey(n=bad)), weight="n", weight_is_count=True)
    with pytest.raises(RockError, match="no column is the weight"):
        read(csv(survey(n=counts)), weight_is_count=True)
    arff = b"@relation r\n@attribute a {x,y}\n@data\nx,{3}\ny,{2}\nx,{1}\n"
    assert [read(arff, weight_is_count=said).items.weights_are_counts for said in (False, True)] == [
        False,
        True,
    ]


@pytest.mark.parametrize("are_counts", [False, True])
def test_streamed_weights_are_the_same(tmp_path, monkeypatch, are_counts):
    monkeypatch.setattr(sources, "CHUNK_BYTES", 2_000)
    monkeypatch.setattr(tallies, "MOST_VALUES", 50)
    weights = np.ceil(WEIGHTS * 3) if are_counts else np.where(np.arange(ROWS) % 50, np.sort(WEIGHTS), np.nan)
    (path := tmp_path / "rows.csv").write_bytes(csv(survey(weight=weights)))
    settings = Settings(weight_is_count=are_counts)
    with opened(path, Reading(settings, stream=True)) as stream:
        chunks = [stream.chunk(number).items for number in stream.numbers]
    assert len(chunks) > 1
    assert np.concatenate([c.weights for c in chunks]).tolist() == read(path, settings).weights.tolist()
    assert {chunk.weights_are_counts for chunk in chunks} == {are_counts}


@pytest.mark.parametrize("name", ["v99", "answer_9", "réponse"])
def test_a_weight_that_is_known_by_its_shape_says_so_and_yields_to_a_named_one(name):
    shaped = {name: (WEIGHTS / WEIGHTS.mean()).round(3)}
    reasons = {column.name: column.reason for column in read(csv(survey(**shaped))).settings.columns}
    assert reasons[name] == Reason.WEIGHT_SHAPE
    assert read(csv(survey(**shaped, weight=WEIGHTS))).settings.weight == "weight"
