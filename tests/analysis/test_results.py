import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom
from sklearn.metrics import adjusted_rand_score

import rock
from rock._analysis import class_tables, tables
from rock._data.sampling import smallest_share_seen
from rock._solution.contingency import Contingency, agreement
from rock._solution.wording import sample_note_of, title_of
from rock._teaching.paper import EXPERIMENTS


@pytest.fixture(scope="module")
def votes():
    return rock.cluster(rock.datasets.load("votes"), "rock", theta=0.73)


@given(st.lists(st.tuples(st.integers(-1, 4), st.integers(-1, 3)), min_size=1, max_size=40))
def test_the_adjusted_rand_index_equals_scikit_learn_s(pairs):
    first, second = np.array(pairs).T
    assert agreement(first, second) == pytest.approx(adjusted_rand_score(first, second))


def test_purity_is_of_clustered_rows_and_the_index_of_all(votes):
    assert votes.solution.contingency.purity == pytest.approx((201 + 144) / 372)
    assert votes.solution.contingency.share_clustered == pytest.approx(372 / 435)
    assert votes.solution.contingency.ari == pytest.approx(
        adjusted_rand_score(votes.dataset.classes, votes.labels)
    )
    table = class_tables.purity_table(votes.solution.contingency)
    assert table.index.tolist() == ["Cluster 0", "Cluster 1", "Outliers", "Total"]
    assert table.to_numpy().tolist() == [[201, 5, 206], [22, 144, 166], [44, 19, 63], [267, 168, 435]]


def test_rows_without_a_class_are_shown_but_not_scored():
    scores = Contingency.of(np.array([0, 0, 0, 1, 1]), pd.Series(["a", "a", None, "Total", "Total"]))
    assert (scores.purity, scores.ari) == (1, 1)
    assert class_tables.purity_table(scores).to_numpy().tolist() == [
        [0, 2, 1, 3],
        [2, 0, 0, 2],
        [0] * 4,
        [2, 2, 1, 5],
    ]


def test_many_classes_are_summed_not_dropped():
    scores = Contingency.of(np.zeros(50, int), pd.Series(map(str, range(50))))
    counts = class_tables.class_counts(scores, most_classes=3)
    assert counts.loc[0].tolist() == [1, 1, 1, 47]


def test_item_shares_equal_a_plain_count(votes):
    items = tables.separating_items([votes.solution], 6)
    shares, overall = tables.item_shares(votes.solution, items)
    aid = votes.dataset.table["el-salvador-aid"].map({"yes": 1, "no": 0}).astype(float)
    expected = [aid[votes.labels == cluster].mean() for cluster in (0, 1)]
    assert shares.loc["el-salvador-aid = yes"].tolist() == pytest.approx(expected)
    assert overall["el-salvador-aid = yes"] == pytest.approx(aid.mean())
    assert (shares[0] - shares[1]).abs().min() > 0.8


def test_renumbered_clusters_move_nobody():
    first, second = np.array([0, 0, 0, 1, 1, -1, -1, 2]), np.array([1, 1, 0, 0, 0, -1, 1, -1])
    assert tables.moved_rows(first, second).tolist() == [2, 6, 7]
    assert tables.cross_table(first, second).loc[0].to_dict() == {0: 1, 1: 2, -1: 0}


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"theta": 0.95}, "Most rows are outliers"),
        ({"theta": 0.5, "min_cluster_size": 1}, "one blob"),
        ({"theta": 0.5, "n_clusters": 9}, "Found 2 clusters, not 9"),
    ],
)
def test_a_poor_result_says_so_with_what_to_try(votes, parameters, words):
    [warning] = [text for text in rock.cluster(votes.dataset, "rock", **parameters).warnings if words in text]
    assert "Try" in warning or "try" in warning
    assert votes.warnings == []


def test_a_sample_says_what_it_may_miss(votes):
    share = smallest_share_seen(300, 5)
    assert binom.sf(4, 300, share) == pytest.approx(0.95)
    note = sample_note_of(rock.cluster(votes.dataset, "centroid", sample_size=300).solution)
    assert "300 of the 435 rows" in note
    assert f"{share * 435:.0f} rows" in note
    assert sample_note_of(votes.solution) is None


def test_the_paper_s_version_is_always_labelled(votes):
    assert title_of(votes.solution) == "ROCK, as in the paper"
    for change in ({"goodness": "balanced"}, {"refine": True}):
        assert "paper" not in title_of(rock.cluster(votes.dataset, "rock", **change).solution)


@pytest.mark.parametrize("name", ["votes", "mushroom"])
def test_rock_reproduces_the_reference_figures(name):
    experiment = EXPERIMENTS[name]
    found = rock.cluster(
        rock.datasets.load(name), "rock", **experiment.parameters
    ).solution.contingency.classes.iloc[:-1]
    assert sorted(found.to_numpy().tolist()) == sorted(
        experiment.rock.table()[found.columns].to_numpy().tolist()
    )


def test_wrong_requests_are_refused_by_name(votes):
    with pytest.raises(ValueError, match="no parameter 'theta'"):
        rock.cluster(votes.dataset, "ward", theta=0.5)
    with pytest.raises(ValueError, match="method must be one of"):
        rock.cluster(votes.dataset, "rocks")
    with pytest.raises(ValueError, match="use an estimator"):
        rock.cluster([{"a"}, {"b"}])


def test_a_blob_is_not_rounded_up_to_all_rows():
    [sentence] = rock.cluster(pd.DataFrame({"a": ["x"] * 996 + ["y"] * 4}), "latent-class").warnings
    assert "holds 99.6% of the clustered rows" in sentence


def test_rows_without_weights_count_once_beside_weighted_ones():
    weighted = Contingency.of(np.array([0, 0]), weights=np.array([0.5, 2.5]), n_clusters=2)
    assert (weighted + Contingency.of(np.array([1]), n_clusters=2)).shares.tolist() == [0.75, 0.25, 0]


def test_one_value_in_place_of_a_list_is_refused(votes, tmp_path):
    with pytest.raises(rock.RockError, match="a list with a name for each"):
        votes.with_names(3)
    with pytest.raises(rock.RockError, match="a list of 2 texts"):
        rock.save_model(votes, tmp_path / "model.json", 3)
    with pytest.raises(rock.RockError, match="a list of numbers"):
        rock.sweep(votes.dataset, 0.5)


def test_none_is_no_name(votes):
    assert votes.with_names([None, "Right"]).names == [votes.names[0], "Right"]
