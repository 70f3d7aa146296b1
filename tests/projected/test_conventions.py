"""What all nine methods promise alike."""

import json
import pickle
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rock
from rock import RockError, RockWarning, projected
from rock._store.model import MODEL
from rock._store.model_migrations import rule_from_format_2
from rock.projected import Clique, Doc, Harp, Mafia, Orclus, Proclus, error_rate, make_projected
from tests.projected.tables import fit_quietly, messy, repeated, review_set
from tests.store.saving import opened, saved_again

QUICK = {"Proclus": {"n_init": 2}, "Orclus": {"n_init": 1, "k0": 12}, "FastDoc": {"max_iter": 500}}
NAMES = ["Harp", "Proclus", "Orclus", "Doc", "FastDoc", "Clique", "Enclus", "Mafia", "Hypergraph"]
SAVED = json.loads((Path(__file__).parent / "rules_format_1.json").read_text(encoding="utf-8"))

every_method = pytest.mark.parametrize("name", NAMES)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def build(name, k=3):
    if name == "Hypergraph":
        pytest.importorskip("mtkahypar")
    return getattr(projected, name)(k, **QUICK.get(name, {}))


def first_format(parts):
    model = MODEL.migrations[0]({"rule": {"family": "projected", "kind": parts["kind"], "parts": parts}})
    return opened(rule_from_format_2(model["rule"]))


@cache
def fitted(name):
    """On a table with missing cells, an empty first row and a constant column."""
    kind = "numeric" if name == "Orclus" else "mixed"
    table = make_projected(kind, n_rows=200, n_attributes=8, n_classes=3, relevant=5)[0].drop(columns="class")
    table = table.mask(np.random.default_rng(0).random(table.shape) < 0.03).assign(same="x")
    table.iloc[0] = np.nan
    return fit_quietly(build(name), table), table


@every_method
def test_results_have_one_form(name):
    estimator, table = fitted(name)
    sizes = np.bincount(estimator.labels_[estimator.labels_ >= 0])
    assert list(sizes) == sorted(sizes, reverse=True)
    assert sizes.all()
    assert len(sizes) == estimator.n_clusters_ == len(estimator.selected_attributes_) >= 2
    assert estimator.labels_[0] == -1
    assert list(estimator.relevance_) == list(table)[:-1]
    assert all(
        chosen and set(chosen) <= set(estimator.relevance_) for chosen in estimator.selected_attributes_
    )
    assert estimator.warnings_[0] == "Left out, as they have one value or none: same."


@every_method
def test_clones_and_pickles_give_the_same_labels(name):
    estimator, table = fitted(name)
    assert (fit_quietly(clone(estimator), table).labels_ == estimator.labels_).all()
    assert (pickle.loads(pickle.dumps(estimator)).predict(table) == estimator.labels_).all()
    with pytest.raises(NotFittedError):
        clone(estimator).predict(table)


@every_method
def test_a_saved_rule_labels_each_row_alone_by_column_name(name):
    estimator, table = fitted(name)
    rule, reordered = saved_again(estimator.rule_), table.iloc[:, ::-1].assign(extra=1)
    assert (rule.label(reordered) == estimator.labels_).all()
    assert [rule.label(reordered.iloc[[row]])[0] for row in range(6)] == list(estimator.labels_[:6])
    assert len(rule.label(table.iloc[:0])) == 0


@pytest.mark.parametrize("kind", SAVED["rules"])
def test_rules_of_the_first_format_still_open(kind):
    rule = first_format(SAVED["rules"][kind])
    assert list(rule.label(pd.DataFrame(SAVED["rows"]))) == SAVED["labels"][kind]


@pytest.mark.parametrize("kind", SAVED["rules"])
def test_damaged_rules_are_refused(kind):
    saved = SAVED["rules"][kind]
    for damage in ({"attributes": saved["attributes"][1:]}, {"clusters": "none"}):
        with pytest.raises(RockError, match="damaged"):
            first_format(saved | damage)


@every_method
def test_every_parameter_is_checked_by_name(name):
    table = fitted(name)[1]
    for parameter in build(name).get_params():
        with pytest.raises(RockError, match=parameter):
            build(name).set_params(**{parameter: "nonsense"}).fit(table)


@every_method
def test_a_stopped_fit_keeps_the_last_result(name):
    estimator, table = fitted(name)
    labels = estimator.labels_

    def stop(stage, share):
        assert stage != "Labelling rows", "the search itself never reported"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), rock.watch_progress(stop):
        estimator.fit(table.head(150))
    assert estimator.labels_ is labels


@every_method
def test_tiny_awkward_tables_give_labels_or_a_clear_refusal(name):
    n_fitted = 0
    for seed, (n_rows, d, k) in enumerate(
        [(2, 3, 2), (3, 1, 1), (6, 1, 3), (9, 2, 2), (12, 4, 5), (25, 3, 2)] * 2
    ):
        table = messy(seed, n_rows, d)
        table = table.select_dtypes("number") if name == "Orclus" else table
        with suppress(RockError):
            estimator = fit_quietly(build(name, k), table)
            assert set(estimator.labels_) - {-1} == set(range(estimator.n_clusters_))
            rule = saved_again(estimator.rule_)
            assert (rule.label(table) == estimator.labels_).all()
            n_fitted += 1
    assert n_fitted >= 4


