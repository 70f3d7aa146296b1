import numpy as np
import pandas as pd
import pytest

import rock
from rock._analysis import value_tables
from rock._analysis.describing import describe
from rock._analysis.members import drawn_rows, find_row, rows_table, typical_rows
from rock._analysis.naming import names_of
from rock._analysis.separation import attribute_separation
from rock._analysis.short_labels import brief
from rock._base.wording import percent
from tests.explain.runs import KINDS, bundled, of_kind, run_of, shop


def test_baskets_are_named_and_described_by_hand_checked_shares():
    run = shop()
    assert run.labels.tolist() == [0] * 5 + [1] * 4 + [-1]
    assert names_of(run.solution) == ["Milk", "Beer"]
    assert describe(run.solution, 1).size == "4 rows (40%)"
    assert describe(run.solution, 1).sentences == [
        "All have beer (everyone: 40%).",
        "75% have crisps (everyone: 30%).",
        "50% have nuts (everyone: 20%).",
        "None have milk (everyone: 50%).",
    ]
    assert "They have 1.0 items on average (everyone: 2.3)." in describe(run.solution, -1).sentences


def test_the_held_back_class_describes_a_cluster_but_never_names_it():
    run = of_kind("paper")
    assert describe(run.solution, 0).held_back == ["party: 98% “democrat” (everyone: 61%)."]
    assert "party" not in " ".join(names_of(run.solution))
    table = value_tables.held_back_table(run.solution, 1, 5)
    assert table[["Value", "Rows"]].to_numpy().tolist() == [
        ["party = democrat", 22],
        ["party = republican", 144],
    ]


def test_a_cluster_of_skipped_questions_says_so():
    data = rock.read(
        b"a,b,c,d\n" + b"x,x,x,x\n" * 6 + b"y,,,\n" * 4 + b"x,z,x,x\nx,x,z,x\nx,x,x,z\n",
        header=True,
        layout="table",
    )
    run = run_of(data, "kmeans", n_clusters=2)
    assert "75% of their values are missing (everyone: 23%)." in describe(run.solution, 1).sentences
    assert run.names[1] == "Skipped most questions"


def test_a_cluster_that_mainly_lacks_something_is_named_for_that():
    text = "milk,jam\n" * 40 + "".join(f"item {number % 10},jam\n" for number in range(40))
    run = run_of(rock.read(text.encode(), layout="baskets", header=False), "kmeans", n_clusters=2)
    assert names_of(run.solution)[run.labels[-1]] == "No milk"
    assert describe(run.solution, run.labels[-1]).sentences[0] == "None have milk (everyone: 50%)."


def test_shares_and_lift_equal_those_of_pandas():
    run = of_kind("paper")
    cells = pd.get_dummies(run.dataset.table, prefix_sep=" = ")
    table = value_tables.value_table(run.solution.counts, 1).set_index("Value")
    cells = cells.astype(float).where(
        run.dataset.table[[name.split(" = ")[0] for name in cells]].notna().to_numpy()
    )
    share, everyone = cells[run.labels == 1].mean()[table.index], cells.mean()[table.index]
    assert len(table) == 32
    np.testing.assert_allclose(table[["Share", "Everyone", "Lift"]].T, [share, everyone, share / everyone])
    assert (np.diff((share - everyone).abs()) <= 1e-12).all()
    pair = value_tables.pair_table(run.solution, 1, -1).set_index("Value")
    np.testing.assert_allclose(pair["Gap"], (share - cells[run.labels == -1].mean())[pair.index])


def test_frequent_values_follow_the_columns_of_the_file():
    run = of_kind("paper")
    table = value_tables.frequent_values(run.solution, 0).set_index("Attribute")["Frequent values"]
    assert list(table.index) == list(run.dataset.table.columns)
    assert table["handicapped-infants"] == "yes (66%), no (34%)"
    assert table["physician-fee-freeze"] == "no (98%)"


