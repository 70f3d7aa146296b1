"""Whether few rows lie between two clusters, or the clusters are slices of one continuum.

The rows of two clusters are placed on the line from one to the other. There is a gap where their
density has a valley that is clearly deeper than in data drawn from a continuum fitted to the same rows.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy import sparse

from rock._base.caching import cached_while_alive
from rock._base.progress import report
from rock._cluster.continuum import Continuum
from rock._cluster.scores import Scoring
from rock._data.encoding import with_unticked
from rock._data.items import Items, incidence
from rock._data.sampling import people_at, probe, probe_sample, rank_order

MOST_JUDGED = 20
FEWEST_ROWS = 5

_ROWS = 4000
_CELLS_PER_PAIR = 60_000  # More rows of a wide table add time, and little else.
_FEWEST_SAMPLED = 1000
_MOST_REMEMBERED = 2000
_NUMBER_BINS = 16
_PRIOR_ROWS = 3  # Shrinks what a rare item says.
_AVERAGING_ROUNDS = 3
_LEAST_NOISE = 0.2
_BANDWIDTH = 0.1  # Of the distance between the two clusters' centres.
_GRID = np.linspace(-0.5, 1.5, 81)
_DRAWN_ROWS = 4000
_MOST_COPIES = 8
_DEEPEST_CONTINUUM = 0.15  # A valley that is clearly deeper than this needs no comparison.
_ON_OWN_SIDE = 0.7  # A valley that runs through a cluster does not part it from the other.
_CLEARLY_DEEPER = 0.85
_STANDARD_ERRORS = 1.65  # One-sided, at 5%.


@dataclass(frozen=True)
class Border:
    """What lies between two sets of clusters.

    `valley` is the lowest density between them over the lower peak: 0 is empty, and 1 is no dip.
    `continuum` is the same for a fitted continuum, or None where the valley alone settled the matter.
    """

    first: tuple[int, ...]
    second: tuple[int, ...]
    valley: float
    continuum: float | None
    gap: bool


@dataclass(frozen=True)
class Gaps:
    """`groups` are the judged clusters, joined wherever no gap parts them, and `shares` their weight.

    `borders` has those at which clusters were joined, and those between the groups.
    """

    groups: tuple[tuple[int, ...], ...] = ()
    shares: tuple[float, ...] = ()
    borders: tuple[Border, ...] = ()

    def between(self, one: int, other: int) -> Border:
        """The border that decided on two judged clusters."""
        return next(
            border
            for border in self.borders
            if (one in border.first and other in border.second)
            or (one in border.second and other in border.first)
        )


def find_gaps(
    items: Items, labels: np.ndarray, subspaces: Sequence[Collection[str]] = (), *, centre: bool = False
) -> Gaps:
    """Join the nearest clusters that have no gap between them, until every pair that is left has one.

    Outliers and the rows of very small clusters count with the nearest cluster: leaving out the rows
    in between would make a gap. Each respondent is one piece of evidence, whatever their sampling weight.
    `subspaces` names each projected cluster's columns. Two such clusters are compared on theirs alone.
    With `centre` the clusters are of patterns, so a row's level does not move it along the line.
    """
    rows, _ = probe(items, _ROWS)
    rows = rows[items.sizes[rows] > 0]
    rows = rows[rank_order(items.take(rows))]
    sizes = np.bincount(labels[rows] + 1)[1:]
    judged = sorted(
        n for n in np.argsort(-sizes, kind="stable")[:MOST_JUDGED].tolist() if sizes[n] >= FEWEST_ROWS
    )
    if len(judged) < 2:
        return Gaps()
    people = people_at(items, rows)
    answers = _Answers.of(with_unticked(people), Scoring.of(people, centre=True).centred if centre else ())
    labels = _nearest(answers.matrix, labels[rows], judged)
    members = {(n,): labels == n for n in judged}
    centres = {group: answers.centre(own) for group, own in members.items()}
    borders: dict[tuple[tuple[int, ...], tuple[int, ...]], Border] = {}
    if len(known := _judged_pairs(items)) > _MOST_REMEMBERED:
        known.clear()
    while untried := [pair for pair in combinations(sorted(members), 2) if pair not in borders]:
        report("Looking for gaps", len(borders) / (len(borders) + len(untried)))
        first, second = min(untried, key=lambda pair: np.square(centres[pair[0]] - centres[pair[1]]).sum())
        columns = frozenset(name for n in first + second for name in subspaces[n]) if subspaces else None
        pair = centre, columns, np.packbits([members[first], members[second]]).tobytes()
        if (found := known.get(pair)) is None:
            seen = answers if columns is None else answers.on(columns)
            found = known[pair] = _judge(seen, members[first], members[second])
        border = borders[first, second] = Border(first, second, *found)
        if not border.gap:
            joined = tuple(sorted(first + second))
            members[joined] = members.pop(first) | members.pop(second)
            centres[joined] = answers.centre(members[joined])
    groups = tuple(sorted(members))
    final = (one for one in borders.values() if not one.gap or {one.first, one.second} <= set(groups))
    shares = (float(np.average(members[group], weights=people.relative_weights)) for group in groups)
    return Gaps(groups, tuple(shares), tuple(final))


@cached_while_alive
def _judged_pairs(_: Items) -> dict[object, tuple[float, float | None, bool]]:
    """Another k leaves most clusters as they were, and so the borders between them."""
    return {}


@dataclass(frozen=True, eq=False)
class _Answers:
    """Rows of items. For each item: its attribute, its score or NaN, and whether it is one of few steps.

    `columns` has the name of each item's column, and `centred` those of the columns that lose their level.
    """

    matrix: sparse.csr_array
    attribute_of: np.ndarray
    scores: np.ndarray
    coarse: np.ndarray
    columns: np.ndarray
    centred: tuple[str, ...]

    @classmethod
    def of(cls, items: Items, centred: tuple[str, ...]) -> "_Answers":
        """Numbers are cut anew into equal steps, since bins of equal size would close any gap."""
        vocabulary = items.vocabulary
        numbers = {
            name: column
            for name, column in items.numbers.items()
            if name in vocabulary.attributes and np.isfinite(column).any()
        }
        kept = np.flatnonzero(~np.isin(vocabulary.item_attributes, list(items.numbers)))
        matrix = sparse.hstack(
            [items.matrix[:, kept], *map(_in_equal_steps, numbers.values())], format="csr", dtype=float
        )
        steps = np.arange(len(numbers) * _NUMBER_BINS)
        return cls(
            matrix,
            np.append(vocabulary.attribute_of[kept], len(vocabulary.attributes) + steps // _NUMBER_BINS),
            np.append(vocabulary.scores[kept], steps % _NUMBER_BINS),
            np.append(vocabulary.exclusive[vocabulary.attribute_of[kept]], np.zeros(len(steps), bool)),
            np.append(vocabulary.item_attributes[kept], np.array(list(numbers), object).repeat(_NUMBER_BINS)),
            centred,
        )

    def on(self, columns: Collection[str]) -> "_Answers":
        """Some columns, without their order: a projected cluster may lie amid the values of other rows."""
        kept = np.array([name in columns for name in self.columns], bool)
        matrix = self.matrix.multiply(kept).tocsr()
        matrix.eliminate_zeros()
        return replace(self, matrix=matrix, scores=np.full(len(kept), np.nan))

    def take(self, rows: np.ndarray) -> "_Answers":
        """Some rows, and only the items that they hold."""
        matrix = self.matrix[rows]
        used = np.flatnonzero(np.bincount(matrix.indices))
        attribute_of = np.unique(self.attribute_of[used], return_inverse=True)[1]
        return _Answers(
            matrix[:, used],
            attribute_of,
            self.scores[used],
            self.coarse[used],
            self.columns[used],
            self.centred,
        )

    def centre(self, members: np.ndarray) -> np.ndarray:
        """The roots of the items' frequencies, so that distances are Hellinger's."""
        counts = members @ self.matrix
        return np.sqrt(counts / max(1, counts.sum()))


def _in_equal_steps(column: np.ndarray) -> sparse.csr_array:
    rows = np.flatnonzero(np.isfinite(column))
    low, high = np.quantile(column[rows], (0.01, 0.99))
    edges = np.linspace(low, high, _NUMBER_BINS + 1)[1:-1]
    return incidence(rows, np.searchsorted(edges, column[rows]), (len(column), _NUMBER_BINS))


def _nearest(matrix: sparse.csr_array, labels: np.ndarray, clusters: list[int]) -> np.ndarray:
    """The labels, with every row outside `clusters` given to the one that makes it likeliest."""
    counts = matrix.T @ (labels[:, None] == clusters) + 0.5
    likeliest = (matrix @ np.log(counts / counts.sum(axis=0))).argmax(axis=1)
    return np.where(np.isin(labels, clusters), labels, np.array(clusters)[likeliest])


def _judge(answers: _Answers, first: np.ndarray, second: np.ndarray) -> tuple[float, float | None, bool]:
    """The valley, that of a continuum if it was needed, and whether there is a gap."""
    rows = np.flatnonzero(first | second)
    most = max(_FEWEST_SAMPLED, _CELLS_PER_PAIR * len(first) // max(1, answers.matrix.nnz))
    rows = rows[probe_sample(len(rows), most)]
    pair, side = answers.take(rows), second[rows]
    if side.all() or not side.any() or not pair.matrix.nnz:
        return 1.0, None, False
    positions, weights, step = _line_between(pair, side)
    bandwidth = max(_BANDWIDTH, step)
    place, low, peak = _deepest_valley(_density(positions, bandwidth))
    valley = low / peak
    own_sides = min((positions[~side] < place).mean(), (positions[side] > place).mean())
    if own_sides < _ON_OWN_SIDE or not _deeper(low, peak, 1):
        return valley, None, False
    if _deeper(low, peak, _DEEPEST_CONTINUUM):
        return valley, None, True
    continuum, rng = Continuum(pair.matrix, pair.attribute_of, positions), np.random.default_rng(0)
    copies = range(min(_MOST_COPIES, 1 + _DRAWN_ROWS // len(rows)))
    drawn = np.concatenate([_mean_by_row(continuum.draw(rng), weights) for _ in copies])
    _, drawn_low, drawn_peak = _deepest_valley(_density(drawn, bandwidth))
    expected = drawn_low / drawn_peak
    return valley, expected, _deeper(low, peak, expected)


def _line_between(pair: _Answers, side: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Each row's position, with the two centres at 0 and 1; the items' weights; and the coarsest step.

    By reciprocal averaging, as in correspondence analysis, from the two sides. A few rounds forget where
    the border was drawn, which would leave a dip of its own. No row has a say in its own position.
    """
    matrix, attribute_of = pair.matrix, pair.attribute_of
    counts, ordered = matrix.sum(axis=0), np.isfinite(pair.scores)

    def by_attribute(per_item: np.ndarray) -> np.ndarray:
        return np.bincount(attribute_of, per_item)[attribute_of]

    answered = by_attribute(counts)
    scores = np.nan_to_num(pair.scores)
    scores = ordered * (
        scores - by_attribute(counts * scores) / np.maximum(by_attribute(counts * ordered), 1)
    )
    scores /= np.sqrt(by_attribute(counts * scores**2) + 1e-9)
    level = scores * np.isin(pair.columns, pair.centred)

    def without_level(weights: np.ndarray) -> np.ndarray:
        return weights - level * (counts * level @ weights) / (counts @ level**2 + 1e-12)

    own_say = np.where(ordered, scores**2, (1 - counts / answered) / (counts + _PRIOR_ROWS))
    positions = side.astype(float)
    for left in reversed(range(_AVERAGING_ROUNDS)):
        # Very short baskets land far out, and would pull the line to themselves.
        positions = positions.clip(-0.5, 1.5)
        positions -= positions.mean()
        sums = positions @ matrix
        sums -= counts * by_attribute(sums) / answered
        weights = np.where(ordered, scores * by_attribute(scores * sums), sums / (counts + _PRIOR_ROWS))
        weights = without_level(weights)
        # As in factor scores, a question counts for more where it has less noise. Done in every round,
        # that would feed on itself.
        explained = by_attribute(counts * weights**2) / by_attribute(positions**2 @ matrix + 1e-12)
        precision = 1.0 if left else 1 / np.maximum(1 - explained, _LEAST_NOISE)
        weights = without_level(weights * precision)
        positions = _mean_by_row(matrix, weights) - _mean_by_row(matrix, precision * own_say) * positions
        start, end = positions[~side].mean(), positions[side].mean()
        if end - start < 1e-12:
            return np.zeros(len(side)), np.zeros(len(counts)), 0.0
        positions, weights = (positions - start) / (end - start), weights / (end - start)
        shift = start / (end - start)
    # Smoothing over the step that one answer makes keeps a single question from passing for a gap.
    variances = by_attribute(pair.coarse * counts * weights**2) / answered
    return positions, weights - shift, float(np.sqrt(variances.max()) * len(side) / matrix.nnz)


