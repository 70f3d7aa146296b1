"""Clusters that reflect how people answered, or how much they bought, more than what."""

import numpy as np

from rock._data.counts import ratio
from rock._data.encoding import with_unticked
from rock._data.items import Items
from rock._data.sampling import probe

SKIPPING = "skipped questions (missing cells)"
END_ANSWERS = "a habit of using the ends of the scale"
MIDDLE_ANSWERS = "a habit of avoiding the ends of the scale"
AGREEING = "agreeing with everything"
DISAGREEING = "disagreeing with everything"
SAME_ANSWER = "giving the same answer throughout"

# How often a cluster's row must have more of a habit than another row.
_TELLS_APART = 0.85
_STYLE_TELLS_APART = 0.8  # Lower, since two clusters often share a habit and so count against each other.
_SKIPPED_SHARE = 0.15
_SIZE_RATIO = 2
_FEWEST_QUESTIONS = 5  # On fewer, any opinion looks like a habit.
_FEWEST_POINTS = 4
_END_SHARE = 0.2
_MOST, _NEARLY_ALL = 0.75, 0.9
_LEANING = 0.2  # From the middle of a scale, where its end is 1.
_CORRELATED = 0.05
_OPPOSED_PAIRS = 0.05
_MOST_PEOPLE = 50_000


def find_artefacts(items: Items, labels: np.ndarray, n_clusters: int) -> dict[int, str]:
    """What a cluster mostly reflects, by its number. Of two causes, the more specific is named."""
    if n_clusters < 2:
        return {}
    if items.weights_are_counts:
        rows, items = probe(items, _MOST_PEOPLE)
        labels = labels[rows]
    weights = np.ones(len(items)) if items.relative_weights is None else items.relative_weights
    causes = _of_amounts(with_unticked(items), labels, weights)
    if (answers := _scale_answers(items)).shape[1] >= _FEWEST_QUESTIONS:
        causes = _of_style(answers, labels, weights) | causes
    found = {int(number): cause for cause, marked in causes.items() for number in np.flatnonzero(marked)}
    return dict(sorted(found.items()))


def _of_amounts(items: Items, labels: np.ndarray, weights: np.ndarray) -> dict[str, np.ndarray]:
    vocabulary, causes = items.vocabulary, {}
    columns = int(vocabulary.exclusive.sum())
    answers = items.matrix @ vocabulary.exclusive[vocabulary.attribute_of].astype(np.int64)
    if answers.sum() < items.matrix.nnz:
        higher, own, others = _against_others(items.sizes - answers, labels, weights)
        larger = (higher >= _TELLS_APART) & (own >= _SIZE_RATIO * others)
        smaller = (higher <= 1 - _TELLS_APART) & (_SIZE_RATIO * own <= others)
        causes["how many options were ticked" if columns else "basket size"] = larger | smaller
    if columns:
        higher, own, others = _against_others(columns - answers, labels, weights)
        causes[SKIPPING] = (higher >= _TELLS_APART) & (own - others >= _SKIPPED_SHARE * columns)
    return causes


def _scale_answers(items: Items) -> np.ndarray:
    """(rows, scales): each answer from -1 at the lowest point, or at disagreement, to 1; or NaN."""
    vocabulary = items.vocabulary
    scales = [
        (j, attribute)
        for j, attribute in enumerate(vocabulary.described)
        if attribute.is_scale and len(attribute.order) >= _FEWEST_POINTS
    ]
    answers = np.full((len(items), len(scales)), np.nan, np.float32)
    by_item = items.matrix.tocsc() if scales else items.matrix
    starts = np.searchsorted(vocabulary.attribute_of, np.arange(len(vocabulary.attributes) + 1))
    for column, (j, attribute) in enumerate(scales):
        order = attribute.order[::-1] if "disagree" in attribute.order[-1].lower() else attribute.order
        places = dict(zip(order, np.linspace(-1, 1, len(order)).round(6), strict=True))
        for item in range(*starts[j : j + 2]):
            holders = by_item.indices[by_item.indptr[item] : by_item.indptr[item + 1]]
            answers[holders, column] = places.get(vocabulary.values[item], np.nan)
    return answers


