"""Correlated scores, level or pattern, and the probabilities of both."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn.metrics import adjusted_rand_score

import rock
from benchmarks import planted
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