@every_method
def test_testing_a_rule_on_unseen_rows_copes_with_attributes_that_turn_constant(name, tmp_path):
    """Whichever rows are held out, one of these columns loses its only other value, or all of them."""
    build(name)
    table = make_projected("numeric", n_rows=60, n_attributes=4, n_classes=2, relevant=4)[0].drop(
        columns="class"
    )
    table = table.assign(rare=[1.5] * 59 + [2.5], sparse=[np.nan] * 58 + [1.5, 2.5])
    if name != "Orclus":
        table = table.assign(word=["a"] * 59 + ["b"], third=["a", "b"] * 29 + ["a", "c"])
    numbers = dict.fromkeys(("rare", "sparse"), "number")
    data = rock.read(table.to_csv(index=False).encode(), columns=numbers)
    run = rock.cluster(data, name.lower(), n_clusters=2, **QUICK.get(name, {}))
    assert {"rare", "sparse"} <= set(run.estimator.relevance_)
    rock.save_model(run, tmp_path / "model.json")
    assert 0 < rock.load_model(tmp_path / "model.json").agreement <= 1


@pytest.mark.parametrize("method", [Harp, Proclus, Doc])
def test_a_sample_is_searched_and_all_rows_are_labelled(method):
    table, classes, _ = review_set("Mix1")
    estimator = method(5, sample_size=200).fit(table)
    unsampled = np.delete(np.arange(500), estimator.sample_indices_)
    assert len(unsampled) == 300
    assert (estimator.labels_[unsampled] >= 0).mean() > 0.5
    assert error_rate(classes, estimator.labels_) < 3


def test_fewer_clusters_than_asked_are_returned_with_a_warning():
    with pytest.warns(RockWarning, match="Found 2 of the 4 clusters"):
        assert Proclus(4).fit(repeated("xy", (("a", "p"), 5), (("b", "q"), 5))).n_clusters_ == 2


def test_unseen_values_and_lacking_columns_are_reported():
    harp, table = fitted("Harp")
    with pytest.warns(RockWarning) as caught:
        labels = harp.predict(table.drop(columns="A8").assign(A1="new"))
    assert [str(each.message) for each in caught] == [
        "These attributes are lacking, and count as missing: A8.",
        "Some cells hold values not seen before, which match no cluster: A1 (200).",
    ]
    assert (labels == harp.labels_).mean() > 0.7
    with pytest.raises(RockError, match="none of the attributes"):
        harp.predict(table.add_prefix("other "))
    with pytest.raises(RockError, match="'A8' holds 'high'"):
        harp.predict(table.assign(A8="high"))


def test_missing_can_be_a_value_of_its_own():
    data = repeated("xy", (("a", "p"), 6), ((None, "q"), 4))
    assert "x is missing AND y = q" in {
        each.rule for each in Clique(missing="category").fit(data).subspace_clusters_
    }


def test_column_types_decide_between_numbers_and_categories():
    data = pd.DataFrame(
        {"flag": [True, False] * 3, "count": pd.array([1, None, 3] * 2), "mixed": [1, "a"] * 3}
    )
    data = data.assign(code=pd.Categorical([1, 2] * 3), boxed=pd.Series([0.5, None, 2] * 2, dtype=object))
    assert list(Harp(2).fit(data).rule_.encoding.categorical) == [True, False, True, True, False]


def test_arrays_pipelines_and_read_files_give_the_frames_labels(tmp_path):
    table = review_set("Num1")[0].head(150)
    labels = Harp(5).fit_predict(table)
    assert (make_pipeline(StandardScaler(), Harp(5)).fit_predict(table.to_numpy()) == labels).all()
    with pytest.raises(RockError, match="19 columns, and 20 were fitted"):
        Harp(5).fit(table.to_numpy()).predict(table.to_numpy()[:, 1:])
    table.to_csv(tmp_path / "table.csv", index=False)
    assert (Harp(5).fit_predict(rock.read(tmp_path / "table.csv")) == labels).all()


def test_baskets_become_yes_no_attributes_or_are_refused():
    baskets = [{"tea", "milk"}] * 6 + [{"beer", "nuts"}] * 4
    with pytest.warns(RockWarning, match="4 commonest items"):
        harp = Harp(2).fit(baskets)
    assert list(harp.predict([{"beer", "nuts", "soap"}, {"tea", "milk"}])) == [1, 0]
    for method in (Orclus, Mafia):
        with pytest.raises(RockError, match="cannot cluster baskets"):
            method(2).fit(baskets)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pd.DataFrame({"x": [1]}), "at least 2 rows"),
        (pd.DataFrame({"x": [1, 1], "y": [None, None]}), "nothing to cluster by"),
        (pd.DataFrame({"x": [1, np.inf]}), "'x' holds 'inf'"),
        (pd.DataFrame([[1, 2], [3, 4]], columns=["x", "x"]), "more than once"),
        (pd.DataFrame({"x": [[1], [2]]}), "lists or other containers"),
        (pd.DataFrame({"x": [1, 2]}), "n_clusters must be a whole number from 1 to 2"),
        ("table.csv", "rock.read"),
    ],
)
def test_bad_data_is_explained(data, message):
    with pytest.raises(RockError, match=message):
        Harp(3).fit(data)
