"""Whole merge histories, the rule for k and the criterion against their definitions."""

from fractions import Fraction
from itertools import combinations
from unittest import mock

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

import rock
from rock._cluster import linking
from rock._cluster.history import default_min_size
from rock._cluster.merging import Merger
from rock._cluster.similarity.sets import Jaccard
from rock._data.encoding import as_items
from rock._estimators import methods
from rock._kernels.merging import PAPER
from tests.engine import inputs, reference

GOODNESS = st.sampled_from(
    [("paper", None), ("paper", None), ("paper", 0), ("paper", 0.5), ("paper", 1), ("balanced", None)]
)


def expected_merges(rows, theta, goodness, f):
    link = reference.links(reference.neighbours(rows, theta))
    f = reference.default_f(theta) if f is None else reference.exact(f)
    score = reference.paper_goodness(link, f) if goodness == "paper" else reference.balanced_goodness(link)
    steps = reference.merges(reference.singletons(len(rows)), score)
    # At f = 0, pairs of unlike sizes can tie through logarithms, and rounding then decides between them.
    if f == 0 and goodness == "paper":
        assume(not unlike_sizes_tie(len(rows), steps, score))
    return steps, link, f


def unlike_sizes_tie(n, steps, score):
    return any(
        {len(p), len(q)} != {len(first), len(second)} and score(p, q) == best
        for state, (first, second, best) in zip(reference.states(n, steps), steps, strict=False)
        for p, q in combinations(state, 2)
    )


def assert_same_merges(history, steps):
    assert history.pairs.tolist() == [[min(first), min(second)] for first, second, _ in steps]
    assert history.sizes.tolist() == [[len(first), len(second)] for first, second, _ in steps]


def assert_rock_follows_the_reference(rows, theta, goodness, f):
    steps, link, exact_f = expected_merges(inputs.in_rank_order(rows), theta, goodness, f)
    model = rock.Rock(1, theta=theta, goodness=goodness, f=f).fit(rows)
    assert model.history_rows_.tolist() == reference.ranked(rows)
    assert_same_merges(model.history_, steps)
    assert model.history_.links.tolist() == [reference.cross_links(link, p, q) for p, q, _ in steps]
    assert model.history_.scores == pytest.approx([float(score) for *_, score in steps], rel=1e-9)
    return model, steps, link, exact_f


@settings(max_examples=150)
@given(inputs.baskets(), inputs.THETAS, GOODNESS)
def test_rock_merges_as_defined(rows, theta, goodness):
    assert_rock_follows_the_reference(rows, theta, *goodness)


@settings(max_examples=80)
@given(inputs.islands(), inputs.THETAS, GOODNESS, st.sampled_from([1, 8]))
def test_components_merged_apart_interleave_as_one_loop_would(rows, theta, goodness, small):
    with mock.patch.object(linking, "_SMALL", small):
        assert_rock_follows_the_reference(rows, theta, *goodness)


@pytest.mark.parametrize("goodness", ["paper", "balanced"])
def test_components_that_span_blocks_interleave_as_one_loop_would(planted, goodness):
    apart = rock.Rock(theta=0.6, goodness=goodness).fit(planted[0]).history_
    with mock.patch.object(linking, "_SMALL", 10_000):
        whole = rock.Rock(theta=0.6, goodness=goodness).fit(planted[0]).history_
    assert np.array_equal(apart.pairs, whole.pairs) and np.array_equal(apart.scores, whole.scores)
    assert apart.cluster_counts(5)[-1] == 5


