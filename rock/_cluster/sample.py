"""The steps that every method for categorical data takes: draw a sample, cluster it, label the rest."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from rock._base.checks import shown
from rock._base.errors import RockError
from rock._base.wording import counted
from rock._cluster.clustering import Clustering
from rock._cluster.continuous import with_numbers_found
from rock._cluster.history import History, Merges, cluster_sizes
from rock._cluster.learned_rules import fit_assignment_rule
from rock._cluster.parameters import Parameters
from rock._cluster.rules import NeighbourRule
from rock._cluster.scored_rules import FactorRule, ScoredLikelihoodRule
from rock._cluster.scores import ordered_attributes
from rock._cluster.similarity import choose_similarity
from rock._cluster.similarity.base import Similarity
from rock._cluster.similarity.expert import Expert
from rock._cluster.similarity.ordered import Ordered
from rock._cluster.similarity.sets import ItemSimilarity
from rock._data.counts import cross_counts
from rock._data.items import Items
from rock._data.sampling import MOST_PEOPLE_LISTED, draw_people, draw_sample, people_at, plain_seed

ORDERED_IF_ANY = object()
"""As the fixed `similarity` of some `Parameters`: "ordered" for data with scales or numbers, else Jaccard."""


@dataclass(frozen=True, eq=False, repr=False)
class Sample:
    """The rows that a method clusters. A method takes one in place of the data, and then draws no other.

    Attributes
    ----------
    population : all rows, in the form that `similarity` compares. That is `Items` for most.
    drawn : the positions that were drawn, rising.
    rows : the position of each of `points`. Where weights are counts, a position recurs.
    points : the sampled rows in the order of their ranks, with sampling weights if `weighted`.
    merges, searches : what was found for another k, and need not be found again.
    """

    population: Any
    drawn: np.ndarray
    rows: np.ndarray
    points: Any
    similarity: Similarity
    seed: int
    weighted: bool
    merges: Merges | None = None
    searches: dict[int, Any] = field(default_factory=dict)

    @classmethod
    def draw(cls, data: Any, parameters: Parameters, seed: int, *, weighted: bool) -> Self:
        measure, population = encoded(data, parameters)
        check_rows(population)
        check_cluster_count(parameters, len(population))
        drawn = draw_sample(len(population), parameters.sample_size, seed)
        if has_counts(population):  # First the lines, as a streamed file must, and then the people on them.
            drawn = drawn[_people_among(population.take(drawn), parameters, seed)]
        rows = drawn[measure.order(population.take(drawn))]
        points = _points_at(population, rows, weighted)
        return cls(population, np.unique(drawn), rows, points, measure.fitted(points), seed, weighted)

    def only(self, kept: np.ndarray) -> Self:
        points = _points_at(self.population, self.rows[kept], self.weighted)
        return replace(
            self, rows=self.rows[kept], points=points, similarity=self.similarity.fitted(points), searches={}
        )

    def part(self, size: int | None) -> np.ndarray:
        """Positions in `points`. Rows that are not items have no ranks, and may be in a simulated order."""
        seed = plain_seed(self.seed) if isinstance(self.points, Items) else self.seed
        return draw_sample(len(self.points), size, seed)

    def spread(self, part: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """The labels of a part as those of all `points`, with -1 for the others."""
        spread = np.full(len(self.points), -1)
        spread[part] = labels
        return spread

    def history(self, part: np.ndarray, merge: Callable[[Any], History]) -> History:
        """What `merge` makes of a part, unless that is at hand."""
        if self.merges and np.array_equal(self.merges.rows, self.rows[part]):
            return self.merges.history
        return merge(self.points if len(part) == len(self.points) else self.points.take(part))


def fit_on_sample(
    partition: Callable[[Sample, Any], Clustering],
    data: Any,
    parameters: Parameters,
    seed: int,
    *,
    weighted: bool = False,
    places_blank_rows: bool = False,
    why_not_k: Callable[[Clustering], str] | None = None,
) -> Clustering:
    """Draw a sample, cluster it, label the other rows, and number the clusters by falling size.

    Parameters
    ----------
    partition : gives the labels of a sample's `points`, with their assignment rule.
    weighted : whether it takes sampling weights.
    places_blank_rows : whether its labels hold for rows without any value. Otherwise those are outliers.
    why_not_k : ends the warning when another number of clusters was found than was asked for.
    """
    if isinstance(sample := data, Sample):
        check_cluster_count(parameters, len(sample.population))
    else:
        sample = Sample.draw(data, parameters, seed, weighted=weighted)
    found = partition(sample, parameters)
    if (
        isinstance(sample.points, Items)
        and not places_blank_rows
        and (blank := sample.points.sizes == 0).any()
    ):
        sizes = cluster_sizes(found.labels)
        if (2 * cluster_sizes(found.labels[blank], len(sizes)) > sizes).any():  # They make up a cluster.
            _check_filled(int((~blank).sum()), parameters)
            found = partition(sample := sample.only(~blank), parameters)
        else:
            found = replace(found, labels=np.where(blank, -1, found.labels))
    found = _with_the_rest(found, sample)
    weights = sample.population.weights if has_counts(sample.population) else None
    found = found.renumbered(found.rule.by_size(np.bincount(found.labels + 1, weights)[1:])[1])
    warnings = []
    if (k := found.parameters.n_clusters) not in (None, found.n_clusters):
        cause = (
            why_not_k(found)
            if why_not_k
            else "the rows do not differ enough to fill that many. Try a lower k."
        )
        warnings.append(f"Found {counted(found.n_clusters, 'cluster')}, not {k:,}: {cause}")
    if isinstance(rule := found.rule, ScoredLikelihoodRule | FactorRule):
        warnings += rule.scoring.straight_lining.notes(sample.points)
    return replace(
        found, sample=sample.drawn, seed=seed, warnings=tuple(warnings), weighted=sample.weighted, work=sample
    )


def cut_again(
    function: Callable[[Any, Any, int], Clustering], earlier: Clustering, parameters: Parameters
) -> Clustering:
    """Equal to a fresh fit with `parameters`, which differ only in k. No link or merge is computed again."""
    sample: Sample = earlier.work
    if np.count_nonzero(np.bincount(sample.rows)) < len(sample.drawn):  # Blank rows may now make no cluster.
        return function(sample.population, parameters, earlier.seed)
    return function(replace(sample, merges=earlier.merges), parameters, earlier.seed)


def _with_the_rest(found: Clustering, sample: Sample) -> Clustering:
    """From the labels of the sample's points to those of all rows."""
    population, exact_rule = sample.population, None
    if has_counts(population):
        found = _copies_together(found, sample.rows)
    labels = np.full(len(population), -1)
    labels[sample.rows] = found.labels
    if len(sample.drawn) < len(labels):
        if isinstance(population, Items) and not keeps_own_rule(found):
            exact_rule = fit_assignment_rule(found.rule, sample.points, found.labels)
        rest = np.flatnonzero(labels < 0)
        labels[rest] = (exact_rule or found.rule).label_points(population.take(rest))
    return replace(found, labels=labels, exact_rule=exact_rule)


