"""Why a row is in its cluster, or in none."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from rock._analysis.links import graph
from rock._analysis.projected_profiles import subspaces_of
from rock._analysis.tree import has_history, merges_of
from rock._analysis.value_tables import GAP, two_shares
from rock._base.wording import counted, fixed
from rock._cluster.assignment import rule_for_rest
from rock._cluster.history import Merges
from rock._cluster.learned_rules import LogisticRule, RuleWithExceptions
from rock._cluster.rules import CentroidRule, LikelihoodRule, NeighbourRule
from rock._cluster.scored_rules import FactorRule, ScoredLikelihoodRule
from rock._solution.contingency import cluster_label
from rock._solution.fitting import completed, is_repeatable, steps_of
from rock._solution.solution import Solution
from rock._solution.wording import title_of

_NEAREST = 5


class Measure(NamedTuple):
    """A row against every cluster. `merit` is higher where it fits better, and -inf where it cannot go."""

    name: str
    meaning: str
    values: np.ndarray
    merit: np.ndarray


@dataclass(frozen=True, eq=False)
class Reasons:
    """`rival` is the runner-up or, for an outlier, the closest cluster. None if no other is in reach.

    Attributes
    ----------
    by_cluster : neighbours, links and the measure, by cluster number: its own, then the best first.
    values : the row's values with their shares of its cluster and of the rival, most in favour first.
    nearest, similarities : the most similar other rows.
    note : what the measure means, and what stands in for something that the method lacks.
    """

    row: int
    cluster: int
    rival: int | None
    sentences: list[str]
    by_cluster: pd.DataFrame
    values: pd.DataFrame
    nearest: np.ndarray
    similarities: np.ndarray
    note: str


def reasons(solution: Solution, row: int) -> Reasons:
    cluster = int(solution.labels[row])
    neighbours, links = graph(solution).ties_of(row)
    nearest, similarities = graph(solution).most_similar(row, _NEAREST)
    measure = _measure(solution, row, neighbours[:-1])
    ranked = np.lexsort((-links[:-1], -measure.merit))
    in_reach = [int(each) for each in ranked[(np.isfinite(measure.merit) | (links[:-1] > 0))[ranked]]]
    others = [number for number in in_reach if number != cluster and solution.dataset.items.sizes[row]]
    rival = others[0] if others else None

    if not is_repeatable(solution):
        where = "among the outliers" if cluster < 0 else f"in {cluster_label(cluster, solution.given_names)}"
        sentences = [f"An earlier release put it {where}, and the study does not hold the steps."]
    elif cluster < 0:
        cause = _why_outlier(solution, row, neighbours.sum(), links.sum(), similarities)
        sentences = [f"It is an outlier because {cause}"]
    else:
        sentences = [_why_member(solution, row, measure, rival), _ties(neighbours, links, cluster)]
    if rival is not None:
        sentences.append(_about_rival(solution, measure, cluster, rival, neighbours, links))
    elif cluster >= 0 and solution.n_clusters > 1 and neighbours.any():
        sentences.append("There is no runner-up: it has no neighbour in another cluster, and no link to one.")

    shown = [*([cluster] if cluster >= 0 else []), *others, *([-1] if links[-1] or neighbours[-1] else [])]
    values = np.append(np.where(np.isfinite(measure.values), measure.values, np.nan), np.nan)
    columns = {"Neighbours": neighbours[shown], "Links": links[shown], measure.name: values[shown]}
    table, note = pd.DataFrame(columns, index=shown), f"{measure.meaning} {graph(solution).note}".strip()
    own_values = _own_values(solution, row, cluster, rival)
    return Reasons(row, cluster, rival, sentences, table, own_values, nearest, similarities, note)


def _cut_group(merges: Merges, row: int) -> int | None:
    """The size of the row's group where the merge history was cut. None if it was not merged."""
    if not len(rank := np.flatnonzero(merges.rows == row)):
        return None
    if rank[0] in merges.history.dropped and merges.state >= merges.history.dropped_at:
        return 0
    roots = merges.history.roots(merges.state)
    return int(np.count_nonzero(roots == roots[rank[0]]))


