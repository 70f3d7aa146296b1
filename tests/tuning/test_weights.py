import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import rock
from benchmarks import planted
from rock.datasets import make_baskets, make_table

KINDS = {
    "scales": lambda: planted.survey(200, separation=0.4)[0],
    "categories": lambda: make_table(200, 3, n_attributes=14, noise=0.6)[0],
    "baskets": lambda: pd.Series(make_baskets(200, 3, basket_size=4, overlap=0.7)[0]),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("whole", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_the_scale_of_the_weights_changes_nothing(kind, whole):
    data, rng = KINDS[kind](), np.random.default_rng(1)
    weights = rng.integers(1, 4, 200) if whole else rng.lognormal(0, 0.5, 200)
    small, large = (rock.AutoRock().fit(data, sample_weight=weights * scale) for scale in (0.003, 1700))
    assert small.labels_.tolist() == large.labels_.tolist()


def test_weights_decide_which_groups_matter():
    table, classes = make_table(300, 3, size_ratio=1, outliers=0)
    for light in range(3):
        labels = rock.AutoRock(2).fit_predict(table, sample_weight=np.where(classes == light, 0.02, 1.3))
        assert adjusted_rand_score(classes[classes != light], labels[classes != light]) > 0.95


def test_probabilities_agree_with_the_labels():
    baskets, classes = make_baskets(600, 3)
    model = rock.AutoRock(3).fit(baskets)
    table, clustered = model.predict_proba(baskets), model.labels_ >= 0
    assert table.shape == (600, 3)
    assert (clustered == (classes >= 0)).all()
    assert table.sum(axis=1) == pytest.approx(clustered.astype(float))
    assert (table.argmax(axis=1) == model.labels_)[clustered].all()


def test_probabilities_are_calibrated():
    table, groups, _ = planted.survey(1500, 2, separation=0.2, seed=3)
    model = rock.AutoRock(2).fit(table)
    right = max((model.labels_ == groups).mean(), (model.labels_ != groups).mean())
    assert 0.6 < right < 0.95
    assert model.predict_proba(table).max(axis=1).mean() == pytest.approx(right, abs=0.05)


def test_only_refined_results_have_probabilities():
    assert not hasattr(rock.Rock(), "predict_proba")
    with pytest.raises(rock.RockError, match="refine=True"):
        rock.Rock().predict_proba([{1}])
