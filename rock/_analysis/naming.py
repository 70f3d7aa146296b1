"""Names for clusters. Each proposal makes a claim that is true of most members, and of few other rows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import combinations, islice
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse

from rock._analysis.claims import HABITS, Claim, Rows
from rock._analysis.commercial import commercial_of
from rock._analysis.judged import judged
from rock._analysis.phrases import Phrase, affirms, boxes, capital, is_statement, joined, nets, phraser
from rock._analysis.pooling import for_others, untold_items
from rock._data.counts import ratio, yes_or_no_items
from rock._data.items import BASKET, incidence
from rock._solution.contingency import OUTLIERS, cluster_label
from rock._solution.names import distinct
from rock._solution.solution import Solution, derived
from rock._solution.wording import is_centred

LONGEST_NAME, THEME = 40, " items"

_RIVALS, _CANDIDATES, _FINALISTS, _MOST_LISTED, _GLANCE = 30, 30, 12, 4, 14
_LEAST_GAP, _SIZE_GAP, _HABIT_GAP, _PACKAGING, _FEWEST_IN_A_DRAW = 0.05, 0.2, 0.3, 0.2, 5_000
# What these claims are worth to a reader, where one of an answer or of an end of a scale is worth 1.
_ABSENCE, _MIDDLE, _UNTABLED, _LISTED, _SIZE, _TWO_PARTS, _ECHO = 0.3, 0.7, 0.8, 0.8, 0.2, 1.15, 0.7
_BROKEN_OFF, _DENIAL = 0.65, 0.8
_COMMON = 0.2
"""To lack a rarer item says nothing, as most rows do."""


class Name(NamedTuple):
    """Most of the cluster's weight is in rows for which all the `claims` hold."""

    text: str
    claims: tuple[Claim, ...] = ()


class _Part(NamedTuple):
    claim: Claim
    phrase: Phrase
    worth: float = 1.0


def names_of(solution: Solution) -> list[str]:
    """A different name for each cluster: the user's where given, and else the proposal."""
    given = solution.given_names
    rest = [number for number in range(solution.n_clusters) if number not in given]
    names = distinct([*given.values(), *(proposals(solution)[number].text for number in rest)])
    return [name for _, name in sorted(zip([*given, *rest], names, strict=True))]


def titled(solution: Solution, number: int) -> str:
    """For a list of clusters: the name that the user gave, or else as in ``Cluster 2: Soda``."""
    if number < 0 or number in solution.given_names:
        return OUTLIERS if number < 0 else solution.given_names[number]
    return f"{cluster_label(number)}: {proposals(solution)[number].text}"


@derived
def proposals(solution: Solution) -> tuple[Name, ...]:
    """The clearest cluster chooses first. One that outlasts an edit keeps its name while that is true."""
    namer, chosen = _Namer(judged(solution)), dict[int, Name]()
    if solution.edits:
        before = proposals(for_others(solution.parent) if solution.pooled else solution.parent)
        old = {number: before[one.id] for number, one in enumerate(solution.clusters) if not one.is_new}
        chosen = {number: name for number, name in old.items() if namer.is_true(number, *name.claims)}
    options = {number: namer.options(number) for number in range(solution.n_clusters) if number not in chosen}
    taken = {name.text.casefold() for name in chosen.values()}
    for number in sorted(options, key=lambda number: -max(options[number].values())):
        merits = {
            name: merit * _ECHO ** sum(_likeness(name, other) for other in islice(chosen.values(), _RIVALS))
            for name, merit in options[number].items()
            if name.text.casefold() not in taken or not name.claims
        }
        chosen[number] = max(merits, key=merits.__getitem__)
        taken.add(chosen[number].text.casefold())
    texts = distinct(name.text for name in chosen.values())
    return tuple(
        chosen[number]._replace(text=text) for number, text in sorted(zip(chosen, texts, strict=True))
    )


def _likeness(one: Name, other: Name) -> int:
    """A point each for beginning alike, for being about the same things, and for one's holding the other."""
    own, others = ({claim.column or claim.values for claim in name.claims} for name in (one, other))
    is_part = one.text.startswith(other.text) or other.text.startswith(one.text)
    return (one.text[:_GLANCE] == other.text[:_GLANCE]) + (own == others) + is_part


