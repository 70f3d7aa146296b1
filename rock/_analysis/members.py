"""Single rows: the typical ones, a fair draw for figures, and how to find and show them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rock._analysis.separation import question_separation
from rock._analysis.tables import titles_of
from rock._base.bidi import without_overrides
from rock._base.errors import RockError
from rock._base.wording import listed, named, percent, quoted
from rock._data.dataset import Dataset
from rock._data.sampling import sample_keys
from rock._io.names import distinct_names
from rock._solution.solution import Solution, derived

MOST_ATTRIBUTES = 40
_MOST_ITEMS, _LARGEST_SHARES = 60, 5


@derived
def typical_rows(solution: Solution, cluster: int, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The different rows most like their cluster's average, and how many members are identical to each.

    Likeness is Jaccard's ratio with the cluster's shares standing in for the other row.
    """
    members = np.flatnonzero(solution.labels == cluster)
    items, shares = solution.dataset.items.take(members), solution.counts.mean_row(cluster)
    shared = items.matrix @ shares
    likeness = shared / np.maximum(items.sizes + shares.sum() - shared, 1)
    rows, copies = list[int](), list[int]()
    while len(rows) < most and likeness.max(initial=-1) >= 0:
        best = likeness.argmax()
        tied = np.flatnonzero((likeness == likeness[best]) & (items.sizes == items.sizes[best]))
        same = tied[items.matrix[tied][:, items.of_row(best)].sum(axis=1) == items.sizes[best]]
        likeness[same] = -1
        rows.append(members[best])
        copies.append(len(same))
    return np.array(rows, np.int64), np.array(copies, np.int64)


def drawn_rows(labels: np.ndarray, about: int, least: int) -> np.ndarray:
    """A seeded draw of about that many rows, in rising order, with `least` of each cluster if they fit."""
    if len(labels) <= about:
        return np.arange(len(labels))
    shuffled = sample_keys(0).permutation(len(labels))
    shuffled = shuffled[np.argsort(labels[shuffled], kind="stable")]
    sizes = np.unique(labels, return_counts=True)[1]
    turn = np.arange(len(labels)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    quota = np.maximum(np.round(sizes * about / len(labels)), least * (np.arange(len(sizes)) < about / least))
    return np.sort(shuffled[turn < np.repeat(quota, sizes)])


def find_row(dataset: Dataset, text: str) -> int:
    """The position of the row with that name, or else with that number from 1."""
    wanted, names = text.strip(), dataset.row_names
    for matches in (names == wanted, names.str.lower() == wanted.lower()):
        if matches.any():
            return int(matches.argmax())
    digits = wanted.replace(",", "")
    if digits.isdecimal() and len(digits) < 12 and 1 <= int(digits) <= len(names):
        return int(digits) - 1
    similar = names[names.str.contains(wanted, case=False, regex=False)] if wanted else names[:0]
    if len(similar) == 1:
        return int((names == similar[0]).argmax())
    hint = f"Did you mean one of {named(list(similar), 3)}?" if len(similar) else ""
    raise RockError(
        f"No row is called {quoted(wanted)}. {hint or f'Give a name, or a number from 1 to {len(names):,}.'}"
    )


def rows_table(
    solution: Solution, rows: np.ndarray, leading: Mapping[str, Any], *, worded: bool = True
) -> pd.DataFrame:
    """Rows for people: their names, the `leading` columns, what was held back, and their values.

    Of more than `MOST_ATTRIBUTES` attributes, those that separate the clusters most are shown.
    Columns are headed by their wording, or without `worded` by their names.
    """
    dataset = solution.dataset
    parts = [pd.DataFrame({"Row": dataset.row_names[rows], **leading}), dataset.held_back.iloc[rows]]
    if dataset.has_shares and (bought := dataset.purchases) is not None:
        largest = (bought.largest(row, _LARGEST_SHARES) for row in rows)
        texts = [without_overrides(", ".join(f"{name} ({percent(x)})" for name, x in own)) for own in largest]
        parts.insert(1, pd.DataFrame({"Largest shares": texts}))
    elif dataset.table is None:
        labels = dataset.items.vocabulary.captions
        baskets = [labels[dataset.items.of_row(row)].tolist() for row in rows]
        texts = [
            listed(items, _MOST_ITEMS) if len(items) > _MOST_ITEMS else ", ".join(items) for items in baskets
        ]
        parts.append(pd.DataFrame({"Items": texts}))
    elif dataset.table.shape[1] > MOST_ATTRIBUTES:
        separation = question_separation(solution.counts)
        shown = sorted(dataset.table.columns, key=lambda name: -separation.get(name, 0))[:MOST_ATTRIBUTES]
        parts.append(dataset.table[shown].iloc[rows])
    else:
        parts.append(dataset.table.iloc[rows])
    table = pd.concat([part.reset_index(drop=True) for part in parts], axis=1)
    own = 1 + len(leading)
    names = [
        *table.columns[:own],
        *(titles_of(solution, table.columns[own:]) if worded else table.columns[own:]),
    ]
    return table.set_axis(distinct_names(names), axis=1)


def typical_table(solution: Solution, cluster: int, most: int, *, worded: bool = False) -> pd.DataFrame:
    rows, copies = typical_rows(solution, cluster, most)
    return rows_table(solution, rows, {"Identical rows": copies}, worded=worded)
