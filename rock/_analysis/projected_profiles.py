"""Tables that show which attributes hold each cluster of a projected result together."""

from collections.abc import Hashable
from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from rock._analysis.tables import titles_of
from rock._base.bidi import isolated
from rock._base.wording import percent, rounded
from rock._data.counts import quantile
from rock._data.schema import Attribute
from rock._projected.fitting import Selection, selection
from rock._projected.regions import Regions
from rock._projected.rules import BoxRule, GridRule, TableRule
from rock._projected.table import Encoding
from rock._solution.contingency import cluster_label
from rock._solution.fitting import completed, is_repeatable, steps_of
from rock._solution.solution import Solution, derived

_BINS = 20
_MOST_VALUES = 8


class Distribution(NamedTuple):
    """`shares` has the columns "cluster" and "all rows", by value or by the middle of a bin."""

    attribute: str
    numeric: bool
    shares: pd.DataFrame


class _Observed(NamedTuple):
    """An attribute's numbers or codes in some rows, with the rows' weights."""

    values: np.ndarray
    weights: np.ndarray

    @property
    def mean(self) -> float:
        return float(np.average(self.values, weights=self.weights))

    def shares(self, edges: np.ndarray) -> np.ndarray:
        return np.histogram(self.values, edges, weights=self.weights)[0] / (self.weights.sum() or 1)


@derived
def selection_of(solution: Solution) -> Selection:
    return selection(solution.dataset, completed(solution))


def subspaces_of(solution: Solution) -> list[list[Hashable]] | None:
    """The names of each cluster's attributes, strongest first. None unless the method is projected."""
    return selection_of(solution).selected_attributes if _is_projected(solution) else None


def columns_of_attributes(solution: Solution) -> dict[str, str]:
    """The column that each attribute of a projected solution comes from. A set gives one for each item."""
    return {feature.name: feature.column for feature in _encoding(solution).features}


def regions_of(solution: Solution) -> Regions | None:
    """None for a method without dense regions, and for a stored result that it no longer repeats."""
    if isinstance(solution.clustering.rule, GridRule) and is_repeatable(solution):
        return steps_of(solution).details.subspace_clusters
    return None


def trials_short(solution: Solution) -> tuple[int, float] | None:
    """The trials for each pivot that DOC or FastDOC made, and those that its guarantee needs, if more."""
    if not (isinstance(solution.clustering.rule, BoxRule) and is_repeatable(solution)):
        return None
    made, needed = (
        solution.clustering.parameters._as_dict()["max_iter"],
        steps_of(solution).details.trials_needed,
    )
    return (made, needed) if needed > made else None


def selected_attributes(solution: Solution) -> pd.DataFrame:
    """A line for each cluster, with its attributes strongest first."""
    chosen = selection_of(solution).selected_attributes
    return pd.DataFrame(
        {
            "Cluster": [cluster_label(number, solution.given_names) for number in range(solution.n_clusters)],
            "Rows": solution.contingency.sizes,
            "Attributes": [len(names) for names in chosen],
            "Selected, strongest first": [", ".join(titles_of(solution, names)) for names in chosen],
        }
    )


