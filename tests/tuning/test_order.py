from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.cluster import hierarchy
from sklearn.metrics import adjusted_rand_score

import rock
from benchmarks import planted
from rock._cluster.linking import balanced_histories, link_history, neighbour_bits
from rock._cluster.mixture import Mixture
from rock._cluster.overlap import unpack_flags
from rock._cluster.scores import Scoring
from rock._cluster.similarity.ordered import Ordered
from rock._data.encoding import as_items
from tests.store.saving import saved_again


def read(table, **settings):
    return rock.read(table.to_csv(index=False).encode(), **settings)


def untidy_survey(rows=150, seed=0):
    """Scales of two lengths with blanks and "Don't know", a number and a category."""
    table, groups, _ = planted.survey(rows, separation=1.2, seed=seed)
    rng = np.random.default_rng(seed)
    table = table.iloc[:, :6].astype(object)
    table = table.mask(rng.random(table.shape) < 0.1, "Don't know").mask(rng.random(table.shape) < 0.1)
    table["size"] = np.array(["small", "medium", "large"])[(groups + (rng.random(rows) < 0.2)) % 3]
    table["income"] = np.exp(groups + rng.normal(0, 0.5, rows)).round(3)
    table["pet"] = rng.choice(["cat", "dog"], rows)
    orders = dict.fromkeys(table.columns[:6], planted.ANSWERS) | {"size": ("small", "medium", "large")}
    return table, {name: {"order": list(order)} for name, order in orders.items()}, groups


def untidy_data(rows=150):
    table, columns, _ = untidy_survey(rows)
    return read(table, columns=columns)


def plain_similarity(one, other, orders, steps):
    """Jaccard, where two answers are shared by the part of the scale that does not lie between them."""
    shared = Fraction(0)
    for name in one.keys() & other.keys():
        order = orders.get(name, ())
        if one[name] in order and other[name] in order:
            shared += 1 - Fraction(abs(order.index(one[name]) - order.index(other[name])), len(order) - 1)
        else:
            shared += one[name] == other[name]
    assert (shared * steps).denominator == 1
    return shared / (len(one) + len(other) - shared)


def test_the_ordered_similarity_equals_the_plain_version():
    items = untidy_data(40).items
    vocabulary, similarity = items.vocabulary, Ordered().fitted(items)
    rows = [{vocabulary.item_attributes[i]: vocabulary.values[i] for i in items.of_row(r)} for r in range(40)]
    orders = {attribute.name: attribute.order for attribute in vocabulary.described}
    exact = np.array([[plain_similarity(a, b, orders, similarity.steps) for b in rows] for a in rows])
    assert similarity.compare(items, items)(slice(0, 40)) == pytest.approx(exact.astype(float))
    found = unpack_flags(neighbour_bits(similarity, items, 0.5), 40)
    assert (found == ((exact >= Fraction(1, 2)) & ~np.eye(40, dtype=bool))).all()
    apart = similarity.compare(items.take(np.arange(3)).without_unused(), items.take(np.arange(3, 6)))
    assert apart(slice(0, 3)) == pytest.approx(exact[:3, 3:6].astype(float))


def test_without_order_the_ordered_similarity_is_jaccard():
    votes = rock.datasets.load("votes")
    labels = [rock.Rock(2, 0.73, similarity=name).fit_predict(votes) for name in ("ordered", "jaccard")]
    assert labels[0].tolist() == labels[1].tolist()


def test_histories_that_share_a_comparison_equal_those_built_alone():
    items = as_items(rock.datasets.make_baskets(600, 4)[0])
    thetas, similarity = [0.2, 0.5, 0.65], Ordered()
    for theta, shared in zip(thetas, balanced_histories(similarity, items, thetas), strict=True):
        assert shared.pairs.tolist() == link_history(similarity, items, theta, "balanced", 1).pairs.tolist()


@pytest.mark.parametrize(
    ("method", "parameters"),
    [
        ("auto", {}),
        ("rock", {"similarity": "ordered"}),
        ("kmeans", {"use_order": True}),
        ("ward", {"use_order": True}),
    ],
)
def test_a_rule_with_order_survives_json_and_judges_each_row_alone(method, parameters):
    data = untidy_data()
    rule = rock.cluster(data, method, n_clusters=3, **parameters).estimator.rule_
    labels = rule.label(data)
    assert len(set(labels) - {-1}) > 1
    restored = saved_again(rule)
    alone = [restored.label(data.items.take(np.array([row])).without_unused())[0] for row in range(40)]
    assert alone == labels[:40].tolist()


@pytest.mark.parametrize("refine", [True, False])
def test_the_chosen_settings_give_the_same_labels_with_order_and_weights(refine):
    data, weights = untidy_data(), np.random.default_rng(0).lognormal(size=150) if refine else None
    auto = rock.AutoRock(refine=refine).fit(data, sample_weight=weights)
    assert auto.best_params_["similarity"] == "ordered"
    assert (
        rock.Rock(**auto.best_params_).fit(data, sample_weight=weights).labels_.tolist()
        == auto.labels_.tolist()
    )


