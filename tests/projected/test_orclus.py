import numpy as np
import pandas as pd
import pytest

from rock import RockError, RockWarning
from rock._projected.orclus import Moments
from rock.projected import Orclus, error_rate
from tests.projected.tables import review_set


def test_crossing_lines_are_told_apart():
    rng = np.random.default_rng(0)
    along, slopes = rng.uniform(-1, 1, 400), np.repeat([1, -1], 200)
    points = np.column_stack([along, slopes * along]) + rng.normal(0, 0.01, (400, 2))
    orclus = Orclus(2, n_dims=1).fit(points)
    assert error_rate(slopes > 0, orclus.labels_) <= 5
    cosines = np.abs(orclus.components_[:, :, 0] @ np.array([[1, -1], [1, 1]]) / np.sqrt(2))
    assert (cosines.max(axis=0) > 0.99).all()
    assert 0 < orclus.sparsity_ < 0.01


def test_a_unions_covariance_is_that_of_its_rows():
    points, groups = np.random.default_rng(0).random((30, 4)), np.repeat([0, 1, 2], [1, 9, 20])
    unions = Moments.of(points, groups).unions(1, np.array([0, 2]))
    for covariance, rows in zip(unions.covariances, (points[:10], points[1:]), strict=True):
        np.testing.assert_allclose(covariance, np.cov(rows.T, bias=True))


def test_outliers_are_farther_from_their_centre_than_another_centre_is():
    table = review_set("Num2")[0]
    orclus = Orclus(5, n_init=1, k0=10, outliers=True, scale=None).fit(table)
    centres = orclus.centres_.to_numpy()
    pairs = list(zip(centres, orclus.components_, strict=True))
    distances = np.array([np.linalg.norm((table - centre) @ basis, axis=1) for centre, basis in pairs])
    radii = np.array(
        [np.sort(np.linalg.norm((centres - centre) @ basis, axis=1))[1] for centre, basis in pairs]
    )
    beyond = distances.min(axis=0) > radii[distances.argmin(axis=0)]
    assert beyond.any()
    assert (beyond == (orclus.labels_ == -1)).all()


def test_categories_are_refused_by_name():
    with pytest.raises(RockError, match=r"categorical: colour\. Leave them out"):
        Orclus(2).fit(pd.DataFrame({"size": [1, 2, 3], "colour": list("aba")}))


def test_missing_cells_are_filled_and_counted():
    with pytest.warns(RockWarning, match="1 missing"):
        labels = Orclus(2).fit_predict(np.array([[0, 0], [1, np.nan], [5, 5], [6, 4.0]]))
    assert (labels >= 0).all()


def test_too_little_memory_is_a_refusal(monkeypatch):
    monkeypatch.setattr("rock._projected.orclus.usable_bytes", lambda: 1000)
    with pytest.raises(RockError, match=r"Lower “Starting centres” .k0."):
        Orclus(5).fit(review_set("Num1")[0])