def keeps_own_rule(clustering: Clustering) -> bool:
    """ROCK as in the paper labels further rows by the paper's rule, however well that suits its clusters."""
    goodness = getattr(clustering.parameters, "goodness", None)
    return goodness == "paper" and isinstance(clustering.rule, NeighbourRule)


def _copies_together(found: Clustering, rows: np.ndarray) -> Clustering:
    """A row has one label, so its copies go where most of them are. That can empty a cluster."""
    lines = np.unique(rows, return_inverse=True)[1]
    most = cross_counts(lines, found.labels)[:-1].argmax(axis=1)
    labels = np.where(most < found.n_clusters, most, -1)[lines]
    filled = cluster_sizes(labels, found.n_clusters) > 0
    return replace(found, labels=labels).renumbered(np.where(filled, np.cumsum(filled) - 1, -1))


def similarity_of(parameters: Parameters, data: Any = None) -> Similarity:
    """A method without that parameter only ranks its rows by it."""
    choice = getattr(parameters, "similarity", "jaccard")
    return choose_similarity("jaccard" if choice is ORDERED_IF_ANY else choice, data)


def encoded(data: Any, parameters: Parameters) -> tuple[Similarity, Any]:
    """A method's similarity, and a user's rows in its form. Among items, continuous columns are numbers."""
    similarity = similarity_of(parameters, data)
    if isinstance(similarity, ItemSimilarity):
        data = with_numbers_found(data, similarity.tables if isinstance(similarity, Expert) else ())
    points = similarity.points(data)
    if getattr(parameters, "similarity", None) is ORDERED_IF_ANY and not points.pairwise:
        similarity = Ordered() if ordered_attributes(points.vocabulary) else similarity
    return similarity, points


def has_counts(points: Any) -> bool:
    return isinstance(points, Items) and points.weights_are_counts and points.weights is not None


def _points_at(population: Any, rows: np.ndarray, weighted: bool) -> Any:
    if not isinstance(population, Items):
        return population.take(rows)
    people = people_at(population, rows)
    return people if weighted else replace(people, weights=None)


def _people_among(lines: Items, parameters: Parameters, seed: int) -> np.ndarray:
    if lines.n_people < max(2, parameters.n_clusters or 2):
        raise RockError(
            f"The counts add up to {lines.n_people:,}, too few to cluster. If they are sampling weights, "
            "do not call them counts."
        )
    if parameters.sample_size is None and lines.n_people > MOST_PEOPLE_LISTED:
        raise parameters._error(
            f"The counts add up to {lines.n_people:,}, too many to cluster. Set {{sample_size}}."
        )
    return draw_people(lines, parameters.sample_size, seed)


def check_rows(points: Any) -> None:
    if len(points) < 2:
        raise RockError(f"Clustering needs at least 2 rows, and the data has {len(points)}.")
    if isinstance(points, Items) and not points.matrix.nnz:
        raise RockError("The data holds no values to cluster on. Use at least one column that has some.")


def check_cluster_count(parameters: Parameters, n_rows: int) -> None:
    if (k := parameters.n_clusters or 0) > n_rows:
        raise parameters._error(
            f"{{n_clusters}} is {shown(int(k))}, but there are only {n_rows:,} rows. Lower it."
        )
    parameters._check_sample_size()


def _check_filled(filled: int, parameters: Parameters) -> None:
    if filled < max(2, parameters.n_clusters or 2):
        raise RockError(
            f"Only {counted(filled, 'row holds', 'rows hold')} any value, too few to cluster. "
            "Use more columns, or a lower k."
        )
