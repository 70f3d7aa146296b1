from dataclasses import replace

import pandas as pd
import pytest

import rock
from rock._analysis import sweep
from rock._analysis.likelihood_score import fit_score
from rock._cluster import rock as estimator
from rock._study.choices import Choices
from rock._study.store import RunStore


@pytest.fixture(scope="module")
def votes():
    return rock.datasets.load("votes")


@pytest.fixture
def histories(monkeypatch):
    """The theta of every merge history that gets built."""
    built, build = [], estimator.link_history
    monkeypatch.setattr(estimator, "link_history", lambda *given: built.append(given[2]) or build(*given))
    return built


@pytest.mark.parametrize("parameters", [{}, {"goodness": "balanced", "refine": True}, {"sample_size": 200}])
def test_every_cell_is_the_run_that_it_names(votes, parameters):
    table = rock.sweep(votes, [0.3, 0.73], [1, 2, 3, 6], **parameters)
    assert len(table) == 8
    for cell in table.itertuples():
        run = rock.cluster(votes, "rock", theta=cell.theta, n_clusters=cell.k, **parameters)
        assert (cell.clusters, cell.ari, cell.purity) == (run.n_clusters, run.scores.ari, run.scores.purity)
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
    assert sweep.best_cell(table, "purity")[["theta", "k"]].tolist() == [0.5, 2]
    assert rock.sweep(votes, [0.5], [2], min_cluster_size=1)["trouble"].tolist() == ["one blob"]


def test_fit_peaks_at_the_true_k_without_classes():
    table = rock.sweep(rock.datasets.make_table(600, 4, outliers=0)[0], [0.3], goodness="balanced")
    assert "ari" not in table
    assert sweep.best_cell(table, "fit")["k"] == 4


def test_the_spread_counts_pairs_at_theta_as_neighbours():
    shares, neighbours = sweep.similarity_spread(
        rock.cluster(rock.datasets.load("example-1-1"), "rock", theta=0.2)
    )
    assert (shares[shares > 0] * 6).to_dict() == pytest.approx({0: 3, 0.2: 2, 0.6: 1})
    assert neighbours == 0.5


def test_steps_are_the_decimals_that_one_types():
    assert sweep.theta_steps(0.1, 0.9, step=0.05) == list(sweep.THETAS)
    assert sweep.theta_steps(0.1, 0.3, step=0.1) == [0.1, 0.2, 0.3]


def test_the_store_cuts_again_for_a_new_k_and_stays_bounded(votes, histories):
    store = RunStore(capacity=3)
    runs = [store.get(votes, "rock", {"theta": 0.3, "n_clusters": k}) for k in range(2, 8)]
    assert [run.n_clusters for run in runs] == [2, 3, 4, 5, 6, 7]
    assert store.get(votes, "rock", {"theta": 0.3, "n_clusters": 7, "goodness": "paper"}) is runs[-1]
    assert (histories, len(store)) == ([0.3], 3)
    fewer = rock.datasets.load("votes", ignore=["crime"])
    assert store.get(fewer, "rock", {"theta": 0.3, "n_clusters": 7}).dataset is fewer


def test_the_store_tells_expert_tables_apart(votes):
    def run(alike):
        table = pd.DataFrame([[1, alike], [alike, 1]], ["no", "yes"], ["no", "yes"])
        return store.get(votes, "rock", {"theta": 0.73, "similarity": {"crime": table}})

    store = RunStore()
    assert run(0.9) is run(0.9)
    assert run(0.9) is not run(0.1)


def test_a_change_by_hand_starts_from_the_automatic_result(votes, histories):
    store, automatic = RunStore(), Choices.starting_from({})
    found = store.get(votes, *automatic.request())
    by_hand = replace(automatic.showing(found), automatic=False)
    assert store.get(votes, *by_hand.request()).labels.tolist() == found.labels.tolist()
    assert histories == []


def test_a_rival_gets_the_same_k_and_sample(votes):
    choices = Choices(n_clusters=3, theta=0.3, sample_size=120, random_state=4, min_cluster_size=2)
    store = RunStore()
    first = store.get(votes, *choices.request())
    for name in ("centroid", "single", "average", "kmeans", "ward"):
        rival = store.get(votes, *choices.rival_request(first, name)).model
        assert rival.sample_indices_.tolist() == first.model.sample_indices_.tolist()
        assert (rival.n_clusters, getattr(rival, "min_cluster_size", 2)) == (3, 2)


@pytest.mark.parametrize(
    "choices",
    [
        Choices(n_clusters=2),
        Choices(n_clusters=4, theta=0.287, goodness="balanced", refine=True, f=1.0, sample_size=None),
        Choices(automatic=True, refine=True, rival="ward"),
        Choices(automatic=True, n_clusters=3, random_state=5),
    ],
)
def test_an_address_restores_the_choices(choices):
    assert Choices.from_address(choices.to_address(), Choices(n_clusters=9, theta=0.9)) == choices


@pytest.mark.parametrize("address", [{"theta": "2"}, {"k": "two"}, {"k": "0"}, {"rival": "x"}, {"f": "nan"}])
def test_a_wrong_address_is_refused(address):
    with pytest.raises(rock.RockError, match=next(iter(address))):
        Choices.from_address(address, Choices(n_clusters=2))
