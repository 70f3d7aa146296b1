"""An honest word on a result: separate groups, slices of a continuum or no structure, and any artefacts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from rock._analysis.artefacts import find_artefacts
from rock._analysis.comparison import overlaps_of
from rock._analysis.judged import judged
from rock._analysis.projected_profiles import columns_of_attributes, subspaces_of
from rock._base.caching import cached_while_alive
from rock._base.errors import RockError
from rock._base.wording import counted, fixed, listed, percent, quoted
from rock._cluster.gaps import FEWEST_ROWS, MOST_JUDGED, Gaps, find_gaps
from rock._cluster.straight_lining import StraightLining
from rock._cluster.structure import Structure, measure_structure, saving_in_subspaces
from rock._data.dataset import Dataset
from rock._data.sampling import people_at
from rock._solution.contingency import DUST, cluster_label, trouble
from rock._solution.methods import GIVEN, PROJECTED
from rock._solution.solution import Solution, derived

Kind = Literal["separate", "continuum", "none"]

GAP_HELP = (
    "The density says how many rows lie between two clusters: 0% is none, and 100% is as many as inside the "
    "thinner one. It counts as a gap only if it is clearly lower than in data without groups."
)

_TOO_FEW_ROWS = 30
_FEW_ROWS = 50
_SMALLEST_GROUP = 0.05  # A few odd rows beyond a gap do not make the rest into groups.
_PAIRS_PER_GAP = 3  # Nor does one cluster that stands apart from many.
_MOST_NAMED = 5
_RESAMPLES = 3
_TRUSTED = 0.6  # Below this stability, Hennig advises against trusting a cluster.
_LEAST_SAVING = 0.05  # Per row, as for structure in all columns,
_BEYOND_CHANCE = 7  # and in all: chance gives that once in a thousand.


@dataclass(frozen=True, eq=False, repr=False)
class Verdict(str):
    """The text "separate", "continuum" or "none", with the words and figures behind it.

    Attributes
    ----------
    kind : that text alone. It is about these clusters, and "none" if they divide nothing.
    heading : the same in a few words, which are more exact.
    meaning : what it means, for a reader who is no statistician. `headline` puts `heading` before it.
    has_structure : whether the data has any, whatever these clusters make of it.
    cautions : sentences on clusters that do not repeat or that reflect a habit of answering, and on
        columns that count twice.
    figures : sentences that give the evidence.
    gaps : a line for each pair of clusters: `first`, `second`, `gap` (bool), `valley` (the density
        between them over the lower peak) and `continuum` (the same in a fitted continuum, where needed).
    artefacts : what a cluster mostly reflects, by its number.
    """

    kind: Kind
    heading: str
    meaning: str
    has_structure: bool
    cautions: list[str]
    figures: list[str]
    gaps: pd.DataFrame
    artefacts: dict[int, str]

    def __new__(cls, kind: Kind, *_: Any) -> Self:
        return super().__new__(cls, kind)

    @property
    def headline(self) -> str:
        return f"{self.heading}. {self.meaning}"

    @property
    def sentences(self) -> list[str]:
        return [self.headline, *self.cautions]

    @property
    def warnings(self) -> list[str]:
        """The sentences that are bad news."""
        return self.sentences if self.kind == "none" else self.cautions


def verdict(solution: Solution, names: Sequence[str] | None = None) -> Verdict:
    """Clusters are called by `names`, or else by the user's names or their numbers."""
    (has_structure, gaps, artefacts), rows = _findings(solution), judged(solution)
    called = _Names(solution.given_names if names is None else dict(enumerate(names)))
    cautions = [
        _on_artefact([number for number, own in artefacts.items() if own == cause], cause, called)
        for cause in dict.fromkeys(artefacts.values())
    ]
    if unsteady := _unsteady(solution):
        cautions.insert(0, _on_unsteady(unsteady, called))
    return Verdict(
        *(_reading(gaps, rows, called) if has_structure else _without_structure(rows)),
        has_structure,
        cautions,
        _figures(has_structure, gaps, rows),
        _by_pair(gaps),
        artefacts,
    )