def _placed_by_merging(solution: Solution, row: int) -> bool:
    if solution.refined or not (merges := steps_of(solution).merges):
        return False
    everyone_merged = merges.history.n_rows == len(solution.labels)
    return everyone_merged or (_cut_group(merges, row) or 0) >= merges.min_size


def _placed_by_classifier(solution: Solution, row: int) -> bool:
    """Whether it is outside the sample, whose clusters the method's own rule did not suit."""
    steps = steps_of(solution)
    if steps.work is None or row in steps.work.drawn:
        return False
    rule = rule_for_rest(steps)
    return isinstance(rule, RuleWithExceptions) and isinstance(rule.general, LogisticRule)


def _measure(solution: Solution, row: int, neighbours: np.ndarray) -> Measure:
    rule = completed(solution).rule
    if not solution.n_clusters:
        return Measure("Score", "", np.empty(0), np.empty(0))
    if not (is_repeatable(solution) and isinstance(rule, NeighbourRule | LikelihoodRule | CentroidRule)):
        return _fit_on_selected(solution, row)
    if isinstance(rule, NeighbourRule) and _placed_by_merging(solution, row):
        scores = neighbours / (np.diff(graph(solution).edges)[:-1] + 1.0) ** rule.f
        meaning = (
            "The score is the paper's: neighbours in a cluster, divided by (its rows + 1) to the power f."
        )
        return Measure("Score", meaning, scores, np.where(scores > 0, scores, -np.inf))
    scores = rule.scores(steps_of(solution).work.population.take(np.array([row])))[0]
    if isinstance(rule, NeighbourRule):
        meaning = (
            "The score is the paper's: neighbours among a cluster's representatives, "
            "divided by (their number + 1) to the power f."
        )
        return Measure("Score", meaning, np.maximum(scores, 0), scores)
    if isinstance(rule, LikelihoodRule):
        meaning = (
            "The log-likelihood is what refinement maximises: how usual the row's values are in a cluster."
        )
        return Measure("Log-likelihood", meaning, scores, scores)
    distances = np.sqrt(np.maximum(solution.dataset.items.sizes[row] - scores, 0))
    return Measure("Distance", "The distance is to a cluster's average row.", distances, scores)


def _fit_on_selected(solution: Solution, row: int) -> Measure:
    """Each projected method has a rule of its own. This one measure stands in for them all."""
    vocabulary, counts = solution.dataset.items.vocabulary, solution.counts
    own = solution.dataset.items.of_row(row)
    fits = np.zeros(solution.n_clusters)
    every = [vocabulary.attributes] * solution.n_clusters
    for number, selected in enumerate(subspaces_of(solution) or every):
        names = set(map(str, selected))
        counted_items = [
            item for item in own if names & {vocabulary.item_attributes[item], vocabulary.labels[item]}
        ]
        fits[number] = counts.shares(number)[counted_items].mean() if counted_items else 0
    over = "the attributes selected for that cluster" if subspaces_of(solution) else "all attributes"
    meaning = (
        "The fit stands in for the method's own rule: the share of a cluster's rows that have this row's "
        f"value (or bin), averaged over {over}."
    )
    return Measure("Fit", meaning, fits, fits)


def _why_member(solution: Solution, row: int, measure: Measure, rival: int | None) -> str:
    cluster, rule = solution.labels[row], steps_of(solution).rule
    name = cluster_label(cluster, solution.given_names)
    if _placed_by_classifier(solution, row):
        return f"It was not in the sample. A classifier trained on the sample put it in {name}."
    if _placed_by_merging(solution, row):
        if _cut_group(merges_of(solution), row) == 1:
            return f"It was never merged, and counts as {name} since the minimum size is 1."
        by = "its links" if isinstance(rule, NeighbourRule) else "its distance to other rows"
        return f"Merging put it in {name}, by {by}."
    if isinstance(rule, LikelihoodRule):
        by = "The model" if solution.method == "latent-class" else "Refinement"
        if rival is None:
            return f"{by} found {name} the most likely for it."
        odds = np.exp(min((measure.values[cluster] - measure.values[rival]) / rule.temperature, 50))
        times = "over 1,000" if odds > 1000 else fixed(odds, 0 if odds >= 10 else 1)
        return f"{by} put it in {name}, which is {times} times as likely as the next."
    if not isinstance(rule, NeighbourRule | CentroidRule):
        return f"{title_of(solution)} put it in {name}, judging each cluster on its own attributes."
    how = "has the highest score" if isinstance(rule, NeighbourRule) else "has the nearest average row"
    steps = steps_of(solution)
    if row not in (steps.merges.rows if steps.merges else steps.work.drawn):
        return f"It was not in the sample, and was labelled afterwards: {name} {how}."
    if has_history(solution):
        return f"Merging left it out, and it was labelled afterwards: {name} {how}."
    return f"It is in {name}, which {how}."


