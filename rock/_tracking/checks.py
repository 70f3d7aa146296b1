"""What only the answers show: that a question was not asked, lost an option, or was turned round."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from rock._base.wording import percent
from rock._data.counts import ratio, yes_or_no_items
from rock._data.dataset import Dataset
from rock._data.encoding import MISSING_VALUE, held_back_items, join_items
from rock._data.items import Items
from rock._data.sampling import probe_sample
from rock._model.simulation import columns_of_items

# Nobody giving an answer says something only where this many, and this share, were to be expected.
_FEWEST_EXPECTED, _LEAST_SHARE = 10, 0.01
_MOSTLY_EMPTY, _OTHER_ROUTING = 0.5, 0.1
_OTHER_UNIT = 3
_FEWEST_ROWS, _MOST_ROWS, _SWEEPS = 30, 2000, 3
# In log-likelihood per row. Opinion gains as much by crossing the midpoint by over half a standard deviation.
_LEAST_GAIN, _ERRORS = 0.15, 4


def all_items(rows: Dataset) -> Items:
    """Those that form the clusters and those that are held back."""
    if not rows.held_back.shape[1]:
        return rows.items
    held = held_back_items(rows)
    both = join_items([rows.items, held]).with_schema(rows.schema)
    return replace(both, weights=rows.weights, numbers={**rows.items.numbers, **held.numbers})


def objections(study: Dataset, labels: np.ndarray, wave: Dataset, wave_labels: np.ndarray) -> dict[str, str]:
    """Why some columns cannot be compared. What is expected allows for the wave's own mix of segments."""
    ours = all_items(study)
    theirs, vocabulary = all_items(wave).in_vocabulary(ours.vocabulary), ours.vocabulary
    groups = int(max(labels.max(), wave_labels.max())) + 2
    held, sizes = ours.sums_by(labels + 1, groups)
    expected = ratio(np.bincount(wave_labels + 1, minlength=groups), sizes, 0) @ held
    columns, is_answer = columns_of_items(vocabulary, study.settings), vocabulary.values != MISSING_VALUE
    found = dict.fromkeys(_turned(ours, held, sizes, theirs), "its scale seems to run the other way")
    for name, old in ours.numbers.items():
        spreads = [_spread(numbers) for numbers in (old, theirs.numbers.get(name, old))]
        if 0 < _OTHER_UNIT * min(spreads) < max(spreads):
            found[name] = "its numbers seem to be on another scale"
    is_gone = (
        (theirs.counts == 0) & (expected >= max(_FEWEST_EXPECTED, _LEAST_SHARE * len(theirs))) & is_answer
    )
    for name in set(columns[is_gone]).difference(ours.numbers):
        share = percent(expected[is_gone & (columns == name)].max() / len(theirs))
        what = "a point of its scale" if name in study.schema and study.schema[name].is_scale else "an answer"
        found[name] = f"nobody chose {what} that {share} were expected to"
    names, owners = np.unique(columns, return_inverse=True)
    given, usual = (np.bincount(owners, counts * is_answer) for counts in (theirs.counts, expected))
    # Who is asked moves people between segments as an answer does. More or fewer ticks are an opinion.
    is_single = np.bincount(owners, yes_or_no_items(ours)) == 0
    chance = _ERRORS / 2 * np.sqrt(1 / len(ours) + 1 / len(theirs))
    is_routed = is_single & (np.abs(given - usual) > max(_OTHER_ROUTING, chance) * len(theirs))
    for name, share, count, differs in zip(names, ratio(given, usual, 1), usual, is_routed, strict=True):
        if count >= _FEWEST_EXPECTED and not share:
            found[name] = "nobody answered it"
        elif differs or (count >= _FEWEST_EXPECTED and share < _MOSTLY_EMPTY and name in study.schema):
            found[name] = f"far {'fewer' if share < 1 else 'more'} answered it than in the study"
    return found


def _spread(numbers: np.ndarray) -> float:
    known = numbers[np.isfinite(numbers)]
    return float(np.ptp(np.quantile(known, [0.1, 0.9]))) if len(known) >= _FEWEST_ROWS else 0.0


