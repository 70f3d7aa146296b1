"""Automatic settings for every k, beside k-means and StepMix, in processor time."""

import time
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

import rock
from benchmarks import peers
from benchmarks.harness import RETAIL, Figure, faster_than, share_of

_TYPED = RETAIL.parents[1] / "typed"
_SETS = ("anes-traits", "sweden-candidates", "pisa-reading", "classic3")
_COUNTS = range(2, 11)
_SURVEY = 600, 70
_K_MEANS = "k-means with ten starts"


def processor_time(work: Callable[..., object], *arguments: object) -> float:
    """On one BLAS or OpenMP thread: further ones spin as they wait, and that would count against a peer."""
    with threadpool_limits(1):
        start = time.process_time()
        work(*arguments)
        return time.process_time() - start


def every_k(data: rock.Dataset) -> None:
    """The suggested k comes with them."""
    model = rock.AutoRock().fit(data)
    for k in _COUNTS:
        model.recut(k)


def table_by_k(data: rock.Dataset) -> None:
    rock.sweep(data, "auto", _COUNTS)


def one_hot(data: rock.Dataset) -> np.ndarray:
    return data.items.matrix.astype(np.float32).toarray()


def reduced(data: rock.Dataset) -> np.ndarray:
    return peers.Typed.of(data).points()


def k_means_at_every_k(points_of: Callable[[rock.Dataset], np.ndarray], data: rock.Dataset) -> None:
    points = points_of(data)
    for k in _COUNTS:
        KMeans(k, n_init=10, random_state=0).fit(points)


def long_baskets() -> sparse.csr_array:
    """5,000 baskets of about 1,000 items from 20,000, in five groups."""
    rng = np.random.default_rng(0)
    groups, chances = rng.integers(5, size=5000), 1000 * rng.dirichlet(np.full(20_000, 0.5), 5)
    parts = (rng.random((500, 20_000), np.float32) < chances[some] for some in np.split(groups, 10))
    return sparse.vstack([sparse.csr_array(part) for part in parts], format="csr")


def measure() -> list[Figure]:
    rock.AutoRock().fit(rock.datasets.load("zoo"))  # Loads the kernels.
    baskets = long_baskets()
    ours = processor_time(rock.AutoRock(5).fit, baskets)
    theirs = processor_time(KMeans(5, n_init=10, random_state=0).fit, baskets.astype(float))
    work = "k 5, on 5,000 baskets of 1,000 items"
    return [*_on_typed_sets(), faster_than(work, ours, f"{_K_MEANS}, on a sparse matrix", theirs)]


def _on_typed_sets() -> Iterator[Figure]:
    if not _TYPED.exists():
        yield Figure("Every k from 2 to 10", "skipped: the sets are not in the folder that ROCK_DATA names")
        return
    sets = {name: rock.read(_TYPED / f"{name}.csv", class_column="class") for name in _SETS}

    pairs = {name: _in_turns(every_k, data) for name, data in sets.items()}
    ours, work = (
        {name: pair[0] for name, pair in pairs.items()},
        f"Every k from 2 to 10, on {', '.join(_SETS)}",
    )
    theirs = sum(processor_time(k_means_at_every_k, one_hot, data) for data in sets.values())
    yield faster_than(work, sum(ours.values()), f"{_K_MEANS}, on a dense 0/1 column for each value", theirs)
    theirs, form = sum(pair[1] for pair in pairs.values()), "scores, and 100 singular vectors of the words"
    yield faster_than("The same", sum(ours.values()), f"{_K_MEANS}, on {form}", theirs)
    survey = "sweden-candidates"
    theirs = sum(processor_time(peers.stepmix, peers.Typed.of(sets[survey]), k) for k in _COUNTS)
    yield faster_than(f"The same, on {survey} alone", ours[survey], "StepMix with three starts", theirs)
    with_stability, theirs = _in_turns(table_by_k, _some_answers("pisa-reading"))
    work = f"The table by k with stability, on {_SURVEY[0]} people and {_SURVEY[1]} questions of pisa-reading"
    yield faster_than(work, with_stability, f"{_K_MEANS}, on scores, without stability", theirs)
    left_open = sum(processor_time(rock.AutoRock().fit, data) for data in sets.values())
    table = sum(processor_time(table_by_k, data) for data in sets.values())
    yield share_of("k left open, on the four sets", left_open, "the table by k with stability", table)


def _in_turns(work: Callable[[rock.Dataset], None], data: rock.Dataset) -> list[float]:
    """The best times of ours and of k-means. Taking turns, both meet the same spells of a shared machine."""
    turns = [
        (processor_time(work, data), processor_time(k_means_at_every_k, reduced, data)) for _ in range(5)
    ]
    return [min(times) for times in zip(*turns, strict=True)]


def _some_answers(name: str) -> rock.Dataset:
    table = pd.read_csv(_TYPED / f"{name}.csv", dtype=str, keep_default_na=False).drop(columns="class")
    return rock.read(
        table.sample(_SURVEY[0], random_state=0).iloc[:, : _SURVEY[1]].to_csv(index=False).encode()
    )