@derived
def _findings(solution: Solution) -> tuple[bool, Gaps, dict[int, str]]:
    """Whether the data has structure, the gaps between the clusters, and their artefacts."""
    solution = judged(solution)
    items = solution.dataset.items
    artefacts = find_artefacts(items, solution.labels, solution.n_clusters)
    if not (_structure(solution.dataset).found or _holds_in_subspaces(solution)):
        return False, Gaps(), artefacts
    # Straight-liners that were set aside lie between all clusters, and would fill every gap.
    kept = np.flatnonzero((solution.labels >= 0) | ~StraightLining.of(items).rows(items))
    judged_items = items if len(kept) == len(items) else items.take(kept)
    centre = bool(getattr(solution.clustering.parameters, "centre", False))
    gaps = find_gaps(judged_items, solution.labels[kept], centre=centre)
    if len(gaps.groups) < solution.n_clusters and (selected := subspaces_of(solution)):
        # The noise of all other columns can fill a gap.
        column_of = columns_of_attributes(solution)
        subspaces = [{column_of[str(name)] for name in names} for names in selected]
        gaps = max(gaps, find_gaps(items, solution.labels, subspaces), key=lambda found: len(found.groups))
    return True, gaps, artefacts


@derived
def _unsteady(solution: Solution) -> dict[int, float]:
    """The stability of each slice that does not repeat. A cluster that gaps set apart needs no such test."""
    if solution.edits:
        before = _unsteady(solution.parent)
        old = {number: each.id for number, each in enumerate(solution.clusters) if not each.is_new}
        return {number: before[id_] for number, id_ in old.items() if id_ in before}
    slices = [number for group in _findings(solution)[1].groups if len(group) > 1 for number in group]
    # Projected methods are too slow, and a result without its steps came from an earlier release's method.
    if not slices or solution.family in (PROJECTED, GIVEN) or solution.clustering.sample is None:
        return {}
    try:
        overlaps = overlaps_of(solution, _RESAMPLES)
    except RockError:  # These settings cannot cluster a part of the items.
        return {}
    return {number: float(overlaps[number]) for number in sorted(slices) if overlaps[number] < _TRUSTED}


def _holds_in_subspaces(solution: Solution) -> bool:
    """Clusters that agree on a few columns of very many can be lost in a test of all."""
    if solution.family != PROJECTED:
        return False
    saving = saving_in_subspaces(solution.dataset.items, solution.labels)
    return saving > max(_LEAST_SAVING, _BEYOND_CHANCE / len(solution.labels))


@cached_while_alive
def _structure(dataset: Dataset) -> Structure:
    return measure_structure(dataset.items)


@cached_while_alive
def _groups_elsewhere(dataset: Dataset) -> bool:
    """A poor clustering of separate groups has no gaps, but that does not make the data a continuum.

    Straight-liners stand apart too, but they are no group that clusters should follow.
    """
    structure = _structure(dataset)
    kept = ~StraightLining.of(dataset.items).rows(dataset.items)[structure.rows]
    return _parted(find_gaps(people_at(dataset.items, structure.rows[kept]), structure.labels[kept]))


def _parted(gaps: Gaps) -> bool:
    return 1 - max(gaps.shares, default=1) >= _SMALLEST_GROUP


@dataclass(frozen=True)
class _Names:
    names: Mapping[int, str]

    def __call__(self, numbers: Sequence[int]) -> str:
        if self.names.keys() & numbers:
            each = [quoted(self.names[n]) if n in self.names else cluster_label(n) for n in numbers]
            return listed(each, _MOST_NAMED)
        if len(numbers) == 1:
            return cluster_label(numbers[0])
        return f"Clusters {listed([*map(str, numbers)], _MOST_NAMED)}"


def _without_structure(solution: Solution) -> tuple[Kind, str, str]:
    if (people := solution.dataset.items.n_people) < _TOO_FEW_ROWS:
        return (
            "none",
            "No structure",
            f"With {counted(people, 'row')}, no clustering can be told from chance.",
        )
    meaning = (
        f"The data has {_structure(solution.dataset).amount} structure than when it is shuffled. "
        "Treat these clusters as arbitrary cuts, not as natural groups."
    )
    return "none", "No structure", meaning


