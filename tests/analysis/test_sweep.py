from dataclasses import replace

import numpy as np
import pytest

import rock
from rock._analysis import sweep
from rock._analysis.likelihood_score import fit_score
from rock._cluster import rock as method
from rock._solution.fitting import NotRepeatableError, by_hand, recut
from rock._solution.solution import Solution


@pytest.fixture(scope="module")
def votes():
    return rock.datasets.load("votes")


@pytest.fixture
def histories(monkeypatch):
    """The theta of every merge history that gets built."""
    built, build = [], method.link_history
    monkeypatch.setattr(method, "link_history", lambda *given: built.append(given[2]) or build(*given))
    return built


@pytest.mark.parametrize("parameters", [{}, {"goodness": "balanced", "refine": True}, {"sample_size": 200}])
def test_every_cell_is_the_run_that_it_names(votes, parameters):
    table = rock.sweep(votes, [0.3, 0.73], [1, 2, 3, 6], **parameters)
    assert len(table) == 8
    for cell in table.itertuples():
        run = rock.cluster(votes, "rock", theta=cell.theta, n_clusters=cell.k, **parameters)
        assert (cell.clusters, cell.ari, cell.purity) == (
            run.n_clusters,
            run.solution.contingency.ari,
            run.solution.contingency.purity,
        )
        assert cell.fit == fit_score(votes.items, run.labels)


def test_one_history_is_built_for_each_theta_and_a_stopped_sweep_goes_on(votes, histories):
    grid = sweep.Sweep(votes, [0.7, 0.2, 0.5], range(2, 9), {})
    next(grid.fill())
    assert (len(grid.table()), grid.done) == (7, False)
    assert list(grid.fill()) == [0.5, 0.7]
    assert histories == [0.2, 0.5, 0.7]


def test_trouble_is_marked_and_never_the_best(votes):
    table = rock.sweep(votes, [0.5, 0.95], [2, 9])
    assert table["trouble"].tolist() == ["", "k not reached", "dust", "dust"]
    assert sweep.best_cell(table, "purity", 2)["theta"] == 0.5 and sweep.best_cell(table, "purity", 9) is None
    assert rock.sweep(votes, [0.5], [2], min_cluster_size=1)["trouble"].tolist() == ["one blob"]


def test_fit_peaks_at_the_true_k_without_classes():
    table = rock.sweep(rock.datasets.make_table(600, 4, outliers=0)[0], [0.3], goodness="balanced")
    assert "ari" not in table
    assert table.at[table["fit"].idxmax(), "k"] == 4


def test_the_spread_counts_pairs_at_theta_as_neighbours():
    shares, neighbours = sweep.similarity_spread(
        rock.cluster(rock.datasets.load("example-1-1"), "rock", theta=0.2).solution
    )
    assert (shares[shares > 0] * 6).to_dict() == pytest.approx({0: 3, 0.2: 2, 0.6: 1})
    assert neighbours == 0.5


def test_steps_are_the_decimals_that_one_types():
    assert sweep.theta_steps(0.1, 0.9, step=0.05) == list(sweep.THETAS)
    assert sweep.theta_steps(0.1, 0.3, step=0.1) == [0.1, 0.2, 0.3]


def test_a_new_k_and_a_change_by_hand_merge_nothing_again(votes, histories):
    run = rock.cluster(votes, "rock", theta=0.3)
    assert [run.recut(k).n_clusters for k in range(3, 8)] == [3, 4, 5, 6, 7]
    automatic = rock.cluster(votes, n_clusters=2).solution
    three = recut(by_hand(automatic), 3)
    assert histories == [0.3]
    assert three.labels.tolist() == rock.cluster(votes, "rock", **three.parameters).labels.tolist()


def test_renumbering_leaves_the_clustering_as_it_was(votes):
    found = rock.cluster(votes, "ward", n_clusters=3, sample_size=200).solution.clustering
    before, numbers = found.labels.copy(), np.array([2, 0, 1])
    turned = found.renumbered(numbers)
    assert found.labels.tolist() == before.tolist() == found.exact_rule.label(votes).tolist()
    expected = np.append(numbers, -1)
    assert turned.labels.tolist() == expected[before].tolist() == turned.exact_rule.label(votes).tolist()
    assert turned.rule.label(votes).tolist() == expected[found.rule.label(votes)].tolist()


@pytest.mark.parametrize("is_repeatable", [True, False])
def test_a_result_without_its_steps_is_fitted_again_only_when_they_are_asked_for(
    votes, histories, is_repeatable
):
    fitted = rock.cluster(votes, "rock", theta=0.73).solution
    labels = fitted.labels if is_repeatable else np.roll(fitted.labels, 1)
    bare = replace(fitted.clustering, labels=labels, merges=None, sample=None, work=None)
    run = rock.Run(Solution.of(votes, replace(fitted.origin, clustering=bare)))
    assert run.names and len(run.profile()) and run.verdict and not run.warnings
    assert histories == [0.73]
    assert run.is_repeatable == is_repeatable
    assert run.estimator.labels_.tolist() == run.labels.tolist() == labels.tolist()
    if is_repeatable:
        assert run.estimator.criterion_ > 0 and run.plot("dendrogram")
    else:
        with pytest.raises(NotRepeatableError):
            run.plot("dendrogram")
    assert histories == [0.73] * 2


@pytest.mark.parametrize("parameters", [{}, {"sample_size": 300, "merge_size": 200, "refine": True}])
def test_a_study_holds_the_history(votes, histories, tmp_path, parameters):
    run = rock.cluster(votes, "rock", theta=0.3, goodness="balanced", **parameters)
    run.save(tmp_path / "votes.rock")
    opened = rock.load_study(tmp_path / "votes.rock")
    assert opened.recut(4).labels.tolist() == run.recut(4).labels.tolist()
    assert opened.estimator.criterion_ == run.estimator.criterion_ and opened.plot("dendrogram")
    assert opened.estimator.predict(votes).tolist() == run.estimator.predict(votes).tolist()
    assert histories == [0.3]
