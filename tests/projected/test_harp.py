from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rock import RockError, RockWarning
from rock._kernels.projected_merging import absorb, empty_pairs, score_pairs
from rock._projected.harp import before_last_merges, merge, single_rows
from rock._projected.statistics import relevance, total_spreads
from rock._projected.table import read_table
from rock._teaching.projected import medical_table
from rock.projected import Harp, error_rate
from tests.projected.tables import messy, review_set


def plain_merges(table, k):
    """The method as written: level by level, rescoring every pair from its rows."""
    d, n = table.columns.shape

    def summary(rows, j):
        values = table.columns[j, rows][~np.isnan(table.columns[j, rows])]
        if not len(values):
            return np.nan, np.nan
        if not table.encoding.categorical[j]:
            return values.mean(), values.var()
        shares = np.bincount(values.astype(int), minlength=3) / len(values)
        return shares, 1 - shares @ shares

    totals, known = [summary(list(range(n)), j)[1] for j in range(d)], {}

    def pair_relevance(a, b):
        if (key := (tuple(a), tuple(b))) not in known:
            parts = [(*summary(a, j), *summary(b, j), totals[j]) for j in range(d)]
            known[key] = [
                1 - ((va + vb) / 2 + np.sum((ma - mb) ** 2)) / total for ma, va, mb, vb, total in parts
            ]
        return known[key]

    clusters, merges, level = {row: [row] for row in range(n)}, [], 0
    culls = ([(n // 4, 2)] if n / 4 > 3 * k else []) + [(3 * k, 0.2 * n / k)]
    while len(clusters) > k:
        if culls and len(clusters) <= culls[0][0]:
            least, largest = culls.pop(0)[1], sorted(clusters, key=lambda c: -len(clusters[c]))[:k]
            clusters = {c: rows for c, rows in clusters.items() if c in largest or len(rows) >= least}
            continue
        floor = -np.inf if level == d else 1 - level / (d - 1) - 1e-9 if d > 1 else -1e-9
        allowed = []
        for a, b in combinations(clusters, 2):
            qualified = [r for r in pair_relevance(clusters[a], clusters[b]) if r >= floor]
            if len(qualified) >= d - level:
                allowed.append((-round(sum(qualified), 9), a, b))
        if not allowed:
            level += 1
            continue
        score, a, b = min(allowed)
        clusters[a] = clusters[a] + clusters.pop(b)
        merges.append((a, b, level, -score, len(clusters[a])))
    return merges, list(clusters.values())


@pytest.mark.parametrize(
    ("seed", "d", "k"), [(0, 5, 2), (1, 4, 1), (2, 2, 3), (3, 1, 2), (4, 6, 4), (5, 3, 2)]
)
def test_merging_matches_the_plain_method(seed, d, k):
    table = read_table(messy(seed, 28, d))
    groups, merges = merge(table, total_spreads(table), k)
    expected, clusters = plain_merges(table, k)
    np.testing.assert_allclose(merges.to_numpy(), expected, atol=1e-8)
    assert [list(np.flatnonzero(groups == group)) for group in range(k)] == [
        sorted(rows) for rows in clusters
    ]


@pytest.mark.parametrize(
    ("values", "total", "expected"),
    [([-0.1, 0.1, 0.1 - 0.03**0.5, 0.1 + 0.03**0.5], 0.1, 0.7), (list("aaab"), 0.75, 0.0)],
)
def test_pair_relevance(values, total, expected):
    clusters = single_rows(read_table(pd.DataFrame({"x": values}), scale=None), np.array([total]))
    absorb(clusters, 0, 1)
    absorb(clusters, 2, 3)
    pairs = empty_pairs(4)
    score_pairs(clusters, pairs, 0, 0, 0)
    assert pairs.scores[0, 2] == pytest.approx(expected)


def test_undoing_merges_gives_the_clusters_of_a_higher_k():
    table = read_table(messy(0, 6))
    totals = total_spreads(table)
    undone = before_last_merges(*merge(table, totals, 2), 2)
    assert list(pd.factorize(undone)[0]) == list(merge(table, totals, 4)[0])


def test_two_classes_fused_by_the_last_merges_are_parted():
    table, classes, _ = review_set("Num2", 5, noise=0.15, levels=4, sd=(0.05, 0.10))
    encoded = read_table(table)
    assert error_rate(classes, merge(encoded, total_spreads(encoded), 5)[0]) > 15
    assert error_rate(classes, Harp(5).fit_predict(table)) < 6


def test_a_cut_that_no_row_passes_gives_no_cluster():
    with pytest.warns(RockWarning, match="No cluster was found"):
        assert set(Harp(2, outlier_cut=1000, sample_size=20).fit_predict(messy(0))) == {-1}


def test_relevance_of_the_medical_groups():
    found = relevance(read_table(medical_table().iloc[:, :3]), np.repeat([0, 1, 2], 3), 3)
    expected = [(-0.036, 0.998, 1.0), (0.125, 0.936, 0.036), (-0.017, 0.998, 0.036)]
    np.testing.assert_allclose(found, expected, atol=5e-4)


def test_two_clusters_single_out_the_infected():
    assert list(Harp(2).fit_predict(medical_table().iloc[:, :3])) == [0, 0, 0, 1, 1, 1, 0, 0, 0]


def test_scores_are_the_log_likelihood_ratio_of_the_selected_attributes():
    table, _, _ = review_set("Mix2")
    harp = Harp(5).fit(table)
    members, expected = table[harp.labels_ == 0], 0
    for name in harp.selected_attributes_[0]:
        own, everyone = members[name], table[name]
        if own.dtype == float:
            sd = max(1.4826 * stats.median_abs_deviation(own), own.std(ddof=0) / 4, everyone.std(ddof=0) / 20)
            counts, edges = np.histogram(everyone, 10)
            density = (counts + 1) / (counts + 1).sum() / np.diff(edges)
            lift = stats.norm.pdf(own, own.median(), sd) / density[np.digitize(own, edges[1:-1])]
        else:
            lift = own.map(own.value_counts(normalize=True) / everyone.value_counts(normalize=True))
        expected += np.log(0.95 * np.asarray(lift) + 0.05)
    np.testing.assert_allclose(harp.scores_[harp.labels_ == 0], expected)
    assert ((harp.scores_ <= -2) == (harp.labels_ == -1)).all()
    strengths = harp.relevance_.loc[0].sort_values(ascending=False)
    assert harp.selected_attributes_[0] == list(strengths.index[strengths >= 0.3])


def test_too_many_rows_for_memory_are_refused_with_a_sample_size(monkeypatch):
    monkeypatch.setattr("rock._base.memory.usable_bytes", lambda: 1_000_000)
    monkeypatch.setattr("rock._base.memory._ALWAYS_FITS", 0)
    with pytest.raises(RockError, match="a sample size of"):
        Harp(5, sample_size=None).fit(review_set("Num1")[0])
