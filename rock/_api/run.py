"""What `rock.cluster` returns: a solution, with everything that can be made of it."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rock._analysis.bands import changed_bands
from rock._analysis.comparison import stability
from rock._analysis.naming import names_of
from rock._analysis.pairing import Comparison, compared
from rock._analysis.profile_table import profile_of
from rock._analysis.shortlist import shortlist
from rock._analysis.typing_tool import TypingTool, typing_tool
from rock._analysis.verdict import Verdict, verdict
from rock._base.checks import check_choice
from rock._base.errors import RockError, RockWarning
from rock._base.files import PathLike, check_output, write_whole
from rock._base.wording import counted
from rock._data.dataset import Dataset
from rock._export.describing import fitting
from rock._export.files import (
    brief_of,
    report_bytes,
    rows_bytes,
    rows_format,
    slides_bytes,
    typing_tool_bytes,
)
from rock._export.pages import Brief
from rock._io import read
from rock._solution import edits
from rock._solution.fitting import completed, describing_by, fit, is_repeatable, recut
from rock._solution.given import GIVEN, parameters_for
from rock._solution.methods import METHODS, Method
from rock._solution.solution import Solution
from rock._solution.wording import title_of, warnings_of

if TYPE_CHECKING:
    from rock._api.tracking import Tracking
    from rock._study.study import Study


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """A result on a data set, as from `rock.cluster`. It never changes: each edit returns a new one.

    In a notebook it shows its clusters. Plots and files load their libraries when they are first asked for.
    """

    solution: Solution
    _study: "Study | None" = None

    @property
    def dataset(self) -> Dataset:
        """The data as it was read."""
        return self.solution.dataset

    @property
    def method(self) -> str:
        """The method's name."""
        return self.solution.method

    @property
    def parameters(self) -> Mapping[str, Any]:
        """Those that were given. ``cluster(dataset, method, **parameters)`` repeats the run."""
        return self.solution.parameters

    @cached_property
    def estimator(self) -> Any:
        """A scikit-learn estimator that holds this result.

        For a study of release 1.1, which lacks the method's steps, it runs the method again to get them.
        """
        if self.solution.edits or self.method == GIVEN:
            raise RockError("No estimator gives edited or given clusters. Label new rows by rock.save_model.")
        kind = estimator_class(METHODS[self.method])
        return kind._of(self.solution.origin.requested, completed(self.solution), self.dataset)

    @property
    def is_repeatable(self) -> bool:
        """False for a result of release 1.1 whose settings now give other clusters. It runs them to see."""
        return is_repeatable(self.solution)

    @property
    def labels(self) -> np.ndarray:
        """Each row's cluster, or -1 for an outlier. A method numbers them from 0, by falling rows."""
        return self.solution.labels

    @property
    def n_clusters(self) -> int:
        """The number of clusters that were found."""
        return self.solution.n_clusters

    @property
    def warnings(self) -> list[str]:
        """Sentences on what is wrong with the result, with what to try."""
        return warnings_of(self.solution)

    @property
    def names(self) -> list[str]:
        """A different name for each cluster: the one given, or else one proposed from its traits."""
        return names_of(self.solution)

    @property
    def given_names(self) -> Mapping[int, str]:
        """The names that `with_names` gave, by cluster."""
        return self.solution.given_names

    @property
    def verdict(self) -> Verdict:
        """Equal to "separate", "continuum" or "none". Has `headline`, `cautions`, `figures` and `gaps`."""
        return verdict(self.solution)

    @property
    def probabilities(self) -> np.ndarray:
        """(rows, clusters): each row's probability of each cluster, or 0 for an outlier. Needs refinement."""
        return self.solution.probabilities

    def with_names(self, names: Sequence[str] | Mapping[int, str]) -> "Run":
        """A copy under other names: a list of all, or some by number. A blank one restores the proposal."""
        return Run(self.solution.with_names(names), self._study)

    def with_bands(self, bands: Mapping[str, Sequence[float] | None]) -> "Run":
        """A copy whose tables show numbers in bands that start at these, as in ``{"age": [25, 45, 65]}``.

        The clusters stay as they are. None restores a column's proposal.
        """
        return Run(
            self.solution.with_bands(changed_bands(self.solution.bands, self.dataset, bands)), self._study
        )

    def recut(self, n_clusters: int | None) -> "Run":
        """The run for another k, from the same merge history where the method keeps one. Edits go."""
        again = _with_warnings(recut(self.solution, n_clusters).with_bands(self.solution.bands))
        return Run(again.solution, self._study)

    def merge(self, clusters: Iterable[int]) -> "Run":
        """With these clusters as one, in the place of the first. The others keep their names and colours."""
        return Run(edits.merge(self.solution, clusters), self._study)

    def split(self, cluster: int, into: int = 2) -> "Run":
        """With one cluster divided by a latent class model. Its largest part stays, and the rest go last."""
        return Run(edits.split(self.solution, cluster, into), self._study)

    def move(self, rows: ArrayLike, to: int) -> "Run":
        """With some rows, given by positions or a mask, in that cluster. -1 makes them outliers."""
        return Run(edits.move(self.solution, rows, to), self._study)

    def order(self, clusters: Iterable[int]) -> "Run":
        """With the clusters in this order, and numbered anew from 0."""
        return Run(edits.order(self.solution, clusters), self._study)

    @property
    def edits(self) -> list[str]:
        """What was changed by hand, a sentence for each step."""
        return list(self.solution.edits_in_words)

    @property
    def parent(self) -> "Run":
        """The run before any edit by hand."""
        return Run(self.solution.parent, self._study) if self.solution.edits else self

    def shortlist(self) -> list[tuple["Run", str]]:
        """Up to four stable runs on these rows that differ from each other, each with what it is good for.

        It tries k from 2 to 7, level and pattern, and each of the longest batteries alone.
        """
        return [(Run(each.solution), f"{each.title}. {each.sentence}") for each in shortlist(self.solution)]

    def profile(self, *, p_values: bool = False, letters: bool = False) -> pd.DataFrame:
        """Every question by every cluster and everyone.

        With `p_values`, the cells hold those of the tests against all other rows. With `letters`, they hold
        the letters of the clusters that are significantly lower, where A is the first.

        The columns are `Column`, `Question` (its wording), `Statistic` and `Answer`; one for each cluster by
        name, for any `Outliers` and for `Everyone`; then `Separation` and `Test`. Separation is Goodman and
        Kruskal's tau, less its mean under chance. `Statistic` says what a line holds:

        - ``base``: the rows that answered, unweighted. For baskets and tick boxes, that is all rows.
        - ``share``: of that base, weighted, from 0 to 1.
        - ``mean``, ``median``: a scale keeps the numbers that it came with, or else is counted from 1.
          Answers off the scale are in the base of the shares, but not in the mean.
        - ``top``, ``bottom``: the share of one point at that end, of two on a scale of four to seven, and of
          three on a longer one.
        - ``net``: the share of the answers that say one thing more or less strongly.
        """
        if p_values and letters:
            raise RockError("The cells hold either p_values or letters. Ask for one at a time.")
        return profile_of(self.solution).frame(p_values=p_values, letters=letters)

    def stability(self) -> pd.DataFrame:
        """For each cluster, how well it comes back when random parts of the rows are clustered again.

        After edits it is that of the `parent`'s clusters, and its first column says so.
        """
        if self.method == GIVEN:
            raise RockError("Given segments have no stability, since no method here can find them again.")
        table = stability(self.solution.parent)
        return table.rename(columns={"Cluster": "Cluster before the edits"}) if self.solution.edits else table

    def plot(self, kind: str = "profile", *, battery: str | None = None) -> Any:
        """A plotly figure: "sizes", "profile", "battery", "separation", "frequencies", "map" or "dendrogram".

        `battery` is a battery's name, or that of one of its columns. The default is the first.
        """
        from rock._plots.gallery import plot

        return plot(self.solution, kind, battery=battery)

    def export(self, path: PathLike, *, probabilities: bool = False) -> None:
        """Write the rows with their clusters: a workbook if `path` ends in .xlsx, SPSS if .sav, else CSV.

        Every line of the data comes in order, followed by `cluster`, `cluster name`, and with `probabilities`
        by `probability of cluster 0` and so on. A column of yours with such a name is kept as
        `cluster (original)`. A row that a filter excluded has an empty `cluster`, and its reason in
        `excluded because`. Each order line gets its order's cluster, and a series is one line. So is a
        customer, with `spend`, `trips`, `basket value`, `days since last purchase` and any joined columns.

        CSV is UTF-8, with the cells as typed. One that a spreadsheet would run as a formula gets a leading
        apostrophe. In the workbook and the SPSS file, parsed numbers are numbers, codes such as 007 stay
        text, and a blank weight becomes the one that its row was given.

        The workbook has the sheets Rows, Clusters, Values (with share, everyone, gap and lift), Frequent
        values, Held back, Classes, Attributes, Typical rows, About, Profile and Crosstabs, as far as they
        apply. Customers get Sales and Categories too. They describe the 200 largest clusters. Data beyond
        Excel's limits is refused.

        The SPSS file keeps the codes, wording and value labels of a labelled file, and gives them to any
        other. Switch its weight on again with WEIGHT BY.
        """
        write_whole(path, lambda: rows_bytes(self.solution, rows_format(path), probabilities=probabilities))

    def report(
        self,
        path: PathLike,
        *,
        title: str | None = None,
        template: PathLike | bytes | None = None,
        describe_by: Iterable[str] | None = None,
    ) -> None:
        """Write one HTML file that opens offline. See `slides`. A `template` gives its colours and font."""
        write_whole(path, lambda: report_bytes(*self._told(title, template, describe_by)))

    def slides(
        self,
        path: PathLike,
        *,
        title: str | None = None,
        template: PathLike | bytes | None = None,
        describe_by: Iterable[str] | None = None,
    ) -> None:
        """Write an editable PowerPoint file.

        `template` is a .pptx or .potx, which gives the layouts, fonts, colours and size. `describe_by` names
        the columns that say who the segments are, in order. By default the demographics come first.
        A run from `rock.load_study` has its study's choices as the defaults, and its second opinions.
        """
        check_output(Path(path), [template] if isinstance(template, str | PurePath) else [])
        write_whole(path, lambda: slides_bytes(*self._told(title, template, describe_by)))

    def _told(self, *choices: Any) -> tuple[Solution, Brief, list[str]]:
        if self._study is None:
            return self.solution, brief_of(*choices), []
        brief = brief_of(*choices, stored=fitting(self._study.brief, self.solution))
        return (
            self.solution,
            brief,
            self._study.second_opinions(self.solution, lambda r: fit(self.dataset, r.method, **r.parameters)),
        )

    def typing_tool(self, path: PathLike, questions: int | None = None) -> TypingTool:
        """Write a workbook that puts new people in these clusters by that many `questions`, or by few.

        The result has its `questions`, `agreement`, `curve` and `hit_rates`, and can `predict` as it does.

        The questions are chosen by stepwise linear discriminant analysis, up to 50 of them. By default they
        are the fewest that come within two points of the best agreement with up to 12. The workbook says
        "cannot tell" if under half are answered, or an answer is not in its list. It needs 2 to 50 clusters
        and 30 rows.
        """
        write_whole(path, lambda: typing_tool_bytes(self.solution, questions))
        return typing_tool(self.solution, questions)

    def track(
        self,
        waves: Any = None,
        *,
        wave_column: str | None = None,
        period: str | None = None,
        questions: Mapping[str, str | None] | None = None,
        answers: Mapping[str, Mapping[Any, Any]] | None = None,
        reverse: Iterable[str] = (),
        accept: Iterable[str] = (),
        items: Any = None,
        join: Any = None,
        stream: bool | None = None,
        **options: Any,
    ) -> "Tracking":
        """Compare further waves or markets with these rows, like with like, and test what has changed.

        Parameters
        ----------
        waves : dict, or one source
            By name, each a path, bytes, a DataFrame or a Dataset. They join those of a loaded study.
        wave_column, period : str, optional
            Each value of this column is a wave, or each "year", "half-year", "quarter" or "month" in it.
        questions : dict, optional
            The wave's column for some of the study's questions. None leaves a question out.
        answers : dict, optional
            By question, the study's answer for some of the wave's. None makes one no answer.
        reverse, accept : list of str
            The questions whose scale runs the other way, and those to use although they would be set aside.
        items, join : path, bytes or DataFrame, optional
            Newer lookups, as for `rock.read`.
        stream : bool, optional
            Whether files are read in chunks. By default the large ones are.
        **options
            Reading options that differ from the study's, such as `weight`, `sheet` or `rates`.

        Raises
        ------
        RockError
            If a wave shares too few questions. The message names those that it lacks.
        """
        from rock._api.tracking import tracking_of
        from rock._tracking.wave import waves_of

        given, corrections = waves_of(waves, stream), (questions, answers, reverse, accept)
        options |= {"items": items, "join": join}
        found = tracking_of(self.solution, self._study, given, wave_column, period, corrections, **options)
        for sentence in found.warnings:
            warnings.warn(str(sentence), RockWarning, stacklevel=2)
        return found

    def save(self, path: PathLike, *, pins: Mapping[str, "Run"] | None = None) -> None:
        """Write a study: the data, its reading, these clusters and their names. See `rock.load_study`.

        `pins` are further runs on the same file, by name, which the dashboard shows side by side.
        """
        from rock._study.file import save_study

        if not isinstance(pins := pins or {}, Mapping) or not all(isinstance(r, Run) for r in pins.values()):
            raise RockError("pins must be a dictionary of runs by name, such as {'Four': run}.")
        save_study(
            self.solution, path, [(run.solution, str(name)) for name, run in pins.items()], self._study
        )

    def _repr_html_(self) -> str:
        from rock._plots.notebook import summary_html

        return summary_html(self.solution)

    def __repr__(self) -> str:
        found = f"{counted(self.n_clusters, 'cluster')} in {counted(len(self.labels), 'row')}"
        return f"<Run of {title_of(self.solution)} on {self.dataset.name!r}: {found}>"