def _mean_by_row(matrix: sparse.csr_array, per_item: np.ndarray) -> np.ndarray:
    return matrix @ per_item / np.maximum(np.diff(matrix.indptr), 1)


def _density(positions: np.ndarray, bandwidth: float) -> np.ndarray:
    """Smoothed counts on the grid, scaled so that each has its mean as its variance, as a count has."""
    places = np.rint((positions - _GRID[0]) / (_GRID[1] - _GRID[0])).astype(int)
    counts = np.bincount(places[(places >= 0) & (places < len(_GRID))], minlength=len(_GRID))
    return np.sqrt(2) * np.exp(-0.5 * ((_GRID[:, None] - _GRID) / bandwidth) ** 2) @ counts


def _deepest_valley(density: np.ndarray) -> tuple[float, float, float]:
    """The clearest dip between the centres: its place, its density, and that of the lower peak."""
    peaks = np.minimum(np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1])
    place = np.argmax((np.sqrt(peaks) - np.sqrt(density)) * ((_GRID > 0) & (_GRID < 1)))
    if peaks[place] <= density[place]:
        return 0.5, 1.0, 1.0
    return float(_GRID[place]), float(density[place]), float(peaks[place])


def _deeper(low: float, peak: float, valley: float) -> bool:
    """Whether the dip is clearly deeper than `valley`. The root of a count has a variance of a quarter."""
    bound = _CLEARLY_DEEPER * valley
    return bool(np.sqrt(bound * peak) - np.sqrt(low) > _STANDARD_ERRORS * np.sqrt(1 + bound) / 2)
