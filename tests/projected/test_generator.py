import numpy as np
import pytest

from rock import RockError
from rock.projected import REVIEW_SETS, attribute_scores, error_rate, make_projected, outlier_rate


@pytest.mark.parametrize(
    ("name", "n_numeric", "relevant"),
    [("Cat1", 0, 12), ("Mix1", 10, 12), ("Num1", 20, 12), ("Cat2", 0, 7), ("Mix2", 10, 7), ("Num2", 20, 7)],
)
def test_the_six_sets_have_the_reviews_shape(name, n_numeric, relevant):
    table, planted = make_projected(**REVIEW_SETS[name])
    classes = table.pop("class")
    assert table.shape == (500, 20)
    assert list(table.select_dtypes("number")) == list(table)[20 - n_numeric :]
    assert sorted(set(classes)) == [-1, 0, 1, 2, 3, 4]
    assert (classes == -1).sum() == 25
    assert np.mean([len(attributes) for attributes in planted]) == relevant
    assert all(abs(len(attributes) - relevant) <= 2 for attributes in planted)


def test_a_class_is_constant_on_exactly_its_planted_attributes():
    table, planted = make_projected("mixed", noise=0, sd=(0, 0))
    for number, attributes in enumerate(planted):
        distinct = table[table["class"] == number].drop(columns="class").nunique()
        assert list(distinct.index[distinct == 1]) == attributes


def test_the_seed_decides_the_table():
    assert make_projected(random_state=3)[0].equals(make_projected(random_state=3)[0])
    assert not make_projected(random_state=3)[0].equals(make_projected(random_state=4)[0])


@pytest.mark.parametrize(
    "bad", [{"kind": "text"}, {"relevant": 21}, {"sd": 0.1}, {"sd": (0.2, 0.1)}, {"noise": 2}]
)
def test_a_bad_argument_is_named(bad):
    with pytest.raises(RockError, match=next(iter(bad))):
        make_projected(**bad)


@pytest.mark.parametrize("as_read", [int, str])
def test_error_and_outlier_rates(as_read):
    classes = [as_read(each) for each in (0, 0, 0, 1, 1, 1, 1, -1, -1, 0)]
    labels = [0, 0, 0, 0, 1, 1, 1, 1, -1, -1]
    assert (error_rate(classes, labels), outlier_rate(labels)) == (20, 20)


def test_true_outliers_are_never_a_majority():
    assert error_rate([-1, -1, -1, 0], [0, 0, 0, 0]) == 75
    assert error_rate([-1, -1], [0, 0]) == 100
    assert error_rate([0, 1], [-1, -1]) == 0


def test_attributes_are_scored_against_the_commonest_class():
    scores = attribute_scores([1, 1, 0, 0], [0, 0, 0, 1], [["a"], ["b", "c"]], [["b"], ["a", "z"]])
    assert scores == pytest.approx({"precision": 0.75, "recall": 0.75, "f1": 2 / 3})
