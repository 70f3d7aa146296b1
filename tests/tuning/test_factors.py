"""Correlated scores, level or pattern, and the probabilities of both."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import rock
from benchmarks import planted
from rock._analysis.reasons import reasons
from rock._cli import main


def as_read(table):
    return rock.read(table.to_csv(index=False).encode())


def with_gaps(table, share=0.15):
    return table.mask(np.random.default_rng(0).random(table.shape) < share)


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_numbers_that_grow_together_are_not_sliced(seed):
    table, groups = planted.shapes(500, seed)
    auto = rock.AutoRock().fit(table)
    assert (auto.n_clusters_, auto.best_params_["factors"] > 0) == (3, True)
    assert adjusted_rand_score(groups, auto.labels_) > 0.9
    assert adjusted_rand_score(groups, rock.AutoRock(3, factors=0).fit_predict(table)) < 0.5
    assert rock.Rock(**auto.best_params_).fit_predict(table).tolist() == auto.labels_.tolist()


def test_skipped_answers_are_integrated_out():
    table = planted.shapes(300, 0)[0]
    model, rows = rock.LatentClass(3, factors=2).fit(table), with_gaps(table[:30], 0.3)
    rule = model.rule_
    covariance = rule.loadings @ rule.loadings.T + np.diag(rule.uniquenesses)
    for scores, found in zip(
        rule.scoring.values(model._new_points(rows)), model.predict_proba(rows), strict=True
    ):
        known = np.isfinite(scores)
        densities = multivariate_normal(scores[known], covariance[np.ix_(known, known)]).logpdf(
            rule.means[known].T
        )
        assert found[rule.numbers] == pytest.approx(softmax(densities + rule.offsets))


@pytest.mark.parametrize("shift", [-1.5, 0, 1.5])
def test_one_trait_with_a_floor_or_ceiling_is_sliced_by_level(shift):
    rng = np.random.default_rng(0)
    trait = rng.normal(size=600)
    auto = rock.AutoRock(3).fit(planted.rated(trait[:, None] + shift + rng.normal(0, 0.7, (600, 12))))
    assert (auto.best_params_["factors"], auto.best_params_["centre"]) == (0, False)
    assert pd.Series(trait).groupby(auto.labels_).transform("mean").var() > 0.6


def test_a_lean_does_not_hide_patterns_unless_asked():
    table, groups = planted.leaning(700, 1, 0)
    auto = rock.AutoRock().fit(table)
    assert (auto.n_clusters_, auto.best_params_["centre"]) == (3, True)
    assert adjusted_rand_score(groups, auto.labels_) > 0.75
    assert rock.Rock(**auto.best_params_).fit_predict(table).tolist() == auto.labels_.tolist()
    assert adjusted_rand_score(groups, rock.AutoRock(3, centre=False, factors=0).fit_predict(table)) < 0.3


def test_weak_patterns_under_a_strong_lean_are_found_as_by_centred_k_means():
    rng = np.random.default_rng(0)
    groups, patterns = (
        rng.integers(3, size=900),
        [rng.permutation(np.resize([-1, 0, 1], 18)) for _ in range(3)],
    )
    table = planted.rated(
        0.33 * np.array(patterns)[groups] + rng.normal(size=(900, 1)) + rng.normal(0, 0.7, (900, 18))
    )
    codes = table.apply(lambda column: column.cat.codes).to_numpy(float)
    theirs = KMeans(3, n_init=3, random_state=0).fit_predict(codes - codes.mean(axis=1, keepdims=True))
    ours = rock.AutoRock(3).fit_predict(table)
    assert adjusted_rand_score(groups, ours) > adjusted_rand_score(groups, theirs) - 0.05 > 0.2


def test_two_groups_are_found_beside_stronger_factors():
    rng = np.random.default_rng(0)
    groups, centres = rng.integers(2, size=1000), rng.normal(0, 0.5, (2, 30))
    factors = rng.normal(0, 0.6, (1000, 3))[:, np.arange(30) % 3]
    table = planted.rated(centres[groups] + factors + rng.normal(0, 0.7, (1000, 30)))
    assert adjusted_rand_score(groups, rock.AutoRock().fit_predict(table)) > 0.85


def test_groups_that_differ_in_level_keep_it():
    rng = np.random.default_rng(0)
    groups, centres = rng.integers(3, size=600), np.array([[-1.2] * 12, [1.2] * 12, [-1, 1] * 6])
    auto = rock.AutoRock(3).fit(planted.rated(centres[groups] + rng.normal(0, 0.8, (600, 12))))
    assert not auto.best_params_["centre"]
    assert adjusted_rand_score(groups, auto.labels_) > 0.95


@pytest.mark.parametrize(("n_themes", "questions", "seed"), [(6, 3, 0), (6, 5, 1), (9, 2, 2)])
def test_probabilities_of_new_rows_allow_for_near_synonyms(n_themes, questions, seed):
    table, groups = planted.themes(4500, n_themes, questions, seed)
    chances = rock.AutoRock(3).fit(table[:1500]).predict_proba(table[1500:])
    right = pd.crosstab(chances.argmax(axis=1), groups[1500:]).max(axis=1).sum() / 3000
    assert right < 0.95
    assert chances.max(axis=1).mean() == pytest.approx(right, abs=0.03)


def test_probabilities_of_baskets_allow_for_items_that_go_together():
    baskets, groups = planted.themed_baskets(4000, 5, 0)
    model = rock.AutoRock(3).fit(baskets[:1500])
    chances = model.predict_proba(baskets[1500:])
    right = pd.crosstab(chances.argmax(axis=1), groups[1500:]).max(axis=1).sum() / 2500
    assert model.rule_.temperature > 1
    assert chances.max(axis=1).mean() == pytest.approx(right, abs=0.03)


@pytest.fixture(scope="module")
def with_factors(tmp_path_factory):
    """A file with a category and skipped answers, and a result with factors on a sample of it."""
    table, groups = planted.shapes(700, 0)
    table = with_gaps(table, 0.03).assign(
        site=np.array(list("abc"))[(groups + (np.arange(700) % 3 == 0)) % 3]
    )
    table.to_csv(path := tmp_path_factory.mktemp("factors") / "rows.csv", index=False)
    run = rock.cluster(rock.read(path), n_clusters=3, sample_size=400)
    assert run.estimator.best_params_["factors"]
    return path, run


def test_a_typing_tool_follows_clusters_with_factors(with_factors):
    path, run = with_factors
    tool = run.typing_tool(path.with_name("tool.xlsx"))
    assert tool.agreement > 0.85
    assert (tool.predict(pd.read_csv(path)) == run.labels).mean() == pytest.approx(tool.agreement, abs=0.05)


def test_reasons_give_the_odds_of_the_model_with_factors(with_factors):
    run = with_factors[1]
    for row in np.argsort(run.probabilities.max(axis=1))[:8].tolist():
        found, (second, first) = reasons(run.solution, row), np.argsort(run.probabilities[row])[-2:]
        assert (found.cluster, found.rival) == (first, second)
        odds = run.probabilities[row, first] / run.probabilities[row, second]
        assert float(re.search(r"([\d.]+) times", found.sentences[0])[1]) == pytest.approx(odds, rel=0.06)


def test_a_straight_liner_is_told_why_it_is_an_outlier():
    table = planted.survey(200)[0]
    table.iloc[:12] = "Agree"
    assert "straight-liners" in reasons(rock.cluster(as_read(table), n_clusters=3).solution, 0).sentences[0]


def test_a_streamed_file_gets_the_same_clusters_with_factors(with_factors, tmp_path):
    (path, run), out, saved = with_factors, tmp_path / "out.csv", tmp_path / "model.json"
    options = ["--method", "auto", "-k", "3", "--sample-size", "400", "--stream", "--save", str(saved)]
    main(["cluster", str(path), *options, "-o", str(out)])
    assert adjusted_rand_score(run.labels, pd.read_csv(out)["cluster"]) == 1
    model = rock.load_model(saved)
    assert model.parameters["factors"]
    assert model.predict_proba(path) == pytest.approx(run.probabilities, abs=1e-6)


@pytest.mark.parametrize(
    ("table", "chosen"), [(planted.shapes(400, 0)[0], "factors"), (planted.leaning(600, 1, 0)[0], "centre")]
)
def test_a_saved_model_gives_the_same_labels_and_probabilities(table, chosen, tmp_path):
    with_gaps(table, 0.05).to_csv(rows := tmp_path / "rows.csv", index=False)
    run = rock.cluster(rock.read(rows), "auto", n_clusters=3)
    assert run.estimator.best_params_[chosen]
    rock.save_model(run, saved := tmp_path / "model.json")
    model = rock.load_model(saved)
    assert model.predict(rows).tolist() == run.labels.tolist()
    assert model.predict_proba(rows) == pytest.approx(run.probabilities)
    assert model.predict_proba(pd.read_csv(rows)[:1]) == pytest.approx(run.probabilities[:1])
    main(["label", str(saved), str(rows), "-o", str(tmp_path / "out.csv"), "--probabilities", "--stream"])
    written = pd.read_csv(tmp_path / "out.csv").filter(like="probability").to_numpy()
    assert written == pytest.approx(run.probabilities, abs=1e-4)


def test_a_model_without_refinement_has_no_probabilities(tmp_path):
    table = planted.survey(100)[0]
    rock.save_model(rock.cluster(as_read(table), "ward"), tmp_path / "model.json")
    with pytest.raises(rock.RockError, match="no probabilities"):
        rock.load_model(tmp_path / "model.json").predict_proba(table)
