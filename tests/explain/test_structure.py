import numpy as np
import pytest

import rock
from rock._analysis.links import graph, link_matrix
from rock._analysis.reasons import reasons
from rock._analysis.row_map import correspondence, row_map
from rock._analysis.tree import has_history, merge_curve, truncated_tree
from rock._plots import structure
from tests.explain.runs import KINDS, bundled, of_kind, run_of, shop, votes


def plain_neighbours(run, hundredths):
    cells = run.dataset.items.matrix.toarray().astype(int)
    shared, sizes = cells @ cells.T, cells.sum(axis=1)
    near = (100 * shared >= hundredths * (sizes[:, None] + sizes - shared)) & (shared > 0)
    np.fill_diagonal(near, False)
    return near.astype(float)


@pytest.mark.parametrize("kind", ["paper", "sampled", "refined", "k-means"])
def test_neighbours_and_links_equal_a_plain_count(kind):
    run = of_kind(kind)
    pooled = np.isin(np.arange(len(run.labels)), run.estimator.sample_indices_)
    near = plain_neighbours(run, round(100 * graph(run.solution).theta)) * pooled
    links = near @ near.T
    np.fill_diagonal(links, 0)
    groups = np.eye(run.n_clusters + 1)[run.labels] * pooled[:, None]
    for row in range(0, len(run.labels), 9):
        np.testing.assert_array_equal(
            graph(run.solution).ties_of(row), [near[row] @ groups, links[row] @ groups]
        )
    matrix = link_matrix(run.solution)
    np.testing.assert_array_equal(matrix.links, links[np.ix_(matrix.rows, matrix.rows)])
    assert (np.diff(run.labels[matrix.rows] % (run.n_clusters + 1)) >= 0).all()
    assert ("stand-in" in matrix.note) == (kind == "k-means")


def test_each_outlier_is_given_its_true_cause():
    run = of_kind("paper")
    near = plain_neighbours(run, 73)
    links = (near @ near).sum(axis=1) - near.sum(axis=1)
    causes = set()
    for row in np.flatnonzero(run.labels < 0):
        cause = "holds no items" if not run.dataset.items.sizes[row] else "has no neighbour"
        if near[row].any():
            cause = "a cluster needs 5 rows" if links[row] else "has no link"
        assert cause in reasons(run.solution, row).sentences[0]
        causes.add(cause)
    assert len(causes) == 4


def test_a_row_that_is_a_cluster_of_its_own_is_not_said_to_have_merged():
    assert reasons(shop(min_cluster_size=1).solution, 9).sentences[0].startswith("It was never merged")


def test_the_outlier_step_is_named_as_a_cause():
    run = of_kind("centroid")
    row = run.estimator.history_rows_[run.estimator.history_.dropped[0]]
    assert "alone at the outlier step" in reasons(run.solution, row).sentences[0]


@pytest.mark.parametrize(("kind", "measure"), [("refined", "Log-likelihood"), ("sampled", "Score")])
def test_rows_that_a_rule_labelled_are_explained_by_that_rule(kind, measure):
    run = of_kind(kind)
    unmerged = np.setdiff1d(np.flatnonzero(run.labels >= 0), run.estimator.history_rows_)
    for row in unmerged[::10]:
        found = reasons(run.solution, row)
        assert found.by_cluster[measure].idxmax() == run.labels[row]
        assert found.rival in (None, 1 - run.labels[row])
        assert "Merging put it" not in found.sentences[0]


def test_distances_are_those_to_the_average_rows():
    run = of_kind("k-means")
    cells = run.dataset.items.matrix.toarray()
    distances = [np.linalg.norm(cells[7] - cells[run.labels == number].mean(axis=0)) for number in range(3)]
    found = reasons(run.solution, 7)
    np.testing.assert_allclose(found.by_cluster["Distance"].sort_index(), distances)
    assert [found.cluster, found.rival] == np.argsort(distances)[:2].tolist()