def _ties(neighbours: np.ndarray, links: np.ndarray, cluster: int) -> str:
    if not neighbours.any():
        return "It has no neighbours."
    near, linked = counted(neighbours.sum(), "neighbour"), counted(links.sum(), "link")
    if (neighbours[cluster], links[cluster]) == (neighbours.sum(), links.sum()):
        return f"It has {near} and {linked}, all within that cluster."
    return f"That cluster holds {neighbours[cluster]:,} of its {near} and {links[cluster]:,} of its {linked}."


def _about_rival(
    solution: Solution, measure: Measure, cluster: int, rival: int, neighbours: np.ndarray, links: np.ndarray
) -> str:
    ties = f"{counted(neighbours[rival], 'neighbour')} and {counted(links[rival], 'link')}"
    if cluster < 0:
        return f"The closest cluster is {cluster_label(rival, solution.given_names)}, with {ties}."
    sentence = f"The runner-up is {cluster_label(rival, solution.given_names)}, with {ties}."
    if measure.merit[rival] > measure.merit[cluster] + 1e-9:
        sentence += f" By {measure.name.lower()} alone it would go there, so this row is on a border."
    return sentence


def _why_outlier(solution: Solution, row: int, neighbours: int, links: int, similarities: np.ndarray) -> str:
    rule = steps_of(solution).rule
    if not solution.dataset.items.sizes[row]:
        return "it holds no items, so nothing ties it to any other row."
    if _placed_by_classifier(solution, row):
        return "a classifier trained on the sample finds it most like that sample's outliers."
    if isinstance(rule, ScoredLikelihoodRule | FactorRule):
        if rule.scoring.straight_lining.rows(solution.dataset.items.take(np.array([row])))[0]:
            return "it gives one answer to every question on the scale, and straight-liners are set aside."
        return "its only answers are off their scales, and those say nothing about a cluster."
    if isinstance(rule, LikelihoodRule):
        return "its values are likelier as a random mix than in any cluster."
    if not isinstance(rule, NeighbourRule | CentroidRule):
        return f"{title_of(solution)} finds it too far from every cluster, on their attributes."
    if isinstance(rule, NeighbourRule) and not neighbours:
        best = f"reaches {fixed(similarities[0], 3)}" if len(similarities) else "shares nothing with it"
        return f"it has no neighbour: theta is {rule.theta:g}, and the most similar row {best}."
    if not solution.n_clusters:
        return f"no group reached {counted(merges_of(solution).min_size, 'row')}."
    if not _placed_by_merging(solution, row):
        return "it has no neighbour among the rows that represent the clusters."
    if isinstance(rule, NeighbourRule) and not links:
        return (
            f"it has no link: it has {counted(neighbours, 'neighbour')}, but no other row shares one with it."
        )
    if not (size := _cut_group(merges_of(solution), row)):
        return "it was still alone at the outlier step, with a third of the groups left."
    company = "alone" if size == 1 else f"in a group of {size:,} rows"
    return (
        f"it was still {company} when merging was cut, "
        f"and a cluster needs {counted(merges_of(solution).min_size, 'row')}."
    )


def _own_values(solution: Solution, row: int, cluster: int, rival: int | None) -> pd.DataFrame:
    """Without a rival, the other share is that of all rows."""
    values = two_shares(solution.counts, cluster, rival).iloc[solution.dataset.items.of_row(row)]
    return values.sort_values(GAP, ascending=False, kind="stable", ignore_index=True)