def _turned(ours: Items, held: sparse.csr_array, sizes: np.ndarray, theirs: Items) -> list[str]:
    """The scales whose mirror image makes the rows likelier in their best segments, singly or as a block.

    A change of mind moves people between segments, and leaves them as likely as they were.
    """
    vocabulary, owner = ours.vocabulary, ours.vocabulary.item_attributes
    scales = {each.name: each for each in vocabulary.described if each.is_scale and len(each.order) > 2}
    if not scales or min(len(ours), len(theirs)) < _FEWEST_ROWS:
        return []
    old, new = (items.matrix[probe_sample(len(items), _MOST_ROWS)].tocsc() for items in (ours, theirs))
    prior = (ours.counts + 1) / (len(ours) + 2)
    logs = np.log((held.toarray() + 2 * prior) / (sizes[:, None] + 2))[
        sizes >= min(sizes.max(), _FEWEST_EXPECTED)
    ].T
    mirrored = vocabulary.values.copy()
    for name, scale in scales.items():
        mirror = dict(zip(scale.order, scale.order[::-1], strict=True))
        mirrored[owner == name] = [mirror.get(value, value) for value in mirrored[owner == name]]
    places = vocabulary.positions_of(replace(vocabulary, values=mirrored))
    gaps = np.where(places[:, None] < 0, -np.log(len(ours)), logs[places]) - logs
    scores, signs = new @ logs, dict.fromkeys(scales, 1)
    usual = (old @ logs).max(axis=1).sum() / old.nnz * new.nnz / new.shape[0]
    keys = (lambda s: s.order, lambda s: s.battery or s.name, lambda s: s.name)
    groups = [
        [n for n, s in scales.items() if key(s) == own]
        for key in keys
        for own in {*map(key, scales.values())}
    ]
    for names in sorted({*map(tuple, groups), tuple(scales)}, key=lambda own: (-len(own), own)) * _SWEEPS:
        own = np.flatnonzero(np.isin(owner, names))
        turned = scores + new[:, own] @ (gaps[own] * np.array([signs[name] for name in owner[own]])[:, None])
        now, gains = scores.max(axis=1), turned.max(axis=1) - scores.max(axis=1)
        # A block must also explain most of why the rows are unlikely.
        least = (
            _LEAST_GAIN
            if len(names) == 1
            else max(_LEAST_GAIN * np.sqrt(len(names)), (usual - now.mean()) / 2)
        )
        if gains.mean() > max(least, _ERRORS * gains.std() / np.sqrt(len(gains))):
            scores, signs = turned, signs | {name: -signs[name] for name in names}
    # A scale that hardly tells the segments apart still goes with the other scales.
    steps = (owner[:, None] == [*scales]) * np.isfinite(vocabulary.scores[:, None]).astype(float)
    points = steps * np.nan_to_num(vocabulary.scores[:, None])
    points -= steps * ratio(points.sum(axis=0), steps.sum(axis=0), 0)
    before, after = (_standardised(rows @ points, rows @ steps) for rows in (old, new))
    ways = np.array([*signs.values()])
    leanings = ways * (old @ points).mean(axis=0) * (new @ points).mean(axis=0)
    ways[_block_against_the_rest(before, after * ways, leanings)] *= -1
    ways[_against_the_rest(before, after * ways)] *= -1
    return [name for name, way in zip(signs, ways, strict=True) if way < 0]


def _standardised(points: np.ndarray, answered: np.ndarray) -> np.ndarray:
    centred = (points - ratio(points.sum(axis=0), answered.sum(axis=0), 0)) * answered
    return ratio(centred, centred.std(axis=0), 0)


def _block_against_the_rest(before: np.ndarray, after: np.ndarray, leanings: np.ndarray) -> np.ndarray:
    """bool (scales,): those that still go with each other, but now against the others.

    The leading eigenvector of the correlations' products parts the two camps. The one that was turned has
    the lower `leanings`, which are positive for a mean that has kept its side of the midpoint.
    """
    usual = before.T @ before / len(before) * (1 - np.eye(before.shape[1]))
    usual *= np.abs(usual) > _ERRORS / np.sqrt(len(before))
    camps = np.linalg.eigh(usual * (after.T @ after))[1][:, -1].round(6)
    block, rest = sorted((camps > 0, camps < 0), key=lambda camp: leanings[camp].sum())
    across = usual[block][:, rest]
    accord = (after[:, block] @ across * after[:, rest]).sum(axis=1)
    # The best of all divisions looks the better by chance, the more scales there are.
    chance = max(_ERRORS, np.sqrt(len(camps))) * accord.std() / np.sqrt(len(after))
    return block & (accord.mean() < -max((across**2).sum() / 2, chance))


def _against_the_rest(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """bool (scales,): those that fall where the study's ridge regression on the others has them rise."""
    precision = np.linalg.inv(before.T @ before / len(before) + np.eye(before.shape[1]))
    slopes = np.diag(np.diag(precision)) - precision
    old, new = (
        ratio((rows * (rows @ slopes)).mean(axis=0), (rows @ slopes).std(axis=0), 0)
        for rows in (before, after)
    )
    return new < -np.maximum(old / 2, _ERRORS / np.sqrt(len(after)))