def test_the_order_of_rows_does_not_matter():
    table, columns, _ = untidy_survey()
    labels = rock.AutoRock(4).fit_predict(read(table, columns=columns))
    assert (
        adjusted_rand_score(rock.AutoRock(4).fit_predict(read(table[::-1], columns=columns))[::-1], labels)
        == 1
    )


def test_extreme_response_style_makes_clusters_only_when_asked():
    table, groups, extreme = planted.survey(600, extremity=5, separation=0.6)
    assert adjusted_rand_score(groups, rock.AutoRock(3).fit_predict(table)) > 0.6
    assert adjusted_rand_score(extreme, rock.AutoRock(6).fit_predict(table)) < 0.1
    assert adjusted_rand_score(extreme, rock.AutoRock(6, response_style=True).fit_predict(table)) > 0.1


def test_an_answer_off_the_scale_counts_as_skipped():
    table, groups, _ = planted.survey(300, 2)
    table = table.astype(object)
    table.iloc[:120, :10] = table.iloc[0] = "Don't know"
    labels = rock.AutoRock(2).fit_predict(
        read(table, columns={name: {"order": planted.ANSWERS} for name in table})
    )
    assert adjusted_rand_score(groups, labels) > 0.8
    assert np.flatnonzero(labels < 0).tolist() == [0]


def test_a_skewed_number_is_scored_by_rank_and_an_even_one_keeps_its_gap():
    rng = np.random.default_rng(0)
    skewed, parted = rng.lognormal(0, 2, 600), rng.normal(np.repeat([0, 10], 300))
    items = read(pd.DataFrame({"a": skewed, "b": parted})).items
    ranked, kept = Scoring.of(items).values(items).T
    assert ranked == pytest.approx(stats.zscore(stats.rankdata(skewed)), abs=0.12)
    assert kept[300:].min() - kept[:300].max() > 0.7


def test_the_likelihood_of_scores_is_that_of_normal_classes():
    table, groups, _ = planted.survey(200)
    mixture = Mixture(as_items(table), response_style=True)
    scores, members = mixture.scoring.values(mixture.items), np.eye(3)[groups]
    means = scores.T @ members / (members.sum(axis=0) + 0.5)
    shares = np.array([table[scale.name].value_counts(normalize=True) for scale in mixture.scoring.scales])
    ties = (shares**3).sum(axis=1)
    floor = 0.02 + ties / (1 - ties)
    variances = ((scores - means.T[groups]) ** 2).mean(axis=0) + floor
    joint = [stats.norm.pdf(scores, mean, np.sqrt(variances)).prod(axis=1) for mean in means.T]
    expected = (
        np.log(members.mean(axis=0) @ joint).sum() + 200 * (np.log(2 * np.pi) - floor / variances).sum() / 2
    )
    assert mixture.from_labels(groups, rounds=1).likelihood == pytest.approx(expected, rel=1e-4)


def test_numeric_blobs_are_found_unaided():
    rng = np.random.default_rng(0)
    groups = rng.choice(3, 400, p=[0.6, 0.3, 0.1])
    points = np.array([[0, 0, 9], [8, 0, 0], [0, 8, 4]])[groups] + rng.normal(size=(400, 3))
    assert (
        adjusted_rand_score(groups, rock.AutoRock().fit_predict(read(pd.DataFrame(points).add_prefix("x"))))
        > 0.95
    )


def test_ward_on_scores_is_scipys():
    table, _, _ = planted.survey(80)
    table["pet"] = np.resize(["cat", "dog", "fish"], 80)
    codes = table.iloc[:, :20].apply(lambda column: column.cat.codes)
    points = np.hstack([stats.zscore(codes), pd.get_dummies(table["pet"])])
    expected = hierarchy.fcluster(hierarchy.linkage(points, "ward"), 5, "maxclust")
    data = read(table, columns={name: {"order": planted.ANSWERS} for name in codes})
    run = rock.cluster(data, "ward", n_clusters=5, min_cluster_size=1, use_order=True)
    assert adjusted_rand_score(expected, run.labels) == 1
    centres = np.array([points[run.labels == cluster].mean(axis=0) for cluster in range(5)])
    squares = data.items.sizes[:, None] - run.estimator.rule_.scores(data.items)
    assert squares == pytest.approx(((points[:, None] - centres) ** 2).sum(axis=2))


@pytest.mark.parametrize("name", ["kmeans", "ward"])
def test_the_rivals_use_order_by_default(name):
    assert rock.cluster(untidy_data(), name).estimator.rule_.scoring


@pytest.mark.slow
def test_a_very_wide_table_gets_coarser_steps():
    codes = np.random.default_rng(0).integers(21, size=(3400, 6))
    items = as_items(pd.DataFrame(codes.T).astype(pd.CategoricalDtype(range(21), ordered=True)))
    similarities = Ordered().fitted(items).compare(items, items)(slice(0, 6))
    shared = 1 - np.abs(codes[:, 0] - codes[:, 1]).mean() / 20
    assert similarities[0, 1] == pytest.approx(shared / (2 - shared), abs=0.03)