def _themes(
    kind: Literal["any", "favours"], leading: list[str], names: Iterable[str], worth: float
) -> Iterator[_Part]:
    """In a large catalogue most share no product, but may share a word such as “Christmas”."""
    words = Counter(word for name in leading for word in dict.fromkeys(re.findall(r"[^\W\d_]{3,}", name)))
    for word in (word for word, uses in words.most_common(_FINALISTS) if uses > 1):
        values = tuple(name for name in names if word in name and re.search(rf"\b{word}\b", name))
        # A word that often counts, as in “set of 3”, only says how things are packed.
        packed = sum(bool(re.search(rf"{word}[ /](?i:of |\d)", name)) for name in values)
        if packed < _PACKAGING * len(values):
            yield _Part(Claim(kind, values=values), Phrase(word + THEME, is_whole=True), worth)


class _Namer:
    """Rivals are the largest clusters. The others, of which there can be thousands, get less of a search."""

    def __init__(self, solution: Solution) -> None:
        self._counts, self._vocabulary = solution.counts, solution.dataset.items.vocabulary
        self._rows, self._commercial = Rows(solution), commercial_of(solution)
        self._untold, self._phraser = untold_items(solution, solution.counts), phraser(solution)
        self._is_item, self._phrase = yes_or_no_items(solution.dataset.items), cache(self._worded)
        self._is_centred = is_centred(solution)
        totals, weights = self._counts.totals, self._counts.items.row_weights
        places = self._counts.groups, np.arange(len(weights))
        self._members = sparse.csr_array((weights, places), (len(totals), len(weights)))
        self._rivals = np.argsort(-(totals[:-1] / totals.sum()).round(9), kind="stable")[:_RIVALS]

    def options(self, cluster: int) -> dict[Name, float]:
        """Names of one part or two, with how well each tells the cluster from the others."""
        if len(self._rivals) == 1:
            return {Name("All clustered rows"): 1}
        most = _CANDIDATES if cluster in self._rivals else _MOST_LISTED
        parts = [*(self._purchases if self._commercial else self._answers)(cluster, most), *self._habits]
        merits: dict[tuple[_Part, ...], float] = {(part,): self._merit(cluster, part) for part in parts}
        best = [own[0] for own in sorted(merits, key=lambda own: -merits[own])[: most // 2] if merits[own]]
        for first, second in combinations((part for part in best if part.phrase.can_be_joined), 2):
            is_news = first.claim.column != second.claim.column or self._is_listed(first.claim.column)
            if is_news and first.claim[1:] != second.claim[1:] and 2 * merits[second,] > merits[first,]:
                merits[first, second] = _TWO_PARTS * self._merit(cluster, first, second)
        names = {
            Name(capital(joined([part.phrase for part in own])), tuple(part.claim for part in own)): merits[
                own
            ]
            for own in sorted(merits, key=lambda own: -merits[own])[:_FINALISTS]
            if merits[own]
        }
        is_rare = (self._untold & (self._counts.mean_row(cluster) > 0.5)).any()
        return names | {Name("Set apart by rare values" if is_rare else "Broad mix"): 0}

    def is_true(self, cluster: int, *claims: Claim) -> bool:
        return not claims or self._is_most(cluster, self._held(claims))

    def _held(self, claims: tuple[Claim, ...]) -> np.ndarray:
        return np.asarray(self._members @ np.logical_and.reduce([*map(self._rows.holding, claims)]))

    def _is_most(self, cluster: int, held: np.ndarray) -> bool:
        """With a margin where the rows may be a draw from a larger file."""
        margin = (len(self._counts.groups) >= _FEWEST_IN_A_DRAW) / np.sqrt(
            max(self._counts.sizes[cluster], 9)
        )
        return bool(held[cluster] > (0.5 + 1e-9 + margin) * self._counts.totals[cluster])

    def _merit(self, cluster: int, *parts: _Part) -> float:
        """The mean of the gaps from all other rows and from the cluster that comes nearest. 0 if untrue."""
        kept = min(part.phrase.kept for part in parts)
        if kept < 0.1 or len(text := joined([part.phrase for part in parts])) > LONGEST_NAME:
            return 0
        held, totals = self._held(tuple(part.claim for part in parts)), self._counts.totals
        shares = ratio(held, totals, 0)
        gap = shares[cluster] - ratio(held.sum() - held[cluster], totals.sum() - totals[cluster], 0)
        least = _SIZE_GAP if parts[0].claim.kind in ("up to", "over") else _LEAST_GAP
        if not self._is_most(cluster, held) or gap < least:
            return 0
        if parts[0].claim.kind in HABITS:  # Then no opinion of theirs means anything.
            return 10 * parts[0].worth * bool(gap >= _HABIT_GAP)
        apart = max(
            gap / 10, (gap + shares[cluster] - shares[self._rivals[self._rivals != cluster]].max()) / 2
        )
        worth = np.mean([part.worth for part in parts]) * _BROKEN_OFF ** ("…" in text)
        return round(float(apart * worth * kept**0.7), 9)

    @cached_property
    def _sets(self) -> tuple[list[Claim], sparse.csr_array, np.ndarray, np.ndarray]:
        """Each item, net and run from an end of a scale: claims, items, worth, and the rivals' shares."""
        vocabulary, found = self._vocabulary, dict[Claim, float]()
        for column, value, score in zip(
            vocabulary.item_attributes, vocabulary.values, vocabulary.scores, strict=True
        ):
            found[Claim("any", column, (value,))] = 1 if np.isnan(score) else _MIDDLE
        for attribute in (one for one in vocabulary.described if not one.is_set):
            order, values = attribute.order, list(self._rows.items_of(attribute.name))
            runs = (run for n in range(1, len(order)) for run in (order[:n], order[n:]))
            worth = {
                run: 1 if attribute.is_number else _UNTABLED for run in runs if 3 * len(run) <= 2 * len(order)
            }
            worth |= dict.fromkeys([*nets(attribute, values).values(), *boxes(attribute)], 1)
            if is_statement(attribute):  # What members say of themselves tells more than what they deny.
                worth = {(value,): _MIDDLE for value in values} | worth
                worth = {run: own * (1 if affirms(run) else _DENIAL) for run, own in worth.items()}
            found |= {Claim("any", attribute.name, run): own for run, own in worth.items()}
        pairs = [
            (at, self._rows.items_of(claim.column).get(value, -1))
            for at, claim in enumerate(found)
            for value in claim.values
        ]
        owners, items = np.array([pair for pair in pairs if pair[1] >= 0], int).reshape(-1, 2).T
        marks = incidence(owners, items, (len(found), len(vocabulary))).astype(float)
        shares = np.array([marks @ self._counts.shares(rival) for rival in self._rivals])
        return list(found), marks, np.array([*found.values()]) * (marks @ self._untold == 0), shares

    def _answers(self, cluster: int, most: int) -> Iterator[_Part]:
        """Only what sets the cluster apart among those who answered, though it must hold for most of all."""
        (claims, marks, worth, shares), counts, vocabulary = self._sets, self._counts, self._vocabulary
        own, usual, of_all = (
            marks @ one for one in (counts.shares(cluster), counts.overall, counts.mean_row(cluster))
        )
        rivals, gaps = shares[self._rivals != cluster], own - usual
        is_item = np.pad(self._is_item, (0, len(own) - len(vocabulary)))
        has = (of_all > 0.5) * (gaps > 1e-3) * (1 + 2 * gaps + own - rivals.max(axis=0))
        lacks = (
            is_item
            * (of_all < 0.5)
            * (gaps < -1e-3)
            * (usual > _COMMON)
            * (1 - 2 * gaps + rivals.min(axis=0) - own)
        )
        worth = worth * np.where(lacks, _ABSENCE, 1)
        merits, uses = (np.maximum(has, lacks) * worth).round(9), Counter[str]()
        for at in np.argsort(-merits, kind="stable")[: min(5 * most, np.count_nonzero(merits))]:
            claim = claims[at] if has[at] else claims[at]._replace(kind="none")
            if uses.total() < most and (is_item[at] or uses[claim.column] < 3):
                uses[claim.column] += 1
                yield _Part(claim, self._phrase(claim), worth[at])
                if not is_item[at]:  # For where a rival's name begins with the same question.
                    attribute = vocabulary.described[self._rows.places[claim.column]]
                    yield _Part(claim, self._phraser.alone(attribute, claim.values, LONGEST_NAME), worth[at])
        for column in np.array(vocabulary.attributes, object)[~vocabulary.exclusive]:
            items = np.fromiter(self._rows.items_of(column).values(), int)
            items = items[(gaps[items] > 1e-3) & (of_all[items] <= 0.5) & (worth[items] > 0)]
            order = np.argsort(-(own[items] * np.log(own[items] / usual[items])).round(9), kind="stable")
            leading = vocabulary.values[items[order[:most]]].tolist()
            yield from self._lists(Claim("any", column, tuple(leading[:_MOST_LISTED])))
            if column == BASKET:
                yield from _themes("any", leading, self._rows.items_of(column), _ABSENCE)

    def _purchases(self, cluster: int, most: int) -> Iterator[_Part]:
        assert self._commercial is not None
        found, names = self._commercial.standing_out(cluster, most), self._commercial.bought.categories
        for at, strength in found:
            for claim in (Claim("mostly", values=(names[at],)), Claim("favours", values=(names[at],))):
                worth = (strength / found[0][1]) ** 0.5 * (1.5 if claim.kind == "mostly" else 1)
                yield _Part(claim, self._phrase(claim), worth)
        yield from self._lists(Claim("favours", values=tuple(names[at] for at, _ in found[:_MOST_LISTED])))
        yield from _themes("favours", [names[at] for at, _ in found], names, _MIDDLE)

    def _lists(self, longest: Claim) -> Iterator[_Part]:
        """Where most have no one item, they may have one of several."""
        for length in range(2, len(longest.values) + 1):
            for claim in (longest._replace(values=own) for own in combinations(longest.values, length)):
                yield _Part(claim, self._phrase(claim), _LISTED**length)

    def _worded(self, claim: Claim) -> Phrase:
        kind, column, values = claim
        if self._is_listed(column) and (column == BASKET or len(values) > 1 or kind == "none"):
            return self._phraser.items(
                values, LONGEST_NAME, {"none": "no ", "mostly": "mostly "}.get(kind, "")
            )
        attribute = self._vocabulary.described[self._rows.places[column]]
        return self._phraser.phrase(attribute, ("0",) if kind == "none" else values, LONGEST_NAME)

    def _is_listed(self, column: str) -> bool:
        return column == BASKET or not self._vocabulary.exclusive[self._rows.places[column]]

    @cached_property
    def _habits(self) -> list[_Part]:
        """What can be said of a row whatever it chose."""
        said = {}
        if self._commercial or self._vocabulary.attributes == (BASKET,):
            usual = str(int(np.median(self._rows.sizes)))
            for claim in (Claim("up to", values=(usual,)), Claim("over", values=(usual,))):
                said[claim] = f"Broad mix, {claim.kind} {usual} item{'s' * (usual != '1')} each", _SIZE
        elif self._rows.asked.any():
            said[Claim("skips")] = HABITS["skips"], 1
        if self._is_centred:  # Such rows have no pattern to be named for.
            said[Claim("flat")] = HABITS["flat"], 0.4
        told = set(self._vocabulary.values[~self._untold])
        for answer in dict.fromkeys(answer for battery in self._rows.batteries for answer in battery):
            said[Claim("same")] = HABITS["same"], 0.5
            if answer in told and self._rows.holding(claim := Claim("same", values=(answer,))).any():
                said[claim] = f"Nearly always: {self._phraser.answer(answer)}", 0.9
        return [_Part(claim, Phrase(text, is_whole=True), worth) for claim, (text, worth) in said.items()]
