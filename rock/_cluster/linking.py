"""ROCK's merge history: neighbours, then links and merges within each connected component."""

from collections.abc import Iterator, Sequence

import numpy as np

from rock._base.memory import check_pairs_fit, how_many_fit
from rock._base.parallel import blocks, run_tasks, stream_tasks, thread_count
from rock._cluster.history import History
from rock._cluster.merging import BYTES_PER_PAIR, Merger
from rock._cluster.overlap import BLOCK_ROWS, MOST_COUNTED, pack_flags, padded
from rock._cluster.similarity.base import TOLERANCE, Points, Similarity
from rock._kernels import merging as scores
from rock._kernels import overlap as kernels
from rock._kernels.overlap import LANES, WORD

GOODNESS = {"paper": scores.PAPER, "balanced": scores.BALANCED}

# Up to this many rows are merged in one piece: finding or separating components would cost more.
_SMALL = 512
_PANELS_PER_TASK = 16
_CACHED_ROWS = 64  # Their similarities stay in the processor's cache while each theta is tried.


def paper_f(theta: float) -> float:
    return (1 - theta) / (1 + theta)


def link_history(similarity: Similarity, points: Points, theta: float, goodness: str, f: float) -> History:
    """Every merge among `points`, which are in the order of their ranks."""
    groups = _groups(similarity, points, theta)
    largest = len(groups[0]) if groups else 1
    check_pairs_fit(largest, BYTES_PER_PAIR, "The largest connected group", most_rows=MOST_COUNTED)

    def merge(rows: np.ndarray) -> np.ndarray:
        links = count_links(neighbour_bits(similarity, points.take(rows), theta))
        log = Merger(links, len(rows), GOODNESS[goodness], f).merge()
        log[:, :2] = rows[log[:, :2].astype(np.int64)]
        return log

    # A group with most of the work gets all threads to itself; the others get one each.
    alone = 2 * largest**2 > sum(len(rows) ** 2 for rows in groups)
    logs = [merge(rows) for rows in groups[:alone]]
    if rest := groups[alone:]:
        fitting = how_many_fit(BYTES_PER_PAIR * len(rest[0]) ** 2, thread_count())
        logs += run_tasks(merge, rest, "Merging clusters", threads=fitting)
    return History.from_log(len(points), _interleave(logs))


def balanced_histories(similarity: Similarity, points: Points, thetas: Sequence[float]) -> list[History]:
    """`link_history` with balanced goodness for each of some rising thetas. Rows are compared only once."""
    n = len(points)
    check_pairs_fit(n, BYTES_PER_PAIR + 1, "The search for theta", most_rows=MOST_COUNTED)
    compare, reached = similarity.compare(points, points), np.zeros((n, n), np.uint8)

    def count_thetas(block: slice) -> None:
        similarities = compare(block)
        for theta in thetas:
            reached[block] += (similarities >= theta - TOLERANCE).view(np.uint8)

    run_tasks(count_thetas, blocks(n, _CACHED_ROWS), "Comparing rows")
    np.fill_diagonal(reached, 0)

    def history(place: int) -> History:
        links = count_links(pack_flags(reached > place))
        return History.from_log(n, Merger(links, n, scores.BALANCED).merge())

    fitting = how_many_fit((BYTES_PER_PAIR + 1) * n**2, thread_count())
    return run_tasks(history, range(len(thetas)), "Trying thetas", threads=fitting)


def neighbour_bits(similarity: Similarity, points: Points, theta: float) -> np.ndarray:
    """uint64 (rows, words): bit j of row i is set when j is a neighbour of i."""
    find = similarity.neighbours(points, points, theta)
    parts = run_tasks(lambda block: find(block, 0), blocks(len(points), BLOCK_ROWS), "Finding neighbours")
    bits = np.concatenate(parts)
    own = np.arange(len(points))
    bits[own, own // WORD] &= ~(np.uint64(1) << (own % WORD).astype(np.uint64))
    return bits


def count_links(neighbours: np.ndarray) -> np.ndarray:
    """uint16 (rows, rows) with padding: common neighbours. The diagonal holds each row's own count."""
    rows, words = neighbours.shape
    size = padded(rows, LANES)
    filled = np.concatenate([neighbours, np.zeros((size - rows, words), np.uint64)])
    panels = np.ascontiguousarray(filled.reshape(-1, LANES, words).transpose(0, 2, 1))
    links = np.empty((size, size), np.uint16)
    tasks = blocks(len(panels), _PANELS_PER_TASK)
    run_tasks(lambda task: kernels.count_links(panels, task.start, task.stop, links), tasks, "Counting links")
    return links


def _groups(similarity: Similarity, points: Points, theta: float) -> list[np.ndarray]:
    """Sets of rows that no link leaves, largest first. Only a few blocks of neighbours are held at once."""
    n = len(points)
    if n <= _SMALL:
        return [np.arange(n)]
    find = similarity.neighbours(points, points, theta)
    component, ring = np.arange(n), np.arange(n)
    tasks = blocks(n, BLOCK_ROWS)
    found = stream_tasks(lambda block: (block, find(block, block.start)), tasks, "Finding neighbours")
    for block, bits in found:
        kernels.join_components(bits, block.start, component, ring)
        if (component == component[0]).all():
            break
    return sorted(_batch_small(component), key=len, reverse=True)


def _batch_small(component: np.ndarray) -> Iterator[np.ndarray]:
    sizes = np.bincount(component)
    linked = np.flatnonzero(sizes[component] >= 3)  # A link takes three rows.
    linked = linked[np.argsort(component[linked], kind="stable")]
    batch = linked[:0]
    for rows in np.split(linked, np.flatnonzero(np.diff(component[linked])) + 1):
        if len(batch) and len(batch) + len(rows) > _SMALL:
            yield np.sort(batch)
            batch = linked[:0]
        batch = np.concatenate([batch, rows])
    if len(batch):
        yield np.sort(batch)


def _interleave(logs: list[np.ndarray]) -> np.ndarray:
    """The order that one loop over all groups would have taken.

    A merge waits for the worst one before it in its own group, since goodness can rise again.
    """
    if len(logs) <= 1:
        return logs[0] if logs else np.empty((0, 6))
    merges = np.concatenate(logs)
    places = np.empty(len(merges), np.int64)
    places[np.lexsort((merges[:, 1], merges[:, 0], -merges[:, 4]))] = np.arange(len(merges))
    by_group = np.split(places, np.cumsum([len(log) for log in logs])[:-1])
    turns = np.concatenate([np.maximum.accumulate(group) for group in by_group])
    return merges[np.argsort(turns, kind="stable")]
