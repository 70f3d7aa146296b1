from collections import Counter
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

from rock import RockWarning
from rock._projected.clique import cheapest_cut, needed_counts
from rock._projected.enclus import Entropies
from rock._projected.grid import Grid, grow
from rock._projected.regions import cover
from rock._projected.table import read_table
from rock.projected import Clique, Enclus, Mafia
from tests.projected.tables import fit_quietly, messy, repeated, review_set

CORNERS = repeated("xy", ((0.1, 0.1), 30), ((0.3, 0.1), 30), ((0.9, 0.9), 30), ((0.5, 0.5), 10))


def bits(combine):
    return repeated("xyz", *(((x, combine(x, z), z), 100) for x, z in product((0, 1), repeat=2)))


def test_cliques_dense_units():
    table = read_table(CORNERS)
    grid = Grid.even(table, 5)
    levels, _ = grow(grid, grid.items_of(table), np.full(10, 21), max_dims=4, max_units=100)
    subspaces = Counter(tuple(grid.attribute_of[unit]) for level in levels for unit in level.units)
    assert subspaces == {(0,): 3, (1,): 2, (0, 1): 3}


def test_cliques_regions_rules_and_labels():
    clique = Clique(n_bins=5, density=0.2).fit(CORNERS)
    regions = [region for region in clique.subspace_clusters_ if region.attributes == ["x", "y"]]
    assert [(region.rule, len(region.members), region.label) for region in regions] == [
        ("0.74 ≤ x ≤ 0.9 AND 0.74 ≤ y ≤ 0.9", 30, 1),
        ("0.1 ≤ x < 0.42 AND 0.1 ≤ y < 0.26", 60, 0),
    ]
    assert list(clique.labels_) == [0] * 60 + [1] * 30 + [-1] * 10


def test_exactly_the_density_is_not_dense():
    assert len(fit_quietly(Clique(n_bins=5, density=0.3), CORNERS).subspace_clusters_) == 1


def test_categories_do_not_touch():
    clique = Clique().fit(repeated("xy", (("a", "p"), 5), (("b", "p"), 5), (("c", "q"), 5)))
    assert {region.rule for region in clique.subspace_clusters_[:3]} == {
        "x = a AND y = p",
        "x = b AND y = p",
        "x = c AND y = q",
    }


@pytest.mark.parametrize("seed", range(6))
def test_growth_finds_what_counting_every_unit_finds(seed, monkeypatch):
    monkeypatch.setattr("rock._projected.grid._WORDS_AT_ONCE", 14)
    table = read_table(messy(seed, 62 + seed))
    grid = Grid.even(table, 3)
    items, needed = grid.items_of(table), np.random.default_rng(seed).integers(2, 5, grid.starts[-1])
    counts = Counter(
        unit for row in items.T for size in range(1, 5) for unit in combinations(row[row >= 0], size)
    )
    expected = {unit: count for unit, count in counts.items() if count >= needed[list(unit)].max()}
    levels, _ = grow(grid, items, needed, max_dims=4, max_units=10**6)
    assert {tuple(unit): count for level in levels for unit, count in zip(*level, strict=True)} == expected


@pytest.mark.parametrize("seed", range(5))
def test_rectangles_cover_a_region_exactly_and_none_is_spare(seed):
    units = np.argwhere(np.random.default_rng(seed).random((5, 5)) < 0.7) + np.array([0, 5])
    rectangles = [set(product(*sides)) for sides in cover(units, np.arange(10) % 5 < 4)]
    assert set().union(*rectangles) == set(map(tuple, units))
    assert all(own - set().union(*(other for other in rectangles if other is not own)) for own in rectangles)


def test_pruning_keeps_the_subspaces_of_high_coverage():
    assert cheapest_cut(np.array([400, 400, 399, 31, 30, 30])) == 3
    assert cheapest_cut(np.array([50, 50, 50])) == 3
    table = review_set("Cat2")[0]
    assert (
        0
        < len(Clique(prune=True).fit(table).subspace_clusters_)
        < len(Clique().fit(table).subspace_clusters_)
    )


@pytest.mark.parametrize("method", [Clique, Mafia])
def test_the_unit_budget_keeps_the_last_complete_level(method):
    twins = repeated([f"x{j}" for j in range(40)], (["a"] * 40, 30), (["b"] * 40, 10))
    with pytest.warns(RockWarning, match="passed 2,000 dense units.*max_units"):
        fitted = method(max_dims=40, max_units=2000).fit(twins)
    assert max(len(region.attributes) for region in fitted.subspace_clusters_) == 2
    assert set(fitted.labels_[:30]) == {0}


@pytest.mark.parametrize("mode", ["interesting", "significant"])
@pytest.mark.parametrize(
    ("combine", "attributes", "entropy"),
    [(lambda x, z: x, ["x", "y"], 1), (lambda x, z: x ^ z, ["x", "y", "z"], 2)],
)
def test_enclus_reports_only_the_dependent_subspace(mode, combine, attributes, entropy):
    [found] = Enclus(mode=mode).fit(bits(combine)).subspaces_.itertuples()
    assert found.attributes == attributes
    assert (found.entropy, found.interest + found.bias) == pytest.approx((entropy, 1))
    assert found.bias == pytest.approx((2 ** len(attributes) - len(attributes) - 1) / (800 * np.log(2)))


def test_entropy_counts_a_missing_cell_as_a_bin_and_copes_with_many_values():
    assert Entropies(np.array([[0, 0, -1, -1]])).singles == [1]
    distinct = Entropies(np.tile(np.arange(64), (2, 1)))
    assert distinct.measure((0, 1), {(0,): 0, (1,): 0}).entropy == pytest.approx(6)


def test_enclus_drops_subspaces_at_the_entropy_ceiling():
    assert fit_quietly(Enclus(omega=2), bits(lambda x, z: x ^ z)).subspaces_.empty


def test_the_subspace_budget_keeps_the_pairs():
    with pytest.warns(RockWarning, match="Subspaces of 3 attributes were not searched"):
        enclus = Enclus(max_candidates=200).fit(review_set("Cat1")[0])
    assert set(enclus.subspaces_["attributes"].map(len)) == {2}


def test_mafias_intervals_follow_the_histogram():
    values = np.repeat(np.arange(10) / 10 + 0.05, [5, 5, 5, 30, 30, 5, 5, 5, 5, 5])
    values[[0, -1]] = 0, 1
    data = pd.DataFrame({"x": values})
    mafia = fit_quietly(Mafia(alpha=1.5, n_windows=10, bins_per_window=1), data)
    np.testing.assert_allclose(mafia.edges_["x"], [0, 0.3, 0.5, 1])
    assert list(needed_counts(Grid(read_table(data).encoding, [mafia.edges_["x"]]), 1.5, 100)) == [46, 31, 76]
    assert [(region.rule, len(region.members)) for region in mafia.subspace_clusters_] == [
        ("0.3 ≤ x < 0.5", 60)
    ]


def test_mafia_cuts_a_flat_attribute_in_five():
    mafia = fit_quietly(Mafia(), pd.DataFrame({"x": np.linspace(0, 50, 500)}))
    np.testing.assert_allclose(mafia.edges_["x"], [0, 10, 20, 30, 40, 50])


def test_mafia_leaves_out_projections():
    mafia = Mafia().fit(repeated("xyz", (("a", "a", "a"), 30), (("b", "b", "b"), 10)))
    assert [region.rule for region in mafia.subspace_clusters_] == ["x = a AND y = a AND z = a"]
