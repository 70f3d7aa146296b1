import numpy as np
import pytest

import rock
from benchmarks import planted
from rock._cluster.choosing_k import Gain, suggest


def suggested(steps, entropy=0.0, n_rows=1000):
    """`steps` are what the second, third ... cluster adds to the fit. Further ones add nothing."""
    fits = np.cumsum([*steps, *[0] * 30])
    return suggest(lambda counts: [Gain(fits[k - 2], entropy) for k in counts], n_rows)


@pytest.mark.parametrize(
    ("steps", "k", "reason"),
    [
        ([3, 2, 1], 4, "diminishing returns"),
        (3 * 0.3 ** np.arange(20), 3, "diminishing returns"),
        ([10, 0.5, 0.5], 4, "last clear group"),
        ([10, 0, 0, 0, 0, 0.3], 2, "diminishing returns"),
        (1 / np.arange(1, 26), 26, "last clear group"),
        (1.1 ** np.arange(40), 30, "most tried"),
        ([], 2, "no clear clusters"),
    ],
)
def test_the_rule_on_known_curves(steps, k, reason):
    suggestion = suggested(steps)
    assert (suggestion.k, suggestion.reason) == (k, reason)
    assert str(k) in suggestion.sentence


def test_few_rows_and_much_entropy_keep_the_search_short():
    assert list(suggested([1] * 20, n_rows=22).gains) == [2, 3, 4]
    assert max(suggested(1 / np.arange(1, 30), entropy=0.2).gains) < 15


@pytest.mark.slow
@pytest.mark.parametrize("make", [planted.one_off_baskets, planted.zipf_baskets])
@pytest.mark.parametrize("k", [3, 6])
def test_rare_items_do_not_hold_k_down(make, k):
    assert rock.AutoRock().fit(make(1000, k, 0)[0]).n_clusters_ == k


def test_the_suggestion_is_the_same_from_any_k_and_is_used():
    table, _, _ = planted.survey(400, 4)
    unaided, told = rock.AutoRock().fit(table), rock.AutoRock(7).fit(table)
    assert unaided.n_clusters_ == told.recut(None).n_clusters_ == 4
    assert unaided.recut(7).labels_.tolist() == told.labels_.tolist()


def test_tiny_clusters_earn_nothing_but_do_not_bar_later_groups():
    fits, tiny = [1, 2, 2.5, 3, 3.5, 4, 4.5, 5, 5.5, 6], [0, 0, 1, 2, 3, 4, 5, 6, 7, 8]
    assert suggest(lambda counts: [Gain(fits[k - 2], 0.2, tiny[k - 2]) for k in counts], 1000).k == 3
    fits = [1, 1.5, 2.5, 3.5, *[3.5] * 9]
    assert suggest(lambda counts: [Gain(fits[k - 2], 0.2, int(k > 2)) for k in counts], 1000).k == 5


def test_the_search_ends_early_only_once_the_fit_has_peaked():
    assert max(suggested([3, 2]).gains) == 6
    assert max(suggested([3, 2, *[0.05] * 20], entropy=0.2).gains) == 10