@pytest.mark.parametrize("kind", KINDS)
def test_any_run_can_be_explained(kind):
    run = of_kind(kind)
    for number in np.unique(run.labels)[:3]:
        found = reasons(run.solution, int(np.argmax(run.labels == number)))
        assert ("an outlier because" if number < 0 else f"Cluster {number}") in found.sentences[0]
        assert found.rival != number
    assert np.isfinite(row_map(run.solution).spread_out()).all()
    assert (
        structure.link_map(link_matrix(run.solution)).data[0].z.shape[0]
        == len(link_matrix(run.solution).rows)
        > 0
    )
    assert has_history(run.solution) == (kind not in ("k-means", "projected"))
    if has_history(run.solution):
        assert (
            structure.merge_scores(merge_curve(run.solution)).layout.shapes[0].x0
            == merge_curve(run.solution).cut
        )


def below(branch, cut):
    return [branch] if branch.level < cut else [each for part in branch.parts for each in below(part, cut)]


@pytest.mark.parametrize("method", ["rock", "centroid", "ward", "single"])
def test_the_cut_of_the_tree_gives_the_clusters(method):
    settings = {"theta": 0.5, "goodness": "balanced"} if method == "rock" else {}
    run = run_of(bundled("zoo"), method, n_clusters=5, min_cluster_size=3, **settings)
    tree = truncated_tree(run.solution)
    branches = [branch for root in tree.roots for branch in below(root, tree.cut) if branch.cluster >= 0]
    assert sorted(branch.cluster for branch in branches) == list(range(run.n_clusters))
    assert all(leaf.cluster == branch.cluster for branch in branches for leaf in branch.leaves())
    assert structure.dendrogram(tree).layout.shapes[0].x0 == tree.cut


def test_a_small_tree_is_whole():
    tree = truncated_tree(shop().solution)
    assert [(root.rows, root.cluster, len(root.leaves())) for root in tree.roots] == [(5, 0, 5), (4, 1, 4)]
    curve = merge_curve(shop().solution)
    assert (curve.scores.index.tolist(), curve.cut) == ([9, 8, 7, 6, 5, 4, 3], 3)


def test_trees_stay_small_and_say_what_they_leave_out():
    assert len(truncated_tree(of_kind("identical rows").solution).roots[0].leaves()) <= 17
    assert "before refinement" in truncated_tree(of_kind("refined").solution).note
    assert "no tree to draw" in truncated_tree(of_kind("no clusters").solution).note
    assert "not drawn" in truncated_tree(votes(theta=0.95, min_cluster_size=1).solution).note
    deep = truncated_tree(run_of(bundled("votes"), "ward", n_clusters=200, min_cluster_size=1).solution)
    assert deep.cut is None
    assert len(structure.dendrogram(deep).layout.yaxis.ticktext) == 111


def test_correspondence_analysis_keeps_chi_squared_distances():
    cells = np.array([[1, 0, 0], [1, 1, 0], [0, 1, 1], [1, 1, 1], [0, 0, 1], [1, 0, 0]], float)
    places, kept = correspondence(cells)
    scaled = cells / cells.sum(axis=1, keepdims=True) / np.sqrt(cells.sum(axis=0) / cells.sum())
    distances = [np.linalg.norm(points[:, None] - points, axis=2) for points in (places, scaled)]
    np.testing.assert_allclose(*distances, atol=1e-9)
    assert kept.sum() == pytest.approx(1)


def test_a_few_lone_items_do_not_take_the_map():
    baskets, classes = rock.datasets.make_baskets(
        400, 2, cluster_items=8, basket_size=4, overlap=0.1, outliers=0
    )
    text = "".join(",".join(map(str, basket)) + "\n" for basket in baskets) + "film\n" * 5 + "soap\n" * 5
    run = run_of(rock.read(text.encode(), layout="baskets", header=False), "kmeans", n_clusters=2)
    assert abs(np.corrcoef(row_map(run.solution).places[:400, 0], classes)[0, 1]) > 0.9


def test_dots_carry_their_rows_and_names_stay_text():
    run = of_kind("paper")
    figure = structure.map_of_rows(
        run.solution, row_map(run.solution), ["<b>%{x}", "b"], by_class=False, named=True
    )
    assert figure.data[0].name == "&lt;b&gt;&#37;{x}"
    picked = structure.selected_rows([{"customdata": row} for row in figure.data[1].customdata])
    np.testing.assert_array_equal(picked, np.flatnonzero(run.labels == 1))
    by_class = structure.map_of_rows(
        run.solution, row_map(run.solution), ["a", "b"], by_class=True, named=False
    )
    assert [(dots.name, len(dots.x)) for dots in by_class.data] == [("democrat", 267), ("republican", 168)]
