"""How many rows change cluster when columns are lacking, found on made-up rows and so without real ones."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rock._base.errors import RockError
from rock._base.progress import report
from rock._cluster.rules import Rule
from rock._data.items import Items, Vocabulary, incidence
from rock._data.sampling import probe_sample, sample_keys
from rock._data.settings import Settings

_ROWS, _MOST_CELLS, _MOST_FREQUENCIES = 3000, 3_000_000, 500_000
_TRIED_SHARES = (0.1, 0.2, 0.3, 0.5) * 3
_HALVINGS = 5
# The mean error, as a share of rows, beyond which a simulation says too little of the real rows.
_TOLERATED_ERROR = 0.03


@dataclass(frozen=True, eq=False)
class Simulation:
    """Rows are drawn from each cluster's frequencies, with the questions independent within a cluster.

    Attributes
    ----------
    shares : (groups,), of everyone. The groups are the clusters, and then the outliers.
    frequencies : (groups, items), the share of a group that holds each item. Questions that echo each
        other would set made-up clusters too far apart, so these are drawn towards everyone's until
        made-up rows change cluster as often as the study's do.
    """

    shares: np.ndarray
    frequencies: np.ndarray

    @classmethod
    def checked(
        cls, items: Items, labels: np.ndarray, n_clusters: int, rule: Rule, column_of: np.ndarray
    ) -> Self | None:
        """None unless it foretells what taking columns from these rows does. `column_of` is by item."""
        columns, groups = np.unique(column_of), n_clusters + 1
        if len(columns) < 2 or groups * len(column_of) > _MOST_FREQUENCIES:
            return None
        held, sizes = items.sums_by(np.where(labels < 0, groups - 1, labels), groups, items.row_weights)
        shares, own = sizes / sizes.sum(), held.toarray() / np.where(sizes > 0, sizes, 1)[:, None]
        rng = sample_keys(0)
        lacking = (rng.choice(columns, max(1, int(s * len(columns))), replace=False) for s in _TRIED_SHARES)
        trials = [1.0 - np.isin(column_of, names) for names in lacking]
        true = _moved(rule, items.take(probe_sample(len(items), _row_count(items.vocabulary))), trials)
        if true is None:
            return None
        contrast = 1.0
        for done in range(1, _HALVINGS + 1):
            report("Testing the rule without some columns", done / _HALVINGS)
            found = cls(shares.round(5), (contrast * own + (1 - contrast) * (shares @ own)).round(4))
            if (simulated := _moved(rule, found._drawn(items.vocabulary, items.pairwise), trials)) is None:
                return None
            if done == 1 and simulated.sum() >= true.sum():
                break
            contrast += np.sign(simulated.sum() - true.sum()) * 0.8 / 2**done
        return found if np.abs(true - simulated).mean() <= _TOLERATED_ERROR else None

    def moved(
        self, rule: Rule, vocabulary: Vocabulary, at_hand: np.ndarray, *, pairwise: bool
    ) -> float | None:
        """The share of rows that change cluster. `at_hand` is, by item, the share that have its column."""
        found = _moved(rule, self._drawn(vocabulary, pairwise), [at_hand])
        return None if found is None else float(found[0])

    def _drawn(self, vocabulary: Vocabulary, pairwise: bool) -> Items:
        rng, count = sample_keys(1), _row_count(vocabulary)
        groups = rng.choice(len(self.shares), count, p=self.shares / self.shares.sum())
        # The values of one question share one draw, and each has a stretch of it.
        owner, exclusive = vocabulary.attribute_of, vocabulary.exclusive[vocabulary.attribute_of]
        first = np.where(exclusive, np.searchsorted(owner, owner), np.arange(len(owner)))
        before = np.cumsum(self.frequencies, axis=1) - self.frequencies
        offsets = rng.random((count, len(owner)))[:, first] - (before - before[:, first])[groups]
        rows, held = np.nonzero((offsets >= 0) & (offsets < self.frequencies[groups]))
        return Items(incidence(rows, held, (count, len(owner))), vocabulary, pairwise)


def _row_count(vocabulary: Vocabulary) -> int:
    return int(np.clip(_MOST_CELLS // max(1, len(vocabulary)), 200, _ROWS))


def _moved(rule: Rule, items: Items, trials: list[np.ndarray]) -> np.ndarray | None:
    """None if the rule cannot do without numbers. Made-up rows have only their bins."""
    cells, turn = items.matrix.tocoo(), np.arange(len(items)) / len(items)

    def labels(at_hand: np.ndarray) -> np.ndarray:
        kept = turn[cells.row] < at_hand[cells.col]
        gone = set(items.vocabulary.item_attributes[at_hand == 0])
        numbers = {name: own for name, own in items.numbers.items() if name not in gone}
        matrix = incidence(cells.row[kept], cells.col[kept], cells.shape)
        return rule.label(replace(items, matrix=matrix, numbers=numbers))

    try:
        whole = rule.label(items)
        return np.array([np.average(labels(each) != whole, weights=items.weights) for each in trials])
    except RockError:
        return None


def columns_of_items(vocabulary: Vocabulary, settings: Settings) -> np.ndarray:
    """In a table, a tick is named after its column, and a sequence gives ``name [1]`` and so on."""
    names = {column.name for column in settings.columns}
    pairs = zip(vocabulary.item_attributes, vocabulary.values, strict=True)
    found = (
        own if own in names else value if value in names else own.rpartition(" [")[0] for own, value in pairs
    )
    return np.array(list(found), object)