@given(inputs.baskets(), inputs.THETAS, GOODNESS, st.integers(1, 5), st.integers(1, 4))
def test_the_rule_for_k_and_the_criterion(rows, theta, goodness, k, min_size):
    rows, k = inputs.in_rank_order(rows), min(k, len(rows))
    steps, link, f = expected_merges(rows, theta, *goodness)
    model = rock.Rock(k, theta, *goodness, min_cluster_size=min_size).fit(rows)
    clusters = reference.cut(reference.states(len(rows), steps), k, min_size)
    assert reference.partition(model.labels_) == clusters
    assert model.n_clusters_ == len(clusters) and bool(model.warnings_) == (len(clusters) != k)
    sizes = [(model.labels_ == number).sum() for number in range(len(clusters))]
    assert sizes == sorted(map(len, clusters), reverse=True)
    assert model.criterion_ == pytest.approx(reference.criterion(link, clusters, f))


@pytest.mark.parametrize(("rows", "size"), [(2, 1), (99, 1), (100, 2), (249, 4), (250, 5), (10**6, 5)])
def test_the_default_minimum_size(rows, size):
    assert default_min_size(rows) == size


def test_two_identical_rows_without_a_third_never_merge():
    assert rock.Rock(1, theta=0.5).fit_predict([{1}, {1}, {2}, {2}, {2}]).tolist() == [1, 2, 0, 0, 0]


@pytest.mark.parametrize("f", [1e-12, 1e-4, 9.99e-4, 1.001e-3, 10])
def test_goodness_keeps_its_value_at_extreme_f(f):
    assert_rock_follows_the_reference(inputs.random_baskets(14, frequent=5), 0.4, "paper", f)


@settings(max_examples=60)
@given(inputs.baskets(most=12), st.booleans(), st.integers(1, 6), st.integers(1, 3))
def test_centroids_merge_as_defined(rows, drop_outliers, k, min_size):
    rows, n, k = inputs.in_rank_order(rows), len(rows), min(k, len(rows))
    nearness = reference.centroid_nearness(rows)
    steps = reference.merges(reference.singletons(n), nearness)
    states = reference.states(n, steps)
    if drop_outliers:
        done = max(count for count, state in enumerate(states) if len(state) >= Fraction(n, 3))
        kept = [cluster for cluster in states[done] if len(cluster) > 1]
        later = reference.merges(kept, nearness)
        steps = steps[:done] + later
        states = states[:done] + [reference.after(kept, later[:count]) for count in range(len(later) + 1)]
    model = rock.Centroid(k, drop_outliers, min_size).fit(rows)
    assert_same_merges(model.history_, steps)
    assert model.history_.scores**2 == pytest.approx([float(-score) for *_, score in steps])
    assert reference.partition(model.labels_) == reference.cut(states, k, min_size)


def dense_merges(sums, score):
    """The best of all pairs at each step, for inputs too long for fractions."""
    sums, size, rows, pairs = sums.astype(float), np.ones(len(sums)), list(range(len(sums))), []
    while (scores := np.triu(score(sums, size[:, None], size), 1)).any():
        low, high = np.unravel_index(scores.argmax(), scores.shape)
        pairs.append([rows[low], rows.pop(high)])
        sums[low] += sums[high]
        sums[:, low] += sums[:, high]
        size[low] += size[high]
        sums, size = np.delete(np.delete(sums, high, 0), high, 1), np.delete(size, high)
    return pairs


@pytest.mark.slow
@pytest.mark.parametrize(("n", "theta"), [(63, 0.5), (65, 0.5), (300, 0.5), (200, 0), (200, 0.1)])
def test_long_histories_full_of_ties(n, theta):
    rows = inputs.in_rank_order(inputs.random_baskets(n, seed=n))
    flags = inputs.flags(rows)
    link = np.array(reference.links(reference.neighbours(rows, theta)))

    def balanced(sums, _a, _b):
        volume = np.maximum(sums.sum(axis=1), 1)
        return sums / np.outer(volume, volume)

    def nearness(sums, a, b):
        own = sums.diagonal()
        with np.errstate(divide="ignore"):
            return (a * b) ** 2 / (own[:, None] * b * b + own * a * a - 2 * sums * a * b)

    for model, expected in [
        (
            rock.Rock(2, theta, f=1),
            dense_merges(link, lambda sums, a, b: sums / ((a + b) ** 3 - a**3 - b**3)),
        ),
        (rock.Rock(2, theta, "balanced"), dense_merges(link, balanced)),
        (rock.Centroid(), dense_merges(flags @ flags.T, nearness)),
    ]:
        assert model.fit(rows).history_.pairs.tolist() == expected


