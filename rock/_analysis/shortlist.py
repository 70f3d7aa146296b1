"""A few stable solutions that differ from each other: in k, in level or pattern, or in the batteries used."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from rock._analysis.by_k import automatic_parameters, search_for
from rock._analysis.short_labels import brief
from rock._base.progress import part_of
from rock._base.wording import fixed
from rock._data.dataset import Dataset
from rock._solution.contingency import agreement
from rock._solution.fitting import describing_by, fit, recut
from rock._solution.solution import Solution
from rock._solution.wording import is_centred

NONE_STABLE = "No solution from 2 to 7 clusters is stable here. Try fewer or other columns."

_MOST, _MOST_BATTERIES, _SHORTEST_BATTERY = 4, 3, 3
_COUNTS = range(2, 8)
_STABLE, _SMALLEST_SHARE = 0.75, 0.03
_MUCH_THE_SAME = 0.8


class Proposal(NamedTuple):
    solution: Solution
    title: str
    sentence: str


class _Basis(NamedTuple):
    """`purpose` completes "Good for", and is empty for the basis that the user chose."""

    dataset: Dataset
    changes: dict[str, bool]
    title: str = ""
    purpose: str = ""


class _Candidate(NamedTuple):
    start: Solution
    basis: _Basis
    k: int
    stability: float
    labels: np.ndarray


def shortlist(solution: Solution) -> list[Proposal]:
    """By automatic ROCK on the same rows. Each basis gets a turn before any gets a second."""
    parameters = automatic_parameters(solution)
    first = fit(solution.dataset, "auto", **parameters)
    bases, by_basis = list(_bases(first)), []
    for turn, basis in enumerate(bases):
        with part_of("Trying other solutions", turn, len(bases)):
            start = fit(basis.dataset, "auto", **parameters | basis.changes) if turn else first
            by_basis.append(_stable(start, basis))
    chosen: list[_Candidate] = []
    for candidate in (each for turn in zip_longest(*by_basis) for each in turn if each):
        overlaps = (agreement(candidate.labels, other.labels, first.dataset.items) for other in chosen)
        if len(chosen) < _MOST and all(overlap < _MUCH_THE_SAME for overlap in overlaps):
            chosen.append(candidate)
    return [_proposal(each, chosen) for each in chosen]


def _bases(first: Solution) -> Iterator[_Basis]:
    dataset, forming = first.dataset, first.dataset.items.vocabulary.described
    yield _Basis(dataset, {})
    members: dict[str, list[str]] = {}
    for attribute in dataset.schema.values():
        if attribute.battery and attribute in forming:
            members.setdefault(attribute.battery, []).append(attribute.name)
    batteries = [names for names in members.values() if len(names) >= _SHORTEST_BATTERY]
    if centred := is_centred(first):
        yield _Basis(dataset, {"centre": False}, "by level", "telling apart how high people rate things")
    elif centred is not None:
        purpose = "telling apart what people put first, however high they rate everything"
        yield _Basis(dataset, {"centre": True}, "by pattern", purpose)
    for names in sorted(batteries, key=len, reverse=True)[:_MOST_BATTERIES]:
        if dataset.files and (others := [each.name for each in forming if each.name not in names]):
            topic = f"“{brief(dataset.schema[names[0]].title, 50)}”"
            purpose = f"a view of one topic: the {len(names)} questions that begin with {topic}"
            if (alone := describing_by(dataset, *others)).row_ids.equals(dataset.row_ids):
                yield _Basis(alone, {}, f"on {topic} and its battery", purpose)


def _stable(start: Solution, basis: _Basis) -> list[_Candidate]:
    """The suggested k comes first, and then the most detailed."""
    search = search_for(start)
    table = search.complete(_COUNTS).table
    is_sound = (table["clusters"] == table["k"]) & (table["smallest_share"] >= _SMALLEST_SHARE)
    table = table[is_sound & (table["stability"] >= _STABLE)].sort_values(["suggested", "k"], ascending=False)
    lines = zip(table["k"].tolist(), table["stability"].tolist(), strict=True)
    return [_Candidate(start, basis, k, own, search.labels[k].astype(np.intp)) for k, own in lines]


def _proposal(candidate: _Candidate, chosen: list[_Candidate]) -> Proposal:
    """Solutions on one basis are told apart by where their k stands among the others."""
    start, basis, k, stability, _ = candidate
    counts = [each.k for each in chosen if each.start is start]
    if k == search_for(start).suggested:
        detail = "a start, since the data suggests this number of clusters"
    elif k == max(counts):
        detail = "targeting, with finer clusters that are still stable"
    elif k == min(counts):
        detail = "a simple story of a few broad groups"
    else:
        detail = "a balance of detail and simplicity"
    purpose = basis.purpose if basis.purpose and k == counts[0] else detail
    sentence = f"Good for {purpose} (quick stability {fixed(stability, 2)})."
    return Proposal(recut(start, k), f"{k} clusters {basis.title}".strip(), sentence)