def relevance_map(solution: Solution, most: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Relevance, and whether it is selected, by cluster and attribute.

    Of more than `most` attributes, each cluster's strongest are kept, in the table's order.
    """
    relevance = selection_of(solution).relevance
    places = np.full(relevance.shape, np.inf)
    for cluster, names in enumerate(selection_of(solution).selected_attributes):
        places[cluster, relevance.columns.get_indexer(names)] = np.arange(len(names))
    order = np.lexsort((-relevance.max().fillna(-np.inf), places.min(axis=0, initial=np.inf)))
    shown = np.sort(order[:most])
    titles = titles_of(solution, relevance.columns[shown])
    selected = pd.DataFrame(np.isfinite(places[:, shown]), columns=titles)
    return relevance.iloc[:, shown].set_axis(titles, axis=1), selected


def profile(solution: Solution, cluster: int) -> pd.DataFrame:
    """One cluster against all rows, on each of its attributes.

    A cluster can be tight on an attribute without differing from the rest. The shift tells: it is
    the distance between the two means, in standard deviations of all rows.
    """
    lines = []
    for name in selection_of(solution).selected_attributes[cluster]:
        levels, own, everyone = _values(solution, cluster, name)
        if not own.weights.any():
            continue
        if levels:
            commonest = np.bincount(own.values.astype(int), own.weights).argmax()
            own, everyone = (part._replace(values=part.values == commonest) for part in (own, everyone))
            texts = [f"{isolated(levels[commonest])}: {percent(part.mean)}" for part in (own, everyone)]
        else:
            texts = [_middle(part) for part in (own, everyone)]
        if solution.dataset.weights is not None:
            texts = [
                f"{text}, n = {len(part.values):,}" for text, part in zip(texts, (own, everyone), strict=True)
            ]
        spread = np.sqrt(np.average((everyone.values - everyone.mean) ** 2, weights=everyone.weights))
        relevance = selection_of(solution).relevance.loc[cluster, name]
        lines.append(
            (*titles_of(solution, [name]), *texts, relevance, abs(own.mean - everyone.mean) / spread)
        )
    return pd.DataFrame(lines, columns=["Attribute", "This cluster", "All rows", "Relevance", "Shift"])


def distributions(solution: Solution, cluster: int, most: int) -> list[Distribution]:
    """The values of the cluster's `most` strongest attributes, in the cluster and in all rows."""
    found = []
    for name in selection_of(solution).selected_attributes[cluster][:most]:
        levels, own, everyone = _values(solution, cluster, name)
        edges = np.arange(len(levels) + 1) if levels else np.histogram_bin_edges(everyone.values, _BINS)
        shares = pd.DataFrame(
            {"cluster": own.shares(edges), "all rows": everyone.shares(edges)},
            index=levels or (edges[:-1] + edges[1:]) / 2,
        )
        if levels:
            shown = np.sort(np.argsort(-shares.max(axis=1).to_numpy(), kind="stable")[:_MOST_VALUES])
            scale = solution.dataset.schema.get(str(name), Attribute(str(name))).scores
            shares = shares.iloc[sorted(shown, key=lambda place: scale.get(levels[place], np.inf))]
        found.append(Distribution(titles_of(solution, [name])[0], not levels, shares))
    return found


def rules(solution: Solution, most: int) -> pd.DataFrame | None:
    """Regions as readable rules: the one that founded each cluster, those that added rows, then the rest.

    None for a method without regions.
    """
    if (regions := regions_of(solution)) is None:
        return None
    labels = regions.labels
    later = pd.Series(labels).duplicated().to_numpy()
    shown = [regions[i] for i in np.lexsort((np.where(later, 0, labels), later, labels < 0))[:most]]
    lines = [
        (
            cluster_label(each.label, solution.given_names) if each.label >= 0 else "",
            len(each.members),
            each.rule,
        )
        for each in shown
    ]
    table = pd.DataFrame(lines, columns=["Gives rows to", "Rows that match", "Rule"])
    wording = [_wording(solution, each.attributes) for each in shown]
    return table.assign(Where=wording) if any(wording) else table


def _wording(solution: Solution, names: list[Hashable]) -> str:
    pairs = zip(map(str, names), titles_of(solution, names), strict=True)
    return "; ".join(f"{name}: {title}" for name, title in pairs if name != title)


def _is_projected(solution: Solution) -> bool:
    return isinstance(solution.clustering.rule, TableRule) and not solution.edits


def _encoding(solution: Solution) -> Encoding:
    return cast(TableRule, solution.clustering.rule).encoding


@derived
def _columns(solution: Solution) -> np.ndarray:
    return _encoding(solution).encode(solution.dataset)


def _values(solution: Solution, cluster: int, name: object) -> tuple[list[str], _Observed, _Observed]:
    """An attribute's levels, if any; and its numbers or codes in the cluster and in all rows."""
    encoding = _encoding(solution)
    j = selection_of(solution).relevance.columns.get_loc(name)
    attribute = encoding.features[j]
    column = _columns(solution)[j] * attribute.span + attribute.offset
    observed = ~np.isnan(column)
    levels = ["(missing)" if level is None else level for level in attribute.levels]
    weights = solution.dataset.items.row_weights
    own = observed & (solution.labels == cluster)
    return levels, _Observed(column[own], weights[own]), _Observed(column[observed], weights[observed])


def _middle(part: _Observed) -> str:
    """The median, and the range that holds the middle 80%."""
    order = np.argsort(part.values)
    low, median, high = (quantile(part.values[order], part.weights[order], at) for at in (0.1, 0.5, 0.9))
    decimals = max(0, 1 - int(np.floor(np.log10(high - low)))) if high > low else 6
    texts = (np.format_float_positional(rounded(value, decimals), trim="-") for value in (median, low, high))
    return "{} ({} to {})".format(*texts)