def _of_style(answers: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> dict[str, np.ndarray]:
    """Strong opinions also give end answers, or high ones throughout, so each habit is told from those."""
    given, filled = np.isfinite(answers), np.nan_to_num(answers)

    def mean(cells: np.ndarray) -> np.ndarray:
        return cells.sum(axis=1) / np.maximum(given.sum(axis=1), 1)

    higher, own, others = _against_others(mean(np.abs(answers) == 1), labels, weights)
    habit = (np.maximum(higher, 1 - higher) >= _STYLE_TELLS_APART) & (np.abs(own - others) >= _END_SHARE)
    for number in np.flatnonzero(habit):
        by_sides = _told_by_sides(filled, labels == number, weights)
        habit[number] = by_sides < max(higher[number], 1 - higher[number])
    causes = {END_ANSWERS: habit & (own > others), MIDDLE_ANSWERS: habit & (own < others)}

    for cause, signed in ((AGREEING, filled), (DISAGREEING, -filled)):
        higher, own, _ = _against_others(mean(signed), labels, weights)
        habit = causes[cause] = (higher >= _TELLS_APART) & (own >= _LEANING)
        for number in np.flatnonzero(habit):
            members = labels == number
            leans = weights[members] @ signed[members] > _LEANING * weights[members] @ given[members]
            habit[number] = leans.mean() >= _NEARLY_ALL and not _ask_one_thing(
                signed[~members], weights[~members]
            )

    same = np.max([mean(answers == point) for point in np.unique(filled)], axis=0)
    higher, own, _ = _against_others(same, labels, weights)
    return causes | {SAME_ANSWER: (higher >= _TELLS_APART) & (own >= _NEARLY_ALL)}


def _told_by_sides(answers: np.ndarray, members: np.ndarray, weights: np.ndarray) -> float:
    """How well the members are told from the rest by which side of each scale they chose, and no more."""
    sides = np.sign(answers)
    sides /= np.maximum(np.linalg.norm(sides, axis=1, keepdims=True), 1)
    direction = (members / (weights @ members) - ~members / (weights @ ~members)) * weights @ sides
    return float(_against_others(sides @ direction, members - 1, weights)[0][0])


def _ask_one_thing(answers: np.ndarray, weights: np.ndarray) -> bool:
    """Whether the other rows reject most questions, or answer them alike: then agreeing is an opinion."""
    means = np.average(answers, axis=0, weights=weights)
    if (means < -_LEANING).mean() >= _MOST:
        return True
    centred = (answers - means) * np.sqrt(weights)[:, None]
    centred /= np.maximum(np.linalg.norm(centred, axis=0), 1e-9)
    correlations = (centred.T @ centred)[np.triu_indices(answers.shape[1], 1)]
    opposed = correlations < -_CORRELATED - 2 * np.linalg.norm(weights) / weights.sum()
    return bool(correlations.mean() >= _CORRELATED and opposed.mean() < _OPPOSED_PAIRS)


def _against_others(
    amounts: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Per cluster: the chance that its row has a higher amount than another row, its mean, and theirs."""
    level = np.unique(amounts, return_inverse=True)[1]
    ties = np.bincount(level, weights)
    ranks = (np.cumsum(ties) - ties / 2)[level]
    sizes, rank_sums, sums = (np.bincount(labels + 1, weights * each)[1:] for each in (1, ranks, amounts))
    rest = (weights.sum() - sizes).round(6)
    higher = ratio(rank_sums - sizes**2 / 2, sizes * rest, 0.5)
    return higher, ratio(sums, sizes, 0), ratio(weights @ amounts - sums, rest, 0)
