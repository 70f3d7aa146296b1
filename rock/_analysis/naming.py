"""Names for clusters, proposed from their strongest traits."""

import re
from collections import Counter

import numpy as np

from rock._analysis.commercial import commercial_of
from rock._analysis.judged import judged
from rock._analysis.phrases import Phrase, Phraser, joined
from rock._analysis.pooling import enough_people, for_others, people_of, untold_items
from rock._analysis.traits import Trait, TraitFinder, skipped_shares
from rock._solution.contingency import OUTLIERS, cluster_label
from rock._solution.names import distinct
from rock._solution.solution import Solution, derived

_USUAL_PARTS, _MOST_PARTS, _CANDIDATES = 2, 4, 12
_LONGEST_NAME = 72
# Beside the first trait of a name, a much weaker one would mislead.
_WEAKEST_PART = 0.4
# A name says what people are, unless what they are not is clearly stronger.
_NEGATED = 0.8
# “Get angry easily; get irritated easily” says one thing twice.
_ECHO = 0.6
_MOSTLY_SKIPPED, _SKIPPED_GAP = 0.5, 0.2


def names_of(solution: Solution) -> list[str]:
    """A different name for each cluster: the user's where given, and else one from its traits."""
    given = solution.given_names
    rest = [number for number in range(solution.n_clusters) if number not in given]
    names = distinct([*given.values(), *(_proposed(solution)[number] for number in rest)])
    return [name for _, name in sorted(zip([*given, *rest], names, strict=True))]


def titled(solution: Solution, number: int) -> str:
    """For a list of clusters: the name that the user gave, or else as in ``Cluster 2: soda``."""
    if number < 0 or number in solution.given_names:
        return OUTLIERS if number < 0 else solution.given_names[number]
    return f"{cluster_label(number)}: {_proposed(solution)[number]}"


def leading_traits(solution: Solution, cluster: int, most: int) -> list[Trait]:
    """Those in the proposed name come first, so that the figures beside a name bear it out."""
    found = _trait_finder(solution).traits(cluster, max(most, _CANDIDATES))
    traits = [trait for trait in found if enough_people(solution, trait.people)]
    name = _name_parts(solution)[cluster] if cluster >= 0 else []
    places = {phrase: place for place, phrase in enumerate(name)}
    return sorted(traits, key=lambda trait: places.get(phraser(solution).phrase(trait), len(name)))[:most]


@derived
def _trait_finder(solution: Solution) -> TraitFinder:
    return TraitFinder(solution.counts, people_of(solution), untold_items(solution, solution.counts))


def differs_in_rare_values(solution: Solution, cluster: int) -> bool:
    """For a cluster without traits: whether it would have some if rare values could be told."""
    return bool(_finder_of_all(solution).traits(cluster, 1))


@derived
def _finder_of_all(solution: Solution) -> TraitFinder:
    return TraitFinder(
        solution.counts, people_of(solution), np.zeros(len(solution.dataset.items.vocabulary), bool)
    )


@derived
def phraser(solution: Solution) -> Phraser:
    counts = filter(None, (solution.counts, solution.held_back_counts))
    return Phraser(title for each in counts for title in each.items.vocabulary.titles)


@derived
def _proposed(solution: Solution) -> tuple[str, ...]:
    """A cluster that outlasts an edit keeps its name, also where a new one would get the same."""
    names = list(map(joined, _name_parts(solution)))
    if not solution.edits:
        return tuple(distinct(names))
    parent, clusters = solution.parent, solution.clusters
    before = _proposed(for_others(parent) if solution.pooled else parent)
    old_first = sorted(range(len(names)), key=lambda number: clusters[number].is_new)
    names = distinct(names[n] if clusters[n].is_new else before[clusters[n].id] for n in old_first)
    return tuple(name for _, name in sorted(zip(old_first, names, strict=True)))


@derived
def _name_parts(solution: Solution) -> list[list[Phrase]]:
    """Names that would be alike get more parts."""
    found = [_phrases(judged(solution), number) for number in range(solution.n_clusters)]
    phrases, lengths = [own for own, _ in found], [length for _, length in found]
    while True:
        chosen = [frozenset(own[:length]) for own, length in zip(phrases, lengths, strict=True)]
        uses = Counter(chosen)
        longer = [i for i, own in enumerate(chosen) if uses[own] > 1 and lengths[i] < len(phrases[i])]
        if not longer:
            return [own[:length] for own, length in zip(phrases, lengths, strict=True)]
        for number in longer:
            lengths[number] += 1


def _phrases(solution: Solution, cluster: int) -> tuple[list[Phrase], int]:
    """The phrases that could name a cluster, best first, and how many of them it needs."""
    strengths: dict[Phrase, float] = {}
    if commercial := commercial_of(solution):
        for category, strength in commercial.standing_out(cluster, _CANDIDATES):
            strengths.setdefault(Phrase(commercial.phrase(cluster, category), listed=True), strength)
    for trait in () if commercial else _trait_finder(solution).traits(cluster, _CANDIDATES):
        phrase = phraser(solution).phrase(trait)
        strengths.setdefault(phrase, trait.strength * (_NEGATED if phrase.negated else 1))
    skipped, usual = skipped_shares(solution.counts, cluster)
    if not commercial and skipped > _MOSTLY_SKIPPED and skipped - usual >= _SKIPPED_GAP:
        strengths[Phrase("skipped most questions", clause=True)] = skipped - usual
    if commercial and solution.n_clusters > 1 and commercial.is_mixed(cluster):
        return [Phrase("Broad mix", listed=True), *strengths][:_MOST_PARTS], 1
    if not strengths and not commercial and differs_in_rare_values(solution, cluster):
        return [Phrase("Set apart by rare values")], 1
    if not strengths:
        return [Phrase("All clustered rows" if solution.n_clusters == 1 else "Much like everyone")], 1
    first = max(strengths, key=strengths.__getitem__)
    strengths |= {one: strengths[one] * _ECHO for one in strengths if one != first and _echoes(one, first)}
    best = sorted(strengths, key=lambda phrase: -strengths[phrase])[:_MOST_PARTS]
    strong = [one for one in best[:_USUAL_PARTS] if strengths[one] >= _WEAKEST_PART * strengths[best[0]]]
    return best, len(strong) if len(joined(strong)) <= _LONGEST_NAME else 1


def _echoes(phrase: Phrase, first: Phrase) -> bool:
    """Whether two phrases have half their words in common."""
    own, other = (set(re.findall(r"[^\W\d_]{2,}", one.subject.casefold())) for one in (phrase, first))
    return 2 * len(own & other) >= len(own | other) > 1
