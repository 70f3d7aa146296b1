"""Automatic ROCK at each number of clusters: the table from which k is chosen and defended."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from rock._analysis import stability
from rock._analysis.likelihood_score import FIT_HELP, Criteria, clarity, fit_score, information_criteria
from rock._base.checks import check_integer, shown
from rock._base.errors import RockError
from rock._base.progress import part_of
from rock._base.threads import one_blas_thread
from rock._base.wording import counted, fixed, percent
from rock._cluster.auto import AutoParameters, automatic, suggest_k
from rock._cluster.choosing_k import Suggestion
from rock._cluster.clustering import Clustering
from rock._cluster.rock import rock
from rock._cluster.sample import check_rows, cut_again, encoded
from rock._data.dataset import Dataset
from rock._data.sampling import drawn_seed
from rock._solution.contingency import Contingency
from rock._solution.methods import METHODS
from rock._solution.solution import Solution

USUAL_COUNTS = range(2, 11)
_MOST_CELLS_FOR_USUAL_COUNTS = 3_000_000
"""Of the rows that are sampled. Past this, fitting every usual k would hold up a report for minutes."""
HELP = {
    "Fit": FIT_HELP,
    "Clarity": "How clearly rows are assigned: the mean probability that a row belongs to its own cluster.",
    "Smallest cluster": "Its share of everyone, weighted if there are weights, and its number of rows.",
    "Quick stability": "How well the clusters come back when the model is fitted to four random parts "
    "of the rows: their mean overlap with their best matches. "
    "From 0.75 they are stable, and at 0.5 they dissolve.",
    "Log-likelihood": "Of the latent class model, on the rows that were sampled.",
    "Factors": "Through how many shared factors scales and numbers correlate within a cluster.",
    "Parameters": "How many free parameters that model has.",
    "BIC": "Minus twice the log-likelihood, plus the parameters times the log of the rows. Lower is better.",
    "AIC": "Minus twice the log-likelihood, plus twice the parameters. Lower is better.",
    "Entropy": "Relative entropy: 1 if every row's cluster is certain, and 0 if all are equally likely.",
}
CRITERIA_NOTE = (
    "These are of the latent class model at each k, on the sampled rows. Lower BIC and AIC are better, "
    "but on real data they often go on falling with k. Entropy is 1 when every row's cluster is certain."
)

_MOST_LINES = 200
_MOST_GIVEN = 100_000  # More than any sweep takes, so an endless range is refused without being listed.
_KEPT_SEARCHES = 3
_COLUMNS = (
    *("k", "theta", "clusters", "share_clustered", "fit", "clarity"),
    *("smallest_share", "smallest_rows", "stability", "purity", "ari"),
    *Criteria._fields,
    "factors",
)

_searches: WeakKeyDictionary[Dataset, dict[str, "KSearch"]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class ByK:
    """`table` is as `rock.sweep` gives it, `suggested` the k that Automatic uses, and `reason` says why."""

    table: pd.DataFrame
    suggested: int
    reason: str

    def readable(self) -> pd.DataFrame:
        """As text, under the headings that `HELP` explains."""
        table, two_places = self.table, partial(fixed, places=2)
        smallest = zip(table["smallest_share"], table["smallest_rows"], strict=True)
        lines = {
            "k": list(map(_k_in_words, table["k"], table["clusters"], table["suggested"])),
            "Fit": table["fit"].map(two_places),
            "Clarity": table["clarity"].map(partial(percent, places=1)),
            "Smallest cluster": [f"{percent(share)} ({counted(rows, 'row')})" for share, rows in smallest],
            "Quick stability": table["stability"].map(two_places),
        }
        if "ari" in table:
            lines["Adjusted Rand index"] = table["ari"].map(two_places)
        return pd.DataFrame(lines)

    def criteria(self) -> pd.DataFrame:
        """The figures that reports of a latent class analysis give, likewise as text."""
        table, one_place = self.table, partial(fixed, places=1)
        return pd.DataFrame(
            {
                "k": list(map(_k_in_words, table["k"], table["clusters"], table["suggested"])),
                "Log-likelihood": table["log_likelihood"].map(one_place),
                **({"Factors": table["factors"].map(fixed)} if table["factors"].any() else {}),
                "Parameters": table["n_parameters"].map(fixed),
                "BIC": table["bic"].map(one_place),
                "AIC": table["aic"].map(one_place),
                "Entropy": table["entropy"].map(partial(fixed, places=2), na_action="ignore").fillna(""),
            }
        )


class KSearch:
    """Fills in one k at a time from one search, and can go on after it was stopped."""

    def __init__(self, data: Any, parameters: Mapping[str, Any], fitted: Clustering | None = None) -> None:
        """`fitted` is a result of these automatic settings, whose search then serves here too."""
        self._items, self._fitted = encoded(data, AutoParameters())[1], fitted
        check_rows(self._items)
        if unknown := sorted(parameters.keys() - (METHODS["auto"].defaults().keys() - {"n_clusters"})):
            raise RockError(f"Automatic settings take no {unknown[0]}. Give thetas instead, or leave it out.")
        self._parameters = AutoParameters(**parameters)
        self._parameters._check()
        self._classes = data.classes if isinstance(data, Dataset) else None
        self._lines: dict[int, dict[str, Any]] = {}
        self.labels: dict[int, np.ndarray] = {}

    @property
    def suggested(self) -> int:
        return self._suggestion.k

    def fit_of(self, labels: np.ndarray) -> float:
        """Under the model of the suggested k. Under any other, the figures would not bear out its reason."""
        return fit_score(self._items, labels, self._at_suggested.parameters)

    def possible(self, n_clusters: Iterable[int]) -> list[int]:
        rows = min(len(self._items), self._parameters.sample_size or len(self._items))
        if len(counts := possible_counts(n_clusters, rows)) > _MOST_LINES:
            raise RockError(f"Give at most {_MOST_LINES} values of k, not {len(counts):,}.")
        return counts

    def fill(self, counts: list[int]) -> Iterator[int]:
        """Yields each k that was missing, once its line is there."""
        for done, k in enumerate(counts):
            if k not in self._lines:
                with part_of(f"Trying k {k}", done, len(counts)), one_blas_thread():
                    self._lines[k] = self._line(k)
                yield k

    def result(self, counts: list[int]) -> ByK:
        """Of the lines that are there."""
        table = pd.DataFrame([self._lines[k] for k in counts if k in self._lines], columns=_COLUMNS)
        table = table.astype({"purity": float, "ari": float})
        if table["ari"].isna().all():
            table = table.drop(columns=["purity", "ari"])
        reason = self._suggestion.sentence
        table["suggested"] = table["k"] == self.suggested
        table["reason"] = np.where(table["suggested"], reason, "")
        table.attrs |= {"suggested_k": self.suggested, "reason": reason}
        return ByK(table, self.suggested, reason)

    def complete(self, n_clusters: Iterable[int]) -> ByK:
        counts = self.possible(n_clusters)
        for _ in self.fill(counts):
            pass
        return self.result(counts)

    @cached_property
    def _start(self) -> Clustering:
        parameters = self._parameters
        return self._fitted or automatic(self._items, parameters, drawn_seed(parameters.random_state))

    @cached_property
    def _suggestion(self) -> Suggestion:
        return suggest_k(self._start.work, self._parameters)

    @cached_property
    def _resamples(self) -> stability.Resamples:
        return stability.Resamples(self._items)

    @cached_property
    def _at_suggested(self) -> Clustering:
        is_at_hand = self._start.parameters.n_clusters == self.suggested and not self._fitted
        return self._start if is_at_hand else self._at(self.suggested)

    def _at(self, k: int) -> Clustering:
        return cut_again(automatic, self._start, replace(self._parameters, n_clusters=k))

    def _line(self, k: int) -> dict[str, Any]:
        found = self._at_suggested if k == self.suggested else self._at(k)
        items, labels = self._items, found.labels
        self.labels[k] = labels.astype(np.min_scalar_type(-found.n_clusters - 1))
        table = Contingency.for_items(labels, self._classes, items)
        if self._parameters.refine:
            overlaps = self._resamples.overlaps(labels, found.parameters)
        else:
            overlaps = stability.by_refitting(
                labels, items, rock, found.parameters, stability.QUICK_RESAMPLES
            )
        smallest = int(table.shares[:-1].argmin()) if found.n_clusters else None
        return {
            "k": k,
            "theta": found.parameters._as_dict()["theta"],
            "clusters": found.n_clusters,
            "share_clustered": table.share_clustered,
            "fit": self.fit_of(labels),
            "clarity": clarity(items, labels, found.rule),
            "smallest_share": 0.0 if smallest is None else table.shares[smallest],
            "smallest_rows": 0 if smallest is None else table.sizes[smallest],
            "stability": overlaps.mean() if len(overlaps) else 0.0,
            "purity": table.purity,
            "ari": table.ari,
            **information_criteria(found)._asdict(),
            "factors": found.parameters._as_dict()["factors"] or 0,
        }


def possible_counts(n_clusters: Iterable[int], n_rows: int) -> list[int]:
    """Values of k in rising order, without those above the number of rows."""
    if not isinstance(n_clusters, Iterable) or not (given := list(islice(n_clusters, _MOST_GIVEN))):
        raise RockError("Give some values of k, as in range(2, 11).")
    counts = sorted({check_integer("n_clusters (k)", k, 1) for k in given})
    if counts[0] > n_rows:
        raise RockError(
            f"n_clusters (k) is {shown(counts[0])}, but there are only {n_rows:,} rows. Lower it."
        )
    return [k for k in counts if k <= n_rows]


def automatic_parameters(solution: Solution) -> dict[str, Any]:
    """The settings of Automatic, k aside, that are nearest to those of any solution."""
    own, defaults = solution.origin.requested._as_dict(), METHODS["auto"].defaults()
    skipped = {"n_clusters"} if solution.method == "auto" else {"n_clusters", "refine", "factors"}
    return {
        name: own[name]
        for name in defaults.keys() - skipped
        if own.get(name, defaults[name]) != defaults[name]
    }


def search_for(solution: Solution) -> KSearch:
    """One search serves the solutions of every k, on the page and in exports."""
    parameters = automatic_parameters(solution)
    kept, key = _searches.setdefault(solution.dataset, {}), repr(sorted(parameters.items()))
    fitted = solution.clustering if solution.method == "auto" and solution.clustering.work else None
    search = kept[key] = kept.get(key) or KSearch(solution.dataset, parameters, fitted)
    if len(kept) > _KEPT_SEARCHES:
        kept.pop(next(iter(kept)), search)
    return search


def why_this_k(solution: Solution) -> ByK:
    """The usual values of k with the solution's own and the suggested one, and a reason that speaks of it."""
    search = search_for(solution)
    own = [solution.n_clusters] if 0 < solution.n_clusters <= 3 * USUAL_COUNTS.stop else []
    items = solution.dataset.items
    cells = items.matrix.nnz * min(1, (solution.clustering.parameters.sample_size or len(items)) / len(items))
    usual = USUAL_COUNTS if cells <= _MOST_CELLS_FOR_USUAL_COUNTS else ()
    found = search.complete([*usual, search.suggested, *own])
    is_as_found = solution.n_clusters == solution.parent.n_clusters
    is_suggested = solution.method == "auto" and solution.clustering.parameters.n_clusters == found.suggested
    if is_as_found and is_suggested:
        return found
    source = "" if solution.method == "auto" else " The table is that of ROCK with automatic settings."
    has = counted(solution.n_clusters, "cluster")
    has += "" if is_as_found else f", made by hand from {solution.parent.n_clusters:,}"
    reason = f"This result has {has}, and the data suggests {found.suggested}. {found.reason}{source}"
    return ByK(found.table, found.suggested, reason)


def _k_in_words(k: int, found: int, suggested: bool) -> str:
    notes = [note for note, holds in (("suggested", suggested), (f"{found} found", found != k)) if holds]
    return f"{k} ({', '.join(notes)})" if notes else str(k)
