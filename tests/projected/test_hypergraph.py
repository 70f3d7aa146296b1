import sys
from collections import Counter
from itertools import combinations

import pytest

from rock import RockError, RockWarning
from rock._base import extras
from rock._projected.grid import Grid
from rock._projected.hypergraph import HypergraphParameters, _mine, mean_confidence
from rock._projected.table import read_table
from rock.projected import Hypergraph
from tests.projected.tables import messy, repeated

pytest.importorskip("mtkahypar")

LETTERS = repeated(["x1", "x2", "x3"], (list("aaa"), 40), (list("aab"), 10), (list("bbb"), 50))


def test_an_edge_weighs_the_mean_confidence_of_its_rules():
    assert mean_confidence((0, 4), {(0,): 50, (4,): 40, (0, 4): 40}) == pytest.approx(0.9)


def test_the_items_split_with_no_cut():
    fitted = Hypergraph(2).fit(LETTERS)
    assert sorted(fitted.items_) == [["x1 = a", "x2 = a", "x3 = a"], ["x1 = b", "x2 = b", "x3 = b"]]
    assert (fitted.cut_, list(fitted.fitness_)) == (0, [1, 1])
    assert set(fitted.labels_[:50]) == {1 - fitted.labels_[-1]}
    assert set(fitted.labels_[50:]) == {fitted.labels_[-1]}


def test_rows_at_the_least_score_are_outliers():
    assert (Hypergraph(2, min_score=2 / 3).fit_predict(LETTERS) < 0).sum() == 10


@pytest.mark.parametrize("seed", range(2))
def test_mining_finds_what_counting_finds(seed):
    table = read_table(messy(seed, 80))
    grid = Grid.even(table, 2)
    items = grid.items_of(table)
    counts = Counter(
        each for row in items.T for size in range(1, 5) for each in combinations(row[row >= 0], size)
    )
    assert _mine(HypergraphParameters(max_len=4), grid, items, 3)[0] == {
        each: n for each, n in counts.items() if n >= 3
    }


def test_baskets_are_split_by_the_items_they_hold():
    with pytest.warns(RockWarning, match="yes/no"):
        fitted = Hypergraph(2).fit([["tea", "milk"]] * 6 + [["beer", "nuts"]] * 4)
    assert fitted.items_ == [["milk", "tea"], ["beer", "nuts"]]


def test_budgets_warn_and_keep_what_they_have():
    twins = repeated("vwxyz", (["a"] * 5, 6), (["b"] * 5, 4))
    with pytest.warns(RockWarning, match="Itemsets of 3 items were not mined"):
        assert Hypergraph(2, max_candidates=45).fit(twins).n_clusters_ == 2
    with pytest.warns(RockWarning, match="commonest 5 of 6"):
        assert Hypergraph(2, max_candidates=10, max_len=2).fit(LETTERS).n_clusters_ == 2
    with pytest.warns(RockWarning, match="heaviest 7 of 8"):
        assert Hypergraph(2, max_edges=7).fit(LETTERS).n_clusters_ == 2


def test_too_few_items_ask_for_a_lower_support():
    with pytest.raises(RockError, match=r"Lower “Least support” .min_support."):
        Hypergraph(2, min_support=0.9).fit(LETTERS)


@pytest.mark.parametrize("module", ["mtkahypar", "mlxtend.frequent_patterns"])
def test_a_missing_library_names_the_extra(module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(RockError, match=r'pip install .*"mlxtend" "mtkahypar"$'):
        Hypergraph(2).fit(LETTERS)


@pytest.mark.parametrize(
    ("pip", "start"), [(True, "{} -m pip install"), (None, "uv pip install --python {}")]
)
def test_the_install_command_needs_no_pip(monkeypatch, pip, start):
    monkeypatch.setattr(extras, "find_spec", lambda name: pip)
    monkeypatch.setattr(sys, "executable", "/my files/python")
    assert extras.install_command("mlxtend") == start.format('"/my files/python"') + ' "mlxtend"'
