import numpy as np
import pandas as pd
import pytest

from rock._kernels.projected_trials import box_sizes, draw_trials
from rock._projected.doc import _masks, log_quality, plan
from rock.projected import Doc, FastDoc
from tests.projected.tables import repeated


def test_trial_counts():
    drawn, pivots, trials = plan(20, 0.1, 0.25)
    assert (drawn, pivots) == (6, 20)
    assert trials == pytest.approx(8.87e7, rel=1e-3)
    assert plan(500, 0.1, 0.499).trials == np.inf


def test_fewer_rows_on_more_attributes_can_win():
    np.testing.assert_allclose(
        np.exp(log_quality(np.array([100, 300]), np.array([3, 2]), 0.25)), [6400, 4800]
    )


@pytest.mark.parametrize("d", [3, 63, 64, 65, 130])
def test_box_sizes_match_a_plain_count(d):
    near = np.random.default_rng(d).random((d, 50)) < 0.98
    masks = _masks(near)
    expected = [near[near[:, row]].all(axis=0).sum() for row in range(50)]
    assert list(box_sizes(np.ascontiguousarray(masks.T), masks)) == expected


def test_trials_draw_rows_evenly_and_keep_what_they_share():
    near = np.zeros((70, 3), bool)
    near[[0, 1, 69], 0] = near[[1, 69], 1] = near[5, 2] = True
    masks = _masks(near)
    kept = draw_trials(masks, 2, 9000, np.uint64(1), -1)
    # Of the nine pairs of rows, one gives the first row's set, three the second's and one the third's.
    counts = [(kept == mask).all(axis=1).sum() for mask in masks]
    assert counts == pytest.approx([1000, 3000, 1000], rel=0.1)
    assert sum(counts) == len(kept)
    assert (draw_trials(masks, 2, 9000, np.uint64(1), 2) == masks[:1]).all()
    assert not len(draw_trials(masks, 2, 9000, np.uint64(1), 3))


@pytest.mark.parametrize("method", [Doc, FastDoc])
def test_boxes_are_in_the_original_units_and_missing_cells_are_in_none(method):
    data = repeated("xc", ((100.0, "a"), 30), ((300.0, "b"), 20), ((np.nan, "a"), 1))
    fitted = method(w=0.1).fit(data)
    assert list(fitted.labels_) == [0] * 30 + [1] * 20 + [-1]
    assert fitted.boxes_.to_numpy().tolist() == [
        [0, "x", 80, 120],
        [0, "c", "a", "a"],
        [1, "x", 280, 320],
        [1, "c", "b", "b"],
    ]


def test_a_value_on_the_edge_is_inside():
    assert set(Doc(w=0.3, alpha=1, scale=None).fit_predict(pd.DataFrame({"x": [0.1, 0.4] * 5}))) == {0}


def test_fastdoc_stops_at_d0_attributes():
    data = pd.DataFrame(np.random.default_rng(0).choice(["a", "b"], (300, 12), p=[0.8, 0.2]))
    widths = [len(FastDoc(1, d0=d0).fit(data).selected_attributes_[0]) for d0 in (1, None)]
    assert widths[0] < widths[1]
