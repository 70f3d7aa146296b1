"""The single-precision kernels of EM, against the same sums in NumPy."""

from dataclasses import replace

import numba
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import logsumexp, softmax
from threadpoolctl import threadpool_info, threadpool_limits

import rock
from rock._cluster.categories import Categories, entries
from rock._cluster.continuous import with_numbers_found
from rock._cluster.factors import Covariance
from rock._cluster.mixture import Mixture
from rock._data.encoding import as_items
from rock._kernels import gaussian, mixture
from rock._kernels.lanes import in_lanes, lanes_for
from rock.datasets import make_table

SHAPES = [(1, 1), (2, 3), (7, 16), (30, 17), (41, 40)]


@pytest.mark.parametrize(("rows", "groups"), SHAPES)
def test_shares_are_the_softmax_and_the_likelihood_its_weighted_sum(rows, groups):
    rng = np.random.default_rng(rows)
    given, weights = rng.normal(-500, 4, (rows, groups)).astype(np.float32), rng.choice([0, 1, 1, 2.5], rows)
    scores, terms = in_lanes(given), lanes_for(3, groups)
    terms[0, groups:] = mixture.NEVER
    likelihood = mixture.share_rows(weights, terms, scores, scores)
    expected = softmax(given.astype(float), axis=1)
    assert scores[:, :groups] == pytest.approx(expected, abs=1e-4)
    assert not scores[:, groups:].any()
    assert terms[2, :groups] == pytest.approx(weights @ expected, abs=1e-3)
    assert likelihood == pytest.approx(weights @ logsumexp(given.astype(float), axis=1), abs=1e-2)


@pytest.mark.parametrize(("rows", "groups"), SHAPES)
def test_products_equal_those_of_numpy(rows, groups):
    rng = np.random.default_rng(rows)
    table, slopes = rng.normal(size=(rows, 5)).astype(np.float32), rng.normal(size=(5, groups))
    shares, weights = rng.random((rows, groups)), rng.random(rows)
    gaussian.add_products(table, in_lanes(slopes), scores := lanes_for(rows, groups))
    gaussian.add_sums(table, weights, in_lanes(shares), sums := lanes_for(5, groups))
    assert scores[:, :groups] == pytest.approx(table @ slopes, abs=1e-4)
    assert sums[:, :groups] == pytest.approx(table.T * weights @ shares, abs=1e-4)


@pytest.mark.parametrize("groups", [2, 20])
def test_long_baskets_of_rare_items_are_left_out_without_underflow(groups):
    rng = np.random.default_rng(groups)
    items = as_items(sparse.csr_array(rng.random((40, 6000)) < 0.1)).without_unused()
    held, weights = items.matrix.toarray().astype(float), rng.uniform(0.5, 2, 40)
    shares = np.eye(groups)[np.arange(40) % groups]
    categories = Categories(items, weights @ held, np.ones(1))
    counts = held.T * weights @ shares
    estimate = categories.estimate(counts, categories.importance)
    rows, scores = (*entries(items.matrix), *categories.peers), lanes_for(40, groups)
    mixture.add_held_out_scores(*rows, weights, in_lanes(shares), *estimate, scores)
    for row in range(0, 40, 7):
        others = counts - np.outer(held[row], weights[row] * shares[row])
        expected = held[row] @ np.log(categories.smoothed(others) / categories.overall)
        assert scores[row, :groups] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("factors", [1, 4, 8])
def test_the_iterated_factors_explain_as_much_as_the_exact_ones(factors):
    rng = np.random.default_rng(factors)
    groups = rng.integers(4, size=500)
    values = rng.normal(size=(500, 5)) @ rng.normal(size=(5, 40)) + rng.normal(size=(4, 40))[groups]
    moments = Mixture(
        as_items(with_numbers_found(pd.DataFrame(values + rng.normal(size=(500, 40))), ()))
    ).moments
    sums = moments.sums(np.eye(4)[groups])
    within = moments.within(sums)

    def deviance(covariance):
        matrix = covariance.loadings @ covariance.loadings.T + np.diag(covariance.uniquenesses)
        return np.linalg.slogdet(matrix)[1] + np.linalg.solve(matrix, within).trace()

    exact = Covariance.fitted(within, np.linalg.inv(within).diagonal(), factors, np.eye(40))
    assert deviance(moments.covariance(sums, factors)) == pytest.approx(deviance(exact), abs=0.02)


def test_counts_of_very_many_rows_do_not_drift():
    rng, rows = np.random.default_rng(0), 600_000
    items = replace(
        as_items(pd.DataFrame(rng.integers(2, size=(rows, 2)))), weights=rng.choice([0.3, 1.1], rows)
    )
    model, labels = Mixture(items), rng.integers(2, size=rows)
    fit = model.from_labels(labels, rounds=1)
    assert model.tally(labels)[0].sum(axis=1) == pytest.approx(model.totals, rel=2e-4)
    assert fit.counts == pytest.approx(items.matrix.T @ (fit.shares * model.weights[:, None]), rel=2e-4)


def test_labels_do_not_depend_on_the_number_of_threads(monkeypatch):
    items = as_items(make_table(4000, 4, n_attributes=40, noise=0.8)[0])
    assert len(Mixture(items).features.in_blocks()) > 1
    fits = []
    for threads in (1, 3):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        fits.append(Mixture(items, leave_one_out=True).from_labels(np.arange(4000) % 4))
    assert fits[0].likelihood == fits[1].likelihood
    assert np.array_equal(fits[0].shares, fits[1].shares)


def test_a_fit_runs_on_one_blas_thread_and_gives_the_others_back():
    def threads():
        return min(each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas")

    during = set()
    with threadpool_limits(2, "blas"):
        with rock.watch_progress(lambda *_: during.add(threads())):
            rock.AutoRock(2).fit(make_table(60, 2)[0])
        assert (during, threads()) == ({1}, 2)
