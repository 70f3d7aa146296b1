"""scikit-learn's own checks, and that it is imported only by programs that use it."""

import subprocess
import sys
import warnings
from unittest import SkipTest

import pytest
from sklearn.base import BaseEstimator, ClusterMixin, clone
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import estimator_checks_generator

import rock
from rock._api.run import estimator_class
from rock._solution.methods import METHODS

QUICK = {"n_init": 1, "max_iter": 20, "patience": 2, "k0": 4, "min_support": 0.01, "min_weight": 0}
SAME_CLASS = ("proclus-classic", "traditional", "single", "average")

_WORDING = "The refusal is a RockError in our own words, and the check looks for scikit-learn's."
_WEIGHTS = "A weight says how many people a row stands for. Neighbours, links and samples count rows."
EXCEPTIONS = {
    "check_n_features_in_after_fitting": _WORDING,
    "check_estimators_empty_data_messages": _WORDING,
    "check_fit2d_1sample": _WORDING,
    "check_fit2d_predict1d": _WORDING,
    "check_clustering": "It passes continuous numbers as a list of lists, which is baskets here.",
    "check_sample_weights_not_an_array": "Its rows are none of the documented forms, and are refused.",
    "check_complex_data": "Any value can be a category, a complex number too.",
    "check_sample_weight_equivalence_on_dense_data": _WEIGHTS,
    "check_sample_weight_equivalence_on_sparse_data": _WEIGHTS,
}
_TRIALS = {
    "check_non_transformer_estimators_n_iter": "max_iter counts random trials, so there is no n_iter_."
}
_CLASSIFIER = dict.fromkeys(
    ("check_estimator_sparse_array", "check_estimator_sparse_matrix"),
    "It takes anything with predict_proba for a classifier.",
)
OWN_EXCEPTIONS = {
    "auto": _CLASSIFIER,
    "latent-class": _CLASSIFIER,
    "doc": _TRIALS,
    "fastdoc": _TRIALS,
    "hypergraph": {"check_fit2d_1feature": "One column has no rules between items. " + _WORDING},
}


ONE_OF_EACH_BASE = ("rock", "harp")


@pytest.mark.parametrize("name", METHODS)
def test_an_estimator_has_no_public_methods_but_those_of_scikit_learn_and_recut(name):
    kind = estimator_class(METHODS[name])
    public = {each for each in dir(kind) if each[0] != "_" and callable(getattr(kind, each))}
    assert public - set(dir(BaseEstimator)) <= {
        "fit",
        "fit_predict",
        "predict",
        "predict_proba",
        "recut",
        "set_fit_request",
    }


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=() if name in ONE_OF_EACH_BASE else pytest.mark.slow)
        for name in METHODS
        if name not in SAME_CLASS
    ],
)
def test_scikit_learns_checks_pass_but_for_the_named_exceptions(name):
    if name == "hypergraph":
        pytest.importorskip("mtkahypar")
    method, failed, passed = METHODS[name], {}, 0
    estimator = estimator_class(method)(
        **{key: QUICK[key] for key in QUICK.keys() & method.defaults().keys()}
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for instance, check in estimator_checks_generator(estimator):
            if check.func.__name__ in EXCEPTIONS | OWN_EXCEPTIONS.get(name, {}):
                continue
            try:
                check(instance)
                passed += 1
            except SkipTest:
                pass
            except Exception as error:
                failed[check.func.__name__] = repr(error.__cause__ or error)
    assert failed == {}
    assert passed > 25


PROGRAM = """
import sys
import rock
from rock._cli import main

assert main(["cluster", "datasets/votes.csv", "--class", "party", "-k", "2", "--method", "latent-class"]) == 0
run = rock.cluster(rock.datasets.load("votes")).recut(3)
assert run.names and "sklearn" not in sys.modules
assert run.estimator.n_clusters_ == 3 and "sklearn" in sys.modules
"""


def test_commands_and_runs_need_no_scikit_learn(request):
    subprocess.run([sys.executable, "-W", "ignore", "-c", PROGRAM], check=True, cwd=request.config.rootpath)


@pytest.mark.filterwarnings("ignore::rock.RockWarning")
def test_an_estimator_is_an_ordinary_one():
    assert issubclass(rock.Rock, BaseEstimator) and issubclass(rock.Rock, ClusterMixin)
    model, votes = rock.Rock(theta=0.6).set_params(theta=0.73), rock.datasets.load("votes")
    assert repr(model) == "Rock(theta=0.73)" and model != rock.Rock(theta=0.73)
    search = GridSearchCV(model, {"theta": [1, 0.73]}, scoring="adjusted_rand_score", cv=2)
    assert search.fit(votes.table, votes.classes).best_params_ == {"theta": 0.73}
    assert model.set_fit_request and "Rock" in model._repr_html_()


@pytest.mark.parametrize("name", ["auto", "rock", "latent-class", "ward", "proclus-classic"])
def test_a_runs_estimator_is_as_if_fitted(name):
    run = rock.cluster(rock.datasets.load("zoo"), name, n_clusters=3, sample_size=80)
    built, fitted = run.estimator, clone(run.estimator).fit(run.dataset)
    assert built is run.estimator and vars(built).keys() == vars(fitted).keys()
    assert built.labels_.tolist() == fitted.labels_.tolist() == run.labels.tolist()
    assert built.n_features_in_ == fitted.n_features_in_
    assert built.predict(run.dataset).tolist() == fitted.predict(run.dataset).tolist()