@pytest.mark.parametrize("kind", ["paper", "baskets"])
def test_separation_is_goodman_and_kruskals_tau_less_chance(kind):
    run = of_kind(kind)
    items, inside = run.dataset.items, run.labels >= 0
    cells = run.dataset.table
    if cells is None:
        cells = pd.DataFrame(items.matrix.toarray(), columns=items.vocabulary.labels)
    found = attribute_separation(run.solution).set_index("Attribute")["Separation"]
    assert set(found.index) == set(cells.columns)
    assert found.is_monotonic_decreasing
    for name, values in cells[inside].fillna("missing").items():
        shares = pd.crosstab(values, run.labels[inside], normalize=True).to_numpy()
        blind = (shares.sum(axis=0) ** 2).sum()
        tau = ((shares**2 / shares.sum(axis=1, keepdims=True)).sum() - blind) / (1 - blind)
        chance = (len(shares) - 1) / (inside.sum() - 1)
        assert found[name] == pytest.approx(max(0, (tau - chance) / (1 - chance)))


def test_typical_rows_are_different_and_count_their_copies():
    rows, copies = typical_rows(shop().solution, 0, 10)
    assert (rows[0], copies[0]) == (0, 2)
    assert sorted(rows) == [0, 1, 3, 4]


@pytest.mark.parametrize("kind", KINDS)
def test_every_cluster_has_a_name_of_its_own(kind):
    run = of_kind(kind)
    names = names_of(run.solution)
    assert len(set(names)) == len(names) == run.n_clusters
    assert all(names)


def test_edited_names_replace_proposals_and_blank_ones_do_not():
    assert shop().with_names({0: "  Break\nfast ", 1: " "}).names == ["Break fast", "Beer"]
    with pytest.raises(rock.RockError, match="2 clusters and 1 names"):
        shop().with_names(["one"])


@pytest.mark.parametrize(
    ("share", "text"),
    [
        *((0, "0%"), (1, "100%"), (0.996, "99.6%"), (0.99999, ">99.9%"), (0.0004, "<0.1%"), (0.5, "50%")),
        *((-0.065, "-6.5%"), (1.2, "120.0%")),
    ],
)
def test_rounding_never_claims_all_or_none(share, text):
    assert percent(share) == text


def test_long_labels_keep_the_value_and_the_part_that_differs():
    question = "Please state whether you view the following characters favourably or not"
    assert brief(f"{question} – Han Solo = Very", 40) == "Han Solo = Very"
    assert brief(f"{question} – Han Solo = Han Solo", 40) == "Han Solo"
    assert brief(f"{question} = Yes", 44) == "Please state… favourably or not = Yes"
    assert all(
        len(brief(label, 30)) <= 30 for label in ("x" * 99, "a = " + "y" * 99, f"{question} = {question}")
    )


def test_search_takes_text_literally_and_words_in_any_order():
    table = pd.DataFrame({"Value": ["cost = $5 (net)", "cost = 15", "Size = 5"]})
    assert value_tables.matching(table, "(NET cost")["Value"].tolist() == ["cost = $5 (net)"]


def test_rows_are_found_by_name_or_number():
    data = of_kind("order lines").dataset
    assert [data.row_names[find_row(data, text)] for text in (" ORDER 3", "1")] == ["order 3", "order 0"]
    with pytest.raises(rock.RockError, match="a number from 1 to 435"):
        find_row(bundled("votes"), "436")


def test_a_wide_table_shows_its_strongest_attributes_whatever_they_are_called():
    table, classes = rock.datasets.make_table(80, 2, n_attributes=60, noise=0.9, outliers=0)
    table["Row"] = np.where(classes, "yes", "no")
    run = run_of(rock.read(table.to_csv(index=False).encode()), "kmeans", n_clusters=2)
    strongest = attribute_separation(run.solution)["Attribute"].head(40).replace("Row", "Row (2)")
    assert list(rows_table(run.solution, np.array([3]), {}).columns) == ["Row", *strongest]


def test_a_draw_keeps_small_clusters_in_sight():
    labels = np.repeat([0, 1, -1], [9990, 4, 6])
    assert np.unique(labels[drawn_rows(labels, 100, 5)], return_counts=True)[1].tolist() == [5, 100, 4]