def _reading(gaps: Gaps, solution: Solution, called: _Names) -> tuple[Kind, str, str]:
    """The kind, heading and meaning of some clusters of data that has structure."""
    scores, joined = solution.contingency, [group for group in gaps.groups if len(group) > 1]
    if not _parted(gaps):
        if scores.share_clustered - scores.largest_share < _SMALLEST_GROUP * scores.share_clustered + 1e-12:
            return "none", "No division", _undivided(solution)
        if _groups_elsewhere(solution.dataset):
            meaning = (
                "The data holds groups with a gap between them, but these clusters do not clearly follow it. "
                "Try another number of clusters, or other settings."
            )
            return "continuum", "Slices that miss the gaps", meaning
        if 2 * scores.shares[list(_unsteady(solution))].sum() > scores.share_clustered:
            meaning = (
                "The patterns in the data are real, but another sample would be divided differently. "
                "Treat these clusters as one of many possible divisions, and do not build on their borders."
            )
            return "continuum", "Slices that do not repeat", meaning
        return "continuum", "Slices of a continuum", _on_continuum(gaps, solution, called)
    meaning = "The clusters stand apart, with few rows between them."
    if joined:
        slices = "slices" if _unsteady(solution) else "useful slices"
        count = sum(map(len, gaps.groups))
        which = f"{count} largest" if count < solution.n_clusters else count
        meaning = (
            f"The {which} clusters form {len(gaps.groups)} groups with few rows between "
            "them. No clear gap divides "
            f"{', or '.join(called(group) for group in joined)}: treat those as {slices} of one group."
        )
    if is_dust := trouble(scores, solution.n_clusters) == DUST:
        meaning = f"The clusters hold only {percent(scores.share_clustered)} of everyone. " + (
            meaning if joined else "Each lies in a group of its own."
        )
    pairs = comb(sum(map(len, gaps.groups)), 2)
    if _PAIRS_PER_GAP * (pairs - sum(comb(len(group), 2) for group in joined)) < pairs:
        return "continuum", "Mostly slices of a continuum", meaning
    if joined:
        return "separate", "Partly separate groups", meaning
    return "separate", "Cores of separate groups" if is_dust else "Separate groups", meaning


def _undivided(solution: Solution) -> str:
    finding = "no row is in a cluster" if not solution.n_clusters else "there is only one cluster"
    if solution.n_clusters > 1:
        share = percent(solution.contingency.largest_share / (solution.contingency.share_clustered or 1))
        finding = f"one cluster holds {share} of the clustered rows"
    return f"The data has structure, but {finding}. Try more clusters, or other settings."


def _on_continuum(gaps: Gaps, solution: Solution, called: _Names) -> str:
    finding = "the clusters shade into each other, with no clear gap"
    if sorted(solution.contingency.people)[-2] < _FEW_ROWS:
        finding = "no clear gap was found, though clusters of so few rows can hide one"
    subject = "Those that repeat" if _unsteady(solution) else "They"
    meaning = (
        f"The patterns in the data are real, but {finding}. "
        f"{subject} are still useful segments, as age bands are: the borders are a choice."
    )
    largest = gaps.groups[int(np.argmax(gaps.shares))] if gaps.groups else ()
    if apart := [number for group in gaps.groups if group != largest for number in group]:
        return f"{meaning} Only the few rows of {called(apart)} stand apart."
    return meaning


def _on_unsteady(overlaps: Mapping[int, float], called: _Names) -> str:
    verb, bound = ("does", "") if len(overlaps) == 1 else ("do", "at most ")
    return (
        f"{called(list(overlaps))} {verb} not repeat when parts of the rows are clustered again "
        f"(stability {bound}{fixed(max(overlaps.values()), 2)}). Try another number of clusters."
    )


def _on_artefact(numbers: list[int], cause: str, called: _Names) -> str:
    return f"{called(numbers)} mostly {'reflects' if len(numbers) == 1 else 'reflect'} {cause}."


def _figures(has_structure: bool, gaps: Gaps, solution: Solution) -> list[str]:
    structure = _structure(solution.dataset)
    figures = [
        f"The data has {structure.amount} structure than when it is shuffled. Knowing a row's cluster, of a "
        f"few, improves the prediction of its values by {fixed(structure.gain, 2)} in log-likelihood, and by "
        f"{fixed(structure.shuffled_gain, 2)} in shuffled copies."
    ]
    if has_structure and not structure.found:
        figures.append("That is over all columns. On their own few, these clusters agree far beyond chance.")
    judged = sum(map(len, gaps.groups))
    if 0 < judged < solution.n_clusters:
        figures.append(
            f"Gaps were sought among {judged} of the {solution.n_clusters:,} clusters: the largest, up to "
            f"{MOST_JUDGED}, with at least {FEWEST_ROWS} sampled rows each."
        )
    if any(
        solution.contingency.people[n] < _FEW_ROWS for group in gaps.groups if len(group) > 1 for n in group
    ):
        figures.append(f"Beside a cluster of fewer than about {_FEW_ROWS} rows, a gap can go unseen.")
    return figures


def _by_pair(gaps: Gaps) -> pd.DataFrame:
    pairs = combinations(sorted(number for group in gaps.groups for number in group), 2)
    lines = [(*pair, (one := gaps.between(*pair)).gap, one.valley, one.continuum) for pair in pairs]
    kinds = {"first": int, "second": int, "gap": bool, "valley": float, "continuum": float}
    return pd.DataFrame(lines, columns=list(kinds)).astype(kinds)
