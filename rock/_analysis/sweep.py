"""ROCK over a grid of theta and k, with one merge history for each theta."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from rock._analysis.by_k import KSearch, possible_counts
from rock._analysis.comparison import fit_of
from rock._analysis.likelihood_score import fit_score
from rock._base.checks import check_number
from rock._base.errors import RockError
from rock._base.progress import part_of
from rock._cluster.base import check_rows, points_to_fit
from rock._cluster.rock import Rock
from rock._cluster.search import pair_similarities
from rock._cluster.similarity import choose_similarity
from rock._data.dataset import Dataset
from rock._data.items import Items
from rock._solution.advice import trouble
from rock._solution.methods import METHODS
from rock._solution.scores import Scores
from rock._solution.solution import Solution, derived

UNREACHABLE = "k not reached"
THETAS = tuple(round(0.1 + 0.05 * step, 2) for step in range(17))
CLUSTER_COUNTS = range(2, 13)

_MOST_CELLS = 20_000
_K_EACH_WAY = 2
_COLUMNS = ("theta", "k", "clusters", "share_clustered", "largest_share", "fit", "purity", "ari", "trouble")


def sweep(
    data: Any,
    thetas: Iterable[float] | Literal["auto"] = THETAS,
    n_clusters: Iterable[int] = CLUSTER_COUNTS,
    **parameters: Any,
) -> pd.DataFrame:
    """Run `Rock` for every theta and k, or `AutoRock` for every k. A further k merges nothing again.

    Parameters
    ----------
    data : whatever `Rock.fit` takes.
    thetas : by default 0.1 to 0.9 in steps of 0.05. With "auto", the settings are chosen for each k.
    n_clusters : the values of k, by default 2 to 12. Those above the number of rows are left out.
    **parameters : other arguments of `Rock`, or of `AutoRock`.

    Returns
    -------
    DataFrame
        A line for each `theta` and `k`: `clusters`, `share_clustered`, `largest_share`, `fit` (the
        leave-one-out gain in log-likelihood per row), `purity` and `ari` for a Dataset with classes, and
        `trouble` ("one blob", "dust", "k not reached" or empty). `fit` is NaN where the rows are not items,
        as with a precomputed matrix.

        With "auto", a line for each `k`: `theta`, `clusters`, `share_clustered`, `fit`, `clarity` (the
        mean probability of a row's own cluster), `smallest_share`, `smallest_rows`, `stability`, `purity`
        and `ari` as above, `suggested` (true at the k that `AutoRock` chooses) and its `reason`. The last
        two are also in `attrs`, as "suggested_k" and "reason", since that k may lie outside the table.
    """
    if not isinstance(thetas, Iterable) or (isinstance(thetas, str) and thetas != "auto"):
        raise RockError(f'thetas must be a list of numbers from 0 to 1, or "auto", not {thetas!r}.')
    if isinstance(thetas, str):
        return KSearch(data, parameters).complete(n_clusters).table
    grid = Sweep(data, thetas, n_clusters, parameters)
    for _ in grid.fill():
        pass
    return grid.table()


class Sweep:
    """A grid that fills in one theta at a time, and can go on after it was stopped."""

    def __init__(
        self, data: Any, thetas: Iterable[float], n_clusters: Iterable[int], parameters: Mapping[str, Any]
    ) -> None:
        points = points_to_fit(choose_similarity(parameters.get("similarity", "jaccard"), data), data)
        check_rows(points)
        self._items = (
            data.items if isinstance(data, Dataset) else points if isinstance(points, Items) else None
        )
        self.thetas = sorted({check_number("theta", theta, 0, 1) for theta in thetas})
        self.cluster_counts = possible_counts(n_clusters, len(points))
        if not 0 < (cells := len(self.thetas) * len(self.cluster_counts)) <= _MOST_CELLS:
            raise RockError(
                f"The sweep has {cells:,} cells. Give from 1 to {_MOST_CELLS:,} pairs of theta and k."
            )
        self.parameters = dict(parameters)
        self._data = points if isinstance(points, Items) and not isinstance(data, Dataset) else data
        self._classes = data.classes if isinstance(data, Dataset) else None
        self._lines: dict[float, list[dict[str, Any]]] = {}

    @property
    def done(self) -> bool:
        return len(self._lines) == len(self.thetas)

    def fill(self) -> Iterator[float]:
        """Yields each theta once its cells are there."""
        for theta in self.thetas:
            if theta not in self._lines:
                with part_of(f"Sweeping theta {theta:g}", len(self._lines), len(self.thetas)):
                    self._lines[theta] = list(self._cells(theta))
                yield theta

    def table(self) -> pd.DataFrame:
        table = pd.DataFrame([cell for cells in self._lines.values() for cell in cells], columns=_COLUMNS)
        table = table.astype({"purity": float, "ari": float, "fit": float})
        return table if self._classes is not None else table.drop(columns=["purity", "ari"])

    def _cells(self, theta: float) -> Iterator[dict[str, Any]]:
        first = self.cluster_counts[0]
        model: Any = METHODS["rock"].estimator(self.parameters | {"theta": theta, "n_clusters": first})
        model.fit_silently(self._data)
        for k in self.cluster_counts:
            same_cut = model.history_.state_for(k, model.min_cluster_size_) == model.state_
            if k == first or model.refine or not same_cut:
                model = model if k == first else model.recut_silently(k)
                scores = Scores.for_items(model.labels_, self._classes, self._items)
                fit = np.nan if self._items is None else fit_score(self._items, model.labels_)
            yield {
                "theta": theta,
                "k": k,
                "clusters": model.n_clusters_,
                "share_clustered": scores.share_clustered,
                "largest_share": scores.largest_share,
                "fit": fit,
                "purity": scores.purity,
                "ari": scores.ari,
                "trouble": trouble(scores, k) or (UNREACHABLE if model.n_clusters_ != k else ""),
            }


def theta_steps(low: float, high: float, *, step: float) -> list[float]:
    """From `low` to `high`, as the decimals that one would type."""
    check_number("The step", step, 0.0001, 1)
    return [round(low + step * i, 10) for i in range(int((high - low) / step + 1e-9) + 1)]


def best_cell(table: pd.DataFrame, score: str) -> pd.Series | None:
    """The highest score among the cells without trouble."""
    sound = table[(table["trouble"] == "") & table[score].notna()]
    return sound.loc[sound[score].idxmax()] if len(sound) else None


def beats(cell: pd.Series, solution: Solution, score: str) -> bool:
    """Whether a cell scores higher than a run. Any sound cell beats a run that is in trouble."""
    own = (
        fit_of(solution)
        if score == "fit"
        else solution.scores.ari
        if score == "ari"
        else solution.scores.purity
    )
    return own is None or bool(trouble(solution.scores, solution.model.n_clusters)) or bool(cell[score] > own)


def similarity_spread(solution: Solution) -> tuple[pd.Series, float]:
    """The share of pairs at each similarity to two decimals, and the share of pairs that are neighbours."""
    model = solution.model_as(Rock)
    pairs = pair_similarities(model._similarity, model._sample)
    shares = np.bincount(np.floor(pairs * 100 + 1e-9).astype(int), minlength=101) / len(pairs)
    return pd.Series(shares, index=np.arange(101) / 100), float((pairs >= model.theta_ - 1e-12).mean())


@derived
def labels_across_k(solution: Solution) -> dict[int, np.ndarray]:
    """The same history cut at the values of k around the run's own."""
    model = solution.model_as(Rock)
    most = min(len(solution.dataset), model.sample_size or len(solution.dataset))
    first = max(1 + (most > 2), model.n_clusters - _K_EACH_WAY)
    counts = range(first, min(most, first + 2 * _K_EACH_WAY) + 1)
    return {k: solution.labels if k == model.n_clusters else model.recut_silently(k).labels_ for k in counts}
