"""The bundled data against the counts that UCI publishes, and the generators."""

from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import rock
from rock.datasets import load, make_baskets, make_table


@pytest.mark.parametrize(
    ("name", "shape", "missing", "classes"),
    [
        ("votes", (435, 16), 392, [267, 168]),
        ("mushroom", (8124, 22), 2480, [4208, 3916]),
        ("zoo", (101, 16), 0, [41, 20, 13, 10, 8, 5, 4]),
        ("soybean", (683, 35), 2337, [92, 91, 91, 88, 44, 44, *[20] * 9, 16, 15, 14, 8]),
        ("breast-cancer", (699, 9), 16, [458, 241]),
    ],
)
def test_no_row_class_or_blank_is_lost(name, shape, missing, classes):
    data = load(name)
    assert (data.table.shape, data.table.isna().sum().sum()) == (shape, missing)
    assert data.classes.value_counts().tolist() == classes
    assert data.items.matrix.nnz == shape[0] * shape[1] - missing


@pytest.mark.parametrize(
    ("name", "file", "unused"),
    [
        ("votes", "house-votes-84.data", [0]),
        ("mushroom", "agaricus-lepiota.data", [0]),
        ("zoo", "zoo.data", [0, 17]),
        ("breast-cancer", "breast-cancer-wisconsin.data", [0, 10]),
    ],
)
def test_cells_equal_ucis_files_but_for_the_names_of_values(shared, name, file, unused):
    theirs = pd.read_csv(shared / "files" / file, header=None, na_values="?").drop(columns=unused)
    for (_, mine), (_, column) in zip(load(name).table.items(), theirs.items(), strict=True):
        assert np.array_equal(pd.factorize(mine)[0], pd.factorize(column)[0])


def test_the_papers_examples():
    def baskets(name):
        items = load(name).items
        return ["".join(items.vocabulary.values[items.of_row(row)]) for row in range(len(items))]

    assert baskets("example-1-1") == ["1235", "2345", "14", "6"]
    assert baskets("figure-1") == [
        "".join(row) for menu in ("12345", "1267") for row in combinations(menu, 3)
    ]


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(rock.RockError, match="'votes', 'mushroom'"):
        load("iris")


def test_generated_baskets_follow_their_recipe():
    baskets, classes = make_baskets(2000, 2, overlap=0.5, size_ratio=4, outliers=0.1)
    assert Counter(classes) == {0: 1440, 1: 360, -1: 200}
    assert all(len(set(basket)) == len(basket) for basket in baskets)
    assert np.mean([len(basket) for basket in baskets]) == pytest.approx(15, abs=0.2)
    first, second, anything = (
        {item for row in np.flatnonzero(classes == cluster) for item in baskets[row]}
        for cluster in (0, 1, -1)
    )
    assert len(first) == len(second) == 20 and 8 <= len(first & second) <= 10 and first | second <= anything


def test_without_overlap_groups_share_no_item():
    baskets, classes = make_baskets(300, 3, overlap=0, outliers=0)
    owners = {(item, cluster) for basket, cluster in zip(baskets, classes, strict=True) for item in basket}
    assert len(owners) == len(dict(owners)) == 60


def test_a_generated_table_has_the_noise_asked_for():
    table, classes = make_table(2000, 2, n_attributes=10, n_values=4, noise=0.4, outliers=0)
    group = table[classes == 0]
    assert table.shape == (2000, 10)
    assert (group == group.mode().iloc[0]).mean(axis=None) == pytest.approx(0.6 + 0.4 / 4, abs=0.02)


@pytest.mark.parametrize("make", [make_baskets, make_table])
def test_generators_follow_the_seed_and_refuse_nonsense(make):
    first, again, other = (str(make(20, random_state=seed)[0]) for seed in (1, 1, 2))
    assert first == again != other
    for name, value in {"n_rows": 0, "n_clusters": 10**6, "outliers": 2, "size_ratio": 0.5}.items():
        with pytest.raises(rock.RockError, match=f"^{name} "):
            make(**{name: value})
