"""Every similarity against its definition, and what each refuses."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from scipy import sparse

import rock
from rock._cluster.linking import neighbour_bits
from rock._cluster.overlap import unpack_flags
from rock._cluster.similarity import choose_similarity
from rock._io.expert import read_expert_tables
from tests.engine import inputs, reference
from tests.store.saving import saved_again

few = settings(max_examples=40)
ALIKE = pd.DataFrame([[1, 0.5, 0], [0.5, 1, 0.1], [0, 0.1, 1]], list("xyz"), list("xyz"))
TABLE = pd.DataFrame({"A": list("xxxyyyzzz"), "B": list("pppppqqqq")})


def assert_follows(choice, data, rows, definition, theta):
    """Both the neighbours that ROCK finds and the similarities that it shows."""
    similarity = choose_similarity(choice, data)
    points = similarity.points(data)
    similarity = similarity.fitted(points)
    near = unpack_flags(neighbour_bits(similarity, points, theta), len(rows))
    assert [set(np.flatnonzero(row)) for row in near] == reference.neighbours(rows, theta, definition)
    expected = np.array([[definition(p, q) for q in rows] for p in rows], float)
    np.testing.assert_allclose(similarity.compare(points, points)(slice(0, len(rows))), expected, atol=1e-12)


@few
@given(inputs.tables(), inputs.THETAS)
def test_jaccard_and_matching_on_a_table_with_blanks(table, theta):
    rows, columns = inputs.table_rows(table), table.notna().any().sum()
    assert_follows("jaccard", table, rows, reference.jaccard, theta)
    assert_follows(
        "matching", table, rows, lambda p, q: Fraction(len(p & q), columns) if p and q else None, theta
    )


@few
@given(inputs.baskets(), inputs.THETAS)
def test_matching_on_baskets_counts_what_both_lack(rows, theta):
    items = len(set().union(*rows))
    assert_follows(
        "matching", rows, rows, lambda p, q: 1 - Fraction(len(p ^ q), items) if p and q else None, theta
    )


def test_at_theta_0_matching_labels_a_basket_of_unseen_items():
    model = rock.Rock(1, theta=0, similarity="matching").fit([{"a"}] * 3)
    assert model.predict([{"x", "y", "z"}]).tolist() == [0]


@few
@given(inputs.tables(), inputs.THETAS)
def test_pairwise_compares_the_columns_that_both_rows_have(table, theta):
    def on_common_columns(p, q):
        common = dict(p).keys() & dict(q).keys()
        return reference.jaccard(*({item for item in row if item[0] in common} for row in (p, q)))

    assert_follows("pairwise", table, inputs.table_rows(table), on_common_columns, theta)


@few
@given(inputs.tables(), inputs.THETAS)
def test_an_experts_table_makes_values_partly_shared(table, theta):
    def partly(p, q):
        mine, theirs, shared = dict(p).get("A"), dict(q).get("A"), Fraction(len(p & q))
        if mine and theirs and mine != theirs:
            shared += reference.exact(ALIKE.loc[mine, theirs])
        return shared / (len(p) + len(q) - shared) if p and q else None

    table = pd.concat([table, pd.DataFrame({"A": ["x", "y"]})], ignore_index=True)
    assert_follows({"A": ALIKE[["z", "x", "y"]]}, table, inputs.table_rows(table), partly, theta)


@pytest.mark.parametrize("theta", [0, 0.5, 0.7, 1])
@pytest.mark.parametrize(("name", "power"), [("l1", 1), ("l2", 2)])
def test_distances_are_scaled_to_the_range_of_each_column(name, power, theta):
    rows = [(0, 100), (10, 200), (3, 130), (5, 150), (5, 150), (10, 100), (1, 190)]

    def closeness(p, q):
        mean = (
            sum(Fraction(abs(a - b), span) ** power for a, b, span in zip(p, q, (10, 100), strict=True)) / 2
        )
        return reference.exact(round(1 - float(mean) ** (1 / power), 13))

    assert_follows(name, np.array(rows), rows, closeness, theta)


@pytest.mark.parametrize("name", ["l1", "l2"])
def test_distances_label_new_rows_on_the_fitted_scale(name):
    table = pd.DataFrame({"x": [0, 1, 2, 3, 97, 98, 100], "constant": 4})
    model = rock.Rock(theta=0.9, similarity=name).fit(table)
    assert model.labels_.tolist() == [0, 0, 0, 0, 1, 1, 1]
    assert model.predict(pd.DataFrame({"constant": 4, "x": [99, 50, 2]})).tolist() == [1, -1, 0]
    with pytest.raises(rock.RockError, match="lack the column 'constant'"):
        model.predict(table[["x"]])


@pytest.mark.parametrize("sample_size", [None, 30])
def test_a_matrix_or_a_function_of_jaccard_gives_jaccards_clusters(sample_size):
    rows = inputs.in_rank_order([row for row in inputs.random_baskets(50) if row])
    matrix = np.array([[reference.jaccard(p, q) for q in rows] for p in rows], float)

    def labels(similarity, data):
        return rock.Rock(3, 0.6, similarity=similarity, sample_size=sample_size).fit_predict(data).tolist()

    expected = labels("jaccard", rows)
    assert len(set(expected)) >= 3
    assert labels(reference.jaccard, rows) == expected
    for form in (matrix, pd.DataFrame(matrix), sparse.csr_array(matrix)):
        assert labels("precomputed", form) == expected


def test_a_function_gets_a_tables_rows_by_name_and_labels_new_ones():
    model = rock.Rock(3, theta=1, similarity=lambda p, q: p["A"] == q["A"]).fit(TABLE)
    assert model.labels_.tolist() == [0, 0, 0, 1, 1, 1, 2, 2, 2]
    assert model.predict(pd.DataFrame({"A": ["z", "w"]})).tolist() == [2, -1]


def test_a_matrix_cannot_label_new_rows():
    with pytest.raises(rock.RockError, match="cannot label new rows"):
        rock.Rock(similarity="precomputed").fit(np.ones((4, 4))).predict(np.ones((4, 4)))


@pytest.mark.parametrize("similarity", ["precomputed", "l1", lambda p, q: 1])
def test_only_similarities_of_items_can_be_saved(similarity):
    with pytest.raises(rock.RockError, match="cannot be saved"):
        rock.Rock(similarity=similarity).fit(np.ones((4, 4))).rule_.check_storable()


def test_an_experts_table_is_saved_with_the_rule():
    model = rock.Rock(theta=0.6, similarity={"A": ALIKE}).fit(TABLE)
    restored = saved_again(model.rule_)
    assert restored.similarity.tables["A"].equals(ALIKE)
    assert np.array_equal(restored.label(TABLE), model.predict(TABLE))


def changed(row, column, value):
    table = ALIKE.astype(object)
    table.loc[row, column] = value
    return {"A": table}


@pytest.mark.parametrize(
    ("similarity", "data", "message"),
    [
        ("cosine", TABLE, "similarity must be one of 'jaccard'"),
        (np.eye(9), TABLE, "similarity must be one of"),
        ("l1", TABLE, "row 1 of column 'A' holds x"),
        ("l2", np.array([[1, 2], [np.nan, 3]]), "row 2 of column '0' holds nan"),
        ("l1", [{1}, {2}], "needs a table of numbers"),
        ("l1", pd.DataFrame(index=range(3)), "needs a table of numbers"),
        ("l1", pd.DataFrame([[1, 2], [3, 4]], columns=["x", "x"]), "'x' occurs more than once"),
        ("precomputed", np.ones((2, 3)), r"square .* shape \(2, 3\)"),
        ("precomputed", np.array([[1, 0.2], [0.3, 1]]), "not symmetric: row '0', column '1' holds 0.2"),
        ("precomputed", np.array([[1, 2], [2, 1]]), "from 0 to 1, but row '0', column '1' holds 2"),
        (lambda p, q: 1.5, TABLE, "gave 1.5"),
        (lambda p, q: None, TABLE, "gave None"),
        (lambda p, q: 1, "rows.csv", "To open a file, use rock.read"),
        (lambda p, q: 1, None, "not NoneType"),
        ({}, TABLE, "no expert's table"),
        ({"C": ALIKE}, TABLE, "'C', which is not a column"),
        ({"B": ALIKE}, TABLE, "Spell them as the data does"),
        ({"A": ALIKE}, TABLE.replace({"y": "Y", "z": "Z"}), "such as 'Y'. Spell them as the data does"),
        ({"A": 3}, TABLE, "must be a DataFrame"),
        ({"A": ALIKE.drop("z")}, TABLE, "not square: 'z'"),
        ({"A": ALIKE.rename(index={"z": "y"})}, TABLE, "lists 'y' twice"),
        (changed("x", "y", 0.4), TABLE, "not symmetric: row 'x', column 'y' holds 0.4"),
        (changed("y", "z", -1), TABLE, "from 0 to 1, but row 'y', column 'z' holds -1"),
        (changed("y", "z", "high"), TABLE, "row 'y', column 'z' holds high"),
        (changed("y", "y", 0.9), TABLE, "must hold 1 in row 'y', column 'y'"),
    ],
)
def test_refusals_name_the_cause(similarity, data, message):
    with pytest.raises(rock.RockError, match=message):
        rock.Rock(similarity=similarity).fit(data)


@pytest.mark.parametrize(
    "content",
    [
        b"A,x,y,z\nx,1,0.5,0\ny,0.5,1,0.1\nz,0,0.1,1\n",
        b"\xef\xbb\xbfA;x;y;z\r\nx;1;0,5;0\r\ny;0,5;1;0,1\r\nz;0;0,1;1\r\n",
        b"A, x, y, z\nx, 1, .5, 0\ny, .5, 1, .1\nz, 0, .1, 1",
        "A\tx\ty\tz\nx\t1\t0.5\t0\ny\t0.5\t1\t0.1\nz\t0\t0.1\t1\n".encode("utf-16"),
        b"B,p,q,\np,1,0,\nq,0,1,\n,,,\nA,x,y,z\nx,1,0.5,0\ny,0.5,1,0.1\nz,0,0.1,1\n",
    ],
)
def test_an_experts_file_as_people_save_it(content):
    tables = choose_similarity(read_expert_tables(content, name="expert.csv"), TABLE).tables
    assert tables["A"].equals(ALIKE)


def test_an_experts_workbook(tmp_path):
    ALIKE.rename_axis("A").to_excel(tmp_path / "expert.xlsx")
    assert choose_similarity(read_expert_tables(tmp_path / "expert.xlsx"), TABLE).tables["A"].equals(ALIKE)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b",,\n,,\n", "empty|no expert's table"),
        (b",x,y\nx,1,0\ny,0,1\n", "top left corner"),
        (b"A,x,y\nx,1\ny,0,1\n", "row 'x' has 1 cell"),
        (b"A,x,y\nx,1,0\n", "not square: 'y'"),
        (b"A,x,y\nx,1,0\ny,0,1\nz,0,0\n", "not square"),
        (b"A,x,y\nx,1,0\ny,,1\n", "row 'y', column 'x' is empty"),
    ],
)
def test_a_faulty_experts_file_is_refused(content, message):
    with pytest.raises(rock.RockError, match=message):
        rock.Rock(similarity=read_expert_tables(content, name="expert.csv")).fit(TABLE)
