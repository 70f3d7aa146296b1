"""ROCK over a grid of theta and k, with one merge history for each theta."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from rock._analysis.by_k import KSearch, possible_counts
from rock._analysis.comparison import fit_of
from rock._analysis.likelihood_score import fit_score
from rock._base.checks import check_number
from rock._base.errors import RockError
from rock._base.progress import part_of
from rock._cluster.rock import rock, theta_of
from rock._cluster.sample import check_rows, cut_again, encoded
from rock._cluster.search import pair_similarities
from rock._data.dataset import Dataset
from rock._data.items import Items
from rock._solution.contingency import Contingency, trouble
from rock._solution.fitting import completed, rock_parameters
from rock._solution.methods import METHODS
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
        mean probability of a row's own cluster), `smallest_share`, `smallest_rows`, `stability` (the quick
        one), `purity` and `ari` as above, the latent class model's `log_likelihood`, `n_parameters`, `bic`,
        `aic`, relative `entropy` and `factors`, `suggested` (true at the k that `AutoRock` chooses) and its
        `reason`. The last two are also in `attrs`, as "suggested_k" and "reason", since that k may
        lie outside the table. Here `fit` is under the centring and the factors of the suggested k.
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
        points = self._points = encoded(data, METHODS["rock"].configured(parameters))[1]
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
        method, first = METHODS["rock"], self.cluster_counts[0]
        given = self.parameters | {"theta": theta}
        found = method.fit(self._points, given | {"n_clusters": first})
        for k in self.cluster_counts:
            merges = found.merges
            assert merges
            same_cut = merges.history.state_for(k, merges.min_size) == merges.state
            if k == first or given.get("refine") or not same_cut:
                if k != first:
                    found = cut_again(method.function, found, method.configured(given | {"n_clusters": k}))
                table = Contingency.for_items(found.labels, self._classes, self._items)
                fit = np.nan if self._items is None else fit_score(self._items, found.labels)
            yield {
                "theta": theta,
                "k": k,
                "clusters": found.n_clusters,
                "share_clustered": table.share_clustered,
                "largest_share": table.largest_share,
                "fit": fit,
                "purity": table.purity,
                "ari": table.ari,
                "trouble": trouble(table, k) or (UNREACHABLE if found.n_clusters != k else ""),
            }


def theta_steps(low: float, high: float, *, step: float) -> list[float]:
    """From `low` to `high`, as the decimals that one would type."""
    check_number("The step", step, 0.0001, 1)
    return [round(low + step * i, 10) for i in range(int((high - low) / step + 1e-9) + 1)]


def best_cell(table: pd.DataFrame, score: str, k: int) -> pd.Series | None:
    """The highest score among the cells without trouble. k is given, as scores often rise with it."""
    sound = table[(table["k"] == k) & (table["trouble"] == "") & table[score].notna()]
    return sound.loc[sound[score].idxmax()] if len(sound) else None


def beats(cell: pd.Series, solution: Solution, score: str) -> bool:
    """Whether a cell scores higher than a solution. Any sound cell beats one that is in trouble."""
    table = solution.contingency
    own = fit_of(solution) if score == "fit" else table.ari if score == "ari" else table.purity
    return (
        own is None or bool(trouble(table, rock_parameters(solution).n_clusters)) or bool(cell[score] > own)
    )


def similarity_spread(solution: Solution) -> tuple[pd.Series, float]:
    """The share of pairs at each similarity to two decimals, and the share of pairs that are neighbours."""
    sample, theta = completed(solution).work, theta_of(rock_parameters(solution))
    pairs = pair_similarities(sample.similarity, sample.points)
    shares = np.bincount(np.floor(pairs * 100 + 1e-9).astype(int), minlength=101) / len(pairs)
    return pd.Series(shares, index=np.arange(101) / 100), float((pairs >= theta - 1e-12).mean())


@derived
def labels_across_k(solution: Solution) -> dict[int, np.ndarray]:
    """The same history cut at the values of k around the solution's own."""
    clustering, chosen = completed(solution), rock_parameters(solution)
    most = min(len(solution.dataset), chosen.sample_size or len(solution.dataset))
    first = max(1 + (most > 2), chosen.n_clusters - _K_EACH_WAY)

    def labels_at(k: int) -> np.ndarray:
        return cut_again(rock, clustering, replace(chosen, n_clusters=k)).labels

    counts = range(first, min(most, first + 2 * _K_EACH_WAY) + 1)
    return {k: solution.labels if k == chosen.n_clusters else labels_at(k) for k in counts}
