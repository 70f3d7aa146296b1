"""Tables of a cluster's values: against everyone, against another cluster, and by attribute."""

import numpy as np
import pandas as pd

from rock._analysis.bands import banded
from rock._base.bidi import isolated
from rock._base.wording import counted, percent
from rock._data.counts import Counts
from rock._solution.solution import Solution

VALUE, ROWS, SHARE, EVERYONE, OTHER = "Value", "Rows", "Share", "Everyone", "Other"
GAP, LIFT, OTHER_ROWS = "Gap", "Lift", "Other rows"
ATTRIBUTE, FREQUENT = "Attribute", "Frequent values"

FREQUENT_SHARE = 0.2
_MOST_FREQUENT = 10


def value_table(counts: Counts, cluster: int) -> pd.DataFrame:
    """Every value's share of those who answered, in a cluster and in all. Widest gap first."""
    rows, shares = counts.rows_with(cluster), counts.shares(cluster)
    columns = {VALUE: counts.items.vocabulary.captions, ROWS: rows, SHARE: shares, EVERYONE: counts.overall}
    table = pd.DataFrame(columns)[(counts.overall > 0) & (counts.answered(cluster) > 0)]
    table[GAP], table[LIFT] = table[SHARE] - table[EVERYONE], table[SHARE] / table[EVERYONE]
    return _widest_first(table)


def pair_table(solution: Solution, first: int, second: int) -> pd.DataFrame:
    """The values that either of two clusters holds, with their share of each. Widest gap first."""
    counts = solution.counts
    table = two_shares(counts, first, second)
    both_answered = counts.answered(first) * counts.answered(second) > 0
    return _widest_first(table[(table[SHARE] + table[OTHER] > 0) & both_answered])


def two_shares(counts: Counts, first: int, second: int | None) -> pd.DataFrame:
    """Every value's rows and share in two clusters or, without a `second`, in one and in all rows."""
    table = pd.DataFrame(
        {
            VALUE: counts.items.vocabulary.captions,
            ROWS: counts.rows_with(first),
            SHARE: counts.shares(first),
            OTHER_ROWS: counts.items.counts if second is None else counts.rows_with(second),
            OTHER: counts.overall if second is None else counts.shares(second),
        }
    )
    return table.assign(**{GAP: table[SHARE] - table[OTHER]})


def both_ends(table: pd.DataFrame, above: int, below: int) -> pd.DataFrame:
    """The most over-represented lines, then the most under-represented, in falling order of gap."""
    return pd.concat([table[table[GAP] > 0].head(above), table[table[GAP] < 0].head(below)[::-1]])


def matching(table: pd.DataFrame, text: str) -> pd.DataFrame:
    """The lines whose first column holds every word of `text`, in any case."""
    for word in text.split():
        table = table[table.iloc[:, 0].astype("str").str.contains(word, case=False, regex=False)]
    return table


def held_back_table(solution: Solution, cluster: int, most_values: int) -> pd.DataFrame | None:
    """Each held-back column's widest gaps, in the order of the file. None if nothing is held back."""
    if (counts := solution.held_back_counts) is None:
        return None
    counts = banded(solution, counts)
    table, attribute_of = value_table(counts, cluster), counts.items.vocabulary.attribute_of
    table = table.groupby(attribute_of[table.index]).head(most_values)
    return table.loc[counts.items.vocabulary.in_display_order(table.index.to_numpy())]


def frequent_values(solution: Solution, cluster: int) -> pd.DataFrame:
    """The paper's summary of a cluster: each attribute's frequent values with their shares.

    An attribute's commonest value is listed however rare, and so are the commonest items of baskets.
    Ordered values stand in their order, and others by falling share.
    """
    counts, vocabulary = solution.counts, solution.dataset.items.vocabulary
    items, rows = counts.held(cluster)
    shares = counts.shares(cluster)[items]
    found: dict[int, list[int]] = {}
    for place in np.argsort(-shares, kind="stable"):
        listed = found.setdefault(attribute := vocabulary.attribute_of[items[place]], [])
        wanted = not listed or shares[place] >= FREQUENT_SHARE or not vocabulary.exclusive[attribute]
        if wanted and len(listed) < _MOST_FREQUENT:
            listed.append(place)
    on_scale = np.nan_to_num(vocabulary.scores[items], nan=np.inf)

    def text(place: int) -> str:
        unweighted = "" if counts.items.weights is None else f", {counted(rows[place], 'row')}"
        return f"{isolated(vocabulary.values[items[place]])} ({percent(shares[place])}{unweighted})"

    lines = [
        (vocabulary.titles[j] or "Items", ", ".join(map(text, sorted(found[j], key=on_scale.__getitem__))))
        for j in dict.fromkeys(vocabulary.attribute_of[vocabulary.display_order])
        if j in found
    ]
    return pd.DataFrame(lines, columns=[ATTRIBUTE, FREQUENT])


def _widest_first(table: pd.DataFrame) -> pd.DataFrame:
    # Rounded, so that the two values of a yes-or-no attribute tie, and the commoner comes first.
    return table.iloc[np.lexsort((-table[GAP], -table[GAP].abs().round(12)))]
