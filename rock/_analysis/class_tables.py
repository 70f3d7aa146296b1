"""Clusters by classes, as counts and as weighted shares."""

import numpy as np
import pandas as pd

from rock._base.wording import percent
from rock._data.counts import ratio
from rock._solution.contingency import Contingency, cluster_label

TOTAL, NO_CLASS = "Total", "(no class)"
WEIGHTED_CELLS = "Percentages and scores are weighted. The unweighted rows are in brackets."


def class_counts(scores: Contingency, *, most_classes: int | None = None) -> pd.DataFrame:
    """Rows by cluster number (outliers last, as -1) and class. Each line sums to the cluster's size.

    Classes past `most_classes` are summed in one column. Without classes, the one column is "Rows".
    """
    return _by_class(scores, np.append(scores.sizes, scores.outliers), scores.classes, most_classes)


def class_shares(scores: Contingency, *, most_classes: int | None = None) -> pd.DataFrame | None:
    """The cells of `class_counts` as weighted shares of everyone. None without weights."""
    if scores.totals is None:
        return None
    return _by_class(scores, scores.totals, scores.class_totals, most_classes) / (scores.totals.sum() or 1)


def _by_class(
    scores: Contingency, totals: np.ndarray, cells: pd.DataFrame | None, most_classes: int | None
) -> pd.DataFrame:
    sizes = pd.Series(totals, index=[*range(len(scores.sizes)), -1])
    if cells is None or scores.classes is None:
        return sizes.to_frame("Rows")
    parts, others = [cells], cells.shape[1] - (most_classes or cells.shape[1])
    if others > 1:
        rest = cells.iloc[:, most_classes:].sum(axis=1)
        parts = [cells.iloc[:, :most_classes], rest.to_frame(f"({others:,} other classes)")]
    if scores.classes.to_numpy().sum() < scores.rows:
        parts.append((sizes - cells.sum(axis=1)).clip(lower=0).to_frame(NO_CLASS))
    return pd.concat(parts, axis=1)


def purity_table(scores: Contingency) -> pd.DataFrame:
    """Clusters by classes, with an outlier row and totals. Under weights the cells are texts."""
    by_class = scores.classes is not None
    table = with_totals(class_counts(scores).rename(index=cluster_label), by_class=by_class)
    if (shares := class_shares(scores)) is None:
        return table
    within = shares_within(with_totals(shares, by_class=by_class))
    cells = [list(map(weighted_cell, *line)) for line in zip(within, table.to_numpy(), strict=True)]
    return pd.DataFrame(cells, table.index, table.columns)


def with_totals(table: pd.DataFrame, *, by_class: bool) -> pd.DataFrame:
    """With a line of totals and, if the columns are classes, a column of them."""
    if by_class:
        table = pd.concat([table, table.sum(axis=1).to_frame(TOTAL)], axis=1)
    return pd.concat([table, table.sum().to_frame(TOTAL).T])


def shares_within(totalled: pd.DataFrame) -> np.ndarray:
    """For a table from `with_totals`: each class's share of its line, then the line's share of all."""
    cells = totalled.to_numpy(float)
    parts = ratio(cells[:, :-1], cells[:, -1:], 0), ratio(cells[:, -1:], cells[-1, -1], 0)
    return np.hstack(parts).round(12)


def weighted_cell(share: float, rows: int) -> str:
    return f"{percent(share)} ({rows:,})"
