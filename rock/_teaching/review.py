"""The accuracy comparison of the review by Yip, Cheung and Ng (its Table 4), run again."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from rock._base.checks import check_integer
from rock._base.progress import part_of
from rock._projected.simulation import REVIEW_SETS, error_rate, make_projected, outlier_rate
from rock._solution.methods import METHODS

RUNS = 20
BEST, MEAN = "best score", "mean"
CAVEAT = (
    "The review does not say how its sets were generated, and ours are easier. "
    "Lower errors here do not show that these methods beat the published ones."
)

K, FASTDOC_K = 5, 20
# Error % / outlier % by set: the run with the best internal score, then the mean of the runs.
_PUBLISHED = {
    "HARP": {
        "Cat1": [(0.0, 5.0)],
        "Mix1": [(0.4, 6.8)],
        "Num1": [(0.8, 5.0)],
        "Cat2": [(4.0, 8.4)],
        "Mix2": [(11.4, 4.4)],
        "Num2": [(18.8, 4.4)],
    },
    "PROCLUS, classic": {
        "Cat1": [(3.6, 1.4), (6.7, 3.7)],
        "Mix1": [(2.2, 17.0), (6.8, 10.1)],
        "Num1": [(1.8, 21.4), (7.2, 8.3)],
        "Cat2": [(11.0, 31.0), (25.0, 14.4)],
        "Mix2": [(16.6, 62.2), (25.4, 32.8)],
        "Num2": [(11.6, 50.8), (18.7, 20.7)],
    },
    "Traditional baseline": {
        "Cat1": [(2.6, 26.4), (5.8, 5.3)],
        "Mix1": [(11.6, 11.2), (7.9, 4.6)],
        "Num1": [(4.4, 32.0), (5.9, 9.2)],
        "Cat2": [(17.8, 23.8), (28.5, 5.4)],
        "Mix2": [(17.6, 38.6), (24.1, 11.6)],
        "Num2": [(11.6, 28.0), (23.3, 10.9)],
    },
    "ORCLUS, classic": {"Num1": [(0.4, 23.8), (2.31, 8.15)], "Num2": [(50.8, 0.0), (57.2, 0.0)]},
    "FastDOC": {"Num1": [(0.4, 7.4), (0.04, 8.3)], "Num2": [(16.2, 12.0), (15.2, 10.8)]},
}
_COLUMNS = ["set", "method", "run", "error", "outliers", "clusters", "published error", "published outliers"]


def compare(runs: int = RUNS, sets: Iterable[str] = REVIEW_SETS) -> pd.DataFrame:
    """Our error and outlier rates beside the published ones; a line for each set, method and kind of run.

    As in the review, the random methods run `runs` times from one start each, and FastDOC half as often.
    """
    check_integer("runs", runs, 1)
    jobs = []
    for name in sets:
        table, planted = make_projected(**REVIEW_SETS[name])
        classes = table.pop("class").to_numpy()
        jobs += [(name, table, classes, *each) for each in _runs(name, table, classes, planted, runs)]
    results = []
    for done, (name, table, classes, method, key, given) in enumerate(jobs):
        with part_of(f"{method} on {name}", done, len(jobs)):
            found = METHODS[key].fit(table, {"n_clusters": K} | given)
        # HARP has no score, and needs none: it runs once.
        cost = 0.0 if method == "HARP" else found.details.score * (-1 if method == "FastDOC" else 1)
        results.append(
            (
                name,
                method,
                cost,
                error_rate(classes, found.labels),
                outlier_rate(found.labels),
                found.n_clusters,
            )
        )

    lines = []
    every_run = pd.DataFrame(results, columns=["set", "method", "cost", *_COLUMNS[3:6]])
    for (name, method), group in every_run.groupby(["set", "method"], sort=False):
        figures = group[_COLUMNS[3:6]]
        ours = {BEST: figures.loc[group["cost"].idxmin()], MEAN: figures.mean()}
        published = _PUBLISHED[method][name] if method in _PUBLISHED else [(np.nan, np.nan)] * 2
        lines += [
            (name, method, run, *ours[run], *theirs) for run, theirs in zip(ours, published, strict=False)
        ]
    return pd.DataFrame(lines, columns=_COLUMNS)


def of_best_runs(comparison: pd.DataFrame, figure: str) -> pd.DataFrame:
    """Our "error" or "outliers" beside the published one, by set and method."""
    best = comparison[comparison["run"] == BEST].set_index(["set", "method"])
    return best[[f"published {figure}", figure]].set_axis(["Published", "Measured here"], axis=1)


def _runs(
    name: str, table: pd.DataFrame, classes: np.ndarray, planted: list[list[str]], runs: int
) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Every run on one set: its title, its method, and what the review told that about the truth."""
    relevant = REVIEW_SETS[name]["relevant"]
    yield "HARP", "harp", {}
    variants: dict[str, tuple[str, dict[str, Any]]] = {
        "PROCLUS": ("proclus", {"n_dims": relevant}),
        "PROCLUS, classic": ("proclus-classic", {"n_dims": relevant}),
        "Traditional baseline": ("traditional", {}),
    }
    for method, (key, given) in variants.items():
        for seed in range(runs):
            yield method, key, given | {"n_init": 1, "random_state": seed}
    if REVIEW_SETS[name]["kind"] != "numeric":
        return
    # The review switched the outlier step off on Num2, where it discarded nearly every row.
    classic = {"variant": "classic", "n_dims": relevant, "n_init": 1, "outliers": name == "Num1"}
    for seed in range(runs):
        yield "ORCLUS, classic", "orclus", classic | {"random_state": seed}
    settings = _fastdoc_settings(table, classes, planted)
    for seed in range(max(1, runs // 2)):
        yield "FastDOC", "fastdoc", settings | {"n_clusters": FASTDOC_K, "random_state": seed}


def _fastdoc_settings(table: pd.DataFrame, classes: np.ndarray, planted: list[list[str]]) -> dict[str, Any]:
    members = [table.loc[classes == number, attributes] for number, attributes in enumerate(planted)]
    # From the median deviation, since a few stray cells would inflate a plain standard deviation.
    largest_sd = 1.4826 * max((rows - rows.median()).abs().median().max() for rows in members)
    return {
        "w": 4 * largest_sd,
        "alpha": max(map(len, members)) / len(table),
        "d0": max(map(len, planted)),
        "max_iter": 1_000_000,
        "min_size": 5,
        "scale": None,
    }