@pytest.mark.parametrize("seed", range(20))
def test_a_lost_partner_passes_to_the_lowest_of_its_equals(seed):
    upper = np.triu(np.random.default_rng(seed).integers(1, 3, (40, 40)), 1)
    sums = (upper + upper.T).astype(np.uint16)
    expected = dense_merges(sums, lambda sums, a, b: sums / ((a + b) ** 3 - a**3 - b**3))
    assert Merger(sums, 40, PAPER, 1).merge()[:, :2].tolist() == expected


def test_the_links_between_two_clusters_may_pass_32_bits():
    half = np.arange(600) < 300
    sums = np.where(half[:, None] == half, 65_535, 50_000).astype(np.uint16)
    # At f = 1/2 goodness is the mean link, so each half closes before the two meet.
    last = Merger(sums, 600, PAPER, 0.5).merge()[-1]
    assert last.tolist() == [0, 300, 300, 300, 25_000, 300 * 300 * 50_000]


def test_the_links_inside_a_cluster_may_pass_32_bits():
    n = 2100
    history = linking.link_history(Jaccard(), as_items([{1}] * n), 1, "balanced", 0)
    assert history.links.sum() == n * (n - 1) // 2 * (n - 2) > 2**32


def untied_rows(seed):
    """Long rows of very different lengths, whose distances almost never tie."""
    rng = np.random.default_rng(seed)
    return [np.flatnonzero(rng.random(3000) < share) for share in rng.uniform(0.02, 0.9, 20)]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("method", "linkage", "metric"),
    [
        (rock.Centroid, "centroid", "euclidean"),
        (methods.Ward, "ward", "euclidean"),
        (methods.SingleLink, "single", "jaccard"),
        (methods.GroupAverage, "average", "jaccard"),
    ],
)
def test_traditional_methods_equal_scipy_without_ties(method, linkage, metric, seed):
    rows = [set(row.tolist()) for row in untied_rows(seed)]
    expected = hierarchy.linkage(pdist(inputs.flags(rows), metric), linkage)
    model, clusters = method().fit(rows), dict(enumerate(reference.singletons(len(rows))))
    assert model.history_.scores == pytest.approx(expected[:, 2])
    for step, (left, right) in enumerate(expected[:, :2].astype(int)):
        clusters[len(rows) + step] = clusters.pop(left) | clusters.pop(right)
        assert reference.partition(model.recut(len(clusters)).labels_) == set(clusters.values())


def test_linkage_distances_across_blocks_equal_scipy():
    rows = [row for row in inputs.random_baskets(600, rare=50) if row]
    expected = hierarchy.linkage(pdist(inputs.flags(rows), "jaccard"), "single")
    assert methods.SingleLink().fit(rows).history_.scores == pytest.approx(expected[:, 2])


def test_k_means_puts_each_row_with_its_nearest_mean(planted):
    rows = [set(row) for row in planted[0][:300]]
    labels, flags = methods.KMeans(5).fit_predict(rows), inputs.flags(rows)
    means = np.array([flags[labels == number].mean(axis=0) for number in range(5)])
    assert np.array_equal(((flags[:, None] - means) ** 2).sum(axis=2).argmin(axis=1), labels)


@pytest.mark.parametrize("model", [rock.Rock(300, theta=0.9), rock.Centroid(300)], ids=repr)
def test_more_than_256_clusters(model):
    labels = model.fit_predict([{group, f"also {group}"} for group in range(300)] * 5)
    assert len(set(labels)) == 300 and np.array_equal(labels, np.tile(labels[:300], 5))
    assert np.array_equal(model.predict([{group, f"also {group}"} for group in range(300)]), labels[:300])