def cluster(data: Dataset | pd.DataFrame, method: str = "auto", **parameters: Any) -> Run:
    """Cluster a data set by any method, as the dashboard and ``rock cluster`` do.

    Parameters
    ----------
    data : Dataset or DataFrame
        From `rock.read` or `rock.datasets.load`. A DataFrame is first given to `rock.read`.
    method : str
        A name that ``rock cluster --method`` takes, such as "auto", "rock", "ward" or "harp".
    **parameters
        Those of the method's estimator. "kmeans" and "ward" also take ``use_order=False``, which reads scales
        and numbers as categories.
    """
    check_choice("method", method, METHODS)
    return _with_warnings(fit(_dataset(data, "cluster"), method, **parameters))


def from_labels(data: Dataset | pd.DataFrame, column_or_labels: Any) -> Run:
    """Take segments that you already have as the clusters, to profile, export and model them.

    Parameters
    ----------
    data : Dataset or DataFrame
    column_or_labels : str or array of shape (rows,)
        Any column of the file, which is then held back, or a label for each row. The values become the
        clusters' names. A row with a blank or -1 is an outlier.
    """
    dataset, parameters = _dataset(data, "from_labels"), parameters_for(column_or_labels)
    if "column" in parameters:
        dataset = describing_by(dataset, parameters["column"])
    return Run(fit(dataset, GIVEN, **parameters))


