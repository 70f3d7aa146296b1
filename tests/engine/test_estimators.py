"""What every estimator promises: conventions, order, re-cutting, forms of data and refusals."""

import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import clone, is_clusterer
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import rock
from rock._data.encoding import as_items
from rock._estimators import methods
from tests.engine import inputs, reference

HIERARCHICAL = [rock.Rock, rock.Centroid, methods.SingleLink, methods.GroupAverage, methods.Ward]
every_method = pytest.mark.parametrize("method", [*HIERARCHICAL, methods.KMeans, rock.LatentClass])


@every_method
def test_scikit_learn_conventions(votes, method):
    table, model = votes.table.iloc[:80], method(n_clusters=np.int64(3), random_state=4)
    parameters, before = model.get_params(), table.copy()
    assert vars(model) == parameters and is_clusterer(model)
    with pytest.raises(NotFittedError):
        model.predict(table)
    assert model.fit(table) is model and model.get_params() == parameters and table.equals(before)
    assert not hasattr(clone(model), "labels_")
    assert np.array_equal(clone(model).fit_predict(table), model.labels_)
    restored = pickle.loads(pickle.dumps(model))
    assert np.array_equal(restored.predict(votes.table), model.predict(votes.table))
    assert np.array_equal(restored.recut(2).labels_, model.recut(2).labels_)


def test_a_pipeline_from_one_hot_columns():
    table, classes = rock.datasets.make_table(200, 3, noise=0.1, outliers=0)
    pipeline = make_pipeline(OneHotEncoder(), rock.Rock()).set_params(rock__n_clusters=3)
    assert reference.partition(pipeline.fit_predict(table)) == reference.partition(classes)
    assert np.array_equal(pipeline.predict(table), pipeline[-1].labels_)


@settings(max_examples=40)
@given(inputs.tables(most=20), inputs.THETAS, st.sampled_from(HIERARCHICAL), st.integers(0, 9))
def test_the_order_of_rows_and_columns_does_not_matter(table, theta, method, seed):
    def clusters(table):
        model = method(theta=theta) if method is rock.Rock else method()
        # With counts of equal rows, since those may swap.
        return Counter(zip(model.fit_predict(table), inputs.table_rows(table), strict=True))

    assert clusters(table.sample(frac=1, random_state=seed).iloc[:, ::-1]) == clusters(table)


@every_method
def test_the_order_of_votes_does_not_matter(votes, method):
    table = votes.table.drop_duplicates()
    shuffled = table.sample(frac=1, random_state=0).iloc[:, ::-1]
    labels = [pd.Series(method(6).fit_predict(rows), rows.index).sort_index() for rows in (table, shuffled)]
    assert labels[0].equals(labels[1])


def test_ranks_hold_past_256_items():
    rows = inputs.random_baskets(300, frequent=0, rare=2000)
    assert rock.Centroid().fit(rows).history_rows_.tolist() == reference.ranked(rows)


@pytest.mark.parametrize("sample_size", [None, 200])
@pytest.mark.parametrize("method", HIERARCHICAL)
def test_recut_equals_a_fresh_fit_without_merging_again(votes, method, sample_size):
    model, stages = method(2, sample_size=sample_size).fit(votes), set()
    before = model.labels_.copy()
    with rock.watch_progress(lambda stage, _share: stages.add(stage)):
        other = model.recut(4)
    fresh = method(4, sample_size=sample_size).fit(votes)
    assert stages <= {"Learning the clusters", "Labelling rows"} and other.history_ is model.history_
    assert np.array_equal(other.labels_, fresh.labels_) and other.get_params() == fresh.get_params()
    assert np.array_equal(other.predict(votes), fresh.predict(votes))
    assert model.n_clusters == 2 and np.array_equal(model.labels_, before)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (pd.DataFrame({"a": [0, "?", None, np.nan, ""]}), [["a = 0"], ["a = ?"], [], [], ["a = "]]),
        (pd.DataFrame({"a": [1, None], "b": [1.5, 2]}), [["a = 1", "b = 1.5"], ["b = 2"]]),
        (pd.DataFrame({"a": ["1", 1, 1.0, "None"]}), [["a = 1"]] * 3 + [["a = None"]]),
        (pd.DataFrame({"a": [True, 1, 0, False]}), [["a = True"], ["a = 1"], ["a = 0"], ["a = False"]]),
        (pd.DataFrame({"a": pd.Categorical(["x", None], ["w", "x"])}), [["a = x"], []]),
        (pd.DataFrame({"a": pd.array([2, None], "Int64")}), [["a = 2"], []]),
        (pd.DataFrame({"a": np.array([0.1, np.nan], np.float32)}), [["a = 0.1"], []]),
        (np.array([[0, 1], [1, 1]]), [["0 = 0", "1 = 1"], ["0 = 1", "1 = 1"]]),
        ([["b", "a", "b", None], (), {3}], [["a", "b"], [], ["3"]]),
        ([map(str, [2, 1]), iter([])], [["1", "2"], []]),
        (pd.Series([{"a"}, {"b"}], index=[5, 3]), [["a"], ["b"]]),
        (sparse.csr_matrix(([2, 0, -1], [0, 1, 2], [0, 2, 3, 3])), [["0"], ["2"], []]),
    ],
)
def test_forms_of_data(data, expected):
    items = as_items(data)
    assert [items.vocabulary.labels[items.of_row(row)].tolist() for row in range(len(items))] == expected


