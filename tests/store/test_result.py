"""What a study holds of a clustering."""

import json

import numpy as np
import pytest

import rock
from rock._solution.stored import restored_solution, stored_solution


@pytest.fixture(scope="module")
def zoo():
    return rock.datasets.load("zoo")


def stored(run):
    return json.loads(json.dumps(stored_solution(run.solution), allow_nan=False))


@pytest.mark.parametrize(
    ("method", "parameters"),
    [
        ("auto", {}),
        ("rock", {"theta": 0.7, "sample_size": 60}),
        ("rock", {"theta": 0.7, "refine": True}),
        ("rock", {"theta": 1.0, "sample_size": 4}),
        ("ward", {"sample_size": 60}),
    ],
)
def test_the_merge_history_comes_back_without_clustering(zoo, method, parameters):
    run = rock.cluster(zoo, method, n_clusters=4, **parameters)
    old, new = run.solution.clustering, restored_solution(zoo, stored(run), run.labels).clustering
    np.testing.assert_equal(vars(new.merges.history), vars(old.merges.history))
    np.testing.assert_equal(
        (new.sample, new.merges.rows, new.merges.labels), (old.sample, old.merges.rows, old.merges.labels)
    )
    assert (new.parameters, new.warnings, new.weighted) == (old.parameters, old.warnings, old.weighted)
    np.testing.assert_equal(new.rule.label(zoo), old.rule.label(zoo))


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        (("sample",), [0, 500], "sample"),
        (("merges", "state"), 500, "cut"),
        (("merges", "rows"), [0], "rows"),
        (("merges", "history", "scores"), [], "shape"),
        (("merges", "history", "dropped"), [500], "names a row"),
        (("merges", "history", "pairs", 1, 0), 0, "lower and a higher"),
    ],
)
def test_steps_that_do_not_fit_the_rows_are_refused(zoo, path, value, cause):
    run = rock.cluster(zoo, "rock", theta=0.7, n_clusters=4)
    plain = stored(run)
    holder = plain["steps"]
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    with pytest.raises(rock.RockError, match=f"damaged: .*{cause}"):
        restored_solution(zoo, plain, run.labels)
