"""Whether the rows form clusters at all, judged against shuffled copies of themselves."""

from dataclasses import dataclass, field, replace

import numpy as np

from rock._base.entropy import entr
from rock._base.parallel import run_tasks
from rock._cluster.latent_class import start_from
from rock._cluster.mixture import Mixture
from rock._data.encoding import with_unticked
from rock._data.items import Items, from_rows, incidence
from rock._data.sampling import people_at, probe, rank_order

_ROWS = 4000
_CELLS = 1_500_000  # More rows of a wide table add time, and little else.
_FEWEST_ROWS = 1000
_CLUSTERS = 4
_SHUFFLES = 8
_FIRST_SHUFFLES = 3
_FAR_AHEAD = 5  # Data that gains this many times more than the first copies needs no further ones.
_WITHIN_CHANCE = (
    2.5  # In spreads of the first copies. No further ones could then leave it five spreads ahead.
)
_STAGE = "Comparing with shuffled data"
_SPREADS = 5
_MARGIN = 0.05  # With many rows, a gain far too small to matter would pass any number of spreads.
_VISIBLE = 0.01


@dataclass(frozen=True, eq=False)
class Structure:
    """The log-likelihood per row that a few clusters gain over one.

    `shuffled_gain` is the mean over the shuffled copies, and `spread` their standard deviation.
    `labels` are the clusters that were fitted, for the sampled `rows`.
    """

    gain: float
    shuffled_gain: float
    spread: float
    rows: np.ndarray = field(repr=False)
    labels: np.ndarray = field(repr=False)

    @property
    def found(self) -> bool:
        return self.gain > self.shuffled_gain + _SPREADS * self.spread + _MARGIN

    @property
    def amount(self) -> str:
        """How much structure there is beside the copies, in words."""
        if self.found:
            return "more"
        beyond_chance = self.gain - self.shuffled_gain - _SPREADS * self.spread
        return "hardly more" if beyond_chance > _VISIBLE else "no more"


def measure_structure(items: Items) -> Structure:
    """Every copy gets the same fit, so the answer is about the data, whatever method or k is on screen."""
    size = _CELLS * len(items) // max(1, items.matrix.nnz)
    rows, people = probe(items, min(_ROWS, max(_FEWEST_ROWS, size)))
    rows = rows[rank_order(people)]
    # Shuffling moves only the items, so nothing else may count.
    items = replace(with_unticked(people_at(items, rows)), weights=None, numbers={}).with_schema({})
    if not items.matrix.nnz:
        return Structure(0, 0, 0, rows, np.zeros_like(rows))
    items = _without_rare_basket_items(items)

    def fit(copy: int) -> tuple[float, np.ndarray]:
        return _fit(shuffled(items, np.random.default_rng(copy)) if copy else items)

    (gain, labels), *copies = run_tasks(fit, range(1 + _FIRST_SHUFFLES), _STAGE)
    others = [other for other, _ in copies]
    if (
        np.mean(others) + _WITHIN_CHANCE * np.std(others, ddof=1)
        < gain
        < _FAR_AHEAD * (max(others) + _MARGIN)
    ):
        others += [other for other, _ in run_tasks(fit, range(1 + _FIRST_SHUFFLES, 1 + _SHUFFLES), _STAGE)]
    return Structure(gain, float(np.mean(others)), float(np.std(others, ddof=1)), rows, labels)


def saving_in_subspaces(items: Items, labels: np.ndarray) -> float:
    """How many nats per row are saved in writing the rows down by clusters that differ on few columns.

    The description pays for the labels, for naming each cluster's columns and for their frequencies. By
    chance it saves s nats with a probability of at most exp(-s), however hard the clusters were sought.
    """
    from scipy.special import gammaln

    rows, people = probe(items, _ROWS)
    people, groups = people.without_unused(), labels[rows] + 1
    attribute_of, columns = people.vocabulary.attribute_of, people.vocabulary.exclusive
    counts, sizes = people.counts_by(groups, groups.max() + 1), np.bincount(groups)
    owners = incidence(np.arange(len(attribute_of)), attribute_of, (len(attribute_of), len(columns)))
    overall = people.counts / (people.counts @ owners)[attribute_of]
    # The Dirichlet-multinomial likelihood, with a prior of one row, against that of the overall frequencies.
    by_value = gammaln(counts + overall) - gammaln(overall) - counts * np.log(overall)
    savings = by_value @ owners - gammaln(counts @ owners + 1.0) - np.log(2 * len(columns))
    of_labels = len(rows) * entr(sizes / len(rows)).sum() + len(sizes) * np.log(len(rows))
    return float(np.maximum(savings[:, columns], 0).sum() - of_labels) / len(rows)


def shuffled(items: Items, rng: np.random.Generator) -> Items:
    """Each column is shuffled on its own. Basket items are dealt out again, to baskets of the same sizes."""
    vocabulary, by_item = items.vocabulary, items.matrix.tocsc()
    edges = by_item.indptr[
        np.searchsorted(vocabulary.attribute_of, np.arange(len(vocabulary.attributes) + 1))
    ]
    for exclusive, start, stop in zip(vocabulary.exclusive, edges, edges[1:], strict=False):
        holders = by_item.indices[start:stop]
        holders[:] = rng.permutation(len(items))[holders] if exclusive else rng.permutation(holders)
    by_row = by_item.tocsr()
    by_row.sum_duplicates()
    return replace(items, matrix=from_rows(by_row.indices, by_row.indptr, len(vocabulary)))


def _without_rare_basket_items(items: Items, fewest_rows: int = 20) -> Items:
    """Clusters fit thousands of rare items by chance, in every copy, and that would drown the difference."""
    vocabulary = items.vocabulary
    kept = vocabulary.exclusive[vocabulary.attribute_of] | (
        items.counts >= min(fewest_rows, len(items) // 100)
    )
    common = items.in_vocabulary(vocabulary.take(np.flatnonzero(kept)))
    return common if common.matrix.nnz else items


def _fit(items: Items) -> tuple[float, np.ndarray]:
    """The gain per row of a few clusters, and their labels."""
    mixture = Mixture(items)
    n_clusters = max(2, min(_CLUSTERS, len(items) // 50))
    fit = start_from(mixture, np.zeros(len(items), np.int64), n_clusters)
    return max(0.0, (fit.likelihood - mixture.one_cluster.likelihood) / len(items)), fit.labels
