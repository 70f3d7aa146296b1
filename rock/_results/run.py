"""One method's result on one data set: what every page, export and command works from."""

import copy
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

import numpy as np
import pandas as pd

from rock._base.checks import check_choice
from rock._base.errors import RockError
from rock._base.files import PathLike, write_whole
from rock._base.messages import Setting
from rock._base.wording import counted, fixed, percent
from rock._cluster.base import Clusterer, Hierarchical
from rock._cluster.estimator import UNWEIGHTED, Estimator
from rock._cluster.history import default_min_size
from rock._cluster.rock import Rock
from rock._cluster.rules import LikelihoodRule
from rock._data.counts import Counts
from rock._data.dataset import Dataset
from rock._data.encoding import held_back_items
from rock._data.sampling import smallest_share_seen
from rock._io import read
from rock._results.advice import advice
from rock._results.methods import METHODS, PROJECTED
from rock._results.names import edited
from rock._results.redundancy import redundancy_warnings
from rock._results.scores import Scores

if TYPE_CHECKING:
    from rock._explain.typing_tool import TypingTool
    from rock._results.verdict import Verdict

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Kind = TypeVar("Kind", bound=Estimator)


@dataclass(frozen=True, eq=False)
class Run:
    """What `rock.cluster` returns.

    Attributes
    ----------
    dataset : the data as it was read.
    method : the method's name.
    parameters : the parameters that were given. ``cluster(dataset, method, **parameters)`` repeats the run.
    estimator : the fitted estimator.
    streamed : the counts of all rows, if the file was too large to hold and `dataset` is its sample.
    labels : each row's cluster from 0, or -1 for an outlier.
    given_names : the names that `with_names` gave, by cluster.
    warnings : sentences on what is wrong with the result, with what to try.
    """

    dataset: Dataset
    method: str
    parameters: Mapping[str, Any]
    estimator: Estimator
    streamed: Scores | None = field(default=None, kw_only=True, repr=False)
    given_names: Mapping[int, str] = field(default_factory=dict, init=False, repr=False)
    _derived: dict[tuple[Hashable, ...], Any] = field(default_factory=dict, init=False, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_derived": {}}

    @property
    def labels(self) -> np.ndarray:
        return self.estimator.labels_

    @property
    def n_clusters(self) -> int:
        return self.estimator.n_clusters_

    @property
    def model(self) -> Estimator:
        """The estimator that did the clustering: for automatic settings, the chosen `Rock`."""
        return self.estimator.chosen()

    def model_as(self, kind: type[Kind]) -> Kind:
        """`model`, for code that works only on one kind of method."""
        if not isinstance(model := self.model, kind):
            raise RockError(f"This needs a result of {kind.__name__}, and not one of {self.title}.")
        return model

    @property
    def file_scores(self) -> Scores:
        """`scores`, but of all rows where only a sample is held."""
        return self.streamed or self.scores

    @cached_property
    def scores(self) -> Scores:
        return Scores.for_items(self.labels, self.dataset.classes, self.dataset.items)

    @property
    def counts(self) -> Counts:
        """Of the values that formed the clusters."""
        return _counts(self)

    @property
    def held_back_counts(self) -> Counts | None:
        """Of the held-back columns, if any has a value."""
        return _held_back_counts(self)

    @property
    def names(self) -> list[str]:
        """A different name for each cluster: the one given, or else one proposed from its traits."""
        from rock._explain.naming import proposed_names

        return proposed_names(self)

    def with_names(self, names: Sequence[str] | Mapping[int, str]) -> "Run":
        """A copy under other names: a list of all, or some by number. A blank one restores the proposal."""
        named, given = copy.copy(self), edited(self.given_names, names, self.n_clusters)
        vars(named).update(given_names=given, _derived=self._derived)
        return named

    def profile(self, *, p_values: bool = False) -> "pd.DataFrame":
        """Every question by every cluster and everyone. With `p_values`, those of the tests instead."""
        from rock._explain.profile_table import profile_of

        return profile_of(self).frame(p_values=p_values)

    def plot(self, kind: str = "profile", *, battery: str | None = None) -> Any:
        """A plotly figure: "sizes", "profile", "battery", "separation", "frequencies", "map" or "dendrogram".

        `battery` is a battery's name, or that of one of its columns. The default is the first.
        """
        from rock._plots.gallery import plot

        return plot(self, kind, battery=battery)

    @property
    def probabilities(self) -> np.ndarray:
        """(rows, clusters): each row's probability of each cluster, or 0 for an outlier. Needs refinement."""
        from rock._cluster.probabilities import probabilities

        if not (self.refined and isinstance(rule := self.model.rule_, LikelihoodRule)):
            raise RockError(
                "Only refined clusters have probabilities. Use automatic settings, or refinement",
                Setting("refine", True),
                ".",
            )
        return probabilities(rule, self.dataset.items)

    @property
    def refined(self) -> bool:
        return bool(self.model.get_params().get("refine"))

    def export(self, path: PathLike, *, probabilities: bool = False) -> None:
        """Write the rows with their clusters: a workbook if `path` ends in .xlsx, SPSS if .sav, else CSV."""
        from rock._export.files import rows_bytes, rows_format

        write_whole(path, lambda: rows_bytes(self, rows_format(path), probabilities=probabilities))

    def report(self, path: PathLike) -> None:
        """Write one HTML file that opens offline."""
        from rock._export.report import report_html

        write_whole(path, lambda: report_html(self).encode())

    def slides(self, path: PathLike) -> None:
        """Write an editable PowerPoint file."""
        from rock._export.slides import slides_bytes

        write_whole(path, lambda: slides_bytes(self))

    def typing_tool(self, path: PathLike, questions: int | None = None) -> "TypingTool":
        """Write a workbook that puts new people in these clusters by that many `questions`, or by few.

        The result has its `questions`, `agreement`, `curve` and `hit_rates`, and can `predict` as it does.
        """
        from rock._explain.typing_tool import typing_tool
        from rock._export.files import typing_tool_bytes

        write_whole(path, lambda: typing_tool_bytes(self, questions))
        return typing_tool(self, questions)

    def save(self, path: PathLike) -> None:
        """Write a study: the data, its reading, these clusters and their names. See `rock.load_study`."""
        from rock._study.file import save_study

        save_study(self, path)

    def _repr_html_(self) -> str:
        from rock._plots.notebook import summary_html

        return summary_html(self)

    def __repr__(self) -> str:
        found = f"{counted(self.n_clusters, 'cluster')} in {counted(len(self.labels), 'row')}"
        return f"<Run of {self.title} on {self.dataset.name!r}: {found}>"

    @property
    def warnings(self) -> list[str]:
        unweighted = (
            METHODS[self.method].family == PROJECTED and self.dataset.items.relative_weights is not None
        )
        return [
            *self.estimator.warnings_,
            *([UNWEIGHTED] if unweighted else []),
            *advice(self.file_scores, self.estimator.get_params()),
            *redundancy_warnings(self.dataset.items),
        ]

    @property
    def is_repeatable(self) -> bool:
        """False if an earlier release stored it, and its parameters now give other clusters."""
        return self.estimator.is_repeatable()

    @property
    def verdict(self) -> "Verdict":
        """Equal to "separate", "continuum" or "none". Has `headline`, `cautions`, `figures` and `gaps`."""
        from rock._results.verdict import verdict

        return verdict(self)

    def stability(self) -> "pd.DataFrame":
        """For each cluster, how well it comes back when random parts of the rows are clustered again."""
        from rock._results.comparison import stability

        return stability(self)

    @property
    def title(self) -> str:
        """The paper's version of ROCK is always called that."""
        if self.method != "rock":
            return METHODS[self.method].title
        model = self.model_as(Rock)
        applies = {"balanced": model.goodness == "balanced", "refined": model.refine}
        return f"ROCK, {' and '.join(word for word in applies if applies[word]) or 'as in the paper'}"

    @property
    def subtitle(self) -> str:
        """The main settings, in a few words."""
        model = self.model
        parts = [f"k {model.n_clusters}"] if model.n_clusters else []
        if isinstance(model, Rock):
            parts = [f"theta {model.theta:g}", *parts, *([] if model.f is None else [f"f {model.f:g}"])]
        return ", ".join(parts)

    @property
    def sample_note(self) -> str | None:
        """Says so when only a sample was clustered."""
        model, scores, notes = self.model, self.file_scores, []
        rows = scores.rows
        if scores.weights_are_counts and scores.totals is not None and isinstance(model, Clusterer):
            rows = max(rows, round(scores.totals.sum()))
        size, merged = (
            min(rows, model.get_params().get(name) or rows) for name in ("sample_size", "merge_size")
        )
        if size < rows:
            unit = "rows" if rows == scores.rows else "counted rows"
            by_size = isinstance(model, Hierarchical) and merged >= size
            least = model.get_params()["min_cluster_size"] if by_size else None
            share = smallest_share_seen(size, least or default_min_size(size))
            notes.append(
                f"A random sample of {size:,} of the {rows:,} {unit} was clustered, and the rest were "
                f"labelled from it. A cluster of fewer than about {fixed(share * rows)} {unit} "
                f"({percent(share, 2)}) may be missed."
            )
        if isinstance(model, Rock) and merged < size:
            rest = "refinement placed the others" if model.refine else "the others joined their neighbours"
            notes.append(f"ROCK merged {merged:,} rows drawn at random, and {rest}.")
        return " ".join(notes) or None

    def recut(self, n_clusters: int | None) -> "Run":
        """The run for another k, from the same merge history where the method keeps one."""
        parameters = {**self.parameters, "n_clusters": n_clusters}
        if not isinstance(self.estimator, Clusterer):
            return cluster(self.dataset, self.method, **parameters)
        return Run(self.dataset, self.method, parameters, self.estimator.recut(n_clusters))


def derived(
    derive: Callable[Concatenate[Run, Arguments], Result],
) -> Callable[Concatenate[Run, Arguments], Result]:
    """Cache a pure function of a run for as long as that run lives.

    A renamed copy shares the cache, so what is cached must not hold the clusters' names.
    """

    @wraps(derive)
    def cached(run: Run, /, *arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        key = (derive, *arguments, *named.items())
        if key not in run._derived:
            run._derived[key] = derive(run, *arguments, **named)
        return run._derived[key]

    return cached


@derived
def _counts(run: Run) -> Counts:
    return Counts.of(run.dataset.items, run.labels, run.n_clusters)


@derived
def _held_back_counts(run: Run) -> Counts | None:
    if not run.dataset.held_back.notna().any(axis=None):
        return None
    return Counts.of(held_back_items(run.dataset), run.labels, run.n_clusters)


def cluster(data: Dataset | pd.DataFrame, method: str = "auto", **parameters: Any) -> Run:
    """Cluster a data set by any method, as the dashboard and ``rock cluster`` do.

    Parameters
    ----------
    data : Dataset or DataFrame
        From `rock.read` or `rock.datasets.load`. A DataFrame is first given to `rock.read`.
    method : str
        A name that ``rock cluster --method`` takes, such as "auto", "rock", "ward" or "harp".
    **parameters
        Those of the method's estimator.
    """
    check_choice("method", method, METHODS)
    if isinstance(data, pd.DataFrame):
        data = read(data)
    if not isinstance(data, Dataset):
        raise RockError(
            f"rock.cluster takes a DataFrame or what rock.read returns, not a {type(data).__name__}. "
            "For other data in memory use an estimator, as in rock.AutoRock().fit(data)."
        )
    return Run(data, method, parameters, METHODS[method].estimator(parameters).fit(data))
