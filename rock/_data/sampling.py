"""Which rows are clustered, and the order that makes their own order irrelevant."""

import secrets
from dataclasses import replace
from itertools import pairwise

import numpy as np

from rock._data.items import Items

MOST_PEOPLE_LISTED = 20_000_000

_PROBE_SEED = 2_718_281_828
_APART = 0x9E3779B97F4A7C15
_CONFIDENCE = 0.95


def drawn_seed(random_state: int | None) -> int:
    """None asks for another seed each time."""
    return secrets.randbits(32) if random_state is None else random_state


def sample_keys(random_state: int) -> np.random.Generator:
    """Row i's key is the i-th `.random()` draw, and a sample is the rows with the lowest keys.

    So a file read in pieces gives the same sample as the whole file in memory. The stream is not NumPy's own
    for that seed: in simulated data, those can be the very numbers that chose each row's group.
    """
    return np.random.default_rng(int(random_state) ^ _APART)


def plain_seed(random_state: int) -> int:
    """The seed that draws by NumPy's own stream, which is fair to rows that are in the order of rank."""
    return int(random_state) ^ _APART


def draw_sample(rows: int, size: int | None, random_state: int) -> np.ndarray:
    """Row positions, in rising order."""
    if size is None or size >= rows:
        return np.arange(rows)
    return np.sort(np.argpartition(sample_keys(random_state).random(rows), size)[:size])


def draw_people(items: Items, size: int | None, random_state: int) -> np.ndarray:
    """`draw_sample`, but of the repeated rows where weights are counts. A position may then recur."""
    if not items.weights_are_counts:
        return draw_sample(len(items), size, random_state)
    if size is not None and items.n_people > max(size, MOST_PEOPLE_LISTED):
        people = np.sort(sample_keys(random_state).choice(items.n_people, size, replace=False))
    else:
        people = draw_sample(items.n_people, size, random_state)
    return np.searchsorted(np.cumsum(items.row_weights)[:-1], people + 0.5)


def people_at(items: Items, rows: np.ndarray) -> Items:
    """The rows that `draw_people` gave. Counts are spent on repeating them, and sampling weights stay."""
    taken = items.take(rows)
    return replace(taken, weights=None, weights_are_counts=False) if items.weights_are_counts else taken


def probe_sample(rows: int, size: int) -> np.ndarray:
    """The rows on which a result is judged, whatever its seed."""
    return draw_sample(rows, size, plain_seed(_PROBE_SEED))


def probe(items: Items, size: int) -> tuple[np.ndarray, Items]:
    """The people on whom a result is judged: their rows' positions, and their items."""
    rows = draw_people(items, size, plain_seed(_PROBE_SEED))
    return rows, people_at(items, rows)


def smallest_share_seen(sample_size: int, min_size: int) -> float:
    """The share of all rows that a cluster needs to have `min_size` rows in the sample, most likely."""
    from scipy.special import betaincinv

    min_size = min(min_size, sample_size)
    return float(betaincinv(min_size, sample_size - min_size + 1, _CONFIDENCE))


def rank_order(items: Items) -> np.ndarray:
    """Row positions sorted by their items, as words are by their letters."""
    letter = np.dtype(np.min_scalar_type(len(items.vocabulary))).newbyteorder(">")
    text = items.matrix.indices.astype(letter).tobytes()
    edges = (items.matrix.indptr.astype(np.int64) * letter.itemsize).tolist()
    words = [text[start:stop] for start, stop in pairwise(edges)]
    return np.array(sorted(range(len(words)), key=words.__getitem__), np.int64)