@pytest.mark.parametrize("method", [rock.Rock, rock.Centroid])
@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "at least 2 rows"),
        ([{1}], "at least 2 rows"),
        (pd.DataFrame({"a": []}), "at least 2 rows"),
        (pd.DataFrame(index=range(3)), "no values"),
        (pd.DataFrame({"a": [None, None]}), "no values"),
        ([set(), set()], "no values"),
        (pd.DataFrame([[1, 2]] * 2, columns=[1, "1"]), "'1' occurs more than once"),
        (pd.DataFrame({"a": [[1], [2]]}), "Column 'a' holds lists"),
        ([[[1]], [[2]]], "A basket holds lists"),
        (["ab", "cd"], "row 0 is a str"),
        (np.arange(4), "row 0 is a"),
        (np.ones((2, 2, 2)), "Expected a DataFrame"),
        ("votes.csv", "use rock.read"),
        (None, "not NoneType"),
    ],
)
def test_bad_data_is_refused(method, data, message):
    with pytest.raises(rock.RockError, match=message):
        method().fit(data)


BAD_PARAMETERS = {
    "n_clusters": [0, -1, 2.5, "2", True, None, 5],
    "theta": [-0.1, 1.01, np.nan, "0.5", None, True],
    "goodness": ["best", None, ["paper"]],
    "f": [-1, np.inf, "1"],
    "min_cluster_size": [0, 1.5],
    "sample_size": [0, 1, 2.5],
    "random_state": [-1, 0.5, 2**32],
    "drop_outliers": ["yes", None],
}


@pytest.mark.parametrize(
    ("name", "value"), [(name, value) for name, values in BAD_PARAMETERS.items() for value in values]
)
def test_a_bad_parameter_is_named(name, value):
    model = (rock.Centroid if name == "drop_outliers" else rock.Rock)(**{name: value})
    with pytest.raises(ValueError, match=rf"^({name}|k \({name}\)) "):
        model.fit([{1}, {1}, {2}, {2}])


def test_fewer_clusters_than_asked_come_with_a_reason(votes):
    with pytest.warns(rock.RockWarning, match="Found 0 clusters, not 2: .* try a lower theta"):
        model = rock.Rock(theta=1, min_cluster_size=50).fit(votes)
    assert set(model.labels_) == set(model.predict(votes)) == {-1}


@pytest.mark.parametrize("method", ["auto", "kmeans", "proclus"])
def test_raw_rows_are_read_as_the_fitted_dataset_was(method):
    rng = np.random.default_rng(0)
    groups = rng.integers(2, size=200)
    raw = pd.DataFrame(np.array(["Red", "Blue"])[groups[:, None] ^ (rng.random((200, 6)) < 0.1)])
    raw = raw.add_prefix("q").apply(lambda cells: cells.mask(rng.random(200) < 0.3, " " + cells.str.upper()))
    raw = raw.mask(rng.random(raw.shape) < 0.1, "N/A")
    run = rock.cluster(rock.read(raw), method, n_clusters=2)
    assert len(run.dataset.items.vocabulary) == 12
    fitted = clone(run.estimator).fit(run.dataset)
    for estimator in (run.estimator, fitted, *([] if method == "proclus" else [fitted.recut(2)])):
        assert estimator.predict(raw).tolist() == estimator.predict(run.dataset).tolist()