def compare(a: Run, b: Run) -> Comparison:
    """Two results on one file, on the rows that both have: a cross `table`, their `ari`, and who `moved`."""
    if not (isinstance(a, Run) and isinstance(b, Run)):
        raise RockError("rock.compare takes two results, as from rock.cluster or rock.from_labels.")
    return compared(a.solution, b.solution)


def _dataset(data: Any, function: str) -> Dataset:
    if isinstance(data, pd.DataFrame):
        data = read(data)
    if not isinstance(data, Dataset):
        raise RockError(
            f"rock.{function} takes a DataFrame or what rock.read returns, not a {type(data).__name__}. "
            "For other data in memory use an estimator, as in rock.AutoRock().fit(data)."
        )
    return data


def estimator_class(method: Method) -> Any:
    """Importing the estimators takes scikit-learn, so that waits until one is asked for."""
    import rock._estimators.methods
    import rock._estimators.projected  # noqa: F401
    from rock._estimators.base import ESTIMATORS

    if method.function not in ESTIMATORS:
        raise RockError(f"The method {method.name} has no estimator. Declare one, as in rock/_estimators.")
    return ESTIMATORS[method.function]


def _with_warnings(solution: Solution) -> Run:
    for sentence in solution.clustering.warnings:
        warnings.warn(sentence, RockWarning, stacklevel=3)
    return Run(solution)
