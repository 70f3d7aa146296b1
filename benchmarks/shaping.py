"""A merge, a split and a switch between solutions, each beside a new k, as the dashboard does them."""

import time
from collections.abc import Callable
from statistics import median

import numpy as np
import pandas as pd

import rock
from benchmarks.harness import Figure, share_of
from rock._analysis.describing import describe
from rock._solution import edits
from rock._solution.solution import Solution
from rock._study import actions
from rock._study.address import new_study
from rock._study.cache import Cache
from rock._study.session import Session
from rock._study.study import ROCK, Source

_ROWS, _QUESTIONS, _GROUPS = 5000, 30, 6


def _survey() -> bytes:
    rng = np.random.default_rng(0)
    means = rng.normal(3, 0.6, (_GROUPS, _QUESTIONS))[rng.integers(_GROUPS, size=_ROWS)]
    answers = np.clip(rng.normal(means).round(), 1, 5).astype(int)
    return pd.DataFrame(answers).add_prefix("q").to_csv(index=False).encode()


def measure() -> list[Figure]:
    cache = Cache()
    session = Session(new_study(cache.read(Source("survey.csv", _survey()), rock.Settings())), cache)

    def shown() -> Solution:
        return cache.edited(session.study, cache.solution(session.study, session.study.request(ROCK)))

    def seconds(action: Callable[..., object], *arguments: object) -> float:
        """Until every cluster is described, and the study is ready to be saved."""
        start = time.process_time()
        session.apply("", action, *arguments)  # type: ignore[arg-type]
        for number in range(shown().n_clusters):
            describe(shown(), number)
        session.packed()
        return time.process_time() - start

    seconds(actions.set_k, ROCK, 2)
    new_k, merge, split = [], [], []
    for k in range(3, 8):
        new_k.append(seconds(actions.set_k, ROCK, k))
        split.append(seconds(actions.edit, shown(), edits.split, 0))
        merge.append(seconds(actions.edit, shown(), edits.merge, [1, 2]))
        session.apply("", actions.keep, shown())
    switch = [seconds(actions.reopen, kept_id) for kept_id in list(session.study.kept)]
    timed = {
        "A merge": merge,
        "A split of the largest cluster": split,
        "A switch to a pinned solution": switch,
    }
    return [
        share_of(f"{work}, on {_ROWS:,} rows", median(times), "a new k", median(new_k))
        for work, times in timed.items()
    ]
