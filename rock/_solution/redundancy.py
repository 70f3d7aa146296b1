"""Columns that say the same thing, and so count twice in the clustering."""

from itertools import islice

import numpy as np
import pandas as pd
from scipy import sparse

from rock._base.caching import cached_while_alive
from rock._base.entropy import entr
from rock._base.wording import named
from rock._data.items import Items, incidence
from rock._data.sampling import probe

_ROWS = 2000
_MOST_ITEMS = 3000  # Every pair of values is counted.
_MOST_NUMBERS = 500
_MOST_SENTENCES = 3
_ROWS_PER_VALUE = 10  # With fewer, one column would foretell any other by chance.
_FEWEST_EXCEPTIONS = 10  # Columns that are nearly constant agree by chance.
_FORETOLD = 0.95  # Of a column's entropy.
_COMPARABLE = 0.5  # A much coarser column, such as region beside town, adds little.
_SAME_NUMBER = 0.99  # A correlation.


def redundancy_warnings(items: Items) -> list[str]:
    sets = redundant_columns(items)
    sentences = [
        f"The columns {named(names)} say the same thing, so it counts "
        f"{'twice' if len(names) == 2 else f'{len(names)} times'} and can decide the clusters. "
        f"Leave {'one' if len(names) == 2 else 'all but one'} of them out."
        for names in sets[:_MOST_SENTENCES]
    ]
    if rest := [name for names in sets[_MOST_SENTENCES:] for name in names]:
        sentences.append(f"More columns repeat each other: {named(rest, 8)}. Keep one of each set.")
    return sentences


@cached_while_alive
def redundant_columns(items: Items) -> list[list[str]]:
    """Sets of columns in which one nearly follows from another, in the order of the file."""
    if any(attribute.is_share for attribute in items.vocabulary.described):
        return []  # Two products that sell together are a finding, and no column that could be left out.
    _, sample = probe(items, _ROWS)
    sets: list[set[str]] = []
    for pair in [*_foretold(sample), *_correlated(sample)]:
        joined = pair.union(*(one for one in sets if one & pair))
        sets = [*(one for one in sets if not one & pair), joined]
    in_file = list(dict.fromkeys([*items.vocabulary.schema, *items.vocabulary.attributes])).index
    return sorted((sorted(one, key=in_file) for one in sets), key=lambda one: in_file(one[0]))


def _foretold(items: Items) -> list[set[str]]:
    """Pairs in which one column leaves almost none of the other's entropy, where both were answered."""
    names, blocks, entropies = _columns(items)
    if len(names) < 2:
        return []
    matrix = sparse.hstack(blocks, format="csr", dtype=np.float32)
    firsts = np.cumsum([0, *(block.shape[1] for block in blocks[:-1])])
    dense = matrix.toarray()
    both = (dense.T @ dense).astype(float)
    margins = np.add.reduceat(both, firsts, axis=1)  # (values, columns): holders who answered that column
    rows = np.add.reduceat(margins, firsts)
    own = np.add.reduceat(entr(margins), firsts)
    joint = np.add.reduceat(np.add.reduceat(entr(both), firsts), firsts, axis=1)
    # Each at [a, b], times the number of rows: b's entropy, and what is left of it given a.
    whole, left = own.T - entr(rows), joint - own
    values = np.add.reduceat(margins > 0, firsts, dtype=int)
    exceptions = rows - np.maximum.reduceat(margins, firsts).T
    answered = rows.diagonal()
    repeats = (
        (left <= (1 - _FORETOLD) * whole)
        & (entropies >= _COMPARABLE * entropies[:, None])
        & (rows >= _ROWS_PER_VALUE * values)
        & (2 * rows >= np.maximum(answered, answered[:, None]))
        & (exceptions >= _FEWEST_EXCEPTIONS)
    )
    return [{names[a], names[b]} for a, b in np.argwhere(repeats) if names[a] != names[b]]


def _columns(items: Items) -> tuple[list[str], list[sparse.csr_array], np.ndarray]:
    """Each column's name, its rows by its values, and the entropy that the clustering sees in it.

    A number with few values comes twice, in bins and exactly, since its bins may cut across another column's.
    """
    items = items.without_unused()
    vocabulary, by_item = items.vocabulary, items.matrix.tocsc()
    edges = np.searchsorted(vocabulary.attribute_of, np.arange(len(vocabulary.attributes) + 1))
    found = []
    for j in np.flatnonzero(vocabulary.exclusive):
        name, own = vocabulary.attributes[j], slice(edges[j], edges[j + 1])
        forms = [by_item[:, own]]
        if name in items.numbers:
            rows = np.flatnonzero(np.isfinite(items.numbers[name]))
            distinct, codes = np.unique(items.numbers[name][rows], return_inverse=True)
            forms.append(incidence(rows, codes, (len(items), len(distinct))))
        entropy = entr(items.counts[own] / max(1, items.counts[own].sum())).sum()
        found += [
            (name, form, entropy) for form in forms if 1 < form.shape[1] <= len(items) / _ROWS_PER_VALUE
        ]
    found.sort(key=lambda column: column[1].shape[1])
    found = found[: np.searchsorted(np.cumsum([form.shape[1] for _, form, _ in found]), _MOST_ITEMS, "right")]
    return [name for name, _, _ in found], [form for _, form, _ in found], np.array([e for _, _, e in found])


def _correlated(items: Items) -> list[set[str]]:
    """Pairs of numbers that are one measure in two units, such as age and year of birth."""
    correlations = (
        pd.DataFrame(dict(islice(items.numbers.items(), _MOST_NUMBERS)))
        .corr(min_periods=3 * _ROWS_PER_VALUE)
        .abs()
    )
    names = correlations.columns
    return [{names[a], names[b]} for a, b in np.argwhere(correlations >= _SAME_NUMBER) if a < b]
